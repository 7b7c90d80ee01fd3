use super::passed::{Group, Passed};
use super::shared::{FLOOD, dialect};
use super::{Check, Context, Level, Rule, Trigger};
use crate::edit::yaml::quote_values;
use crate::load::{Role, Severity, SkipKind};
use crate::syntax::frontmatter::Dialect;
use crate::text::RelPath;

pub(super) static RULE: Rule = Rule {
    code: "EX102",
    name: "artifact-dropped",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "An agent or skill that its client finds and discards.",
    why: "Claude Code drops an agent with no name, no description or broken frontmatter. Codex drops a skill \
        for the same, for a byte order mark, and when `SKILL.md` itself is a link.",
    example: "# .claude/agents/reviewer.md\n---\ndescription: Reviews a change.\n---",
    remedy: "Mend what the message names. For Codex, link the skill's folder and not its file.",
    checks: &[Check::Project(Trigger::Verdicts, check)],
};

fn check(cx: &mut Context<'_>) {
    let dropped = Passed::all(cx).filter(|passed| {
        let unit = &passed.slot.unit;
        // Other rules name the true cause of these two.
        let error = unit.file.as_ref().and_then(|file| file.doc.frontmatter(Dialect::Strict)?.keys.as_ref().err());
        let is_explained = unit.link_as_text.is_some() || error.is_some_and(|error| error.over_limit);
        // A sample inside a skill is that skill's own business.
        let inventory = cx.analysis.observed(passed.harness);
        let mut above = passed.path().lineage().rev().skip(2).map(|folder| RelPath::new(folder).join("SKILL.md"));
        let is_sample = passed.slot.entry.role == Role::Skill
            && above.any(|path| inventory.slot(&path).is_some_and(|outer| outer.entry.role == Role::Skill));
        !is_explained && !is_sample && passed.skip().is_some_and(|skip| skip.kind == SkipKind::Dropped)
    });
    for group in Group::form(dropped, FLOOD, |passed| passed.skip().map(|skip| skip.why.clone()).unwrap_or_default()) {
        let first = &group.members[0];
        let Some(skip) = first.skip() else { continue };
        let noun = if first.slot.entry.role == Role::Agent { "agent" } else { "skill" };
        let subject = format!("{} discards this {noun}", first.harness.title());
        let is_unparsed = group.members.len() == 1
            && skip
                .place
                .file
                .doc
                .frontmatter(dialect(cx.analysis.observed(first.harness)))
                .is_some_and(|it| it.keys.is_err());
        cx.report(skip.place.clone(), subject, format!(": {}", skip.why))
            .offer(quote_values(&skip.place.file).filter(|_| is_unparsed));
        group.count_others(cx, noun);
    }
}
