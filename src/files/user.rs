//! The way to the user's own files. Only a loader's request, or a path in one of those files, leads there.

use super::{Files, Store};
use crate::text::{RelPath, is_rooted};

impl Files {
    pub(crate) fn with_user(self, has_user: bool) -> Files {
        Files { has_user, ..self }
    }

    /// A path that begins with `~/` or is absolute. `None` unless the user's files count.
    pub(crate) fn user_path(&self, written: &str) -> Option<RelPath> {
        self.has_user.then(|| RelPath::default().resolve_for_user(&self.top, written))?
    }

    /// A client's folder: `below` the one that an environment variable names, or else the `usual` one.
    pub(crate) fn user_folder(&self, variable: &str, below: &str, usual: &str) -> Option<RelPath> {
        let named = std::env::var(variable).ok().filter(|value| !value.is_empty());
        named.map_or_else(|| self.user_path(usual), |named| Some(self.user_path(&named)?.join(below)))
    }

    /// What a path in a settings file names, from `folder`. It leaves the repository only if the user's files count.
    pub(crate) fn follow(&self, folder: &RelPath, written: &str) -> Option<RelPath> {
        if is_rooted(written) {
            self.user_path(written)
        } else if folder.is_users() {
            folder.resolve_for_user(&self.top, written)
        } else {
            folder.resolve(written)
        }
    }

    /// No commit holds the user's files, so each state of the repository has them as they are today.
    pub(super) fn store_of(&self, path: &RelPath) -> &Store {
        if path.is_users() { &Store::Disk } else { &self.store }
    }
}
