use super::Span;

/// A zero-based line, and the column in each encoding that editors use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) utf8: usize,
    pub(crate) utf16: usize,
}

/// Where lines start, by the protocol's three endings: LF, CRLF and CR.
#[derive(Debug)]
pub(crate) struct LineIndex {
    starts: Box<[usize]>,
    /// For each `STRIDE` bytes, the UTF-16 units before them, so that one huge line stays cheap. Empty for ASCII.
    units: Box<[usize]>,
}

const STRIDE: usize = 256;

impl LineIndex {
    pub(crate) fn new(text: &str) -> LineIndex {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        let starts = std::iter::once(0).chain(ends.map(|at| at + 1)).collect();
        let mut units = Vec::new();
        if !text.is_ascii() {
            units.push(0);
            for chunk in bytes.chunks(STRIDE) {
                units.push(units[units.len() - 1] + utf16_units(chunk));
            }
        }
        LineIndex { starts, units: units.into() }
    }

    pub(crate) fn position(&self, text: &str, offset: usize) -> Position {
        let offset = text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let start = self.starts[line];
        Position { line, utf8: offset - start, utf16: self.units_before(text, offset) - self.units_before(text, start) }
    }

    /// A zero-based line, without its ending.
    pub(crate) fn line(&self, text: &str, line: usize) -> Option<Span> {
        let start = *self.starts.get(line)?;
        let end = self.starts.get(line + 1).copied().unwrap_or(text.len());
        Some(Span::sized(start, text[start..end].trim_end_matches(['\n', '\r']).len()))
    }

    fn units_before(&self, text: &str, offset: usize) -> usize {
        match self.units.get(offset / STRIDE) {
            Some(before) => before + utf16_units(&text.as_bytes()[offset - offset % STRIDE..offset]),
            None => offset,
        }
    }
}

/// Counts each character at its first byte, so a slice may cut through one.
fn utf16_units(bytes: &[u8]) -> usize {
    bytes.iter().map(|&byte| usize::from(byte & 0xC0 != 0x80) + usize::from(byte >= 0xF0)).sum()
}

/// The line that holds `offset`, without its ending.
pub(crate) fn line_around(text: &str, offset: usize) -> Span {
    let (before, after) = text.as_bytes().split_at(offset.min(text.len()));
    let start = memchr::memrchr2(b'\n', b'\r', before).map_or(0, |at| at + 1);
    Span::new(start, before.len() + memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len()))
}

/// Where the line after that of `offset` starts, or the end of the text.
pub(crate) fn next_line(text: &str, offset: usize) -> usize {
    let end = line_around(text, offset).end;
    text.len().min(end + 1 + usize::from(text[end..].starts_with("\r\n")))
}

/// Lines as ai-rulez splits them, which is at every Unicode line separator. A final ending opens no line.
pub(crate) fn wide_lines(text: &str) -> impl Iterator<Item = Span> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next;
        let rest = text.as_bytes().get(start..).filter(|rest| !rest.is_empty())?;
        let mut suspects = rest.iter().enumerate().filter(|(_, byte)| matches!(byte, ..0x1F | 0xC2 | 0xE2));
        let ending = suspects.find_map(|(at, _)| match rest[at..] {
            [b'\r', b'\n', ..] | [0xC2, 0x85, ..] => Some((at, 2)),
            [b'\n' | b'\r' | 0x0B | 0x0C | 0x1C..=0x1E, ..] => Some((at, 1)),
            [0xE2, 0x80, 0xA8 | 0xA9, ..] => Some((at, 3)),
            _ => None,
        });
        let (length, width) = ending.unwrap_or((rest.len(), 0));
        next = start + length + width;
        Some(Span::sized(start, length))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_differ_by_encoding() {
        let text = format!("a\r\n{}😀x\rz", "é".repeat(300));
        let index = LineIndex::new(&text);
        assert_eq!(index.position(&text, text.find('x').unwrap()), Position { line: 1, utf8: 604, utf16: 302 });
        assert_eq!(index.position(&text, usize::MAX), Position { line: 2, utf8: 1, utf16: 1 });
        assert_eq!(index.line(&text, 0), Some(Span::new(0, 1)));
    }

    #[test]
    fn wide_lines_break_at_unicode_separators() {
        let text = "a\r\nb\u{2028}c\u{c}\u{85}d—\n";
        assert_eq!(wide_lines(text).map(|line| line.of(text)).collect::<Vec<_>>(), ["a", "b", "c", "", "d—"]);
    }
}
