//! The line that an agent has in the listing.

use super::dialect::DIALECT;
use super::{facts, lose_name, nearness, with_header};
use crate::clients::claude::settings::Settings;
use crate::files::File;
use crate::load::{Excerpt, Job, Kind, Loaded, Skip, SkipKind, Space, Stage};
use crate::syntax::Node;
use crate::text::RelPath;

pub(super) fn load(settings: &Settings, job: &mut Job<'_>) -> Loaded {
    let entry = job.entry;
    let file = job.read(facts::PROMPT_LIMIT)?;
    let keys = file.doc.keys(&DIALECT);
    let text = |key| keys.get_str(key).filter(|text| !text.is_empty());
    let (name, description) = match &entry.plugin {
        Some(plugin) => {
            let (folders, stem) = entry.name.split_at(entry.name.rfind('/').map_or(0, |slash| slash + 1));
            let name = format!("{}:{}{}", plugin.name, folders.replace('/', ":"), text("name").unwrap_or(stem));
            (
                name,
                text("description").map_or_else(|| format!("Agent from {} plugin", plugin.name), |it| it.trim().into()),
            )
        }
        None => identity(&file).map(|(name, description)| (name.to_owned(), description.replace("\\n", "\n")))?,
    };
    let block = file.doc.frontmatter(&DIALECT).map(|it| it.block).unwrap_or_default();
    let line = Excerpt::composed(&file, format!("{name}: {description} (Tools: {})", tools(keys)), block);
    let artifact = with_header(job.artifact(Kind::Agent, &name, line));
    let place = artifact.place();
    job.unit.candidates.push(artifact);

    let verdict = job.claim_file(Space::Other, &file);
    let rank = nearness(job);
    let winner = job.claim(Stage::Name, Space::Agents, RelPath::new(&name), rank);
    verdict?;
    if let Some(winner) = winner {
        return lose_name(job, winner, place);
    }
    let rules = [format!("Agent({name})"), format!("Task({name})")];
    if let Some(rule) = settings.denial(&rules) {
        return Skip::err(SkipKind::TurnedOff, rule, "permissions.deny names it");
    }
    job.only_at_start(&file)
}

/// The name and description, without which a project's agent is dropped.
fn identity(file: &File) -> Result<(&str, &str), Box<Skip>> {
    let keys = match file.doc.frontmatter(&DIALECT).map(|it| &it.keys) {
        Some(Ok(keys)) => keys,
        Some(Err(error)) => {
            return Skip::err(
                SkipKind::Dropped,
                file.at_error(error),
                format!("its frontmatter does not parse ({})", error.message),
            );
        }
        None if is_notes(file) => return Skip::err(SkipKind::ByDesign, file.first_line(), "it has no frontmatter"),
        None => return Skip::err(SkipKind::Dropped, file.first_line(), "it has no frontmatter on its first line"),
    };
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

/// `README.md` and the like: a name in capitals is a document about the agents.
fn is_notes(file: &File) -> bool {
    let stem = file.path.stem();
    stem.eq_ignore_ascii_case("readme") || (stem.contains(char::is_uppercase) && !stem.contains(char::is_lowercase))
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
    let strings = keys.get(key).map_or(&[][..], Node::one_or_many).iter().filter_map(Node::as_str);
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
