//! One loader's units for a whole repository, kept current by redoing only those whose reads changed.

mod alone;
mod brought;
mod delta;
mod rulings;
mod start_tokens;
mod totals;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::start_tokens::StartTokens;
use super::collisions::Key;
use super::reads::Group;
use crate::files::{Changes, Dependents, File, Files, Place, Reader, Reads};
use crate::load::{
    Artifact, Entry, Job, ListingSize, Loader, MakeLoader, Overview, Room, Ruling, Session, Skip, SkipKind, Unit,
};
use crate::text::RelPath;
use crate::tokens::Tokenizer;

pub(crate) use brought::Brought;
pub(super) use brought::Sent;
pub(crate) use delta::Delta;
pub(crate) use totals::Totals;

pub(crate) struct Inventory {
    pub(crate) session: Session,
    make_loader: MakeLoader,
    loader: Tracked<Box<dyn Loader>>,
    switch: Tracked<Option<RelPath>>,
    entries_reads: Reads,
    /// In inventory order.
    slots: Vec<Slot>,
    positions: FxHashMap<RelPath, usize>,
    dependents: Dependents<RelPath>,
    /// The units that share the listing budget, in order of position. A keystroke in any of them goes through all.
    listed: Vec<Listed>,
    pub(crate) listing: Listing,
    pub(crate) totals: Totals,
    start_tokens: StartTokens,
    /// Made on first use, and kept until a name or a gate changes.
    pub(super) read_groups: OnceLock<Vec<Group>>,
}

pub(crate) struct Slot {
    pub(crate) entry: Entry,
    pub(crate) unit: Unit,
    pub(crate) reads: Reads,
    ruling: Ruling,
}

/// An import whose cost cannot be known.
pub(crate) struct UnknownImport<'a> {
    pub(crate) artifact: &'a RelPath,
    pub(crate) import: &'a str,
    pub(crate) reason: String,
    pub(crate) directive: &'a Place,
}

impl Slot {
    /// Sorted by what is written.
    pub(crate) fn unknown_imports(&self) -> Vec<UnknownImport<'_>> {
        let unknown = self.unit.lost_imports.iter().filter_map(|lost| {
            Some(UnknownImport {
                artifact: &self.entry.path,
                import: &lost.written,
                reason: lost.loss.unknown_cost()?,
                directive: &lost.directive,
            })
        });
        let mut unknown: Vec<_> = unknown.collect();
        unknown.sort_by_key(|problem| problem.import);
        unknown.dedup_by_key(|problem| problem.import);
        unknown
    }

    fn listed(&self, position: usize) -> Option<Listed> {
        Some(Listed { position, size: self.unit.listing.clone()?, room: self.ruling.room })
    }
}

/// How the skill listing stands against its budget.
#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) budget: usize,
    over: Option<usize>,
    /// How many skills get less than their whole line.
    pub(crate) shortened: usize,
    first_shortened: Option<usize>,
}

struct Listed {
    position: usize,
    size: Arc<ListingSize>,
    room: Room,
}

struct Tracked<T> {
    value: T,
    reads: Reads,
}

impl<T> Tracked<T> {
    fn new(files: &Files, compute: impl FnOnce(&mut Reader<'_>) -> T) -> Tracked<T> {
        let mut reader = files.reader();
        Tracked { value: compute(&mut reader), reads: reader.finish() }
    }
}

impl Inventory {
    pub(crate) fn new(session: Session, make_loader: MakeLoader, files: &Files) -> Inventory {
        let loader = Tracked::new(files, |reader| make_loader(&session, reader));
        let switch = Tracked::new(files, |reader| loader.value.switch(&session, reader));
        let mut inventory = Inventory {
            session,
            make_loader,
            loader,
            switch,
            entries_reads: Reads::default(),
            slots: Vec::new(),
            positions: FxHashMap::default(),
            dependents: Dependents::default(),
            listed: Vec::new(),
            listing: Listing::default(),
            totals: Totals::default(),
            start_tokens: StartTokens::default(),
            read_groups: OnceLock::new(),
        };
        let mut delta = Delta { reordered: true, ..Delta::default() };
        let added = inventory.list_entries(files, &mut delta);
        inventory.settle(&added, files, &mut delta);
        inventory
    }

