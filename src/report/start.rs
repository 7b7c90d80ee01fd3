//! The start-of-session report.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::not_counted::NotCounted;
use super::words::Wording;
use super::{Block, Head, Page, Plugins, Report, words};
use crate::analysis::Analysis;
use crate::files::Place;
use crate::load::{Artifact, Client, Kind, Model, Phase};
use crate::text::counted;
use crate::tokens::Tokenizer;

const HEAVIEST: usize = 10;
const MOST_IMPORTS: usize = 30;

/// What a session loads before it touches a file. Token figures are estimates.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Start<'a> {
    #[serde(flatten)]
    head: Head,
    harness: &'static Client,
    tokenizer: Tokenizer,
    plugins: Plugins<'a>,
    /// The client's budget; 0 if there is none.
    start_budget: usize,
    listing: Listing,
    /// With the artifacts of phase `unknown`, and with `mcp_schemas`.
    pub(crate) start_tokens: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    mcp_schemas: Option<McpSchemas>,
    /// Imports at start whose cost cannot be known. Any of them fails a budget.
    start_imports_unmodeled: Vec<UnmodeledImport<'a>>,
    /// What else a real session starts with. Not under the `ai-rulez` model.
    #[serde(skip_serializing_if = "Option::is_none")]
    not_counted: Option<Vec<NotCounted>>,
    /// If every artifact of the phase loaded.
    tokens_by_phase: BTreeMap<Phase, usize>,
    /// By kind, and `mcp_schemas`. The values add up to `start_tokens`.
    start_tokens_by_kind: BTreeMap<&'static str, usize>,
    counts_by_phase_and_kind: BTreeMap<Phase, BTreeMap<&'static str, usize>>,
    /// Every artifact, in inventory order.
    #[schemars(with = "Vec<Item<'a>>")]
    items: Items<'a>,
    #[serde(skip)]
    wording: Wording,
}

/// The skills that are listed at start, against the client's budget for them.
#[derive(Serialize, JsonSchema)]
struct Listing {
    context_window: usize,
    skills: usize,
    chars: usize,
    budget_chars: usize,
    /// By how much the whole lines would pass the budget.
    over_budget_chars: usize,
    /// Descriptions that the limit for one skill cuts.
    descriptions_capped: usize,
}

/// The configured estimate for the tools of the MCP servers.
#[derive(Serialize, JsonSchema)]
struct McpSchemas {
    servers: usize,
    tokens_per_server: usize,
    tokens: usize,
}

#[derive(Serialize, JsonSchema)]
struct UnmodeledImport<'a> {
    artifact: String,
    import: &'a str,
    reason: String,
}

#[derive(Serialize, JsonSchema)]
struct Item<'a> {
    kind: Kind,
    name: &'a str,
    path: String,
    scope: String,
    phase: Phase,
    tokens: usize,
    /// Only with an area map.
    #[serde(skip_serializing_if = "Option::is_none")]
    area: Option<&'a str>,
    /// The files that it imports, at any depth. Their tokens are a part of `tokens`. Not under the `ai-rulez` model.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    imports: Vec<ImportCost>,
}

#[derive(Serialize, JsonSchema)]
struct ImportCost {
    path: String,
    /// The file that holds the directive.
    imported_by: String,
    /// Of its own text.
    tokens: usize,
}

impl ImportCost {
    fn all<'a>(analysis: &'a Analysis, artifact: &'a Artifact) -> impl Iterator<Item = ImportCost> + 'a {
        artifact.imports.iter().map(|import| ImportCost {
            path: analysis.show(&import.excerpt.file.path),
            imported_by: analysis.show(import.chain.last().map_or(artifact.path(), Place::path)),
            tokens: import.tokens,
        })
    }
}

impl<'a> Item<'a> {
    fn new(analysis: &'a Analysis, artifact: &'a Artifact) -> Item<'a> {
        Item {
            kind: artifact.kind,
            name: &artifact.name,
            path: analysis.show(artifact.path()),
            scope: analysis.show(&artifact.scope),
            phase: artifact.phase(),
            tokens: artifact.file_tokens(),
            area: analysis.place(artifact).map(|placement| placement.name()),
            imports: match analysis.config.model {
                Model::Observed => ImportCost::all(analysis, artifact).collect(),
                Model::AiRulez => Vec::new(),
            },
        }
    }
}

/// Each is made as it is written, since a large repository has megabytes of them.
struct Items<'a>(&'a Analysis);

impl Serialize for Items<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.session().artifacts().map(|artifact| Item::new(self.0, artifact)))
    }
}

