//! What loading means, for any client.
//!
//! A loader lists its entry files and turns each, by itself, into a [`Unit`]. What units decide among themselves
//! (who keeps a name, whose description fits the listing) comes back to it as a [`Ruling`].

mod artifact;
mod client;
mod excerpt;
mod fault;
mod home;
mod imports;
mod job;
mod run;
pub(crate) mod server;
mod session;
mod unit;

use std::collections::BTreeMap;
use std::sync::Arc;

use compact_str::CompactString;

use crate::files::{Place, Reader};
use crate::text::RelPath;
use crate::tokens::Tokenizer;

pub(crate) use artifact::{Artifact, Cut, Import, Kind, Origin, Phase, Plugin, Visibility, When};
pub(crate) use client::{Client, Imports, Key, MakeLoader};
pub(crate) use excerpt::Excerpt;
pub(crate) use fault::{Fault, FaultKind, Related, Repair};
pub(crate) use home::{Home, SKILL_FILE, Shape};
pub(crate) use imports::{Follower, MAX_IMPORTS};
pub(crate) use job::{Job, Loaded};
pub(crate) use run::Run;
pub(crate) use session::{Model, Part, PluginMode, Session};
pub(crate) use unit::{
    Claim, ListingSize, Loss, LostImport, Purpose, Room, Ruling, Skip, SkipKind, Space, Stage, Unit, Use,
};

pub(crate) trait Loader: Send + Sync {
    /// The files to load, in inventory order. Of two with one path, the first counts.
    fn entries(&self, session: &Session, reader: &mut Reader<'_>) -> Vec<Entry>;

    fn load(&self, job: &mut Job<'_>) -> Loaded;

    fn overview(&self) -> &Overview;

    /// Shares the listing budget among the skills listed at start, given in inventory order.
    fn fit(&self, costs: &[&ListingSize]) -> Fit {
        let budget = self.overview().listing_budget;
        Fit { rooms: vec![Room::Whole; costs.len()], budget, over: (self.overview().context_window == 0).then_some(0) }
    }

    /// A file whose presence changes how many others load. It is asked apart from the settings because people
    /// type in it, and only a different answer redoes the inventory.
    fn switch(&self, _: &Session, _: &mut Reader<'_>) -> Option<RelPath> {
        None
    }

    /// What only this client can know to be wrong with a unit. It is asked only when rules run.
    fn faults(&self, _: &Entry, _: &Unit, _: &Session, _: &mut Reader<'_>) -> Vec<Fault> {
        Vec::new()
    }

    /// The mend for the fault for which it passes a unit over, where only the client can know one.
    fn repair(&self, _: &Entry, _: &Skip, _: &mut Reader<'_>) -> Option<Repair> {
        None
    }

    /// Why it has no entry for a file that looks like its own.
    fn explain(&self, _: &RelPath, _: &Session, _: &mut Reader<'_>) -> Option<Skip> {
        None
    }

    /// How text would reach the client from the instruction file `to`, given the name by which it arrives today.
    fn route(&self, _to: &RelPath, _loaded_as: &str, _: &mut Reader<'_>) -> Route {
        Route::Closed
    }

    /// Whether broken frontmatter in this unit's file is an error of its own, and not only a cause of its verdict.
    fn reads_frontmatter(&self, _: &Entry, _: &Unit) -> bool {
        false
    }

    /// Whether the model may read a file, and so bring in what waits for it. `is_ignored` asks Git's rules.
    fn can_read(&self, _: &RelPath, _: &Session, _is_ignored: &dyn Fn() -> bool) -> bool {
        true
    }

    /// What a run of one of its agents starts with.
    fn run_of(&self, agent: &Artifact, session: &Session, _: &mut Reader<'_>) -> Run {
        Run { has_instructions: session.client.version.map(|_| true), ..Run::of_markdown(agent.file(), session) }
    }
}

pub(crate) enum Route {
    Direct,
    /// Only once this other file has this line.
    Through(RelPath, &'static str),
    Closed,
}

/// A file that a loader will look at.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub(crate) path: RelPath,
    pub(crate) role: Role,
    /// The folder that owns it.
    pub(crate) scope: RelPath,
    /// What its place alone makes it called.
    pub(crate) name: CompactString,
    pub(crate) plugin: Option<Arc<Plugin>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Instructions,
    Rule,
    Skill,
    Command,
    Agent,
    Servers,
    Settings,
    Style,
    /// It lies where artifacts belong, and is none.
    Stray,
}

impl Entry {
    pub(crate) fn new(path: RelPath, role: Role, scope: &RelPath, name: &str) -> Entry {
        Entry { path, role, scope: scope.clone(), name: name.into(), plugin: None }
    }

    /// The user's entries belong to the start folder, as their gates count from there.
    pub(crate) fn is_users(&self) -> bool {
        self.path.is_users()
    }

    /// Why its plugin does not load.
    pub(crate) fn dormancy(&self) -> Option<&Related> {
        self.plugin.as_ref()?.dormant.as_ref()
    }
}

impl Role {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Role::Rule => "rule",
            Role::Agent => "agent",
            Role::Command => "command",
            Role::Skill | Role::Stray => "skill",
            Role::Style => "style",
            Role::Instructions | Role::Servers | Role::Settings => "file",
        }
    }
}

