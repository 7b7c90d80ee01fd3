use super::passed::{Group, Passed};
use super::{Check, Context, Level, Rule, Trigger};
use crate::edit::Fix;
use crate::files::EntryKind;
use crate::load::{Severity, SkipKind};
use crate::text::Span;

pub(super) static RULE: Rule = Rule {
    code: "EX103",
    name: "link-broken",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A symlink that dangles where an artifact belongs, or one that was checked out as text.",
    why: "A dangling link loads nothing. Where Git cannot make links it writes the target's name into a file, \
        and that name is all that the model gets.",
    example: "# CLAUDE.md, in a Windows checkout\nAGENTS.md",
    remedy: "Point the link at a file that exists. For CLAUDE.md, an import (`@AGENTS.md`) works on every system.",
    checks: &[Check::Project(Trigger::Verdicts, check)],
};

fn check(cx: &mut Context<'_>) {
    let broken: Vec<Passed<'_>> = Passed::all(cx).collect();
    let mut dangling = Vec::new();
    let mut as_text = Vec::new();
    for passed in broken {
        if passed.slot.unit.link_as_text.is_some() {
            as_text.push(passed);
        } else if passed.skip().is_some_and(|skip| skip.kind == SkipKind::Dangling) && !awaits_ignored_file(cx, &passed)
        {
            dangling.push(passed);
        }
    }
    for group in Group::form(dangling.into_iter(), 2, |_| String::new()) {
        let first = &group.members[0];
        let Some(skip) = first.skip() else { continue };
        cx.report(
            skip.place.clone(),
            "this link dangles",
            format!(", so {} loads nothing: {}", first.harness.title(), skip.why),
        );
        group.count_others(cx, "link");
    }
    for group in Group::form(as_text.into_iter(), 2, |_| String::new()) {
        let first = &group.members[0];
        let Some((file, target)) = first.slot.unit.file.as_ref().zip(first.slot.unit.link_as_text.as_ref()) else {
            continue;
        };
        let place = file.at(Span::new(0, file.text().len()).trimmed(file.text()));
        let import = format!("@{}", place.text().replace(' ', "\\ "));
        let can_import = file.path.name().starts_with("CLAUDE") && group.members.len() == 1;
        let fix = can_import.then(|| Fix::replace(format!("Import it with {import}"), place.clone(), import));
        let rest = format!(
            ": it holds only the path of {}, and {} never gets that text",
            cx.show(target),
            first.harness.title()
        );
        cx.report(place, "this looks like a symlink checked out as text", rest).offer(fix);
        group.count_others(cx, "link");
    }
}

/// A link to something that a build or an install makes dangles only until then.
fn awaits_ignored_file(cx: &mut Context<'_>, passed: &Passed<'_>) -> bool {
    let written = cx.reader.link_target(passed.path());
    let target =
        written.and_then(|written| passed.path().parent().resolve(written.to_str().filter(|it| !it.starts_with('/'))?));
    target.is_some_and(|target| cx.analysis.files.is_ignored(&target, EntryKind::Folder))
}
