//! The skills, commands and agents, each with its copies for other clients, and the places that call it by name.

use std::collections::BTreeMap;

use super::calls::{self, Call, is_in_name};
use super::texts::{self, Search, Text};
use crate::analysis::inventory::{Inventory, Slot};
use crate::analysis::{Analysis, View};
use crate::clients;
use crate::files::{File, Place};
use crate::fix::Fix;
use crate::load::{Role, SKILL_FILE, SkipKind};
use crate::syntax::{Node, unquoted};
use crate::text::{RelPath, Span};

pub(crate) struct Callables<'a> {
    analysis: &'a Analysis,
    all: Vec<Callable>,
}

pub(crate) struct Callable {
    /// `Skill` stands for a command too.
    pub(crate) role: Role,
    /// The folder that owns it.
    scope: RelPath,
    /// Its plugin and a command's folders, as in `plugin:folder`.
    prefix: String,
    pub(crate) copies: Vec<Copy>,
}

pub(crate) struct Copy {
    pub(crate) file: File,
    /// The folder of a skill, else the file: what is named after it.
    pub(crate) home: RelPath,
    /// The value of its own `name` key.
    pub(crate) label: Option<Place>,
}

impl<'a> Callables<'a> {
    pub(crate) fn new(analysis: &'a Analysis) -> Callables<'a> {
        let mut found: BTreeMap<_, Callable> = BTreeMap::new();
        for slot in analysis.observed().chain([analysis.inventory(View::Sources)]).flat_map(Inventory::slots) {
            let Some(copy) = Copy::of(analysis, slot) else { continue };
            let role = if slot.entry.role == Role::Agent { Role::Agent } else { Role::Skill };
            let (prefix, plugin) = (prefix_of(slot), slot.entry.plugin.as_ref());
            let scope = plugin.map_or(&slot.entry.scope, |plugin| &plugin.path).clone();
            let key = (role == Role::Agent, scope.clone(), prefix.clone(), name_of(&copy.home).to_owned());
            let callable = found.entry(key).or_insert_with(|| Callable { role, scope, prefix, copies: Vec::new() });
            if callable.copies.iter().all(|known| known.file.real != copy.file.real) {
                callable.copies.push(copy);
            }
        }
        Callables { analysis, all: found.into_values().collect() }
    }

    /// The one whose name is under a cursor, and the last part of that name.
    pub(crate) fn at(&self, file: &File, offset: usize) -> Option<(&Callable, Place)> {
        let content = file.text();
        let offset = offset
            + usize::from(content[offset..].starts_with(['/', '$', '@']) && !content[..offset].ends_with(is_in_name));
        let word = Span::new(
            content[..offset].trim_end_matches(is_in_name).len(),
            content.len() - content[offset..].trim_start_matches(is_in_name).len(),
        );
        let is_label = |copy: &Copy| copy.label.as_ref().is_some_and(|it| it.file.real == file.real && it.span == word);
        if let Some(own) = self.all.iter().find(|it| it.copies.iter().any(is_label)) {
            return Some((own, file.at(word)));
        }
        let is_tagged = content[..word.start].ends_with('@') && word.of(content).starts_with("agent-");
        let word = if is_tagged { Span::new(word.start + "agent-".len(), word.end) } else { word };
        let calls = calls::all_in(&Text::of(self.analysis, file)?, word.of(content));
        let call = calls.iter().find(|call| call.span.end == word.end)?;
        Some((self.called(file, call, &self.named(word.of(content)))?, file.at(word)))
    }

    /// Where `name` stands for it, without any prefix. Its own `name` key is not among them.
    pub(crate) fn uses(&self, callable: &Callable, name: &str) -> Vec<Place> {
        let last_part = |Place { file, span }| file.at(Span::new(span.end - name.len(), span.end));
        self.calls(callable, name).into_iter().map(last_part).collect()
    }

    /// The same places, with their prefixes.
    fn calls(&self, callable: &Callable, name: &str) -> Vec<Place> {
        let (mut places, named) = (Vec::new(), self.named(name));
        for text in texts::all(self.analysis, &Search::new([name].into_iter()), |_| false) {
            let calls = calls::all_in(&text, name).into_iter();
            let own =
                calls.filter(|call| self.called(&text.file, call, &named).is_some_and(|it| std::ptr::eq(it, callable)));
            places.extend(own.map(|call| text.file.at(call.span)));
        }
        places
    }

    /// Whether another one would share a name with it.
    pub(crate) fn is_taken(&self, callable: &Callable, name: &str) -> bool {
        let is_rival =
            |it: &&Callable| (it.role, &it.scope, &it.prefix) == (callable.role, &callable.scope, &callable.prefix);
        self.named(name).into_iter().filter(is_rival).any(|it| !std::ptr::eq(it, callable))
    }

    /// The edits for each name that changes because its folder or file gets another.
    pub(super) fn renamed_by(&self, fix: &Fix) -> Vec<(Place, String)> {
        let mut edits = Vec::new();
        for callable in &self.all {
            edits.extend(self.regrouped(callable, fix).into_iter().flatten());
            let written = callable.copies.iter().filter(|it| !self.analysis.config.is_generated(&it.file));
            let names: Vec<(&Copy, Option<String>)> =
                written.map(|it| (it, it.name_after(callable.role, fix))).collect();
            for (copy, new) in &names {
                edits.extend(copy.label.clone().filter(|label| label.text() == name_of(&copy.home)).zip(new.clone()));
            }
            // While a copy keeps the old name, its uses still work.
            if let Some((copy, Some(new))) = names.first().filter(|(_, new)| names.iter().all(|(_, it)| it == new)) {
                edits.extend(self.uses(callable, name_of(&copy.home)).into_iter().map(|place| (place, new.clone())));
            }
        }
        edits
    }

    /// The edits for a command that moves to another folder of commands, as the folders are a part of its name.
    fn regrouped(&self, callable: &Callable, fix: &Fix) -> Option<Vec<(Place, String)>> {
        let [copy] = &callable.copies[..] else { return None };
        let (old, new) = (&copy.home, &fix.moved(&copy.home));
        let (before, after) = command_folders(old).zip(command_folders(new)).filter(|(a, b)| a != b)?;
        let plugin = callable.prefix.strip_suffix(&before.join(":"))?.trim_end_matches(':');
        let renamed = |call: Place| {
            let plugin = Some(plugin).filter(|it| !it.is_empty() && call.text().starts_with(it));
            let parts: Vec<&str> = plugin.into_iter().chain(after.iter().copied()).chain([name_of(new)]).collect();
            (call, parts.join(":"))
        };
        Some(self.calls(callable, name_of(old)).into_iter().map(renamed).collect())
    }

    fn named(&self, name: &str) -> Vec<&Callable> {
        self.all.iter().filter(|callable| callable.names().any(|it| it == name)).collect()
    }

    /// Of those with its name, the one with that prefix that is nearest to the file.
    fn called<'b>(&self, file: &File, call: &Call, named: &[&'b Callable]) -> Option<&'b Callable> {
        let (prefix, name) = call.span.of(file.text()).rsplit_once(':').unwrap_or(("", call.span.of(file.text())));
        let fitting = named.iter().copied().filter(|it| {
            (prefix.is_empty() || it.prefix == prefix)
                && call.role.map_or_else(|| !self.is_also_a_folder(it, name), |role| role == it.role)
        });
        fitting.max_by_key(|it| {
            let nearness = file.real.is_within(&it.scope).then(|| it.scope.segments().count());
            (it.prefix == prefix, nearness)
        })
    }

    /// A package may have given the skill its name.
    fn is_also_a_folder(&self, callable: &Callable, name: &str) -> bool {
        let is_own = |path: &RelPath| {
            callable.copies.iter().any(|copy| copy.home == *path) || path.segments().any(clients::is_own_name)
        };
        !self.analysis.files.walked().ending_with(&RelPath::new(name)).all(|path| is_own(&path))
    }
}

