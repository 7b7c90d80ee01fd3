//! A first area map, from what a repository already says about its parts.

mod codeowners;
mod members;
mod patterns;
mod sources;
mod teams;
mod terms;
mod workspaces;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use codeowners::Codeowners;
use sources::Sources;
use workspaces::Workspaces;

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
    /// What it could not be drawn from, and why.
    pub(crate) warnings: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Area {
    name: String,
    owner: String,
    /// Claims, from the project root.
    paths: Vec<String>,
    /// Only proposals: a name in shared text is seldom a leak.
    terms: BTreeSet<String>,
    /// It only keeps folders out of other areas, so it has no words of its own.
    is_gap: bool,
}

impl Draft {
    pub(crate) fn new(analysis: &Analysis) -> Draft {
        let (root, mut sources) = (&analysis.layout.root, Sources::new(analysis));
        let codeowners = Codeowners::find(&mut sources, root);
        let mut draft = members::draft(analysis, &Workspaces::read(&mut sources, root));
        if let Some(codeowners) = codeowners {
            draft = teams::draft(analysis, &codeowners, draft);
        }
        draft.warnings = sources.warnings;
        draft.make_names_unique();
        terms::propose(analysis, &mut draft.areas);
        draft
    }

    pub(crate) fn toml(&self) -> String {
        let mut out = format!(
            "# The parts of this repository, drafted from {}.\n\
             # A term is a word that belongs to one area alone. In the text that every session starts with, it is a leak.\n\
             # Add only words that other teams never need. The candidates are just the names of folders and packages.\n\n\
             [exposure]\n# start_budget = 6000  # fail when a session starts with more tokens than this\n",
            self.origin
        );
        for area in &self.areas {
            _ = writeln!(out, "\n[[exposure.areas]]\nname = \"{}\"", area.name);
            if !area.owner.is_empty() {
                _ = writeln!(out, "owner = {}", escape::toml(&area.owner));
            }
            _ = writeln!(out, "paths = {}\nterms = []", list(&area.paths));
            if !area.terms.is_empty() {
                _ = writeln!(out, "# Candidates: {}", list(&area.terms).replace('\n', "\n# "));
            }
            if area.is_tooling() {
                out += "shared = true\n";
            }
        }
        out
    }

    fn of(origin: &str, areas: Vec<Area>) -> Draft {
        Draft { origin: origin.to_owned(), areas, warnings: Vec::new() }
    }

    /// Namesakes take their whole path, and failing that a number.
    fn make_names_unique(&mut self) {
        let mut uses: BTreeMap<String, usize> = BTreeMap::new();
        for area in &mut self.areas {
            area.name = kebab(&area.name);
            *uses.entry(area.name.clone()).or_default() += 1;
        }
        let mut taken = BTreeSet::from([UNCLASSIFIED.to_owned(), String::new()]);
        let mut last_numbers: BTreeMap<String, usize> = BTreeMap::new();
        for area in &mut self.areas {
            if uses[&area.name] > 1 || area.name.is_empty() {
                area.name = kebab(&area.paths[0]);
            }
            let base = if area.name.is_empty() { "area".to_owned() } else { area.name.clone() };
            let number = last_numbers.entry(base.clone()).or_insert(1);
            while !taken.insert(area.name.clone()) {
                *number += 1;
                area.name = format!("{base}-{number}");
            }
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
