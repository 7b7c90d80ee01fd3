//! Git's files, read in this process. Nothing here can filter, fetch, run a hook or write the index.

mod cursor;
mod history;
mod index;
mod log;
mod moves;
mod revision;
mod trees;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, anyhow};
use gix::ObjectId;
use gix::bstr::ByteSlice;

pub(crate) use self::cursor::Cursor;
pub(crate) use self::history::{Fate, History};
pub(crate) use self::index::Today;
pub(crate) use self::log::{Label, Revision};
use self::trees::flatten;
use crate::text::RelPath;

/// What to do when an object is missing.
pub(crate) const PARTIAL_CLONE: &str = "nothing is fetched, so clone without --filter";

/// A larger file is never held in memory.
const MOST_BYTES: u64 = 64 * 1024 * 1024;

pub(crate) struct Repository {
    top: PathBuf,
    inner: Mutex<gix::Repository>,
}

#[derive(Clone, Copy)]
pub(crate) struct Commit(ObjectId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Object {
    pub(crate) kind: ObjectKind,
    id: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ObjectKind {
    File,
    Link,
    Submodule,
}

/// Without its folders.
pub(crate) type Tree = BTreeMap<RelPath, Object>;

impl Repository {
    pub(crate) fn open(top: &Path) -> anyhow::Result<Repository> {
        // By its `.git`, so that files which only look like a bare repository are never taken for one.
        let marker = top.join(".git");
        anyhow::ensure!(marker.exists(), "{} is not a Git repository", top.display());
        let inner = gix::open(marker)
            .map_err(|error| anyhow!("{} is not a Git repository that can be read: {error}", top.display()))?;
        Ok(Repository { top: top.to_owned(), inner: Mutex::new(inner) })
    }

    pub(crate) fn top(&self) -> &Path {
        &self.top
    }

    pub(crate) fn index_file(&self) -> PathBuf {
        self.inner().index_path()
    }

    /// The ignore files that lie outside the working tree, the weakest first. They need not exist.
    pub(crate) fn exclude_files(&self) -> Vec<PathBuf> {
        let inner = self.inner();
        let global = match inner.config_snapshot().trusted_path("core.excludesFile") {
            Ok(Some(path)) => Some(self.top.join(path)),
            _ => gix::path::env::xdg_config("ignore", &mut gix::path::env::var),
        };
        global.into_iter().chain([inner.common_dir().join("info").join("exclude")]).collect()
    }

    pub(crate) fn ignores_case(&self) -> bool {
        self.inner().config_snapshot().boolean("core.ignoreCase") == Some(true)
    }

    pub(crate) fn tree(&self, commit: Commit) -> anyhow::Result<Tree> {
        let inner = self.inner();
        let mut tree = Tree::new();
        let listed = inner.find_commit(commit.0).ok().and_then(|commit| commit.tree_id().ok());
        let listed = listed.and_then(|id| flatten(&inner, id.detach(), &RelPath::default(), &mut tree));
        listed.with_context(|| lacks_folders(commit.0))?;
        Ok(tree)
    }

    /// The size of a file, and its bytes unless it is huge. `None` if this clone lacks it.
    pub(crate) fn blob(&self, object: Object) -> Option<(u64, Vec<u8>)> {
        let inner = self.inner();
        let size = inner.find_header(object.id).ok()?.size();
        Some((size, if size > MOST_BYTES { Vec::new() } else { inner.find_blob(object.id).ok()?.take_data() }))
    }

    fn inner(&self) -> MutexGuard<'_, gix::Repository> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn lacks_folders(commit: ObjectId) -> String {
    format!("this clone lacks the folders of {}; {PARTIAL_CLONE}", commit.to_hex_with_len(12))
}

/// The folders that a `.gitmodules` names.
pub(crate) fn submodule_paths(text: &str) -> Vec<RelPath> {
    let Ok(file) = text.parse::<gix::config::File>() else { return Vec::new() };
    let written = file.sections_by_name("submodule").into_iter().flatten().filter_map(|section| section.value("path"));
    written.filter_map(|path| RelPath::default().resolve(path.to_str().ok()?)).filter(|path| !path.is_top()).collect()
}
