use super::{Context, Level, Rule, area_term, area_term_ambiguous};
use crate::config::lint::{Accept, Severity};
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

/// Rules of which we have only a part, or our own wording, so that ai-rulez may need an entry that we do not.
const NEVER_STALE: [&str; 5] = ["AR964", "AR992", "AR993", "AR994", "AR9I0"];

/// Runs last, as it reads what became of all other findings. `unused` counts `[[lint.accept]]` entries first, and
/// the areas file's after them.
pub(crate) fn check(cx: &mut Context<'_>, unused: &[usize]) {
    let config = cx.config;
    let (layout, accepts) = (cx.layout, &config.lint.accepts);
    let leaks_are_on =
        [&area_term::RULE, &area_term_ambiguous::RULE].iter().any(|rule| rule.severity(config).is_some());
    for &index in unused {
        if let Some(accept) = accepts.get(index) {
            if could_have_matched(cx, accept) {
                let subject =
                    format!("lint.accept[{}] ({} in {})", accept.index, accept.written_rule, accept.path.as_str());
                let rest = " accepted no finding; remove it or fix its path or match";
                cx.report(accept.header.clone(), subject, rest).on_line(1).offer(Some(Repair::RemoveAcceptance));
            }
        } else if leaks_are_on
            && layout.start == layout.root
            && let Some(map) = &config.map
        {
            let index = index - accepts.len();
            let accept = &map.accepts[index];
            let subject = format!("accept[{index}] ({} in {})", quoted(&accept.term.value), accept.path.as_str());
            cx.report(
                accept.header.clone(),
                subject,
                " of the areas file accepted no leak; remove it or fix its term or path",
            )
            .offer(Some(Repair::RemoveAcceptance));
        }
    }
}

fn could_have_matched(cx: &Context<'_>, accept: &Accept) -> bool {
    let layout = cx.layout;
    let runs = Rule::named(&accept.code).is_some_and(|rule| rule.severity(cx.config).is_some());
    let is_in_view = layout.start == layout.root
        || layout.root.resolve(accept.path.as_str()).is_some_and(|path| path.is_within(&layout.start));
    runs && is_in_view && !NEVER_STALE.contains(&accept.code.as_str())
}