    /// `session` is given when it may have changed.
    pub(crate) fn update(&mut self, session: Option<Session>, files: &Files, changes: &Changes) -> Delta {
        let mut is_stale = self.loader.reads.are_touched_by(changes);
        if let Some(session) = session.filter(|session| *session != self.session) {
            (self.session, is_stale) = (session, true);
        }
        if !is_stale && self.switch.reads.are_touched_by(changes) {
            let switch = Tracked::new(files, |reader| self.loader.value.switch(&self.session, reader));
            is_stale = std::mem::replace(&mut self.switch, switch).value != self.switch.value;
        }
        if is_stale {
            let mut entries: BTreeSet<RelPath> = self.slots.drain(..).map(|slot| slot.entry.path).collect();
            *self = Inventory::new(self.session.clone(), self.make_loader, files);
            entries.extend(self.slots.iter().map(|slot| slot.entry.path.clone()));
            return Delta::of_all(entries);
        }
        let mut delta = Delta::default();
        let mut dirty = Vec::new();
        if changes.structure || self.entries_reads.are_touched_by(changes) {
            dirty = self.list_entries(files, &mut delta);
        }
        dirty.extend(self.dependents.touched_by(changes).iter().filter_map(|path| self.positions.get(path)));
        dirty.sort_unstable();
        dirty.dedup();
        if !dirty.is_empty() {
            self.start_tokens.drop_if_unread();
        }
        self.settle(&dirty, files, &mut delta);
        if changes.structure || delta.reordered || delta.regated {
            self.read_groups.take();
        }
        delta
    }

    /// What the loader reads for the whole session, such as its settings.
    pub(crate) fn shaping_reads(&self) -> &Reads {
        &self.loader.reads
    }

    pub(crate) fn start_tokens(&self) -> usize {
        self.start_tokens.read(&self.slots)
    }

    pub(crate) fn tokenizer(&self) -> Tokenizer {
        self.session.tokenizer.or(self.overview().tokenizer).unwrap_or(self.session.client.tokenizer)
    }

    pub(crate) fn loader(&self) -> &dyn Loader {
        &*self.loader.value
    }

    pub(crate) fn overview(&self) -> &Overview {
        self.loader.value.overview()
    }

    pub(crate) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    pub(crate) fn position(&self, path: &RelPath) -> Option<usize> {
        self.positions.get(path).copied()
    }

    pub(crate) fn slot(&self, path: &RelPath) -> Option<&Slot> {
        self.position(path).map(|position| &self.slots[position])
    }

    /// The runs of slots before and after this one that have its scope and role, each from the nearest on.
    pub(crate) fn siblings<'a>(
        &'a self,
        slot: &'a Slot,
    ) -> (impl Iterator<Item = &'a Slot>, impl Iterator<Item = &'a Slot>) {
        let is_alike = |other: &&Slot| (other.entry.role, &other.entry.scope) == (slot.entry.role, &slot.entry.scope);
        let (before, after) = self.slots.split_at(self.position(&slot.entry.path).unwrap_or(0));
        (before.iter().rev().take_while(is_alike), after.iter().skip(1).take_while(is_alike))
    }

    /// The slots that read or looked for this path, in inventory order.
    pub(crate) fn readers_of(&self, path: &RelPath) -> Vec<&Slot> {
        self.in_order(self.dependents.of(path))
    }

    /// The slots that were passed over for a fault, in inventory order.
    pub(crate) fn troubled(&self) -> Vec<&Slot> {
        self.in_order(self.totals.troubled.iter())
    }

    /// The slots whose text a session starts with, in inventory order.
    pub(crate) fn start_texts(&self) -> Vec<&Slot> {
        self.in_order(self.totals.texts.iter())
    }

