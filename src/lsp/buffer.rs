//! The text of an open document, and the protocol's positions in it.

use std::path::Path;

use ropey::Rope;
use tower_lsp_server::ls_types::{Position, TextDocumentContentChangeEvent, Uri};

use crate::text;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    pub(crate) fn position(self, position: text::Position) -> Position {
        let column = if self == Encoding::Utf8 { position.utf8 } else { position.utf16 };
        let [line, character] = [position.line, column].map(|count| count.try_into().unwrap_or(u32::MAX));
        Position { line, character }
    }
}

pub(crate) struct Buffer {
    /// As the client spells it.
    pub(super) uri: Uri,
    pub(super) version: i32,
    rope: Rope,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// It has had no file yet.
    New,
    Saved,
    /// Its file has moved or gone. Editors keep such a buffer open, some with no tab that could close it.
    Orphaned,
}

impl Buffer {
    pub(crate) fn new(uri: Uri, version: i32, text: &str) -> Buffer {
        Buffer { uri, version, rope: Rope::from_str(text), standing: Standing::New }
    }

    /// Whether it stands for a file of the repository.
    pub(super) fn counts(&self) -> bool {
        self.standing != Standing::Orphaned
    }

    /// Takes note of whether its file is on the disk, and says if that changes whether it counts.
    pub(super) fn look_at(&mut self, path: &Path) -> bool {
        let counted = self.counts();
        if path.is_file() {
            self.standing = Standing::Saved;
        } else if self.standing == Standing::Saved {
            self.standing = Standing::Orphaned;
        }
        counted != self.counts()
    }

    pub(crate) fn text(&self) -> String {
        String::from(&self.rope)
    }

    pub(crate) fn apply(&mut self, change: &TextDocumentContentChangeEvent, encoding: Encoding) {
        let Some(range) = change.range else {
            self.rope = Rope::from_str(&change.text);
            return;
        };
        let [start, end] = [range.start, range.end].map(|position| self.char_at(position, encoding));
        self.rope.remove(start.min(end)..start.max(end));
        self.rope.insert(start.min(end), &change.text);
    }

    /// In bytes, as spans count: from after any byte order mark.
    pub(crate) fn offset(&self, position: Position, encoding: Encoding) -> usize {
        self.rope.char_to_byte(self.char_at(position, encoding)).saturating_sub(self.mark().utf8)
    }

    /// The columns of the first line that a byte order mark takes. Most editors hide it, and then it takes none.
    pub(super) fn mark(&self) -> text::Position {
        let count = usize::from(self.rope.get_char(0) == Some('\u{FEFF}'));
        text::Position { line: 0, utf8: 3 * count, utf16: count }
    }

    /// A position past its line or the text means the end of that. One inside a character means its start.
    fn char_at(&self, position: Position, encoding: Encoding) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize) else { return self.rope.len_chars() };
        let ending = line.chars_at(line.len_chars()).reversed().take_while(|char| matches!(char, '\n' | '\r')).count();
        let (line, column) = (line.slice(..line.len_chars() - ending), position.character as usize);
        let within = match encoding {
            Encoding::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            Encoding::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
        };
        self.rope.line_to_char(position.line as usize) + within
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::text::LineIndex;

    fn buffer(text: &str) -> Buffer {
        Buffer::new("file:///a".parse().unwrap(), 1, text)
    }

    #[test]
    fn positions_out_of_range_are_clamped() {
        let buffer = buffer("a😀\r\nb");
        let offsets = [(0, 2), (0, 99), (1, 99), (99, 0)]
            .map(|(line, character)| buffer.offset(Position { line, character }, Encoding::Utf16));
        assert_eq!(offsets, [1, 5, 8, 8]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::with_cases(100) })]

        #[test]
        fn positions_round_trip(text in "[aé😀\u{2028}\r\n]{0,200}") {
            let (buffer, index) = (buffer(&text), LineIndex::new(&text));
            let is_place = |offset: &usize| text.is_char_boundary(*offset) && !(text[..*offset].ends_with('\r') && text[*offset..].starts_with('\n'));
            for offset in (0..=text.len()).filter(is_place) {
                for encoding in [Encoding::Utf8, Encoding::Utf16] {
                    prop_assert_eq!(buffer.offset(encoding.position(index.position(&text, offset)), encoding), offset);
                }
            }
        }
    }
}
