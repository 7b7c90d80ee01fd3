//! The plugins that the repository's own marketplace offers, as ai-rulez finds them.

use std::sync::Arc;

use crate::clients::shared::settings::MARKETPLACE;
use crate::files::{Reader, Target};
use crate::load::{Overview, Plugin, PluginMode, Session};
use crate::syntax::Node;
use crate::text::RelPath;

/// Adds the marketplace to an overview that has the settings.
pub(super) fn read(overview: &mut Overview, session: &Session, reader: &mut Reader<'_>) {
    let Some(file) = reader.open(&session.start.join(MARKETPLACE)) else { return };
    let root = match file.doc.json() {
        Ok(root) => root,
        Err(error) => return overview.problems.push((file.path, error.message)),
    };
    root.get_str("name").unwrap_or_default().clone_into(&mut overview.marketplace);
    let plugin_root = root.get_str("pluginRoot").or_else(|| root.get("metadata")?.get_str("pluginRoot"));
    for listed in root.items_of("plugins") {
        let Some((name, source)) = listed.get_str("name").zip(listed.get("source").and_then(local_path)) else {
            continue;
        };
        if source.starts_with('/') {
            continue;
        }
        let prefix = if source.starts_with("./") { "." } else { plugin_root.unwrap_or(".") };
        let path = session.start.resolve(&format!("{prefix}/{source}"));
        let is_folder = |path: &_| *path != session.start && reader.resolve(path) == Target::Folder(path.clone());
        let Some(path) = path.filter(|path| path.is_within(&session.start)).filter(is_folder) else { continue };
        let is_enabled = overview.enabled_keys.contains(&format!("{name}@{}", overview.marketplace));
        if is_enabled {
            overview.enabled.push(name.to_owned());
        }
        if session.plugins == PluginMode::All || (is_enabled && session.plugins == PluginMode::Enabled) {
            overview.loaded.push(name.to_owned());
        }
        overview.available.push(Arc::new(Plugin::new(name, path)));
    }
}

fn local_path(source: &Node) -> Option<&str> {
    let is_local = matches!(source.get_str("source"), Some("local" | "path"));
    if is_local { source.get_str("path") } else { source.as_str() }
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
