//! The line that an agent has in the listing, and the texts that come with it.

use super::dialect::DIALECT;
use super::{Claude, facts, lose_name};
use crate::clients::shared::listings::{is_notes, required_keys};
use crate::clients::shared::{nearness, texts};
use crate::files::{File, Place, Reader};
use crate::load::{
    Artifact, Entry, Excerpt, Job, Kind, Loaded, Purpose, Role, Run, Session, Skip, SkipKind, Space, Stage, Use, When,
};
use crate::syntax::Node;
use crate::text::{RelPath, Span};

/// The agent that the setting `agent` makes the session itself.
pub(super) struct Main {
    /// `None` for one of the client's own.
    path: Option<RelPath>,
    setting: Place,
    pub(super) model: Option<String>,
    pub(super) tools: Vec<String>,
    pub(super) denied: Vec<String>,
    pub(super) tools_at: Place,
}

impl Main {
    /// `agents` are in inventory order.
    pub(super) fn find(wanted: &str, setting: Place, agents: &[Entry], reader: &mut Reader<'_>) -> Option<Main> {
        let mut found: Vec<(&Entry, File, bool)> = Vec::new();
        for entry in agents {
            let Some(file) = reader.open(&entry.path) else { continue };
            let Ok((name, _)) = identity(entry, &file) else { continue };
            if name == wanted || (entry.plugin.is_some() && name.rsplit(':').next() == Some(wanted)) {
                found.push((entry, file, name == wanted));
            }
        }
        let best = found
            .into_iter()
            .max_by_key(|(entry, _, is_exact)| (*is_exact, !entry.is_users(), entry.scope.as_str().len()));
        let Some((_, file, _)) = best else {
            let (_, starts_others) = facts::BUILT_IN_AGENTS.iter().find(|(name, _)| *name == wanted)?;
            let denied = if *starts_others { Vec::new() } else { vec!["Agent".into()] };
            let tools_at = setting.clone();
            return Some(Main { path: None, setting, model: None, tools: Vec::new(), denied, tools_at });
        };
        let keys = file.doc.keys(&DIALECT);
        let [tools, denied] =
            ["tools", "disallowedTools"].map(|key| tool_list(keys, key).into_iter().map(str::to_owned));
        let decider = keys.entry("tools").or(keys.entry("disallowedTools"));
        Some(Main {
            path: Some(file.path.clone()),
            setting,
            model: keys.get_str("model").filter(|model| *model != "inherit").map(str::to_owned),
            tools: tools.collect(),
            denied: denied.collect(),
            tools_at: decider.map_or_else(|| file.first_line(), |field| file.at(field.span())),
        })
    }
}

pub(super) fn load(claude: &Claude, job: &mut Job<'_>) -> Loaded {
    let file = job.read(facts::PROMPT_LIMIT)?;
    let keys = file.doc.keys(&DIALECT);
    let (name, description) = identity(job.entry, &file)?;
    let block = texts::block(&file, &DIALECT);
    let line = Excerpt::composed(&file, format!("{name}: {description} (Tools: {})", tools(keys)), block);
    let artifact = job.artifact(Kind::Agent, &name, line).with_header(&DIALECT);
    let place = artifact.place();
    job.unit.candidates.push(artifact);

    let verdict = job.claim_file(Space::Other, &file);
    let winner = job.claim(Stage::Name, Space::Agents, RelPath::new(&name), nearness(job.entry));
    verdict?;
    if let Some(winner) = winner {
        return lose_name(job, winner, place);
    }
    let main = claude.main.as_ref().filter(|main| main.path.as_ref() == Some(&file.path));
    match (main, claude.limits.on_agent(&name)) {
        (Some(main), bar) => {
            job.unit.candidates.retain(|_| bar.is_none());
            let texts = main_texts(job, main, &name, &file);
            job.unit.candidates.splice(0..0, texts);
        }
        (None, Some((why, place))) => return Skip::err(SkipKind::TurnedOff, place, why),
        (None, None) => job.unit.uses = preloads(claude, &file).into(),
    }
    let notes = memory(claude, job, &name, &file, main.is_some());
    job.unit.candidates.extend(notes);
    job.only_at_start(&file)
}

/// Its body, and its first message.
fn main_texts(job: &Job<'_>, main: &Main, name: &str, file: &File) -> Vec<Artifact> {
    let body = Excerpt::slice(file, texts::body(file, &DIALECT));
    let prompt = file.doc.keys(&DIALECT).get("initialPrompt");
    let prompt = prompt.and_then(|node| Some(Excerpt::composed(file, node.as_str()?, node.span)));
    let texts = std::iter::once(body).chain(prompt).map(|excerpt| {
        let mut text = job.artifact(Kind::Instructions, name, excerpt);
        let reason = "the setting agent makes it the session, so its body is sent";
        text.decide(When::Start, reason, Some(main.setting.clone()));
        text
    });
    texts.collect()
}

