//! The folder that a text belongs to: by the area map where there is one, else by a guess.

use std::collections::{BTreeMap, BTreeSet};

use super::Opening;
use super::locality::{Guess, Locator};
use crate::analysis::Analysis;
use crate::config::areas::Area;
use crate::files::EntryKind;
use crate::fix::leak;
use crate::text::escape::quoted;
use crate::text::{RelPath, counted};

pub(super) struct Scopes<'a> {
    analysis: &'a Analysis,
    pub(super) locator: Locator<'a>,
    file_count: usize,
}

#[derive(Clone)]
pub(super) struct Scope {
    pub(super) folder: RelPath,
    /// From the project root. An area can have more than its one folder.
    pub(super) patterns: Vec<String>,
    pub(super) evidence: String,
    owner: Option<String>,
    file_count: usize,
}

impl<'a> Scopes<'a> {
    pub(super) fn new(analysis: &'a Analysis) -> Scopes<'a> {
        let locator = Locator::new(&analysis.files, &analysis.layout.root);
        Scopes { analysis, locator, file_count: count_files(analysis, &analysis.layout.root, |_| true) }
    }

    /// The area that claims the guessed folder has the last word.
    pub(super) fn of_guess(&self, guess: Guess) -> Option<Scope> {
        let Guess { folder, evidence } = guess;
        if let Some((_, area)) = self.analysis.place_folder(&folder).and_then(|placement| placement.area) {
            return self.of_area(area, Some(&folder), evidence);
        }
        let patterns = vec![leak::literal(folder.below(&self.analysis.layout.root)?) + "/**"];
        if self.analysis.layout.start.is_within(&folder) {
            return None;
        }
        let file_count = count_files(self.analysis, &folder, |_| true);
        Some(Scope { folder, patterns, evidence, owner: None, file_count })
    }

    /// The one area whose terms a text uses: in its title, or on more than one line.
    pub(super) fn by_terms(&self, title: &str, text: &str) -> Option<Scope> {
        let map = self.analysis.config.map.as_ref()?;
        let lines: Vec<_> = text.lines().filter_map(|line| map.by_terms(line)).collect();
        let named = map.by_terms(title);
        let areas: BTreeSet<usize> = lines.iter().chain(&named).map(|(area, _)| *area).collect();
        let (index, term) = named.or(lines.first().copied()).filter(|_| areas.len() == 1)?;
        let (area, term) = (&map.areas[index], quoted(term.unquoted().text()));
        let evidence = if named.is_some() {
            format!("its title has {term}, a term of {}", area.name.value)
        } else if lines.len() > 1 && lines.len() * 4 >= text.lines().filter(|line| !line.trim().is_empty()).count() {
            format!("it has terms of {} on {}, such as {term}", area.name.value, counted(lines.len(), "line"))
        } else {
            return None;
        };
        self.of_area(area, None, evidence)
    }

    /// `None` for an area that serves everyone.
    pub(super) fn of_area(&self, area: &Area, near: Option<&RelPath>, evidence: String) -> Option<Scope> {
        let root = &self.analysis.layout.root;
        let claimed: BTreeSet<RelPath> = area.own_claims().filter_map(|claim| root.resolve(claim.stem())).collect();
        let around = near.and_then(|near| claimed.iter().find(|it| near.is_within(it)).or(Some(near))).cloned();
        let folder = around.or_else(|| leak::home(self.analysis, area)).filter(|_| !area.shared)?;
        Some(Scope {
            folder,
            patterns: leak::patterns(self.analysis, area, root)?,
            evidence,
            owner: Some(area.owner.clone()).filter(|owner| !owner.is_empty()),
            file_count: self.count_claimed(area),
        })
    }

    fn count_claimed(&self, area: &Area) -> usize {
        let Analysis { files, layout, .. } = self.analysis;
        let mut folders = BTreeMap::new();
        for claim in area.own_claims() {
            let stem = layout.root.resolve(claim.stem()).unwrap_or_default();
            let around = files.walk_below(&if claim.is_prefix() { stem.parent() } else { stem });
            let covered = around.iter().filter(|(path, _)| claim.covers(self.analysis.claimable(path)));
            folders.extend(covered.map(|(path, listing)| (path, listing)));
        }
        folders.values().flat_map(|it| it.entries()).filter(|(_, kind)| *kind == EntryKind::File).count()
    }

    pub(super) fn opening(&self, scope: &Scope) -> Opening {
        Opening { folder: Some(scope.folder.clone()), owner: scope.owner.clone(), share: self.share(scope.file_count) }
    }

    pub(super) fn share(&self, files: usize) -> f64 {
        files as f64 / self.file_count.max(1) as f64
    }
}

pub(super) fn count_files(analysis: &Analysis, folder: &RelPath, counts: impl Fn(&str) -> bool) -> usize {
    let entries = analysis.files.walk_below(folder).iter().flat_map(|(_, listing)| listing.entries());
    entries.filter(|(name, kind)| *kind == EntryKind::File && counts(name)).count()
}
