//! Claude Code under the `ai-rulez` model.

use super::header::Header;
use super::{DEFAULT_WINDOW, Selection, anchored, imports, marketplace};
use crate::clients::shared::gates::{MANUAL, MANUAL_BY_KEY};
use crate::clients::shared::servers;
use crate::clients::shared::settings::{self, EXCLUDED, EXCLUDES, MANUAL_BY_SETTING, Settings};
use crate::files::{File, Reader};
use crate::load::{Cut, Entry, Excerpt, Job, Kind, Loaded, Loader, Overview, Role, Session, Skip, SkipKind, When};
use crate::syntax::Node;
use crate::syntax::requirement::Requirement;
use crate::text::{RelPath, Span, take_chars};

const LISTING_CAP: usize = 1536;

const SELECTION: Selection =
    Selection { names: &["CLAUDE.md", ".mcp.json"], folders: &[".claude"], always: &["CLAUDE.md"] };

const REQUIREMENTS: [Requirement; 3] = [
    ("skillOverrides", |it| it.is_null() || it.is_map_of(Node::is_string), "an object of strings"),
    (EXCLUDES, |it| it.is_null() || it.is_list_of(Node::is_string), "a list of strings"),
    ("enabledPlugins", |it| it.is_null() || it.is_map_of(|on| on.as_bool().is_some()), "an object of booleans"),
];

pub(crate) struct Claude {
    settings: Settings,
    overview: Overview,
}

impl Claude {
    pub(crate) fn new(session: &Session, reader: &mut Reader<'_>) -> Claude {
        let paths = [settings::SHARED, settings::LOCAL].map(|name| session.start.join(name));
        let settings = Settings::read(&paths, &REQUIREMENTS, reader);
        let context_window = session.context_window.unwrap_or(DEFAULT_WINDOW);
        let mut overview = Overview { context_window, listing_budget: context_window / 25, ..settings.overview() };
        marketplace::read(&mut overview, session, reader);
        Claude { settings, overview }
    }

    fn text(&self, job: &mut Job<'_>, file: &File) -> Loaded {
        if let Some(pattern) = self.settings.exclusion(job.reader.files, &file.path, "[]{}!\\") {
            return Skip::err(SkipKind::TurnedOff, pattern, EXCLUDED);
        }
        let header = Header::read(file, job);
        let kind = if job.entry.role == Role::Rule { Kind::Rule } else { Kind::ClaudeMd };
        let mut artifact = header.artifact(job, kind, header.name(&job.entry.name), header.body());
        if kind == Kind::Rule {
            header.gate(&mut artifact);
        }
        imports::follow(&mut artifact, job);
        job.unit.candidates.push(artifact);
        Ok(())
    }

    fn listing(&self, job: &mut Job<'_>, file: &File) -> Loaded {
        let entry = job.entry;
        let header = Header::read(file, job);
        let bare = header.name(&entry.name);
        let name = entry.plugin.as_ref().map_or_else(|| bare.to_owned(), |plugin| format!("{}:{bare}", plugin.name));
        let kind = if entry.role == Role::Agent { Kind::Agent } else { Kind::Skill };
        let setting =
            if kind == Kind::Skill && entry.plugin.is_none() { self.settings.skill_override(bare) } else { None };

        let whole = format!("{} {}", header.text("description"), header.text("when_to_use"));
        let whole = whole.trim();
        let shown = if kind == Kind::Skill { take_chars(whole, LISTING_CAP) } else { whole };
        let is_name_only = matches!(setting, Some(("name-only", _)));
        let line = if is_name_only { name.clone() } else { format!("{name}: {shown}") };
        let mut artifact = header.artifact(job, kind, &name, header.listing(line));
        artifact.cut = (shown.len() < whole.len() && !is_name_only).then_some(Cut::Cap(LISTING_CAP));
        if kind == Kind::Skill {
            header.gate(&mut artifact);
            if let Some(key) = header.entry(MANUAL).filter(|key| key.node.as_bool() == Some(true)) {
                artifact.decide(When::Invoked, MANUAL_BY_KEY, Some(file.at(key.span())));
            } else if let Some(("user-invocable-only", place)) = &setting {
                artifact.decide(When::Invoked, MANUAL_BY_SETTING, Some(place.clone()));
            }
        }
        job.unit.candidates.push(artifact);
        match (setting, &entry.plugin) {
            (Some(("off", place)), _) => Skip::err(SkipKind::TurnedOff, place, "skillOverrides turns it off"),
            (_, Some(plugin)) if !self.overview.loaded.contains(&plugin.name) => {
                Skip::err(SkipKind::ByDesign, file.first_line(), format!("its plugin {} is not enabled", plugin.name))
            }
            _ => Ok(()),
        }
    }

