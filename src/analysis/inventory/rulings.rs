//! Decides who keeps a file or a name that several units claim.

use rustc_hash::FxHashMap;

use super::Slot;
use crate::load::{Claim, Session, Space, Stage};
use crate::text::RelPath;

/// Updates every slot's lost claims, and gives the positions of those for which they changed.
pub(super) fn settle_claims(slots: &mut [Slot], session: &Session) -> Vec<usize> {
    let mut lost = contest(slots, session);
    let changed = slots.iter_mut().enumerate().filter_map(|(position, slot)| {
        let now = lost.remove(&position).unwrap_or_default().into_boxed_slice();
        (slot.ruling.lost != now).then(|| {
            slot.ruling.lost = now;
            position
        })
    });
    changed.collect()
}

fn contest(slots: &[Slot], session: &Session) -> FxHashMap<usize, Vec<(Claim, RelPath)>> {
    let mut lost: FxHashMap<usize, Vec<(Claim, RelPath)>> = FxHashMap::default();
    let mut is_out = vec![false; slots.len()];
    let mut holders: FxHashMap<(&RelPath, Space, &RelPath), usize> = FxHashMap::default();
    for stage in [Stage::File, Stage::Name, Stage::Import, Stage::Alias] {
        let mut claims: Vec<(usize, &Claim)> = Vec::new();
        for (position, slot) in slots.iter().enumerate().filter(|(position, _)| !is_out[*position]) {
            claims.extend(slot.unit.claims.iter().filter(|claim| claim.stage == stage).map(|claim| (position, claim)));
        }
        claims.sort_by_key(|(position, claim)| {
            (claim.rank, if claim.space == Space::Agents { !position } else { *position })
        });
        for (position, claim) in claims {
            // The start folder and those above it load together, so they share their names.
            let scope = &slots[position].entry.scope;
            let scope = if session.starts_within(scope) { &session.start } else { scope };
            let holder = *holders.entry((scope, claim.space, &claim.key)).or_insert(position);
            if holder != position {
                is_out[position] |= matches!(stage, Stage::File | Stage::Name);
                lost.entry(position).or_default().push((claim.clone(), slots[holder].entry.path.clone()));
            }
        }
    }
    lost
}
