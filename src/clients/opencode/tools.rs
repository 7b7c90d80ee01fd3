//! What OpenCode sends for a running MCP server: every tool whole, and its instructions.

use std::fmt::Write;
use std::path::Path;

use serde_json::json;

use super::permission::Rules;
use crate::clients::shared::{servers, variables};
use crate::load::server::{Manner, Offer, Server, Surroundings, Tool};
use crate::syntax::Field;

static MANNER: Manner =
    Manner { expand, tool_name: |server, tool| servers::plain_name(&format!("{server}_{tool}"), '_'), sent };

pub(super) fn server(rules: &Rules, entry: &Field) -> Server {
    let mut server = Server::new(&entry.key, &MANNER, servers::reach(&entry.node));
    rules.on_tools().for_each(|(pattern, is_allowed)| server.filter(pattern, is_allowed));
    server
}

fn expand(text: &str, around: &Surroundings<'_>) -> String {
    let text = variables::fill(text, "{env:", |name| Some((around.variable)(name).unwrap_or_default()));
    variables::fill(&text, "{file:", |written| {
        let path = match written.strip_prefix("~/") {
            Some(inside) => {
                Path::new(&(around.variable)(if cfg!(windows) { "USERPROFILE" } else { "HOME" })?).join(inside)
            }
            None => written.into(),
        };
        Some((around.file)(&path)?.trim().to_owned())
    })
}

fn sent(server: &Server, offer: &Offer) -> String {
    let mut text: String = offer.tools.iter().map(|tool| server.definition(&closed(tool.clone()))).collect();
    if !offer.instructions.trim().is_empty() {
        let lines = offer.instructions.trim().replace('\n', "\n    ");
        _ = writeln!(text, "  <server name=\"{}\">\n    {lines}\n  </server>", server.name);
    }
    text
}

/// It allows no parameter beyond those that a tool names.
fn closed(mut tool: Tool) -> Tool {
    tool.schema.entry("properties").or_insert_with(|| json!({}));
    tool.schema.insert("additionalProperties".into(), false.into());
    tool
}
