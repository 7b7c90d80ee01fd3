use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::passed::Passed;
use super::shared::in_floods;
use super::{Check, Context, Level, Rule};
use crate::clients;
use crate::clients::shared::is_sample;
use crate::config::lint::Severity;
use crate::files::File;
use crate::load::{Artifact, Client, FaultKind, Repair, SkipKind};
use crate::syntax::markdown::import_of;
use crate::text::{Span, about, counted, line_ending};

pub(super) static RULE: Rule = Rule {
    code: "EX110",
    name: "instructions-hidden",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "An instruction file that one client never gets, because it prefers another that does not bring it in.",
    why: "Claude Code reads `AGENTS.md` only while there is no `CLAUDE.md` or `CLAUDE.local.md`, and one at the \
        root turns off every nested `AGENTS.md` too. It is an info for a nested file, and where the two files \
        look kept apart on purpose: one names the other or a client, or they share most of their lines.",
    example: "# CLAUDE.md, beside AGENTS.md\nPrefer small commits.",
    remedy: "Import the hidden file with `@AGENTS.md`.",
    checks: &[Check::Project(check), Check::Faults(FaultKind::InstructionsHidden)],
};

/// A file with fewer lines of its own says little but where the instructions are.
const POINTER_LINES: usize = 12;

/// A hidden file, and the file in its own folder that hides it, if one does.
struct Hidden<'a> {
    passed: Passed<'a>,
    file: &'a File,
    beside: Option<File>,
}

fn check(cx: &mut Context<'_>) {
    let superseded = Passed::skipped(cx, |kind| matches!(kind, SkipKind::Superseded(_)));
    let mut groups: BTreeMap<_, Vec<Hidden<'_>>> = BTreeMap::new();
    for passed in superseded {
        let Some(hidden) = hidden(cx, passed) else { continue };
        let is_nested = hidden.passed.slot.entry.scope != cx.layout.start;
        groups.entry((hidden.passed.title(), is_nested, hidden.beside.is_some())).or_default().push(hidden);
    }
    for alike in groups.values() {
        in_floods(alike).for_each(|group| report(cx, group));
    }
}

/// `None` if the client loses nothing that is meant for it.
fn hidden<'a>(cx: &mut Context<'_>, passed: Passed<'a>) -> Option<Hidden<'a>> {
    let (scope, inventory) = (&passed.slot.entry.scope, passed.inventory);
    let file = passed.slot.unit.file.as_ref().filter(|file| !file.text().trim().is_empty())?;
    let SkipKind::Superseded(winner) = &passed.skip()?.kind else { return None };
    let readers = inventory.readers_of(&file.real);
    let mut loaded = readers.iter().flat_map(|slot| slot.unit.artifacts()).flat_map(Artifact::files);
    if loaded.any(|other| other.real == file.real)
        || scope.segments().any(clients::is_own_name)
        || is_sample(scope, &cx.layout.start, &mut cx.reader)
    {
        return None;
    }
    let own = scope.join(inventory.session.client.instructions);
    let is_beside = inventory.slot(winner).is_some_and(|slot| slot.entry.scope == *scope);
    let beside = cx.reader.open(if is_beside { winner } else { &own }).filter(|other| other.path != file.path);
    beside.as_ref().is_none_or(|winner| lacks_text(cx, winner, file)).then_some(Hidden { passed, file, beside })
}

fn lacks_text(cx: &Context<'_>, winner: &File, file: &File) -> bool {
    let least = if file.text().contains(winner.path.name()) { POINTER_LINES } else { 1 };
    // A link that was checked out as text has its own finding.
    let is_link = winner.text().trim().trim_start_matches("./") == file.path.relative_to(&winner.path.parent());
    own_lines(file, winner).0 >= least && !is_link && !cx.config().is_generated(winner)
}

/// How many lines of a file the other lacks, and how many it has.
fn own_lines(file: &File, other: &File) -> (usize, usize) {
    let known: FxHashSet<&str> = other.text().lines().map(str::trim).collect();
    let lines = || file.text().lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    (lines().filter(|line| !known.contains(line)).count(), lines().count())
}

fn report(cx: &mut Context<'_>, group: &[Hidden<'_>]) {
    let Hidden { passed, file, beside } = &group[0];
    let client = passed.inventory.session.client;
    let (subject, rest) = if beside.is_some() {
        let cost = about(cx.tokenizer(client).count(file.text()));
        let subject = format!("{} never loads {}", client.title, cx.show(&file.path));
        (subject, format!(" ({cost}): this file takes its place, and does not import it"))
    } else {
        (format!("{} never loads this {}", client.title, file.path.name()), format!(": {}", passed.why()))
    };
    let is_doubtful = passed.slot.entry.scope != cx.layout.start
        || beside.as_ref().is_none_or(|winner| looks_deliberate(cx, client, winner, file));
    let place = |hidden: &Hidden<'_>| hidden.beside.as_ref().unwrap_or(hidden.file).first_line();
    cx.client = Some(client);
    let finding = cx.report(place(&group[0]), subject, rest).suggest(bridges(client, group)).doubt(is_doubtful);
    if group.len() > 1 {
        finding.likewise(
            &format!("{} in other folders", counted(group.len() - 1, "more file")),
            group[1..].iter().map(place),
        );
    } else if beside.is_some() {
        finding.relate(file.first_line(), "The hidden file");
    }
}

fn looks_deliberate(cx: &Context<'_>, client: &Client, winner: &File, file: &File) -> bool {
    let (own, all) = own_lines(file, winner);
    let names_each_other = file.text().contains(winner.path.name()) || winner.text().contains(file.path.name());
    let names_a_client = cx.config().clients.iter().any(|other| *other != client && file.text().contains(other.title));
    !winner.path.name().contains(".local.") && (names_each_other || names_a_client || own * 2 < all)
}

/// An import of each hidden file, in the file beside it or in a new one.
fn bridges(client: &Client, group: &[Hidden<'_>]) -> Option<Repair> {
    client.imports.as_ref()?;
    let (mut edits, mut files) = (Vec::new(), Vec::new());
    for Hidden { passed, file, beside } in group {
        let scope = &passed.slot.entry.scope;
        let folder = beside.as_ref().map_or_else(|| scope.clone(), |winner| winner.real.parent());
        let import = import_of(&file.path.relative_to(&folder))?;
        let newline = line_ending(beside.as_ref().unwrap_or(file).text());
        match beside {
            Some(it) => {
                edits.push((it.at(Span::at(client.body_of(it))), format!("@{import}{newline}{newline}")));
            }
            None => files.push((scope.join(client.instructions), format!("@{import}{newline}"))),
        }
    }
    let what = if group.len() == 1 { group[0].file.path.name() } else { "each file" };
    Some(if files.is_empty() {
        Repair::Rewrite { title: format!("Import {what}"), edits }
    } else {
        Repair::Create { title: format!("Add a {} that imports {what}", client.instructions), files }
    })
}
