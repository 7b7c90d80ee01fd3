//! Which folders belong to the repository, and what lies behind the links in a client's folders.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::checkout::GIT;
use super::ignore::Rules;
use super::tails::Tails;
use super::{EntryKind, Files, Folder, Target};
use crate::text::RelPath;

const NEVER_ENTERED: [&str; 4] = [".git", "node_modules", ".venv", "__pycache__"];
const MAX_DEPTH: usize = 128;
/// Two names for one folder are common. Without a bound, links to links multiply.
const MAX_LINKS_TO_ONE_FOLDER: usize = 8;

/// The folders that the clients make the walk treat apart.
pub(crate) struct ClientFolders {
    /// Entered even when ignored: generators ignore their own output.
    pub(crate) entered: Vec<&'static str>,
    /// By the end of their paths.
    pub(crate) skipped: Vec<&'static str>,
}

#[derive(Default)]
pub(crate) struct Walk {
    pub(crate) folders: Vec<(RelPath, Arc<Folder>)>,
    /// The folders and ignore files that could not be read, each with the cause.
    pub(crate) faults: Vec<(RelPath, String)>,
    /// Their files are not ours, but reading one opens a gate.
    pub(super) submodules: Vec<RelPath>,
    /// Every name in all of those once, in lower case, with a slash on each side.
    pub(super) names: OnceLock<String>,
    pub(super) tails: OnceLock<Tails>,
}

impl Files {
    /// The folders of the repository, each before those inside it, names in byte order. Links are not followed.
    pub(crate) fn walk(&self) -> &[(RelPath, Arc<Folder>)] {
        &self.walked().folders
    }

    /// Whether an ignore file covers the path, which need not exist, or a folder above it.
    pub(crate) fn is_ignored(&self, path: &RelPath, kind: EntryKind) -> bool {
        if path.is_users() {
            return false;
        }
        let mut rules = self.checkout.rules();
        let mut folder = Some(self.folder(&RelPath::default()));
        let mut above = RelPath::default();
        for step in path.lineage().skip(1).map(RelPath::new) {
            rules.add(&above, folder.as_ref().and_then(|folder| folder.ignore()));
            let is_last = step == *path;
            if rules.cover(&step, if is_last { kind } else { EntryKind::Folder }) {
                return true;
            }
            let is_real = !is_last && folder.is_some_and(|folder| folder.kind(step.name()) == Some(EntryKind::Folder));
            folder = is_real.then(|| self.folder(&step));
            above = step;
        }
        false
    }

    /// Whether the walk would go into this real folder, given that it is in the parent. It stops at another checkout too.
    pub(crate) fn is_entered(&self, folder: &RelPath) -> bool {
        self.lets_in(folder, || self.is_ignored(folder, EntryKind::Folder))
    }

    /// The walked folders at or below one.
    pub(crate) fn walk_below(&self, folder: &RelPath) -> &[(RelPath, Arc<Folder>)] {
        let all = self.walk();
        let rest = &all[all.partition_point(|(path, _)| path.segments().lt(folder.segments()))..];
        &rest[..rest.partition_point(|(path, _)| path.is_within(folder))]
    }

    fn lets_in(&self, folder: &RelPath, is_ignored: impl FnOnce() -> bool) -> bool {
        let ClientFolders { entered, skipped } = &self.client_folders;
        if NEVER_ENTERED.contains(&folder.name()) || skipped.iter().any(|tail| folder.ends_with(tail)) {
            return false;
        }
        folder.segments().any(|segment| entered.contains(&segment)) || !is_ignored() || self.is_tracked(folder)
    }

    /// What lies at or below `path`, through links, at most `depth` names down. Folders are left out.
    pub(crate) fn expand(&self, path: &RelPath, depth: usize) -> Vec<RelPath> {
        let mut expansion = Expansion { files: self, found: Vec::new(), open: Vec::new(), links: FxHashMap::default() };
        match self.reader().resolve(path) {
            Target::Folder(real) => expansion.enter(path, &real, depth.min(MAX_DEPTH)),
            Target::Missing => {}
            _ => expansion.found.push(path.clone()),
        }
        expansion.found
    }

