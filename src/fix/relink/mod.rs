//! What names a file must follow it. Every move and rename gets those edits from here.
//!
//! `texts` says which files are searched. `written` and `calls` find the paths and the names in one, and `pointer` and
//! `callable` say what each stands for.

mod accepted;
pub(crate) mod callable;
mod calls;
pub(crate) mod pointer;
mod texts;
mod written;

use std::collections::{BTreeMap, BTreeSet};

use self::callable::Callables;
use self::pointer::Rewritten;
use self::texts::Search;
use crate::analysis::Analysis;
use crate::analysis::inventory::Inventory;
use crate::files::{File, Place};
use crate::fix::{Edit, Fix};
use crate::load::Artifact;
use crate::text::{RelPath, Span};

/// A fix with the edits that its moves call for.
pub(crate) struct Followed {
    pub(crate) fix: Fix,
    /// What would have to change too, but lies in a generated file or has no way to write the new path.
    pub(crate) stuck: Vec<Place>,
}

/// `None` if something would be left behind.
pub(super) fn keep_links(analysis: &Analysis, fix: Fix) -> Option<Fix> {
    if fix.moves().next().is_none() {
        return Some(fix);
    }
    if dangling(analysis, &fix).is_some() {
        return None;
    }
    let Followed { fix, stuck } = follow(analysis, fix);
    stuck.is_empty().then_some(fix)
}

/// Adds an edit for each path that leads into or out of what moves, and for each use of a name that changes with it.
pub(crate) fn follow(analysis: &Analysis, mut fix: Fix) -> Followed {
    let (mut wanted, mut stuck) = (Vec::new(), Vec::new());
    let search = Search::new(fix.moves().map(|(from, _)| from.name()));
    for text in texts::all(analysis, &search, |real| fix.moved(real) != *real) {
        let is_moved = fix.moved(&text.file.real) != text.file.real;
        for pointer in pointer::all_in(analysis, &text, |written| is_moved || search.finds(written)) {
            match pointer.after(analysis, &fix) {
                Rewritten::Same => {}
                Rewritten::To(place, path) => wanted.push((place, path)),
                Rewritten::Stuck => stuck.push(pointer.place),
            }
        }
    }
    let is_command = |path: &RelPath| path.segments().any(|name| name.starts_with("command"));
    if fix.moves().any(|(from, to)| from.name() != to.name() || is_command(from)) {
        wanted.extend(Callables::new(analysis).renamed_by(&fix));
    }
    wanted.extend(accepted::quotations(analysis, &wanted));
    wanted.extend(accepted::rule_names(analysis, &fix));

    let (edits, moves): (Vec<Edit>, Vec<Edit>) = fix.edits.into_iter().partition(|it| matches!(it, Edit::Replace(..)));
    let own =
        edits.into_iter().filter_map(|it| if let Edit::Replace(place, new) = it { Some((place, new)) } else { None });
    let (kept, fixed): (Vec<_>, Vec<_>) =
        apart(own.chain(wanted)).into_iter().partition(|(place, _)| is_editable(analysis, &place.file));
    stuck.extend(fixed.into_iter().map(|(place, _)| place));
    // Text first, while each file still has its old name.
    fix.edits = kept.into_iter().map(|(place, new)| Edit::Replace(place, new)).chain(moves).collect();
    Followed { fix, stuck }
}

fn is_editable(analysis: &Analysis, file: &File) -> bool {
    !analysis.config.is_generated(file) && file.doc.fault.is_none()
}

/// Of two edits to the same text, the first.
fn apart(edits: impl Iterator<Item = (Place, String)>) -> Vec<(Place, String)> {
    let mut taken: BTreeMap<RelPath, BTreeSet<Span>> = BTreeMap::new();
    let is_free = |(place, _): &(Place, String)| {
        let spans = taken.entry(place.file.real.clone()).or_default();
        let before = spans.range(..Span::at(place.span.end)).next_back();
        before.is_none_or(|other| other.end <= place.span.start) && spans.insert(place.span)
    };
    edits.filter(is_free).collect()
}

/// A symlink through which a client loads a file, and which would stay behind when its target moves.
pub(crate) fn dangling(analysis: &Analysis, fix: &Fix) -> Option<RelPath> {
    fix.moves().next()?;
    let slots = analysis.observed().flat_map(Inventory::slots);
    let files =
        slots.flat_map(|slot| slot.unit.file.iter().chain(slot.unit.artifacts().iter().flat_map(Artifact::files)));
    let moves = |path: &RelPath| fix.moved(path) != *path;
    let linked = files.filter(|file| moves(&file.real) && !moves(&file.path));
    linked.flat_map(|file| file.path.lineage().map(RelPath::new)).find(|step| {
        let mut reader = analysis.files.reader();
        reader.link_target(step).is_some() && reader.resolve(step).real().is_some_and(|real| moves(&real))
    })
}

/// A path with the links above its last name followed. It need not exist.
pub(crate) fn in_real_folder(analysis: &Analysis, path: &RelPath) -> RelPath {
    let mut folders = path.lineage().rev().skip(1).map(RelPath::new);
    let real = folders.find_map(|it| Some(analysis.files.reader().resolve(&it).real()?.join(path.below(&it)?)));
    real.unwrap_or_else(|| path.clone())
}
