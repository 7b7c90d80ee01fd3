//! All that the rules and reports read: the files, the configuration and the inventories over them.

pub(crate) mod collisions;
pub(crate) mod inventory;

use std::sync::OnceLock;

use crate::analysis::collisions::{Collisions, Key, Listing};
use crate::analysis::inventory::{Delta, Inventory, map_all};
use crate::clients::ai_rulez::sources::Sources;
use crate::config::areas::Placement;
use crate::config::layout::Layout;
use crate::config::lint::RuleNames;
use crate::config::{Config, Overrides};
use crate::files::{Changes, Files, Reads, Store};
use crate::load::{Artifact, Harness, Kind, Model, Session};
use crate::text::RelPath;

/// The threshold for collisions where none is configured.
const DEFAULT_MIN_SCORE: f64 = 0.1;

pub(crate) struct Analysis {
    pub(crate) layout: Layout,
    pub(crate) overrides: Overrides,
    pub(crate) files: Files,
    pub(crate) config: Config,
    config_reads: Reads,
    rule_names: Box<RuleNames>,
    /// By [`View::index`]. Each is built when something first reads it, and kept current from then on.
    inventories: [OnceLock<Inventory>; 5],
    /// Among the listings of [`Analysis::claude`], while AR9W2 is on.
    pub(crate) collisions: Option<Collisions>,
}

/// One of the inventories.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum View {
    Load(Model, Harness),
    Sources,
}

impl View {
    pub(crate) const ALL: [View; 5] = [
        View::Load(Model::AiRulez, Harness::Claude),
        View::Load(Model::AiRulez, Harness::Codex),
        View::Load(Model::Observed, Harness::Claude),
        View::Load(Model::Observed, Harness::Codex),
        View::Sources,
    ];

    pub(crate) fn index(self) -> usize {
        match self {
            View::Load(model, harness) => 2 * model as usize + harness as usize,
            View::Sources => 4,
        }
    }
}

/// What one change did to the analysis.
#[derive(Default)]
pub(crate) struct Update {
    pub(crate) config: bool,
    /// By [`View::index`].
    pub(crate) deltas: [Delta; 5],
}

impl Analysis {
    pub(crate) fn new(layout: Layout, overrides: Overrides, store: Store, rule_names: Box<RuleNames>) -> Analysis {
        let files = Files::new(layout.top.clone(), layout.start.clone(), store);
        let mut reader = files.reader();
        let config = Config::load(&layout, &overrides, &rule_names, &mut reader);
        let config_reads = reader.finish();
        Analysis {
            layout,
            overrides,
            files,
            config,
            config_reads,
            rule_names,
            inventories: Default::default(),
            collisions: None,
        }
    }

    /// Follows changes that `files` has already taken in.
    pub(crate) fn update(&mut self, changes: &Changes) -> Update {
        let mut update = Update { config: self.config_reads.are_touched_by(changes), ..Update::default() };
        if update.config {
            // Two large maps need not be held at once.
            self.config.map = None;
            let mut reader = self.files.reader();
            self.config = Config::load(&self.layout, &self.overrides, &self.rule_names, &mut reader);
            self.config_reads = reader.finish();
        }
        for view in View::ALL {
            let session = update.config.then(|| self.session_for(view, &self.layout.start));
            if let Some(inventory) = self.inventories[view.index()].get_mut() {
                update.deltas[view.index()] = inventory.update(session, &self.files, changes);
            }
        }
        update
    }

    pub(crate) fn inventory(&self, view: View) -> &Inventory {
        self.inventories[view.index()].get_or_init(|| self.started_in(view, &self.layout.start))
    }

    /// An inventory for a session that starts in another folder of the project. It is not kept current.
    pub(crate) fn started_in(&self, view: View, start: &RelPath) -> Inventory {
        let make_loader = if view == View::Sources {
            |_: &_, _: &mut crate::files::Reader<'_>| Box::new(Sources::default()) as _
        } else {
            crate::clients::loader
        };
        Inventory::new(self.session_for(view, start), make_loader, &self.files)
    }

    /// The model and client in use.
    pub(crate) fn view(&self) -> View {
        View::Load(self.config.model, self.config.exposure.harness)
    }

    pub(crate) fn session(&self) -> &Inventory {
        self.inventory(self.view())
    }

