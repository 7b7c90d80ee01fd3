//! What a session can load, and when.

use std::sync::{Arc, OnceLock};

use arcstr::ArcStr;
use compact_str::CompactString;
use schemars::JsonSchema;
use serde::Serialize;
use strum::{Display, IntoStaticStr};
use thin_vec::ThinVec;

use super::server::{Saved, Server};
use super::{Excerpt, Related};
use crate::files::{File, Place, ReadError};
use crate::syntax::frontmatter::Dialect;
use crate::syntax::gate::Gate;
use crate::syntax::unquoted;
use crate::text::{RelPath, Span, about};
use crate::tokens::Tokenizer;

/// What an artifact is. A command is a skill. A `context_file` is a folder's instruction file under any other name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, Display, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Kind {
    ClaudeMd,
    AgentsMd,
    Rule,
    Skill,
    Agent,
    McpServer,
    Plugin,
    Settings,
    Import,
    OutputStyle,
    Instructions,
    ContextFile,
}

/// When an artifact reaches the model. `unknown` counts as `start`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Phase {
    Start,
    OnDemand,
    Manual,
    Unknown,
}

/// What the artifact itself says about when it loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Visibility {
    Always,
    PathGated,
    ManualOnly,
}

/// Where an artifact comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Origin {
    File,
    Command,
    Plugin,
}

impl Kind {
    /// A file of instructions for a whole folder.
    pub(crate) fn is_instruction_file(self) -> bool {
        matches!(self, Kind::ClaudeMd | Kind::AgentsMd | Kind::ContextFile)
    }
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
        match self {
            Phase::Start => "start",
            Phase::OnDemand => "on demand",
            Phase::Manual => "manual",
            Phase::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Artifact {
    pub(crate) kind: Kind,
    pub(crate) origin: Origin,
    /// With its plugin's prefix, if it has one.
    pub(crate) name: CompactString,
    pub(crate) plugin: Option<Arc<Plugin>>,
    /// The folder that owns it.
    pub(crate) scope: RelPath,
    /// Where the file names it.
    pub(crate) at: Span,
    pub(crate) when: When,
    /// The client's own words for why, where `when` does not say it all.
    pub(crate) reason: Option<&'static str>,
    /// The file and line that decide the phase, where there is one.
    pub(crate) decided_at: Option<Box<Place>>,
    pub(crate) gate: Option<Gate>,
    pub(crate) excerpt: Excerpt,
    /// The bytes that count, which for a file that is cut or unread are not the excerpt's.
    pub(crate) bytes: usize,
    /// What is really sent, where the client wraps or escapes the text. It is kept only until it is counted.
    pub(crate) sent: Option<ArcStr>,
    pub(crate) tokenizer: Tokenizer,
    /// The tokens of its own text. Most are never asked for, so they are counted on first use.
    pub(crate) counted: OnceLock<usize>,
    /// The configured estimate for an MCP server's tools.
    pub(crate) tool_tokens: usize,
    pub(crate) cut: Option<Cut>,
    pub(crate) imports: ThinVec<Import>,
    /// Whether its frontmatter could be read, if it is a kind that has one.
    pub(crate) header: Option<Result<(), ArcStr>>,
    /// The lines before its body.
    pub(crate) line_offset: usize,
    pub(crate) unread: Option<Box<ReadError>>,
    /// Of an MCP server, under the `observed` model.
    pub(crate) server: Option<Box<Server>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plugin {
    pub(crate) name: String,
    pub(crate) path: RelPath,
    /// Why it does not load. Its parts are checked all the same.
    pub(crate) dormant: Option<Related>,
}

impl Plugin {
    pub(crate) fn new(name: &str, path: RelPath) -> Plugin {
        Plugin { name: name.to_owned(), path, dormant: None }
    }
}

/// What brings an artifact in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum When {
    Start,
    /// Reading a file in its scope, which must match its gate if it has one.
    Reading,
    /// Starting the session in or below its scope.
    StartingIn,
    Invoked,
    Unknown,
}

/// Why less than the whole text is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cut {
    /// The limit for one description or file.
    Cap(usize),
    /// The listing has room for only a part of its description.
    Shortened,
    /// The listing has room for only its name.
    NameOnly,
}

#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub(crate) excerpt: Excerpt,
    /// The directives that lead to it, the artifact's own first.
    pub(crate) chain: Vec<Place>,
    pub(crate) tokens: usize,
}

impl Artifact {
    pub(super) fn new(kind: Kind, name: &str, scope: &RelPath, when: When, excerpt: Excerpt) -> Artifact {
        Artifact {
            kind,
            origin: Origin::File,
            name: name.into(),
            plugin: None,
            scope: scope.clone(),
            at: excerpt.file.first_line().span,
            when,
            reason: None,
            decided_at: None,
            gate: None,
            bytes: excerpt.text().len(),
            excerpt,
            sent: None,
            tokenizer: Tokenizer::Bytes,
            counted: OnceLock::new(),
            tool_tokens: 0,
            cut: None,
            imports: ThinVec::new(),
            header: None,
            line_offset: 0,
            unread: None,
            server: None,
        }
    }

