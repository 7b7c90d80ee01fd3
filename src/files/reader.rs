//! Reads that remember what they looked at, so that a change redoes exactly the work that it touches.

use std::collections::BTreeSet;
use std::path::{Component, PathBuf};
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Changes, Document, EntryKind, Extent, File, Files, ReadError};
use crate::text::RelPath;

const MAX_LINK_HOPS: usize = 40;

pub(crate) struct Reader<'a> {
    pub(crate) files: &'a Files,
    paths: Vec<RelPath>,
    /// Those of which only the name and kind were looked at.
    probed: Vec<RelPath>,
    has_read_tree: bool,
    stand_in: Option<File>,
    /// Where the last path that led nowhere would have led, with its links followed.
    dead_end: Option<RelPath>,
}

/// What a result depends on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reads {
    /// Paths read or looked for. A change to a folder above one counts too.
    paths: SmallVec<[RelPath; 2]>,
    /// Whether a file that appears or goes anywhere can change the result.
    tree: bool,
}

/// What a path leads to, by real path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    File(RelPath),
    Folder(RelPath),
    Special(RelPath),
    Missing,
    /// A link on the way leads nowhere, or in a circle.
    Dangling,
    Outside,
}

impl Target {
    pub(crate) fn exists(&self) -> bool {
        !matches!(self, Target::Missing | Target::Dangling)
    }

