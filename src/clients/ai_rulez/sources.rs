//! What people edit under `.ai-rulez/`, and the file that `ai-rulez generate` makes of each.

use std::sync::Arc;

use super::Harness;
use crate::clients::codex::skill::MANUAL_BY_POLICY;
use crate::clients::readers_of_key;
use crate::clients::shared::gates::{IN_MENU, MANUAL, PATHS};
use crate::files::{EntryKind, File, Reader};
use crate::load::{Client, Entry, Job, Key, Loaded, Loader, MakeLoader, Model, Overview, Role, Session, Unit, When};
use crate::syntax::frontmatter::STRICT;
use crate::syntax::{Node, Value};
use crate::text::RelPath;

const FOLDERS: [&str; 2] = [".ai-rulez", ".config/ai-rulez"];
/// The keys of the Agent Skills specification, which are all that Codex's copy keeps.
const PORTABLE_KEYS: [&str; 6] = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];

pub(crate) const DELIVERY_MODES: [&str; 3] = ["static", "served", "both"];
/// Frontmatter keys that only a source may have.
pub(crate) const SOURCE_KEYS: &[Key] = &[
    Key::new(
        "globs",
        &[Role::Skill, Role::Rule],
        "Cursor's gate. In an ai-rulez source it becomes `paths`; anywhere else it gates nothing.",
    ),
    Key::new("delivery", &[Role::Skill], "ai-rulez only: write the skill as a file, serve it over MCP, or both.")
        .with(&DELIVERY_MODES),
];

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

    /// What a client gets from this source, and where; or why it gets nothing.
    fn target(&self, file: &File, harness: Harness) -> Result<(Role, RelPath), &'static str> {
        let is_gated = ["paths", "globs"].iter().any(|key| file.doc.keys(&STRICT).get(key).is_some());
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
    pub(crate) fn generated(&self, file: &File, session: &Session) -> Result<(Entry, File), &'static str> {
        let harness = Harness::of(session.client).ok_or("no file for this client is known to come from a source")?;
        let (role, path) = self.target(file, harness)?;
        let keys = generated_keys(file.doc.keys(&STRICT), harness);
        let (name, keys) = match role {
            Role::Instructions => (session.show(&path), Node::empty_map()),
            Role::Skill if is_codex_skill(role, session) => (format!("r1/{}/SKILL.md", path.parent().name()), keys),
            Role::Skill => (path.parent().name().to_owned(), keys),
            _ => (path.stem().to_owned(), keys),
        };
        let parses = file.doc.frontmatter(&STRICT).is_some_and(|it| it.keys.is_ok());
        let doc = if parses { Arc::new(file.doc.with_keys(keys)) } else { file.doc.clone() };
        Ok((Entry::new(path.clone(), role, &self.root, &name), File { real: path.clone(), path, doc }))
    }

    /// Whether its text ends up in this file.
    pub(crate) fn generates(&self, file: &File, generated: &RelPath) -> bool {
        let is_joined = matches!(self.role, Role::Rule | Role::Instructions) && *generated == joined_file(&self.root);
        is_joined || Harness::ALL.iter().any(|it| self.target(file, *it).is_ok_and(|(_, path)| path == *generated))
    }
}

/// The file into which the always-on sources of a root are joined.
pub(crate) fn joined_file(root: &RelPath) -> RelPath {
    root.join("AGENTS.md")
}

/// Adds what `generate` writes beside the file: it turns a key into Codex's policy.
pub(crate) fn add_policy(source: &File, entry: &Entry, session: &Session, unit: &mut Unit) {
    let key = source.doc.keys(&STRICT).switched_on(MANUAL);
    if let (Some(key), Some(skill), true) = (key, unit.candidates.first_mut(), is_codex_skill(entry.role, session)) {
        skill.decide(When::Invoked, MANUAL_BY_POLICY, Some(source.at(key.span())));
    }
}

fn is_codex_skill(role: Role, session: &Session) -> bool {
    (role, Harness::of(session.client), session.model) == (Role::Skill, Some(Harness::Codex), Model::Observed)
}

/// Who acts on a key of a source, which reaches a client only through `generate`.
pub(crate) fn readers_of_source_key(clients: &[&Client], name: &str, role: Role) -> String {
    match name {
        "globs" => "Claude Code reads it as `paths`. Codex has no gates.".into(),
        "delivery" => "ai-rulez reads it. No client lists a skill that is only served.".into(),
        MANUAL => "Claude Code reads it. For Codex, ai-rulez writes `agents/openai.yaml`.".into(),
        _ => readers_of_key(clients, name, if role == Role::Command { Role::Skill } else { role }),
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

impl Sources {
    pub(crate) const LOADER: MakeLoader = |_, _| Box::new(Sources::default());
}

impl Loader for Sources {
    fn entries(&self, session: &Session, reader: &mut Reader<'_>) -> Vec<Entry> {
        let mut entries = Vec::new();
        let folders = reader.files.walk_below(&session.start).iter();
        for (folder, listing) in folders.filter(|(path, _)| path.as_str().contains("ai-rulez")) {
            for (name, _) in listing.entries().filter(|(_, kind)| *kind != EntryKind::Folder) {
                let path = folder.join(name);
                entries.extend(Source::of(&path).map(|it| Entry::new(path.clone(), it.role, &it.root, it.id)));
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
