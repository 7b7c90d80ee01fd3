//! `AGENTS.md`: one file a folder from the repository top down, all within one budget of bytes.

use super::config::Config;
use crate::files::{File, ReadError, Reader};
use crate::load::{Cut, Excerpt, Job, Kind, Loaded, Skip, SkipKind};
use crate::text::{RelPath, Span};

pub(super) fn load(config: &Config, job: &mut Job<'_>) -> Loaded {
    let entry = job.entry;
    let file = match job.read(usize::MAX) {
        // Only the start of a file is ever sent, so no file is too large.
        Err(skip) => {
            job.unit.file.clone().filter(|it| matches!(it.doc.fault, Some(ReadError::TooLarge { .. }))).ok_or(skip)?
        }
        Ok(file) => file,
    };
    job.unit.problem = None;
    if let Some(winner) = chosen(config, &entry.scope, &mut job.reader).filter(|winner| winner.path != file.path) {
        let name = winner.path.name();
        if is_blank(&winner) && !is_blank(&file) {
            let why = format!("the blank {name} beside it takes its place");
            return Skip::err(SkipKind::Shadowed(winner.path.clone()), winner.first_line(), why);
        }
        return Skip::err(SkipKind::ByDesign, winner.first_line(), format!("{name} beside it takes its place"));
    }
    if is_blank(&file) {
        return Skip::err(SkipKind::ByDesign, file.first_line(), "it has no text to send");
    }
    let limit = config.chain_bytes();
    let mut left = limit;
    for above in entry.scope.lineage().map(RelPath::new).filter(|above| *above != entry.scope) {
        let earlier = chosen(config, &above, &mut job.reader).filter(|earlier| !is_blank(earlier));
        left = left.saturating_sub(earlier.map_or(0, |earlier| earlier.doc.size));
    }
    let mark = if file.doc.has_bom { 3 } else { 0 };
    let sent = Span::new(0, file.text().floor_char_boundary(left.saturating_sub(mark)));
    let mut artifact = job.artifact(Kind::AgentsMd, &entry.name, Excerpt::slice(&file, sent));
    artifact.bytes = file.doc.size.min(left);
    artifact.cut = (file.doc.size > left).then_some(Cut::Cap(limit));
    job.unit.candidates.push(artifact);
    Ok(())
}

/// The one file that a folder contributes.
fn chosen(config: &Config, folder: &RelPath, reader: &mut Reader<'_>) -> Option<File> {
    config.instruction_names().into_iter().find_map(|name| reader.open(&folder.join(name)))
}

fn is_blank(file: &File) -> bool {
    file.doc.fault.is_none() && file.text().trim().is_empty()
}
