//! All that the rest of the program may know of a client.

use std::path::Path;

use super::{Excerpt, Home, Loader, Role, Session, When};
use crate::files::{File, Reader};
use crate::syntax::frontmatter::Dialect;
use crate::syntax::gate::GateSyntax;
use crate::syntax::{Field, Node};
use crate::text::RelPath;
use crate::text::slip::is_slip;
use crate::tokens::Tokenizer;

/// One coding agent. Code outside `clients` reads these fields, and never asks which client it has.
#[derive(Debug)]
pub(crate) struct Client {
    /// The value of `--harness`, and of `harness` in JSON.
    pub(crate) id: &'static str,
    pub(crate) title: &'static str,
    /// The release on which it was measured. With none, its loader follows its documentation.
    pub(crate) version: Option<&'static str>,
    /// Paths, from any folder of the project, that put it in use. With none, it always is.
    pub(crate) markers: &'static [&'static str],
    /// The names of the folders that it reads.
    pub(crate) folders: &'static [&'static str],
    /// Folders among those in which it keeps whole checkouts.
    pub(crate) checkouts: &'static [&'static str],
    pub(crate) homes: &'static [Home],
    /// The usual name of a folder's instruction file.
    pub(crate) instructions: &'static str,
    /// When the files of a folder below the start folder load.
    pub(crate) nested: When,
    /// The kinds of file that still load from there.
    pub(crate) nests: &'static [Role],
    pub(crate) keys: &'static [Key],
    /// How it reads a file's frontmatter.
    pub(crate) dialect: fn(&RelPath) -> &'static Dialect,
    pub(crate) tokenizer: Tokenizer,
    /// Its own tokenizer is not public, and `tokenizer` stands in.
    pub(crate) has_stand_in: bool,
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
    /// Whether it follows them in a file that it loads by itself.
    pub(crate) within: fn(&RelPath) -> bool,
    /// It puts an error in the place of one that fails, so that `@word` in prose is lost.
    pub(crate) rewrites: bool,
}

type Test = fn(&Node) -> bool;

/// A documented frontmatter key.
#[derive(Debug)]
pub(crate) struct Key {
    pub(crate) name: &'static str,
    /// The kinds of file in which it counts.
    pub(crate) roles: &'static [Role],
    pub(crate) values: &'static [&'static str],
    /// Markdown.
    pub(crate) about: &'static str,
    /// What comes of its loss, such as "the agent gets every tool". Only such a key is searched for slips.
    pub(crate) if_lost: Option<&'static str>,
    /// Other keys that people write for it.
    pub(crate) mistaken: &'static [&'static str],
    /// A test for the values that the client can use, and those in words.
    pub(crate) takes: Option<(Test, &'static str)>,
}

impl Client {
    /// Whether a path leads through one of its own folders.
    pub(crate) fn has_folder_on(&self, path: &RelPath) -> bool {
        path.segments().any(|name| self.folders.contains(&name))
    }

    pub(crate) fn dialect_of(&self, file: &File) -> &'static Dialect {
        (self.dialect)(&file.path)
    }

    pub(crate) fn keys_of<'a>(&self, file: &'a File) -> &'a Node {
        file.doc.keys(self.dialect_of(file))
    }

    /// Where the text after the frontmatter starts.
    pub(crate) fn body_of(&self, file: &File) -> usize {
        file.doc.body(self.dialect_of(file))
    }

    /// Its title, for a place that shows its figures.
    pub(crate) fn label(&self) -> String {
        format!("{}{}", self.title, if self.version.is_some() { "" } else { " (by its documentation)" })
    }

    pub(crate) fn reads_file(&self, name: &str) -> bool {
        self.homes.iter().any(|home| home.file_name() == Some(name))
    }

    pub(crate) fn reads_key(&self, name: &str, role: Role) -> bool {
        self.keys.iter().any(|key| key.name == name && key.roles.contains(&role))
    }

    /// The fields that were meant as a key which the frontmatter lacks.
    pub(crate) fn misspelt_keys<'a>(&self, keys: &'a Node, role: Role) -> Vec<(&'a Field, &'static Key)> {
        let wanted = self.keys.iter().filter(|key| key.if_lost.is_some() && key.roles.contains(&role));
        let slips = wanted.filter(|key| keys.get(key.name).is_none()).filter_map(|key| {
            let is_meant = |field: &&Field| key.mistaken.contains(&&*field.key) || is_slip(&field.key, key.name);
            let mut fields = keys.entries().iter().filter(is_meant);
            Some((fields.find(|field| !field.node.is_null() && !self.reads_key(&field.key, role))?, key))
        });
        slips.collect()
    }
}

impl Key {
    pub(crate) const fn new(name: &'static str, roles: &'static [Role], about: &'static str) -> Key {
        Key { name, roles, values: &[], about, if_lost: None, mistaken: &[], takes: None }
    }

    pub(crate) const fn with(self, values: &'static [&'static str]) -> Key {
        Key { values, ..self }
    }

    pub(crate) const fn if_lost(self, effect: &'static str, mistaken: &'static [&'static str]) -> Key {
        Key { if_lost: Some(effect), mistaken, ..self }
    }

    pub(crate) const fn takes(self, test: Test, words: &'static str) -> Key {
        Key { takes: Some((test, words)), ..self }
    }
}

impl PartialEq for Client {
    fn eq(&self, other: &Client) -> bool {
        self.id == other.id
    }
}

impl Eq for Client {}

impl Imports {
    /// The folder from which the imports of a file count.
    pub(crate) fn base_of(&self, file: &File, top: &Path) -> RelPath {
        (self.path)(file, ".", top).unwrap_or_default()
    }
}
