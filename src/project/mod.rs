//! A repository with its findings, kept current. The command line opens one and prints it; the server keeps it.

pub(crate) mod caused;
pub(crate) mod changed;
mod checks;
mod counts;
mod fingerprint;
mod judge;
mod merge;
pub(crate) mod preview;
mod stale;
pub(crate) mod timeline;

use std::collections::{BTreeMap, BTreeSet};

use self::checks::Checks;
use crate::analysis::collisions::Collisions;
use crate::analysis::inventory::Delta;
use crate::analysis::{Analysis, Update, View};
use crate::clients;
use crate::config::Overrides;
use crate::config::layout::Layout;
use crate::files::{Changes, Dirty, Store, Trial};
use crate::rules::finding::Finding;
use crate::rules::{Rule, SHOWN_COLLISIONS};
use crate::text::RelPath;

pub(crate) use self::counts::accepted_path;
pub(crate) use self::fingerprint::fingerprints;
pub(crate) use self::judge::{Acceptance, Reported};

/// How many of the best collisions are kept, so that an edit seldom needs a new ranking.
const KEPT_COLLISIONS: usize = 256;

pub(crate) struct Project {
    pub(crate) analysis: Analysis,
    checks: Checks,
    /// By the real path of the file that they sit on.
    reported: BTreeMap<RelPath, Vec<Reported>>,
    /// How many findings each acceptance covers: those of `[lint]`, then those of the areas file.
    uses: Vec<usize>,
    stale: BTreeSet<usize>,
}

/// What a change has reached.
#[derive(Default)]
pub(crate) struct Touched {
    /// The real paths whose findings may have changed.
    pub(crate) files: BTreeSet<RelPath>,
    /// The entries that were loaded anew, or are gone.
    pub(crate) entries: BTreeMap<View, BTreeSet<RelPath>>,
}

/// Reads the configuration, and nothing else until it is asked for.
pub(crate) fn analyse(layout: Layout, overrides: Overrides, store: Store) -> Analysis {
    Analysis::new(layout, overrides, store, crate::rules::names())
}

impl Project {
    /// Runs every rule.
    pub(crate) fn new(analysis: Analysis) -> Project {
        analysis.load_all(analysis.observed_views().chain([analysis.session_view()]));
        let mut project = Project {
            analysis,
            checks: Checks::default(),
            reported: BTreeMap::new(),
            uses: Vec::new(),
            stale: BTreeSet::new(),
        };
        project
            .check(&Changes { everything: true, ..Changes::default() }, &Update { config: true, ..Update::default() });
        project
    }

    /// Looks at the disk again. Like [`Project::set_buffer`], it gives the real paths whose findings may have
    /// changed, or `None` if nothing at all did.
    pub(crate) fn refresh(&mut self, dirty: impl IntoIterator<Item = Dirty>) -> Option<BTreeSet<RelPath>> {
        let changes = self.analysis.files.refresh(dirty);
        self.apply(&changes).map(|touched| touched.files)
    }

    /// Replaces a file with an editor's text, or with `None` goes back to the disk.
    pub(crate) fn set_buffer(&mut self, path: &RelPath, text: Option<String>) -> Option<BTreeSet<RelPath>> {
        let changes = self.analysis.files.set_buffer(path, text);
        self.apply(&changes).map(|touched| touched.files)
    }

    /// Replaces the edit that is being tried. An empty one lifts it.
    pub(crate) fn lay(&mut self, trial: Trial) -> Touched {
        let changes = self.analysis.files.set_trial(trial);
        self.apply(&changes).unwrap_or_default()
    }

    /// Every finding that is not ignored, by file, line and code.
    pub(crate) fn findings(&self) -> Vec<&Reported> {
        let mut findings: Vec<&Reported> = self.reported.values().flatten().collect();
        findings.sort_by_cached_key(|reported| {
            (self.analysis.show(reported.finding.path()), reported.finding.line, reported.finding.rule.code)
        });
        findings
    }

    /// The findings on a file, under any of its names.
    pub(crate) fn findings_on(&self, real: &RelPath) -> &[Reported] {
        self.reported.get(real).map_or(&[], Vec::as_slice)
    }

    /// One for each stale acceptance, whether or not its rule is on.
    pub(crate) fn stale_acceptances(&self) -> impl Iterator<Item = &Finding> {
        self.checks.found_last()
    }

    pub(crate) fn files_with_findings(&self) -> impl Iterator<Item = &RelPath> {
        self.reported.keys()
    }

    fn apply(&mut self, changes: &Changes) -> Option<Touched> {
        if changes.paths.is_empty() && !changes.structure {
            return None;
        }
        let update = self.analysis.update(changes);
        let mut touched = self.check(changes, &update);
        // A finding on a generated file points to its source.
        if let Some(Delta { entries: sources, .. }) =
            update.deltas.get(&View::Sources).filter(|it| !it.entries.is_empty())
        {
            let generated = self.reported.iter().filter(|(_, reported)| {
                let mut files = reported.iter().map(|it| &it.finding.place.file);
                files.any(|file| preview::is_among(&file.path, sources) && self.analysis.config.is_generated(file))
            });
            touched.extend(generated.map(|(real, _)| real.clone()));
        }
        let is_news =
            update.config || !touched.is_empty() || update.deltas.values().any(|delta| !delta.entries.is_empty());
        let entries = update.deltas.into_iter().map(|(view, delta)| (view, delta.entries)).collect();
        is_news.then_some(Touched { files: touched, entries })
    }

