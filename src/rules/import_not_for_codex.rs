use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients::claude::facts::imports_extension;
use crate::clients::claude::memory::{import_path, sent_text};
use crate::load::{Artifact, Harness, Kind, MAX_IMPORTS, Severity};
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
    checks: &[Check::Unit(Over::Client(Harness::Codex), check)],
};

fn check(cx: &mut Context<'_>, _: &Inventory, slot: &Slot) {
    let Some(file) =
        slot.unit.artifacts().first().filter(|artifact| artifact.kind == Kind::AgentsMd).map(Artifact::file)
    else {
        return;
    };
    let mut seen = vec![file.real.clone()];
    for import in file.doc.outline().imports.iter().take(MAX_IMPORTS) {
        let path = import_path(file, &import.target, cx.analysis.files.top())
            .filter(|path| imports_extension(path.extension()));
        let Some(target) = path.and_then(|path| cx.reader.open(&path)).filter(|target| !seen.contains(&target.real))
        else {
            continue;
        };
        let missed = sent_text(&target).tokens();
        if missed > 0 {
            let rest = format!(" is plain text to Codex, which misses {} that Claude Code would load", about(missed));
            cx.report(file.at(import.span), format!("import {}", quoted(&import.target)), rest);
        }
        seen.push(target.real);
    }
}
