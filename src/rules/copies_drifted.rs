use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, BuildError};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::shared::{in_floods, is_generated};
use super::{Check, Context, Level, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients;
use crate::config::lint::Severity;
use crate::files::{File, Place};
use crate::load::Role;
use crate::syntax::frontmatter::STRICT;
use crate::text::{RelPath, Span, counted, wide_lines};

pub(super) static RULE: Rule = Rule {
    code: "EX409",
    name: "copies-drifted",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "Two copies of one rule or skill, kept for different clients, that no longer say the same.",
    why: "Someone changed one and forgot the other, so the clients work from different instructions. Copies have \
        one name and share four lines in five. Frontmatter, the clients' own names and folders, and generated \
        files do not count.",
    example: ".claude/rules/handlers.md\n.cursor/rules/handlers.mdc   # lacks the last edit",
    remedy: "Bring them in line, or keep one file and link to it.",
    checks: &[Check::Project(check)],
};

/// Shorter texts share their lines by chance.
const LEAST_LINES: usize = 5;

/// The words that a copy must change: paths, and the names of clients.
static PARTICULAR: LazyLock<Result<AhoCorasick, BuildError>> = LazyLock::new(|| {
    let names =
        clients::ALL.iter().flat_map(|it| [it.id, it.instructions].into_iter().chain(it.folders.iter().copied()));
    AhoCorasick::builder().ascii_case_insensitive(true).build(names.chain(["../"]))
});

/// The first line that one copy has and the other lacks, where the other differs, and how many such lines there are.
struct Drift {
    here: Place,
    there: Place,
    lines: usize,
}

fn check(cx: &mut Context<'_>) {
    let mut by_name: FxHashMap<(&RelPath, bool, &str), Vec<&File>> = FxHashMap::default();
    for slot in cx.members().flat_map(Inventory::slots).filter(|slot| slot.entry.plugin.is_none()) {
        let (Some(artifact), path) = (slot.unit.candidates.first(), &slot.entry.path) else { continue };
        let name = match slot.entry.role {
            Role::Rule => path.name().split('.').next().unwrap_or_default(),
            Role::Skill => path.split().0.rsplit('/').next().unwrap_or_default(),
            _ => continue,
        };
        let copies = by_name.entry((&slot.entry.scope, slot.entry.role == Role::Skill, name)).or_default();
        // One for each client's folder.
        if copies.iter().all(|it| it.real != artifact.file().real && home(it, slot) != home(artifact.file(), slot)) {
            copies.push(artifact.file());
        }
    }
    by_name.retain(|(scope, ..), copies| copies.len() > 1 && scope.is_within(&cx.layout.start));
    let mut groups: BTreeMap<_, Vec<Drift>> = BTreeMap::new();
    for ((scope, is_skill, _), copies) in by_name.into_iter().collect::<BTreeMap<_, _>>() {
        let drift = copies[1..].iter().find_map(|other| compare(cx, copies[0], other));
        groups.entry((scope, is_skill)).or_default().extend(drift);
    }
    for alike in groups.values() {
        for group in in_floods(alike) {
            let Drift { here, there, lines } = &group[0];
            let subject = format!("this has drifted from its copy {}", cx.show(there.path()));
            let rest =
                format!(": they differ in {}, first here and at its line {}", counted(*lines, "line"), there.line());
            let finding = cx.report(here.clone(), subject, rest).relate(there.clone(), "The copy");
            if group.len() > 1 {
                finding.likewise(&counted(group.len() - 1, "more pair"), group[1..].iter().map(|it| it.here.clone()));
            }
        }
    }
}

fn home<'a>(file: &'a File, slot: &Slot) -> Option<&'a str> {
    file.path.below(&slot.entry.scope)?.split('/').next()
}

fn compare(cx: &mut Context<'_>, one: &File, other: &File) -> Option<Drift> {
    let files = [cx.reader.open(&one.path)?, cx.reader.open(&other.path)?];
    let [ours, theirs] = files.each_ref().map(|file| file.text()[file.doc.body(&STRICT)..].trim());
    if ours == theirs {
        return None;
    }
    let [ours, theirs] = files.each_ref().map(neutral_lines);
    let only_in = |lines: &[(Span, u64)], others: &[(Span, u64)]| -> Vec<Span> {
        let known: FxHashSet<&u64> = others.iter().map(|(_, line)| line).collect();
        lines.iter().filter(|(_, line)| !known.contains(line)).map(|(span, _)| *span).collect()
    };
    let own = [only_in(&ours, &theirs), only_in(&theirs, &ours)];
    let (lines, all) = (own[0].len().max(own[1].len()), ours.len().max(theirs.len()));
    if lines == 0 || all < LEAST_LINES || lines * 5 > all || files.iter().any(|file| is_generated(cx, file)) {
        return None;
    }
    // A line that only one has is shown where the other would have it.
    let first = ours.iter().zip(&theirs).position(|(a, b)| a.1 != b.1).unwrap_or(usize::MAX);
    let place = |side: usize, all: &[(Span, u64)]| {
        Some(files[side].at(own[side].first().copied().or(all.get(first).or(all.last()).map(|(span, _)| *span))?))
    };
    Some(Drift { here: place(0, &ours)?, there: place(1, &theirs)?, lines })
}

/// The lines of the body that have no word which a copy must change, each with a hash of its letters.
fn neutral_lines(file: &File) -> Vec<(Span, u64)> {
    let (text, body) = (file.text(), file.doc.body(&STRICT));
    let lines = wide_lines(&text[body..]).map(|line| line.shifted(body).trimmed(text)).filter_map(|span| {
        let line = span.of(text);
        let is_plain = !line.starts_with("<!--") && !PARTICULAR.as_ref().is_ok_and(|words| words.is_match(line));
        (is_plain && line.contains(char::is_alphanumeric)).then(|| (span, hash_of_letters(line)))
    });
    lines.collect()
}

fn hash_of_letters(line: &str) -> u64 {
    let mut hasher = FxHasher::default();
    for letter in line.chars().filter(|it| it.is_alphanumeric()) {
        if letter.is_ascii() {
            letter.to_ascii_lowercase().hash(&mut hasher);
        } else {
            letter.to_lowercase().for_each(|lower| lower.hash(&mut hasher));
        }
    }
    hasher.finish()
}
