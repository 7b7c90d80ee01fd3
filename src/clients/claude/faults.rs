//! Keys and settings that Claude Code ignores without a word.

use super::dialect::DIALECT;
use super::gate::{GATES, written_patterns};
use super::{CLIENT, UNLISTED, facts, servers};
use crate::clients::shared::gates::{self, PATHS};
use crate::clients::shared::plugins::MANIFEST;
use crate::clients::shared::settings::{EXCLUDES, Settings};
use crate::files::{File, Reader};
use crate::load::{Artifact, Entry, Fault, FaultKind, Repair, Role, SKILL_FILE, Session, Unit, When};
use crate::syntax::{Field, Node};
use crate::text::escape::{double_quoted, quoted};
use crate::text::slip::is_slip;

pub(super) fn of_unit(
    settings: &Settings,
    entry: &Entry,
    unit: &Unit,
    session: &Session,
    reader: &mut Reader<'_>,
) -> Vec<Fault> {
    let Some(file) = unit.file.as_ref().filter(|_| unit.problem.is_none()) else { return Vec::new() };
    match (entry.role, unit.checked().first()) {
        (Role::Settings, _) => {
            let root = file.doc.json().unwrap_or_default();
            let excludes = root.items_of(EXCLUDES).iter().filter_map(|it| dead_exclude(file, it, session, reader));
            excludes.chain(facts::SETTING_KEYS.faults(file, &root)).collect()
        }
        (Role::Servers, _) => servers::faults(settings, entry, file, reader),
        (Role::Stray, _) if entry.path.ends_with(MANIFEST) => {
            let subject = "Claude Code does not find this plugin";
            vec![Fault::new(FaultKind::EntryDropped, file.first_line(), subject, format!(": {UNLISTED}")).doubtful()]
        }
        (Role::Rule | Role::Agent | Role::Skill | Role::Command, Some(artifact)) => {
            let gate = ignored_scope(entry, artifact, reader).or_else(|| gates::foreign_wait(&CLIENT, entry, artifact));
            gate.into_iter().chain(gates::ignored_flags(&CLIENT, entry, artifact)).collect()
        }
        _ => Vec::new(),
    }
}

fn dead_exclude(file: &File, item: &Node, session: &Session, reader: &mut Reader<'_>) -> Option<Fault> {
    let (pattern, place) = (item.as_str()?, file.at(item.span));
    let fault = |rest: &str| {
        Fault::new(FaultKind::SettingIgnored, place.clone(), format!("the pattern {}", quoted(pattern)), rest)
    };
    let change = |title: &str, right: String| Repair::replace(title, place.clone(), double_quoted(&right));
    if !can_match_absolute(pattern) {
        let is_local = !pattern.starts_with(['~', '!']) && !pattern.starts_with("../");
        let prefixed = format!("**/{}", pattern.trim_start_matches("./"));
        let rest = " excludes nothing: Claude Code matches it against absolute paths, so the files still load";
        return Some(fault(rest).with(is_local.then(|| change("Prefix the pattern with **/", prefixed))));
    }
    if [".claude/skills", ".claude/agents", ".claude/commands", SKILL_FILE].iter().any(|part| pattern.contains(part)) {
        return Some(fault(" hides no listing: Claude Code applies it only to instruction files and rules").doubtful());
    }
    let folder = pattern.trim_end_matches('/');
    if folder.ends_with(['*', '}']) || folder.to_lowercase().ends_with(".md") || fast_glob::validate(folder).is_err() {
        return None;
    }
    reader.depend_on_tree();
    let files = reader.files;
    let mut folders = files.walk_below(&session.start).iter();
    folders.any(|(path, _)| fast_glob::glob_match(folder, files.absolute(path))).then(|| {
        fault(" excludes nothing: it matches a folder, and Claude Code tests only files, so those in it still load")
            .with(Some(change("End the pattern with /**", format!("{folder}/**"))))
    })
}

fn can_match_absolute(pattern: &str) -> bool {
    pattern.is_empty()
        || pattern.starts_with(['/', '{'])
        || pattern.starts_with("**")
        || pattern.as_bytes().get(1) == Some(&b':')
}

/// The first key that was meant to hold the text back until some files are read.
fn ignored_scope(entry: &Entry, artifact: &Artifact, reader: &mut Reader<'_>) -> Option<Fault> {
    let keys = artifact.file().doc.keys(&DIALECT);
    let can_be_gated = matches!(entry.role, Role::Rule | Role::Skill) && entry.plugin.is_none();
    let has_paths = can_be_gated && keys.get(PATHS).is_some_and(|it| it.is_string() || !it.items().is_empty());
    let is_for_always = keys.switched_on("alwaysApply").is_some();
    if artifact.gate.is_some() || artifact.when == When::Invoked || has_paths || is_for_always {
        return None;
    }
    let mut scopes = gates::scope_fields(keys, PATHS).map(|field| (field, written_patterns(&field.node)));
    let (field, patterns) = scopes.find(|(_, patterns)| patterns.iter().any(|pattern| pattern != "**/*"))?;

    let here = if can_be_gated { "" } else { " here" };
    let mut rest = format!("{here}, so this {} {}", entry.role.noun(), artifact.ungated_cost());
    // In a gate, `./` would match nothing.
    let right: Vec<String> = patterns.iter().map(|pattern| pattern.trim_start_matches("./").to_owned()).collect();
    let is_misspelt = is_slip(&field.key, PATHS) && keys.get(PATHS).is_none() && right == patterns;
    let repair = match (can_be_gated, is_misspelt) {
        (false, _) => as_skill(entry, field),
        (true, true) => Some(Repair::rename(&artifact.file().at(field.key_span), PATHS)),
        (true, false) => Some(Repair::Gate(right.clone())),
    };
    if repair.is_some() && !GATES.gate(right).is_some_and(|gate| reader.opens(&gate, &artifact.scope)) {
        rest += "; no file matches its patterns yet, so with a gate it would wait for the first";
    }
    Some(gates::ignored(&CLIENT, artifact, field, rest).with(repair))
}

/// A command becomes a skill of the same name, and a skill can be gated.
fn as_skill(entry: &Entry, field: &Field) -> Option<Repair> {
    let is_plain_command = entry.role == Role::Command && entry.plugin.is_none() && *entry.name == *entry.path.stem();
    (is_plain_command && &*field.key == PATHS).then(|| Repair::Move {
        title: "Make it a skill, which `paths` does gate".into(),
        moves: vec![(entry.path.clone(), entry.scope.join(&format!(".claude/skills/{}/SKILL.md", entry.name)))],
    })
}
