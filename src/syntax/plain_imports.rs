//! `@path` imports as ai-rulez finds them: line by line, with no Markdown parser.

use super::markdown::Reference;
use crate::text::{Span, wide_lines};

const EXTENSIONS: [&str; 10] = ["md", "mdc", "mdx", "markdown", "txt", "json", "yaml", "yml", "toml", "rst"];

/// The imports of `text` from `body` on.
pub(crate) fn find(text: &str, body: usize) -> Vec<Reference> {
    let mut imports = Vec::new();
    if !text[body..].contains('@') {
        return imports;
    }
    let mut fence: Option<(char, usize)> = None;
    for span in wide_lines(&text[body..]).map(|line| line.shifted(body)) {
        match (fence, fence_of(span.of(text))) {
            (None, Some(opening)) => fence = Some(opening),
            (Some(open), Some(closing)) if open.0 == closing.0 && closing.1 >= open.1 => fence = None,
            (None, None) => scan_line(span.of(text), span.start, &mut imports),
            _ => {}
        }
    }
    imports
}

/// Whether a path ends like a document, as opposed to a handle or a package.
pub(crate) fn has_document_extension(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, end)| EXTENSIONS.iter().any(|known| end.eq_ignore_ascii_case(known)))
}

fn fence_of(line: &str) -> Option<(char, usize)> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|char| matches!(char, '`' | '~'))?;
    Some((mark, line.len() - line.trim_start_matches(mark).len())).filter(|(_, length)| *length >= 3)
}

fn scan_line(line: &str, offset: usize, imports: &mut Vec<Reference>) {
    let mut next = 0;
    while let Some(at) = line[next..].find(['@', '`']).map(|found| next + found) {
        let rest = &line[at..];
        if rest.starts_with('`') {
            let (ticks, after) = rest.split_at(rest.len() - rest.trim_start_matches('`').len());
            next = at + ticks.len() + after.find(ticks).map_or(0, |inside| inside + ticks.len());
            continue;
        }
        next = at + 1;
        if !line[..at].chars().next_back().is_none_or(|char| char.is_whitespace() || "([".contains(char)) {
            continue;
        }
        let word = rest[1..].split(|char: char| char.is_whitespace() || ")]>\"'`".contains(char)).next();
        let word = word.unwrap_or_default();
        let target = word.trim_end_matches(['.', ',', ';', ':', '!', '?']);
        let is_template = ["@", "://", "{{", "${"].iter().any(|mark| target.contains(mark));
        if !is_template && (target.starts_with("./") || target.starts_with("../") || has_document_extension(target)) {
            imports.push(Reference { target: target.to_owned(), span: Span::sized(offset + next, target.len()) });
        }
        next += word.len();
    }
}
