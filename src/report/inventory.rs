//! Every artifact, with all that is known of it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{Block, FileProblem, Head, Page, Plugins, Report};
use crate::analysis::Analysis;
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::areas::AreaSource;
use crate::load::{Artifact, Client, Cut, Kind, Model, Origin, Phase, Visibility};
use crate::text::counted;
use crate::tokens::Tokenizer;

/// What one client can load from the repository, and when.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Inventory")]
pub(crate) struct InventoryReport<'a> {
    #[serde(flatten)]
    head: Head,
    harness: &'static Client,
    /// Left out where the report is the same as ai-rulez's.
    #[serde(skip_serializing_if = "Option::is_none")]
    tokenizer: Option<Tokenizer>,
    settings: Settings<'a>,
    plugins: Plugins<'a>,
    artifacts: Vec<Item<'a>>,
    problems: Vec<FileProblem<'a>>,
}

/// The project settings that shape the inventory.
#[derive(Serialize, JsonSchema)]
struct Settings<'a> {
    skill_overrides: &'a BTreeMap<String, String>,
    claude_md_excludes: &'a [String],
    enabled_plugins: &'a [String],
}

/// What tells one artifact from another.
#[derive(Serialize, JsonSchema)]
pub(super) struct Identity<'a> {
    pub(super) kind: Kind,
    source: Origin,
    name: &'a str,
    /// With its plugin's prefix.
    pub(super) qualified_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    plugin: Option<&'a str>,
    pub(super) path: String,
    /// The folder that owns it.
    scope: String,
    pub(super) phase: Phase,
}

#[derive(Serialize, JsonSchema)]
struct Item<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plugin_path: Option<String>,
    visibility: Visibility,
    /// The patterns of its gate.
    paths: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    listing_text: Option<&'a str>,
    listing_chars: usize,
    /// A limit for one file or description cuts its text.
    truncated: bool,
    /// Without its imports.
    text_bytes: usize,
    text_sha256: String,
    /// With its imports.
    tokens: usize,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    imports: Vec<Import>,
    #[serde(skip_serializing_if = "Option::is_none")]
    import_tokens: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    import_problems: Vec<ImportProblem<'a>>,
    /// The lines before its body.
    line_offset: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    frontmatter: Option<Frontmatter<'a>>,
    /// Only with an area map.
    #[serde(skip_serializing_if = "Option::is_none")]
    area: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    area_source: Option<AreaSource>,
    /// Only with `--with-text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
}

#[derive(Serialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
struct Import {
    path: String,
    text_bytes: usize,
    tokens: usize,
}

#[derive(Serialize, JsonSchema)]
struct ImportProblem<'a> {
    /// As it is written.
    path: &'a str,
    reason: String,
}

#[derive(Serialize, JsonSchema)]
struct Frontmatter<'a> {
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

