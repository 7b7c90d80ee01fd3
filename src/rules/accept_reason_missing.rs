use super::{Check, Context, Level, Rule};
use crate::config::lint::Severity;
use crate::config::write::NO_REASON;

pub(super) static RULE: Rule = Rule {
    code: "EX501",
    name: "accept-reason-missing",
    analyzer: "config",
    level: Level::On(Severity::Warning),
    summary: "An acceptance whose reason still begins with `TODO`.",
    why: "The quick fix writes that where the editor cannot ask. Without a reason, no one can tell later \
        whether the entry should stay.",
    example: "reason = \"TODO\"",
    remedy: "Say why the finding may stay.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    let config = cx.config();
    let of_rules =
        config.lint.accepts.entries.iter().map(|accept| (&accept.reason, &accept.written_rule, &accept.path));
    let of_terms =
        config.map.iter().flat_map(|map| &map.accepts).map(|accept| (&accept.reason, &accept.term.value, &accept.path));
    for (reason, what, path) in
        of_rules.chain(of_terms).filter(|(reason, ..)| reason.value.trim_start().starts_with(NO_REASON))
    {
        let subject = format!("the acceptance of {what} in {}", path.as_str());
        cx.report(reason.place.unquoted(), subject, " has no reason yet; say why the finding may stay");
    }
}
