//! How ai-rulez brings a skill to a client: as a file, over MCP, or both.

use std::collections::BTreeMap;

use crate::clients::ai_rulez::sources::Source;
use crate::config::Placed;
use crate::config::layers::Layers;
use crate::files::File;
use crate::load::Role;
use crate::syntax::Node;
use crate::syntax::frontmatter::STRICT;

#[derive(Default)]
pub(crate) struct Delivery {
    pub(crate) presets: Vec<Placed<Preset>>,
    /// `[skills] delivery`.
    pub(crate) default: Option<Placed<String>>,
    pub(crate) domains: BTreeMap<String, Placed<String>>,
    /// An MCP server runs with `--serve-skills`.
    pub(crate) has_server: bool,
}

pub(crate) struct Preset {
    pub(crate) name: String,
    pub(crate) custom: bool,
}

impl Preset {
    pub(crate) fn can_call_mcp(&self) -> bool {
        !self.custom && !matches!(self.name.as_str(), "cline" | "rovodev")
    }
}

impl Delivery {
    pub(in crate::config) fn read(layers: &Layers, presets: Vec<Placed<Preset>>) -> Delivery {
        let mode = |table: &Node| {
            let node = table.get("delivery")?;
            let place = layers.place(node.span);
            Some(Placed { value: node.as_str().unwrap_or(place.text()).to_owned(), place })
        };
        let domains = layers.merged.entries_of("domains").iter();
        let serves =
            |server: &Node| server.items_of("args").iter().any(|argument| argument.as_str() == Some("--serve-skills"));
        Delivery {
            presets,
            default: layers.merged.get("skills").and_then(mode),
            domains: domains.filter_map(|domain| Some((domain.key.to_string(), mode(&domain.node)?))).collect(),
            has_server: layers.merged.items_of("mcp_servers").iter().any(serves),
        }
    }

    /// A skill's own `delivery`, else its domain's, else the project's.
    pub(crate) fn serves(&self, source: &Source<'_>, file: &File) -> bool {
        let own = file.doc.keys(&STRICT).get_str("delivery");
        let mode = own.or_else(|| self.inherited(source.domain).map(|mode| mode.value.as_str()));
        source.role == Role::Skill && mode == Some("served")
    }

    /// The setting that applies to a skill with none of its own.
    pub(crate) fn inherited(&self, domain: Option<&str>) -> Option<&Placed<String>> {
        domain.and_then(|domain| self.domains.get(domain)).or(self.default.as_ref())
    }
}
