use super::finding::Reach;
use super::{Check, Context, Level, Rule};
use crate::clients::ai_rulez::LISTING_SOURCE;
use crate::config::Config;
use crate::config::lint::Severity;
use crate::load::{Client, Model};

pub(super) static RULE: Rule = Rule {
    code: "AR964",
    name: "load-budget-exceeded",
    analyzer: "plugin",
    level: Level::When(Severity::Warning, applies, "under the `ai-rulez` model"),
    summary: "Skill listings that add up to more than Claude Code's budget, or (as an info) to 90% of it.",
    why: "Past the budget, skills are listed by name alone. This is ai-rulez's estimate; EX402 follows the \
        real client.",
    example: "[exposure]\ncontext_window = 200000   # a budget of 8,000 characters",
    remedy: "Shorten descriptions, or gate or move the skills that only one area needs.",
    checks: &[Check::Project(check)],
};

fn applies(config: &Config) -> bool {
    config.model == Model::AiRulez
}

fn check(cx: &mut Context<'_>) {
    let config = cx.config();
    let Some(preset) = &config.claude_preset else { return };
    if !applies(config) || config.exposure.table.is_none() {
        return;
    }
    let inventory = cx.whole().of_default();
    let chars = inventory.totals.listing_chars;
    let budget = config.lint.listing_budget.unwrap_or(inventory.listing.budget);
    let basis = match config.lint.listing_budget {
        Some(_) => "[lint.load_budgets] claude-skill-listing-total".to_owned(),
        None => format!(
            "1% of a {}-token context window at about 4 characters per token",
            inventory.overview().context_window
        ),
    };
    let Client { id, title, .. } = inventory.session.client;
    let harness = format!("skill listing budget of the {id} harness ({basis}, {LISTING_SOURCE})");
    let (rest, severity) = if chars > budget {
        let outcome = format!("{title} drops descriptions to fit, starting with the skills invoked least");
        (format!(" {chars} chars, past the {budget}-chars {harness}; {outcome}"), None)
    } else if chars > 0 && chars.saturating_mul(10) >= budget.saturating_mul(9) {
        (format!(" {chars} of {budget} chars, within 10% of the {harness}"), Some(Severity::Info))
    } else {
        return;
    };
    let finding = cx.report(preset.clone(), "skills a session lists at start add up to", rest);
    finding.reach = Reach::Start;
    finding.after(&format!("the {} ", inventory.totals.skills)).severity = severity;
}