    /// Adds what the frontmatter says of every Markdown kind, as a real client reads it.
    pub(crate) fn with_header(mut self, dialect: &'static Dialect) -> Artifact {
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

    pub(crate) fn decide(&mut self, when: When, reason: &'static str, at: Option<Place>) {
        (self.when, self.reason, self.decided_at) = (when, Some(reason), at.map(Box::new));
    }

    /// Holds it back behind `gate`, if that is one.
    pub(crate) fn hold_back(&mut self, gate: Option<Gate>, at: Place) {
        if gate.is_some() {
            (self.when, self.reason, self.decided_at, self.gate) = (When::Reading, None, Some(Box::new(at)), gate);
        }
    }

    pub(crate) fn phase(&self) -> Phase {
        match self.when {
            When::Start => Phase::Start,
            When::Reading | When::StartingIn => Phase::OnDemand,
            When::Invoked => Phase::Manual,
            When::Unknown => Phase::Unknown,
        }
    }

    pub(crate) fn is_at_start(&self) -> bool {
        self.phase().is_start()
    }

    /// Whether a session starts with its text, and not only with a line about it.
    pub(crate) fn is_start_text(&self) -> bool {
        let is_text = matches!(self.kind, Kind::Rule | Kind::Import | Kind::OutputStyle | Kind::Instructions);
        self.is_at_start() && !self.is_row() && (is_text || self.kind.is_instruction_file())
    }

    /// Whether it is the line that a rule has in a listing, while its text waits.
    pub(crate) fn is_row(&self) -> bool {
        self.kind == Kind::Rule && !self.excerpt.is_verbatim()
    }

    pub(crate) fn waits_for_read(&self) -> bool {
        self.when == When::Reading && self.kind != Kind::Settings
    }

    /// Its gate, if that is what it waits for.
    pub(crate) fn closed_gate(&self) -> Option<&Gate> {
        if self.when == When::Reading { self.gate.as_ref() } else { None }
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

    /// Whether the listing has no room for its whole description.
    pub(crate) fn is_shortened(&self) -> bool {
        matches!(self.cut, Some(Cut::Shortened | Cut::NameOnly))
    }

    pub(crate) fn listing_chars(&self) -> usize {
        if self.is_listed() { self.text().chars().count() } else { 0 }
    }

    /// All that it adds to a session.
    pub(crate) fn tokens(&self) -> usize {
        self.own_tokens() + self.import_tokens()
    }

    /// What the files hold, which is what an item of a report counts.
    pub(crate) fn file_tokens(&self) -> usize {
        self.text_tokens() + self.import_tokens()
    }

    /// All but its imports.
    pub(crate) fn own_tokens(&self) -> usize {
        self.text_tokens() + self.tool_tokens
    }

    pub(crate) fn import_tokens(&self) -> usize {
        self.imports.iter().map(|import| import.tokens).sum()
    }

    fn text_tokens(&self) -> usize {
        *self.counted.get_or_init(|| {
            if self.bytes == self.text().len() {
                self.excerpt.tokens(self.tokenizer)
            } else {
                self.tokenizer.count_sent(self.text(), self.bytes)
            }
        })
    }

    /// Whether it is an MCP server of which only the name is known.
    pub(crate) fn is_unmeasured(&self) -> bool {
        self.kind == Kind::McpServer && !self.server.as_ref().is_some_and(|it| matches!(it.saved, Saved::Current(_)))
    }

    /// Settles how it is counted, once its texts are final.
    pub(crate) fn price(&mut self, tokenizer: Tokenizer, tokens_per_server: usize) {
        self.tokenizer = tokenizer;
        if let Some(Saved::Current(figures)) = self.server.as_ref().map(|server| &server.saved) {
            self.counted = figures.start.of(tokenizer).into();
            return;
        }
        for import in &mut self.imports {
            import.tokens = import.excerpt.tokens(tokenizer);
        }
        self.counted = self.sent.take().map_or_else(OnceLock::new, |sent| tokenizer.count(&sent).into());
        self.tool_tokens = if self.kind == Kind::McpServer { tokens_per_server } else { 0 };
    }

    pub(crate) fn visibility(&self) -> Visibility {
        match self.phase() {
            Phase::Manual => Visibility::ManualOnly,
            _ if self.gate.is_some() => Visibility::PathGated,
            _ => Visibility::Always,
        }
    }

    /// What it costs for want of a gate.
    pub(crate) fn ungated_cost(&self) -> String {
        let verb = if self.is_listed() || self.is_row() { "is listed" } else { "loads" };
        let when = if self.when == When::Start { "in every session" } else { "for any file of its folder" };
        format!("{verb} {when}, {}", about(self.tokens()))
    }

    /// The folder whose claims decide its area.
    pub(crate) fn area_scope(&self) -> &RelPath {
        self.plugin.as_ref().map_or(&self.scope, |plugin| &plugin.path)
    }
}
