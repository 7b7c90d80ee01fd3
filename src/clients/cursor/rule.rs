//! `.cursor/rules/**/*.mdc`: always, by file, by description or by hand. Its frontmatter is not YAML.

use super::CLIENT;
use crate::clients::shared::entries::ending_in;
use crate::clients::shared::gates::{ignored, split_patterns};
use crate::clients::shared::texts;
use crate::files::{Document, Files};
use crate::load::{Artifact, Entry, Excerpt, Fault, FaultKind, Job, Kind, Loaded, Repair, Role, When};
use crate::syntax::frontmatter::{Dialect, KeyLine, key_lines};
use crate::syntax::gate::{Gate, GateSyntax, Matcher, Pattern, expand_braces, split_outside_braces};
use crate::syntax::{Field, Node, unquoted};
use crate::text::{RelPath, Span, wide_lines};

const GLOBS: &str = "globs";

pub(super) static GATES: GateSyntax = GateSyntax { name: "cursor", compile };
pub(super) static DIALECT: Dialect = Dialect { accepts: |_| false, by_lines: Some(fields), ..Dialect::YAML };

/// `base` is the scope, or the home folder.
pub(super) fn entries(files: &Files, base: &RelPath, scope: &RelPath) -> Vec<Entry> {
    ending_in(files, &base.join(".cursor/rules"), ".mdc", Role::Rule, scope)
}

pub(super) fn load(job: &mut Job<'_>) -> Loaded {
    let (entry, file) = (job.entry, job.read(Document::MAX_BYTES)?);
    let keys = file.doc.keys(&DIALECT);
    let body = texts::body(&file, &DIALECT);
    let mut text = job.artifact(Kind::Rule, &entry.name, Excerpt::slice(&file, body)).with_header(&DIALECT);
    let place = |field: &Field| Some(file.at(field.span()));
    let mut row = None;
    match (keys.switched_on("alwaysApply"), written(keys, GLOBS), written(keys, "description")) {
        (Some(field), ..) if job.at_start() => text.decide(When::Start, "alwaysApply is true", place(field)),
        (Some(_), ..) => {}
        (_, Some((field, globs)), _) if is_quoted(globs) => {
            text.decide(When::Invoked, "its globs match nothing, so it waits until the user names it", place(field));
        }
        (_, Some((field, _)), _) => {
            text.hold_back(gate(split_patterns(&field.node), &entry.scope), file.at(field.span()));
        }
        (.., Some((field, description))) => {
            text.decide(When::Invoked, "the model asks for it by its description", place(field));
            let line = Excerpt::composed(&file, format!("{}: {description}", file.path), field.node.span);
            row = Some(job.artifact(Kind::Rule, &entry.name, line));
        }
        _ => text.decide(When::Invoked, "it has no alwaysApply, globs or description, so the user must name it", None),
    }
    job.unit.candidates = std::iter::once(text).chain(row).collect();
    Ok(())
}

/// A nested file's patterns may start at its own folder or at the top.
pub(super) fn gate(patterns: Vec<String>, scope: &RelPath) -> Option<Gate> {
    let is_from_top = !scope.is_top() && patterns.iter().any(|pattern| pattern.starts_with(&format!("{scope}/")));
    let prefix = if is_from_top { scope.clone() } else { RelPath::default() };
    GATES.gate(patterns).map(|gate| Gate { prefix, ..gate })
}

