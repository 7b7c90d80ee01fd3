//! The commits that changed the start tokens.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Block, Head, Line, Page, Report, words};
use crate::config::layout::Layout;
use crate::git::Label;
use crate::load::{Client, Model};
use crate::project::timeline::{End, Step, Timeline};
use crate::text::{counted, grouped, slashed};
use crate::tokens::Tokenizer;

/// How many changes are kept, unless the user says otherwise.
pub(crate) const USUAL_LIMIT: usize = 200;
const LARGEST: usize = 5;
const SHORT_ID: usize = 10;
/// A shorter history is drawn change by change, and not by time.
const LEAST_SECONDS: f64 = 2.0 * 24.0 * 3600.0;

/// The start tokens at each commit along first parents that changed them. Token figures are estimates.
#[derive(Serialize, JsonSchema)]
pub(crate) struct History {
    #[serde(flatten)]
    head: Head,
    /// Oldest first.
    pub(crate) points: Vec<Point>,
    commits_read: usize,
    /// False if the limit or a shallow clone ended the search before the first commit.
    complete: bool,
    /// What the points leave out, and why.
    pub(crate) notes: Vec<String>,
    #[serde(skip)]
    pub(crate) latest: Option<Label>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Point {
    commit: String,
    /// The committer's, as `2026-03-01`.
    pub(crate) date: String,
    pub(crate) subject: String,
    pub(crate) start_tokens: usize,
    /// Since the commit before. Absent where a shallow clone lacks that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) change: Option<isize>,
    /// By the flags and that commit's configuration, as are the next two. Absent if it lacks the start folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    harness: Option<&'static Client>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<Model>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tokenizer: Option<Tokenizer>,
    #[serde(skip)]
    seconds: i64,
}

impl History {
    pub(crate) fn new(layout: &Layout, timeline: Timeline) -> History {
        let root = slashed(layout.start.to_native(&layout.top));
        History {
            head: Head { schema_version: 1, model: None, root },
            notes: notes(&timeline),
            points: timeline.steps.into_iter().map(Point::new).collect(),
            commits_read: timeline.commits_read,
            complete: timeline.end == End::FirstCommit,
            latest: timeline.head,
        }
    }

    /// The largest first, up or down.
    pub(crate) fn largest_jumps(&self) -> Vec<&Point> {
        let mut jumps: Vec<&Point> = self.points.iter().filter(|point| point.change.is_some()).collect();
        jumps.sort_by_key(|point| Reverse(point.change.map(isize::unsigned_abs)));
        jumps.truncate(LARGEST);
        jumps
    }

    /// Where each point lies between the first one, at 0, and `HEAD`, at 1; and its tokens.
    pub(crate) fn curve(&self) -> Vec<(f64, usize)> {
        let (Some(first), Some(latest)) = (self.points.first(), &self.latest) else { return Vec::new() };
        let span = latest.seconds as f64 - first.seconds as f64;
        let mut reached = 0.0;
        let placed = self.points.iter().enumerate().map(|(index, point)| {
            let at = if span < LEAST_SECONDS {
                index as f64 / self.points.len() as f64
            } else {
                (point.seconds as f64 - first.seconds as f64) / span
            };
            // A commit can be dated before its parent.
            reached = at.clamp(reached, 1.0);
            (reached, point.start_tokens)
        });
        placed.collect()
    }

    pub(crate) fn summary(&self) -> String {
        let read = format!("{} commit{}", grouped(self.commits_read), if self.commits_read == 1 { "" } else { "s" });
        match &self.points[..] {
            [] if self.commits_read == 0 => "The branch has no commit yet.".into(),
            [] => format!("No start text in {read}."),
            [only] => format!("{} since {}, in {read}.", words::tokens(only.start_tokens), only.date),
            [first, .., last] => format!(
                "From {} on {} to {} on {}: {} in {read}.",
                words::tokens(first.start_tokens),
                first.date,
                words::tokens(last.start_tokens),
                last.date,
                counted(self.points.len(), "change")
            ),
        }
    }
}

impl Point {
    fn new(Step { label, figure, tokens_before }: Step) -> Point {
        Point {
            commit: label.id,
            date: label.date,
            subject: label.subject,
            start_tokens: figure.tokens,
            change: tokens_before.map(|before| figure.tokens.cast_signed() - before.cast_signed()),
            harness: figure.basis.map(|(client, ..)| client),
            model: figure.basis.map(|(_, model, _)| model),
            tokenizer: figure.basis.map(|(.., tokenizer)| tokenizer),
            seconds: label.seconds,
        }
    }

    pub(crate) fn short_id(&self) -> &str {
        short(&self.commit)
    }

    /// `+1,200`.
    pub(crate) fn change_in_words(&self) -> String {
        match self.change {
            Some(change) => format!("{}{}", if change < 0 { '-' } else { '+' }, grouped(change.unsigned_abs())),
            None => "?".into(),
        }
    }
}

pub(crate) fn short(id: &str) -> &str {
    id.get(..SHORT_ID).unwrap_or(id)
}

fn notes(timeline: &Timeline) -> Vec<String> {
    let mut notes = Vec::new();
    match timeline.end {
        End::FirstCommit => {}
        End::Limit => notes.push("Older commits were not read. `exposure history --limit 0` reads them all.".into()),
        End::Shallow => notes.push(
            "This clone is shallow, so the history starts where the clone does. `git fetch --unshallow` gets the rest."
                .into(),
        ),
    }
    if let Some(latest) = timeline.unusable.first() {
        let (commits, id) = (counted(timeline.unusable.len(), "commit"), short(&latest.id));
        notes.push(format!("Left out for a configuration that cannot be used: {commits}, the latest {id}."));
    }
    let mut bases: Vec<_> = timeline.steps.iter().filter_map(|step| Some((step.figure.basis?, &step.label))).collect();
    bases.dedup_by_key(|(basis, _)| *basis);
    for ((client, model, tokenizer), label) in bases.into_iter().skip(1) {
        let basis = format!("{}, model {model}, {}", client.title, tokenizer.in_words());
        notes.push(format!("From {} on, the configuration measures otherwise: {basis}.", short(&label.id)));
    }
    notes
}

impl Report for History {
    fn write(&self, page: &mut Page) {
        // The table is first, so that a terminal ends on the chart.
        if !self.points.is_empty() {
            let rows = self.points.iter().map(|it| {
                let tokens = format!("~{}", grouped(it.start_tokens));
                [it.date.clone(), it.short_id().into(), tokens, it.change_in_words(), it.subject.clone()]
            });
            page.table(["DATE", "COMMIT", "TOKENS", "CHANGE", "SUBJECT"], rows);
            page.push(Block::Gap);
        }
        page.heading(self.summary());
        if let ([first, _, ..], Some(latest)) = (&self.points[..], &self.latest) {
            page.push(Block::Chart { curve: self.curve(), ends: [first.date.clone(), latest.date.clone()] });
            let jumps = self.largest_jumps();
            let width = jumps.iter().map(|it| it.change_in_words().len()).max().unwrap_or(0);
            let lines = jumps.iter().map(|it| {
                Line::from(format!("{:>width$}  {}  {}  {}", it.change_in_words(), it.date, it.short_id(), it.subject))
            });
            page.list("largest jumps:", lines);
        }
        self.notes.iter().for_each(|note| page.line(note));
        if let Some(Point { harness: Some(client), model: Some(model), tokenizer: Some(tokenizer), .. }) =
            self.points.last()
        {
            let (client, tokenizer) = (client.label(), tokenizer.in_words());
            page.note(format!("{client}, model {model}; token figures are estimates ({tokenizer})"));
        }
    }
}
