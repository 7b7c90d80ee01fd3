use std::collections::BTreeMap;

use super::meant::guess;
use super::shared::{in_floods, is_in_template, is_placeholder, loaded_files};
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::files::{EntryKind, File};
use crate::load::Repair;
use crate::syntax::markdown::Reference;
use crate::text::escape::{self, quoted};
use crate::text::{RelPath, Span, counted};

pub(super) static RULE: Rule = Rule {
    code: "EX303",
    name: "link-dead",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A relative Markdown link to nothing, in a file that a client loads.",
    why: "The model is sent to a file that is not there, and goes on without what it was meant to read. Links \
        in code or in templates, placeholders and ignored files are left alone. If one file is plainly meant, the \
        finding names it and its fix uses it: a name that differs in letter case or by one letter, the path with \
        more or fewer `../`, or the only file of that name elsewhere. A numbered sibling, a common name such as \
        `index.md`, or another skill's file is no guess.",
    example: "See [the style guide](docs/style.md).   # moved to docs/guides/",
    remedy: "Correct or remove the link.",
    checks: &[Check::Unit(Over::Clients, check)],
};

/// A path that leads nowhere, with each link of one file to it.
struct Dead<'a> {
    path: String,
    links: Vec<&'a Reference>,
    meant: Option<RelPath>,
}

fn check(cx: &mut Context<'_>, _: &Inventory, slot: &Slot) {
    if is_in_template(cx, slot) {
        return;
    }
    for file in loaded_files(slot) {
        let dead = dead_paths(cx, slot, file);
        for group in in_floods(&dead) {
            report(cx, file, group);
        }
    }
}

/// In the order of their first links.
fn dead_paths<'a>(cx: &mut Context<'_>, slot: &Slot, file: &'a File) -> Vec<Dead<'a>> {
    let mut dead: Vec<Dead<'a>> = Vec::new();
    let mut places = BTreeMap::new();
    for (link, path) in file.doc.outline().links.iter().filter_map(|link| Some((link, link.local_path()?))) {
        let place = *places.entry(path).or_insert_with_key(|path| {
            is_dead(cx, slot, file, path).then(|| {
                let bases = bases(cx, slot, file);
                dead.push(Dead { path: path.clone(), links: Vec::new(), meant: guess(cx, file, &bases, path) });
                dead.len() - 1
            })
        });
        if let Some(place) = place {
            dead[place].links.push(link);
        }
    }
    dead
}

fn report(cx: &mut Context<'_>, file: &File, group: &[Dead<'_>]) {
    let [first, others @ ..] = group else { return };
    let meant = first.meant.as_ref().map(|meant| cx.show(meant));
    // A link's definition may stand past the head.
    let repair = group.iter().any(|dead| dead.meant.is_some()).then(|| repair(&cx.reader.whole(file), group)).flatten();
    let finding = cx.report(
        file.at(first.links[0].span),
        format!("the link to {} is dead", quoted(&first.path)),
        ": a model that follows it finds no file",
    );
    if !others.is_empty() {
        let places = others.iter().map(|other| file.at(other.links[0].span));
        finding.likewise(&format!("{} in this file", counted(others.len(), "more link")), places);
    }
    // Last, so that an acceptance of the words before it holds with and without a guess.
    if let Some(meant) = meant {
        finding.message.extend([if others.is_empty() { ". It" } else { ". The first" }, " probably means ", &meant]);
    }
    finding.suggest(repair);
}

/// Replaces only the paths, so a fragment, a query or a line number stays.
fn repair(file: &File, group: &[Dead<'_>]) -> Option<Repair> {
    let mut defined = None;
    let mut edits = BTreeMap::new();
    for dead in group {
        let Some(meant) = &dead.meant else { continue };
        for link in &dead.links {
            let starts = if is_inline(file.text(), link) {
                vec![link.span.start]
            } else {
                defined.get_or_insert_with(|| definitions(file.text())).remove(&*link.target).unwrap_or_default()
            };
            let written = link.written_path();
            edits.extend(starts.into_iter().map(|at| (at, (written.len(), corrected(file, written, meant)))));
        }
    }
    let (_, (_, first)) = edits.first_key_value()?;
    let title = if group.len() == 1 {
        format!("Change to {first}")
    } else {
        format!("Correct {}", counted(edits.len(), "link"))
    };
    let edits = edits.into_iter().map(|(at, (length, path))| (file.at(Span::sized(at, length)), path));
    Some(Repair::Rewrite { title, edits: edits.collect() })
}

fn corrected(file: &File, written: &str, meant: &RelPath) -> String {
    let path = escape::link(&meant.relative_to(&file.real.parent()));
    let opening = if written.starts_with("./") && !path.starts_with("../") { "./" } else { "" };
    format!("{opening}{path}{}", if written.ends_with('/') { "/" } else { "" })
}

fn is_inline(text: &str, link: &Reference) -> bool {
    link.span.of(text) == link.target && text[..link.span.start].trim_end_matches([' ', '<']).ends_with("](")
}

/// The targets of lines such as `[label]: target`, and where each is written.
fn definitions(text: &str) -> BTreeMap<&str, Vec<usize>> {
    let mut found: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        end += line.len();
        let Some((_, rest)) = line.split_once("]:") else { continue };
        let rest = rest.trim_start();
        let (rest, target) = match rest.strip_prefix('<') {
            Some(rest) => (rest, rest.split('>').next()),
            None => (rest, rest.split_whitespace().next()),
        };
        found.entry(target.unwrap_or_default()).or_default().push(end - rest.len());
    }
    found
}

/// A model also tries the folder in which it works, and so does many an author.
fn bases(cx: &Context<'_>, slot: &Slot, file: &File) -> [RelPath; 4] {
    [file.real.parent(), file.path.parent(), slot.entry.scope.clone(), cx.layout.root.clone()]
}

fn is_dead(cx: &mut Context<'_>, slot: &Slot, file: &File, written: &str) -> bool {
    // A bare word is a stand-in or a wiki page, and one with a star is a pattern.
    if !written.contains(['.', '/']) || written.contains('*') || is_placeholder(written) {
        return false;
    }
    let targets: Vec<Option<RelPath>> = bases(cx, slot, file).iter().map(|base| base.resolve(written)).collect();
    let Some(direct) = &targets[0] else { return false };
    if targets.iter().flatten().any(|target| cx.reader.exists(target) || cx.reader.is_left_out(target)) {
        return false;
    }
    // An ignored client folder is generated whole, links and all.
    !cx.is_ignored(direct, EntryKind::Folder) || cx.is_ignored(&file.real, EntryKind::File)
}
