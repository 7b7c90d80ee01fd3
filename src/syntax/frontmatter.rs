//! A Markdown file's YAML header, which each of its readers finds and parses in its own way.

use std::sync::{Arc, OnceLock};

use super::{Field, Node, SyntaxError, Value, yaml};
use crate::text::{Span, line_around, wide_lines};

const MAX_BYTES: usize = 64 * 1024;

/// One reader's way with frontmatter.
#[derive(Debug)]
pub(crate) struct Dialect {
    /// Where the block starts; and if it closes, where it ends and where the body starts.
    pub(crate) fences: fn(&str) -> Option<Fences>,
    /// The edits with which it gives a block that is not valid YAML a second try.
    pub(crate) recover: Option<fn(&str) -> Vec<Replacement>>,
    pub(crate) allows_repeats: bool,
    /// Whether the keys that YAML gives are what the reader goes on with.
    pub(crate) accepts: fn(&Node) -> bool,
    /// How it reads the block otherwise.
    pub(crate) by_lines: Option<fn(&str) -> Vec<Field>>,
}

pub(crate) type Fences = (usize, Option<(usize, usize)>);
pub(crate) type Replacement = (Span, String);

/// Plain YAML 1.2 between two fences, as ai-rulez reads it.
pub(crate) static STRICT: Dialect = Dialect::YAML;

#[derive(Clone, Debug)]
pub(crate) struct Frontmatter {
    /// The text between the fences; to the end of the file if there is no second one.
    pub(crate) block: Span,
    /// Where the text after the second fence starts; 0 if there is none.
    pub(crate) body: usize,
    /// A map, or why the reader loses every key.
    pub(crate) keys: Result<Node, SyntaxError>,
}

/// The readings of one text. Nearly always, every dialect shares the strict one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frontmatters {
    strict: OnceLock<Option<Arc<Frontmatter>>>,
    others: OnceLock<Box<Reading>>,
}

#[derive(Clone, Debug)]
struct Reading {
    dialect: &'static Dialect,
    frontmatter: Frontmatter,
    next: OnceLock<Box<Reading>>,
}

impl Frontmatters {
    pub(crate) fn get(&self, text: &str, dialect: &'static Dialect) -> Option<&Frontmatter> {
        let read_strictly = || Some(Arc::new(STRICT.read(text, STRICT.locate(text)?)));
        let strict = self.strict.get_or_init(read_strictly).as_deref();
        if std::ptr::eq(dialect, &raw const STRICT) {
            return strict;
        }
        let extent = dialect.locate(text)?;
        if strict.is_some_and(|strict| {
            (strict.block, strict.body) == extent && strict.keys.as_ref().is_ok_and(dialect.accepts)
        }) {
            return strict;
        }
        let mut link = &self.others;
        loop {
            let reading = link.get_or_init(|| {
                Box::new(Reading { dialect, frontmatter: dialect.read(text, extent), next: OnceLock::new() })
            });
            if std::ptr::eq(reading.dialect, dialect) {
                return Some(&reading.frontmatter);
            }
            link = &reading.next;
        }
    }

    pub(crate) fn with_keys(&self, text: &str, keys: Node) -> Frontmatters {
        let replaced = self.get(text, &STRICT).map(|strict| Arc::new(Frontmatter { keys: Ok(keys), ..*strict }));
        Frontmatters { strict: replaced.into(), others: OnceLock::new() }
    }
}

impl Dialect {
    pub(crate) const YAML: Dialect =
        Dialect { fences: strict_fences, recover: None, allows_repeats: false, accepts: |_| true, by_lines: None };

    /// The block and the start of the body.
    fn locate(&self, text: &str) -> Option<(Span, usize)> {
        if !may_have_frontmatter(text) {
            return None;
        }
        let (start, closing) = (self.fences)(text)?;
        let (end, body) = closing.unwrap_or((text.len(), 0));
        Some((Span::new(start, end), body))
    }

