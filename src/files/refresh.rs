//! Brings the caches up to date with the disk and the editor, and says what changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use super::checkout::GIT;
use super::folder::IGNORE_FILE;
use super::{Document, Extent, Files, Folder, Stamp};
use crate::text::RelPath;

/// Something on the disk that may differ from what we hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Dirty {
    /// A file, or a folder with all below it.
    Path(RelPath),
    /// Only the names in a folder.
    Listing(RelPath),
    /// Git's index or `HEAD`, or an ignore file outside the working tree.
    Git,
}

#[derive(Debug, Default)]
pub(crate) struct Changes {
    /// Each stands for all below it too.
    pub(crate) paths: BTreeSet<RelPath>,
    /// A name appeared, went or changed its kind.
    pub(crate) structure: bool,
    /// No earlier result can be trusted.
    pub(crate) everything: bool,
}

pub(crate) type Trial = BTreeMap<RelPath, Option<Arc<Document>>>;

/// What was read since a watcher last asked, so that it can watch there and look for writes that it missed.
#[derive(Default)]
pub(crate) struct Journal {
    pub(crate) listed: Vec<RelPath>,
    /// When the first of `listed` was read.
    pub(crate) since: Option<SystemTime>,
    pub(crate) read: Vec<(RelPath, Stamp)>,
    /// Git's own files whose change can alter an answer.
    pub(crate) git_files: Vec<PathBuf>,
}

impl Journal {
    pub(super) fn note_listing(&mut self, folder: &RelPath) {
        self.since.get_or_insert_with(SystemTime::now);
        self.listed.push(folder.clone());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.read.is_empty() && self.git_files.is_empty()
    }
}

impl Files {
    pub(crate) fn take_journal(&self) -> Journal {
        std::mem::take(&mut self.journal())
    }

    pub(crate) fn refresh(&mut self, dirty: impl IntoIterator<Item = Dirty>) -> Changes {
        let mut changes = Changes::default();
        let mut relist = BTreeSet::new();
        let mut is_git_dirty = false;
        for item in dirty {
            match item {
                Dirty::Listing(folder) => _ = relist.insert(folder),
                Dirty::Git => is_git_dirty = true,
                Dirty::Path(path) => {
                    is_git_dirty |= path.is_top() || path.as_str() == GIT;
                    relist.extend(self.listed_above(&path));
                    changes.paths.insert(path);
                }
            }
        }
        if is_git_dirty {
            self.reopen_checkout(&mut changes);
        }
        self.settle(relist, &mut changes);
        // A link may lead elsewhere now, and a mark may have come or gone under an open buffer.
        if !self.buffers.is_empty()
            && (changes.structure || self.overlay.keys().any(|real| changes.paths.contains(real)))
        {
            self.lay_buffers(&mut changes);
        }
        changes
    }

    /// Replaces the file with an editor's text, or with `None` goes back to the disk.
    pub(crate) fn set_buffer(&mut self, name: &RelPath, text: Option<String>) -> Changes {
        let mut changes = Changes::default();
        let old = self.buffers.iter().position(|(open, _)| open == name).map(|index| self.buffers.remove(index).1);
        let Some(text) = text else {
            self.lay_buffers(&mut changes);
            return changes;
        };
        let mut document = Document::from_text(text);
        let laid = old.and_then(|old| self.overlay.iter_mut().find(|(_, laid)| Arc::ptr_eq(laid, &old)));
        // A keystroke touches no disk.
        if let Some((real, laid)) = laid.filter(|(real, _)| real.name() != IGNORE_FILE) {
            document.take_mark(laid.has_bom);
            *laid = Arc::new(document);
            self.buffers.push((name.clone(), laid.clone()));
            changes.paths.insert(real.clone());
        } else {
            self.buffers.push((name.clone(), Arc::new(document)));
            self.lay_buffers(&mut changes);
        }
        changes
    }

    /// Replaces the edit that is being tried. An empty one lifts it.
    pub(crate) fn set_trial(&mut self, trial: Trial) -> Changes {
        let old = std::mem::replace(&mut self.trial, trial);
        let address = |trial: &Trial, path| trial.get(path).map(|laid| laid.as_ref().map(Arc::as_ptr));
        let differing =
            old.keys().chain(self.trial.keys()).filter(|it| address(&old, *it) != address(&self.trial, *it));
        let mut changes = Changes { paths: differing.cloned().collect(), ..Changes::default() };
        if changes.paths.is_empty() {
            return changes;
        }
        self.lay_buffers(&mut changes);
        self.settle(self.listed_above_all(changes.paths.iter()), &mut changes);
        changes
    }

