//! The names that only one part answers to: its own, those of its files, and those of its languages.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::parts::{Folders, Parts, has_manifest, is_shelf, sources};
use super::words::{key, lists};
use crate::text::RelPath;

/// Extensions, and the words that mean work on such files. `Go` is a language only with its capital.
const LANGUAGES: [(&str, &str); 16] = [
    ("tsx jsx vue svelte", "frontend tailwind"),
    ("tsx jsx", "react jsx tsx zustand"),
    ("vue", "vue"),
    ("svelte", "svelte sveltekit"),
    ("go", "Go golang"),
    ("rs", "rust cargo clippy"),
    ("py", "python pytest ruff mypy"),
    ("swift", "swift swiftui"),
    ("kt", "kotlin"),
    ("java", "java"),
    ("rb", "ruby rails"),
    ("dart", "dart flutter"),
    ("cs", "dotnet"),
    ("php", "php"),
    ("proto", "protobuf protobufs"),
    ("tf", "terraform"),
];
const LEAST_FILES_OF_A_LANGUAGE: usize = 10;
/// Shorter names are the same by chance.
const SHORTEST_STEM: usize = 8;

/// `None` where a name has several owners, or one that is no part.
type Owners = FxHashMap<String, Option<RelPath>>;
/// How many files each part, or none, has of an extension.
type Counts<'a> = BTreeMap<(&'a str, Option<&'a RelPath>), usize>;

#[derive(Default)]
pub(super) struct Names {
    parts: Owners,
    stems: Owners,
    languages: FxHashMap<&'static str, RelPath>,
    /// The parts at the top that have a manifest.
    projects: Vec<RelPath>,
}

impl Names {
    pub(super) fn new(parts: &Parts, folders: &Folders) -> Names {
        let mut names = Names::default();
        let mut counts = Counts::new();
        for (path, listing) in folders.iter().filter(|(path, _)| !parts.is_aside(path)) {
            let part = parts.of(path);
            if part == Some(path) {
                names.add_part(path, parts.root(), has_manifest(listing));
            }
            for (stem, extension) in sources(listing) {
                *counts.entry((extension, part)).or_default() += 1;
                let stem = stem.split('.').next().unwrap_or(stem);
                if stem.len() >= SHORTEST_STEM {
                    claim(&mut names.stems, stem, part);
                }
            }
        }
        for (extensions, words) in LANGUAGES {
            if let Some(part) = sole_user(&counts, extensions) {
                names.languages.extend(words.split(' ').map(|word| (word, part.clone())));
            }
        }
        names
    }

    fn add_part(&mut self, part: &RelPath, root: &RelPath, is_member: bool) {
        claim(&mut self.parts, part.name(), Some(part));
        if part.below(root) == Some("server") {
            self.parts.entry(key("backend")).or_insert_with(|| Some(part.clone()));
        }
        match part.below(root).and_then(|rest| rest.split_once('/')) {
            // Alone in its top folder, it goes by that name too.
            Some((top, _)) if !is_shelf(top) && top != "src" => claim(&mut self.parts, top, Some(part)),
            None if is_member => self.projects.push(part.clone()),
            _ => {}
        }
    }

    pub(super) fn part(&self, name: &str) -> Option<&RelPath> {
        self.parts.get(&key(name))?.as_ref()
    }

    /// The part with the file that a class or function of this name would be in.
    pub(super) fn definer(&self, identifier: &str) -> Option<&RelPath> {
        self.stems.get(&key(identifier))?.as_ref()
    }

    pub(super) fn speaker(&self, language: &str) -> Option<&RelPath> {
        self.languages.get(language).or_else(|| self.languages.get(&*language.to_ascii_lowercase()))
    }

    pub(super) fn is_project(&self, part: &RelPath) -> bool {
        self.projects.contains(part)
    }
}

fn claim(owners: &mut Owners, name: &str, part: Option<&RelPath>) {
    let owner = owners.entry(key(name)).or_insert_with(|| part.cloned());
    owner.take_if(|owner| Some(&*owner) != part);
}

/// The part that has all files with these extensions, but for strays.
fn sole_user<'a>(counts: &Counts<'a>, extensions: &str) -> Option<&'a RelPath> {
    let mut by_part: BTreeMap<Option<&RelPath>, usize> = BTreeMap::new();
    for ((_, part), count) in counts.iter().filter(|((extension, _), _)| lists(extensions, extension)) {
        *by_part.entry(*part).or_default() += count;
    }
    let least = (by_part.values().sum::<usize>() * 97).div_ceil(100).max(LEAST_FILES_OF_A_LANGUAGE);
    by_part.into_iter().find(|(_, count)| *count >= least)?.0
}

#[cfg(test)]
mod tests {
    use super::super::fixture::Repository;

    #[test]
    fn a_name_with_two_owners_has_none() {
        let repository = Repository::of(&[
            "web/#.tsx",
            "web/price-tag.tsx",
            "web/rate_limit.ts",
            "server/#.go",
            "server/rate_limit.go",
            "worker/#.go",
        ]);
        let names = repository.locator().names;
        assert_eq!([names.definer("PriceTag"), names.speaker("React")], [names.part("Web"); 2]);
        assert!(names.part("web").is_some());
        assert_eq!([names.definer("RateLimit"), names.speaker("Go")], [None, None]);
    }
}
