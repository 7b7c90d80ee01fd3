//! What each client gets and which findings are open, kept so that a trial looks only at what it has touched.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::analysis::View;
use crate::config::lint::Severity;
use crate::load::{Artifact, Excerpt, Unit};
use crate::project::{Project, Touched};
use crate::rules::finding::Finding;
use crate::text::RelPath;

/// Of a whole project, or only of the entries and files that a trial has touched.
#[derive(Default)]
pub(super) struct State {
    /// By view, then by entry.
    pub(super) shares: BTreeMap<View, BTreeMap<RelPath, Share>>,
    /// By real path: the open ones, and whether each is more than an info.
    pub(super) findings: BTreeMap<RelPath, Vec<(Arc<Finding>, bool)>>,
}

/// What a client gets from one entry.
#[derive(Clone, Default)]
pub(super) struct Share {
    pub(super) texts: Vec<Excerpt>,
    /// The skill that it lists at start with less than its whole description.
    pub(super) shortened: Option<Box<str>>,
}

impl State {
    pub(super) fn of(project: &Project) -> State {
        let mut state = State::default();
        state.follow(
            project,
            &Touched { files: project.files_with_findings().cloned().collect(), ..Touched::default() },
        );
        state
    }

    /// Takes in a change, and gives what it held in those places before.
    pub(super) fn follow(&mut self, project: &Project, touched: &Touched) -> State {
        let (analysis, mut old) = (&project.analysis, State::default());
        for (view, shares) in &mut self.shares {
            for path in touched.entries.get(view).into_iter().flatten() {
                let new = analysis.inventory(*view).slot(path).map(|slot| Share::of(&slot.unit)).unwrap_or_default();
                let share = shares.insert(path.clone(), new).unwrap_or_default();
                old.shares.entry(*view).or_default().insert(path.clone(), share);
            }
        }
        for view in analysis.observed_views().chain([analysis.session_view()]) {
            let slots = analysis.inventory(view).slots().iter();
            self.shares
                .entry(view)
                .or_insert_with(|| slots.map(|it| (it.entry.path.clone(), Share::of(&it.unit))).collect());
        }
        for real in &touched.files {
            let open = project.findings_on(real).iter().filter(|it| it.is_open());
            let new = open.map(|it| (it.finding.clone(), it.severity > Severity::Info)).collect();
            old.findings.insert(real.clone(), self.findings.insert(real.clone(), new).unwrap_or_default());
        }
        old
    }

    /// Adds the places that it does not have yet.
    pub(super) fn fill_from(&mut self, later: &State) {
        for (view, shares) in &later.shares {
            let known = self.shares.entry(*view).or_default();
            for (path, share) in shares {
                known.entry(path.clone()).or_insert_with(|| share.clone());
            }
        }
        for (real, findings) in &later.findings {
            self.findings.entry(real.clone()).or_insert_with(|| findings.clone());
        }
    }
}

impl Share {
    fn of(unit: &Unit) -> Share {
        let mut listed = unit.artifacts().iter().filter(|it| it.is_listed() && it.is_at_start());
        Share {
            texts: unit.artifacts().iter().flat_map(Artifact::excerpts).cloned().collect(),
            shortened: listed.find(|it| it.is_shortened()).map(|it| it.name.as_str().into()),
        }
    }
}
