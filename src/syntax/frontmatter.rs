//! A Markdown file's YAML header, as each of its three readers finds and parses it.

use std::sync::{Arc, OnceLock};

use super::{Node, SyntaxError, repair, yaml};
use crate::text::{Span, line_around, wide_lines};

const MAX_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// Plain YAML 1.2 between two fences, as ai-rulez reads it.
    Strict,
    Claude,
    Codex,
}

#[derive(Debug)]
pub(crate) struct Frontmatter {
    /// The text between the fences; to the end of the file if there is no second one.
    pub(crate) block: Span,
    /// Where the text after the second fence starts; 0 if there is none.
    pub(crate) body: usize,
    /// A map, or why the reader loses every key.
    pub(crate) keys: Result<Node, SyntaxError>,
}

/// The three readings of one text. They share one parse where they agree, which is nearly always.
#[derive(Debug, Default)]
pub(crate) struct Frontmatters([OnceLock<Option<Arc<Frontmatter>>>; 3]);

impl Frontmatters {
    pub(crate) fn get(&self, text: &str, dialect: Dialect) -> Option<&Frontmatter> {
        self.shared(text, dialect).map(|frontmatter| &**frontmatter)
    }

    pub(crate) fn with_keys(&self, text: &str, keys: Node) -> Frontmatters {
        let strict = self.get(text, Dialect::Strict);
        let replaced =
            strict.map(|strict| Arc::new(Frontmatter { block: strict.block, body: strict.body, keys: Ok(keys) }));
        Frontmatters(std::array::from_fn(|_| OnceLock::from(replaced.clone())))
    }

    fn shared(&self, text: &str, dialect: Dialect) -> Option<&Arc<Frontmatter>> {
        let read = || {
            let (block, body) = fences(text, dialect)?;
            let strict = (dialect != Dialect::Strict).then(|| self.shared(text, Dialect::Strict)).flatten();
            if let Some(strict) = strict.filter(|it| (it.block, it.body) == (block, body) && it.keys.is_ok()) {
                return Some(strict.clone());
            }
            let keys = match body {
                0 => Err(SyntaxError::new("it never closes with ---", line_around(text, 0))),
                _ => keys(text, block, dialect),
            };
            Some(Arc::new(Frontmatter { block, body, keys }))
        };
        self.0[dialect as usize].get_or_init(read).as_ref()
    }
}

/// The block and the start of the body.
fn fences(text: &str, dialect: Dialect) -> Option<(Span, usize)> {
    if !text.trim_start_matches([' ', '\t']).starts_with("---") {
        return None;
    }
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some(Span::new(*end - line.len(), *end))
    });
    let (start, closing) = match dialect {
        Dialect::Strict => {
            let is_fence = |line: &Span| line.of(text).trim_end_matches([' ', '\t']) == "---";
            let mut lines = wide_lines(text).peekable();
            lines.next().filter(is_fence)?;
            let start = lines.peek().map_or(text.len(), |line| line.start);
            let closing = lines.find(is_fence);
            (start, closing.map(|fence| (fence.start, lines.next().map_or(text.len(), |line| line.start))))
        }
        // It closes at the first three dashes, wherever they stand.
        Dialect::Claude => {
            let opening = lines.next().filter(|line| line.of(text).trim_end() == "---")?;
            let closing = text[opening.end..].find("---").map(|at| opening.end + at).map(|fence| {
                let rest = Span::new(fence + 3, text[fence..].find('\n').map_or(text.len(), |end| fence + end + 1));
                (fence, if rest.of(text).trim().is_empty() { rest.end } else { rest.start })
            });
            (opening.end, closing)
        }
        Dialect::Codex => {
            let is_fence = |line: &Span| line.of(text).trim() == "---";
            let opening = lines.next().filter(is_fence)?;
            (opening.end, lines.find(is_fence).map(|fence| (fence.start, fence.end)))
        }
    };
    let (end, body) = closing.unwrap_or((text.len(), 0));
    Some((Span::new(start, end), body))
}

