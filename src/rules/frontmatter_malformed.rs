use super::shared::{dialect, linted_source};
use super::{Check, Context, Level, Over, Rule};
use crate::edit::yaml::quote_values;
use crate::harness::{Role, SkipKind};
use crate::inventory::{Inventory, Slot};
use crate::session::Severity;
use crate::syntax::frontmatter::Dialect;

pub(super) static RULE: Rule = Rule {
    code: "AR306",
    name: "frontmatter-malformed",
    analyzer: "references",
    level: Level::On(Severity::Error),
    summary: "Frontmatter that is not a YAML mapping, or never closes.",
    why: "A reader that cannot parse it loses every key. Under `observed` it is only an info where each \
        client that reads the file repairs it.",
    example: "description: Use when: a job is stuck",
    remedy: "Quote the value: `description: \"Use when: a job is stuck\"`.",
    checks: &[Check::Unit(Over::Model, check)],
};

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
    let rest = " has frontmatter that cannot be parsed as a YAML mapping or never closes with ---";
    let finding = cx.report(file.at_error(error), subject, rest).on_line(1).offer(quote_values(file));
    finding.relate(file.at_error(error), format!("YAML: {}{outcome}", error.message));
    finding.severity = lost.is_none().then_some(Severity::Info);
}
