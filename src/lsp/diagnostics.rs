//! Turns findings into diagnostics, and sends only those that differ from what the editor has.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;
use tower_lsp_server::ls_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Uri};

use super::outbox::Outbox;
use super::view::EditorView;
use crate::config::lint::Severity;
use crate::config::terms;
use crate::files::Place;
use crate::project::{Reported, preview};
use crate::rules::finding::Finding;
use crate::text::{RelPath, counted};

const MOST_FOR_ONE_FILE: usize = 1000;
const SOURCE: &str = "exposure";

/// One file's diagnostics under each of its names, with the version of that name's buffer.
type Shown = BTreeMap<Uri, (Option<i32>, Vec<Diagnostic>)>;

#[derive(Default)]
pub(super) struct Published {
    /// By real path. No list is empty.
    sent: BTreeMap<PathBuf, BTreeMap<Uri, Vec<Diagnostic>>>,
    /// The files that were open at the last update.
    open: BTreeSet<PathBuf>,
    /// A document that was just opened gets its list even if that is old, or empty.
    resend: Option<Uri>,
}

#[derive(Serialize)]
struct Params<'a> {
    uri: &'a Uri,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<i32>,
    diagnostics: &'a [Diagnostic],
}

impl Published {
    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.sent.keys()
    }

    pub(super) fn resend(&mut self, uri: &Uri) {
        self.resend = Some(uri.clone());
    }

    pub(super) fn update(
        &mut self,
        views: &[EditorView<'_>],
        first: Option<&PathBuf>,
        mut touched: BTreeSet<PathBuf>,
        outbox: &Outbox,
    ) {
        let open =
            || views.iter().flat_map(|view| view.open_files().map(move |real| (real, view.workspace.native(real))));
        // What a source would leak depends on much that the project does not track for it.
        touched.extend(open().filter(|(real, _)| preview::is_source(real)).map(|(_, native)| native));
        let before = std::mem::replace(&mut self.open, open().map(|(_, native)| native).collect());
        if before != self.open {
            // An open name is the one to show a file under, also where another file's diagnostic points to it.
            let moved: Vec<&PathBuf> = before.symmetric_difference(&self.open).collect();
            touched.extend(moved.into_iter().chain(self.sent.keys()).cloned());
        }
        let files = first.into_iter().chain(touched.iter().filter(|file| Some(*file) != first));
        let mut cleared: BTreeSet<Uri> = BTreeSet::new();
        let mut filled: BTreeSet<Uri> = BTreeSet::new();
        for file in files {
            let mut old = self.sent.remove(file).unwrap_or_default();
            for (uri, (version, diagnostics)) in shown(views, file) {
                let is_due = self.resend.take_if(|resend| *resend == uri).is_some();
                if old.remove(&uri).unwrap_or_default() != diagnostics || is_due {
                    outbox.notify(
                        "textDocument/publishDiagnostics",
                        Params { uri: &uri, version, diagnostics: &diagnostics },
                    );
                }
                if !diagnostics.is_empty() {
                    filled.insert(uri.clone());
                    self.sent.entry(file.clone()).or_default().insert(uri, diagnostics);
                }
            }
            cleared.extend(old.into_keys());
            if Some(file) == first {
                outbox.flush();
            }
        }
        if cleared.is_empty() {
            return;
        }
        // A name may have passed from one file to another, and an editor may spell an open file's name anew.
        let filled: BTreeSet<_> = filled.iter().filter_map(super::uri::to_path).collect();
        for uri in cleared.iter().filter(|uri| super::uri::to_path(uri).is_none_or(|path| !filled.contains(&path))) {
            outbox.notify("textDocument/publishDiagnostics", Params { uri, version: None, diagnostics: &[] });
        }
    }
}

