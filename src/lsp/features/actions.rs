//! Code actions: a finding's own fixes and its acceptance, the moves that advice has, and all safe fixes at once.

use serde_json::{Value, json};
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionOrCommand, CodeActionParams, CodeActionTriggerKind,
    Command, Range, Uri, WorkspaceEdit,
};

use super::{advice, commands};
use crate::advice::Kind;
use crate::config::write::{NO_REASON, NewAccept};
use crate::files::File;
use crate::fix::all::{Fixes, fix_all};
use crate::fix::bench::{Bench, Offer};
use crate::fix::{Edit, accept, leak};
use crate::lsp::advised::Urgency;
use crate::lsp::diagnostics::diagnostic;
use crate::lsp::editor::{FIX_ALL, REVEAL};
use crate::lsp::edits::workspace_edit;
use crate::lsp::server::Server;
use crate::lsp::view::{EditorFile, EditorView};
use crate::project::Reported;
use crate::report::words;
use crate::rules::Rule;
use crate::rules::finding::Finding;
use crate::text::{Span, escape, line_around};

const MOST_FINDINGS: usize = 50;

pub(in crate::lsp) fn actions(server: &mut Server, params: &CodeActionParams) -> Option<Vec<CodeActionOrCommand>> {
    let actions = at(server, &params.text_document.uri, params.range, &params.context)?.into_iter();
    if server.editor.takes_action_literals() {
        return Some(actions.map(CodeActionOrCommand::CodeAction).collect());
    }
    let document = server.document(&params.text_document.uri)?;
    Some(actions.filter_map(|action| commands::standing_for(&document, params.range, action)).map(Into::into).collect())
}

pub(super) fn at(server: &mut Server, uri: &Uri, range: Range, context: &CodeActionContext) -> Option<Vec<CodeAction>> {
    let only = context.only.as_deref().unwrap_or_default();
    let is_named = |kind: &CodeActionKind| {
        let mut rests = only.iter().filter_map(|wanted| kind.as_str().strip_prefix(wanted.as_str()));
        rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let is_open = only.is_empty() || only.contains(&CodeActionKind::EMPTY);
    let is_automatic = context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    let mut actions = Vec::new();
    if is_open || is_named(&CodeActionKind::QUICKFIX) {
        actions = quick_fixes(server, uri, range)?;
    }
    let has_fixes = !actions.is_empty();
    if is_open || is_named(&CodeActionKind::REFACTOR) {
        server.advise(uri, if is_automatic { Urgency::Aside } else { Urgency::Asked });
        let document = server.document(uri)?;
        // A repair is a quick fix too, and the gate of a leak may be.
        let moves = advice::within(&document, range).filter(|it| !(has_fixes && it.kind == Kind::Repair));
        let is_new = |action: &CodeAction| actions.iter().all(|fix| fix.edit != action.edit);
        let moves: Vec<_> = moves.filter_map(|it| advice::action(&document, it)).filter(is_new).collect();
        actions.extend(moves);
    }
    // Some editors cannot ask for a kind. Their list has it where it does more than one quick fix would.
    if is_named(&FIX_ALL) || (is_open && !is_automatic) {
        actions.extend(all_safe_fixes(server, uri, if is_open { 2 } else { 1 }));
    }
    Some(actions)
}

/// What `validate --fix` does for the findings of one file, if that takes at least `least` fixes.
fn all_safe_fixes(server: &mut Server, uri: &Uri, least: usize) -> Option<CodeAction> {
    let real = server.document(uri)?.file.real;
    let mut bench = Bench::new(server.project_mut(uri)?);
    let before = bench.analysis().session().start_tokens();
    let count = fix_all(&mut bench, Fixes::Safe, &|finding| finding.place.file.real == real).len();
    let (edits, after) = (bench.draft().edits(), bench.analysis().session().start_tokens());
    drop(bench);
    let title = if count == 1 { "Apply the safe fix".into() } else { format!("Apply all {count} safe fixes") };
    Some(CodeAction {
        title: words::with_effect(&title, (before, after)),
        kind: Some(FIX_ALL),
        edit: Some(workspace_edit(&server.document(uri).filter(|_| count >= least)?.view, &edits)?),
        ..CodeAction::default()
    })
}

fn quick_fixes(server: &mut Server, uri: &Uri, range: Range) -> Option<Vec<CodeAction>> {
    let document = server.document(uri)?;
    let (file, open) = (document.file.clone(), document.view.findings(&document.file.real));
    let chosen = chosen(&document, &open, range);
    let fixes: Vec<Vec<Offer>> = {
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

fn fixes(bench: &mut Bench<'_>, finding: &Finding, file: &File) -> Vec<Offer> {
    // A source's leak names the generated file, which no fix edits.
    if finding.place.file.real != file.real {
        return leak::gate_source(bench.analysis(), finding, file).map(Offer::untried).into_iter().collect();
    }
    bench.offers(finding)
}

/// `open` has all the findings of the file.
fn for_finding(document: &EditorFile<'_>, reported: &Reported, fixes: &[Offer], open: &[Reported]) -> Vec<CodeAction> {
    let (view, finding) = (&document.view, &*reported.finding);
    let base = CodeAction {
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostic(view, &document.file.real, reported)]),
        ..CodeAction::default()
    };
    let own = fixes.iter().filter_map(|Offer { fix, start_tokens, .. }| {
        Some(CodeAction {
            title: words::with_effect(&escape::line(&fix.title), start_tokens.unwrap_or_default()),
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
