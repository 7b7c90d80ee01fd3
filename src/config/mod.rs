//! The configuration: ai-rulez's layers, then `exposure.toml`, then the area map that they name.

pub(crate) mod accepts;
pub(crate) mod ai_rulez;
pub(crate) mod areas;
mod claims;
mod layers;
pub(crate) mod layout;
pub(crate) mod lint;
pub(crate) mod measurements;
mod read_areas;
pub(crate) mod shape;
pub(crate) mod terms;
mod values;
pub(crate) mod write;

use std::collections::BTreeSet;
use std::sync::Arc;

use strum::VariantNames;

use self::ai_rulez::baseline::Baseline;
use self::ai_rulez::delivery::Delivery;
use self::areas::AreaMap;
use self::layers::Layers;
use self::layout::Layout;
use self::lint::{Lint, RuleNames};
use crate::clients;
use crate::clients::ai_rulez::Harness;
use crate::files::{File, Files, Place, Reader};
use crate::load::server::Measurement;
use crate::load::{Client, Imports, Model, PluginMode};
use crate::syntax::Node;
use crate::syntax::frontmatter::STRICT;
use crate::syntax::glob::GlobList;
use crate::text::RelPath;
use crate::tokens::Tokenizer;

pub(crate) use self::read_areas::is_area_name;

pub(crate) const OWN_FILE: &str = "exposure.toml";

/// What a command line or an editor sets over the configuration.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Overrides {
    pub(crate) model: Option<Model>,
    pub(crate) client: Option<&'static Client>,
    pub(crate) tokenizer: Option<Tokenizer>,
    pub(crate) plugins: Option<PluginMode>,
    pub(crate) context_window: Option<usize>,
    pub(crate) mcp_server_tokens: Option<usize>,
    /// Figures for the servers that the configuration has none for.
    pub(crate) measurements: Vec<Measurement>,
    pub(crate) analyzers: Vec<String>,
    /// A map to use instead of the configured one.
    pub(crate) areas: Option<std::path::PathBuf>,
    pub(crate) baseline: Option<std::path::PathBuf>,
    pub(crate) skip_local_layer: bool,
    /// The user's own files count too.
    pub(crate) user: bool,
    /// Only the measured client's start tokens are wanted, which spares the walk.
    pub(crate) start_only: bool,
}

