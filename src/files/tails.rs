//! Finds the paths that end in some names, without a pass over the tree for each question.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Walk;
use crate::text::RelPath;

/// Eight bytes for each name of the walk.
pub(super) struct Tails {
    /// The places of the walk's folders, sorted by their paths read backwards.
    folders: Vec<usize>,
    /// Each name's hash and its folder's place in that order, sorted.
    names: Vec<(u32, u32)>,
}

impl Tails {
    fn of(walk: &Walk) -> Tails {
        let key = |place: &usize| backwards(walk.folders[*place].0.as_str());
        let mut folders: Vec<usize> = (0..walk.folders.len()).collect();
        folders.sort_unstable_by(|one, other| key(one).cmp(key(other)));
        let mut names = Vec::with_capacity(walk.folders.iter().map(|(_, listing)| listing.len()).sum());
        for (rank, place) in (0..).zip(&folders) {
            names.extend(walk.folders[*place].1.entries().map(|(name, _)| (hash(name), rank)));
        }
        names.sort_unstable();
        Tails { folders, names }
    }
}

/// In this order, the paths that end in the same names lie side by side.
fn backwards(path: &str) -> impl Iterator<Item = u8> {
    path.bytes().rev().chain([b'/'])
}

fn hash(name: &str) -> u32 {
    (FxBuildHasher.hash_one(name) >> 32) as u32
}

impl Walk {
    /// The files and folders whose last segments are those of `tail`.
    pub(crate) fn ending_with<'a>(&'a self, tail: &'a RelPath) -> impl Iterator<Item = RelPath> + 'a {
        let tails = self.tails.get_or_init(|| Tails::of(self));
        let (above, name) = tail.split();
        let wanted = hash(name);
        let folder = move |rank: u32| &self.folders[tails.folders[rank as usize]];
        let is_before = |rank| !above.is_empty() && backwards(folder(rank).0.as_str()).lt(backwards(above));
        let start = tails.names.partition_point(|(hash, rank)| *hash < wanted || (*hash == wanted && is_before(*rank)));
        let named = tails.names[start..].iter().take_while(move |(hash, _)| *hash == wanted);
        named
            .map(move |(_, rank)| folder(*rank))
            .take_while(move |(path, _)| above.is_empty() || path.ends_with(above))
            .filter(move |(_, listing)| listing.holds(name))
            .map(move |(path, _)| path.join(name))
    }
}