    fn check(&mut self, changes: &Changes, update: &Update) -> BTreeSet<RelPath> {
        self.rank_collisions(update);
        let mut touched = self.checks.run(&self.analysis, changes, update);
        if update.config {
            self.judge_all(&mut touched);
        } else {
            self.judge(&mut touched);
        }

        let stale = stale::stale(&self.analysis, (0..self.uses.len()).filter(|index| self.uses[*index] == 0));
        if update.config || stale != self.stale {
            let mut files = self.checks.run_last(&self.analysis, &stale);
            self.judge(&mut files);
            self.stale = stale;
            touched.extend(files);
        }
        touched
    }

    /// Under a new configuration. Adds the files whose findings no longer read the same.
    fn judge_all(&mut self, touched: &mut BTreeSet<RelPath>) {
        let (old, config) = (std::mem::take(&mut self.reported), &self.analysis.config);
        self.uses = vec![0; config.lint.accepts.entries.len() + config.map.as_ref().map_or(0, |map| map.accepts.len())];
        self.judge(&mut self.checks.files().cloned().collect());
        let is_same = |real: &RelPath| {
            let (Some(old), Some(new)) = (old.get(real), self.reported.get(real)) else { return false };
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| new.reads_as(old, &self.analysis.config))
        };
        touched.extend(old.keys().chain(self.reported.keys()).filter(|real| !is_same(real)).cloned());
    }

    /// Adds the files whose findings gain or lose an acceptance because its count is shared with one of `files`.
    fn judge(&mut self, files: &mut BTreeSet<RelPath>) {
        let mut has_shares = false;
        for real in &*files {
            let old = self.reported.remove(real).unwrap_or_default();
            let mut new = judge::judge(&self.analysis, &self.checks.findings_on(real));
            new.shrink_to_fit();
            old.iter().flat_map(|it| &it.uses).for_each(|index| self.uses[*index] -= 1);
            new.iter().flat_map(|it| &it.uses).for_each(|index| self.uses[*index] += 1);
            has_shares |= old.iter().chain(&new).any(|it| it.share.is_some());
            if !new.is_empty() {
                self.reported.insert(real.clone(), new);
            }
        }
        if has_shares {
            let changed = counts::share_out(&self.analysis, self.reported.values_mut().flatten());
            files.extend(changed.iter().map(|it| it.finding.place.file.real.clone()));
        }
    }

    fn rank_collisions(&mut self, update: &Update) {
        let analysis = &mut self.analysis;
        let old = analysis.collisions.take();
        let config = &analysis.config;
        if config.map.is_none() || Rule::named("AR9W2").and_then(|rule| rule.severity(config)).is_none() {
            return;
        }
        let min_score = analysis.min_score();
        let (inventory, unchanged) = (analysis.of_default(), Delta::default());
        let delta = update.deltas.get(&View::new(config.model, clients::DEFAULT)).unwrap_or(&unchanged);
        let is_same = |old: &Collisions| {
            old.min_score.total_cmp(&min_score).is_eq() && !delta.reordered && self.checks.model() == Some(config.model)
        };
        let kept = old.filter(is_same);
        let positions: Vec<usize> = match kept {
            Some(_) if !update.config => delta.entries.iter().filter_map(|path| inventory.position(path)).collect(),
            _ => (0..inventory.slots().len()).collect(),
        };
        let mut collisions = kept.unwrap_or_else(|| Collisions::new(min_score, SHOWN_COLLISIONS, KEPT_COLLISIONS));
        analysis.rank(&mut collisions, inventory, &positions);
        analysis.collisions = Some(collisions);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::config::layout::Fallback;

    #[test]
    fn a_keystroke_reads_no_file_and_parses_only_its_buffer() {
        let example = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/acme");
        let mut project =
            Project::new(analyse(Layout::around(&example, Fallback::Here), Overrides::default(), Store::Disk));
        let files =
            |project: &Project| project.analysis.session().artifacts().map(|it| it.file().clone()).collect::<Vec<_>>();
        for name in ["CLAUDE.md", ".claude/skills/whats-new/SKILL.md", ".claude/rules/payments.md", "areas.toml"] {
            let (path, text) =
                (project.analysis.layout.root.join(name), std::fs::read_to_string(example.join(name)).unwrap());
            project.set_buffer(&path, Some(text.clone()));
            let (reads, before) = (project.analysis.files.disk_reads(), files(&project));

            assert!(project.set_buffer(&path, Some(text + "\n# chargeback\n")).is_some());
            assert_eq!(project.analysis.files.disk_reads(), reads, "{name}");
            for (old, new) in before.iter().zip(files(&project)) {
                assert_eq!(Arc::ptr_eq(&old.doc, &new.doc), new.path != path, "{} after {name}", new.path);
            }
        }
    }
}
