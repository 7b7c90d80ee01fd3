//! An area for each member of the workspace, and for each top folder that holds none.

use std::collections::BTreeSet;

use super::{Area, Draft, is_claimable};
use crate::analysis::Analysis;
use crate::files::Folder;
use crate::syntax::{Node, yaml};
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
/// Each folder in one of these is a part, with or without a manifest.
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

pub(super) fn draft(analysis: &Analysis) -> Draft {
    let patterns = workspace_patterns(analysis);
    let folders = analysis
        .files
        .walk()
        .iter()
        .filter_map(|(path, listing)| Some((path.below(&analysis.layout.root)?, &**listing)));
    let is_part = |path: &str| {
        is_claimable(path) && !path.split('/').any(|name| name.starts_with('.') || SIDE_FOLDERS.contains(&name))
    };
    let folders: Vec<(&str, &Folder)> =
        folders.filter(|(path, listing)| is_part(path) && listing.entries().next().is_some()).collect();

    let mut parts: Vec<RelPath> = Vec::new();
    // The walk gives a folder before those in it, so a member's own members are left to it.
    for (path, listing) in &folders {
        if is_member(path, listing, &patterns) && parts.last().is_none_or(|last| !RelPath::new(path).is_within(last)) {
            parts.push(RelPath::new(path));
        }
    }
    let origin = if parts.is_empty() { "the top folders" } else { "the workspace members and top folders" };
    // Where `src` holds members, what lies beside them there is the main program.
    let is_split = parts.iter().any(|part| part.as_str().starts_with("src/"));
    let is_top = |path: &str| !path.strip_prefix(if is_split { "src/" } else { "" }).unwrap_or(path).contains('/');
    let tops =
        folders.iter().filter(|(path, _)| is_top(path) && !is_for_testing(path)).map(|(path, _)| RelPath::new(path));
    let tops: Vec<RelPath> = tops.filter(|top| !parts.iter().any(|part| part.is_within(top))).collect();
    let all: BTreeSet<RelPath> = parts.into_iter().chain(tops).collect();
    let areas =
        all.iter().map(|path| Area { name: path.name().to_owned(), paths: vec![path.to_string()], ..Area::default() });
    Draft { origin: origin.into(), areas: areas.collect() }
}

fn is_for_testing(path: &str) -> bool {
    path.split(['-', '_', '/'])
        .any(|word| matches!(word, "test" | "tests" | "testing" | "bench" | "benches" | "benchmarks"))
}

fn is_member(path: &str, listing: &Folder, patterns: &[String]) -> bool {
    let has_manifest = MANIFESTS.iter().any(|name| listing.holds(name));
    let is_shelved = path.split_once('/').is_some_and(|(shelf, rest)| SHELVES.contains(&shelf) && !rest.contains('/'));
    if patterns.is_empty() {
        return is_shelved || (has_manifest && !SHELVES.contains(&path) && path.split('/').count() <= MEMBER_DEPTH);
    }
    let fitting = patterns.iter().rfind(|pattern| fast_glob::glob_match(pattern.trim_start_matches('!'), path));
    fitting.map_or(is_shelved, |pattern| !pattern.starts_with('!') && (has_manifest || !pattern.contains("**")))
}

/// The members that npm, pnpm, Cargo, uv and Go are told of.
fn workspace_patterns(analysis: &Analysis) -> Vec<String> {
    let open = |name: &str| analysis.files.reader().open(&analysis.layout.root.join(name));
    let strings = |root: Option<Node>, keys: &[&str]| {
        let list = root.as_ref().and_then(|root| keys.iter().try_fold(root, |node, key| node.get(key)));
        list.map_or(&[][..], Node::items).iter().filter_map(Node::as_str).map(str::to_owned).collect::<Vec<_>>()
    };
    let npm = open("package.json").and_then(|file| file.doc.json().ok());
    let toml = |name| open(name).and_then(|file| file.doc.toml().ok());
    let go = open("go.work")
        .map(|file| file.text().split_whitespace().filter(|word| word.starts_with("./")).map(str::to_owned).collect());
    let patterns = [
        strings(npm.clone(), &["workspaces"]),
        strings(npm, &["workspaces", "packages"]),
        strings(open("pnpm-workspace.yaml").and_then(|file| Some(yaml::parse(file.text()).ok()?.root)), &["packages"]),
        strings(toml("Cargo.toml"), &["workspace", "members"]),
        strings(toml("pyproject.toml"), &["tool", "uv", "workspace", "members"]),
        go.unwrap_or_default(),
    ];
    patterns.concat().iter().map(|pattern| pattern.replacen("./", "", 1).trim_end_matches('/').to_owned()).collect()
}
