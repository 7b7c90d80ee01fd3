//! All that the rules and reports read: the files, the configuration and the inventories over them.

pub(crate) mod collisions;
pub(crate) mod inventory;
pub(crate) mod names;
pub(crate) mod reads;
pub(crate) mod setting;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use crate::analysis::collisions::{Collisions, Key, Listing};
use crate::analysis::inventory::{Delta, Inventory, map_all};
use crate::clients;
use crate::clients::ai_rulez::Harness;
use crate::clients::ai_rulez::sources::Sources;
use crate::config::areas::Placement;
use crate::config::layout::Layout;
use crate::config::lint::RuleNames;
use crate::config::{Config, Overrides, detect_clients};
use crate::files::{Changes, Files, Reads, Store};
use crate::load::{Artifact, Client, Kind, Model, Part, PluginMode, Session};
use crate::text::{RelPath, Span};
use crate::tokens::Tokenizer;

/// The threshold for collisions where none is configured.
const DEFAULT_MIN_SCORE: f64 = 0.1;

pub(crate) struct Analysis {
    pub(crate) layout: Layout,
    pub(crate) overrides: Overrides,
    pub(crate) files: Files,
    pub(crate) config: Config,
    config_reads: Reads,
    rule_names: Box<RuleNames>,
    /// Each is built when something first reads it, and kept current from then on.
    inventories: BTreeMap<View, OnceLock<Inventory>>,
    /// Among the listings of [`Analysis::of_default`], while AR9W2 is on.
    pub(crate) collisions: Option<Collisions>,
}

/// Names one of the inventories.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum View {
    /// A client, by its place in the table, under a model that knows it.
    Load(Model, u8),
    Sources,
}

impl View {
    pub(crate) fn new(model: Model, client: &Client) -> View {
        let model = if Harness::of(client).is_some() { model } else { Model::Observed };
        View::Load(model, (0..).zip(clients::ALL).find(|(_, known)| **known == client).map_or(0, |(index, _)| index))
    }

    /// The views of these clients under both models, and the sources.
    pub(crate) fn all(clients: &[&Client]) -> BTreeSet<View> {
        let loads = clients.iter().flat_map(|it| [Model::AiRulez, Model::Observed].map(|model| View::new(model, it)));
        loads.chain([View::Sources]).collect()
    }

    /// ai-rulez reads its sources strictly, as it does all else.
    pub(crate) fn parts(self) -> (Model, &'static Client) {
        match self {
            View::Load(model, index) => (model, clients::ALL[usize::from(index)]),
            View::Sources => (Model::AiRulez, clients::DEFAULT),
        }
    }
}

/// What one change did to the analysis.
#[derive(Default)]
pub(crate) struct Update {
    pub(crate) config: bool,
    /// For each inventory that is built.
    pub(crate) deltas: BTreeMap<View, Delta>,
}

impl Analysis {
    pub(crate) fn new(layout: Layout, overrides: Overrides, store: Store, rule_names: Box<RuleNames>) -> Analysis {
        let files =
            Files::new(layout.top.clone(), layout.start.clone(), clients::folders(), store).with_user(overrides.user);
        let mut reader = files.reader();
        let config = Config::load(&layout, &overrides, &rule_names, None, &mut reader);
        let config_reads = reader.finish();
        Analysis {
            layout,
            overrides,
            files,
            config,
            config_reads,
            rule_names,
            inventories: View::all(clients::ALL).into_iter().map(|view| (view, OnceLock::new())).collect(),
            collisions: None,
        }
    }

    /// Follows changes that `files` has already taken in.
    pub(crate) fn update(&mut self, changes: &Changes) -> Update {
        let has_other_clients =
            |known: &Vec<_>| *known != detect_clients(&self.layout, &self.config.exclude, &self.files);
        let config = self.config_reads.are_touched_by(changes)
            || (changes.structure && self.config.detected.as_ref().is_some_and(has_other_clients));
        let mut update = Update { config, ..Update::default() };
        if update.config {
            // Two large maps need not be held at once.
            self.config.map = None;
            let (mut reader, last) = (self.files.reader(), (!changes.structure).then_some(&self.config));
            self.config = Config::load(&self.layout, &self.overrides, &self.rule_names, last, &mut reader);
            self.config_reads = reader.finish();
        }
        for (view, inventory) in &mut self.inventories {
            if let Some(inventory) = inventory.get_mut() {
                let session = update.config.then(|| Session {
                    part: part(&self.overrides, *view),
                    ..session(&self.config, &self.layout, *view, &self.layout.start)
                });
                update.deltas.insert(*view, inventory.update(session, &self.files, changes));
            }
        }
        update
    }

