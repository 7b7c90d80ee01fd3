//! Weighs the clues of one text.

use std::collections::BTreeMap;

use super::Guess;
use super::words::share_a_word;
use crate::text::RelPath;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Path,
    /// A file name with no folder.
    File,
    /// The name of a part.
    Package,
    /// A class, a language, or a document or script that the text only points to.
    Name,
}

pub(super) struct Clue {
    /// `None` if it leads outside every part, which speaks against them all.
    pub(super) part: Option<RelPath>,
    pub(super) kind: Kind,
    pub(super) written: String,
}

impl Clue {
    fn weight(&self) -> usize {
        if self.kind == Kind::Path { 2 } else { 1 }
    }
}

pub(super) struct Tally {
    clues: Vec<Clue>,
}

impl Tally {
    pub(super) fn new(clues: Vec<Clue>) -> Tally {
        Tally { clues }
    }

    pub(super) fn clues(&self) -> &[Clue] {
        &self.clues
    }

    fn leading_to<'t>(&'t self, part: &'t RelPath) -> impl Iterator<Item = &'t Clue> {
        self.clues.iter().filter(move |clue| clue.part.as_ref() == Some(part))
    }

    pub(super) fn weight(&self, part: &RelPath) -> usize {
        self.leading_to(part).map(Clue::weight).sum()
    }

    pub(super) fn total(&self) -> usize {
        self.clues.iter().map(Clue::weight).sum()
    }

    /// Whether the part has at least this share of the weight. With no clues, it has.
    pub(super) fn gives(&self, part: &RelPath, percent: usize) -> bool {
        self.weight(part) * 100 >= self.total() * percent
    }

    pub(super) fn leader(&self) -> Option<&RelPath> {
        let mut weights: BTreeMap<&RelPath, usize> = BTreeMap::new();
        for (part, clue) in self.clues.iter().filter_map(|clue| Some((clue.part.as_ref()?, clue))) {
            *weights.entry(part).or_default() += clue.weight();
        }
        weights.into_iter().max_by_key(|(_, weight)| *weight).map(|(part, _)| part)
    }

    /// The files and folders of the part that the text names, each without the part's own path.
    pub(super) fn places<'t>(&'t self, part: &'t RelPath) -> impl Iterator<Item = &'t str> {
        let places = self.leading_to(part).filter(|clue| clue.kind <= Kind::File);
        places.map(|clue| clue.written.strip_prefix(part.as_str()).unwrap_or(&clue.written))
    }

    /// A path that repeats a word of the title is the subject of the text, and no mere example.
    pub(super) fn echoes(&self, title: &str, part: &RelPath) -> bool {
        self.places(part).any(|place| share_a_word(title, place))
    }

    /// `None` if no clue leads to the part.
    pub(super) fn guess(&self, part: &RelPath) -> Option<Guess> {
        let rank = |clue: &&Clue| (clue.kind, RelPath::new(&clue.written).extension().is_none());
        let example = &self.leading_to(part).min_by_key(rank)?.written;
        let noun = if self.clues.iter().all(|clue| clue.kind <= Kind::File) { "paths" } else { "paths and names" };
        let evidence = match (self.leading_to(part).count(), self.clues.len()) {
            (1, _) => format!("it names `{example}`"),
            (count, all) if count == all => format!("its {all} {noun} lead there, such as `{example}`"),
            (count, all) => format!("{count} of its {all} {noun} lead there, such as `{example}`"),
        };
        Some(Guess { folder: part.clone(), evidence })
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixture::Repository;
    use super::*;

    #[test]
    fn the_evidence_counts_each_file_once() {
        let text = "`src/ledger.ts`, `services/billing/src/ledger.ts`, `src/retry.ts` and `web/f1.tsx`";
        let guess = Repository::shop().locator().tally(text).guess(&RelPath::new("services/billing"));
        assert_eq!(guess.unwrap().evidence, "2 of its 3 paths lead there, such as `src/ledger.ts`");
    }
}
