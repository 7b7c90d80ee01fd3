use super::{Check, Context, Level, Rule};
use crate::config::lint::Severity;
use crate::load::FaultKind;

pub(super) static RULE: Rule = Rule {
    code: "EX105",
    name: "setting-ignored",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A settings or plugin file that the client discards, or a `claudeMdExcludes` pattern that cannot match.",
    why: "A comment, a trailing comma or one bad value makes Claude Code ignore the whole file, permissions \
        included. Its excludes are matched against absolute paths.",
    example: "{ \"claudeMdExcludes\": [\"legacy/CLAUDE.md\"] }",
    remedy: "Write strict JSON. Start a pattern with `**/`.",
    checks: &[Check::Faults(FaultKind::SettingIgnored), Check::Project(check_session)],
};

fn check_session(cx: &mut Context<'_>) {
    for inventory in cx.verdicts() {
        cx.client = Some(inventory.session.client);
        inventory
            .overview()
            .faults
            .iter()
            .filter(|it| it.kind == FaultKind::SettingIgnored)
            .for_each(|it| cx.report_fault(it));
    }
}
