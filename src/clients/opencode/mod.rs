//! OpenCode, with its default agent.

mod agent;
mod config;
mod dialect;
mod facts;
mod folders;
mod instructions;
mod permission;
mod tools;

use self::config::Config;
use self::dialect::DIALECT;
use self::folders::Folders;
use self::instructions::NAMES;
use super::shared::listings::{claim_name, listed, required_keys, required_text, skill_element};
use super::shared::{entries, gates, nested_scopes, outside_checkout, scopes_in_checkout, strays, turned_off};
use crate::files::{Document, Files, Reader};
use crate::load::{
    Artifact, Client, Entry, Fault, Home, Job, Kind, Loaded, Loader, Overview, Repair, Role, Route, Run, Session, Skip,
    SkipKind, Space, Unit, When,
};
use crate::syntax::{Node, requirement};
use crate::text::RelPath;
use crate::tokens::Tokenizer;

/// The last wins a name.
const SKILLS: [&str; 4] = [".claude/skills", ".agents/skills", ".opencode/skill", ".opencode/skills"];
const COMMANDS: [&str; 2] = [".opencode/commands", ".opencode/command"];

pub(crate) static CLIENT: Client = Client {
    id: "opencode",
    title: "OpenCode",
    version: Some(facts::VERSION),
    markers: &[config::NAMES[0], config::NAMES[1], ".opencode"],
    folders: &[".opencode", ".claude", ".agents"],
    checkouts: &[],
    homes: &[
        Home::file(NAMES[0], Role::Instructions).lookalikes(&[".opencode/AGENTS.md"]),
        Home::file(NAMES[1], Role::Instructions).borrowed(),
        Home::skills(SKILLS[3], facts::SKILL_DEPTH),
        Home::skills(SKILLS[2], facts::SKILL_DEPTH),
        Home::skills(SKILLS[1], facts::SKILL_DEPTH).borrowed(),
        Home::skills(SKILLS[0], facts::SKILL_DEPTH).borrowed(),
        Home::files(".opencode/agents", Role::Agent, ".md", &[".yaml", ".yml"]).lookalikes(&[".agents/agents"]),
        Home::files(".opencode/agent", Role::Agent, ".md", &[".yaml", ".yml"]),
        Home::files(COMMANDS[0], Role::Command, ".md", &[]),
        Home::files(COMMANDS[1], Role::Command, ".md", &[]),
        Home::file(config::NAMES[0], Role::Settings).slips(&[".opencode.json", ".opencode/config.json"]),
        Home::file(config::NAMES[1], Role::Settings),
    ],
    instructions: NAMES[0],
    nested: When::Reading,
    nests: &[Role::Instructions],
    keys: facts::KEYS,
    dialect: |_| &DIALECT,
    tokenizer: Tokenizer::Claude,
    has_stand_in: false,
    gates: None,
    imports: None,
    has_plugins: false,
    loader: |session, reader| Box::new(OpenCode::new(session, reader)),
};

struct OpenCode {
    folders: Folders,
    config: Config,
    main: agent::Main,
    rules: permission::Rules,
    overview: Overview,
}

impl OpenCode {
    fn new(session: &Session, reader: &mut Reader<'_>) -> OpenCode {
        let folders = Folders::new(scopes_in_checkout(&session.start, reader), reader.files);
        let config = Config::read(&folders, reader);
        let main = agent::Main::find(&config, &folders, reader);
        let mut rules = permission::Rules::default();
        let own = main.file.iter().map(|file| (file, file.doc.keys(&DIALECT)));
        for (file, holder) in config.all(&[]).into_iter().chain(config.all(&["agent", &main.name])).chain(own) {
            rules.add(file, holder);
        }
        let overview = Overview { outside_plugins: config.outside_plugins(), ..Overview::default() };
        OpenCode { folders, config, main, rules, overview }
    }

    fn skills(&self, session: &Session, files: &Files) -> Vec<Entry> {
        let mut all = Vec::new();
        for (scope, root) in self.folders.skills() {
            let is_borrowed = SKILLS[..2].iter().any(|folder| root.ends_with(folder));
            let found = entries::skills(files, &root, facts::SKILL_DEPTH, scope).into_iter();
            all.extend(found.filter(|entry| is_borrowed || !entries::is_hidden(entry, &root)));
        }
        let more = self.config.get(&["skills"]).map_or(&[][..], |(_, node)| node.get("paths").unwrap_or(node).items());
        for root in more.iter().filter_map(Node::as_str).filter_map(|it| files.follow(&session.start, it)) {
            all.extend(entries::visible_skills(files, &root, facts::SKILL_DEPTH, &session.start));
        }
        all
    }

