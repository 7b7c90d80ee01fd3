//! Where every fix and move is tried before it is offered or written.

use super::Fix;
use super::draft::Draft;
use super::effects::{Before, Effects};
use super::state::State;
use crate::analysis::Analysis;
use crate::project::Project;
use crate::rules::finding::Finding;

/// A project with a draft laid over it. Nothing is written, and the project ends as it began.
pub(crate) struct Bench<'a> {
    project: &'a mut Project,
    draft: Draft,
    /// Of the draft, once a trial has asked for it.
    state: Option<State>,
    /// The trials under way, each inside the one before it.
    trials: Vec<Before>,
}

/// A fix that was tried.
#[derive(Clone)]
pub(crate) struct Offer {
    /// Its title says what it takes from a client, and what new warning it brings.
    pub(crate) fix: Fix,
    /// The author's intent is plain, no file moves, no other tool wrote it, no client loses text, and no warning comes.
    pub(crate) is_safe: bool,
    /// Before and after. `None` if it was only named, and not tried.
    pub(crate) start_tokens: Option<(usize, usize)>,
}

impl Offer {
    pub(crate) fn untried(fix: Fix) -> Offer {
        Offer { fix, is_safe: false, start_tokens: None }
    }
}

impl<'a> Bench<'a> {
    pub(crate) fn new(project: &'a mut Project) -> Bench<'a> {
        Bench { project, draft: Draft::default(), state: None, trials: Vec::new() }
    }

    pub(crate) fn project(&self) -> &Project {
        self.project
    }

    pub(crate) fn analysis(&self) -> &Analysis {
        &self.project.analysis
    }

    pub(crate) fn draft(&self) -> &Draft {
        &self.draft
    }

    pub(crate) fn add(&mut self, fix: &Fix) {
        self.draft.add(fix, &self.project.analysis.files);
        self.lay();
    }

    pub(crate) fn go_to(&mut self, draft: Draft) {
        self.draft = draft;
        self.lay();
    }

    fn lay(&mut self) {
        let touched = self.project.lay(self.draft.trial.clone());
        if let Some(state) = &mut self.state {
            let old = state.follow(self.project, &touched);
            self.trials.iter_mut().for_each(|before| before.touched.fill_from(&old));
        }
    }

    /// Adds a fix and whatever `then` adds to it, and says what came of that.
    pub(crate) fn try_on(&mut self, fix: &Fix, then: impl FnOnce(&mut Bench<'_>)) -> Effects {
        self.state.get_or_insert_with(|| State::of(self.project));
        self.trials.push(Before::new(&self.project.analysis));
        self.add(fix);
        then(self);
        let tried = self.trials.pop().zip(self.state.as_ref());
        tried.map(|(before, now)| Effects::since(&before, now, &self.project.analysis, fix)).unwrap_or_default()
    }

    /// What would come of a fix. The bench stays as it is.
    fn try_out(&mut self, fix: &Fix) -> Effects {
        let earlier = self.draft.clone();
        let effects = self.try_on(fix, |_| {});
        self.go_to(earlier);
        effects
    }

    /// The fixes that do remove a finding, but for its acceptance.
    pub(crate) fn offers(&mut self, finding: &Finding) -> Vec<Offer> {
        super::built(self.analysis(), finding).into_iter().filter_map(|fix| self.offer(finding, fix)).collect()
    }

    pub(crate) fn offer(&mut self, finding: &Finding, mut fix: Fix) -> Option<Offer> {
        let is_generated = fix.edits_generated_text(self.analysis());
        let effects = self.try_out(&fix);
        fix.title = effects.titled(&fix.title);
        let is_safe = super::is_plain(finding) && effects.caveats().is_empty() && !is_generated;
        effects.removes(finding).then_some(Offer { fix, is_safe, start_tokens: Some(effects.start_tokens) })
    }
}

impl Drop for Bench<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.state = None;
            self.go_to(Draft::default());
        }
    }
}