impl<'a> InventoryReport<'a> {
    pub(crate) fn new(analysis: &'a Analysis) -> InventoryReport<'a> {
        let inventory = analysis.listed();
        let (overview, tokenizer) = (inventory.overview(), inventory.tokenizer());
        let artifacts = inventory
            .slots()
            .iter()
            .flat_map(|slot| slot.unit.artifacts().iter().map(|it| Item::new(analysis, slot, it)));
        InventoryReport {
            head: Head::compatible(analysis),
            harness: inventory.session.client,
            tokenizer: (analysis.config.model == Model::Observed || tokenizer != Tokenizer::Bytes).then_some(tokenizer),
            settings: Settings {
                skill_overrides: &overview.skill_overrides,
                claude_md_excludes: &overview.excludes,
                enabled_plugins: &overview.enabled_keys,
            },
            plugins: Plugins::of(inventory),
            artifacts: artifacts.collect(),
            problems: FileProblem::all(inventory),
        }
    }

    pub(crate) fn add_texts(&mut self, inventory: &'a Inventory) {
        for (item, artifact) in self.artifacts.iter_mut().zip(inventory.artifacts()) {
            item.text = Some(artifact.text());
        }
    }
}

impl<'a> Identity<'a> {
    pub(super) fn new(analysis: &Analysis, artifact: &'a Artifact) -> Identity<'a> {
        Identity {
            kind: artifact.kind,
            source: artifact.origin,
            name: artifact.bare_name(),
            qualified_name: &artifact.name,
            plugin: artifact.plugin.as_ref().map(|plugin| plugin.name.as_str()),
            path: analysis.show(artifact.path()),
            scope: analysis.show(&artifact.scope),
            phase: artifact.phase(),
        }
    }
}

impl<'a> Item<'a> {
    fn new(analysis: &'a Analysis, slot: &'a Slot, artifact: &'a Artifact) -> Item<'a> {
        let imports = artifact.imports.iter().map(|it| Import {
            path: analysis.show(&it.excerpt.file.path),
            text_bytes: it.excerpt.text().len(),
            tokens: it.tokens,
        });
        let mut imports: Vec<Import> = imports.collect();
        imports.sort();
        let problems = if *artifact.path() == slot.entry.path { slot.unknown_imports() } else { Vec::new() };
        let placement = analysis.place(artifact);
        Item {
            identity: Identity::new(analysis, artifact),
            plugin_path: artifact.plugin.as_ref().map(|plugin| analysis.show(&plugin.path)),
            visibility: artifact.visibility(),
            paths: artifact.gate.as_ref().map_or(&[], |gate| &gate.patterns),
            listing_text: Some(artifact.text()).filter(|text| artifact.is_listed() && !text.is_empty()),
            listing_chars: artifact.listing_chars(),
            truncated: matches!(artifact.cut, Some(Cut::Cap(_))),
            // ai-rulez caps only the tokens of a file.
            text_bytes: if analysis.config.model == Model::AiRulez
                && artifact.kind.is_instruction_file()
                && artifact.cut.is_some()
            {
                artifact.file().doc.size
            } else {
                artifact.bytes
            },
            text_sha256: hex::encode(Sha256::digest(artifact.text())),
            tokens: artifact.file_tokens(),
            imports,
            import_tokens: Some(artifact.import_tokens()).filter(|tokens| *tokens > 0),
            import_problems: problems
                .into_iter()
                .map(|it| ImportProblem { path: it.import, reason: it.reason })
                .collect(),
            line_offset: artifact.line_offset,
            frontmatter: artifact
                .header
                .as_ref()
                .map(|it| Frontmatter { ok: it.is_ok(), error: it.as_ref().err().map(|error| &**error) }),
            area: placement.map(|placement| placement.name()),
            area_source: placement.map(|placement| placement.source),
            text: None,
        }
    }
}

impl Report for InventoryReport<'_> {
    fn write(&self, page: &mut Page) {
        let Plugins { mode, loaded, .. } = self.plugins;
        let loaded = if loaded.is_empty() { "none".into() } else { loaded.join(", ") };
        page.line(format!(
            "Session inventory of {} ({}; plugins {mode}, loaded: {loaded})",
            self.head.root, self.harness.id
        ));
        let mut items: Vec<&Item<'_>> = self.artifacts.iter().collect();
        items.sort_by_key(|item| item.identity.phase.rank());
        let rows = items.iter().map(|item| {
            let Identity { phase, kind, qualified_name, path, .. } = &item.identity;
            let area =
                item.area.zip(item.area_source).map_or("-".into(), |(area, source)| format!("{area} ({source})"));
            [
                phase.to_string(),
                kind.to_string(),
                (*qualified_name).to_owned(),
                item.tokens.to_string(),
                area,
                path.clone(),
            ]
        });
        page.table(["PHASE", "KIND", "NAME", "TOKENS", "AREA", "PATH"], rows);
        let count = |phase| items.iter().filter(|item| item.identity.phase == phase).count();
        let [start, on_demand, manual, unknown] =
            [Phase::Start, Phase::OnDemand, Phase::Manual, Phase::Unknown].map(count);
        let tokens: usize = items.iter().filter(|item| item.identity.phase.is_start()).map(|item| item.tokens).sum();
        page.push(Block::Gap);
        page.line(format!(
            "{}: {start} start ({tokens} tokens, unknown included), {on_demand} on_demand, {manual} manual, {unknown} unknown",
            counted(items.len(), "artifact")
        ));
        if let Some(tokenizer) = self.tokenizer {
            page.line(format!("token figures are estimates ({})", tokenizer.in_words()));
        }
        FileProblem::write_all(&self.problems, page);
    }
}
