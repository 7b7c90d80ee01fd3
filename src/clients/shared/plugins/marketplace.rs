//! The repository's own marketplaces: which of their plugins load, and why the others do not.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Installed, Refusal, facts};
use crate::clients::shared::settings::{MARKETPLACE, SHARED, Settings};
use crate::files::{EntryKind, File, Place, Reader, Target};
use crate::load::{Fault, FaultKind, Offered, Overview, Plugin, PluginMode, Related, Repair, Session};
use crate::syntax::{Node, SyntaxError, requirement};
use crate::text::RelPath;
use crate::text::escape::{double_quoted, quoted};
use crate::text::slip::is_slip;

const VOID: &str = "Claude Code loads no plugin through this file";

/// Every local plugin, those that load first and in the order of the settings. It fills in the overview too.
pub(crate) fn plugins(
    settings: &Settings,
    session: &Session,
    overview: &mut Overview,
    reader: &mut Reader<'_>,
) -> Vec<Installed> {
    let order = settings.enabled_plugins().into_iter().zip(0..).map(|((_, entry), at)| (&*entry.key, at)).collect();
    let keys = settings.enabled_plugins().into_iter().filter(|(_, entry)| entry.key.contains('@'));
    overview.outside_plugins = keys.map(|(file, entry)| (entry.key.to_string(), file.at(entry.key_span))).collect();
    let mut survey = Survey { settings, session, order, overview, reader, found: Vec::new() };
    let mut seen = FxHashSet::default();
    for (file, entry) in settings.entries("extraKnownMarketplaces") {
        let Some((path, written)) = declared(&entry.node, &session.start) else { continue };
        if seen.insert(path.clone()) && !survey.marketplace(&path, Some(&entry.key)) {
            survey.missing(&path, file.at(written.span));
        }
    }
    let own = session.start.join(MARKETPLACE);
    if !seen.contains(&own) {
        survey.marketplace(&own, None);
    }
    survey.found.sort_by_key(|(position, it)| (it.plugin.dormant.is_some(), *position));
    survey.found.into_iter().map(|(_, installed)| installed).collect()
}

fn declared<'a>(entry: &'a Node, start: &RelPath) -> Option<(RelPath, &'a Node)> {
    let source = entry.get("source")?;
    let path = start.resolve(source.get_str("path").filter(|path| !path.starts_with(['/', '~']))?)?;
    match source.get_str("source")? {
        "directory" => Some((path.join(MARKETPLACE), source.get("path")?)),
        "file" => Some((path, source.get("path")?)),
        _ => None,
    }
}

struct Survey<'a, 'r> {
    settings: &'a Settings,
    session: &'a Session,
    /// The place of each key in `enabledPlugins` that is on.
    order: FxHashMap<&'a str, usize>,
    overview: &'a mut Overview,
    reader: &'a mut Reader<'r>,
    found: Vec<(usize, Installed)>,
}

struct Market<'a> {
    file: &'a File,
    root: &'a Node,
    name: &'a str,
    base: RelPath,
    plugins: FxHashSet<&'a str>,
    is_declared: bool,
    /// What keeps all its plugins from loading.
    fault: Option<SyntaxError>,
}

impl Survey<'_, '_> {
    /// Says whether the file is there. `key` is what the settings call it.
    fn marketplace(&mut self, path: &RelPath, key: Option<&str>) -> bool {
        let Some(file) = self.reader.open(path) else { return false };
        let root = match file.doc.json() {
            Ok(root) => root,
            Err(error) => {
                self.void(file.at_error(&error), &error.message, None);
                self.overview.problems.push((path.clone(), error.message));
                return true;
            }
        };
        let absent = ["name", "owner", "plugins"].into_iter().find(|key| root.get(key).is_none());
        let absent = absent.map(|key| SyntaxError::new(format!("it has no {key}"), file.first_line().span));
        let market = Market {
            file: &file,
            root: &root,
            name: root.get_str("name").unwrap_or_default(),
            base: path.parent().parent(),
            plugins: root.items_of("plugins").iter().filter_map(|listed| listed.get_str("name")).collect(),
            is_declared: key.is_some(),
            fault: absent.or_else(|| requirement::check(&root, facts::MARKETPLACE).err()),
        };
        if self.overview.marketplace.is_empty() {
            market.name.clone_into(&mut self.overview.marketplace);
        }
        match &market.fault {
            Some(error) => self.void(file.at(error.span), &error.message, as_person(&file, root.get("owner"))),
            None => self.check_enabled(&market, key),
        }
        let mut elsewhere = FxHashSet::default();
        for listed in root.items_of("plugins") {
            let (folder, refusal) = self.locate(&market, listed);
            if folder.is_none() && refusal.is_none() {
                elsewhere.extend(listed.get_str("name"));
            }
            self.plugin(&market, listed, folder, refusal);
        }
        self.overview.outside_plugins.retain(|(key, _)| {
            key.split_once('@').is_none_or(|(name, named)| named != market.name || elsewhere.contains(name))
        });
        true
    }