pub(crate) struct Config {
    /// The first layer of the ai-rulez configuration.
    pub(crate) ai_rulez: Option<File>,
    /// Every layer, in order.
    pub(crate) layers: Vec<File>,
    /// What makes the configuration unusable. Everything else here is then a best effort.
    pub(crate) errors: Vec<Problem>,
    pub(crate) model: Model,
    /// The model and client that a run with no flag has. Its acceptances were written for those.
    pub(crate) usual: (Model, &'static Client),
    /// The nested roots that `--recursive` skips: folders or globs of folders, from the root.
    pub(crate) recursive_exclude: Vec<String>,
    /// `None` leaves it to the model and the client.
    pub(crate) tokenizer: Option<Tokenizer>,
    /// Those in use.
    pub(crate) clients: Vec<&'static Client>,
    /// Those that the repository has files for, unless `clients` names them.
    pub(crate) detected: Option<Vec<&'static Client>>,
    pub(crate) exclude: Arc<GlobList>,
    /// Where the `claude` preset is on, or would be if it needed saying.
    pub(crate) claude_preset: Option<Place>,
    pub(crate) exposure: Exposure,
    /// `None` if there is no map, or `map_problems` has any.
    pub(crate) map: Option<AreaMap>,
    pub(crate) areas_file: Option<File>,
    pub(crate) map_problems: Vec<Problem>,
    /// The ids of moves that are not to be advised.
    pub(crate) declined: BTreeSet<String>,
    pub(crate) measurements: Arc<[Measurement]>,
    pub(crate) lint: Lint,
    pub(crate) baseline: Baseline,
    pub(crate) delivery: Delivery,
    /// The files that the manifest of `ai-rulez generate` names.
    pub(crate) generated: BTreeSet<RelPath>,
}

/// The scalars of `[exposure]`.
pub(crate) struct Exposure {
    /// The first header of the table, if there is one.
    pub(crate) table: Option<Place>,
    /// The one whose session is measured.
    pub(crate) client: &'static Client,
    pub(crate) plugins: PluginMode,
    pub(crate) context_window: Option<usize>,
    pub(crate) mcp_server_tokens: usize,
    /// The budget of `client`.
    pub(crate) budget: Option<Placed<usize>>,
    /// Those of the other clients.
    pub(crate) other_budgets: Vec<(&'static Client, usize)>,
    /// The table `[budgets]`, which holds whichever client is measured.
    pub(crate) budgets: Vec<(&'static Client, Placed<usize>)>,
    pub(crate) read_budget: Option<Placed<usize>>,
    pub(crate) collision_min_score: Option<Placed<f64>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Placed<T> {
    pub(crate) value: T,
    pub(crate) place: Place,
}

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub(crate) place: Place,
    pub(crate) message: String,
    /// The line that the command line reports, where that is not the place's.
    pub(crate) line: Option<usize>,
}

impl Problem {
    fn new(place: Place, message: impl Into<String>) -> Problem {
        Problem { place, message: message.into(), line: None }
    }
}

impl Config {
    /// `last` is the one before, if no file has come or gone since.
    pub(crate) fn load(
        layout: &Layout,
        overrides: &Overrides,
        rules: &RuleNames,
        last: Option<&Config>,
        reader: &mut Reader<'_>,
    ) -> Config {
        let mut errors = Vec::new();
        let layers = Layers::load(layout, overrides, reader, &mut errors);
        let mut map_problems = Vec::new();
        let listed = layers.clients(&mut errors);
        let first = listed.as_ref().filter(|all| !all.contains(&clients::DEFAULT)).and_then(|all| all.first().copied());
        let exposure = Exposure::read(&layers, overrides, first.unwrap_or(clients::DEFAULT), &mut map_problems);
        let exclude = Arc::new(GlobList::new(layers.globs(layers.merged.items_of("exclude"), &mut errors)));
        let known = last.filter(|last| last.exclude == exclude).and_then(|last| last.detected.clone());
        let detected = (listed.is_none() && !overrides.start_only)
            .then(|| known.unwrap_or_else(|| detect_clients(layout, &exclude, reader.files)));
        let is_used = |client: &&Client| *client == exposure.client || detected.iter().flatten().any(|it| it == client);
        let (map, areas_file) = read_areas::read(&layers, layout, overrides, reader, &mut map_problems);
        let by_default = if layers.has_ai_rulez_exposure { Model::AiRulez } else { Model::Observed };
        let own_model = layers.choice(layers.merged.get("model"), "model", Model::VARIANTS, &mut errors);
        let tokenizer = layers.choice(layers.merged.get("tokenizer"), "tokenizer", Tokenizer::VARIANTS, &mut errors);
        let presets = layers.presets();
        let claude_preset = match &layers.ai_rulez {
            Some(_) => presets
                .iter()
                .find(|preset| preset.value.name == clients::DEFAULT.id)
                .map(|preset| preset.place.clone()),
            None => Some(exposure.table.clone().unwrap_or_else(|| File::absent(&layout.own_file()).first_line())),
        };
        let usual_model = own_model.and_then(|name| name.parse().ok()).unwrap_or(by_default);
        let usual_client = layers.merged.get("exposure").and_then(|table| clients::named(table.get_str("harness")?));
        // ai-rulez has no account of any other client, nor of the user's files.
        let is_known = Harness::of(exposure.client).is_some() && !overrides.user;
        Config {
            model: if is_known { overrides.model.unwrap_or(usual_model) } else { Model::Observed },
            usual: (usual_model, usual_client.or(first).unwrap_or(clients::DEFAULT)),
            recursive_exclude: layers
                .merged
                .items_of("recursive_exclude")
                .iter()
                .filter_map(Node::as_str)
                .map(str::to_owned)
                .collect(),
            tokenizer: overrides.tokenizer.or(tokenizer.and_then(|name| name.parse().ok())),
            clients: listed.unwrap_or_else(|| clients::ALL.iter().copied().filter(is_used).collect()),
            detected,
            exclude,
            claude_preset,
            declined: layers
                .merged
                .items_of("declined")
                .iter()
                .filter_map(|it| Some(it.get_str("id")?.into()))
                .collect(),
            exposure,
            map: if map_problems.is_empty() { map } else { None },
            areas_file,
            map_problems,
            measurements: measurements::read(&layers, &mut errors)
                .into_iter()
                .chain(overrides.measurements.clone())
                .collect(),
            lint: Lint::read(&layers, overrides, rules, &mut errors),
            baseline: Baseline::read(&layers, layout, overrides, reader, &mut errors),
            delivery: Delivery::read(&layers, presets),
            generated: generated_files(layout, &layers, reader),
            errors,
            layers: layers.files.into_iter().map(|(_, file)| file).collect(),
            ai_rulez: layers.ai_rulez,
        }
    }

    /// Whether `ai-rulez generate` wrote the file, so that an edit to it would be lost.
    pub(crate) fn is_generated(&self, file: &File) -> bool {
        const MARKS: [&str; 3] = ["AI-RULEZ :: GENERATED FILE", "Generated by ai-rulez from ", "Content-Hash: blake3:"];
        let text = file.text();
        let header = match file.doc.body(&STRICT) {
            0 if text.starts_with("<!--") => text.split("-->").next().unwrap_or_default(),
            body => &text[..body],
        };
        self.generated.contains(&file.path) || MARKS.iter().any(|mark| header.contains(mark))
    }

    /// The first client in use that follows `@path`.
    pub(crate) fn importer(&self) -> Option<(&'static Client, &'static Imports)> {
        self.clients.iter().find_map(|client| Some((*client, client.imports.as_ref()?)))
    }

    /// The layers and the areas file.
    pub(crate) fn files(&self) -> impl Iterator<Item = &File> {
        self.layers.iter().chain(&self.areas_file)
    }
}

impl Exposure {
    fn read(layers: &Layers, overrides: &Overrides, usual: &'static Client, problems: &mut Vec<Problem>) -> Exposure {
        let absent = Node::default();
        let table = layers.merged.get("exposure").unwrap_or(&absent);
        let header = (!table.is_null()).then(|| layers.place(table.span));
        let mut found = Vec::new();
        let client = overrides.client.or(layers.harness(table.get("harness"), &mut found)).unwrap_or(usual);
        let plugins = layers.choice(table.get("plugins"), "exposure.plugins", PluginMode::VARIANTS, &mut found);
        let mut count = |key: &str| {
            let entry = table.entry(key)?;
            let place = layers.place(entry.span());
            if entry.node.as_integer()? < 0 && found.iter().all(|known| known.place != place) {
                found.push(Problem::new(place.clone(), format!("exposure.{key} must not be negative")));
            }
            entry.node.as_count().filter(|value| *value > 0).map(|value| Placed { value, place })
        };
        let context_window = count("context_window").map(|window| window.value);
        // A client with no key of its own has that of the default one while it is measured.
        let key_of = |whose: &Client| {
            Harness::of(whose).or((whose == client).then_some(Harness::ALL[0])).map(Harness::budget_key)
        };
        let budgets = clients::ALL.iter().filter_map(|whose| Some((*whose, count(key_of(whose)?)?)));
        let (mut budget, others): (Vec<_>, Vec<_>) = budgets.partition(|(whose, _)| *whose == client);
        let budgets = layers.budgets(problems);
        budget.extend(budgets.iter().find(|(whose, _)| *whose == client).cloned());
        let mcp_server_tokens = count("mcp_server_tokens").map(|tokens| tokens.value.min(u32::MAX as usize));
        let read_budget = count("read_budget");
        let collision_min_score = table.entry("collision_min_score").and_then(|entry| {
            let (value, place) = (entry.node.as_number()?, layers.place(entry.span()));
            if !(0.0..=1.0).contains(&value) {
                let message = format!("exposure.collision_min_score must be between 0 and 1, got {value}");
                found.push(Problem::new(place, message));
                return None;
            }
            (value > 0.0).then_some(Placed { value, place })
        });
        problems.extend(found.into_iter().map(|problem| {
            let header = header.as_ref().filter(|header| header.path() == problem.place.path());
            Problem { line: header.map(Place::line), ..problem }
        }));
        Exposure {
            table: header,
            client,
            plugins: overrides.plugins.or(plugins.and_then(|name| name.parse().ok())).unwrap_or(PluginMode::Enabled),
            context_window: overrides.context_window.or(context_window),
            mcp_server_tokens: overrides.mcp_server_tokens.or(mcp_server_tokens).unwrap_or(0),
            budget: budget.pop().map(|(_, budget)| budget),
            other_budgets: others.into_iter().map(|(client, budget)| (client, budget.value)).collect(),
            budgets,
            read_budget,
            collision_min_score,
        }
    }
}

pub(crate) fn detect_clients(layout: &Layout, exclude: &GlobList, files: &Files) -> Vec<&'static Client> {
    let is_excluded = |path: &RelPath| path.below(&layout.root).is_some_and(|it| exclude.matches(it));
    clients::in_use(files, &layout.start, is_excluded)
}

fn generated_files(layout: &Layout, layers: &Layers, reader: &mut Reader<'_>) -> BTreeSet<RelPath> {
    let manifest = layers.ai_rulez.as_ref().map(|config| config.path.parent().join(".generated-manifest.json"));
    let manifest = manifest.and_then(|path| reader.open(&path)?.doc.json().ok()).unwrap_or_default();
    manifest.items_of("files").iter().filter_map(|file| layout.root.resolve(file.as_str()?)).collect()
}
