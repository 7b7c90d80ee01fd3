//! Agents, which Codex calls roles: in the `[agents]` table, or in a file each.

use super::config::{self, Config, parse};
use super::facts;
use crate::clients::shared::{listings, turned_off};
use crate::files::{File, Reader};
use crate::load::{Artifact, Excerpt, Fault, FaultKind, Job, Kind, Loaded, Skip, SkipKind, Space, Stage};
use crate::syntax::{Field, Node, SyntaxError, requirement, unquoted};
use crate::text::escape::quoted;
use crate::text::{RelPath, is_rooted};

/// An agent in a file of its own.
pub(super) fn load(config: &Config, job: &mut Job<'_>) -> Loaded {
    let declared = config.files().find_map(|(holder, root)| {
        let mut files = root.entries_of("agents").iter().filter_map(|role| role.node.get("config_file"));
        let names_it = |node: &&Node| {
            node.as_str().and_then(|it| job.reader.files.follow(&holder.path.parent(), it)).as_ref()
                == Some(&job.entry.path)
        };
        files.find(names_it).map(|node| holder.at(node.span))
    });
    let (file, root) = parse(job, SkipKind::Dropped)?;
    if let Some(place) = declared {
        return Skip::err(SkipKind::ByDesign, place, "it is listed through the [agents] table that names it");
    }
    let required = |key| {
        text(&root, key).map_or_else(|| Skip::err(SkipKind::Dropped, file.first_line(), format!("it has no {key}")), Ok)
    };
    let (name, description) = (required("name")?, required("description")?);
    required("developer_instructions")?;
    let is_known = |field: &&Field| facts::AGENT_KEYS.split(' ').any(|key| key == &*field.key);
    if let Some(field) = root.entries().iter().find(|field| !is_known(field)) {
        return Skip::err(SkipKind::Dropped, file.at(field.key_span), format!("it has the unknown key {}", field.key));
    }
    listings::dropped(&file, requirement::check(&root, facts::VALUES))?;
    let span = |key| root.get(key).map(|node| unquoted(node.span, file.text())).unwrap_or_default();
    let excerpt = Excerpt::composed(&file, role_text(name, description, &root), span("description"));
    job.unit.candidates.push(Artifact { at: span("name"), ..job.artifact(Kind::Agent, name, excerpt) });
    let in_table =
        if job.at_start() { config.get(&["agents", name]).map(|(holder, _)| holder.path.clone()) } else { None };
    let in_table = in_table.filter(|holder| !holder.is_users() || job.entry.is_users());
    if let Some(winner) = job.claim(Stage::Name, Space::Roles, RelPath::new(name), 0).or(in_table) {
        let why = format!("{} has an agent of the same name and wins", job.session.show(&winner));
        return Skip::err(SkipKind::Shadowed(winner), file.at(span("name")), why);
    }
    turned_off(config.switched_off(&["agents", "enabled"]), "agents.enabled turns all agents off")?;
    job.only_at_start(&file)
}

/// The text of a role in the `[agents]` table, or why it is dropped.
pub(super) fn in_table(file: &File, role: &Field, reader: &mut Reader<'_>) -> Result<String, SyntaxError> {
    let mut own = Node::default();
    if let Some(node) = role.node.get("config_file") {
        let path = node.as_str().and_then(|written| reader.files.follow(&file.path.parent(), written));
        let fault = |why: &str| SyntaxError::new(format!("its config_file {why}"), node.span);
        let found = path
            .and_then(|path| reader.open(&path))
            .ok_or_else(|| fault("names no file; the path counts from .codex"))?;
        own = config::toml(&found).map_err(|_| fault("is not valid TOML"))?;
    }
    let description = text(&own, "description").or_else(|| text(&role.node, "description"));
    let description = description.ok_or_else(|| SyntaxError::new("it has no description", role.key_span))?;
    Ok(role_text(&role.key, description, &own))
}

/// Its instructions, from its own file or from the one that its table names.
pub(super) fn body(agent: &Artifact, reader: &mut Reader<'_>) -> Option<String> {
    let mut root = config::toml(agent.file()).ok()?;
    if let Some(role) = root.get("agents").and_then(|roles| roles.get(&agent.name)) {
        let path = reader.files.follow(&agent.path().parent(), role.get_str("config_file")?)?;
        root = config::toml(&reader.open(&path)?).ok()?;
    }
    text(&root, "developer_instructions").map(str::to_owned)
}

pub(super) fn dropped(file: &File, root: &Node, reader: &mut Reader<'_>) -> Vec<Fault> {
    let is_local = |role: &&Field| role.node.get_str("config_file").is_none_or(|path| !is_rooted(path));
    let roles = root.entries_of("agents").iter().filter(|role| role.node.is_map()).filter(is_local);
    let faults = roles.filter_map(|role| {
        let error = in_table(file, role, reader).err()?;
        let subject = format!("Codex drops the agent {}", quoted(&role.key));
        Some(Fault::new(FaultKind::EntryDropped, file.at(error.span), subject, format!(": {}", error.message)))
    });
    faults.collect()
}

fn text<'a>(table: &'a Node, key: &str) -> Option<&'a str> {
    table.get_str(key).map(str::trim).filter(|text| !text.is_empty())
}

fn role_text(name: &str, description: &str, settings: &Node) -> String {
    let note = match (text(settings, "model"), text(settings, "model_reasoning_effort")) {
        (Some(model), Some(effort)) => format!(
            "\n- This role's model is set to `{model}` and its reasoning effort is set to `{effort}`. These settings cannot be changed."
        ),
        (Some(model), None) => format!("\n- This role's model is set to `{model}` and cannot be changed."),
        (None, Some(effort)) => format!("\n- This role's reasoning effort is set to `{effort}` and cannot be changed."),
        (None, None) => String::new(),
    };
    format!("{name}: {{\n{description}{note}\n}}")
}
