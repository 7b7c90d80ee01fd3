//! Finds the repository, the project root and the configuration from a folder on the disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};

use super::OWN_FILE;
use crate::files::{Document, File, ReadError, Reader, Target};
use crate::git::submodule_paths;
use crate::text::RelPath;

/// Where ai-rulez looks in each folder, in order.
pub(crate) const AI_RULEZ_FILES: [&str; 4] =
    [".agents/ai-rulez.toml", ".ai-rulez/config.toml", ".config/ai-rulez/config.toml", "ai-rulez.toml"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    /// Git's top folder, or for a submodule that of the repository around it; else the project root.
    /// Nothing outside it is read.
    pub(crate) top: PathBuf,
    /// The folder that holds the configuration.
    pub(crate) root: RelPath,
    /// The folder in which the session starts.
    pub(crate) start: RelPath,
    /// The configuration that the user named.
    pub(crate) config: Option<PathBuf>,
}

/// What is the project root where there is no configuration.
#[derive(Clone, Copy)]
pub(crate) enum Fallback {
    RepositoryTop,
    Here,
}

impl Layout {
    /// The project around `folder`, with the session at its root.
    pub(crate) fn around(folder: &Path, fallback: Fallback) -> Layout {
        let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        let git = repository_top(&folder);
        let root = search_upward(&folder, |at| holds_config(at).then(|| at.to_owned()));
        let root = root.unwrap_or_else(|| match fallback {
            Fallback::RepositoryTop => git.unwrap_or(&folder).to_owned(),
            Fallback::Here => folder.clone(),
        });
        Layout::new(git.unwrap_or(&root), &root, &root, None)
    }

    /// The project around `folder`, with the session started in that folder.
    pub(crate) fn started_in(folder: &Path) -> anyhow::Result<Layout> {
        let folder = existing_folder(folder)?;
        let around = Layout::around(&folder, Fallback::Here);
        Ok(Layout { start: RelPath::from_native(&around.top, &folder).unwrap_or_default(), ..around })
    }

    /// The project of a named configuration file or folder, with the session in `start` or else at its root.
    pub(crate) fn of_config(config: &Path, start: Option<&Path>) -> anyhow::Result<Layout> {
        let named = dunce::canonicalize(config).with_context(|| format!("cannot read {}", config.display()))?;
        let inside = ["config.toml"].iter().chain(&AI_RULEZ_FILES).chain(&[OWN_FILE]).map(|name| named.join(name));
        let file = std::iter::once(named.clone()).chain(inside).find(|file| file.is_file());
        let file = file.ok_or_else(|| anyhow!("{} holds no configuration", config.display()))?;
        let known = AI_RULEZ_FILES.iter().find(|name| file.ends_with(name)).map(|name| name.split('/').count());
        let depth = known.unwrap_or(if file.ends_with("config.toml") { 2 } else { 1 });
        let root = file.ancestors().nth(depth).unwrap_or(&named).to_owned();
        let start = start.map(existing_folder).transpose()?.unwrap_or_else(|| root.clone());
        let root = if start.starts_with(&root) { &root } else { &start };
        Ok(Layout::new(repository_top(root).unwrap_or(root), root, &start, Some(file)))
    }

    /// The same project without the repository around it, as Git's commits have it.
    pub(crate) fn in_own_repository(&self) -> Layout {
        let (root, start) = (self.root.to_native(&self.top), self.start.to_native(&self.top));
        let top = repository_top(&root).filter(|top| top.starts_with(&self.top)).unwrap_or(&self.top);
        Layout::at(top, &root, &start, self.config.clone())
    }

    fn new(top: &Path, root: &Path, start: &Path, config: Option<PathBuf>) -> Layout {
        let outermost = std::iter::successors(Some(top), |inner| superproject(inner)).last();
        Layout::at(outermost.unwrap_or(top), root, start, config)
    }

    fn at(top: &Path, root: &Path, start: &Path, config: Option<PathBuf>) -> Layout {
        let inside = |path| RelPath::from_native(top, path).unwrap_or_default();
        Layout { top: top.to_owned(), root: inside(root), start: inside(start), config }
    }

