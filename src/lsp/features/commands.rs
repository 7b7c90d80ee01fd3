//! The commands that the server runs, each by a request to the editor.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionContext, Command, ExecuteCommandParams, Range, Uri, WorkspaceEdit,
};

use super::{actions, advice};
use crate::lsp::advised::Urgency;
use crate::lsp::editor::{APPLY, MOVE, REVEAL};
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

/// The argument of `MOVE`.
#[derive(Deserialize)]
struct Chosen {
    uri: Uri,
    id: String,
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
        MOVE if server.editor.applies_edits() => return make_move(server, argument),
        REVEAL if server.editor.shows_documents() => reveal(&server.outbox, argument),
        _ => {}
    }
    Ok(())
}

fn apply(server: &mut Server, argument: &Value) -> Result<()> {
    let offered = Offered::deserialize(argument).map_err(|error| Error::invalid_params(error.to_string()))?;
    // The text may have changed since, and such an editor seldom checks versions.
    let current = actions::at(server, &offered.uri, offered.range, &CodeActionContext::default());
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

fn make_move(server: &mut Server, argument: &Value) -> Result<()> {
    let Chosen { uri, id } = Chosen::deserialize(argument).map_err(|error| Error::invalid_params(error.to_string()))?;
    server.advise(&uri, Urgency::Asked);
    let action = server.document(&uri).and_then(|document| {
        let moves = document.view.workspace.advice.current(&document.file.real);
        advice::action(&document, moves.iter().find(|it| it.id == id)?)
    });
    let action = action.ok_or(Error::invalid_params("this move no longer holds, or this editor cannot make it"))?;
    // An editor saves the files of a refactoring together.
    let params = json!({ "label": action.title, "edit": action.edit, "metadata": { "isRefactoring": true } });
    server.outbox.ask("workspace/applyEdit", Some(params));
    Ok(())
}

fn reveal(outbox: &Outbox, uri: &Value) {
    if uri.as_str().is_some_and(|uri| uri.starts_with("file:")) {
        outbox.ask("window/showDocument", Some(json!({ "uri": uri, "takeFocus": true })));
    }
}
