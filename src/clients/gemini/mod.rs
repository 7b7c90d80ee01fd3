//! Gemini CLI, in a project that its user trusts and whose agents they have approved.

mod facts;
mod listing;
mod memory;
mod settings;
mod tools;

use self::settings::{DEFAULT_NAME, Settings};
use super::shared::{entries, gates, hooks, nested_scopes, outside_checkout, scopes_in_checkout, strays};
use crate::files::{File, IgnoreList, Reader};
use crate::load::{
    Client, Entry, Fault, FaultKind, Home, Job, Loaded, Loader, Overview, Repair, Role, Route, SKILL_FILE, Session,
    Skip, SkipKind, Unit, When,
};
use crate::syntax::frontmatter::STRICT;
use crate::text::{RelPath, line_ending};
use crate::tokens::Tokenizer;

const SKILLS: [&str; 2] = [".gemini/skills", ".agents/skills"];
/// What other clients read, and people expect this one to.
const COMMON_NAME: &str = "AGENTS.md";

pub(crate) static CLIENT: Client = Client {
    id: "gemini",
    title: "Gemini CLI",
    version: Some(facts::VERSION),
    markers: &[DEFAULT_NAME, settings::FILE, SKILLS[0], ".gemini/agents", ".gemini/commands", ".gemini/.env"],
    folders: &[".gemini", ".agents"],
    checkouts: &[],
    homes: &[
        Home::file(DEFAULT_NAME, Role::Instructions).slips(&["GEMINI.MD"]).lookalikes(&[".gemini/GEMINI.md"]),
        Home::skills(SKILLS[0], 1),
        Home::skills(SKILLS[1], 1),
        Home::files(".gemini/agents", Role::Agent, ".md", &[".toml", ".yaml", ".yml"]).flat(),
        Home::files(".gemini/commands", Role::Command, ".toml", &[]),
        Home::file(settings::FILE, Role::Settings),
    ],
    instructions: DEFAULT_NAME,
    nested: When::Reading,
    nests: &[Role::Instructions],
    keys: facts::KEYS,
    dialect: |path| if path.name() == SKILL_FILE { &listing::SKILL_DIALECT } else { &STRICT },
    tokenizer: Tokenizer::O200k,
    has_stand_in: true,
    gates: None,
    imports: Some(memory::IMPORTS),
    has_plugins: false,
    loader: |session, reader| Box::new(Gemini::new(session, reader)),
};

struct Gemini {
    settings: Settings,
    /// The folder that holds the user's `.gemini` and `.agents`.
    home: Option<RelPath>,
    /// Each path at which an instruction file would load at start, in the order in which they are sent.
    at_start: Vec<RelPath>,
    /// `.geminiignore`, unless the settings lift it.
    refused: Option<IgnoreList>,
    refuses_ignored: bool,
    overview: Overview,
}

impl Gemini {
    fn new(session: &Session, reader: &mut Reader<'_>) -> Gemini {
        let mut chain = scopes_in_checkout(&session.start, reader);
        let home = reader.files.user_folder("GEMINI_CLI_HOME", "", "~/");
        let user = home.as_ref().map(|home| home.join(".gemini"));
        let settings = Settings::read(&chain, user.as_ref(), &session.start, reader);
        if settings.place("context.memoryBoundaryMarkers").is_some() {
            let marks = |scope: &RelPath| {
                settings.strings("context.memoryBoundaryMarkers").map(|(name, _)| scope.join(name)).collect::<Vec<_>>()
            };
            let top = chain.iter().rposition(|scope| marks(scope).iter().any(|mark| reader.exists(mark)));
            chain.drain(..top.unwrap_or(chain.len() - 1));
        }
        for (written, _) in settings.strings("context.includeDirectories").filter(|(it, _)| !it.starts_with(['/', '~']))
        {
            chain.extend(session.start.resolve(written).iter().flat_map(|folder| scopes_in_checkout(folder, reader)));
        }
        let names = settings.names();
        let mut at_start: Vec<RelPath> =
            chain.iter().flat_map(|scope| names.iter().map(|name| scope.join(name))).collect();
        at_start.sort_by(|a, b| a.as_str().cmp(b.as_str()));
        at_start.dedup();
        at_start.splice(0..0, user.iter().flat_map(|user| names.iter().map(|name| user.join(name))));
        let hooks = settings.files().flat_map(|(file, root)| hooks::at_start(file, root, &session.start, None));
        let overview = Overview { hooks: hooks.map(hooks::answering_in_json).collect(), ..Overview::default() };
        let respects = |key: &str| settings.switched_off(&format!("context.fileFiltering.{key}")).is_none();
        let refused = reader.open(&session.start.join(".geminiignore")).filter(|_| respects("respectGeminiIgnore"));
        let (refused, refuses_ignored) = (refused.as_ref().map(IgnoreList::new), respects("respectGitIgnore"));
        Gemini { settings, home, at_start, refused, refuses_ignored, overview }
    }