    /// The slots that name a skill, agent or style, in inventory order.
    pub(crate) fn users(&self) -> Vec<&Slot> {
        self.in_order(self.totals.users.iter())
    }

    /// The first file because of which the client refuses to start.
    pub(crate) fn stop(&self) -> Option<&Skip> {
        let at_start = self.troubled().into_iter().filter(|slot| self.session.starts_within(&slot.entry.scope));
        at_start.filter_map(|slot| slot.unit.skip.as_deref()).find(|skip| skip.kind == SkipKind::Stops)
    }

    /// The imports at start whose cost cannot be known, in inventory order.
    pub(crate) fn unverifiable(&self) -> Vec<UnknownImport<'_>> {
        self.in_order(self.totals.unverifiable.iter()).into_iter().flat_map(Slot::unknown_imports).collect()
    }

    pub(crate) fn artifacts(&self) -> impl Iterator<Item = &Artifact> {
        self.slots.iter().flat_map(|slot| slot.unit.artifacts())
    }

    pub(crate) fn at_start(&self) -> impl Iterator<Item = &Artifact> {
        self.artifacts().filter(|artifact| artifact.is_at_start())
    }

    /// Every artifact, with its place.
    pub(super) fn keyed(&self) -> impl Iterator<Item = (Key, &Artifact)> {
        self.slots.iter().enumerate().flat_map(|(position, slot)| {
            slot.unit.artifacts().iter().enumerate().map(move |(index, artifact)| ((position, index), artifact))
        })
    }

    /// The first skill in the listing that gets less than its whole line.
    pub(crate) fn first_shortened(&self) -> Option<&Artifact> {
        self.slots[self.listing.first_shortened?].unit.candidates.first()
    }

    /// By how many characters the listing passes its budget.
    pub(crate) fn listing_excess(&self) -> usize {
        self.listing.over.unwrap_or(self.totals.listing_chars.saturating_sub(self.listing.budget))
    }

    /// What the loader would make of `file` as this entry, which need not exist.
    pub(crate) fn preview(&self, entry: &Entry, file: File, files: &Files) -> Unit {
        self.load(entry, &Ruling::default(), files.reader().pretending(file)).0
    }

    fn in_order<'a>(&self, paths: impl Iterator<Item = &'a RelPath>) -> Vec<&Slot> {
        let positions: BTreeSet<usize> = paths.filter_map(|path| self.position(path)).collect();
        positions.into_iter().map(|position| &self.slots[position]).collect()
    }

    /// Makes the slots follow the loader's entries, and gives the positions of those that are new.
    fn list_entries(&mut self, files: &Files, delta: &mut Delta) -> Vec<usize> {
        let Tracked { value: mut entries, reads } =
            Tracked::new(files, |reader| self.loader.value.entries(&self.session, reader));
        self.entries_reads = reads;
        let mut positions = FxHashMap::default();
        entries.retain(|entry| {
            let next = positions.len();
            self.session.wants(entry.role)
                && !self.session.excludes(&entry.path)
                && *positions.entry(entry.path.clone()).or_insert(next) == next
        });
        if entries.iter().eq(self.slots.iter().map(|slot| &slot.entry)) {
            return Vec::new();
        }
        let mut old: Vec<Option<Slot>> = self.slots.drain(..).map(Some).collect();
        let mut added = Vec::new();
        self.slots.reserve_exact(entries.len());
        for entry in entries {
            let kept =
                self.positions.get(&entry.path).and_then(|position| old[*position].take_if(|slot| slot.entry == entry));
            self.slots.push(kept.unwrap_or_else(|| {
                added.push(positions[&entry.path]);
                Slot { entry, unit: Unit::default(), reads: Reads::default(), ruling: Ruling::default() }
            }));
        }
        for gone in old.into_iter().flatten() {
            self.totals.remove(&gone.entry.path, &gone.unit);
            self.start_tokens.replace(&gone.unit, &Unit::default());
            self.dependents.replace(&gone.entry.path, &gone.reads, &Reads::default());
            delta.add(&gone.entry.path, &gone.unit, &Unit::default());
        }
        self.positions = positions;
        let listed = self.slots.iter().enumerate().filter_map(|(position, slot)| slot.listed(position));
        self.listed = listed.collect();
        (delta.reordered, delta.renamed) = (true, true);
        added
    }

    /// Loads the dirty slots, then those whose ruling changes in turn: first the claims, then the budget.
    fn settle(&mut self, dirty: &[usize], files: &Files, delta: &mut Delta) {
        let (claims, mut costs_changed) = self.reload(dirty, files, delta);
        if !claims.is_empty() || delta.reordered {
            let overruled =
                rulings::settle_claims(&mut self.slots, &self.session, (!delta.reordered).then_some(&claims));
            costs_changed |= self.reload(&overruled, files, delta).1;
        }
        if costs_changed || delta.reordered {
            let refitted = self.fit_listing();
            self.reload(&refitted, files, delta);
        }
    }

    fn fit_listing(&mut self) -> Vec<usize> {
        let fit = self.loader.value.fit(&self.listed.iter().map(|listed| &*listed.size).collect::<Vec<_>>());
        self.listing = Listing { budget: fit.budget, over: fit.over, ..Listing::default() };
        let mut refitted = Vec::new();
        for (Listed { position, room, .. }, fitted) in self.listed.iter_mut().zip(fit.rooms) {
            if fitted != Room::Whole {
                self.listing.shortened += 1;
                self.listing.first_shortened.get_or_insert(*position);
            }
            if std::mem::replace(room, fitted) != fitted {
                self.slots[*position].ruling.room = fitted;
                refitted.push(*position);
            }
        }
        refitted
    }

    /// Gives the claims that changed while the order stayed, and says whether any cost did.
    fn reload(&mut self, positions: &[usize], files: &Files, delta: &mut Delta) -> (Vec<rulings::Changed>, bool) {
        let (mut claims, mut costs_changed) = (Vec::new(), false);
        // In batches, so that a first scan never holds every unit twice.
        for batch in positions.chunks(512) {
            let loaded =
                map_all(batch, |at| self.load(&self.slots[*at].entry, &self.slots[*at].ruling, files.reader()));
            for (&position, (unit, reads)) in batch.iter().zip(loaded) {
                let slot = &mut self.slots[position];
                let path = &slot.entry.path;
                if !delta.reordered && unit.claims != slot.unit.claims {
                    claims.extend(unit.claims.iter().chain(&slot.unit.claims).map(|claim| (position, claim.clone())));
                }
                delta.add(path, &slot.unit, &unit);
                let is_resized = unit.listing != slot.unit.listing;
                self.totals.remove(path, &slot.unit);
                self.totals.add(path, &unit);
                self.start_tokens.replace(&slot.unit, &unit);
                self.dependents.replace(path, &slot.reads, &reads);
                (slot.unit, slot.reads) = (unit, reads);
                if is_resized {
                    costs_changed = true;
                    let [from, to] =
                        [position, position + 1].map(|at| self.listed.partition_point(|it| it.position < at));
                    self.listed.splice(from..to, slot.listed(position));
                }
            }
        }
        (claims, costs_changed)
    }

    fn load(&self, entry: &Entry, ruling: &Ruling, reader: Reader<'_>) -> (Unit, Reads) {
        let switch = self.switch.value.as_ref();
        let tokenizer = self.tokenizer();
        let mut job = Job { session: &self.session, entry, ruling, switch, tokenizer, reader, unit: Unit::default() };
        job.unit.skip = self.loader.value.load(&mut job).err();
        job.unit.candidates.iter_mut().for_each(|artifact| artifact.price(tokenizer, self.session.mcp_server_tokens));
        job.unit.candidates.shrink_to_fit();
        job.unit.claims.shrink_to_fit();
        (job.unit, job.reader.finish())
    }
}

/// Maps in parallel, unless the items are too few to be worth waking a thread.
pub(crate) fn map_all<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    if items.len() < 64 { items.iter().map(map).collect() } else { items.par_iter().map(map).collect() }
}
