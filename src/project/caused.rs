//! Which findings belong to some paths.

use std::collections::BTreeSet;

use super::Project;
use crate::files::Trial;
use crate::rules::finding::Finding;
use crate::text::RelPath;

/// The findings on some files or below some folders, and those that they cause elsewhere.
pub(crate) struct Caused {
    paths: BTreeSet<RelPath>,
    /// By rule, file and subject, those that go when the paths do.
    elsewhere: BTreeSet<(&'static str, RelPath, String)>,
}

impl Caused {
    pub(crate) fn new(project: &mut Project, given: &[RelPath]) -> Caused {
        let real = given.iter().filter_map(|path| project.analysis.files.reader().resolve(path).real());
        let mut caused = Caused { paths: real.chain(given.iter().cloned()).collect(), elsewhere: BTreeSet::new() };
        let others = |project: &Project| -> BTreeSet<_> {
            let others = project.findings().into_iter().filter(|it| !caused.holds(&it.finding));
            others.map(|it| (it.finding.identity(), it.finding.message.clone())).collect()
        };
        let before = others(project);
        if !before.is_empty() {
            project.lay(given.iter().map(|path| (path.clone(), None)).collect());
            let after = others(project);
            project.lay(Trial::new());
            caused.elsewhere = before.difference(&after).map(|(identity, _)| identity.clone()).collect();
        }
        caused
    }

    pub(crate) fn holds(&self, finding: &Finding) -> bool {
        finding.lies_within(&self.paths) || self.elsewhere.contains(&finding.identity())
    }
}
