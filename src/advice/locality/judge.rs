//! Decides whether a titled text belongs to one part. In doubt it does not: lost instructions cost more than tokens.

use std::collections::BTreeSet;

use super::tally::{Kind, Tally};
use super::words::{is_general, is_task, words};
use super::{Guess, Locator};
use crate::text::RelPath;

/// The weight of clues that a text needs when its title names no part. A path weighs two.
pub(super) const SECTION_WEIGHT: usize = 4;
pub(super) const RULE_WEIGHT: usize = 6;
/// A skill is long, and full of examples.
const SKILL_WEIGHT: usize = 8;
/// A few paths say little about a long text.
const BYTES_PER_WEIGHT: usize = 700;
const ECHO_WEIGHT: usize = 2;
const LONGEST_NAME: usize = 3;

impl Locator<'_> {
    pub(super) fn judge(&self, title: &str, text: &str, least: usize) -> Option<Guess> {
        if is_task(title) {
            return None;
        }
        let tally = self.tally(text);
        let least = least.max(text.len() / BYTES_PER_WEIGHT);
        let guess = match self.named_by(title)[..] {
            [ref part] => self.confirm(part, &tally),
            [] if !is_general(title) && !text.contains('├') => weigh(title, &tally, least, 80),
            _ => None,
        };
        guess.filter(|guess| !is_for_callers(text, &guess.folder))
    }

    pub(super) fn judge_skill(&self, name: &str, description: &str, text: &str) -> Option<Guess> {
        if is_task(name) || words(description).next().is_some_and(is_task) {
            return None;
        }
        let tally = self.tally(text);
        let described = self.described_by(description).filter(|part| tally.gives(part, 50));
        let by_name = || match self.named_by(name)[..] {
            [ref part] => self.confirm(part, &tally),
            _ => None,
        };
        described.and_then(|part| tally.guess(&part)).or_else(by_name).or_else(|| weigh(name, &tally, SKILL_WEIGHT, 75))
    }

    /// The parts that a title names: by their paths, else by their names, else by their languages.
    pub(super) fn named_by(&self, title: &str) -> Vec<RelPath> {
        let (tally, words) = (self.tally(title), words(title).collect::<Vec<_>>());
        let paths = tally.clues().iter().filter(|clue| clue.kind == Kind::Path);
        let mut parts: BTreeSet<&RelPath> = paths.filter_map(|clue| clue.part.as_ref()).collect();
        if parts.is_empty() {
            let phrases = (1..=LONGEST_NAME).flat_map(|length| words.windows(length)).map(<[&str]>::concat);
            let names = phrases.filter(|phrase| !is_general(phrase) && !is_task(phrase));
            parts.extend(names.filter_map(|name| self.names.part(&name)));
        }
        if parts.is_empty() {
            parts.extend(words.iter().filter_map(|word| self.names.speaker(word)));
        }
        parts.into_iter().cloned().collect()
    }

    /// The one part that all paths and packages of a description lead to.
    fn described_by(&self, description: &str) -> Option<RelPath> {
        let tally = self.tally(description);
        let firm = tally.clues().iter().filter(|clue| matches!(clue.kind, Kind::Path | Kind::Package));
        let mut parts = firm.map(|clue| &clue.part);
        let first = parts.next()?;
        first.clone().filter(|_| parts.all(|part| part == first))
    }

    /// A part's name may be an everyday word, so the text must bear the title out.
    fn confirm(&self, part: &RelPath, tally: &Tally) -> Option<Guess> {
        let least = if self.names.is_project(part) { 1 } else { 2 };
        tally.guess(part).filter(|_| tally.weight(part) >= least && tally.gives(part, 60))
    }
}

/// Goes by the clues alone. Names prove nothing without a file or folder.
fn weigh(title: &str, tally: &Tally, least: usize, percent: usize) -> Option<Guess> {
    let part = tally.leader()?;
    let weight = tally.weight(part) + if tally.echoes(title, part) { ECHO_WEIGHT } else { 0 };
    let is_local = weight >= least && tally.gives(part, percent) && tally.places(part).next().is_some();
    tally.guess(part).filter(|_| is_local)
}

/// How to import a package matters where it is used, not where it lies.
fn is_for_callers(text: &str, part: &RelPath) -> bool {
    let is_package = |word: &str| word.starts_with('@') && word.split('/').skip(1).any(|name| name == part.name());
    text.split([' ', '`', '\'', '"']).any(is_package) && words(text).any(|word| word.eq_ignore_ascii_case("import"))
}

#[cfg(test)]
mod tests {
    use super::super::fixture::Repository;
    use super::*;

    const TWO_PATHS: &str = "`src/ledger.ts` calls `src/retry.ts`.";

    fn is_local(title: &str, text: &str) -> bool {
        Repository::shop().locator().judge(title, text, SECTION_WEIGHT).is_some()
    }

    #[test]
    fn one_path_needs_the_title() {
        assert!(is_local("Charges", TWO_PATHS));
        assert!(is_local("Ledgers", "See `src/ledger.ts`.") && is_local("Billing", "See `src/ledger.ts`."));
        assert!(!is_local("Errors", "See `src/ledger.ts`."));
    }

    #[test]
    fn tasks_maps_and_mixed_text_stay() {
        for title in ["Billing releases", "Key files", "Billing and search", "Search"] {
            assert!(!is_local(title, TWO_PATHS), "{title}");
        }
        assert!(!is_local("Charges", &format!("{TWO_PATHS} So does `web/f1.tsx`.")));
    }

    #[test]
    fn a_long_text_needs_more_clues() {
        assert!(!is_local("Charges", &format!("{TWO_PATHS}{}", " Be careful.".repeat(400))));
    }

    #[test]
    fn advice_for_the_callers_of_a_package_stays() {
        assert!(!is_local("Billing", &format!("Import `@shop/billing`. {TWO_PATHS}")));
    }

    #[test]
    fn a_skill_goes_by_its_description() {
        let repository = Repository::shop();
        let is_local = |description| repository.locator().judge_skill("fix", description, TWO_PATHS).is_some();
        assert!(is_local("Mends `services/billing`."));
        assert!(!is_local("Mends anything.") && !is_local("Review `services/billing`."));
    }
}
