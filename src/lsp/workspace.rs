//! One project, with the editor's names for its files.

use std::collections::{BTreeMap, BTreeSet};
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::advised::AdviceCache;
use super::buffer::Buffer;
use super::moves::Offered;
use super::watch::Watch;
use crate::config::layout::{Fallback, Layout};
use crate::files::Dirty;
use crate::project::Project;
use crate::text::RelPath;

pub(super) struct Workspace {
    pub(super) project: Project,
    pub(super) watch: Watch,
    /// The workspace folders that lead to this project.
    pub(super) folders: Vec<Folder>,
    /// The names of the open files, by their keys among the buffers. Through a linked folder, two can share one.
    pub(super) open: BTreeMap<PathBuf, RelPath>,
    pub(super) offered: Offered,
    pub(super) advice: AdviceCache,
}

/// A workspace folder, which the editor may know by way of a symlink.
#[derive(Clone, PartialEq)]
pub(super) struct Folder {
    spelled: PathBuf,
    real: PathBuf,
    /// What lay at `spelled`, and at the repository's top, when it was found.
    own: Option<Identity>,
    top: Option<Identity>,
}

/// Tells a folder from another that has taken its path. A number can be reused, and not every system has both.
#[derive(Clone, Copy, PartialEq)]
struct Identity {
    number: (u64, u64),
    created: Option<SystemTime>,
}

impl Identity {
    fn of(path: &Path) -> Option<Identity> {
        let metadata = path.metadata().ok()?;
        #[cfg(unix)]
        let number = (metadata.dev(), metadata.ino());
        #[cfg(not(unix))]
        let number = (0, 0);
        Some(Identity { number, created: metadata.created().ok() })
    }
}

impl Folder {
    pub(super) fn find(spelled: &Path) -> (Folder, Layout) {
        let own = Identity::of(spelled);
        let real = dunce::canonicalize(spelled).unwrap_or_else(|_| spelled.to_owned());
        let layout = Layout::around(&real, Fallback::RepositoryTop);
        (Folder { spelled: spelled.to_owned(), real, own, top: Identity::of(&layout.top) }, layout)
    }
}

impl Workspace {
    pub(super) fn layout(&self) -> &Layout {
        &self.project.analysis.layout
    }

    /// Whether a folder's path leads elsewhere now. No watch tells of a link or a folder further up that is replaced.
    pub(super) fn is_displaced(&self) -> bool {
        self.folders.iter().any(|folder| Identity::of(&folder.spelled) != folder.own)
    }

    /// Whether what it has read and watches is the project that these folders lead to.
    pub(super) fn serves(&self, layout: &Layout, folders: &[Folder]) -> bool {
        self.layout() == layout && self.folders.first().map(|it| it.top) == folders.first().map(|it| it.top)
    }

    /// What the editor's path is called in the repository, if it lies there.
    pub(super) fn name_of(&self, path: &Path) -> Option<RelPath> {
        let real =
            self.folders.iter().find_map(|folder| Some(folder.real.join(path.strip_prefix(&folder.spelled).ok()?)));
        self.layout().enclose(real.as_deref().unwrap_or(path))
    }

    /// The way back.
    pub(super) fn spell(&self, name: &RelPath) -> PathBuf {
        let real = self.native(name);
        self.folders
            .iter()
            .find_map(|folder| Some(folder.spelled.join(real.strip_prefix(&folder.real).ok()?)))
            .unwrap_or(real)
    }

    pub(super) fn native(&self, name: &RelPath) -> PathBuf {
        name.to_native(&self.layout().top)
    }

    /// Takes in what has changed on the disk, and answers as [`Workspace::take_buffer`] does.
    pub(super) fn refresh(&mut self, dirty: impl IntoIterator<Item = Dirty>) -> Option<BTreeSet<RelPath>> {
        self.advice.outdate();
        self.project.refresh(dirty)
    }

    /// Takes in the buffer at `path`, or its absence. Gives the real paths whose findings may have changed, or `None`
    /// if nothing did.
    pub(super) fn take_buffer(
        &mut self,
        path: &Path,
        buffers: &BTreeMap<PathBuf, Buffer>,
    ) -> Option<BTreeSet<RelPath>> {
        self.advice.outdate();
        let text = buffers.get(path).filter(|buffer| buffer.counts()).map(Buffer::text);
        let new = text.as_ref().and_then(|_| self.name_of(path));
        if self.open.get(path) == new.as_ref() {
            return self.project.set_buffer(&new?, text);
        }
        let mut touched = BTreeSet::new();
        if let Some(old) = self.open.remove(path) {
            let twin = self.open.iter().find(|(_, name)| **name == old).and_then(|(path, _)| buffers.get(path));
            touched.extend(self.open_or_close(&old, twin.map(Buffer::text)));
        }
        if let Some(new) = new {
            touched.extend(self.open_or_close(&new, text));
            self.open.insert(path.to_owned(), new);
        }
        Some(touched)
    }

    /// Either moves a file's diagnostics from one of its names to another.
    fn open_or_close(&mut self, name: &RelPath, text: Option<String>) -> BTreeSet<RelPath> {
        let before = self.real(name);
        let mut touched = self.project.set_buffer(name, text).unwrap_or_default();
        touched.extend([before, self.real(name)]);
        touched
    }

    pub(super) fn real(&self, name: &RelPath) -> RelPath {
        self.project.analysis.files.reader().resolve(name).real().unwrap_or_else(|| name.clone())
    }
}
