use super::{Check, Level, Rule};
use crate::config::lint::Severity;
use crate::load::FaultKind;

pub(super) static RULE: Rule = Rule {
    code: "EX201",
    name: "gate-ignored",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A key that looks like a gate and gates nothing.",
    why: "Claude Code gates rules and skills by `paths` alone, and never commands or agents. Codex hides a \
        skill only for a policy file. Whatever else is written, the text loads.",
    example: r#"# .claude/rules/styles.md
---
globs: "web/**/*.css"
---"#,
    remedy: "Add the key or file that works. Keep `globs` if another tool reads it; `alwaysApply: true` says \
        that no gate was meant.",
    checks: &[Check::Faults(FaultKind::KeyIgnored)],
};
