use super::{Check, Context, Level, Over, Rule, Trigger};
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients::claude::settings::EXCLUDES;
use crate::edit::Fix;
use crate::files::File;
use crate::load::{Harness, Role, Severity, SkipKind};
use crate::text::escape::{double_quoted, quoted};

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
    checks: &[Check::Unit(Over::Clients, check), Check::Project(Trigger::Verdicts, check_plugins)],
};

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let harness = inventory.session.harness;
    if let Some(skip) = slot.unit.skip.as_ref().filter(|skip| skip.kind == SkipKind::Void) {
        let subject = if harness == Harness::Claude {
            "Claude Code ignores this whole file"
        } else {
            "Codex refuses to start with this file"
        };
        cx.report(skip.place.clone(), subject, format!(": {}", skip.why));
        return;
    }
    let Some(file) =
        slot.unit.file.as_ref().filter(|_| slot.entry.role == Role::Settings && harness == Harness::Claude)
    else {
        return;
    };
    for item in file.doc.json().unwrap_or_default().items_of(EXCLUDES) {
        let Some(pattern) = item.as_str().filter(|pattern| !can_match_absolute(pattern)) else { continue };
        let prefixed = double_quoted(&format!("**/{}", pattern.trim_start_matches("./")));
        let fix = (!pattern.starts_with(['~', '!']) && !pattern.starts_with("../"))
            .then(|| Fix::replace("Prefix the pattern with **/", file.at(item.span), prefixed));
        let rest = " excludes nothing: Claude Code matches it against absolute paths, so the files still load";
        cx.report(file.at(item.span), format!("the pattern {}", quoted(pattern)), rest).offer(fix);
    }
}

fn check_plugins(cx: &mut Context<'_>) {
    let inventory = cx.analysis.observed(Harness::Claude);
    for (path, why) in inventory.overview().problems.iter().filter(|(path, _)| path.parent().name() == ".claude-plugin")
    {
        let file = cx.reader.open(path).unwrap_or_else(|| File::absent(path));
        let place = file.doc.json().err().map_or_else(|| file.first_line(), |error| file.at_error(&error));
        cx.report(place, "Claude Code loads no plugin through this file", format!(": {why}"));
    }
}

fn can_match_absolute(pattern: &str) -> bool {
    pattern.is_empty()
        || pattern.starts_with(['/', '{'])
        || pattern.starts_with("**")
        || pattern.as_bytes().get(1) == Some(&b':')
}
