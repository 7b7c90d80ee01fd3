//! What Git tracks, and how those files differ from a commit.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, anyhow};
use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Mode, Stat, stat};

use super::trees::{flatten, is_name};
use super::{MOST_BYTES, Object, ObjectKind, PARTIAL_CLONE, Repository, Tree};
use crate::text::RelPath;

pub(crate) struct Tracked<'a> {
    pub(crate) path: &'a str,
    /// A sparse checkout leaves it out.
    pub(crate) is_skipped: bool,
    object: Object,
    /// What the disk said of it when Git last saw it hold `object`, if that proves anything.
    stat: Option<Stat>,
}

/// What has become of a path that differs from a commit.
#[derive(Clone, Copy)]
pub(crate) enum Today {
    Gone,
    OnDisk(ObjectKind),
    /// A sparse checkout leaves it out.
    Stored(Object),
}

impl Repository {
    pub(crate) fn each_tracked(&self, mut visit: impl FnMut(Tracked<'_>)) -> anyhow::Result<()> {
        let inner = self.inner();
        if !inner.index_path().exists() {
            return Ok(());
        }
        let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let index = gix::index::File::at(inner.index_path(), inner.object_hash(), true, options)
            .map_err(|error| anyhow!("Git's index cannot be read: {error}"))?;
        for entry in index.entries() {
            let path = entry.path(&index).to_str().unwrap_or_default().trim_end_matches('/');
            if !path.split('/').all(is_name) {
                continue;
            }
            let kind = match entry.mode {
                Mode::DIR => {
                    let mut below = Tree::new();
                    flatten(&inner, entry.id, &RelPath::new(path), &mut below)
                        .with_context(|| format!("this clone lacks the folder {path}; {PARTIAL_CLONE}"))?;
                    for (path, object) in below {
                        visit(Tracked { path: path.as_str(), is_skipped: true, object, stat: None });
                    }
                    continue;
                }
                Mode::COMMIT => ObjectKind::Submodule,
                Mode::SYMLINK => ObjectKind::Link,
                _ => ObjectKind::File,
            };
            let is_racy = entry.stat.is_racy(index.timestamp(), stat::Options::default());
            let is_skipped = entry.flags.contains(Flags::SKIP_WORKTREE);
            let stat = (!is_racy).then_some(entry.stat);
            visit(Tracked { path, is_skipped, object: Object { kind, id: entry.id }, stat });
        }
        Ok(())
    }

    /// The paths of the commit or the index that differ from the commit. A file that Git would filter may be among them.
    pub(crate) fn changes(&self, tree: &Tree) -> anyhow::Result<BTreeMap<RelPath, Today>> {
        let mut changes: BTreeMap<RelPath, Today> = tree.keys().map(|path| (path.clone(), Today::Gone)).collect();
        self.each_tracked(|tracked| {
            let (path, old) = (RelPath::new(tracked.path), tree.get(tracked.path));
            match tracked.today(&path.to_native(&self.top), old.map(|old| old.id)) {
                Some(Today::Gone) if old.is_none() => {}
                Some(today) => _ = changes.insert(path, today),
                None => _ = changes.remove(&path),
            }
        })?;
        Ok(changes)
    }
}

impl Tracked<'_> {
    /// `None` if it still is `old`.
    fn today(&self, native: &Path, old: Option<ObjectId>) -> Option<Today> {
        let is_staged = old != Some(self.object.id);
        if self.object.kind == ObjectKind::Submodule {
            let head = gix::open(native.join(".git")).ok().and_then(|inner| Some(inner.head_id().ok()?.detach()));
            return (Some(head.unwrap_or(self.object.id)) != old).then_some(Today::OnDisk(ObjectKind::Submodule));
        }
        let metadata = match native.symlink_metadata() {
            Ok(metadata) if metadata.is_file() || metadata.is_symlink() => metadata,
            _ if self.is_skipped => return is_staged.then_some(Today::Stored(self.object)),
            _ => return Some(Today::Gone),
        };
        let is_changed =
            if self.is_untouched(native) { is_staged } else { !old.is_some_and(|old| holds(native, &metadata, old)) };
        is_changed.then_some(Today::OnDisk(if metadata.is_symlink() { ObjectKind::Link } else { ObjectKind::File }))
    }

    fn is_untouched(&self, native: &Path) -> bool {
        let now = gix::index::fs::Metadata::from_path_no_follow(native).ok().and_then(|it| Stat::from_fs(&it).ok());
        self.stat.zip(now).is_some_and(|(then, now)| then.matches(&now, stat::Options::default()))
    }
}

/// Whether a file's content is this blob. Git may write CRLF where it stores LF.
fn holds(native: &Path, metadata: &fs::Metadata, id: ObjectId) -> bool {
    let content = match metadata {
        _ if metadata.is_symlink() => fs::read_link(native).map(|target| target.into_os_string().into_encoded_bytes()),
        _ if metadata.len() > MOST_BYTES => return false,
        _ => fs::read(native),
    };
    let is_blob =
        |bytes: &[u8]| gix::objs::compute_hash(id.kind(), gix::objs::Kind::Blob, bytes).is_ok_and(|hash| hash == id);
    content.is_ok_and(|bytes| is_blob(&bytes) || is_blob(&bytes.replace("\r\n", "\n")))
}
