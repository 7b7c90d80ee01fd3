use super::passed::{Group, Passed};
use super::shared::FLOOD;
use super::{Check, Context, Level, Rule};
use crate::config::lint::Severity;
use crate::load::{Repair, SKILL_FILE};

pub(super) static RULE: Rule = Rule {
    code: "EX101",
    name: "skill-misplaced",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A skill that its client never finds.",
    why: "Claude Code looks for exactly `.claude/skills/NAME/SKILL.md`. A skill in a group folder, a flat \
        file, or `skill.md` in lower case is passed over without a word. A group named `archive`, \
        `deprecated` or `disabled` is left alone.",
    example: ".claude/skills/payments/refund/SKILL.md\n.claude/skills/refund.md\n.claude/skills/refund/skill.md",
    remedy: "Move it to the path that the message names.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    let mut misplaced = Passed::misplaced(cx);
    misplaced.retain(|passed| {
        let Some(to) = passed.place_meant().filter(|to| to.name() == SKILL_FILE) else { return false };
        // Outside the skills folder, it may be the source of the one that loads, or another tool's copy.
        let is_copy = !passed.path().is_within(&to.parent().parent()) && cx.reader.exists(to);
        !is_parked(passed) && !is_copy
    });
    for group in Group::form(misplaced, FLOOD, Passed::why) {
        let first = &group.members[0];
        let Some((skip, to)) = first.skip().zip(first.place_meant()) else { continue };
        let moves =
            group.members.iter().filter_map(|member| Some((member.path().clone(), member.place_meant()?.clone())));
        let subject = format!("{} never loads this skill", first.title());
        let rest = format!(": {}. It would load as {}", skip.why, cx.show(to));
        group
            .report(cx, "skill", skip.place.clone(), &subject, &rest)
            .offer(Some(Repair::Relocate(moves.collect())))
            .doubt(first.is_doubtful());
    }
}

/// A group folder is also how people turn a skill off.
fn is_parked(passed: &Passed<'_>) -> bool {
    const SHELVES: [&str; 5] = ["archive", "archived", "deprecated", "disabled", "inactive"];
    let groups = passed.path().below(&passed.slot.entry.scope).unwrap_or_default().rsplit('/').skip(2);
    groups.map(|name| name.trim_matches(['_', '.'])).any(|name| SHELVES.contains(&name))
}