    fn load_skill(&self, job: &mut Job<'_>) -> Loaded {
        let file = job.read(Document::MAX_BYTES)?;
        let keys = required_keys(&file, &DIALECT)?;
        let (name, description) = (required_text(&file, keys, "name")?, required_text(&file, keys, "description")?);
        let artifact =
            listed(job, Kind::Skill, &file, (name, description), skill_element(name, description, &file.path));
        job.unit.candidates.push(artifact);
        claim_name(job, Space::Agents, name, 0, SkipKind::Twin)?;
        turned_off(self.rules.denial("skill", name), "the settings deny this skill")
    }
}

impl Loader for OpenCode {
    fn entries(&self, session: &Session, reader: &mut Reader<'_>) -> Vec<Entry> {
        let (files, start) = (reader.files, &session.start);
        let usual =
            |scope| NAMES.iter().filter_map(move |name| entries::file(session, files, scope, name, Role::Instructions));
        let of_user = instructions::of_user(&self.folders);
        let mut all: Vec<Entry> =
            of_user.filter_map(|it| entries::file_at(session, files, start, &it, Role::Instructions)).collect();
        all.extend(self.folders.chain.iter().rev().flat_map(usual));
        for written in self.config.instructions() {
            let found = instructions::matches(&self.folders.chain, written, files).into_iter();
            all.extend(found.map(|path| Entry::new(path.clone(), Role::Instructions, start, &session.show(&path))));
        }
        if session.wants(Role::Skill) {
            all.extend(self.skills(session, files).into_iter().chain(agent::entries(&self.folders, files)));
            for name in ["commands", "command"] {
                for (scope, folder) in self.folders.own() {
                    all.extend(entries::markdown(files, &folder.join(name), Role::Command, scope));
                }
            }
        }
        let settings = config::paths(&self.folders).into_iter();
        all.extend(settings.filter_map(|(scope, path)| entries::file_at(session, files, scope, &path, Role::Settings)));
        all.extend(nested_scopes(session, files, &NAMES).flat_map(usual));
        strays::add(&mut all, session, files);
        all
    }

    fn load(&self, job: &mut Job<'_>) -> Loaded {
        match job.entry.role {
            Role::Instructions => instructions::load(&self.folders, &self.config, job),
            Role::Skill => self.load_skill(job),
            Role::Agent => agent::load(self, job),
            Role::Command => load_command(job),
            Role::Settings => config::load(self, job),
            _ => strays::load(job),
        }
    }

    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn faults(&self, entry: &Entry, unit: &Unit, _: &Session, reader: &mut Reader<'_>) -> Vec<Fault> {
        match (entry.role, &unit.file, unit.artifacts().first()) {
            (Role::Skill, _, Some(skill)) => {
                gates::foreign_gates(&CLIENT, skill, "permission.skill in its settings hides it")
            }
            (Role::Agent, Some(file), Some(_)) => agent::fault(file).into_iter().collect(),
            (Role::Settings, Some(file), _) if unit.problem.is_none() => {
                config::faults(&self.folders.chain, file, reader)
            }
            _ => Vec::new(),
        }
    }

    fn run_of(&self, agent: &Artifact, session: &Session, reader: &mut Reader<'_>) -> Run {
        let own = (agent.path().extension() == Some("md")).then(|| Run::of_markdown(agent.file(), session).body);
        let body = own.or_else(|| agent::inline_prompt(&self.config, &agent.name, reader)).unwrap_or_default();
        Run { body, has_instructions: Some(true), skills: Vec::new() }
    }

    fn repair(&self, entry: &Entry, skip: &Skip, _: &mut Reader<'_>) -> Option<Repair> {
        match entry.role {
            Role::Agent => agent::repair(&skip.place),
            Role::Settings => config::repair(&skip.place),
            _ => None,
        }
    }

    fn explain(&self, path: &RelPath, session: &Session, reader: &mut Reader<'_>) -> Option<Skip> {
        outside_checkout(path, session, reader)
    }

    fn route(&self, to: &RelPath, _: &str, reader: &mut Reader<'_>) -> Route {
        let mut stronger = NAMES.iter().take_while(|name| **name != to.name());
        let is_hidden = !NAMES.contains(&to.name()) || stronger.any(|name| reader.exists(&to.parent().join(name)));
        if is_hidden { Route::Closed } else { Route::Direct }
    }
}

fn load_command(job: &mut Job<'_>) -> Loaded {
    let (entry, file) = (job.entry, job.read(Document::MAX_BYTES)?);
    let keys = file.doc.keys(&DIALECT);
    requirement::check(keys, facts::COMMAND_VALUES).or_else(|error| job.refuse(SkipKind::Stops, &file, error))?;
    let description = keys.get_str("description").unwrap_or_default();
    let mut command = listed(job, Kind::Skill, &file, (&entry.name, description), description.to_owned());
    command.decide(When::Invoked, gates::MANUAL_AS_COMMAND, None);
    job.unit.candidates.push(command);
    Ok(())
}
