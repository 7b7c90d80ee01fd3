//! The commits along first parents, from `HEAD` back.

use std::collections::VecDeque;

use anyhow::{Context, bail};
use gix::ObjectId;
use gix::date::time::format::SHORT;
use rustc_hash::FxHashSet;

use super::trees::tree_bytes;
use super::{Commit, Repository, lacks_folders};

/// Fewer than the 64 objects that gix keeps as bases for deltas.
const BATCH: usize = 56;

pub(crate) struct Log<'a> {
    repository: &'a Repository,
    unread: Option<ObjectId>,
    /// Each commit with its top folder, if this clone has that.
    batch: VecDeque<(ObjectId, Option<Vec<u8>>)>,
    /// Replaced objects can make a commit its own ancestor.
    seen: FxHashSet<ObjectId>,
    /// Those whose parents a shallow clone lacks.
    edges: Vec<ObjectId>,
    /// It ends before the first commit.
    pub(crate) is_shallow: bool,
}

/// A commit with the tree of its top folder.
pub(crate) struct Revision {
    pub(crate) commit: Commit,
    pub(super) top: Vec<u8>,
}

/// What people know a commit by.
#[derive(Clone, Default)]
pub(crate) struct Label {
    pub(crate) id: String,
    /// The committer's, in the committer's time zone.
    pub(crate) date: String,
    pub(crate) seconds: i64,
    pub(crate) subject: String,
}

impl Repository {
    pub(crate) fn log(&self) -> anyhow::Result<Log<'_>> {
        let head = self.commit("HEAD")?;
        if head.is_none() && !self.is_unborn()? {
            bail!("cannot read the commit that HEAD names");
        }
        let edges = self.inner().shallow_commits().ok().flatten();
        Ok(Log {
            repository: self,
            unread: head,
            batch: VecDeque::new(),
            seen: FxHashSet::default(),
            edges: edges.map(|edges| edges.iter().copied().collect()).unwrap_or_default(),
            is_shallow: false,
        })
    }

    pub(crate) fn label(&self, commit: Commit) -> Label {
        let inner = self.inner();
        let mut label = Label { id: commit.0.to_string(), ..Label::default() };
        if let Ok(found) = inner.find_commit(commit.0) {
            let time = found.time().unwrap_or_default();
            (label.date, label.seconds) = (time.format_or_unix(SHORT), time.seconds);
            label.subject = found.message().map(|message| message.summary().to_string()).unwrap_or_default();
        }
        label
    }
}

impl Log<'_> {
    /// `None` after the oldest commit.
    pub(crate) fn older(&mut self) -> anyhow::Result<Option<Revision>> {
        if self.batch.is_empty() {
            self.read_batch()?;
        }
        let Some((id, top)) = self.batch.pop_front() else { return Ok(None) };
        Ok(Some(Revision { commit: Commit(id), top: top.with_context(|| lacks_folders(id))? }))
    }

    fn read_batch(&mut self) -> anyhow::Result<()> {
        let git = self.repository.inner();
        let mut trees = Vec::new();
        while trees.len() < BATCH
            && let Some(id) = self.unread.take().filter(|id| self.seen.insert(*id))
        {
            let unreadable = || format!("cannot read the commit {}", id.to_hex_with_len(12));
            let commit = git.find_commit(id).ok().with_context(unreadable)?;
            trees.push((self.batch.len(), commit.tree_id().ok().with_context(unreadable)?.detach()));
            self.batch.push_back((id, None));
            self.unread = commit.parent_ids().next().map(gix::Id::detach);
            if self.edges.contains(&id) {
                self.is_shallow = self.unread.take().is_some();
            }
        }
        // A pack stores most trees as deltas, on newer or on older ones. With the bases first, each takes one step.
        trees.sort_by_cached_key(|(_, tree)| git.find_header(*tree).ok().and_then(|header| header.num_deltas()));
        for (at, tree) in trees {
            self.batch[at].1 = tree_bytes(&git, tree);
        }
        Ok(())
    }
}
