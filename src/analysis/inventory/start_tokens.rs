//! The sum of the tokens at start. Counting is the dearest part of loading, so it is done only while someone asks.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Slot, map_all};
use crate::load::{Artifact, Unit};

#[derive(Default)]
pub(super) struct StartTokens {
    sum: OnceLock<usize>,
    /// Since the last change.
    was_read: AtomicBool,
}

impl StartTokens {
    pub(super) fn read(&self, slots: &[Slot]) -> usize {
        self.was_read.store(true, Ordering::Relaxed);
        if let Some(sum) = self.sum.get() {
            return *sum;
        }
        // Not inside `get_or_init`: a waiting thread of the pool could steal a job that asks for the sum again.
        let sum = map_all(slots, |slot| of(&slot.unit)).iter().sum();
        *self.sum.get_or_init(|| sum)
    }

    /// Comes before the units of one change are replaced.
    pub(super) fn drop_if_unread(&mut self) {
        if !std::mem::take(self.was_read.get_mut()) {
            self.sum.take();
        }
    }

    pub(super) fn replace(&mut self, old: &Unit, new: &Unit) {
        if let Some(sum) = self.sum.get_mut() {
            *sum = *sum - of(old) + of(new);
        }
    }
}

fn of(unit: &Unit) -> usize {
    unit.artifacts().iter().filter(|artifact| artifact.is_at_start()).map(Artifact::tokens).sum()
}
