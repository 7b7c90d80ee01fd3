//! The files that a real client passes over, in groups, so that one cause does not flood a repository.

use std::collections::BTreeMap;

use super::Context;
use super::finding::Finding;
use crate::analysis::View;
use crate::analysis::inventory::{Inventory, Slot};
use crate::files::{File, Mentions, Place};
use crate::load::{Model, Role, Skip, SkipKind};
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

    /// Those that are one slip away from their place, and that no client in use loads from where they are.
    pub(super) fn misplaced(cx: &mut Context<'a>) -> Vec<Passed<'a>> {
        let mut all = Passed::skipped(cx, |kind| matches!(kind, SkipKind::Misplaced { .. }));
        let inventories: Vec<&Inventory> = cx.verdicts().collect();
        all.retain(|passed| {
            let Some(file) = &passed.slot.unit.file else { return true };
            // A file inside the client's folder is meant for it, whoever else can read it.
            let is_at_home = passed.inventory.session.client.has_folder_on(passed.path());
            let readers =
                inventories.iter().filter(|it| !is_at_home || it.session.client == passed.inventory.session.client);
            let mut loaded = readers.flat_map(|it| it.readers_of(&file.real)).flat_map(|slot| slot.unit.checked());
            !loaded.any(|artifact| artifact.files().any(|other| other.real == file.real))
        });
        all
    }

    /// Leaves out those to which their client's instructions send the model.
    pub(super) fn drop_named(cx: &mut Context<'a>, all: &mut Vec<Passed<'a>>) {
        let mut texts: BTreeMap<&str, Mentions> = BTreeMap::new();
        all.retain(|passed| {
            let (client, Some(file)) = (passed.inventory.session.client, &passed.slot.unit.file) else { return false };
            let texts = texts.entry(client.id).or_insert_with(|| {
                let entries = cx.entries(View::new(Model::Observed, client)).filter(|it| it.role == Role::Instructions);
                Mentions::new(entries.filter_map(|entry| cx.reader.open(&entry.path)).collect())
            });
            // The folder in which the client looks is named for the sake of the files that it finds there.
            let is_in_home = client.folders.contains(&file.path.parent().name())
                || client.homes.iter().any(|home| home.holds(&file.path));
            if is_in_home { !texts.has_path(&file.path) } else { !texts.has(&[&file.path, &file.real]) }
        });
    }

    pub(super) fn place_meant(&self) -> Option<&'a RelPath> {
        if let SkipKind::Misplaced { to, .. } = &self.skip()?.kind { Some(to) } else { None }
    }

    pub(super) fn is_doubtful(&self) -> bool {
        self.skip().is_some_and(|skip| matches!(skip.kind, SkipKind::Misplaced { is_doubtful: true, .. }))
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
        if let Some(plugin) = &self.slot.entry.plugin {
            return plugin.path.clone();
        }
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
