//! The MCP servers of a session, and what each adds to it.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Block, Head, Item, Line, Page, Report, words};
use crate::analysis::inventory::Inventory;
use crate::analysis::{Analysis, View};
use crate::load::server::{Figures, Launch, Reach, Saved, Server};
use crate::load::{Artifact, Client, Model, Role};
use crate::text::counted;
use crate::tokens::Tokenizer;

/// The servers that the client would start or connect to. Token figures are estimates.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Servers {
    #[serde(flatten)]
    head: Head,
    harness: &'static Client,
    tokenizer: Tokenizer,
    servers: Vec<Row>,
    /// What people are told below the list.
    #[serde(skip)]
    pub(crate) notes: Vec<String>,
    #[serde(skip)]
    footer: String,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    name: String,
    /// The file that declares it.
    path: String,
    /// Of a local server: its program and arguments, with `***` for what may be a secret.
    command: Option<Vec<String>>,
    /// The names of the variables that its entry sets.
    env: Vec<String>,
    /// Of a remote server.
    url: Option<String>,
    status: Status,
    /// How many the client takes.
    tools: Option<usize>,
    /// What the client adds at start.
    start_tokens: Option<usize>,
    /// Its instructions and every tool, whole. Never less than `start_tokens`.
    definition_tokens: Option<usize>,
    /// Why it could not be measured.
    error: Option<String>,
}

/// Where a server's figures come from, or why it has none.
#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Measured,
    Failed,
    Saved,
    Outdated,
    NotMeasured,
    Remote,
}

/// What running a server came to.
pub(crate) type Outcome = Result<Figures, String>;

/// Only what real clients do says how a server is started.
pub(crate) fn inventory<'a>(analysis: &'a Analysis, client: &Client) -> &'a Inventory {
    analysis.inventory(View::new(Model::Observed, client))
}

pub(crate) fn of<'a>(analysis: &'a Analysis, client: &Client) -> Vec<(&'a Artifact, &'a Server)> {
    inventory(analysis, client)
        .at_start()
        .filter_map(|artifact| Some((artifact, artifact.server.as_deref()?)))
        .collect()
}

impl Servers {
    pub(crate) fn new<'a>(
        analysis: &Analysis,
        servers: impl Iterator<Item = (&'a Artifact, &'a Server, Option<Outcome>)>,
    ) -> Servers {
        let client = analysis.client();
        let tokenizer = inventory(analysis, client).tokenizer();
        let rows = servers.map(|(it, server, outcome)| Row::new(analysis.show(it.path()), server, outcome, tokenizer));
        let others = analysis.config.clients.iter().filter(|other| **other != client).filter_map(|other| {
            let count = of(analysis, other).len();
            (count > 0).then(|| format!("{} has {}: --harness {}", other.title, counted(count, "server"), other.id))
        });
        let stop = words::stop(inventory(analysis, client)).map(|stop| format!("{} {stop}", client.title));
        let model = words::model(Model::Observed, &[client]);
        Servers {
            head: Head { model: Some(Model::Observed), ..Head::new(analysis) },
            harness: client,
            tokenizer,
            servers: rows.collect(),
            notes: stop.into_iter().chain(passed_over(analysis)).chain(others).collect(),
            footer: format!("model: {model}; {}", words::estimates(analysis, &[client])),
        }
    }
}

/// The files that could have servers, and cannot be read.
fn passed_over(analysis: &Analysis) -> impl Iterator<Item = String> {
    let slots = inventory(analysis, analysis.client()).slots().iter();
    slots
        .filter(|slot| slot.entry.role == Role::Servers && slot.unit.problem.is_some())
        .map(|slot| format!("{} cannot be read; `exposure validate` says why", analysis.show(&slot.entry.path)))
}

impl Row {
    fn new(path: String, server: &Server, outcome: Option<Outcome>, tokenizer: Tokenizer) -> Row {
        let (status, figures) = match (&outcome, &server.saved, &server.reach) {
            (Some(Ok(figures)), ..) => (Status::Measured, Some(figures)),
            (Some(Err(_)), ..) => (Status::Failed, None),
            (_, Saved::Current(figures), _) => (Status::Saved, Some(figures)),
            (.., Reach::Remote(_)) => (Status::Remote, None),
            (_, Saved::Outdated(_), _) => (Status::Outdated, None),
            (_, Saved::Never, _) => (Status::NotMeasured, None),
        };
        Row {
            name: server.name.clone(),
            path,
            command: server.launch().map(Launch::shown),
            env: server.launch().map(Launch::variable_names).unwrap_or_default(),
            url: if let Reach::Remote(url) = &server.reach { Some(url.clone()) } else { None },
            status,
            tools: figures.map(|it| it.tools),
            start_tokens: figures.map(|it| it.start.of(tokenizer)),
            definition_tokens: figures.map(|it| it.definitions.of(tokenizer)),
            error: outcome.and_then(Result::err),
        }
    }

    fn standing(&self) -> String {
        let [start, whole] = [self.start_tokens, self.definition_tokens].map(|it| words::tokens(it.unwrap_or(0)));
        let figures = format!("{}, {start} at start, {whole} in all", counted(self.tools.unwrap_or(0), "tool"));
        match self.status {
            Status::Measured => figures,
            Status::Saved => figures + ", as saved",
            Status::Failed => format!("failed: {}", self.error.as_deref().unwrap_or_default()),
            Status::Outdated => "its entry has changed since it was measured".into(),
            Status::NotMeasured => "not measured".into(),
            Status::Remote => "remote, so only listed".into(),
        }
    }

    fn item(&self) -> Item {
        let line = Line::new().strong(&self.name).plain(format!(" ({}): {}", self.path, self.standing()));
        let variables = self.env.iter().map(|name| format!("{name}=***"));
        let words = self
            .command
            .iter()
            .flatten()
            .map(|word| if word.is_empty() || word.contains(' ') { format!("'{word}'") } else { word.clone() });
        let reach: Vec<String> = variables.chain(words).chain(self.url.clone()).collect();
        Item { line, below: vec![Line::new().code(reach.join(" "))] }
    }
}

impl Report for Servers {
    fn write(&self, page: &mut Page) {
        let mut heading = format!("{} has {}", self.harness.title, counted(self.servers.len(), "MCP server"));
        if let Some(total) = self.servers.iter().filter_map(|row| row.start_tokens).reduce(|sum, more| sum + more) {
            heading = format!("{heading}; those measured add {} at start", words::tokens(total));
        }
        page.heading(heading);
        page.list("", self.servers.iter().map(Row::item));
        page.push(Block::Gap);
        if self.servers.iter().any(|row| matches!(row.status, Status::NotMeasured | Status::Outdated)) {
            page.line("--run starts these commands to measure them, and --save then has every report count them");
        }
        self.notes.iter().for_each(|note| page.line(note));
        page.note(&self.footer);
    }
}
