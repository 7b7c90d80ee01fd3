//! Running sums over the units, so that a keystroke adds nothing up again.

use std::collections::BTreeSet;

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use crate::load::{Artifact, Cut, Kind, Unit};
use crate::text::RelPath;

/// All but `troubled` and `users` count what is there at start.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Totals {
    pub(crate) artifacts: usize,
    /// Those with no saved figures.
    pub(crate) servers: usize,
    pub(crate) skills: usize,
    /// How many of those have each bare name.
    skill_names: FxHashMap<CompactString, usize>,
    pub(crate) listing_chars: usize,
    pub(crate) capped: usize,
    pub(super) unverifiable: BTreeSet<RelPath>,
    pub(super) troubled: BTreeSet<RelPath>,
    /// The units that send a text, and not only a listing.
    pub(super) texts: BTreeSet<RelPath>,
    pub(super) users: BTreeSet<RelPath>,
}

impl Totals {
    pub(crate) fn has_namesakes(&self) -> bool {
        self.skill_names.len() < self.skills
    }

    pub(super) fn add(&mut self, path: &RelPath, unit: &Unit) {
        self.count(unit, |total, share| *total += share);
        if unit.is_troubled() {
            self.troubled.insert(path.clone());
        }
        if !unit.uses.is_empty() {
            self.users.insert(path.clone());
        }
        if unit.artifacts().iter().any(Artifact::is_start_text) {
            self.texts.insert(path.clone());
        }
        let at_start = unit.artifacts().iter().any(Artifact::is_at_start);
        if at_start && unit.lost_imports.iter().any(|lost| lost.loss.unknown_cost().is_some()) {
            self.unverifiable.insert(path.clone());
        }
    }

    pub(super) fn remove(&mut self, path: &RelPath, unit: &Unit) {
        self.count(unit, |total, share| *total -= share);
        self.troubled.remove(path);
        self.texts.remove(path);
        self.users.remove(path);
        self.unverifiable.remove(path);
    }

    fn count(&mut self, unit: &Unit, apply: impl Fn(&mut usize, usize)) {
        for artifact in unit.artifacts().iter().filter(|artifact| artifact.is_at_start()) {
            apply(&mut self.artifacts, 1);
            apply(&mut self.servers, usize::from(artifact.is_unmeasured()));
            if artifact.kind == Kind::Skill {
                apply(&mut self.skills, 1);
                let namesakes = self.skill_names.entry(artifact.bare_name().into()).or_default();
                apply(namesakes, 1);
                if *namesakes == 0 {
                    self.skill_names.remove(artifact.bare_name());
                }
                apply(&mut self.listing_chars, artifact.listing_chars());
                apply(&mut self.capped, usize::from(matches!(artifact.cut, Some(Cut::Cap(_)))));
            }
        }
    }
}
