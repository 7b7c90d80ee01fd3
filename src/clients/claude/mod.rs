//! Claude Code under the `observed` model.

mod agent;
mod budget;
mod chosen;
mod dialect;
mod entries;
mod facts;
mod faults;
pub(super) mod gate;
mod keys;
mod limits;
mod memory;
mod servers;
mod skill;
mod tools;
mod user;

use self::dialect::DIALECT;
use self::limits::{Bar, Limits};
use self::user::User;
use super::shared::plugins::{self, marketplace};
use super::shared::settings::Settings;
use super::shared::{hooks, outside_checkout, scopes_in_checkout, settings, start_scopes, strays};
use crate::files::{File, Place, Reader};
use crate::load::{
    Artifact, Client, Entry, Fault, Fit, Home, Job, ListingSize, Loaded, Loader, Overview, Part, Plugin, Role, Route,
    Run, Session, Skip, SkipKind, Unit, When,
};
use crate::text::RelPath;
use crate::tokens::Tokenizer;

pub(crate) static CLIENT: Client = Client {
    id: "claude",
    title: "Claude Code",
    version: Some(facts::VERSION),
    markers: &[],
    folders: &[".claude"],
    checkouts: &[".claude/worktrees"],
    homes: &[
        Home::file("CLAUDE.md", Role::Instructions).slips(&[".claude.md", "CLAUDE.MD", "CLAUD.md"]),
        Home::file(".claude/CLAUDE.md", Role::Instructions),
        Home::file("CLAUDE.local.md", Role::Instructions).slips(&[".claude/CLAUDE.local.md", ".claude.local.md"]),
        Home::file("AGENTS.md", Role::Instructions).slips(&["AGENT.md", "AGENTS.MD"]),
        Home::skills(".claude/skills", 1),
        Home::files(".claude/rules", Role::Rule, ".md", &[".mdc", ".mdx", ".markdown", ".MD", ".txt"]),
        Home::files(
            ".claude/agents",
            Role::Agent,
            ".md",
            &[".mdc", ".markdown", ".MD", ".txt", ".yaml", ".yml", ".toml"],
        )
        .slips(&[".claude/subagents", ".claude/sub-agents"]),
        Home::files(".claude/commands", Role::Command, ".md", &[".mdc", ".markdown", ".MD", ".md.txt"]),
        Home::files(".claude/output-styles", Role::Style, ".md", &[".MD"]),
        Home::file(".mcp.json", Role::Servers).slips(&[
            ".claude/.mcp.json",
            ".claude/mcp.json",
            ".claude.json",
            "mcp.json",
        ]),
        Home::file(settings::SHARED, Role::Settings).lookalikes(&[".claude/hooks.json", ".claude/hooks/hooks.json"]),
        Home::file(settings::LOCAL, Role::Settings),
    ],
    instructions: "CLAUDE.md",
    nested: When::Reading,
    nests: &[Role::Instructions, Role::Rule, Role::Skill],
    keys: keys::KEYS,
    dialect: |_| &DIALECT,
    has_stand_in: false,
    tokenizer: Tokenizer::Claude,
    gates: Some(&gate::GATES),
    imports: Some(memory::IMPORTS),
    has_plugins: true,
    loader: |session, reader| Box::new(Claude::new(session, reader)),
};

const UNLISTED: &str = "a plugin loads only through a marketplace, and none in the settings lists this one";

struct Claude {
    settings: Settings,
    /// The settings files that apply to this session.
    settings_paths: Vec<RelPath>,
    budget: budget::Budget,
    main: Option<agent::Main>,
    limits: Limits,
    plugins: Vec<plugins::Installed>,
    user: Option<User>,
    overview: Overview,
}

impl Claude {
    fn new(session: &Session, reader: &mut Reader<'_>) -> Claude {
        // A session in a subfolder keeps the top folder's local settings, and loses its shared ones.
        let top = scopes_in_checkout(&session.start, reader).swap_remove(0);
        let mut settings_paths =
            vec![session.start.join(settings::SHARED), top.join(settings::LOCAL), session.start.join(settings::LOCAL)];
        let user = User::find(&top, reader.files);
        settings_paths.splice(0..0, user.as_ref().map(User::settings));
        settings_paths.dedup();
        let mut settings = Settings::read(&settings_paths, facts::SETTINGS, reader);
        let mut overview = Overview { asks_for_imports: true, ..settings.overview() };
        let plugins = marketplace::plugins(&settings, session, &mut overview, reader);
        let is_for_installer = session.part == Part::Plugins;
        if is_for_installer {
            settings = Settings::read(&[], &[], reader);
        }
        let loaded = || plugins.iter().filter(|it| it.plugin.dormant.is_none());
        let wanted = settings.text("agent").map(|(name, place)| (name.to_owned(), place));
        let main = wanted
            .or_else(|| loaded().find_map(|plugin| plugin.main_agent(reader)))
            .filter(|_| !is_for_installer)
            .and_then(|(name, place)| {
                agent::Main::find(&name, place, &entries::agents(&plugins, user.as_ref(), session, reader), reader)
            });
        if settings.get_bool("disableAllHooks") != Some(true) {
            let own = settings.files().flat_map(|(file, root)| hooks::at_start(file, root, &session.start, None));
            overview.hooks = own.chain(loaded().flat_map(|plugin| plugin.start_hooks(session, reader))).collect();
        }
        let model = settings.model(main.as_ref().and_then(|main| main.model.as_deref()));
        let budget = budget::Budget::new(&settings, &model, session);
        (overview.context_window, overview.tokenizer) = (budget.window, facts::tokenizer_of(&model));
        let limits = Limits::new(&settings, main.as_ref(), &session.start, reader.files);
        Claude { settings, settings_paths, budget, main, limits, plugins, user, overview }
    }