fn keys(text: &str, block: Span, dialect: Dialect) -> Result<Node, SyntaxError> {
    if block.len() > MAX_BYTES {
        let message = format!("the frontmatter has {} bytes, over the limit of {MAX_BYTES}", block.len());
        return Err(SyntaxError::limit(message, line_around(text, 0)));
    }
    let source = block.of(text);
    let parsed = match yaml::parse(source) {
        Ok(yaml::Parsed { duplicate: Some(error), .. }) if dialect == Dialect::Strict => Err(error),
        Ok(parsed) => Ok(parsed.root),
        Err(error) if error.over_limit || dialect == Dialect::Strict => Err(error),
        Err(error) => repair::reparse(source, dialect).ok_or(error),
    };
    match parsed {
        Ok(root) if root.is_null() => Ok(Node::empty_map()),
        Ok(mut root) if root.is_map() => {
            root.map_spans(&|span| span.shifted(block.start));
            Ok(root)
        }
        Ok(root) => Err(SyntaxError::new("it is not a mapping of keys to values", root.span.shifted(block.start))),
        Err(error) => {
            // An error at the very end belongs to the last line, not to the fence.
            let last = source.floor_char_boundary(source.trim_end().len().saturating_sub(1));
            let span = if error.span.start > last { Span::at(last) } else { error.span };
            Err(SyntaxError { span: span.shifted(block.start), ..error })
        }
    }
}

/// A line of a block that reads as `key: value`, whether or not the block parses.
pub(crate) struct KeyLine {
    pub(crate) line: Span,
    pub(crate) key: Span,
    pub(crate) after_colon: usize,
    pub(crate) value: Span,
}

pub(crate) fn key_lines(text: &str, block: Span) -> impl Iterator<Item = KeyLine> {
    wide_lines(block.of(text)).filter_map(move |line| {
        let line = line.shifted(block.start);
        let colon = line.start + line.of(text).find(':')?;
        let key = super::unquoted(Span::new(line.start, colon).trimmed(text), text);
        Some(KeyLine { line, key, after_colon: colon + 1, value: Span::new(colon + 1, line.end).trimmed(text) })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn description(block: &str, dialect: Dialect) -> Option<String> {
        let text = format!("---\n{block}\n---\nBody\n");
        Frontmatters::default().get(&text, dialect)?.keys.as_ref().ok()?.get("description")?.scalar_text()
    }

    #[test]
    fn each_client_repairs_in_its_own_way() {
        let rows = [
            ("description: a: b", [None, Some("a: b"), Some("a: b")]),
            ("description: a: b #c", [None, Some("a: b #c"), Some("a: b")]),
            ("x: a: b\ndescription: |-\n  c: d: e", [None, None, Some("c: d: e")]),
            ("description: d\nk2: a: b", [None, None, Some("d")]),
            ("description: d\npaths:\n\t- a", [None, Some("d"), None]),
            ("description: a --- b", [Some("a --- b"), Some("a"), Some("a --- b")]),
        ];
        for (block, expected) in rows {
            let found = [Dialect::Strict, Dialect::Claude, Dialect::Codex].map(|dialect| description(block, dialect));
            assert_eq!(found.each_ref().map(Option::as_deref), expected, "{block}");
        }
    }

    #[test]
    fn repaired_spans_point_into_the_source() {
        let text = "---\r\nname: é: \"x\"\r\npaths: [a, b]\r\n---\r\n";
        let frontmatters = Frontmatters::default();
        let keys = frontmatters.get(text, Dialect::Claude).unwrap().keys.as_ref().unwrap();
        assert_eq!(keys.get("name").unwrap().span.of(text), "é: \"x\"");
        assert_eq!(keys.items_of("paths")[1].span.of(text), "b");
    }
}
