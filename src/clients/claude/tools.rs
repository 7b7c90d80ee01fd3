//! What Claude Code sends for a running MCP server: the names of its tools, and its instructions.

use std::fmt::Write;

use super::facts::SERVER_INSTRUCTIONS_CAP;
use crate::clients::shared::settings::Settings;
use crate::clients::shared::{servers, variables};
use crate::load::Job;
use crate::load::server::{Manner, Offer, Server};
use crate::syntax::Node;
use crate::text::take_utf16;

static MANNER: Manner = Manner {
    expand: variables::in_braces,
    tool_name: |server, tool| servers::plain_name(&format!("mcp__{server}__{tool}"), '_'),
    sent,
};

pub(super) fn server(settings: &Settings, job: &Job<'_>, name: &str, entry: &Node) -> Server {
    let mut server = Server::new(name, &MANNER, servers::reach(entry));
    server.given = servers::pairs(settings.entries("env").map(|(_, field)| field));
    server.given.push(("CLAUDE_PROJECT_DIR".into(), job.reader.files.absolute(&job.session.start)));
    server.given.extend(servers::plugin_variables(job));
    let searches = settings.in_map("env", "ENABLE_TOOL_SEARCH").and_then(|(node, _)| node.as_loose_bool());
    server.is_eager = searches == Some(false) || entry.get_bool("alwaysLoad") == Some(true);
    let prefix = server.tool_name("");
    for (rule, _) in settings.denials() {
        if prefix.strip_suffix("__") == Some(rule) {
            server.filter(&format!("{prefix}*"), false);
        } else {
            server.filter(rule, false);
        }
    }
    server
}

fn sent(server: &Server, offer: &Offer) -> String {
    let mut text = String::new();
    for tool in &offer.tools {
        if server.is_eager || tool.hints.get("anthropic/alwaysLoad").is_some_and(|hint| *hint == true) {
            text += &server.definition(tool);
        } else {
            _ = writeln!(text, "{}", server.tool_name(&tool.name));
        }
    }
    if !offer.instructions.is_empty() {
        let kept = take_utf16(&offer.instructions, SERVER_INSTRUCTIONS_CAP);
        let ending = if kept.len() < offer.instructions.len() { "… [truncated]" } else { "" };
        _ = writeln!(text, "## {}\n{kept}{ending}", server.name);
    }
    text
}
