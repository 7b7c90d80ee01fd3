//! The files that a real client passes over, in groups, so that one cause does not flood a repository.

use std::collections::BTreeMap;

use super::Context;
use super::finding::Finding;
use crate::analysis::View;
use crate::analysis::inventory::{Inventory, Slot};
use crate::files::{File, Place};
use crate::load::{Model, Skip, SkipKind};
use crate::text::{RelPath, counted};

/// A file that a real client passes over.
pub(super) struct Passed<'a> {
    pub(super) inventory: &'a Inventory,
    pub(super) slot: &'a Slot,
}

impl<'a> Passed<'a> {
    pub(super) fn all(cx: &mut Context<'a>) -> Vec<Passed<'a>> {
        let all = cx
            .verdicts()
            .flat_map(|inventory| inventory.troubled().into_iter().map(move |slot| Passed { inventory, slot }));
        // What lies above the start folder is another project's to mend.
        all.filter(|passed| passed.path().is_within(&cx.layout.start)).collect()
    }

    /// Those whose verdict is of some kind.
    pub(super) fn skipped(cx: &mut Context<'a>, is_meant: fn(&SkipKind) -> bool) -> Vec<Passed<'a>> {
        let mut all = Passed::all(cx);
        all.retain(|passed| passed.skip().is_some_and(|skip| is_meant(&skip.kind)));
        all
    }

    pub(super) fn title(&self) -> &'static str {
        self.inventory.session.client.title
    }

    pub(super) fn path(&self) -> &'a RelPath {
        &self.slot.entry.path
    }

    pub(super) fn skip(&self) -> Option<&'a Skip> {
        self.slot.unit.skip.as_deref()
    }

    pub(super) fn why(&self) -> &'a str {
        self.skip().map_or("", |skip| &skip.why)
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
    pub(super) fn form(passed: Vec<Passed<'a>>, least: usize, cause: fn(&Passed<'a>) -> &'a str) -> Vec<Group<'a>> {
        let mut by_cause: BTreeMap<_, Vec<Passed<'a>>> = BTreeMap::new();
        for one in passed {
            let view = View::new(Model::Observed, one.inventory.session.client);
            by_cause.entry((view, one.home(), cause(&one))).or_default().push(one);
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

    /// Reports the first member, and counts the others.
    pub(super) fn report<'c>(
        &self,
        cx: &'c mut Context<'_>,
        noun: &str,
        place: Place,
        subject: &str,
        rest: &str,
    ) -> &'c mut Finding {
        let (home, others) = (cx.show(&self.home), &self.members[1..]);
        cx.client = Some(self.members[0].inventory.session.client);
        let finding = cx.report(place, subject, rest);
        if !others.is_empty() {
            let more = counted(others.len(), &format!("more {noun}"));
            let places = others.iter().map(|other| File::absent(other.path()).first_line());
            finding.likewise(&format!("{more} in {home} ({} in all)", self.members.len()), places);
        }
        finding
    }
}
