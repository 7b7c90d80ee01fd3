//! MCP servers, which count as their names under either model.

use super::Job;
use crate::artifact::{Artifact, Excerpt, Kind};
use crate::files::File;
use crate::syntax::{Entry, Node, SyntaxError, unquoted};

/// The root of a `.mcp.json`, unless it is void.
pub(super) fn parse_json(file: &File) -> Result<Node, SyntaxError> {
    let root = file.doc.json()?;
    let servers = root.get("mcpServers").filter(|servers| !servers.is_null());
    if root.is_map() && servers.is_none_or(|servers| servers.is_map_of(Node::is_map)) {
        return Ok(root);
    }
    let span = servers.unwrap_or(&root).span;
    Err(SyntaxError { message: "mcpServers must be an object of objects".into(), span, over_limit: false })
}

/// The enabled `[mcp_servers.*]` of a Codex configuration, by name.
pub(super) fn of_codex(root: &Node) -> Vec<&Entry> {
    let is_enabled = |server: &&Entry| server.node.get("enabled").and_then(Node::as_bool) != Some(false);
    let mut servers: Vec<_> = root.entries_of("mcp_servers").iter().filter(is_enabled).collect();
    servers.sort_by_key(|server| &server.key);
    servers
}

/// An artifact whose whole text is a name, which `key` declares.
pub(super) fn named(job: &Job<'_>, kind: Kind, file: &File, key: &Entry, name: &str) -> Artifact {
    let at = unquoted(key.key_span, file.text());
    Artifact { at, ..job.artifact(kind, name, Excerpt::composed(file, name, at)) }
}
