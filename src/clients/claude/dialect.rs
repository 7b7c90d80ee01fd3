//! How Claude Code finds frontmatter, and what it does when that is not valid YAML.

use crate::syntax::frontmatter::{Dialect, Fences, KeyLine, Replacement, key_lines};
use crate::syntax::{Value, yaml};
use crate::text::escape::double_quoted;
use crate::text::{Span, wide_lines};

pub(super) static DIALECT: Dialect = Dialect { fences, recover: Some(recover), allows_repeats: true, ..Dialect::YAML };

/// It closes at the first three dashes, wherever they stand.
fn fences(text: &str) -> Option<Fences> {
    let start = text.split_inclusive('\n').next().filter(|line| line.trim_end() == "---")?.len();
    let mut dashes = memchr::memchr_iter(b'-', &text.as_bytes()[start..]).map(|at| start + at);
    let closing = dashes.find(|at| text[*at..].starts_with("---")).map(|fence| {
        let rest = Span::new(fence + 3, text[fence..].find('\n').map_or(text.len(), |end| fence + end + 1));
        (fence, if rest.of(text).trim().is_empty() { rest.end } else { rest.start })
    });
    Some((start, closing))
}

/// Quotes top-level values that hold a special character, and turns leading tabs into spaces.
fn recover(source: &str) -> Vec<Replacement> {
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
        let is_sound = || match yaml::parse(text).ok().map(|parsed| parsed.root.value) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::frontmatter::Frontmatters;

    #[test]
    fn repaired_spans_point_into_the_source() {
        let text = "---\r\nname: é: \"x\"\r\npaths: [a, b]\r\n---\r\n";
        let frontmatters = Frontmatters::default();
        let keys = frontmatters.get(text, &DIALECT).unwrap().keys.as_ref().unwrap();
        assert_eq!(keys.get("name").unwrap().span.of(text), "é: \"x\"");
        assert_eq!(keys.items_of("paths")[1].span.of(text), "b");
    }
}
