//! The parts of a plugin, from a marketplace or inside `.claude/skills`.

mod facts;
pub(crate) mod marketplace;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::entries::{commands, markdown, sort_by_name};
use super::{hooks, servers, strays};
use crate::files::{File, Files, Place, Reader};
use crate::load::{Entry, Home, Hook, Part, Plugin, PluginMode, Repair, Role, SKILL_FILE, Session};
use crate::syntax::{Node, SyntaxError, requirement};
use crate::text::RelPath;
use crate::text::escape::double_quoted;

pub(crate) const MANIFEST: &str = ".claude-plugin/plugin.json";

/// From the plugin's folder.
pub(crate) const HOMES: &[Home] = &[
    Home::skills("skills", 1).slips(&[".claude-plugin/skills"]),
    Home::files("commands", Role::Command, ".md", &[]).slips(&[".claude-plugin/commands"]),
    Home::files("agents", Role::Agent, ".md", &[]).slips(&[".claude-plugin/agents"]),
    Home::file(".mcp.json", Role::Servers).slips(&[".claude-plugin/.mcp.json", ".claude-plugin/mcp.json"]),
];

/// A plugin, and where its parts are.
pub(crate) struct Installed {
    pub(crate) plugin: Arc<Plugin>,
    skills: Vec<RelPath>,
    /// With the name that the manifest gives, if it gives one.
    commands: Vec<(RelPath, Option<String>)>,
    agents: Vec<RelPath>,
    styles: Vec<RelPath>,
    servers: Vec<RelPath>,
    hooks: Vec<RelPath>,
    /// Each as `name` or `name@marketplace`.
    pub(crate) dependencies: Vec<(String, Place)>,
}

/// Why the client drops a plugin.
#[derive(Clone)]
pub(crate) struct Refusal {
    pub(crate) place: Place,
    pub(crate) why: String,
    pub(crate) repair: Option<Box<Repair>>,
}

impl Refusal {
    pub(crate) fn new(place: Place, why: impl Into<String>) -> Refusal {
        Refusal { place, why: why.into(), repair: None }
    }

    pub(crate) fn with(self, repair: Option<Repair>) -> Refusal {
        Refusal { repair: repair.map(Box::new), ..self }
    }

    pub(crate) fn of(file: &File, error: SyntaxError) -> Refusal {
        Refusal::new(file.at_error(&error), error.message)
    }
}

impl Installed {
    pub(crate) fn in_skills_folder(folder: &RelPath, session: &Session, reader: &mut Reader<'_>) -> Option<Installed> {
        let plugin = Plugin::new(folder.name(), folder.clone());
        let (mut installed, verdict) =
            Installed::read(&plugin, &File::absent(folder), &Node::default(), &session.start, reader);
        // Its own SKILL.md stays a plain skill.
        installed.skills.retain(|path| path != folder);
        (verdict.is_ok() && session.plugins != PluginMode::None).then_some(installed)
    }

    /// A manifest's `skills` add to the default folder and its other keys replace theirs. A marketplace's only add.
    /// The parts of a plugin that is dropped are those that can still be told.
    pub(crate) fn read(
        plugin: &Plugin,
        market: &File,
        listed: &Node,
        base: &RelPath,
        reader: &mut Reader<'_>,
    ) -> (Installed, Result<(), Refusal>) {
        let root = &plugin.path;
        let file = reader.open(&root.join(MANIFEST));
        let manifest = file.as_ref().and_then(|file| file.doc.json().ok()).unwrap_or_default();
        let holders: Vec<(&File, &Node)> =
            file.iter().map(|file| (file, &manifest)).chain([(market, listed)]).collect();
        let parts = |key: &str, default: &str, is_replaced: bool| {
            let written = holders.iter().flat_map(|(_, node)| written_paths(node, key));
            let written = written.filter_map(|(node, name)| Some((root.resolve(node.as_str()?)?, name)));
            (!is_replaced).then(|| (root.join(default), None)).into_iter().chain(written).collect::<Vec<_>>()
        };
        let paths = |key, default, is_replaced| parts(key, default, is_replaced).into_iter().map(|it| it.0).collect();
        let mut skills: Vec<RelPath> = paths("skills", "skills", root == base && listed.get("skills").is_some());
        if skills.len() == 1 && !reader.exists(&skills[0]) {
            skills.push(root.clone());
        }
        let mut installed = Installed {
            plugin: Arc::new(Plugin::new(manifest.get_str("name").unwrap_or(&plugin.name), root.clone())),
            skills,
            commands: parts("commands", "commands", manifest.get("commands").is_some()),
            agents: paths("agents", "agents", manifest.get("agents").is_some()),
            styles: paths("outputStyles", "output-styles", manifest.get("outputStyles").is_some()),
            servers: paths("mcpServers", ".mcp.json", false),
            hooks: paths("hooks", "hooks/hooks.json", false),
            dependencies: holders.iter().flat_map(|(file, node)| dependencies(file, node)).collect(),
        };
        if manifest.get("mcpServers").is_some_and(Node::is_map) && !reader.exists(&installed.servers[0]) {
            installed.servers.push(root.join(MANIFEST));
        }
        installed.hooks.push(root.join(MANIFEST));
        let verdict = file.as_ref().map_or(Ok(()), |file| check_manifest(file, listed));
        (installed, verdict.and_then(|()| holders.iter().try_for_each(|(file, node)| check_parts(file, node, root))))
    }

