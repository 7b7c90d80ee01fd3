//! The moves that cut the start, each with its price.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Block, Head, Item, Line, Page, Report, words};
use crate::advice::{Kind, Move};
use crate::analysis::Analysis;
use crate::fix::bench::Bench;
use crate::fix::draft::Draft;
use crate::load::{Client, When};
use crate::text::{counted, grouped, series};
use crate::tokens::Tokenizer;

/// How many moves the start report names.
const BEST: usize = 3;

/// The largest saving first, but a gate that most files open counts only for the rest of them.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Advice {
    #[serde(flatten)]
    head: Head,
    harness: &'static Client,
    tokenizer: Tokenizer,
    start_tokens: usize,
    /// With all moves applied.
    pub(crate) start_tokens_after: usize,
    pub(crate) moves: Vec<Row>,
    #[serde(skip)]
    footer: String,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Move")]
pub(crate) struct Row {
    /// It stays the same while the text keeps its file and its heading.
    pub(crate) id: String,
    kind: Kind,
    pub(crate) path: String,
    /// 0 for a whole file, as is `last_line`.
    pub(crate) first_line: usize,
    last_line: usize,
    /// For `scope`, the folder with which the text loads.
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<String>,
    /// That folder's owner in the area map.
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<String>,
    /// The fall in start tokens when this move alone is applied.
    pub(crate) saves: usize,
    /// Whether `--apply safe` makes it.
    pub(crate) safe: bool,
    pub(crate) summary: String,
    evidence: String,
    /// What the session no longer sees, and when that comes back.
    consequence: String,
    /// For a gate, the share of the project's files that brings the text back, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    share_of_files: Option<f64>,
    /// The skills whose descriptions have room in the listing again.
    restores: Vec<String>,
    /// By `harness`, the start tokens after this move, for each other client in use whose start changes.
    others_after: BTreeMap<&'static str, usize>,
    /// The clients that no longer load some of the text in any phase. They keep a pointer to it.
    lost_by: Vec<&'static Client>,
    #[serde(skip)]
    others: Vec<String>,
}

impl Advice {
    pub(crate) fn new<'a>(
        analysis: &Analysis,
        moves: impl IntoIterator<Item = &'a Move>,
        (start_tokens, start_tokens_after): (usize, usize),
    ) -> Advice {
        Advice {
            head: Head::new(analysis),
            harness: analysis.client(),
            tokenizer: analysis.session().tokenizer(),
            start_tokens,
            start_tokens_after,
            moves: moves.into_iter().map(|it| Row::new(analysis, it)).collect(),
            footer: words::footer(analysis, &[analysis.client()]),
        }
    }

    /// With the total of all moves, which are tried together.
    pub(crate) fn with_total(bench: &mut Bench<'_>, moves: &[Move]) -> Advice {
        let before = bench.analysis().session().start_tokens();
        moves.iter().for_each(|it| _ = it.add_to(bench));
        let after = bench.analysis().session().start_tokens();
        bench.go_to(Draft::default());
        Advice::new(bench.analysis(), moves, (before, after))
    }

    /// For the end of the start report. It is empty if there is no move.
    pub(crate) fn hint(&self) -> Page {
        let mut page = Page::default();
        if !self.moves.is_empty() {
            page.push(Block::Gap);
            page.list(
                &format!("{}:", self.total()),
                self.moves.iter().take(BEST).map(|row| Item::from(row.headline())),
            );
            page.line("exposure advise shows each with its evidence, and makes them.");
        }
        page
    }

    pub(crate) fn total(&self) -> String {
        let (before, after) = (self.start_tokens, self.start_tokens_after);
        let (moves, share) = (counted(self.moves.len(), "move"), words::share(before.saturating_sub(after), before));
        format!("{moves} would cut the start from ~{} to {}, by {share}", grouped(before), words::tokens(after))
    }
}

