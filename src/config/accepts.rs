//! The entries of `[[lint.accept]]`, kept so that a finding is tried against only a few of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::Placed;
use crate::files::Place;
use crate::syntax::glob::{GlobIndex, PathGlob};
use crate::text::RelPath;

/// Up to this many entries, trying each is cheaper than searching a message.
const FEW: usize = 16;

pub(crate) struct Accept {
    /// The `[[lint.accept]]` line, or the whole of an inline table.
    pub(crate) header: Place,
    /// Its position among the entries of its file.
    pub(crate) index: usize,
    pub(crate) code: String,
    pub(crate) written_rule: String,
    pub(crate) path: PathGlob,
    pub(crate) matches: Option<Placed<String>>,
    pub(crate) line: Option<usize>,
    /// The most findings that it covers.
    pub(crate) count: Option<Placed<usize>>,
    pub(crate) reason: Placed<String>,
}

pub(crate) struct Accepts {
    pub(crate) entries: Vec<Accept>,
    by_path: GlobIndex,
    by_text: OnceLock<ByText>,
}

struct ByText {
    automaton: Option<AhoCorasick>,
    /// For each of its patterns, the entries that match on it.
    by_pattern: Vec<Vec<usize>>,
    /// The entries that name a line.
    by_line: BTreeMap<usize, Vec<usize>>,
}

impl Accepts {
    pub(super) fn new(entries: Vec<Accept>) -> Accepts {
        Accepts { by_path: GlobIndex::new(entries.iter().map(|entry| &entry.path)), entries, by_text: OnceLock::new() }
    }

    /// The places of the entries that may cover a file.
    pub(crate) fn near<'a>(&'a self, path: &'a RelPath) -> impl Iterator<Item = &'a [usize]> {
        self.by_path.near(path.as_str())
    }

    /// In order, the places of the entries that may cover a finding: those for its file or those for its words.
    pub(crate) fn candidates<'a>(
        &self,
        path: &RelPath,
        line: usize,
        messages: impl Iterator<Item = &'a String>,
    ) -> BTreeSet<usize> {
        let size = |groups: &[&[usize]]| groups.iter().map(|group| group.len()).sum::<usize>();
        let mut groups: Vec<&[usize]> = self.near(path).collect();
        if size(&groups) > FEW
            && let ByText { automaton: Some(automaton), by_pattern, by_line } =
                self.by_text.get_or_init(|| ByText::new(&self.entries))
        {
            let found = messages.flat_map(|message| automaton.find_overlapping_iter(message));
            let by_words: Vec<&[usize]> = found
                .map(|found| &by_pattern[found.pattern().as_usize()])
                .chain(by_line.get(&line))
                .map(Vec::as_slice)
                .collect();
            if size(&by_words) < size(&groups) {
                groups = by_words;
            }
        }
        groups.into_iter().flatten().copied().collect()
    }
}

impl ByText {
    fn new(entries: &[Accept]) -> ByText {
        let mut by_text: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        let mut by_line: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (place, entry) in entries.iter().enumerate() {
            match (&entry.matches, entry.line) {
                (Some(text), None) => by_text.entry(&text.value).or_default().push(place),
                (_, line) => by_line.entry(line.unwrap_or_default()).or_default().push(place),
            }
        }
        let automaton = AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(by_text.keys()).ok();
        ByText { automaton, by_pattern: by_text.into_values().collect(), by_line }
    }
}
