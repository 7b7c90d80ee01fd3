//! How OpenCode finds frontmatter, and what it does when that is not valid YAML.

use crate::syntax::frontmatter::{Dialect, Fences, KeyLine, Replacement, key_lines, strict_fences};
use crate::text::Span;
use crate::text::escape::double_quoted;

pub(super) static DIALECT: Dialect = Dialect { fences, recover: Some(recover), ..Dialect::YAML };

/// A block that never closes runs to the end of the file.
fn fences(text: &str) -> Option<Fences> {
    let (start, closing) = strict_fences(text)?;
    Some((start, closing.or(Some((text.len(), text.len())))))
}

/// Takes each top-level value that holds a colon, and starts with no quote, as it stands.
pub(super) fn recover(source: &str) -> Vec<Replacement> {
    let edits = key_lines(source, Span::new(0, source.len())).filter_map(|KeyLine { line, key, value, .. }| {
        let is_name =
            key.start == line.start && key.of(source).chars().all(|char| char.is_ascii_alphanumeric() || char == '_');
        let text = value.of(source);
        (is_name && text.contains(':') && !text.starts_with(['"', '\''])).then(|| (value, double_quoted(text)))
    });
    edits.collect()
}