impl Row {
    pub(crate) fn new(analysis: &Analysis, found: &Move) -> Row {
        let Move { proposal, effects, .. } = found;
        let line = |offset: usize| proposal.file.line_at(offset).line();
        let opening = proposal.opening.as_ref();
        let others = effects.clients.iter().filter(|(it, before, after)| *it != analysis.client() && before != after);
        Row {
            id: found.id.clone(),
            kind: proposal.kind,
            path: analysis.show(&proposal.file.path),
            first_line: proposal.span.map_or(0, |span| line(span.start)),
            last_line: proposal.span.map_or(0, |span| line(span.end)),
            folder: opening.and_then(|it| it.folder.as_ref()).map(|folder| analysis.show(folder)),
            owner: opening.and_then(|it| it.owner.clone()),
            saves: found.saves(),
            safe: found.is_safe(),
            summary: found.summary.clone(),
            evidence: proposal.evidence.clone(),
            consequence: proposal.consequence.clone(),
            share_of_files: opening.map(|it| (it.share * 1000.0).round() / 1000.0),
            restores: effects.restored.clone(),
            others_after: others.clone().map(|(client, _, after)| (client.id, *after)).collect(),
            lost_by: effects.losers.iter().copied().filter(|client| *client != analysis.client()).collect(),
            others: others.map(|(client, before, after)| other(analysis, client, *before, *after)).collect(),
        }
    }

    pub(crate) fn place(&self) -> String {
        match (self.first_line, self.last_line) {
            (0, _) => self.path.clone(),
            (first, last) if first == last => format!("{}:{first}", self.path),
            (first, last) => format!("{}:{first}-{last}", self.path),
        }
    }

    fn headline(&self) -> Line {
        let saves = format!("{:>7}  ", format!("~{}", grouped(self.saves)));
        Line::new().plain(saves).code(self.place()).plain(format!(": {}", self.summary))
    }

    pub(crate) fn write(&self, page: &mut Page) {
        let safe = if self.safe { ", safe" } else { "" };
        let title = format!("{}  saves {}{safe}  {}", self.id, words::tokens(self.saves), self.place());
        page.list(&title, std::iter::once(format!("{}.", self.summary)).chain(self.details()));
    }

    /// Its evidence and its effects, a sentence each.
    pub(crate) fn details(&self) -> Vec<String> {
        let mut lines =
            vec![format!("Why: {}.", self.evidence.trim_end_matches('.')), format!("{}.", self.consequence)];
        lines.extend(self.share_of_files.map(|share| {
            let share = if share < 0.01 { "Under 1%".into() } else { format!("{:.0}%", share * 100.0) };
            format!("{share} of the files bring it back, so it saves only for work on the rest.")
        }));
        lines.extend(self.owner.iter().map(|owner| format!("Owner: {owner}.")));
        if !self.restores.is_empty() {
            lines.push(format!("The listing has room again to describe {}.", series(&self.restores, "and")));
        }
        if !self.others.is_empty() {
            lines.push(format!("{}.", self.others.join("; ")));
        }
        if !self.lost_by.is_empty() {
            let clients = series(self.lost_by.iter().map(|client| client.title), "and");
            lines.push(format!("For {clients}, only a pointer to the text is left."));
        }
        lines
    }
}

fn other(analysis: &Analysis, client: &Client, before: usize, after: usize) -> String {
    let (change, verb) = (words::tokens(before.abs_diff(after)), if after < before { "saves" } else { "gains" });
    let is_far = after < before && client.nested == When::StartingIn && analysis.client().nested != When::StartingIn;
    let but = if is_far { ", but loads a folder's text only in a session that starts there" } else { "" };
    format!("{} {verb} {change}{but}", client.label())
}

impl Report for Advice {
    fn write(&self, page: &mut Page) {
        if self.moves.is_empty() {
            page.line(format!(
                "No move found. {} starts with {}.",
                self.harness.title,
                words::tokens(self.start_tokens)
            ));
        } else {
            page.heading(format!("{}: {}", self.harness.title, self.total()));
            for row in &self.moves {
                page.push(Block::Gap);
                row.write(page);
            }
            page.push(Block::Gap);
            page.line("--apply ID, --apply safe or --apply all makes moves, and with --diff prints the patch.");
            page.line("--decline ID drops one for good. Only a safe move is sure: read the evidence of the others.");
        }
        page.note(&self.footer);
    }
}