/// Two workspaces can hold one file, and so can two of its names.
fn shown(views: &[EditorView<'_>], file: &Path) -> Shown {
    let mut shown = Shown::new();
    for (view, real) in
        views.iter().filter_map(|view| Some((view, RelPath::from_native(&view.workspace.layout().top, file)?)))
    {
        let takes_versions = view.editor.can("/textDocument/publishDiagnostics/versionSupport");
        let findings = view.findings(&real);
        let mut names: Vec<(Uri, Option<i32>, Vec<&Reported>)> = Vec::new();
        names.extend(
            view.buffers_of(&real).map(|buffer| (buffer.uri.clone(), Some(buffer.version), findings.iter().collect())),
        );
        if names.is_empty() {
            let paths: BTreeSet<&RelPath> = findings.iter().map(|reported| reported.finding.path()).collect();
            let under = |path: &RelPath| findings.iter().filter(|reported| reported.finding.path() == path).collect();
            names.extend(paths.into_iter().filter_map(|path| Some((view.uri_of_name(path)?, None, under(path)))));
        }
        for (uri, version, findings) in names {
            let (_, diagnostics) = shown.entry(uri).or_insert((version.filter(|_| takes_versions), Vec::new()));
            let (known, may_repeat) =
                (diagnostics.len(), version.is_some() && findings.iter().any(|it| *it.finding.path() != real));
            for diagnostic in capped(view, &real, findings) {
                let earlier = if may_repeat { &diagnostics[..] } else { &diagnostics[..known] };
                if !earlier.iter().any(|it| (it.range, &it.message) == (diagnostic.range, &diagnostic.message)) {
                    diagnostics.push(diagnostic);
                }
            }
        }
    }
    shown
}

fn capped(view: &EditorView<'_>, real: &RelPath, mut findings: Vec<&Reported>) -> Vec<Diagnostic> {
    let rest = findings.split_off(findings.len().min(MOST_FOR_ONE_FILE));
    let mut diagnostics: Vec<Diagnostic> =
        findings.into_iter().map(|reported| diagnostic(view, real, reported)).collect();
    if let Some(next) = rest.first() {
        let message =
            format!("{} in this file; `exposure validate` lists them all", counted(rest.len(), "more finding"));
        let severity = rest.iter().map(|reported| reported.severity).max().map(severity);
        diagnostics.push(Diagnostic {
            message,
            severity,
            code: None,
            related_information: None,
            ..diagnostic(view, real, next)
        });
    }
    diagnostics
}

/// `real` is the file that shows it, which for a source's leak is not the one that the finding names.
pub(super) fn diagnostic(view: &EditorView<'_>, real: &RelPath, reported: &Reported) -> Diagnostic {
    let finding = &*reported.finding;
    let mut place = finding.place.clone();
    place.file.real = real.clone();
    let takes_related = view.editor.can("/textDocument/publishDiagnostics/relatedInformation");
    Diagnostic {
        range: view.range(&place),
        severity: Some(severity(reported.severity)),
        code: Some(NumberOrString::String(finding.rule.code.into())),
        source: Some(SOURCE.into()),
        message: finding.message.clone(),
        related_information: takes_related.then(|| related(view, real, finding)).filter(|it| !it.is_empty()),
        ..Diagnostic::default()
    }
}

fn related(view: &EditorView<'_>, real: &RelPath, finding: &Finding) -> Vec<DiagnosticRelatedInformation> {
    let source = (finding.place.file.real == *real).then(|| source_of(view, finding)).flatten();
    let source = source.iter().map(|source| (source, "Generated from this file; edit it there"));
    let related = finding.shown_related().iter().map(|it| (&it.place, it.message.as_str())).chain(source);
    let related = related.filter_map(|(place, message)| {
        Some(DiagnosticRelatedInformation { location: view.location(place)?, message: message.into() })
    });
    related.collect()
}

fn source_of(view: &EditorView<'_>, finding: &Finding) -> Option<Place> {
    let place = Some(&finding.place).filter(|place| view.analysis.config.is_generated(&place.file))?;
    let source = preview::source_of(view.analysis, place.path(), place.file.line_at(place.span.start).text())?;
    let word = finding.leak.as_ref().and_then(|leak| terms::search(&leak.term, source.text()));
    Some(word.map_or_else(|| source.first_line(), |span| source.at(span)))
}

fn severity(severity: Severity) -> DiagnosticSeverity {
    match severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Info => DiagnosticSeverity::INFORMATION,
    }
}