    pub(crate) fn inventory(&self, view: View) -> &Inventory {
        self.inventories[&view].get_or_init(|| self.started_in(view, &self.layout.start, part(&self.overrides, view)))
    }

    /// An inventory for a session that starts in another folder of the project. It is not kept current.
    pub(crate) fn started_in(&self, view: View, start: &RelPath, part: Part) -> Inventory {
        self.build(view, Session { part, ..session(&self.config, &self.layout, view, start) })
    }

    /// The session that is measured, with the folders of some files that it reads. It is not kept current.
    pub(crate) fn visiting(&self, paths: &[RelPath]) -> Inventory {
        let view = self.session_view();
        let visits: BTreeSet<RelPath> =
            paths.iter().flat_map(|it| it.lineage().rev().skip(1)).map(RelPath::new).collect();
        let usual = session(&self.config, &self.layout, view, &self.layout.start);
        self.build(view, Session { visits: visits.into_iter().collect(), ..usual })
    }

    /// A session with every plugin of the repository's marketplaces. It is not kept current.
    pub(crate) fn with_all_plugins(&self) -> Inventory {
        let view = View::new(Model::Observed, self.client());
        let usual = session(&self.config, &self.layout, view, &self.layout.start);
        self.build(view, Session { part: Part::Plugins, plugins: PluginMode::All, ..usual })
    }

    /// A client's session under another tokenizer. It is not kept current.
    pub(crate) fn counted_by(&self, client: &Client, tokenizer: Tokenizer) -> Inventory {
        let view = View::new(self.config.model, client);
        self.build(
            view,
            Session { tokenizer: Some(tokenizer), ..session(&self.config, &self.layout, view, &self.layout.start) },
        )
    }

    fn build(&self, view: View, session: Session) -> Inventory {
        let make_loader = match (view, Harness::of(session.client)) {
            (View::Sources, _) => Sources::LOADER,
            (View::Load(Model::AiRulez, _), Some(harness)) => harness.loader(),
            _ => session.client.loader,
        };
        Inventory::new(session, make_loader, &self.files)
    }

    pub(crate) fn is_in_use(&self, view: View) -> bool {
        view == View::Sources || self.config.clients.contains(&view.parts().1)
    }

