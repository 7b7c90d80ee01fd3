//! How Codex finds frontmatter, and what it does when that is not valid YAML.

use crate::syntax::frontmatter::{Dialect, Fences, Replacement};
use crate::syntax::yaml;
use crate::text::escape::double_quoted;
use crate::text::{Span, wide_lines};

pub(super) static DIALECT: Dialect = Dialect { fences, recover: Some(recover), allows_repeats: true, ..Dialect::YAML };

fn fences(text: &str) -> Option<Fences> {
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some(Span::new(*end - line.len(), *end))
    });
    let is_fence = |line: &Span| line.of(text).trim() == "---";
    let opening = lines.next().filter(is_fence)?;
    Some((opening.end, lines.find(is_fence).map(|fence| (fence.start, fence.end))))
}

/// Quotes values at any depth, outside block scalars and short of a comment.
fn recover(source: &str) -> Vec<Replacement> {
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
            && (colon_and_blank(value).is_some()
                || (value.starts_with(['[', '{', '@', '`']) && yaml::parse(value).is_err()))
        {
            edits.push((span, double_quoted(value)));
        }
    }
    edits
}

fn colon_and_blank(text: &str) -> Option<usize> {
    text.as_bytes().windows(2).position(|pair| matches!(pair, [b':', b' ' | b'\t']))
}
