//! Which findings a changed-only run keeps, and which ones a project has that an earlier state lacks.

use std::collections::{BTreeMap, BTreeSet};

use super::{Project, Reported};
use crate::analysis::inventory::Inventory;
use crate::files::{Changes, File};
use crate::load::Artifact;
use crate::rules::finding::{Finding, Reach};
use crate::text::RelPath;

/// The findings that some changed paths have to do with.
pub(crate) struct Changed<'a> {
    project: &'a Project,
    paths: &'a BTreeSet<RelPath>,
    /// The configuration, or what a loader reads for the whole session.
    shapes_session: bool,
    touches_start: bool,
}

impl<'a> Changed<'a> {
    pub(crate) fn new(project: &'a Project, paths: &'a BTreeSet<RelPath>) -> Changed<'a> {
        let analysis = &project.analysis;
        let inventories = || analysis.observed().chain([analysis.session(), analysis.of_default()]);
        let is_changed = |file: &File| paths.contains(&file.path) || paths.contains(&file.real);
        let changes = Changes { paths: paths.clone(), ..Changes::default() };
        Changed {
            project,
            paths,
            shapes_session: analysis.config.files().any(is_changed)
                || inventories().any(|inventory| inventory.shaping_reads().are_touched_by(&changes)),
            touches_start: inventories().flat_map(Inventory::at_start).flat_map(Artifact::files).any(is_changed),
        }
    }

    /// What ai-rulez keeps, and whatever else `base` lacks. That is opened only if it could matter.
    pub(crate) fn kept(&self, base: impl FnOnce() -> anyhow::Result<Project>) -> anyhow::Result<Vec<&'a Reported>> {
        let (mut kept, others): (Vec<_>, Vec<_>) =
            self.project.findings().into_iter().partition(|it| self.involves(&it.finding));
        if others.iter().any(|reported| reported.is_open()) {
            let news = self.project.findings_beyond(&base()?);
            kept.extend(news.into_iter().filter(|reported| !self.involves(&reported.finding)));
        }
        Ok(kept)
    }

    fn involves(&self, finding: &Finding) -> bool {
        finding.lies_within(self.paths)
            // That analyzer reads each file by itself.
            || (self.shapes_session && finding.rule.analyzer != "references")
            || (self.touches_start && matches!(finding.reach, Reach::Start | Reach::Project))
|| (finding.leak.is_some() && self.changes_an_importer(finding.path()))
    }

    /// A leak is reported under its first importer, but any importer's chain makes it news.
    fn changes_an_importer(&self, path: &RelPath) -> bool {
        let slots = self.project.analysis.session().readers_of(path);
        let artifacts = slots.iter().flat_map(|slot| slot.unit.artifacts()).filter(|artifact| artifact.is_at_start());
        let imports =
            artifacts.flat_map(|artifact| &artifact.imports).filter(|import| import.excerpt.file.path == *path);
        imports.flat_map(|import| &import.chain).any(|directive| self.paths.contains(directive.path()))
    }
}

impl Project {
    /// The open findings that `earlier` lacks. One is the same while its rule, file and subject are, on any line.
    pub(crate) fn findings_beyond(&self, earlier: &Project) -> Vec<&Reported> {
        fn key(Reported { finding, .. }: &Reported) -> (&str, &RelPath, &str) {
            (finding.rule.code, finding.path(), &finding.subject)
        }
        let mut known: BTreeMap<_, usize> = BTreeMap::new();
        for reported in earlier.findings().into_iter().filter(|reported| reported.is_open()) {
            *known.entry(key(reported)).or_default() += 1;
        }
        let mut news = Vec::new();
        for reported in self.findings().into_iter().filter(|reported| reported.is_open()) {
            match known.get_mut(&key(reported)) {
                Some(count @ 1..) => *count -= 1,
                _ => news.push(reported),
            }
        }
        news
    }
}
