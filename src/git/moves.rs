//! Where one commit moved files, told from names and object ids. No content is read, which a partial clone may lack.

use std::collections::BTreeMap;

use gix::ObjectId;

use super::trees::{each_difference, name_of, tree_bytes};
use crate::text::RelPath;

/// A commit that differs in more entries is not searched.
const MOST_CHANGES: usize = 10_000;

/// Each removed file, and where it went if that is plain.
#[derive(Default)]
pub(super) struct Moves(BTreeMap<RelPath, Option<RelPath>>);

type Files = BTreeMap<RelPath, ObjectId>;
/// What a removed and an added file have in common if they are one.
type Likeness = fn(&RelPath, ObjectId) -> Option<String>;

/// The surest first.
const LIKENESSES: [Likeness; 4] = [
    |path, id| Some(format!("{id}{}", path.name())),
    |_, id| (!id.is_empty_blob()).then(|| id.to_string()),
    |path, _| Some(format!("{}/{}", path.parent().name(), path.name())),
    |path, _| (!path.has_common_name()).then(|| path.name().to_owned()),
];

impl Moves {
    pub(super) fn between(git: &gix::Repository, old: ObjectId, new: ObjectId) -> Moves {
        let Some(mut sides) = removed_and_added(git, old, new) else { return Moves::default() };
        let mut moves: BTreeMap<_, _> = sides[0].keys().map(|path| (path.clone(), None)).collect();
        for likeness in LIKENESSES {
            for (from, to) in pairs(&sides, likeness) {
                sides[0].remove(&from);
                sides[1].remove(&to);
                moves.insert(from, Some(to));
            }
        }
        Moves(moves)
    }

    /// A folder went where most of its files did.
    pub(super) fn of(&self, path: &RelPath) -> Option<RelPath> {
        if let Some(moved) = self.0.get(path) {
            return moved.clone();
        }
        let (mut votes, mut count) = (BTreeMap::<&str, usize>::new(), 0);
        for (from, to) in self.0.range(RelPath::new(&format!("{path}/"))..) {
            let Some(rest) = from.below(path) else { break };
            count += 1;
            if let Some(folder) = to.as_ref().and_then(|to| to.as_str().strip_suffix(rest)?.strip_suffix('/')) {
                *votes.entry(folder).or_default() += 1;
            }
        }
        votes.into_iter().find(|(_, votes)| votes * 2 > count).map(|(folder, _)| RelPath::new(folder))
    }
}

/// The files that are alike and that have no rival on either side.
fn pairs(sides: &[Files; 2], likeness: Likeness) -> Vec<(RelPath, RelPath)> {
    let mut groups: BTreeMap<String, [Vec<&RelPath>; 2]> = BTreeMap::new();
    for (side, files) in sides.iter().enumerate() {
        for (path, id) in files {
            if let Some(key) = likeness(path, *id) {
                groups.entry(key).or_default()[side].push(path);
            }
        }
    }
    let single = groups.into_values().filter(|[from, to]| from.len() == 1 && to.len() == 1);
    single.map(|[from, to]| (from[0].clone(), to[0].clone())).collect()
}

fn removed_and_added(git: &gix::Repository, old: ObjectId, new: ObjectId) -> Option<[Files; 2]> {
    let (mut sides, mut changes) = ([Files::new(), Files::new()], 0);
    let mut pending = vec![(RelPath::default(), [Some(old), Some(new)])];
    while let Some((folder, ids)) = pending.pop() {
        let [old, new] = ids.map(|id| id.map_or(Some(Vec::new()), |id| tree_bytes(git, id)));
        each_difference(git, &old?, &new?, |old, new| {
            changes += 1;
            let Some(entry) = old.or(new) else { return };
            let Some(name) = name_of(entry) else { return };
            if entry.mode.is_tree() {
                pending.push((folder.join(name), [old, new].map(|side| side.map(|it| it.oid.to_owned()))));
            } else if old.is_none() || new.is_none() {
                sides[usize::from(old.is_none())].insert(folder.join(name), entry.oid.to_owned());
            }
        });
        if changes > MOST_CHANGES {
            return None;
        }
    }
    Some(sides)
}
