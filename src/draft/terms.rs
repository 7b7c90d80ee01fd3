//! Proposes terms from each area's own names. A word that others use too would make every session a leak.

use std::collections::{BTreeMap, BTreeSet};

use super::Area;
use crate::analysis::Analysis;
use crate::text::RelPath;

/// Names that parts of any repository have, and that prose uses without meaning them.
const COMMON: &str = "\
    admin agent agents analytics api app apps assets auth backend base bench benches benchmark benchmarks browser \
    build cache client clients cloud code command commands common components config configs console content contrib \
    core dashboard data database demo deploy deployment deployments design desktop dev docker docs documentation \
    editor email emails engine env experiments extension extensions external framework frontend github guides \
    helpers hooks hosting images infra integration integrations internal lib library libs locales logger logging \
    main media metrics migrations mobile model models modules monitoring node notes package packages plans platform \
    playground plugin plugins prompts proposals python react references release reports research resources rules \
    runtime rust schema schemas script scripts sdk server service services shared site skills source spec specs src \
    storage styles support tasks testing theme tooling tools tracing type types typescript util utilities utils web \
    website worker workers workflows";
/// A plain word is no term if files of this many other areas are named after it.
const TOO_WIDE: usize = 2;

pub(super) fn propose(analysis: &Analysis, areas: &mut [Area]) {
    let root = &analysis.layout.root;
    let project =
        [package_name(analysis, root), analysis.files.absolute(root).rsplit('/').next().map(str::to_lowercase)];
    let mut users: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
    for (index, area) in areas.iter().enumerate().filter(|(_, area)| !area.is_gap) {
        for folder in area.paths.iter().filter(|path| !path.starts_with('!')).map(|path| root.join(path)) {
            for name in [Some(folder.name().to_lowercase()), package_name(analysis, &folder)].into_iter().flatten() {
                users.entry(name).or_default().insert(index);
            }
        }
    }
    users.retain(|name, areas| {
        let is_common = COMMON.split(' ').any(|word| Some(word) == name.rsplit('/').next())
            || name.starts_with('.')
            || name.chars().count() < 4;
        let names_project = project.iter().flatten().any(|project| {
            project.split(|char: char| !char.is_alphanumeric()).any(|word| word == name) || project == name
        });
        areas.len() == 1 && !is_common && !names_project
    });
    let spread = spread(analysis, areas, &users);
    for (name, owners) in &users {
        let is_plain = name.chars().all(char::is_alphabetic);
        let others = spread.get(name.as_str()).map_or(0, |found| found.difference(owners).count());
        if (!is_plain || others < TOO_WIDE)
            && let Some(&index) = owners.first()
        {
            areas[index].terms.insert(name.clone());
        }
    }
}

/// For each candidate, the areas in which a file or folder has it as a word of its name.
fn spread<'a>(
    analysis: &Analysis,
    areas: &[Area],
    candidates: &'a BTreeMap<String, BTreeSet<usize>>,
) -> BTreeMap<&'a str, BTreeSet<usize>> {
    let claims = areas
        .iter()
        .enumerate()
        .flat_map(|(index, area)| area.paths.iter().map(move |path| (analysis.layout.root.join(path), index)));
    let claims: BTreeMap<RelPath, usize> = claims.collect();
    let mut spread: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for (path, listing) in analysis.files.walk() {
        let Some(area) = path.lineage().rev().find_map(|folder| claims.get(folder)) else { continue };
        for (name, _) in listing.entries() {
            for word in name.to_lowercase().split(|char: char| !char.is_alphanumeric()) {
                if let Some((candidate, _)) = candidates.get_key_value(word) {
                    spread.entry(candidate).or_default().insert(*area);
                }
            }
        }
    }
    spread
}

fn package_name(analysis: &Analysis, folder: &RelPath) -> Option<String> {
    let open = |name: &str| analysis.files.reader().open(&folder.join(name));
    let in_toml =
        |file: &str, table: &str| Some(open(file)?.doc.toml().ok()?.get(table)?.get_str("name")?.to_lowercase());
    let npm = open("package.json").and_then(|file| Some(file.doc.json().ok()?.get_str("name")?.to_lowercase()));
    npm.or_else(|| in_toml("Cargo.toml", "package")).or_else(|| in_toml("pyproject.toml", "project"))
}
