//! `opencode.json` in all its places: merged, as a unit, and what in it stops the client or does nothing.

use super::folders::{Folders, Owned};
use super::{agent, facts, instructions, tools};
use crate::clients::shared::servers;
use crate::clients::shared::setting_keys::as_list;
use crate::files::{EntryKind, File, Place, Reader};
use crate::load::{Artifact, Excerpt, Fault, FaultKind, Job, Kind, Loaded, Repair, SkipKind};
use crate::syntax::json::Lenience;
use crate::syntax::{Field, Node, SyntaxError, requirement};
use crate::text::escape::{double_quoted, quoted};
use crate::text::{RelPath, Span};

pub(super) const NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

/// The files that parse. The last wins a key.
pub(super) struct Config(Vec<(File, Node)>);

/// Where settings may lie, each with the folder of the project that it belongs to.
pub(super) fn paths(folders: &Folders) -> Vec<Owned<'_>> {
    folders.settings().into_iter().flat_map(|(scope, folder)| NAMES.map(|name| (scope, folder.join(name)))).collect()
}

impl Config {
    pub(super) fn read(folders: &Folders, reader: &mut Reader<'_>) -> Config {
        let files = paths(folders).into_iter().filter_map(|(_, path)| reader.open(&path));
        Config(files.filter_map(|file| parse(&file).ok().map(|root| (file, root))).collect())
    }

    /// Each file's value under some keys, the weakest first.
    pub(super) fn all<'a>(&'a self, keys: &[&str]) -> Vec<(&'a File, &'a Node)> {
        self.0
            .iter()
            .filter_map(|(file, root)| Some((file, keys.iter().try_fold(root, |node, key| node.get(key))?)))
            .collect()
    }

    pub(super) fn get<'a>(&'a self, keys: &[&str]) -> Option<(&'a File, &'a Node)> {
        self.all(keys).pop()
    }

    /// The entries of `instructions` in all files.
    pub(super) fn instructions(&self) -> impl Iterator<Item = &str> {
        self.all(&["instructions"]).into_iter().flat_map(|(_, list)| list.items()).filter_map(Node::as_str)
    }

    /// The packages under `plugin`. One with options is a list that begins with its name.
    pub(super) fn outside_plugins(&self) -> Vec<(String, Place)> {
        let mut plugins = Vec::new();
        for (file, list) in self.all(&["plugin"]) {
            let names = list.items().iter().filter_map(|item| item.one_or_many().first());
            plugins.extend(names.filter_map(|name| Some((name.as_str()?.to_owned(), file.at(name.span)))));
        }
        plugins
    }

    /// One key of an agent, under either name of the table.
    pub(super) fn of_agent<'a>(&'a self, name: &str, key: &str) -> Option<(&'a File, &'a Node)> {
        self.get(&["agent", name, key]).or_else(|| self.get(&["agents", name, key]))
    }
}

fn parse(file: &File) -> Result<Node, SyntaxError> {
    if file.text().trim().is_empty() { Ok(Node::empty_map()) } else { file.doc.json_with(Lenience::CommentsAndCommas) }
}

pub(super) fn load(client: &super::OpenCode, job: &mut Job<'_>) -> Loaded {
    let file = job.read_settings(SkipKind::Stops)?;
    let root = check(client, &file, &mut job.reader).or_else(|error| job.refuse(SkipKind::Stops, &file, error))?;
    let is_ours = |keys: &[&str]| client.config.get(keys).is_some_and(|(holder, _)| holder.path == file.path);
    for server in root.entries_of("mcp").iter().filter(|server| facts::is_server(&server.node)) {
        let says =
            |key, value| client.config.get(&["mcp", &server.key, key]).and_then(|(_, it)| it.as_bool()) == Some(value);
        let is_off = says("enabled", false)
            || says("disabled", true)
            || client.rules.denial(&format!("{}_*", server.key), "*").is_some();
        if !is_off && is_ours(&["mcp", &server.key, "type"]) {
            job.unit.candidates.push(servers::declared(job, &file, server, tools::server(&client.rules, server)));
        }
    }
    for reference in root.entries_of("references").iter().filter(|it| is_ours(&["references", &it.key])) {
        let Some(node) = reference.node.get("description") else { continue };
        let text =
            Excerpt::composed(&file, format!("{} {}", reference.key, node.as_str().unwrap_or_default()), node.span);
        job.unit
            .candidates
            .push(Artifact { at: reference.key_span, ..job.artifact(Kind::Instructions, &reference.key, text) });
    }
    agent::load_inline(client, &file, &root, job);
    Ok(())
}

