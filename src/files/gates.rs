//! Which files open a `paths` gate.

use std::collections::VecDeque;

use super::{EntryKind, Files, Reader};
use crate::syntax::gate::{Gate, Matcher, PathKind};
use crate::text::RelPath;

/// The folder, the syntax and the patterns.
pub(super) type Search = (RelPath, &'static str, Box<[String]>);

/// Someone who types a pattern asks for a new one with each key.
const MOST_REMEMBERED: usize = 4096;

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
}

impl Files {
    /// A search that finds nothing can cover the whole tree, so answers are kept until a name comes or goes.
    fn first_match(&self, gate: &Gate, scope: &RelPath) -> Option<RelPath> {
        let key = (scope.clone(), gate.syntax.name, gate.patterns.clone());
        if let Some(known) = self.first_matches.get(&key) {
            return known.clone();
        }
        let found = self.matching(&gate.compile()?, scope).next();
        if self.first_matches.len() >= MOST_REMEMBERED {
            self.first_matches.clear();
        }
        self.first_matches.insert(key, found.clone());
        found
    }

    /// The shallowest first. Folders that the walk skips are not searched.
    pub(crate) fn matching<'a>(&'a self, gate: &'a Matcher, scope: &'a RelPath) -> impl Iterator<Item = RelPath> + 'a {
        // Each folder to search, and whether the gate lets all of it in.
        let mut folders = VecDeque::from([(scope.clone(), false)]);
        let mut found = VecDeque::new();
        std::iter::from_fn(move || {
            while found.is_empty() {
                let (folder, is_open) = folders.pop_front()?;
                if folder != *scope && !self.is_entered(&folder) {
                    continue;
                }
                let listing = self.folder(&folder);
                let base = folder
                    .below(scope)
                    .filter(|base| !base.is_empty())
                    .map(|base| format!("{base}/"))
                    .unwrap_or_default();
                for (name, kind) in listing.entries() {
                    let path = format!("{base}{name}");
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
