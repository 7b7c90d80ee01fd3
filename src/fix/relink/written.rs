//! Finds what may be a path in a text. Whether it is one, only the files can tell.

use super::texts::{Sort, Text};
use crate::analysis::Analysis;
use crate::analysis::setting::Setting;
use crate::clients::shared::gates::SCOPE_KEYS;
use crate::config::shape::Meaning;
use crate::files::File;
use crate::syntax::frontmatter::{STRICT, key_lines};
use crate::syntax::gate::split_outside_braces;
use crate::syntax::{Node, unquoted};
use crate::text::{Span, wide_lines};

/// No path in prose is read past this many bytes.
const LONGEST: usize = 400;

pub(super) struct Written {
    /// From where the path starts. It may end sooner.
    pub(super) span: Span,
    pub(super) form: Form,
    pub(super) origin: Origin,
}

/// How a path is spelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Link,
    Import,
    /// In prose, a code span, a command or a permission.
    Word,
    /// A client's pattern.
    Gate,
    /// A pattern of the configuration.
    Glob,
    /// A whole value that can only be a path.
    Plain,
}

/// From where a path counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// The file's folder, or one above it.
    Near,
    /// The same, named by a variable for the folder of the skill or plugin.
    Own,
    /// The folder for which the file speaks, or the project's root.
    Project,
    /// The same, by a slash alone, with which a route or a command starts too.
    Slash,
    /// Any folder: it follows `**/`.
    Anywhere,
    /// It is a choice in braces, and the pattern starts here.
    Choice(usize),
}

/// Where two overlap, the one that stands first counts.
pub(super) fn all_in(analysis: &Analysis, text: &Text) -> Vec<Written> {
    let (file, whole) = (&text.file, Span::new(0, text.file.text().len()));
    match text.sort {
        Sort::History => links(file),
        Sort::Script => words(file.text(), whole),
        Sort::Config => Setting::all_in(analysis, file).iter().flat_map(in_setting).collect(),
        Sort::Settings => {
            let mut found = words(file.text(), whole);
            folder_values(&text.data(), "", file.text(), &mut found);
            found
        }
        Sort::Markdown => {
            let mut found = links(file);
            let imports = file.doc.outline().imports.iter().filter(|it| !it.target.starts_with(['/', '~']));
            found.extend(imports.map(|it| Written { span: it.span, form: Form::Import, origin: Origin::Near }));
            let gates = gate_values(file);
            found.extend(gates.iter().flat_map(|value| patterns(file.text(), *value)));
            let mut taken: Vec<Span> = found.iter().map(|it| it.span).chain(gates).collect();
            taken.sort();
            let mut start = 0;
            for span in taken.into_iter().chain([Span::at(whole.end)]) {
                found.extend(words(file.text(), Span::new(start, span.start.max(start))));
                start = start.max(span.end);
            }
            found
        }
    }
}

/// Inline links and images, the definitions of reference links, and HTML's attributes.
fn links(file: &File) -> Vec<Written> {
    let text = file.text();
    let inline = file.doc.outline().links.iter().filter_map(|link| {
        let is_inline = text[..link.span.start].trim_end_matches([' ', '<']).ends_with("](");
        (is_inline && link.span.of(text) == link.target)
            .then(|| Span::sized(link.span.start, link.written_path().len()))
    });
    let target_at = |start: usize, ends: &[char]| {
        let rest = &text[start..text.floor_char_boundary(start + LONGEST)];
        Span::sized(start, rest.find(|it| ends.contains(&it) || "#?\r\n".contains(it)).unwrap_or(rest.len()))
    };
    let defined = wide_lines(text).filter_map(|line| {
        let line = line.trimmed(text);
        let (label, rest) = line.of(text).strip_prefix('[')?.split_once("]:")?;
        let start = line.end - rest.trim_start().len();
        let target =
            if text[start..].starts_with('<') { target_at(start + 1, &['>']) } else { target_at(start, &[' ']) };
        (!label.starts_with('^') && !label.contains(']')).then_some(target)
    });
    let attributes = ["href=\"", "src=\""].into_iter().flat_map(|name| text.match_indices(name));
    let attributes = attributes.map(|(at, name)| target_at(at + name.len(), &['"']));
    let targets = inline.chain(defined).chain(attributes).filter(|span| !span.is_empty());
    let written = targets.map(|span| {
        let is_rooted = span.of(text).starts_with('/');
        let origin = if is_rooted { Origin::Project } else { Origin::Near };
        Written { span: Span::new(span.start + usize::from(is_rooted), span.end), form: Form::Link, origin }
    });
    written.collect()
}

