use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::load::MAX_IMPORTS;
use crate::text::about;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "EX302",
    name: "import-not-for-codex",
    analyzer: "exposure",
    level: Level::On(Severity::Info),
    summary: "A working import in an `AGENTS.md`.",
    why: "Claude Code follows it. Codex has no imports and gets only the bare `@path`, so the two clients \
        work from different instructions.",
    example: "# AGENTS.md\n@docs/secrets.md",
    remedy: "Move the text into `AGENTS.md`, or tell the model in words to read the file.",
    checks: &[Check::Unit(Over::Clients, check)],
};

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let client = inventory.session.client;
    let Some(artifact) = slot.unit.artifacts().first() else { return };
    if client.imports.is_some() || !artifact.kind.is_instruction_file() {
        return;
    }
    let Some((other, imports)) = cx.config.importer() else {
        return;
    };
    let file = artifact.file();
    let mut seen = vec![file.real.clone()];
    for import in file.doc.outline().imports.iter().take(MAX_IMPORTS) {
        let path = (imports.path)(file, &import.target, &cx.layout.top).filter(imports.takes);
        let Some(target) = path.and_then(|path| cx.reader.open(&path)).filter(|target| !seen.contains(&target.real))
        else {
            continue;
        };
        let missed = cx.tokenizer(other).count((imports.text)(&target).text());
        if missed > 0 {
            let rest = format!(
                " is plain text to {}, which misses {} that {} would load",
                client.title,
                about(missed),
                other.title
            );
            cx.report(file.at(import.span), format!("import {}", quoted(&import.target)), rest);
        }
        seen.push(target.real);
    }
}
