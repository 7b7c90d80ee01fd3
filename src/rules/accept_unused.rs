use std::collections::BTreeSet;

use super::{Context, Level, Rule};
use crate::config::lint::Severity;
use crate::load::Repair;
use crate::text::escape::quoted;

pub(crate) static RULE: Rule = Rule {
    code: "AR9I0",
    name: "accept-unused",
    analyzer: "config",
    level: Level::On(Severity::Warning),
    summary: "An acceptance that covers no finding.",
    why: "Either its finding is gone, and the entry would hide the next one, or it never matched what its \
        author meant.",
    example: r#"[[lint.accept]]
rule = "AR9W0"
path = "CLAUDE.md"
match = 'term "Invoice"'   # messages have terms in lower case
reason = "Every team sends them.""#,
    remedy: "Remove the entry, or mend its path or match.",
    checks: &[],
};

/// Runs last, as it reads what became of all other findings. `stale` counts `[[lint.accept]]` entries first, and the
/// areas file's after them.
pub(crate) fn check(cx: &mut Context<'_>, stale: &BTreeSet<usize>) {
    let entries = &cx.config().lint.accepts.entries;
    for &index in stale {
        let finding = if let Some(accept) = entries.get(index) {
            let subject =
                format!("lint.accept[{}] ({} in {})", accept.index, accept.written_rule, accept.path.as_str());
            let rest = " accepted no finding; remove it or fix its path or match";
            cx.report(accept.header.clone(), subject, rest).on_line(1)
        } else if let Some(map) = &cx.config().map {
            let index = index - entries.len();
            let accept = &map.accepts[index];
            let subject = format!("accept[{index}] ({} in {})", quoted(&accept.term.value), accept.path.as_str());
            let rest = " of the areas file accepted no leak; remove it or fix its term or path";
            cx.report(accept.header.clone(), subject, rest)
        } else {
            continue;
        };
        finding.repair = Some(Repair::RemoveAcceptance);
    }
}