    fn read(&self, text: &str, (block, body): (Span, usize)) -> Frontmatter {
        let keys = match body {
            0 => Err(SyntaxError::new("it never closes with ---", line_around(text, 0))),
            _ => keys(text, block, self),
        };
        let is_settled = keys.as_ref().map_or_else(|error| error.over_limit || body == 0, self.accepts);
        let fields = self.by_lines.filter(|_| !is_settled).map(|read| read(block.of(text))).unwrap_or_default();
        if !fields.is_empty() {
            let mut root = Node { value: Value::Map(fields), span: Span::new(0, block.len()) };
            root.map_spans(&|span| span.shifted(block.start));
            return Frontmatter { block, body, keys: Ok(root) };
        }
        Frontmatter { block, body, keys }
    }
}

/// No dialect finds any in a text for which this is false.
pub(crate) fn may_have_frontmatter(text: &str) -> bool {
    text.trim_start_matches([' ', '\t']).starts_with("---")
}

pub(crate) fn strict_fences(text: &str) -> Option<Fences> {
    let is_fence = |line: &Span| line.of(text).trim_end_matches([' ', '\t']) == "---";
    let mut lines = wide_lines(text).peekable();
    lines.next().filter(is_fence)?;
    let start = lines.peek().map_or(text.len(), |line| line.start);
    let closing = lines.find(is_fence);
    Some((start, closing.map(|fence| (fence.start, lines.next().map_or(text.len(), |line| line.start)))))
}

fn keys(text: &str, block: Span, dialect: &Dialect) -> Result<Node, SyntaxError> {
    if block.len() > MAX_BYTES {
        let message = format!("the frontmatter has {} bytes, over the limit of {MAX_BYTES}", block.len());
        return Err(SyntaxError::limit(message, line_around(text, 0)));
    }
    let source = block.of(text);
    let parsed = match (yaml::parse(source), dialect.recover) {
        (Ok(yaml::Parsed { duplicate: Some(error), .. }), _) if !dialect.allows_repeats => Err(error),
        (Ok(parsed), _) => Ok(parsed.root),
        (Err(error), Some(recover)) if !error.over_limit => reparse(source, &recover(source)).ok_or(error),
        (Err(error), _) => Err(error),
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

/// Parses `source` as repaired by a client. Spans point into `source`.
fn reparse(source: &str, edits: &[Replacement]) -> Option<Node> {
    let mut repaired = String::new();
    // Each edit's span in the repaired text and in the source.
    let mut moves: Vec<(Span, Span)> = Vec::new();
    for (span, replacement) in edits {
        repaired += &source[moves.last().map_or(0, |last| last.1.end)..span.start];
        moves.push((Span::sized(repaired.len(), replacement.len()), *span));
        repaired += replacement;
    }
    repaired += &source[moves.last()?.1.end..];
    let back = |offset: usize| match moves[..moves.partition_point(|(new, _)| new.start <= offset)].last() {
        None => offset,
        Some((new, old)) if offset < new.end => old.start,
        Some((new, old)) => old.end + offset - new.end,
    };
    let mut root = yaml::parse(&repaired).ok()?.root;
    root.map_spans(&|span| Span::new(back(span.start), back(span.end)));
    Some(root)
}

/// A line of a block that reads as `key: value`, whether or not the block parses.
pub(crate) struct KeyLine {
    pub(crate) line: Span,
    pub(crate) key: Span,
    pub(crate) after_colon: usize,
    pub(crate) value: Span,
}

impl KeyLine {
    /// As a field with this text for its value.
    pub(crate) fn field(&self, key: &str, value: &str) -> Field {
        Field {
            key: key.into(),
            key_span: self.key,
            node: Node { value: Value::String(value.into()), span: self.value },
        }
    }
}

pub(crate) fn key_lines(text: &str, block: Span) -> impl Iterator<Item = KeyLine> {
    wide_lines(block.of(text)).filter_map(move |line| {
        let line = line.shifted(block.start);
        let colon = line.start + line.of(text).find(':')?;
        let key = super::unquoted(Span::new(line.start, colon).trimmed(text), text);
        Some(KeyLine { line, key, after_colon: colon + 1, value: Span::new(colon + 1, line.end).trimmed(text) })
    })
}
