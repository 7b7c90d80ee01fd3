//! What the values of a data file must be, as a table.

use super::{Field, Node, SyntaxError};

/// Keys with spaces between them, a test for each value that is there, and what that must be.
/// Dots lead into maps, and `*` is any key.
pub(crate) type Requirement = (&'static str, fn(&Node) -> bool, &'static str);

/// Fails on the key of the first value that does not fit.
pub(crate) fn check(root: &Node, requirements: &[Requirement]) -> Result<(), SyntaxError> {
    for (keys, fits, wanted) in requirements {
        let mut present = keys.split_whitespace().flat_map(|key| fields(root, key));
        if let Some((path, field)) = present.find(|(_, field)| !fits(&field.node)) {
            return Err(SyntaxError::new(format!("{path} must be {wanted}"), field.key_span));
        }
    }
    Ok(())
}

/// The fields at a dotted key, each with its own.
fn fields<'a>(node: &'a Node, key: &str) -> Vec<(String, &'a Field)> {
    let (first, rest) = key.split_once('.').unwrap_or((key, ""));
    let here = if first == "*" { node.entries() } else { node.entry(first).map_or(&[][..], std::slice::from_ref) };
    let mut found = Vec::new();
    for field in here {
        if rest.is_empty() {
            found.push((field.key.to_string(), field));
        } else {
            let inner = fields(&field.node, rest).into_iter();
            found.extend(inner.map(|(path, inner)| (format!("{}.{path}", field.key), inner)));
        }
    }
    found
}

pub(crate) fn is_flag(node: &Node) -> bool {
    node.as_bool().is_some()
}

pub(crate) fn is_strings(node: &Node) -> bool {
    node.is_list_of(Node::is_string)
}

pub(crate) fn is_string_or_strings(node: &Node) -> bool {
    node.one_or_many().iter().all(Node::is_string)
}

pub(crate) fn is_one_of(node: &Node, words: &[&str]) -> bool {
    node.as_str().is_some_and(|word| words.contains(&word))
}
