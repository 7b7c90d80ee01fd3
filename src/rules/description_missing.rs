use super::shared::{flood, named, unseen_frontmatter};
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::load::{Artifact, Role, When};

pub(super) static RULE: Rule = Rule {
    code: "EX407",
    name: "description-missing",
    analyzer: "exposure",
    level: Level::On(Severity::Info),
    summary: "A skill that is listed without a description of its own.",
    why: "The client lists the first line of the body in its place, which seldom tells the model when to use the \
        skill.",
    example: "# .claude/skills/routing/SKILL.md, with no frontmatter\n# Routing",
    remedy: "Add frontmatter with a `description`, or `disable-model-invocation: true` if only people run it.",
    checks: &[Check::Unit(Over::Clients, check)],
};

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let Some(skill) = undescribed(cx, inventory, slot) else { return };
    let Some(others) = flood(cx, inventory, slot, |cx, other| undescribed(cx, inventory, other)) else { return };
    let rest = format!(" has no description, so {} lists it by the start of its body", inventory.session.client.title);
    let finding = cx.report(skill.file().first_line(), named(skill), rest);
    if !others.is_empty() {
        let places = others.iter().map(|other| other.file().first_line());
        finding.likewise(&format!("{} more beside it ({} in all)", others.len(), others.len() + 1), places);
    }
}

/// Frontmatter that is broken, misplaced or misspelt has a finding of its own.
fn undescribed<'a>(cx: &mut Context<'_>, inventory: &Inventory, slot: &'a Slot) -> Option<&'a Artifact> {
    let skill =
        slot.unit.artifacts().first().filter(|it| slot.entry.role == Role::Skill && it.when != When::Invoked)?;
    let client = inventory.session.client;
    let keys = client.keys_of(skill.file());
    let is_described = ["description", "when_to_use"].iter().any(|key| keys.get(key).is_some_and(|it| !it.is_null()));
    // Not every client takes a stand-in from the body.
    if skill.excerpt.text().trim_end().strip_suffix(':') == Some(&skill.name) {
        return None;
    }
    let has_other_cause = is_described
        || skill.header != Some(Ok(()))
        || slot.unit.link_as_text.is_some()
        || !client.misspelt_keys(keys, Role::Skill).is_empty()
        || unseen_frontmatter(cx, skill.file(), client.dialect_of(skill.file())).is_some();
    (!has_other_cause).then_some(skill)
}
