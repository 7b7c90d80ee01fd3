//! The second try that each client gives frontmatter which is not valid YAML.

use super::frontmatter::{Dialect, KeyLine, key_lines};
use super::{Node, Value, yaml};
use crate::text::escape::double_quoted;
use crate::text::{Span, wide_lines};

/// Parses `source` as repaired by a client. Spans point into `source`.
pub(super) fn reparse(source: &str, dialect: Dialect) -> Option<Node> {
    let edits = if dialect == Dialect::Claude { claude_edits(source) } else { codex_edits(source) };
    let mut repaired = String::new();
    // Each edit's span in the repaired text and in the source.
    let mut moves: Vec<(Span, Span)> = Vec::new();
    for (span, replacement) in &edits {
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

/// Quotes top-level values that hold a special character, and turns leading tabs into spaces.
fn claude_edits(source: &str) -> Vec<(Span, String)> {
    let tabs = wide_lines(source).filter_map(|line| {
        let count = line.len() - line.of(source).trim_start_matches('\t').len();
        (count > 0).then(|| (Span::sized(line.start, count), "  ".repeat(count)))
    });
    let quotes = key_lines(source, Span::new(0, source.len())).filter_map(|KeyLine { line, key, value, .. }| {
        let is_name = key.of(source).bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(&byte));
        let is_top_level = key.start == line.start && !key.is_empty() && source[key.end..].starts_with(':');
        let text = value.of(source);
        let is_wrapped = ['"', '\''].iter().any(|quote| text.starts_with(*quote) && text.ends_with(*quote));
        let is_special = text.contains(|char| "{}[]*&#!|>%@`".contains(char)) || text.contains(": ");
        let is_sound = || match alone(text) {
            Some(Value::List(_)) => text.starts_with('['),
            Some(Value::String(_)) => text.starts_with(['"', '\'']),
            _ => false,
        };
        (is_name && is_top_level && value.start > key.end + 1 && is_special && !is_wrapped && !is_sound())
            .then(|| (value, double_quoted(text)))
    });
    let mut edits: Vec<_> = tabs.chain(quotes).collect();
    edits.sort();
    edits
}

/// Quotes values at any depth, outside block scalars and short of a comment.
fn codex_edits(source: &str) -> Vec<(Span, String)> {
    let mut edits = Vec::new();
    let mut block_indent = None;
    for line in wide_lines(source) {
        let text = line.of(source);
        let indent = text.len() - text.trim_start().len();
        if text.trim().is_empty() || block_indent.is_some_and(|outer| indent > outer) {
            continue;
        }
        block_indent = None;
        let Some(colon) = colon_and_blank(text) else { continue };
        let end = text[colon..].find(" #").map_or(text.len(), |at| colon + at);
        let span = Span::new(colon + 1, end).shifted(line.start).trimmed(source);
        let value = span.of(source);
        if value.starts_with(['|', '>']) {
            block_indent = Some(indent);
        } else if !value.starts_with(['"', '\''])
            && (colon_and_blank(value).is_some() || (value.starts_with(['[', '{', '@', '`']) && alone(value).is_none()))
        {
            edits.push((span, double_quoted(value)));
        }
    }
    edits
}

fn colon_and_blank(text: &str) -> Option<usize> {
    text.as_bytes().windows(2).position(|pair| matches!(pair, [b':', b' ' | b'\t']))
}

fn alone(value: &str) -> Option<Value> {
    yaml::parse(value).ok().map(|parsed| parsed.root.value)
}
