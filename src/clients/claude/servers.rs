//! The MCP servers of a `.mcp.json` or a manifest: which start, and why the others do not.

use super::tools;
use super::user::User;
use crate::clients::shared::plugins::MANIFEST;
use crate::clients::shared::servers;
use crate::clients::shared::settings::Settings;
use crate::files::{Document, File, Place, Reader};
use crate::load::{Entry, Fault, FaultKind, Job, Loaded, Repair, Skip, SkipKind};
use crate::syntax::{Field, Node, SyntaxError};
use crate::text::escape::{double_quoted, quoted};
use crate::text::slip::is_slip;
use crate::text::{RelPath, Span};

const WRAPPER: &str = "mcpServers";

pub(super) fn load(settings: &Settings, job: &mut Job<'_>) -> Loaded {
    let file = job.read(Document::MAX_BYTES)?;
    if file.text().trim().is_empty() {
        return Skip::err(SkipKind::ByDesign, file.first_line(), "it is empty");
    }
    let root = parse(&file).or_else(|error| job.refuse(SkipKind::Void, &file, error))?;
    let mut shadowed = Vec::new();
    let nearer = job.session.start.lineage().filter(|it| it.len() > job.entry.scope.as_str().len());
    for inner in nearer.map(RelPath::new) {
        let root = job.reader.open(&inner.join(".mcp.json")).and_then(|file| parse(&file).ok()).unwrap_or_default();
        shadowed.extend(root.entries_of(WRAPPER).iter().map(|server| server.key.clone()));
    }
    let mut verdict = Skip::err(SkipKind::ByDesign, file.first_line(), format!("it has no server under {WRAPPER}"));
    for server in listed(job.entry, &root) {
        let name = full_name(job.entry, server);
        if let Err(error) = servers::check_entry(server) {
            let why = format!("its server {} is dropped: {}", server.key, error.message);
            verdict = Skip::err(SkipKind::ByDesign, file.at(error.span), why);
        } else if let Some((setting, place)) = bar(settings, &name, &server.node) {
            verdict = Skip::err(SkipKind::TurnedOff, place, format!("{setting} turns off its server {name}"));
        } else if shadowed.contains(&server.key) {
            verdict =
                Skip::err(SkipKind::ByDesign, file.first_line(), format!("a nearer file has a server {name} too"));
        } else if !keeps_name(job, &name, 0) {
            verdict = Skip::err(SkipKind::ByDesign, file.first_line(), format!("the user has a server {name} too"));
        } else {
            let declared = servers::declared(job, &file, server, tools::server(settings, job, &name, &server.node));
            job.unit.candidates.push(declared);
        }
    }
    if job.unit.candidates.is_empty() { verdict } else { job.only_at_start(&file) }
}

/// The user's servers: those for this project, which beat the project's own, and those for all, which yield to them.
pub(super) fn load_users(settings: &Settings, user: &User, job: &mut Job<'_>) -> Loaded {
    let file = job.read(Document::MAX_BYTES)?;
    let root = parse(&file).or_else(|error| job.refuse(SkipKind::Void, &file, error))?;
    let absent = Node::default();
    let project = root.get("projects").and_then(|all| all.get(&user.project)).unwrap_or(&absent);
    for (holder, rank) in [(project, -1), (&root, 1)] {
        for server in holder.entries_of(WRAPPER).iter().filter(|server| servers::check_entry(server).is_ok()) {
            let name = &*server.key;
            let is_off = project.items_of("disabledMcpServers").iter().any(|it| it.as_str() == Some(name))
                || denial(settings, name, &server.node).is_some();
            if !is_off && job.unit.candidates.iter().all(|it| &*it.name != name) && keeps_name(job, name, rank) {
                let declared = servers::declared(job, &file, server, tools::server(settings, job, name, &server.node));
                job.unit.candidates.push(declared);
            }
        }
    }
    Ok(())
}

/// Within the project, the nearer file has settled that already.
fn keeps_name(job: &mut Job<'_>, name: &str, rank: i32) -> bool {
    servers::claim(job, name, rank).is_none_or(|winner| winner.is_users() == job.entry.is_users())
}

pub(super) fn faults(settings: &Settings, entry: &Entry, file: &File, reader: &mut Reader<'_>) -> Vec<Fault> {
    let Ok(root) = parse(file) else { return Vec::new() };
    let is_of_plugin = entry.plugin.is_some() || reader.exists(&entry.scope.join(MANIFEST));
    let mut faults: Vec<Fault> = unwrapped(file, &root).filter(|_| !is_of_plugin).into_iter().collect();
    // JSON has no comments, so people write them as entries.
    let is_comment = |server: &&Field| !server.node.is_map() && !server.key.starts_with(char::is_alphanumeric);
    for server in listed(entry, &root).iter().filter(|server| !is_comment(server)) {
        if bar(settings, &full_name(entry, server), &server.node).is_some() {
            continue;
        }
        if let Err(error) = servers::check_entry(server) {
            let subject = format!("Claude Code drops the server {}", quoted(&server.key));
            let fault =
                Fault::new(FaultKind::EntryDropped, file.at(error.span), subject, format!(": {}", error.message));
            faults.push(fault.with(repair(file, &server.node)));
        } else if let Some(switch) = server.node.entries().iter().find(|field| is_off_switch(field)) {
            let subject = format!("Claude Code ignores {} in the server {}", quoted(&switch.key), quoted(&server.key));
            let rest = ", so it starts all the same; disabledMcpjsonServers in the settings turns it off";
            faults.push(Fault::new(FaultKind::SettingIgnored, file.at(switch.key_span), subject, rest));
        }
    }
    faults
}

