//! Groups the source files by what the first read of each brings in.
//!
//! Two files bring in the same if the same patterns fit them and the folders above them. So the gates are asked
//! once for each such combination, and not for each file.

mod gates;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::gates::Gates;
use super::collisions::Key;
use super::inventory::{Brought, Inventory, Sent, map_all};
use crate::clients;
use crate::files::{Files, Folder};
use crate::syntax::gate::PathKind;
use crate::text::RelPath;

/// The files that bring in one set of artifacts. It holds no cost, so it lasts while a text is edited.
pub(crate) struct Group {
    artifacts: Vec<Key>,
    files: Tally,
}

/// A group with its cost today.
pub(crate) struct FirstRead<'a> {
    pub(crate) tokens: usize,
    pub(crate) files: usize,
    pub(crate) example: &'a RelPath,
    /// The heaviest first.
    pub(crate) brought: Vec<Brought<'a>>,
}

struct Tally {
    count: usize,
    example: RelPath,
}

/// The patterns that fit a file. `None` if the client refuses to read it.
type Fitting = Option<Vec<usize>>;

/// A folder that a pattern fits or that artifacts wait in. Any other counts as the nearest such above it.
struct Landmark {
    above: Option<usize>,
    fitting: Vec<usize>,
}

/// The heaviest first.
pub(crate) fn ranked<'a>(inventory: &'a Inventory, files: &Files) -> Vec<FirstRead<'a>> {
    let sent = Sent::new(inventory);
    let priced = inventory.read_groups.get_or_init(|| group(inventory, files)).iter().map(|group| {
        let mut brought = sent.add(&group.artifacts);
        brought.sort_by_key(|it| Reverse(it.tokens));
        let tokens = brought.iter().map(|it| it.tokens).sum();
        FirstRead { tokens, files: group.files.count, example: &group.files.example, brought }
    });
    let mut all: Vec<FirstRead<'a>> = priced.collect();
    all.sort_unstable_by(|a, b| (b.tokens, b.files, a.example).cmp(&(a.tokens, a.files, b.example)));
    all
}

fn group(inventory: &Inventory, files: &Files) -> Vec<Group> {
    let (gates, start) = (Gates::of(inventory), &inventory.session.start);
    // The folders above the start have no source files, but their gates count.
    let above = start.lineage().map(RelPath::new).filter(|it| it != start).map(|it| (it, Arc::default()));
    let folders: Vec<(RelPath, Arc<Folder>)> = above.chain(files.walk_below(start).iter().cloned()).collect();
    let scanned = map_all(&folders, |(folder, listing)| {
        (gates.fitting(folder, PathKind::Folder), scan(inventory, files, &gates, folder, listing))
    });

    let mut landmarks: Vec<Landmark> = Vec::new();
    let mut open: Vec<(&RelPath, usize)> = Vec::new();
    let mut known: FxHashMap<(Option<usize>, Fitting), usize> = FxHashMap::default();
    let mut groups: Vec<Group> = Vec::new();
    let mut places: FxHashMap<Vec<Key>, usize> = FxHashMap::default();
    for ((folder, _), (fitting, tallies)) in folders.iter().zip(scanned) {
        while open.pop_if(|(outer, _)| !folder.is_within(outer)).is_some() {}
        if !fitting.is_empty() || gates.has_defaults(folder) {
            landmarks.push(Landmark { above: open.last().map(|(_, index)| *index), fitting });
            open.push((folder, landmarks.len() - 1));
        }
        let nearest = open.last().map(|(_, index)| *index);
        for (fitting, tally) in tallies {
            let place = *known.entry((nearest, fitting)).or_insert_with_key(|(_, fitting)| {
                let way = std::iter::successors(nearest, |index| landmarks[*index].above);
                let above = way.flat_map(|index| &landmarks[index].fitting);
                let opened = fitting.as_ref().map(|own| gates.opened_by(&tally.example, above.chain(own).copied()));
                *places.entry(opened.unwrap_or_default()).or_insert_with_key(|artifacts| {
                    groups.push(Group { artifacts: artifacts.clone(), files: Tally::before(&tally.example) });
                    groups.len() - 1
                })
            });
            groups[place].files.add(tally.count, tally.example);
        }
    }
    groups
}

/// The source files of one folder, by the patterns that fit them.
fn scan(
    inventory: &Inventory,
    files: &Files,
    gates: &Gates<'_>,
    folder: &RelPath,
    listing: &Folder,
) -> BTreeMap<Fitting, Tally> {
    let (session, sources) = (&inventory.session, files.sources_in(folder));
    let mut tallies: BTreeMap<Fitting, Tally> = BTreeMap::new();
    for path in sources.paths(listing).filter(|path| !clients::is_own_file(path) && !session.excludes(path)) {
        let is_read = inventory.loader().can_read(&path, session, &|| sources.is_ignored(&path));
        let fitting = is_read.then(|| gates.fitting(&path, PathKind::File));
        tallies.entry(fitting).or_insert_with(|| Tally::before(&path)).add(1, path);
    }
    tallies
}

impl Tally {
    /// An empty one, to which this file is about to be added.
    fn before(first: &RelPath) -> Tally {
        Tally { count: 0, example: first.clone() }
    }

    /// The example is the first by path, but a dot file only where there is no other.
    fn add(&mut self, count: usize, example: RelPath) {
        let is_hidden = |path: &RelPath| path.as_str().starts_with('.') || path.as_str().contains("/.");
        self.count += count;
        if (is_hidden(&example), &example) < (is_hidden(&self.example), &self.example) {
            self.example = example;
        }
    }
}
