use super::shared::linted_source;
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients;
use crate::config::lint::Severity;
use crate::files::Document;
use crate::load::{Artifact, Model, Repair, Role};
use crate::syntax::frontmatter::STRICT;
use crate::text::Span;

pub(super) static RULE: Rule = Rule {
    code: "AR306",
    name: "frontmatter-malformed",
    analyzer: "references",
    level: Level::On(Severity::Error),
    summary: "Frontmatter that is not a YAML mapping, or never closes.",
    why: "A reader that cannot parse it loses every key. Under `observed` it is only an info where each \
        client that reads the file repairs it, and it also reports frontmatter that does not start on the first line.",
    example: "description: Use when: a job is stuck",
    remedy: "Quote the value: `description: \"Use when: a job is stuck\"`.",
    checks: &[Check::Unit(Over::Model, check), Check::Unit(Over::Model, check_unseen)],
};

const REST: &str = " has frontmatter that cannot be parsed as a YAML mapping or never closes with ---";

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let session = &inventory.session;
    let Some(file) = &slot.unit.file else { return };
    if file.path.extension() != Some("md") || !inventory.loader().reads_frontmatter(&slot.entry, &slot.unit) {
        return;
    }
    let error_in = |dialect| file.doc.frontmatter(dialect).and_then(|frontmatter| frontmatter.keys.as_ref().err());
    let lost = error_in(session.dialect());
    let Some(error) = lost.or_else(|| error_in(&STRICT)).filter(|error| !error.over_limit) else { return };
    let Some(subject) = linted_source(cx, slot) else { return };
    let outcome = match (session.model, lost) {
        (Model::AiRulez, _) => String::new(),
        (_, Some(_)) => format!(". {} loses every key", session.client.title),
        (_, None) => format!(". {} repairs this, and stricter readers do not", session.client.title),
    };
    let finding = cx.report(file.at_error(error), subject, REST).on_line(1).offer(Some(Repair::Quote));
    finding.relate(file.at_error(error), format!("YAML: {}{outcome}", error.message));
    finding.severity = lost.is_none().then_some(Severity::Info);
}

/// A header that a real client takes for text. Where it drops the file instead, EX102 says so.
fn check_unseen(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let session = &inventory.session;
    if session.model == Model::AiRulez || !matches!(slot.entry.role, Role::Rule | Role::Skill | Role::Command) {
        return;
    }
    let Some(head) = slot.unit.artifacts().first().map(Artifact::file) else { return };
    let may_open = ["---", "<!--"].iter().any(|mark| head.text().trim_start().starts_with(mark));
    if !may_open || head.doc.frontmatter(session.dialect()).is_some() {
        return;
    }
    let Some(file) = cx.reader.open(&head.path) else { return };
    let text = file.text();
    let comment = if text.trim_start().starts_with("<!--") { text.find("-->").map_or(0, |at| at + 3) } else { 0 };
    let start = Span::new(comment, text.len()).trimmed(text).start;
    let shifted = Document::from_text(text[start..].to_owned());
    if shifted.keys(&STRICT).entries().iter().all(|entry| clients::key(&entry.key).is_none()) {
        return;
    }
    let Some(subject) = linted_source(cx, slot) else { return };
    let cause = if start == 0 { "its lines end in CR alone" } else { "it does not start on the first line" };
    let repair = (start > 0 && comment == 0)
        .then(|| Repair::replace("Start the file with the frontmatter", file.at(Span::new(0, start)), ""));
    let finding = cx.report(file.line_at(start), subject, REST).on_line(1).offer(repair);
    finding
        .relate(file.line_at(start), format!("{} reads it as text and loses every key: {cause}", session.client.title));
}
