//! `@path` imports as some readers find them: line by line, with no Markdown parser.

use super::markdown::Reference;
use crate::text::{Span, wide_lines};

const EXTENSIONS: [&str; 10] = ["md", "mdc", "mdx", "markdown", "txt", "json", "yaml", "yml", "toml", "rst"];

/// Given the character before an `@` and the rest of the line after it: the path, and how much of the line is used up.
pub(crate) type Pick = fn(Option<char>, &str) -> (Option<&str>, usize);

/// The imports of `text` from `body` on, as ai-rulez finds them.
pub(crate) fn find(text: &str, body: usize) -> Vec<Reference> {
    find_with(text, body, pick_document)
}

/// Outside fences and code spans.
pub(crate) fn find_with(text: &str, body: usize, pick: Pick) -> Vec<Reference> {
    let mut imports = Vec::new();
    if !text[body..].contains('@') {
        return imports;
    }
    let mut fence: Option<(char, usize)> = None;
    for span in wide_lines(&text[body..]).map(|line| line.shifted(body)) {
        match (fence, fence_of(span.of(text))) {
            (None, Some(opening)) => fence = Some(opening),
            (Some(open), Some(closing)) if open.0 == closing.0 && closing.1 >= open.1 => fence = None,
            (None, None) => scan_line(span.of(text), span.start, pick, &mut imports),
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

fn scan_line(line: &str, offset: usize, pick: Pick, imports: &mut Vec<Reference>) {
    let mut next = 0;
    while let Some(at) = line[next..].find(['@', '`']).map(|found| next + found) {
        let rest = &line[at..];
        if rest.starts_with('`') {
            let (ticks, after) = rest.split_at(rest.len() - rest.trim_start_matches('`').len());
            next = at + ticks.len() + after.find(ticks).map_or(0, |inside| inside + ticks.len());
            continue;
        }
        next = at + 1;
        let (target, used) = pick(line[..at].chars().next_back(), &rest[1..]);
        imports
            .extend(target.map(|it| Reference { target: it.to_owned(), span: Span::sized(offset + next, it.len()) }));
        next += used;
    }
}

fn pick_document(before: Option<char>, rest: &str) -> (Option<&str>, usize) {
    if !before.is_none_or(|char| char.is_whitespace() || "([".contains(char)) {
        return (None, 0);
    }
    let word = rest.split(|char: char| char.is_whitespace() || ")]>\"'`".contains(char)).next().unwrap_or_default();
    let target = word.trim_end_matches(['.', ',', ';', ':', '!', '?']);
    let is_template = ["@", "://", "{{", "${"].iter().any(|mark| target.contains(mark));
    let is_path = target.starts_with("./") || target.starts_with("../") || has_document_extension(target);
    ((is_path && !is_template).then_some(target), word.len())
}
