//! The plugins that a repository brings itself: through its own marketplace, or inside `.claude/skills`.

use std::sync::Arc;

use super::entries::{SKILL_FILE, commands, markdown, sort_by_name};
use crate::clients::claude::settings::{MARKETPLACE, Settings};
use crate::files::{Files, Reader, Target};
use crate::load::{Entry, Overview, Plugin, PluginMode, Role, Session};
use crate::syntax::Node;
use crate::text::RelPath;

pub(super) const MANIFEST: &str = ".claude-plugin/plugin.json";

/// A plugin that loads, and where its parts are.
pub(super) struct Installed {
    plugin: Arc<Plugin>,
    skills: Vec<RelPath>,
    /// With the name that the manifest gives, if it gives one.
    commands: Vec<(RelPath, Option<String>)>,
    agents: Vec<RelPath>,
}

/// The plugins of local marketplaces that load, in the order of the settings. It fills in the overview too.
pub(super) fn installed(
    settings: &Settings,
    session: &Session,
    overview: &mut Overview,
    reader: &mut Reader<'_>,
) -> Vec<Installed> {
    let declared = settings.entries("extraKnownMarketplaces").filter_map(|(_, entry)| {
        let source = entry.node.get("source")?;
        let path = session.start.resolve(source.get_str("path").filter(|path| !path.starts_with('/'))?)?;
        match source.get_str("source")? {
            "directory" => Some(path.join(MARKETPLACE)),
            "file" => Some(path),
            _ => None,
        }
    });
    let mut paths: Vec<(RelPath, bool)> = declared.map(|path| (path, true)).collect();
    paths.push((session.start.join(MARKETPLACE), false));
    let order: Vec<&str> = settings.enabled_plugins().iter().map(|(_, entry)| &*entry.key).collect();
    let mut loaded = Vec::new();
    for (index, (path, is_declared)) in paths.iter().enumerate() {
        if paths[..index].iter().any(|(seen, _)| seen == path) {
            continue;
        }
        let Some(file) = reader.open(path) else { continue };
        let Ok(root) = file.doc.json().map_err(|error| overview.problems.push((path.clone(), error.message))) else {
            continue;
        };
        let market = root.get_str("name").unwrap_or_default();
        if overview.marketplace.is_empty() {
            market.clone_into(&mut overview.marketplace);
        }
        for listed in root.items_of("plugins") {
            let Some(plugin) = locate(listed, &root, &path.parent().parent(), reader) else { continue };
            let key = format!("{}@{market}", plugin.name);
            let is_usable = *is_declared && root.get("owner").is_some();
            let position = order.iter().position(|enabled| is_usable && *enabled == key);
            overview.enabled.extend(position.map(|_| plugin.name.clone()));
            if session.plugins == PluginMode::All || (position.is_some() && session.plugins == PluginMode::Enabled) {
                match Installed::read(&plugin, listed, &path.parent().parent(), reader) {
                    Ok(installed) => {
                        overview.loaded.push(plugin.name.clone());
                        loaded.push((position.unwrap_or(usize::MAX), installed));
                    }
                    Err(why) => {
                        overview.problems.push((plugin.path.join(MANIFEST), why));
                    }
                }
            }
            overview.available.push(Arc::new(plugin));
        }
    }
    loaded.sort_by_key(|(position, _)| *position);
    loaded.into_iter().map(|(_, installed)| installed).collect()
}

fn locate(listed: &Node, marketplace: &Node, base: &RelPath, reader: &mut Reader<'_>) -> Option<Plugin> {
    let source = listed.get_str("source")?;
    let prefix = if source.starts_with("./") { "." } else { marketplace.get("metadata")?.get_str("pluginRoot")? };
    let path =
        base.resolve(&format!("{prefix}/{source}")).filter(|path| matches!(reader.resolve(path), Target::Folder(_)))?;
    Some(Plugin { name: listed.get_str("name")?.to_owned(), path })
}

impl Installed {
    pub(super) fn in_skills_folder(folder: &RelPath, session: &Session, reader: &mut Reader<'_>) -> Option<Installed> {
        let plugin = Plugin { name: folder.name().to_owned(), path: folder.clone() };
        let mut installed = Installed::read(&plugin, &Node::default(), &session.start, reader).ok()?;
        // Its own SKILL.md stays a plain skill.
        installed.skills.retain(|path| path != folder);
        (session.plugins != PluginMode::None).then_some(installed)
    }

