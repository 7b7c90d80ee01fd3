use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::load::{Artifact, Kind};
use crate::text::about;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "EX203",
    name: "gated-import",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "An import in a gated rule.",
    why: "The rule waits for its paths, but Claude Code loads what it imports at the start of every session.",
    example: r#"---
paths: ["db/**"]
---
@../../docs/database.md"#,
    remedy: "Move the text into the rule, give the imported file a `paths` gate of its own, or name the file \
        without the `@`.",
    checks: &[Check::Unit(Over::Clients, check)],
};

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let early: Vec<&Artifact> = slot
        .unit
        .artifacts()
        .iter()
        .filter(|artifact| artifact.kind == Kind::Import && artifact.is_at_start())
        .collect();
    let client = inventory.session.client.title;
    for brought in early.chunk_by(|a, b| a.decided_at == b.decided_at) {
        let Some(directive) = brought[0].decided_at.as_deref() else { continue };
        let cost = about(brought.iter().map(|artifact| artifact.tokens()).sum());
        let rest = format!(" does not wait for the rule's gate: {client} loads it in every session, {cost}");
        let finding = cx.report(directive.clone(), format!("import {}", quoted(directive.text())), rest);
        finding.relate(brought[0].file().first_line(), "Loads at start");
    }
}
