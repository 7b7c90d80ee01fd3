//! GitHub Copilot's command line, in a project that its user trusts.

mod facts;
mod listing;
mod memory;
mod rule;
mod servers;

use super::shared::plugins::{self, Installed, marketplace};
use super::shared::settings::{self, Settings};
use super::shared::{entries, gates, hooks, nested_scopes, outside_checkout, scopes_in_checkout, strays};
use crate::files::{Document, File, Reader};
use crate::load::{
    Artifact, Client, Entry, Fault, Fit, Home, Hook, Job, ListingSize, Loaded, Loader, Overview, Repair, Role, Route,
    Run, Session, Skip, SkipKind, Unit, When,
};
use crate::syntax::Node;
use crate::syntax::frontmatter::STRICT;
use crate::text::RelPath;
use crate::tokens::Tokenizer;

const INSTRUCTIONS: &str = ".github/copilot-instructions.md";
const USER_INSTRUCTIONS: &str = "copilot-instructions.md";
const SETTINGS: [&str; 2] = [".github/copilot/settings.json", ".github/copilot/settings.local.json"];
/// The first wins a name.
const FOLDERS: [&str; 3] = [".github", ".agents", ".claude"];

pub(crate) static CLIENT: Client = Client {
    id: "copilot",
    title: "Copilot",
    version: Some(facts::VERSION),
    markers: &[
        INSTRUCTIONS,
        ".github/instructions",
        ".github/skills",
        ".github/agents",
        ".github/copilot",
        servers::OWN,
    ],
    folders: &FOLDERS,
    checkouts: &[],
    homes: &[
        Home::file(INSTRUCTIONS, Role::Instructions).slips(&[
            "copilot-instructions.md",
            ".copilot-instructions.md",
            ".copilot/instructions.md",
            ".copilot/copilot-instructions.md",
            ".github/instructions.md",
            ".github/copilot/instructions.md",
        ]),
        Home::file("AGENTS.md", Role::Instructions).borrowed(),
        Home::file("CLAUDE.md", Role::Instructions).borrowed(),
        Home::file("GEMINI.md", Role::Instructions).borrowed(),
        Home::files(rule::OWN, Role::Rule, rule::ENDING, &[".instruction.md", "-instructions.md", ".md", ".mdc"]),
        Home::files(".claude/rules", Role::Rule, ".md", &[]).borrowed(),
        Home::skills(".github/skills", facts::SKILL_DEPTH).slips(&[".github/copilot/skills", ".copilot/skills"]),
        Home::skills(".agents/skills", facts::SKILL_DEPTH).borrowed(),
        Home::skills(".claude/skills", facts::SKILL_DEPTH).borrowed(),
        Home::files(".claude/commands", Role::Command, ".md", &[]).borrowed(),
        Home::files(".github/agents", Role::Agent, ".md", &[".yaml", ".yml"]),
        Home::files(".claude/agents", Role::Agent, ".md", &[]).borrowed(),
        Home::file(".mcp.json", Role::Servers).borrowed(),
        Home::file(servers::OWN, Role::Servers).slips(&[".github/.mcp.json"]),
        Home::file(SETTINGS[0], Role::Settings),
    ],
    instructions: "AGENTS.md",
    nested: When::Reading,
    nests: &[Role::Instructions, Role::Rule],
    keys: facts::KEYS,
    dialect: |path| if rule::is_rule(path) { &rule::DIALECT } else { &STRICT },
    tokenizer: Tokenizer::Claude,
    has_stand_in: false,
    gates: Some(&rule::GATES),
    imports: Some(memory::IMPORTS),
    has_plugins: true,
    loader: |session, reader| Box::new(Copilot::new(session, reader)),
};

struct Copilot {
    /// The start folder and those above it, outermost first.
    chain: Vec<RelPath>,
    settings: Settings,
    /// The user's folder, which holds what a project's `.github` does.
    user: Option<RelPath>,
    plugins: Vec<Installed>,
    overview: Overview,
}

impl Copilot {
    fn new(session: &Session, reader: &mut Reader<'_>) -> Copilot {
        let chain = scopes_in_checkout(&session.start, reader);
        let paths = [settings::SHARED, settings::LOCAL, SETTINGS[0], SETTINGS[1]].map(|name| chain[0].join(name));
        let mut overview = Overview { overflow: Some(facts::OVERFLOW), ..Overview::default() };
        let at_top = Session { start: chain[0].clone(), ..session.clone() };
        let mut plugins = marketplace::plugins(&Settings::read(&paths, &[], reader), &at_top, &mut overview, reader);
        // A marketplace is checked as Claude Code reads it.
        plugins.retain(|installed| installed.plugin.dormant.is_none());
        overview.faults.clear();
        overview.hooks = start_hooks(&chain[0], reader);
        let user = reader.files.user_folder("COPILOT_HOME", "", "~/.copilot");
        let own: Vec<RelPath> = user.iter().map(|it| it.join("settings.json")).chain(paths[2..].to_vec()).collect();
        Copilot { settings: Settings::read(&own, &[], reader), user, chain, plugins, overview }
    }
}

