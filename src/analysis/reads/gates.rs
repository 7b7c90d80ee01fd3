//! The gates of a session, and an index that finds the patterns which fit a path without trying each.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap;

use crate::analysis::collisions::Key;
use crate::analysis::inventory::Inventory;
use crate::syntax::gate::{Gate, Matcher, PathKind};
use crate::text::RelPath;

pub(super) struct Gates<'a> {
    conditions: Vec<Condition<'a>>,
    /// By folder, the conditions that a file there can meet though no pattern fits it.
    by_default: FxHashMap<&'a RelPath, Vec<usize>>,
    patterns: Vec<SharedPattern>,
    /// Finds one text for each pattern, without which it cannot fit.
    clues: Option<AhoCorasick>,
    by_clue: Vec<Vec<usize>>,
}

/// What some artifacts wait for: a read in a folder, which must pass their gate if they have one.
struct Condition<'a> {
    scope: &'a RelPath,
    gate: Option<Matcher>,
    artifacts: Vec<Key>,
}

/// A pattern, however many gates of a folder have it.
struct SharedPattern {
    conditions: Vec<usize>,
    /// Its place in the gate of the first of those.
    place: usize,
    clues: Vec<String>,
}

impl<'a> Gates<'a> {
    pub(super) fn of(inventory: &'a Inventory) -> Gates<'a> {
        let mut conditions: Vec<Condition<'a>> = Vec::new();
        let mut by_default: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        let mut patterns: Vec<SharedPattern> = Vec::new();
        let (mut known, mut known_patterns) = (FxHashMap::default(), FxHashMap::default());
        for (key, artifact) in inventory.keyed().filter(|(_, artifact)| artifact.waits_for_read()) {
            let scope = &artifact.scope;
            let written = artifact.gate.as_ref().map(|gate| (gate.syntax.name, &gate.prefix, &gate.patterns));
            if let Some(index) = known.get(&(scope, written)).copied() {
                let condition: &mut Condition<'_> = &mut conditions[index];
                condition.artifacts.push(key);
                continue;
            }
            let gate = match artifact.gate.as_ref().map(Gate::compile) {
                // A gate with too many patterns never opens.
                Some(None) => continue,
                compiled => compiled.flatten(),
            };
            let index = conditions.len();
            known.insert((scope, written), index);
            if gate.as_ref().is_none_or(Matcher::opens_by_default) {
                by_default.entry(scope).or_default().push(index);
            }
            let reading = written.map(|(syntax, prefix, _)| (syntax, prefix));
            for (place, pattern) in gate.iter().flat_map(|gate| &gate.patterns).enumerate() {
                let identity = (scope, reading, pattern.glob.clone(), pattern.anchored, pattern.folders_only);
                let shared = *known_patterns.entry(identity).or_insert(patterns.len());
                if shared == patterns.len() {
                    let is_rooted = pattern.anchored && reading.is_some_and(|(_, prefix)| prefix.is_top());
                    let clues = clues(scope, pattern.literal_runs(), is_rooted);
                    patterns.push(SharedPattern { conditions: Vec::new(), place, clues });
                }
                patterns[shared].conditions.push(index);
            }
            conditions.push(Condition { scope, gate, artifacts: vec![key] });
        }
        let (texts, by_clue) = rarest_clues(&patterns);
        Gates { clues: AhoCorasick::new(texts).ok(), conditions, by_default, patterns, by_clue }
    }

    /// The patterns that fit this very path, in order.
    pub(super) fn fitting(&self, path: &RelPath, kind: PathKind) -> Vec<usize> {
        let mut found: Vec<usize> = match &self.clues {
            Some(clues) => {
                let text = folded(&["/", path.as_str(), "/"].concat());
                clues.find_overlapping_iter(&text).flat_map(|hit| &self.by_clue[hit.pattern()]).copied().collect()
            }
            None => (0..self.patterns.len()).collect(),
        };
        found.sort_unstable();
        found.dedup();
        found.retain(|index| {
            let pattern = &self.patterns[*index];
            let Condition { scope, gate, .. } = &self.conditions[pattern.conditions[0]];
            let inside = path.below(scope).filter(|inside| !inside.is_empty());
            inside
                .zip(gate.as_ref())
                .is_some_and(|(inside, gate)| gate.fits(&gate.patterns[pattern.place], inside, kind))
        });
        found
    }

    /// Whether some artifact waits for any read in just this folder.
    pub(super) fn has_defaults(&self, folder: &RelPath) -> bool {
        self.by_default.contains_key(folder)
    }

    /// What reading a file brings in, given the patterns that fit it or a folder above it. In inventory order.
    pub(super) fn opened_by(&self, file: &RelPath, fitting: impl Iterator<Item = usize>) -> Vec<Key> {
        let defaults = file.lineage().filter_map(|folder| self.by_default.get(&RelPath::new(folder)));
        let mut asked: Vec<usize> =
            fitting.map(|index| &self.patterns[index].conditions).chain(defaults).flatten().copied().collect();
        asked.sort_unstable();
        asked.dedup();
        let met = asked.iter().map(|index| &self.conditions[*index]).filter(|Condition { scope, gate, .. }| {
            file.below(scope).is_some_and(|inside| gate.as_ref().is_none_or(|gate| gate.matches(inside)))
        });
        let mut artifacts: Vec<Key> = met.flat_map(|condition| &condition.artifacts).copied().collect();
        artifacts.sort_unstable();
        artifacts
    }
}

/// The texts that a path which fits a pattern must hold. A rooted pattern starts right at its folder.
fn clues(scope: &RelPath, mut runs: Vec<String>, is_rooted: bool) -> Vec<String> {
    match runs.first_mut() {
        _ if scope.is_top() => {}
        Some(first) if is_rooted => *first = format!("/{scope}{first}"),
        _ => runs.push(format!("/{scope}/")),
    }
    runs.iter().map(|run| folded(run)).collect()
}

/// Gives each pattern the clue that the fewest others have, and each such clue its patterns.
fn rarest_clues(patterns: &[SharedPattern]) -> (Vec<&str>, Vec<Vec<usize>>) {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for clue in patterns.iter().flat_map(|pattern| &pattern.clues) {
        *counts.entry(clue).or_default() += 1;
    }
    let mut chosen: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, pattern) in patterns.iter().enumerate() {
        let clues = pattern.clues.iter().map(String::as_str);
        let rarest = clues.min_by_key(|clue| (*clue == "/", counts[clue], Reverse(clue.len())));
        chosen.entry(rarest.unwrap_or("/")).or_default().push(index);
    }
    chosen.into_iter().unzip()
}

/// Some gates are blind to letter case. A sigma's lower case depends on what follows it, which a clue may cut off.
fn folded(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().replace('ς', "σ") }
}