    /// A manifest's `skills` add to the default folder and its other keys replace theirs. A marketplace's only add.
    fn read(plugin: &Plugin, listed: &Node, base: &RelPath, reader: &mut Reader<'_>) -> Result<Installed, String> {
        let root = &plugin.path;
        let manifest =
            reader.open(&root.join(MANIFEST)).map(|file| file.doc.json()).transpose().map_err(|error| error.message)?;
        let name =
            manifest.as_ref().map_or(Some(plugin.name.as_str()), |it| it.get_str("name")).ok_or("it has no name")?;
        let name = name.to_owned();
        let manifest = manifest.unwrap_or_default();
        let has_parts = |node: &Node| ["skills", "commands", "agents"].iter().any(|key| node.get(key).is_some());
        if listed.get("strict").and_then(Node::as_bool) == Some(false) && has_parts(listed) && has_parts(&manifest) {
            return Err("both it and a marketplace entry with strict false name its parts".into());
        }
        let parts = |key: &str, replaced: bool| -> Result<Vec<(RelPath, Option<String>)>, String> {
            let mut parts = if replaced { Vec::new() } else { vec![(root.join(key), None)] };
            for value in [&manifest, listed].into_iter().filter_map(|node| node.get(key)) {
                let named = value
                    .entries()
                    .iter()
                    .filter_map(|it| Some((it.node.get_str("source")?, Some(it.key.to_string()))));
                for (written, name) in
                    value.one_or_many().iter().filter_map(|it| Some((it.as_str()?, None))).chain(named)
                {
                    let is_sound =
                        written.starts_with("./") && (key != "agents" || written.strip_suffix(".md").is_some());
                    let path = root.resolve(written).filter(|path| is_sound && path.is_within(root));
                    parts.push((path.ok_or_else(|| format!("{key} names the unusable path {written}"))?, name));
                }
            }
            Ok(parts)
        };
        let paths = |parts: Vec<(RelPath, _)>| parts.into_iter().map(|(path, _)| path).collect::<Vec<_>>();
        let mut skills = paths(parts("skills", root == base && listed.get("skills").is_some())?);
        if skills.len() == 1 && !reader.exists(&skills[0]) {
            skills.push(root.clone());
        }
        let commands = parts("commands", manifest.get("commands").is_some())?;
        let agents = paths(parts("agents", manifest.get("agents").is_some())?);
        Ok(Installed { plugin: Arc::new(Plugin { name, path: root.clone() }), skills, commands, agents })
    }
}

/// All plugins' commands, then their skills, then the rest.
pub(super) fn entries(installed: &[&Installed], session: &Session, files: &Files) -> Vec<Entry> {
    let scope = &session.start;
    let is_file = |path: &RelPath| files.reader().is_file(path);
    let mut groups: [Vec<Entry>; 3] = Default::default();
    for Installed { plugin, skills, commands: command_paths, agents } in installed {
        let mut found: [Vec<Entry>; 3] = Default::default();
        for (path, name) in command_paths {
            if is_file(path) {
                found[0].push(Entry::new(path.clone(), Role::Command, scope, name.as_deref().unwrap_or(path.stem())));
            } else {
                found[0].extend(commands(files, path, scope));
            }
        }
        for folder in skills {
            let own = Some(folder.join(SKILL_FILE)).filter(is_file);
            let below = || files.expand(folder, 2).into_iter().filter(|it| it.name() == SKILL_FILE).collect();
            let paths: Vec<RelPath> = own.map_or_else(below, |own| vec![own]);
            found[1].extend(
                paths.into_iter().map(|path| Entry::new(path.clone(), Role::Skill, scope, path.parent().name())),
            );
        }
        for path in agents {
            if is_file(path) {
                found[2].push(Entry::new(path.clone(), Role::Agent, scope, path.stem()));
            } else {
                found[2].extend(markdown(files, path, Role::Agent, scope));
            }
        }
        found[2].extend(markdown(files, &plugin.path.join("output-styles"), Role::Style, scope));
        found[2].extend(
            Some(plugin.path.join(".mcp.json")).filter(is_file).map(|path| Entry::new(path, Role::Servers, scope, "")),
        );
        for (group, mut found) in groups.iter_mut().zip(found) {
            sort_by_name(&mut found);
            group.extend(found.into_iter().map(|entry| Entry { plugin: Some(plugin.clone()), ..entry }));
        }
    }
    groups.concat()
}

/// Why the plugin of which a file is a part does not load.
pub(super) fn why_dormant(overview: &Overview, path: &RelPath) -> Option<String> {
    let mut holding = overview.available.iter().filter(|plugin| path.is_within(&plugin.path));
    let is_part =
        |plugin: &Plugin| ["skills", "commands", "agents"].iter().any(|part| path.is_within(&plugin.path.join(part)));
    let is_loaded = holding.clone().any(|plugin| overview.loaded.contains(&plugin.name));
    let plugin = holding.find(|plugin| !is_loaded && is_part(plugin))?;
    let key = format!("{}@{}", plugin.name, overview.marketplace);
    let cause = if overview.enabled.contains(&plugin.name) {
        "is enabled, but left out or unusable".to_owned()
    } else if overview.enabled_keys.contains(&key) {
        "is enabled, but its marketplace is not in extraKnownMarketplaces or has no owner".to_owned()
    } else {
        format!("is not enabled: enabledPlugins has no {key}")
    };
    Some(format!("its plugin {} {cause}", plugin.name))
}