fn check(client: &super::OpenCode, file: &File, reader: &mut Reader<'_>) -> Result<Node, SyntaxError> {
    let root = parse(file)?;
    requirement::check(&root, facts::SETTINGS)?;
    root.entries_of("agent").iter().try_for_each(|agent| requirement::check(&agent.node, facts::AGENT_VALUES))?;
    for (written, span) in file_references(&root) {
        let path = file.path.parent().resolve(written).filter(|_| !written.starts_with(['/', '~']));
        if let Some(path) = path.filter(|path| !reader.exists(path) && !reader.is_left_out(path)) {
            // A secret that Git ignores is there on the machines that need it.
            if !reader.files.is_ignored(&path, EntryKind::File) {
                return Err(SyntaxError::new(format!("{{file:{written}}} names {path}, which does not exist"), span));
            }
        }
    }
    match root.get("default_agent").filter(|node| node.as_str() == Some(&client.main.name) && !client.main.exists) {
        Some(node) => Err(SyntaxError::new("default_agent names no agent of the project", node.span)),
        None => Ok(root),
    }
}

/// Each `{file:path}` in a value, with the place of that value.
pub(super) fn file_references(node: &Node) -> Vec<(&str, Span)> {
    let opened = node.as_str().unwrap_or_default().split("{file:").skip(1);
    let own = opened.filter_map(|rest| Some((rest.split_once('}')?.0, node.span)));
    let inner = node.items().iter().chain(node.entries().iter().map(|field| &field.node));
    own.chain(inner.flat_map(file_references)).collect()
}

pub(super) fn faults(chain: &[RelPath], file: &File, reader: &mut Reader<'_>) -> Vec<Fault> {
    let root = parse(file).unwrap_or_default();
    let mut faults = facts::SETTING_KEYS.faults(file, &root);
    faults
        .extend(root.items_of("instructions").iter().filter_map(|item| instructions::fault(chain, file, item, reader)));
    // An entry with nothing but a switch is meant for a server of the user's.
    let is_foreign =
        |it: &&Field| !facts::is_server(&it.node) && it.node.get("command").or(it.node.get("url")).is_some();
    for server in root.entries_of("mcp").iter().filter(is_foreign) {
        let subject = format!("OpenCode drops the server {}", quoted(&server.key));
        let rest = ": it must be of type local with a list as command, or of type remote with a url";
        faults.push(
            Fault::new(FaultKind::EntryDropped, file.at(server.key_span), subject, rest).with(rewritten(file, server)),
        );
    }
    faults
}

/// The mend for what stops the client at a key.
pub(super) fn repair(key: &Place) -> Option<Repair> {
    let (file, root) = (&key.file, parse(&key.file).ok()?);
    if let Some(field) = root.entry("instructions").filter(|field| field.key_span == key.span && field.node.is_string())
    {
        return Some(as_list(file.at(field.node.span)));
    }
    rewritten(file, root.get("mcp")?.entry_at(key.span)?)
}

/// A server of another client in this one's format.
fn rewritten(file: &File, server: &Field) -> Option<Repair> {
    let (node, written) = (&server.node, |node: &Node| node.span.of(file.text()).to_owned());
    let mut parts = if let Some(command) = node.get("command") {
        let words: Vec<String> = command.one_or_many().iter().chain(node.items_of("args")).map(written).collect();
        vec![format!("\"type\": \"local\", \"command\": [{}]", words.join(", "))]
    } else {
        vec![format!("\"type\": \"remote\", \"url\": {}", written(node.get("url")?))]
    };
    for field in node.entries().iter().filter(|field| !matches!(&*field.key, "type" | "command" | "args" | "url")) {
        let key = if &*field.key == "env" { "environment" } else { &field.key };
        parts.push(format!("{}: {}", double_quoted(key), written(&field.node)));
    }
    Some(Repair::replace("Write it as OpenCode reads it", file.at(node.span), format!("{{ {} }}", parts.join(", "))))
}
