use std::collections::BTreeMap;

use super::shared::is_folder_gone;
use super::{Check, Context, Level, Rule};
use crate::config::areas::PathClaim;
use crate::config::lint::Severity;
use crate::files::EntryKind;
use crate::text::RelPath;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "EX503",
    name: "claim-dead",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "An area's claim on a folder that does not exist.",
    why: "The folder has moved or is misspelt, so what lies in it has no area, or the wrong one. Exceptions, and \
        folders that Git ignores or that this checkout leaves out, are left alone.",
    example: r#"[[exposure.areas]]
name = "billing"
paths = ["services/billing"]   # now services/payments"#,
    remedy: "Correct or remove the claim, or accept the finding if the folder is still to come.",
    checks: &[Check::Project(check)],
};

/// The sorted names in each folder that a prefix was sought in.
type Listings = BTreeMap<RelPath, Vec<String>>;

fn check(cx: &mut Context<'_>) {
    let Some(map) = &cx.config().map else { return };
    let mut listings = Listings::new();
    for area in &map.areas {
        for claim in area.claims.iter().filter(|it| !it.value.is_exception() && !it.value.stem().is_empty()) {
            if is_dead(cx, &claim.value, &mut listings) {
                let subject = format!("the claim {}", quoted(&claim.value.written));
                let rest =
                    format!(" of area {} names no folder, so the area owns nothing there", quoted(&area.name.value));
                cx.report(claim.place.unquoted(), subject, rest);
            }
        }
    }
}

fn is_dead(cx: &mut Context<'_>, claim: &PathClaim, listings: &mut Listings) -> bool {
    let root = &cx.layout.root;
    if !claim.is_prefix() {
        return is_folder_gone(cx, &root.join(claim.stem()));
    }
    let (parent, start) = claim.stem().rsplit_once('/').unwrap_or(("", claim.stem()));
    let parent = root.join(parent);
    let names = listings.entry(parent.clone()).or_insert_with(|| cx.subfolders(&parent));
    let next = names.get(names.partition_point(|name| name.as_str() < start));
    // A sparse checkout can only be asked about whole names.
    !next.is_some_and(|name| name.starts_with(start))
        && !cx.is_sparse()
        && is_folder_gone(cx, &parent.join(&format!("{start}x")))
        && (start.is_empty() || !cx.is_ignored(&parent.join(start), EntryKind::Folder))
}
