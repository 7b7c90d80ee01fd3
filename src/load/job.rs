//! The loading of one entry file.

use super::{
    Artifact, Claim, Entry, Excerpt, Kind, Loss, Origin, Role, Ruling, Session, Skip, SkipKind, Space, Stage, Unit,
    When,
};
use crate::files::{Document, File, ReadError, Reader, Target};
use crate::syntax::SyntaxError;
use crate::text::{RelPath, Span};
use crate::tokens::Tokenizer;

pub(crate) type Loaded = Result<(), Box<Skip>>;

/// The loading of one entry.
pub(crate) struct Job<'a> {
    pub(crate) session: &'a Session,
    pub(crate) entry: &'a Entry,
    pub(crate) ruling: &'a Ruling,
    pub(crate) switch: Option<&'a RelPath>,
    pub(crate) tokenizer: Tokenizer,
    pub(crate) reader: Reader<'a>,
    pub(crate) unit: Unit,
}

impl Job<'_> {
    /// The entry's file, readable or not.
    pub(crate) fn open(&mut self) -> Result<File, Box<Skip>> {
        let path = &self.entry.path;
        let is_listing =
            self.entry.role == Role::Skill || (self.entry.role == Role::Stray && path.extension() == Some("md"));
        if let Some(file) = if is_listing { self.reader.open_head(path) } else { self.reader.open(path) } {
            self.unit.file = Some(file.clone());
            return Ok(file);
        }
        let place = File::absent(path).first_line();
        if self.reader.resolve(path) != Target::Dangling {
            return Skip::err(SkipKind::ByDesign, place, "it is not a file");
        }
        let target = self.reader.link_target(path).unwrap_or_default();
        let why = format!("it is a symlink to {}, which leads to no file", target.display());
        self.unit.problem = Some(why.as_str().into());
        Skip::err(SkipKind::Dangling, place, why)
    }

    /// The entry's file, if a client that stops at `limit` bytes reads it.
    pub(crate) fn read(&mut self, limit: usize) -> Result<File, Box<Skip>> {
        let file = self.open()?;
        if let Some(fault) = file.doc.fault_within(limit) {
            self.unit.problem = Some(fault.to_string().into());
            return Skip::err(SkipKind::Unreadable, file.first_line(), fault.to_string());
        }
        let written = file.text().trim();
        let is_one_line = file.doc.is_whole() && (1..512).contains(&written.len());
        if is_one_line && !written.contains(['\n', '@', '#']) && !written.starts_with('/') {
            let is_path = written.contains(['/', '.']) && !written.ends_with('.');
            let target = file.real.parent().resolve(written).filter(|target| is_path && *target != file.real);
            self.unit.link_as_text = target.filter(|target| self.reader.exists(target));
        }
        Ok(file)
    }

    /// Settings that the client must parse, and cannot if they are in UTF-16.
    pub(crate) fn read_settings(&mut self, if_broken: SkipKind) -> Result<File, Box<Skip>> {
        let file = self.open()?;
        if file.doc.fault == Some(ReadError::Utf16) {
            return self.refuse(if_broken, &file, SyntaxError::new(ReadError::Utf16.to_string(), Span::default()));
        }
        self.read(Document::MAX_BYTES)
    }

    /// The verdict on settings that do not parse, or hold a value that the client refuses.
    pub(crate) fn refuse<T>(&mut self, kind: SkipKind, file: &File, error: SyntaxError) -> Result<T, Box<Skip>> {
        self.unit.problem = Some(error.message.as_str().into());
        Skip::err(if error.over_limit { SkipKind::Unreadable } else { kind }, file.at_error(&error), error.message)
    }

    /// The file that an import names, if it has text.
    pub(crate) fn import(&mut self, path: &RelPath) -> Result<File, Loss> {
        match (self.reader.resolve(path), self.reader.open(path)) {
            (Target::Folder(_), _) => Err(Loss::Folder(path.clone())),
            (_, None) => Err(Loss::Missing(path.clone())),
            (_, Some(file)) => {
                file.doc.fault.clone().map_or(Ok(file), |fault| Err(Loss::Unreadable(path.clone(), fault)))
            }
        }
    }

    pub(crate) fn at_start(&self) -> bool {
        self.session.starts_within(&self.entry.scope)
    }

    pub(crate) fn artifact(&self, kind: Kind, name: &str, excerpt: Excerpt) -> Artifact {
        let when = if self.at_start() { When::Start } else { self.session.client.nested };
        let mut artifact = Artifact::new(kind, name, &self.entry.scope, when, excerpt);
        if self.entry.role == Role::Command {
            artifact.origin = Origin::Command;
        }
        if let Some(plugin) = &self.entry.plugin {
            artifact.origin = Origin::Plugin;
            artifact.plugin = Some(plugin.clone());
        }
        artifact
    }

    /// Makes a claim, and gives the entry that won it instead, if any.
    pub(crate) fn claim(&mut self, stage: Stage, space: Space, key: RelPath, rank: i32) -> Option<RelPath> {
        let claim = Claim { stage, space, key, rank };
        let winner = self.ruling.lost.iter().find(|(lost, _)| *lost == claim).map(|(_, winner)| winner.clone());
        self.unit.claims.push(claim);
        winner
    }

    /// A file loads once, however many links lead to it. The verdict is for the caller to return when it has
    /// made all its claims, since those must not depend on the ruling.
    pub(crate) fn claim_file(&mut self, space: Space, file: &File) -> Loaded {
        self.claim(Stage::File, space, file.real.clone(), 0).map_or(Ok(()), |winner| {
            let why = format!("the same file loads as {}", self.session.show(&winner));
            Skip::err(SkipKind::ByDesign, file.first_line(), why)
        })
    }

    /// The verdict on what only a session started in the entry's own folder gets.
    pub(crate) fn only_at_start(&self, file: &File) -> Loaded {
        if self.at_start() {
            return Ok(());
        }
        let why = format!("only a session started in {} loads it", self.session.show(&self.entry.scope));
        Skip::err(SkipKind::ByDesign, file.first_line(), why)
    }
}
