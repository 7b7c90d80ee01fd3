//! The commands that the server runs, each by a request to the editor.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{CodeAction, Command, ExecuteCommandParams, Range, Uri, WorkspaceEdit};

use super::actions;
use crate::lsp::editor::{APPLY, REVEAL};
use crate::lsp::outbox::Outbox;
use crate::lsp::server::Server;
use crate::lsp::view::EditorFile;

/// The argument of `APPLY`: a quick fix, and where it was offered.
#[derive(Deserialize, Serialize)]
struct Offered {
    uri: Uri,
    range: Range,
    edit: WorkspaceEdit,
}

/// A quick fix for an editor that takes only commands, if it can carry that out.
pub(super) fn standing_for(document: &EditorFile<'_>, range: Range, action: CodeAction) -> Option<Command> {
    let Some(edit) = action.edit else { return action.command };
    if !document.view.editor.applies_edits() {
        return None;
    }
    let offered = Offered { uri: document.uri.clone(), range, edit };
    Some(Command { title: action.title, command: APPLY.into(), arguments: Some(vec![json!(offered)]) })
}

pub(in crate::lsp) fn execute(server: &mut Server, params: &ExecuteCommandParams) -> Result<()> {
    let Some(argument) = params.arguments.first() else { return Ok(()) };
    match params.command.as_str() {
        APPLY if server.editor.applies_edits() => return apply(server, argument),
        REVEAL if server.editor.shows_documents() => reveal(&server.outbox, argument),
        _ => {}
    }
    Ok(())
}

fn apply(server: &mut Server, argument: &Value) -> Result<()> {
    let offered = Offered::deserialize(argument).map_err(|error| Error::invalid_params(error.to_string()))?;
    // The text may have changed since, and such an editor seldom checks versions.
    let current = actions::at(server, &offered.uri, offered.range);
    let Some(action) = current.into_iter().flatten().find(|action| action.edit.as_ref() == Some(&offered.edit)) else {
        return Err(Error::invalid_params("the text has changed since this fix was offered"));
    };
    let changed = action.command.filter(|it| it.command == REVEAL).and_then(|it| it.arguments?.pop());
    let (params, outbox) = (json!({ "label": action.title, "edit": offered.edit }), server.outbox.clone());
    server.outbox.ask_then("workspace/applyEdit", params, move |result| {
        if let Some(uri) = changed.filter(|_| result.is_some_and(|result| result["applied"] == true)) {
            reveal(&outbox, &uri);
        }
    });
    Ok(())
}

fn reveal(outbox: &Outbox, uri: &Value) {
    if uri.as_str().is_some_and(|uri| uri.starts_with("file:")) {
        outbox.ask("window/showDocument", Some(json!({ "uri": uri, "takeFocus": true })));
    }
}
