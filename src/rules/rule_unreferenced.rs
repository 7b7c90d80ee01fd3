use super::passed::{Group, Passed};
use super::shared::FLOOD;
use super::{Check, Context, Level, Rule, Trigger};
use crate::files::{File, mention};
use crate::load::{Harness, Role, Severity, SkipKind};

pub(super) static RULE: Rule = Rule {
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
                .is_some_and(|file| mention(&instructions, &[&file.path, &file.real]).is_none())
    });
    for group in Group::form(unreferenced, FLOOD, |_| String::new()) {
        let Some(skip) = group.members[0].skip() else { continue };
        cx.report(
            skip.place.clone(),
            "Codex never loads this rule",
            ": it reads no Markdown from .codex/rules, and no AGENTS.md names the file or its folder",
        )
        .depends_on
        .extend(instructions.iter().flat_map(|file| [file.path.clone(), file.real.clone()]));
        group.count_others(cx, "rule");
    }
}
