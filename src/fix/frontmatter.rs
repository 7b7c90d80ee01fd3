//! Edits to frontmatter.

use crate::clients;
use crate::clients::shared::gates::PATHS;
use crate::files::File;
use crate::fix::{Edit, Fix};
use crate::syntax::frontmatter::{KeyLine, STRICT, key_lines};
use crate::syntax::{unquoted, yaml};
use crate::text::escape::double_quoted;
use crate::text::{Span, edited, line_ending, squash, wide_lines};

/// Quotes what keeps the frontmatter from parsing, if that is enough to mend it.
pub(super) fn quote_values(file: &File) -> Option<Fix> {
    // Cursor would take the quotes for a part of the pattern.
    let text = Some(file.text()).filter(|_| file.real.extension() == Some("md"))?;
    let block = file.doc.frontmatter(&STRICT).filter(|it| it.body > 0 && it.keys.is_err())?.block;
    let is_key = |line: &KeyLine| {
        let is_name = line.key.of(text).bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
        is_name
            && Span::new(line.key.end, line.after_colon).of(text).is_ascii()
            && line.key.start == line.line.start
            && (line.value.is_empty() || line.value.start > line.after_colon)
    };
    let keys: Vec<KeyLine> = key_lines(text, block).filter(is_key).collect();
    // A value that runs on over unindented lines holds what looks like keys. Then only known ones end it.
    let known: Vec<&KeyLine> = keys.iter().filter(|line| clients::key(line.key.of(text)).is_some()).collect();
    let runs_on = wide_lines(block.of(text)).any(|line| line.of(block.of(text)).starts_with('<'));
    let attempts = if runs_on { [known, keys.iter().collect()] } else { [keys.iter().collect(), known] };
    attempts.into_iter().find_map(|starts| {
        let ends = starts.iter().skip(1).map(|next| next.line.start).chain([block.end]);
        let edits: Vec<_> = starts.iter().zip(ends).flat_map(|(start, end)| mend(text, start, end)).collect();
        let mended = edited(&text[..block.end], edits.iter().cloned()).split_off(block.start);
        let edits = edits.into_iter().map(|(span, replacement)| Edit::Replace(file.at(span), replacement)).collect();
        parses(&mended).then(|| Fix { title: "Quote the value".into(), edits })
    })
}

/// Gives a rule or skill a gate, in new frontmatter if it has none.
pub(crate) fn set_paths(file: &File, patterns: &[String], title: &str) -> Option<Fix> {
    set_key(file, PATHS, &flow_list(patterns.iter().map(String::as_str)), title)
}

/// `value` is YAML.
pub(crate) fn set_key(file: &File, key: &str, value: &str, title: &str) -> Option<Fix> {
    let line = format!("{key}: {value}");
    let newline = line_ending(file.text());
    let (span, text) = match file.doc.frontmatter(&STRICT) {
        None => (Span::at(0), ["---", &line, "---", ""].join(newline)),
        Some(frontmatter) if frontmatter.keys.is_err() => {
            // A client that recovers from bad YAML may misread the new line, so the rest is mended with it.
            let is_there = key_lines(file.text(), frontmatter.block).any(|it| it.key.of(file.text()) == key);
            let mut edits = quote_values(file).filter(|_| !is_there)?.edits;
            edits.push(Edit::Replace(file.at(Span::at(frontmatter.block.end)), line + newline));
            return Some(Fix { title: title.into(), edits });
        }
        Some(frontmatter) => match frontmatter.keys.as_ref().ok()?.entry(key) {
            Some(old) if old.node.is_null() => (Span::new(old.key_span.start, old.after_colon(file.text())), line),
            Some(old) => (old.span(), line),
            None if parses(&format!("{}{line}", frontmatter.block.of(file.text()))) => {
                (Span::at(frontmatter.block.end), line + newline)
            }
            None => return None,
        },
    };
    Some(Fix::new(title, Edit::Replace(file.at(span), text)))
}