    /// The file that other clients start with, where this one starts with none.
    fn only_common_file(&self, file: &File, reader: &mut Reader<'_>) -> Option<Fault> {
        if self.at_start.iter().any(|path| !path.is_users() && reader.exists(path)) || file.text().trim().is_empty() {
            return None;
        }
        let rest = ": it reads only GEMINI.md, unless context.fileName in its settings names this file";
        let files =
            vec![(file.path.parent().join(DEFAULT_NAME), format!("@{COMMON_NAME}{}", line_ending(file.text())))];
        let repair = Repair::Create { title: "Add a GEMINI.md that imports it".into(), files }.guessed();
        let subject = "Gemini CLI never loads this AGENTS.md";
        Some(Fault::new(FaultKind::InstructionsHidden, file.first_line(), subject, rest).with(Some(repair)))
    }
}

impl Loader for Gemini {
    fn entries(&self, session: &Session, reader: &mut Reader<'_>) -> Vec<Entry> {
        let (files, start, names) = (reader.files, &session.start, self.settings.names());
        let mut all = Vec::new();
        for path in &self.at_start {
            // An included folder's file belongs to the start folder.
            let scope = if session.starts_within(&path.parent()) { path.parent() } else { start.clone() };
            all.extend(entries::file_at(session, files, &scope, path, Role::Instructions));
        }
        for base in std::iter::once(start).chain(&self.home) {
            if session.wants(Role::Skill) {
                all.extend(listing::entries(files, base, start));
            }
            all.extend(entries::file_at(session, files, start, &base.join(settings::FILE), Role::Settings));
        }
        all.extend(
            self.settings.system.iter().map(|(place, _)| Entry::new(place.path().clone(), Role::Settings, start, "")),
        );
        let marks: Vec<&str> = names.iter().filter_map(|name| name.split('/').next()).collect();
        for scope in nested_scopes(session, files, &marks) {
            all.extend(names.iter().filter_map(|name| entries::file(session, files, scope, name, Role::Instructions)));
        }
        all.extend(entries::file(session, files, start, COMMON_NAME, Role::Stray));
        strays::add(&mut all, session, files);
        all
    }

    fn load(&self, job: &mut Job<'_>) -> Loaded {
        match job.entry.role {
            Role::Instructions => memory::load(&self.settings, &self.at_start, job),
            Role::Skill => listing::load_skill(&self.settings, job),
            Role::Agent => listing::load_agent(&self.settings, job),
            Role::Settings => self.settings.load(job),
            Role::Command => listing::load_command(job),
            _ if job.entry.path.name() == COMMON_NAME => {
                job.unit.file = job.reader.open(&job.entry.path);
                let place = File::absent(&job.entry.path).first_line();
                Skip::err(SkipKind::ByDesign, place, "context.fileName does not name it")
            }
            _ => strays::load(job),
        }
    }

    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn faults(&self, entry: &Entry, unit: &Unit, _: &Session, reader: &mut Reader<'_>) -> Vec<Fault> {
        match (entry.role, &unit.file, unit.artifacts().first()) {
            (Role::Skill, _, Some(skill)) => {
                gates::foreign_gates(&CLIENT, skill, "skills.disabled in its settings hides it")
            }
            (Role::Settings, ..) if entry.path == self.settings.file.path => self.settings.faults(),
            // A misspelt setting for it has its own finding.
            (Role::Stray, Some(file), _)
                if file.path.name() == COMMON_NAME && !self.settings.file.text().contains(COMMON_NAME) =>
            {
                self.only_common_file(file, reader).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    fn repair(&self, entry: &Entry, skip: &Skip, _: &mut Reader<'_>) -> Option<Repair> {
        (entry.role == Role::Agent).then(|| listing::repair(&skip.place))?
    }

    fn explain(&self, path: &RelPath, session: &Session, reader: &mut Reader<'_>) -> Option<Skip> {
        outside_checkout(path, session, reader)
    }

    fn route(&self, to: &RelPath, _: &str, _: &mut Reader<'_>) -> Route {
        match to.name() {
            name if self.settings.names().contains(&name) => Route::Direct,
            COMMON_NAME => Route::Through(to.parent().join(DEFAULT_NAME), "@AGENTS.md"),
            _ => Route::Closed,
        }
    }

    fn can_read(&self, path: &RelPath, session: &Session, is_ignored: &dyn Fn() -> bool) -> bool {
        let is_refused =
            self.refused.as_ref().is_some_and(|list| list.covers(path)) || (self.refuses_ignored && is_ignored());
        path.is_within(&session.start) && !is_refused
    }
}
