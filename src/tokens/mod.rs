//! How many tokens a text takes. `docs/tokens.md` has the method and its errors.

mod estimate;

use schemars::JsonSchema;
use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

use self::estimate::Family;

/// What token figures are an estimate of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Display, EnumString, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Tokenizer {
    Claude,
    #[serde(rename = "claude-3")]
    #[strum(serialize = "claude-3")]
    Claude3,
    O200k,
    Bytes,
}

/// The size of a text that is not kept, by every tokenizer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Counts([usize; Tokenizer::ALL.len()]);

impl Counts {
    pub(crate) fn new(count: impl Fn(Tokenizer) -> usize) -> Counts {
        Counts(Tokenizer::ALL.map(count))
    }

    pub(crate) fn of(self, tokenizer: Tokenizer) -> usize {
        self.0[tokenizer as usize]
    }
}

impl Tokenizer {
    pub(crate) const ALL: [Tokenizer; 4] = [Tokenizer::Claude, Tokenizer::Claude3, Tokenizer::O200k, Tokenizer::Bytes];

    pub(crate) fn count(self, text: &str) -> usize {
        match self {
            Tokenizer::Claude => estimate::count(Family::Claude, text),
            Tokenizer::Claude3 => estimate::count(Family::Claude3, text),
            Tokenizer::O200k => estimate::count(Family::O200k, text),
            Tokenizer::Bytes => by_size(text.len()),
        }
    }

    /// For a file of which `bytes` are sent. `text` may hold more than that, or only as much as could be read.
    pub(crate) fn count_sent(self, text: &str, bytes: usize) -> usize {
        let unread = bytes.saturating_sub(text.len());
        match self {
            Tokenizer::Bytes => by_size(bytes),
            // A byte order mark, or the half of a character.
            _ if unread <= 3 => self.count(&text[..text.floor_char_boundary(bytes)]),
            _ => self.count(text) + by_size(unread),
        }
    }

    pub(crate) fn in_words(self) -> String {
        if self == Tokenizer::Bytes { "bytes / 3.9".into() } else { format!("tokenizer {self}") }
    }
}

fn by_size(bytes: usize) -> usize {
    bytes.saturating_mul(10).div_ceil(39)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_round_up() {
        assert_eq!([0, 1, 39, 40].map(by_size), [0, 1, 10, 11]);
    }

    #[test]
    fn only_what_is_sent_counts() {
        let (text, count) = ("Run the tests. Ünd more.", |text| Tokenizer::Claude.count(text));
        let sent = [16, text.len() + 3, text.len() + 390].map(|bytes| Tokenizer::Claude.count_sent(text, bytes));
        assert_eq!(sent, [count("Run the tests. "), count(text), count(text) + 100]);
    }
}
