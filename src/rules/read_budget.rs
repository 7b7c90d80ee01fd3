use std::collections::BTreeSet;

use super::{Check, Context, Level, Rule};
use crate::analysis::reads::FirstRead;
use crate::config::Placed;
use crate::config::lint::Severity;
use crate::text::{about, counted, grouped, series};

pub(super) static RULE: Rule = Rule {
    code: "EX410",
    name: "read-budget",
    analyzer: "exposure",
    level: Level::When(Severity::Error, |config| config.exposure.read_budget.is_some(), "with a read budget"),
    summary: "Source files whose first read brings in more tokens than `read_budget` allows.",
    why: "A gate or a nested file takes text out of the start, and the first read pays for it. Files that bring in the \
        same set are one finding, and past the 20 heaviest sets the rest are one.",
    example: "[exposure]\nread_budget = 4000",
    remedy: "Run `exposure reads` for the heaviest groups. Narrow their gates, shorten their texts, or raise the budget.",
    checks: &[Check::Project(check)],
};

const MOST_REPORTED: usize = 20;

fn check(cx: &mut Context<'_>) {
    let Some(budget) = &cx.config().exposure.read_budget else { return };
    cx.reader.depend_on_tree();
    let mut over = cx.whole().first_reads();
    over.retain(|group| group.tokens > budget.value);
    let rest = over.split_off(over.len().min(MOST_REPORTED));
    for group in &over {
        report(cx, budget, group);
    }
    if !rest.is_empty() {
        let files = counted(rest.iter().map(|group| group.files).sum(), "file");
        let rest = format!(": {files} in {}; `exposure reads` ranks them", counted(rest.len(), "group"));
        cx.report(budget.place.clone(), "more reads pass the read budget", rest);
    }
}

/// The subject names the set, which stays the same while source files come and go.
fn report(cx: &mut Context<'_>, budget: &Placed<usize>, group: &FirstRead<'_>) {
    let paths: BTreeSet<String> = group.brought.iter().map(|it| cx.show(it.artifact.path())).collect();
    let subject = format!("a read that brings in {} passes the read budget", series(paths, "and"));
    let others =
        if group.files > 1 { format!(" and {}", counted(group.files - 1, "other file")) } else { String::new() };
    let rest = format!(
        " of {}: {} gets {} with {}{others}",
        grouped(budget.value),
        cx.config().exposure.client.label(),
        about(group.tokens),
        cx.show(group.example),
    );
    let finding = cx.report(budget.place.clone(), subject, rest);
    for brought in &group.brought {
        finding.relate(brought.artifact.place(), format!("Brings in {}", about(brought.tokens)));
    }
}
