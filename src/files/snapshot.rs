//! A commit and the working tree, side by side. A file that is the same in both is read from the disk for both.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::bail;
use rustc_hash::FxHashMap;

use super::store::{Content, Stamp};
use super::{EntryKind, Files, ReadError, store};
use crate::git::{Commit, Object, ObjectKind, PARTIAL_CLONE, Repository, Today, Tree};
use crate::text::RelPath;

/// How the working tree differs from a commit.
pub(crate) struct Comparison {
    repository: Repository,
    tree: Tree,
    changes: BTreeMap<RelPath, Today>,
    /// The files that were wanted from Git and that this clone lacks.
    missing: Mutex<BTreeSet<RelPath>>,
}

/// One side of a comparison.
pub(crate) struct Snapshot {
    comparison: Arc<Comparison>,
    is_today: bool,
    folders: FxHashMap<RelPath, BTreeMap<String, EntryKind>>,
}

impl Comparison {
    /// `files` are those of the disk.
    pub(crate) fn new(repository: Repository, commit: Commit, files: &Files) -> anyhow::Result<Arc<Comparison>> {
        let tree = repository.tree(commit)?;
        let mut changes = repository.changes(&tree)?;
        for (path, kind) in files.untracked() {
            changes
                .insert(path, Today::OnDisk(if kind == EntryKind::Link { ObjectKind::Link } else { ObjectKind::File }));
        }
        Ok(Arc::new(Comparison { repository, tree, changes, missing: Mutex::default() }))
    }

    /// Staged or not, and the untracked ones.
    pub(crate) fn changed_paths(&self) -> BTreeSet<RelPath> {
        self.changes.keys().cloned().collect()
    }

    pub(crate) fn before(self: &Arc<Comparison>) -> Arc<Snapshot> {
        self.snapshot(false, self.tree.iter().map(|(path, object)| (path, object.kind)))
    }

    pub(crate) fn after(self: &Arc<Comparison>) -> Arc<Snapshot> {
        let kept =
            self.tree.iter().filter(|(path, _)| !self.changes.contains_key(*path)).map(|(path, it)| (path, it.kind));
        let changed = self.changes.iter().filter_map(|(path, today)| match today {
            Today::Gone => None,
            Today::OnDisk(kind) | Today::Stored(Object { kind, .. }) => Some((path, *kind)),
        });
        self.snapshot(true, kept.chain(changed))
    }

    /// Fails if an answer has had to do without a file.
    pub(crate) fn require_whole(&self) -> anyhow::Result<()> {
        let missing = self.missing.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(first) = missing.first() else { return Ok(()) };
        let others = if missing.len() > 1 { format!(" and {} more", missing.len() - 1) } else { String::new() };
        bail!("this clone lacks a version of {first}{others}; {PARTIAL_CLONE}")
    }

    fn snapshot<'a>(
        self: &Arc<Comparison>,
        is_today: bool,
        files: impl Iterator<Item = (&'a RelPath, ObjectKind)>,
    ) -> Arc<Snapshot> {
        let mut folders: FxHashMap<RelPath, BTreeMap<String, EntryKind>> = FxHashMap::default();
        for (path, kind) in files {
            let mut folder = path.parent();
            let mut is_new = !folders.contains_key(&folder);
            // A link that has taken a folder's place hides what Git still tracks below it.
            folders.entry(folder.clone()).or_default().insert(path.name().to_owned(), kind.into());
            while is_new && !folder.is_top() {
                is_new = !folders.contains_key(&folder.parent());
                folders
                    .entry(folder.parent())
                    .or_default()
                    .entry(folder.name().to_owned())
                    .or_insert(EntryKind::Folder);
                folder = folder.parent();
            }
        }
        Arc::new(Snapshot { comparison: self.clone(), is_today, folders })
    }
}

impl Snapshot {
    pub(super) fn list(&self, folder: &RelPath) -> Vec<(String, EntryKind)> {
        self.folders.get(folder).cloned().unwrap_or_default().into_iter().collect()
    }

    /// Whether the path, or a link or submodule above it, differs between the sides.
    pub(super) fn is_changed(&self, path: &RelPath) -> bool {
        path.lineage().any(|step| self.comparison.changes.contains_key(step))
    }

    /// Today's listing of a folder, with the changes taken back.
    pub(super) fn undo(&self, folder: &RelPath, today: Vec<(String, EntryKind)>) -> Vec<(String, EntryKind)> {
        let is_changed = |name: &str| self.comparison.changes.contains_key(&folder.join(name));
        let mut entries: BTreeMap<String, EntryKind> =
            today.into_iter().filter(|(name, _)| !is_changed(name)).collect();
        for (name, kind) in self.list(folder) {
            // Git names only the files of a folder that is gone.
            if kind == EntryKind::Folder || is_changed(&name) {
                entries.entry(name).or_insert(kind);
            }
        }
        entries.into_iter().collect()
    }

    /// `None` if the disk has it.
    pub(super) fn read(&self, path: &RelPath) -> Option<Result<Content, ReadError>> {
        let Comparison { repository, tree, changes, missing } = &*self.comparison;
        let native = path.to_native(repository.top());
        let object = match changes.get(path) {
            Some(Today::Stored(object)) if self.is_today => object,
            Some(_) if self.is_today => return None,
            None if !self.is_changed(path) && native.symlink_metadata().is_ok() => return None,
            _ => tree.get(path)?,
        };
        let Some((size, mut bytes)) = repository.blob(*object) else {
            missing.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
            return Some(Err(ReadError::Io("this clone lacks its content".into())));
        };
        // Git may write CRLF where it stores LF, and that is no change.
        let stored = bytes.len();
        let has_crlf = |content: Content| memchr::memmem::find(&content.bytes, b"\r\n").is_some();
        if !bytes.contains(&b'\r') && !self.is_changed(&path.parent()) && store::read(&native).is_ok_and(has_crlf) {
            bytes = bytes.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
        }
        Some(Ok(Content { stamp: Stamp::sized(size + (bytes.len() - stored) as u64), bytes }))
    }
}
