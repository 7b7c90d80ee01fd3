//! Which paths the latest commits had. A folder's past is read once, when a path below it is first asked about.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use gix::ObjectId;
use gix::bstr::BString;
use gix::objs::tree::EntryRef;
use rustc_hash::FxHashMap;

use super::Repository;
use super::moves::Moves;
use super::trees::{each_difference, tree_bytes};
use crate::text::RelPath;

/// Along first parents. The text of EX304 states it.
const MOST_COMMITS: usize = 1000;
/// Of all versions of one folder together, so a huge and busy folder has a shorter past.
const MOST_FOLDER_BYTES: usize = 16 * 1024 * 1024;
const MOST_MOVES: usize = 4;

/// How many commits lie between one and `HEAD`.
type Age = usize;
/// A folder's tree from each age back to the next, the newest first. `None` while there was no such folder.
type Versions = Vec<(Age, Option<ObjectId>)>;

#[derive(Default)]
pub(crate) struct History {
    head: Option<ObjectId>,
    read: Mutex<Read>,
}

#[derive(Default)]
struct Read {
    /// Each commit and its tree, by age.
    commits: Option<Vec<(ObjectId, ObjectId)>>,
    folders: FxHashMap<RelPath, FolderPast>,
    moves: FxHashMap<Age, Moves>,
}

#[derive(Default)]
struct FolderPast {
    inner: FxHashMap<BString, Versions>,
    /// The age of the last commit that had each name.
    last_seen: FxHashMap<BString, Age>,
}

/// What became of a path.
pub(crate) struct Fate {
    /// The commit that removed it, abbreviated. `None` if `HEAD` still has it.
    pub(crate) removed_by: Option<String>,
    /// The paths that it had afterwards, in order.
    pub(crate) moves: Vec<RelPath>,
}

impl Repository {
    /// Reads no commit yet. A reftable gives none, since only the `git` program can read it. Nor does a shallow
    /// clone, whose answers would depend on its depth.
    pub(crate) fn history(&self) -> History {
        let inner = self.inner();
        let head = inner.head().ok().and_then(|head| head.id()).map(gix::Id::detach);
        History {
            head: head.filter(|_| inner.is_shallow().is_ok_and(|is_shallow| !is_shallow)),
            read: Mutex::default(),
        }
    }

    /// The files of which one is written when the history changes. They need not exist.
    pub(crate) fn history_files(&self) -> Vec<PathBuf> {
        let inner = self.inner();
        let (own, common) = (inner.git_dir(), inner.common_dir());
        let branch = inner.head_name().ok().flatten().map(|name| common.join(name.as_bstr().to_string()));
        [own.join("HEAD"), own.join("logs").join("HEAD"), common.join("shallow")].into_iter().chain(branch).collect()
    }
}

impl History {
    pub(crate) fn is_same(&self, other: &History) -> bool {
        self.head == other.head
    }

    pub(crate) fn exists(&self) -> bool {
        self.head.is_some()
    }

    /// `None` if no commit in reach had a file or folder there.
    pub(crate) fn fate(&self, repository: &Repository, path: &RelPath) -> Option<Fate> {
        let head = self.head?;
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        let inner = repository.inner();
        let commits = read.commits.take().unwrap_or_else(|| commits(&inner, head));
        let fate = read.fate(&inner, &commits, path);
        read.commits = Some(commits);
        fate
    }
}

impl Read {
    fn fate(&mut self, git: &gix::Repository, commits: &[(ObjectId, ObjectId)], path: &RelPath) -> Option<Fate> {
        let mut age = self.last_seen(git, commits, path)?;
        let removed_by = age.checked_sub(1).map(|next| commits[next].0.to_hex_with_len(10).to_string());
        let mut moves = Vec::new();
        while age > 0 && moves.len() < MOST_MOVES {
            let found =
                self.moves.entry(age).or_insert_with(|| Moves::between(git, commits[age].1, commits[age - 1].1));
            let Some(next) = found.of(moves.last().unwrap_or(path)) else { break };
            age = self.last_seen(git, commits, &next).unwrap_or(0);
            moves.push(next);
        }
        Some(Fate { removed_by, moves })
    }

    fn last_seen(&mut self, git: &gix::Repository, commits: &[(ObjectId, ObjectId)], path: &RelPath) -> Option<Age> {
        let parent = path.parent();
        for folder in parent.lineage().map(RelPath::new) {
            if self.folders.contains_key(&folder) {
                continue;
            }
            let versions = if folder.is_top() {
                commits.iter().map(|(_, tree)| Some(*tree)).enumerate().collect()
            } else {
                self.folders.get_mut(&folder.parent())?.inner.remove(folder.name().as_bytes())?
            };
            self.folders.insert(folder, FolderPast::read(git, &versions));
        }
        self.folders.get(&parent)?.last_seen.get(path.name().as_bytes()).copied()
    }
}

fn commits(git: &gix::Repository, head: ObjectId) -> Vec<(ObjectId, ObjectId)> {
    let (mut commits, mut next) = (Vec::new(), Some(head));
    while let Some(id) = next.filter(|_| commits.len() < MOST_COMMITS) {
        let Ok(commit) = git.find_commit(id) else { break };
        let Ok(tree) = commit.tree_id() else { break };
        commits.push((id, tree.detach()));
        next = commit.parent_ids().next().map(gix::Id::detach);
    }
    commits
}

impl FolderPast {
    /// It ends early at a tree that this clone lacks.
    fn read(git: &gix::Repository, versions: &Versions) -> FolderPast {
        let (mut past, mut newer, mut bytes) = (FolderPast::default(), Vec::new(), 0);
        for (age, id) in versions {
            let Some(tree) = id.map_or(Some(Vec::new()), |id| tree_bytes(git, id)) else { break };
            bytes += tree.len();
            if bytes > MOST_FOLDER_BYTES {
                break;
            }
            each_difference(git, &tree, &newer, |then, later| past.note(*age, then, later));
            newer = tree;
        }
        past
    }

    fn note(&mut self, age: Age, then: Option<EntryRef<'_>>, later: Option<EntryRef<'_>>) {
        let Some(entry) = then.or(later) else { return };
        if later.is_none() {
            self.last_seen.entry(entry.filename.to_owned()).or_insert(age);
        }
        if entry.mode.is_tree() {
            self.inner.entry(entry.filename.to_owned()).or_default().push((age, then.map(|it| it.oid.to_owned())));
        }
    }
}
