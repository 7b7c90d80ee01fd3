//! Codex under the `observed` model, in a project that its user trusts.

mod budget;
mod chain;
mod config;
mod dialect;
mod facts;
mod role;
pub(super) mod skill;
mod tools;

use self::config::Config;
use self::dialect::DIALECT;
use super::shared::keys::{DESCRIPTION, NAME};
use super::shared::{entries::file_at, nested_scopes, outside_checkout, scopes_in_checkout, strays};
use crate::files::{Document, Files, Reader};
use crate::load::{
    Artifact, Client, Entry, Fault, Fit, Home, Job, ListingSize, Loaded, Loader, Overview, Repair, Role, Route, Run,
    SKILL_FILE, Session, Skip, SkipKind, Unit, When,
};
use crate::text::RelPath;
use crate::tokens::Tokenizer;

pub(crate) static CLIENT: Client = Client {
    id: "codex",
    title: "Codex",
    version: Some(facts::VERSION),
    markers: &[],
    folders: &[".agents", ".codex"],
    checkouts: &[],
    homes: &[
        Home::file("AGENTS.md", Role::Instructions)
            .slips(&["AGENT.md", "AGENTS.MD"])
            .lookalikes(&[".codex/AGENTS.md", ".agents/AGENTS.md"]),
        Home::file("AGENTS.override.md", Role::Instructions),
        Home::skills(".agents/skills", facts::SKILL_DEPTH).lookalikes(&[".agent/skills"]),
        Home::skills(".codex/skills", facts::SKILL_DEPTH),
        Home::files(".codex/agents", Role::Agent, ".toml", &[".md", ".yaml", ".yml"]),
        Home::file(config::FILE, Role::Settings).slips(&[".codex/config.json", ".codex/settings.toml"]),
    ],
    instructions: "AGENTS.md",
    nested: When::StartingIn,
    keys: &[NAME, DESCRIPTION],
    nests: &[Role::Instructions, Role::Skill, Role::Agent],
    dialect: |_| &DIALECT,
    has_stand_in: false,
    tokenizer: Tokenizer::O200k,
    gates: None,
    imports: None,
    has_plugins: false,
    loader: |session, reader| Box::new(Codex::new(session, reader)),
};

struct Codex {
    config: Config,
    /// The user's folder, which holds what a project's `.codex` does.
    user: Option<RelPath>,
    overview: Overview,
}

impl Codex {
    fn new(session: &Session, reader: &mut Reader<'_>) -> Codex {
        let user = reader.files.user_folder("CODEX_HOME", "", "~/.codex");
        let config = Config::read(user.as_ref(), &scopes_in_checkout(&session.start, reader), reader);
        let context_window =
            session.context_window.or(config.count(&["model_context_window"])).unwrap_or(facts::DEFAULT_WINDOW);
        let overview =
            Overview { context_window, omits_descriptions: !config.lists_descriptions(), ..Overview::default() };
        Codex { config, user, overview }
    }

    /// `scopes` load together, and the outermost comes first. The user's folder goes with those at start.
    fn list(
        &self,
        user: Option<&RelPath>,
        scopes: &[RelPath],
        session: &Session,
        files: &Files,
        entries: &mut Vec<Entry>,
    ) {
        let start = &session.start;
        for path in user.iter().flat_map(|user| chain::NAMES.map(|name| user.join(name))) {
            entries.extend(file_at(session, files, start, &path, Role::Instructions));
        }
        for scope in scopes {
            for name in self.config.instruction_names() {
                entries.extend(file_at(session, files, scope, &scope.join(name), Role::Instructions));
            }
        }
        if !session.wants(Role::Skill) {
            return;
        }
        // The roots that hold a skill are numbered in this order, with the client's own before the last kind.
        let mut roots: Vec<_> = scopes.iter().rev().map(|scope| (scope, scope.join(".codex/skills"))).collect();
        if let Some(user) = user {
            roots.push((start, user.join("skills")));
            roots.extend(files.user_path("~/.agents/skills").map(|root| (start, root)));
        }
        let own = roots.len();
        roots.extend(scopes.iter().map(|scope| (scope, scope.join(".agents/skills"))));
        let mut number = 0;
        for (index, (scope, root)) in roots.iter().enumerate() {
            number += usize::from(index == own && self.config.lists_own_skills());
            let found = skills(files, scope, root, number);
            number += usize::from(!found.is_empty());
            entries.extend(found);
        }
        let furnished = scopes.iter().filter(|scope| files.folder(scope).holds(".codex"));
        for (scope, folder) in furnished.map(|it| (it, it.join(".codex"))).chain(user.map(|it| (start, it.clone()))) {
            let below = |name: &str, extension: &'static str, role: Role| {
                let found = files.expand(&folder.join(name), usize::MAX).into_iter();
                found
                    .filter(move |path| path.extension() == Some(extension))
                    .map(move |path| Entry::new(path, role, scope, ""))
            };
            let settings = file_at(session, files, scope, &folder.join(config::NAME), Role::Settings);
            entries.extend(settings.map(|entry| Entry { name: "".into(), ..entry }));
            entries.extend(below("agents", "toml", Role::Agent).chain(below("rules", "md", Role::Rule)));
        }
    }
}

