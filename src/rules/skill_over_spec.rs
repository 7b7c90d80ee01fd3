use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::load::Role;
use crate::text::grouped;

pub(super) static RULE: Rule = Rule {
    code: "EX404",
    name: "skill-over-spec",
    analyzer: "exposure",
    level: Level::On(Severity::Info),
    summary: "A skill past a limit of the Agent Skills specification.",
    why: "Claude Code loads it, but readers that follow the specification refuse a `name` over 64 characters, \
        a `description` over 1,024 or a `compatibility` over 500.",
    example: "description: (1,099 characters)",
    remedy: "Shorten the value, and move the detail into the body.",
    checks: &[Check::Unit(Over::Clients, check)],
};

const LIMITS: [(&str, usize); 3] = [("name", 64), ("description", 1024), ("compatibility", 500)];

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let (Role::Skill, [skill, ..]) = (slot.entry.role, slot.unit.checked()) else { return };
    for (key, limit) in LIMITS {
        let Some(entry) = skill.file().doc.keys(inventory.session.dialect(skill.file())).entry(key) else { continue };
        let length = entry.node.as_str().map_or(0, |text| text.trim().chars().count());
        if length > limit {
            let rest = format!(
                ": {} characters of at most {}. It loads here, but a stricter reader refuses the skill",
                grouped(length),
                grouped(limit)
            );
            cx.report(
                skill.file().at(entry.key_span),
                format!("the {key} is longer than the Agent Skills specification allows"),
                rest,
            );
        }
    }
}
