//! `*.instructions.md` and Claude Code's rules: whole at start, or a row at start and the text on a read.

use super::CLIENT;
use crate::clients::shared::entries::is_hidden;
use crate::clients::shared::gates::{PATHS, foreign_wait, ignored, scope_fields, split_patterns};
use crate::clients::shared::texts;
use crate::files::{Document, File, Files, Target};
use crate::load::{Artifact, Entry, Excerpt, Fault, FaultKind, Job, Kind, Loaded, Repair, Role, Skip, SkipKind, Space};
use crate::syntax::frontmatter::{Dialect, key_lines};
use crate::syntax::gate::{Gate, GateSyntax, Matcher, Pattern, expand_braces};
use crate::syntax::{Field, Node, unquoted};
use crate::text::{RelPath, Span};

pub(super) const OWN: &str = ".github/instructions";
pub(super) const ENDING: &str = ".instructions.md";
const APPLY_TO: &str = "applyTo";

pub(super) static GATES: GateSyntax = GateSyntax { name: "copilot", compile };
pub(super) static DIALECT: Dialect = Dialect { by_lines: Some(gate_line), ..Dialect::YAML };

pub(super) fn is_rule(path: &RelPath) -> bool {
    path.as_str().contains(".claude/rules/")
        || path.as_str().contains(OWN)
        || (path.is_users() && path.name().ends_with(ENDING))
}

pub(super) fn entries(files: &Files, scope: &RelPath) -> Vec<Entry> {
    [(OWN, ENDING), (".claude/rules", ".md")]
        .map(|(folder, ending)| entries_in(files, &scope.join(folder), ending, scope))
        .concat()
}

/// A linked folder is an entry in place of its files.
pub(super) fn entries_in(files: &Files, root: &RelPath, ending: &str, scope: &RelPath) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut paths = files.expand(root, usize::MAX);
    paths.sort();
    for path in paths.iter().filter(|path| path.name().to_lowercase().ends_with(ending)) {
        let mut above =
            path.lineage().map(RelPath::new).filter(|it| it.as_str().len() > root.as_str().len() && it != path);
        let path = above.find(|folder| files.reader().link_target(folder).is_some()).unwrap_or_else(|| path.clone());
        let name = path.below(root).unwrap_or_default().trim_end_matches(ending);
        entries.extend(Some(Entry::new(path.clone(), Role::Rule, scope, name)).filter(|it| !is_hidden(it, root)));
    }
    entries
}

/// `top` is the folder from which every pattern counts.
pub(super) fn load(top: &RelPath, job: &mut Job<'_>) -> Loaded {
    let entry = job.entry;
    if matches!(job.reader.resolve(&entry.path), Target::Folder(_)) {
        let why = "it is a symlink to a folder, and Copilot follows only a linked file";
        return Skip::err(SkipKind::Dropped, File::absent(&entry.path).first_line(), why);
    }
    let file = job.read(Document::MAX_BYTES)?;
    let keys = file.doc.keys(&DIALECT);
    let is_ours = |node: &Node| matches!(node.as_str(), Some("coding-agent" | "cloud-agent"));
    if let Some(field) = keys.entry("excludeAgent").filter(|field| field.node.one_or_many().iter().any(is_ours)) {
        return Skip::err(SkipKind::TurnedOff, file.at(field.span()), "excludeAgent keeps it from the command line");
    }
    let mut text = texts::whole(job, Kind::Rule, &file)?.with_header(&DIALECT);
    text.line_offset = 0;
    let mut row = None;
    if let Some((field, patterns)) = gate_of(keys).filter(|(_, patterns)| !matches_all(patterns)) {
        row = job.at_start().then(|| row_of(job, &file, &patterns));
        let prefix = RelPath::new(entry.scope.below(top).unwrap_or_default());
        text.hold_back(GATES.gate(patterns).map(|gate| Gate { prefix, ..gate }), file.at(field.span()));
    } else if job.at_start() {
        text.reason = Some("it has no applyTo gate that narrows it, so every session gets it");
    }
    job.unit.candidates = std::iter::once(text).chain(row).collect();
    job.claim_file(Space::Other, &file)
}

