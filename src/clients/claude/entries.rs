//! The files that Claude Code looks at, in the order in which it sends them.

use super::user::User;
use crate::clients::shared::entries::{commands, file_at, markdown, sort_by_name};
use crate::clients::shared::plugins;
use crate::clients::shared::plugins::Installed;
use crate::clients::shared::settings::{LOCAL, SHARED};
use crate::clients::shared::{nested_scopes, scopes_in_checkout, start_scopes, strays};
use crate::files::{Files, Reader, Target};
use crate::load::{Entry, Part, Role, SKILL_FILE, Session};
use crate::text::RelPath;

const MARKS: [&str; 5] = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".mcp.json", ".claude"];

pub(super) fn list(
    installed: &[Installed],
    user: Option<&User>,
    session: &Session,
    reader: &mut Reader<'_>,
) -> Vec<Entry> {
    let files = reader.files;
    let checkout = scopes_in_checkout(&session.start, reader).swap_remove(0);
    let mut lister =
        Lister { session, files, checkout, entries: Vec::new(), commands: Vec::new(), plugin_folders: Vec::new() };
    if let Some(user) = user {
        lister.before_project(user);
    }
    lister.scopes(&start_scopes(session));
    if let Some(user) = user {
        lister.after_project(user);
    }

    let in_skills =
        lister.plugin_folders.iter().filter_map(|folder| Installed::in_skills_folder(folder, session, reader));
    let in_skills: Vec<Installed> = in_skills.collect();
    lister.entries.extend(plugins::entries(&installed.iter().chain(&in_skills).collect::<Vec<_>>(), session, files));
    for scope in nested_scopes(session, files, &MARKS) {
        lister.scopes(std::slice::from_ref(scope));
    }
    strays::add(&mut lister.entries, session, files);
    if session.part == Part::All {
        let strays = plugins::strays(installed, &lister.entries, session, files);
        lister.entries.extend(strays);
        lister.unlisted_plugins(installed);
    }
    lister.entries
}

/// The agents of the user, of the start folder and those above it, and then those of the plugins that load.
pub(super) fn agents(
    installed: &[Installed],
    user: Option<&User>,
    session: &Session,
    reader: &mut Reader<'_>,
) -> Vec<Entry> {
    reader.depend_on_tree();
    let scopes = scopes_in_checkout(&session.start, reader);
    let folders = user.map(|user| (user.folder.join("agents"), &session.start)).into_iter();
    let folders = folders.chain(scopes.iter().map(|scope| (scope.join(".claude/agents"), scope)));
    let own = folders.flat_map(|(folder, scope)| markdown(reader.files, &folder, Role::Agent, scope));
    let loaded: Vec<&Installed> = installed.iter().filter(|it| it.plugin.dormant.is_none()).collect();
    own.chain(plugins::entries(&loaded, session, reader.files)).filter(|entry| entry.role == Role::Agent).collect()
}

struct Lister<'a> {
    session: &'a Session,
    files: &'a Files,
    /// Above this folder, only instructions, rules and servers are found.
    checkout: RelPath,
    entries: Vec<Entry>,
    /// The user's, until they are sorted in among those of the project.
    commands: Vec<Entry>,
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
            if matches!(self.files.reader().resolve(&scope.join(".claude")), Target::Folder(_)) {
                self.entries.extend(markdown(self.files, &scope.join(".claude/rules"), Role::Rule, scope));
                furnished.extend(Some(scope).filter(|scope| scope.is_within(&self.checkout)));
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

    fn before_project(&mut self, user: &User) {
        let start = &self.session.start;
        self.users_file(&user.folder.join("CLAUDE.md"), Role::Instructions);
        self.entries.extend(markdown(self.files, &user.folder.join("rules"), Role::Rule, start));
        for folder in &user.above {
            for name in ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", ".claude/AGENTS.md", "CLAUDE.local.md"] {
                self.users_file(&folder.join(name), Role::Instructions);
            }
            self.entries.extend(markdown(self.files, &folder.join(".claude/rules"), Role::Rule, start));
        }
        self.skills(&user.folder.join("skills"), start);
        self.commands = commands(self.files, &user.folder.join("commands"), start);
    }

    fn after_project(&mut self, user: &User) {
        for (folder, role) in [("agents", Role::Agent), ("output-styles", Role::Style)] {
            self.entries.extend(markdown(self.files, &user.folder.join(folder), role, &self.session.start));
        }
        self.users_file(&user.notes, Role::Instructions);
        self.users_file(&user.settings(), Role::Settings);
        self.users_file(&user.state, Role::Servers);
    }

    fn users_file(&mut self, path: &RelPath, role: Role) {
        self.entries.extend(file_at(self.session, self.files, &self.session.start, path, role));
    }

    fn listings(&mut self, scopes: &[&RelPath]) {
        scopes.iter().rev().for_each(|scope| self.skills(&scope.join(".claude/skills"), scope));
        let mut found = std::mem::take(&mut self.commands);
        found
            .extend(scopes.iter().rev().flat_map(|scope| commands(self.files, &scope.join(".claude/commands"), scope)));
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

    fn skills(&mut self, root: &RelPath, scope: &RelPath) {
        let mut skills = Vec::new();
        for path in self.files.expand(root, 3) {
            match path.below(root).and_then(|rest| rest.split_once('/')) {
                Some((folder, SKILL_FILE)) => skills.push(Entry::new(path.clone(), Role::Skill, scope, folder)),
                Some((folder, plugins::MANIFEST)) => self.plugin_folders.push(root.join(folder)),
                _ => {}
            }
        }
        sort_by_name(&mut skills);
        self.entries.extend(skills);
    }

    /// The manifests of plugins that lie in `.claude/plugins`, and in no marketplace.
    fn unlisted_plugins(&mut self, installed: &[Installed]) {
        let start = &self.session.start;
        let is_listed = |path: &RelPath| installed.iter().any(|it| it.plugin.path.join(plugins::MANIFEST) == *path);
        let found = self.files.expand(&start.join(".claude/plugins"), 3).into_iter();
        let found = found.filter(|path| path.ends_with(plugins::MANIFEST) && !is_listed(path));
        self.entries.extend(found.map(|path| Entry::new(path, Role::Stray, start, "")));
    }
}
