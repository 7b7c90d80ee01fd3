//! What people edit under `.ai-rulez/`, and the file that `ai-rulez generate` makes of each.

use std::sync::Arc;

use crate::clients::shared::folders;
use crate::clients::shared::gates::{IN_MENU, MANUAL, PATHS};
use crate::config::ai_rulez::delivery::Delivery;
use crate::files::{EntryKind, File, Reader};
use crate::load::{Entry, Harness, Job, Loaded, Loader, Overview, Role, Session};
use crate::syntax::frontmatter::Dialect;
use crate::syntax::{Node, Value};
use crate::text::RelPath;

const FOLDERS: [&str; 2] = [".ai-rulez", ".config/ai-rulez"];
/// The keys of the Agent Skills specification, which are all that Codex's copy keeps.
const PORTABLE_KEYS: [&str; 6] = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];

/// A source file, as its path describes it.
pub(crate) struct Source<'a> {
    /// The folder into which it is generated.
    pub(crate) root: RelPath,
    pub(crate) domain: Option<&'a str>,
    pub(crate) role: Role,
    pub(crate) id: &'a str,
}

impl<'a> Source<'a> {
    pub(crate) fn of(path: &'a RelPath) -> Option<Source<'a>> {
        let (root, inside) = FOLDERS.iter().find_map(|folder| {
            let (before, after) = path.as_str().split_once(folder)?;
            (before.is_empty() || before.ends_with('/'))
                .then_some((before.trim_end_matches('/'), after.strip_prefix('/')?))
        })?;
        let segments: Vec<&str> = inside.split('/').collect();
        let (domain, rest) = match segments[..] {
            ["domains", domain, ref rest @ ..] => (Some(domain), rest),
            ref rest => (None, rest),
        };
        let (role, id) = match *rest {
            ["skills", id, "SKILL.md"] => (Role::Skill, id),
            ["commands", id, "COMMAND.md"] => (Role::Command, id),
            ["commands", name] => (Role::Command, name.strip_suffix(".md")?),
            ["agents", name] => (Role::Agent, name.strip_suffix(".md")?),
            ["rules", name] => (Role::Rule, name.strip_suffix(".md")?),
            ["context", name] => (Role::Instructions, name.strip_suffix(".md")?),
            _ => return None,
        };
        Some(Source { root: RelPath::new(root), domain, role, id })
    }

    /// A skill's own `delivery`, else its domain's, else the project's.
    pub(crate) fn is_served(&self, file: &File, delivery: &Delivery) -> bool {
        let own = file.doc.keys(Dialect::Strict).get_str("delivery");
        let mode = own.or_else(|| delivery.inherited(self.domain).map(|mode| mode.value.as_str()));
        self.role == Role::Skill && mode == Some("served")
    }

    /// What a client gets from this source, and where; or why it gets nothing.
    pub(crate) fn target(&self, file: &File, harness: Harness) -> Result<(Role, RelPath), &'static str> {
        let is_gated = ["paths", "globs"].iter().any(|key| file.doc.keys(Dialect::Strict).get(key).is_some());
        let id = if self.role == Role::Command { command_id(self.id) } else { self.id.to_owned() };
        let (role, path) = match (self.role, harness) {
            (Role::Skill | Role::Command, Harness::Claude) => (Role::Skill, format!(".claude/skills/{id}/SKILL.md")),
            (Role::Skill | Role::Command, Harness::Codex) => (Role::Skill, format!(".agents/skills/{id}/SKILL.md")),
            (Role::Agent, Harness::Claude) => (Role::Agent, format!(".claude/agents/{id}.md")),
            (Role::Agent, Harness::Codex) => return Err("no Codex file is known to come from an agent source"),
            (Role::Rule, Harness::Claude) if is_gated => (Role::Rule, format!(".claude/rules/{id}.md")),
            (Role::Rule, Harness::Codex) if is_gated => return Err("Codex has no rules that wait for a path"),
            // Always-on text is joined into AGENTS.md, which the generated CLAUDE.md imports.
            (_, Harness::Claude) => (Role::Instructions, "CLAUDE.md".to_owned()),
            (_, Harness::Codex) => (Role::Instructions, "AGENTS.md".to_owned()),
        };
        Ok((role, self.root.join(&path)))
    }

    /// The entry that a client gets from this source, and the source as that entry would read.
    pub(crate) fn generated(
        &self,
        file: &File,
        harness: Harness,
        session: &Session,
    ) -> Result<(Entry, File), &'static str> {
        let (role, path) = self.target(file, harness)?;
        let keys = generated_keys(file.doc.keys(Dialect::Strict), harness);
        let (name, keys) = match role {
            Role::Instructions => (session.show(&path), Node::empty_map()),
            Role::Skill => (path.parent().name().to_owned(), keys),
            _ => (path.stem().to_owned(), keys),
        };
        let parses = file.doc.frontmatter(Dialect::Strict).is_some_and(|it| it.keys.is_ok());
        let doc = if parses { Arc::new(file.doc.with_keys(keys)) } else { file.doc.clone() };
        Ok((Entry::new(path.clone(), role, &self.root, &name), File { real: path.clone(), path, doc }))
    }
}

/// How ai-rulez names a command.
pub(crate) fn command_id(stem: &str) -> String {
    stem.to_lowercase().replace(['_', ' '], "-")
}

fn generated_keys(source: &Node, harness: Harness) -> Node {
    let mut entries = source.entries().to_vec();
    entries.retain(|entry| harness == Harness::Claude || PORTABLE_KEYS.contains(&&*entry.key));
    for entry in &mut entries {
        match &*entry.key {
            "globs" if source.get(PATHS).is_none() => entry.key = PATHS.into(),
            MANUAL | IN_MENU => {
                if let Some(flag) = entry.node.as_loose_bool() {
                    entry.node.value = Value::Bool(flag);
                }
            }
            _ => {}
        }
    }
    Node { value: Value::Map(entries), span: source.span }
}

/// Lists the sources, so that the rules can read them. No session loads one.
#[derive(Default)]
pub(crate) struct Sources(Overview);

impl Loader for Sources {
    fn entries(&self, session: &Session, reader: &mut Reader<'_>) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (folder, listing) in folders(session, reader.files).filter(|(path, _)| path.as_str().contains("ai-rulez")) {
            for path in
                listing.entries().filter(|(_, kind)| *kind != EntryKind::Folder).map(|(name, _)| folder.join(name))
            {
                entries.extend(
                    Source::of(&path).map(|source| Entry::new(path.clone(), source.role, &source.root, source.id)),
                );
            }
        }
        entries
    }

    fn load(&self, job: &mut Job<'_>) -> Loaded {
        job.read(super::READ_LIMIT).map(drop)
    }

    fn overview(&self) -> &Overview {
        &self.0
    }
}