/// The notes that the agent keeps.
fn memory(claude: &Claude, job: &mut Job<'_>, name: &str, agent: &File, is_main: bool) -> Option<Artifact> {
    let key = agent.doc.keys(&DIALECT).entry("memory")?;
    let folder = match key.node.as_str()? {
        "project" => job.session.start.join(".claude/agent-memory"),
        "local" => job.session.start.join(".claude/agent-memory-local"),
        "user" => claude.user.as_ref()?.folder.join("agent-memory"),
        _ => return None,
    };
    let path = folder.resolve(&format!("{}/MEMORY.md", name.replace(':', "-")))?;
    let file = job.reader.open(&path).filter(|file| file.doc.fault.is_none())?;
    let end = file.text().split_inclusive('\n').take(facts::MEMORY_LINES).map(str::len).sum();
    let excerpt = Excerpt::slice(&file, Span::new(0, end).trimmed(file.text()));
    let mut notes = job.artifact(Kind::Instructions, &job.session.show(&path), excerpt);
    let (when, reason) = if is_main {
        (When::Start, "it is the memory of the agent that is the session")
    } else {
        (When::Invoked, "it is an agent's memory, and loads when that agent runs")
    };
    notes.decide(when, reason, Some(agent.at(key.span())));
    Some(notes)
}

pub(super) fn run(claude: &Claude, file: &File, session: &Session) -> Run {
    let skills = preloads(claude, file).into_iter().map(|used| used.name).collect();
    let has_instructions = Some(file.doc.keys(&DIALECT).switched_on("omitClaudeMd").is_none());
    Run { has_instructions, skills, ..Run::of_markdown(file, session) }
}

fn preloads(claude: &Claude, file: &File) -> Vec<Use> {
    let mut uses = Vec::new();
    for node in file.doc.keys(&DIALECT).values_of("skills") {
        let names = node.as_str().unwrap_or_default().split(',').map(str::trim);
        let mut from = 0;
        for name in names.filter(|name| !name.is_empty() && claude.budget.own_width(name).is_none()) {
            let Some(at) = node.span.of(file.text())[from..].find(name) else { continue };
            let place = file.at(Span::sized(node.span.start + from + at, name.len()));
            from += at + name.len();
            let if_lost = "the agent starts without it";
            uses.push(Use { role: Role::Skill, name: name.to_owned(), place, purpose: Purpose::Preload, if_lost });
        }
    }
    uses
}

/// The name and description as they are listed.
fn identity(entry: &Entry, file: &File) -> Result<(String, String), Box<Skip>> {
    let Some(plugin) = &entry.plugin else {
        return own_identity(file).map(|(name, description)| (name.to_owned(), description.replace("\\n", "\n")));
    };
    let text = |key| file.doc.keys(&DIALECT).get_str(key).filter(|text| !text.is_empty());
    let (folders, stem) = entry.name.split_at(entry.name.rfind('/').map_or(0, |slash| slash + 1));
    let name = format!("{}:{}{}", plugin.name, folders.replace('/', ":"), text("name").unwrap_or(stem));
    Ok((name, text("description").map_or_else(|| format!("Agent from {} plugin", plugin.name), |it| it.trim().into())))
}

/// The name and description, without which a project's agent is dropped.
fn own_identity(file: &File) -> Result<(&str, &str), Box<Skip>> {
    if is_notes(file) && file.doc.frontmatter(&DIALECT).is_none() {
        return Skip::err(SkipKind::ByDesign, file.first_line(), "it has no frontmatter");
    }
    let keys = required_keys(file, &DIALECT)?;
    let required = |key: &str| match keys.entry(key) {
        Some(entry) => match entry.node.as_str().filter(|text| !text.is_empty()) {
            Some(text) => Ok((text, file.at(entry.span()))),
            None => Skip::err(SkipKind::Dropped, file.at(entry.span()), format!("its {key} is empty or not text")),
        },
        None if is_notes(file) => Skip::err(SkipKind::ByDesign, file.first_line(), format!("it has no {key}")),
        None => Skip::err(SkipKind::Dropped, file.first_line(), format!("it has no {key}")),
    };
    let (name, place) = required("name")?;
    if name.contains(':') || name.starts_with('-') {
        return Skip::err(SkipKind::Dropped, place, "its name holds a colon or starts with a hyphen");
    }
    Ok((name, required("description")?.0))
}

fn tools(keys: &Node) -> String {
    let (mut allowed, denied) = (tool_list(keys, "tools"), tool_list(keys, "disallowedTools"));
    if !allowed.is_empty() && matches!(keys.get_str("memory"), Some("user" | "project" | "local")) {
        let missing: Vec<&str> = ["Write", "Edit", "Read"].into_iter().filter(|tool| !allowed.contains(tool)).collect();
        allowed.extend(missing);
    }
    let left: Vec<&str> = allowed.iter().copied().filter(|tool| !denied.contains(tool)).collect();
    match (allowed.is_empty(), denied.is_empty()) {
        (true, true) => "All tools".into(),
        (true, false) => format!("All tools except {}", denied.join(", ")),
        _ if left.is_empty() => "None".into(),
        _ => left.join(", "),
    }
}

/// Split at commas and spaces outside parentheses. A `*` stands for no limit.
fn tool_list<'a>(keys: &'a Node, key: &str) -> Vec<&'a str> {
    let strings = keys.values_of(key).iter().filter_map(Node::as_str);
    let parts = strings.flat_map(|text| {
        let mut inside = false;
        text.split(move |char| {
            inside = char == '(' || (inside && char != ')');
            !inside && matches!(char, ',' | ' ')
        })
    });
    let tools: Vec<&str> = parts.map(str::trim).filter(|tool| !tool.is_empty()).collect();
    if tools.contains(&"*") { Vec::new() } else { tools }
}
