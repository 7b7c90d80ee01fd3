//! Follows `@path` as ai-rulez does: depth first, five files deep, each file whole and once.

use rustc_hash::FxHashSet;

use super::header;
use crate::clients::shared::texts;
use crate::files::{File, ReadError};
use crate::load::{Artifact, Excerpt, Follower, Job, Loss, LostImport};
use crate::syntax::frontmatter::STRICT;
use crate::syntax::markdown::Reference;
use crate::syntax::plain_imports;
use crate::text::RelPath;

const MAX_DEPTH: usize = 5;

pub(super) fn follow(artifact: &mut Artifact, job: &mut Job<'_>) {
    let file = artifact.file().clone();
    if let Some(fault) = &artifact.unread {
        let (written, loss) = (job.session.show(&file.path), Loss::ImporterUnread((**fault).clone()));
        return job.unit.lost_imports.push(LostImport { directive: file.first_line(), written, loss });
    }
    artifact.imports = Walk { seen: std::iter::once(file.path.clone()).collect() }.follow(job, &file, &[]).into();
}

struct Walk {
    seen: FxHashSet<RelPath>,
}

impl Follower for Walk {
    fn directives(&self, file: &File, hops: usize) -> Vec<Reference> {
        plain_imports::find(file.text(), if hops == 0 { file.doc.body(&STRICT) } else { 0 })
    }

    fn open(&mut self, job: &mut Job<'_>, from: &File, written: &str, hops: usize) -> Result<Option<Excerpt>, Loss> {
        if written.starts_with(['/', '~']) {
            return Err(Loss::AbsoluteOrHome);
        }
        let path = from.path.parent().resolve(written).filter(|path| path.is_within(&job.session.start));
        let path = path.ok_or(Loss::Outside)?;
        if self.seen.contains(&path) {
            return Ok(None);
        }
        if hops == MAX_DEPTH {
            return Err(Loss::TooDeep(path, hops));
        }
        self.seen.insert(path.clone());
        let file = job.reader.open(&path).ok_or_else(|| Loss::Missing(path.clone()))?;
        match header::unread(&file, job) {
            Some(ReadError::Outside) => Err(Loss::Outside),
            Some(fault) => Err(Loss::Unreadable(path, fault)),
            None => Ok(Some(texts::verbatim(&file))),
        }
    }
}
