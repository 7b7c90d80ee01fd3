use super::shared::linted_source;
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients;
use crate::clients::ai_rulez::header::mistyped_gates;
use crate::clients::shared::gates::{MANUAL, PATHS, gate_keys, is_lost};
use crate::config::lint::Severity;
use crate::files::File;
use crate::load::{Model, Phase, Repair, Role};
use crate::syntax::Field;
use crate::syntax::frontmatter::STRICT;
use crate::text::Span;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "AR9W4",
    name: "exposure-gate-unreadable",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A gate whose frontmatter does not parse, or whose value has the wrong type.",
    why: "A rule or skill that loses its gate loads in every session. Under `observed` this is reported only \
        where Claude Code really loses it.",
    example: "paths:\n  - **/*.ts      # YAML reads the star as an alias",
    remedy: "Quote the value that YAML cannot read, and write `true` or `false`.",
    checks: &[Check::Unit(Over::Model, check)],
};

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let (role, session) = (slot.entry.role, &inventory.session);
    let client = session.client;
    let has_gates = matches!(role, Role::Skill | Role::Command | Role::Rule) && client == clients::DEFAULT;
    if !has_gates || cx.config().claude_preset.is_none() {
        return;
    }
    let Some(file) = &slot.unit.file else { return };
    let dialect = session.dialect(file);
    let is_real = session.model == Model::Observed;
    let Some(frontmatter) = file.doc.frontmatter(dialect) else { return };
    // ai-rulez doubts every gate key. The client loses only those that would have worked.
    let counts = |key: &str| match key {
        _ if !is_real => true,
        PATHS => client.reads_key(key, role) && slot.entry.plugin.is_none(),
        _ => key == MANUAL && client.reads_key(key, role),
    };
    let (unparsed, mistyped): (Vec<Span>, Vec<&Field>) = match &frontmatter.keys {
        Err(error) if error.over_limit => return,
        Err(_) => (gate_keys(file, dialect), Vec::new()),
        Ok(keys) => {
            let cut_off = file.doc.keys(&STRICT).entries().iter().filter(|entry| keys.get(&entry.key).is_none());
            let mistyped = mistyped_gates(keys).filter(|entry| !is_real || is_lost(entry));
            (cut_off.map(|entry| entry.key_span).collect(), mistyped.filter(|entry| counts(&entry.key)).collect())
        }
    };
    let unparsed: Vec<Span> = unparsed.into_iter().filter(|key| counts(key.of(file.text()))).collect();
    if unparsed.is_empty() && mistyped.is_empty() {
        return;
    }
    let Some(subject) = linted_source(cx, slot) else { return };
    let list = |keys: Vec<&str>| keys.into_iter().map(quoted).collect::<Vec<_>>().join(", ");
    let finding = if let Some(first) = unparsed.first() {
        let keys = list(unparsed.iter().map(|key| key.of(file.text())).collect());
        let rest = format!(
            " in frontmatter that does not parse, so whether {} keeps the gate cannot be known: \
             it may load at session start; quote the value YAML cannot read (AR306)",
            client.title
        );
        cx.report(file.at(*first), format!("{subject} names {keys}"), rest).offer(Some(Repair::Quote))
    } else {
        let keys = list(mistyped.iter().map(|entry| &*entry.key).collect());
        let rest = " to a value of the wrong type (paths takes a string or a list of strings, disable-model-invocation \
            true or false), so the gate cannot be read and the item may load at session start; write the value in that form";
        cx.report(file.at(mistyped[0].span()), format!("{subject} sets {keys}"), rest)
            .offer(write_flag(file, &mistyped))
    };
    // The message is ai-rulez's, which only doubts. Here it was measured.
    if let Some(artifact) =
        slot.unit.artifacts().first().filter(|it| is_real && it.gate.is_none() && it.phase() != Phase::Manual)
    {
        finding.relate(
            finding.place.clone(),
            format!("{} does lose the gate, so it {}", client.title, artifact.ungated_cost()),
        );
    }
}

fn write_flag(file: &File, mistyped: &[&Field]) -> Option<Repair> {
    let [entry] = mistyped else { return None };
    let value = &entry.node;
    let flag = value.as_loose_bool().unwrap_or(!matches!(value.as_str(), Some("n" | "N")));
    (&*entry.key == MANUAL && value.scalar_text().is_some())
        .then(|| Repair::replace(format!("Write `{flag}`"), file.at(value.span), flag.to_string()))
}
