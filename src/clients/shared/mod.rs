//! Formats and searches that several clients have in common.

pub(crate) mod entries;
pub(crate) mod gates;
pub(crate) mod hooks;
pub(crate) mod keys;
pub(crate) mod listings;
pub(crate) mod plugins;
pub(crate) mod servers;
pub(crate) mod setting_keys;
pub(crate) mod settings;
pub(crate) mod strays;
pub(crate) mod texts;
pub(crate) mod variables;

use crate::files::{File, Files, Place, Reader};
use crate::load::{Entry, Loaded, Part, SKILL_FILE, Session, Skip, SkipKind};
use crate::text::RelPath;

/// Why a file loads that only a setting brings in.
pub(crate) const SELECTED: &str = "the configuration selects it";

/// The start folder and those above it, outermost first.
pub(crate) fn start_scopes(session: &Session) -> Vec<RelPath> {
    session.start.lineage().map(RelPath::new).collect()
}

/// The folders below the start folder that hold one of `names`.
pub(crate) fn nested_scopes<'a>(
    session: &'a Session,
    files: &'a Files,
    names: &'a [&str],
) -> impl Iterator<Item = &'a RelPath> {
    let below = if session.part == Part::All { files.walk_below(&session.start) } else { &[] };
    let holding = below.iter().filter(|(_, folder)| names.iter().any(|name| folder.holds(name)));
    let visited =
        session.visits.iter().filter(|path| path.is_within(&session.start) && files.walk_below(path).is_empty());
    holding
        .map(|(path, _)| path)
        .chain(visited)
        .filter(|path| **path != session.start && !session.client.folders.contains(&path.name()))
}

/// A rank by which the entry nearest to the start folder wins a name. The user's is the farthest.
pub(crate) fn nearness(entry: &Entry) -> i32 {
    if entry.is_users() { 1 } else { -i32::try_from(entry.scope.segments().count()).unwrap_or(0) }
}

/// The verdict on what a setting keeps out, if there is such a setting.
pub(crate) fn turned_off(setting: Option<Place>, why: &str) -> Loaded {
    setting.map_or(Ok(()), |place| Skip::err(SkipKind::TurnedOff, place, why))
}

/// A folder and those above it, outermost first, as far up as the nearest `.git`.
pub(crate) fn scopes_in_checkout(folder: &RelPath, reader: &mut Reader<'_>) -> Vec<RelPath> {
    let mut scopes: Vec<RelPath> = folder.lineage().map(RelPath::new).collect();
    let top = scopes.iter().rposition(|scope| scope.is_top() || reader.exists(&scope.join(".git")));
    scopes.split_off(top.unwrap_or(0))
}

/// The verdict on a file of the outer repository, for a session that starts in a submodule.
pub(crate) fn outside_checkout(path: &RelPath, session: &Session, reader: &mut Reader<'_>) -> Option<Skip> {
    let top = scopes_in_checkout(&session.start, reader).into_iter().next()?;
    let why = "it lies above the submodule in which the session starts".into();
    (!path.is_within(&top)).then(|| Skip { kind: SkipKind::ByDesign, why, place: File::absent(path).first_line() })
}

/// Whether a folder is a template, a translation or a skill's own material. No session starts there.
pub(crate) fn is_sample(folder: &RelPath, start: &RelPath, reader: &mut Reader<'_>) -> bool {
    let is_translation = |step: &RelPath| {
        let language = step.name().split(['-', '_']).next().unwrap_or_default();
        language.len() == 2 && matches!(step.parent().name(), "docs" | "i18n" | "locales" | "translations")
    };
    let mut steps = folder.lineage().map(RelPath::new).filter(|step| !start.is_within(step));
    steps.any(|it| {
        matches!(it.name(), "template" | "templates") || is_translation(&it) || reader.exists(&it.join(SKILL_FILE))
    })
}
