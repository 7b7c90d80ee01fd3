//! The text that a session has at its start.

use std::fmt::Write;

use crate::analysis::Analysis;
use crate::load::{Artifact, Kind, Unit};
use crate::text::escape;

/// The files first, then the listings, as the clients send them.
pub(crate) fn start_text(analysis: &Analysis) -> String {
    let (mut files, mut lines) = (String::new(), String::new());
    let mut units: Vec<&Unit> = analysis.session().slots().iter().map(|slot| &slot.unit).collect();
    // A client that shortens its listing by name also sends it in that order.
    units.sort_by_key(|unit| unit.listing.as_ref().and_then(|cost| cost.words.as_deref()).map(|(name, _)| name));
    let at_start = units.into_iter().flat_map(Unit::artifacts).filter(|artifact| artifact.is_at_start());
    for artifact in at_start.filter(|artifact| artifact.kind != Kind::Settings) {
        if is_line(artifact) {
            _ = writeln!(lines, "- {}", escape::lines(artifact.text()));
            continue;
        }
        for excerpt in artifact.excerpts() {
            let text = escape::lines(excerpt.text());
            let ending = if text.ends_with('\n') || text.is_empty() { "" } else { "\n" };
            _ = writeln!(files, "==> {} <==\n{text}{ending}", escape::line(&analysis.show(&excerpt.file.path)));
        }
    }
    files + &lines
}

/// A Codex agent is a block of several lines, not an item of a list.
fn is_line(artifact: &Artifact) -> bool {
    matches!(artifact.kind, Kind::McpServer | Kind::Plugin)
        || (artifact.is_listed() && artifact.path().extension() != Some("toml"))
}
