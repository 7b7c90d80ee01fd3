//! The `ai-rulez` model: the inventory that `ai-rulez exposure` reports, right or not.

mod claude;
mod codex;
pub(crate) mod header;
mod imports;
mod marketplace;
pub(crate) mod sources;

use crate::files::{EntryKind, Files};
use crate::load::{Client, Entry, MakeLoader, Part, Session};
use crate::text::RelPath;

pub(crate) const READ_LIMIT: usize = 1024 * 1024;
/// What AR964 cites for the budget.
pub(crate) const LISTING_SOURCE: &str = "https://code.claude.com/docs/en/skills";
const DEFAULT_WINDOW: usize = 200_000;

/// The clients that ai-rulez knows. Any other is always `observed`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Harness {
    Claude,
    Codex,
}

impl Harness {
    pub(crate) const ALL: [Harness; 2] = [Harness::Claude, Harness::Codex];

    pub(crate) fn of(client: &Client) -> Option<Harness> {
        match client.id {
            "claude" => Some(Harness::Claude),
            "codex" => Some(Harness::Codex),
            _ => None,
        }
    }

    pub(crate) fn loader(self) -> MakeLoader {
        match self {
            Harness::Claude => |session, reader| Box::new(claude::Claude::new(session, reader)),
            Harness::Codex => |session, _| Box::new(codex::Codex::new(session)),
        }
    }

    /// What stands before "session" and "start budget" in AR9W3.
    pub(crate) fn qualifier(self) -> &'static str {
        match self {
            Harness::Claude => "",
            Harness::Codex => "codex ",
        }
    }

    /// Its key in `[exposure]`.
    pub(crate) fn budget_key(self) -> &'static str {
        match self {
            Harness::Claude => "start_budget",
            Harness::Codex => "codex_start_budget",
        }
    }
}

/// Which files a client's inventory looks at.
struct Selection {
    /// Names that count in any folder.
    names: &'static [&'static str],
    /// Folders in which any name may count.
    folders: &'static [&'static str],
    /// Names in the start folder that count even when Git ignores them, as do `folders` there.
    always: &'static [&'static str],
}

impl Selection {
    /// The files that `recognize` takes, in the walk's order. No link to a folder is followed.
    fn entries(&self, session: &Session, files: &Files, recognize: impl Fn(&RelPath) -> Option<Entry>) -> Vec<Entry> {
        let mut entries = Vec::new();
        let mut folders: Vec<_> = files
            .walk_below(&session.start)
            .iter()
            .take(if session.part == Part::All { usize::MAX } else { 1 })
            .collect();
        if session.part != Part::All {
            folders.extend(self.folders.iter().flat_map(|name| files.walk_below(&session.start.join(name))));
        }
        for (path, folder) in folders {
            let is_special =
                path.as_str().contains('.') && path.segments().any(|segment| self.folders.contains(&segment));
            let is_candidate = |name: &str| is_special || self.names.contains(&name);
            let names = folder.entries().filter(|(name, kind)| *kind != EntryKind::Folder && is_candidate(name));
            let found = names.filter_map(|(name, _)| recognize(&path.join(name)));
            entries.extend(found.filter(|entry| self.sees(session, files, &entry.path)));
        }
        entries
    }

    fn sees(&self, session: &Session, files: &Files, path: &RelPath) -> bool {
        let first = path.below(&session.start).and_then(|rest| rest.split('/').next()).unwrap_or_default();
        self.always.contains(&first) || self.folders.contains(&first) || !files.is_ignored_and_untracked(path)
    }
}

/// Splits a path below the start folder at its first folder named `anchor`: the scope, and the names after it.
fn anchored<'a>(session: &Session, path: &'a RelPath, anchor: &str) -> Option<(RelPath, Vec<&'a str>)> {
    let segments: Vec<&str> = path.below(&session.start)?.split('/').collect();
    let at = segments.iter().position(|segment| *segment == anchor)?;
    Some((session.start.join(&segments[..at].join("/")), segments[at + 1..].to_vec()))
}
