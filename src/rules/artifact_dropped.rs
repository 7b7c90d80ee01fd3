use super::passed::{Group, Passed};
use super::shared::FLOOD;
use super::{Check, Context, Level, Rule};
use crate::analysis::inventory::Slot;
use crate::config::lint::Severity;
use crate::load::{Repair, Role, SkipKind, Unit};
use crate::syntax::frontmatter::STRICT;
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
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    let mut dropped = Passed::skipped(cx, |kind| *kind == SkipKind::Dropped);
    dropped.retain(|passed| !has_deeper_cause(&passed.slot.unit) && !is_sample(passed));
    for group in Group::form(dropped, FLOOD, Passed::why) {
        let first = &group.members[0];
        let Some(skip) = first.skip() else { continue };
        let noun = first.slot.entry.role.noun();
        let frontmatter = skip.place.file.doc.frontmatter(first.inventory.session.dialect(&skip.place.file));
        let is_unparsed = group.members.len() == 1 && frontmatter.is_some_and(|it| it.keys.is_err());
        let keys = skip.place.file.doc.keys(first.inventory.session.dialect(&skip.place.file));
        let slips = first.inventory.session.client.misspelt_keys(keys, first.slot.entry.role);
        let slip = slips.into_iter().find(|(_, key)| group.members.len() == 1 && skip.why.contains(key.name));
        let rename = slip.map(|(field, key)| Repair::rename(&skip.place.file.at(field.key_span), key.name));
        let own = first
            .inventory
            .loader()
            .repair(&first.slot.entry, skip, &mut cx.reader)
            .filter(|_| group.members.len() == 1);
        let subject = format!("{} discards this {noun}", first.title());
        group
            .report(cx, noun, skip.place.clone(), &subject, &format!(": {}", skip.why))
            .offer(is_unparsed.then_some(Repair::Quote).or(rename).or(own));
    }
}

/// Other rules name these.
fn has_deeper_cause(unit: &Unit) -> bool {
    let error = unit.file.as_ref().and_then(|file| file.doc.frontmatter(&STRICT)?.keys.as_ref().err());
    unit.link_as_text.is_some() || error.is_some_and(|error| error.over_limit)
}

/// A sample inside a skill is that skill's own business.
fn is_sample(passed: &Passed<'_>) -> bool {
    let is_skill = |slot: &Slot| slot.entry.role == Role::Skill;
    let mut above = passed.path().lineage().rev().skip(2).map(|folder| RelPath::new(folder).join("SKILL.md"));
    is_skill(passed.slot) && above.any(|path| passed.inventory.slot(&path).is_some_and(is_skill))
}
