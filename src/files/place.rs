//! A document under one of its names, and a place in it.

use std::sync::Arc;

use super::Document;
use crate::syntax::SyntaxError;
use crate::syntax::frontmatter::STRICT;
use crate::text::{Position, RelPath, Span, line_around};

/// A document under the name by which it was found.
#[derive(Clone, Debug)]
pub(crate) struct File {
    pub(crate) path: RelPath,
    /// The path with every link resolved.
    pub(crate) real: RelPath,
    pub(crate) doc: Arc<Document>,
}

impl File {
    /// Whether it is settings that may hold the value of a variable or header, so that no report may quote it.
    pub(crate) fn may_hold_secrets(&self) -> bool {
        matches!(self.real.extension(), Some("json" | "jsonc" | "toml"))
            && self
                .text()
                .split(|char: char| !char.is_alphabetic())
                .any(|it| matches!(it, "env" | "environment" | "headers"))
    }

    /// Whether its first lines say that a tool generated it, and that it must not be edited.
    pub(crate) fn forbids_edits(&self) -> bool {
        let lines = self.text()[self.doc.body(&STRICT)..].lines().filter(|line| !line.trim().is_empty());
        let opening = lines.take(3).collect::<String>().to_lowercase();
        opening.contains("do not edit") && opening.contains("generated")
    }

    /// Stands for a path that has no text, so that a finding can still sit on it.
    pub(crate) fn absent(path: &RelPath) -> File {
        File { path: path.clone(), real: path.clone(), doc: Arc::default() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.doc.text
    }

    pub(crate) fn at(&self, span: Span) -> Place {
        Place { file: self.clone(), span }
    }

    /// The line that holds `offset`.
    pub(crate) fn line_at(&self, offset: usize) -> Place {
        self.at(line_around(self.text(), offset).trimmed(self.text()))
    }

    pub(crate) fn first_line(&self) -> Place {
        self.line_at(0)
    }

    /// Where a syntax error lies; its whole line if the parser gave only a point.
    pub(crate) fn at_error(&self, error: &SyntaxError) -> Place {
        if error.span.is_empty() { self.line_at(error.span.start) } else { self.at(error.span) }
    }
}

/// A span of one version of a file.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) file: File,
    pub(crate) span: Span,
}

impl Place {
    pub(crate) fn path(&self) -> &RelPath {
        &self.file.path
    }

    pub(crate) fn text(&self) -> &str {
        self.span.of(self.file.text())
    }

    /// One-based.
    pub(crate) fn line(&self) -> usize {
        self.start().line + 1
    }

    pub(crate) fn start(&self) -> Position {
        self.file.doc.position(self.span.start)
    }

    pub(crate) fn end(&self) -> Position {
        self.file.doc.position(self.span.end)
    }

    /// The same place without the quotes of a string literal.
    pub(crate) fn unquoted(&self) -> Place {
        self.file.at(crate::syntax::unquoted(self.span, self.file.text()))
    }
}

/// Places are equal when a reader could not tell them apart, whichever version of the file they hold.
impl PartialEq for Place {
    fn eq(&self, other: &Place) -> bool {
        (self.path(), &self.file.real, self.span) == (other.path(), &other.file.real, other.span)
            && (Arc::ptr_eq(&self.file.doc, &other.file.doc) || self.file.text() == other.file.text())
    }
}
