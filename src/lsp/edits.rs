//! Turns the core's edits into a workspace edit that this editor can apply.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tower_lsp_server::ls_types::{Range, TextEdit, Uri, WorkspaceEdit};

use super::view::EditorView;
use crate::fix::Edit;

const OPERATIONS: &str = "/workspace/workspaceEdit/resourceOperations";

/// `None` if it needs a move or a new file that the editor cannot make.
pub(super) fn workspace_edit(view: &EditorView<'_>, edits: &[Edit]) -> Option<WorkspaceEdit> {
    let mut texts: BTreeMap<Uri, (Option<i32>, Vec<TextEdit>)> = BTreeMap::new();
    let (mut creations, mut moves) = (Vec::new(), Vec::new());
    for edit in edits {
        let (uri, version, range, text) = match edit {
            Edit::Replace(place, text) => {
                (view.uri(&place.file)?, view.buffer(&place.file).map(|it| it.version), view.range(place), text)
            }
            Edit::Create(path, text) => {
                let uri = view.uri_of_name(path)?;
                // Without `ignoreIfExists`, Neovim empties a file that has come meanwhile.
                if view.editor.lists(OPERATIONS, "create") {
                    creations.push(json!({ "kind": "create", "uri": uri, "options": { "ignoreIfExists": true } }));
                } else if edits.len() > 1 {
                    // Some editors make a file when they edit it. In the others, text that moves there would be lost.
                    return None;
                }
                (uri, None, Range::default(), text)
            }
            Edit::Move { .. } if !view.editor.lists(OPERATIONS, "rename") => return None,
            Edit::Move { from, to } => {
                let [from, to] = [from, to].map(|name| view.uri_of_name(name));
                moves.push(
                    json!({ "kind": "rename", "oldUri": from?, "newUri": to?, "options": { "overwrite": false } }),
                );
                continue;
            }
        };
        texts.entry(uri).or_insert((version, Vec::new())).1.push(TextEdit { range, new_text: text.clone() });
    }
    if creations.is_empty() && moves.is_empty() && !view.editor.can("/workspace/workspaceEdit/documentChanges") {
        return Some(WorkspaceEdit::new(texts.into_iter().map(|(uri, (_, edits))| (uri, edits)).collect()));
    }
    // Text is edited while each file still has its old name.
    let texts = texts
        .into_iter()
        .map(|(uri, (version, edits))| json!({ "textDocument": { "uri": uri, "version": version }, "edits": edits }));
    let changes: Value = creations.into_iter().chain(texts).chain(moves).collect();
    serde_json::from_value(json!({ "documentChanges": changes })).ok()
}
