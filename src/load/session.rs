//! What defines a session: the client, the model of how it loads, and where it starts.

use crate::syntax::glob::PathGlob;
use crate::text::RelPath;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Session {
    pub(crate) model: Model,
    pub(crate) harness: Harness,
    /// The folder in which it starts.
    pub(crate) start: RelPath,
    pub(crate) plugins: PluginMode,
    pub(crate) context_window: Option<usize>,
    /// The project root, from which `exclude` counts.
    pub(crate) root: RelPath,
    pub(crate) exclude: Vec<PathGlob>,
}

impl Session {
    pub(crate) fn excludes(&self, path: &RelPath) -> bool {
        path.below(&self.root).is_some_and(|path| self.exclude.iter().any(|glob| glob.matches(path)))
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

/// An enum that configuration, flags and JSON all spell the same way.
pub(crate) trait Named: Copy + PartialEq + 'static {
    const ALL: &[Self];
    const NAMES: &[&str];

    fn name(self) -> &'static str {
        Self::ALL.iter().position(|value| *value == self).map_or("", |index| Self::NAMES[index])
    }

    fn parse(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| *known == name).map(|index| Self::ALL[index])
    }
}

/// Declares a [`Named`] enum, so that each spelling stands once.
macro_rules! named {
    ($(#[$about:meta])* $type:ident { $($(#[$doc:meta])* $variant:ident = $name:literal),+ $(,)? }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
        pub(crate) enum $type {
            $($(#[$doc])* #[serde(rename = $name)] $variant),+
        }

        impl $crate::load::Named for $type {
            const ALL: &[Self] = &[$(Self::$variant),+];
            const NAMES: &[&str] = &[$($name),+];
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad($crate::load::Named::name(*self))
            }
        }
    };
}
pub(crate) use named;

named! {
    /// Whose account of loading applies: ai-rulez's, or what the real clients were measured to do.
    Model { AiRulez = "ai-rulez", Observed = "observed" }
}

named! {
    /// The client.
    Harness { Claude = "claude", Codex = "codex" }
}

named! {
    /// Which plugins of the repository's own marketplace load.
    PluginMode { None = "none", Enabled = "enabled", All = "all" }
}

named! {
    /// How much a finding matters.
    Severity { Info = "info", Warning = "warning", Error = "error" }
}

impl Model {
    pub(crate) fn other(self) -> Model {
        if self == Model::AiRulez { Model::Observed } else { Model::AiRulez }
    }
}

impl Harness {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Harness::Claude => "Claude Code",
            Harness::Codex => "Codex",
        }
    }
}
