use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::load::{Artifact, Kind, Repair};
use crate::text::escape::quoted;
use crate::text::{Span, about};

pub(super) static RULE: Rule = Rule {
    code: "EX203",
    name: "gated-import",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "An import that a gate does not hold back.",
    why: "The rule waits for its paths, but Claude Code loads what it imports at the start of every session. A \
        gated rule that `CLAUDE.md` imports loses its gate too.",
    example: r#"---
paths: ["db/**"]
---
@../../docs/database.md"#,
    remedy: "Move the text into the rule, give the imported file a `paths` gate of its own, or name the file \
        without the `@`.",
    checks: &[Check::Unit(Over::Clients, check), Check::Unit(Over::Clients, check_imported)],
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

/// An import of a gated rule.
fn check_imported(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let at_start = slot.unit.artifacts().iter().filter(|artifact| artifact.is_at_start());
    for import in at_start.flat_map(|artifact| &artifact.imports) {
        let mut readers = inventory.readers_of(&import.excerpt.file.real).into_iter();
        let is_its_rule = |rule: &Artifact| rule.kind == Kind::Rule && rule.file().real == import.excerpt.file.real;
        let rule = readers.find_map(|other| other.unit.candidates.first().filter(|rule| is_its_rule(rule)));
        let Some((_, directive)) = rule.and_then(Artifact::closed_gate).zip(import.chain.last()) else { continue };
        let (client, cost) = (inventory.session.client.title, about(import.tokens));
        let rest = format!(" undoes that rule's gate: {client} loads it in every session, {cost}");
        let whole = directive.file.at(Span::new(directive.span.start.saturating_sub(1), directive.span.end));
        let named = whole.text().strip_prefix('@').map(|path| format!("`{path}`"));
        let repair = named.map(|named| Repair::replace("Name the file without importing it", whole, named));
        cx.report(directive.clone(), format!("import {}", quoted(directive.text())), rest).suggest(repair);
    }
}
