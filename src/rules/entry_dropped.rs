use super::{Check, Level, Rule};
use crate::config::lint::Severity;
use crate::load::FaultKind;

pub(super) static RULE: Rule = Rule {
    code: "EX107",
    name: "entry-dropped",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A server, plugin or agent in a list that its client drops, while the others load.",
    why: "One missing key or one value of the wrong type is enough, and the client says nothing. Every plugin of \
        a marketplace is checked, enabled or not.",
    example: "{ \"mcpServers\": { \"tracker\": { \"url\": \"https://example.com/mcp\" } } }",
    remedy: "Mend what the message names.",
    checks: &[Check::Faults(FaultKind::EntryDropped)],
};
