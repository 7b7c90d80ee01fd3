use super::{Check, Context, Level, Rule};
use crate::config::lint::Severity;

pub(super) static RULE: Rule = Rule {
    code: "AR9W5",
    name: "exposure-map-invalid",
    analyzer: "exposure",
    level: Level::On(Severity::Error),
    summary: "An `[exposure]` table or area map that cannot be used.",
    why: "While it stands, no rule that reads the map runs, so leaks go unreported.",
    example: r#"[[exposure.areas]]
name = "Billing"      # not lower-kebab
paths = ["/billing/"]  # slashes at the ends"#,
    remedy: "Mend the key that the message names.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    for problem in &cx.config().map_problems {
        cx.report(problem.place.clone(), &problem.message, "").on_line(problem.line.unwrap_or(problem.place.line()));
    }
}
