use super::meant::elsewhere;
use super::shared::is_placeholder;
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients;
use crate::config::lint::Severity;
use crate::files::{EntryKind, File};
use crate::git::Fate;
use crate::load::{Repair, Role};
use crate::syntax::markdown::{Reference, code_spans};
use crate::text::escape::quoted;
use crate::text::{RelPath, Span};

pub(crate) static RULE: Rule = Rule {
    code: "EX304",
    name: "path-dead",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A backticked path in `CLAUDE.md` or `AGENTS.md` that Git's history had, and that names no file now.",
    why: "Instructions go stale when files move. The finding names the commit, and where the file went if its \
        content or its name tells. A path that no commit had is often an example, an output or another project's, \
        and is left alone. So is one that ends the path of a file, that Git ignores, or that the text around it \
        calls removed or renamed. The last 1,000 commits along first parents count. Without Git, and in a shallow \
        or sparse checkout, the rule is silent.",
    example: "Hooks live in `src/hooks/`.   # now src/lifecycle/",
    remedy: "Correct or remove the path.",
    checks: &[Check::Unit(Over::Clients, check)],
};

const OUTCOME: &str = " names no file, so a model that looks there finds nothing";

/// A text with one of these tells of the past, and its author knows that the path is gone.
const OF_THE_PAST: &str = "removed removal deleted deletion renamed moved formerly previously retired gone recreate";
/// How far from a path such a word is sought, in bytes.
const NEARBY: usize = 200;

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    for (file, code) in missing(cx, inventory, slot) {
        if tells_of_the_past(file.text(), code.span) {
            continue;
        }
        let known = places(file, &code.target).find_map(|(path, base)| Some((cx.reader.fate(&path)?, base)));
        let Some((fate, base)) = known else { continue };
        let now = whereabouts(cx, file, &code.target, &fate);
        let story = match (&fate.removed_by, &now) {
            (Some(commit), Some(now)) => format!("Commit {commit} moved it, and it is now {}", cx.show(now)),
            (Some(commit), None) => format!("Commit {commit} removed it"),
            (None, Some(now)) => format!("The last commit has it, and it is probably {} now", cx.show(now)),
            (None, None) => "The last commit still has it".to_owned(),
        };
        let fix = now.and_then(|now| repair(file, &code, &now.relative_to(&base)));
        cx.report(file.at(code.span), subject(&code), format!("{OUTCOME}. {story}")).suggest(fix);
    }
}

/// Whatever the history says of them.
pub(crate) fn report_all_missing(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    for (file, code) in missing(cx, inventory, slot) {
        cx.report(file.at(code.span), subject(&code), OUTCOME);
    }
}

fn subject(code: &Reference) -> String {
    format!("the path {}", quoted(&code.target))
}

/// The code spans that look like a path and name nothing. There are none without a history to ask about them.
fn missing<'a>(cx: &mut Context<'_>, inventory: &Inventory, slot: &'a Slot) -> Vec<(&'a File, Reference)> {
    let Some(artifact) = slot.unit.artifacts().first().filter(|it| it.kind.is_instruction_file()) else {
        return Vec::new();
    };
    let imported = artifact
        .imports
        .iter()
        .map(|import| &import.excerpt.file)
        .filter(|file| clients::role_by_name(&file.path) == Some(Role::Instructions));
    let mut found = Vec::new();
    for file in std::iter::once(artifact.file()).chain(imported).filter(|file| file.text().contains('`')) {
        for code in code_spans(file.text(), file.doc.body(inventory.session.dialect(file))) {
            if looks_like_path(&code.target) && is_missing(cx, file, &code.target) {
                found.push((file, code));
            }
        }
    }
    found
}

fn is_missing(cx: &mut Context<'_>, file: &File, written: &str) -> bool {
    !places(file, written).any(|(path, _)| cx.reader.exists(&path))
        && cx.has_history()
        && !cx.is_sparse()
        && !places(file, written).any(|(path, _)| cx.may_be_elsewhere(&path, EntryKind::Folder))
        && !ends_a_path(cx, written)
}

/// Where the path leads from the file's folder and from each above it, with that folder.
fn places<'a>(file: &'a File, written: &'a str) -> impl Iterator<Item = (RelPath, RelPath)> + use<'a> {
    let bases = file.real.lineage().rev().skip(1).map(RelPath::new);
    bases.filter_map(move |base| Some((base.resolve(written)?, base)))
}

/// Reads the paragraph, list item or table row around `span`.
fn tells_of_the_past(text: &str, span: Span) -> bool {
    let opens_block = |line: &str| {
        let mark = line.trim_start().trim_start_matches(|char: char| char.is_ascii_digit());
        line.trim().is_empty() || ["- ", "* ", "+ ", ". ", "|", "#"].iter().any(|it| mark.starts_with(it))
    };
    let start = text.floor_char_boundary(span.start.saturating_sub(NEARBY));
    let mut before = Vec::new();
    for line in text[start..span.end].rsplit('\n') {
        before.push(line);
        if opens_block(line) {
            break;
        }
    }
    let mut after = text[span.end..text.floor_char_boundary(span.end + NEARBY)].split('\n');
    let lines = before.into_iter().rev().chain(after.next()).chain(after.take_while(|line| !opens_block(line)));
    let words = lines.flat_map(str::split_whitespace).map(|word| word.trim_matches(|char| "*_().,:;!".contains(char)));
    let words: Vec<String> = words.map(str::to_lowercase).collect();
    words.iter().any(|word| OF_THE_PAST.split(' ').any(|it| it == word))
        || words.windows(2).any(|pair| pair == ["no", "longer"])
}

fn whereabouts(cx: &mut Context<'_>, file: &File, written: &str, fate: &Fate) -> Option<RelPath> {
    if fate.removed_by.is_some() {
        return fate.moves.iter().find(|path| cx.reader.exists(path)).cloned();
    }
    // No commit has the move yet, so it leads to a path that the last one lacks.
    elsewhere(cx, file, written).filter(|path| cx.reader.fate(path).is_none_or(|it| it.removed_by.is_some()))
}

fn repair(file: &File, code: &Reference, path: &str) -> Option<Repair> {
    let start = code.span.start + code.span.of(file.text()).find(&code.target)?;
    let path = if code.target.ends_with('/') { format!("{path}/") } else { path.to_owned() };
    let fits = !path.contains(|char: char| char == '`' || char == '|' || char.is_control());
    fits.then(|| Repair::replace(format!("Change to {path}"), file.at(Span::sized(start, code.target.len())), &path))
}

fn looks_like_path(text: &str) -> bool {
    let has_extension =
        RelPath::new(text).extension().is_some_and(|it| it.len() <= 5 && it.starts_with(char::is_alphabetic));
    text.contains('/')
        && (has_extension || text.ends_with('/'))
        && text.chars().all(|char| char.is_alphanumeric() || "._-/".contains(char))
        && !text.starts_with(['/', '-'])
        && !is_placeholder(text)
}

fn ends_a_path(cx: &mut Context<'_>, written: &str) -> bool {
    let tail = RelPath::new(written.trim_start_matches("../").trim_start_matches("./").trim_end_matches('/'));
    cx.walk().ending_with(&tail).next().is_some()
}