    pub(crate) fn real(self) -> Option<RelPath> {
        match self {
            Target::File(real) | Target::Folder(real) | Target::Special(real) => Some(real),
            _ => None,
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn new(files: &'a Files) -> Reader<'a> {
        Reader { files, paths: Vec::new(), probed: Vec::new(), has_read_tree: false, stand_in: None, dead_end: None }
    }

    /// Reads as if `file` were in the repository.
    pub(crate) fn pretending(self, file: File) -> Reader<'a> {
        Reader { stand_in: Some(file), ..self }
    }

    /// For a result of which nobody asks what it looked for. To depend on the tree is to depend on every name.
    pub(crate) fn finish_briefly(mut self) -> Reads {
        if self.has_read_tree {
            self.probed.clear();
        }
        self.finish()
    }

    pub(crate) fn finish(mut self) -> Reads {
        self.paths.append(&mut self.probed);
        self.paths.sort_unstable();
        self.paths.dedup();
        let mut paths = SmallVec::from_vec(self.paths);
        paths.shrink_to_fit();
        Reads { paths, tree: self.has_read_tree }
    }

    pub(crate) fn depend_on(&mut self, path: &RelPath) {
        self.paths.push(path.clone());
    }

    /// Depends on all that another result does.
    pub(crate) fn depend_on_all(&mut self, other: &Reads) {
        self.paths.extend_from_slice(&other.paths);
        self.has_read_tree |= other.tree;
    }

    pub(crate) fn depend_on_tree(&mut self) {
        self.has_read_tree = true;
    }

    /// `None` if no file is there. One that cannot be read has a document with a fault.
    pub(crate) fn open(&mut self, path: &RelPath) -> Option<File> {
        self.open_to(path, Extent::Whole)
    }

    /// Like [`Reader::open`], but the text ends after the frontmatter, the first body line and the last link.
    pub(crate) fn open_head(&mut self, path: &RelPath) -> Option<File> {
        self.open_to(path, Extent::Head)
    }

    /// The same file with all of its text, where only its head may be at hand. Spans stay valid.
    pub(crate) fn whole(&mut self, file: &File) -> File {
        if file.doc.is_whole() { file.clone() } else { self.open(&file.path).unwrap_or_else(|| file.clone()) }
    }

    pub(crate) fn exists(&mut self, path: &RelPath) -> bool {
        self.resolve(path).exists()
    }

    pub(crate) fn is_file(&mut self, path: &RelPath) -> bool {
        matches!(self.resolve(path), Target::File(_))
    }

    /// Where `path` points, if its last name is a link.
    pub(crate) fn link_target(&mut self, path: &RelPath) -> Option<PathBuf> {
        self.depend_on(path);
        let Target::Folder(parent) = self.trace(&path.parent()) else { return None };
        self.depend_on(&parent.join(path.name()));
        self.files.folder(&parent).link(path.name()).cloned()
    }

    pub(crate) fn resolve(&mut self, path: &RelPath) -> Target {
        if let Some(file) = self.stand_in.as_ref().filter(|file| file.path == *path) {
            return Target::File(file.real.clone());
        }
        self.probed.push(path.clone());
        let target = self.trace(path);
        self.probed.extend(target.clone().real().filter(|real| real != path));
        target
    }

    /// Where a path that does not exist would lie, with the links on its way followed.
    pub(super) fn dead_end_of(&mut self, path: &RelPath) -> Option<RelPath> {
        self.dead_end = Some(path.clone());
        if self.exists(path) { None } else { self.dead_end.take() }
    }

    fn open_to(&mut self, path: &RelPath, extent: Extent) -> Option<File> {
        if let Some(file) = self.stand_in.as_ref().filter(|file| file.path == *path) {
            return Some(file.clone());
        }
        let (real, doc) = match self.resolve(path) {
            Target::File(real) => (real.clone(), self.files.document(&real, extent)),
            Target::Special(real) => (real, Arc::new(Document::unread(ReadError::NotRegular))),
            Target::Outside => (path.clone(), Arc::new(Document::unread(ReadError::Outside))),
            Target::Folder(_) | Target::Missing | Target::Dangling => return None,
        };
        self.depend_on(&real);
        Some(File { path: path.clone(), real, doc })
    }

    /// Resolves name by name, and records the links and the missing name that it meets.
    fn trace(&mut self, path: &RelPath) -> Target {
        // Only real folders are cached, so a cached parent has no link above it.
        let (parent, name) = path.split();
        match self.files.folders.get(parent).map(|folder| folder.kind(name)) {
            _ if path.is_users() && !self.files.has_user => return Target::Missing,
            _ if path.is_top() || path.is_users_top() => return Target::Folder(path.clone()),
            Some(Some(EntryKind::File)) => return Target::File(path.clone()),
            Some(Some(EntryKind::Folder)) => return Target::Folder(path.clone()),
            Some(None) => return Target::Missing,
            _ => {}
        }
        // Each name still to follow, and whether it comes from a link.
        let mut pending: Vec<(String, bool)> = path.segments().rev().map(|name| (name.to_owned(), false)).collect();
        let mut folder = RelPath::default();
        if path.is_users() {
            folder = RelPath::new(&pending.pop().unwrap_or_default().0);
        }
        let mut hops = 0;
        while let Some((name, linked)) = pending.pop() {
            if name == ".." {
                let Some(above) = self.files.follow(&folder, "..") else { return Target::Outside };
                folder = above;
                continue;
            }
            let (listing, next) = (self.files.folder(&folder), folder.join(&name));
            match (listing.kind(&name), listing.link(&name)) {
                (Some(EntryKind::Folder), _) if pending.last().is_some_and(|(name, _)| name == "..") => {
                    self.probed.push(next.clone());
                    folder = next;
                }
                // The way may lead into the home folder or the repository, whose files have one name each.
                (Some(EntryKind::Folder), _) if next.is_users() => {
                    folder = self.files.follow(&next, ".").unwrap_or(next);
                }
                (Some(EntryKind::Folder), _) => folder = next,
                (Some(EntryKind::File), _) if pending.is_empty() => return Target::File(next),
                (Some(EntryKind::Other), _) if pending.is_empty() => return Target::Special(next),
                (_, Some(target)) => {
                    self.probed.push(next.clone());
                    hops += 1;
                    if hops > MAX_LINK_HOPS {
                        return Target::Dangling;
                    }
                    let mut target = target.as_path();
                    if target.has_root() && folder.is_users() {
                        let root = target.ancestors().last().unwrap_or(target);
                        let Some(top) = RelPath::of_user(&self.files.top, root) else { return Target::Outside };
                        (target, folder) = (target.strip_prefix(root).unwrap_or(target), top);
                    } else if target.has_root() {
                        let Ok(inside) = target.strip_prefix(&self.files.top) else { return Target::Outside };
                        (target, folder) = (inside, RelPath::default());
                    }
                    let names = target.components().rev().filter(|part| *part != Component::CurDir);
                    pending.extend(names.map(|part| (part.as_os_str().to_string_lossy().into_owned(), true)));
                }
                _ => {
                    self.probed.push(next.clone());
                    let rest: Vec<&str> = pending.iter().rev().map(|(name, _)| name.as_str()).collect();
                    self.dead_end = next.resolve(&rest.join("/"));
                    return if linked { Target::Dangling } else { Target::Missing };
                }
            }
        }
        Target::Folder(folder)
    }
}

impl Reads {
    pub(crate) fn is_empty(&self) -> bool {
        self.paths.is_empty() && !self.tree
    }

    pub(crate) fn are_touched_by(&self, changes: &Changes) -> bool {
        changes.everything
            || (self.tree && changes.structure)
            || self.paths.iter().any(|path| path.lineage().any(|step| changes.paths.contains(step)))
    }
}

/// The reverse of many [`Reads`]: which results a change touches.
pub(crate) struct Dependents<K> {
    /// `None` sorts first, which lets a range start at a path.
    by_path: BTreeSet<(RelPath, Option<K>)>,
    on_tree: BTreeSet<K>,
}

impl<K> Default for Dependents<K> {
    fn default() -> Self {
        Dependents { by_path: BTreeSet::new(), on_tree: BTreeSet::new() }
    }
}

impl<K: Ord + Clone> Dependents<K> {
    pub(crate) fn replace(&mut self, key: &K, old: &Reads, new: &Reads) {
        if old.paths != new.paths {
            for path in &old.paths {
                self.by_path.remove(&(path.clone(), Some(key.clone())));
            }
            self.by_path.extend(new.paths.iter().map(|path| (path.clone(), Some(key.clone()))));
        }
        if new.tree {
            self.on_tree.insert(key.clone());
        } else if old.tree {
            self.on_tree.remove(key);
        }
    }

    /// Those that read exactly this path.
    pub(crate) fn of(&self, path: &RelPath) -> impl Iterator<Item = &K> {
        self.starting_at(path.clone()).take_while(move |(read, _)| *read == path).map(|(_, key)| key)
    }

    pub(crate) fn touched_by(&self, changes: &Changes) -> BTreeSet<K> {
        let mut touched = if changes.structure { self.on_tree.clone() } else { BTreeSet::new() };
        for path in &changes.paths {
            touched.extend(self.of(path).cloned());
            let below = self.starting_at(RelPath::new(&format!("{path}/")));
            touched.extend(below.take_while(|(read, _)| read.is_within(path)).map(|(_, key)| key.clone()));
        }
        touched
    }

    fn starting_at(&self, path: RelPath) -> impl Iterator<Item = (&RelPath, &K)> {
        let range = self.by_path.range((path, None)..);
        range.filter_map(|(path, key)| Some((path, key.as_ref()?)))
    }
}