    fn settings_file(&self, job: &mut Job<'_>, file: &File) {
        job.unit.problem = settings::parse(file, &REQUIREMENTS).err().map(|error| error.message.into());
        let itself = job.artifact(Kind::Settings, &job.entry.name, Excerpt::slice(file, Span::default()));
        job.unit.candidates.push(itself);
        for (holder, key) in self.settings.enabled_plugins().into_iter().filter(|(holder, _)| holder.path == file.path)
        {
            job.unit.candidates.push(servers::named(job, Kind::Plugin, holder, key, &key.key));
        }
    }
}

impl Loader for Claude {
    fn entries(&self, session: &Session, reader: &mut Reader<'_>) -> Vec<Entry> {
        let files = reader.files;
        let mut entries = SELECTION.entries(session, files, |path| recognize(session, path));
        // Of two plugins that share a folder, one that loads must come first.
        let (loaded, others): (Vec<_>, Vec<_>) =
            self.overview.available.iter().partition(|it| self.overview.loaded.contains(&it.name));
        for plugin in loaded.into_iter().chain(others) {
            for path in files.expand(&plugin.path.join("skills"), 2) {
                let folder = path.parent();
                let is_real = reader.resolve(&folder).real().is_some_and(|real| real == folder);
                let is_skill = path.name() == "SKILL.md" && folder.parent() == plugin.path.join("skills");
                if is_skill && is_real && SELECTION.sees(session, files, &path) {
                    entries.push(Entry {
                        plugin: Some(plugin.clone()),
                        ..Entry::new(path, Role::Skill, &session.start, folder.name())
                    });
                }
            }
        }
        entries
    }

    fn load(&self, job: &mut Job<'_>) -> Loaded {
        let file = job.open()?;
        match job.entry.role {
            Role::Instructions | Role::Rule => return self.text(job, &file),
            Role::Settings => self.settings_file(job, &file),
            Role::Servers => match servers::parse_json(&file, |servers| servers.is_map_of(Node::is_map)) {
                Ok(root) => {
                    for server in root.entries_of("mcpServers") {
                        job.unit.candidates.push(servers::named(job, Kind::McpServer, &file, server, &server.key));
                    }
                }
                Err(error) => {
                    job.unit.problem = Some(error.message.as_str().into());
                    return Skip::err(SkipKind::Void, file.at_error(&error), error.message);
                }
            },
            _ => return self.listing(job, &file),
        }
        Ok(())
    }

    fn explain(&self, path: &RelPath, session: &Session, reader: &mut Reader<'_>) -> Option<Skip> {
        let why = marketplace::why_dormant(&self.overview, path)?;
        let settings = reader.open(&session.start.join(settings::SHARED)).unwrap_or_else(|| File::absent(path));
        Some(Skip { kind: SkipKind::TurnedOff, why, place: settings.first_line() })
    }

    fn overview(&self) -> &Overview {
        &self.overview
    }
}

fn recognize(session: &Session, path: &RelPath) -> Option<Entry> {
    let anchor = anchored(session, path, ".claude");
    let entry = |role, scope: &RelPath, name: &str| Some(Entry::new(path.clone(), role, scope, name));
    match (path.name(), &anchor) {
        ("CLAUDE.md", Some((scope, inside))) if inside.len() == 1 => {
            return entry(Role::Instructions, scope, &session.show(path));
        }
        ("CLAUDE.md", _) => return entry(Role::Instructions, &path.parent(), &session.show(path)),
        (".mcp.json", _) => return entry(Role::Servers, &path.parent(), ""),
        _ => {}
    }
    let (scope, inside) = anchor?;
    match inside[..] {
        ["rules", ref rest @ ..] => entry(Role::Rule, &scope, rest.join("/").strip_suffix(".md")?),
        ["skills", name, "SKILL.md"] => entry(Role::Skill, &scope, name),
        ["commands", ref rest @ ..] => entry(Role::Command, &scope, rest.join(":").strip_suffix(".md")?),
        ["agents", name] => entry(Role::Agent, &scope, name.strip_suffix(".md")?),
        [name @ ("settings.json" | "settings.local.json")] => entry(Role::Settings, &scope, name),
        _ => None,
    }
}
