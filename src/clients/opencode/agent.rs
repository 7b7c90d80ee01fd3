//! Agents, from files and from the settings, and the one whose prompt the session starts with.

use super::config::{Config, file_references};
use super::dialect::{DIALECT, recover};
use super::folders::Folders;
use super::{OpenCode, facts};
use crate::clients::shared::entries::markdown;
use crate::clients::shared::listings::{claim_name, comma_names, listed, required_keys};
use crate::clients::shared::{texts, turned_off};
use crate::files::{Document, File, Files, Place, Reader};
use crate::load::{
    Artifact, Entry, Excerpt, Fault, FaultKind, Job, Kind, Loaded, Repair, Role, Skip, SkipKind, Space, Stage, When,
};
use crate::syntax::{Node, requirement, unquoted};
use crate::text::RelPath;

const IS_MAIN: &str = "it is the prompt of the default agent";

/// The agent that the session runs as.
pub(super) struct Main {
    pub(super) name: String,
    pub(super) exists: bool,
    pub(super) file: Option<File>,
}

impl Main {
    pub(super) fn find(config: &Config, folders: &Folders, reader: &mut Reader<'_>) -> Main {
        let name = config.get(&["default_agent"]).and_then(|(_, node)| node.as_str()).unwrap_or(facts::DEFAULT_AGENT);
        let mut paths = folders
            .own()
            .into_iter()
            .flat_map(|(_, own)| ["agents", "agent", "modes"].map(|folder| own.join(&format!("{folder}/{name}.md"))));
        let mut file = paths.find_map(|path| reader.open(&path));
        let is_known = facts::BUILT_IN_AGENTS.contains(&name)
            || ["agent", "agents", "mode"].iter().any(|it| config.get(&[it, name]).is_some());
        if file.is_none() && !is_known {
            reader.depend_on_tree();
            let mut all = entries(folders, reader.files).into_iter().filter_map(|entry| reader.open(&entry.path));
            file = all.find(|file| file.doc.keys(&DIALECT).get_str("name") == Some(name));
        }
        Main { name: name.to_owned(), exists: is_known || file.is_some(), file }
    }
}

/// The first wins a name.
pub(super) fn entries(folders: &Folders, files: &Files) -> Vec<Entry> {
    let folders =
        folders.own().into_iter().flat_map(|(scope, own)| ["agents", "agent"].map(|name| (scope, own.join(name))));
    folders.flat_map(|(scope, folder)| markdown(files, &folder, Role::Agent, scope)).collect()
}

pub(super) fn load(client: &OpenCode, job: &mut Job<'_>) -> Loaded {
    let (entry, file) = (job.entry, job.read(Document::MAX_BYTES)?);
    // Where its repair changes nothing, the client goes on without the keys.
    if file.doc.frontmatter(&DIALECT).is_some_and(|it| !recover(it.block.of(file.text())).is_empty()) {
        required_keys(&file, &DIALECT)?;
    }
    let keys = file.doc.keys(&DIALECT);
    requirement::check(keys, facts::AGENT_VALUES).or_else(|error| job.refuse(SkipKind::Stops, &file, error))?;
    let name = keys.get_str("name").unwrap_or(&entry.name);
    let value = |key| keys.get(key).map(|node| (&file, node)).or_else(|| client.config.of_agent(name, key));
    let description = value("description").and_then(|(_, node)| node.as_str()).unwrap_or(facts::NO_DESCRIPTION);
    let bar = bar(client, name, value);
    if bar.is_ok() {
        let sent = format!("- {name}: {description}");
        job.unit.candidates.push(listed(job, Kind::Agent, &file, (name, description), sent));
    }
    if client.main.file.as_ref().is_some_and(|main| main.path == file.path) {
        let body = texts::body(&file, &DIALECT);
        let mut prompt = job.artifact(Kind::Instructions, name, Excerpt::slice(&file, body));
        prompt.decide(When::Start, IS_MAIN, None);
        job.unit.candidates.insert(0, prompt);
    }
    claim_name(job, Space::Roles, name, 0, |_| SkipKind::ByDesign)?;
    if job.unit.candidates.is_empty() { bar } else { Ok(()) }
}