    /// Claude Code under the model in use, which some rules read whatever the client.
    pub(crate) fn claude(&self) -> &Inventory {
        self.inventory(View::Load(self.config.model, Harness::Claude))
    }

    /// What `inventory`, `areas` and `collisions` read: as in ai-rulez, the configured client does not move them.
    pub(crate) fn listed(&self) -> &Inventory {
        if self.overrides.harness.is_some() { self.session() } else { self.claude() }
    }

    pub(crate) fn observed(&self, harness: Harness) -> &Inventory {
        self.inventory(View::Load(Model::Observed, harness))
    }

    /// A path as reports print it: from the start folder.
    pub(crate) fn show(&self, path: &RelPath) -> String {
        path.relative_to(&self.layout.start)
    }

    /// The estimate for the tools of the MCP servers at start.
    pub(crate) fn mcp_tokens(&self, inventory: &Inventory) -> usize {
        inventory.totals.servers.saturating_mul(self.config.exposure.mcp_server_tokens)
    }

    pub(crate) fn start_tokens(&self, inventory: &Inventory) -> usize {
        inventory.totals.tokens.saturating_add(self.mcp_tokens(inventory))
    }

    /// An artifact's area. `None` without a usable map.
    pub(crate) fn place(&self, artifact: &Artifact) -> Option<Placement<'_>> {
        let names = [&*artifact.name, artifact.bare_name()];
        let skill_names = if artifact.kind == Kind::Skill { &names[..] } else { &[] };
        let text =
            if artifact.kind == Kind::Skill && artifact.plugin.is_some() { &artifact.name } else { artifact.text() };
        Some(self.config.map.as_ref()?.place(skill_names, self.claimable(artifact.area_scope()), text))
    }

    /// The skill that `skill_areas` or an agent means by a name.
    pub(crate) fn skill(&self, name: &str) -> Option<&Artifact> {
        let skills = || {
            [self.session(), self.claude()]
                .into_iter()
                .flat_map(Inventory::artifacts)
                .filter(|it| it.kind == Kind::Skill)
        };
        skills().find(|skill| &*skill.name == name).or_else(|| skills().find(|skill| skill.bare_name() == name))
    }

    /// The area that claims a folder. `None` without a usable map.
    pub(crate) fn place_folder(&self, folder: &RelPath) -> Option<Placement<'_>> {
        Some(self.config.map.as_ref()?.place(&[], self.claimable(folder), ""))
    }

    /// The least score of a collision.
    pub(crate) fn min_score(&self) -> f64 {
        self.config.exposure.collision_min_score.as_ref().map_or(DEFAULT_MIN_SCORE, |score| score.value)
    }

    /// A folder as path claims name it. None can claim one above the project root.
    pub(crate) fn claimable<'a>(&self, folder: &'a RelPath) -> &'a str {
        folder.below(&self.layout.root).unwrap_or_default()
    }

    /// Brings `collisions` up to date with the listings of some slots.
    pub(crate) fn rank(&self, collisions: &mut Collisions, inventory: &Inventory, positions: &[usize]) {
        let listings = map_all(positions, |&position| {
            let artifacts = inventory.slots()[position].unit.artifacts().iter().enumerate();
            let listed = artifacts.filter(|(_, artifact)| artifact.is_listed() && artifact.phase.is_start());
            let listings = listed.map(|(index, artifact)| {
                let area =
                    self.place(artifact).and_then(|placement| placement.area).map_or(usize::MAX, |(area, _)| area);
                (index, Listing { path: artifact.path(), name: &artifact.name, text: artifact.text(), area })
            });
            (position, listings.collect())
        });
        collisions.update(&listings);
    }

    fn session_for(&self, view: View, start: &RelPath) -> Session {
        let (model, harness) =
            if let View::Load(model, harness) = view { (model, harness) } else { (Model::AiRulez, Harness::Claude) };
        Session {
            model,
            harness,
            start: start.clone(),
            plugins: self.config.exposure.plugins,
            context_window: self.config.exposure.context_window,
            root: self.layout.root.clone(),
            exclude: self.config.exclude.clone(),
        }
    }
}

/// The artifact that a collision names.
pub(crate) fn listing_at(inventory: &Inventory, (position, index): Key) -> &Artifact {
    &inventory.slots()[position].unit.artifacts()[index]
}
