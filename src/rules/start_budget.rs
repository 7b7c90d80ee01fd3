use super::finding::Reach;
use super::{Check, Context, Level, Rule};
use crate::clients::ai_rulez::Harness;
use crate::config::Placed;
use crate::config::lint::Severity;
use crate::load::Client;

pub(super) static RULE: Rule = Rule {
    code: "AR9W3",
    name: "exposure-start-budget",
    analyzer: "exposure",
    level: Level::When(
        Severity::Error,
        |config| config.exposure.budget.is_some() || !config.exposure.budgets.is_empty(),
        "with a start budget",
    ),
    summary: "More tokens at session start than `start_budget`, `codex_start_budget` or `[budgets]` allows.",
    why: "Start text grows one small change at a time, and every session pays for all of it. An import that \
        cannot be followed fails the budget too, as the total is then unknown.",
    example: "[exposure]\nstart_budget = 6000",
    remedy: "Run `exposure advise` for the moves that cut the start, or `exposure` for the heaviest artifacts. Or \
        raise the budget.",
    checks: &[Check::Project(check)],
};

const ADVICE: &str = "`exposure` by itself lists the heaviest artifacts, and `exposure advise` says what to change";

fn check(cx: &mut Context<'_>) {
    let exposure = &cx.config().exposure;
    for (client, budget) in &exposure.budgets {
        check_one(cx, client, budget, &format!("[budgets] {}", client.id));
    }
    if let Some(budget) =
        exposure.budget.as_ref().filter(|_| exposure.budgets.iter().all(|(it, _)| *it != exposure.client))
    {
        let key = Harness::of(exposure.client).unwrap_or(Harness::ALL[0]).budget_key();
        check_one(cx, exposure.client, budget, &format!("[exposure] {key}"));
    }
}

fn check_one(cx: &mut Context<'_>, whose: &Client, budget: &Placed<usize>, key: &str) {
    let client = Harness::of(whose).map_or_else(|| format!("{} ", whose.label()), |harness| harness.qualifier().into());
    let inventory = cx.whole().of(whose);
    let tokens = inventory.start_tokens();
    if tokens > budget.value {
        let rest = format!(
            " about {tokens} estimated tokens ({} artifacts), {} past the {key} of {}; \
             run `ai-rulez exposure` for the heaviest artifacts",
            inventory.totals.artifacts,
            tokens - budget.value,
            budget.value
        );
        let has_ai_rulez = cx.config().ai_rulez.is_some();
        let finding =
            cx.report(budget.place.clone(), format!("a {client}session started at the repository root loads"), rest);
        finding.reach = Reach::Start;
        // The message is a format, and names a program that this repository may not use.
        if !has_ai_rulez {
            finding.relate(budget.place.clone(), ADVICE);
        }
        return;
    }
    let unknown = inventory.unverifiable();
    if !unknown.is_empty() {
        let problems: Vec<String> =
            unknown.iter().map(|it| format!("{} in {}: {}", it.import, cx.show(it.artifact), it.reason)).collect();
        let rest = format!(": {}; run `ai-rulez exposure` for the unmodeled import", problems.join("; "));
        let finding = cx.report(budget.place.clone(), "cannot be verified", rest);
        finding.after(&format!("the {client}start budget of {} ", budget.value)).reach = Reach::Start;
        for problem in unknown {
            finding.relate(problem.directive.clone(), problem.reason);
        }
    }
}
