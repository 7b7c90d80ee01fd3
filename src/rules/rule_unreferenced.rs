use super::passed::{Group, Passed};
use super::shared::FLOOD;
use super::{Check, Context, Level, Rule};
use crate::config::lint::Severity;
use crate::load::SkipKind;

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
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    let mut rules = Passed::skipped(cx, |kind| *kind == SkipKind::ByReference);
    rules.retain(|rule| !rule.path().stem().eq_ignore_ascii_case("readme"));
    Passed::drop_named(cx, &mut rules);

    for group in Group::form(rules, FLOOD, |_| "") {
        let first = &group.members[0];
        let Some(skip) = first.skip() else { continue };
        let folder = group.home.below(&first.slot.entry.scope).unwrap_or_default();
        let name = first.inventory.session.client.instructions;
        let rest = format!(": it reads no Markdown from {folder}, and no {name} names the file or its folder");
        group.report(cx, "rule", skip.place.clone(), &format!("{} never loads this rule", first.title()), &rest);
    }
}
