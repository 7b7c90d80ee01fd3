use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::load::{Cut, Harness, Kind, Severity};
use crate::text::{RelPath, Span, grouped, line_around};

pub(super) static RULE: Rule = Rule {
    code: "EX403",
    name: "chain-cut",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "The line at which Codex stops reading `AGENTS.md`.",
    why: "All `AGENTS.md` files from the repository top down to the start folder share 32 KiB. A long root \
        file silently shortens every nested one.",
    example: "AGENTS.md                   32,000 bytes\nservices/mailer/AGENTS.md    2,000 bytes, of which 768 are sent",
    remedy: "Shorten the files above, or raise `project_doc_max_bytes` in `.codex/config.toml`.",
    checks: &[Check::Unit(Over::Client(Harness::Codex), check)],
};

fn check(cx: &mut Context<'_>, _: &Inventory, slot: &Slot) {
    // Where nothing is left, the file above has the finding.
    let Some(artifact) = slot.unit.artifacts().first().filter(|it| it.kind == Kind::AgentsMd && it.bytes > 0) else {
        return;
    };
    let Some(Cut::Cap(limit)) = artifact.cut else { return };
    let file = artifact.file();
    let lost = Span::new(artifact.text().len(), file.text().len()).trimmed(file.text());
    if lost.is_empty() {
        return;
    }
    let above = match limit - artifact.bytes {
        0 => String::new(),
        taken if artifact.scope == cx.analysis.layout.start => {
            format!(", as the files above take {} bytes", grouped(taken))
        }
        taken => {
            format!(
                " in a session started in {}, as the files above take {} bytes",
                cx.show(&artifact.scope),
                grouped(taken)
            )
        }
    };
    let rest = format!(
        "{above}: its limit is {} bytes, and the last {} are never sent",
        grouped(limit),
        grouped(file.doc.size - artifact.bytes)
    );
    cx.report(
        file.at(Span::new(lost.start, line_around(file.text(), lost.start).end)),
        "Codex stops reading here",
        rest,
    )
    .depends_on
    .extend(
        artifact
            .scope
            .lineage()
            .flat_map(|above| ["AGENTS.md", "AGENTS.override.md"].map(|name| RelPath::new(above).join(name))),
    );
}
