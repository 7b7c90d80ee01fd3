//! What a session can load, and when.

use std::sync::Arc;

use crate::files::{File, Place, ReadError};
use crate::load::named;
use crate::syntax::frontmatter::Dialect;
use crate::syntax::unquoted;
use crate::text::{RelPath, Span, tokens};

named! {
    /// What an artifact is. A command is a skill.
    Kind {
        ClaudeMd = "claude_md",
        AgentsMd = "agents_md",
        Rule = "rule",
        Skill = "skill",
        Agent = "agent",
        McpServer = "mcp_server",
        Plugin = "plugin",
        Settings = "settings",
        Import = "import",
        OutputStyle = "output_style",
        Instructions = "instructions",
    }
}

named! {
    /// When an artifact reaches the model. `unknown` counts as `start`.
    Phase { Start = "start", OnDemand = "on_demand", Manual = "manual", Unknown = "unknown" }
}

named! {
    /// What the artifact itself says about when it loads.
    Visibility { Always = "always", PathGated = "path_gated", ManualOnly = "manual_only" }
}

named! {
    /// Where an artifact comes from.
    Origin { File = "file", Command = "command", Plugin = "plugin" }
}

impl Phase {
    pub(crate) fn is_start(self) -> bool {
        matches!(self, Phase::Start | Phase::Unknown)
    }

    /// Orders phases by how early they load.
    pub(crate) fn rank(self) -> (bool, Phase) {
        (!self.is_start(), self)
    }

    pub(crate) fn in_words(self) -> &'static str {
        if self == Phase::OnDemand { "on demand" } else { crate::load::Named::name(self) }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Artifact {
    pub(crate) kind: Kind,
    pub(crate) origin: Origin,
    /// With its plugin's prefix, if it has one.
    pub(crate) name: Box<str>,
    pub(crate) plugin: Option<Arc<Plugin>>,
    /// The folder that owns it.
    pub(crate) scope: RelPath,
    /// Where the file names it.
    pub(crate) at: Span,
    pub(crate) phase: Phase,
    pub(crate) cause: Cause,
    /// The file and line that decide the phase, where there is one.
    pub(crate) decided_at: Option<Box<Place>>,
    pub(crate) gate: Box<[String]>,
    pub(crate) excerpt: Excerpt,
    /// The bytes that count, which for a file that is cut or unread are not the excerpt's.
    pub(crate) bytes: usize,
    pub(crate) cut: Option<Cut>,
    pub(crate) imports: Vec<Import>,
    /// Whether its frontmatter could be read, if it is a kind that has one.
    pub(crate) header: Option<Result<(), Box<str>>>,
    /// The lines before its body.
    pub(crate) line_offset: usize,
    pub(crate) unread: Option<Box<ReadError>>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Plugin {
    pub(crate) name: String,
    pub(crate) path: RelPath,
}

/// Why an artifact has its phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    InStartFolder,
    Nested,
    Gated,
    GateUnreadable,
    GateLost,
    Unread,
    ManualByKey,
    ManualBySetting,
    ManualByPolicy,
    PluginLoaded,
    NoClaudeMd,
    ImportOfGatedRule,
    Selected,
}

/// Why less than the whole text is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cut {
    /// The limit for one description or file.
    Cap(usize),
    /// The listing has no room for all of its description.
    Budget,
}

#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub(crate) excerpt: Excerpt,
    /// The directives that lead to it, the artifact's own first.
    pub(crate) chain: Vec<Place>,
}

impl Artifact {
    /// At start if `scope` holds the start folder, else on demand.
    pub(crate) fn new(kind: Kind, name: &str, scope: &RelPath, at_start: bool, excerpt: Excerpt) -> Artifact {
        let (phase, cause) =
            if at_start { (Phase::Start, Cause::InStartFolder) } else { (Phase::OnDemand, Cause::Nested) };
        Artifact {
            kind,
            origin: Origin::File,
            name: name.into(),
            plugin: None,
            scope: scope.clone(),
            at: excerpt.file.first_line().span,
            phase,
            cause,
            decided_at: None,
            gate: Box::default(),
            bytes: excerpt.text().len(),
            excerpt,
            cut: None,
            imports: Vec::new(),
            header: None,
            line_offset: 0,
            unread: None,
        }
    }

    /// Adds what the frontmatter says of every Markdown kind, as a real client reads it.
    pub(crate) fn with_header(mut self, dialect: Dialect) -> Artifact {
        let file = self.file().clone();
        let error = file.doc.frontmatter(dialect).and_then(|it| it.keys.as_ref().err());
        self.header = Some(error.map_or(Ok(()), |error| Err(error.message.as_str().into())));
        if let Some(name) = file.doc.keys(dialect).get("name").filter(|name| name.is_string()) {
            self.at = unquoted(name.span, file.text());
        }
        if !self.is_listed() {
            self.line_offset = file.text()[..file.doc.body(dialect)].lines().count();
        }
        self
    }

