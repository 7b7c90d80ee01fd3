//! Ways to list the files of a folder as entries.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::files::{Files, Target};
use crate::load::{Entry, Role, SKILL_FILE, Session};
use crate::text::RelPath;

pub(crate) fn markdown(files: &Files, root: &RelPath, role: Role, scope: &RelPath) -> Vec<Entry> {
    ending_in(files, root, ".md", role, scope)
}

/// The files at any depth, named by their path without the ending.
pub(crate) fn ending_in(files: &Files, root: &RelPath, ending: &str, role: Role, scope: &RelPath) -> Vec<Entry> {
    let entry = |path: &RelPath| Some(Entry::new(path.clone(), role, scope, path.below(root)?.strip_suffix(ending)?));
    files.expand(root, usize::MAX).iter().filter_map(entry).collect()
}

/// A folder with a skill file is one command, and hides the other files directly in it.
pub(crate) fn commands(files: &Files, root: &RelPath, scope: &RelPath) -> Vec<Entry> {
    let is_skill = |entry: &Entry| entry.path.name().eq_ignore_ascii_case(SKILL_FILE);
    let mut entries = markdown(files, root, Role::Command, scope);
    let taken: BTreeSet<RelPath> =
        entries.iter().filter(|entry| is_skill(entry)).map(|entry| entry.path.parent()).collect();
    entries.retain(|entry| is_skill(entry) || !taken.contains(entry.path.split().0));
    for entry in &mut entries {
        let name =
            if is_skill(entry) { entry.name.rsplit_once('/').map_or(root.name(), |it| it.0) } else { &entry.name };
        entry.name = name.replace('/', ":").into();
    }
    entries
}

/// As `localeCompare` sorts: blind to case and accents at first, punctuation before digits before letters.
pub(crate) fn sort_by_name(entries: &mut [Entry]) {
    const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let weight = |char: char| PUNCTUATION.find(char).unwrap_or(PUNCTUATION.len() + char as usize);
    entries.sort_by_cached_key(|entry| {
        let letters = entry.name.nfd().filter(|char| !is_combining_mark(*char)).flat_map(char::to_lowercase);
        (letters.map(weight).collect::<Vec<_>>(), entry.name.chars().map(char::is_uppercase).collect::<Vec<_>>())
    });
}

/// The entry for a path, if a file or a dangling link is there.
pub(crate) fn file(session: &Session, files: &Files, scope: &RelPath, name: &str, role: Role) -> Option<Entry> {
    file_at(session, files, scope, &scope.resolve(name)?, role)
}

/// The same for a path that need not lie in its scope.
pub(crate) fn file_at(session: &Session, files: &Files, scope: &RelPath, path: &RelPath, role: Role) -> Option<Entry> {
    let is_there = !matches!(files.reader().resolve(path), Target::Missing | Target::Folder(_));
    is_there.then(|| Entry::new(path.clone(), role, scope, &session.show(path)))
}

/// Each `SKILL.md` at most `depth` folders below a root, named after its folder.
pub(crate) fn skills(files: &Files, root: &RelPath, depth: usize, scope: &RelPath) -> Vec<Entry> {
    let found = files.expand(root, depth.saturating_add(1)).into_iter().filter(|path| path.name() == SKILL_FILE);
    found.map(|path| Entry::new(path.clone(), Role::Skill, scope, path.parent().name())).collect()
}

/// The same, but for those in hidden folders.
pub(crate) fn visible_skills(files: &Files, root: &RelPath, depth: usize, scope: &RelPath) -> Vec<Entry> {
    skills(files, root, depth, scope).into_iter().filter(|entry| !is_hidden(entry, root)).collect()
}

/// Whether a name on the way from `root` begins with a dot.
pub(crate) fn is_hidden(entry: &Entry, root: &RelPath) -> bool {
    entry.path.below(root).unwrap_or_default().split('/').any(|name| name.starts_with('.'))
}
