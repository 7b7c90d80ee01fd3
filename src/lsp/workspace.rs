//! One project, with the editor's names for its files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::buffer::Buffer;
use super::watch::Watch;
use crate::config::layout::{Fallback, Layout};
use crate::project::Project;
use crate::text::RelPath;

pub(super) struct Workspace {
    pub(super) project: Project,
    pub(super) watch: Watch,
    /// The workspace folders that lead to this project.
    pub(super) folders: Vec<Folder>,
    /// The names of the open files, by their keys among the buffers. Through a linked folder, two can share one.
    pub(super) open: BTreeMap<PathBuf, RelPath>,
}

/// A workspace folder, which the editor may know by way of a symlink.
#[derive(Clone, PartialEq)]
pub(super) struct Folder {
    spelled: PathBuf,
    real: PathBuf,
}

impl Folder {
    pub(super) fn find(spelled: &Path) -> (Folder, Layout) {
        let real = dunce::canonicalize(spelled).unwrap_or_else(|_| spelled.to_owned());
        let layout = Layout::around(&real, Fallback::RepositoryTop);
        (Folder { spelled: spelled.to_owned(), real }, layout)
    }
}

impl Workspace {
    pub(super) fn layout(&self) -> &Layout {
        &self.project.analysis.layout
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

    /// Takes in the buffer at `path`, or its absence. Gives the real paths whose findings may have changed, or `None`
    /// if nothing did.
    pub(super) fn take_buffer(
        &mut self,
        path: &Path,
        buffers: &BTreeMap<PathBuf, Buffer>,
    ) -> Option<BTreeSet<RelPath>> {
        let text = buffers.get(path).map(Buffer::text);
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
