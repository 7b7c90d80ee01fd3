//! Follows `@path` as ai-rulez does: depth first, five files deep, each file whole and once.

use super::header;
use crate::artifact::{Artifact, Excerpt, Import};
use crate::files::{Fault, File, Place};
use crate::harness::{Job, Loss, LostImport, MAX_IMPORTS};
use crate::syntax::frontmatter::Dialect;
use crate::syntax::plain_imports;
use crate::text::Span;

const MAX_DEPTH: usize = 5;

pub(super) fn follow(artifact: &mut Artifact, job: &mut Job<'_>) {
    let file = artifact.file().clone();
    if let Some(fault) = &artifact.unread {
        let (written, loss) = (job.session.show(&file.path), Loss::ImporterUnread((**fault).clone()));
        return job.unit.lost_imports.push(LostImport { directive: file.first_line(), written, loss });
    }
    let mut seen = std::iter::once(file.path.clone()).collect();
    Walk { job, seen: &mut seen, found: &mut artifact.imports }.descend(&file, file.doc.body(Dialect::Strict), &[]);
}

struct Walk<'a, 'job> {
    job: &'a mut Job<'job>,
    seen: &'a mut rustc_hash::FxHashSet<crate::text::RelPath>,
    found: &'a mut Vec<Import>,
}

impl Walk<'_, '_> {
    fn descend(&mut self, file: &File, body: usize, chain: &[Place]) {
        for (index, import) in plain_imports::find(file.text(), body).into_iter().enumerate().take(MAX_IMPORTS + 1) {
            let directive = file.at(import.span);
            let opened =
                if index == MAX_IMPORTS { Err(Loss::TooMany) } else { self.open(file, &import.target, chain.len()) };
            match opened {
                Ok(Some(target)) => {
                    let chain = [chain, &[directive]].concat();
                    let excerpt = Excerpt::slice(&target, Span::new(0, target.text().len()));
                    self.found.push(Import { excerpt, chain: chain.clone() });
                    self.descend(&target, 0, &chain);
                }
                Ok(None) => {}
                Err(loss) => self.job.unit.lost_imports.push(LostImport { directive, written: import.target, loss }),
            }
        }
    }

    /// `None` for a file that is in already.
    fn open(&mut self, from: &File, written: &str, depth: usize) -> Result<Option<File>, Loss> {
        if written.starts_with(['/', '~']) {
            return Err(Loss::AbsoluteOrHome);
        }
        let path = from.path.parent().resolve(written).filter(|path| path.is_within(&self.job.session.start));
        let path = path.ok_or(Loss::Outside)?;
        if self.seen.contains(&path) {
            return Ok(None);
        }
        if depth == MAX_DEPTH {
            return Err(Loss::TooDeep(path));
        }
        self.seen.insert(path.clone());
        let file = self.job.reader.open(&path).ok_or_else(|| Loss::Missing(path.clone()))?;
        match header::unread(&file, self.job) {
            Some(Fault::Outside) => Err(Loss::Outside),
            Some(fault) => Err(Loss::Unreadable(path, fault)),
            None => Ok(Some(file)),
        }
    }
}
