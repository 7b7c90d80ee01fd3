//! The one file of MCP servers that Copilot reads in each folder.

use crate::clients::shared::setting_keys::SettingKeys;
use crate::clients::shared::settings::Settings;
use crate::clients::shared::{nearness, servers, variables};
use crate::files::{Document, File};
use crate::load::server::{Manner, Server};
use crate::load::{Fault, FaultKind, Job, Loaded, Repair, Skip, SkipKind};
use crate::syntax::{Field, Node};

pub(super) const OWN: &str = ".github/mcp.json";

pub(super) const SETTING_KEYS: SettingKeys = SettingKeys {
    title: "Copilot",
    known: &["disabledMcpServers", "enabledPlugins", "extraKnownMarketplaces"],
    idle: &[("mcpServers", "these servers start only from .mcp.json or .github/mcp.json")],
    free: &["enabledPlugins", "extraKnownMarketplaces"],
};

/// Every tool whole, and no instructions.
static MANNER: Manner = Manner {
    expand: variables::like_a_shell,
    tool_name: |server, tool| servers::plain_name(&format!("{server}-{tool}"), '-'),
    sent: Server::definitions,
};

pub(super) fn load(settings: &Settings, job: &mut Job<'_>) -> Loaded {
    let file = job.read(Document::MAX_BYTES)?;
    if file.text().trim().is_empty() {
        return Skip::err(SkipKind::ByDesign, file.first_line(), "it is empty");
    }
    let root = file.doc.json().or_else(|error| job.refuse(SkipKind::Void, &file, error))?;
    let first = job.entry.scope.join(".mcp.json");
    if let Some(winner) = file.path.ends_with(OWN).then(|| job.reader.open(&first)).flatten() {
        let other = winner.doc.json().unwrap_or_default();
        let is_covered = listed(&root).all(|server| listed(&other).any(|it| it.key == server.key));
        let kind = if is_covered { SkipKind::ByDesign } else { SkipKind::Shadowed(winner.path) };
        return Skip::err(kind, file.first_line(), ".mcp.json beside it takes its place");
    }
    for server in listed(&root) {
        let is_off = settings.strings("disabledMcpServers").any(|(off, _)| off == &*server.key);
        if !is_off && servers::claim(job, &server.key, nearness(job.entry)).is_none() {
            job.unit.candidates.push(servers::declared(job, &file, server, read(job, server)));
        }
    }
    Ok(())
}

fn read(job: &Job<'_>, entry: &Field) -> Server {
    let mut server = Server::new(&entry.key, &MANNER, servers::reach(&entry.node));
    server.given = servers::plugin_variables(job);
    server.keep_only(entry.node.get("tools"));
    server
}

/// With the wrapper or without it.
fn listed(root: &Node) -> impl Iterator<Item = &Field> {
    let is_server = |field: &&Field| field.node.get("command").or(field.node.get("url")).is_some_and(Node::is_string);
    root.get("mcpServers").unwrap_or(root).entries().iter().filter(is_server)
}

/// Servers under the key that VS Code reads.
pub(super) fn fault(file: &File) -> Option<Fault> {
    let root = file.doc.json().ok().filter(|root| root.get("mcpServers").is_none())?;
    let key = file.at(root.entry("servers")?.key_span);
    let rest = ", so no server starts: it reads only those under mcpServers";
    let repair = Repair::rename(&key, "mcpServers");
    Some(Fault::new(FaultKind::SettingIgnored, key, "Copilot ignores \"servers\"", rest).with(Some(repair)))
}
