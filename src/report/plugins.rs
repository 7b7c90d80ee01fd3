//! What the plugins of the repository's marketplace cost those who install them.

use std::cmp::Reverse;

use anyhow::ensure;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::not_counted::{NotCounted, Source};
use super::{Block, Head, Page, Report, words};
use crate::analysis::Analysis;
use crate::load::{Artifact, Client, Hook, Kind, Model, Offered, Overview};
use crate::text::{RelPath, counted};
use crate::tokens::Tokenizer;

/// What each plugin adds to the start of whoever installs it, and no other. Token figures are estimates.
#[derive(Serialize, JsonSchema)]
pub(crate) struct PluginCosts {
    #[serde(flatten)]
    head: Head,
    harness: &'static Client,
    tokenizer: Tokenizer,
    /// In the order of the marketplace.
    plugins: Vec<Row>,
    /// The marketplace's plugins whose files are not in the repository.
    not_counted: Vec<NotCounted>,
    /// The marketplaces and manifests that could not be read.
    problems: Vec<String>,
    #[serde(skip)]
    footer: String,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    name: String,
    /// Its folder, if that exists.
    path: Option<String>,
    start_tokens: usize,
    /// The skills and commands that are listed at start.
    skills: usize,
    agents: usize,
    /// Its servers and start hooks.
    not_counted: Vec<NotCounted>,
    /// Why it cannot be installed.
    error: Option<String>,
}

impl PluginCosts {
    pub(crate) fn new(analysis: &Analysis) -> anyhow::Result<PluginCosts> {
        let client = analysis.client();
        ensure!(client.has_plugins, "{} has no marketplace plugins", client.title);
        let inventory = analysis.with_all_plugins();
        let hooks = hooks_by_plugin(inventory.overview());
        let (mut plugins, mut not_counted) = (Vec::new(), Vec::new());
        for (offered, artifacts) in inventory.plugins_alone(&analysis.files) {
            if offered.plugin.is_none() && offered.fault.is_none() {
                not_counted.push(NotCounted::declared(analysis, Source::Plugin, offered.name.clone(), &offered.place));
            } else {
                let own = offered.plugin.as_ref().and_then(|plugin| hooks.get(&plugin.path));
                plugins.push(Row::new(analysis, offered, &artifacts, own.map_or(&[], Vec::as_slice)));
            }
        }
        let problems = inventory.overview().problems.iter();
        let (tokenizer, model) = (inventory.tokenizer(), words::model(Model::Observed, &[client]));
        Ok(PluginCosts {
            head: Head { model: Some(Model::Observed), ..Head::new(analysis) },
            harness: client,
            tokenizer,
            plugins,
            not_counted,
            problems: problems.map(|(path, error)| format!("{}: {error}", analysis.show(path))).collect(),
            footer: format!("model: {model}; token figures are estimates ({})", tokenizer.in_words()),
        })
    }
}

/// Plugins that share a folder share its hooks, and each is named once.
fn hooks_by_plugin(overview: &Overview) -> FxHashMap<&RelPath, Vec<&Hook>> {
    let mut seen = FxHashSet::default();
    let mut hooks: FxHashMap<&RelPath, Vec<&Hook>> = FxHashMap::default();
    for hook in overview.hooks.iter().filter(|hook| seen.insert((hook.command.path(), hook.command.span.start))) {
        if let Some(folder) = &hook.plugin {
            hooks.entry(folder).or_default().push(hook);
        }
    }
    hooks
}

impl Row {
    fn new(analysis: &Analysis, offered: &Offered, artifacts: &[Artifact], hooks: &[&Hook]) -> Row {
        let count = |kind| artifacts.iter().filter(|artifact| artifact.kind == kind).count();
        Row {
            name: offered.name.clone(),
            path: offered.plugin.as_ref().map(|plugin| analysis.show(&plugin.path)),
            start_tokens: artifacts.iter().map(Artifact::tokens).sum(),
            skills: count(Kind::Skill),
            agents: count(Kind::Agent),
            not_counted: NotCounted::among(analysis, artifacts.iter(), hooks.iter().copied()),
            error: offered.fault.clone(),
        }
    }
}

impl Report for PluginCosts {
    fn write(&self, page: &mut Page) {
        if self.plugins.is_empty() {
            page.line("no plugin of a marketplace lies in this repository");
        } else {
            let count = counted(self.plugins.len(), "plugin");
            page.heading(format!("{count}, each as its installer's session starts with it"));
            let mut rows: Vec<&Row> = self.plugins.iter().collect();
            rows.sort_by_key(|row| Reverse(row.start_tokens));
            let cells = rows.iter().map(|row| {
                let path = row.path.clone().unwrap_or_else(|| "-".into());
                [
                    row.name.clone(),
                    format!("~{}", row.start_tokens),
                    row.skills.to_string(),
                    row.agents.to_string(),
                    path,
                ]
            });
            page.table(["PLUGIN", "START TOKENS", "SKILLS", "AGENTS", "PATH"], cells);
            page.push(Block::Gap);
        }
        let errors = self.plugins.iter().filter_map(|row| Some(format!("{}: {}", row.name, row.error.as_ref()?)));
        page.list("cannot be installed:", errors);
        page.list("problems:", self.problems.iter().cloned());
        let unknown = self.plugins.iter().flat_map(|row| &row.not_counted).chain(&self.not_counted);
        page.list("not counted:", unknown.map(NotCounted::in_words));
        page.note(&self.footer);
    }
}
