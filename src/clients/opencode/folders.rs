//! The folders in which OpenCode looks for settings, agents, commands and skills: the project's and the user's.

use crate::files::Files;
use crate::text::RelPath;

/// A folder such as `.opencode`, with the folder of the project that it belongs to.
pub(super) type Owned<'a> = (&'a RelPath, RelPath);

pub(super) struct Folders {
    /// The start folder and those above it, outermost first.
    pub(super) chain: Vec<RelPath>,
    start: RelPath,
    pub(super) home: Option<RelPath>,
    /// The user's `~/.config/opencode`.
    pub(super) user: Option<RelPath>,
}

impl Folders {
    pub(super) fn new(chain: Vec<RelPath>, files: &Files) -> Folders {
        let user = files.user_folder("XDG_CONFIG_HOME", "opencode", "~/.config/opencode");
        Folders { start: chain.last().cloned().unwrap_or_default(), chain, home: files.user_path("~/"), user }
    }

    /// The client's own folders, the strongest first.
    pub(super) fn own(&self) -> Vec<Owned<'_>> {
        self.in_home(".opencode").into_iter().chain(self.in_chain(".opencode")).chain(self.of_user("")).collect()
    }

    /// Where settings may lie, the weakest first.
    pub(super) fn settings(&self) -> Vec<Owned<'_>> {
        let inner = self.in_chain(".opencode").rev().chain(self.in_home(".opencode"));
        self.of_user("").into_iter().chain(self.in_chain("")).chain(inner).collect()
    }

    /// The roots of skills, the weakest first.
    pub(super) fn skills(&self) -> Vec<Owned<'_>> {
        let [borrowed @ .., one, many] = super::SKILLS;
        let mut all: Vec<Owned<'_>> = borrowed.iter().filter_map(|name| self.in_home(name)).collect();
        all.extend(borrowed.iter().flat_map(|name| self.in_chain(name)));
        all.extend(["skill", "skills"].iter().filter_map(|name| self.of_user(name)));
        all.extend([one, many].iter().flat_map(|name| self.in_chain(name)));
        all.extend([one, many].iter().filter_map(|name| self.in_home(name)));
        all
    }

    fn in_chain(&self, name: &'static str) -> impl DoubleEndedIterator<Item = Owned<'_>> {
        self.chain.iter().map(move |scope| (scope, scope.join(name)))
    }

    fn in_home(&self, name: &str) -> Option<Owned<'_>> {
        Some((&self.start, self.home.as_ref()?.join(name)))
    }

    fn of_user(&self, name: &str) -> Option<Owned<'_>> {
        Some((&self.start, self.user.as_ref()?.join(name)))
    }
}