fn parse(file: &File) -> Result<Node, SyntaxError> {
    servers::parse_json(file, Node::is_map)
}

/// A plugin's file may leave the wrapper out.
fn listed<'a>(entry: &Entry, root: &'a Node) -> &'a [Field] {
    root.get(WRAPPER).or(entry.plugin.as_ref().map(|_| root)).map_or(&[], Node::entries)
}

fn full_name(entry: &Entry, server: &Field) -> String {
    entry.plugin.as_ref().map_or_else(|| server.key.to_string(), |it| format!("plugin:{}:{}", it.name, server.key))
}

/// The setting that keeps a server from starting.
fn bar(settings: &Settings, name: &str, server: &Node) -> Option<(&'static str, Place)> {
    if let Some((_, place)) = settings.strings("disabledMcpjsonServers").find(|(disabled, _)| *disabled == name) {
        return Some(("disabledMcpjsonServers", place));
    }
    denial(settings, name, server)
}

/// The lists that hold for a server from any file.
fn denial(settings: &Settings, name: &str, server: &Node) -> Option<(&'static str, Place)> {
    let command = || server.get("command").into_iter().chain(server.items_of("args")).map(Node::as_str);
    let fits = |rule: &Node| {
        rule.get_str("serverName") == Some(name)
            || rule.get("serverCommand").is_some_and(|words| words.items().iter().map(Node::as_str).eq(command()))
            || rule
                .get_str("serverUrl")
                .zip(server.get_str("url"))
                .is_some_and(|(pattern, url)| fast_glob::glob_match(pattern.replace('/', " "), url.replace('/', " ")))
    };
    let lists = |key: &'static str| {
        let lists = settings.files().filter_map(move |(file, root)| Some((file, root.get(key)?)));
        lists.filter(|(_, list)| list.is_list_of(Node::is_map))
    };
    for (file, list) in lists("deniedMcpServers") {
        if let Some(rule) = list.items().iter().find(|rule| fits(rule)) {
            return Some(("deniedMcpServers", file.at(rule.span)));
        }
    }
    let (file, first) = lists("allowedMcpServers").next()?;
    let is_allowed = lists("allowedMcpServers").flat_map(|(_, list)| list.items()).any(fits);
    (!is_allowed).then(|| ("allowedMcpServers", file.at(first.span)))
}

fn is_off_switch(field: &Field) -> bool {
    matches!((&*field.key, field.node.as_bool()), ("disabled", Some(true)) | ("enabled", Some(false)))
}

/// Servers under another key, or under none.
fn unwrapped(file: &File, root: &Node) -> Option<Fault> {
    if root.get(WRAPPER).is_some() {
        return None;
    }
    let is_server = |field: &Field| ["command", "url"].iter().any(|key| field.node.get(key).is_some());
    let wrapper = root.entries().iter().find(|it| is_slip(&it.key, WRAPPER) || it.node.entries().iter().any(is_server));
    let field = wrapper.or_else(|| root.entries().iter().find(|field| is_server(field)))?;
    let key = file.at(field.key_span);
    let repair = if wrapper.is_some() {
        Repair::rename(&key, WRAPPER)
    } else {
        let wrapped = format!("{{ \"{WRAPPER}\": {} }}", root.span.of(file.text()));
        Repair::replace("Put the servers under `mcpServers`", file.at(root.span), wrapped)
    };
    let subject = format!("Claude Code ignores {}", quoted(&field.key));
    let rest = ", so no server starts: it reads only those under mcpServers";
    Some(Fault::new(FaultKind::SettingIgnored, key, subject, rest).with(Some(repair)))
}

/// Rewrites what another client's format has: the keys for the type and the address, and the type's name.
fn repair(file: &File, server: &Node) -> Option<Repair> {
    let first_of = |keys: &[&str]| keys.iter().find_map(|key| server.entry(key));
    let (url, kind) = (first_of(&["url", "serverUrl", "httpUrl"]), first_of(&["type", "transport"]));
    let is_sse = |field: &Field| field.node.as_str().is_some_and(|it| it.to_lowercase().ends_with("sse"));
    let right = match url {
        Some(url) if url.node.is_string() && is_sse(kind.unwrap_or(url)) => "sse",
        Some(url) if url.node.is_string() => "http",
        None if server.get_str("command").is_some() => "stdio",
        _ => return None,
    };
    let typed = format!("\"type\": \"{right}\"");
    let mut edits = Vec::new();
    match (kind, url) {
        (Some(kind), _) if server.get_str("type") != Some(right) => edits.push((kind.span(), typed)),
        (None, Some(url)) => edits.push((url.key_span, format!("{typed}, \"url\""))),
        _ => {}
    }
    edits.extend(url.filter(|url| kind.is_some() && &*url.key != "url").map(|url| (url.key_span, "\"url\"".into())));
    let values = server.items_of("args").iter().chain(server.entries_of("env").iter().map(|field| &field.node));
    edits.extend(
        values.filter(|it| !it.is_string()).filter_map(|it| Some((it.span, double_quoted(&it.scalar_text()?)))),
    );
    let edits: Vec<(Place, String)> = edits.into_iter().map(|(span, text): (Span, _)| (file.at(span), text)).collect();
    (!edits.is_empty()).then(|| Repair::Rewrite { title: "Write it as Claude Code reads it".into(), edits })
}