    pub(crate) fn walked(&self) -> &Walk {
        if let Some(walk) = self.walk.get() {
            return walk;
        }
        // Not inside `get_or_init`: a waiting thread of the pool could steal a job that asks for the walk again.
        let mut walk = Walk::default();
        if self.reader().resolve(&self.root) == Target::Folder(self.root.clone()) {
            let mut rules = self.checkout.rules();
            for above in self.root.lineage().map(RelPath::new).filter(|folder| *folder != self.root) {
                rules.add(&above, self.folder(&above).ignore());
            }
            // The index is large while it is read, so that happens before any text is held.
            walk = rayon::join(|| self.walk_from(self.root.clone(), Some(&rules), 0), || self.git_fault()).0;
        }
        walk.folders.shrink_to_fit();
        self.walk.get_or_init(|| walk)
    }

    /// There are no `rules` in an ignored folder, where only what Git tracks counts.
    fn walk_from(&self, path: RelPath, rules: Option<&Rules>, depth: usize) -> Walk {
        if depth > MAX_DEPTH {
            let fault = format!("the folder lies deeper than the limit of {MAX_DEPTH} levels");
            return Walk { faults: vec![(path, fault)], ..Walk::default() };
        }
        let folder = self.folder(&path);
        if depth > 0 && folder.holds(GIT) {
            return Walk {
                submodules: self.is_tracked(&path).then_some(path).into_iter().collect(),
                ..Walk::default()
            };
        }
        let mut extended = folder.ignore().and(rules).cloned();
        if let Some(rules) = &mut extended {
            rules.add(&path, folder.ignore());
        }
        let rules = extended.as_ref().or(rules);
        let inner = folder.entries().filter(|(_, kind)| *kind == EntryKind::Folder).filter_map(|(name, _)| {
            let inner = path.join(name);
            let rules = rules.filter(|rules| !rules.cover(&inner, EntryKind::Folder));
            self.lets_in(&inner, || rules.is_none()).then_some((inner, rules))
        });
        let inner: Vec<(RelPath, Option<&Rules>)> = inner.collect();
        let faults = folder.fault().iter().map(|(name, fault)| (path.join(name), fault.to_string())).collect();
        let mut walk = Walk { folders: vec![(path, folder)], faults, ..Walk::default() };
        let walks: Vec<Walk> =
            inner.into_par_iter().map(|(inner, rules)| self.walk_from(inner, rules, depth + 1)).collect();
        for below in walks {
            walk.folders.extend(below.folders);
            walk.faults.extend(below.faults);
            walk.submodules.extend(below.submodules);
        }
        walk
    }
}

struct Expansion<'a> {
    files: &'a Files,
    found: Vec<RelPath>,
    /// The real folders on the way here, to which a link would be a loop.
    open: Vec<RelPath>,
    links: FxHashMap<RelPath, usize>,
}

impl Expansion<'_> {
    fn enter(&mut self, path: &RelPath, real: &RelPath, depth: usize) {
        if depth == 0 || self.open.contains(real) {
            return;
        }
        let folder = self.files.folder(real);
        self.open.push(real.clone());
        for (name, kind) in folder.entries() {
            let inner = path.join(name);
            match kind {
                EntryKind::Folder => {
                    let real = if real == path { inner.clone() } else { real.join(name) };
                    // Behind a link, a build folder is no more worth a visit than anywhere else.
                    if self.files.is_entered(&real) || self.open.len() == 1 {
                        self.enter(&inner, &real, depth - 1);
                    }
                }
                EntryKind::Link => match self.files.reader().resolve(&real.join(name)) {
                    Target::Folder(target) => {
                        let visits = self.links.entry(target.clone()).or_default();
                        *visits += 1;
                        if *visits <= MAX_LINKS_TO_ONE_FOLDER {
                            self.enter(&inner, &target, depth - 1);
                        }
                    }
                    _ => self.found.push(inner),
                },
                EntryKind::File | EntryKind::Other => self.found.push(inner),
            }
        }
        self.open.pop();
    }
}
