//! The clients: which files each loads, and when.

pub(crate) mod ai_rulez;
pub(crate) mod claude;
pub(crate) mod codex;
pub(crate) mod shared;

use crate::files::Reader;
use crate::load::{Harness, Loader, Model, Session};

/// Reads what a client reads once for the whole session: its settings, its plugins.
pub(crate) fn loader(session: &Session, reader: &mut Reader<'_>) -> Box<dyn Loader> {
    match (session.model, session.harness) {
        (Model::AiRulez, Harness::Claude) => Box::new(ai_rulez::Claude::new(session, reader)),
        (Model::AiRulez, Harness::Codex) => Box::new(ai_rulez::Codex::new(session)),
        (Model::Observed, Harness::Claude) => Box::new(claude::Claude::new(session, reader)),
        (Model::Observed, Harness::Codex) => Box::new(codex::Codex::new(session, reader)),
    }
}

/// The client release on which the `observed` model was measured.
pub(crate) fn measured_version(harness: Harness) -> &'static str {
    match harness {
        Harness::Claude => claude::facts::VERSION,
        Harness::Codex => codex::facts::VERSION,
    }
}
