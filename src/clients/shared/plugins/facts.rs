//! What Claude Code asks of a marketplace and a plugin.

use crate::syntax::Node;
use crate::syntax::requirement::{Requirement, is_flag, is_string_or_strings, is_strings};

/// What keeps every plugin of a marketplace from loading.
pub(super) const MARKETPLACE: &[Requirement] = &[
    ("name", Node::is_string, "a string"),
    ("owner", |it| it.get_str("name").is_some(), "an object with a name"),
    ("plugins", Node::is_list, "a list"),
];

/// What drops a plugin, in its manifest or in its marketplace entry.
pub(super) const PLUGIN: &[Requirement] = &[
    ("name", |it| it.as_str().is_some_and(|name| !name.is_empty() && !name.contains(' ')), "a name without spaces"),
    ("version", Node::is_string, "a string"),
    ("skills agents outputStyles", is_string_or_strings, "a path or a list of paths"),
    ("commands", |it| it.is_map() || is_string_or_strings(it), "a path or a list of paths"),
    ("hooks mcpServers", |it| it.one_or_many().iter().all(|it| it.is_map() || it.is_string()), "a path or an object"),
    ("dependencies", Node::is_list, "a list"),
];

/// What drops it in the entry alone.
pub(super) const PLUGIN_ENTRY: &[Requirement] = &[
    ("author", Node::is_map, "an object with a name"),
    ("description repository license category", Node::is_string, "a string"),
    ("homepage", |it| it.as_str().is_some_and(|url| url.contains(':')), "a URL"),
    ("keywords tags", is_strings, "a list of strings"),
    ("strict", is_flag, "true or false"),
];
