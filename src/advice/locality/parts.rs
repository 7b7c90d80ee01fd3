//! Divides a repository into the folders that a text can belong to, by the names of its files alone.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::words::{key, lists, words};
use crate::files::{EntryKind, Folder};
use crate::text::RelPath;

const MANIFESTS: &str = "package.json Cargo.toml pyproject.toml setup.py go.mod pom.xml build.gradle build.gradle.kts \
    composer.json Gemfile mix.exs pubspec.yaml Package.swift";
const SOURCES: &str = "ts tsx js jsx mjs py go rs java kt swift cs rb php c cc cpp h ex dart vue svelte scala sql \
    proto tf";
/// These only hold parts.
const SHELVES: &str = "apps cmd crates libs modules packages plugins projects services";
/// These serve all parts.
const SUPPORT: &str = "benchmarks bin build config configs deploy dist doc docs e2e example examples fixtures \
    hack public samples script scripts spec static templates testdata testing third_party vendor";
/// Text about a library is for its callers, who are elsewhere.
const LIBRARIES: &str = "common constants helpers lib logger packages/ui shared types util utils";
/// The one part that has no source files, and the folders that count in it. Its templates are for everyone.
const AUTOMATION: &str = ".github";
const AUTOMATED: &str = "actions workflows";
const MEMBER_DEPTH: usize = 3;
const LEAST_SOURCES: usize = 5;

pub(super) type Folders = [(RelPath, Arc<Folder>)];

/// No part lies in another.
pub(super) struct Parts {
    root: RelPath,
    folders: FxHashSet<RelPath>,
}

#[derive(Clone, Copy, Default)]
struct Size {
    sources: usize,
    /// Those of them that lie with or below a manifest.
    in_members: usize,
}

impl Parts {
    /// `folders` are those at or below `root`, in the order of the walk.
    pub(super) fn new(root: &RelPath, folders: &Folders) -> Parts {
        let sizes = measure(root, folders);
        let total = sizes.get(root.as_str()).map_or(0, |size| size.sources);
        let mut parts = Parts { root: root.clone(), folders: FxHashSet::default() };
        let mut settled: Option<&RelPath> = None;
        for (path, listing) in folders.iter().filter(|(path, _)| path != root) {
            if settled.is_some_and(|settled| path.is_within(settled)) {
                continue;
            }
            let size = sizes.get(path.as_str()).copied().unwrap_or_default();
            let is_member = has_manifest(listing);
            // Beside other parts too, `src` is the main program, which most sessions read.
            let is_main = path.below(root) == Some("src");
            if size.sources > 0 && (is_main || is_group(path.name(), is_member, size, total)) {
                continue;
            }
            settled = Some(path);
            let is_library =
                LIBRARIES.split(' ').any(|it| path.ends_with(it)) && !(is_member && path.parent() == *root);
            if (size.sources >= LEAST_SOURCES && !is_library) || path.below(root) == Some(AUTOMATION) {
                parts.folders.insert(path.clone());
            }
        }
        parts
    }

    pub(super) fn root(&self) -> &RelPath {
        &self.root
    }

    /// The part that is this path or holds it.
    pub(super) fn of(&self, path: &RelPath) -> Option<&RelPath> {
        let part = path.lineage().find_map(|folder| self.folders.get(folder))?;
        let inner = path.below(part)?.split('/').next()?;
        (part.name() != AUTOMATION || lists(AUTOMATED, inner)).then_some(part)
    }

    /// Whether the path is in a hidden folder, or among the tests, scripts and the like of the whole repository.
    pub(super) fn is_aside(&self, path: &RelPath) -> bool {
        is_aside(&self.root, path)
    }
}

/// Whether its parts are the folders inside it. So they are when it is nearly everything: a gate would save nothing.
fn is_group(name: &str, is_member: bool, size: Size, total: usize) -> bool {
    let holds_members = !is_member && size.in_members * 3 >= size.sources * 2;
    let most_percent = if is_member { 93 } else { 75 };
    is_shelf(name) || holds_members || size.sources * 100 >= total * most_percent
}

