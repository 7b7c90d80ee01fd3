//! What an agent starts with when a session hands work to it.

use super::Session;
use crate::files::File;

#[derive(Default)]
pub(crate) struct Run {
    pub(crate) body: String,
    /// Whether it gets the instruction files and rules that the session starts with. `None` where that is unknown.
    pub(crate) has_instructions: Option<bool>,
    /// The skills whose whole text it asks for.
    pub(crate) skills: Vec<String>,
}

impl Run {
    pub(crate) fn of_markdown(file: &File, session: &Session) -> Run {
        Run { body: file.text()[session.client.body_of(file)..].to_owned(), ..Run::default() }
    }
}
