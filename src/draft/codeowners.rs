//! An area for each team that CODEOWNERS gives a folder.

use super::{Area, Draft, is_claimable};
use crate::analysis::Analysis;
use crate::files::{EntryKind, Target};
use crate::text::RelPath;

const PLACES: [&str; 4] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

/// `None` if no such file gives any folder an owner.
pub(super) fn draft(analysis: &Analysis) -> Option<Draft> {
    let bases = [analysis.layout.root.clone(), RelPath::default()];
    bases.iter().flat_map(|base| PLACES.map(|place| (base, place))).find_map(|(base, place)| {
        let file = analysis.files.reader().open(&base.join(place))?;
        let mut owned: Vec<(String, String)> = Vec::new();
        for (pattern, owner) in rules(file.text()) {
            for claim in claims(analysis, base, &pattern) {
                // The last rule wins, also over an earlier one for a folder inside it.
                owned.retain(|(earlier, _)| !RelPath::new(earlier).is_within(&RelPath::new(&claim)));
                owned.push((claim, owner.clone()));
            }
        }
        let areas = group(owned);
        (!areas.is_empty()).then(|| Draft { origin: place.to_owned(), areas })
    })
}

/// Each pattern with its owners. GitLab's section headers give the owners of rules that name none.
fn rules(text: &str) -> Vec<(String, String)> {
    let (mut rules, mut of_section) = (Vec::new(), String::new());
    for line in text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let line = line.replace("\\ ", "\0");
        let words: Vec<&str> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
        let owners = words[1..].iter().copied().filter(|word| word.contains('@')).collect::<Vec<_>>().join(" ");
        if line.starts_with('[') || line.starts_with("^[") {
            of_section = owners;
        } else {
            rules.push((words[0].replace('\0', " "), if owners.is_empty() { of_section.clone() } else { owners }));
        }
    }
    rules
}

/// The claims that say what a pattern says about folders. One that names files gives none.
fn claims(analysis: &Analysis, base: &RelPath, pattern: &str) -> Vec<String> {
    let path = ["/**/*", "/**", "/*", "/"].iter().find_map(|tail| pattern.strip_suffix(tail)).unwrap_or(pattern);
    let path = path.trim_start_matches('/');
    let names_all = path.trim_matches(['*', '/']).is_empty();
    let (false, Some(full)) = (names_all, base.resolve(path)) else {
        return Vec::new();
    };
    let from_root =
        |folder: &RelPath| folder.below(&analysis.layout.root).filter(|path| is_claimable(path)).map(str::to_owned);
    if !path.contains(['*', '?']) {
        let is_folder = matches!(analysis.files.reader().resolve(&full), Target::Folder(_));
        return if is_folder { from_root(&full).into_iter().collect() } else { Vec::new() };
    }
    let matching = analysis.files.walk().iter().filter(|(folder, listing)| {
        fast_glob::glob_match(full.as_str(), folder.as_str())
            && listing.entries().any(|(_, kind)| kind != EntryKind::Other)
    });
    matching.filter_map(|(folder, _)| from_root(folder)).collect()
}

/// A team is one area, named after it. The folders of people are areas by themselves.
fn group(owned: Vec<(String, String)>) -> Vec<Area> {
    let mut areas: Vec<Area> = Vec::new();
    for (claim, owners) in owned {
        let team = owners.split(' ').find(|owner| owner.starts_with('@') && owner.contains('/'));
        let holds = |area: &Area| area.paths.iter().any(|path| RelPath::new(&claim).is_within(&RelPath::new(path)));
        let owner = team.unwrap_or(&owners);
        match areas.iter().position(|area| area.owner == owner && (team.is_some() || holds(area))) {
            _ if owner.is_empty() => {
                areas.iter_mut().filter(|area| holds(area)).for_each(|area| area.paths.push(format!("!{claim}")));
            }
            Some(index) => areas[index].paths.push(claim),
            None => {
                let name = team.unwrap_or(&claim).rsplit('/').next().unwrap_or_default();
                let name = name.trim_start_matches("team-").trim_end_matches("-team").to_owned();
                areas.push(Area { name, owner: owner.to_owned(), paths: vec![claim], ..Area::default() });
            }
        }
    }
    areas
}