/// The values of the keys that hold patterns. They are found by line, as some clients do not read them as YAML.
fn gate_values(file: &File) -> Vec<Span> {
    let text = file.text();
    let Some(block) = file.doc.frontmatter(&STRICT).filter(|it| it.body > 0).map(|it| it.block) else {
        return Vec::new();
    };
    let gates = key_lines(text, block).filter(|line| SCOPE_KEYS.contains(&line.key.of(text)));
    let values = gates.map(|gate| {
        let indent = gate.key.start - gate.line.start;
        let below = Span::new(gate.line.end, block.end);
        let lines = wide_lines(below.of(text)).skip(1).map(|line| line.shifted(below.start));
        let inner = lines.take_while(|line| {
            let content = line.trimmed(text);
            content.is_empty() || content.start - line.start > indent || content.of(text).starts_with(['-', ']', '#'])
        });
        Span::new(gate.after_colon, inner.last().map_or(gate.line.end, |line| line.end))
    });
    values.collect()
}

fn patterns(text: &str, value: Span) -> Vec<Written> {
    let mut found = Vec::new();
    for line in wide_lines(value.of(text)).map(|line| line.shifted(value.start)) {
        let content = line.of(text).split(" #").next().unwrap_or_default();
        let content = content.trim_start().trim_start_matches("- ").trim_start_matches('[');
        let start = line.start + line.of(text).find(content).unwrap_or_default();
        for part in parts(text, Span::sized(start, content.len())) {
            let opened = part.of(text).trim_start_matches(['"', '\'']);
            let is_list_end = opened.matches(']').count() > opened.matches('[').count();
            let inner = if is_list_end { opened.trim_end_matches(']') } else { opened };
            let inner = inner.trim_end().trim_end_matches(['"', '\'']);
            found.extend(pattern(text, Span::sized(part.end - opened.len(), inner.len()), Form::Gate));
        }
    }
    found
}

/// What stands between commas, trimmed.
fn parts(text: &str, list: Span) -> impl Iterator<Item = Span> {
    let mut start = list.start;
    split_outside_braces(list.of(text)).into_iter().map(move |part| {
        let span = Span::sized(start, part.len());
        start = span.end + 1;
        span.trimmed(text)
    })
}

/// The start of a pattern, and each choice of its first braces.
fn pattern(text: &str, whole: Span, form: Form) -> Vec<Written> {
    let body = whole.of(text).trim_start_matches('!');
    let floats = body.starts_with("**/") || (form == Form::Gate && !body.contains(['/', '{']));
    let body = body.trim_start_matches("**/").trim_start_matches('/');
    let span = Span::new(whole.end - body.len(), whole.end);
    let mut found = vec![Written { span, form, origin: if floats { Origin::Anywhere } else { Origin::Project } }];
    if let Some((head, rest)) = body.split_once('{')
        && let Some((choices, tail)) = rest.split_once('}')
        && !floats
        && (head.is_empty() || head.ends_with('/'))
        && (tail.is_empty() || tail.starts_with('/'))
    {
        let choices = parts(text, Span::sized(span.start + head.len() + 1, choices.len()));
        found.extend(choices.map(|choice| Written { span: choice, form, origin: Origin::Choice(span.start) }));
    }
    found
}