    /// Whether a path lies in the user's `.claude`, and not merely above the project.
    fn is_users_own(&self, path: &RelPath) -> bool {
        self.user.as_ref().is_some_and(|user| path.is_within(&user.folder))
    }

    fn bar_on(&self, file: &File, reader: &Reader<'_>) -> Option<Bar> {
        self.limits.on_text(&self.settings, reader.files, file)
    }
}

impl Loader for Claude {
    fn entries(&self, session: &Session, reader: &mut Reader<'_>) -> Vec<Entry> {
        entries::list(&self.plugins, self.user.as_ref(), session, reader)
    }

    fn load(&self, job: &mut Job<'_>) -> Loaded {
        let entry = job.entry;
        if let Some(user) = &self.user {
            if entry.path == user.notes {
                return user::load_notes(self, job);
            } else if entry.path == user.state {
                return servers::load_users(&self.settings, user, job);
            }
        }
        match (entry.role, &entry.plugin) {
            (Role::Instructions | Role::Rule, _) => memory::load(self, job),
            (Role::Skill | Role::Command, _) => skill::load(self, job),
            (Role::Agent, _) => agent::load(self, job),
            (Role::Servers, _) => servers::load(&self.settings, job),
            (Role::Settings, _) => chosen::load_settings(self, job),
            (Role::Style, _) => chosen::load_style(self, job),
            (Role::Stray, Some(plugin)) => strays::load_around(plugins::HOMES, &plugin.path, job),
            (Role::Stray, None) if entry.path.ends_with(plugins::MANIFEST) => {
                Skip::err(SkipKind::ByDesign, job.open()?.first_line(), UNLISTED)
            }
            (Role::Stray, None) => strays::load(job),
        }?;
        entry.dormancy().map_or(Ok(()), |cause| Skip::err(SkipKind::Dormant, cause.place.clone(), &cause.message))
    }

    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn fit(&self, costs: &[&ListingSize]) -> Fit {
        self.budget.fit(costs)
    }

    fn faults(&self, entry: &Entry, unit: &Unit, session: &Session, reader: &mut Reader<'_>) -> Vec<Fault> {
        faults::of_unit(&self.settings, entry, unit, session, reader)
    }

    fn explain(&self, path: &RelPath, session: &Session, reader: &mut Reader<'_>) -> Option<Skip> {
        let is_part = |plugin: &Plugin| plugins::HOMES.iter().any(|home| path.is_within(&plugin.path.join(home.path)));
        // Those that load come first.
        let holder = self.plugins.iter().map(|it| &it.plugin).find(|plugin| is_part(plugin));
        let dormant = holder.and_then(|plugin| plugin.dormant.clone());
        let dormant = dormant.map(|it| Skip { kind: SkipKind::Dormant, why: it.message, place: it.place });
        dormant.or_else(|| outside_checkout(path, session, reader))
    }

    fn route(&self, to: &RelPath, loaded_as: &str, reader: &mut Reader<'_>) -> Route {
        memory::route(to, loaded_as, reader)
    }

    fn reads_frontmatter(&self, _: &Entry, unit: &Unit) -> bool {
        !unit.candidates.is_empty() || unit.skip.as_ref().is_none_or(|skip| skip.kind == SkipKind::Dropped)
    }

    fn run_of(&self, agent: &Artifact, session: &Session, _: &mut Reader<'_>) -> Run {
        agent::run(self, agent.file(), session)
    }

    fn switch(&self, session: &Session, reader: &mut Reader<'_>) -> Option<RelPath> {
        let above = self.user.iter().flat_map(|user| &user.above);
        above.chain(&start_scopes(session)).rev().find_map(|scope| memory::claude_md_in(scope, self, reader))
    }
}

/// The verdict on the loser of a name. Losing it to another folder's file is no fault.
fn lose_name(job: &Job<'_>, winner: RelPath, place: Place) -> Loaded {
    let why = format!("{} has the same name and wins", job.session.show(&winner));
    let is_nearer = job.entry.plugin.is_none() && !winner.is_within(&job.entry.scope.join(".claude"));
    Skip::err(if is_nearer { SkipKind::ByDesign } else { SkipKind::Shadowed(winner) }, place, why)
}
