//! Finds the areas' words in a text, with one automaton for the whole map.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;

use super::areas::Area;
use crate::text::Span;

pub(crate) struct Matcher {
    automaton: AhoCorasick,
    needles: Vec<Needle>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum WordKind {
    Term,
    Ambiguous,
}

/// One word of one area: `areas[area].words(kind)[index]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Word {
    pub(crate) area: usize,
    pub(crate) kind: WordKind,
    pub(crate) index: usize,
}

/// A word that several areas list gives one hit for each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub(crate) span: Span,
    pub(crate) word: Word,
}

enum Needle {
    Word {
        word: Word,
        anywhere: bool,
    },
    Exclusion {
        area: usize,
    },
    /// The first segment of a claim, with its slash.
    PathStart(String),
}

impl Matcher {
    pub(super) fn new(areas: &[Area]) -> Option<Matcher> {
        let (mut patterns, mut needles) = (Vec::new(), Vec::new());
        let mut path_starts = BTreeSet::new();
        for (area, definition) in areas.iter().enumerate() {
            for kind in [WordKind::Term, WordKind::Ambiguous] {
                for (index, word) in definition.words(kind).iter().enumerate() {
                    patterns.push(pattern(&word.value));
                    needles.push(Needle::Word {
                        word: Word { area, kind, index },
                        anywhere: matches_anywhere(&word.value),
                    });
                }
            }
            for compound in &definition.exclude {
                patterns.push(pattern(&compound.value));
                needles.push(Needle::Exclusion { area });
            }
            let firsts = definition.claims.iter().filter_map(|claim| claim.value.stem().split('/').next());
            path_starts.extend(firsts.filter(|first| !first.is_empty()).map(|first| format!("{first}/")));
        }
        for start in path_starts {
            patterns.push(pattern(&start));
            needles.push(Needle::PathStart(start));
        }
        let automaton = AhoCorasick::builder().ascii_case_insensitive(true).build(patterns).ok()?;
        Some(Matcher { automaton, needles })
    }

    /// The words of `text` from left to right. The longest at a place wins, and consumes its text.
    pub(crate) fn find(&self, text: &str) -> Vec<Hit> {
        let folded = Folded::new(text);
        let mut hits = Vec::new();
        let mut exclusions: Vec<(usize, Span)> = Vec::new();
        let mut paths: Vec<Span> = Vec::new();
        for found in self.automaton.find_overlapping_iter(&*folded.text) {
            let within = Span::from(found.range());
            let span = folded.original(within);
            match &self.needles[found.pattern()] {
                Needle::Word { word, anywhere } if *anywhere || stands_alone(&folded.text, within, b"") => {
                    hits.push(Hit { span, word: *word });
                }
                Needle::Exclusion { area } if stands_alone(&folded.text, within, b"-_") => {
                    exclusions.push((*area, span));
                }
                Needle::PathStart(start)
                    if span.of(text) == start && paths.last().is_none_or(|last| last.end <= span.start) =>
                {
                    paths.extend(path_literal(text, span));
                }
                _ => {}
            }
        }
        exclusions.sort_unstable();
        hits.retain(|hit| {
            let path = paths[..paths.partition_point(|path| path.start < hit.span.end)].last();
            let before = exclusions.partition_point(|(area, span)| (*area, span.start) < (hit.word.area, hit.span.end));
            let exclusion =
                exclusions[..before].last().filter(|(area, _)| *area == hit.word.area).map(|(_, span)| span);
            path.into_iter().chain(exclusion).all(|blank| blank.end <= hit.span.start)
        });
        hits.sort_unstable_by_key(|hit| (hit.span.start, Reverse(hit.span.end), hit.word));
        let mut taken = Span::default();
        hits.retain(|hit| {
            if hit.span.start >= taken.end {
                taken = hit.span;
            }
            hit.span == taken
        });
        hits
    }
}

/// Where `word` first stands in `text` in any letter case, as a whole word or not.
pub(crate) fn search(word: &str, text: &str) -> Option<Span> {
    let (folded, word) = (Folded::new(text), pattern(word));
    let start = folded.text.to_ascii_lowercase().find(&word)?;
    Some(folded.original(Span::sized(start, word.len())))
}

/// Whether `word` would match inside `compound`. Both are in lower case.
pub(super) fn occurs_in(word: &str, compound: &str) -> bool {
    let mut places = compound.match_indices(word).map(|(start, _)| Span::sized(start, word.len()));
    places.any(|span| matches_anywhere(word) || stands_alone(compound, span, b""))
}

fn matches_anywhere(word: &str) -> bool {
    word.contains(['_', '/', '.'])
}

/// No ASCII letter or digit, nor one of `joiners`, touches the span.
fn stands_alone(text: &str, span: Span, joiners: &[u8]) -> bool {
    let neighbours = [span.start.checked_sub(1), Some(span.end)].map(|at| text.as_bytes().get(at?));
    neighbours.into_iter().flatten().all(|byte| !byte.is_ascii_alphanumeric() && !joiners.contains(byte))
}

fn path_literal(text: &str, start: Span) -> Option<Span> {
    if text[..start.start].ends_with(|char: char| char.is_alphanumeric() || "_/.@-".contains(char)) {
        return None;
    }
    let length = text[start.end..].find(|char: char| char.is_whitespace() || "`'\")],;".contains(char));
    Some(Span::new(start.start, length.map_or(text.len(), |length| start.end + length)))
}

fn pattern(word: &str) -> String {
    // `İ` has two characters in lower case, and one when folded.
    word.replace("i\u{307}", "i").chars().map(fold).collect()
}

/// One character for every case of a letter.
fn fold(char: char) -> char {
    let mut upper = char.to_uppercase();
    let upper = if upper.len() == 1 { upper.next().unwrap_or(char) } else { char };
    upper.to_lowercase().next().unwrap_or(char)
}

/// A text with its non-ASCII letters folded, which can change their length in bytes.
struct Folded<'a> {
    text: Cow<'a, str>,
    /// After each such change, the offset in the folded text and in the original.
    shifts: Vec<(usize, usize)>,
}

impl Folded<'_> {
    fn new(text: &str) -> Folded<'_> {
        if text.is_ascii() {
            return Folded { text: text.into(), shifts: Vec::new() };
        }
        let (mut folded, mut shifts) = (String::with_capacity(text.len()), Vec::new());
        for (at, char) in text.char_indices() {
            let plain = if char.is_ascii() { char } else { fold(char) };
            folded.push(plain);
            if plain.len_utf8() != char.len_utf8() {
                shifts.push((folded.len(), at + char.len_utf8()));
            }
        }
        Folded { text: folded.into(), shifts }
    }

    fn original(&self, span: Span) -> Span {
        let back = |offset: usize| {
            let shift = self.shifts[..self.shifts.partition_point(|(folded, _)| *folded <= offset)].last();
            shift.map_or(offset, |(folded, original)| original + offset - folded)
        };
        Span::new(back(span.start), back(span.end))
    }
}
