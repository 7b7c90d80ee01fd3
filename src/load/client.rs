//! All that the rest of the program may know of a client.

use std::path::Path;

use super::{Excerpt, Loader, Role, Session, When};
use crate::files::{File, Reader};
use crate::syntax::frontmatter::Dialect;
use crate::syntax::gate::GateSyntax;
use crate::text::RelPath;
use crate::tokens::Tokenizer;

/// One coding agent. Code outside `clients` reads these fields, and never asks which client it has.
#[derive(Debug)]
pub(crate) struct Client {
    /// The value of `--harness`, and of `harness` in JSON.
    pub(crate) id: &'static str,
    pub(crate) title: &'static str,
    /// The release on which it was measured.
    pub(crate) version: &'static str,
    /// Paths, from the start folder or one above it, that put it in use. With none, it always is.
    pub(crate) markers: &'static [&'static str],
    /// The names of the folders that it reads.
    pub(crate) folders: &'static [&'static str],
    /// Folders among those in which it keeps whole checkouts.
    pub(crate) checkouts: &'static [&'static str],
    /// File names that it reads, and folders (with a final slash) whose Markdown it reads.
    pub(crate) files: &'static [(&'static str, Role)],
    /// The usual name of a folder's instruction file.
    pub(crate) instructions: &'static str,
    /// When the files of a folder below the start folder load.
    pub(crate) nested: When,
    pub(crate) keys: &'static [Key],
    pub(crate) dialect: &'static Dialect,
    pub(crate) tokenizer: Tokenizer,
    pub(crate) gates: Option<&'static GateSyntax>,
    pub(crate) imports: Option<Imports>,
    /// It loads plugins from the repository's own marketplace.
    pub(crate) has_plugins: bool,
    pub(crate) loader: MakeLoader,
}

/// Reads what a client reads once for the whole session: its settings, its plugins.
pub(crate) type MakeLoader = fn(&Session, &mut Reader<'_>) -> Box<dyn Loader>;

/// How a client follows an `@path`.
#[derive(Debug)]
pub(crate) struct Imports {
    /// The file that a written path names, given the importer and the repository top. `None` if it lies outside.
    pub(crate) path: fn(&File, &str, &Path) -> Option<RelPath>,
    pub(crate) takes: fn(&RelPath) -> bool,
    pub(crate) text: fn(&File) -> Excerpt,
}

/// A documented frontmatter key.
#[derive(Debug)]
pub(crate) struct Key {
    pub(crate) name: &'static str,
    /// The kinds of file in which it counts.
    pub(crate) roles: &'static [Role],
    pub(crate) values: &'static [&'static str],
    /// Markdown.
    pub(crate) about: &'static str,
}

impl Client {
    pub(crate) fn reads_file(&self, name: &str) -> bool {
        self.files.iter().any(|(known, _)| *known == name)
    }

    pub(crate) fn reads_key(&self, name: &str, role: Role) -> bool {
        self.keys.iter().any(|key| key.name == name && key.roles.contains(&role))
    }
}

impl Key {
    pub(crate) const fn new(name: &'static str, roles: &'static [Role], about: &'static str) -> Key {
        Key { name, roles, values: &[], about }
    }

    pub(crate) const fn with(self, values: &'static [&'static str]) -> Key {
        Key { values, ..self }
    }
}

impl PartialEq for Client {
    fn eq(&self, other: &Client) -> bool {
        self.id == other.id
    }
}

impl Eq for Client {}
