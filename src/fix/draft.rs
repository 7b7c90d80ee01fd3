//! What a repository holds after some fixes, worked out in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use similar::{Algorithm, DiffTag};

use super::{Edit, Fix};
use crate::files::{Document, File, Files, Trial};
use crate::text::{RelPath, Span, edited};

/// Fixes laid one over the other. Each is made for the repository as those before it leave it.
#[derive(Clone, Default)]
pub(crate) struct Draft {
    /// By the real path that each file has in the end.
    pub(crate) texts: BTreeMap<RelPath, Rewrite>,
    /// Of files and folders that are on the disk, in order.
    pub(crate) moves: Vec<(RelPath, RelPath)>,
    /// The path on the disk of each file that moves, by its last one.
    origins: BTreeMap<RelPath, RelPath>,
    pub(super) trial: Trial,
}

#[derive(Clone)]
pub(crate) struct Rewrite {
    /// As it was read from the disk. `None` for a new file.
    pub(crate) old: Option<File>,
    /// With the byte order mark, if the old file has one.
    pub(crate) text: Arc<str>,
}

impl Draft {
    pub(crate) fn of_new_file(path: &RelPath, text: String) -> Draft {
        let mut draft = Draft::default();
        draft.write(path, None, text);
        draft
    }

    /// `files` must have this draft laid over them.
    pub(super) fn add(&mut self, fix: &Fix, files: &Files) {
        let mut by_file: BTreeMap<&RelPath, Vec<(Span, &str)>> = BTreeMap::new();
        for edit in &fix.edits {
            match edit {
                Edit::Replace(place, text) => by_file.entry(&place.file.real).or_default().push((place.span, text)),
                Edit::Create(path, text) => self.write(path, None, text.clone()),
                Edit::Move { .. } => {}
            }
        }
        for (real, edits) in by_file {
            // The inventory may hold only the head of a file.
            let Some(file) = files.reader().open(real) else { continue };
            let text = edited(file.text(), edits);
            let (text, on_disk) = (file.doc.mark().to_owned() + &text, self.origins.get(real).unwrap_or(real).clone());
            self.write(real, Some(File { real: on_disk, ..file }), text);
        }
        self.add_moves(fix, files);
    }

    fn write(&mut self, path: &RelPath, old: Option<File>, text: String) {
        let old = self.texts.remove(path).map_or(old, |earlier| earlier.old);
        self.texts.insert(path.clone(), Rewrite { old, text: text.as_str().into() });
        let size = text.len();
        self.trial.insert(path.clone(), Some(Arc::new(Document::from_bytes(text.into(), size))));
    }

    fn add_moves(&mut self, fix: &Fix, files: &Files) {
        let moves: Vec<_> = fix.moves().map(|(from, to)| (from.clone(), to.clone())).collect();
        let mut inside: Vec<RelPath> = moves.iter().flat_map(|(from, _)| files.expand(from, usize::MAX)).collect();
        inside.sort();
        inside.dedup();
        let is_new = |path: &RelPath| self.texts.get(path).is_some_and(|it| it.old.is_none());
        let on_disk: Vec<_> = moves.iter().filter(|(from, _)| !is_new(from)).cloned().collect();
        self.moves.extend(on_disk);
        let mut arrivals = Vec::new();
        for path in inside {
            let to = fix.moved(&path);
            let text = self.texts.remove(&path);
            if text.as_ref().is_none_or(|it| it.old.is_some()) {
                let origin = self.origins.remove(&path).unwrap_or_else(|| path.clone());
                self.origins.insert(to.clone(), origin);
            }
            self.texts.extend(text.map(|text| (to.clone(), text)));
            let document = self.trial.remove(&path).flatten().or_else(|| Some(files.reader().open(&path)?.doc));
            arrivals.push((to, document));
        }
        self.trial.extend(moves.into_iter().map(|(from, _)| (from, None)));
        self.trial.extend(arrivals);
    }

    /// The same as edits of the files as they are now, which touch only the lines that change.
    pub(crate) fn edits(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (path, Rewrite { old, text }) in &self.texts {
            let Some(old) = old else {
                edits.push(Edit::Create(path.clone(), text.to_string()));
                continue;
            };
            let old = File { path: old.real.clone(), ..old.clone() };
            let new = text.strip_prefix(old.doc.mark()).unwrap_or(text);
            edits.extend(differences(old.text(), new).map(|(span, lines)| Edit::Replace(old.at(span), lines)));
        }
        edits.extend(self.moves.iter().cloned().map(|(from, to)| Edit::Move { from, to }));
        edits
    }

    /// Each file that changes: its path on the disk if it has one, and its last path.
    pub(crate) fn changed(&self) -> BTreeMap<&RelPath, Option<&RelPath>> {
        let written = self.texts.iter().map(|(path, it)| (path, it.old.as_ref().map(|old| &old.real)));
        self.origins.iter().map(|(path, origin)| (path, Some(origin))).chain(written).collect()
    }
}

/// Each run of lines of `old` that differs, and what stands there in `new`.
fn differences<'a>(old: &'a str, new: &'a str) -> impl Iterator<Item = (Span, String)> + 'a {
    let [before, after]: [Vec<&str>; 2] = [old, new].map(|text| text.split_inclusive('\n').collect());
    let mut end = 0;
    similar::capture_diff_slices(Algorithm::Myers, &before, &after).into_iter().filter_map(move |change| {
        let span = Span::sized(end, before[change.old_range()].iter().map(|line| line.len()).sum());
        end = span.end;
        (change.tag() != DiffTag::Equal).then(|| (span, after[change.new_range()].concat()))
    })
}
