//! Where bytes come from: the disk, or a commit.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;
use std::{fs, io};

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Document, OVERSIZE_PREFIX};
use super::{EntryKind, ReadError};
use crate::git;
use crate::text::RelPath;

pub(crate) enum Store {
    Disk,
    /// The disk, less all but these files and folders.
    WorkTree(FxHashSet<RelPath>),
    Commit(Box<Snapshot>),
    /// The disk as it was before some changes. What Git ignores is there as it is today.
    Base(Box<Base>),
}

pub(crate) struct Base {
    commit: Store,
    changed: FxHashSet<RelPath>,
}

pub(crate) struct Snapshot {
    folders: FxHashMap<RelPath, Vec<(String, EntryKind)>>,
    objects: FxHashMap<RelPath, String>,
    blobs: Mutex<git::Blobs>,
}

pub(super) struct Content {
    pub(super) bytes: Vec<u8>,
    pub(super) stamp: Stamp,
}

/// Enough of a file's metadata to notice that it was written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    pub(crate) fn of(metadata: &fs::Metadata) -> Stamp {
        Stamp { size: metadata.len(), modified: metadata.modified().ok() }
    }

    pub(super) fn size(self) -> usize {
        self.size.try_into().unwrap_or(usize::MAX)
    }
}

impl Store {
    /// What a commit of everything would hold, so that it compares with one.
    pub(crate) fn of_work_tree(top: &Path) -> anyhow::Result<Store> {
        Ok(Store::WorkTree(git::visible(top)?.iter().flat_map(RelPath::lineage).map(RelPath::new).collect()))
    }

    pub(crate) fn of_commit(top: &Path, commit: &git::Commit) -> anyhow::Result<Store> {
        let mut folders: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut objects = FxHashMap::default();
        for entry in git::tree(top, commit)? {
            let kind = match entry.mode.as_str() {
                "040000" | "160000" => EntryKind::Folder,
                "120000" => EntryKind::Link,
                _ => EntryKind::File,
            };
            folders.entry(entry.path.parent()).or_default().push((entry.path.name().to_owned(), kind));
            objects.insert(entry.path, entry.object);
        }
        Ok(Store::Commit(Box::new(Snapshot { folders, objects, blobs: Mutex::new(git::Blobs::start(top)?) })))
    }

    pub(crate) fn of_base(top: &Path, commit: &git::Commit, changed: &BTreeSet<RelPath>) -> anyhow::Result<Store> {
        let base = Base { commit: Store::of_commit(top, commit)?, changed: changed.iter().cloned().collect() };
        Ok(Store::Base(Box::new(base)))
    }

    /// The store that has the say on a path.
    fn at(&self, path: &RelPath) -> &Store {
        match self {
            Store::Base(base) if path.lineage().any(|step| base.changed.contains(step)) => &base.commit,
            _ => self,
        }
    }

    /// A folder that is gone is empty. Names that are not UTF-8 are left out, as no instruction can name them.
    pub(super) fn list(&self, top: &Path, folder: &RelPath) -> Result<Vec<(String, EntryKind)>, ReadError> {
        match self.at(folder) {
            Store::Commit(snapshot) => return Ok(snapshot.folders.get(folder).cloned().unwrap_or_default()),
            Store::Base(base) => return base.list(top, folder),
            _ => {}
        }
        let entries = match fs::read_dir(folder.to_native(top)) {
            Ok(entries) => entries,
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(Vec::new());
            }
            Err(error) => return Err(error.into()),
        };
        let named = entries.map_while(Result::ok).filter_map(|entry| {
            let kind = match entry.file_type().ok()? {
                kind if kind.is_file() => EntryKind::File,
                kind if kind.is_dir() => EntryKind::Folder,
                kind if kind.is_symlink() => EntryKind::Link,
                _ => EntryKind::Other,
            };
            Some((entry.file_name().into_string().ok()?, kind))
        });
        let is_shown =
            |name: &str| if let Store::WorkTree(shown) = self { shown.contains(&folder.join(name)) } else { true };
        Ok(named.filter(|(name, _)| is_shown(name)).collect())
    }

    pub(super) fn read_link(&self, top: &Path, link: &RelPath) -> PathBuf {
        match self.at(link) {
            Store::Disk | Store::WorkTree(_) | Store::Base(_) => fs::read_link(link.to_native(top)).ok(),
            Store::Commit(_) => self.read(top, link).ok().map(|blob| (*String::from_utf8_lossy(&blob.bytes)).into()),
        }
        // A link to itself is a loop, which reads as dangling.
        .unwrap_or_else(|| link.name().into())
    }

    pub(super) fn read(&self, top: &Path, file: &RelPath) -> Result<Content, ReadError> {
        let wanted = |size: u64| if size > Document::MAX_BYTES as u64 { OVERSIZE_PREFIX as u64 } else { size };
        if let Store::Commit(snapshot) = self.at(file) {
            let object = snapshot.objects.get(file).ok_or(ReadError::NotRegular)?;
            let (size, bytes) = snapshot.blobs.lock().unwrap_or_else(PoisonError::into_inner).read(object, wanted)?;
            let (before, bytes) = (bytes.len(), with_line_ends_of(top, file, bytes));
            return Ok(Content { stamp: Stamp { size: size + (bytes.len() - before) as u64, modified: None }, bytes });
        }
        // The listing may be older than the file: opening a pipe would block, and a link could lead anywhere.
        let path = file.to_native(top);
        let metadata = fs::symlink_metadata(&path)?;
        if !metadata.is_file() {
            return Err(ReadError::NotRegular);
        }
        let mut bytes = Vec::with_capacity(usize::try_from(wanted(metadata.len())).unwrap_or(0));
        fs::File::open(path)?.take(wanted(metadata.len())).read_to_end(&mut bytes)?;
        Ok(Content { bytes, stamp: Stamp::of(&metadata) })
    }
}

impl Base {
    fn list(&self, top: &Path, folder: &RelPath) -> Result<Vec<(String, EntryKind)>, ReadError> {
        let is_changed = |name: &str| self.changed.contains(&folder.join(name));
        let mut entries: BTreeMap<String, EntryKind> = Store::Disk.list(top, folder)?.into_iter().collect();
        entries.retain(|name, _| !is_changed(name));
        for (name, kind) in self.commit.list(top, folder)? {
            // Git names only the files of a folder that is gone.
            if kind == EntryKind::Folder || is_changed(&name) {
                entries.entry(name).or_insert(kind);
            }
        }
        Ok(entries.into_iter().collect())
    }
}

/// Git may write CRLF where it stores LF, and that is no change.
fn with_line_ends_of(top: &Path, file: &RelPath, blob: Vec<u8>) -> Vec<u8> {
    let native = file.to_native(top);
    let is_real = !blob.contains(&b'\r') && dunce::canonicalize(&native).is_ok_and(|real| real == native);
    let on_disk = is_real.then(|| Store::Disk.read(top, file).ok()).flatten();
    if on_disk.is_none_or(|it| memchr::memmem::find(&it.bytes, b"\r\n").is_none()) {
        return blob;
    }
    blob.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..])
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> ReadError {
        ReadError::Io(error.kind().to_string())
    }
}
