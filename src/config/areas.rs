//! The area map, and how it places an artifact.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use super::Placed;
use super::terms::{Matcher, Word, WordKind};
use crate::files::Place;
use crate::syntax::glob::{GlobIndex, PathGlob};
use crate::text::RelPath;

pub(crate) use super::claims::PathClaim;

pub(crate) const UNCLASSIFIED: &str = "unclassified";

pub(crate) struct AreaMap {
    pub(crate) areas: Vec<Area>,
    pub(crate) skill_areas: BTreeMap<String, Assignment>,
    pub(crate) accepts: Vec<TermAccept>,
    /// The places in `accepts`, by term.
    pub(crate) accepts_by_term: BTreeMap<String, (Vec<usize>, GlobIndex)>,
    /// The places in `areas`, by the stems of their claims.
    pub(super) by_stem: FxHashMap<String, Vec<usize>>,
    pub(crate) matcher: Matcher,
}

pub(crate) struct Area {
    pub(crate) name: Placed<String>,
    /// From its header to its last value.
    pub(crate) table: Place,
    pub(crate) owner: String,
    pub(crate) description: String,
    pub(crate) declare: String,
    pub(crate) shared: bool,
    pub(crate) claims: Vec<Placed<PathClaim>>,
    /// Trimmed, in lower case, sorted and unique, as are the next two.
    pub(crate) terms: Vec<Placed<String>>,
    pub(crate) ambiguous: Vec<Placed<String>>,
    pub(crate) exclude: Vec<Placed<String>>,
}

/// An entry of `skill_areas`.
pub(crate) struct Assignment {
    pub(crate) key: Place,
    pub(crate) area: usize,
}

/// An `[[accept]]` of the areas file.
pub(crate) struct TermAccept {
    pub(crate) header: Place,
    pub(crate) term: Placed<String>,
    pub(crate) path: PathGlob,
    pub(crate) area: Option<Placed<String>>,
    pub(crate) reason: Placed<String>,
}

/// What decided an artifact's area.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum AreaSource {
    SkillAreas,
    Path,
    Terms,
    None,
}

#[derive(Clone, Copy)]
pub(crate) struct Placement<'a> {
    /// An index into [`AreaMap::areas`], and that area.
    pub(crate) area: Option<(usize, &'a Area)>,
    pub(crate) source: AreaSource,
    /// The entry, claim or term that decided.
    pub(crate) by: Option<&'a Place>,
}

impl<'a> Placement<'a> {
    /// For a text that serves everyone, which one word of a team does not make that team's.
    pub(crate) fn unless_by_terms(self) -> Placement<'a> {
        if self.source == AreaSource::Terms {
            Placement { area: None, source: AreaSource::None, by: None }
        } else {
            self
        }
    }

    pub(crate) fn name(&self) -> &'a str {
        self.area.map_or(UNCLASSIFIED, |(_, area)| &area.name.value)
    }

    pub(crate) fn owner(&self) -> Option<&'a str> {
        self.area.map(|(_, area)| area.owner.as_str()).filter(|owner| !owner.is_empty())
    }
}

impl AreaMap {
    /// The first of these that applies: an entry for one of `skill_names`, a claim on `folder`, the terms in `text`.
    pub(crate) fn place(&self, skill_names: &[&str], folder: &str, text: &str) -> Placement<'_> {
        let assigned = skill_names.iter().find_map(|name| self.skill_areas.get(*name));
        let decided = (assigned.map(|entry| (AreaSource::SkillAreas, (entry.area, &entry.key))))
            .or_else(|| Some((AreaSource::Path, self.by_claim(folder)?)))
            .or_else(|| Some((AreaSource::Terms, self.by_terms(text)?)));
        match decided {
            Some((source, (index, by))) => Placement { area: Some((index, &self.areas[index])), source, by: Some(by) },
            None => Placement { area: None, source: AreaSource::None, by: None },
        }
    }

    /// The places of the entries that may accept a term in a file.
    pub(crate) fn accepts_near<'a>(&'a self, term: &str, path: &'a RelPath) -> impl Iterator<Item = usize> + use<'a> {
        let found = self.accepts_by_term.get(term).into_iter();
        found.flat_map(|(places, index)| index.near(path.as_str()).flatten().map(|at| places[*at]))
    }

    pub(crate) fn area(&self, name: &str) -> Option<&Area> {
        self.areas.iter().find(|area| area.name.value == name)
    }

    pub(crate) fn word(&self, word: Word) -> &Placed<String> {
        &self.areas[word.area].words(word.kind)[word.index]
    }

    /// Any index past the areas stands for no area.
    pub(crate) fn name_of(&self, index: usize) -> &str {
        self.areas.get(index).map_or(UNCLASSIFIED, |area| &area.name.value)
    }

    fn by_claim(&self, folder: &str) -> Option<(usize, &Place)> {
        let stems = (1..=folder.len()).filter_map(|end| self.by_stem.get(folder.get(..end)?));
        let near: BTreeSet<usize> = stems.flatten().copied().collect();
        let strongest = near.into_iter().filter_map(|index| {
            let covering = self.areas[index].claims.iter().filter(|claim| claim.value.covers(folder));
            let claim = covering.max_by_key(|claim| (claim.value.is_exception(), claim.value.stem().len()))?;
            (!claim.value.is_exception()).then_some((index, claim))
        });
        let (index, claim) = strongest.rev().max_by_key(|(_, claim)| claim.value.stem().len())?;
        Some((index, &claim.place))
    }

    /// The area of which a text has the most terms.
    pub(crate) fn by_terms(&self, text: &str) -> Option<(usize, &Place)> {
        let hits = self.matcher.find(text).into_iter().filter(|hit| hit.word.kind == WordKind::Term);
        let mut terms: Vec<(usize, usize)> = hits.map(|hit| (hit.word.area, hit.word.index)).collect();
        terms.sort_unstable();
        terms.dedup();
        let mut by_area: Vec<_> = terms.chunk_by(|a, b| a.0 == b.0).collect();
        by_area.sort_by_key(|terms| terms.len());
        let most = by_area.pop().filter(|most| by_area.last().is_none_or(|next| next.len() < most.len()))?;
        let (area, term) = most[0];
        Some((area, &self.areas[area].terms[term].place))
    }
}

impl Area {
    pub(crate) fn words(&self, kind: WordKind) -> &[Placed<String>] {
        match kind {
            WordKind::Term => &self.terms,
            WordKind::Ambiguous => &self.ambiguous,
        }
    }

    /// The claims that add folders, as opposed to exceptions.
    pub(crate) fn own_claims(&self) -> impl Iterator<Item = &PathClaim> {
        self.claims.iter().map(|claim| &claim.value).filter(|claim| !claim.is_exception() && !claim.stem().is_empty())
    }
}
