//! Keys and settings that Claude Code ignores without a word.

use super::dialect::DIALECT;
use super::gate::{GATES, written_patterns};
use super::settings::EXCLUDES;
use crate::clients::shared::gates::{IN_MENU, MANUAL, PATHS};
use crate::files::{File, Reader};
use crate::load::{Artifact, Entry, Fault, FaultKind, Repair, Role, SkipKind, Unit, When};
use crate::syntax::{Field, Node};
use crate::text::RelPath;
use crate::text::escape::{double_quoted, quoted};

pub(super) fn of_unit(entry: &Entry, unit: &Unit, reader: &mut Reader<'_>) -> Vec<Fault> {
    if let Some(skip) = unit.skip.as_ref().filter(|skip| skip.kind == SkipKind::Void) {
        let subject = "Claude Code ignores this whole file";
        return vec![Fault::new(FaultKind::SettingIgnored, skip.place.clone(), subject, format!(": {}", skip.why))];
    }
    match (entry.role, &unit.file, unit.artifacts().first()) {
        (Role::Settings, Some(file), _) => dead_excludes(file),
        (Role::Rule | Role::Agent, _, Some(artifact)) => ignored_scope(entry, artifact, reader).into_iter().collect(),
        (Role::Skill | Role::Command, _, Some(artifact)) => {
            ignored_scope(entry, artifact, reader).into_iter().chain(misspelt_flags(entry, artifact)).collect()
        }
        _ => Vec::new(),
    }
}

/// The marketplaces and manifests among the files that could not be used.
pub(super) fn of_plugins(problems: &[(RelPath, String)], reader: &mut Reader<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (path, why) in problems.iter().filter(|(path, _)| path.parent().name() == ".claude-plugin") {
        let file = reader.open(path).unwrap_or_else(|| File::absent(path));
        let place = file.doc.json().err().map_or_else(|| file.first_line(), |error| file.at_error(&error));
        let subject = "Claude Code loads no plugin through this file";
        faults.push(Fault::new(FaultKind::SettingIgnored, place, subject, format!(": {why}")));
    }
    faults
}

fn dead_excludes(file: &File) -> Vec<Fault> {
    let mut faults = Vec::new();
    for item in file.doc.json().unwrap_or_default().items_of(EXCLUDES) {
        let Some(pattern) = item.as_str().filter(|pattern| !can_match_absolute(pattern)) else { continue };
        let prefixed = double_quoted(&format!("**/{}", pattern.trim_start_matches("./")));
        let repair = (!pattern.starts_with(['~', '!']) && !pattern.starts_with("../"))
            .then(|| Repair::replace("Prefix the pattern with **/", file.at(item.span), prefixed));
        let subject = format!("the pattern {}", quoted(pattern));
        let rest = " excludes nothing: Claude Code matches it against absolute paths, so the files still load";
        faults.push(Fault::new(FaultKind::SettingIgnored, file.at(item.span), subject, rest).with(repair));
    }
    faults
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
    let is_for_always = keys.get("alwaysApply").and_then(Node::as_loose_bool) == Some(true);
    if artifact.gate.is_some() || artifact.when == When::Invoked || has_paths || is_for_always {
        return None;
    }
    let is_scope =
        |field: &&Field| matches!(&*field.key, PATHS | "globs" | "applyTo") || meant(field, keys) == Some(PATHS);
    let mut scopes = keys.entries().iter().filter(is_scope).map(|field| (field, written_patterns(&field.node)));
    let (field, patterns) = scopes.find(|(_, patterns)| patterns.iter().any(|pattern| pattern != "**/*"))?;

    let repair = match meant(field, keys) {
        _ if !can_be_gated => as_skill(entry, field),
        Some(key) => Some(rename(artifact, field, key)),
        None => Some(Repair::Gate(patterns.clone())),
    };
    // A gate that no file opens would turn the text off unseen.
    let would_open = repair.is_some() && GATES.gate(patterns).is_some_and(|gate| reader.opens(&gate, &artifact.scope));
    let here = if can_be_gated { "" } else { " here" };
    let fault = ignored(artifact, field, format!("{here}, so this {} {}", entry.role.noun(), artifact.ungated_cost()));
    Some(if would_open { fault.with(repair) } else { fault })
}

fn misspelt_flags(entry: &Entry, artifact: &Artifact) -> impl Iterator<Item = Fault> {
    let keys = artifact.file().doc.keys(&DIALECT);
    keys.entries().iter().filter_map(move |field| {
        let key = meant(field, keys)?;
        let effect = match (key, field.node.as_loose_bool()?) {
            (MANUAL, true) if artifact.when != When::Invoked => {
                format!("the model can still run this {}", entry.role.noun())
            }
            (IN_MENU, false) => format!("this {} stays in the / menu", entry.role.noun()),
            _ => return None,
        };
        Some(
            ignored(artifact, field, format!(" (it reads {key}), so {effect}"))
                .with(Some(rename(artifact, field, key))),
        )
    })
}

fn ignored(artifact: &Artifact, field: &Field, rest: String) -> Fault {
    let subject = format!("Claude Code ignores {}", quoted(&field.key));
    Fault::new(FaultKind::KeyIgnored, artifact.file().at(field.key_span), subject, rest)
}

/// The gate key that a field's key is a slip for, unless that one is there too.
fn meant(field: &Field, keys: &Node) -> Option<&'static str> {
    const MOST_SLIPS: [(&str, usize); 3] = [(PATHS, 1), (MANUAL, 2), (IN_MENU, 2)];
    let written = &*field.key;
    if !written.starts_with(['p', 'P', 'd', 'D', 'u', 'U']) || written == "description" {
        return None;
    }
    let plain = |key: &str| key.to_lowercase().replace(['-', '_'], "");
    let is_near = |(key, most): &(&str, usize)| strsim::damerau_levenshtein(&plain(written), &plain(key)) <= *most;
    MOST_SLIPS.into_iter().find(is_near).map(|(key, _)| key).filter(|key| keys.get(key).is_none())
}

fn rename(artifact: &Artifact, field: &Field, key: &str) -> Repair {
    Repair::replace(format!("Rename the key to `{key}`"), artifact.file().at(field.key_span), key)
}

/// A command becomes a skill of the same name, and a skill can be gated.
fn as_skill(entry: &Entry, field: &Field) -> Option<Repair> {
    let is_plain_command = entry.role == Role::Command && entry.plugin.is_none() && *entry.name == *entry.path.stem();
    (is_plain_command && &*field.key == PATHS).then(|| Repair::Move {
        title: "Make it a skill, which `paths` does gate".into(),
        from: entry.path.clone(),
        to: entry.scope.join(&format!(".claude/skills/{}/SKILL.md", entry.name)),
    })
}
