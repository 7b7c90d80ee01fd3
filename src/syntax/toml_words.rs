//! The keys and values of TOML that is still being typed, each with the path that leads to it.

use super::{MAX_DEPTH, unquoted};
use crate::text::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    pub(crate) part: Part,
    /// The keys above it. A value's own key is the last.
    pub(crate) path: Vec<Span>,
    /// Without quotes.
    pub(crate) span: Span,
    pub(crate) is_quoted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// A key between a header's brackets.
    Header,
    Key,
    Value,
}

/// The word that touches `offset`, or an empty one if a word could start there.
pub(crate) fn word_at(text: &str, offset: usize) -> Option<Word> {
    words(text).into_iter().find(|word| word.span.touches(offset)).or_else(|| {
        let next = words(&format!("{}x", text.get(..offset)?)).pop().filter(|word| word.span.start == offset)?;
        Some(Word { span: Span::at(offset), ..next })
    })
}

pub(crate) fn words(text: &str) -> Vec<Word> {
    let mut scanner = Scanner { part: Part::Key, path: Vec::new(), table: 0, open: Vec::new() };
    let (mut words, mut at) = (Vec::new(), 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        let rest = &text[at..];
        let length = match byte {
            b'#' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            b'"' | b'\'' => string_length(rest),
            _ => rest
                .find(|char: char| {
                    char.is_ascii_whitespace()
                        || "[]{}=,#\"'".contains(char)
                        || (char == '.' && scanner.part != Part::Value)
                })
                .unwrap_or(rest.len()),
        };
        if length == 0 {
            scanner.punctuation(byte);
        } else if byte != b'#' {
            let (whole, is_quoted) = (Span::sized(at, length), matches!(byte, b'"' | b'\''));
            let span = Some(unquoted(whole, text))
                .filter(|inner| *inner != whole)
                .unwrap_or(Span::new(at + usize::from(is_quoted), whole.end));
            words.push(Word { part: scanner.part, path: scanner.path.clone(), span, is_quoted });
            if scanner.part != Part::Value && scanner.path.len() < MAX_DEPTH {
                scanner.path.push(span);
            }
        }
        at += length.max(1);
    }
    words
}

struct Scanner {
    part: Part,
    path: Vec<Span>,
    /// How much of `path` comes from the header.
    table: usize,
    /// For each open bracket or brace, what its items begin with, and the length of the path there.
    open: Vec<(Part, usize)>,
}

impl Scanner {
    fn punctuation(&mut self, byte: u8) {
        match (byte, self.part) {
            (b'[', Part::Key) if self.open.is_empty() => (self.part, self.path) = (Part::Header, Vec::new()),
            (b'\n' | b'\r', Part::Header) => (self.part, self.table) = (Part::Key, self.path.len()),
            (b'\n' | b'\r', _) if self.open.is_empty() => self.restart((Part::Key, self.table)),
            (b'=', Part::Key) => self.part = Part::Value,
            (b'[' | b'{', Part::Value) => {
                self.part = if byte == b'[' { Part::Value } else { Part::Key };
                self.open.push((self.part, self.path.len()));
            }
            (b']' | b'}', Part::Key | Part::Value) => {
                if let Some((_, length)) = self.open.pop() {
                    self.restart((Part::Value, length));
                }
            }
            (b',', _) => self.restart(self.open.last().copied().unwrap_or((self.part, self.path.len()))),
            _ => {}
        }
    }

    fn restart(&mut self, (part, length): (Part, usize)) {
        self.part = part;
        self.path.truncate(length);
    }
}

/// A string that never closes ends with its line, or if it has three quotes, with the text.
fn string_length(text: &str) -> usize {
    let quote = ["\"\"\"", "'''"].into_iter().find(|quote| text.starts_with(quote)).unwrap_or(&text[..1]);
    let mut is_escaped = false;
    for (at, char) in text.char_indices().skip(quote.len()) {
        if quote.len() == 1 && matches!(char, '\n' | '\r') {
            return at;
        }
        if !is_escaped && text[at..].starts_with(quote) {
            return at + quote.len();
        }
        is_escaped = !is_escaped && char == '\\' && quote.starts_with('"');
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cursor_knows_its_path() {
        let rows = [
            ("[lint.sev|", Some((Part::Header, "lint", "sev"))),
            ("[[exposure.areas]]\r\nname = 'a'\r\n|", Some((Part::Key, "exposure.areas", ""))),
            ("[a]\npaths = [\n  \"x\", # c\n  \"é/|\n", Some((Part::Value, "a.paths", "é/"))),
            ("lint.accept = [{ rule = \"A\", pa|th = \"\" }]", Some((Part::Key, "lint.accept", "path"))),
            ("a = { b = [1.5] }\nc = |", Some((Part::Value, "c", ""))),
            ("a = \"\"\"\n[b]\n\"\"\"\nc|", Some((Part::Key, "", "c"))),
            ("a = 1 # |", None),
        ];
        for (marked, expected) in rows {
            let (text, offset) = (marked.replace('|', ""), marked.find('|').unwrap());
            let found = word_at(&text, offset).map(|word| {
                (
                    word.part,
                    word.path.iter().map(|key| key.of(&text)).collect::<Vec<_>>().join("."),
                    word.span.of(&text),
                )
            });
            assert_eq!(found, expected.map(|(part, path, word)| (part, path.to_owned(), word)), "{marked}");
        }
    }
}
