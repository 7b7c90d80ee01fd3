use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients;
use crate::config::lint::Severity;
use crate::files::{File, Place, ReadError};
use crate::load::{Loss, MAX_IMPORTS, Model, SkipKind};
use crate::syntax::gate::MAX_PATTERNS;
use crate::text::RelPath;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "EX002",
    name: "input-over-limit",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "An artifact, import or folder that is past a limit, or cannot be read.",
    why: "A client skips a file that is too large, and garbles one that is not UTF-8. Neither says so, and \
        the figures here leave such a file out.",
    example: "CLAUDE.md, saved as UTF-16 by a Windows shell",
    remedy: "Save the file as UTF-8, split it, or list it under `exclude`.",
    checks: &[Check::Unit(Over::Clients, check), Check::Unit(Over::Model, check), Check::Project(check_walk)],
};

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let (unit, client) = (&slot.unit, inventory.session.client.title);
    let report = |cx: &mut Context<'_>, place: Place, why: &str| {
        let is_clients = inventory.session.model == Model::Observed
            && matches!(place.file.doc.fault, None | Some(ReadError::TooLarge { .. }))
            && place.file.doc.size > 0
            && place.path().extension() == Some("md");
        let outcome = if is_clients { format!("; {client} skips it") } else { String::new() };
        cx.report(place, "the file cannot be read", format!(": {why}{outcome}"));
    };
    if let Some(skip) = unit.skip.as_ref().filter(|skip| skip.kind == SkipKind::Unreadable) {
        return report(cx, skip.place.clone(), &skip.why);
    }
    let Some(file) = &unit.file else { return };
    if let Some(fault) = unit.artifacts().iter().find_map(|artifact| artifact.unread.as_ref()) {
        return report(cx, file.first_line(), &fault.to_string());
    }
    let frontmatter =
        if clients::is_markdown(&file.path) { file.doc.frontmatter(inventory.session.dialect(file)) } else { None };
    if let Some(error) = frontmatter.and_then(|it| it.keys.as_ref().err()).filter(|error| error.over_limit) {
        cx.report(file.first_line(), "the frontmatter cannot be read", format!(": {}", error.message));
    }
    for artifact in
        unit.artifacts().iter().filter(|artifact| artifact.gate.as_ref().is_some_and(|gate| gate.compile().is_none()))
    {
        let place = artifact.decided_at.as_deref().cloned().unwrap_or_else(|| artifact.place());
        cx.report(
            place,
            "the gate cannot be read",
            format!(": it has more than {MAX_PATTERNS} patterns once its braces expand"),
        );
    }
    for lost in &unit.lost_imports {
        let why = match &lost.loss {
            Loss::Skipped { size, limit, .. } => {
                format!("{}; {client} skips it", ReadError::TooLarge { size: *size, limit: *limit })
            }
            Loss::Unreadable(_, fault) => fault.to_string(),
            Loss::TooMany => format!("only the first {MAX_IMPORTS} imports of a file are followed"),
            _ => continue,
        };
        cx.report(
            lost.directive.clone(),
            format!("import {} cannot be read", quoted(&lost.written)),
            format!(": {why}"),
        );
    }
}

fn check_walk(cx: &mut Context<'_>) {
    let (git, walk) = (RelPath::new(".git"), cx.walk());
    for (path, why) in walk.faults.iter().map(|(path, why)| (path, why)).chain(cx.git_fault().map(|why| (&git, why))) {
        cx.report(File::absent(path).first_line(), "it cannot be read", format!(": {why}"));
    }
}
