//! Splits text into pieces whose cost hardly depends on the rest of it.

use super::table::MULTIPLIER;

/// In characters. A longer run is cut, so that no piece is unlike all that the fit has seen.
const LONGEST_PIECE: usize = 64;

/// A run of one kind of character.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub(super) text: &'a str,
    pub(super) kind: Kind,
    /// The kind, and what bears on the cost among the neighbours, as one small number.
    pub(super) context: u64,
    /// Of the folded characters.
    pub(super) hash: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// Blanks, digits, punctuation and symbols.
    Gap,
    /// Latin and the other alphabets.
    Letter,
    /// Chinese, Japanese and Korean.
    Wide,
}

pub(super) struct Pieces<'a> {
    rest: &'a str,
    previous: Kind,
    after_space: bool,
}

impl<'a> Pieces<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, previous: Kind::Gap, after_space: false }
    }

    /// The space between two words is in the second word's cost, which saves a third of the look-ups.
    fn skip_space_between_words(&mut self) {
        if self.previous == Kind::Letter
            && let Some(rest) = self.rest.strip_prefix(' ')
            && first_kind(rest) == Some(Kind::Letter)
        {
            (self.rest, self.after_space) = (rest, true);
        }
    }
}

impl<'a> Iterator for Pieces<'a> {
    type Item = Piece<'a>;

    #[inline]
    fn next(&mut self) -> Option<Piece<'a>> {
        self.skip_space_between_words();
        let kind = first_kind(self.rest)?;
        let (length, hash) = run(self.rest, kind);
        let (text, rest) = self.rest.split_at(length);
        let surroundings = match kind {
            Kind::Gap => self.previous as u64 * 3 + first_kind(rest).unwrap_or(Kind::Gap) as u64,
            Kind::Letter | Kind::Wide => u64::from(self.after_space),
        };
        *self = Self { rest, previous: kind, after_space: text.ends_with(' ') };
        Some(Piece { text, kind, context: kind as u64 * 9 + surroundings, hash })
    }
}

/// The length in bytes and the hash of the run that starts the text.
#[inline]
fn run(text: &str, kind: Kind) -> (usize, u64) {
    let add = |hash: u64, character: char| hash.wrapping_add(character.into()).wrapping_mul(MULTIPLIER);
    let (mut length, mut hash) = (0, 0);
    // Most text is ASCII, which needs no decoding.
    for &byte in text.as_bytes().iter().take(LONGEST_PIECE) {
        if !byte.is_ascii() {
            break;
        }
        if kind_of(byte.into()) != kind {
            return (length, hash);
        }
        (length, hash) = (length + 1, add(hash, fold(byte.into())));
    }
    for character in text[length..].chars().take(LONGEST_PIECE - length).take_while(|&next| kind_of(next) == kind) {
        (length, hash) = (length + character.len_utf8(), add(hash, fold(character)));
    }
    (length, hash)
}

/// A number's cost depends on its length alone, and the planes past the emoji are all spelt in bytes.
pub(super) fn fold(character: char) -> char {
    if character.is_ascii_digit() { '0' } else { character.min('\u{20000}') }
}

fn first_kind(text: &str) -> Option<Kind> {
    text.chars().next().map(kind_of)
}

/// Fixed ranges, because Unicode's own classes change with the compiler's version.
fn kind_of(character: char) -> Kind {
    if character.is_ascii() {
        return if character.is_ascii_alphabetic() { Kind::Letter } else { Kind::Gap };
    }
    match character {
        '\u{c0}'..='\u{1fff}' if !matches!(character, '×' | '÷') => Kind::Letter,
        '\u{3040}'..='\u{d7ff}' => Kind::Wide,
        _ => Kind::Gap,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        Pieces::new(text).map(|piece| piece.text).collect()
    }

    #[test]
    fn splits_where_the_kind_changes() {
        assert_eq!(split("- Größe: 2×3 用Rust写。"), ["- ", "Größe", ": 2×3 ", "用", "Rust", "写", "。"]);
    }

    #[test]
    fn drops_only_a_single_space_between_words() {
        assert_eq!(split("a b  c 語 d "), ["a", "b", "  ", "c", " ", "語", " ", "d", " "]);
    }

    #[test]
    fn cuts_a_long_run() {
        assert_eq!(split(&"é".repeat(LONGEST_PIECE + 1)), [&"é".repeat(LONGEST_PIECE), "é"]);
    }
}
