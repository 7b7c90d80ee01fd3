//! The files that Claude Code looks at, in the order in which it sends them.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::plugins;
use super::plugins::Installed;
use crate::clients::claude::settings::{LOCAL, SHARED};
use crate::clients::shared::{markdown_below, nested_scopes, start_scopes};
use crate::files::{Files, Reader, Target};
use crate::load::{Entry, Role, Session};
use crate::text::RelPath;

pub(super) const SKILL_FILE: &str = "SKILL.md";
/// Deep enough to find a skill that was put in group folders.
const SKILL_SEARCH_DEPTH: usize = 5;
const MARKS: [&str; 5] = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".mcp.json", ".claude"];

pub(super) fn list(installed: &[Installed], session: &Session, reader: &mut Reader<'_>) -> Vec<Entry> {
    let files = reader.files;
    let mut lister = Lister { session, files, entries: Vec::new(), plugin_folders: Vec::new() };
    lister.scopes(&start_scopes(session));

    let in_skills =
        lister.plugin_folders.iter().filter_map(|folder| Installed::in_skills_folder(folder, session, reader));
    let in_skills: Vec<Installed> = in_skills.collect();
    lister.entries.extend(plugins::entries(&installed.iter().chain(&in_skills).collect::<Vec<_>>(), session, files));
    for scope in nested_scopes(session, files, &MARKS).filter(|scope| scope.name() != ".claude") {
        lister.scopes(std::slice::from_ref(scope));
    }
    lister.entries
}

struct Lister<'a> {
    session: &'a Session,
    files: &'a Files,
    entries: Vec<Entry>,
    /// Folders among the skills that hold a plugin manifest.
    plugin_folders: Vec<RelPath>,
}

impl Lister<'_> {
    /// `scopes` load together, and the outermost comes first.
    fn scopes(&mut self, scopes: &[RelPath]) {
        let mut furnished = Vec::new();
        for scope in scopes {
            for name in ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", ".claude/AGENTS.md"] {
                self.file(scope, name, Role::Instructions);
            }
            match self.files.reader().resolve(&scope.join(".claude")) {
                Target::Folder(_) => {
                    self.entries.extend(markdown(self.files, &scope.join(".claude/rules"), Role::Rule, scope));
                    furnished.push(scope);
                }
                _ => self.file(scope, ".claude", Role::Stray),
            }
            self.file(scope, "CLAUDE.local.md", Role::Instructions);
        }
        if self.session.wants(Role::Skill) {
            self.listings(&furnished);
        }
        for scope in furnished {
            if self.session.wants(Role::Agent) {
                let mut agents = markdown(self.files, &scope.join(".claude/agents"), Role::Agent, scope);
                agents.sort_by(|a, b| a.path.cmp(&b.path));
                self.entries.extend(agents);
            }
            self.entries.extend(markdown(self.files, &scope.join(".claude/output-styles"), Role::Style, scope));
            self.file(scope, SHARED, Role::Settings);
            self.file(scope, LOCAL, Role::Settings);
        }
        scopes.iter().for_each(|scope| self.file(scope, ".mcp.json", Role::Servers));
    }

    fn listings(&mut self, scopes: &[&RelPath]) {
        scopes.iter().rev().for_each(|scope| self.skills(scope));
        let found = scopes.iter().rev().flat_map(|scope| commands(self.files, &scope.join(".claude/commands"), scope));
        let mut found: Vec<Entry> = found.collect();
        sort_by_name(&mut found);
        self.entries.extend(found);
    }

    fn file(&mut self, scope: &RelPath, name: &str, role: Role) {
        let first = name.split('/').next().unwrap_or(name);
        if !self.files.folder(scope).holds(first) {
            return;
        }
        let path = scope.join(name);
        let mut reader = self.files.reader();
        let has_folder = first == name || matches!(reader.resolve(&scope.join(first)), Target::Folder(_));
        if has_folder && !matches!(reader.resolve(&path), Target::Missing | Target::Folder(_)) {
            self.entries.push(Entry::new(path.clone(), role, scope, &self.session.show(&path)));
        }
    }

    fn skills(&mut self, scope: &RelPath) {
        let root = scope.join(".claude/skills");
        let found = self.files.expand(&root, SKILL_SEARCH_DEPTH);
        let mut owners = BTreeSet::new();
        let mut skills = Vec::new();
        for path in &found {
            match path.below(&root).and_then(|rest| rest.split_once('/')) {
                Some((folder, SKILL_FILE)) => skills.push(Entry::new(path.clone(), Role::Skill, scope, folder)),
                Some((folder, plugins::MANIFEST)) => self.plugin_folders.push(root.join(folder)),
                _ if path.name() != SKILL_FILE || path.split().0 == root.as_str() => continue,
                _ => {}
            }
            owners.insert(path.split().0.trim_end_matches("/.claude-plugin"));
        }
        sort_by_name(&mut skills);
        self.entries.extend(skills);
        for path in &found {
            let is_loose = path == &root || path.split().0 == root.as_str();
            // Files inside a skill are its own business.
            let own = usize::from(path.name() == SKILL_FILE);
            let is_unowned = || !path.lineage().rev().skip(1 + own).any(|folder| owners.contains(folder));
            let is_listed = own == 1 && path.below(&root).is_some_and(|rest| rest.matches('/').count() == 1);
            if is_loose || (!is_listed && path.name().eq_ignore_ascii_case(SKILL_FILE) && is_unowned()) {
                self.entries.push(Entry::new(path.clone(), Role::Stray, scope, ""));
            }
        }
    }
}

/// The `.md` files at any depth, named by their path, and the links that may have been meant as folders.
pub(super) fn markdown(files: &Files, root: &RelPath, role: Role, scope: &RelPath) -> Vec<Entry> {
    let entries = files.expand(root, usize::MAX).into_iter().filter_map(|path| match markdown_below(&path, root) {
        Some(name) => Some(Entry::new(path.clone(), role, scope, name)),
        None => path.extension().is_none().then(|| Entry::new(path.clone(), Role::Stray, scope, "")),
    });
    entries.collect()
}

/// A folder with a skill file is one command, and hides the other files directly in it.
pub(super) fn commands(files: &Files, root: &RelPath, scope: &RelPath) -> Vec<Entry> {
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
pub(super) fn sort_by_name(entries: &mut [Entry]) {
    const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let weight = |char: char| PUNCTUATION.find(char).unwrap_or(PUNCTUATION.len() + char as usize);
    entries.sort_by_cached_key(|entry| {
        let letters = entry.name.nfd().filter(|char| !is_combining_mark(*char)).flat_map(char::to_lowercase);
        (letters.map(weight).collect::<Vec<_>>(), entry.name.chars().map(char::is_uppercase).collect::<Vec<_>>())
    });
}
