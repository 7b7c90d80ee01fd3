//! The parts of a file, and the instruction files that a client sends as they are.

use crate::files::File;
use crate::load::{Artifact, Excerpt, Job, Kind, Loaded, Skip, SkipKind};
use crate::syntax::frontmatter::Dialect;
use crate::text::{RelPath, Span};

pub(crate) fn kind_of(path: &RelPath) -> Kind {
    match path.name().to_uppercase() {
        name if name.starts_with("CLAUDE") => Kind::ClaudeMd,
        name if name.starts_with("AGENTS") => Kind::AgentsMd,
        _ => Kind::ContextFile,
    }
}

/// The whole file, with its frontmatter and comments.
pub(crate) fn verbatim(file: &File) -> Excerpt {
    Excerpt::slice(file, Span::new(0, file.text().len()))
}

/// The whole file, without white space at either end.
pub(crate) fn trimmed(file: &File) -> Excerpt {
    Excerpt::slice(file, Span::new(0, file.text().len()).trimmed(file.text()))
}

/// What stands between the fences of the frontmatter; empty if there is none.
pub(crate) fn block(file: &File, dialect: &'static Dialect) -> Span {
    file.doc.frontmatter(dialect).map(|it| it.block).unwrap_or_default()
}

/// What follows the frontmatter, trimmed.
pub(crate) fn body(file: &File, dialect: &'static Dialect) -> Span {
    Span::new(file.doc.body(dialect), file.text().len()).trimmed(file.text())
}

/// A file that cannot be read is not.
pub(crate) fn is_blank(file: &File) -> bool {
    file.doc.fault.is_none() && file.text().trim().is_empty()
}

/// The entry's file as one artifact.
pub(crate) fn whole(job: &Job<'_>, kind: Kind, file: &File) -> Result<Artifact, Box<Skip>> {
    if file.text().trim().is_empty() {
        return Skip::err(SkipKind::ByDesign, file.first_line(), "it has no text to send");
    }
    Ok(job.artifact(kind, &job.entry.name, verbatim(file)))
}

/// The verdict on a file for a client that sends the same text once. `earlier` are sent before it.
pub(crate) fn yield_to_copy(job: &mut Job<'_>, file: &File, earlier: impl Iterator<Item = RelPath>) -> Loaded {
    let mut earlier = earlier.take_while(|path| *path != file.path).filter_map(|path| job.reader.open(&path));
    let Some(first) = earlier.find(|other| other.text() == file.text()) else { return Ok(()) };
    let why = format!("the same text loads as {}", job.session.show(&first.path));
    Skip::err(SkipKind::ByDesign, first.first_line(), why)
}