/// The edits for one key and all up to `end`; none if that parses by itself.
fn mend(text: &str, start: &KeyLine, end: usize) -> Vec<(Span, String)> {
    let entry = Span::new(start.line.start, end);
    let is_prose = matches!(start.key.of(text), "description" | "when_to_use");
    if parses(entry.of(text)) {
        // Claude Code's repair keeps a `#` in the value, which would open a comment once all else parses.
        let plain = Span::new(start.after_colon, start.line.end).trimmed(text);
        let is_cut = is_prose && plain.of(text).starts_with(char::is_alphanumeric) && plain.of(text).contains(" #");
        return is_cut.then(|| (plain, double_quoted(plain.of(text)))).into_iter().collect();
    }
    // Comment lines below the value are no part of it.
    let lines = wide_lines(entry.of(text)).map(|line| line.shifted(entry.start).trimmed(text));
    let end =
        lines.filter(|line| !line.is_empty() && !line.of(text).starts_with('#')).last().map_or(end, |last| last.end);
    let value = Span::new(start.after_colon, end).trimmed(text);
    let is_pattern = !start.value.is_empty() && matches!(start.key.of(text), PATHS | "globs" | "applyTo");
    let value = if is_pattern { Span::sized(value.start, before_comment(value.of(text)).len()) } else { value };
    let (written, below) = (value.of(text), Span::new(start.line.end.min(end), end));
    if start.value.is_empty() && written.starts_with("- ") {
        return wide_lines(entry.of(text))
            .skip(1)
            .filter_map(|line| mend_item(text, line.shifted(entry.start)))
            .collect();
    }
    if start.value.is_empty() && !is_prose && !written.contains('\t') {
        let inner = key_lines(text, below);
        let broken = inner.filter(|line| !parses(&format!("a: {}", line.value.of(text))));
        let edits: Vec<_> = broken.map(|line| (line.value, double_quoted(line.value.of(text)))).collect();
        if !edits.is_empty() {
            return edits;
        }
    }
    // Quoting an indented key into the value above it would lose that key.
    if key_lines(text, below).any(|line| {
        clients::key(line.key.of(text)).is_some() && line.key.start > line.line.start
            || line.line.of(text).starts_with('\t')
    }) {
        return Vec::new();
    }
    let replacement = match written.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')) {
        Some(inner) if start.key.of(text) == PATHS => {
            let patterns = crate::syntax::gate::split_outside_braces(inner);
            flow_list(patterns.into_iter().map(|pattern| pattern.trim().trim_matches(['"', '\''])))
        }
        _ => {
            // `"a" or "b"` only looks like one literal.
            let inner = unquoted(value, text).of(text);
            let is_two = written.starts_with('"')
                && inner.split('"').nth(1).is_some_and(|gap| gap.starts_with(' ') && gap.ends_with(' '));
            let inner = if is_two { written } else { inner };
            let is_unclosed = written.starts_with(['"', '\'']) && written.matches(&written[..1]).count() == 1;
            double_quoted(&squash(if is_unclosed { &written[1..] } else { inner }))
        }
    };
    vec![(value, replacement)]
}

fn mend_item(text: &str, line: Span) -> Option<(Span, String)> {
    let (indent, item) = line.of(text).split_once("- ")?;
    let is_sound = parses(&format!("a:\n - {item}"));
    let item = if is_sound {
        item.to_owned()
    } else {
        let value = before_comment(item);
        double_quoted(value.trim()) + &item[value.len()..]
    };
    (!is_sound || indent.contains('\t')).then(|| (line, format!("{}- {item}", indent.replace('\t', "  "))))
}

fn before_comment(value: &str) -> &str {
    value.split(" #").next().unwrap_or(value).trim_end()
}

pub(super) fn flow_list<'a>(items: impl Iterator<Item = &'a str>) -> String {
    format!("[{}]", items.map(double_quoted).collect::<Vec<_>>().join(", "))
}

fn parses(source: &str) -> bool {
    yaml::parse(source).is_ok_and(|parsed| parsed.root.is_map() && parsed.duplicate.is_none())
}
