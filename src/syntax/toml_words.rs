//! The keys and values of TOML that is still being typed, each with the path that leads to it.

use toml_parser::lexer::TokenKind;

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
    let mut words: Vec<Word> = Vec::new();
    for token in toml_parser::Source::new(text).lex() {
        let whole = Span::new(token.span().start(), token.span().end());
        let (kind, is_value) = (token.kind(), scanner.part == Part::Value);
        let is_quoted = kind.encoding().is_some();
        if !(is_quoted || kind == TokenKind::Atom || (is_value && kind == TokenKind::Dot)) {
            scanner.punctuation(kind);
            continue;
        }
        // A number or a date comes in pieces.
        if let Some(last) = words.last_mut().filter(|last| is_value && !is_quoted && last.span.end == whole.start) {
            last.span.end = whole.end;
            continue;
        }
        let span = match unquoted(whole, text) {
            // A string that never closes.
            inner if is_quoted && inner == whole => {
                Span::sized(whole.start + 1, whole.of(text)[1..].trim_end_matches('\r').len())
            }
            inner => inner,
        };
        words.push(Word { part: scanner.part, path: scanner.path.clone(), span, is_quoted });
        if !is_value && scanner.path.len() < MAX_DEPTH {
            scanner.path.push(span);
        }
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
    fn punctuation(&mut self, kind: TokenKind) {
        use TokenKind::{
            Comma, Equals, LeftCurlyBracket, LeftSquareBracket, Newline, RightCurlyBracket, RightSquareBracket,
        };
        match (kind, self.part) {
            (LeftSquareBracket, Part::Key) if self.open.is_empty() => {
                (self.part, self.path) = (Part::Header, Vec::new());
            }
            (Newline, Part::Header) => (self.part, self.table) = (Part::Key, self.path.len()),
            (Newline, _) if self.open.is_empty() => self.restart((Part::Key, self.table)),
            (Equals, Part::Key) => self.part = Part::Value,
            (LeftSquareBracket | LeftCurlyBracket, Part::Value) => {
                self.part = if kind == LeftSquareBracket { Part::Value } else { Part::Key };
                self.open.push((self.part, self.path.len()));
            }
            (RightSquareBracket | RightCurlyBracket, Part::Key | Part::Value) => {
                if let Some((_, length)) = self.open.pop() {
                    self.restart((Part::Value, length));
                }
            }
            (Comma, _) => self.restart(self.open.last().copied().unwrap_or((self.part, self.path.len()))),
            _ => {}
        }
    }

    fn restart(&mut self, (part, length): (Part, usize)) {
        self.part = part;
        self.path.truncate(length);
    }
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
