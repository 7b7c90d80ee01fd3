use super::finding::Reach;
use super::shared::{description_line, named};
use super::{Check, Context, Level, Rule};
use crate::config::lint::Severity;
use crate::load::Cut;
use crate::text::{counted, grouped};

pub(super) static RULE: Rule = Rule {
    code: "EX402",
    name: "description-dropped",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "Descriptions that Claude Code leaves out because the skill listing is over its budget.",
    why: "The listing gets 1% of the context window, and the client's own skills take about 6,300 characters \
        of that. A skill listed by name alone is rarely chosen.",
    example: "{ \"model\": \"claude-sonnet-4-5\" }   // leaves about 1,700 characters for the repository",
    remedy: "Shorten descriptions, gate or move skills, or raise `skillListingBudgetFraction` in the settings.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    for inventory in cx.whole().observed() {
        let Some(first) = inventory.first_shortened().filter(|first| first.cut == Some(Cut::NameOnly)) else {
            continue;
        };
        let others = match inventory.listing.shortened - 1 {
            0 => String::new(),
            others => format!(" and {}", counted(others, "other")),
        };
        let (excess, client) = (grouped(inventory.listing_excess()), inventory.session.client);
        let rest = format!(" by {excess} characters, so {} lists {}{others} by name alone", client.title, named(first));
        cx.client = Some(client);
        cx.report(description_line(first.file()), "the skill listing is over its budget", rest).reach = Reach::Project;
    }
}