fn gate_of(keys: &Node) -> Option<(&Field, Vec<String>)> {
    let fields = [APPLY_TO, PATHS].into_iter().filter_map(|key| keys.entry(key));
    fields.map(|field| (field, split_patterns(&field.node))).find(|(_, patterns)| !patterns.is_empty())
}

fn matches_all(patterns: &[String]) -> bool {
    patterns.iter().all(|pattern| matches!(&**pattern, "**" | "**/*" | "*"))
}

fn row_of(job: &Job<'_>, file: &File, patterns: &[String]) -> Artifact {
    let description = file.doc.keys(&DIALECT).get_str("description").unwrap_or_default();
    let description = description.trim().replace('\n', " ").replace('|', "\\|");
    let path = file.path.relative_to(&job.entry.scope);
    let line = format!("| {} | '{path}' | {description} |", patterns.join(", "));
    job.artifact(Kind::Rule, &job.entry.name, Excerpt::composed(file, line, texts::block(file, &DIALECT)))
}

/// What keeps a file from waiting as it was meant to.
pub(super) fn fault(entry: &Entry, text: &Artifact) -> Option<Fault> {
    let (file, is_own) = (text.file(), entry.path.as_str().contains(OWN));
    let keys = file.doc.keys(&DIALECT);
    if gate_of(keys).is_some() || keys.switched_on("alwaysApply").is_some() {
        return None;
    }
    let cost = format!("so this rule {}", text.ungated_cost());
    let mut scopes = scope_fields(keys, APPLY_TO).filter(|field| !matches_all(&split_patterns(&field.node)));
    if let Some(field) = scopes.next() {
        let repair =
            (is_own && keys.get(APPLY_TO).is_none()).then(|| Repair::rename(&file.at(field.key_span), APPLY_TO));
        return Some(ignored(&CLIENT, text, field, format!(", {cost}")).with(repair));
    }
    if !is_own {
        return foreign_wait(&CLIENT, entry, text);
    }
    match file.doc.frontmatter(&DIALECT) {
        Some(frontmatter) if frontmatter.keys.is_err() => {
            let line = key_lines(file.text(), frontmatter.block)
                .find(|it| [APPLY_TO, PATHS].contains(&it.key.of(file.text())))?;
            let rest = format!(": the frontmatter does not parse, {cost}");
            let fault = Fault::new(FaultKind::KeyIgnored, file.at(line.key), "Copilot loses this gate", rest);
            Some(fault.with(Some(Repair::Quote)))
        }
        // VS Code can pick a file by its description, and late frontmatter has a finding of its own.
        _ if keys.get("description").is_some() || file.text().contains("applyTo:") => None,
        _ => {
            let rest = format!(", {cost} of the command line, and VS Code never applies it by itself");
            let fault = Fault::new(FaultKind::KeyIgnored, file.first_line(), "Copilot finds no applyTo", rest);
            Some(fault.doubtful().flooding())
        }
    }
}

/// Where the YAML fails, a gate on one line is all that survives.
fn gate_line(source: &str) -> Vec<Field> {
    let first = key_lines(source, Span::new(0, source.len())).find(|it| [APPLY_TO, PATHS].contains(&it.key.of(source)));
    let line = first.filter(|line| !line.value.is_empty());
    line.iter().map(|line| line.field(line.key.of(source), unquoted(line.value, source).of(source))).collect()
}

fn compile(written: &[String]) -> Option<Matcher> {
    let patterns = expand_braces(written)?.into_iter().map(|text| {
        let glob = text.trim_start_matches('!');
        let anchored = glob.contains('/');
        let glob = Some(glob.trim_start_matches("./")).filter(|glob| fast_glob::validate(glob).is_ok());
        Pattern { glob: glob.unwrap_or_default().into(), negated: text.starts_with('!'), anchored, folders_only: false }
    });
    Some(Matcher::plain(patterns.collect()))
}