    pub(crate) fn start_hooks(&self, session: &Session, reader: &mut Reader<'_>) -> Vec<Hook> {
        let files = self.hooks.iter().filter_map(|path| reader.open(path));
        let each = files.filter_map(|file| {
            Some(hooks::at_start(&file, &file.doc.json().ok()?, &session.start, Some(&self.plugin.path)))
        });
        each.flatten().collect()
    }

    /// The agent that its own settings make the session.
    pub(crate) fn main_agent(&self, reader: &mut Reader<'_>) -> Option<(String, Place)> {
        let file = reader.open(&self.plugin.path.join("settings.json"))?;
        let root = file.doc.json().ok()?;
        Some((root.get_str("agent")?.to_owned(), file.at(root.get("agent")?.span)))
    }

    /// Its commands, its skills, and the rest.
    fn entries(&self, scope: &RelPath, files: &Files) -> [Vec<Entry>; 3] {
        let is_file = |path: &RelPath| files.reader().is_file(path);
        let [mut own_commands, mut skills, mut rest]: [Vec<Entry>; 3] = Default::default();
        for (path, name) in &self.commands {
            if is_file(path) {
                own_commands.push(Entry::new(
                    path.clone(),
                    Role::Command,
                    scope,
                    name.as_deref().unwrap_or(path.stem()),
                ));
            } else {
                own_commands.extend(commands(files, path, scope));
            }
        }
        for folder in &self.skills {
            let own = Some(folder.join(SKILL_FILE)).filter(is_file);
            let below = || files.expand(folder, 2).into_iter().filter(|it| it.name() == SKILL_FILE).collect();
            let paths: Vec<RelPath> = own.map_or_else(below, |own| vec![own]);
            skills.extend(paths.into_iter().map(|it| Entry::new(it.clone(), Role::Skill, scope, it.parent().name())));
        }
        for (paths, role) in [(&self.agents, Role::Agent), (&self.styles, Role::Style), (&self.servers, Role::Servers)]
        {
            for path in paths {
                if is_file(path) {
                    rest.push(Entry::new(path.clone(), role, scope, path.stem()));
                } else if role != Role::Servers {
                    rest.extend(markdown(files, path, role, scope));
                }
            }
        }
        [own_commands, skills, rest].map(|mut found| {
            sort_by_name(&mut found);
            found.into_iter().map(|entry| Entry { plugin: Some(self.plugin.clone()), ..entry }).collect()
        })
    }
}

/// The commands of all plugins that load, then their skills, then the rest; then the same of the others.
pub(crate) fn entries(installed: &[&Installed], session: &Session, files: &Files) -> Vec<Entry> {
    let mut groups: [Vec<Entry>; 6] = Default::default();
    for installed in installed.iter().filter(|it| it.plugin.dormant.is_none() || session.part == Part::All) {
        let first = if installed.plugin.dormant.is_some() { 3 } else { 0 };
        groups[first..]
            .iter_mut()
            .zip(installed.entries(&session.start, files))
            .for_each(|(all, found)| all.extend(found));
    }
    groups.concat()
}

