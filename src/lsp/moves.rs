//! The steps by which an editor makes a move, and the record of those that it was offered.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::view::EditorView;
use crate::files::{EntryKind, File, Files, Target};
use crate::fix::Edit;
use crate::text::RelPath;

/// A larger folder moves in one piece.
const MOST_FILES: usize = 200;
const MOST_REMEMBERED: usize = 32;

#[derive(Default)]
pub(super) struct Steps {
    /// The folders that must be made first, for an editor that would not.
    pub(super) missing: BTreeSet<RelPath>,
    pub(super) renames: Vec<(RelPath, RelPath)>,
    /// The folders that hold nothing afterwards, each before the one above it.
    pub(super) emptied: Vec<RelPath>,
}

impl Steps {
    pub(super) fn of(view: &EditorView<'_>, edits: &[Edit]) -> Steps {
        let moves =
            edits.iter().filter_map(|it| if let Edit::Move { from, to } = it { Some((from, to)) } else { None });
        let mut steps = Steps::default();
        for (from, to) in moves {
            let files = &view.analysis.files;
            if view.editor.moves_file_by_file() && files.expand(from, usize::MAX).len() <= MOST_FILES {
                steps.add_each_file(files, from, to);
            } else {
                steps.renames.push((from.clone(), to.clone()));
            }
        }
        if view.editor.moves_only_into_folders() {
            let folders = steps.renames.iter().map(|(_, to)| to.parent());
            steps.missing = folders.filter(|it| !view.analysis.files.reader().resolve(it).exists()).collect();
        }
        if view.editor.removes_folders() {
            steps.find_emptied(view, edits);
        }
        steps
    }

    /// What is ignored, linked or empty moves as it is.
    fn add_each_file(&mut self, files: &Files, from: &RelPath, to: &RelPath) {
        let is_folder = files.reader().resolve(from) == Target::Folder(from.clone()) && files.is_entered(from);
        let listing = if is_folder { files.folder(from) } else { Arc::default() };
        // An editor may refuse to move a link that leads nowhere for a moment.
        if listing.entries().next().is_none() || listing.entries().any(|(_, kind)| kind == EntryKind::Link) {
            return self.renames.push((from.clone(), to.clone()));
        }
        for (name, _) in listing.entries() {
            self.add_each_file(files, &from.join(name), &to.join(name));
        }
    }

    fn find_emptied(&mut self, view: &EditorView<'_>, edits: &[Edit]) {
        let files = &view.analysis.files;
        let created = edits.iter().filter_map(|it| if let Edit::Create(path, _) = it { Some(path) } else { None });
        let arrivals = self.renames.iter().map(|(_, to)| to).chain(created).chain([&view.analysis.layout.start]);
        let kept: BTreeSet<&str> = arrivals.flat_map(RelPath::lineage).collect();
        let mut gone: BTreeSet<RelPath> = self.renames.iter().map(|(from, _)| from.clone()).collect();
        let above: BTreeSet<RelPath> =
            gone.iter().flat_map(|it| it.lineage().rev().skip(1)).map(RelPath::new).collect();
        for folder in
            above.into_iter().rev().filter(|it| !kept.contains(it.as_str()) && !gone.contains(it)).collect::<Vec<_>>()
        {
            let is_real = files.reader().resolve(&folder) == Target::Folder(folder.clone());
            if is_real && files.folder(&folder).entries().all(|(name, _)| gone.contains(&folder.join(name))) {
                gone.insert(folder.clone());
                self.emptied.push(folder);
            }
        }
    }
}

/// An editor that applies one of our edits asks `willRenameFiles` for its renames too, when the text has already changed.
#[derive(Default)]
pub(super) struct Offered(Mutex<VecDeque<Offer>>);

struct Offer {
    renames: Vec<(RelPath, RelPath)>,
    /// One of the files whose text it changes, as it was. Never a script, of whose changes editors do not tell.
    witness: Option<File>,
}

impl Offered {
    pub(super) fn note(&self, Steps { renames, .. }: Steps, edits: &[Edit]) {
        if renames.is_empty() {
            return;
        }
        let mut edited =
            edits.iter().filter_map(|it| if let Edit::Replace(place, _) = it { Some(&place.file) } else { None });
        let witness = edited.find(|it| matches!(it.path.extension(), Some("md" | "mdc" | "toml" | "json" | "jsonc")));
        let mut offers = self.offers();
        offers.retain(|offer| offer.renames != renames);
        offers.push_front(Offer { renames, witness: witness.cloned() });
        offers.truncate(MOST_REMEMBERED);
    }

    /// Whether this rename is a step of an edit that the editor is applying.
    pub(super) fn is_under_way(&self, files: &Files, from: &RelPath, to: &RelPath) -> bool {
        let offers = self.offers();
        let offer = offers.iter().find(|offer| offer.renames.iter().any(|(old, new)| (old, new) == (from, to)));
        let has_changed = |old: &File| {
            let now =
                if old.doc.is_whole() { files.reader().open(&old.real) } else { files.reader().open_head(&old.real) };
            now.is_none_or(|now| now.text() != old.text())
        };
        offer.is_some_and(|offer| offer.witness.as_ref().is_none_or(has_changed))
    }

    fn offers(&self) -> MutexGuard<'_, VecDeque<Offer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
