//! Claude Code under the `observed` model.

mod agent;
mod budget;
mod dialect;
mod entries;
mod facts;
mod faults;
pub(super) mod gate;
mod keys;
mod memory;
mod plugins;
pub(super) mod settings;
mod skill;
mod stray;

use self::dialect::DIALECT;
use self::settings::Settings;
use super::shared::{SELECTED, servers, start_scopes};
use crate::files::{Document, File, Place, Reader};
use crate::load::{
    Artifact, Client, Entry, Excerpt, Fault, Fit, Job, Kind, ListingSize, Loaded, Loader, Overview, Role, Route,
    Session, Skip, SkipKind, Unit, When,
};
use crate::syntax::{Node, SyntaxError};
use crate::text::{RelPath, Span};
use crate::tokens::Tokenizer;

pub(crate) static CLIENT: Client = Client {
    id: "claude",
    title: "Claude Code",
    version: facts::VERSION,
    markers: &[],
    folders: &[".claude"],
    checkouts: &[".claude/worktrees"],
    files: &[
        ("CLAUDE.md", Role::Instructions),
        ("CLAUDE.local.md", Role::Instructions),
        ("AGENTS.md", Role::Instructions),
        ("SKILL.md", Role::Skill),
        (".mcp.json", Role::Servers),
        (".claude/rules/", Role::Rule),
        (".claude/agents/", Role::Agent),
        (".claude/commands/", Role::Command),
    ],
    instructions: "CLAUDE.md",
    nested: When::Reading,
    keys: keys::KEYS,
    dialect: &DIALECT,
    tokenizer: Tokenizer::Claude,
    gates: Some(&gate::GATES),
    imports: Some(memory::IMPORTS),
    has_plugins: true,
    loader: |session, reader| Box::new(Claude::new(session, reader)),
};

struct Claude {
    settings: Settings,
    /// The settings files that apply to this session.
    settings_paths: Vec<RelPath>,
    budget: budget::Budget,
    plugins: Vec<plugins::Installed>,
    overview: Overview,
}

impl Claude {
    fn new(session: &Session, reader: &mut Reader<'_>) -> Claude {
        // A session in a subfolder keeps the top folder's local settings, and loses its shared ones.
        let mut settings_paths = vec![
            session.start.join(settings::SHARED),
            RelPath::new(settings::LOCAL),
            session.start.join(settings::LOCAL),
        ];
        settings_paths.dedup();
        let settings = Settings::read(&settings_paths, facts::SETTINGS, reader);
        let budget = budget::Budget::new(&settings, session);
        let mut overview = Overview {
            context_window: budget.window,
            tokenizer: facts::tokenizer_of(&settings.model()),
            ..settings.overview()
        };
        let plugins = plugins::installed(&settings, session, &mut overview, reader);
        overview.faults = faults::of_plugins(&overview.problems, reader);
        Claude { settings, settings_paths, budget, plugins, overview }
    }

    fn settings_file(&self, job: &mut Job<'_>) -> Loaded {
        let file = job.read(Document::MAX_BYTES)?;
        settings::parse(&file, facts::SETTINGS).or_else(|error| void(job, &file, error))?;
        if !self.settings_paths.contains(&file.path) {
            let why = format!("it applies only to a session started in {}", job.session.show(&job.entry.scope));
            return Skip::err(SkipKind::ByDesign, file.first_line(), why);
        }
        job.unit.candidates.push(job.artifact(
            Kind::Settings,
            file.path.name(),
            Excerpt::slice(&file, Span::default()),
        ));
        Ok(())
    }

    fn servers(&self, job: &mut Job<'_>) -> Loaded {
        let file = job.read(Document::MAX_BYTES)?;
        let root = servers::parse_json(&file).or_else(|error| void(job, &file, error))?;
        let plugin = job.entry.plugin.as_ref();
        // A plugin's file may leave the wrapper out.
        let listed = root.get("mcpServers").or(plugin.map(|_| &root)).map_or(&[][..], Node::entries);
        let mut shadowed = Vec::new();
        for inner in job
            .session
            .start
            .lineage()
            .map(RelPath::new)
            .filter(|it| plugin.is_none() && it.as_str().len() > job.entry.scope.as_str().len())
        {
            let nearer = job.reader.open(&inner.join(".mcp.json")).and_then(|file| servers::parse_json(&file).ok());
            shadowed
                .extend(nearer.unwrap_or_default().entries_of("mcpServers").iter().map(|server| server.key.clone()));
        }
        for server in listed.iter().filter(|server| !shadowed.contains(&server.key)) {
            let name = plugin
                .map_or_else(|| server.key.to_string(), |plugin| format!("plugin:{}:{}", plugin.name, server.key));
            if self.settings.strings("disabledMcpjsonServers").all(|(disabled, _)| disabled != name) {
                job.unit.candidates.push(servers::named(job, Kind::McpServer, &file, server, &name));
            }
        }
        job.only_at_start(&file)
    }

