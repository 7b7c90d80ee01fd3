//! Ranks pairs of listings of different areas by the words that they share, without ever storing all pairs.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use arcstr::ArcStr;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::text::RelPath;

const STOPWORDS: [&str; 57] = [
    "about", "after", "all", "also", "and", "any", "are", "before", "can", "each", "etc", "for", "from", "has", "have",
    "instead", "into", "its", "need", "needed", "needs", "not", "only", "other", "our", "over", "per", "should",
    "such", "task", "tasks", "than", "that", "the", "their", "them", "then", "these", "they", "this", "those", "under",
    "use", "used", "user", "users", "using", "via", "was", "when", "will", "with", "within", "without", "would", "you",
    "your",
];

/// Past this many changed listings, ranking all again is cheaper than mending.
const MOST_TO_MEND: usize = 32;

/// A listing's place in inventory order: its slot, and its place in the slot.
pub(crate) type Key = (usize, usize);

pub(crate) struct Listing<'a> {
    pub(crate) path: &'a RelPath,
    pub(crate) name: &'a str,
    pub(crate) text: &'a str,
    /// Listings with the same number never pair.
    pub(crate) area: usize,
}

pub(crate) struct Collisions {
    pub(crate) min_score: f64,
    /// How many pairs are asked for, and how many are kept so that few edits need a new ranking.
    shown: usize,
    kept: usize,
    ids: BTreeMap<Key, usize>,
    /// By id. One that is gone has no words.
    members: Vec<Member>,
    /// For each word, the ids that use it.
    users: FxHashMap<ArcStr, Vec<usize>>,
    /// The pairs at or over `min_score`.
    pub(crate) total: usize,
    /// Always an exact start of the ranking.
    best: Vec<Pair>,
}

struct Member {
    key: Key,
    path: RelPath,
    area: usize,
    /// Sorted, and shared with the keys of `users`, so equal words have one address.
    words: Box<[ArcStr]>,
}

#[derive(Clone, Copy)]
struct Pair {
    score: f64,
    first: usize,
    second: usize,
}

pub(crate) struct Collision<'a> {
    pub(crate) score: f64,
    pub(crate) first: Key,
    pub(crate) second: Key,
    pub(crate) areas: [usize; 2],
    pub(crate) shared: Vec<&'a str>,
}

impl Collisions {
    pub(crate) fn new(min_score: f64, shown: usize, kept: usize) -> Collisions {
        let (ids, members, users, best) = Default::default();
        Collisions { min_score, shown, kept, ids, members, users, total: 0, best }
    }

    pub(crate) fn compared(&self) -> usize {
        self.ids.len()
    }

