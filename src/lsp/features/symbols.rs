//! Areas and artifacts as symbols, each with its cost.

use tower_lsp_server::ls_types::{DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation, SymbolKind};

use super::subject;
use crate::files::Place;
use crate::load::{Artifact, Kind};
use crate::lsp::server::Server;
use crate::lsp::view::{EditorFile, EditorView};
use crate::report::verdict::Verdict;
use crate::report::words;
use crate::syntax::markdown::sections;
use crate::text::{Span, escape};

const MOST_FOUND: usize = 500;

pub(in crate::lsp) fn of_document(document: &EditorFile<'_>) -> DocumentSymbolResponse {
    let (analysis, file) = (document.view.analysis, &document.file);
    let mut symbols = Vec::new();
    for area in analysis
        .config
        .map
        .iter()
        .flat_map(|map| &map.areas)
        .filter(|area| area.table.file.real == file.real && area.name.place.file.real == file.real)
    {
        let terms = area.terms.iter().filter(|term| term.place.file.real == file.real);
        let terms = terms.map(|term| symbol(document, &term.value, "term", SymbolKind::STRING, [term.place.span; 2]));
        let own = symbol(
            document,
            &area.name.value,
            &area.owner,
            SymbolKind::NAMESPACE,
            [area.table.span, area.name.place.span],
        );
        symbols.push(DocumentSymbol { children: Some(terms.collect()), ..own });
    }
    let clients = subject::role(analysis, file).map(|_| subject::clients(analysis, file)).unwrap_or_default();
    let verdicts =
        clients.into_iter().map(|client| (client, Verdict::under(analysis, analysis.config.model, client, &file.path)));
    let mut loaded = verdicts.map(|(client, verdict)| (client, verdict.artifacts)).filter(|(_, it)| !it.is_empty());
    let (client, artifacts) = loaded.next().unwrap_or((analysis.client(), Vec::new()));
    for artifact in subject::named_parts(&artifacts) {
        let is_markdown = crate::clients::is_markdown(&file.path);
        let whole = if is_markdown { Span::new(0, file.text().len()) } else { artifact.at };
        let parts = if is_markdown { sections(file.text(), client.body_of(file)) } else { Vec::new() };
        let parts = parts.iter().map(|it| {
            symbol(
                document,
                &it.title,
                &words::tokens(analysis.count(it.span.of(file.text()), client)),
                SymbolKind::STRING,
                [it.span, it.heading],
            )
        });
        let own = symbol(document, &artifact.name, &detail(artifact), kind(artifact), [whole, artifact.at]);
        symbols.push(DocumentSymbol { children: Some(parts.collect()), ..own });
    }
    if document.view.editor.can("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        return DocumentSymbolResponse::Nested(symbols);
    }
    let flat = symbols
        .into_iter()
        .map(|it| information(&it.name, it.kind, it.detail, Location { uri: document.uri.clone(), range: it.range }));
    DocumentSymbolResponse::Flat(flat.collect())
}

/// The query's letters must come in order, in any case.
pub(in crate::lsp) fn search(server: &Server, query: &str) -> Vec<SymbolInformation> {
    let query = query.to_lowercase();
    let fits = |name: &str| {
        let mut letters = name.chars().flat_map(char::to_lowercase);
        query.chars().all(|wanted| letters.any(|letter| letter == wanted))
    };
    let mut found: Vec<(&EditorView<'_>, &str, SymbolKind, String, Place)> = Vec::new();
    let views: Vec<EditorView<'_>> = server.views().collect();
    for view in &views {
        let areas = view.analysis.config.map.iter().flat_map(|map| &map.areas).filter(|area| fits(&area.name.value));
        found.extend(areas.map(|area| {
            (view, area.name.value.as_str(), SymbolKind::NAMESPACE, "area".into(), area.name.place.clone())
        }));
        let artifacts = view.analysis.session().artifacts().filter(|it| it.kind != Kind::Settings && fits(&it.name));
        found.extend(artifacts.map(|it| (view, &*it.name, kind(it), detail(it), it.place())));
    }
    found.sort_by_cached_key(|(_, name, ..)| !name.to_lowercase().contains(&query));
    let found = found.into_iter().take(MOST_FOUND);
    found
        .filter_map(|(view, name, kind, detail, place)| {
            Some(information(name, kind, Some(detail), view.location(&place)?))
        })
        .collect()
}

fn detail(artifact: &Artifact) -> String {
    format!("{} · {} · {}", words::kind(artifact), artifact.phase().in_words(), words::tokens(artifact.tokens()))
}

fn kind(artifact: &Artifact) -> SymbolKind {
    match artifact.kind {
        Kind::Skill => SymbolKind::FUNCTION,
        Kind::Agent => SymbolKind::CLASS,
        Kind::McpServer => SymbolKind::INTERFACE,
        Kind::Plugin => SymbolKind::PACKAGE,
        _ => SymbolKind::FILE,
    }
}

#[allow(deprecated)]
fn symbol(
    document: &EditorFile<'_>,
    name: &str,
    detail: &str,
    kind: SymbolKind,
    [whole, selection]: [Span; 2],
) -> DocumentSymbol {
    // VS Code refuses a selection that leaves the range.
    let whole = Span::new(whole.start.min(selection.start), whole.end.max(selection.end));
    let [range, selection_range] = [whole, selection].map(|span| document.range(span));
    DocumentSymbol {
        name: label(name),
        detail: Some(escape::line(detail).into()),
        kind,
        range,
        selection_range,
        tags: None,
        deprecated: None,
        children: None,
    }
}

#[allow(deprecated)]
fn information(name: &str, kind: SymbolKind, container_name: Option<String>, location: Location) -> SymbolInformation {
    SymbolInformation { name: label(name), kind, location, container_name, tags: None, deprecated: None }
}

/// It refuses a blank name too.
fn label(name: &str) -> String {
    if name.trim().is_empty() { "(unnamed)".into() } else { escape::line(name).into() }
}