/// The files that are one slip away from being a part.
pub(crate) fn strays(installed: &[Installed], entries: &[Entry], session: &Session, files: &Files) -> Vec<Entry> {
    let taken: FxHashSet<&str> = entries.iter().map(|entry| entry.path.as_str()).collect();
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    for Installed { plugin, skills, .. } in installed.iter().filter(|it| seen.insert(&it.plugin.path)) {
        // Who lists skills one by one means to leave the others out.
        let is_by_folder = skills.iter().all(|it| *it == plugin.path || *it == plugin.path.join("skills"));
        let paths = strays::find(&HOMES[usize::from(!is_by_folder)..], &plugin.path, &taken, files).into_iter();
        found.extend(
            paths.map(|it| Entry { plugin: Some(plugin.clone()), ..Entry::new(it, Role::Stray, &session.start, "") }),
        );
    }
    found
}

/// Each path under a key, with the name that a command is given there.
fn written_paths<'a>(holder: &'a Node, key: &str) -> Vec<(&'a Node, Option<String>)> {
    let named = if key == "commands" { holder.entries_of(key) } else { &[] };
    let named = named.iter().filter_map(|it| Some((it.node.get("source")?, Some(it.key.to_string()))));
    let plain = holder.values_of(key).iter().filter(|it| it.is_string());
    plain.map(|node| (node, None)).chain(named).collect()
}

fn dependencies(file: &File, holder: &Node) -> Vec<(String, Place)> {
    let each = holder.items_of("dependencies").iter().filter_map(|node| {
        let name = node.as_str().or(node.get_str("name"))?;
        let key = node.get_str("marketplace").map_or_else(|| name.to_owned(), |market| format!("{name}@{market}"));
        Some((key, file.at(node.span)))
    });
    each.collect()
}

fn check_manifest(file: &File, listed: &Node) -> Result<(), Refusal> {
    let manifest = file.doc.json().map_err(|error| Refusal::of(file, error))?;
    let has_parts = |node: &Node| ["skills", "commands", "agents"].iter().any(|key| node.get(key).is_some());
    let why = if manifest.get_str("name").is_none() {
        "it has no name"
    } else if listed.get_bool("strict") == Some(false) && has_parts(listed) && has_parts(&manifest) {
        "both it and a marketplace entry with strict false name its parts"
    } else {
        return Ok(());
    };
    Err(Refusal::new(file.first_line(), why))
}

/// What a manifest and a marketplace entry have in common.
fn check_parts(file: &File, holder: &Node, root: &RelPath) -> Result<(), Refusal> {
    if let Err(error) = requirement::check(holder, facts::PLUGIN) {
        let number = holder.entry("version").filter(|it| it.key_span == error.span && it.node.as_number().is_some());
        let number = number.map(|it| file.at(it.node.span));
        let repair = number.map(|it| Repair::replace("Quote the version", it.clone(), double_quoted(it.text())));
        return Err(Refusal::of(file, error).with(repair));
    }
    for key in ["skills", "commands", "agents", "outputStyles", "hooks", "mcpServers"] {
        for (node, _) in written_paths(holder, key) {
            let (written, place) = (node.as_str().unwrap_or_default(), file.at(node.span));
            let is_inside = !written.starts_with('/') && root.resolve(written).is_some_and(|path| path.is_within(root));
            let is_kind = key != "agents" || written.strip_suffix(".md").is_some();
            let is_relative = written.starts_with("./") || (written == "." && key == "skills");
            let (cause, repair) = if !is_inside {
                ("it must lie inside the plugin", None)
            } else if !is_kind {
                ("it must name a .md file", None)
            } else if !is_relative {
                let right = double_quoted(&format!("./{written}"));
                ("it must begin ./", Some(Repair::replace("Begin the path with ./", place.clone(), right)))
            } else {
                continue;
            };
            return Err(Refusal::new(place, format!("{key} names the unusable path {written}; {cause}")).with(repair));
        }
    }
    holder.entries_of("mcpServers").iter().try_for_each(|server| {
        servers::check_entry(server)
            .map_err(|it| Refusal::new(file.at(it.span), format!("in its server {}, {}", server.key, it.message)))
    })
}