impl Loader for Codex {
    fn entries(&self, session: &Session, reader: &mut Reader<'_>) -> Vec<Entry> {
        let mut entries = Vec::new();
        self.list(self.user.as_ref(), &scopes_in_checkout(&session.start, reader), session, reader.files, &mut entries);
        let marks = [self.config.instruction_names(), vec![".agents", ".codex"]].concat();
        for scope in nested_scopes(session, reader.files, &marks) {
            self.list(None, std::slice::from_ref(scope), session, reader.files, &mut entries);
        }
        strays::add(&mut entries, session, reader.files);
        entries
    }

    fn load(&self, job: &mut Job<'_>) -> Loaded {
        match job.entry.role {
            Role::Instructions if job.entry.is_users() => chain::load_users(job),
            Role::Instructions => chain::load(&self.config, job),
            Role::Skill => skill::load(&self.config, job),
            Role::Settings => self.config.load(job),
            Role::Agent => role::load(&self.config, job),
            Role::Rule => {
                let place = job.read(Document::MAX_BYTES)?.first_line();
                Skip::err(SkipKind::ByReference, place, "Codex reads no Markdown from .codex/rules by itself")
            }
            _ => strays::load(job),
        }
    }

    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn faults(&self, entry: &Entry, unit: &Unit, session: &Session, reader: &mut Reader<'_>) -> Vec<Fault> {
        match (entry.role, &unit.file, unit.artifacts().first()) {
            (Role::Settings, Some(file), _) if unit.problem.is_none() => {
                let root = config::toml(file).unwrap_or_default();
                [facts::SETTING_KEYS.faults(file, &root), role::dropped(file, &root, reader)].concat()
            }
            (Role::Instructions, _, Some(it)) => chain::cut(&self.config, it, session, reader).into_iter().collect(),
            (Role::Skill, _, Some(artifact)) => skill::ignored_key(artifact, reader).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    fn run_of(&self, agent: &Artifact, _: &Session, reader: &mut Reader<'_>) -> Run {
        Run { body: role::body(agent, reader).unwrap_or_default(), has_instructions: Some(true), skills: Vec::new() }
    }

    fn repair(&self, entry: &Entry, skip: &Skip, reader: &mut Reader<'_>) -> Option<Repair> {
        (entry.role == Role::Settings).then(|| config::repair(&skip.place, reader))?
    }

    fn explain(&self, path: &RelPath, session: &Session, reader: &mut Reader<'_>) -> Option<Skip> {
        outside_checkout(path, session, reader)
    }

    fn route(&self, to: &RelPath, _: &str, reader: &mut Reader<'_>) -> Route {
        let is_overridden = reader.exists(&to.parent().join("AGENTS.override.md"));
        if to.name() == "AGENTS.md" && !is_overridden { Route::Direct } else { Route::Closed }
    }

    fn reads_frontmatter(&self, entry: &Entry, _: &Unit) -> bool {
        entry.role == Role::Skill
    }

    fn fit(&self, costs: &[&ListingSize]) -> Fit {
        let fixed =
            self.config.count(&["skills", "max_context_tokens"]).map(|tokens| tokens.min(facts::MAX_BUDGET_TOKENS));
        let tokens = fixed.unwrap_or(self.overview.context_window.saturating_mul(facts::BUDGET_PERCENT) / 100);
        budget::fit(&self.config, tokens, costs)
    }
}

/// The skills below one root, each named by the path that the listing shows.
fn skills(files: &Files, scope: &RelPath, root: &RelPath, number: usize) -> Vec<Entry> {
    let mut found = files.expand(root, facts::SKILL_DEPTH + 1);
    found.sort();
    let entries = found.iter().filter(|path| path.name() == SKILL_FILE).filter_map(|path| {
        let inside = path.below(root).filter(|inside| !inside.split('/').any(|name| name.starts_with('.')))?;
        Some(Entry::new(path.clone(), Role::Skill, scope, &format!("r{number}/{inside}")))
    });
    entries.collect()
}
