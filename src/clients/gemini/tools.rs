//! What Gemini CLI sends for a running MCP server: every tool whole, and its instructions.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::clients::shared::{servers, variables};
use crate::load::server::{Manner, Offer, Server, Tool};
use crate::syntax::Field;

/// The description of a parameter that it adds to every tool.
const WAITING: &str = "Set to true to wait for all previously requested tools in this turn to complete before \
    starting. Set to false (or omit) to run in parallel. Use true when this tool depends on the output of previous tools.";

static MANNER: Manner = Manner {
    expand: variables::like_a_shell,
    tool_name: |server, tool| servers::plain_name(&format!("mcp_{server}_{tool}"), '_'),
    sent,
};

pub(super) fn server(entry: &Field) -> Server {
    let mut server = Server::new(&entry.key, &MANNER, servers::reach(&entry.node));
    server.keep_only(entry.node.get("includeTools"));
    server.leave_out(entry.node.items_of("excludeTools"));
    server
}

fn sent(server: &Server, offer: &Offer) -> String {
    let mut text: String = offer.tools.iter().map(|tool| server.definition(&with_waiting(tool.clone()))).collect();
    if !offer.instructions.is_empty() {
        let (name, instructions) = (&server.name, &offer.instructions);
        _ = writeln!(text, "The following are instructions provided by the tool server '{name}':");
        _ = writeln!(text, "---[start of server instructions]---\n{instructions}\n---[end of server instructions]---");
    }
    text
}

fn with_waiting(mut tool: Tool) -> Tool {
    if let Value::Object(properties) = tool.schema.entry("properties").or_insert_with(|| json!({})) {
        properties.insert("wait_for_previous".into(), json!({ "type": "boolean", "description": WAITING }));
    }
    tool
}
