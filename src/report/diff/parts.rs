//! The pieces of two inventories that can be compared, and which old piece each new one continues.

use std::collections::{BTreeMap, VecDeque};

use crate::analysis::Analysis;
use crate::config::areas::Placement;
use crate::load::{Import, Kind, Phase};
use crate::report::usage::{is_everyones, payer};
use crate::text::RelPath;

/// An artifact's own text, or one file that it imports.
pub(in crate::report) struct Part<'a> {
    pub(in crate::report) kind: Kind,
    pub(in crate::report) name: &'a str,
    pub(in crate::report) path: &'a RelPath,
    pub(super) phase: Phase,
    pub(in crate::report) placement: Option<Placement<'a>>,
    tokens: usize,
}

pub(super) type Pair<'a> = (Option<Part<'a>>, Option<Part<'a>>);

impl Part<'_> {
    pub(in crate::report) fn start_tokens(&self) -> usize {
        if self.phase.is_start() { self.tokens } else { 0 }
    }
}

/// The parts of `side`, placed by the map of `owners`.
pub(in crate::report) fn of<'a>(side: &'a Analysis, owners: &'a Analysis) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    for artifact in side.session().artifacts() {
        let (kind, phase) = (artifact.kind, artifact.phase());
        let tokens = artifact.own_tokens();
        parts.push(Part {
            kind,
            name: &artifact.name,
            path: artifact.path(),
            phase,
            placement: payer(owners, artifact),
            tokens,
        });
        for Import { excerpt, tokens, .. } in &artifact.imports {
            let path = &excerpt.file.path;
            let placement =
                owners.config.map.as_ref().map(|map| map.place(&[], owners.claimable(&path.parent()), excerpt.text()));
            let placement = placement.map(|it| if is_everyones(owners, artifact) { it.unless_by_terms() } else { it });
            parts.push(Part { kind: Kind::Import, name: path.as_str(), path, phase, placement, tokens: *tokens });
        }
    }
    parts
}

/// Pairs what is the same in all ways first, then what kept its place, then what moved and kept its name.
pub(super) fn pair<'a>(mut old: Vec<Part<'a>>, mut new: Vec<Part<'a>>) -> Vec<Pair<'a>> {
    type Key<'a> = (Kind, Option<&'a RelPath>, &'a str, Option<Phase>);
    let keys: [fn(&Part<'a>) -> Key<'a>; 4] = [
        |part| (part.kind, Some(part.path), part.name, Some(part.phase)),
        |part| (part.kind, Some(part.path), part.name, None),
        // Servers and plugins share a file, so only their names tell them apart. Any other may change its kind.
        |part| match part.kind {
            Kind::McpServer | Kind::Plugin => (part.kind, Some(part.path), part.name, None),
            _ => (Kind::Import, Some(part.path), "", None),
        },
        |part| (part.kind, None, part.name, None),
    ];
    let mut pairs = Vec::new();
    for key in keys {
        let mut waiting: BTreeMap<Key<'a>, VecDeque<Part<'a>>> = BTreeMap::new();
        old.into_iter().for_each(|part| waiting.entry(key(&part)).or_default().push_back(part));
        for part in std::mem::take(&mut new) {
            match waiting.get_mut(&key(&part)).and_then(VecDeque::pop_front) {
                Some(earlier) => pairs.push((Some(earlier), Some(part))),
                None => new.push(part),
            }
        }
        old = waiting.into_values().flatten().collect();
    }
    pairs.extend(old.into_iter().map(|part| (Some(part), None)));
    pairs.extend(new.into_iter().map(|part| (None, Some(part))));
    pairs
}