fn in_setting(setting: &Setting) -> Vec<Written> {
    let (text, span) = (setting.place.file.text(), setting.word.span);
    match setting.meaning() {
        Meaning::File if setting.key() != "areas_file" => pattern(text, span, Form::Glob),
        Meaning::File | Meaning::Folder => {
            let span = Span::new(span.start + usize::from(setting.text().starts_with('!')), span.end);
            vec![Written { span, form: Form::Plain, origin: Origin::Project }]
        }
        // An acceptance quotes its finding's message.
        _ if setting.key() == "match" => words(text, span),
        _ => Vec::new(),
    }
}

/// A name with no slash and no ending is a folder only where its key says so.
fn folder_values(node: &Node, key: &str, text: &str, found: &mut Vec<Written>) {
    let is_for_paths = || ["dir", "path", "root", "cwd"].iter().any(|word| key.to_lowercase().contains(word));
    if node.as_str().is_some_and(|value| !value.contains(['/', '.'])) && is_for_paths() {
        found.push(Written { span: unquoted(node.span, text), form: Form::Plain, origin: Origin::Near });
    }
    node.items().iter().for_each(|item| folder_values(item, key, text, found));
    node.entries().iter().for_each(|field| folder_values(&field.node, &field.key, text, found));
}

pub(super) fn is_in_name(char: char) -> bool {
    char.is_alphanumeric() || "_-.+".contains(char)
}

/// The name with which a text starts, without the full stop of a sentence.
pub(super) fn first_name(text: &str) -> &str {
    text[..text.find(|char| !is_in_name(char)).unwrap_or(text.len())].trim_end_matches('.')
}

/// Each runs on to the next quote or the end of its line, as a name may hold a space or a bracket.
fn words(text: &str, within: Span) -> Vec<Written> {
    let (mut found, mut was_in_name) = (Vec::new(), false);
    for (at, char) in within.of(text).char_indices().map(|(at, char)| (within.start + at, char)) {
        if std::mem::replace(&mut was_in_name, is_in_name(char)) || !was_in_name {
            continue;
        }
        let (before, rest) = (&text[..at], &text[at..text.floor_char_boundary(at + LONGEST).min(within.end)]);
        let name = first_name(rest);
        let is_path = name.is_empty() || name.contains('.') || rest[name.len()..].starts_with('/');
        if let Some(origin) = origin_after(before).filter(|_| is_path || before.ends_with(['`', '"', '/'])) {
            let length = rest.find(['`', '"', '\'', '\r', '\n']).unwrap_or(rest.len());
            found.push(Written { span: Span::sized(at, length), form: Form::Word, origin });
        }
    }
    found
}

/// `None` in the middle of a path or URL, and below a folder that is not the repository's.
fn origin_after(before: &str) -> Option<Origin> {
    let Some(before) = before.strip_suffix('/') else {
        return (!before.ends_with(['$', '~', '%'])).then_some(Origin::Near);
    };
    let opens = |text: &str| text.chars().next_back().is_none_or(|it| it.is_whitespace() || "`\"'(=!".contains(it));
    if let Some(before) = before.strip_suffix("**") {
        return opens(before).then_some(Origin::Anywhere);
    }
    let closed = before.trim_end_matches(['"', '\\']).trim_end_matches(['}', ')', '>']);
    let opening = closed.trim_end_matches(|char: char| char.is_ascii_alphanumeric() || "_-:.".contains(char));
    let variable = closed[opening.len()..].to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| variable.contains(word));
    if variable.is_empty() || !(opening.ends_with(['$', '{', '<']) || variable == "--show-toplevel") {
        opens(before).then_some(Origin::Slash)
    } else if says(&["skill", "plugin", "basedir"]) {
        Some(Origin::Own)
    } else {
        says(&["project", "root", "repo", "workspace", "toplevel", "pwd"]).then_some(Origin::Project)
    }
}