    /// Puts each buffer over the file that its name leads to on the disk.
    fn lay_buffers(&mut self, changes: &mut Changes) {
        let old = std::mem::take(&mut self.overlay);
        for index in 0..self.buffers.len() {
            let Some(real) = self.real_on_disk(&self.buffers[index].0) else { continue };
            // Editors hide a byte order mark and write it back, so the disk decides whether there is one.
            let marked = self.document(&real, Extent::Head).has_bom;
            let buffer = &mut self.buffers[index].1;
            if buffer.has_bom != marked && buffer.fault.is_none() {
                let mut document = Document::from_text(buffer.text.to_string());
                document.take_mark(marked);
                *buffer = Arc::new(document);
            }
            self.overlay.insert(real, buffer.clone());
        }
        for (path, document) in &self.trial {
            match document {
                Some(document) => _ = self.overlay.insert(path.clone(), document.clone()),
                None => self.overlay.retain(|real, _| !real.is_within(path)),
            }
        }
        let same = |real: &RelPath| old.get(real).zip(self.overlay.get(real)).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
        let moved: Vec<RelPath> = old.keys().chain(self.overlay.keys()).filter(|real| !same(real)).cloned().collect();
        let relist = self.listed_above_all(moved.iter());
        changes.paths.extend(moved);
        self.settle(relist, changes);
    }

    /// The real path of a name, of which only the first folders may exist.
    fn real_on_disk(&self, name: &RelPath) -> Option<RelPath> {
        let (existing, real) = name.lineage().rev().map(RelPath::new).find_map(|step| {
            let real = dunce::canonicalize(step.to_native(&self.top)).ok();
            real.or_else(|| step.is_top().then(|| self.top.clone())).map(|real| (step, real))
        })?;
        let rest = name.below(&existing)?;
        let is_folder = existing.is_top() || real.is_dir();
        // A buffer cannot replace a folder, nor lie below a file or a dangling link.
        let blocked = rest.split_once('/').is_some_and(|(next, _)| real.join(next).is_symlink());
        (is_folder != rest.is_empty() && !blocked).then_some(RelPath::from_native(&self.top, &real)?.join(rest))
    }

    fn listed_above(&self, path: &RelPath) -> Option<RelPath> {
        path.lineage().rev().skip(1).find(|folder| self.folders.contains_key(*folder)).map(RelPath::new)
    }

    fn listed_above_all<'a>(&self, paths: impl Iterator<Item = &'a RelPath>) -> BTreeSet<RelPath> {
        paths.filter_map(|path| self.listed_above(path)).collect()
    }

    /// Reads the folders of `relist` again, then forgets all that lies at or below a changed path.
    fn settle(&mut self, mut relist: BTreeSet<RelPath>, changes: &mut Changes) {
        while let Some(path) = &relist.pop_last() {
            let Some(old) = self.folders.get(path).map(|folder| folder.clone()) else { continue };
            let new = self.list(path);
            // The folder may have been there only for a buffer's sake.
            relist.extend(self.listed_above(path).filter(|_| new.len() == 0));
            for name in differing_names(&old, &new).chain(differing_names(&new, &old)) {
                changes.everything |= name == GIT;
                changes.paths.insert(path.join(name));
                changes.structure = true;
            }
            changes.everything |= old.ignore().map(Arc::as_ptr) != new.ignore().map(Arc::as_ptr);
            changes.structure |= old.fault() != new.fault();
            self.folders.insert(path.clone(), Arc::new(new));
        }
        for path in &changes.paths {
            self.documents.remove(path);
        }
        if changes.paths.iter().any(|path| self.folders.contains_key(path)) {
            let is_stale = |path: &RelPath| path.lineage().any(|step| changes.paths.contains(step));
            self.documents.retain(|path, _| !is_stale(path));
            self.folders.retain(|path, folder| {
                let stale = is_stale(path);
                if stale {
                    changes.everything |= path.is_top() || (folder.ignore().is_some() && self.root.is_within(path));
                }
                !stale
            });
            changes.structure = true;
        }
        changes.structure |= changes.everything;
        if changes.structure {
            self.walk.take();
            self.first_matches.clear();
            self.ignore_rules.retain(|_, rules| Arc::strong_count(rules) > 1);
        }
    }
}

fn differing_names<'a>(one: &'a Folder, other: &'a Folder) -> impl Iterator<Item = &'a str> {
    let differs = |(name, kind): &(&str, _)| other.kind(name) != Some(*kind) || other.link(name) != one.link(name);
    one.entries().filter(differs).map(|(name, _)| name)
}

impl Document {
    fn take_mark(&mut self, marked: bool) {
        self.size = self.size + 3 * usize::from(marked) - 3 * usize::from(self.has_bom);
        self.has_bom = marked;
    }
}