/// The size of each folder with all that is below it. Support folders at the top have none.
fn measure<'a>(root: &RelPath, folders: &'a Folders) -> FxHashMap<&'a str, Size> {
    let mut sizes: FxHashMap<&str, Size> = FxHashMap::default();
    let deepest = root.segments().count() + MEMBER_DEPTH;
    for (path, listing) in folders.iter().rev().filter(|(path, _)| !is_aside(root, path)) {
        let mut size = sizes.get(path.as_str()).copied().unwrap_or_default();
        size.sources += sources(listing).count();
        if path.segments().count() <= deepest && has_manifest(listing) {
            size.in_members = size.sources;
        }
        // A support folder further down adds to the part around it, but is none itself.
        sizes.insert(path.as_str(), if path != root && is_support(path.name()) { Size::default() } else { size });
        if path != root {
            let parent = sizes.entry(path.split().0).or_default();
            parent.sources += size.sources;
            parent.in_members += size.in_members;
        }
    }
    sizes
}

fn is_aside(root: &RelPath, path: &RelPath) -> bool {
    path.below(root).and_then(|rest| rest.split('/').next()).is_some_and(|top| top == "tools" || is_support(top))
}

fn is_support(name: &str) -> bool {
    name.starts_with('.') || lists(SUPPORT, name) || words(name).any(|word| lists("test tests", &key(word)))
}

pub(super) fn is_shelf(name: &str) -> bool {
    lists(SHELVES, name)
}

pub(super) fn has_manifest(listing: &Folder) -> bool {
    MANIFESTS.split(' ').any(|name| listing.holds(name)) || listing.entries().any(|(name, _)| name.ends_with(".csproj"))
}

/// The stem and the extension of each source file.
pub(super) fn sources(listing: &Folder) -> impl Iterator<Item = (&str, &str)> {
    let files = listing.entries().filter(|(_, kind)| *kind == EntryKind::File);
    files.filter_map(|(name, _)| name.rsplit_once('.')).filter(|(_, extension)| lists(SOURCES, extension))
}

#[cfg(test)]
mod tests {
    use super::super::fixture::Repository;
    use super::*;

    fn part_of(repository: &Repository, path: &str) -> Option<String> {
        Parts::new(&RelPath::default(), repository.files.walk()).of(&RelPath::new(path)).map(RelPath::to_string)
    }

    #[test]
    fn a_part_is_a_member_or_a_top_folder() {
        let repository = Repository::of(&["clients/ios/Package.swift", "clients/ios/#.swift", "server/db/#.go"]);
        assert_eq!(part_of(&repository, "clients/ios/a").as_deref(), Some("clients/ios"));
        assert_eq!(part_of(&repository, "server/db").as_deref(), Some("server"));
    }

    #[test]
    fn nearly_everything_is_no_part() {
        let repository = Repository::of(&["shop/cart/#.py", "shop/mail/#.py", "tests/#.py"]);
        assert_eq!(part_of(&repository, "shop"), None);
        assert_eq!(part_of(&repository, "shop/cart").as_deref(), Some("shop/cart"));
    }

    #[test]
    fn workflows_are_a_part_but_templates_are_not() {
        let repository = Repository::of(&[".github/workflows/a.yml", ".github/ISSUE_TEMPLATE/b.yml"]);
        assert_eq!(part_of(&repository, ".github/workflows/a.yml").as_deref(), Some(".github"));
        assert_eq!(part_of(&repository, ".github/ISSUE_TEMPLATE/b.yml"), None);
    }

    #[test]
    fn what_serves_everyone_is_no_part() {
        let repository = Repository::of(&["src/utils/#.ts", "src/tests/#.ts", "scripts/#.ts", "src/cart/#.ts"]);
        assert_eq!(["src/utils", "src/tests", "scripts"].map(|path| part_of(&repository, path)), [None, None, None]);
    }
}
