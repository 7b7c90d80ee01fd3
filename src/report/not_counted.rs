//! What reaches a real session and is in no figure.

use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::Analysis;
use crate::files::Place;
use crate::load::{Artifact, Hook};

/// Something that adds to the start of a real session, by an amount that the repository's files cannot tell.
#[derive(Serialize, JsonSchema)]
pub(crate) struct NotCounted {
    pub(crate) kind: Source,
    pub(crate) name: String,
    /// The file that declares it.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    McpServer,
    Hook,
    Plugin,
    UserFiles,
}

impl NotCounted {
    /// For the session that is measured.
    pub(crate) fn all(analysis: &Analysis) -> Vec<NotCounted> {
        let (inventory, overview) = (analysis.session(), analysis.session().overview());
        let mut all = NotCounted::among(analysis, inventory.at_start(), overview.hooks.iter());
        for (name, place) in &overview.outside_plugins {
            all.push(NotCounted::declared(analysis, Source::Plugin, name.clone(), place));
        }
        if !analysis.overrides.user {
            all.push(NotCounted { kind: Source::UserFiles, name: "~".into(), path: None, line: None });
        }
        all
    }

    /// The servers with no saved figures, and the hooks.
    pub(super) fn among<'a>(
        analysis: &Analysis,
        artifacts: impl Iterator<Item = &'a Artifact>,
        hooks: impl Iterator<Item = &'a Hook>,
    ) -> Vec<NotCounted> {
        let mut all = Vec::new();
        for server in artifacts.filter(|artifact| artifact.is_unmeasured()) {
            all.push(NotCounted::declared(analysis, Source::McpServer, server.name.to_string(), &server.place()));
        }
        for hook in hooks {
            all.push(NotCounted::declared(analysis, Source::Hook, hook_name(analysis, hook), &hook.command));
        }
        all
    }

    pub(super) fn declared(analysis: &Analysis, kind: Source, name: String, place: &Place) -> NotCounted {
        NotCounted { kind, name, path: Some(analysis.show(place.path())), line: Some(place.line()) }
    }

    pub(crate) fn in_words(&self) -> String {
        let name = &self.name;
        let what = match self.kind {
            Source::McpServer => format!("the tools and instructions of the MCP server {name}"),
            Source::Hook => format!("the output of the hook {name}"),
            Source::Plugin => format!("the outside plugin {name}"),
            Source::UserFiles => "the user's own files (--user adds them)".into(),
        };
        match self.path.as_ref().zip(self.line) {
            Some((path, line)) => format!("{what} ({path}:{line})"),
            None => what,
        }
    }
}

/// Its event, and the script or program that it runs. The rest of a command may hold a secret.
fn hook_name(analysis: &Analysis, hook: &Hook) -> String {
    let script = hook.named.iter().find(|path| analysis.files.reader().is_file(path));
    let command = hook.command.unquoted();
    let program = command.text().split_whitespace().next().filter(|word| !word.contains('='));
    match script.map(|path| analysis.show(path)).or_else(|| Some(program?.replace(['"', '\\', '\''], ""))) {
        Some(runs) => format!("{}: {runs}", hook.event),
        None => hook.event.into(),
    }
}