impl Start<'_> {
    pub(crate) fn new(analysis: &Analysis) -> Start<'_> {
        let (inventory, exposure) = (analysis.session(), &analysis.config.exposure);
        let totals = &inventory.totals;
        let unmodeled = inventory.unverifiable().into_iter();
        let unmodeled = unmodeled.map(|it| UnmodeledImport {
            artifact: analysis.show(it.artifact),
            import: it.import,
            reason: it.reason,
        });
        let mut report = Start {
            head: Head::compatible(analysis),
            harness: exposure.client,
            tokenizer: inventory.tokenizer(),
            plugins: Plugins::of(inventory),
            start_budget: exposure.budget.as_ref().map_or(0, |budget| budget.value),
            listing: Listing {
                context_window: inventory.overview().context_window,
                skills: totals.skills,
                chars: totals.listing_chars,
                budget_chars: inventory.listing.budget,
                over_budget_chars: inventory.listing_excess(),
                descriptions_capped: totals.capped,
            },
            start_tokens: inventory.start_tokens(),
            mcp_schemas: (exposure.mcp_server_tokens > 0).then(|| McpSchemas {
                servers: totals.servers,
                tokens_per_server: exposure.mcp_server_tokens,
                tokens: inventory.at_start().map(|artifact| artifact.tool_tokens).sum(),
            }),
            start_imports_unmodeled: unmodeled.collect(),
            not_counted: (analysis.config.model == Model::Observed).then(|| NotCounted::all(analysis)),
            tokens_by_phase: BTreeMap::new(),
            start_tokens_by_kind: BTreeMap::new(),
            counts_by_phase_and_kind: [Phase::Start, Phase::OnDemand, Phase::Manual]
                .map(|phase| (phase, BTreeMap::new()))
                .into(),
            items: Items(analysis),
            wording: Wording::Fixed,
        };
        report.add_up();
        report
    }

    pub(crate) fn for_people(self) -> Self {
        Start { wording: Wording::People, ..self }
    }

    pub(crate) fn fails_budget(&self) -> bool {
        self.start_budget > 0 && (self.start_tokens > self.start_budget || !self.start_imports_unmodeled.is_empty())
    }

    fn write_budgets(&self, page: &mut Page) {
        let Listing { context_window, skills, chars, budget_chars, over_budget_chars, .. } = self.listing;
        let number = |number: usize| self.wording.number(number);
        let over = if over_budget_chars > 0 { format!(", {} over", number(over_budget_chars)) } else { String::new() };
        let skills = counted(skills, "skill");
        let budget = if budget_chars > 0 || !over.is_empty() {
            format!(" of {} budget", number(budget_chars))
        } else {
            String::new()
        };
        let window =
            if context_window > 0 { format!(" ({} token window)", number(context_window)) } else { String::new() };
        page.line(format!("skill listing: {skills}, {} chars{budget}{window}{over}", number(chars)));
        if let Some(McpSchemas { servers, tokens_per_server, tokens }) = self.mcp_schemas {
            let sum =
                format!("{} x {} = {} tokens", counted(servers, "server"), number(tokens_per_server), number(tokens));
            page.line(format!("mcp tool schemas (estimated): {sum}, included in the start tokens"));
        }
        if self.start_budget > 0 {
            let standing = match self.start_budget.checked_sub(self.start_tokens) {
                None => format!("{} over", number(self.start_tokens - self.start_budget)),
                Some(_) if self.fails_budget() => "cannot be verified".into(),
                Some(left) => format!("{} left", number(left)),
            };
            let line = format!("start budget: {} tokens, {standing}", number(self.start_budget)).into();
            page.push(if self.fails_budget() { Block::Alert(line) } else { Block::Line(line) });
        }
    }

    fn write_shares(&self, page: &mut Page, title: &str, rows: Vec<(String, usize)>) {
        let rows: Vec<_> = rows.into_iter().map(|(line, tokens)| (line.into(), tokens)).collect();
        if !rows.is_empty() {
            page.push(Block::Bars { title: title.into(), total: self.start_tokens, rows });
        }
    }

    fn write_heaviest(&self, page: &mut Page, mut items: Vec<Item<'_>>) {
        items.retain(|item| item.tokens > 0);
        items.sort_by_key(|item| Reverse(item.tokens));
        let about = |item: &Item<'_>| format!("~{}", self.wording.number(item.tokens));
        let width = items.first().map_or(0, |item| about(item).len());
        let rows = items.iter().take(HEAVIEST).map(|item| {
            let shares_file = matches!(item.kind, Kind::McpServer | Kind::Plugin);
            let name = if shares_file { format!(" ({})", item.name) } else { String::new() };
            (format!("{:>width$} {}{name}", about(item), self.wording.file(item.kind, &item.path)), item.tokens)
        });
        self.write_shares(page, "heaviest at start:", rows.collect());
    }

    fn write_imports(&self, page: &mut Page) {
        let Items(analysis) = self.items;
        let at_start = analysis.session().at_start();
        let mut imports: Vec<ImportCost> = at_start.flat_map(|it| ImportCost::all(analysis, it)).collect();
        imports.sort_by_key(|import| Reverse(import.tokens));
        let (shown, rest) = imports.split_at(imports.len().min(MOST_IMPORTS));
        let mut rows: Vec<_> =
            shown.iter().map(|it| (format!("{} (in {})", it.path, it.imported_by), it.tokens)).collect();
        if !rest.is_empty() {
            rows.push((format!("in {} more", rest.len()), rest.iter().map(|import| import.tokens).sum()));
        }
        let about = |tokens: usize| format!("~{}", self.wording.number(tokens));
        let width = rows.iter().map(|(_, tokens)| about(*tokens).len()).max().unwrap_or(0);
        let rows = rows.into_iter().map(|(name, tokens)| (format!("{:>width$} {name}", about(tokens)), tokens));
        self.write_shares(page, "imports at start, included in their importers:", rows.collect());
    }

    fn add_up(&mut self) {
        for artifact in self.items.0.session().artifacts() {
            let (phase, kind, tokens) = (artifact.phase(), artifact.kind.into(), artifact.file_tokens());
            *self.tokens_by_phase.entry(phase).or_default() += tokens;
            *self.counts_by_phase_and_kind.entry(phase).or_default().entry(kind).or_default() += 1;
            if phase.is_start() {
                *self.start_tokens_by_kind.entry(kind).or_default() += tokens;
            }
        }
        if let Some(schemas) = &self.mcp_schemas {
            *self.tokens_by_phase.entry(Phase::Start).or_default() += schemas.tokens;
            self.start_tokens_by_kind.insert("mcp_schemas", schemas.tokens);
        }
    }
}

