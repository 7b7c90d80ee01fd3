use super::shared::{FLOOD, Group, Passed};
use super::{Check, Context, Level, Rule, Trigger};
use crate::files::{File, Place};
use crate::harness::{Role, SkipKind};
use crate::session::{Harness, Severity};
use crate::text::{RelPath, Span};

pub(crate) static RULE: Rule = Rule {
    code: "EX305",
    name: "rule-unreferenced",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "Markdown in `.codex/rules` that no `AGENTS.md` names.",
    why: "Codex never loads that folder's Markdown. Such a rule takes effect only if the instructions send \
        the model to it.",
    example: ".codex/rules/naming.md   # and AGENTS.md mentions neither it nor .codex/rules",
    remedy: "Name the file or its folder in `AGENTS.md`, or move its text there.",
    checks: &[Check::Project(Trigger::Verdicts, check)],
};

fn check(cx: &mut Context<'_>) {
    let rules: Vec<Passed<'_>> =
        Passed::all(cx).filter(|it| it.skip().is_some_and(|skip| skip.kind == SkipKind::ByReference)).collect();
    if rules.is_empty() {
        return;
    }
    cx.reader.depend_on_tree();
    let entries = cx.analysis.observed(Harness::Codex).slots().iter().map(|slot| &slot.entry);
    let instructions: Vec<File> =
        entries.filter(|it| it.role == Role::Instructions).filter_map(|it| cx.reader.open(&it.path)).collect();
    let unreferenced = rules.into_iter().filter(|rule| {
        let is_notes = rule.path().stem().eq_ignore_ascii_case("readme");
        !is_notes
            && rule
                .slot
                .unit
                .file
                .as_ref()
                .is_some_and(|file| reference(&instructions, &[&file.path, &file.real]).is_none())
    });
    for group in Group::form(unreferenced, FLOOD, |_| String::new()) {
        let Some(skip) = group.members[0].skip() else { continue };
        cx.report(
            skip.place.clone(),
            "Codex never loads this rule",
            ": it reads no Markdown from .codex/rules, and no AGENTS.md names the file or its folder",
        );
        group.count_others(cx, "rule");
    }
}

/// Where one of the texts names one of a file's paths, or else its folder, as a whole path.
pub(crate) fn reference(texts: &[File], names: &[&RelPath]) -> Option<Place> {
    let folders = names.iter().map(|name| name.parent());
    names.iter().map(|name| (*name).clone()).chain(folders).filter(|target| !target.is_top()).find_map(|target| {
        texts.iter().find_map(|file| {
            let forms = [target.to_string(), target.relative_to(&file.path.parent())];
            forms
                .iter()
                .filter(|form| *form != ".")
                .find_map(|form| whole_path(file.text(), form))
                .map(|span| file.at(span))
        })
    })
}

fn whole_path(text: &str, path: &str) -> Option<Span> {
    let is_name = |char: char| char.is_alphanumeric() || "_-".contains(char);
    let mut places = text.match_indices(path).map(|(start, _)| Span::sized(start, path.len()));
    places.find(|span| {
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let before = before
            .strip_suffix("./")
            .or(before.strip_suffix('/').filter(|it| !it.ends_with(is_name)))
            .unwrap_or(before);
        // A bare word such as "docs" is a path only with its slash.
        let is_path = path.contains(['/', '.']) || after.starts_with('/');
        let goes_on =
            after.starts_with(is_name) || after.strip_prefix(['/', '.']).is_some_and(|rest| rest.starts_with(is_name));
        is_path && !goes_on && !before.ends_with(|char| is_name(char) || "/.".contains(char))
    })
}
