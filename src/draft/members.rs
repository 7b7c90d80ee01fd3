//! An area for each member of the workspace, and for each top folder that holds none.

use std::collections::BTreeSet;

use super::workspaces::{Standing, Workspaces};
use super::{Area, Draft, is_claimable};
use crate::analysis::Analysis;
use crate::files::Folder;
use crate::text::RelPath;

const MANIFESTS: [&str; 8] = [
    "package.json",
    "Cargo.toml",
    "pyproject.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "composer.json",
];
/// Each folder in one of these is a part. It needs a manifest only where a workspace has members there.
const SHELVES: [&str; 9] =
    ["apps", "components", "crates", "libs", "modules", "packages", "plugins", "projects", "services"];
/// What is in these belongs to no team of its own.
const SIDE_FOLDERS: [&str; 16] = [
    "assets",
    "dist",
    "e2e",
    "example",
    "examples",
    "fixtures",
    "patches",
    "public",
    "samples",
    "static",
    "templates",
    "test",
    "testdata",
    "tests",
    "third_party",
    "vendor",
];
/// How far down a manifest makes a member where no workspace says so.
const MEMBER_DEPTH: usize = 3;

pub(super) fn draft(analysis: &Analysis, workspaces: &Workspaces) -> Draft {
    let mut folders = workspaces.folders(&analysis.files, &analysis.layout.root);
    folders.retain(|(path, listing, standing)| {
        let is_aside = path.split('/').any(|name| name.starts_with('.') || SIDE_FOLDERS.contains(&name));
        is_claimable(path) && !is_aside && listing.entries().next().is_some() && *standing != Standing::Excluded
    });
    let parts = parts(&folders, workspaces);
    let origin = if parts.is_empty() { "the top folders" } else { "the workspace members and top folders" };
    // Where `src` holds members, what lies beside them there is the main program.
    let is_split = parts.iter().any(|part| part.as_str().starts_with("src/"));
    let is_top = |path: &str| !path.strip_prefix(if is_split { "src/" } else { "" }).unwrap_or(path).contains('/');
    let taken: BTreeSet<&str> = parts.iter().flat_map(RelPath::lineage).collect();
    let tops = folders.iter().map(|(path, ..)| *path);
    let tops = tops.filter(|path| is_top(path) && !is_for_testing(path) && !taken.contains(path)).map(RelPath::new);
    let all: BTreeSet<RelPath> = parts.iter().cloned().chain(tops).collect();
    let areas =
        all.iter().map(|path| Area { name: path.name().to_owned(), paths: vec![path.to_string()], ..Area::default() });
    Draft::of(origin, areas.collect())
}

/// The members, and the folders that look like one and hide none.
fn parts(folders: &[(&str, &Folder, Standing)], workspaces: &Workspaces) -> Vec<RelPath> {
    let members = folders.iter().filter(|(.., standing)| *standing == Standing::Member);
    let groups: BTreeSet<&str> =
        members.flat_map(|(path, ..)| path.match_indices('/').map(|(end, _)| &path[..end])).collect();
    let mut parts: Vec<RelPath> = Vec::new();
    for &(path, listing, standing) in folders {
        let has_manifest = MANIFESTS.iter().any(|name| listing.holds(name));
        let shelf = path.rsplit_once('/').map(|(parent, _)| parent).filter(|parent| SHELVES.contains(parent));
        let is_part = match (standing, shelf) {
            (Standing::Member, _) => true,
            _ if groups.contains(path) => false,
            // With the manifest of another language, it is as much a part as the members beside it.
            (Standing::Fitting, _) => has_manifest,
            (_, Some(shelf)) => has_manifest || !groups.contains(shelf),
            _ if workspaces.lists_members => false,
            _ => has_manifest && !SHELVES.contains(&path) && path.split('/').count() <= MEMBER_DEPTH,
        };
        // The walk gives a folder before those in it, so a member's own members are left to it.
        if is_part && parts.last().is_none_or(|last| !RelPath::new(path).is_within(last)) {
            parts.push(RelPath::new(path));
        }
    }
    parts
}

fn is_for_testing(path: &str) -> bool {
    path.split(['-', '_', '/'])
        .any(|word| matches!(word, "test" | "tests" | "testing" | "bench" | "benches" | "benchmarks"))
}
