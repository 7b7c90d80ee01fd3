//! Where every fix and move is tried before it is offered or written.

use super::Fix;
use super::draft::Draft;
use super::effects::{Effects, State};
use crate::analysis::Analysis;
use crate::project::Project;
use crate::rules::finding::Finding;

/// A project with a draft laid over it. Nothing is written, and the project ends as it began.
pub(crate) struct Bench<'a> {
    project: &'a mut Project,
    draft: Draft,
    /// Of the draft, once a trial has asked for it.
    state: Option<State>,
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
        Bench { project, draft: Draft::default(), state: None }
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
        self.project.lay(self.draft.trial.clone());
        self.state = None;
    }

    pub(crate) fn go_to(&mut self, draft: Draft) {
        self.project.lay(draft.trial.clone());
        (self.draft, self.state) = (draft, None);
    }

    /// What comes of a fix and of whatever `then` adds to it, and the draft that holds both. The bench stays as it is.
    pub(crate) fn try_out(&mut self, fix: &Fix, then: impl FnOnce(&mut Bench<'_>)) -> (Effects, Draft) {
        let (before, earlier) = (self.state.take().unwrap_or_else(|| State::of(self.project)), self.draft.clone());
        self.add(fix);
        then(self);
        let tried = (Effects::between(&before, &State::of(self.project), fix), self.draft.clone());
        self.go_to(earlier);
        self.state = Some(before);
        tried
    }

    /// The fixes that do remove a finding, but for its acceptance.
    pub(crate) fn offers(&mut self, finding: &Finding) -> Vec<Offer> {
        super::built(self.analysis(), finding).into_iter().filter_map(|fix| self.offer(finding, fix)).collect()
    }

    pub(crate) fn offer(&mut self, finding: &Finding, mut fix: Fix) -> Option<Offer> {
        let (effects, _) = self.try_out(&fix, |_| {});
        fix.title = effects.titled(&fix.title);
        let is_safe = super::is_plain(finding) && effects.caveats().is_empty() && !fix.edits_generated_text();
        effects.removes(finding).then_some(Offer { fix, is_safe, start_tokens: Some(effects.start_tokens) })
    }
}

impl Drop for Bench<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.go_to(Draft::default());
        }
    }
}
