//! An area for each team that owns a folder, with claims only where the owner changes.

use std::collections::{BTreeMap, BTreeSet};

use super::codeowners::{Codeowners, Rule};
use super::{Area, Draft, is_claimable};
use crate::analysis::Analysis;
use crate::files::EntryKind;
use crate::text::RelPath;

const NAMED_PEOPLE: usize = 3;

/// A folder whose owner is not that of its parent.
struct Border {
    /// From the project root.
    path: RelPath,
    /// Empty if it has none, which makes it a gap.
    owner: String,
    /// Of the rule that gave the owner.
    line: usize,
    /// The nearest border above it.
    outer: Option<usize>,
}

/// The owners' areas, and then those of `members` that no one owns.
pub(super) fn draft(analysis: &Analysis, codeowners: &Codeowners, mut members: Draft) -> Draft {
    let folders = codeowners.folders(&analysis.files).into_iter();
    let folders = folders.filter_map(|(path, rule)| Some((path.below(&analysis.layout.root)?, rule)));
    let folders: Vec<_> =
        folders.filter(|(path, _)| is_claimable(path)).map(|(path, rule)| (RelPath::new(path), rule)).collect();
    let borders = borders(&folders);
    let (mut areas, area_of) = claim(&borders);
    if areas.is_empty() {
        return members;
    }
    leave_out_gaps(&borders, &area_of, &subfolder_counts(&folders), &mut areas);
    let mut free = unowned(analysis, &folders);
    areas.iter().flat_map(|area| &area.paths).for_each(|path| _ = free.remove(path.as_str()));
    members.areas.retain(|area| free.contains(area.paths[0].as_str()));
    if members.areas.is_empty() {
        return Draft::of(codeowners.place, areas);
    }
    areas.append(&mut members.areas);
    Draft::of(&format!("{} and {}", codeowners.place, members.origin), areas)
}

/// The folders that have no owner, and that hold some file without one.
fn unowned<'a>(analysis: &Analysis, folders: &'a [(RelPath, Option<&Rule>)]) -> BTreeSet<&'a str> {
    let ownerless = folders.iter().filter(|(_, rule)| rule.is_none_or(|rule| rule.owners.is_empty()));
    let ownerless: Vec<&RelPath> = ownerless.map(|(path, _)| path).collect();
    let has_files = |path: &RelPath| {
        let listing = analysis.files.folder(&analysis.layout.root.join(path.as_str()));
        listing.entries().any(|(_, kind)| kind != EntryKind::Folder)
    };
    let filled: BTreeSet<&str> = ownerless.iter().filter(|path| has_files(path)).flat_map(|it| it.lineage()).collect();
    ownerless.into_iter().map(RelPath::as_str).filter(|path| filled.contains(path)).collect()
}

/// `folders` has each before those in it.
fn borders(folders: &[(RelPath, Option<&Rule>)]) -> Vec<Border> {
    let mut borders: Vec<Border> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut spellings: BTreeMap<BTreeSet<String>, String> = BTreeMap::new();
    for (path, rule) in folders {
        while open.pop_if(|index| !path.is_within(&borders[*index].path)).is_some() {}
        let outer = open.last().copied();
        let owner = rule.map(owner).unwrap_or_default();
        // The same people are one owner, in whatever order and letter case.
        let owner = spellings.entry(owner.split(' ').map(str::to_lowercase).collect()).or_insert(owner).clone();
        if owner != outer.map_or("", |index| &borders[index].owner) {
            open.push(borders.len());
            borders.push(Border { path: path.clone(), owner, line: rule.map_or(0, |rule| rule.line), outer });
        }
    }
    borders
}

/// The first team, or else all the people.
fn owner(rule: &Rule) -> String {
    rule.owners.iter().find(|owner| is_team(owner)).cloned().unwrap_or_else(|| rule.owners.join(" "))
}

fn is_team(owner: &str) -> bool {
    owner.starts_with('@') && owner.contains('/')
}

