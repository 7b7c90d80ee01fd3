//! What the command line prints and the server returns. Each report is a JSON contract with a page for people.

pub(crate) mod advice;
pub(crate) mod areas;
mod beyond;
pub(crate) mod bill;
pub(crate) mod clients;
pub(crate) mod collisions;
pub(crate) mod diff;
pub(crate) mod history;
pub(crate) mod inventory;
pub(crate) mod leakage;
pub(crate) mod not_counted;
mod page;
pub(crate) mod plugins;
pub(crate) mod reads;
pub(crate) mod run;
pub(crate) mod schema;
pub(crate) mod servers;
pub(crate) mod start;
pub(crate) mod starts;
pub(crate) mod usage;
pub(crate) mod validate;
pub(crate) mod verdict;
pub(crate) mod why;
pub(crate) mod words;

use anyhow::{Context, ensure};
use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::Analysis;
use crate::analysis::inventory::Inventory;
use crate::config::Problem;
use crate::config::areas::AreaMap;
use crate::load::{Model, PluginMode};
use crate::text::escape;

pub(crate) use self::page::{Block, Item, Line, Page, Style};

pub(crate) trait Report: Serialize {
    fn write(&self, page: &mut Page);

    fn page(&self) -> Page {
        let mut page = Page::default();
        self.write(&mut page);
        page
    }
}

/// Fails with each fault of the configuration, one to a line.
pub(crate) fn require_config(analysis: &Analysis) -> anyhow::Result<()> {
    refuse(analysis, &analysis.config.errors)
}

/// A report needs a sound area map too, where `validate` would give findings about it.
pub(crate) fn require_sound_map(analysis: &Analysis) -> anyhow::Result<()> {
    require_config(analysis)?;
    refuse(analysis, &analysis.config.map_problems)
}

fn require_map(analysis: &Analysis) -> anyhow::Result<&AreaMap> {
    analysis
        .config
        .map
        .as_ref()
        .context("no area map: run `exposure init`, add [[exposure.areas]], or pass --areas FILE")
}

fn refuse(analysis: &Analysis, problems: &[Problem]) -> anyhow::Result<()> {
    let line = |Problem { place, message, .. }: &Problem| {
        escape::line(&format!("{}:{}: {message}", analysis.show(place.path()), place.line())).into_owned()
    };
    ensure!(problems.is_empty(), "{}", problems.iter().map(line).collect::<Vec<_>>().join("\n"));
    Ok(())
}

/// The keys with which every report opens.
#[derive(Serialize, JsonSchema)]
struct Head {
    #[schemars(extend("const" = 1))]
    schema_version: u8,
    /// The load model. The reports that ai-rulez also has leave it out under `ai-rulez`.
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<Model>,
    /// The absolute folder in which the session starts. Every other path counts from it.
    root: String,
}

impl Head {
    fn new(analysis: &Analysis) -> Head {
        let root = analysis.files.absolute(&analysis.layout.start);
        Head { schema_version: 1, model: Some(analysis.config.model), root }
    }

    /// ai-rulez's schemas are closed to other keys.
    fn compatible(analysis: &Analysis) -> Head {
        let head = Head::new(analysis);
        Head { model: head.model.filter(|model| *model == Model::Observed), ..head }
    }
}

/// The repository's own marketplace.
#[derive(Serialize, JsonSchema)]
struct Plugins<'a> {
    mode: PluginMode,
    /// Its name; empty if there is none.
    marketplace: &'a str,
    available: Vec<AvailablePlugin<'a>>,
    enabled: &'a [String],
    /// Those whose skills are listed.
    loaded: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct AvailablePlugin<'a> {
    name: &'a str,
    path: String,
}

impl Plugins<'_> {
    fn of(inventory: &Inventory) -> Plugins<'_> {
        let (overview, session) = (inventory.overview(), &inventory.session);
        let available =
            overview.available.iter().map(|it| AvailablePlugin { name: &it.name, path: session.show(&it.path) });
        Plugins {
            mode: session.plugins,
            marketplace: &overview.marketplace,
            available: available.collect(),
            enabled: &overview.enabled,
            loaded: &overview.loaded,
        }
    }
}

/// A file that could not be read or decoded.
#[derive(Serialize, JsonSchema)]
struct FileProblem<'a> {
    path: String,
    error: &'a str,
}

impl FileProblem<'_> {
    fn all(inventory: &Inventory) -> Vec<FileProblem<'_>> {
        let of_slots =
            inventory.slots().iter().filter_map(|slot| Some((&slot.entry.path, slot.unit.problem.as_deref()?)));
        let of_session = inventory.overview().problems.iter().map(|(path, error)| (path, error.as_str()));
        of_slots
            .chain(of_session)
            .map(|(path, error)| FileProblem { path: inventory.session.show(path), error })
            .collect()
    }

    fn write_all(problems: &[FileProblem<'_>], page: &mut Page) {
        page.list("problems:", problems.iter().map(|problem| format!("{}: {}", problem.path, problem.error)));
    }
}

/// The areas file as reports name it; empty for an inline map.
fn areas_file(analysis: &Analysis) -> String {
    match &analysis.config.areas_file {
        Some(file) if file.path.is_within(&analysis.layout.start) => analysis.show(&file.path),
        Some(file) => analysis.files.absolute(&file.path),
        None => String::new(),
    }
}