    fn plugin(&mut self, market: &Market<'_>, listed: &Node, folder: Option<RelPath>, mut refusal: Option<Refusal>) {
        let Some(name) = listed.get_str("name") else { return };
        let plugin = folder.map(|folder| Plugin::new(name, folder));
        let position = self.order.get(&*format!("{name}@{}", market.name)).copied();
        let mut installed = None;
        if let Some(plugin) = &plugin {
            let (parts, verdict) = Installed::read(plugin, market.file, listed, &market.base, self.reader);
            refusal = refusal.or(verdict.err()).or_else(|| missing_dependency(market, &parts));
            installed = Some(parts);
        }
        let is_enabled = position.is_some() && market.is_declared && market.fault.is_none();
        let is_wanted =
            self.session.plugins == PluginMode::All || (is_enabled && self.session.plugins == PluginMode::Enabled);
        if let Some(Refusal { place, why, repair }) = refusal.clone() {
            let repair = repair.map(|repair| *repair);
            if place.path() == &market.file.path {
                let subject = format!("Claude Code drops the plugin {}", quoted(name));
                self.overview
                    .faults
                    .push(Fault::new(FaultKind::EntryDropped, place, subject, format!(": {why}")).with(repair));
            } else {
                self.overview.problems.extend(is_wanted.then(|| (place.path().clone(), why.clone())));
                self.void(place, &why, repair);
            }
        }
        let void = market.fault.as_ref().map(|error| format!("its marketplace does not load: {}", error.message));
        let offered = Offered {
            name: name.to_owned(),
            place: market.file.line_at(listed.span.start),
            plugin: None,
            fault: refusal.as_ref().map(|refusal| refusal.why.clone()).or(void),
        };
        let Some((plugin, mut installed)) = plugin.zip(installed) else {
            return self.overview.offered.push(offered);
        };
        let dormant = match refusal {
            Some(Refusal { place, why, .. }) => {
                let message = format!("its plugin {name} is dropped for {}: {why}", self.session.show(place.path()));
                Some(Related { place, message })
            }
            None if is_wanted => self.unmet_dependency(market, &installed),
            None => Some(self.why_off(market, name)),
        };
        self.overview.enabled.extend(is_enabled.then(|| name.to_owned()));
        self.overview.loaded.extend(dormant.is_none().then(|| name.to_owned()));
        self.overview.available.push(Arc::new(plugin));
        Arc::make_mut(&mut installed.plugin).dormant = dormant;
        self.overview.offered.push(Offered { plugin: Some(installed.plugin.clone()), ..offered });
        self.found.push((position.unwrap_or(usize::MAX), installed));
    }

    /// The folder that an entry names or was meant to, and what is wrong with the entry.
    fn locate(&mut self, market: &Market<'_>, listed: &Node) -> (Option<RelPath>, Option<Refusal>) {
        let file = market.file;
        let Some(source) = listed.get("source") else {
            return (None, Some(Refusal::new(file.line_at(listed.span.start), "it has no source")));
        };
        let at = file.at(source.span);
        let Some(written) =
            source.as_str().or_else(|| source.get_str("path").filter(|_| source.get("source").is_none()))
        else {
            let is_remote = source.get_str("source").is_some();
            return (
                None,
                (!is_remote).then(|| Refusal::new(at, "its source must be a path, or an object with the key source")),
            );
        };
        let plugin_root = market.root.get("metadata").and_then(|metadata| metadata.get_str("pluginRoot"));
        let is_relative = written == "." || written.starts_with("./");
        let prefix = plugin_root.filter(|_| !is_relative).unwrap_or(".");
        let Some(path) = market.base.resolve(&format!("{prefix}/{written}")) else { return (None, None) };
        let is_there = matches!(self.reader.resolve(&path), Target::Folder(_));
        let refusal = if !source.is_string() || (!is_relative && plugin_root.is_none()) {
            let right = double_quoted(&format!("./{}", path.relative_to(&market.base)));
            let repair = is_there.then(|| Repair::replace(format!("Change to {right}"), at.clone(), right));
            Some(Refusal::new(at, "its source must be a path that begins ./").with(repair))
        } else if !is_there {
            (!self.may_be_elsewhere(&path))
                .then(|| Refusal::new(at, format!("{} is not a folder", self.session.show(&path))))
        } else {
            let error = requirement::check(listed, facts::PLUGIN_ENTRY).err();
            error.map(|it| Refusal::of(file, it).with(as_person(file, listed.get("author"))))
        };
        (is_there.then_some(path), refusal)
    }

