//! One project, with the editor's names for its files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::watch::Watch;
use crate::config::layout::{Fallback, Layout};
use crate::project::Project;
use crate::text::RelPath;

pub(super) struct Workspace {
    pub(super) project: Project,
    pub(super) watch: Watch,
    /// The workspace folders that lead to this project.
    pub(super) folders: Vec<Folder>,
    /// The open files, each with its key among the buffers.
    pub(super) open: BTreeMap<RelPath, PathBuf>,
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

    /// Gives the real paths whose findings may have changed, or `None` if nothing did.
    pub(super) fn set_buffer(&mut self, path: &Path, text: Option<String>) -> Option<BTreeSet<RelPath>> {
        let name = self.name_of(path)?;
        let moves = if text.is_some() {
            self.open.insert(name.clone(), path.to_owned()).is_none()
        } else {
            self.open.remove(&name).is_some()
        };
        let before = moves.then(|| self.real(&name));
        let touched = self.project.set_buffer(&name, text);
        // Opening and closing move a file's diagnostics from one of its names to another.
        match before {
            Some(real) => Some(touched.into_iter().flatten().chain([real, self.real(&name)]).collect()),
            None => touched,
        }
    }

    pub(super) fn real(&self, name: &RelPath) -> RelPath {
        self.project.analysis.files.reader().resolve(name).real().unwrap_or_else(|| name.clone())
    }
}
