//! Reads and compares Git's tree objects.

use std::cmp::Ordering;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::objs::tree::{EntryKind, EntryRef};

use super::{Object, ObjectKind, Tree};
use crate::text::RelPath;

pub(super) fn tree_bytes(git: &gix::Repository, id: ObjectId) -> Option<Vec<u8>> {
    Some(git.find_tree(id).ok()?.detach().data)
}

/// Visits each entry in which two trees differ. A file and a folder of one name are two entries.
pub(super) fn each_difference<'a>(
    git: &gix::Repository,
    old: &'a [u8],
    new: &'a [u8],
    mut visit: impl FnMut(Option<EntryRef<'a>>, Option<EntryRef<'a>>),
) {
    let entries = |bytes| gix::objs::TreeRefIter::from_bytes(bytes, git.object_hash()).map_while(Result::ok).peekable();
    let (mut old, mut new) = (entries(old), entries(new));
    loop {
        let order = match (old.peek(), new.peek()) {
            (None, None) => return,
            (Some(one), Some(other)) => one.cmp(other),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
        };
        let (one, other) = (old.next_if(|_| order.is_le()), new.next_if(|_| order.is_ge()));
        if one.map(|it| (it.oid, it.mode.is_link())) != other.map(|it| (it.oid, it.mode.is_link())) {
            visit(one, other);
        }
    }
}

/// Adds all below a folder.
pub(super) fn flatten(git: &gix::Repository, id: ObjectId, folder: &RelPath, into: &mut Tree) -> Option<()> {
    let mut pending = vec![(folder.clone(), id)];
    while let Some((folder, id)) = pending.pop() {
        for entry in git.find_tree(id).ok()?.decode().ok()?.entries {
            let Some(name) = name_of(entry) else { continue };
            let (path, id) = (folder.join(name), entry.oid.to_owned());
            match kind_of(entry) {
                Some(kind) => _ = into.insert(path, Object { kind, id }),
                None => pending.push((path, id)),
            }
        }
    }
    Some(())
}

/// `None` for a folder.
pub(super) fn kind_of(entry: EntryRef<'_>) -> Option<ObjectKind> {
    match entry.mode.kind() {
        EntryKind::Tree => None,
        EntryKind::Blob | EntryKind::BlobExecutable => Some(ObjectKind::File),
        EntryKind::Link => Some(ObjectKind::Link),
        EntryKind::Commit => Some(ObjectKind::Submodule),
    }
}

/// `None` for a name that is not UTF-8, or that Git would not check out.
pub(super) fn name_of(entry: EntryRef<'_>) -> Option<&str> {
    entry.filename.to_str().ok().filter(|name| is_name(name))
}

pub(super) fn is_name(name: &str) -> bool {
    !matches!(name, "" | "." | ".." | ".git") && !name.contains(std::path::is_separator)
}
