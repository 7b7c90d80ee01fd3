//! Turns the core's edits into a workspace edit that this editor can apply.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tower_lsp_server::ls_types::{Range, TextEdit, Uri, WorkspaceEdit};

use super::editor::Editor;
use super::moves::Steps;
use super::view::EditorView;
use crate::fix::Edit;

pub(super) const OPERATIONS: &str = "/workspace/workspaceEdit/resourceOperations";
/// The protocol has no way to make a folder but to create a file in it.
const PLACEHOLDER: &str = ".exposure-placeholder";

#[derive(Default)]
struct Changes {
    creations: Vec<Value>,
    texts: BTreeMap<Uri, (Option<i32>, Vec<TextEdit>)>,
    /// The folders that renames need, the renames, then the removal of the folders that they leave empty.
    moves: Vec<Value>,
}

/// `None` if it needs a move or a new file that the editor cannot make, or would change one of the user's files.
pub(super) fn workspace_edit(view: &EditorView<'_>, edits: &[Edit]) -> Option<WorkspaceEdit> {
    Changes::of(view, edits)?.finish(view.editor)
}

/// One for the text edits of several workspaces. Of two that edit one file, the first counts.
pub(super) fn joint_edit(editor: &Editor, parts: &[(EditorView<'_>, Vec<Edit>)]) -> Option<WorkspaceEdit> {
    let mut joint = Changes::default();
    for (view, edits) in parts.iter().rev() {
        joint.texts.extend(Changes::of(view, edits)?.texts);
    }
    joint.finish(editor)
}

impl Changes {
    fn of(view: &EditorView<'_>, edits: &[Edit]) -> Option<Changes> {
        let mut changes = Changes::default();
        for edit in edits {
            let (uri, version, range, text) = match edit {
                Edit::Replace(place, _) if place.file.real.is_users() => return None,
                Edit::Move { from, to } if from.is_users() || to.is_users() => return None,
                Edit::Replace(place, text) => {
                    (view.uri(&place.file)?, view.buffer(&place.file).map(|it| it.version), view.range(place), text)
                }
                Edit::Create(path, text) => {
                    let uri = view.uri_of_name(path)?;
                    // Without `ignoreIfExists`, Neovim empties a file that has come meanwhile.
                    if view.editor.lists(OPERATIONS, "create") {
                        let options = json!({ "ignoreIfExists": true });
                        changes.creations.push(json!({ "kind": "create", "uri": uri, "options": options }));
                    } else if edits.len() > 1 {
                        // Some editors make a file when they edit it. In the others, text that moves there would be lost.
                        return None;
                    }
                    (uri, None, Range::default(), text)
                }
                Edit::Move { .. } if !view.editor.lists(OPERATIONS, "rename") => return None,
                Edit::Move { .. } => continue,
            };
            let (_, in_file) = changes.texts.entry(uri).or_insert((version, Vec::new()));
            in_file.push(TextEdit { range, new_text: text.clone() });
        }
        let steps = Steps::of(view, edits);
        for folder in &steps.missing {
            let uri = view.uri_of_name(&folder.join(PLACEHOLDER))?;
            changes.moves.push(json!({ "kind": "create", "uri": uri, "options": { "ignoreIfExists": true } }));
            changes.moves.push(json!({ "kind": "delete", "uri": uri }));
        }
        for (from, to) in &steps.renames {
            let (from, to, options) = (view.uri_of_name(from)?, view.uri_of_name(to)?, json!({ "overwrite": false }));
            changes.moves.push(json!({ "kind": "rename", "oldUri": from, "newUri": to, "options": options }));
        }
        for folder in &steps.emptied {
            // Never recursive, so that a file which has come meanwhile stays.
            let options = json!({ "recursive": false, "ignoreIfNotExists": true });
            changes.moves.push(json!({ "kind": "delete", "uri": view.uri_of_name(folder)?, "options": options }));
        }
        view.workspace.offered.note(steps, edits);
        Some(changes)
    }

    fn finish(self, editor: &Editor) -> Option<WorkspaceEdit> {
        let Changes { creations, texts, moves } = self;
        if creations.is_empty() && moves.is_empty() && !editor.can("/workspace/workspaceEdit/documentChanges") {
            return Some(WorkspaceEdit::new(texts.into_iter().map(|(uri, (_, edits))| (uri, edits)).collect()));
        }
        // Text is edited while each file still has its old name.
        let texts = texts.into_iter().map(
            |(uri, (version, edits))| json!({ "textDocument": { "uri": uri, "version": version }, "edits": edits }),
        );
        let changes: Value = creations.into_iter().chain(texts).chain(moves).collect();
        serde_json::from_value(json!({ "documentChanges": changes })).ok()
    }
}
