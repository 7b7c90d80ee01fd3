//! What Git knows of the working tree: what it tracks, what it ignores, and which parts are another repository's.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::ignore::{IgnoreFile, Rules};
use super::{Changes, Document, EntryKind, File, Files, Reader, Store};
use crate::git::{Fate, History, Repository};
use crate::text::RelPath;

pub(super) const GIT: &str = ".git";

/// Git's own files, as far as they decide anything here.
#[derive(Default)]
pub(super) struct Checkout {
    /// Its top folder, which for a submodule lies below ours.
    base: RelPath,
    repository: Option<Repository>,
    excludes: Arc<IgnoreFile>,
    ignores_case: bool,
    /// Read on first use.
    index: OnceLock<Index>,
    history: History,
}

/// Paths by their hashes, sorted: as text, those of a large repository would take a fifth of all our memory.
#[derive(Default, PartialEq)]
struct Index {
    /// With the folders above them, as in `skipped`.
    tracked: Vec<u64>,
    skipped: Vec<u64>,
    fault: Option<String>,
}

impl Checkout {
    /// The one that holds `root`.
    pub(super) fn open(top: &Path, root: &RelPath) -> Checkout {
        let base = root.lineage().rev().map(RelPath::new).find(|it| it.to_native(top).join(GIT).exists());
        let base = base.unwrap_or_default();
        Checkout { base: base.clone(), ..Checkout::at(&base.to_native(top)) }
    }

    fn at(top: &Path) -> Checkout {
        let repository = match Repository::open(top) {
            Ok(repository) => repository,
            Err(error) if top.join(GIT).join("index").exists() => {
                return Checkout {
                    index: Index { fault: Some(error.to_string()), ..Index::default() }.into(),
                    ..Checkout::default()
                };
            }
            // Nothing is tracked, as in an unpacked archive.
            Err(_) => return Checkout::default(),
        };
        let texts: Vec<Box<str>> =
            repository.exclude_files().iter().filter_map(|path| Some(Document::outside(path)?.text)).collect();
        let excludes = Arc::new(IgnoreFile::parse(&texts.join("\n")));
        Checkout {
            excludes,
            ignores_case: repository.ignores_case(),
            history: repository.history(),
            repository: Some(repository),
            ..Checkout::default()
        }
    }

    /// For the files of a commit, about which today's index says nothing.
    pub(super) fn forget_index(&mut self) {
        self.index = Index::default().into();
    }

    pub(super) fn files(&self) -> Vec<PathBuf> {
        let Some(repository) = &self.repository else { return Vec::new() };
        [vec![repository.index_file()], repository.exclude_files(), repository.history_files()].concat()
    }

    pub(super) fn rules(&self) -> Rules {
        Rules::new(&self.base, &self.excludes, self.ignores_case)
    }

    fn lists(&self, hashes: &[u64], path: &RelPath) -> bool {
        path.below(&self.base).is_some_and(|path| hashes.binary_search(&hash(path)).is_ok())
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| self.repository.as_ref().map(Index::read).unwrap_or_default())
    }
}

impl Index {
    fn read(repository: &Repository) -> Index {
        let (mut index, mut last) = (Index::default(), String::new());
        let result = repository.each_tracked(|file| {
            // The entries are sorted, so most of their folders were just seen.
            let known = last.bytes().zip(file.path.bytes()).take_while(|(old, new)| old == new).count();
            let ends = file.path.match_indices('/').map(|(end, _)| end).chain([file.path.len()]);
            index.tracked.extend(ends.clone().filter(|end| *end >= known).map(|end| hash(&file.path[..end])));
            if file.is_skipped {
                index.skipped.extend(ends.map(|end| hash(&file.path[..end])));
            }
            file.path.clone_into(&mut last);
        });
        for hashes in [&mut index.tracked, &mut index.skipped] {
            hashes.sort_unstable();
            hashes.dedup();
            hashes.shrink_to_fit();
        }
        Index { fault: result.err().map(|error| error.to_string()), ..index }
    }
}

fn hash(path: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(path)
}

impl Files {
    /// Whether Git tracks this file, or one in this folder.
    pub(super) fn is_tracked(&self, path: &RelPath) -> bool {
        matches!(self.store, Store::Snapshot(_) | Store::Commit(_))
            || self.checkout.lists(&self.checkout.index().tracked, path)
    }

