//! Which files open a `paths` gate.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{EntryKind, Files, Reader};
use crate::syntax::gate::{Gate, Matcher, PathKind};
use crate::text::RelPath;

/// The folder, the gate's prefix, the syntax and the patterns.
pub(super) type Search = (RelPath, RelPath, &'static str, Box<[String]>);

/// Someone who types a pattern asks for a new one with each key.
const MOST_REMEMBERED: usize = 4096;
const MOST_OPENERS: usize = 50;
const MOST_NAMES: usize = 20_000;
/// Most gates find a file among this many names.
const FIRST_NAMES: usize = 500;

impl Reader<'_> {
    /// Whether any file below `scope` opens the gate.
    pub(crate) fn opens(&mut self, gate: &Gate, scope: &RelPath) -> bool {
        let witness = self.files.first_match(gate, scope);
        // While this one file stays, no other can change the answer.
        match &witness {
            Some(witness) => self.depend_on(witness),
            None => self.depend_on_tree(),
        }
        witness.is_some()
    }

    /// The first few files that open the gate.
    pub(crate) fn openers(&mut self, gate: &Gate, scope: &RelPath) -> Vec<RelPath> {
        self.depend_on_tree();
        let matcher = gate.compile().filter(|_| self.files.first_match(gate, scope).is_some());
        matcher.map(|it| self.files.search(&it, scope, MOST_NAMES).take(MOST_OPENERS).collect()).unwrap_or_default()
    }
}

impl Files {
    /// A search that finds nothing can cover the whole tree, so answers are kept until a name comes or goes.
    fn first_match(&self, gate: &Gate, scope: &RelPath) -> Option<RelPath> {
        let key = (scope.clone(), gate.prefix.clone(), gate.syntax.name, gate.patterns.clone());
        if let Some(known) = self.first_matches.get(&key) {
            return known.clone();
        }
        let matcher = gate.compile()?;
        let nearby = self.search(&matcher, scope, FIRST_NAMES).next();
        let found =
            nearby.or_else(|| self.may_match(&matcher, scope).then(|| self.matching(&matcher, scope).next())?);
        if self.first_matches.len() >= MOST_REMEMBERED {
            self.first_matches.clear();
        }
        self.first_matches.insert(key, found.clone());
        found
    }

    /// Whether each literal part of some pattern occurs in a name. If not, no search is needed, and most dead gates are so.
    fn may_match(&self, gate: &Matcher, scope: &RelPath) -> bool {
        // Such a search is short, or goes where the walk does not.
        let is_walked = self.walk_below(scope).first().is_some_and(|(first, _)| first == scope);
        if !gate.floats() || gate.is_open_ended() || !is_walked {
            return true;
        }
        let names = self.walked().names.get_or_init(|| {
            let submodules = self.walked().submodules.iter().flat_map(|folder| self.expand(folder, usize::MAX));
            let inside: Vec<RelPath> = submodules.collect();
            let walked = self.walk().iter().flat_map(|(_, listing)| listing.entries()).map(|(name, _)| name);
            let mut seen = FxHashSet::default();
            let all: Vec<&str> =
                walked.chain(inside.iter().flat_map(RelPath::segments)).filter(|name| seen.insert(*name)).collect();
            format!("/{}/", all.join("/").to_lowercase())
        });
        let occurs = |part: &String| memchr::memmem::find(names.as_bytes(), part.to_lowercase().as_bytes()).is_some();
        gate.patterns.iter().any(|pattern| !pattern.negated && pattern.literal_parts().iter().all(occurs))
    }

    /// The shallowest first. Folders that the walk skips are not searched.
    pub(crate) fn matching<'a>(&'a self, gate: &'a Matcher, scope: &'a RelPath) -> impl Iterator<Item = RelPath> + 'a {
        self.search(gate, scope, usize::MAX)
    }

    /// Gives up in the folder after that in which it has looked at `most` names.
    fn search<'a>(&'a self, gate: &'a Matcher, scope: &'a RelPath, most: usize) -> impl Iterator<Item = RelPath> + 'a {
        let mut seen = 0;
        // Each folder to search, and whether the gate lets all of it in.
        let mut folders = VecDeque::from([(scope.clone(), false)]);
        let mut found = VecDeque::new();
        std::iter::from_fn(move || {
            while found.is_empty() && seen < most {
                let (folder, is_open) = folders.pop_front()?;
                if folder != *scope && !self.is_entered(&folder) {
                    continue;
                }
                let listing = self.folder(&folder);
                if folder != *scope && listing.holds(super::checkout::GIT) && !self.is_tracked(&folder) {
                    continue;
                }
                let base = folder
                    .below(scope)
                    .filter(|base| !base.is_empty())
                    .map(|base| format!("{base}/"))
                    .unwrap_or_default();
                let only = gate.only_names_at(base.matches('/').count()).filter(|_| !is_open);
                let matters =
                    |name: &str| only.as_ref().is_none_or(|only| only.iter().any(|it| it.eq_ignore_ascii_case(name)));
                for (name, kind) in listing.entries().filter(|(name, _)| matters(name)) {
                    seen += 1;
                    let path = [&base, name].concat();
                    let is_folder = kind == EntryKind::Folder;
                    let is_named = is_open
                        || gate.names(&path, if kind == EntryKind::File { PathKind::File } else { PathKind::Folder });
                    if is_folder && (is_named || gate.reaches_into(&path)) {
                        folders.push_back((folder.join(name), is_named));
                    } else if is_named {
                        found.push_back(folder.join(name));
                    }
                }
            }
            found.pop_front()
        })
    }
}
