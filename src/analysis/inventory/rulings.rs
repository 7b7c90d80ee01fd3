//! Decides who keeps a file or a name that several units claim.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use thin_vec::ThinVec;

use super::Slot;
use crate::load::{Claim, Session, Space, Stage};
use crate::text::RelPath;

/// Up to this many changed claims, it pays to look for the few slots that they can reach.
const FEW: usize = 32;

/// A claim that a slot has made or dropped, and the slot's position.
pub(super) type Changed = (usize, Claim);

/// Updates the slots' lost claims, and gives the positions of those for which they changed. With `changed`, all other
/// claims and positions are as they were at the last call.
pub(super) fn settle_claims(slots: &mut [Slot], session: &Session, changed: Option<&[Changed]>) -> Vec<usize> {
    let rivals = changed.and_then(|changed| rivals(slots, session, changed));
    let mut positions = rivals.unwrap_or_else(|| (0..slots.len()).collect());
    let mut lost = contest(slots, &positions, session);
    positions.retain(|position| {
        let now = lost.remove(position).unwrap_or_default();
        std::mem::replace(&mut slots[*position].ruling.lost, now) != slots[*position].ruling.lost
    });
    positions
}

/// The start folder and those above it load together, so they share their names.
fn arena<'a>(slot: &'a Slot, session: &'a Session) -> &'a RelPath {
    if session.starts_within(&slot.entry.scope) { &session.start } else { &slot.entry.scope }
}

/// The slots that a chain of claims ties to the changed ones, in order. `None` if they are many.
fn rivals(slots: &[Slot], session: &Session, changed: &[Changed]) -> Option<Vec<usize>> {
    let changed = Some(changed).filter(|it| it.len() <= FEW)?;
    let mut found: BTreeSet<usize> = changed.iter().map(|(position, _)| *position).collect();
    let arenas: Vec<&RelPath> = found.iter().map(|position| arena(&slots[*position], session)).collect();
    let near: Vec<usize> = (0..slots.len()).filter(|at| arenas.contains(&arena(&slots[*at], session))).collect();
    let mut keys: Vec<&RelPath> = Vec::new();
    loop {
        let known = keys.len();
        let claims = found.iter().flat_map(|at| &slots[*at].unit.claims).chain(changed.iter().map(|(_, claim)| claim));
        for Claim { key, .. } in claims {
            keys.extend((!keys.contains(&key)).then_some(key));
        }
        let new = Some(&keys[known..]).filter(|_| keys.len() <= FEW)?;
        if new.is_empty() {
            return Some(found.into_iter().collect());
        }
        found.extend(near.iter().filter(|at| slots[**at].unit.claims.iter().any(|claim| new.contains(&&claim.key))));
    }
}

fn contest(slots: &[Slot], positions: &[usize], session: &Session) -> FxHashMap<usize, ThinVec<(Claim, RelPath)>> {
    let mut lost: FxHashMap<usize, ThinVec<(Claim, RelPath)>> = FxHashMap::default();
    let mut is_out = vec![false; slots.len()];
    let mut holders: FxHashMap<(&RelPath, Space, &RelPath), usize> = FxHashMap::default();
    for stage in [Stage::File, Stage::Name, Stage::Import, Stage::Alias] {
        let mut claims: Vec<(usize, &Claim)> = Vec::new();
        for &position in positions.iter().filter(|position| !is_out[**position]) {
            claims.extend(
                slots[position].unit.claims.iter().filter(|claim| claim.stage == stage).map(|claim| (position, claim)),
            );
        }
        claims.sort_by_key(|(position, claim)| {
            (claim.rank, if claim.space == Space::Agents { !position } else { *position })
        });
        for (position, claim) in claims {
            let scope = arena(&slots[position], session);
            let holder = *holders.entry((scope, claim.space, &claim.key)).or_insert(position);
            if holder != position {
                is_out[position] |= matches!(stage, Stage::File | Stage::Name);
                lost.entry(position).or_default().push((claim.clone(), slots[holder].entry.path.clone()));
            }
        }
    }
    lost
}