    /// Whether an ignore file covers `path` and Git does not track it all the same.
    pub(crate) fn is_ignored_and_untracked(&self, path: &RelPath) -> bool {
        self.is_ignored(path, EntryKind::File) && !self.is_tracked(path)
    }

    /// Why it is unknown what Git tracks.
    pub(crate) fn git_fault(&self) -> Option<&String> {
        self.checkout.index().fault.as_ref()
    }

    /// Whether a sparse checkout leaves anything out.
    pub(crate) fn is_sparse(&self) -> bool {
        !self.checkout.index().skipped.is_empty()
    }

    pub(crate) fn has_history(&self) -> bool {
        self.checkout.history.exists()
    }

    /// Whether a real path lies in a submodule, a clone or a worktree, in the repository around ours, or with the user.
    pub(crate) fn is_in_other_checkout(&self, real: &RelPath) -> bool {
        let base = &self.checkout.base;
        let mut above = real.lineage().filter(|folder| folder.len() > base.as_str().len() && *folder != real.as_str());
        !real.is_within(base) || above.any(|folder| self.folders.get(folder).is_some_and(|listing| listing.holds(GIT)))
    }

    /// Git rewrites its index far more often than it changes which files that holds.
    pub(super) fn reopen_checkout(&mut self, changes: &mut Changes) {
        let old = std::mem::replace(&mut self.checkout, Checkout::open(&self.top, &self.root));
        self.journal().git_files = self.checkout.files();
        changes.everything |=
            (&old.excludes, old.ignores_case) != (&self.checkout.excludes, self.checkout.ignores_case);
        if let Some(old) = old.index.get() {
            let new = self.checkout.index();
            changes.structure |= old != new;
            changes.everything |= old.skipped != new.skipped;
        }
        if old.history.is_same(&self.checkout.history) {
            self.checkout.history = old.history;
        } else {
            changes.structure = true;
        }
    }

    /// The files that a commit of everything would add.
    pub(crate) fn untracked(&self) -> Vec<(RelPath, EntryKind)> {
        let mut found = Vec::new();
        let mut pending = vec![(RelPath::default(), self.checkout.rules())];
        while let Some((folder, mut rules)) = pending.pop() {
            let listing = self.folder(&folder);
            if !folder.is_top() && listing.holds(GIT) {
                continue;
            }
            rules.add(&folder, listing.ignore());
            for (name, kind) in listing.entries().filter(|(name, kind)| *name != GIT && *kind != EntryKind::Other) {
                let path = folder.join(name);
                match kind {
                    EntryKind::Folder if !rules.cover(&path, EntryKind::Folder) => pending.push((path, rules.clone())),
                    EntryKind::File | EntryKind::Link
                        if !self.is_tracked(&path) && !rules.cover(&path, EntryKind::File) =>
                    {
                        found.push((path, kind));
                    }
                    _ => {}
                }
            }
        }
        found
    }
}

impl Reader<'_> {
    /// What became of a path, if one of the latest commits had it. A new `HEAD` counts as a change of the tree.
    pub(crate) fn fate(&mut self, path: &RelPath) -> Option<Fate> {
        self.depend_on_tree();
        let checkout = &self.files.checkout;
        let mut fate =
            checkout.history.fate(checkout.repository.as_ref()?, &RelPath::new(path.below(&checkout.base)?))?;
        fate.moves.iter_mut().for_each(|moved| *moved = checkout.base.join(moved.as_str()));
        Some(fate)
    }

    /// Whether a path that is missing here may be there in a full checkout.
    pub(crate) fn is_left_out(&mut self, path: &RelPath) -> bool {
        let Some(missing) = self.dead_end_of(path) else { return false };
        self.is_skipped(&missing) || self.empty_submodules().iter().any(|submodule| missing.is_within(submodule))
    }

    /// Whether Git tracks a path that a sparse checkout leaves out.
    pub(crate) fn is_skipped(&self, path: &RelPath) -> bool {
        self.files.checkout.lists(&self.files.checkout.index().skipped, path)
    }

    pub(crate) fn submodule_list(&mut self) -> Option<File> {
        self.open(&self.files.checkout.base.join(".gitmodules"))
    }

    /// The submodules that are not checked out.
    pub(crate) fn empty_submodules(&mut self) -> Vec<RelPath> {
        let Some(file) = self.submodule_list() else { return Vec::new() };
        let paths = crate::git::submodule_paths(file.text()).into_iter().map(|it| file.path.parent().join(it.as_str()));
        paths.filter(|path| !self.exists(&path.join(GIT))).collect()
    }
}
