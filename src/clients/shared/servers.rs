//! MCP servers, which count as their names until they are measured.

use crate::files::File;
use crate::load::server::{Launch, Reach, Server};
use crate::load::{Artifact, Excerpt, Job, Kind, Space, Stage};
use crate::syntax::requirement::{self, Requirement, is_flag, is_one_of, is_strings};
use crate::syntax::{Field, Node, SyntaxError, unquoted};
use crate::text::RelPath;

/// The root of a `.mcp.json`, unless it is void. `fits` is the reader's test for `mcpServers`.
pub(crate) fn parse_json(file: &File, fits: fn(&Node) -> bool) -> Result<Node, SyntaxError> {
    let root = file.doc.json()?;
    let servers = root.get("mcpServers").filter(|servers| !servers.is_null());
    if root.is_map() && servers.is_none_or(fits) {
        return Ok(root);
    }
    Err(SyntaxError::new("mcpServers must be an object of objects", servers.unwrap_or(&root).span))
}

/// The enabled `[mcp_servers.*]` of a Codex configuration, by name.
pub(crate) fn of_codex(root: &Node) -> Vec<&Field> {
    let is_enabled = |server: &&Field| server.node.get_bool("enabled") != Some(false);
    let mut servers: Vec<_> = root.entries_of("mcp_servers").iter().filter(is_enabled).collect();
    servers.sort_by_key(|server| &server.key);
    servers
}

/// An artifact whose whole text is a name, which `key` declares.
pub(crate) fn named(job: &Job<'_>, kind: Kind, file: &File, key: &Field, name: &str) -> Artifact {
    let at = unquoted(key.key_span, file.text());
    Artifact { at, ..job.artifact(kind, name, Excerpt::composed(file, name, at)) }
}

/// The artifact of a server that `key` declares, with the figures that were saved for it.
pub(crate) fn declared(job: &Job<'_>, file: &File, key: &Field, mut server: Server) -> Artifact {
    server.saved = server.find_saved(job.session, &file.path);
    let artifact = named(job, Kind::McpServer, file, key, &server.name);
    Artifact { server: Some(Box::new(server)), ..artifact }
}

/// Claims a server's name, and gives the file that won it instead, if any.
pub(crate) fn claim(job: &mut Job<'_>, name: &str, rank: i32) -> Option<RelPath> {
    job.claim(Stage::Import, Space::Other, RelPath::new(&format!(":{name}")), rank)
}

/// An entry in the format that most clients have: `command`, `args` and `env`, or an address.
pub(crate) fn reach(entry: &Node) -> Reach {
    let url = ["url", "httpUrl"].iter().find_map(|key| entry.get_str(key));
    let is_remote =
        entry.get("command").is_none() || entry.get_str("type").is_some_and(|it| !matches!(it, "stdio" | "local"));
    if let Some(url) = url.filter(|_| is_remote) {
        let headers = entry.entries_of("headers").iter().chain(entry.entries_of("http_headers"));
        return Reach::remote(url, &pairs(headers));
    }
    let words = entry.values_of("command").iter().chain(entry.items_of("args"));
    Reach::Local(Launch {
        words: words.filter_map(Node::scalar_text).collect(),
        env: pairs(entry.entries_of("env").iter().chain(entry.entries_of("environment"))),
        folder: entry.get_str("cwd").map(str::to_owned),
    })
}

pub(crate) fn pairs<'a>(fields: impl Iterator<Item = &'a Field>) -> Vec<(String, String)> {
    fields.filter_map(|field| Some((field.key.to_string(), field.node.scalar_text()?))).collect()
}

/// The variables by which a plugin's server finds its files.
pub(crate) fn plugin_variables(job: &Job<'_>) -> Vec<(String, String)> {
    let Some(plugin) = &job.entry.plugin else { return Vec::new() };
    let root = job.reader.files.absolute(&plugin.path);
    ["CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT"].map(|name| (name.to_owned(), root.clone())).into()
}

/// A name as the models' APIs take it for a tool. Each other character becomes `filler`.
pub(crate) fn plain_name(name: &str, filler: char) -> String {
    name.chars().map(|char| if char.is_ascii_alphanumeric() || "_-".contains(char) { char } else { filler }).collect()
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
