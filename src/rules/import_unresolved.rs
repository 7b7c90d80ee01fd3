use super::meant::guess;
use super::shared::{has_blanks, in_floods, is_generated, is_in_template};
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::files::EntryKind;
use crate::load::{Client, Loss, LostImport, Repair, Role};
use crate::syntax::markdown::import_of;
use crate::syntax::plain_imports::has_document_extension;
use crate::text::escape::quoted;
use crate::text::{RelPath, Span, counted, line_around};

pub(super) static RULE: Rule = Rule {
    code: "EX301",
    name: "import-unresolved",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "An `@path` that is meant as a file and loads nothing.",
    why: "Claude Code skips such an import without a word. A path counts from the importing file, only some \
        extensions load, and a chain ends after four hops. Templates, and paths with blanks to fill in such as \
        `path/to/` or `{name}`, are left alone. If one file is plainly meant, the finding names it and its fix uses \
        it, as with `EX303`.",
    example: "# .claude/CLAUDE.md\n@docs/testing.md      # means .claude/docs/testing.md",
    remedy: "Correct the path, rename the file to `.md`, or import it from higher up.",
    checks: &[Check::Unit(Over::Clients, check)],
};

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let Client { title, imports: Some(imports), .. } = inventory.session.client else { return };
    if slot.unit.skip.is_some() || is_in_template(cx, slot) {
        return;
    }
    let mut words: Vec<&LostImport> = Vec::new();
    for lost in slot.unit.lost_imports.iter().filter(|lost| is_in_prose(lost)) {
        if lost.loss.target().is_some_and(|path| cx.reader.is_left_out(path)) {
            continue;
        }
        let written = &lost.written;
        let is_relative = written.starts_with("./") || written.starts_with("../");
        let meant = matches!(lost.loss, Loss::Missing(_) | Loss::AbsoluteOrHome)
            .then(|| file_meant(cx, slot, written))
            .flatten();
        if meant.as_ref().is_some_and(|meant| is_index_entry(cx, inventory.session.client, lost, meant)) {
            continue;
        }
        let why = match &lost.loss {
            Loss::Missing(path) if meant.is_some() => {
                format!("a path counts from the importing file, and {} does not exist", cx.show(path))
            }
            Loss::AbsoluteOrHome if meant.is_some() => "a leading slash means the root of the disk".to_owned(),
            Loss::Missing(path) if is_relative || has_document_extension(written) => {
                if has_blanks(written) || cx.is_ignored(path, EntryKind::File) {
                    continue;
                }
                if written.contains('*') {
                    "an import cannot be a glob".to_owned()
                } else {
                    format!("{} does not exist", cx.show(path))
                }
            }
            Loss::Folder(path) if is_relative => format!("{} is a folder", cx.show(path)),
            Loss::Extension(path) => {
                format!("{title} does not import .{} files", path.extension().unwrap_or_default())
            }
            Loss::TooDeep(_, hops) => format!("{title} follows only {hops} hops from {}", cx.show(&slot.entry.path)),
            Loss::Missing(_) | Loss::Folder(_) | Loss::AbsoluteOrHome if imports.rewrites => {
                words.push(lost);
                continue;
            }
            _ => continue,
        };
        let guessed = if meant.is_none() { file_guessed(cx, slot, lost) } else { None };
        let hint = guessed.as_ref().map(|path| format!(". It probably means {}", cx.show(path))).unwrap_or_default();
        let fix = meant.or(guessed).filter(imports.takes).and_then(|path| {
            let corrected = import_of(&path.relative_to(&imports.base_of(&lost.directive.file, &cx.layout.top)))?;
            Some(Repair::replace(format!("Change to @{corrected}"), lost.directive.clone(), corrected))
        });
        cx.report(
            lost.directive.clone(),
            format!("import {} loads nothing", quoted(written)),
            format!(": {why}{hint}"),
        )
        .suggest(fix);
    }
    for file in words.chunk_by(|a, b| a.directive.path() == b.directive.path()) {
        in_floods(file).for_each(|group| report_words(cx, title, group));
    }
}

/// Words that a client takes for imports, and replaces by an error.
fn report_words(cx: &mut Context<'_>, client: &str, group: &[&LostImport]) {
    let mut edits = Vec::new();
    for LostImport { directive, written, .. } in group {
        let word = written.trim_end_matches(['.', ',', ':', ';', '!', '?', ')']);
        let is_import = directive.file.path.parent().resolve(word).is_some_and(|path| cx.reader.is_file(&path));
        let span = Span::sized(directive.span.start - 1, word.len() + 1);
        edits.push((directive.file.at(span), if is_import { format!("@{word} ") } else { format!("`@{word}`") }));
    }
    let is_import = edits[0].1.starts_with('@');
    let title = if is_import { "Put a space after the path" } else { "Put it in backticks" };
    let cause = if is_import { "the path runs on to the next space" } else { "it names no file" };
    let subject = format!("import {} loads nothing", quoted(&group[0].written));
    let finding =
        cx.report(group[0].directive.clone(), subject, format!(": {cause}, and {client} puts an error in its place"));
    finding.suggest(Some(Repair::Rewrite { title: title.into(), edits }));
    if group.len() > 1 {
        let places = group[1..].iter().map(|lost| lost.directive.clone());
        finding.likewise(&format!("{} in this file", counted(group.len() - 1, "more word")), places);
    }
}

/// A generator lists the rules that it wrote. The client finds those by itself, and an import would undo their gates.
fn is_index_entry(cx: &mut Context<'_>, client: &Client, lost: &LostImport, meant: &RelPath) -> bool {
    client.homes.iter().any(|home| home.role == Role::Rule && home.holds(meant))
        && is_generated(cx, &lost.directive.file)
}

/// An `@` in source code is a decorator, and one in a code span is an example.
fn is_in_prose(lost: &LostImport) -> bool {
    let (file, at) = (&lost.directive.file, lost.directive.span.start);
    let before = &file.text()[line_around(file.text(), at).start..at];
    (file.path.extension().is_none() || has_document_extension(file.path.name()))
        && before.matches('`').count() % 2 == 0
}

fn file_guessed(cx: &mut Context<'_>, slot: &Slot, lost: &LostImport) -> Option<RelPath> {
    if !matches!(lost.loss, Loss::Missing(_)) {
        return None;
    }
    let file = &lost.directive.file;
    let bases = [file.real.parent(), slot.entry.scope.clone(), cx.layout.root.clone()];
    guess(cx, file, &bases, &lost.written).filter(|path| cx.reader.is_file(path))
}

/// The file that the path names when it counts from the artifact's folder or the project root.
fn file_meant(cx: &mut Context<'_>, slot: &Slot, written: &str) -> Option<RelPath> {
    let bases = [&slot.entry.scope, &cx.layout.root];
    bases.into_iter().filter_map(|base| base.resolve(written)).find(|path| cx.reader.is_file(path))
}