    /// The clients in use, and the one that is measured.
    pub(crate) fn shown_clients(&self) -> Vec<&'static Client> {
        clients::ALL.iter().copied().filter(|it| *it == self.client() || self.config.clients.contains(it)).collect()
    }

    /// The client whose session is measured.
    pub(crate) fn client(&self) -> &'static Client {
        self.config.exposure.client
    }

    /// A client's inventory under the model in use.
    pub(crate) fn of(&self, client: &Client) -> &Inventory {
        self.inventory(View::new(self.config.model, client))
    }

    pub(crate) fn session(&self) -> &Inventory {
        self.of(self.client())
    }

    /// What some of ai-rulez's rules read, whatever the client.
    pub(crate) fn of_default(&self) -> &Inventory {
        self.of(clients::DEFAULT)
    }

    /// What `inventory`, `areas` and `collisions` read: as in ai-rulez, the configured client does not move them.
    pub(crate) fn listed(&self) -> &Inventory {
        if self.overrides.client.is_some() { self.session() } else { self.of_default() }
    }

    /// The inventory of each client in use, as it really loads.
    pub(crate) fn observed(&self) -> impl Iterator<Item = &Inventory> {
        self.observed_views().map(|view| self.inventory(view))
    }

    pub(crate) fn observed_views(&self) -> impl Iterator<Item = View> {
        self.config.clients.iter().map(|client| View::new(Model::Observed, client))
    }

    pub(crate) fn session_view(&self) -> View {
        View::new(self.config.model, self.client())
    }

    /// Builds inventories side by side, as much of each one's work takes only one thread.
    pub(crate) fn load_all(&self, views: impl Iterator<Item = View>) {
        // Each once, or both threads could begin with the same.
        let views: BTreeSet<View> = views.collect();
        self.files.walked();
        // Not in the pool: a thread of that must never wait for an inventory.
        std::thread::scope(|scope| {
            scope.spawn(|| views.iter().rev().for_each(|view| _ = self.inventory(*view)));
            views.iter().for_each(|view| _ = self.inventory(*view));
        });
    }

    /// The source files of the measured session, in groups by what reading one brings in. The heaviest comes first.
    pub(crate) fn first_reads(&self) -> Vec<reads::FirstRead<'_>> {
        reads::ranked(self.session(), &self.files)
    }

    /// The tokens of a text that no inventory holds.
    pub(crate) fn count(&self, text: &str, client: &Client) -> usize {
        self.of(client).tokenizer().count(text)
    }

    /// What the body of a skill or agent adds when it is used. No inventory keeps that text.
    pub(crate) fn invoked_tokens(&self, artifact: &Artifact, client: &Client) -> Option<usize> {
        if !artifact.is_listed() || artifact.path().extension() != Some("md") {
            return None;
        }
        let whole = self.files.reader().whole(artifact.file());
        Some(whole.doc.tokens(Span::new(client.body_of(&whole), whole.text().len()), self.of(client).tokenizer()))
    }

    /// A path as reports print it: from the start folder.
    pub(crate) fn show(&self, path: &RelPath) -> String {
        path.relative_to(&self.layout.start)
    }

    /// An artifact's area. `None` without a usable map.
    pub(crate) fn place(&self, artifact: &Artifact) -> Option<Placement<'_>> {
        let names = [&*artifact.name, artifact.bare_name()];
        let skill_names = if artifact.kind == Kind::Skill { &names[..] } else { &[] };
        let text =
            if artifact.kind == Kind::Skill && artifact.plugin.is_some() { &artifact.name } else { artifact.text() };
        let folder = if artifact.path().is_users() { "" } else { self.claimable(artifact.area_scope()) };
        Some(self.config.map.as_ref()?.place(skill_names, folder, text))
    }

    /// The skill that `skill_areas` or an agent means by a name.
    pub(crate) fn skill(&self, name: &str) -> Option<&Artifact> {
        let skills = || {
            [self.session(), self.of_default()]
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
            let listed = artifacts.filter(|(_, artifact)| artifact.is_listed() && artifact.is_at_start());
            let listings = listed.map(|(index, artifact)| {
                let area =
                    self.place(artifact).and_then(|placement| placement.area).map_or(usize::MAX, |(area, _)| area);
                (index, Listing { path: artifact.path(), name: &artifact.name, text: artifact.text(), area })
            });
            (position, listings.collect())
        });
        collisions.update(&listings);
    }
}

/// ai-rulez counts a file that it cannot read as start text, in whichever folder it lies.
fn part(overrides: &Overrides, view: View) -> Part {
    if overrides.start_only && view.parts().0 == Model::Observed { Part::Start } else { Part::All }
}

fn session(config: &Config, layout: &Layout, view: View, start: &RelPath) -> Session {
    let (model, client) = view.parts();
    // Where ai-rulez's figures are shown, those in the messages of our own rules agree with them.
    let is_by_size = model == Model::AiRulez || config.model == Model::AiRulez;
    Session {
        model,
        client,
        start: start.clone(),
        part: Part::All,
        visits: Vec::new(),
        plugins: config.exposure.plugins,
        context_window: config.exposure.context_window,
        tokenizer: config.tokenizer.or(is_by_size.then_some(Tokenizer::Bytes)),
        mcp_server_tokens: config.exposure.mcp_server_tokens,
        measurements: config.measurements.clone(),
        root: layout.root.clone(),
        exclude: config.exclude.clone(),
    }
}

/// The artifact that a collision names.
pub(crate) fn listing_at(inventory: &Inventory, (position, index): Key) -> &Artifact {
    &inventory.slots()[position].unit.artifacts()[index]
}
