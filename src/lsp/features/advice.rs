//! Advice in place: a lens, a hover and a refactoring for each move of a file.

use serde_json::json;
use tower_lsp_server::ls_types::{CodeAction, CodeActionKind, CodeLens, Command, Range};

use crate::lsp::advised::Advised;
use crate::lsp::editor::MOVE;
use crate::lsp::edits::workspace_edit;
use crate::lsp::view::EditorFile;
use crate::report::{Line, Page, words};
use crate::text::{Span, about, escape, wide_lines};

/// Outdated ones stay in place while the user types, so that the text does not jump.
pub(super) fn lenses(document: &EditorFile<'_>) -> Vec<CodeLens> {
    let lenses = placed(document).map(|(line, advised)| {
        let command = if document.view.editor.applies_edits() { MOVE } else { "" }.into();
        let arguments = Some(vec![json!({ "uri": document.uri, "id": advised.id })]);
        let command = Command { title: lens_title(advised), command, arguments };
        CodeLens { range: document.range(line), command: Some(command), data: None }
    });
    lenses.collect()
}

/// The saving comes first, since an editor cuts a long lens off.
fn lens_title(advised: &Advised) -> String {
    let summary = escape::line(&advised.summary);
    words::effect(advised.start_tokens).map_or_else(|| summary.to_string(), |effect| format!("{effect} · {summary}"))
}

/// For the moves whose lens is on the line of `offset`.
pub(super) fn cards(document: &EditorFile<'_>, offset: usize) -> Vec<Page> {
    let cards = placed(document).filter(|(line, _)| line.touches(offset)).map(|(_, advised)| {
        let [evidence, consequence] = &advised.reasons;
        let (before, after) = advised.start_tokens;
        let mut page = Page::from(Line::new().strong(&advised.summary));
        if after < before {
            page.line(format!("It saves {} at start.", about(before - after)));
        }
        page.line(Line::new().prose(&format!("Evidence: {evidence}.")));
        page.line(format!("{consequence}."));
        page
    });
    cards.collect()
}

/// The current moves of the text that a selection touches.
pub(super) fn within<'a>(document: &'a EditorFile<'_>, range: Range) -> impl Iterator<Item = &'a Advised> {
    let lines = [range.start, range.end].map(|position| document.file.line_at(document.offset(position)).span);
    let moves = document.view.workspace.advice.current(&document.file.real).iter();
    moves.filter(move |it| it.span.is_none_or(|span| span.start <= lines[1].end && lines[0].start <= span.end))
}

pub(super) fn action(document: &EditorFile<'_>, advised: &Advised) -> Option<CodeAction> {
    Some(CodeAction {
        title: words::with_effect(&escape::line(&advised.summary), advised.start_tokens),
        kind: Some(CodeActionKind::REFACTOR),
        edit: Some(workspace_edit(&document.view, &advised.edits)?),
        ..CodeAction::default()
    })
}

/// Each move with the line on which it starts now.
fn placed<'a>(document: &'a EditorFile<'_>) -> impl Iterator<Item = (Span, &'a Advised)> {
    let text = document.text();
    document.view.workspace.advice.last(&document.file.real).iter().filter_map(move |advised| {
        let Some(span) = advised.span else { return Some((document.file.first_line().span, advised)) };
        let same = wide_lines(text).map(|line| line.trimmed(text)).filter(|line| line.of(text) == advised.first_line);
        Some((same.min_by_key(|line| line.start.abs_diff(span.start))?, advised))
    })
}
