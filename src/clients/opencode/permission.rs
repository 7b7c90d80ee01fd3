//! The rules by which the settings and the default agent deny a tool, or one skill or agent.

use crate::files::{File, Place};
use crate::syntax::Node;

/// In order. The last that fits decides.
#[derive(Default)]
pub(super) struct Rules(Vec<Rule>);

struct Rule {
    tool: String,
    name: String,
    /// Where it denies.
    denial: Option<Place>,
}

impl Rules {
    /// Adds the `tools` and then the `permission` of the settings or of an agent.
    pub(super) fn add(&mut self, file: &File, holder: &Node) {
        let mut add = |tool: &str, name: &str, node: &Node| {
            let denies = node.as_bool() == Some(false) || node.as_str() == Some("deny");
            self.0.push(Rule { tool: tool.into(), name: name.into(), denial: denies.then(|| file.at(node.span)) });
        };
        holder.entries_of("tools").iter().for_each(|tool| add(&tool.key, "*", &tool.node));
        holder.get("permission").into_iter().filter(|node| node.is_string()).for_each(|node| add("*", "*", node));
        for tool in holder.entries_of("permission") {
            if tool.node.is_string() {
                add(&tool.key, "*", &tool.node);
            }
            tool.node.entries().iter().for_each(|name| add(&tool.key, &name.key, &name.node));
        }
    }

    /// Each pattern of tools that a rule covers whole, and whether it allows them.
    pub(super) fn on_tools(&self) -> impl Iterator<Item = (&str, bool)> {
        self.0.iter().filter(|rule| rule.name == "*").map(|rule| (&*rule.tool, rule.denial.is_none()))
    }

    pub(super) fn denial(&self, tool: &str, name: &str) -> Option<Place> {
        self.0.iter().rfind(|rule| fits(&rule.tool, tool) && fits(&rule.name, name))?.denial.clone()
    }
}

/// Only `*` and `?` have a meaning, and `*` crosses a slash.
fn fits(pattern: &str, text: &str) -> bool {
    let plain = |text: &str| text.replace(['/', '[', ']', '{', '}', '!', '\\'], " ");
    fast_glob::glob_match(plain(pattern), plain(text))
}
