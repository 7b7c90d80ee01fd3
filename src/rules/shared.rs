//! What several rules say or decide in the same way.

use super::Context;
use crate::analysis::inventory::Slot;
use crate::clients;
use crate::clients::ai_rulez::sources::{Source, command_id};
use crate::files::{Document, EntryKind, File, Place};
use crate::load::{Artifact, Role};
use crate::syntax::frontmatter::{Dialect, STRICT, key_lines};
use crate::text::escape::quoted;
use crate::text::{RelPath, Span, line_around};

/// From this many files with one cause in one folder, a single finding counts them.
pub(super) const FLOOD: usize = 6;

/// `skill "name"`.
pub(super) fn named(artifact: &Artifact) -> String {
    format!("{} {}", artifact.kind, quoted(&artifact.name))
}

/// How ai-rulez's messages name the slot's file, if it would lint that as a source.
pub(super) fn linted_source(cx: &Context<'_>, slot: &Slot) -> Option<String> {
    let file =
        slot.unit.file.as_ref().filter(|file| file.path.extension() == Some("md") && slot.unit.problem.is_none())?;
    let id = Source::of(&file.path).map_or(file.path.stem(), |source| source.id);
    let (kind, id) = match slot.entry.role {
        Role::Skill => ("skill", file.path.split().0.rsplit('/').next()?.to_owned()),
        Role::Command => ("command", command_id(id)),
        Role::Rule => ("rule", id.to_owned()),
        Role::Agent => ("agent", id.to_owned()),
        Role::Instructions => ("context", id.to_owned()),
        _ => return None,
    };
    // ai-rulez lints only the plugins that load.
    let is_dormant = slot.entry.plugin.is_some() && slot.unit.checked().is_empty();
    (!is_dormant && !cx.config.is_generated(file)).then(|| format!("{kind} {}", quoted(&id)))
}

/// The first frontmatter line with `description:`, else the first line.
pub(super) fn description_line(file: &File) -> Place {
    let block = file.doc.frontmatter(&STRICT).map(|it| it.block).unwrap_or_default();
    let line = key_lines(file.text(), block).find(|line| line.line.of(file.text()).contains("description:"));
    line.map_or_else(|| file.first_line(), |line| file.at(line.line.trimmed(file.text())))
}

/// The files whose text a client gets through this slot: its own, and those that it imports.
pub(super) fn loaded_files(slot: &Slot) -> impl Iterator<Item = &File> {
    slot.unit.checked().iter().flat_map(Artifact::files).filter(|file| clients::is_markdown(&file.path))
}

/// A template's paths count from the project that will be made of it.
pub(super) fn is_in_template(cx: &Context<'_>, slot: &Slot) -> bool {
    let below = slot.entry.scope.below(&cx.layout.start).unwrap_or_default();
    below.split('/').any(|name| matches!(name, "template" | "templates"))
}

/// Whether a folder is missing, and not just from this checkout.
pub(super) fn is_folder_gone(cx: &mut Context<'_>, folder: &RelPath) -> bool {
    // `out/*` in an ignore file does not cover `out`, yet a clone lacks that too.
    !cx.reader.exists(folder)
        && !cx.may_be_elsewhere(folder, EntryKind::Folder)
        && !cx.is_ignored(&folder.join("x"), EntryKind::File)
}

/// A path that stands for any path, as in a template or an example.
pub(super) fn is_placeholder(path: &str) -> bool {
    const STAND_INS: [&str; 13] =
        ["foo", "bar", "baz", "file", "filename", "name", "example", "path", "link", "url", "image", "screenshot", "x"];
    let lower = path.to_lowercase();
    let stem = lower.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default();
    has_blanks(path) || STAND_INS.contains(&stem)
}

/// A path with a part that its reader is to fill in.
pub(super) fn has_blanks(path: &str) -> bool {
    let lower = path.to_lowercase();
    path.contains(['{', '}', '<', '>', '$', '[', ']', '|', '…'])
        || ["...", "path/to", "xxx", "yyyy", "nnn", "your-", "your_"].iter().any(|mark| lower.contains(mark))
}

/// The whole file and the span of its frontmatter, if that is where a client takes it for text.
pub(super) fn unseen_frontmatter(cx: &mut Context<'_>, head: &File, dialect: &'static Dialect) -> Option<(File, Span)> {
    let may_open = ["---", "<!--", "#", "```"].iter().any(|mark| head.text().trim_start().starts_with(mark));
    if !may_open || head.doc.frontmatter(dialect).is_some() {
        return None;
    }
    let file = cx.reader.open(&head.path)?;
    let text = file.text();
    let skipped = match text.trim_start() {
        rest if rest.starts_with("<!--") => text.find("-->")? + 3,
        rest if rest.starts_with("---") => 0,
        rest => line_around(text, text.len() - rest.len()).end,
    };
    let start = Span::new(skipped, text.len()).trimmed(text).start;
    if !text[start..].starts_with("---") {
        return None;
    }
    let shifted = Document::from_text(text[start..].to_owned());
    let has_key = shifted.keys(&STRICT).entries().iter().any(|entry| clients::key(&entry.key).is_some());
    has_key.then(|| (file.clone(), Span::sized(start, shifted.body(&STRICT))))
}
