//! The clients. No other code names one: it loops over [`ALL`], or reads a field of a [`Client`].

pub(crate) mod ai_rulez;
pub(crate) mod claude;
pub(crate) mod codex;
pub(crate) mod copilot;
pub(crate) mod cursor;
pub(crate) mod gemini;
pub(crate) mod opencode;
pub(crate) mod shared;

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use self::ai_rulez::sources::SOURCE_KEYS;
use self::shared::keys::SPECIFIED_KEYS;
use crate::files::{ClientFolders, Files, Reader};
use crate::load::{Client, Entry, Home, Key, Kind, Role};
use crate::text::{RelPath, series};

/// In the order in which reports list them.
pub(crate) static ALL: &[&Client] =
    &[&claude::CLIENT, &codex::CLIENT, &copilot::CLIENT, &cursor::CLIENT, &gemini::CLIENT, &opencode::CLIENT];

/// The client where none is chosen, and the one about which ai-rulez's rules speak.
pub(crate) static DEFAULT: &Client = &claude::CLIENT;

pub(crate) static IDS: [&str; ALL.len()] = {
    let (mut ids, mut index) = ([""; ALL.len()], 0);
    while index < ALL.len() {
        ids[index] = ALL[index].id;
        index += 1;
    }
    ids
};

/// Where people keep instructions that no client of ours reads.
const FOREIGN_HOME: Home = Home::files(".agents/rules", Role::Rule, ".md", &[]);

pub(crate) fn named(id: &str) -> Option<&'static Client> {
    ALL.iter().copied().find(|client| client.id == id)
}

pub(crate) fn folders() -> ClientFolders {
    ClientFolders {
        entered: ALL.iter().flat_map(|client| client.folders).copied().collect(),
        skipped: ALL.iter().flat_map(|client| client.checkouts).copied().collect(),
    }
}

/// The clients that always count, and those of which the project has a marker.
pub(crate) fn in_use(files: &Files, start: &RelPath, is_excluded: impl Fn(&RelPath) -> bool) -> Vec<&'static Client> {
    let mut reader = files.reader();
    let above: Vec<_> = start.lineage().map(RelPath::new).map(|folder| (files.folder(&folder), folder)).collect();
    let folders = above.iter().map(|(listing, path)| (path, listing));
    let first_name = |marker: &'static str| marker.split('/').next().unwrap_or(marker);
    let markers = ALL.iter().flat_map(|client| client.markers.iter().map(|it| (*client, *it, first_name(it))));
    let markers: Vec<_> = markers.collect();
    let mut firsts: Vec<&str> = markers.iter().map(|(.., first)| *first).collect();
    firsts.dedup();
    let mut found: Vec<&Client> = Vec::new();
    for (folder, listing) in folders.chain(files.walk_below(start).iter().map(|(path, listing)| (path, listing))) {
        for first in firsts.iter().filter(|first| listing.holds(first)) {
            for (client, marker, _) in markers.iter().filter(|(.., own)| own == first) {
                let path = folder.join(marker);
                if !found.contains(client)
                    && reader.exists(&path)
                    && !is_excluded(&path)
                    && !is_for_show(folder, start, &mut reader)
                {
                    found.push(client);
                }
            }
        }
    }
    ALL.iter().copied().filter(|client| client.markers.is_empty() || found.contains(client)).collect()
}

/// Whether a folder holds files for a client that the team itself need not use.
fn is_for_show(folder: &RelPath, start: &RelPath, reader: &mut Reader<'_>) -> bool {
    const SHOWN: [&str; 5] = ["example", "fixture", "sample", "test", "vendor"];
    let mut names = folder.below(start).unwrap_or_default().split('/');
    names.any(|name| {
        let mut words = name.split(|char: char| !char.is_alphabetic());
        words.any(|word| SHOWN.iter().any(|stem| word.starts_with(stem))) || is_own_name(name)
    }) || shared::is_sample(folder, start, reader)
}

/// Every documented frontmatter key, once for each client that reads it. An unknown key is never a finding.
pub(crate) fn keys() -> impl Iterator<Item = &'static Key> {
    ALL.iter().flat_map(|client| client.keys).chain(SPECIFIED_KEYS).chain(SOURCE_KEYS)
}

pub(crate) fn key(name: &str) -> Option<&'static Key> {
    keys().find(|key| key.name == name)
}

/// Says which of `clients` act on a key in one kind of file.
pub(crate) fn readers_of_key(clients: &[&Client], name: &str, role: Role) -> String {
    let (readers, mut others): (Vec<&Client>, Vec<_>) = clients.iter().partition(|it| it.reads_key(name, role));
    let say = |clients: &[&Client], verb: &str| match clients {
        [] => String::new(),
        [one] => format!("{} {verb}s it. ", one.title),
        _ => format!("{} {verb} it. ", series(clients.iter().map(|it| it.title), "and")),
    };
    if readers.is_empty() {
        return "No client acts on it here.".into();
    }
    others.retain(|client| client.keys.iter().any(|key| key.roles.contains(&role)));
    (say(&readers, "read") + &say(&others, "ignore")).trim_end().to_owned()
}