/// An area for each team or list of people, in the order of their rules, and the area of each border that has an owner.
fn claim(borders: &[Border]) -> (Vec<Area>, BTreeMap<usize, usize>) {
    let mut owned: Vec<usize> = (0..borders.len()).filter(|index| !borders[*index].is_gap()).collect();
    owned.sort_by_key(|index| borders[*index].line);
    let (mut areas, mut area_of, mut known) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
    for index in owned {
        let border = &borders[index];
        let area = *known.entry(&border.owner).or_insert_with(|| {
            areas.push(Area { owner: border.owner.clone(), ..Area::default() });
            areas.len() - 1
        });
        areas[area].paths.push(border.path.to_string());
        area_of.insert(index, area);
    }
    for area in &mut areas {
        area.name = name(area);
    }
    (areas, area_of)
}

/// That of its team. People have none, so that of the claim that holds all their others, or else the first few handles.
fn name(area: &Area) -> String {
    let last_name = |text: &str| text.rsplit('/').next().unwrap_or_default().to_owned();
    if is_team(&area.owner) {
        return last_name(&area.owner).trim_start_matches("team-").trim_end_matches("-team").to_owned();
    }
    let top = RelPath::new(area.paths.iter().min().map_or("", String::as_str));
    if area.paths.iter().all(|path| RelPath::new(path).is_within(&top)) {
        return last_name(top.as_str());
    }
    let handles = area.owner.split(' ').filter_map(|owner| owner.trim_start_matches('@').split('@').next());
    handles.take(NAMED_PEOPLE).collect::<Vec<_>>().join("-")
}

/// A gap is an exception in each area that would get it otherwise. But an exception also cancels its area's claims
/// further down, so a gap with such a claim in it goes to an area without an owner.
fn leave_out_gaps(
    borders: &[Border],
    area_of: &BTreeMap<usize, usize>,
    subfolders: &BTreeMap<&str, usize>,
    areas: &mut Vec<Area>,
) {
    let interrupting = interrupting_gaps(borders);
    let mut by_parent: BTreeMap<&str, Vec<&Border>> = BTreeMap::new();
    for (_, gap) in borders.iter().enumerate().filter(|(index, it)| it.is_gap() && !interrupting.contains(index)) {
        by_parent.entry(gap.path.split().0).or_default().push(gap);
    }
    for (parent, gaps) in by_parent {
        let exceptions = if gaps.len() > 1 && subfolders[parent] == gaps.len() {
            vec![format!("!{parent}/*")]
        } else {
            gaps.iter().map(|gap| format!("!{}", gap.path)).collect()
        };
        // The next gap above deals with the areas above it.
        let covering: BTreeSet<&usize> = above(borders, gaps[0]).map_while(|outer| area_of.get(&outer)).collect();
        for area in covering {
            areas[*area].paths.extend_from_slice(&exceptions);
        }
    }
    if !interrupting.is_empty() {
        let paths = interrupting.iter().map(|gap| borders[*gap].path.to_string()).collect();
        areas.push(Area { name: "unowned".to_owned(), paths, is_gap: true, ..Area::default() });
    }
}

/// The gaps that have one owner both above and below them.
fn interrupting_gaps(borders: &[Border]) -> BTreeSet<usize> {
    let mut interrupting = BTreeSet::new();
    for border in borders.iter().filter(|border| !border.is_gap()) {
        let outers: Vec<usize> = above(borders, border).collect();
        let between = outers.iter().rposition(|outer| borders[*outer].owner == border.owner).unwrap_or(0);
        interrupting.extend(outers[..between].iter().filter(|outer| borders[**outer].is_gap()));
    }
    interrupting
}

fn subfolder_counts<'a>(folders: &'a [(RelPath, Option<&Rule>)]) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    for (path, _) in folders {
        *counts.entry(path.split().0).or_default() += 1;
    }
    counts
}

/// The nearest first.
fn above(borders: &[Border], border: &Border) -> impl Iterator<Item = usize> {
    std::iter::successors(border.outer, |outer| borders[*outer].outer)
}

impl Border {
    fn is_gap(&self) -> bool {
        self.owner.is_empty()
    }
}
