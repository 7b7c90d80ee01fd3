//! The MCP servers of `.cursor/mcp.json`. Only the names of their tools are start text.

use std::path::MAIN_SEPARATOR_STR;

use crate::clients::shared::{servers, texts, variables};
use crate::files::Document;
use crate::load::server::{Manner, Server, Surroundings};
use crate::load::{Job, Loaded, SkipKind};
use crate::syntax::json::Lenience;

const FOLDER: &str = "workspaceFolder";

static MANNER: Manner = Manner {
    expand,
    tool_name: |_, tool| tool.to_owned(),
    sent: |server, offer| {
        let names: Vec<&str> = offer.tools.iter().map(|tool| &*tool.name).collect();
        format!("{}: {}\n", server.name, names.join(", "))
    },
};

pub(super) fn load(job: &mut Job<'_>) -> Loaded {
    let file = job.read(Document::MAX_BYTES)?;
    if texts::is_blank(&file) {
        return Ok(());
    }
    let root =
        file.doc.json_with(Lenience::CommentsAndCommas).or_else(|error| job.refuse(SkipKind::Void, &file, error))?;
    for entry in root.entries_of("mcpServers") {
        if servers::claim(job, &entry.key, 0).is_some() && job.entry.is_users() {
            continue;
        }
        let mut server = Server::new(&entry.key, &MANNER, servers::reach(&entry.node));
        server.given.push((FOLDER.into(), job.reader.files.absolute(&job.entry.scope)));
        job.unit.candidates.push(servers::declared(job, &file, entry, server));
    }
    Ok(())
}

fn expand(text: &str, around: &Surroundings<'_>) -> String {
    variables::fill(text, "${", |inner| match inner {
        FOLDER => (around.variable)(FOLDER),
        "workspaceFolderBasename" => (around.variable)(FOLDER)?.rsplit(['/', '\\']).next().map(str::to_owned),
        "userHome" => (around.variable)("HOME").or_else(|| (around.variable)("USERPROFILE")),
        "pathSeparator" | "/" => Some(MAIN_SEPARATOR_STR.into()),
        _ => (around.variable)(inner.strip_prefix("env:")?),
    })
}
