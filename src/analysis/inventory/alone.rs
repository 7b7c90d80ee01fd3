//! What each plugin would add to a session that has nothing else.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Inventory, Slot, rulings};
use crate::files::{Files, Reads};
use crate::load::{Artifact, Entry, Offered, Plugin, Ruling, Unit};

impl Inventory {
    /// Each entry of the marketplaces, with the artifacts that it has at start. Two plugins may share a file.
    pub(crate) fn plugins_alone(&self, files: &Files) -> Vec<(&Offered, Vec<Artifact>)> {
        let mut parts: FxHashMap<*const Plugin, Vec<Entry>> = FxHashMap::default();
        for entry in self.loader().entries(&self.session, &mut files.reader()) {
            if let Some(plugin) = entry.plugin.as_ref().filter(|_| !self.session.excludes(&entry.path)) {
                parts.entry(Arc::as_ptr(plugin)).or_default().push(entry);
            }
        }
        let each = self.overview().offered.iter().map(|offered| {
            let entries = offered.plugin.as_ref().and_then(|plugin| parts.remove(&Arc::as_ptr(plugin)));
            (offered, self.load_alone(entries.unwrap_or_default(), files))
        });
        each.collect()
    }

    fn load_alone(&self, mut entries: Vec<Entry>, files: &Files) -> Vec<Artifact> {
        let mut seen = FxHashSet::default();
        entries.retain(|entry| seen.insert(entry.path.clone()));
        let new = |entry| Slot { entry, unit: Unit::default(), reads: Reads::default(), ruling: Ruling::default() };
        let mut slots: Vec<Slot> = entries.into_iter().map(new).collect();
        let load = |slot: &mut Slot| slot.unit = self.load(&slot.entry, &slot.ruling, files.reader()).0;
        slots.iter_mut().for_each(load);
        for position in rulings::settle_claims(&mut slots, &self.session, None) {
            load(&mut slots[position]);
        }
        let sizes: Vec<_> = slots.iter().filter_map(|slot| slot.unit.listing.as_deref()).collect();
        let rooms = self.loader().fit(&sizes).rooms;
        for (slot, room) in slots.iter_mut().filter(|slot| slot.unit.listing.is_some()).zip(rooms) {
            if std::mem::replace(&mut slot.ruling.room, room) != room {
                load(slot);
            }
        }
        slots.iter().flat_map(|slot| slot.unit.artifacts()).filter(|it| it.is_at_start()).cloned().collect()
    }
}
