use super::passed::{Group, Passed};
use super::{Check, Context, Level, Rule};
use crate::clients;
use crate::config::lint::Severity;
use crate::files::EntryKind;
use crate::load::{Repair, SkipKind, Unit};
use crate::syntax::markdown::import_of;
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
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    let (as_text, mut dangling): (Vec<_>, Vec<_>) =
        Passed::all(cx).into_iter().partition(|passed| passed.slot.unit.link_as_text.is_some());
    dangling.retain(|it| it.skip().is_some_and(|skip| skip.kind == SkipKind::Dangling) && !awaits_ignored_file(cx, it));
    for group in Group::form(dangling, 2, |_| "") {
        let first = &group.members[0];
        let Some(skip) = first.skip() else { continue };
        let rest = format!(", so {} loads nothing: {}", first.title(), skip.why);
        group.report(cx, "link", skip.place.clone(), "this link dangles", &rest);
    }
    for group in Group::form(as_text, 2, |_| "") {
        let first = &group.members[0];
        let Unit { file: Some(file), link_as_text: Some(target), .. } = &first.slot.unit else { continue };
        let place = file.at(Span::new(0, file.text().len()).trimmed(file.text()));
        let can_import =
            clients::all_follow_imports(&cx.config().clients, file.path.name()) && group.members.len() == 1;
        let written = if can_import { import_of(place.text().trim_start_matches("./")) } else { None };
        let repair =
            written.map(|it| Repair::replace(format!("Import it with @{it}"), place.clone(), format!("@{it}")));
        let rest =
            format!(": it holds only the path of {}, and {} never gets that text", cx.show(target), first.title());
        group.report(cx, "link", place, "this looks like a symlink checked out as text", &rest).offer(repair);
    }
}

/// A link to something that a build, an install or a full checkout makes dangles only until then.
fn awaits_ignored_file(cx: &mut Context<'_>, passed: &Passed<'_>) -> bool {
    let written = cx.reader.link_target(passed.path());
    let target =
        written.and_then(|written| passed.path().parent().resolve(written.to_str().filter(|it| !it.starts_with('/'))?));
    target.is_some_and(|target| cx.is_ignored(&target, EntryKind::Folder)) || cx.reader.is_left_out(passed.path())
}
