//! What defines a session: the client, the model of how it loads, and where it starts.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

use super::server::Measurement;
use super::{Client, Role};
use crate::files::File;
use crate::syntax::frontmatter::{Dialect, STRICT};
use crate::syntax::glob::GlobList;
use crate::text::RelPath;
use crate::tokens::Tokenizer;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Session {
    pub(crate) model: Model,
    pub(crate) client: &'static Client,
    /// The folder in which it starts.
    pub(crate) start: RelPath,
    pub(crate) part: Part,
    /// Folders that it goes to, and that count although the walk leaves them out.
    pub(crate) visits: Vec<RelPath>,
    pub(crate) plugins: PluginMode,
    pub(crate) context_window: Option<usize>,
    /// `None` leaves it to the client.
    pub(crate) tokenizer: Option<Tokenizer>,
    pub(crate) mcp_server_tokens: usize,
    /// What `mcp --save` recorded, for any client.
    pub(crate) measurements: Arc<[Measurement]>,
    /// The project root, from which `exclude` counts.
    pub(crate) root: RelPath,
    pub(crate) exclude: Arc<GlobList>,
}

/// How much of a session is asked for. The two parts of its start add up to its start tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    All,
    /// Both parts, and nothing of the folders below the start folder.
    Start,
    /// Instruction files and rules.
    StartTexts,
    /// All else, which lies in the clients' own folders.
    StartListings,
    /// The plugins, as someone gets them who has none of the repository's settings.
    Plugins,
}

impl Session {
    pub(crate) fn wants(&self, role: Role) -> bool {
        let is_text = matches!(role, Role::Instructions | Role::Rule);
        matches!(self.part, Part::All | Part::Start) || is_text == (self.part == Part::StartTexts)
    }

    pub(crate) fn excludes(&self, path: &RelPath) -> bool {
        path.below(&self.root).is_some_and(|path| self.exclude.matches(path))
    }

    /// How frontmatter is read.
    pub(crate) fn dialect(&self, file: &File) -> &'static Dialect {
        if self.model == Model::AiRulez { &STRICT } else { self.client.dialect_of(file) }
    }

    /// Whether a folder's files are there from the first moment, as opposed to when the session goes there.
    pub(crate) fn starts_within(&self, scope: &RelPath) -> bool {
        self.start.is_within(scope)
    }

    /// A path as reports print it: from the start folder.
    pub(crate) fn show(&self, path: &RelPath) -> String {
        path.relative_to(&self.start)
    }
}

/// Whose account of loading applies: ai-rulez's, or what the real clients were measured to do.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, Display, EnumString, VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Model {
    AiRulez,
    Observed,
}

/// Which plugins of the repository's own marketplace load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Display, EnumString, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum PluginMode {
    None,
    Enabled,
    All,
}

impl Model {
    pub(crate) fn other(self) -> Model {
        if self == Model::AiRulez { Model::Observed } else { Model::AiRulez }
    }
}
