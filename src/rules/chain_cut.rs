use super::{Check, Level, Rule};
use crate::config::lint::Severity;
use crate::load::FaultKind;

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
    checks: &[Check::Faults(FaultKind::ChainCut)],
};
