use super::shared::{FLOOD, Group, Passed};
use super::{Check, Context, Level, Rule, Trigger};
use crate::edit::{Edit, Fix};
use crate::harness::SkipKind;
use crate::session::Severity;
use crate::text::RelPath;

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
    checks: &[Check::Project(Trigger::Verdicts, check)],
};

fn check(cx: &mut Context<'_>) {
    let misplaced = Passed::all(cx).filter(|passed| target(passed).is_some() && !is_parked(passed));
    for group in Group::form(misplaced, FLOOD, |passed| passed.skip().map(|skip| skip.why.clone()).unwrap_or_default())
    {
        let first = &group.members[0];
        let Some((skip, to)) = first.skip().zip(target(first)) else { continue };
        let edits: Vec<Edit> =
            group.members.iter().filter_map(|member| Some(relocation(member.path(), target(member)?))).collect();
        let to = cx.show(to);
        let title = if edits.len() == 1 {
            format!("Move to {to}")
        } else {
            format!("Move all {} skills to where they load", edits.len())
        };
        let rest = format!(": {}. It would load as {to}", skip.why);
        cx.report(skip.place.clone(), format!("{} never loads this skill", first.harness.title()), rest)
            .offer(Some(Fix { title, edits }));
        group.count_others(cx, "skill");
    }
}

fn target<'a>(passed: &Passed<'a>) -> Option<&'a RelPath> {
    if let SkipKind::Misplaced(to) = &passed.skip()?.kind { Some(to) } else { None }
}

/// A group folder is also how people turn a skill off.
fn is_parked(passed: &Passed<'_>) -> bool {
    const SHELVES: [&str; 5] = ["archive", "archived", "deprecated", "disabled", "inactive"];
    let groups = passed.path().below(&passed.slot.entry.scope).unwrap_or_default().rsplit('/').skip(2);
    groups.map(|name| name.trim_matches(['_', '.'])).any(|name| SHELVES.contains(&name))
}

/// A skill with a folder of its own takes that folder along.
fn relocation(from: &RelPath, to: &RelPath) -> Edit {
    let (old, new) = (from.parent(), to.parent());
    if old == new || new.is_within(&old) || old.is_within(&new) || from.name() != to.name() {
        Edit::Move { from: from.clone(), to: to.clone() }
    } else {
        Edit::Move { from: old, to: new }
    }
}
