//! Formats and searches that several clients have in common.

pub(crate) mod gates;
pub(crate) mod keys;
pub(crate) mod servers;

use std::sync::Arc;

use crate::files::{Files, Folder};
use crate::load::{Part, Session};
use crate::text::RelPath;

/// Why a file loads that only a setting brings in.
pub(crate) const SELECTED: &str = "the configuration selects it";

/// The start folder and those above it, outermost first.
pub(crate) fn start_scopes(session: &Session) -> Vec<RelPath> {
    session.start.lineage().map(RelPath::new).collect()
}

/// The walked folders at or below the start folder.
pub(crate) fn folders<'a>(session: &'a Session, files: &'a Files) -> impl Iterator<Item = &'a (RelPath, Arc<Folder>)> {
    files.walk_below(&session.start).iter()
}

/// The folders below the start folder that hold one of `names`.
pub(crate) fn nested_scopes<'a>(
    session: &'a Session,
    files: &'a Files,
    names: &'a [&str],
) -> impl Iterator<Item = &'a RelPath> {
    let below = if session.part == Part::All { files.walk_below(&session.start) } else { &[] };
    let holding = below.iter().filter(|(_, folder)| names.iter().any(|name| folder.holds(name)));
    holding.map(|(path, _)| path).filter(|path| **path != session.start)
}

/// A path below `folder`, without `.md`.
pub(crate) fn markdown_below<'a>(path: &'a RelPath, folder: &RelPath) -> Option<&'a str> {
    path.below(folder)?.strip_suffix(".md")
}
