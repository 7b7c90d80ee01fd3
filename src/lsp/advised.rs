//! The moves of the files that the editor has asked about. They are costly, so they give way to typing.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::advice::{self, Kind, Move};
use crate::fix::Edit;
use crate::fix::bench::Bench;
use crate::project::Project;
use crate::text::{RelPath, Span};

/// Advice that took longer than this waits for a pause in the typing.
const QUICK: Duration = Duration::from_millis(25);
pub(super) const PAUSE: Duration = Duration::from_millis(1500);
const MOST_FILES: usize = 64;

#[derive(Clone)]
pub(super) struct Advised {
    pub(super) id: String,
    pub(super) kind: Kind,
    pub(super) summary: String,
    /// Before and after.
    pub(super) start_tokens: (usize, usize),
    /// Why it is advised, and what the session no longer sees.
    pub(super) reasons: [String; 2],
    /// `None` for the whole file.
    pub(super) span: Option<Span>,
    /// The line on which `span` starts, by which it is found again after an edit.
    pub(super) first_line: String,
    pub(super) edits: Vec<Edit>,
}

/// By real path.
#[derive(Default)]
pub(super) struct AdviceCache(BTreeMap<RelPath, Entry>);

#[derive(Default)]
struct Entry {
    moves: Vec<Advised>,
    /// Nothing has changed since they were found.
    is_current: bool,
    took: Duration,
}

/// What is known of the user's keys.
#[derive(Clone, Default)]
pub(super) struct Typing {
    /// The changes that have been read from the editor, and that the server has not taken yet.
    waiting: Arc<AtomicUsize>,
    last: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Urgency {
    /// The user waits for the answer.
    Asked,
    /// The editor asks by itself, as it does after most keys.
    Aside,
}

impl AdviceCache {
    pub(super) fn outdate(&mut self) {
        self.0.values_mut().for_each(|entry| entry.is_current = false);
    }

    /// As they were last found. Their spans and edits hold only while they are current.
    pub(super) fn last(&self, real: &RelPath) -> &[Advised] {
        self.0.get(real).map_or(&[], |entry| &entry.moves)
    }

    pub(super) fn current(&self, real: &RelPath) -> &[Advised] {
        self.0.get(real).filter(|entry| entry.is_current).map_or(&[], |entry| &entry.moves)
    }

    /// Says whether the file's moves are current now.
    pub(super) fn update(&mut self, project: &mut Project, real: &RelPath, typing: &Typing, urgency: Urgency) -> bool {
        if self.0.len() >= MOST_FILES && !self.0.contains_key(real) {
            self.0.clear();
        }
        let entry = self.0.entry(real.clone()).or_default();
        let goes_on = || urgency == Urgency::Asked || typing.waiting.load(Ordering::Relaxed) == 0;
        let is_typing = typing.last.is_some_and(|last| last.elapsed() < PAUSE);
        if entry.is_current || !goes_on() || (urgency == Urgency::Aside && is_typing && entry.took > QUICK) {
            return entry.is_current;
        }
        let began = Instant::now();
        let moves = advice::moves_in(&mut Bench::new(project), real, &goes_on);
        entry.took = began.elapsed();
        if goes_on() {
            (entry.moves, entry.is_current) = (moves.into_iter().map(Advised::of).collect(), true);
        }
        entry.is_current
    }
}

impl Advised {
    fn of(Move { id, proposal, summary, effects, alone }: Move) -> Advised {
        Advised {
            id,
            kind: proposal.kind,
            summary: effects.titled(&summary),
            start_tokens: effects.start_tokens,
            span: proposal.span,
            first_line: proposal.file.line_at(proposal.span.map_or(0, |span| span.start)).text().to_owned(),
            edits: alone.edits(),
            reasons: [proposal.evidence, proposal.consequence],
        }
    }
}

impl Typing {
    /// For the thread that reads the editor's messages.
    pub(super) fn hear_change(&self) {
        self.waiting.fetch_add(1, Ordering::Relaxed);
    }

    pub(super) fn take_change(&mut self) {
        self.waiting.fetch_sub(1, Ordering::Relaxed);
        self.last = Some(Instant::now());
    }
}
