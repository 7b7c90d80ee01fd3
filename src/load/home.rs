//! The places from which a client loads files.

use super::Role;
use crate::text::RelPath;

pub(crate) const SKILL_FILE: &str = "SKILL.md";

/// One file or folder, by its path from a folder of the project. What lies one slip away from it is reported.
#[derive(Debug)]
pub(crate) struct Home {
    pub(crate) path: &'static str,
    pub(crate) role: Role,
    pub(crate) shape: Shape,
    /// Other paths that people take for it. Typos and letter case need no entry.
    pub(crate) slips: &'static [&'static str],
    /// Like `slips`, but the file may be meant for another tool.
    pub(crate) lookalikes: &'static [&'static str],
    /// It is another client's, so what that one alone loads from there is no slip.
    pub(crate) is_borrowed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    File,
    /// Files with one ending, in at most `depth` folders of their own. People also try the `mistaken` endings.
    Files {
        ending: &'static str,
        mistaken: &'static [&'static str],
        depth: usize,
    },
    /// A `SKILL.md` at most this many folders down.
    Skills(usize),
}

impl Home {
    pub(crate) const fn file(path: &'static str, role: Role) -> Home {
        Home { path, role, shape: Shape::File, slips: &[], lookalikes: &[], is_borrowed: false }
    }

    pub(crate) const fn files(
        path: &'static str,
        role: Role,
        ending: &'static str,
        mistaken: &'static [&'static str],
    ) -> Home {
        Home { shape: Shape::Files { ending, mistaken, depth: usize::MAX }, ..Home::file(path, role) }
    }

    pub(crate) const fn skills(path: &'static str, depth: usize) -> Home {
        Home { shape: Shape::Skills(depth), ..Home::file(path, Role::Skill) }
    }

    pub(crate) const fn slips(self, slips: &'static [&'static str]) -> Home {
        Home { slips, ..self }
    }

    pub(crate) const fn lookalikes(self, lookalikes: &'static [&'static str]) -> Home {
        Home { lookalikes, ..self }
    }

    pub(crate) const fn borrowed(self) -> Home {
        Home { is_borrowed: true, ..self }
    }

    /// The same, where the client does not look in folders.
    pub(crate) const fn flat(self) -> Home {
        let Shape::Files { ending, mistaken, .. } = self.shape else { return self };
        Home { shape: Shape::Files { ending, mistaken, depth: 0 }, ..self }
    }

    /// The name that marks a file as its own wherever that lies, if there is one.
    pub(crate) fn file_name(&self) -> Option<&'static str> {
        match self.shape {
            Shape::File if !self.path.contains('/') => Some(self.path),
            Shape::Skills(_) => Some(SKILL_FILE),
            _ => None,
        }
    }

    /// Whether a path is this file, or lies in this folder, in some folder of the project.
    pub(crate) fn holds(&self, path: &RelPath) -> bool {
        self.owner_of(path).is_some()
    }

    /// That folder of the project.
    pub(crate) fn owner_of(&self, path: &RelPath) -> Option<RelPath> {
        let (skipped, taken) = if self.shape == Shape::File { (0, 1) } else { (1, usize::MAX) };
        let mut above = path.lineage().rev().skip(skipped).take(taken).filter_map(|step| step.strip_suffix(self.path));
        above
            .find(|owner| owner.is_empty() || owner.ends_with('/'))
            .map(|owner| RelPath::new(owner.trim_end_matches('/')))
    }
}
