use super::shared::{is_folder_gone, is_in_template, locate_pattern, named};
use super::shared::{is_held_open, names_ignored_files};
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::syntax::gate::{Gate, expand_braces};
use crate::text::RelPath;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "EX204",
    name: "gate-pattern-dead",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A pattern whose folder is gone, in a `paths` gate whose other patterns match.",
    why: "The rule or skill still loads for the other patterns, so no one notices that it no longer does for the \
        files that moved. A spare file type, a tool's dot folder, and a folder that Git ignores or that this checkout \
        leaves out, are left alone.",
    example: "paths:\n  - \"apps/shop/**/*.tsx\"\n  - \"apps/shop/kit/**\"   # now packages/kit",
    remedy: "Correct or remove the pattern, or accept the finding if the folder is still to come.",
    checks: &[Check::Unit(Over::Clients, check)],
};

const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let Some(artifact) = slot.unit.artifacts().first() else { return };
    let (Some(gate), Some(place)) = (artifact.closed_gate(), artifact.decided_at.as_deref()) else { return };
    let scope = &artifact.scope;
    // A gate that is dead as a whole has a rule of its own.
    if is_in_template(cx, slot) || !cx.reader.opens(gate, scope) {
        return;
    }
    for written in gate.patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
        let choices = expand_braces(std::slice::from_ref(written)).unwrap_or_default();
        let Some(folder) = choices.iter().find_map(|pattern| lost_folder(cx, gate, scope, pattern)) else { continue };
        let (folder, client) = (cx.show(&folder), inventory.session.client.title);
        let rest = format!(" names {folder}, which does not exist, so {client} does not load it for those files");
        let place = locate_pattern(place, written).unwrap_or_else(|| place.clone());
        cx.report(place, format!("the pattern {} of {}", quoted(written), named(artifact)), rest);
    }
}

/// The folder that a pattern starts in, if that is missing and the pattern matches nothing.
fn lost_folder(cx: &mut Context<'_>, gate: &Gate, scope: &RelPath, pattern: &str) -> Option<RelPath> {
    let written = first_folder(pattern).filter(|folder| !is_a_tools_own(folder))?;
    let folder = if gate.prefix.is_top() { scope.resolve(written)? } else { RelPath::default().resolve(written)? };
    if !is_folder_gone(cx, &folder) || names_ignored_files(cx, scope, pattern) || is_held_open(cx, &folder.parent()) {
        return None;
    }
    // A client may ignore letter case, or match a single name at any depth.
    let alone = gate.with(vec![pattern.to_owned(), format!("{written}/**/*")])?;
    let is_partial = cx.is_sparse() || !cx.reader.empty_submodules().is_empty();
    let floats = alone.compile()?.patterns.iter().any(|it| !it.anchored);
    let may_match = (is_partial && floats) || cx.reader.opens(&alone, scope);
    (!may_match).then_some(folder)
}

/// The folders that a pattern names before any wildcard. A last name like `a.ts` or `Makefile` is taken for a file.
fn first_folder(pattern: &str) -> Option<&str> {
    let plain = pattern.split(WILDCARDS).next()?;
    let (parent, last) = plain.rsplit_once('/')?;
    let is_folder = plain == pattern && last.starts_with(char::is_lowercase) && !last.contains('.');
    Some(if is_folder { plain } else { parent }.trim_start_matches('/'))
}

/// A tool makes folders in its dot folder as it runs.
fn is_a_tools_own(folder: &str) -> bool {
    folder.trim_start_matches("./").starts_with('.')
}
