//! MCP servers, which count as their names under either model.

use crate::files::File;
use crate::load::{Artifact, Excerpt, Job, Kind};
use crate::syntax::{Field, Node, SyntaxError, unquoted};

/// The root of a `.mcp.json`, unless it is void.
pub(crate) fn parse_json(file: &File) -> Result<Node, SyntaxError> {
    let root = file.doc.json()?;
    let servers = root.get("mcpServers").filter(|servers| !servers.is_null());
    if root.is_map() && servers.is_none_or(|servers| servers.is_map_of(Node::is_map)) {
        return Ok(root);
    }
    let span = servers.unwrap_or(&root).span;
    Err(SyntaxError { message: "mcpServers must be an object of objects".into(), span, over_limit: false })
}

/// The enabled `[mcp_servers.*]` of a Codex configuration, by name.
pub(crate) fn of_codex(root: &Node) -> Vec<&Field> {
    let is_enabled = |server: &&Field| server.node.get("enabled").and_then(Node::as_bool) != Some(false);
    let mut servers: Vec<_> = root.entries_of("mcp_servers").iter().filter(is_enabled).collect();
    servers.sort_by_key(|server| &server.key);
    servers
}

/// An artifact whose whole text is a name, which `key` declares.
pub(crate) fn named(job: &Job<'_>, kind: Kind, file: &File, key: &Field, name: &str) -> Artifact {
    let at = unquoted(key.key_span, file.text());
    Artifact { at, ..job.artifact(kind, name, Excerpt::composed(file, name, at)) }
}
