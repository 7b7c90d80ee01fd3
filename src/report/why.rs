//! Why a path loads or does not, for the clients side by side.

use schemars::JsonSchema;
use serde::Serialize;

use super::run::AgentRun;
use super::verdict::{Outcome, Verdict};
use super::words::Wording;
use super::{Block, Head, Item, Page, Report, words};
use crate::analysis::Analysis;
use crate::config::areas::{AreaSource, Placement};
use crate::config::lint::Severity;
use crate::files::{Place, Target};
use crate::load::{Client, Kind, SKILL_FILE, When};
use crate::project::Project;
use crate::text::{RelPath, grouped};
use crate::tokens::Tokenizer;

const MOST_LISTED: usize = 20;

/// When each client loads one path, and what decides that.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Why<'a> {
    #[serde(flatten)]
    head: Head,
    /// That of the client that is measured.
    tokenizer: Tokenizer,
    path: String,
    exists: bool,
    /// The file that it leads to, if a symlink is on the way.
    #[serde(skip_serializing_if = "Option::is_none")]
    link_target: Option<String>,
    /// Only with an area map.
    #[serde(skip_serializing_if = "Option::is_none")]
    area: Option<Area<'a>>,
    clients: Vec<ClientVerdict<'a>>,
    /// The open findings on the file.
    findings: Vec<Finding<'a>>,
    #[serde(skip)]
    footer: String,
    #[serde(skip)]
    wording: Wording,
}

#[derive(Serialize, JsonSchema)]
struct Area<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<&'a str>,
    source: AreaSource,
    reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    decided_at: Option<Location>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Client")]
struct ClientVerdict<'a> {
    harness: &'static Client,
    tokenizer: Tokenizer,
    loads: Outcome,
    reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    decided_at: Option<Location>,
    /// What it adds when it loads; for a skill or agent, its listing.
    tokens: usize,
    /// What the body of a skill or agent adds when it is used.
    #[serde(skip_serializing_if = "Option::is_none")]
    invoked_tokens: Option<usize>,
    /// Only for an agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<AgentRun>,
    notes: Vec<String>,
    /// What reading it loads, or what starting in its folder adds in Codex.
    brings_in: Vec<Brought<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Brought<'a> {
    kind: Kind,
    name: &'a str,
    path: String,
    tokens: usize,
}

#[derive(Serialize, JsonSchema)]
struct Finding<'a> {
    code: &'a str,
    severity: Severity,
    line: usize,
    message: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Location {
    path: String,
    line: usize,
}

impl<'a> Why<'a> {
    pub(crate) fn new(project: &'a Project, path: &RelPath) -> Why<'a> {
        let analysis = &project.analysis;
        let mut reader = analysis.files.reader();
        // A skill's folder stands for the skill.
        let path = &Some(path.join(SKILL_FILE)).filter(|skill| reader.is_file(skill)).unwrap_or_else(|| path.clone());
        let target = reader.resolve(path);
        let folder = if matches!(target, Target::Folder(_)) { path.clone() } else { path.parent() };
        let in_use = &analysis.shown_clients();
        let verdicts: Vec<_> =
            in_use.iter().map(|&client| (client, Verdict::explained(analysis, client, path))).collect();
        let found = verdicts.iter().filter_map(|(client, verdict)| Some((*client, verdict.artifacts.first()?)));
        let artifact = found.min_by_key(|(client, _)| *client != analysis.client()).map(|(_, artifact)| artifact);
        let placement = artifact.map_or_else(|| analysis.place_folder(&folder), |artifact| analysis.place(artifact));
        let is_artifact = artifact.is_some();
        let locate = |place: &Place| Location { path: analysis.show(place.path()), line: place.line() };
        let area = placement.map(|placement: Placement<'_>| Area {
            name: placement.name(),
            owner: placement.owner(),
            source: placement.source,
            reason: words::placement(&placement),
            decided_at: placement.by.map(locate),
        });
        let clients = verdicts.into_iter().map(|(harness, verdict)| ClientVerdict {
            harness,
            tokenizer: analysis.of(harness).tokenizer(),
            loads: verdict.outcome,
            decided_at: verdict.decided_at.as_ref().map(locate),
            tokens: verdict.tokens,
            invoked_tokens: verdict.artifacts.first().and_then(|it| analysis.invoked_tokens(it, harness)),
            run: verdict.artifacts.iter().find_map(|it| AgentRun::of(analysis, harness, it)),
            brings_in: if is_artifact { Vec::new() } else { brought_in(analysis, harness, path) },
            reason: verdict.reason,
            notes: verdict.notes,
        });
        let real = target.clone().real().unwrap_or_else(|| path.clone());
        // A finding on a link itself is not one on its target.
        let on_link = if real == *path { &[] } else { project.findings_on(path) };
        let findings =
            on_link.iter().chain(project.findings_on(&real)).filter(|reported| reported.is_open()).map(|reported| {
                let finding = &*reported.finding;
                Finding {
                    code: finding.rule.code,
                    severity: reported.severity,
                    line: finding.place.line(),
                    message: &finding.message,
                }
            });
        Why {
            head: Head::new(analysis),
            tokenizer: analysis.session().tokenizer(),
            path: analysis.show(path),
            exists: target.exists(),
            link_target: (real != *path).then(|| analysis.show(&real)),
            area,
            clients: clients.collect(),
            findings: findings.collect(),
            footer: words::footer(analysis, in_use),
            wording: Wording::Fixed,
        }
    }

