//! Paths, spans and string helpers that every other module shares.

pub(crate) mod escape;
mod lines;
mod path;
pub(crate) mod slip;

pub(crate) use lines::{LineIndex, Position, line_around, next_line, wide_lines};
pub(crate) use path::{RelPath, is_rooted, slashed};

/// A range of bytes in a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Span {
        Span { start, end: end.max(start) }
    }

    pub(crate) fn at(offset: usize) -> Span {
        Span::new(offset, offset)
    }

    pub(crate) fn sized(start: usize, length: usize) -> Span {
        Span::new(start, start + length)
    }

    pub(crate) fn len(self) -> usize {
        self.end - self.start
    }

    pub(crate) fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// The end counts too, as a cursor there still touches the text.
    pub(crate) fn touches(self, offset: usize) -> bool {
        self.start <= offset && offset <= self.end
    }

    pub(crate) fn shifted(self, by: usize) -> Span {
        Span::new(self.start + by, self.end + by)
    }

    pub(crate) fn of(self, text: &str) -> &str {
        text.get(self.start..self.end).unwrap_or_default()
    }

    /// The same span without white space at either end.
    pub(crate) fn trimmed(self, text: &str) -> Span {
        let part = self.of(text);
        let rest = part.trim_start();
        Span::sized(self.start + part.len() - rest.len(), rest.trim_end().len())
    }
}

impl From<std::ops::Range<usize>> for Span {
    fn from(range: std::ops::Range<usize>) -> Span {
        Span::new(range.start, range.end)
    }
}

/// A text with some of its spans replaced. Of edits that overlap, only the first is made.
pub(crate) fn edited<T: AsRef<str>>(text: &str, edits: impl IntoIterator<Item = (Span, T)>) -> String {
    let mut edits: Vec<(Span, T)> = edits.into_iter().collect();
    edits.sort_by_key(|(span, _)| *span);
    edits.dedup_by(|a, b| a.0 == b.0 && a.1.as_ref() == b.1.as_ref());
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (span, new) in edits {
        if let Some(kept) = text.get(done..span.start).filter(|_| text.is_char_boundary(span.end)) {
            result.extend([kept, new.as_ref()]);
            done = span.end;
        }
    }
    result + &text[done..]
}

/// Trims, and turns each run of white space into one space.
pub(crate) fn squash(text: &str) -> String {
    let mut squashed = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !squashed.is_empty() {
            squashed.push(' ');
        }
        squashed.push_str(word);
    }
    squashed
}

/// The first `count` characters.
pub(crate) fn take_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

/// The length as JavaScript measures it.
pub(crate) fn utf16_len(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// The longest prefix of at most `units` UTF-16 units.
pub(crate) fn take_utf16(text: &str, units: usize) -> &str {
    let mut used = 0;
    let past = text.char_indices().find(|(_, char)| {
        used += char.len_utf16();
        used > units
    });
    past.map_or(text, |(end, _)| &text[..end])
}

/// `1 skill`, `2 skills`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a, b or c`.
pub(crate) fn series<T: AsRef<str>>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} {conjunction} {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// Lower-case letters and digits, with single hyphens between them.
pub(crate) fn is_kebab(name: &str) -> bool {
    name.split('-').all(|word| !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9')))
}

/// `about 400 tokens`.
pub(crate) fn about(tokens: usize) -> String {
    estimate("about ", tokens)
}

/// A count of tokens after `sign`, which zero does not need.
pub(crate) fn estimate(sign: &str, tokens: usize) -> String {
    match tokens {
        0 => "0 tokens".into(),
        1 => format!("{sign}1 token"),
        _ => format!("{sign}{} tokens", grouped(tokens)),
    }
}

/// `12,345`.
pub(crate) fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// The candidate that `word` is most likely a slip for.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.into_iter().map(|candidate| (strsim::jaro_winkler(word, candidate), candidate));
    scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// The line ending that a text already uses.
pub(crate) fn line_ending(text: &str) -> &'static str {
    let ending = &text[line_around(text, 0).end..];
    ["\r\n", "\r"].into_iter().find(|it| ending.starts_with(it)).unwrap_or("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf16_prefix_never_splits_a_pair() {
        assert_eq!([1, 2, 3, 9].map(|units| take_utf16("a😀b", units)), ["a", "a", "a😀", "a😀b"]);
    }

    #[test]
    fn an_edit_is_made_once_and_never_over_another() {
        let edits = [(4..4, "!"), (0..2, "x"), (4..4, "!"), (1..3, "y"), (0..2, "x"), (8..9, "z")];
        assert_eq!(edited("abcd", edits.map(|(range, new)| (range.into(), new))), "xcd!");
    }

    #[test]
    fn numbers_are_grouped() {
        assert_eq!([7, 1000, 1_020_003].map(grouped), ["7", "1,000", "1,020,003"]);
    }
}