    /// The project root that the start folder has among other files than the disk's, such as those of a commit.
    pub(crate) fn root_among(&self, reader: &mut Reader<'_>) -> RelPath {
        if self.config.is_some() {
            return self.root.clone();
        }
        let mut is_there = |path: RelPath| reader.is_file(&path) || reader.link_target(&path).is_some();
        let mut folders = self.start.lineage().rev().map(RelPath::new);
        let found = folders.find(|at| AI_RULEZ_FILES.iter().chain(&[OWN_FILE]).any(|name| is_there(at.join(name))));
        found.unwrap_or_else(|| self.start.clone())
    }

    pub(crate) fn own_file(&self) -> RelPath {
        let named = self.config.as_ref().filter(|file| file.ends_with(OWN_FILE));
        named.map_or_else(|| self.root.join(OWN_FILE), |file| self.name_of(file))
    }

    /// What a path on the disk is called here, inside the repository or not.
    pub(crate) fn name_of(&self, path: &Path) -> RelPath {
        RelPath::from_native(&self.top, path).unwrap_or_else(|| RelPath::outside(path))
    }

    /// The name of a path in the repository. Links on the way in are resolved, and those inside it are kept.
    pub(crate) fn enclose(&self, path: &Path) -> Option<RelPath> {
        RelPath::from_native(&self.top, path).or_else(|| {
            let ancestors: Vec<&Path> = path.ancestors().collect();
            ancestors.into_iter().rev().find_map(|way_in| {
                let real = dunce::canonicalize(way_in).ok()?;
                RelPath::from_native(&self.top, &real.join(path.strip_prefix(way_in).ok()?))
            })
        })
    }

    /// Opens a file of the configuration. Only one that the user named, or one beside it, may lie outside the repository.
    pub(super) fn open(path: &RelPath, reader: &mut Reader<'_>) -> Option<File> {
        let native = Path::new(path.as_str());
        let doc = if native.is_absolute() {
            Document::outside(native)?
        } else if let Some(file) = reader.open(path) {
            return Some(file);
        } else {
            Document::unread(absence(path, reader)?)
        };
        Some(File { doc: Arc::new(doc), ..File::absent(path) })
    }
}

/// Asks each folder from `folder` up to the repository top or the home folder.
pub(crate) fn search_upward<T>(folder: &Path, find: impl Fn(&Path) -> Option<T>) -> Option<T> {
    let home = std::env::home_dir();
    let last = folder.ancestors().position(|at| at.join(".git").exists() || Some(at) == home.as_deref());
    folder.ancestors().take(last.map_or(usize::MAX, |last| last + 1)).find_map(find)
}

pub(crate) fn is_in_project(folder: &Path) -> bool {
    repository_top(folder).is_some() || search_upward(folder, |at| holds_config(at).then_some(())).is_some()
}

/// Why a file that was meant to be there is not. A run without it would pass without its areas and budget.
fn absence(path: &RelPath, reader: &mut Reader<'_>) -> Option<ReadError> {
    // Other tools own the folders `.agents` and `.config`.
    let folder = path.parent();
    let is_ours = reader.link_target(path).is_some()
        || (folder.name().contains("ai-rulez") && reader.link_target(&folder).is_some());
    match reader.resolve(path) {
        Target::Dangling if is_ours => Some(ReadError::Io("a symlink leads to no file".into())),
        Target::Folder(_) => Some(ReadError::NotRegular),
        Target::Missing if reader.is_skipped(path) => Some(ReadError::Io("this checkout leaves it out".into())),
        _ => None,
    }
}

fn holds_config(folder: &Path) -> bool {
    let is_there = |path: PathBuf| path.is_file() || path.is_symlink();
    AI_RULEZ_FILES.iter().chain(&[OWN_FILE]).any(|name| is_there(folder.join(name)))
}

fn repository_top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|at| at.join(".git").exists())
}

/// The repository that has this one as a submodule. A session in the inner one also gets files of the outer.
fn superproject(inner: &Path) -> Option<&Path> {
    let outer = repository_top(inner.parent().filter(|_| inner.join(".git").exists())?)?;
    let listed = submodule_paths(&Document::outside(&outer.join(".gitmodules"))?.text);
    listed.contains(&RelPath::from_native(outer, inner)?).then_some(outer)
}

fn existing_folder(path: &Path) -> anyhow::Result<PathBuf> {
    let real = dunce::canonicalize(path).ok().filter(|real| real.is_dir());
    real.ok_or_else(|| anyhow!("{} is not a folder", path.display()))
}
