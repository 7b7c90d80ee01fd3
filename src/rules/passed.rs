//! The files that a real client passes over, in groups, so that one cause does not flood a repository.

use std::collections::BTreeMap;

use super::Context;
use crate::analysis::inventory::Slot;
use crate::files::File;
use crate::load::{Harness, Named, Skip};
use crate::text::{RelPath, counted};

/// A file that a real client passes over.
pub(super) struct Passed<'a> {
    pub(super) harness: Harness,
    pub(super) slot: &'a Slot,
}

impl<'a> Passed<'a> {
    pub(super) fn all(cx: &Context<'a>) -> impl Iterator<Item = Passed<'a>> + use<'a> {
        let analysis = cx.analysis;
        let slots = Harness::ALL.iter().flat_map(move |&harness| {
            analysis.observed(harness).troubled().into_iter().map(move |slot| Passed { harness, slot })
        });
        // What lies above the start folder is another project's to mend.
        slots.filter(move |passed| passed.path().is_within(&analysis.layout.start))
    }

    pub(super) fn path(&self) -> &'a RelPath {
        &self.slot.entry.path
    }

    pub(super) fn skip(&self) -> Option<&'a Skip> {
        self.slot.unit.skip.as_deref()
    }

    /// The client's folder that holds it, such as `.claude/skills`; else its own folder.
    fn home(&self) -> RelPath {
        let scope = &self.slot.entry.scope;
        let inside: Vec<&str> = self.path().below(scope).unwrap_or_default().split('/').collect();
        if inside.len() > 2 { scope.join(&inside[..2].join("/")) } else { self.path().parent() }
    }
}

/// Files that share a client, a folder and a cause, or one file by itself.
pub(super) struct Group<'a> {
    pub(super) home: RelPath,
    pub(super) members: Vec<Passed<'a>>,
}

impl<'a> Group<'a> {
    /// Groups form only from `least` files on.
    pub(super) fn form(
        passed: impl Iterator<Item = Passed<'a>>,
        least: usize,
        cause: impl Fn(&Passed<'a>) -> String,
    ) -> Vec<Group<'a>> {
        let mut by_cause: BTreeMap<_, Vec<Passed<'a>>> = BTreeMap::new();
        for one in passed {
            by_cause.entry((one.harness, one.home(), cause(&one))).or_default().push(one);
        }
        let mut groups = Vec::new();
        for ((_, home, _), members) in by_cause {
            if members.len() >= least {
                groups.push(Group { home, members });
            } else {
                groups.extend(members.into_iter().map(|one| Group { home: home.clone(), members: vec![one] }));
            }
        }
        groups
    }

    /// Adds the count of the other files to the last finding, and points to some of them.
    pub(super) fn count_others(&self, cx: &mut Context<'_>, noun: &str) {
        let (home, others) = (cx.show(&self.home), &self.members[1..]);
        let Some(finding) = cx.found.last_mut().filter(|_| !others.is_empty()) else { return };
        let more = counted(others.len(), &format!("more {noun}"));
        let places = others.iter().map(|other| File::absent(other.path()).first_line());
        finding.likewise(&format!("{more} in {home} ({} in all)", self.members.len()), places);
        finding.depends_on.extend(others.iter().map(|other| other.path().clone()));
    }
}