impl Loader for Copilot {
    fn entries(&self, session: &Session, reader: &mut Reader<'_>) -> Vec<Entry> {
        let (files, top) = (reader.files, &self.chain[0]);
        let mut all = Vec::new();
        let (user, start) = (self.user.as_ref(), &session.start);
        let of_user = |name, role| entries::file_at(session, files, start, &user?.join(name), role);
        all.extend(of_user(USER_INSTRUCTIONS, Role::Instructions));
        self.chain.iter().for_each(|scope| all.extend(memory::entries(session, files, scope)));
        all.extend(
            user.iter().flat_map(|user| rule::entries_in(files, &user.join("instructions"), rule::ENDING, start)),
        );
        for scope in self.chain.iter().filter(|scope| [top, &session.start].contains(scope)) {
            all.extend(rule::entries(files, scope));
        }
        if session.wants(Role::Skill) {
            all.extend(listing::entries(&self.chain, user, files));
            let parts = plugins::entries(&self.plugins.iter().collect::<Vec<_>>(), session, files).into_iter();
            all.extend(parts.filter(|entry| entry.role != Role::Style));
        }
        for scope in &self.chain {
            for name in [".mcp.json", servers::OWN] {
                all.extend(entries::file(session, files, scope, name, Role::Servers));
            }
        }
        all.extend(of_user("mcp-config.json", Role::Servers));
        all.extend(of_user("settings.json", Role::Settings));
        all.extend(SETTINGS.iter().filter_map(|name| entries::file(session, files, top, name, Role::Settings)));
        for scope in nested_scopes(session, files, &memory::MARKS) {
            all.extend(memory::entries(session, files, scope).into_iter().chain(rule::entries(files, scope)));
        }
        strays::add(&mut all, session, files);
        all
    }

    fn load(&self, job: &mut Job<'_>) -> Loaded {
        match job.entry.role {
            Role::Instructions => memory::load(&self.chain, self.user.as_ref(), job),
            Role::Rule => rule::load(&self.chain[0], job),
            Role::Skill | Role::Command => listing::load_skill(&self.settings, &self.chain, job),
            Role::Agent => listing::load_agent(job),
            Role::Servers => servers::load(&self.settings, job),
            Role::Settings => {
                let file = job.read(Document::MAX_BYTES)?;
                settings::parse(&file, &[]).map(drop).or_else(|error| job.refuse(SkipKind::Void, &file, error))
            }
            Role::Style | Role::Stray => strays::load(job),
        }
    }

    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn fit(&self, costs: &[&ListingSize]) -> Fit {
        listing::fit(costs)
    }

    fn faults(&self, entry: &Entry, unit: &Unit, _: &Session, _: &mut Reader<'_>) -> Vec<Fault> {
        match (entry.role, &unit.file, unit.artifacts().first()) {
            (Role::Rule, _, Some(text)) => rule::fault(entry, text).into_iter().collect(),
            (Role::Skill, _, Some(skill)) if entry.plugin.is_none() => gates::foreign_gates(&CLIENT, skill, ""),
            (Role::Servers, Some(file), _) => servers::fault(file).into_iter().collect(),
            (Role::Settings, Some(file), _) => servers::SETTING_KEYS.faults(file, &file.doc.json().unwrap_or_default()),
            _ => Vec::new(),
        }
    }

    fn run_of(&self, agent: &Artifact, session: &Session, _: &mut Reader<'_>) -> Run {
        let keys = agent.file().doc.keys(&STRICT);
        Run {
            has_instructions: Some(keys.get_bool("include-custom-instructions") == Some(true)),
            skills: keys.items_of("skills").iter().filter_map(Node::as_str).map(str::to_owned).collect(),
            ..Run::of_markdown(agent.file(), session)
        }
    }

    fn repair(&self, _: &Entry, skip: &Skip, _: &mut Reader<'_>) -> Option<Repair> {
        listing::repair(&skip.place)
    }

    fn explain(&self, path: &RelPath, session: &Session, reader: &mut Reader<'_>) -> Option<Skip> {
        let is_in_folder = path.as_str().split_once(".claude/commands/").is_some_and(|(_, rest)| rest.contains('/'));
        let why = "it lists no command in a folder".into();
        let own = is_in_folder.then(|| Skip { kind: SkipKind::ByDesign, why, place: File::absent(path).first_line() });
        outside_checkout(path, session, reader).or(own)
    }

    fn route(&self, to: &RelPath, _: &str, _: &mut Reader<'_>) -> Route {
        if CLIENT.reads_file(to.name()) { Route::Direct } else { Route::Closed }
    }
}

fn start_hooks(top: &RelPath, reader: &mut Reader<'_>) -> Vec<Hook> {
    let folder = top.join(".github/hooks");
    if !reader.exists(&folder) {
        return Vec::new();
    }
    reader.depend_on_tree();
    let mut found = Vec::new();
    for path in reader.files.expand(&folder, 1).iter().filter(|path| path.extension() == Some("json")) {
        let Some((file, root)) = reader.open(path).and_then(|file| Some((file.clone(), file.doc.json().ok()?))) else {
            continue;
        };
        let listed = root.get("hooks").map_or(&[][..], |hooks| hooks.items_of("sessionStart"));
        let commands = listed.iter().filter_map(|hook| hook.get("bash").or(hook.get("command")));
        found
            .extend(commands.map(|node| hooks::answering_in_json(hooks::read("sessionStart", &file, node, top, None))));
    }
    found
}
