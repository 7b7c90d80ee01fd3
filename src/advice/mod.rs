//! Finds the moves that cut a session's start, and prices each by trying it. Nothing here writes.
//!
//! Each kind of move is one file. It proposes a [`Step`], which can be made again on top of other moves.

mod duplicate;
mod gate;
mod locality;
mod manual;
mod pointer;
mod reference;
mod repair;
mod scope;
mod section;

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;
use sha2::{Digest, Sha256};
use strum::Display;

use self::scope::Scopes;
use crate::analysis::Analysis;
use crate::analysis::inventory::Slot;
use crate::files::File;
use crate::fix::bench::Bench;
use crate::fix::draft::Draft;
use crate::fix::effects::Effects;
use crate::fix::{self, Fix};
use crate::load::Artifact;
use crate::project::Project;
use crate::text::{RelPath, Span};

/// Each trial loads and checks anew, so only the heaviest proposals are tried.
pub(crate) const MOST_TRIED: usize = 200;

/// A move that saves fewer tokens is not worth a review.
const LEAST_SAVING: usize = 15;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schemars(rename = "MoveKind")]
pub(crate) enum Kind {
    /// A rule, skill or section loads only with one folder.
    Scope,
    /// A rule loads only with files of one type.
    FileType,
    /// A rule becomes a document that the texts which name it point to.
    Reference,
    /// An import becomes a pointer.
    Pointer,
    /// A skill waits until a user runs it.
    Manual,
    /// The fix of a finding.
    Repair,
    /// Of two equal passages, one goes.
    Duplicate,
}

/// What a move is about, before it is tried.
pub(crate) struct Proposal {
    pub(crate) kind: Kind,
    pub(crate) file: File,
    /// `None` for the whole file.
    pub(crate) span: Option<Span>,
    /// Tells it from the other moves of its kind and file, however the lines shift.
    key: String,
    pub(crate) evidence: String,
    /// What the session no longer sees, and when that comes back.
    pub(crate) consequence: String,
    pub(crate) opening: Option<Opening>,
    is_plain: bool,
    /// A rough price, in bytes.
    weight: usize,
    step: Box<dyn Step>,
}

/// The files whose reading brings a text back.
pub(crate) struct Opening {
    pub(crate) folder: Option<RelPath>,
    pub(crate) owner: Option<String>,
    /// Of the project's files, from 0 to 1.
    pub(crate) share: f64,
}

trait Step {
    /// The ways to make it in the project as it is now, the best first.
    fn fixes(&self, project: &Project) -> Vec<Fix>;

    /// Adds what must go with it, once it is on the bench.
    fn follow_up(&self, _: &mut Bench<'_>) {}

    /// Whether a client that no longer loads the text is still told where it is.
    fn leaves_pointer(&self, _: &Fix) -> bool {
        false
    }
}

/// A proposal that held when it was tried alone.
pub(crate) struct Move {
    pub(crate) id: String,
    pub(crate) proposal: Proposal,
    pub(crate) summary: String,
    pub(crate) effects: Effects,
    /// The repository with this move and no other.
    pub(crate) alone: Draft,
}

impl Proposal {
    fn new(kind: Kind, file: &File, weight: usize, step: impl Step + 'static) -> Proposal {
        Proposal {
            kind,
            file: file.clone(),
            span: None,
            key: String::new(),
            evidence: String::new(),
            consequence: String::new(),
            opening: None,
            is_plain: false,
            weight,
            step: Box::new(step),
        }
    }

    fn id(&self, analysis: &Analysis) -> String {
        let path = self.file.real.relative_to(&analysis.layout.root);
        hex::encode(&Sha256::digest(format!("{}\0{path}\0{}", self.kind, self.key))[..4])
    }

    /// Adds the first way that brings no warning and takes nothing from a client; else the first that at least points
    /// there. With none, the bench stays as it is.
    fn try_on(&self, bench: &mut Bench<'_>) -> Option<(String, Effects)> {
        let (earlier, mut second_best) = (bench.draft().clone(), None);
        for fix in self.step.fixes(bench.project()) {
            let effects = bench.try_on(&fix, |bench| self.step.follow_up(bench));
            let is_sound = effects.warnings.is_empty() && effects.start_tokens.1 <= effects.start_tokens.0;
            if is_sound && effects.losers.is_empty() {
                return Some((fix.title, effects));
            }
            if is_sound && self.step.leaves_pointer(&fix) {
                second_best.get_or_insert((fix.title, effects, bench.draft().clone()));
            }
            bench.go_to(earlier.clone());
        }
        let (title, effects, draft) = second_best?;
        bench.go_to(draft);
        Some((title, effects))
    }
}

impl Move {
    pub(crate) fn saves(&self) -> usize {
        self.effects.start_tokens.0 - self.effects.start_tokens.1
    }

    pub(crate) fn is_safe(&self) -> bool {
        self.proposal.is_plain && self.effects.losers.is_empty()
    }

    /// Makes it on top of what the bench holds. It fails if an earlier move has taken its ground.
    pub(crate) fn add_to(&self, bench: &mut Bench<'_>) -> bool {
        self.proposal.try_on(bench).is_some()
    }