    /// The highest pairs first; among equals, by the first path and then the second.
    pub(crate) fn ranking(&self) -> impl Iterator<Item = Collision<'_>> {
        self.best.iter().take(self.shown).map(|pair| {
            let (first, second) = (&self.members[pair.first], &self.members[pair.second]);
            let theirs: FxHashSet<*const u8> = second.words.iter().map(|word| word.as_ptr()).collect();
            let shared = first.words.iter().filter(|word| theirs.contains(&word.as_ptr()));
            Collision {
                score: pair.score,
                first: first.key,
                second: second.key,
                areas: [first.area, second.area],
                shared: shared.map(|word| &**word).collect(),
            }
        })
    }

    /// Replaces the listings of some slots.
    pub(crate) fn update(&mut self, slots: &[(usize, Vec<(usize, Listing<'_>)>)]) {
        let mut changes: Vec<(Key, Option<Member>)> = Vec::new();
        for (slot, listings) in slots {
            let old = self.ids.range((*slot, 0)..(slot + 1, 0)).map(|(key, _)| *key);
            changes.extend(old.filter(|key| listings.iter().all(|(index, _)| *index != key.1)).map(|key| (key, None)));
            for (index, listing) in listings {
                let key = (*slot, *index);
                let member = Member { key, path: listing.path.clone(), area: listing.area, words: self.words(listing) };
                let old = self.ids.get(&key).map(|id| &self.members[*id]);
                if old.is_none_or(|old| (old.area, &old.words, &old.path) != (member.area, &member.words, &member.path))
                {
                    changes.push((key, Some(member)));
                }
            }
        }
        let is_mended = changes.len() <= MOST_TO_MEND;
        let mut counts = Vec::new();
        for (key, member) in changes {
            if is_mended { self.mend(key, member, &mut counts) } else { _ = self.replace(key, member) }
        }
        if !is_mended || self.best.len() < self.shown.min(self.total) {
            self.rank_all();
        }
    }

    fn mend(&mut self, key: Key, member: Option<Member>, counts: &mut Vec<u32>) {
        let held_all = self.best.len() == self.total;
        if let Some(&id) = self.ids.get(&key) {
            self.total -= self.row(id, 0, counts).len();
            self.best.retain(|pair| pair.first != id && pair.second != id);
        }
        let Some(id) = self.replace(key, member) else { return };
        let mut row = self.row(id, 0, counts);
        self.total += row.len();
        // A pair that ranks below the last one kept may have unseen pairs above it.
        row.retain(|pair| held_all || self.best.last().is_some_and(|last| self.order(pair, last).is_lt()));
        row.append(&mut self.best);
        self.best = self.trimmed(row);
    }

    fn replace(&mut self, key: Key, member: Option<Member>) -> Option<usize> {
        let old = self.ids.remove(&key);
        let id = old.or_else(|| member.as_ref().map(|_| self.members.len()))?;
        let old_words = self.members.get_mut(id).map(|old| std::mem::take(&mut old.words)).unwrap_or_default();
        let new_words = member.as_ref().map_or(&[][..], |member| &member.words);
        for word in old_words.iter().filter(|word| new_words.binary_search(word).is_err()) {
            if self.users.get_mut(word).is_some_and(|users| {
                users.retain(|user| *user != id);
                users.is_empty()
            }) {
                self.users.remove(word);
            }
        }
        for word in new_words.iter().filter(|word| old_words.binary_search(word).is_err()) {
            match self.users.get_mut(word) {
                Some(users) => users.push(id),
                None => _ = self.users.insert(word.clone(), vec![id]),
            }
        }
        // One that is gone keeps its id, so that coming back allocates none.
        let member = member.unwrap_or(Member { key, path: RelPath::default(), area: 0, words: Box::default() });
        self.ids.insert(key, id);
        if id == self.members.len() {
            self.members.push(member);
        } else {
            self.members[id] = member;
        }
        Some(id)
    }

    fn rank_all(&mut self) {
        let (mut counts, mut best, mut total) = (Vec::new(), Vec::new(), 0);
        let mut floor = 0.0;
        for id in 0..self.members.len() {
            let row = self.row(id, id + 1, &mut counts);
            total += row.len();
            best.extend(row.into_iter().filter(|pair| pair.score >= floor));
            if best.len() / 4 > self.kept {
                best = self.trimmed(best);
                floor = best.last().map_or(0.0, |last| last.score);
            }
        }
        (self.best, self.total) = (self.trimmed(best), total);
    }

    /// The pairs that one listing makes with those from `from` on.
    fn row(&self, id: usize, from: usize, counts: &mut Vec<u32>) -> Vec<Pair> {
        let member = &self.members[id];
        counts.clear();
        counts.resize(self.members.len(), 0);
        for users in member.words.iter().filter_map(|word| self.users.get(word)) {
            users.iter().for_each(|user| counts[*user] += 1);
        }
        // The union is at least this listing's words, so most others fail before they are looked at.
        let least = (self.min_score * member.words.len() as f64 - 1e-9).max(0.5);
        let candidates = counts.iter().enumerate().skip(from).filter(|(_, shared)| f64::from(**shared) >= least);
        let pairs = candidates.filter_map(|(other_id, shared)| {
            let other = &self.members[other_id];
            let shared = f64::from(*shared);
            let score = shared / ((member.words.len() + other.words.len()) as f64 - shared);
            let (first, second) = if member.key < other.key { (id, other_id) } else { (other_id, id) };
            (other.area != member.area && score >= self.min_score).then_some(Pair { score, first, second })
        });
        pairs.collect()
    }

    fn trimmed(&self, mut pairs: Vec<Pair>) -> Vec<Pair> {
        pairs.sort_by(|a, b| self.order(a, b));
        pairs.truncate(self.kept);
        pairs
    }

    fn order(&self, a: &Pair, b: &Pair) -> Ordering {
        let names = |pair: &Pair| {
            let (first, second) = (&self.members[pair.first], &self.members[pair.second]);
            (&first.path, &second.path, first.key, second.key)
        };
        b.score.total_cmp(&a.score).then_with(|| names(a).cmp(&names(b)))
    }

    /// Each run of a letter and two or more letters or digits, in lower case, less the stopwords.
    fn words(&mut self, listing: &Listing<'_>) -> Box<[ArcStr]> {
        let text = format!("{} {}", listing.name, listing.text).to_lowercase();
        let runs = text
            .split(|char: char| !char.is_ascii_alphanumeric())
            .map(|run| run.trim_start_matches(|char: char| char.is_ascii_digit()));
        let mut words: Vec<&str> =
            runs.filter(|word| word.len() >= 3 && STOPWORDS.binary_search(word).is_err()).collect();
        words.sort_unstable();
        words.dedup();
        let shared = |word: &&str| match self.users.get_key_value(*word) {
            Some((known, _)) => known.clone(),
            None => self.users.entry((*word).into()).insert_entry(Vec::new()).key().clone(),
        };
        words.iter().map(shared).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const VOCABULARY: [&str; 7] = ["ant", "bee", "cat", "dog", "eel", "fox", "the"];

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::with_cases(200) })]

        #[test]
        fn mending_equals_a_double_loop(edits in prop::collection::vec((0..8_usize, 0..3_usize, 0..128_u32), 1..40)) {
            let mut collisions = Collisions::new(0.3, 2, 3);
            let mut state = BTreeMap::new();
            for (slot, area, bits) in edits {
                let text: Vec<&str> = (0..7).filter(|bit| bits >> bit & 1 == 1).map(|bit| VOCABULARY[bit]).collect();
                let (text, path) = (text.join(" "), RelPath::new(&(9 - slot).to_string()));
                let listing = (bits != 0).then_some((0, Listing { path: &path, name: "", text: &text, area }));
                collisions.update(&[(slot, listing.into_iter().collect())]);
                state.insert(slot, (area, bits & 63));

                let mut expected = Vec::new();
                for (a, (area_a, words_a)) in &state {
                    for (b, (area_b, words_b)) in state.range(a + 1..) {
                        let score = f64::from((words_a & words_b).count_ones()) / f64::from((words_a | words_b).count_ones());
                        if area_a != area_b && score >= 0.3 {
                            expected.push((score, *a, *b));
                        }
                    }
                }
                expected.sort_by(|x, y| y.partial_cmp(x).unwrap());
                prop_assert_eq!(collisions.total, expected.len());
                expected.truncate(2);
                let found: Vec<_> = collisions.ranking().map(|pair| (pair.score, pair.first.0, pair.second.0)).collect();
                prop_assert_eq!(found, expected);
            }
        }
    }

    #[test]
    fn stopwords_are_sorted_for_the_search() {
        assert!(STOPWORDS.is_sorted());
    }
}
