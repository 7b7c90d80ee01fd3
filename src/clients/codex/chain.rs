//! `AGENTS.md`: one file a folder from the repository top down, all within one budget of bytes.

use std::fmt::Write;

use super::config::Config;
use crate::clients::shared::texts::{self, is_blank};
use crate::clients::shared::{is_sample, scopes_in_checkout};
use crate::files::{Document, File, ReadError, Reader};
use crate::load::{Artifact, Cut, Excerpt, Fault, FaultKind, Job, Kind, Loaded, Related, Session, Skip, SkipKind};
use crate::text::{RelPath, Span, grouped, line_around};

/// The strongest first.
pub(super) const NAMES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];

/// The user's file lies outside the budget, and a blank override does not hide it.
pub(super) fn load_users(job: &mut Job<'_>) -> Loaded {
    let file = job.read(Document::MAX_BYTES)?;
    let stronger = job.reader.open(&file.path.parent().join(NAMES[0]));
    if let Some(winner) = stronger.filter(|it| it.path != file.path && !is_blank(it)) {
        return Skip::err(SkipKind::ByDesign, winner.first_line(), format!("{} beside it takes its place", NAMES[0]));
    }
    let artifact = texts::whole(job, Kind::AgentsMd, &file)?;
    job.unit.candidates.push(artifact);
    Ok(())
}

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
    let taken = above(config, &entry.scope, &mut job.reader).iter().map(|file| file.doc.size).sum();
    let left = limit.saturating_sub(taken);

    let sent = Span::new(0, file.text().floor_char_boundary(left.saturating_sub(file.doc.mark().len())));
    let mut artifact = job.artifact(Kind::AgentsMd, &entry.name, Excerpt::slice(&file, sent));
    artifact.bytes = file.doc.size.min(left);
    artifact.cut = (file.doc.size > left).then_some(Cut::Cap(limit));
    job.unit.candidates.push(artifact);
    Ok(())
}

/// The first text that the budget keeps out. Once a file has lost some, those below it have no fault of their own.
pub(super) fn cut(config: &Config, artifact: &Artifact, session: &Session, reader: &mut Reader<'_>) -> Option<Fault> {
    let Some(Cut::Cap(limit)) = artifact.cut else { return None };
    let file = artifact.file();
    let lost = Span::new(artifact.text().len(), file.text().len()).trimmed(file.text());
    let earlier = above(config, &artifact.scope, reader);
    let (last, others) = earlier.split_last().map_or((0, &[][..]), |(last, others)| (text_end(last), others));
    if lost.is_empty() || others.iter().map(|file| file.doc.size).sum::<usize>() + last > limit {
        return None;
    }
    if is_sample(&artifact.scope, &session.start, reader) {
        return None;
    }
    let mut rest = String::new();
    if !earlier.is_empty() {
        if artifact.scope != session.start {
            rest = format!(" in a session started in {}", session.show(&artifact.scope));
        }
        _ = write!(rest, ", as the files above take {} bytes", grouped(limit - artifact.bytes));
    }
    let [limit, unsent] = [limit, file.doc.size - artifact.bytes].map(grouped);
    _ = write!(rest, ": its limit is {limit} bytes, and the last {unsent} are never sent");
    let place = file.at(Span::new(lost.start, line_around(file.text(), lost.start).end));
    let related =
        earlier.iter().map(|file| Related { place: file.first_line(), message: "Takes its share first".into() });
    Some(Fault {
        related: related.collect(),
        ..Fault::new(FaultKind::ChainCut, place, "Codex stops reading here", rest)
    })
}

/// The size of a file without its final white space.
fn text_end(file: &File) -> usize {
    file.doc.size.saturating_sub(file.text().len() - file.text().trim_end().len())
}

/// The files that come before a folder's own, the outermost first.
fn above(config: &Config, scope: &RelPath, reader: &mut Reader<'_>) -> Vec<File> {
    let folders = scopes_in_checkout(scope, reader).into_iter().filter(|folder| folder != scope);
    folders.filter_map(|folder| chosen(config, &folder, reader)).filter(|file| !is_blank(file)).collect()
}

/// The one file that a folder contributes.
fn chosen(config: &Config, folder: &RelPath, reader: &mut Reader<'_>) -> Option<File> {
    config.instruction_names().into_iter().find_map(|name| reader.open(&folder.join(name)))
}
