//! The frontmatter keys that decide when a text loads.

use crate::files::File;
use crate::syntax::frontmatter::{Dialect, key_lines};
use crate::syntax::{Field, Node};
use crate::text::Span;

pub(crate) const PATHS: &str = "paths";
pub(crate) const MANUAL: &str = "disable-model-invocation";
pub(crate) const IN_MENU: &str = "user-invocable";
pub(crate) const MANUAL_BY_KEY: &str = "disable-model-invocation leaves it to the user";
const GATE_KEYS: [&str; 3] = [PATHS, MANUAL, IN_MENU];

/// The gate keys that a block names at any indent, once each, whether or not it parses.
pub(crate) fn gate_keys(file: &File, dialect: &'static Dialect) -> Vec<Span> {
    let text = file.text();
    let mut keys: Vec<Span> = Vec::new();
    for line in file.doc.frontmatter(dialect).into_iter().flat_map(|it| key_lines(text, it.block)) {
        let key = line.key.of(text);
        if GATE_KEYS.contains(&key) && keys.iter().all(|seen| seen.of(text) != key) {
            keys.push(line.key);
        }
    }
    keys
}

/// Whether a client makes nothing of a gate's value that is not what the documentation asks for.
pub(crate) fn is_lost(field: &Field) -> bool {
    match &*field.key {
        _ if field.node.is_null() => false,
        MANUAL => field.node.as_loose_bool().is_none(),
        _ => !field.node.items().iter().any(Node::is_string),
    }
}