/// What a loader knows of the session as a whole.
#[derive(Debug, Default)]
pub(crate) struct Overview {
    pub(crate) skill_overrides: BTreeMap<String, String>,
    pub(crate) excludes: Vec<String>,
    /// The `enabledPlugins` keys that are on, sorted.
    pub(crate) enabled_keys: Vec<String>,
    pub(crate) marketplace: String,
    pub(crate) available: Vec<Arc<Plugin>>,
    /// Every entry of the repository's marketplaces.
    pub(crate) offered: Vec<Offered>,
    pub(crate) enabled: Vec<String>,
    pub(crate) loaded: Vec<String>,
    /// The enabled plugins whose files are not in the repository, each with where it is enabled.
    pub(crate) outside_plugins: Vec<(String, Place)>,
    pub(crate) context_window: usize,
    /// Where the settings name a model that does not have the client's usual one.
    pub(crate) tokenizer: Option<Tokenizer>,
    /// The characters that the repository's skills may take.
    pub(crate) listing_budget: usize,
    /// A skill is listed by name and path alone.
    pub(crate) omits_descriptions: bool,
    /// What opens the one line that names all skills past the budget. Without it, each keeps a line.
    pub(crate) overflow: Option<&'static str>,
    /// An import from outside the start folder needs the approval of the user.
    pub(crate) asks_for_imports: bool,
    pub(crate) problems: Vec<(RelPath, String)>,
    /// Those that belong to no unit.
    pub(crate) faults: Vec<Fault>,
    pub(crate) hooks: Vec<Hook>,
}

/// A plugin as a marketplace lists it.
#[derive(Debug)]
pub(crate) struct Offered {
    pub(crate) name: String,
    pub(crate) place: Place,
    /// The very one that its entries point to. `None` if its files are not here.
    pub(crate) plugin: Option<Arc<Plugin>>,
    /// Why nobody can install it.
    pub(crate) fault: Option<String>,
}

/// A command whose output is start text. It is never run here.
#[derive(Debug)]
pub(crate) struct Hook {
    pub(crate) event: &'static str,
    pub(crate) command: Place,
    /// The folder of the plugin that it belongs to.
    pub(crate) plugin: Option<RelPath>,
    /// Each word that may be a path.
    pub(crate) named: Vec<RelPath>,
    /// Those of which it surely prints the whole text.
    pub(crate) printed: Vec<RelPath>,
    /// The most characters that arrive whole.
    pub(crate) cap: usize,
}

pub(crate) struct Fit {
    pub(crate) rooms: Vec<Room>,
    /// In characters.
    pub(crate) budget: usize,
    /// By how much the whole lines would pass it, where the client counts otherwise than by adding them up.
    pub(crate) over: Option<usize>,
}
