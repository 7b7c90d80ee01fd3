//! All that a check can read. Each way in notes what it gave out, so a change runs exactly the checks that saw it.

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Rule;
use super::finding::Finding;
use crate::analysis::collisions::Collisions;
use crate::analysis::inventory::{Delta, Inventory};
use crate::analysis::{Analysis, View};
use crate::config::Config;
use crate::config::layout::Layout;
use crate::files::{EntryKind, File, Folder, Place, Reader, Target, Walk};
use crate::load::{Artifact, Client, Entry, Kind, Model, SkipKind};
use crate::text::RelPath;
use crate::tokens::Tokenizer;

pub(crate) struct Context<'a> {
    analysis: &'a Analysis,
    pub(crate) layout: &'a Layout,
    pub(crate) reader: Reader<'a>,
    pub(crate) rule: &'static Rule,
    /// The client that new findings are about.
    pub(crate) client: Option<&'static Client>,
    pub(crate) found: Vec<Finding>,
    pub(crate) interest: Interest,
    pub(crate) has_read_config: Cell<bool>,
}

/// What a check has read of the inventories.
#[derive(Clone, Copy, Default, PartialEq)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Interest {
    units: bool,
    listings: bool,
    members: bool,
    phases: bool,
    verdicts: bool,
    start_texts: bool,
}

impl Interest {
    pub(crate) fn is_touched_by(self, delta: &Delta) -> bool {
        (self.units && (!delta.entries.is_empty() || delta.reordered))
            || (self.listings && (delta.listed || delta.reordered))
            || (self.members && delta.renamed)
            || (self.phases && delta.rephased)
            || (self.start_texts && (delta.start_text || delta.reordered))
            || (self.verdicts && (delta.troubled || delta.reordered))
    }
}

