//! The text that a session has at its start, or gets by reading files.

use std::fmt::Write;

use crate::analysis::Analysis;
use crate::load::{Artifact, Cut, Excerpt, Kind, Unit, When};
use crate::text::{RelPath, escape};

pub(crate) fn start_text(analysis: &Analysis) -> String {
    let mut units: Vec<&Unit> = analysis.session().slots().iter().map(|slot| &slot.unit).collect();
    // A client that shortens its listing by name also sends it in that order.
    units.sort_by_key(|unit| unit.listing.as_ref().and_then(|cost| cost.words.as_deref()).map(|(name, _)| name));
    let at_start = units.into_iter().flat_map(Unit::artifacts).filter(|artifact| artifact.is_at_start());
    text(analysis, at_start.map(|artifact| (artifact, artifact.excerpts().collect())))
}

/// What reading the files in turn adds. Each text comes once in a session.
pub(crate) fn read_text(analysis: &Analysis, paths: &[RelPath]) -> String {
    let inventory = analysis.visiting(paths);
    let brought = inventory.after_reading(paths, &analysis.files).into_iter();
    text(analysis, brought.filter(|it| it.artifact.when == When::Reading).map(|it| (it.artifact, it.excerpts)))
}

/// The files first, then the listings, as the clients send them.
fn text<'a>(analysis: &Analysis, artifacts: impl Iterator<Item = (&'a Artifact, Vec<&'a Excerpt>)>) -> String {
    let (mut files, mut lines, mut names) = (String::new(), String::new(), Vec::new());
    let overflow = analysis.session().overview().overflow;
    for (artifact, excerpts) in artifacts.filter(|(artifact, _)| artifact.kind != Kind::Settings) {
        if overflow.is_some() && artifact.cut == Some(Cut::NameOnly) {
            names.push(escape::line(artifact.text()));
        } else if is_line(artifact) {
            let bullet = if artifact.text().starts_with('|') { "" } else { "- " };
            _ = writeln!(lines, "{bullet}{}", escape::lines(artifact.text()));
        } else {
            for excerpt in excerpts {
                let text = escape::lines(excerpt.text());
                let ending = if text.ends_with('\n') || text.is_empty() { "" } else { "\n" };
                _ = writeln!(files, "==> {} <==\n{text}{ending}", escape::line(&analysis.show(&excerpt.file.path)));
            }
        }
    }
    if let Some(opening) = overflow.filter(|_| !names.is_empty()) {
        _ = writeln!(lines, "{opening}{}", names.join(", "));
    }
    files + &lines
}

/// A Codex agent is a block of several lines, not an item of a list.
fn is_line(artifact: &Artifact) -> bool {
    matches!(artifact.kind, Kind::McpServer | Kind::Plugin)
        || artifact.is_row()
        || (artifact.is_listed() && artifact.path().extension() != Some("toml"))
}
