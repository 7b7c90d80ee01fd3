//! The files of one commit at a time. Only the folders that were asked for are read, and only those are compared.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::bail;
use gix::ObjectId;
use rustc_hash::FxHashMap;

use super::log::Revision;
use super::trees::{each_difference, kind_of, name_of, tree_bytes};
use super::{Object, ObjectKind, PARTIAL_CLONE, Repository};
use crate::text::RelPath;

pub(crate) struct Cursor {
    repository: Arc<Repository>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// With each folder, all those above it.
    open: FxHashMap<RelPath, Listing>,
    /// The first file or folder that was wanted and that this clone lacks.
    missing: Option<RelPath>,
}

#[derive(Default)]
struct Listing {
    tree: Vec<u8>,
    items: BTreeMap<String, Item>,
}

#[derive(Clone, Copy)]
struct Item {
    /// `None` for a folder.
    kind: Option<ObjectKind>,
    id: ObjectId,
    was_read: bool,
}

impl Cursor {
    /// It has no files until it first moves.
    pub(crate) fn new(repository: Arc<Repository>) -> Cursor {
        Cursor { repository, state: Mutex::default() }
    }

    /// Gives the paths for which an earlier answer no longer holds. A folder stands for all below it.
    pub(crate) fn move_to(&self, revision: Revision) -> Vec<RelPath> {
        let mut changed = Vec::new();
        self.state().replace(&self.repository.inner(), &RelPath::default(), revision.top, &mut changed);
        changed
    }

    /// Each name with its kind, which for a folder is `None`.
    pub(crate) fn list(&self, folder: &RelPath) -> Vec<(String, Option<ObjectKind>)> {
        let mut state = self.state();
        let Some(listing) = state.listing(&self.repository.inner(), folder) else { return Vec::new() };
        listing.items.iter().map(|(name, item)| (name.clone(), item.kind)).collect()
    }

    pub(crate) fn has_folder(&self, folder: &RelPath) -> bool {
        self.state().listing(&self.repository.inner(), folder).is_some()
    }

    /// The size of a file or link, and its bytes unless it is huge.
    pub(crate) fn read(&self, path: &RelPath) -> Option<(u64, Vec<u8>)> {
        let mut state = self.state();
        let item = state.listing(&self.repository.inner(), &path.parent())?.items.get_mut(path.name())?;
        item.was_read = true;
        let blob = self.repository.blob(Object { kind: item.kind?, id: item.id });
        if blob.is_none() {
            state.missing.get_or_insert_with(|| path.clone());
        }
        blob
    }

    /// Fails if an answer has had to do without a file or folder.
    pub(crate) fn require_whole(&self) -> anyhow::Result<()> {
        match &self.state().missing {
            Some(path) => bail!("this clone lacks a version of {path}; {PARTIAL_CLONE}"),
            None => Ok(()),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn listing(&mut self, git: &gix::Repository, folder: &RelPath) -> Option<&mut Listing> {
        for step in folder.lineage().skip(1) {
            if self.open.contains_key(step) {
                continue;
            }
            let step = RelPath::new(step);
            let item = self.open.get(&step.parent())?.items.get(step.name()).filter(|item| item.kind.is_none())?;
            self.read_folder(git, &step, item.id, &mut Vec::new());
        }
        self.open.get_mut(folder)
    }

    fn read_folder(&mut self, git: &gix::Repository, folder: &RelPath, id: ObjectId, changed: &mut Vec<RelPath>) {
        let tree = tree_bytes(git, id);
        if tree.is_none() {
            self.missing.get_or_insert_with(|| folder.clone());
        }
        self.replace(git, folder, tree.unwrap_or_default(), changed);
    }

    /// Puts another version in the place of a folder, and of the open folders inside it.
    fn replace(&mut self, git: &gix::Repository, folder: &RelPath, tree: Vec<u8>, changed: &mut Vec<RelPath>) {
        let mut listing = self.open.remove(folder).unwrap_or_default();
        for (name, new) in differences(git, &listing.tree, &tree) {
            let path = folder.join(&name);
            let old = match new {
                Some(new) => listing.items.insert(name, new),
                None => listing.items.remove(&name),
            };
            let is_open = self.open.contains_key(&path);
            match (old, new) {
                (Some(old), Some(new)) if old.kind == new.kind && is_open => {
                    self.read_folder(git, &path, new.id, changed);
                }
                (Some(old), Some(new)) if old.kind == new.kind && !old.was_read => {}
                _ => {
                    if is_open {
                        self.open.retain(|other, _| !other.is_within(&path));
                    }
                    changed.push(path);
                }
            }
        }
        self.open.insert(folder.clone(), Listing { tree, ..listing });
    }
}

/// What each name that differs has become.
fn differences(git: &gix::Repository, old: &[u8], new: &[u8]) -> BTreeMap<String, Option<Item>> {
    let mut found = BTreeMap::new();
    each_difference(git, old, new, |old, new| {
        if let Some(name) = old.or(new).and_then(name_of) {
            // A file that becomes a folder is visited twice, in either order.
            let item: &mut Option<Item> = found.entry(name.to_owned()).or_default();
            *item = new.map(|new| Item { kind: kind_of(new), id: new.oid.to_owned(), was_read: false }).or(*item);
        }
    });
    found
}
