//! Cursor, as its documentation describes it. It was not measured, so nothing here reports on what that leaves open.

mod rule;
mod servers;

use super::shared::gates::{MANUAL, MANUAL_AS_COMMAND, MANUAL_BY_KEY, PATHS, split_patterns};
use super::shared::keys::{AGENT, DESCRIPTION, FLAG, NAME, RULE, SKILL};
use super::shared::listings::{claim_name, identity_by_lines, is_notes, listed};
use super::shared::setting_keys::SettingKeys;
use super::shared::{entries, nested_scopes, outside_checkout, scopes_in_checkout, strays, texts};
use crate::files::{Document, Files, Reader};
use crate::load::{
    Client, Entry, Fault, Home, Job, Key, Kind, Loaded, Loader, Overview, Role, Route, Session, Skip, SkipKind, Space,
    Unit, When,
};
use crate::syntax::Node;
use crate::syntax::frontmatter::Dialect;
use crate::text::RelPath;
use crate::tokens::Tokenizer;

const SKILL_DEPTH: usize = 10;
const NAMES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const LEGACY: &str = ".cursorrules";
const SERVERS: &str = ".cursor/mcp.json";
/// The first two also count in a subfolder.
const FOLDERS: [&str; 4] = [".cursor", ".agents", ".claude", ".codex"];

/// What it makes of broken YAML in a skill or agent is unknown, so those are taken to load.
static LENIENT: Dialect = Dialect { allows_repeats: true, by_lines: Some(identity_by_lines), ..Dialect::YAML };

pub(crate) static CLIENT: Client = Client {
    id: "cursor",
    title: "Cursor",
    version: None,
    markers: &[".cursor", LEGACY],
    folders: &FOLDERS,
    checkouts: &[],
    homes: &[
        Home::file(NAMES[0], Role::Instructions).borrowed(),
        Home::file(NAMES[1], Role::Instructions).borrowed(),
        Home::file(LEGACY, Role::Instructions).slips(&[".cursor/.cursorrules"]),
        Home::files(".cursor/rules", Role::Rule, ".mdc", &[".md", ".mdx", ".txt"]),
        Home::skills(".cursor/skills", SKILL_DEPTH),
        Home::skills(".agents/skills", SKILL_DEPTH).borrowed(),
        Home::skills(".claude/skills", SKILL_DEPTH).borrowed(),
        Home::skills(".codex/skills", SKILL_DEPTH).borrowed(),
        Home::files(".cursor/agents", Role::Agent, ".md", &[]),
        Home::files(".claude/agents", Role::Agent, ".md", &[]).borrowed(),
        Home::files(".cursor/commands", Role::Command, ".md", &[]),
        Home::file(SERVERS, Role::Servers).slips(&[".cursor/.mcp.json"]),
    ],
    instructions: NAMES[0],
    nested: When::Reading,
    nests: &[Role::Instructions, Role::Rule, Role::Skill],
    keys: &[
        Key { roles: &[Role::Skill, Role::Agent], ..NAME },
        Key { roles: &[Role::Skill, Role::Agent, Role::Rule], ..DESCRIPTION },
        Key::new(
            "globs",
            RULE,
            "Patterns with commas, on one line and without quotes. The rule waits for a matching file.",
        )
        .if_lost("no file attaches this rule", &["paths", "applyTo"]),
        Key::new("alwaysApply", RULE, "`true` sends the rule in every session, whatever its `globs`.")
            .with(FLAG)
            .if_lost("this rule is not applied always", &[]),
        Key::new(PATHS, SKILL, "Globs, as a list or with commas. The skill is not listed until a file matches."),
        Key::new("globs", SKILL, "The older name of `paths`."),
        Key::new(MANUAL, SKILL, "Takes it off the listing, so that only the user can run it.").with(FLAG),
        Key::new("model", AGENT, "The model that runs it.").with(&["inherit", "fast"]),
        Key::new("readonly", AGENT, "Keeps the agent from changing files.").with(FLAG),
        Key::new("is_background", AGENT, "Whether it runs while the session goes on.").with(FLAG),
    ],
    dialect: |path| if path.extension() == Some("mdc") { &rule::DIALECT } else { &LENIENT },
    tokenizer: Tokenizer::Claude,
    has_stand_in: false,
    gates: Some(&rule::GATES),
    imports: None,
    has_plugins: false,
    loader: |_, _| Box::new(Cursor(Overview::default())),
};

const SERVER_KEYS: SettingKeys = SettingKeys {
    title: "Cursor",
    known: &["mcpServers"],
    idle: &[("servers", "it reads only mcpServers")],
    free: &["*"],
};

struct Cursor(Overview);