pub(super) fn fault(text: &Artifact) -> Option<Fault> {
    let file = text.file();
    let Some(frontmatter) = file.doc.frontmatter(&DIALECT) else {
        let rest = ": it has no frontmatter, so it waits until the user names it";
        let fault =
            Fault::new(FaultKind::KeyIgnored, file.first_line(), "Cursor never applies this rule by itself", rest);
        return (!file.text().trim().is_empty()).then(|| fault.doubtful().flooding());
    };
    let keys = frontmatter.keys.as_ref().ok()?;
    let field = keys.entry(GLOBS)?;
    let line = key_lines(file.text(), frontmatter.block).find(|line| line.key == field.key_span)?;
    let below =
        lines_below(file.text(), &line, frontmatter.block.end).take_while(|it| it.of(file.text()).starts_with('-'));
    let items: Vec<Span> = below.collect();
    let (value, why) = match items.last() {
        Some(last) if line.value.is_empty() => {
            (Span::new(line.after_colon, last.end), "it reads only the rest of the line")
        }
        _ => (Span::new(line.after_colon, line.value.end), "quotes and brackets become part of the pattern"),
    };
    let parts = items.iter().map(|item| item.of(file.text())[1..].trim());
    let parts = split_outside_braces(line.value.of(file.text()).trim_start_matches('[').trim_end_matches(']'))
        .into_iter()
        .chain(parts);
    let patterns: Vec<&str> =
        parts.map(|part| part.trim().trim_matches(['"', '\''])).filter(|it| !it.is_empty()).collect();
    if keys.switched_on("alwaysApply").is_some() {
        let is_narrow = patterns.iter().any(|pattern| !matches!(*pattern, "**" | "**/*" | "*" | "*.*" | "**/*.*"));
        let fault =
            ignored(&CLIENT, text, field, format!(" beside alwaysApply: true, so this rule {}", text.ungated_cost()));
        return is_narrow.then(|| fault.doubtful().flooding());
    }
    if patterns.is_empty() || (items.is_empty() && !is_quoted(line.value.of(file.text()))) {
        return None;
    }
    let repair =
        Repair::replace("Write the patterns bare, on one line", file.at(value), format!(" {}", patterns.join(",")));
    let subject = "Cursor attaches this rule to no file";
    let fault = Fault::new(FaultKind::KeyIgnored, file.at(field.key_span), subject, format!(": {why}"));
    Some(fault.with(Some(repair)).flooding())
}

fn written<'a>(keys: &'a Node, key: &str) -> Option<(&'a Field, &'a str)> {
    let field = keys.entry(key)?;
    Some((field, field.node.as_str().filter(|text| !matches!(*text, "" | "[]" | "\"\"" | "''" | "null"))?))
}

fn is_quoted(globs: &str) -> bool {
    globs.starts_with(['"', '\'']) || (globs.starts_with('[') && globs.ends_with(']'))
}

/// Each key with the rest of its line. Only `globs` keeps its quotes, and only a description goes on below.
fn fields(source: &str) -> Vec<Field> {
    let lines = key_lines(source, Span::new(0, source.len())).filter(|line| line.key.start == line.line.start);
    let fields = lines.map(|line| match (line.key.of(source), line.value.of(source)) {
        (GLOBS, value) => line.field(GLOBS, value),
        (key @ "description", "" | ">" | ">-" | "|" | "|-") => {
            let indented =
                lines_below(source, &line, source.len()).take_while(|it| source[..it.start].ends_with([' ', '\t']));
            line.field(key, &indented.map(|it| it.of(source)).collect::<Vec<_>>().join(" "))
        }
        (key, _) => line.field(key, unquoted(line.value, source).of(source)),
    });
    fields.collect()
}

/// Trimmed, up to `end`.
fn lines_below<'a>(text: &'a str, line: &KeyLine, end: usize) -> impl Iterator<Item = Span> + use<'a> {
    let start = line.line.end;
    wide_lines(&text[start..end]).skip(1).map(move |next| next.shifted(start).trimmed(text))
}

/// What is unknown is read kindly: braces, `./`, letter case, a folder's name and `!`.
fn compile(written: &[String]) -> Option<Matcher> {
    let patterns = expand_braces(written)?.into_iter().filter(|text| !text.starts_with('!')).map(|text| {
        let glob = text.trim_start_matches("./").trim_matches('/').to_lowercase();
        let glob = if fast_glob::validate(&glob).is_ok() { glob } else { String::new() };
        Pattern { glob, negated: false, anchored: true, folders_only: false }
    });
    Some(Matcher::like_git(patterns.collect()))
}
