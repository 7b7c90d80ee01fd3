//! Quick fixes: a finding's own, then its acceptance.

use serde_json::{Value, json};
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, Command, Range, Uri, WorkspaceEdit,
};

use super::commands;
use crate::config::write::{NO_REASON, NewAccept};
use crate::files::File;
use crate::fix::bench::Bench;
use crate::fix::{Edit, Fix, accept, leak};
use crate::lsp::diagnostics::diagnostic;
use crate::lsp::editor::REVEAL;
use crate::lsp::edits::workspace_edit;
use crate::lsp::server::Server;
use crate::lsp::view::{EditorFile, EditorView};
use crate::project::Reported;
use crate::rules::Rule;
use crate::rules::finding::Finding;
use crate::text::{Span, escape, line_around};

const MOST_FINDINGS: usize = 50;

pub(in crate::lsp) fn actions(server: &mut Server, params: &CodeActionParams) -> Option<Vec<CodeActionOrCommand>> {
    let is_wanted = |kind: &CodeActionKind| matches!(kind.as_str(), "" | "quickfix");
    if params.context.only.as_ref().is_some_and(|kinds| !kinds.is_empty() && !kinds.iter().any(is_wanted)) {
        return Some(Vec::new());
    }
    let actions = at(server, &params.text_document.uri, params.range)?.into_iter();
    if server.editor.takes_action_literals() {
        return Some(actions.map(CodeActionOrCommand::CodeAction).collect());
    }
    let document = server.document(&params.text_document.uri)?;
    Some(actions.filter_map(|action| commands::standing_for(&document, params.range, action)).map(Into::into).collect())
}

pub(super) fn at(server: &mut Server, uri: &Uri, range: Range) -> Option<Vec<CodeAction>> {
    let document = server.document(uri)?;
    let (file, open) = (document.file.clone(), document.view.findings(&document.file.real));
    let chosen = chosen(&document, &open, range);
    let fixes: Vec<Vec<Fix>> = {
        let mut bench = Bench::new(server.project_mut(uri)?);
        chosen.iter().map(|reported| fixes(&mut bench, &reported.finding, &file)).collect()
    };

    let document = server.document(uri)?;
    let mut actions: Vec<CodeAction> = Vec::new();
    for action in chosen.iter().zip(&fixes).flat_map(|(it, fixes)| for_finding(&document, it, fixes, &open)) {
        let is_same = |known: &&mut CodeAction| {
            (&known.title, &known.edit, &known.command) == (&action.title, &action.edit, &action.command)
        };
        match actions.iter_mut().find(is_same) {
            Some(known) => known.diagnostics.get_or_insert_default().extend(action.diagnostics.into_iter().flatten()),
            None => actions.push(action),
        }
    }
    Some(actions)
}

/// With the cursor on no finding, those of its line are meant.
fn chosen<'a>(document: &EditorFile<'_>, open: &'a [Reported], range: Range) -> Vec<&'a Reported> {
    let selection = Span::new(document.offset(range.start), document.offset(range.end));
    let lines =
        Span::new(line_around(document.text(), selection.start).start, line_around(document.text(), selection.end).end);
    let meeting = |span: Span| {
        open.iter().filter(move |it| it.finding.place.span.start <= span.end && span.start <= it.finding.place.span.end)
    };
    meeting(if meeting(selection).next().is_some() { selection } else { lines }).take(MOST_FINDINGS).collect()
}

fn fixes(bench: &mut Bench<'_>, finding: &Finding, file: &File) -> Vec<Fix> {
    // A source's leak names the generated file, which no fix edits.
    if finding.place.file.real != file.real {
        return leak::gate_source(bench.analysis(), finding, file).into_iter().collect();
    }
    bench.offers(finding).into_iter().map(|offer| offer.fix).collect()
}

/// `open` has all the findings of the file.
fn for_finding(document: &EditorFile<'_>, reported: &Reported, fixes: &[Fix], open: &[Reported]) -> Vec<CodeAction> {
    let (view, finding) = (&document.view, &*reported.finding);
    let base = CodeAction {
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostic(view, &document.file.real, reported)]),
        ..CodeAction::default()
    };
    let own = fixes.iter().filter_map(|fix| {
        Some(CodeAction {
            title: escape::line(&fix.title).into(),
            edit: Some(workspace_edit(view, &fix.edits)?),
            ..base.clone()
        })
    });
    let acceptance =
        finding.rule.can_be_accepted().then(|| acceptance(document, finding, open, base.clone())).flatten();
    own.chain(acceptance).collect()
}

fn acceptance(document: &EditorFile<'_>, finding: &Finding, open: &[Reported], base: CodeAction) -> Option<CodeAction> {
    let (view, code) = (&document.view, finding.rule.code);
    let entry = accept::entry(view.analysis, finding, NO_REASON);
    let about = finding.leak.as_ref().map_or_else(|| finding.rule.name.to_owned(), |leak| escape::quoted(&leak.term));
    let title =
        format!("Accept {code} {about} in {}", escape::line(accept::target(view.analysis, finding.rule).name()));
    let command = |command: &str, argument: Value| Command {
        title: title.clone(),
        command: command.into(),
        arguments: Some(vec![argument]),
    };
    if view.editor.has_commands() {
        let argument = json!({ "uri": document.uri, "code": code, "path": entry.path, "match": entry.matches });
        return Some(CodeAction { command: Some(command("exposure.accept", argument)), title, ..base });
    }
    let count = open.iter().filter(|it| accept::is_for(view.analysis, &entry, &it.finding)).count();
    let (edit, uri) = accepting(view, finding.rule, NewAccept { count: Some(count), ..entry })?;
    let reveal = view.editor.shows_documents().then(|| command(REVEAL, json!(uri)));
    Some(CodeAction { edit: Some(edit), command: reveal, title, ..base })
}

/// The edit that adds an entry or raises its count, and the file that it changes.
pub(super) fn accepting(view: &EditorView<'_>, rule: &Rule, entry: NewAccept) -> Option<(WorkspaceEdit, Uri)> {
    let target = accept::target(view.analysis, rule);
    let edit = accept::additions(view.analysis, &target, vec![entry])?.edits.pop()?;
    let uri = if let Edit::Replace(place, _) = &edit { view.uri(&place.file) } else { view.uri_of_name(&target) };
    workspace_edit(view, &[edit]).zip(uri)
}
