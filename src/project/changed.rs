//! Which findings a changed-only run keeps.

use std::collections::BTreeSet;

use crate::analysis::Analysis;
use crate::clients::claude::settings::{LOCAL, MARKETPLACE, SHARED};
use crate::load::{Artifact, Harness};
use crate::rules::finding::Finding;
use crate::text::RelPath;

pub(crate) struct ChangedFiles<'a> {
    analysis: &'a Analysis,
    paths: &'a BTreeSet<RelPath>,
    /// The configuration, the areas file, the settings or the marketplace changed.
    shapes_session: bool,
    touches_start: bool,
}

impl<'a> ChangedFiles<'a> {
    pub(crate) fn new(analysis: &'a Analysis, paths: &'a BTreeSet<RelPath>) -> ChangedFiles<'a> {
        let settings = [SHARED, LOCAL, MARKETPLACE, ".codex/config.toml"].map(|name| analysis.layout.start.join(name));
        let configuration = analysis.config.files().flat_map(|file| [&file.path, &file.real]);
        let shapes_session = configuration.chain(&settings).any(|path| paths.contains(path));
        let inventories = [analysis.session(), analysis.claude(), analysis.observed(Harness::Claude)];
        let touches_start = inventories.iter().flat_map(|inventory| inventory.slots()).any(|slot| {
            let artifacts = slot.unit.artifacts().iter().filter(|artifact| artifact.phase.is_start());
            let mut files = artifacts.flat_map(Artifact::files);
            files.any(|file| paths.contains(&file.path) || paths.contains(&file.real))
        });
        ChangedFiles { analysis, paths, shapes_session, touches_start }
    }

    pub(crate) fn keeps(&self, finding: &Finding) -> bool {
        let file = &finding.place.file;
        let mut involved = [&file.path, &file.real].into_iter().chain(&finding.depends_on);
        // A changed link to a folder changes all that is found through it.
        if involved.any(|path| path.lineage().any(|step| self.paths.contains(step))) {
            return true;
        }
        match finding.rule.code {
            "AR9W3" | "AR964" | "EX402" => self.shapes_session || self.touches_start,
            "AR9I0" => self.shapes_session,
            "AR306" => false,
            // These break when another file is moved or deleted.
            "EX103" | "EX202" | "EX301" | "EX303" | "EX304" | "EX305" => self.shapes_session || self.has_deletion(),
            _ => self.shapes_session || self.changes_an_importer(finding),
        }
    }

    fn has_deletion(&self) -> bool {
        let mut reader = self.analysis.files.reader();
        self.paths.iter().any(|path| !reader.exists(path))
    }

    /// A leak is reported under its first importer, but any importer's chain makes it news.
    fn changes_an_importer(&self, finding: &Finding) -> bool {
        let slots = self.analysis.session().readers_of(finding.path());
        let artifacts =
            slots.iter().flat_map(|slot| slot.unit.artifacts()).filter(|artifact| artifact.phase.is_start());
        let imports = artifacts
            .flat_map(|artifact| &artifact.imports)
            .filter(|import| import.excerpt.file.path == *finding.path());
        finding.leak.is_some()
            && imports.flat_map(|import| &import.chain).any(|directive| self.paths.contains(directive.path()))
    }
}
