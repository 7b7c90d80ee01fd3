//! MCP servers, which count as their names under either model.

use crate::files::File;
use crate::load::{Artifact, Excerpt, Job, Kind};
use crate::syntax::requirement::{self, Requirement, is_flag, is_one_of, is_strings};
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

/// What drops one server of a `.mcp.json`, beside a missing command or address.
const STDIO_SERVER: &[Requirement] = &[
    ("command", |it| it.as_str().is_some_and(|command| !command.is_empty()), "one string, with the rest in args"),
    ("args", is_strings, "a list of strings"),
    ("env", Node::is_map, "an object"),
    ("env.*", Node::is_string, "a string"),
];
const REMOTE_SERVER: &[Requirement] = &[
    ("url", |it| it.as_str().is_some_and(|url| !url.is_empty()), "an address"),
    ("headers.*", Node::is_string, "a string"),
];
const ANY_SERVER: &[Requirement] = &[
    ("type", |it| is_one_of(it, &["stdio", "http", "streamable-http", "sse", "ws"]), "stdio, http, sse or ws"),
    ("timeout", |it| it.as_number().is_some(), "a number"),
    ("alwaysLoad", is_flag, "true or false"),
];

/// Why Claude Code drops a server's entry.
pub(crate) fn check_entry(server: &Field) -> Result<(), SyntaxError> {
    let node = &server.node;
    let lacks = |what: &str| Err(SyntaxError::new(what, server.key_span));
    if !node.is_map() {
        return lacks("it is not an object");
    }
    requirement::check(node, ANY_SERVER)?;
    match node.get_str("type") {
        None if node.get("command").is_none() && node.get("url").is_some() => lacks("a server with a url needs a type"),
        None if node.get("command").is_none() => lacks("it has no command, nor a type and a url"),
        Some("stdio") if node.get("command").is_none() => lacks("it has no command"),
        None | Some("stdio") => requirement::check(node, STDIO_SERVER),
        Some(_) if node.get("url").is_none() => lacks("it has no url"),
        Some(_) => requirement::check(node, REMOTE_SERVER),
    }
}
