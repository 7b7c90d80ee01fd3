//! A first area map, from what a repository already says about its parts.

mod codeowners;
mod members;
mod terms;

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::analysis::Analysis;
use crate::config::areas::UNCLASSIFIED;
use crate::text::escape;

/// Folders that serve every team.
const TOOLING: [&str; 14] = [
    "bin",
    "build",
    "ci",
    "config",
    "configs",
    "doc",
    "docs",
    "documentation",
    "hack",
    "infra",
    "script",
    "scripts",
    "tooling",
    "tools",
];
const LINE_WIDTH: usize = 110;

pub(crate) struct Draft {
    /// What it was drawn from.
    pub(crate) origin: String,
    pub(crate) areas: Vec<Area>,
}

#[derive(Default)]
pub(crate) struct Area {
    name: String,
    owner: String,
    /// Claims, from the project root.
    paths: Vec<String>,
    terms: BTreeSet<String>,
}

impl Draft {
    pub(crate) fn new(analysis: &Analysis) -> Draft {
        let mut draft = codeowners::draft(analysis).unwrap_or_else(|| members::draft(analysis));
        draft.make_names_unique();
        terms::propose(analysis, &mut draft.areas);
        draft
    }

    pub(crate) fn toml(&self) -> String {
        let mut out = format!(
            "# The parts of this repository, drafted from {}.\n\
             # A term is a word that belongs to one area alone. In the text that every session starts with, it is a leak.\n\n\
             [exposure]\n# start_budget = 6000  # fail when a session starts with more tokens than this\n",
            self.origin
        );
        for area in &self.areas {
            _ = writeln!(out, "\n[[exposure.areas]]\nname = \"{}\"", area.name);
            if !area.owner.is_empty() {
                _ = writeln!(out, "owner = {}", escape::toml(&area.owner));
            }
            _ = writeln!(out, "paths = {}\nterms = {}", list(&area.paths), list(&area.terms));
            if area.is_tooling() {
                out += "shared = true\n";
            }
        }
        out
    }

    /// Namesakes take their whole path, and failing that a number.
    fn make_names_unique(&mut self) {
        let plain: Vec<String> = self.areas.iter().map(|area| kebab(&area.name)).collect();
        let mut taken = BTreeSet::from([UNCLASSIFIED.to_owned(), String::new()]);
        for (area, name) in self.areas.iter_mut().zip(&plain) {
            let is_shared = plain.iter().filter(|other| *other == name).count() > 1;
            let base = if is_shared || name.is_empty() { kebab(&area.paths[0]) } else { name.clone() };
            let numbered = (2..=plain.len() + 2)
                .map(|number| format!("{}-{number}", if base.is_empty() { "area" } else { &base }));
            area.name =
                std::iter::once(base.clone()).chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or(base);
        }
    }
}

impl Area {
    fn is_tooling(&self) -> bool {
        let mut firsts =
            self.paths.iter().filter(|path| !path.starts_with('!')).filter_map(|path| path.split('/').next());
        firsts.all(|first| first.starts_with('.') || TOOLING.contains(&first))
    }
}

fn kebab(name: &str) -> String {
    let words = name.split(|char: char| !char.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

fn list<'a>(items: impl IntoIterator<Item = &'a String>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| escape::toml(item)).collect();
    let line = format!("[{}]", items.join(", "));
    if line.len() <= LINE_WIDTH { line } else { format!("[\n  {},\n]", items.join(",\n  ")) }
}

/// Whether a folder's path can be written as a claim on it.
fn is_claimable(path: &str) -> bool {
    !path.trim().is_empty() && !path.starts_with('!') && !path.contains(['*', '\\'])
}
