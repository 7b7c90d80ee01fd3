//! A settings file as a unit: the texts that it sends, the names that it uses, and the output style that it chooses.

use super::dialect::DIALECT;
use super::{Claude, facts, lose_name};
use crate::clients::shared::{SELECTED, nearness, settings, texts};
use crate::files::{Document, File, Place};
use crate::load::{Artifact, Excerpt, Job, Kind, Loaded, Purpose, Role, Skip, SkipKind, Space, Stage, Use, When};
use crate::syntax::Node;
use crate::text::{RelPath, Span};

pub(super) fn load_settings(claude: &Claude, job: &mut Job<'_>) -> Loaded {
    let file = job.read(Document::MAX_BYTES)?;
    settings::parse(&file, facts::SETTINGS).or_else(|error| job.refuse(SkipKind::Void, &file, error))?;
    if !claude.settings_paths.contains(&file.path) {
        let why = format!("it applies only to a session started in {}", job.session.show(&job.entry.scope));
        return Skip::err(SkipKind::ByDesign, file.first_line(), why);
    }
    job.unit.candidates.push(job.artifact(Kind::Settings, file.path.name(), Excerpt::slice(&file, Span::default())));
    let settings = &claude.settings;
    let has_git = settings.get_bool("includeGitInstructions") != Some(false);
    let signature = |key| settings.in_map("attribution", key).and_then(|(node, at)| Some((node.as_str()?, at)));
    let texts = [
        ("language", settings.text("language")),
        ("attribution.commit", signature("commit").filter(|_| has_git)),
        ("attribution.pr", signature("pr").filter(|_| has_git)),
    ];
    for (key, found) in texts {
        let Some((text, place)) = found.filter(|(text, place)| !text.is_empty() && *place.path() == file.path) else {
            continue;
        };
        let artifact = job.artifact(Kind::Instructions, key, Excerpt::composed(&file, text, place.span));
        job.unit.candidates.push(Artifact { at: place.span, ..artifact });
    }
    job.unit.uses = uses(claude, &file).into();
    Ok(())
}

fn uses(claude: &Claude, file: &File) -> Vec<Use> {
    let settings = &claude.settings;
    let used = |role, purpose, if_lost| {
        move |(name, place): (&str, Place)| Use {
            role,
            name: name.to_owned(),
            place: place.unquoted(),
            purpose,
            if_lost,
        }
    };
    let agent = settings.text("agent").filter(|_| claude.main.is_none());
    let style = settings.text("outputStyle").filter(|(name, _)| !facts::BUILT_IN_STYLES.contains(name));
    let hidden = settings.entries("skillOverrides").filter(|(_, entry)| entry.node.as_str() != Some("on"));
    let hidden = hidden.map(|(holder, entry)| (&*entry.key, holder.at(entry.key_span)));
    let hidden = hidden.filter(|(name, _)| claude.budget.own_width(name).is_none());
    let all = (agent.map(used(Role::Agent, Purpose::Select, "the session starts as no agent")).into_iter())
        .chain(style.map(used(Role::Style, Purpose::Select, "no style loads")))
        .chain(hidden.map(used(Role::Skill, Purpose::Hide, "the skill stays listed")));
    all.filter(|used| *used.place.path() == file.path).collect()
}

pub(super) fn load_style(claude: &Claude, job: &mut Job<'_>) -> Loaded {
    let file = job.read(facts::PROMPT_LIMIT)?;
    let (keys, plugin) = (file.doc.keys(&DIALECT), job.entry.plugin.as_ref());
    let name = keys.get_str("name").unwrap_or(file.path.stem());
    let name = plugin.map_or_else(|| name.to_owned(), |plugin| format!("{}:{name}", plugin.name));
    let body = Excerpt::slice(&file, texts::body(&file, &DIALECT));
    let mut artifact = job.artifact(Kind::OutputStyle, &job.session.show(&file.path), body).with_header(&DIALECT);
    artifact.decide(When::Start, SELECTED, None);
    job.unit.candidates.push(artifact);
    let is_forced = plugin.is_some() && keys.switched_on("force-for-plugin").is_some();
    if !is_forced && claude.settings.get("outputStyle").and_then(Node::as_str) != Some(&name) {
        let why = format!("the settings do not name \"{name}\" as outputStyle");
        return Skip::err(SkipKind::ByDesign, file.first_line(), why);
    }
    let winner = job.claim(Stage::Name, Space::Roles, RelPath::new(&name), nearness(job.entry));
    if let Some(winner) = winner.filter(|_| job.entry.is_users()) {
        return lose_name(job, winner, file.first_line());
    }
    job.only_at_start(&file)
}
