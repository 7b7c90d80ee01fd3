//! Instruction files, and their imports, which replace the `@path` whether or not they load.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::facts;
use super::settings::Settings;
use crate::clients::shared::texts;
use crate::files::{Document, File};
use crate::load::{Excerpt, Follower, Imports, Job, Loaded, Loss, Skip, SkipKind, Space};
use crate::syntax::markdown::Reference;
use crate::syntax::plain_imports::has_document_extension;
use crate::text::{RelPath, Span};

pub(super) const IMPORTS: Imports =
    Imports { path: import_path, takes: |_| true, text: texts::verbatim, within: |_| true, rewrites: true };

/// Each import loads again, so a few files that import each other many times could multiply without end.
const MOST_OPENED: usize = 2000;

/// `at_start` are the instruction files that the session starts with.
pub(super) fn load(settings: &Settings, at_start: &[RelPath], job: &mut Job<'_>) -> Loaded {
    let file = job.read(Document::MAX_BYTES)?;
    let mut artifact = texts::whole(job, texts::kind_of(&file.path), &file)?;
    let is_same = |path: &&RelPath| {
        !job.at_start() && job.reader.files.reader().resolve(path).real().as_ref() == Some(&file.real)
    };
    if let Some(first) = at_start.iter().find(is_same) {
        let why = format!("the same file loads as {}", job.session.show(first));
        return Skip::err(SkipKind::ByDesign, file.first_line(), why);
    }
    let is_flat = settings.strings("context.importFormat").any(|(format, _)| format == "flat");
    let mut walk = Walk { is_flat, trail: Vec::new(), seen: FxHashSet::default(), opened: 0, comments: String::new() };
    walk.seen.extend(is_flat.then(|| file.path.clone()));
    artifact.imports = walk.follow(job, &file, &[]).into();
    artifact.excerpt = walk.text(&file, 0, Span::new(0, file.text().len()).trimmed(file.text()));
    artifact.bytes = artifact.text().len() + walk.comments.len();
    artifact.sent = Some([artifact.text(), &walk.comments].concat().into());
    job.unit.candidates.push(artifact);
    job.claim_file(Space::Text, &file)
}

/// A linked file's imports start beside the link.
fn import_path(from: &File, written: &str, top: &Path) -> Option<RelPath> {
    if from.path.is_users() {
        // The user's files import only from the user's own `.gemini`.
        let folder = from.path.lineage().find(|step| step.ends_with("/.gemini")).map(RelPath::new)?;
        from.path.parent().resolve_for_user(top, written).filter(|path| path.is_within(&folder))
    } else if Path::new(written).has_root() {
        RelPath::from_native(top, Path::new(written))
    } else {
        from.path.parent().resolve(written)
    }
}

/// It knows nothing of Markdown but that a run of backticks protects all up to the next one like it.
fn directives(text: &str) -> Vec<Reference> {
    let (mut found, mut next) = (Vec::new(), 0);
    let mut unpaired = FxHashSet::default();
    while let Some(at) = text[next..].find(['@', '`']).map(|found| next + found) {
        let rest = &text[at..];
        let ticks = &rest[..rest.len() - rest.trim_start_matches('`').len()];
        if !ticks.is_empty() {
            let closing = if unpaired.contains(ticks) { None } else { rest[ticks.len()..].find(ticks) };
            unpaired.extend(closing.is_none().then_some(ticks));
            next = at + ticks.len() + closing.map_or(0, |inside| inside + ticks.len());
            continue;
        }
        next = at + 1;
        let starts_word = text[..at].chars().next_back().is_none_or(char::is_whitespace);
        if starts_word && text[next..].starts_with(|char: char| char.is_ascii_alphabetic() || "./".contains(char)) {
            let target = text[next..].split(char::is_whitespace).next().unwrap_or_default();
            found.push(Reference { target: target.to_owned(), span: Span::sized(next, target.len()) });
            next += target.len();
        }
    }
    found
}

struct Walk {
    is_flat: bool,
    /// The imported files on the way here.
    trail: Vec<RelPath>,
    /// In the flat format, where each loads once.
    seen: FxHashSet<RelPath>,
    opened: usize,
    /// What the client puts in the place of the directives.
    comments: String,
}

impl Walk {
    /// A span of a file, without the directives that the client replaces.
    fn text(&self, file: &File, hops: usize, span: Span) -> Excerpt {
        let replaced = if self.is_flat { Vec::new() } else { self.directives(file, hops) };
        let (mut pieces, mut start) = (Vec::new(), span.start);
        for directive in replaced {
            pieces.push(Span::new(start, directive.span.start - 1));
            start = directive.span.end;
        }
        pieces.push(Span::new(start, span.end));
        Excerpt::pieces(file, &pieces, "")
    }

    fn find(&mut self, job: &mut Job<'_>, from: &File, written: &str, hops: usize) -> Result<Option<File>, Loss> {
        let Some(path) = import_path(from, written, job.reader.files.top()) else {
            // It follows no path out of the repository, so that costs nothing.
            return Err(Loss::Missing(RelPath::new(written.trim_start_matches(['/', '.']))));
        };
        self.trail.truncate(hops);
        if self.trail.contains(&path) || (self.is_flat && !self.seen.insert(path.clone())) {
            return Ok(None);
        }
        let file = job.import(&path)?;
        self.opened += 1;
        self.trail.push(path);
        if self.opened > MOST_OPENED { Err(Loss::TooMany) } else { Ok(Some(file)) }
    }
}

impl Follower for Walk {
    fn directives(&self, file: &File, hops: usize) -> Vec<Reference> {
        let most = if self.is_flat { 64 } else { facts::MAX_HOPS };
        if hops < most && self.opened <= MOST_OPENED { directives(file.text()) } else { Vec::new() }
    }

    fn open(&mut self, job: &mut Job<'_>, from: &File, written: &str, hops: usize) -> Result<Option<Excerpt>, Loss> {
        let found = self.find(job, from, written, hops);
        if !self.is_flat {
            let comment = match &found {
                Ok(Some(_)) => format!("<!-- Imported from: {written} -->\n\n<!-- End of import from: {written} -->"),
                Ok(None) => format!("<!-- File already processed: {written} -->"),
                Err(_) => format!(
                    "<!-- Import failed: {written} - ENOENT: no such file or directory, access '/{written}' -->"
                ),
            };
            self.comments += &comment;
        }
        match found {
            // In the flat format, a word that names no file stays as it is.
            Err(Loss::Missing(_) | Loss::Folder(_)) if self.is_flat && !has_document_extension(written) => Ok(None),
            found => Ok(found?.map(|file| self.text(&file, hops + 1, Span::new(0, file.text().len())))),
        }
    }
}
