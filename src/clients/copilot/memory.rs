//! The instruction files of a folder, which all load side by side, and what they import.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::facts;
use crate::clients::shared::texts;
use crate::files::{Document, EntryKind, File, Files, ReadError, Target};
use crate::load::{Entry, Excerpt, Follower, Imports, Job, Loaded, Loss, Role, Session, Skip, SkipKind, Space};
use crate::syntax::markdown::Reference;
use crate::syntax::plain_imports;
use crate::text::{RelPath, Span};

/// In the order in which they are sent. Letter case is free.
const NAMES: [&str; 5] = [super::INSTRUCTIONS, "AGENTS.md", "CLAUDE.md", HIDDEN_AT_START, "GEMINI.md"];
const HIDDEN_AT_START: &str = ".claude/CLAUDE.md";
pub(super) const MARKS: [&str; 8] =
    [".github", ".claude", "AGENTS.md", "CLAUDE.md", "GEMINI.md", "agents.md", "claude.md", "gemini.md"];

pub(super) const IMPORTS: Imports = Imports {
    path: import_path,
    takes: |_| true,
    text: imported_text,
    within: |path| !super::rule::is_rule(path) && !path.name().eq_ignore_ascii_case("GEMINI.md"),
    rewrites: false,
};

pub(super) fn entries(session: &Session, files: &Files, scope: &RelPath) -> Vec<Entry> {
    let found = paths(files, scope).into_iter();
    found.map(|path| Entry::new(path.clone(), Role::Instructions, scope, &session.show(&path))).collect()
}

fn paths(files: &Files, scope: &RelPath) -> Vec<RelPath> {
    // These are the files of a client's folder, such as a command named `agents.md`.
    if scope.segments().any(|name| super::FOLDERS.contains(&name)) && !files.folder(scope).holds("AGENTS.md") {
        return Vec::new();
    }
    let found = NAMES.iter().filter_map(|name| {
        let wanted = scope.join(name);
        let listing = files.folder(&files.reader().resolve(&wanted.parent()).real()?);
        let mut alike = listing
            .entries()
            .filter(|(other, kind)| *kind != EntryKind::Folder && other.eq_ignore_ascii_case(wanted.name()));
        alike.next().map(|(other, _)| wanted.parent().join(other))
    });
    found.collect()
}

pub(super) fn load(chain: &[RelPath], user: Option<&RelPath>, job: &mut Job<'_>) -> Loaded {
    let (entry, file) = (job.entry, job.read(Document::MAX_BYTES)?);
    let is_hidden = |path: &RelPath| [&chain[0], &job.session.start].iter().any(|it| *path == it.join(HIDDEN_AT_START));
    if is_hidden(&entry.path) {
        return Skip::err(SkipKind::ByDesign, file.first_line(), "it reads .claude/CLAUDE.md only in other folders");
    }
    let mut artifact = texts::whole(job, texts::kind_of(&file.path), &file)?;
    if !job.at_start() {
        job.claim_file(Space::Text, &file)?;
    } else if !entry.is_users() {
        job.reader.depend_on_tree();
        let all: Vec<RelPath> =
            chain.iter().flat_map(|scope| paths(job.reader.files, scope)).filter(|it| !is_hidden(it)).collect();
        // It compares texts with their imports put in, and the user's lead elsewhere.
        let users = user.map(|user| user.join(super::USER_INSTRUCTIONS));
        let users = users.filter(|_| plain_imports::find_with(file.text(), 0, pick).is_empty());
        texts::yield_to_copy(job, &file, users.into_iter().chain(all))?;
    }
    if (IMPORTS.within)(&file.path) {
        let mut walk = Walk { seen: std::iter::once(file.real.clone()).collect(), left: facts::IMPORT_BYTES };
        artifact.imports = walk.follow(job, &file, &[]).into();
    }
    job.unit.candidates.push(artifact);
    Ok(())
}

/// A linked file's imports start beside the link.
fn import_path(from: &File, written: &str, _: &Path) -> Option<RelPath> {
    from.path.parent().resolve(written).filter(|_| !written.starts_with(['/', '~']))
}

fn imported_text(file: &File) -> Excerpt {
    Excerpt::slice(file, Span::new(0, file.text().trim_end().len()))
}

fn pick(before: Option<char>, rest: &str) -> (Option<&str>, usize) {
    if before.is_some_and(|char| char.is_alphanumeric() || "-_.".contains(char)) {
        return (None, 0);
    }
    let word = rest.split(|char: char| char.is_whitespace() || char == '`').next().unwrap_or_default();
    let target = word.trim_end_matches(['.', ',', ':', ';', '!', '?', ')', '"']);
    (target.contains(['.', '/']).then_some(target), word.len())
}

struct Walk {
    /// By real path.
    seen: FxHashSet<RelPath>,
    /// In bytes.
    left: usize,
}

impl Follower for Walk {
    fn directives(&self, file: &File, _: usize) -> Vec<Reference> {
        plain_imports::find_with(file.text(), 0, pick)
    }

    fn open(&mut self, job: &mut Job<'_>, from: &File, written: &str, hops: usize) -> Result<Option<Excerpt>, Loss> {
        // It follows no path that leaves the repository, so those cost nothing.
        let Some(path) = import_path(from, written, job.reader.files.top()) else { return Ok(None) };
        let file = match job.reader.resolve(&path) {
            _ if job.entry.is_users() && !path.is_within(&job.entry.path.parent()) => return Ok(None),
            Target::Outside => return Ok(None),
            Target::File(real) if self.seen.contains(&real) => return Ok(None),
            Target::File(_) if hops == facts::MAX_HOPS => return Err(Loss::TooDeep(path, hops)),
            _ => job.import(&path)?,
        };
        file.doc.require_utf8().map_err(|_| Loss::Unreadable(path.clone(), ReadError::NotUtf8))?;
        let size = file.doc.size;
        self.left = self.left.checked_sub(size).ok_or(Loss::Skipped { path, size, limit: self.left })?;
        self.seen.insert(file.real.clone());
        Ok(Some(imported_text(&file)))
    }
}
