//! Where bytes come from: the disk, or a state that Git knows.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use super::document::{Document, OVERSIZE_PREFIX};
use super::snapshot::Snapshot;
use super::{EntryKind, ReadError};
use crate::git::{Cursor, ObjectKind};
use crate::text::RelPath;

#[derive(Clone)]
pub(crate) enum Store {
    Disk,
    /// The files of a commit, or those that a commit of everything would hold.
    Snapshot(Arc<Snapshot>),
    /// The disk as it was before some changes. What Git ignores is there as it is today.
    Base(Arc<Snapshot>),
    /// Whichever commit the cursor is at. Nothing comes from the working tree.
    Commit(Arc<Cursor>),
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

    pub(super) fn sized(size: u64) -> Stamp {
        Stamp { size, modified: None }
    }

    pub(super) fn size(self) -> usize {
        self.size.try_into().unwrap_or(usize::MAX)
    }
}

impl Store {
    pub(super) fn list(&self, top: &Path, folder: &RelPath) -> Result<Vec<(String, EntryKind)>, ReadError> {
        match self {
            Store::Disk => list(top, folder),
            Store::Snapshot(snapshot) => Ok(snapshot.list(folder)),
            Store::Base(snapshot) if snapshot.is_changed(folder) => Ok(snapshot.list(folder)),
            Store::Base(snapshot) => Ok(snapshot.undo(folder, list(top, folder)?)),
            Store::Commit(cursor) => {
                let entries = cursor.list(folder).into_iter();
                Ok(entries.map(|(name, kind)| (name, kind.map_or(EntryKind::Folder, EntryKind::from))).collect())
            }
        }
    }

    pub(super) fn read_link(&self, top: &Path, link: &RelPath) -> PathBuf {
        let target = match self.stored(link) {
            Some(blob) => blob.ok().map(|blob| (*String::from_utf8_lossy(&blob.bytes)).into()),
            None => fs::read_link(link.to_native(top)).ok(),
        };
        // A link to itself is a loop, which reads as dangling.
        target.unwrap_or_else(|| link.name().into())
    }

    pub(super) fn read(&self, top: &Path, file: &RelPath) -> Result<Content, ReadError> {
        self.stored(file).unwrap_or_else(|| read(&file.to_native(top)))
    }

    /// `None` if the disk has it.
    fn stored(&self, path: &RelPath) -> Option<Result<Content, ReadError>> {
        match self {
            Store::Snapshot(snapshot) => snapshot.read(path),
            Store::Base(snapshot) if snapshot.is_changed(path) => snapshot.read(path),
            Store::Commit(cursor) => Some(match cursor.read(path) {
                Some((size, bytes)) => Ok(Content { bytes, stamp: Stamp::sized(size) }),
                None => Err(ReadError::Io("this clone lacks its content".into())),
            }),
            Store::Base(_) | Store::Disk => None,
        }
    }
}

/// A folder that is gone is empty. Names that are not UTF-8 are left out, as no instruction can name them.
fn list(top: &Path, folder: &RelPath) -> Result<Vec<(String, EntryKind)>, ReadError> {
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
    Ok(named.collect())
}

pub(super) fn read(path: &Path) -> Result<Content, ReadError> {
    // The listing may be older than the file: opening a pipe would block, and a link could lead anywhere.
    let metadata = fs::symlink_metadata(path)?;
    if !metadata.is_file() {
        return Err(ReadError::NotRegular);
    }
    let wanted = if metadata.len() > Document::MAX_BYTES as u64 { OVERSIZE_PREFIX as u64 } else { metadata.len() };
    let mut bytes = Vec::with_capacity(usize::try_from(wanted).unwrap_or(0));
    fs::File::open(path)?.take(wanted).read_to_end(&mut bytes)?;
    Ok(Content { bytes, stamp: Stamp::of(&metadata) })
}

impl Document {
    /// A file that the user or Git's own settings name, wherever it lies.
    pub(crate) fn outside(path: &Path) -> Option<Document> {
        let content = read(&dunce::canonicalize(path).ok()?).ok()?;
        Some(Document::from_bytes(content.bytes, content.stamp.size()))
    }
}

impl From<ObjectKind> for EntryKind {
    fn from(kind: ObjectKind) -> EntryKind {
        match kind {
            ObjectKind::File => EntryKind::File,
            ObjectKind::Link => EntryKind::Link,
            ObjectKind::Submodule => EntryKind::Folder,
        }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> ReadError {
        ReadError::Io(error.kind().to_string())
    }
}