    fn why_off(&mut self, market: &Market<'_>, name: &str) -> Related {
        let key = format!("{name}@{}", market.name);
        let shared = self.session.start.join(SHARED);
        let mut place = self.reader.open(&shared).unwrap_or_else(|| market.file.clone()).first_line();
        let cause = match &market.fault {
            Some(error) => {
                place = market.file.at(error.span);
                format!("is in a marketplace that does not load: {}", error.message)
            }
            None if !self.order.contains_key(&*key) => format!("is not enabled: enabledPlugins has no {key}"),
            None if !market.is_declared => "is enabled, but its marketplace is not in extraKnownMarketplaces".into(),
            None => "is enabled, but plugins are left out of this analysis".into(),
        };
        Related { place, message: format!("its plugin {name} {cause}") }
    }

    /// A plugin that it needs, and that the settings do not enable. Its user may have done so.
    fn unmet_dependency(&self, market: &Market<'_>, installed: &Installed) -> Option<Related> {
        let keys = installed.dependencies.iter().filter(|_| self.session.plugins != PluginMode::All);
        let mut keys = keys.map(|(name, place)| {
            (if name.contains('@') { name.clone() } else { format!("{name}@{}", market.name) }, place)
        });
        let (key, place) = keys.find(|(key, _)| !self.order.contains_key(&**key))?;
        let message = format!("its plugin {} needs {key}, which enabledPlugins lacks", installed.plugin.name);
        Some(Related { place: place.clone(), message })
    }

    /// The keys of `enabledPlugins` that are meant for this marketplace, and name nothing in it.
    fn check_enabled(&mut self, market: &Market<'_>, declared_as: Option<&str>) {
        for (file, entry) in self.settings.enabled_plugins() {
            let (name, named) = entry.key.split_once('@').unwrap_or((&entry.key, ""));
            let is_alias = named.is_empty() || Some(named) == declared_as || is_slip(named, market.name);
            let (why, meant) = match (named == market.name, market.plugins.contains(name)) {
                (false, true) if is_alias => {
                    (format!("the key must end in @{}, the name in its file", market.name), Some(name))
                }
                (true, false) => {
                    let meant = market.plugins.iter().copied().filter(|right| is_slip(name, right)).min();
                    (format!("{} has no such plugin", self.session.show(&market.file.path)), meant)
                }
                _ => continue,
            };
            let key = file.at(entry.key_span);
            let right = meant.map(|name| format!("{name}@{}", market.name));
            if right.as_ref().is_none_or(|right| self.settings.in_map("enabledPlugins", right).is_none()) {
                let subject = format!("Claude Code loads no plugin for {}", quoted(&entry.key));
                let repair = right.map(|right| Repair::rename(&key, &right));
                self.overview
                    .faults
                    .push(Fault::new(FaultKind::SettingIgnored, key, subject, format!(": {why}")).with(repair));
            }
        }
    }

    fn missing(&mut self, path: &RelPath, written: Place) {
        if !self.may_be_elsewhere(path) {
            let rest = format!(": {} does not exist", self.session.show(path));
            let subject = "Claude Code loads no plugin from this marketplace";
            self.overview.faults.push(Fault::new(FaultKind::EntryDropped, written, subject, rest));
        }
    }

    fn may_be_elsewhere(&mut self, path: &RelPath) -> bool {
        self.reader.files.is_ignored(path, EntryKind::Folder) || self.reader.is_left_out(path)
    }

    fn void(&mut self, place: Place, why: &str, repair: Option<Repair>) {
        self.overview.faults.push(Fault::new(FaultKind::SettingIgnored, place, VOID, format!(": {why}")).with(repair));
    }
}

fn missing_dependency(market: &Market<'_>, installed: &Installed) -> Option<Refusal> {
    installed.dependencies.iter().find_map(|(written, place)| {
        let (name, named) = written.split_once('@').unwrap_or((written, market.name));
        let why = format!("it depends on {name}, which the marketplace lacks");
        (named == market.name && !market.plugins.contains(name)).then(|| Refusal::new(place.clone(), why))
    })
}

/// Turns a name into an object with that name.
fn as_person(file: &File, node: Option<&Node>) -> Option<Repair> {
    let place = file.at(node.filter(|node| node.is_string())?.span);
    let object = format!("{{ \"name\": {} }}", place.text());
    Some(Repair::replace("Make it an object with a name", place, object))
}
