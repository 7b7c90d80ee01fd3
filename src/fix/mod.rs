//! Turns findings into edits that are safe to apply. Nothing here writes.

pub(crate) mod accept;
pub(crate) mod leak;
mod relink;

use crate::analysis::Analysis;
use crate::edit::{Edit, Fix};
use crate::files::Target;
use crate::rules::accept_unused;
use crate::rules::finding::Finding;
use crate::text::RelPath;

/// The fixes for a finding, but for its acceptance. None overwrites a file or edits a generated one.
pub(crate) fn offered(analysis: &Analysis, finding: &Finding) -> Vec<Fix> {
    let mut fixes = finding.fixes.clone();
    fixes.extend(leak::fixes(analysis, finding));
    if finding.rule.code == accept_unused::RULE.code {
        fixes.extend(accept_unused::removal(&finding.place));
    }
    if analysis.config.is_generated(&finding.place.file) {
        return Vec::new();
    }
    fixes.into_iter().filter(|fix| is_safe(analysis, fix)).filter_map(|fix| relink::keep_links(analysis, fix)).collect()
}

fn is_safe(analysis: &Analysis, fix: &Fix) -> bool {
    let mut reader = analysis.files.reader();
    let mut taken: Vec<&RelPath> = Vec::new();
    fix.edits.iter().all(|edit| {
        let (from, to) = match edit {
            Edit::Replace(place, _) => {
                return !analysis.config.is_generated(&place.file) && place.file.doc.fault.is_none();
            }
            Edit::Create(path, _) => (None, path),
            Edit::Move { from, to } => (Some(from), to),
        };
        let is_blocked =
            |step: &str| !matches!(reader.resolve(&RelPath::new(step)), Target::Folder(_) | Target::Missing);
        let is_free = !to.lineage().any(is_blocked) && reader.resolve(to) == Target::Missing && !taken.contains(&to);
        taken.push(to);
        // A relative symlink would lead elsewhere from its new place.
        is_free && from.is_none_or(|from| reader.link_target(from).is_none())
    })
}
