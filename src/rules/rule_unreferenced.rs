use std::collections::BTreeMap;

use super::passed::{Group, Passed};
use super::shared::FLOOD;
use super::{Check, Context, Level, Rule};
use crate::analysis::View;
use crate::config::lint::Severity;
use crate::files::{File, Mentions};
use crate::load::{Client, Model, Role, SkipKind};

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
    let mut texts: BTreeMap<&str, Mentions> = BTreeMap::new();
    rules.retain(|rule| {
        let client = rule.inventory.session.client;
        let texts = texts.entry(client.id).or_insert_with(|| Mentions::new(instructions(cx, client)));
        let is_notes = rule.path().stem().eq_ignore_ascii_case("readme");
        !is_notes && rule.slot.unit.file.as_ref().is_some_and(|file| !texts.has(&[&file.path, &file.real]))
    });
    for group in Group::form(rules, FLOOD, |_| "") {
        let first = &group.members[0];
        let Some(skip) = first.skip() else { continue };
        let folder = group.home.below(&first.slot.entry.scope).unwrap_or_default();
        let name = first.inventory.session.client.instructions;
        let rest = format!(": it reads no Markdown from {folder}, and no {name} names the file or its folder");
        group.report(cx, "rule", skip.place.clone(), &format!("{} never loads this rule", first.title()), &rest);
    }
}

fn instructions(cx: &mut Context<'_>, client: &Client) -> Vec<File> {
    let entries = cx.entries(View::new(Model::Observed, client)).filter(|entry| entry.role == Role::Instructions);
    entries.filter_map(|entry| cx.reader.open(&entry.path)).collect()
}