impl Callable {
    /// A skill answers to its folder's name and to its own. An agent that has one of its own answers only to that.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.copies.iter().flat_map(|copy| {
            let label = copy.label.as_ref().map(Place::text);
            label.into_iter().chain((label.is_none() || self.role == Role::Skill).then(|| name_of(&copy.home)))
        })
    }
}

impl Copy {
    fn of(analysis: &Analysis, slot: &Slot) -> Option<Copy> {
        let is_misplaced = slot.unit.skip.as_ref().is_some_and(|it| matches!(it.kind, SkipKind::Misplaced { .. }));
        if is_misplaced || !matches!(slot.entry.role, Role::Skill | Role::Command | Role::Agent) {
            return None;
        }
        let file = slot.unit.file.clone().filter(|file| !analysis.files.is_in_other_checkout(&file.real))?;
        let is_in_folder = file.real.name() == SKILL_FILE || file.real.name() == "COMMAND.md";
        let home = if is_in_folder { file.real.parent() } else { file.real.clone() };
        let name = if file.real.extension() == Some("toml") {
            file.doc.toml().ok().and_then(|keys| keys.get("name").cloned())
        } else {
            clients::ALL.iter().find_map(|client| client.keys_of(&file).get("name")).cloned()
        };
        let label = name.filter(Node::is_string).map(|name| file.at(unquoted(name.span, file.text())));
        (!analysis.layout.root.is_within(&home)).then_some(Copy { file, home, label })
    }

    /// The name that a move gives it, if that is a new one and it stays what it is.
    fn name_after(&self, role: Role, fix: &Fix) -> Option<String> {
        let (old, home) = (name_of(&self.home), fix.moved(&self.home));
        let new = Some(name_of(&home)).filter(|new| *new != old && !new.is_empty() && new.chars().all(is_in_name))?;
        let is_named_by_key = role == Role::Agent && self.label.as_ref().is_some_and(|label| label.text() != old);
        let stays = clients::role_by_name(&fix.moved(&self.file.real)) == clients::role_by_name(&self.file.real);
        let is_sibling = home.parent().name() == self.home.parent().name();
        (stays && is_sibling && !is_named_by_key).then(|| new.to_owned())
    }

    /// Its folder or file under another name.
    pub(crate) fn home_as(&self, name: &str) -> RelPath {
        self.home.parent().join(&format!("{name}{}", &self.home.name()[name_of(&self.home).len()..]))
    }
}

/// What a folder or file makes it called.
pub(crate) fn name_of(home: &RelPath) -> &str {
    let name = home.name();
    [".agent.md", ".md", ".toml"].into_iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

fn prefix_of(Slot { entry, .. }: &Slot) -> String {
    let folders = command_folders(&entry.path).filter(|_| entry.role == Role::Command).unwrap_or_default();
    let plugin = entry.plugin.iter().map(|plugin| plugin.name.as_str());
    plugin.chain(folders).collect::<Vec<_>>().join(":")
}

/// The folders between a folder of commands and a command's file.
fn command_folders(path: &RelPath) -> Option<Vec<&str>> {
    let mut above: Vec<&str> = path.split().0.split('/').collect();
    let top = above.iter().rposition(|name| matches!(*name, "commands" | "command"))?;
    (path.name() != "COMMAND.md" && path.extension().is_some()).then(|| above.split_off(top + 1))
}
