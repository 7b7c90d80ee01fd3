//! Skills, which Gemini CLI reads kindly, and agents, which it reads strictly.

use super::settings::Settings;
use super::{CLIENT, SKILLS, facts};
use crate::clients::shared::entries::{markdown, visible_skills};
use crate::clients::shared::gates::MANUAL_AS_COMMAND;
use crate::clients::shared::listings::{
    claim_name, comma_names, dropped, identity_by_lines, listed, required_keys, required_text, skill_element,
};
use crate::clients::shared::turned_off;
use crate::files::{Document, File, Files, Place};
use crate::load::{Entry, Excerpt, Job, Kind, Loaded, Repair, Role, Skip, SkipKind, Space, When};
use crate::syntax::frontmatter::{Dialect, STRICT};
use crate::syntax::requirement;
use crate::text::escape::double_quoted;
use crate::text::{RelPath, Span, next_line};

pub(super) static SKILL_DIALECT: Dialect = Dialect {
    accepts: |keys| ["name", "description"].iter().all(|key| keys.get_str(key).is_some()),
    by_lines: Some(identity_by_lines),
    ..Dialect::YAML
};

/// The skills, agents and commands of `base`, which is the start folder or the user's home.
pub(super) fn entries(files: &Files, base: &RelPath, start: &RelPath) -> Vec<Entry> {
    let mut all = Vec::new();
    for root in SKILLS.map(|folder| base.join(folder)) {
        all.extend(visible_skills(files, &root, 1, start));
    }
    let agents = markdown(files, &base.join(".gemini/agents"), Role::Agent, start).into_iter();
    all.extend(agents.filter(|entry| !entry.name.contains('/')));
    let commands = files.expand(&base.join(".gemini/commands"), usize::MAX).into_iter();
    let commands = commands.filter(|it| it.extension() == Some("toml"));
    all.extend(commands.map(|it| Entry::new(it.clone(), Role::Command, start, it.stem())));
    all
}

pub(super) fn load_skill(settings: &Settings, job: &mut Job<'_>) -> Loaded {
    let file = job.read(Document::MAX_BYTES)?;
    let keys = required_keys(&file, &SKILL_DIALECT)?;
    let name = required_text(&file, keys, "name")?.replace([':', '\\', '/', '<', '>', '*', '?', '"', '|'], "-");
    let description = required_text(&file, keys, "description")?;
    let artifact = listed(job, Kind::Skill, &file, (&name, description), skill_element(&name, description, &file.path));
    job.unit.candidates.push(artifact);
    claim_name(job, Space::Skills, &name, rank(job.entry), SkipKind::Shadowed)?;
    let disabled = settings.strings("skills.disabled").find(|(other, _)| other.eq_ignore_ascii_case(&name));
    turned_off(disabled.map(|(_, place)| place), "skills.disabled names it")?;
    turned_off(settings.switched_off("skills.enabled"), "skills.enabled turns all skills off")?;
    turned_off(settings.prompt_without("${AgentSkills}"), "the system prompt has no ${AgentSkills}")
}

/// The last one found wins a name, and the user's are found first. In each root the client finds its own `SKILL.md`,
/// then the folders from z to a.
fn rank(entry: &Entry) -> i32 {
    let folder = entry.path.parent();
    let is_in_last_root = folder.ends_with(SKILLS[1]) || folder.parent().ends_with(SKILLS[1]);
    let is_direct = SKILLS.iter().any(|root| folder.ends_with(root));
    4 * i32::from(entry.is_users()) + 2 * i32::from(!is_in_last_root) + i32::from(is_direct)
}

pub(super) fn load_agent(settings: &Settings, job: &mut Job<'_>) -> Loaded {
    let file = job.read(Document::MAX_BYTES)?;
    if file.path.name().starts_with('_') {
        return Skip::err(SkipKind::ByDesign, file.first_line(), "its name begins with an underscore");
    }
    if job.reader.link_target(&file.path).is_some() {
        let why = "it is a symlink, and Gemini CLI follows only a linked folder";
        return Skip::err(SkipKind::Dropped, File::absent(&file.path).first_line(), why);
    }
    let keys = required_keys(&file, &STRICT)?;
    let name = required_text(&file, keys, "name")?;
    let is_remote = keys.get_str("kind") == Some("remote") && keys.get("description").is_none();
    let description = if is_remote { "" } else { required_text(&file, keys, "description")? };
    dropped(&file, requirement::check(keys, facts::AGENT_VALUES))?;
    if let Some(field) = keys.entries().iter().find(|field| !CLIENT.reads_key(&field.key, Role::Agent)) {
        return Skip::err(SkipKind::Dropped, file.at(field.key_span), format!("it has the unknown key {}", field.key));
    }
    let sent =
        format!("  <subagent>\n    <name>{name}</name>\n    <description>{description}</description>\n  </subagent>");
    let artifact = listed(job, Kind::Agent, &file, (name, description), sent);
    if facts::BUILT_IN_AGENTS.contains(&name) {
        return Skip::err(SkipKind::Dropped, artifact.place(), "one of the client's own agents has this name");
    }
    job.unit.candidates.push(artifact);
    claim_name(job, Space::Roles, name, 0, SkipKind::Shadowed)?;
    let has_tool = |key| settings.strings(key).find(|(tool, _)| *tool == "invoke_agent").map(|(_, place)| place);
    let core = settings.place("tools.core").filter(|_| has_tool("tools.core").is_none());
    turned_off(settings.switched_off(&format!("agents.overrides.{name}.enabled")), "agents.overrides turns it off")?;
    turned_off(settings.switched_off("experimental.enableAgents"), "experimental.enableAgents turns all agents off")?;
    turned_off(has_tool("tools.exclude").or(core), "the settings take the tool invoke_agent away")?;
    turned_off(settings.prompt_without("${SubAgents}"), "the system prompt has no ${SubAgents}")
}

pub(super) fn load_command(job: &mut Job<'_>) -> Loaded {
    let (name, file) = (&job.entry.name, job.read(Document::MAX_BYTES)?);
    let mut command = job.artifact(Kind::Skill, name, Excerpt::composed(&file, name, Span::default()));
    command.decide(When::Invoked, MANUAL_AS_COMMAND, None);
    job.unit.candidates.push(command);
    Ok(())
}

/// Rewrites an agent that was written for Claude Code, as far as the meaning is plain.
pub(super) fn repair(key: &Place) -> Option<Repair> {
    let file = &key.file;
    let field = file.doc.keys(&STRICT).entry_at(key.span)?;
    match &*field.key {
        "tools" => {
            let own = comma_names(&field.node).map(|name| {
                let translated = facts::FOREIGN_TOOLS.iter().find(|(foreign, _)| *foreign == name).map(|(_, own)| *own);
                translated.or(facts::is_tool(name).then_some(name)).map(double_quoted)
            });
            let line = format!("tools: [{}]", own.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?.join(", "));
            Some(Repair::replace("Write the tools as Gemini CLI names them", file.at(field.span()), line).guessed())
        }
        "color" => {
            let end = next_line(file.text(), field.span().end);
            Some(Repair::replace("Remove `color`", file.at(Span::new(field.key_span.start, end)), ""))
        }
        "maxTurns" => Some(Repair::rename(key, "max_turns")),
        _ => None,
    }
}