fn descending<'a>(map: &BTreeMap<&'a str, usize>) -> impl Iterator<Item = (&'a str, usize)> {
    let mut pairs: Vec<(&str, usize)> = map.iter().map(|(key, value)| (*key, *value)).collect();
    pairs.sort_by_key(|(_, value)| Reverse(*value));
    pairs.into_iter()
}

impl Report for Start<'_> {
    fn write(&self, page: &mut Page) {
        let wording = self.wording;
        let figure = |key: &str, tokens: usize| format!("{}: {}", wording.name(key), wording.number(tokens));
        let Items(analysis) = self.items;
        let at_start = analysis.session().artifacts().filter(|artifact| artifact.phase().is_start());
        let at_start: Vec<Item<'_>> = at_start.map(|artifact| Item::new(analysis, artifact)).collect();
        let count = counted(at_start.len(), "artifact");
        page.heading(format!("start of session: {count}, ~{} tokens", wording.number(self.start_tokens)));
        if let Some(stop) = words::stop(analysis.session()) {
            page.alert(format!("{} {stop}", self.harness.title));
        }
        self.write_budgets(page);
        let kinds = descending(&self.start_tokens_by_kind).map(|(kind, tokens)| (figure(kind, tokens), tokens));
        self.write_shares(page, "start tokens by kind:", kinds.collect());
        let counts = self.counts_by_phase_and_kind.iter().map(|(phase, kinds)| {
            let kinds: Vec<String> = descending(kinds)
                .map(|(kind, count)| format!("{} {}", wording.name(kind), wording.number(count)))
                .collect();
            format!("{}: {}", wording.name(phase), if kinds.is_empty() { "none".into() } else { kinds.join(", ") })
        });
        page.list("artifacts by phase and kind:", counts);
        page.list(
            "tokens if loaded, by phase:",
            self.tokens_by_phase.iter().map(|(phase, tokens)| figure(&phase.to_string(), *tokens)),
        );

        self.write_heaviest(page, at_start);
        self.write_imports(page);
        let unmodeled =
            self.start_imports_unmodeled.iter().map(|it| format!("{} in {}: {}", it.import, it.artifact, it.reason));
        page.list("imports at start that are not counted:", unmodeled);
        page.list("not counted:", self.not_counted.iter().flatten().map(NotCounted::in_words));
        page.line(words::estimates(analysis, &[self.harness]));
        if analysis.config.model != Model::Observed {
            return;
        }
        page.line(format!("model: {}", words::model(Model::Observed, &[self.harness])));
        let others = analysis.observed().filter(|other| other.session.client != self.harness).map(|other| {
            let standing = words::stop(other).unwrap_or_else(|| words::tokens(other.start_tokens()));
            format!("{}: {standing}", other.session.client.label())
        });
        page.list("other clients at start:", others);
    }
}
