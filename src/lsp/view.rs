//! A workspace as the features read it: its analysis, and the way from its places to the protocol's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use tower_lsp_server::ls_types::{Location, Position, Range, Uri};

use super::buffer::Buffer;
use super::editor::Editor;
use super::uri;
use super::workspace::Workspace;
use crate::analysis::Analysis;
use crate::files::{File, Place};
use crate::project::{Reported, preview};
use crate::text;
use crate::text::{RelPath, Span};

pub(super) struct EditorView<'a> {
    pub(super) editor: &'a Editor,
    pub(super) workspace: &'a Workspace,
    pub(super) analysis: &'a Analysis,
    /// By real path, the names under which a file is open.
    open: BTreeMap<RelPath, Vec<(&'a RelPath, &'a Buffer)>>,
}

/// The file that a request is about.
pub(super) struct EditorFile<'a> {
    pub(super) view: EditorView<'a>,
    pub(super) file: File,
    pub(super) uri: Uri,
}

impl<'a> EditorView<'a> {
    pub(super) fn new(
        editor: &'a Editor,
        buffers: &'a BTreeMap<PathBuf, Buffer>,
        workspace: &'a Workspace,
    ) -> EditorView<'a> {
        let mut open: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, buffer) in workspace.open.iter().filter_map(|(path, name)| Some((name, buffers.get(path)?))) {
            open.entry(workspace.real(name)).or_default().push((name, buffer));
        }
        EditorView { editor, workspace, analysis: &workspace.project.analysis, open }
    }

    pub(super) fn open_files(&self) -> impl Iterator<Item = &RelPath> {
        self.open.keys()
    }

    pub(super) fn buffers_of(&self, real: &RelPath) -> impl Iterator<Item = &'a Buffer> {
        self.open.get(real).into_iter().flatten().map(|(_, buffer)| *buffer)
    }

    /// The buffer that holds a file, under its own name if that is open.
    pub(super) fn buffer(&self, file: &File) -> Option<&'a Buffer> {
        let names = self.open.get(&file.real)?;
        names.iter().find(|(name, _)| **name == file.path).or(names.first()).map(|(_, buffer)| *buffer)
    }

    pub(super) fn uri_of_name(&self, name: &RelPath) -> Option<Uri> {
        uri::of_path(&self.workspace.spell(name))
    }

    pub(super) fn uri(&self, file: &File) -> Option<Uri> {
        self.buffer(file).map(|buffer| buffer.uri.clone()).or_else(|| self.uri_of_name(&file.path))
    }

    pub(super) fn range(&self, place: &Place) -> Range {
        let convert = |at: text::Position| {
            let mark = match self.buffer(&place.file) {
                Some(buffer) if at.line == 0 => buffer.mark(),
                _ => text::Position::default(),
            };
            self.editor.encoding.position(text::Position {
                utf8: at.utf8 + mark.utf8,
                utf16: at.utf16 + mark.utf16,
                ..at
            })
        };
        Range { start: convert(place.start()), end: convert(place.end()) }
    }

    pub(super) fn location(&self, place: &Place) -> Option<Location> {
        Some(Location { uri: self.uri(&place.file)?, range: self.range(place) })
    }

    /// The open findings to show on a file. An open ai-rulez source also has the leaks of what it generates.
    pub(super) fn findings(&self, real: &RelPath) -> Vec<Reported> {
        let mut findings: Vec<Reported> =
            self.workspace.project.findings_on(real).iter().filter(|it| it.is_open()).cloned().collect();
        let is_sound = self.analysis.config.errors.is_empty();
        let names: BTreeSet<&RelPath> = self.open.get(real).into_iter().flatten().map(|(name, _)| *name).collect();
        for name in names.into_iter().filter(|name| is_sound && preview::is_source(name)) {
            let source = self.analysis.files.reader().open(name);
            findings.extend(
                source.iter().flat_map(|source| preview::leaks(self.analysis, source)).filter(Reported::is_open),
            );
        }
        findings
    }
}

impl EditorFile<'_> {
    pub(super) fn offset(&self, position: Position) -> usize {
        let encoding = self.view.editor.encoding;
        let offset = match self.view.buffer(&self.file) {
            Some(buffer) => buffer.offset(position, encoding),
            None => Buffer::new(self.uri.clone(), 0, self.text()).offset(position, encoding),
        };
        // Another name for the file may hold a newer text.
        self.text().floor_char_boundary(offset)
    }

    pub(super) fn text(&self) -> &str {
        self.file.text()
    }

    pub(super) fn range(&self, span: Span) -> Range {
        self.view.range(&self.file.at(span))
    }
}
