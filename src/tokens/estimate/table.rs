//! One family's fitted figures, read in place.
//!
//! The file has two parts. First come buckets of two little-endian 16-bit entries for the known pieces: ten bits of
//! the piece's hash (0 in an empty entry) above six of cost. Then come the weights of spellings, a signed byte each.

use super::pieces::Piece;

/// Costs are whole numbers of this fraction of a token, so that every platform gives the same sum.
pub(super) const UNITS_PER_TOKEN: i64 = 64;
/// 2^64 divided by the golden ratio, which spreads similar keys far apart.
pub(super) const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

const BUCKETS: usize = 24_576;
const BUCKET_BYTES: usize = 4;
const WEIGHTS: usize = 65_536;
/// In bytes. One unknown piece in 500 is taken for a known one, which would be far off for a long piece.
const LONGEST_KNOWN: usize = 32;
const MARKS: u64 = 1023;
const COST_BITS: u16 = 6;
const COST_STEP: i32 = 8;
/// A gap can save a token: `it's` is one where `it` and `s` are two.
const LEAST_COST: i32 = -64;

#[derive(Clone, Copy)]
pub(super) struct Table(pub(super) &'static [u8; BUCKETS * BUCKET_BYTES + WEIGHTS]);

impl Table {
    #[inline]
    pub(super) fn known_cost(self, piece: Piece) -> Option<i32> {
        let hash = mix(piece.hash.wrapping_add(piece.context));
        let mark = ((((hash >> 16) & 0xffff) * MARKS) >> 16) + 1;
        let matches = |entry: u16| u64::from(entry >> COST_BITS) == mark;
        let [a, b, c, d] = self.0.as_chunks::<BUCKET_BYTES>().0[slot(hash, BUCKETS)];
        let (first, second) = (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]));
        let entry = std::hint::select_unpredictable(matches(first), first, second);
        let cost = i32::from(entry % (1 << COST_BITS)) * COST_STEP + LEAST_COST;
        (matches(entry) && piece.text.len() <= LONGEST_KNOWN).then_some(cost)
    }

    /// Features that hash alike share a weight. The fit allows for that.
    #[inline]
    pub(super) fn weight(self, feature: u64) -> i32 {
        self.0[BUCKETS * BUCKET_BYTES + slot(mix(feature), WEIGHTS)].cast_signed().into()
    }
}

fn mix(key: u64) -> u64 {
    (key ^ (key >> 29)).wrapping_mul(MULTIPLIER)
}

/// Scales the hash's upper half to `0..size`.
fn slot(hash: u64, size: usize) -> usize {
    (((hash >> 32) * size as u64) >> 32) as usize
}
