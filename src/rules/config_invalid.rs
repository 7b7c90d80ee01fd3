use super::{Check, Context, Level, Rule};
use crate::config::lint::Severity;

pub(super) static RULE: Rule = Rule {
    code: "EX001",
    name: "config-invalid",
    analyzer: "config",
    level: Level::On(Severity::Error),
    summary: "A configuration that cannot be used.",
    why: "Without its ignores and acceptances every other finding would be a guess, so the editor shows this \
        one alone, and the command line exits 1.",
    example: "[exposure]\nstart_buget = 6000",
    remedy: "Mend the line that the message names.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    for problem in &cx.config().errors {
        cx.report(problem.place.clone(), &problem.message, "");
    }
}
