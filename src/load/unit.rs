//! What a loader makes of one entry file, and what it says when it makes nothing of it.

use std::sync::Arc;

use arcstr::ArcStr;
use smallvec::SmallVec;
use thin_vec::ThinVec;

use crate::files::{File, Place, ReadError};
use crate::load::{Artifact, Role};
use crate::text::RelPath;

#[derive(Debug, Default)]
pub(crate) struct Unit {
    pub(crate) file: Option<File>,
    /// What loads, or with a `skip` what would have.
    pub(crate) candidates: Vec<Artifact>,
    /// Why the file is passed over. Hovers, `why` and the rules all read this one verdict.
    pub(crate) skip: Option<Box<Skip>>,
    pub(crate) lost_imports: ThinVec<LostImport>,
    /// Why the file could not be read or decoded.
    pub(crate) problem: Option<ArcStr>,
    /// The file holds only this path, as a symlink does where Git could not make one.
    pub(crate) link_as_text: Option<RelPath>,
    pub(crate) claims: SmallVec<[Claim; 2]>,
    pub(crate) uses: ThinVec<Use>,
    /// What its listing would take with no budget.
    pub(crate) listing: Option<Arc<ListingSize>>,
}

impl Unit {
    pub(crate) fn artifacts(&self) -> &[Artifact] {
        if self.skip.is_some() { &[] } else { &self.candidates }
    }

    /// What rules look at: what loads, or would with its plugin.
    pub(crate) fn checked(&self) -> &[Artifact] {
        if self.skip.as_ref().is_some_and(|skip| skip.kind != SkipKind::Dormant) { &[] } else { &self.candidates }
    }

    /// Whether a rule about passed-over files may have something to say.
    pub(crate) fn is_troubled(&self) -> bool {
        let is_fault = |skip: &Skip| !matches!(skip.kind, SkipKind::TurnedOff | SkipKind::Dormant | SkipKind::ByDesign);
        self.link_as_text.is_some() || self.skip.as_deref().is_some_and(is_fault)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Skip {
    pub(crate) kind: SkipKind,
    /// A clause, such as "it has no description".
    pub(crate) why: String,
    /// The text that decides it.
    pub(crate) place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum SkipKind {
    /// Its place is this other path. If in doubt, it may be meant for another tool.
    Misplaced {
        to: RelPath,
        is_doubtful: bool,
    },
    /// Found, and discarded for what it holds.
    Dropped,
    Dangling,
    /// This other file takes its place, probably by accident.
    Shadowed(RelPath),
    /// This other file has its name, and is a copy that was meant for another client.
    Twin(RelPath),
    /// Instructions that are only the fallback for this other file, which does not bring them in.
    Superseded(RelPath),
    Unreadable,
    /// Settings that the client discards whole.
    Void,
    /// The client refuses to start because of it.
    Stops,
    /// It loads only if a text that does load sends the model there.
    ByReference,
    /// A setting turns it off.
    TurnedOff,
    /// It is a sound part of a plugin that does not load here.
    Dormant,
    /// Nothing is wrong: the client is not meant to load it here.
    ByDesign,
}

impl Skip {
    pub(crate) fn err<T>(kind: SkipKind, place: Place, why: impl Into<String>) -> Result<T, Box<Skip>> {
        Err(Box::new(Skip { kind, why: why.into(), place }))
    }
}

/// A place at which a file names a skill, agent or style.
#[derive(Clone, Debug)]
pub(crate) struct Use {
    pub(crate) role: Role,
    pub(crate) name: String,
    pub(crate) place: Place,
    pub(crate) purpose: Purpose,
    /// What comes of a name that does not work, such as "no style loads".
    pub(crate) if_lost: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A setting chooses it, by its listed name.
    Select,
    /// A setting hides it, by its listed name. That does not reach into a plugin.
    Hide,
    /// An agent starts with its whole text. Any of its names will do, but it must be listed at start.
    Preload,
}

/// An `@path` that brings nothing in.
#[derive(Clone, Debug)]
pub(crate) struct LostImport {
    pub(crate) directive: Place,
    pub(crate) written: String,
    pub(crate) loss: Loss,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    Missing(RelPath),
    Folder(RelPath),
    Extension(RelPath),
    /// With the most hops that are followed.
    TooDeep(RelPath, usize),
    /// With the setting that does it.
    Excluded(RelPath, &'static str),
    /// It lies outside the start folder, so the client asks its user first.
    NeedsApproval {
        path: RelPath,
        tokens: usize,
    },
    /// The client passes over a file of this size, so it costs nothing.
    Skipped {
        path: RelPath,
        size: usize,
        limit: usize,
    },
    Unreadable(RelPath, ReadError),
    AbsoluteOrHome,
    Outside,
    TooMany,
    ImporterUnread(ReadError),
}

impl Loss {
    /// The file that the import names, where that is known.
    pub(crate) fn target(&self) -> Option<&RelPath> {
        match self {
            Loss::Missing(path)
            | Loss::Folder(path)
            | Loss::Extension(path)
            | Loss::TooDeep(path, _)
            | Loss::Excluded(path, _)
            | Loss::NeedsApproval { path, .. }
            | Loss::Skipped { path, .. }
            | Loss::Unreadable(path, _) => Some(path),
            Loss::AbsoluteOrHome | Loss::Outside | Loss::TooMany | Loss::ImporterUnread(_) => None,
        }
    }

    /// Why the start total cannot be known, in ai-rulez's words. `None` if the import surely costs nothing.
    pub(crate) fn unknown_cost(&self) -> Option<String> {
        match self {
            Loss::AbsoluteOrHome => Some("an absolute or home path is not modeled".into()),
            Loss::Outside => Some("the path resolves outside the repository root".into()),
            Loss::Unreadable(_, fault) => Some(fault.to_string()),
            Loss::TooMany => Some(format!("the file has more than {} imports", super::MAX_IMPORTS)),
            Loss::ImporterUnread(fault) => Some(format!("the importing file was not read: {fault}")),
            _ => None,
        }
    }
}

/// Something that only one unit of a scope can have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    pub(crate) stage: Stage,
    pub(crate) space: Space,
    pub(crate) key: RelPath,
    /// The lowest wins; among equals, inventory order decides.
    pub(crate) rank: i32,
}

/// Claims settle in this order, and a unit that loses its file or name claims nothing more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    File,
    Name,
    Import,
    Alias,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    /// Real files whose text loads with its scope.
    Text,
    /// Real files that wait, or are listed.
    Other,
    Skills,
    /// Among equals, the last wins.
    Agents,
    Roles,
}

/// What a listing takes of the budget, in the client's own measure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ListingSize {
    pub(crate) bare: usize,
    pub(crate) full: usize,
    /// What it frees by replacing one of the client's own skills.
    pub(crate) freed: usize,
    /// Name and description, for a client that sorts and shortens by them.
    pub(crate) words: Option<Box<(String, String)>>,
}

/// What the other units leave to this one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ruling {
    /// Each claim that it lost, and to which entry.
    pub(crate) lost: ThinVec<(Claim, RelPath)>,
    pub(crate) room: Room,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Room {
    #[default]
    Whole,
    /// This many characters of its description.
    Characters(usize),
    Absent,
}
