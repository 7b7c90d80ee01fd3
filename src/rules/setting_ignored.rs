use super::passed::Passed;
use super::{Check, Context, Level, Rule};
use crate::config::lint::Severity;
use crate::load::{FaultKind, Repair, Skip, SkipKind};

pub(super) static RULE: Rule = Rule {
    code: "EX105",
    name: "setting-ignored",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A settings or plugin file that the client discards or that stops it, or a setting that does nothing.",
    why: "A comment, a trailing comma or one bad value makes Claude Code ignore the whole file, permissions \
        included, and makes Codex refuse to start. A key that is misspelt or in the wrong table has no effect; one that \
        resembles no known key is left alone. `claudeMdExcludes` is matched against the absolute paths of files.",
    example: "{ \"claudeMdExcludes\": [\"legacy/CLAUDE.md\"] }",
    remedy: "Mend what the message names. Write strict JSON, and start a pattern with `**/`.",
    checks: &[Check::Faults(FaultKind::SettingIgnored), Check::Project(check_files)],
};

fn check_files(cx: &mut Context<'_>) {
    for passed in Passed::skipped(cx, |kind| matches!(kind, SkipKind::Void | SkipKind::Stops)) {
        let Some(skip) = passed.skip() else { continue };
        let outcome =
            if skip.kind == SkipKind::Stops { "refuses to start with this file" } else { "ignores this whole file" };
        let repair =
            passed.inventory.loader().repair(&passed.slot.entry, skip, &mut cx.reader).or_else(|| without_comma(skip));
        cx.client = Some(passed.inventory.session.client);
        cx.report(skip.place.clone(), format!("{} {outcome}", passed.title()), format!(": {}", skip.why)).offer(repair);
    }
}

fn without_comma(skip: &Skip) -> Option<Repair> {
    let is_trailing = skip.why.contains("trailing comma") && skip.place.text() == ",";
    is_trailing.then(|| Repair::replace("Remove the comma", skip.place.clone(), ""))
}
