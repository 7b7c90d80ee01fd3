use super::passed::{Group, Passed};
use super::shared::FLOOD;
use super::{Check, Context, Level, Rule, Trigger};
use crate::edit::{Edit, Fix};
use crate::load::{Severity, SkipKind};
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
        let moves = group.members.iter().filter_map(|member| Some(relocation(cx, member.path(), target(member)?)));
        let edits: Vec<Edit> = moves.flatten().collect();
        let to = cx.show(to);
        let title = if group.members.len() == 1 {
            format!("Move to {to}")
        } else {
            format!("Move all {} skills to where they load", group.members.len())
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
fn relocation(cx: &mut Context<'_>, from: &RelPath, to: &RelPath) -> Vec<Edit> {
    let (old, new) = (from.parent(), to.parent());
    let mut moves = Vec::new();
    if old.is_within(&new) && old != new {
        // A folder cannot take its parent's place.
        cx.reader.depend_on_tree();
        let listing = cx.reader.resolve(&old).real().map(|real| cx.analysis.files.folder(&real)).unwrap_or_default();
        moves.extend(listing.entries().map(|(name, _)| (old.join(name), new.join(name))));
    } else if !new.is_within(&old) {
        moves.push((old, new.clone()));
    }
    moves.push((if moves.is_empty() { from.clone() } else { new.join(from.name()) }, to.clone()));
    moves.into_iter().filter(|(from, to)| from != to).map(|(from, to)| Edit::Move { from, to }).collect()
}