/// The agents that one settings file defines.
pub(super) fn load_inline(client: &OpenCode, file: &File, root: &Node, job: &mut Job<'_>) {
    for agent in ["agent", "agents"].iter().flat_map(|table| root.entries_of(table)) {
        let name = &*agent.key;
        let value = |key| client.config.of_agent(name, key);
        if let Some((_, node)) = value("prompt").filter(|(holder, _)| holder.path == file.path)
            && name == client.main.name
            && client.main.file.is_none()
        {
            add_prompt(job, name, file, node);
        }
        let description = value("description").and_then(|(_, node)| node.as_str());
        let is_own = description.is_none() && facts::BUILT_IN_AGENTS.contains(&name);
        // A file wins, and of the settings the first speaks for all.
        if job.claim(Stage::Name, Space::Roles, RelPath::new(name), 1).is_none()
            && !is_own
            && bar(client, name, value).is_ok()
        {
            let line = format!("{name}: {}", description.unwrap_or(facts::NO_DESCRIPTION).replace('\n', " "));
            let artifact = job.artifact(Kind::Agent, name, Excerpt::composed(file, line, agent.span()));
            job.unit.candidates.push(Artifact { at: unquoted(agent.key_span, file.text()), ..artifact });
        }
    }
}

/// The prompt's own words, and each file that it takes in.
fn add_prompt(job: &mut Job<'_>, name: &str, file: &File, node: &Node) {
    let mut own = node.as_str().unwrap_or_default().to_owned();
    let mut parts = Vec::new();
    for (written, _) in file_references(node) {
        own = own.replace(&format!("{{file:{written}}}"), "");
        let taken = job.reader.files.follow(&file.path.parent(), written).and_then(|path| job.reader.open(&path));
        parts.extend(taken.as_ref().map(texts::trimmed));
    }
    parts.extend((!own.trim().is_empty()).then(|| Excerpt::composed(file, own, node.span)));
    for text in parts {
        let mut prompt = job.artifact(Kind::Instructions, name, text);
        prompt.decide(When::Start, IS_MAIN, Some(file.at(node.span)));
        job.unit.candidates.push(prompt);
    }
}

/// The prompt that the settings give an agent, with its files put in.
pub(super) fn inline_prompt(config: &Config, name: &str, reader: &mut Reader<'_>) -> Option<String> {
    let (file, node) = config.of_agent(name, "prompt")?;
    let mut prompt = node.as_str()?.to_owned();
    for (written, _) in file_references(node) {
        let taken = reader.files.follow(&file.path.parent(), written).and_then(|path| reader.open(&path));
        prompt = prompt.replace(&format!("{{file:{written}}}"), taken.as_ref().map_or("", |it| it.text().trim()));
    }
    Some(prompt)
}

/// Why an agent is not listed.
fn bar<'a>(client: &OpenCode, name: &str, value: impl Fn(&'static str) -> Option<(&'a File, &'a Node)>) -> Loaded {
    let place = |(file, node): (&File, &Node)| file.at(node.span);
    let disabled = value("disable").filter(|(_, node)| node.as_bool() == Some(true));
    turned_off(disabled.map(place), "disable turns it off")?;
    let is_primary =
        value("mode").map_or(facts::BUILT_IN_AGENTS[..5].contains(&name), |(_, it)| it.as_str() == Some("primary"));
    if is_primary {
        let at = value("mode").map_or_else(|| File::absent(&RelPath::default()).first_line(), place);
        return Skip::err(SkipKind::ByDesign, at, "it is a primary agent, which only the user chooses");
    }
    turned_off(client.rules.denial("task", name), "permission.task denies it")
}

/// Frontmatter that is lost while the agent stays.
pub(super) fn fault(file: &File) -> Option<Fault> {
    let error = file.doc.frontmatter(&DIALECT)?.keys.as_ref().err().filter(|error| !error.over_limit)?;
    let rest = format!(", and lists it with no description: its frontmatter does not parse ({})", error.message);
    let fault = Fault::new(FaultKind::KeyIgnored, file.at_error(error), "OpenCode loses every key of this agent", rest);
    Some(fault.with(Some(Repair::Quote)))
}

/// Rewrites a key of an agent that was written for Claude Code.
pub(super) fn repair(key: &Place) -> Option<Repair> {
    let file = &key.file;
    let field = file.doc.keys(&DIALECT).entry_at(key.span)?;
    let line = match &*field.key {
        "color" => {
            let (_, code) = facts::FOREIGN_COLORS.iter().find(|(name, _)| field.node.as_str() == Some(name))?;
            format!("color: \"{code}\"")
        }
        "tools" => {
            let allow = |name: &str| name.chars().all(char::is_alphabetic).then(|| name.to_lowercase() + ": true");
            let allowed: Option<Vec<String>> = comma_names(&field.node).map(allow).collect();
            format!("tools: {{ \"*\": false, {} }}", allowed.filter(|it| !it.is_empty())?.join(", "))
        }
        _ => return None,
    };
    Some(Repair::replace(format!("Write `{}` as OpenCode reads it", field.key), file.at(field.span()), line))
}
