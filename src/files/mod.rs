//! Every read of a repository: editor buffers over the disk, or over a Git tree.
//!
//! Listings and documents are cached under their real paths, and stay as they were read until
//! [`Files::refresh`] hears of a change. Names resolve through the listings, so letter case counts on every system.

mod checkout;
mod document;
mod folder;
mod gates;
mod ignore;
mod mention;
mod place;
mod reader;
mod refresh;
mod snapshot;
mod sources;
mod spelling;
mod store;
mod tails;
mod user;
mod walk;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::text::{RelPath, slashed};

pub(crate) use document::{Document, ReadError};
pub(crate) use folder::{EntryKind, Folder};
pub(crate) use place::{File, Place};
pub(crate) use spelling::Difference;

pub(crate) use ignore::IgnoreList;
pub(crate) use mention::{Mentions, mention};
pub(crate) use reader::{Dependents, Reader, Reads, Target};
pub(crate) use refresh::{Changes, Dirty, Journal, Trial};
pub(crate) use snapshot::Comparison;
pub(crate) use store::{Stamp, Store};
pub(crate) use walk::{ClientFolders, Walk};

pub(crate) struct Files {
    top: PathBuf,
    /// The folder that the walk covers.
    root: RelPath,
    client_folders: ClientFolders,
    store: Store,
    /// The user's own files count too.
    has_user: bool,
    folders: DashMap<RelPath, Arc<Folder>, FxBuildHasher>,
    documents: DashMap<RelPath, Arc<Document>, FxBuildHasher>,
    /// A monorepo repeats one ignore file many times.
    ignore_rules: DashMap<Box<str>, Arc<ignore::IgnoreFile>, FxBuildHasher>,
    /// By the name that is open, in the order of the last edit: of two names for one file, the later wins.
    buffers: Vec<(RelPath, Arc<Document>)>,
    /// The buffers by real path.
    overlay: BTreeMap<RelPath, Arc<Document>>,
    /// What a tried edit lays over all that, by real path. `None` takes a file or folder away.
    trial: Trial,
    walk: OnceLock<walk::Walk>,
    first_matches: DashMap<gates::Search, Option<RelPath>, FxBuildHasher>,
    checkout: checkout::Checkout,
    journal: Mutex<Journal>,
    disk_reads: AtomicUsize,
    /// The bytes that searches have added to `documents`.
    searched: AtomicUsize,
}

impl Files {
    pub(crate) fn new(top: PathBuf, root: RelPath, client_folders: ClientFolders, store: Store) -> Files {
        let mut checkout = checkout::Checkout::open(&top, &root);
        if matches!(store, Store::Commit(_)) {
            checkout.forget_index();
        }
        let journal = Mutex::new(Journal { git_files: checkout.files(), ..Journal::default() });
        Files {
            checkout,
            top,
            root,
            client_folders,
            store,
            has_user: false,
            folders: DashMap::default(),
            documents: DashMap::default(),
            ignore_rules: DashMap::default(),
            buffers: Vec::new(),
            overlay: BTreeMap::new(),
            trial: Trial::new(),
            walk: OnceLock::new(),
            first_matches: DashMap::default(),

            journal,
            disk_reads: AtomicUsize::new(0),
            searched: AtomicUsize::new(0),
        }
    }

    pub(crate) fn top(&self) -> &Path {
        &self.top
    }

    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader::new(self)
    }

    /// The absolute path with forward slashes, as settings patterns and reports have it.
    pub(crate) fn absolute(&self, path: &RelPath) -> String {
        slashed(path.to_native(&self.top))
    }

    /// The listing of a real folder.
    pub(crate) fn folder(&self, path: &RelPath) -> Arc<Folder> {
        if let Some(folder) = self.folders.get(path) {
            return folder.clone();
        }
        self.journal().note_listing(path);
        let folder = Arc::new(self.list(path));
        self.folders.entry(path.clone()).or_insert(folder).clone()
    }

    /// Tests the whole text of a real file. A search passes over every document, so only the first few are kept.
    pub(crate) fn text_passes(&self, real: &RelPath, test: impl Fn(&str) -> bool) -> bool {
        const MOST_KEPT: usize = 8 * 1024 * 1024;
        let is_held = self.overlay.contains_key(real) || self.documents.get(real).is_some_and(|it| it.is_whole());
        if !is_held && self.searched.load(Ordering::Relaxed) > MOST_KEPT {
            return test(&self.read(real).text);
        }
        let document = self.document(real, Extent::Whole);
        self.searched.fetch_add(if is_held { 0 } else { document.size }, Ordering::Relaxed);
        test(&document.text)
    }

    /// How many files were read from the store so far.
    #[cfg(test)]
    pub(crate) fn disk_reads(&self) -> usize {
        self.disk_reads.load(Ordering::Relaxed)
    }

    fn document(&self, real: &RelPath, extent: Extent) -> Arc<Document> {
        let cut = |document: &Arc<Document>| if extent == Extent::Head { document.head() } else { document.clone() };
        let suffices = |cached: &Arc<Document>| cached.is_whole() || extent == Extent::Head;
        if let Some(buffer) = self.overlay.get(real) {
            return cut(buffer);
        }
        if let Some(cached) = self.documents.get(real).filter(|cached| suffices(cached)) {
            return cut(&cached);
        }
        let document = cut(&Arc::new(self.read(real)));
        match self.documents.entry(real.clone()) {
            dashmap::Entry::Occupied(raced) if suffices(raced.get()) => cut(raced.get()),
            slot => slot.insert(document).clone(),
        }
    }

    fn read(&self, real: &RelPath) -> Document {
        self.disk_reads.fetch_add(1, Ordering::Relaxed);
        match self.store_of(real).read(&self.top, real) {
            Ok(content) => {
                self.journal().read.push((real.clone(), content.stamp));
                Document::from_bytes(content.bytes, content.stamp.size())
            }
            Err(fault) => Document::unread(fault),
        }
    }

    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How much of a document a reader needs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Whole,
    /// Skill bodies are most of a repository's text, and no session starts with them.
    Head,
}
