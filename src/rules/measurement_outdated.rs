use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::load::server::Saved;
use crate::text::about;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "EX505",
    name: "measurement-outdated",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "An MCP server whose entry has changed since `exposure mcp --run --save` measured it.",
    why: "The saved figures may be those of another program, so they no longer count. The start total then falls, \
        although a real session is no lighter.",
    example: "\"args\": [\"-y\", \"tracker-mcp@2\"]   // measured with tracker-mcp@1",
    remedy: "Run `exposure mcp --run --save` again, or remove the server's `[[mcp]]` table from `exposure.toml`.",
    checks: &[Check::Unit(Over::Clients, check)],
};

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    for artifact in slot.unit.artifacts() {
        if let Some(Saved::Outdated(figures)) = artifact.server.as_ref().map(|server| &server.saved) {
            let subject = format!("the server {} has changed since it was measured", quoted(&artifact.name));
            let lost = about(figures.start.of(inventory.tokenizer()));
            let rest = format!(", so {lost} no longer count for {}", inventory.session.client.title);
            cx.report(artifact.place(), subject, rest);
        }
    }
}
