//! What a client says is wrong with a file, and what would put it right.

use crate::files::Place;
use crate::text::RelPath;

/// A rule decides whether it becomes a finding.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) kind: FaultKind,
    pub(crate) place: Place,
    /// What it is about, such as "Codex stops reading here". It has no figure, as acceptances match on it.
    pub(crate) subject: String,
    /// What follows the subject in the message.
    pub(crate) rest: String,
    pub(crate) related: Vec<Related>,
    pub(crate) repair: Option<Repair>,
    /// The team may have meant it.
    pub(crate) is_doubtful: bool,
    /// A generator makes it in file after file, so that one finding counts those beside it.
    pub(crate) floods: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    KeyIgnored,
    SettingIgnored,
    EntryDropped,
    InstructionsHidden,
    ChainCut,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Related {
    pub(crate) place: Place,
    pub(crate) message: String,
}

/// A fix as data. `fix` turns it into edits when someone asks.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Repair {
    /// Quote what keeps the frontmatter from parsing.
    Quote,
    /// Add `paths` with these patterns.
    Gate(Vec<String>),
    Replace {
        title: String,
        place: Place,
        text: String,
    },
    /// Several replacements that belong together.
    Rewrite {
        title: String,
        edits: Vec<(Place, String)>,
    },
    Create {
        title: String,
        files: Vec<(RelPath, String)>,
    },
    Move {
        title: String,
        moves: Vec<(RelPath, RelPath)>,
    },
    /// Move each skill file, with what belongs to it, to the path beside it.
    Relocate(Vec<(RelPath, RelPath)>),
    /// Take a leak out of the start: gate its text, or move it to its area.
    Confine,
    RemoveAcceptance,
    /// It may not be what the author meant, so nothing applies it unasked.
    Guess(Box<Repair>),
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, place: Place, subject: impl Into<String>, rest: impl Into<String>) -> Fault {
        Fault {
            kind,
            place,
            subject: subject.into(),
            rest: rest.into(),
            related: Vec::new(),
            repair: None,
            is_doubtful: false,
            floods: false,
        }
    }

    pub(crate) fn with(self, repair: Option<Repair>) -> Fault {
        Fault { repair, ..self }
    }

    pub(crate) fn flooding(self) -> Fault {
        Fault { floods: true, ..self }
    }

    pub(crate) fn doubtful(self) -> Fault {
        Fault { is_doubtful: true, ..self }
    }
}

impl Repair {
    pub(crate) fn guessed(self) -> Repair {
        Repair::Guess(Box::new(self))
    }

    /// Gives a key another name, in the quotes that it has.
    pub(crate) fn rename(key: &Place, name: &str) -> Repair {
        Repair::replace(format!("Rename the key to `{name}`"), key.unquoted(), name)
    }

    pub(crate) fn replace(title: impl Into<String>, place: Place, text: impl Into<String>) -> Repair {
        Repair::Replace { title: title.into(), place, text: text.into() }
    }
}
