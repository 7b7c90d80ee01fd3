//! Proposed changes to a repository. Nothing here writes.

pub(crate) mod yaml;

use crate::files::Place;
use crate::text::RelPath;

#[derive(Clone, Debug)]
pub(crate) struct Fix {
    pub(crate) title: String,
    pub(crate) edits: Vec<Edit>,
}

#[derive(Clone, Debug)]
pub(crate) enum Edit {
    Replace(Place, String),
    /// A file that does not exist yet.
    Create(RelPath, String),
    /// A file, or a folder with all in it.
    Move {
        from: RelPath,
        to: RelPath,
    },
}

impl Fix {
    pub(crate) fn replace(title: impl Into<String>, place: Place, text: impl Into<String>) -> Fix {
        Fix { title: title.into(), edits: vec![Edit::Replace(place, text.into())] }
    }
}
