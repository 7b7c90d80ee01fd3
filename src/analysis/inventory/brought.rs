//! What reading files adds to a session.

use rustc_hash::FxHashSet;

use super::Inventory;
use crate::analysis::collisions::Key;
use crate::files::{EntryKind, Files};
use crate::load::{Artifact, Excerpt, Phase, Space, Unit};
use crate::syntax::gate::Gate;
use crate::text::RelPath;

/// An artifact that a read brings in, less the files that the session has by then.
pub(crate) struct Brought<'a> {
    pub(crate) artifact: &'a Artifact,
    pub(crate) excerpts: Vec<&'a Excerpt>,
    pub(crate) tokens: usize,
}

/// The files that a session starts with, and that its client will not send again.
pub(in crate::analysis) struct Sent<'a> {
    inventory: &'a Inventory,
    at_start: FxHashSet<&'a RelPath>,
}

impl Inventory {
    /// What reading these files in turn brings in, or for some clients starting in their folders.
    pub(crate) fn after_reading<'a>(&'a self, paths: &[RelPath], files: &Files) -> Vec<Brought<'a>> {
        let mut seen = FxHashSet::default();
        let keys = paths.iter().flat_map(|path| self.opened_by(path, files)).filter(|key| seen.insert(*key));
        Sent::new(self).add(&keys.collect::<Vec<_>>())
    }

    fn opened_by(&self, path: &RelPath, files: &Files) -> Vec<Key> {
        if !self.loader().can_read(path, &self.session, &|| files.is_ignored(path, EntryKind::File)) {
            return Vec::new();
        }
        let opens = |gate: &Gate, inside| gate.compile().is_some_and(|matcher| matcher.matches(inside));
        let opened = self.keyed().filter(|(_, it)| it.phase() == Phase::OnDemand).filter(|(_, it)| {
            path.below(&it.scope).is_some_and(|inside| it.gate.as_ref().is_none_or(|gate| opens(gate, inside)))
        });
        opened.map(|(key, _)| key).collect()
    }
}

impl<'a> Sent<'a> {
    pub(in crate::analysis) fn new(inventory: &'a Inventory) -> Sent<'a> {
        let mut at_start = FxHashSet::default();
        for unit in inventory.start_texts().into_iter().map(|slot| &slot.unit) {
            let files = unit.artifacts().iter().filter(|it| it.is_start_text()).flat_map(Artifact::files);
            at_start.extend(files.map(|file| &file.real).filter(|real| is_sent_once(unit, real)));
        }
        Sent { inventory, at_start }
    }

    /// What these artifacts add, in turn.
    pub(in crate::analysis) fn add(&self, keys: &[Key]) -> Vec<Brought<'a>> {
        let mut since = FxHashSet::default();
        let brought = keys.iter().map(|&(position, index)| {
            let unit = &self.inventory.slots[position].unit;
            let artifact = &unit.artifacts()[index];
            let own = (&artifact.excerpt, artifact.own_tokens());
            let parts = std::iter::once(own).chain(artifact.imports.iter().map(|it| (&it.excerpt, it.tokens)));
            let new = parts.filter(|(Excerpt { file, .. }, _)| {
                !is_sent_once(unit, &file.real) || (!self.at_start.contains(&file.real) && since.insert(&file.real))
            });
            let (excerpts, tokens): (Vec<_>, Vec<usize>) = new.unzip();
            Brought { artifact, excerpts, tokens: tokens.iter().sum() }
        });
        brought.filter(|it| !it.excerpts.is_empty()).collect()
    }
}

/// A loader claims the text of a file if its client never sends one twice.
fn is_sent_once(unit: &Unit, real: &RelPath) -> bool {
    unit.claims.iter().any(|claim| claim.space == Space::Text && claim.key == *real)
}
