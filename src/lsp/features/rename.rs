//! Renames: of an area, a path, or a skill, command or agent; and the edits before the editor moves files itself.

use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{Range, RenameFilesParams, RenameParams, WorkspaceEdit};

use crate::analysis::setting::Setting;
use crate::config::is_area_name;
use crate::config::shape::Meaning;
use crate::files::Place;
use crate::fix::relink::callable::Callables;
use crate::fix::relink::pointer;
use crate::fix::{Edit, rename};
use crate::lsp::edits::{joint_edit, workspace_edit};
use crate::lsp::server::Server;
use crate::lsp::uri;
use crate::lsp::view::{EditorFile, EditorView};
use crate::text::{RelPath, Span, counted, escape};

/// A warning names this many places.
const MOST_NAMED: usize = 3;

pub(in crate::lsp) fn prepare(document: &EditorFile<'_>, offset: usize) -> Option<Range> {
    let (analysis, file) = (document.view.analysis, &document.file);
    let place = (area_at(document, offset).map(|area| area.place))
        .or_else(|| Some(Callables::new(analysis).at(file, offset)?.1))
        .or_else(|| Some(pointer::at(analysis, file, offset)?.place))?;
    Some(document.range(place.span))
}

pub(in crate::lsp) fn rename(server: &Server, params: &RenameParams) -> Result<Option<WorkspaceEdit>> {
    let (cursor, new) = (&params.text_document_position, params.new_name.trim());
    let Some(document) = server.document(&cursor.text_document.uri) else { return Ok(None) };
    let (view, offset) = (&document.view, document.offset(cursor.position));
    if area_at(&document, offset).is_some() {
        return rename_area(&document, offset, &params.new_name).transpose();
    }
    let all = Callables::new(view.analysis);
    let outcome = if let Some((callable, old)) = all.at(&document.file, offset) {
        rename::callable(view.analysis, &all, callable, (old.text(), new))
    } else if let Some(pointer) = pointer::at(view.analysis, &document.file, offset) {
        rename::path(view.analysis, &pointer, new)
    } else {
        return Ok(None);
    };
    let followed = outcome.map_err(|why| Error::invalid_params(escape::line(&why).into_owned()))?;
    let edit =
        workspace_edit(view, &followed.fix.edits).ok_or(Error::invalid_params("this editor cannot rename files"))?;
    warn_of(server, view, &followed.stuck);
    Ok(Some(edit))
}

pub(in crate::lsp) fn before_moves(server: &Server, params: &RenameFilesParams) -> Option<WorkspaceEdit> {
    let mut parts = Vec::new();
    for view in server.views() {
        let name_of = |uri: &str| view.workspace.name_of(&uri::to_path(&uri::strict(uri).parse().ok()?)?);
        let moves = params.files.iter().filter_map(|it| name_of(&it.old_uri).zip(name_of(&it.new_uri)));
        let moves: Vec<(RelPath, RelPath)> =
            moves.filter(|(from, to)| !view.workspace.offered.is_under_way(&view.analysis.files, from, to)).collect();
        if !moves.is_empty() {
            let followed = rename::before_moves(view.analysis, &moves);
            warn_of(server, &view, &followed.stuck);
            parts.push((view, followed.fix.edits));
        }
    }
    parts.iter().any(|(_, edits)| !edits.is_empty()).then(|| joint_edit(&server.editor, &parts))?
}

fn warn_of(server: &Server, view: &EditorView<'_>, stuck: &[Place]) {
    if stuck.is_empty() {
        return;
    }
    let named = stuck.iter().take(MOST_NAMED).map(|it| format!("{}:{}", view.analysis.show(it.path()), it.line()));
    server.outbox.warn(&escape::line(&format!(
        "{} cannot follow, being generated or unable to hold the new path: {}{}",
        counted(stuck.len(), "place"),
        named.collect::<Vec<_>>().join(", "),
        if stuck.len() > MOST_NAMED { ", …" } else { "" }
    )));
}

fn rename_area(document: &EditorFile<'_>, offset: usize, new: &str) -> Option<Result<WorkspaceEdit>> {
    let (area, settings) = (area_at(document, offset)?, Setting::all(document.view.analysis).collect::<Vec<_>>());
    let old = area.text();
    if !is_area_name(new) {
        return Some(Err(Error::invalid_params(
            "an area's name has lower-case letters, digits and single hyphens, and is not \"unclassified\"",
        )));
    }
    if new != old && settings.iter().any(|it| it.meaning() == Meaning::AreaName && it.text() == new) {
        return Some(Err(Error::invalid_params(format!("there is an area named {new} already"))));
    }
    let mut edits = Vec::new();
    for setting in &settings {
        if setting.names_area() && setting.text() == old {
            edits.push(Edit::Replace(setting.place.clone(), new.into()));
        } else if setting.key() == "match" {
            edits.extend(in_message(&setting.place, old, new));
        }
    }
    workspace_edit(&document.view, &edits).map(Ok)
}

fn area_at(document: &EditorFile<'_>, offset: usize) -> Option<Setting> {
    Setting::at(document.view.analysis, &document.file, offset)
        .filter(|setting| setting.names_area() && !setting.text().is_empty())
}

/// An acceptance that matches on `area "a/b"` would go stale without this.
fn in_message<'a>(pattern: &'a Place, old: &'a str, new: &'a str) -> impl Iterator<Item = Edit> {
    let text = pattern.text();
    let starts = ["area \"", "area \\\""]
        .into_iter()
        .flat_map(|opening| text.match_indices(opening).map(|(at, opening)| at + opening.len()));
    starts.filter_map(move |start| {
        let written = text[start..].split(['"', '\\']).next()?;
        let mut names: Vec<&str> = written.split('/').collect();
        *names.iter_mut().find(|name| **name == old)? = new;
        names.sort_unstable();
        Some(Edit::Replace(pattern.file.at(Span::sized(pattern.span.start + start, written.len())), names.join("/")))
    })
}
