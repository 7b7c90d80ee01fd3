//! The files in which paths and names are sought: Markdown, the configuration, and what the clients keep beside those.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;

use crate::analysis::Analysis;
use crate::analysis::inventory::{Inventory, map_all};
use crate::clients;
use crate::files::{EntryKind, File};
use crate::load::{Artifact, SKILL_FILE};
use crate::syntax::Node;
use crate::syntax::frontmatter::STRICT;
use crate::syntax::json::Lenience;
use crate::text::RelPath;

const SCRIPTS: [&str; 10] = ["sh", "bash", "zsh", "ps1", "py", "rb", "js", "mjs", "cjs", "ts"];

pub(super) struct Text {
    pub(super) file: File,
    pub(super) sort: Sort,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Markdown,
    /// A changelog tells of the past, so only its links follow.
    History,
    /// A client's JSON or TOML.
    Settings,
    /// Of a skill or a hook.
    Script,
    /// Our own, or ai-rulez's.
    Config,
}

/// A quick test for the texts that may hold one of some names.
pub(super) struct Search(Option<AhoCorasick>);

impl Search {
    pub(super) fn new<'a>(names: impl Iterator<Item = &'a str>) -> Search {
        // Each form has its own way to escape the rest of a name.
        let is_escapable = |char: char| !char.is_ascii_alphanumeric() && !"-_.".contains(char);
        let parts = names.map(|name| name.split(is_escapable).max_by_key(|part| part.len()).unwrap_or_default());
        Search(AhoCorasick::new(parts.collect::<BTreeSet<_>>()).ok())
    }

    pub(super) fn finds(&self, text: &str) -> bool {
        self.0.as_ref().is_none_or(|names| names.is_match(text))
    }
}

impl Text {
    /// `None` for a file that is none of ours, such as source code.
    pub(super) fn of(analysis: &Analysis, file: &File) -> Option<Text> {
        let is_ours = may_be_text(&file.real, || holds_tools(analysis, &file.real.parent()));
        (is_ours || known(analysis).any(|it| *it == file.real)).then(|| Text::new(analysis, file.clone()))?
    }

    fn new(analysis: &Analysis, file: File) -> Option<Text> {
        let path = &file.real;
        let sort = match path.extension() {
            _ if analysis.config.files().any(|it| it.real == *path) => Sort::Config,
            _ if analysis.session().session.excludes(path) => return None,
            _ if ["changelog", "changes", "history"].contains(&&*path.stem().to_lowercase())
                && clients::role_by_name(path).is_none() =>
            {
                Sort::History
            }
            Some("json" | "jsonc" | "toml") => Sort::Settings,
            Some(ending) if SCRIPTS.contains(&ending) => Sort::Script,
            Some("mdx" | "txt") => Sort::Markdown,
            _ if clients::is_markdown(path) => Sort::Markdown,
            _ => return None,
        };
        Some(Text { file, sort })
    }

    /// The frontmatter, or all of a file of settings. It is empty if that does not parse.
    pub(super) fn data(&self) -> Node {
        let document = &self.file.doc;
        match (self.sort, self.file.real.extension()) {
            (Sort::Settings | Sort::Config, Some("toml")) => document.toml().unwrap_or_default(),
            (Sort::Settings, _) => document.json_with(Lenience::CommentsAndCommas).unwrap_or_default(),
            _ => {
                let mut readings = clients::ALL.iter().map(|client| client.keys_of(&self.file));
                readings.find(|keys| keys.is_map()).unwrap_or(document.keys(&STRICT)).clone()
            }
        }
    }
}

/// Those in which the search finds something, and those that are wanted in any case.
pub(super) fn all(analysis: &Analysis, search: &Search, is_wanted: impl Fn(&RelPath) -> bool + Sync) -> Vec<Text> {
    let mut paths: BTreeSet<RelPath> = known(analysis).cloned().collect();
    for (folder, listing) in analysis.files.walk() {
        let has_tools = std::cell::LazyCell::new(|| holds_tools(analysis, folder));
        let files = listing.entries().filter(|(_, kind)| *kind == EntryKind::File).map(|(name, _)| folder.join(name));
        paths.extend(files.filter(|path| may_be_text(path, || *has_tools)));
    }
    let (files, paths) = (&analysis.files, Vec::from_iter(paths));
    let found = map_all(&paths, |real| {
        (is_wanted(real) || files.text_passes(real, |text| search.finds(text))).then(|| files.reader().open(real))?
    });
    let own = found.into_iter().flatten().filter(|file| !files.is_in_other_checkout(&file.real));
    own.filter_map(|file| Text::new(analysis, file)).collect()
}

/// The real paths of the configuration and of all that a client looks at, wherever that lies.
fn known(analysis: &Analysis) -> impl Iterator<Item = &RelPath> {
    let units = analysis.observed().flat_map(Inventory::slots).map(|slot| &slot.unit);
    let files = units.flat_map(|unit| unit.file.iter().chain(unit.candidates.iter().flat_map(Artifact::files)));
    // What is imported may be any project's JSON or code.
    let files = files.filter(|file| clients::is_markdown(&file.path) || is_settings(&file.path) || is_text(&file.path));
    files.chain(analysis.config.files()).map(|file| &file.real)
}

fn is_text(path: &RelPath) -> bool {
    path.extension() == Some("txt")
}

fn is_settings(path: &RelPath) -> bool {
    path.name() == "hooks.json" || path.segments().any(clients::is_own_name)
}

fn may_be_text(path: &RelPath, has_tools: impl Fn() -> bool) -> bool {
    match path.extension() {
        Some("md" | "mdc" | "mdx") => true,
        Some("json" | "jsonc" | "toml") => {
            !path.stem().ends_with("-lock") && (is_settings(&RelPath::new(path.name())) || has_tools())
        }
        ending => ending.is_some_and(|ending| SCRIPTS.contains(&ending)) && has_tools(),
    }
}

/// Whether a real folder lies in a client's own or in a skill's.
fn holds_tools(analysis: &Analysis, folder: &RelPath) -> bool {
    let mut above = folder.lineage().map(RelPath::new).filter(|it| !analysis.layout.root.is_within(it));
    above.any(|it| is_clients_folder(it.name()) || analysis.files.folder(&it).holds(SKILL_FILE))
}

fn is_clients_folder(name: &str) -> bool {
    name.starts_with('.') && clients::is_own_name(name)
}

/// The folder for which a file speaks: the one above the client's folder in which it lies, or else its own.
pub(super) fn scope_of(path: &RelPath) -> RelPath {
    let mut steps = path.lineage().map(RelPath::new);
    steps.find(|step| is_clients_folder(step.name())).unwrap_or_else(|| path.clone()).parent()
}
