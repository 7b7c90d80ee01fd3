//! What each client in use gets from each file, side by side.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Block, Head, Page, Report, words};
use crate::analysis::{Analysis, View};
use crate::load::{Client, Phase};
use crate::text::{RelPath, grouped};
use crate::tokens::Tokenizer;

/// A row for each file that some client loads, the heaviest at start first. Token figures are estimates.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Clients {
    #[serde(flatten)]
    head: Head,
    /// That of the client that is measured.
    tokenizer: Tokenizer,
    pub(crate) clients: Vec<Column>,
    pub(crate) files: Vec<Row>,
    #[serde(skip)]
    pub(crate) footer: String,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Client")]
pub(crate) struct Column {
    pub(crate) harness: &'static Client,
    tokenizer: Tokenizer,
    pub(crate) start_tokens: usize,
    /// False if the figures follow the client's documentation.
    measured: bool,
    /// Why it does not start at all. The figures are then those that it would have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stop: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "File")]
pub(crate) struct Row {
    /// With links resolved.
    pub(crate) path: String,
    /// By `harness`. A client that never loads the file is absent.
    loads: BTreeMap<&'static str, Load>,
}

#[derive(Serialize, JsonSchema)]
struct Load {
    /// The earliest.
    phase: Phase,
    /// In that phase, by all routes. For a skill or agent, its listing.
    tokens: usize,
    /// What follows in a later phase, such as the text of a rule that is listed at start.
    later_tokens: usize,
}

impl Clients {
    pub(crate) fn new(analysis: &Analysis) -> Clients {
        let shown = analysis.shown_clients();
        analysis.load_all(shown.iter().map(|client| View::new(analysis.config.model, client)));
        let mut rows: BTreeMap<&RelPath, BTreeMap<&str, Load>> = BTreeMap::new();
        for client in &shown {
            for artifact in analysis.of(client).artifacts() {
                let imports = artifact.imports.iter().map(|import| (&import.excerpt.file, import.tokens));
                let parts = imports.chain([(artifact.file(), artifact.own_tokens())]);
                for (file, tokens) in parts.filter(|(_, tokens)| *tokens > 0) {
                    let empty = Load { phase: artifact.phase(), tokens: 0, later_tokens: 0 };
                    rows.entry(&file.real).or_default().entry(client.id).or_insert(empty).add(artifact.phase(), tokens);
                }
            }
        }
        let mut files: Vec<Row> =
            rows.into_iter().map(|(path, loads)| Row { path: analysis.show(path), loads }).collect();
        files.sort_by_cached_key(|row| {
            Reverse(row.loads.values().filter(|it| it.phase.is_start()).map(|it| it.tokens).max())
        });
        let clients = shown.iter().map(|client| (*client, analysis.of(client))).map(|(harness, inventory)| Column {
            harness,
            tokenizer: inventory.tokenizer(),
            start_tokens: inventory.start_tokens(),
            measured: harness.version.is_some(),
            stop: words::stop(inventory),
        });
        Clients {
            head: Head::new(analysis),
            tokenizer: analysis.session().tokenizer(),
            clients: clients.collect(),
            files,
            footer: words::footer(analysis, &shown),
        }
    }
}

impl Row {
    pub(crate) fn cell(&self, client: &Client) -> String {
        self.loads.get(client.id).map_or("-".into(), Load::cell)
    }
}

impl Load {
    fn add(&mut self, phase: Phase, tokens: usize) {
        if phase.rank() < self.phase.rank() {
            *self = Load { phase, tokens, later_tokens: self.later_tokens + self.tokens };
        } else if phase == self.phase {
            self.tokens += tokens;
        } else {
            self.later_tokens += tokens;
        }
    }

    fn cell(&self) -> String {
        match (self.phase, self.later_tokens) {
            (Phase::Manual, _) => "manual".into(),
            (Phase::OnDemand, later) => format!("({})", grouped(self.tokens + later)),
            (_, 0) => grouped(self.tokens),
            (_, later) => format!("{} ({})", grouped(self.tokens), grouped(later)),
        }
    }
}

impl Report for Clients {
    fn write(&self, page: &mut Page) {
        let totals = self.clients.iter().map(|it| format!("~{}", grouped(it.start_tokens)));
        let totals: Vec<String> = std::iter::once("all at start".to_owned()).chain(totals).collect();
        let rows = self.files.iter().map(|row| {
            let cells = self.clients.iter().map(|it| row.cell(it.harness));
            std::iter::once(row.path.clone()).chain(cells).collect()
        });
        let titles = std::iter::once("file").chain(self.clients.iter().map(|it| it.harness.title));
        page.table(titles.map(str::to_uppercase), rows.chain([totals]));
        page.push(Block::Gap);
        for Column { harness, stop, .. } in &self.clients {
            stop.iter().for_each(|stop| page.alert(format!("{} {stop}", harness.title)));
        }
        page.line("tokens at start, (tokens on demand), or - for a file that the client does not load");
        page.note(&self.footer);
    }
}
