use rustc_hash::FxHashMap;

use super::{Check, Context, Level, Rule};
use crate::analysis::inventory::Inventory;
use crate::config::lint::Severity;
use crate::files::{File, Place};
use crate::load::{Artifact, Excerpt, Repair};
use crate::text::{RelPath, Span, about, counted, series};

pub(super) static RULE: Rule = Rule {
    code: "EX405",
    name: "sent-twice",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "Text that one client gets twice at the start of a session.",
    why: "A file can arrive by two routes, and a passage can stand in two files. The session pays each time. A repeated \
        passage of at least 200 characters is an info, unless it is the whole file.",
    example: "CLAUDE.md\n.claude/rules/general.md   # a copy",
    remedy: "Keep one route, or one copy of the passage.",
    checks: &[Check::Project(check)],
};

/// In bytes. Shorter repeats are headings and stock phrases.
const LONG: usize = 200;

/// The lines that a session has got so far, each with its file.
#[derive(Default)]
struct Sent<'a> {
    lines: Vec<(&'a str, &'a File)>,
    first: FxHashMap<&'a str, usize>,
}

fn check(cx: &mut Context<'_>) {
    for inventory in cx.start_texts() {
        cx.client = Some(inventory.session.client);
        let artifacts = inventory.start_texts().into_iter().flat_map(|slot| slot.unit.artifacts());
        let mut routes: FxHashMap<&RelPath, (&Artifact, Option<&Place>)> = FxHashMap::default();
        let mut sent = Sent::default();
        for artifact in artifacts.filter(|artifact| artifact.is_start_text() && !artifact.path().is_users()) {
            let imports = artifact.imports.iter().map(|import| (&import.excerpt, Some(import)));
            for (excerpt, import) in [(&artifact.excerpt, None)].into_iter().chain(imports) {
                let directive = import.and_then(|import| import.chain.last());
                if !excerpt.is_verbatim() {
                    continue;
                }
                match routes.insert(&excerpt.file.real, (artifact, directive)) {
                    // What a repeated file imports comes twice with it.
                    Some((_, earlier)) if earlier.is_some() && earlier == directive => {}
                    Some((_, earlier)) => {
                        let tokens = import.map_or_else(|| artifact.own_tokens(), |import| import.tokens);
                        report_route(cx, inventory, excerpt, directive.or(earlier), tokens);
                    }
                    None => check_passages(cx, inventory, excerpt, &mut sent),
                }
            }
        }
        for hook in &inventory.overview().hooks {
            let printed: Vec<RelPath> = hook.printed.iter().filter_map(|path| cx.reader.resolve(path).real()).collect();
            for path in printed.iter().filter(|path| routes.contains_key(path)) {
                let subject = format!("{} gets {} twice", inventory.session.client.title, cx.show(path));
                cx.report(
                    hook.command.clone(),
                    subject,
                    format!(": it loads the file, and this {} hook prints it", hook.event),
                );
            }
        }
    }
}

/// One file by two routes. If one of them is an import, that is the one to drop.
fn report_route(cx: &mut Context<'_>, inventory: &Inventory, text: &Excerpt, import: Option<&Place>, tokens: usize) {
    let subject = format!("{} gets {} twice", inventory.session.client.title, cx.show(&text.file.real));
    let route = if import.is_some() { "through this import" } else { "under this name" };
    let place = import.cloned().unwrap_or_else(|| File::absent(&text.file.path).first_line());
    let mut rest = format!(", once {route}: {} too many in every session", about(tokens));
    let others = cx.start_texts().filter(|other| import.is_some_and(|import| needs(other, import, &text.file.real)));
    let needing: Vec<&str> = others.map(|other| other.session.client.title).collect();
    if !needing.is_empty() {
        rest = format!(
            "{rest}. The import is for {}; a symlink in place of this file serves all",
            series(&needing, "and")
        );
    }
    let line = import.map(|import| import.file.line_at(import.span.start)).filter(|_| needing.is_empty());
    let repair = line.filter(|line| line.text().strip_prefix('@') == Some(place.text()));
    cx.report(place, subject, rest).offer(repair.map(|line| Repair::replace("Remove the import", line, "")));
}

/// Whether a client gets a file through this import alone.
fn needs(inventory: &Inventory, directive: &Place, real: &RelPath) -> bool {
    let artifacts = || inventory.readers_of(real).into_iter().flat_map(|slot| slot.unit.artifacts());
    let routes: Vec<_> = artifacts().flat_map(|it| &it.imports).filter(|it| it.excerpt.file.real == *real).collect();
    let is_own = artifacts().any(|artifact| artifact.file().real == *real && artifact.is_at_start());
    !is_own
        && matches!(routes[..], [only] if only.chain.last().is_some_and(|last| last.file.real == directive.file.real))
}

fn check_passages<'a>(cx: &mut Context<'_>, inventory: &Inventory, text: &'a Excerpt, sent: &mut Sent<'a>) {
    let lines: Vec<&str> = text.text().lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let mut passages: Vec<(&[&str], &File)> = Vec::new();
    let mut rest = &lines[..];
    while let Some(line) = rest.first() {
        let earlier = sent.first.get(line).map_or(&[][..], |at| &sent.lines[*at..]);
        let same = rest.iter().zip(earlier).take_while(|(ours, (theirs, _))| *ours == theirs).count();
        if rest[..same].iter().map(|line| line.len()).sum::<usize>() >= LONG {
            passages.push((&rest[..same], earlier[0].1));
        }
        rest = &rest[same.max(1)..];
    }
    if let Some((passage, other)) = passages.first().filter(|_| text.file.path.is_within(&cx.layout.start)) {
        let repeated: Vec<&str> = passages.iter().flat_map(|(lines, _)| lines.iter().copied()).collect();
        let is_whole = repeated.len() == lines.len();
        let start = passage[0].as_ptr().addr() - text.text().as_ptr().addr();
        let place = text.file.at(text.locate(Span::sized(start, passage[0].len())).unwrap_or_else(|source| source));
        let what =
            if is_whole { "this file".into() } else { format!("{} from here on", counted(repeated.len(), "line")) };
        let subject = format!("{} gets this text twice", inventory.session.client.title);
        let cost = about(inventory.tokenizer().count(&repeated.join("\n")));
        let rest = format!(": {} already holds {what}, {cost} in every session", cx.show(&other.path));
        cx.report(place, subject, rest).doubt(!is_whole).relate(File::absent(&other.path).first_line(), "Sent first");
    }
    for line in lines {
        sent.first.entry(line).or_insert(sent.lines.len());
        sent.lines.push((line, &text.file));
    }
}