    pub(crate) fn decide(&mut self, phase: Phase, cause: Cause, at: Option<Place>) {
        (self.phase, self.cause, self.decided_at) = (phase, cause, at.map(Box::new));
    }

    pub(crate) fn file(&self) -> &File {
        &self.excerpt.file
    }

    pub(crate) fn path(&self) -> &RelPath {
        &self.excerpt.file.path
    }

    /// Its own text, then each that it imports.
    pub(crate) fn excerpts(&self) -> impl Iterator<Item = &Excerpt> {
        std::iter::once(&self.excerpt).chain(self.imports.iter().map(|import| &import.excerpt))
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &File> {
        self.excerpts().map(|excerpt| &excerpt.file)
    }

    pub(crate) fn place(&self) -> Place {
        self.file().at(self.at)
    }

    pub(crate) fn text(&self) -> &str {
        self.excerpt.text()
    }

    /// The name without its plugin's prefix.
    pub(crate) fn bare_name(&self) -> &str {
        let bare = self.plugin.as_ref().and_then(|plugin| self.name.strip_prefix(&plugin.name)?.strip_prefix(':'));
        bare.unwrap_or(&self.name)
    }

    pub(crate) fn is_listed(&self) -> bool {
        matches!(self.kind, Kind::Skill | Kind::Agent)
    }

    pub(crate) fn listing_chars(&self) -> usize {
        if self.is_listed() { self.text().chars().count() } else { 0 }
    }

    pub(crate) fn import_tokens(&self) -> usize {
        self.imports.iter().map(|import| import.excerpt.tokens()).sum()
    }

    pub(crate) fn tokens(&self) -> usize {
        tokens(self.bytes) + self.import_tokens()
    }

    /// What its body adds when a skill or agent is used.
    pub(crate) fn invoked_tokens(&self) -> Option<usize> {
        (self.is_listed() && self.path().extension() == Some("md")).then(|| tokens(self.file().doc.body_bytes()))
    }

    pub(crate) fn visibility(&self) -> Visibility {
        match self.phase {
            Phase::Manual => Visibility::ManualOnly,
            _ if !self.gate.is_empty() => Visibility::PathGated,
            _ => Visibility::Always,
        }
    }

    /// The folder whose claims decide its area.
    pub(crate) fn area_scope(&self) -> &RelPath {
        self.plugin.as_ref().map_or(&self.scope, |plugin| &plugin.path)
    }
}

/// The text that a session gets from a file, and the way back from that text to the file.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub(crate) file: File,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Slice(Span),
    /// `starts` pairs where each piece begins in `text` and in the file.
    Pieces {
        text: Box<str>,
        starts: Box<[(usize, usize)]>,
    },
    /// Built from decoded values that stand somewhere in `source`.
    Composed {
        text: Arc<str>,
        source: Span,
    },
}

impl Excerpt {
    pub(crate) fn slice(file: &File, span: Span) -> Excerpt {
        Excerpt { file: file.clone(), content: Content::Slice(span) }
    }

    pub(crate) fn pieces(file: &File, pieces: &[Span], between: &str) -> Excerpt {
        let mut merged: Vec<Span> = Vec::new();
        for piece in pieces {
            match merged.last_mut() {
                Some(last) if Span::new(last.end, piece.start).of(file.text()) == between => last.end = piece.end,
                _ => merged.push(*piece),
            }
        }
        if merged.len() <= 1 {
            return Excerpt::slice(file, merged.pop().unwrap_or_default());
        }
        let (mut text, mut starts) = (String::new(), Vec::new());
        for piece in merged {
            text += if starts.is_empty() { "" } else { between };
            starts.push((text.len(), piece.start));
            text += piece.of(file.text());
        }
        Excerpt { file: file.clone(), content: Content::Pieces { text: text.into(), starts: starts.into() } }
    }

    pub(crate) fn composed(file: &File, text: impl AsRef<str>, source: Span) -> Excerpt {
        Excerpt {
            file: file.clone(),
            content: Content::Composed { text: file.doc.share_listing(text.as_ref()), source },
        }
    }

    pub(crate) fn text(&self) -> &str {
        match &self.content {
            Content::Slice(span) => span.of(self.file.text()),
            Content::Pieces { text, .. } => text,
            Content::Composed { text, .. } => text,
        }
    }

    pub(crate) fn tokens(&self) -> usize {
        tokens(self.text().len())
    }

    /// Where a span of the text stands in the file, or for composed text the part of the file to search.
    pub(crate) fn locate(&self, span: Span) -> Result<Span, Span> {
        match &self.content {
            Content::Slice(whole) => Ok(span.shifted(whole.start)),
            Content::Pieces { starts, .. } => {
                let back = |offset: usize, before: usize| {
                    let (ours, theirs) = starts[starts.partition_point(|(start, _)| *start < before).saturating_sub(1)];
                    theirs + offset.saturating_sub(ours)
                };
                Ok(Span::new(back(span.start, span.start + 1), back(span.end, span.end)))
            }
            Content::Composed { source, .. } => Err(*source),
        }
    }
}
