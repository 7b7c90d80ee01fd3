//! Follows `@path` directives depth first. What counts as one, and where it leads, is each model's to say.

use super::{Job, Loss, LostImport};
use crate::files::{File, Place};
use crate::load::{Excerpt, Import};
use crate::syntax::markdown::Reference;

/// How many imports of one file are followed.
pub(crate) const MAX_IMPORTS: usize = 1000;

pub(crate) trait Follower {
    /// `hops` is 0 for the artifact's own file.
    fn directives(&self, file: &File, hops: usize) -> Vec<Reference>;

    /// The text that a directive brings in. `None` for a file that is in already, and for prose.
    fn open(&mut self, job: &mut Job<'_>, from: &File, written: &str, hops: usize) -> Result<Option<Excerpt>, Loss>;

    /// All that `file` imports. What is lost goes into the job's unit.
    fn follow(&mut self, job: &mut Job<'_>, file: &File, chain: &[Place]) -> Vec<Import> {
        let mut found = Vec::new();
        for (index, import) in self.directives(file, chain.len()).into_iter().enumerate().take(MAX_IMPORTS + 1) {
            let directive = file.at(import.span);
            let opened = if index == MAX_IMPORTS {
                Err(Loss::TooMany)
            } else {
                self.open(job, file, &import.target, chain.len())
            };
            match opened {
                Ok(Some(excerpt)) if !job.session.excludes(&excerpt.file.path) => {
                    let chain = [chain, &[directive]].concat();
                    let further = self.follow(job, &excerpt.file, &chain);
                    found.push(Import { excerpt, chain, tokens: 0 });
                    found.extend(further);
                }
                Ok(_) => {}
                Err(loss) => job.unit.lost_imports.push(LostImport { directive, written: import.target, loss }),
            }
        }
        found
    }
}
