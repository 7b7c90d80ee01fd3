use std::collections::VecDeque;

use super::shared::named;
use super::{Check, Context, Level, Over, Rule};
use crate::artifact::{Artifact, Cause};
use crate::files::{EntryKind, Files};
use crate::inventory::{Inventory, Slot};
use crate::session::{Harness, Severity};
use crate::syntax::gate::{Gate, Target};
use crate::text::RelPath;

pub(super) static RULE: Rule = Rule {
    code: "EX202",
    name: "gate-matches-nothing",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A `paths` gate none of whose patterns matches a file.",
    why: "The rule or skill never loads. Most often a folder has moved. Patterns count from the folder that \
        holds `.claude`, and one that starts with `./` matches nothing.",
    example: "paths: [\"apps/mailer/**\"]   # now services/mailer",
    remedy: "Correct the pattern, or accept the finding if the files are still to come.",
    checks: &[Check::Unit(Over::Client(Harness::Claude), check)],
};

fn check(cx: &mut Context<'_>, _: &Inventory, slot: &Slot) {
    let Some(artifact) = slot.unit.artifacts().first().filter(|artifact| artifact.cause == Cause::Gated) else {
        return;
    };
    let Some((gate, place)) = Gate::new(&artifact.gate).zip(artifact.decided_at.as_deref()) else { return };
    let files = &cx.analysis.files;
    // While this one file stays, no other can change the answer.
    if let Some(witness) = matching_files(&gate, &artifact.scope, files).next() {
        return cx.reader.depend_on(&witness);
    }
    cx.reader.depend_on_tree();
    if !names_ignored_files(artifact, files) {
        let folder = if artifact.scope == cx.analysis.layout.start {
            String::new()
        } else {
            format!(" below {}", cx.show(&artifact.scope))
        };
        let hint = if artifact.gate.iter().any(|pattern| pattern.starts_with("./")) {
            "; a pattern must not start with ./"
        } else {
            ""
        };
        let rest = format!(" matches no file{folder}, so Claude Code never loads it{hint}");
        cx.report(place.clone(), format!("the gate of {}", named(artifact)), rest);
    }
}

/// The files that open a gate, the shallowest first. Folders that the walk skips are not searched.
pub(crate) fn matching_files<'a>(
    gate: &'a Gate,
    scope: &'a RelPath,
    files: &'a Files,
) -> impl Iterator<Item = RelPath> + 'a {
    // Each folder to search, and whether the gate lets all of it in.
    let mut folders = VecDeque::from([(scope.clone(), false)]);
    let mut found = VecDeque::new();
    std::iter::from_fn(move || {
        while found.is_empty() {
            let (folder, is_open) = folders.pop_front()?;
            if folder != *scope && !files.is_entered(&folder) {
                continue;
            }
            let listing = files.folder(&folder);
            let base =
                folder.below(scope).filter(|base| !base.is_empty()).map(|base| format!("{base}/")).unwrap_or_default();
            for (name, kind) in listing.entries() {
                let path = format!("{base}{name}");
                let is_folder = kind == EntryKind::Folder;
                let is_named =
                    is_open || gate.names(&path, if kind == EntryKind::File { Target::File } else { Target::Folder });
                if is_folder && (is_named || gate.reaches_into(&path)) {
                    folders.push_back((folder.join(name), is_named));
                } else if is_named {
                    found.push_back(folder.join(name));
                }
            }
        }
        found.pop_front()
    })
}

/// Build output and the like may be there on another machine.
fn names_ignored_files(artifact: &Artifact, files: &Files) -> bool {
    artifact.gate.iter().filter(|pattern| !pattern.starts_with("./")).any(|pattern| {
        let sample = pattern.replace("**", "x").replace(['*', '?'], "x");
        artifact.scope.resolve(&sample).is_some_and(|path| files.is_ignored(&path, EntryKind::Folder))
    })
}