impl Loader for Cursor {
    fn entries(&self, session: &Session, reader: &mut Reader<'_>) -> Vec<Entry> {
        let (chain, files) = (scopes_in_checkout(&session.start, reader), reader.files);
        let mut all = Vec::new();
        for scope in chain.iter().chain(nested_scopes(session, files, &[NAMES[0], NAMES[1], FOLDERS[0], FOLDERS[1]])) {
            all.extend(NAMES.iter().filter_map(|name| entries::file(session, files, scope, name, Role::Instructions)));
            all.extend(rule::entries(files, scope, scope));
            if session.wants(Role::Skill) {
                all.extend(listings(session, files, scope, scope));
            }
        }
        if let Some(home) = files.user_path("~/") {
            all.extend(rule::entries(files, &home, &session.start));
            all.extend(listings(session, files, &home, &session.start));
        }
        // Last, so that text which it repeats is reported here.
        all.extend(entries::file(session, files, &chain[0], LEGACY, Role::Instructions));
        strays::add(&mut all, session, files);
        all
    }

    fn load(&self, job: &mut Job<'_>) -> Loaded {
        match job.entry.role {
            Role::Instructions => load_instructions(job),
            Role::Rule => rule::load(job),
            Role::Skill | Role::Command | Role::Agent => load_listing(job),
            Role::Servers => servers::load(job),
            _ => strays::load(job),
        }
    }

    fn overview(&self) -> &Overview {
        &self.0
    }

    fn faults(&self, entry: &Entry, unit: &Unit, _: &Session, _: &mut Reader<'_>) -> Vec<Fault> {
        match (entry.role, &unit.file, unit.artifacts().first()) {
            (Role::Rule, _, Some(text)) => rule::fault(text).into_iter().collect(),
            (Role::Servers, Some(file), _) => SERVER_KEYS.faults(file, &file.doc.json().unwrap_or_default()),
            _ => Vec::new(),
        }
    }

    fn explain(&self, path: &RelPath, session: &Session, reader: &mut Reader<'_>) -> Option<Skip> {
        outside_checkout(path, session, reader)
    }

    fn route(&self, to: &RelPath, _: &str, _: &mut Reader<'_>) -> Route {
        if NAMES.contains(&to.name()) { Route::Direct } else { Route::Closed }
    }
}

/// The skills below `base`, and at start its agents, commands and servers. `base` is the scope, or the home folder.
fn listings(session: &Session, files: &Files, base: &RelPath, scope: &RelPath) -> Vec<Entry> {
    let at_start = session.starts_within(scope);
    let mut all = Vec::new();
    for root in FOLDERS.iter().take(if at_start { FOLDERS.len() } else { 2 }).map(|it| base.join(it).join("skills")) {
        all.extend(entries::visible_skills(files, &root, SKILL_DEPTH, scope));
    }
    if at_start {
        for folder in [".cursor/agents", ".claude/agents", ".codex/agents"] {
            all.extend(entries::markdown(files, &base.join(folder), Role::Agent, scope));
        }
        all.extend(entries::markdown(files, &base.join(".cursor/commands"), Role::Command, scope));
        all.extend(entries::file_at(session, files, scope, &base.join(SERVERS), Role::Servers));
    }
    all
}

fn load_instructions(job: &mut Job<'_>) -> Loaded {
    let (scope, file) = (&job.entry.scope, job.read(Document::MAX_BYTES)?);
    let artifact = texts::whole(job, texts::kind_of(&file.path), &file)?;
    if file.path.name() != LEGACY {
        texts::yield_to_copy(job, &file, NAMES.iter().map(|name| scope.join(name)))?;
    }
    job.unit.candidates.push(artifact);
    Ok(())
}

fn load_listing(job: &mut Job<'_>) -> Loaded {
    let (entry, file) = (job.entry, job.read(Document::MAX_BYTES)?);
    let keys = file.doc.keys(&LENIENT);
    let is_agent = entry.role == Role::Agent;
    if is_agent && is_notes(&file) && keys.is_null() {
        return Skip::err(SkipKind::ByDesign, file.first_line(), "it has no frontmatter");
    }
    let name = keys.get_str("name").filter(|_| is_agent).unwrap_or(&entry.name);
    let description = keys.get("description").and_then(Node::scalar_text).unwrap_or_default();
    let path = file.path.to_string();
    let sent = format!("{} {}", if is_agent { name } else { &path }, description.trim());
    let mut artifact = listed(job, if is_agent { Kind::Agent } else { Kind::Skill }, &file, (name, &description), sent);
    if entry.role == Role::Command {
        artifact.decide(When::Invoked, MANUAL_AS_COMMAND, None);
    } else if is_agent {
        job.unit.candidates.push(artifact);
        return claim_name(job, Space::Roles, name, 0, |_| SkipKind::ByDesign);
    } else if let Some(key) = keys.switched_on(MANUAL) {
        artifact.decide(When::Invoked, MANUAL_BY_KEY, Some(file.at(key.span())));
    } else if let Some(field) = keys.entry(PATHS).or(keys.entry("globs")) {
        artifact.hold_back(rule::gate(split_patterns(&field.node), &entry.scope), file.at(field.span()));
    }
    job.unit.candidates.push(artifact);
    job.claim_file(Space::Other, &file)
}
