use super::shared::{linted_source, unseen_frontmatter};
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::load::{Artifact, Model, Repair, Role};
use crate::syntax::frontmatter::STRICT;
use crate::text::Span;

pub(super) static RULE: Rule = Rule {
    code: "AR306",
    name: "frontmatter-malformed",
    analyzer: "references",
    level: Level::On(Severity::Error),
    summary: "Frontmatter that is not a YAML mapping, or never closes.",
    why: "A reader that cannot parse it loses every key. Under `observed` it is left out where each \
        client that reads the file repairs it, and it also reports frontmatter that does not start on the first line.",
    example: "description: Use when: a job is stuck",
    remedy: "Quote the value: `description: \"Use when: a job is stuck\"`.",
    checks: &[Check::Unit(Over::Model, check), Check::Unit(Over::Model, check_unseen)],
};

const REST: &str = " has frontmatter that cannot be parsed as a YAML mapping or never closes with ---";

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let session = &inventory.session;
    let Some(file) = &slot.unit.file else { return };
    let is_read = session.model == Model::AiRulez || inventory.loader().reads_frontmatter(&slot.entry, &slot.unit);
    if file.path.extension() != Some("md") || !is_read {
        return;
    }
    let error_in = |dialect| file.doc.frontmatter(dialect).and_then(|frontmatter| frontmatter.keys.as_ref().err());
    let lost = error_in(session.dialect(file));
    // A repair takes the rest of a line for the value, and with it a comment.
    let mut patterns = slot.unit.checked().iter().filter_map(|it| it.gate.as_ref()).flat_map(|gate| &gate.patterns);
    let misread = error_in(&STRICT).filter(|_| patterns.any(|pattern| pattern.contains(" #")));
    let Some(error) = lost.or(misread).filter(|error| !error.over_limit) else { return };
    let Some(subject) = linted_source(cx, slot) else { return };
    let outcome = match (session.model, lost) {
        (Model::AiRulez, _) => String::new(),
        (_, Some(_)) => format!(". {} loses every key", session.client.title),
        (_, None) => {
            format!(". {} repairs this, and takes the comment for a part of the pattern", session.client.title)
        }
    };
    let finding =
        cx.report(file.at_error(error), subject, REST).on_line(1).offer(Some(Repair::Quote)).doubt(lost.is_none());
    finding.relate(file.at_error(error), format!("YAML: {}{outcome}", error.message));
}

/// A header that a real client takes for text. Where it drops the file instead, EX102 says so.
fn check_unseen(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let session = &inventory.session;
    if session.model == Model::AiRulez || !matches!(slot.entry.role, Role::Rule | Role::Skill | Role::Command) {
        return;
    }
    let Some(head) = slot.unit.checked().first().map(Artifact::file) else { return };
    let Some((file, block)) = unseen_frontmatter(cx, head, session.dialect(head)) else { return };
    let (start, above) = (block.start, Span::new(0, block.start).of(file.text()));
    let Some(subject) = linted_source(cx, slot) else { return };
    let cause = if start == 0 { "its lines end in CR alone" } else { "it does not start on the first line" };
    let moved =
        if above.trim().is_empty() { block.of(file.text()).into() } else { [block.of(file.text()), above].concat() };
    let can_move =
        start > 0 && !above.contains("```") && (block.of(file.text()).ends_with('\n') || above.trim().is_empty());
    let repair = can_move
        .then(|| Repair::replace("Start the file with the frontmatter", file.at(Span::new(0, block.end)), moved));
    let finding = cx.report(file.line_at(start), subject, REST).on_line(1).offer(repair);
    finding
        .relate(file.line_at(start), format!("{} reads it as text and loses every key: {cause}", session.client.title));
}
