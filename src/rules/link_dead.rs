use std::collections::BTreeSet;

use super::shared::{FLOOD, is_in_template, is_placeholder, loaded_files};
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::files::{EntryKind, File};
use crate::syntax::markdown::Reference;
use crate::text::escape::quoted;
use crate::text::{RelPath, counted};

pub(super) static RULE: Rule = Rule {
    code: "EX303",
    name: "link-dead",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A relative Markdown link to nothing, in a file that a client loads.",
    why: "The model is sent to a file that is not there, and goes on without what it was meant to read. Links \
        in code or in templates, placeholders and ignored files are left alone.",
    example: "See [the style guide](docs/style.md).   # moved to docs/guides/",
    remedy: "Correct or remove the link.",
    checks: &[Check::Unit(Over::Clients, check)],
};

fn check(cx: &mut Context<'_>, _: &Inventory, slot: &Slot) {
    if is_in_template(cx, slot) {
        return;
    }
    for file in loaded_files(slot) {
        let mut seen = BTreeSet::new();
        let links = file.doc.outline().links.iter().filter_map(|link| Some((link, link.local_path()?)));
        let dead: Vec<(&Reference, String)> =
            links.filter(|(_, path)| seen.insert(path.clone()) && is_dead(cx, slot, file, path)).collect();
        for (link, path) in dead.iter().take(if dead.len() < FLOOD { FLOOD } else { 1 }) {
            let finding = cx.report(
                file.at(link.span),
                format!("the link to {} is dead", quoted(path)),
                ": a model that follows it finds no file",
            );
            if dead.len() >= FLOOD {
                let places = dead[1..].iter().map(|(other, _)| file.at(other.span));
                finding.likewise(&format!("{} in this file", counted(dead.len() - 1, "more link")), places);
            }
        }
    }
}

fn is_dead(cx: &mut Context<'_>, slot: &Slot, file: &File, written: &str) -> bool {
    // A bare word is a stand-in or a wiki page, and one with a star is a pattern.
    if !written.contains(['.', '/']) || written.contains('*') || is_placeholder(written) {
        return false;
    }
    // A model also tries the folder in which it works, and so does many an author.
    let bases = [file.real.parent(), file.path.parent(), slot.entry.scope.clone(), cx.layout.root.clone()];
    let targets: Vec<Option<RelPath>> = bases.iter().map(|base| base.resolve(written)).collect();
    let Some(direct) = &targets[0] else { return false };
    if targets.iter().flatten().any(|target| cx.reader.exists(target) || cx.reader.is_left_out(target)) {
        return false;
    }
    // An ignored client folder is generated whole, links and all.
    !cx.is_ignored(direct, EntryKind::Folder) || cx.is_ignored(&file.real, EntryKind::File)
}
