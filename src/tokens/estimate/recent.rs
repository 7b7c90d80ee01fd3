//! The costs of the pieces that were spelt last, since a repository repeats its own names and jargon.

use std::cell::Cell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Family;
use super::pieces::Piece;

const SLOTS: usize = 1 << 14;

/// Each slot has the key and cost of the last piece that fell on it.
pub(super) struct Recent(Box<[Cell<(u64, i32)>]>);

pub(super) fn with<T>(count: impl FnOnce(&Recent) -> T) -> T {
    thread_local! {
        static RECENT: Recent = Recent(vec![Cell::new((0, 0)); SLOTS].into());
    }
    RECENT.with(count)
}

impl Recent {
    pub(super) fn cost(&self, family: Family, piece: Piece, spell: impl FnOnce() -> i32) -> i32 {
        // No key is 0, which marks an empty slot.
        let key = FxBuildHasher.hash_one((piece.hash, piece.context, piece.text.len(), family)) | 1;
        let slot = &self.0[usize::from((key >> 48) as u16) % SLOTS];
        if slot.get().0 != key {
            slot.set((key, spell()));
        }
        slot.get().1
    }
}
