use super::shared::locate_pattern;
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::load::Repair;
use crate::text::RelPath;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "EX205",
    name: "negation-ignored",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A `!pattern` in a gate that keeps no file out.",
    why: "Claude Code reads a gate as Git reads an ignore file, but drops a final `/**`. So `!vendor/**` names \
        only the folder, and a pattern for files still matches those inside it. For Copilot, `!pattern` adds \
        every other file.",
    example: "paths: [\"**/*.ts\", \"!vendor/**\"]",
    remedy: "Name the files: `!vendor/**/*`. Or list only what is meant.",
    checks: &[Check::Unit(Over::Clients, check)],
};

const MOST_PATTERNS: usize = 50;

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    // Documentation does not say what a negation does.
    let Some(artifact) = slot.unit.checked().first().filter(|_| inventory.session.client.version.is_some()) else {
        return;
    };
    let Some((gate, at)) = artifact.gate.as_ref().zip(artifact.decided_at.as_deref()) else { return };
    for (index, written) in gate.patterns.iter().enumerate().take(MOST_PATTERNS) {
        let Some(meant) = written.strip_prefix('!').and_then(|it| gate.with(vec![it.to_owned()])) else {
            continue;
        };
        let (client, noun) = (inventory.session.client.title, slot.entry.role.noun());
        let found = locate_pattern(at, written);
        let subject = format!("the pattern {}", quoted(written));
        if gate.compile().is_some_and(|matcher| matcher.is_plain) {
            let rest = format!(" takes nothing away: {client} loads this {noun} for every other file too");
            cx.report(found.unwrap_or_else(|| at.clone()), subject, rest);
            continue;
        }
        // A later pattern may let some files in again on purpose.
        let opens = |last: &str, path: &RelPath| {
            let so_far = gate.with([&gate.patterns[..index], &[last.to_owned()]].concat());
            so_far
                .and_then(|it| it.compile())
                .zip(path.below(&artifact.scope))
                .is_some_and(|(it, path)| it.matches(path))
        };
        let Some(witness) = cx.reader.openers(&meant, &artifact.scope).into_iter().find(|it| opens(written, it)) else {
            continue;
        };
        let right = format!("{}/**/*", written.trim_end_matches("/**").trim_end_matches('/'));
        let repair = found.clone().filter(|_| !opens(&right, &witness));
        let repair = repair.map(|place| Repair::replace(format!("Change to {right}"), place, right));
        let rest = format!(" does not keep {} out: {client} loads this {noun} for it too", cx.show(&witness));
        cx.report(found.unwrap_or_else(|| at.clone()), subject, rest).offer(repair);
    }
}