    pub(crate) fn for_people(self) -> Self {
        Why { wording: Wording::People, ..self }
    }
}

fn brought_in<'a>(analysis: &'a Analysis, client: &Client, path: &RelPath) -> Vec<Brought<'a>> {
    let opened = analysis.of(client).after_reading(std::slice::from_ref(path), &analysis.files);
    let costly = opened.into_iter().filter(|it| it.tokens > 0).map(|it| (it.artifact, it.tokens));
    costly
        .map(|(it, tokens)| Brought { kind: it.kind, name: &it.name, path: analysis.show(it.path()), tokens })
        .collect()
}

impl Report for Why<'_> {
    fn write(&self, page: &mut Page) {
        page.heading(&self.path);
        if let Some(target) = &self.link_target {
            page.line(format!("link: live, to {target}"));
        }
        if let Some(area) = &self.area {
            let owner = words::owned_by(area.owner.unwrap_or_default());
            page.line(format!("area: {}{owner}; {}{}", area.name, area.reason, at(area.decided_at.as_ref())));
        }
        for client in &self.clients {
            page.push(Block::Gap);
            page.list(&format!("{}: {}", client.harness.title, client.loads.in_words()), client.items(self.wording));
        }
        page.push(Block::Gap);
        let findings = self
            .findings
            .iter()
            .take(MOST_LISTED)
            .map(|it| format!("line {}: {} {}: {}", it.line, it.severity, it.code, it.message));
        let more =
            (self.findings.len() > MOST_LISTED).then(|| format!("and {} more", self.findings.len() - MOST_LISTED));
        page.list("findings:", findings.chain(more));
        page.note(&self.footer);
    }
}

impl ClientVerdict<'_> {
    fn items(&self, wording: Wording) -> Vec<Item> {
        let mut lines = vec![format!("why: {}{}", self.reason, at(self.decided_at.as_ref()))];
        let cost = words::tokens(self.tokens);
        match self.invoked_tokens {
            Some(body) => lines.push(format!("cost: {cost} listed, {} more when invoked", words::tokens(body))),
            None if self.loads < Outcome::ByReference => lines.push(format!("cost: {cost}")),
            None => {}
        }
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        let mut items: Vec<Item> = lines.into_iter().map(Item::from).collect();
        items.extend(self.run.as_ref().map(|run| run.item("a run of it starts with ".into())));
        if !self.brings_in.is_empty() {
            let is_by_start = self.harness.nested == When::StartingIn;
            let opening = if is_by_start { "a session started in its folder adds" } else { "reading it brings in" };
            let total = words::tokens(self.brings_in.iter().map(|it| it.tokens).sum());
            let below = self
                .brings_in
                .iter()
                .map(|it| format!("~{} {}", grouped(it.tokens), wording.file(it.kind, &it.path)).into());
            items.push(Item { line: format!("{opening} {total}:").into(), below: below.collect() });
        }
        items
    }
}

fn at(location: Option<&Location>) -> String {
    location.map(|it| format!(" ({}:{})", it.path, it.line)).unwrap_or_default()
}
