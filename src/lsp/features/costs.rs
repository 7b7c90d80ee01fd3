//! Cost where people type: a lens on each artifact and area, and a hint on each import.

use serde_json::json;
use tower_lsp_server::ls_types::{CodeLens, Command, InlayHint, InlayHintLabel, Range};

use super::{advice, subject};
use crate::analysis::Analysis;
use crate::analysis::setting::Setting;
use crate::files::File;
use crate::load::{Artifact, Client};
use crate::lsp::view::EditorFile;
use crate::report::usage::AreaUsage;
use crate::report::verdict::{Outcome, Verdict};
use crate::report::words;
use crate::syntax::toml_words::Part;
use crate::text::{Span, counted, escape, grouped};
use crate::{clients, report};

pub(in crate::lsp) fn lenses(document: &EditorFile<'_>) -> Vec<CodeLens> {
    let lens = |command: &'static str| {
        move |(span, title): (Span, String)| {
            let (title, command) =
                (escape::line(&title).into(), if document.view.editor.has_commands() { command } else { "" }.into());
            CodeLens {
                range: document.range(span),
                command: Some(Command { title, command, arguments: Some(vec![json!(document.uri)]) }),
                data: None,
            }
        }
    };
    let on_artifacts = of_artifacts(document.view.analysis, &document.file).into_iter().map(lens("exposure.why"));
    let on_config = of_config(document).into_iter().map(lens("exposure.report"));
    on_artifacts.chain(on_config).chain(advice::lenses(document)).collect()
}

fn of_artifacts(analysis: &Analysis, file: &File) -> Vec<(Span, String)> {
    if subject::role(analysis, file).is_none() {
        return Vec::new();
    }
    let clients = subject::clients(analysis, file).into_iter();
    let verdicts = clients.map(|client| (client, Verdict::under(analysis, analysis.config.model, client, &file.path)));
    let Some((client, verdict)) = verdicts.min_by_key(|(_, verdict)| verdict.outcome >= Outcome::ByReference) else {
        return Vec::new();
    };
    let top = file.first_line().span;
    if verdict.artifacts.is_empty() {
        return vec![(top, title(analysis, client, &verdict, None))];
    }
    let parts = subject::named_parts(&verdict.artifacts);
    parts
        .map(|it| {
            (if clients::is_markdown(&file.path) { top } else { it.at }, title(analysis, client, &verdict, Some(it)))
        })
        .collect()
}

fn title(analysis: &Analysis, client: &Client, verdict: &Verdict, artifact: Option<&Artifact>) -> String {
    if verdict.outcome >= Outcome::ByReference {
        let outcome = if verdict.outcome == Outcome::Never { "never loads it" } else { "gets it only by reference" };
        return format!("{} {outcome}: {}", client.title, verdict.reason);
    }
    let (tokens, is_in_use) = (artifact.map_or(verdict.tokens, Artifact::tokens), client == analysis.client());
    let whose = if is_in_use { String::new() } else { format!("{}: ", client.label()) };
    let outcome = artifact.map_or(verdict.outcome, |it| it.phase().into());
    let mut parts = vec![format!("{whose}{}", outcome.in_words())];
    parts.extend((outcome != Outcome::Manual).then(|| words::tokens(tokens)));
    parts.extend(
        artifact
            .and_then(|it| analysis.invoked_tokens(it, client))
            .map(|body| format!("+{} when invoked", grouped(body))),
    );
    parts.extend(artifact.and_then(|artifact| analysis.place(artifact)).map(|placement| placement.name().to_owned()));
    if outcome.is_start() && is_in_use {
        parts.push(match &analysis.config.exposure.budget {
            Some(budget) => format!("{} of the budget", words::share(tokens, budget.value)),
            None => format!("{} of the start", words::share_of_start(analysis, tokens, artifact)),
        });
    }
    parts.join(" · ")
}

fn of_config(document: &EditorFile<'_>) -> Vec<(Span, String)> {
    let (analysis, is_here) = (document.view.analysis, |file: &File| file.real == document.file.real);
    if report::require_sound_map(analysis).is_err() {
        return placeholders(document);
    }
    let table = analysis.config.exposure.table.as_ref().filter(|table| is_here(&table.file));
    let mut lenses: Vec<_> =
        table.map(|table| (table.span, format!("{} at start", words::standing(analysis)))).into_iter().collect();
    if let Some(map) = analysis.config.map.as_ref().filter(|map| map.areas.iter().any(|area| is_here(&area.table.file)))
    {
        let areas = map
            .areas
            .iter()
            .zip(AreaUsage::all(&document.view.workspace.project))
            .filter(|(area, _)| is_here(&area.table.file));
        lenses.extend(areas.map(|(area, usage)| {
            let [artifacts, leaks] = [counted(usage.artifacts.len(), "artifact"), counted(usage.leaks.len(), "leak")];
            let title = format!(
                "{artifacts} · {} at start · {} later · {leaks}",
                words::tokens(usage.start_tokens),
                words::tokens(usage.later_tokens)
            );
            (document.file.line_at(area.table.span.start).span, title)
        }));
    }
    lenses
}

/// Lenses that came and went with each keystroke would make the text jump.
fn placeholders(document: &EditorFile<'_>) -> Vec<(Span, String)> {
    let has_lens = |header: &Setting| {
        let is_last = document.text()[header.word.span.end..].starts_with(']');
        header.word.part == Part::Header && is_last && matches!(header.text(), "exposure" | "area" | "areas")
    };
    let headers = Setting::all_in(document.view.analysis, &document.file).into_iter().filter(has_lens);
    headers.map(|header| (header.word.span, "no figures until the configuration is valid".into())).collect()
}

/// An import's own tokens, with those of all that it imports in turn.
pub(in crate::lsp) fn hints(document: &EditorFile<'_>, range: Range) -> Vec<InlayHint> {
    let (analysis, file) = (document.view.analysis, &document.file);
    let shown = Span::new(document.offset(range.start), document.offset(range.end));
    let slots = analysis.of_default().readers_of(&file.real);
    let artifacts = || slots.iter().flat_map(|slot| slot.unit.artifacts());
    let hints = subject::directives(analysis, file).into_iter().filter(|(span, _)| shown.touches(span.end)).filter_map(
        |(span, target)| {
            let through = |artifact: &Artifact| -> usize {
                let imports = artifact.imports.iter().filter(|import| {
                    import.chain.iter().any(|it| it.file.real == file.real && it.span.touches(span.end))
                });
                imports.map(|import| import.tokens).sum()
            };
            let label = match artifacts().map(through).max().filter(|tokens| *tokens > 0) {
                Some(tokens) => words::tokens(tokens),
                // It loads apart from its importer, or by another way, or not at all.
                None if target.extension().is_some() => {
                    match Verdict::under(analysis, analysis.config.model, clients::DEFAULT, &target) {
                        verdict if verdict.outcome < Outcome::ByReference => words::tokens(verdict.tokens),
                        _ if analysis.files.reader().exists(&target) || target.extension() == Some("md") => {
                            "not loaded".into()
                        }
                        _ => return None,
                    }
                }
                None => return None,
            };
            let (position, label) = (document.range(span).end, InlayHintLabel::String(label));
            Some(InlayHint {
                position,
                label,
                padding_left: Some(true),
                kind: None,
                text_edits: None,
                tooltip: None,
                padding_right: None,
                data: None,
            })
        },
    );
    hints.collect()
}