    /// A gate that most files open saves only for the rest of the work.
    fn worth(&self) -> f64 {
        let share = self.proposal.opening.as_ref().map_or(0.0, |opening| opening.share);
        self.saves() as f64 * if share > 0.5 { 1.0 - share } else { 1.0 }
    }
}

/// The best first, and none that was declined. The bench stays as it is.
pub(crate) fn moves(bench: &mut Bench<'_>) -> Vec<Move> {
    moves_among(bench, MOST_TRIED)
}

/// Those that come of the heaviest few proposals.
pub(crate) fn moves_among(bench: &mut Bench<'_>, most_tried: usize) -> Vec<Move> {
    tried(bench, proposals(bench, None), most_tried, &|| true)
}

/// The moves of one file, for an editor. It gives up as soon as `goes_on` says so.
pub(crate) fn moves_in(bench: &mut Bench<'_>, real: &RelPath, goes_on: &dyn Fn() -> bool) -> Vec<Move> {
    let readers = bench.analysis().session().readers_of(real);
    if !readers.iter().flat_map(|slot| slot.unit.artifacts()).any(Artifact::is_at_start) {
        return Vec::new();
    }
    let mut proposals = proposals(bench, Some(real));
    proposals.retain(|proposal| proposal.file.real == *real);
    tried(bench, proposals, MOST_TRIED, goes_on)
}

fn tried(
    bench: &mut Bench<'_>,
    mut proposals: Vec<Proposal>,
    most_tried: usize,
    goes_on: &dyn Fn() -> bool,
) -> Vec<Move> {
    proposals.retain(|proposal| !bench.analysis().config.declined.contains(&proposal.id(bench.analysis())));
    proposals.sort_by_key(|proposal| Reverse(proposal.weight));
    let (earlier, mut moves) = (bench.draft().clone(), Vec::<Move>::new());
    for proposal in proposals.into_iter().take(most_tried).take_while(|_| goes_on()) {
        // A whole file can go only one way.
        let is_taken = |it: &Move| it.proposal.span.is_none() && it.proposal.file.real == proposal.file.real;
        if proposal.span.is_none() && moves.iter().any(is_taken) {
            continue;
        }
        let Some((summary, effects)) = proposal.try_on(bench) else { continue };
        let alone = bench.draft().clone();
        bench.go_to(earlier.clone());
        let found = Move { id: proposal.id(bench.analysis()), proposal, summary, effects, alone };
        let least = if found.proposal.is_plain { 1 } else { LEAST_SAVING };
        if found.saves() >= least || !found.effects.restored.is_empty() {
            moves.push(found);
        }
    }
    moves.sort_by(|a, b| b.worth().total_cmp(&a.worth()));
    moves
}

/// Of two for one file, the surer comes first. With `focus`, those of other files may be missing.
fn proposals(bench: &Bench<'_>, focus: Option<&RelPath>) -> Vec<Proposal> {
    let mut all = repair::propose(bench);
    let analysis = bench.analysis();
    let scopes = Scopes::new(analysis);
    all.extend(manual::propose(analysis, focus));
    all.extend(gate::propose(analysis, &scopes, focus));
    all.extend(reference::propose(analysis, focus));
    all.extend(section::propose(analysis, &scopes, focus));
    all.extend(pointer::propose(analysis, focus));
    all.extend(duplicate::propose(analysis));
    all
}

/// What the measured session starts with and a move may edit, each with its whole file.
fn at_start<'a>(
    analysis: &'a Analysis,
    focus: Option<&RelPath>,
) -> impl Iterator<Item = (&'a Slot, &'a Artifact, File)> + use<'a> {
    let slots =
        focus.map_or_else(|| analysis.session().slots().iter().collect(), |it| analysis.session().readers_of(it));
    let own = slots.into_iter().filter(|slot| slot.entry.plugin.is_none() && !slot.entry.is_users());
    own.filter_map(|slot| {
        let artifact = slot.unit.artifacts().first().filter(|it| it.is_at_start() && *it.path() == slot.entry.path)?;
        Some((slot, artifact, editable(analysis, artifact.path())?))
    })
}

/// `None` for a file that another tool writes, or that lies above the project.
fn editable(analysis: &Analysis, path: &RelPath) -> Option<File> {
    let file = analysis.files.reader().open(path).filter(|file| file.real.is_within(&analysis.layout.root))?;
    (!file.forbids_edits() && !analysis.config.is_generated(&file)).then_some(file)
}

/// The one way to make a move, if it is sound.
fn only(analysis: &Analysis, file: &File, fix: Option<Fix>) -> Vec<Fix> {
    fix.and_then(|fix| fix::completed(analysis, fix, file)).into_iter().collect()
}

/// Whether a text has one of these words, given in lower case.
fn has_word(text: &str, words: &[&str]) -> bool {
    text.split(|char: char| !char.is_alphanumeric()).any(|word| words.iter().any(|it| word.eq_ignore_ascii_case(it)))
}

/// Whether a name or title is about something that no file opens, and that a session must know beforehand.
fn is_about_safety(title: &str) -> bool {
    has_word(title, &["safety", "security", "secrets", "guardrails", "constitution", "policy", "critical"])
}
