//! Keeps links and imports working when a fix moves a file.

use std::collections::BTreeMap;

use crate::analysis::Analysis;
use crate::analysis::inventory::Inventory;
use crate::files::File;
use crate::fix::{Edit, Fix};
use crate::load::Artifact;
use crate::syntax::markdown;
use crate::text::{RelPath, Span, escape};

/// Adds an edit for each path that leads into or out of what moves. `None` if one cannot be rewritten.
pub(super) fn keep_links(analysis: &Analysis, mut fix: Fix) -> Option<Fix> {
    if fix.moves().next().is_none() {
        return Some(fix);
    }
    let moved = |path: &RelPath| fix.moved(path);
    let slots = analysis.observed().flat_map(Inventory::slots);
    let files =
        slots.flat_map(|slot| slot.unit.file.iter().chain(slot.unit.artifacts().iter().flat_map(Artifact::files)));
    let mut files: Vec<File> = files.cloned().collect();
    // A symlink that stays behind would dangle.
    if files.iter().any(|file| moved(&file.real) != file.real && moved(&file.path) == file.path) {
        return None;
    }
    let mut reader = analysis.files.reader();
    let inside = fix.moves().flat_map(|(from, _)| analysis.files.expand(from, usize::MAX));
    files.extend(inside.filter(|path| path.extension() == Some("md")).filter_map(|path| reader.open(&path)));
    let files: BTreeMap<&RelPath, &File> =
        files.iter().filter(|file| file.path.extension() == Some("md")).map(|file| (&file.real, file)).collect();
    let mut edits = Vec::new();
    for file in files.into_values() {
        let outline = file.doc.outline();
        let links =
            outline.links.iter().filter_map(|link| Some((link.local_path()?, Some(link.written_path()), link.span)));
        let imports = outline.imports.iter().map(|it| (it.target.clone(), None, it.span));
        for (path, written, span) in links.chain(imports).filter(|(path, ..)| !path.starts_with(['/', '~'])) {
            let Some(target) = file.real.parent().resolve(&path) else { continue };
            let (new_folder, new_target) = (moved(&file.real).parent(), moved(&target));
            if new_folder.resolve(&path).as_ref() == Some(&new_target) || !reader.exists(&target) {
                continue;
            }
            // Of a skill, the inventory may hold only the head.
            let file = reader.open(&file.real).filter(|file| !analysis.config.is_generated(file))?;
            let span = written.map_or(span, |written| Span::sized(span.start, written.len()));
            if written.is_some_and(|written| span.of(file.text()) != written) {
                return None;
            }
            let path = new_target.relative_to(&new_folder);
            let rewritten = if written.is_some() { escape::link(&path) } else { markdown::import_of(&path)? };
            edits.push(Edit::Replace(file.at(span), rewritten));
        }
    }
    // Text first, while each file still has its old name.
    fix.edits.splice(0..0, edits);
    Some(fix)
}