/// Whether a name in a folder is that of a client's own folder or settings.
pub(crate) fn is_own_name(name: &str) -> bool {
    let mut homes = homes().filter(|home| home.role != Role::Instructions);
    homes.any(|home| home.path.split('/').next() == Some(name)) || name == ".claude-plugin"
}

/// Whether a file lies where some client loads from, and so is no source file.
pub(crate) fn is_own_file(path: &RelPath) -> bool {
    static FIRST_NAMES: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| homes().filter_map(|home| home.path.split('/').next()).collect());
    path.segments().any(|name| FIRST_NAMES.contains(name)) && homes().any(|home| home.holds(path))
}

/// An instruction file is, whatever its name ends in.
pub(crate) fn is_markdown(path: &RelPath) -> bool {
    let mut homes = homes().filter(|home| home.role == Role::Instructions);
    matches!(path.extension(), Some("md" | "mdc")) || homes.any(|home| home.file_name() == Some(path.name()))
}

/// The kind of file that a path is meant to be, whether or not a client finds it.
pub(crate) fn role_by_name(path: &RelPath) -> Option<Role> {
    if !is_markdown(path) {
        return None;
    }
    let mut homes = homes().chain([&FOREIGN_HOME]);
    let by_name =
        homes.clone().find(|home| home.file_name().is_some_and(|name| path.name().eq_ignore_ascii_case(name)));
    by_name.or_else(|| homes.find(|home| home.role != Role::Skill && home.holds(path))).map(|home| home.role)
}

/// The folder or name in a path that marks it as some other client's.
pub(crate) fn foreign_part<'a>(client: &Client, path: &'a RelPath) -> Option<&'a str> {
    let is_a_folder = |name: &&str| ALL.iter().any(|it| it.folders.contains(name));

    match path.segments().find(is_a_folder) {
        Some(folder) if !client.folders.contains(&folder) => Some(folder),
        _ => (!client.reads_file(path.name()) && ALL.iter().any(|other| other.reads_file(path.name())))
            .then(|| path.name()),
    }
}

/// The kind of text that its place makes an entry, before it is read.
pub(crate) fn kind_of(entry: &Entry) -> Option<Kind> {
    match entry.role {
        Role::Instructions => Some(shared::texts::kind_of(&entry.path)),
        Role::Rule => Some(Kind::Rule),
        Role::Skill | Role::Command => Some(Kind::Skill),
        Role::Agent => Some(Kind::Agent),
        Role::Servers | Role::Settings | Role::Style | Role::Stray => None,
    }
}

/// Whether an `@path` in a file of this name works in every client that reads it.
pub(crate) fn all_follow_imports(clients: &[&Client], name: &str) -> bool {
    let mut readers = clients.iter().filter(|client| client.reads_file(name)).peekable();
    readers.peek().is_some() && readers.all(|client| client.imports.is_some())
}

fn homes() -> impl Iterator<Item = &'static Home> + Clone {
    ALL.iter().flat_map(|client| client.homes)
}

impl Serialize for Client {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id)
    }
}

impl JsonSchema for Client {
    fn schema_name() -> Cow<'static, str> {
        "Harness".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "enum": IDS.as_slice(), "description": "The client." })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::frontmatter::{Dialect, Frontmatters, STRICT};

    fn description(block: &str, dialect: &'static Dialect) -> Option<String> {
        let text = format!("---\n{block}\n---\nBody\n");
        Frontmatters::default().get(&text, dialect)?.keys.as_ref().ok()?.get("description")?.scalar_text()
    }

    #[test]
    fn each_client_repairs_in_its_own_way() {
        let rows = [
            ("description: a: b", [None, Some("a: b"), Some("a: b")]),
            ("description: a: b #c", [None, Some("a: b #c"), Some("a: b")]),
            ("x: a: b\ndescription: |-\n  c: d: e", [None, None, Some("c: d: e")]),
            ("description: d\nk2: a: b", [None, None, Some("d")]),
            ("description: d\npaths:\n\t- a", [None, Some("d"), None]),
            ("description: a --- b", [Some("a --- b"), Some("a"), Some("a --- b")]),
        ];
        let path = RelPath::new("SKILL.md");
        for (block, expected) in rows {
            let found = [&STRICT, (claude::CLIENT.dialect)(&path), (codex::CLIENT.dialect)(&path)]
                .map(|dialect| description(block, dialect));
            assert_eq!(found.each_ref().map(Option::as_deref), expected, "{block}");
        }
    }
}
