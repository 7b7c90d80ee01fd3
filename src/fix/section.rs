//! Takes a section out of an instruction file, and gives it to a folder.

use super::frontmatter::flow_list;
use super::{Edit, Fix};
use crate::analysis::Analysis;
use crate::analysis::inventory::Inventory;
use crate::clients::shared::gates::PATHS;
use crate::files::File;
use crate::load::{Role, Route, Shape};
use crate::syntax::markdown::{self, Section};
use crate::text::{RelPath, Span, edited, escape, line_ending, next_line};

/// A section that can stand in another file.
pub(crate) struct Movable<'a> {
    analysis: &'a Analysis,
    file: &'a File,
    section: &'a Section,
    pub(crate) span: Span,
}

/// What a section leaves where it stood.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Trace {
    None,
    /// Its heading, and a line that says where the text is.
    Pointer,
}

impl<'a> Movable<'a> {
    pub(crate) fn new(analysis: &'a Analysis, file: &'a File, section: &'a Section) -> Option<Movable<'a>> {
        let span = movable_part(file, analysis.client().body_of(file), section.span)?;
        Some(Movable { analysis, file, section, span })
    }

    /// To the instruction file of `home`, which is tried under `name` first.
    pub(crate) fn to_folder(&self, home: &RelPath, name: &str, trace: Trace) -> Option<Fix> {
        let (to, bridges) = destination(self.analysis, home, name, self.file)?;
        if self.analysis.files.reader().resolve(&to).real().as_ref() == Some(&self.file.real) {
            return None;
        }
        let mut edits = vec![self.cut((trace == Trace::Pointer).then_some((home, &to)))];
        edits.extend(bridges.iter().map(|(path, line)| self.append(path, line)));
        edits.push(self.append(&to, &self.text_in(home, 2)?));
        Some(self.fix(&to, edits))
    }

    /// To a new rule that waits for these patterns, which cover `folder`.
    pub(crate) fn to_rule(&self, folder: &RelPath, patterns: &[String]) -> Option<Fix> {
        let client = self.analysis.client();
        let home = client.homes.iter().find(|home| home.role == Role::Rule && !home.is_borrowed)?;
        let Shape::Files { ending, .. } = home.shape else { return None };
        if !client.reads_key(PATHS, Role::Rule) {
            return None;
        }
        let (rules, stem) = (self.analysis.layout.root.join(home.path), slug(&self.section.title));
        let stems = [stem.clone(), format!("{}-{stem}", slug(folder.name()))].into_iter();
        let mut paths = stems.chain((2..100).map(|n| format!("{stem}-{n}"))).map(|it| rules.join(&(it + ending)));
        let to = paths.find(|path| !self.analysis.files.reader().exists(path))?;
        let gate = flow_list(patterns.iter().map(String::as_str));
        let text = format!("---\n{PATHS}: {gate}\n---\n\n{}", self.text_in(&rules, 1)?);
        // A link to its heading must still lead somewhere.
        let is_linked = self.file.doc.outline().links.iter().any(|link| link.target.starts_with('#'));
        Some(self.fix(&to, vec![self.cut(is_linked.then_some((folder, &to))), self.append(&to, &text)]))
    }

    fn fix(&self, to: &RelPath, edits: Vec<Edit>) -> Fix {
        Fix { title: format!("Move the section \"{}\" to {}", self.section.title, self.analysis.show(to)), edits }
    }

    /// With a folder and a file, the heading stays and points there.
    fn cut(&self, pointer: Option<(&RelPath, &RelPath)>) -> Edit {
        let text = self.file.text();
        let Some((folder, to)) = pointer else {
            // The blank lines above a file's last section go with it.
            let above = text[..self.span.start].trim_end().len();
            let is_last = self.span.end == text.len() && above > 0;
            let start = if is_last { next_line(text, above) } else { self.span.start };
            return Edit::Replace(self.file.at(Span::new(start.min(self.span.start), self.span.end)), String::new());
        };
        let [folder, to] = [folder, to].map(|path| path.relative_to(&self.analysis.layout.root));
        let gap = line_ending(text).repeat(2);
        let below = Span::new(self.section.heading.end, self.span.trimmed(text).end);
        Edit::Replace(self.file.at(below), format!("{gap}For work in `{folder}`, read `{to}`."))
    }

    fn append(&self, path: &RelPath, added: &str) -> Edit {
        let added = added.replace("\r\n", "\n").replace('\r', "\n") + "\n";
        let Some(target) = self.analysis.files.reader().open(path) else {
            return Edit::Create(path.clone(), added.replace('\n', line_ending(self.file.text())));
        };
        let gap = if target.text().ends_with(['\n', '\r']) { "\n" } else { "\n\n" };
        let added = format!("{gap}{added}").replace('\n', line_ending(target.text()));
        Edit::Replace(target.at(Span::at(target.text().len())), added)
    }

    /// The text as it must read in another folder, with its heading no deeper than `level`.
    fn text_in(&self, folder: &RelPath, level: usize) -> Option<String> {
        let (text, outline) = (self.file.text(), self.file.doc.outline());
        let rebased = |path: &str| Some(self.file.real.parent().resolve(path)?.relative_to(folder));
        let is_inside = |span: Span| self.span.start <= span.start && span.end <= self.span.end;
        let mut edits: Vec<(Span, String)> = Vec::new();
        for link in outline.links.iter().filter(|link| is_inside(link.span)) {
            let Some(path) = link.local_path() else { continue };
            let span = Span::sized(link.span.start, link.written_path().len());
            if text.get(span.start..span.end) != Some(link.written_path()) {
                return None;
            }
            let slash = if path.ends_with('/') { "/" } else { "" };
            edits.push((span, escape::link(&rebased(&path)?) + slash));
        }
        for import in outline.imports.iter().filter(|it| is_inside(it.span) && !it.target.starts_with(['/', '~'])) {
            // A word that names no file is a person or a package.
            let path = self.file.real.parent().resolve(&import.target);
            if path.is_some_and(|it| self.analysis.files.reader().exists(&it)) {
                edits.push((import.span, markdown::import_of(&rebased(&import.target)?)?));
            }
        }
        let spare = self.section.level.saturating_sub(level);
        let headings = markdown::sections(text, self.span.start).into_iter().map(|it| it.heading);
        let marked = headings.filter(|it| is_inside(*it) && it.of(text).starts_with(&"#".repeat(spare + 1)));
        edits.extend(marked.map(|heading| (Span::sized(heading.start, spare), String::new())));
        Some(edited(&text[..self.span.end], edits)[self.span.start..].trim_end().to_owned())
    }
}

/// A file name from the first words of a title.
fn slug(title: &str) -> String {
    let words: Vec<&str> =
        title.split(|char: char| !char.is_alphanumeric()).filter(|it| !it.is_empty()).take(5).collect();
    if words.is_empty() { "section".into() } else { words.join("-").to_lowercase().chars().take(50).collect() }
}

/// A section without the comments at its end, which introduce what follows. `None` if it cannot stand elsewhere.
fn movable_part(file: &File, body: usize, section: Span) -> Option<Span> {
    let (text, outline) = (file.text(), file.doc.outline());
    let mut span = section;
    for comment in
        outline.comments.iter().rev().filter(|comment| comment.start > section.start && comment.start < section.end)
    {
        if Span::new(comment.end, span.end).of(text).trim().is_empty() {
            span.end = comment.start;
        }
    }
    // A block between two markers is another tool's, which would write it back or fail.
    let said = |comment: &Span| comment.of(text).to_lowercase();
    let has = |comment: &Span, words: &[&str]| {
        said(comment).split(|char: char| !char.is_alphabetic()).any(|word| words.contains(&word))
    };
    let mut markers = outline.comments.iter().filter(|it| it.start < span.end && has(it, &["begin", "start", "end"]));
    let is_in_block = markers.next_back().is_some_and(|last| last.start >= span.start || !has(last, &["end"]));
    // A reference link and its definition must stay in one file.
    let targets = |text: &str| markdown::outline(text, 0).links.into_iter().map(|link| link.target);
    let rest = [&text[body..span.start], &text[span.end..]].concat();
    let [mut apart, mut together]: [Vec<String>; 2] =
        [targets(&rest).chain(targets(span.of(text))).collect(), targets(&text[body..]).collect()];
    apart.sort();
    together.sort();
    (!is_in_block && apart == together).then_some(span)
}

/// The instruction file in `home` from which every client that has the text of `file` today would get it, and the
/// lines that other files need for that.
fn destination(
    analysis: &Analysis,
    home: &RelPath,
    name: &str,
    file: &File,
) -> Option<(RelPath, Vec<(RelPath, &'static str)>)> {
    let readers = analysis.observed().filter_map(|inventory| {
        let artifact = inventory.at_start().find(|it| it.files().any(|loaded| loaded.real == file.real))?;
        Some((inventory, artifact.path().name()))
    });
    let readers: Vec<(&Inventory, &str)> = readers.collect();
    let usual = readers.iter().map(|(inventory, _)| inventory.session.client.instructions);
    std::iter::once(name).chain(usual).find_map(|name| {
        let (to, mut bridges) = (home.join(name), Vec::new());
        for (inventory, loaded_as) in &readers {
            match inventory.loader().route(&to, loaded_as, &mut analysis.files.reader()) {
                Route::Direct => {}
                Route::Through(path, line) => bridges.push((path, line)),
                Route::Closed => return None,
            }
        }
        Some((to, bridges))
    })
}
