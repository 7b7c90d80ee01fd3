//! Codex under the `ai-rulez` model.

use std::collections::BTreeSet;

use super::header::{self, Header};
use super::{DEFAULT_WINDOW, Selection, anchored};
use crate::clients::shared::servers;
use crate::files::{File, Reader};
use crate::load::{Cut, Entry, Excerpt, Job, Kind, Loaded, Loader, Overview, Role, Session, Skip, SkipKind};
use crate::text::{RelPath, Span};

const FILE_CAP: usize = 32 * 1024;
const OVERRIDE: &str = "AGENTS.override.md";
const NAMES: &[&str] = &["AGENTS.md", OVERRIDE];
const SELECTION: Selection = Selection { names: NAMES, folders: &[".agents", ".codex"], always: NAMES };

pub(crate) struct Codex(Overview);

impl Codex {
    pub(crate) fn new(session: &Session) -> Codex {
        let context_window = session.context_window.unwrap_or(DEFAULT_WINDOW);
        Codex(Overview { context_window, listing_budget: context_window.saturating_mul(2) / 25, ..Overview::default() })
    }
}

impl Loader for Codex {
    fn entries(&self, session: &Session, reader: &mut Reader<'_>) -> Vec<Entry> {
        let mut entries = SELECTION.entries(session, reader.files, |path| recognize(session, path));
        let overrides = entries.iter().filter(|entry| entry.path.name() == OVERRIDE);
        let overridden: BTreeSet<RelPath> = overrides.map(|entry| entry.scope.join("AGENTS.md")).collect();
        entries.iter_mut().filter(|entry| overridden.contains(&entry.path)).for_each(|entry| entry.role = Role::Stray);
        entries
    }

    fn load(&self, job: &mut Job<'_>) -> Loaded {
        let file = job.open()?;
        match job.entry.role {
            Role::Instructions => instructions(job, &file),
            Role::Skill => {
                let header = Header::read(&file, job);
                let name = header.name(&job.entry.name);
                let line = format!("{name}: {} ({})", header.text("description"), job.session.show(&file.path));
                job.unit.candidates.push(header.artifact(job, Kind::Skill, name, header.listing(line)));
            }
            Role::Settings => {
                let root = file.doc.toml().or_else(|error| {
                    job.unit.problem = Some(error.message.as_str().into());
                    Skip::err(SkipKind::Void, file.at_error(&error), error.message)
                })?;
                for server in servers::of_codex(&root) {
                    job.unit.candidates.push(servers::named(job, Kind::McpServer, &file, server, &server.key));
                }
            }
            _ => {
                let why = format!("{OVERRIDE} beside it takes its place");
                return Skip::err(SkipKind::ByDesign, file.first_line(), why);
            }
        }
        Ok(())
    }

    fn overview(&self) -> &Overview {
        &self.0
    }
}

/// Only the first 32 KiB count, yet all of the text is searched for terms.
fn instructions(job: &mut Job<'_>, file: &File) {
    let unread = header::unread(file, job);
    let length = if unread.is_some() { 0 } else { file.text().len() };
    let mut artifact = job.artifact(Kind::AgentsMd, &job.entry.name, Excerpt::slice(file, Span::new(0, length)));
    let size = if unread.is_some() { file.doc.size } else { length };
    artifact.bytes = size.min(FILE_CAP);
    artifact.cut = (size > FILE_CAP).then_some(Cut::Cap(FILE_CAP));
    job.unit.problem = unread.as_ref().map(|fault| fault.to_string().into());
    artifact.unread = unread.map(Box::new);
    job.unit.candidates.push(artifact);
}

fn recognize(session: &Session, path: &RelPath) -> Option<Entry> {
    if NAMES.contains(&path.name()) {
        return Some(Entry::new(path.clone(), Role::Instructions, &path.parent(), &session.show(path)));
    }
    if let Some((scope, inside)) = anchored(session, path, ".agents")
        && let ["skills", name, "SKILL.md"] = inside[..]
    {
        return Some(Entry::new(path.clone(), Role::Skill, &scope, name));
    }
    let (scope, inside) = anchored(session, path, ".codex")?;
    (inside == ["config.toml"]).then(|| Entry::new(path.clone(), Role::Settings, &scope, ""))
}
