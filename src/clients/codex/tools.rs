//! What Codex sends for a running MCP server: one line, with the opening of its instructions.

use super::facts::SERVER_INSTRUCTIONS_CAP;
use crate::clients::shared::servers;
use crate::load::server::{Manner, Offer, Server};
use crate::syntax::Field;
use crate::text::take_chars;

static MANNER: Manner = Manner {
    expand: |text, _| text.to_owned(),
    tool_name: |server, tool| format!("{}__{}", namespace(server), servers::plain_name(tool, '_')),
    sent,
};

pub(super) fn server(entry: &Field) -> Server {
    let mut server = Server::new(&entry.key, &MANNER, servers::reach(&entry.node));
    server.keep_only(entry.node.get("enabled_tools"));
    server.leave_out(entry.node.items_of("disabled_tools"));
    server
}

fn namespace(server: &str) -> String {
    format!("mcp__{}", servers::plain_name(server, '_').replace('-', "_"))
}

fn sent(server: &Server, offer: &Offer) -> String {
    let name = namespace(&server.name);
    match offer.instructions.trim().lines().next() {
        None => format!("- {name}\n"),
        Some(line) if line.chars().count() <= SERVER_INSTRUCTIONS_CAP => format!("- {name}: {line}\n"),
        Some(line) => format!("- {name}: {}...\n", take_chars(line, SERVER_INSTRUCTIONS_CAP - "...".len())),
    }
}
