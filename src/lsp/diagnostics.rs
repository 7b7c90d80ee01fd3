//! Turns findings into diagnostics, and sends only those that differ from what the editor has.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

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

/// A large repository has thousands of lists, so only a digest of each is kept.
#[derive(Default)]
pub(super) struct Published {
    /// By real path, each name under which a file has a list that is not empty, and that list's digest.
    sent: BTreeMap<Arc<Path>, Vec<(Arc<Uri>, u64)>>,
    /// The files that have a list under each name. A symlink can have findings of its own beside its target's.
    holders: BTreeMap<Arc<Uri>, Vec<Arc<Path>>>,
    /// The files that were open at the last update, under each name.
    open: BTreeSet<(PathBuf, Uri)>,
    /// A document that was just opened gets its list even if that is old, or empty.
    resend: Option<Uri>,
}

#[derive(Serialize)]
struct Params<'a> {
    uri: &'a Uri,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<i32>,
    diagnostics: Vec<Diagnostic>,
}

impl Published {
    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.sent.keys().map(|file| file.to_path_buf())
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
        for view in views {
            // What a source would leak depends on much that the project does not track for it.
            let sources = view.open_files().filter(|real| preview::is_source(real));
            touched.extend(sources.map(|real| view.workspace.native(real)));
        }
        let before = std::mem::replace(&mut self.open, open_names(views));
        if before != self.open {
            // An open name is the one to show a file under, also where another file's diagnostic points to it.
            let moved = before.symmetric_difference(&self.open).map(|(file, _)| file.clone());
            touched.extend(moved.chain(self.files()));
        }
        let mut wiped = BTreeSet::new();
        for file in first.into_iter().chain(touched.iter().filter(|file| Some(*file) != first)) {
            let cleared = self.update_file(views, file, outbox);
            // A name may have passed to another file, whose list is then gone too.
            wiped.extend(cleared.iter().flat_map(|uri| files_named(views, uri)).filter(|other| other != file));
            if Some(file) == first {
                outbox.flush();
            }
        }
        for file in wiped.iter().filter(|file| self.sent.contains_key(file.as_path())) {
            for (uri, (version, diagnostics)) in shown(views, file) {
                self.send(views, file, Params { uri: &uri, version, diagnostics }, outbox);
            }
        }
    }

    /// Gives the names that it cleared. Neovim has one buffer for all names of a file, in which the last list stands.
    /// So old names are cleared first, and then all the others are sent.
    fn update_file(&mut self, views: &[EditorView<'_>], file: &Path, outbox: &Outbox) -> Vec<Uri> {
        let (old, new) = (self.sent.remove(file).unwrap_or_default(), shown(views, file));
        let cleared = old.iter().map(|(uri, _)| &**uri).filter(|uri| !new.contains_key(uri));
        let cleared: Vec<Uri> = cleared.cloned().collect();
        for (uri, _) in &old {
            let Some(files) = self.holders.get_mut(uri) else { continue };
            files.retain(|other| **other != *file);
            if files.is_empty() {
                self.holders.remove(uri);
            }
        }
        for uri in &cleared {
            self.send(views, file, Params { uri, version: None, diagnostics: Vec::new() }, outbox);
        }
        for (uri, (version, diagnostics)) in new {
            let is_due = self.resend.take_if(|resend| *resend == uri).is_some() || !cleared.is_empty();
            let before = old.iter().find(|(name, _)| **name == uri).map(|(_, digest)| *digest);
            let now = (!diagnostics.is_empty()).then(|| digest(&diagnostics));
            if let Some(digest) = now {
                self.remember(file.into(), Arc::new(uri.clone()), digest);
            }
            if is_due || now != before {
                self.send(views, file, Params { uri: &uri, version, diagnostics }, outbox);
            }
        }
        cleared
    }

    fn remember(&mut self, file: Arc<Path>, uri: Arc<Uri>, digest: u64) {
        let files = self.holders.entry(uri.clone()).or_insert_with(|| Vec::with_capacity(1));
        files.push(file.clone());
        files.sort();
        self.sent.entry(file).or_insert_with(|| Vec::with_capacity(1)).push((uri, digest));
    }

    /// Sends one file's list, together with those that other files have under the same name.
    fn send(&self, views: &[EditorView<'_>], file: &Path, mut params: Params<'_>, outbox: &Outbox) {
        let mut own = std::mem::take(&mut params.diagnostics);
        for holder in self.holders.get(params.uri).into_iter().flatten() {
            if **holder == *file {
                params.diagnostics.append(&mut own);
            } else if let Some((_, theirs)) = shown(views, holder).remove(params.uri) {
                params.diagnostics.extend(theirs);
            }
        }
        outbox.notify("textDocument/publishDiagnostics", params);
    }
}

fn digest(diagnostics: &[Diagnostic]) -> u64 {
    let mut hasher = DefaultHasher::new();
    serde_json::to_vec(diagnostics).ok().hash(&mut hasher);
    hasher.finish()
}

fn open_names(views: &[EditorView<'_>]) -> BTreeSet<(PathBuf, Uri)> {
    let mut names = BTreeSet::new();
    for view in views {
        for real in view.open_files() {
            names.extend(view.buffers_of(real).map(|buffer| (view.workspace.native(real), buffer.uri.clone())));
        }
    }
    names
}

/// The file that a name leads to now, as each workspace sees it.
fn files_named(views: &[EditorView<'_>], uri: &Uri) -> Vec<PathBuf> {
    let Some(path) = super::uri::to_path(uri) else { return Vec::new() };
    let workspaces = views.iter().map(|view| view.workspace);
    workspaces.filter_map(|it| Some(it.native(&it.real(&it.name_of(&path)?)))).collect()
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
        related_information: takes_related.then(|| related(view, real, reported)).filter(|it| !it.is_empty()),
        ..Diagnostic::default()
    }
}

fn related(view: &EditorView<'_>, real: &RelPath, reported: &Reported) -> Vec<DiagnosticRelatedInformation> {
    let (finding, spent) = (&*reported.finding, reported.spent_count(view.analysis));
    let source = (finding.place.file.real == *real).then(|| source_of(view, finding)).flatten();
    let source = source.iter().map(|source| (source, "Generated from this file; edit it there"));
    let related = finding.shown_related().iter().chain(&spent).map(|it| (&it.place, it.message.as_str())).chain(source);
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
