use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::load::{Kind, MAX_IMPORTS};
use crate::text::about;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "EX302",
    name: "import-not-for-codex",
    analyzer: "exposure",
    level: Level::On(Severity::Info),
    summary: "A working import in a file in which one client follows none.",
    why: "Claude Code follows it. Codex and OpenCode have no imports, and Copilot none in a rule. They get only the \
        bare `@path`, so the clients work from different instructions.",
    example: "# AGENTS.md\n@docs/secrets.md",
    remedy: "Move the text into `AGENTS.md`, or tell the model in words to read the file.",
    checks: &[Check::Unit(Over::Clients, check)],
};

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let client = inventory.session.client;
    let Some(artifact) = slot.unit.artifacts().first() else { return };
    let is_followed = client.imports.as_ref().is_some_and(|imports| (imports.within)(artifact.path()));
    // Documentation does not say what becomes of an import.
    if is_followed || client.version.is_none() || !(artifact.kind.is_instruction_file() || artifact.kind == Kind::Rule)
    {
        return;
    }
    let Some((other, imports)) = cx.config().importer() else {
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
        let missed = (imports.text)(&target).tokens(cx.tokenizer(other));
        if missed > 0 && !cx.loads_by_itself(inventory, &target) {
            let is_shared = other.homes.iter().any(|home| home.holds(&file.path));
            let whose = if is_shared { format!(" that {} would load", other.title) } else { String::new() };
            let rest = format!(" is plain text to {}, which misses {}{whose}", client.title, about(missed));
            cx.report(file.at(import.span), format!("import {}", quoted(&import.target)), rest);
        }
        seen.push(target.real);
    }
}
