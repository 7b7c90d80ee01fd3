//! Skills and agents, for the clients that list a name and a description in some wrapping.

use super::texts;
use crate::files::File;
use crate::load::{Artifact, Excerpt, Job, Kind, Loaded, Skip, SkipKind, Space, Stage};
use crate::syntax::frontmatter::{Dialect, KeyLine, key_lines};
use crate::syntax::{Field, Node, SyntaxError, unquoted};
use crate::text::{RelPath, Span, wide_lines};

/// The artifact has `name: description` on one line for its text, and costs what `sent` does.
pub(crate) fn listed(
    job: &Job<'_>,
    kind: Kind,
    file: &File,
    (name, description): (&str, &str),
    sent: String,
) -> Artifact {
    let dialect = job.session.dialect(file);

    let line = format!("{name}: {}", description.trim_end()).replace("\r\n", " ").replace('\n', " ");
    let artifact =
        job.artifact(kind, name, Excerpt::composed(file, line, texts::block(file, dialect))).with_header(dialect);
    Artifact { bytes: sent.len(), sent: Some(sent.into()), ..artifact }
}

/// A skill as Gemini CLI and OpenCode send it. They give the absolute path, which would differ from machine to machine.
pub(crate) fn skill_element(name: &str, description: &str, path: &RelPath) -> String {
    let path = path.to_string();
    let path = path.trim_start_matches('/');
    format!(
        "  <skill>\n    <name>{name}</name>\n    <description>{description}</description>\n    <location>/{path}</location>\n  </skill>"
    )
}

/// The keys of a file that is dropped without them.
pub(crate) fn required_keys<'a>(file: &'a File, dialect: &'static Dialect) -> Result<&'a Node, Box<Skip>> {
    match file.doc.frontmatter(dialect).map(|it| &it.keys) {
        Some(Ok(keys)) => Ok(keys),
        Some(Err(error)) => Skip::err(
            SkipKind::Dropped,
            file.at_error(error),
            format!("its frontmatter does not parse ({})", error.message),
        ),
        None => Skip::err(absence(file), file.first_line(), "it has no frontmatter on its first line"),
    }
}

/// The text under a key, without which the file is dropped.
pub(crate) fn required_text<'a>(file: &File, keys: &'a Node, key: &str) -> Result<&'a str, Box<Skip>> {
    let Some(field) = keys.entry(key) else {
        return Skip::err(absence(file), file.first_line(), format!("it has no {key}"));
    };
    match field.node.as_str() {
        Some(text) => Ok(text),
        None => Skip::err(SkipKind::Dropped, file.at(field.span()), format!("its {key} is empty or not text")),
    }
}

/// The verdict on a value that the client refuses.
pub(crate) fn dropped(file: &File, checked: Result<(), SyntaxError>) -> Loaded {
    checked.or_else(|error| Skip::err(SkipKind::Dropped, file.at(error.span), error.message))
}

/// The names in a list, or in a string with commas.
pub(crate) fn comma_names(value: &Node) -> impl Iterator<Item = &str> {
    value.one_or_many().iter().filter_map(Node::as_str).flat_map(|it| it.split(',')).map(str::trim)
}

/// `README.md` and the like: a name in capitals is a document about the agents.
pub(crate) fn is_notes(file: &File) -> bool {
    let stem = file.path.stem();
    stem.eq_ignore_ascii_case("readme") || (stem.contains(char::is_uppercase) && !stem.contains(char::is_lowercase))
}

fn absence(file: &File) -> SkipKind {
    if is_notes(file) && file.path.stem() != "SKILL" { SkipKind::ByDesign } else { SkipKind::Dropped }
}

/// Claims a name. `kind` gives the verdict on a loser, unless the winner is the same file.
pub(crate) fn claim_name(
    job: &mut Job<'_>,
    space: Space,
    name: &str,
    rank: i32,
    kind: fn(RelPath) -> SkipKind,
) -> Loaded {
    let Some(winner) = job.claim(Stage::Name, space, RelPath::new(name), rank) else { return Ok(()) };
    let real = job.reader.resolve(&winner).real();
    let file = job.unit.file.clone().unwrap_or_else(|| File::absent(&job.entry.path));
    let why = format!("{} has the same name and wins", job.session.show(&winner));
    let place = job.unit.candidates.first().map_or_else(|| file.first_line(), Artifact::place);
    Skip::err(if real == Some(file.real) { SkipKind::ByDesign } else { kind(winner) }, place, why)
}

/// `name` and `description` line by line, in any letter case. The description takes the lines that follow it.
pub(crate) fn identity_by_lines(source: &str) -> Vec<Field> {
    let wanted =
        |line: &KeyLine| ["name", "description"].into_iter().find(|key| line.key.of(source).eq_ignore_ascii_case(key));
    let fields = key_lines(source, Span::new(0, source.len())).filter_map(|line| {
        let key = wanted(&line)?;
        let mut parts = vec![line.value.of(source)];
        let indent = line.key.start - line.line.start;
        let below = &source[line.line.end..];
        for next in wide_lines(below).skip(1).map(|next| next.of(below)).take_while(|_| key == "description") {
            let opens = key_lines(next, Span::new(0, next.len())).next().is_some_and(|it| {
                let word = it.key.of(next);
                let is_key = word.chars().all(|char| char.is_alphanumeric() || "-_".contains(char));
                is_key && (it.key.start <= indent || ["name", "description"].contains(&&*word.to_lowercase()))
            });
            if opens || next.trim().is_empty() || next.trim_start().starts_with('#') {
                break;
            }
            parts.push(next.trim());
        }
        parts.retain(|part| !matches!(*part, "" | ">" | "|" | ">-" | "|-"));
        let text = parts.join(" ");
        Some(line.field(key, unquoted(Span::new(0, text.len()), &text).of(&text)))
    });
    fields.collect()
}