impl<'a> Context<'a> {
    pub(crate) fn new(analysis: &'a Analysis, rule: &'static Rule) -> Context<'a> {
        Context {
            analysis,
            layout: &analysis.layout,
            reader: analysis.files.reader(),
            rule,
            client: None,
            found: Vec::new(),
            interest: Interest::default(),
            has_read_config: Cell::new(false),
        }
    }

    /// `rest` follows `subject` in the message.
    pub(super) fn report(&mut self, place: Place, subject: impl Into<String>, rest: impl AsRef<str>) -> &mut Finding {
        let index = self.found.len();
        self.found.push(Finding { client: self.client, ..Finding::new(self.rule, place, subject, rest.as_ref()) });
        &mut self.found[index]
    }

    pub(super) fn show(&self, path: &RelPath) -> String {
        self.analysis.show(path)
    }

    pub(super) fn config(&self) -> &'a Config {
        self.has_read_config.set(true);
        &self.analysis.config
    }

    /// The check then runs on nearly every keystroke, so it should read only running totals.
    pub(super) fn whole(&mut self) -> &'a Analysis {
        self.interest.units = true;
        self.has_read_config.set(true);
        self.analysis
    }

    /// The ranking of collisions, and the inventory whose listings it names.
    pub(super) fn collisions(&mut self) -> Option<(&'a Collisions, &'a Inventory)> {
        self.interest.listings = true;
        self.has_read_config.set(true);
        Some((self.analysis.collisions.as_ref()?, self.analysis.of_default()))
    }

    /// The real clients' inventories, for what they pass over and what they know of the whole session.
    pub(super) fn verdicts(&mut self) -> impl Iterator<Item = &'a Inventory> + use<'a> {
        self.interest.verdicts = true;
        self.analysis.observed()
    }

    /// The real clients' inventories, for the names and phases of their artifacts and for who uses those.
    pub(super) fn names(&mut self) -> impl Iterator<Item = &'a Inventory> + use<'a> {
        self.interest.phases = true;
        self.members()
    }

    /// The real clients' inventories, for which artifacts they have, in whichever phase.
    pub(super) fn members(&mut self) -> impl Iterator<Item = &'a Inventory> + use<'a> {
        self.interest.members = true;
        self.analysis.observed()
    }

    /// The real clients' inventories, for the texts that they start with.
    pub(super) fn start_texts(&mut self) -> impl Iterator<Item = &'a Inventory> + use<'a> {
        self.interest.start_texts = true;
        self.analysis.observed()
    }

    /// Whether a file is an artifact of its own in an inventory.
    pub(super) fn loads_by_itself(&mut self, inventory: &Inventory, file: &File) -> bool {
        self.reader.depend_on_tree();
        let slot = inventory.slot(&file.path).inspect(|slot| self.reader.depend_on_all(&slot.reads));
        slot.is_some_and(|slot| slot.unit.artifacts().iter().any(Artifact::is_at_start))
    }

    pub(super) fn has_files(&mut self, folder: &RelPath) -> bool {
        self.reader.depend_on_tree();
        !self.analysis.files.expand(folder, 2).is_empty()
    }

    /// The skills that a client knows under the model in use, listed or not, by their full and bare names.
    pub(super) fn skill_names(&mut self, client: &Client) -> FxHashSet<&'a str> {
        self.interest.members = true;
        let units = self.analysis.of(client).slots().iter().map(|slot| &slot.unit);
        let known = units.filter(|unit| unit.skip.as_ref().is_none_or(|skip| skip.kind != SkipKind::TurnedOff));
        let skills = known.flat_map(|unit| &unit.candidates).filter(|artifact| artifact.kind == Kind::Skill);
        skills.flat_map(|skill| [&*skill.name, skill.bare_name()]).collect()
    }

    pub(super) fn entries(&mut self, view: View) -> impl Iterator<Item = &'a Entry> + use<'a> {
        self.interest.verdicts = true;
        self.analysis.inventory(view).slots().iter().map(|slot| &slot.entry)
    }

    /// What a real client counts with.
    pub(super) fn tokenizer(&mut self, client: &Client) -> Tokenizer {
        let inventory = self.analysis.inventory(View::new(Model::Observed, client));
        self.reader.depend_on_all(inventory.shaping_reads());
        self.has_read_config.set(true);
        inventory.tokenizer()
    }

    /// The repository's folders, and those that could not be read.
    pub(super) fn walk(&mut self) -> &'a Walk {
        self.reader.depend_on_tree();
        self.analysis.files.walked()
    }

    /// The sorted names of the folders and links in a folder.
    pub(super) fn subfolders(&mut self, parent: &RelPath) -> Vec<String> {
        let listing = self.listing(parent).unwrap_or_default();
        listing.entries().filter(|(_, kind)| *kind != EntryKind::File).map(|(name, _)| name.to_owned()).collect()
    }

    /// The names in a folder, which may lie behind a link.
    pub(super) fn listing(&mut self, path: &RelPath) -> Option<Arc<Folder>> {
        self.reader.depend_on_tree();
        let Target::Folder(real) = self.reader.resolve(path) else { return None };
        Some(self.analysis.files.folder(&real))
    }

    pub(super) fn git_fault(&mut self) -> Option<&'a String> {
        self.reader.depend_on_tree();
        self.analysis.files.git_fault()
    }

    /// Whether a missing path may be there on another machine: Git ignores it, or this checkout leaves it out.
    pub(super) fn may_be_elsewhere(&mut self, path: &RelPath, kind: EntryKind) -> bool {
        self.is_ignored(path, kind) || self.reader.is_left_out(path)
    }

    pub(super) fn has_history(&mut self) -> bool {
        self.reader.depend_on_tree();
        self.analysis.files.has_history()
    }

    pub(super) fn is_sparse(&self) -> bool {
        self.analysis.files.is_sparse()
    }

    /// A new ignore file redoes everything, so this needs no note.
    pub(super) fn is_ignored(&self, path: &RelPath, kind: EntryKind) -> bool {
        self.analysis.files.is_ignored(path, kind)
    }
}
