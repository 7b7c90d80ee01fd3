//! The start tokens at each commit. One analysis follows the commits back, as the server's follows the disk.

use std::sync::Arc;

use super::analyse;
use crate::analysis::Analysis;
use crate::config::Overrides;
use crate::config::layout::Layout;
use crate::files::{Dirty, Store};
use crate::git::{Cursor, Label, Repository, Revision};
use crate::load::{Client, Model};
use crate::text::RelPath;
use crate::tokens::Tokenizer;

#[derive(Default)]
pub(crate) struct Timeline {
    /// The commits that changed the start tokens, oldest first.
    pub(crate) steps: Vec<Step>,
    pub(crate) head: Option<Label>,
    pub(crate) commits_read: usize,
    /// Those that have no figure, since their configuration cannot be used. The newest is first.
    pub(crate) unusable: Vec<Label>,
    pub(crate) end: End,
}

pub(crate) struct Step {
    pub(crate) label: Label,
    pub(crate) figure: Figure,
    /// `None` if the commit before it is unknown.
    pub(crate) tokens_before: Option<usize>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Figure {
    pub(crate) tokens: usize,
    /// `None` while the start folder does not exist.
    pub(crate) basis: Option<(&'static Client, Model, Tokenizer)>,
}

/// Why no older commit was read.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum End {
    #[default]
    FirstCommit,
    Limit,
    Shallow,
}

impl Timeline {
    /// The latest `limit` changes. `progress` hears the number of commits read, after each.
    pub(crate) fn read(
        layout: &Layout,
        overrides: &Overrides,
        limit: usize,
        progress: &mut dyn FnMut(usize),
    ) -> anyhow::Result<Timeline> {
        let layout = layout.in_own_repository();
        // Saving a server's figures is no growth, so every commit gets today's.
        let measurements = analyse(layout.clone(), overrides.clone(), Store::Disk).config.measurements.to_vec();
        let repository = Arc::new(Repository::open(&layout.top)?);
        let mut meter = Meter {
            cursor: Arc::new(Cursor::new(repository.clone())),
            layout,
            overrides: Overrides { start_only: true, measurements, ..overrides.clone() },
            analysis: None,
        };
        let (mut timeline, mut log) = (Timeline::default(), repository.log()?);
        // The oldest commit so far that has the latest figure.
        let mut newer = None;
        while let Some(revision) = log.older()? {
            let commit = revision.commit;
            timeline.head.get_or_insert_with(|| repository.label(commit));
            timeline.commits_read += 1;
            progress(timeline.commits_read);
            let Some(figure) = meter.measure(revision)? else {
                timeline.unusable.push(repository.label(commit));
                continue;
            };
            if let Some((commit, after)) = newer.replace((commit, figure))
                && after.tokens != figure.tokens
            {
                timeline.steps.push(Step {
                    label: repository.label(commit),
                    figure: after,
                    tokens_before: Some(figure.tokens),
                });
            }
            if timeline.steps.len() >= limit {
                (timeline.end, newer) = (End::Limit, None);
                break;
            }
        }
        if log.is_shallow && timeline.end != End::Limit {
            timeline.end = End::Shallow;
        }
        if let Some((commit, figure)) = newer.filter(|(_, figure)| figure.tokens > 0) {
            let tokens_before = (timeline.end == End::FirstCommit).then_some(0);
            timeline.steps.push(Step { label: repository.label(commit), figure, tokens_before });
        }
        timeline.steps.reverse();
        Ok(timeline)
    }
}

/// Measures one commit after another.
struct Meter {
    cursor: Arc<Cursor>,
    layout: Layout,
    overrides: Overrides,
    /// `None` while the start folder does not exist.
    analysis: Option<Analysis>,
}

impl Meter {
    /// `None` if the commit's configuration cannot be used.
    fn measure(&mut self, revision: Revision) -> anyhow::Result<Option<Figure>> {
        let changed = self.cursor.move_to(revision);
        if !changed.is_empty() {
            self.follow(changed);
        }
        let figure = match &self.analysis {
            None => Some(Figure::default()),
            Some(analysis) if !analysis.config.errors.is_empty() => None,
            Some(analysis) => Some(Figure {
                tokens: analysis.session().start_tokens(),
                basis: Some((analysis.client(), analysis.config.model, analysis.session().tokenizer())),
            }),
        };
        self.cursor.require_whole()?;
        Ok(figure)
    }

    fn follow(&mut self, changed: Vec<RelPath>) {
        if !self.cursor.has_folder(&self.layout.start) {
            self.analysis = None;
            return;
        }
        if let Some(analysis) = &mut self.analysis {
            let changes = analysis.files.refresh(changed.into_iter().map(Dirty::Path));
            analysis.update(&changes);
        }
        let analysis = self.analysis.take().unwrap_or_else(|| self.open());
        self.layout.root = self.layout.root_among(&mut analysis.files.reader());
        self.analysis = Some(if analysis.layout == self.layout { analysis } else { self.open() });
    }

    fn open(&self) -> Analysis {
        analyse(self.layout.clone(), self.overrides.clone(), Store::Commit(self.cursor.clone()))
    }
}
