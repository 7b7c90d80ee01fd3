use super::passed::{Group, Passed};
use super::shared::FLOOD;
use super::{Check, Context, Level, Rule};
use crate::config::lint::Severity;
use crate::load::{Repair, SKILL_FILE};
use crate::text::RelPath;

pub(super) static RULE: Rule = Rule {
    code: "EX106",
    name: "file-misplaced",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "An instruction file, rule, agent, command or settings file that is one slip away from where its client \
        looks.",
    why: "A client reads exact names and says nothing of others. A file that any client in use loads, or that \
        loaded instructions name, is left alone, and so is a copy of one that is in its place. One that may be \
        meant for another tool is an info.",
    example: "Claude.md\n.claude/agent/fixer.md\n.claude/rules/tests.mdc\n.claude/.mcp.json",
    remedy: "Move it to the path that the message names.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    let mut misplaced = Passed::misplaced(cx);
    misplaced
        .retain(|passed| passed.place_meant().is_some_and(|to| to.name() != SKILL_FILE && !is_copy(cx, passed, to)));
    Passed::drop_named(cx, &mut misplaced);
    for group in Group::form(misplaced, FLOOD, Passed::why) {
        let first = &group.members[0];
        let Some((skip, to)) = first.skip().zip(first.place_meant()) else { continue };
        let moves = group.members.iter().filter_map(|it| Some((it.path().clone(), it.place_meant()?.clone())));
        // Another ending may stand for another format, which a move does not mend.
        let is_same_format = |(from, to): &(RelPath, RelPath)| {
            from.extension() == to.extension()
                || ![from, to].iter().any(|it| matches!(it.extension(), Some("yaml" | "yml" | "toml")))
        };
        let moves: Vec<_> = moves.filter(is_same_format).collect();
        let title = match moves.len() {
            1 => format!("Move to {}", cx.show(&moves[0].1)),
            count => format!("Move all {count} files to where they load"),
        };
        let subject = format!("{} never loads this file", first.title());
        let rest = format!(": {}", skip.why);
        let has_place = !moves.is_empty() && !cx.reader.exists(to);
        let finding = group.report(cx, "file", skip.place.clone(), &subject, &rest);
        finding.offer(has_place.then_some(Repair::Move { title, moves })).doubt(first.is_doubtful());
    }
}

/// Whether the file in the right place makes this one a source, a backup or another tool's copy.
fn is_copy(cx: &mut Context<'_>, passed: &Passed<'_>, to: &RelPath) -> bool {
    let Some((right, file)) = cx.reader.open(to).zip(passed.slot.unit.file.as_ref()) else { return false };
    // Settings in the client's own folder can be meant for no one else.
    let is_own = passed.inventory.session.client.has_folder_on(passed.path());
    !is_own || to.extension() != Some("json") || right.text() == file.text()
}
