//! The frontmatter keys that decide when a text loads.

use crate::files::File;
use crate::syntax::frontmatter::{Dialect, key_lines};
use crate::text::Span;

pub(crate) const PATHS: &str = "paths";
pub(crate) const MANUAL: &str = "disable-model-invocation";
pub(crate) const IN_MENU: &str = "user-invocable";
const GATE_KEYS: [&str; 3] = [PATHS, MANUAL, IN_MENU];

/// The gate keys that a block names at any indent, once each, whether or not it parses.
pub(crate) fn gate_keys(file: &File, dialect: Dialect) -> Vec<Span> {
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
