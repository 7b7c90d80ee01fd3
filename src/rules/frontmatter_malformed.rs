use super::shared::{dialect, linted_source};
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients::shared::keys::Key;
use crate::edit::Fix;
use crate::edit::yaml::quote_values;
use crate::files::Document;
use crate::load::{Artifact, Role, Severity, SkipKind};
use crate::syntax::frontmatter::Dialect;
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
    let dialect = dialect(inventory);
    let Some(file) = &slot.unit.file else { return };
    let error_in = |dialect| file.doc.frontmatter(dialect).and_then(|frontmatter| frontmatter.keys.as_ref().err());
    let is_unread = match dialect {
        Dialect::Strict => false,
        Dialect::Codex => slot.entry.role != Role::Skill,
        Dialect::Claude => {
            slot.unit.candidates.is_empty() && slot.unit.skip.as_ref().is_some_and(|it| it.kind != SkipKind::Dropped)
        }
    };
    if is_unread || file.path.extension() != Some("md") {
        return;
    }
    let lost = error_in(dialect);
    let Some(error) = lost.or_else(|| error_in(Dialect::Strict)).filter(|error| !error.over_limit) else { return };
    let Some((_, subject)) = linted_source(cx, slot) else { return };
    let outcome = match (dialect, lost) {
        (Dialect::Strict, _) => String::new(),
        (_, Some(_)) => format!(". {} loses every key", inventory.session.harness.title()),
        (_, None) => format!(". {} repairs this, and stricter readers do not", inventory.session.harness.title()),
    };
    let finding = cx.report(file.at_error(error), subject, REST).on_line(1).offer(quote_values(file));
    finding.relate(file.at_error(error), format!("YAML: {}{outcome}", error.message));
    finding.severity = lost.is_none().then_some(Severity::Info);
}

/// A header that Claude Code takes for text. Of agents, and of Codex's skills, EX102 says so.
fn check_unseen(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let has_keys =
        matches!(slot.entry.role, Role::Rule | Role::Skill | Role::Command) && dialect(inventory) == Dialect::Claude;
    let Some(head) = slot.unit.artifacts().first().map(Artifact::file).filter(|_| has_keys) else { return };
    let may_open = ["---", "<!--"].iter().any(|mark| head.text().trim_start().starts_with(mark));
    let Some(file) =
        (may_open && head.doc.frontmatter(Dialect::Claude).is_none()).then(|| cx.reader.open(&head.path)).flatten()
    else {
        return;
    };
    let text = file.text();
    let comment = text.find("-->").filter(|_| text.trim_start().starts_with("<!--")).map_or(0, |at| at + 3);
    let start = Span::new(comment, text.len()).trimmed(text).start;
    let shifted = Document::from_text(text[start..].to_owned());
    let is_header = shifted.keys(Dialect::Strict).entries().iter().any(|entry| Key::named(&entry.key).is_some());
    let Some((_, subject)) = linted_source(cx, slot).filter(|_| is_header) else { return };
    let cause = if start == 0 { "its lines end in CR alone" } else { "it does not start on the first line" };
    let fix = (start > 0 && comment == 0)
        .then(|| Fix::replace("Start the file with the frontmatter", file.at(Span::new(0, start)), ""));
    let finding = cx.report(file.line_at(start), subject, REST).on_line(1).offer(fix);
    finding.relate(file.line_at(start), format!("Claude Code reads it as text and loses every key: {cause}"));
}
