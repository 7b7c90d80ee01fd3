use super::passed::{Group, Passed};
use super::shared::FLOOD;
use super::{Check, Context, Level, Rule};
use crate::config::lint::Severity;
use crate::files::File;
use crate::load::SkipKind;

pub(super) static RULE: Rule = Rule {
    code: "EX104",
    name: "artifact-shadowed",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A file that another one keeps from loading.",
    why: "A blank `AGENTS.override.md` still hides the `AGENTS.md` beside it. Of two agents with one name, or \
        a skill and a command, only one is listed.",
    example: ".claude/skills/deploy/SKILL.md\n.claude/commands/deploy.md      # never listed",
    remedy: "Delete the blank override, or rename or remove one of the two.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    let shadowed = Passed::skipped(cx, |kind| matches!(kind, SkipKind::Shadowed(_) | SkipKind::Twin(_)));
    for group in Group::form(shadowed, FLOOD, |_| "") {
        let first = &group.members[0];
        let Some((skip, SkipKind::Shadowed(winner) | SkipKind::Twin(winner))) =
            first.skip().map(|skip| (skip, &skip.kind))
        else {
            continue;
        };
        let subject = format!("{} never loads {}", first.title(), cx.show(first.path()));
        let (other, role) = if skip.place.path() == winner {
            (first.path(), "The hidden file")
        } else {
            (winner, "The one that loads")
        };
        group
            .report(cx, "file", skip.place.clone(), &subject, &format!(": {}", skip.why))
            .relate(File::absent(other).first_line(), role)
            // A plugin's command is often only a way to call its skill.
            .doubt(first.slot.entry.plugin.is_some() || matches!(skip.kind, SkipKind::Twin(_)));
    }
}