    fn style(&self, job: &mut Job<'_>) -> Loaded {
        let file = job.read(facts::PROMPT_LIMIT)?;
        let keys = file.doc.keys(&DIALECT);
        let name = keys.get_str("name").unwrap_or(file.path.stem());
        let name =
            job.entry.plugin.as_ref().map_or_else(|| name.to_owned(), |plugin| format!("{}:{name}", plugin.name));
        let is_forced =
            job.entry.plugin.is_some() && keys.get("force-for-plugin").and_then(Node::as_loose_bool) == Some(true);
        if !is_forced && self.settings.get("outputStyle").and_then(Node::as_str) != Some(&name) {
            return Skip::err(
                SkipKind::ByDesign,
                file.first_line(),
                format!("the settings do not name \"{name}\" as outputStyle"),
            );
        }
        let body = Span::new(file.doc.body(&DIALECT), file.text().len()).trimmed(file.text());
        let mut artifact =
            with_header(job.artifact(Kind::OutputStyle, &job.session.show(&file.path), Excerpt::slice(&file, body)));
        artifact.decide(When::Start, SELECTED, None);
        job.unit.candidates.push(artifact);
        job.only_at_start(&file)
    }
}

impl Loader for Claude {
    fn entries(&self, session: &Session, reader: &mut Reader<'_>) -> Vec<Entry> {
        entries::list(&self.plugins, session, reader)
    }

    fn load(&self, job: &mut Job<'_>) -> Loaded {
        match job.entry.role {
            Role::Instructions | Role::Rule => memory::load(&self.settings, job),
            Role::Skill | Role::Command => skill::load(self, job),
            Role::Agent => agent::load(&self.settings, job),
            Role::Servers => self.servers(job),
            Role::Settings => self.settings_file(job),
            Role::Style => self.style(job),
            Role::Stray => stray::load(job),
        }
    }

    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn fit(&self, costs: &[&ListingSize]) -> Fit {
        self.budget.fit(costs)
    }

    fn faults(&self, entry: &Entry, unit: &Unit, _: &Session, reader: &mut Reader<'_>) -> Vec<Fault> {
        faults::of_unit(entry, unit, reader)
    }

    fn explain(&self, path: &RelPath, session: &Session, reader: &mut Reader<'_>) -> Option<Skip> {
        explain(&self.overview, path, session, reader)
    }

    fn route(&self, to: &RelPath, loaded_as: &str, reader: &mut Reader<'_>) -> Route {
        memory::route(to, loaded_as, reader)
    }

    fn reads_frontmatter(&self, _: &Entry, unit: &Unit) -> bool {
        !unit.candidates.is_empty() || unit.skip.as_ref().is_none_or(|skip| skip.kind == SkipKind::Dropped)
    }

    fn switch(&self, session: &Session, reader: &mut Reader<'_>) -> Option<RelPath> {
        start_scopes(session).iter().rev().find_map(|scope| memory::claude_md_in(scope, &self.settings, reader))
    }
}

/// Why a file has no entry, under either model.
pub(super) fn explain(overview: &Overview, path: &RelPath, session: &Session, reader: &mut Reader<'_>) -> Option<Skip> {
    if let Some(why) = plugins::why_dormant(overview, path) {
        let settings = reader.open(&session.start.join(settings::SHARED)).unwrap_or_else(|| File::absent(path));
        return Some(Skip { kind: SkipKind::TurnedOff, why, place: settings.first_line() });
    }
    let is_misnamed = path.segments().any(|name| name == ".claude") && path.extension() != Some("md");
    let place = File::absent(path).first_line();
    is_misnamed.then(|| Skip { kind: SkipKind::ByReference, why: "its name does not end in .md".into(), place })
}

fn void<T>(job: &mut Job<'_>, file: &File, error: SyntaxError) -> Result<T, Box<Skip>> {
    job.unit.problem = Some(error.message.as_str().into());
    let kind = if error.over_limit { SkipKind::Unreadable } else { SkipKind::Void };
    Skip::err(kind, file.at_error(&error), error.message)
}

/// Adds what the frontmatter says of every Markdown kind.
fn with_header(artifact: Artifact) -> Artifact {
    artifact.with_header(&DIALECT)
}

/// Among files of one name, the one nearest to the start folder wins.
fn nearness(job: &Job<'_>) -> i32 {
    -i32::try_from(job.entry.scope.segments().count()).unwrap_or(0)
}

/// The verdict on the loser of a name. Losing it to another folder's file is no fault.
fn lose_name(job: &Job<'_>, winner: RelPath, place: Place) -> Loaded {
    let why = format!("{} has the same name and wins", job.session.show(&winner));
    let is_nearer = !winner.is_within(&job.entry.scope.join(".claude"));
    Skip::err(if is_nearer { SkipKind::ByDesign } else { SkipKind::Shadowed(winner) }, place, why)
}
