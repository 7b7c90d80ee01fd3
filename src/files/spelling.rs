//! Finds the names in a folder that differ from another only in spelling, without a pass over a large folder.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::Folder;

/// Up to this many names, trying each is cheaper than an index.
const FEW: usize = 16;
/// No file system takes a longer name.
const LONGEST_NAME: usize = 255;
/// In a shorter word, another letter makes another word.
const SHORTEST_WORD: usize = 4;

/// Each name's keys with its place in the folder, sorted.
pub(super) struct Spellings(Vec<(u32, u32)>);

/// How a name differs from the one that was written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Difference {
    /// In letter case, separators, or the spelling of its extension.
    Form,
    /// In one letter as well.
    Slip,
}

impl Folder {
    /// The name that is closer to `written` than all others, if it is close at all.
    pub(crate) fn closest(&self, written: &str) -> Option<(&str, Difference)> {
        if written.len() > LONGEST_NAME {
            return None;
        }
        let written = plain(written);
        let (mut alike, mut slips) = (Vec::new(), Vec::new());
        for name in self.places_near(&written).into_iter().map(|place| self.name(place)) {
            match plain(name) {
                other if other == written => alike.push((name, Difference::Form)),
                other if is_slip(written.as_bytes(), other.as_bytes()) => slips.push((name, Difference::Slip)),
                _ => {}
            }
        }
        match (&alike[..], &slips[..]) {
            ([only], _) | ([], [only]) => Some(*only),
            _ => None,
        }
    }

    fn places_near(&self, plain_name: &str) -> Vec<usize> {
        if self.len() <= FEW {
            return (0..self.len()).collect();
        }
        let Spellings(index) = &**self.spellings.get_or_init(|| Box::new(Spellings::of(self)));
        let with_key = |wanted: u32| {
            index[index.partition_point(|(key, _)| *key < wanted)..].iter().take_while(move |(key, _)| *key == wanted)
        };
        let mut places: Vec<usize> = keys(plain_name).flat_map(with_key).map(|(_, place)| *place as usize).collect();
        places.sort_unstable();
        places.dedup();
        places
    }
}

impl Spellings {
    fn of(folder: &Folder) -> Spellings {
        let mut index = Vec::new();
        for (place, (name, _)) in (0..).zip(folder.entries()) {
            index.extend(keys(&plain(name)).map(|key| (key, place)));
        }
        index.sort_unstable();
        index.shrink_to_fit();
        Spellings(index)
    }
}

/// Hashes of the name whole and without each letter in turn. Two names that are one slip apart share one.
fn keys(name: &str) -> impl Iterator<Item = u32> {
    let bytes = name.as_bytes();
    let letters = (0..bytes.len()).filter(|at| bytes[*at].is_ascii_alphabetic());
    letters.chain([bytes.len()]).map(|left_out| {
        let mut hasher = FxHasher::default();
        bytes.iter().take(left_out).chain(bytes.iter().skip(left_out + 1)).for_each(|byte| hasher.write_u8(*byte));
        (hasher.finish() >> 32) as u32
    })
}

/// A name without what its forms differ in.
fn plain(name: &str) -> String {
    let mut name = name.to_lowercase().replace(['_', ' '], "-");
    for (rare, usual) in [(".markdown", ".md"), (".mdx", ".md"), (".yml", ".yaml"), (".jpeg", ".jpg")] {
        if let Some(stem) = name.strip_suffix(rare) {
            name = format!("{stem}{usual}");
        }
    }
    name
}

/// Whether one letter of a word is added, dropped, changed or swapped with the next. Digits and short words are
/// what tells siblings apart: `step-2`, `plan-b`, `guide.es`.
fn is_slip(one: &[u8], other: &[u8]) -> bool {
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let end = one[start..].iter().rev().zip(other[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (ours, theirs) = (&one[start..one.len() - end], &other[start..other.len() - end]);
    let before = one[..start].iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let after = one[one.len() - end..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let letters = before + after + ours.len().max(theirs.len());
    let is_one_edit = match (ours, theirs) {
        // Few words are another with two letters swapped, so a shorter one will do.
        ([a, b], [c, d]) => a == d && b == c && letters > 2,
        // A changed letter is the likeliest to make another word: `test` and `text`.
        ([_], [_]) => letters > SHORTEST_WORD,
        ([_], []) | ([], [_]) => letters >= SHORTEST_WORD,
        _ => false,
    };
    is_one_edit && ours.iter().chain(theirs).all(u8::is_ascii_alphabetic)
}
