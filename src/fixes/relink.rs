//! Keeps links and imports working when a fix moves a file.

use std::collections::BTreeMap;

use crate::analysis::Analysis;
use crate::edit::{Edit, Fix};
use crate::files::File;
use crate::session::{Harness, Named};
use crate::text::{RelPath, Span};

/// Adds an edit for each path that leads into or out of what moves. `None` if one cannot be rewritten.
pub(super) fn keep_links(analysis: &Analysis, mut fix: Fix) -> Option<Fix> {
    let moves =
        fix.edits.iter().filter_map(|edit| if let Edit::Move { from, to } = edit { Some((from, to)) } else { None });
    let moves: Vec<(&RelPath, &RelPath)> = moves.collect();
    if moves.is_empty() {
        return Some(fix);
    }
    let moved = |path: &RelPath| {
        moves.iter().fold(path.clone(), |path, (from, to)| path.below(from).map_or(path.clone(), |rest| to.join(rest)))
    };
    let slots = Harness::ALL.iter().flat_map(|harness| analysis.observed(*harness).slots());
    let files = slots.flat_map(|slot| {
        slot.unit.file.iter().chain(slot.unit.artifacts().iter().flat_map(|it| &it.imports).map(|it| &it.excerpt.file))
    });
    let files: BTreeMap<&RelPath, &File> =
        files.filter(|file| file.path.extension() == Some("md")).map(|file| (&file.real, file)).collect();

    let mut reader = analysis.files.reader();
    let mut edits = Vec::new();
    for file in files.into_values() {
        let outline = file.doc.outline();
        let links =
            outline.links.iter().filter_map(|link| Some((link.local_path()?, link.written_path(), link.span, "%20")));
        let imports = outline.imports.iter().map(|it| (it.target.clone(), it.span.of(file.text()), it.span, "\\ "));
        for (path, written, span, space) in links.chain(imports).filter(|(path, ..)| !path.starts_with(['/', '~'])) {
            let Some(target) = file.real.parent().resolve(&path) else { continue };
            let (new_folder, new_target) = (moved(&file.real).parent(), moved(&target));
            if new_folder.resolve(&path).as_ref() == Some(&new_target) || !reader.exists(&target) {
                continue;
            }
            let span = Span::sized(span.start, written.len());
            (span.of(file.text()) == written && !analysis.config.is_generated(file)).then_some(())?;
            let rewritten = new_target.relative_to(&new_folder).replace(' ', space);
            edits.push(Edit::Replace(File { path: file.real.clone(), ..file.clone() }.at(span), rewritten));
        }
    }
    // Text first, while each file still has its old name.
    fix.edits.splice(0..0, edits);
    Some(fix)
}
