//! Finds the skill, agent or style that a name stands for.

use std::borrow::Cow;
use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::inventory::Inventory;
use crate::load::{Artifact, Kind, Purpose, Role, SKILL_FILE, SkipKind, Use};
use crate::text::slip::{is_slip, plain};

/// A search for a typo looks at every name, so only so many are made.
const MOST_SEARCHES: usize = 100;

pub(crate) struct Names<'a> {
    listed: FxHashMap<(Role, Cow<'a, str>), &'a Artifact>,
    /// By frontmatter name, or without a plugin's prefix.
    aliases: FxHashMap<(Role, &'a str), &'a Artifact>,
    /// By each of those and by the file's name, in plain spelling.
    alike: FxHashMap<(Role, String), &'a Artifact>,
    all: Vec<(Role, &'a Artifact)>,
    searches: Cell<usize>,
}

pub(crate) enum Named<'a> {
    Works(&'a Artifact),
    /// The name is right, but the use does not reach this artifact.
    Unreached(&'a Artifact),
    /// The name is wrong, and this artifact was meant.
    Meant(&'a Artifact),
    /// It may be the user's or the client's own.
    Unknown,
}

impl<'a> Names<'a> {
    pub(crate) fn of(inventory: &'a Inventory) -> Names<'a> {
        let (mut listed, mut aliases, mut alike) = (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        let mut all = Vec::new();
        for slot in inventory.slots() {
            if slot.unit.skip.as_ref().is_some_and(|skip| skip.kind == SkipKind::Dormant) {
                continue;
            }
            for artifact in &slot.unit.candidates {
                let role = match artifact.kind {
                    Kind::Skill => Role::Skill,
                    Kind::Agent => Role::Agent,
                    Kind::OutputStyle => Role::Style,
                    _ => continue,
                };
                let label = artifact.file().doc.keys(inventory.session.dialect(artifact.file())).get_str("name");
                let name = listed_name(artifact, inventory);
                listed.entry((role, name.clone())).or_insert(artifact);
                for alias in label.into_iter().chain([artifact.bare_name()]) {
                    aliases.entry((role, alias)).or_insert(artifact);
                }
                for other in label.into_iter().chain([&name, artifact.bare_name(), last_name(artifact.path().as_str())])
                {
                    alike.entry((role, plain(other))).or_insert(artifact);
                }
                all.push((role, artifact));
            }
        }
        Names { listed, aliases, alike, all, searches: Cell::new(0) }
    }

    pub(crate) fn find(&self, used: &Use) -> Named<'a> {
        let key = (used.role, used.name.as_str());
        let alias = self.aliases.get(&key).filter(|_| used.purpose == Purpose::Preload);
        let Some(&found) = self.listed.get(&(used.role, Cow::Owned(used.name.clone()))).or(alias) else {
            // A bare name that only a plugin has may well be the user's own too.
            let meant = self.meant(used).filter(|it| it.plugin.is_none() || used.purpose != Purpose::Hide);
            return meant.map_or(Named::Unknown, Named::Meant);
        };
        let is_reached = match used.purpose {
            Purpose::Select => true,
            Purpose::Hide => found.plugin.is_none(),
            Purpose::Preload => found.is_at_start(),
        };
        if is_reached { Named::Works(found) } else { Named::Unreached(found) }
    }

    fn meant(&self, used: &Use) -> Option<&'a Artifact> {
        let name = last_name(&used.name);
        if let Some(found) = self.alike.get(&(used.role, plain(name))) {
            return Some(found);
        }
        if self.searches.replace(self.searches.get() + 1) >= MOST_SEARCHES {
            return None;
        }
        self.all.iter().find(|(role, it)| *role == used.role && is_slip(name, &it.name)).map(|(_, it)| *it)
    }
}

/// The name by which a setting must call it. A style's artifact is named after its path.
pub(crate) fn listed_name<'a>(artifact: &'a Artifact, inventory: &Inventory) -> Cow<'a, str> {
    if artifact.kind != Kind::OutputStyle {
        return Cow::Borrowed(&artifact.name);
    }
    let name = artifact
        .file()
        .doc
        .keys(inventory.session.dialect(artifact.file()))
        .get_str("name")
        .unwrap_or(artifact.path().stem());
    artifact.plugin.as_ref().map_or(name.into(), |plugin| format!("{}:{name}", plugin.name).into())
}

/// The name that a path stands for.
fn last_name(path: &str) -> &str {
    let path = path.trim_end_matches(SKILL_FILE).trim_end_matches('/').trim_end_matches(".md");
    path.rsplit('/').next().unwrap_or(path)
}
