use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::load::Kind;

pub(super) static RULE: Rule = Rule {
    code: "EX206",
    name: "readme-loaded",
    analyzer: "exposure",
    level: Level::On(Severity::Info),
    summary: "A README among the rules.",
    why: "A client takes it for a rule, and every session pays for a page that was written for people.",
    example: ".claude/rules/README.md",
    remedy: "Move it out of the folder, or list it in `claudeMdExcludes`.",
    checks: &[Check::Unit(Over::Clients, check)],
};

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let Some(artifact) = slot.unit.artifacts().first().filter(|it| it.kind == Kind::Rule && it.is_at_start()) else {
        return;
    };
    if artifact.path().stem().eq_ignore_ascii_case("readme") {
        let subject = format!("{} takes this README for a rule", inventory.session.client.title);
        cx.report(artifact.file().first_line(), subject, format!(", so it {}", artifact.ungated_cost()));
    }
}
