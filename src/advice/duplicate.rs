//! Drops the paragraphs and list items that two start files have word for word. Near copies stay.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, Proposal, Step, only};
use crate::analysis::Analysis;
use crate::files::File;
use crate::fix::{Edit, Fix};
use crate::load::Artifact;
use crate::project::Project;
use crate::syntax::markdown::{sections, statements};
use crate::text::{RelPath, Span, counted, line_around, line_ending, next_line};

/// In bytes. A shorter one may mean something else under another heading.
const LONG: usize = 80;

struct DropCopies([RelPath; 2]);

impl Step for DropCopies {
    fn fixes(&self, Project { analysis, .. }: &Project) -> Vec<Fix> {
        // Another move may have taken one of the two out of the start.
        let [later, earlier] = self.0.each_ref().map(|path| start_files(analysis).find(|file| file.path == *path));
        let Some((later, earlier)) = later.zip(earlier) else { return Vec::new() };
        // One client may get only the later file.
        [drop_from(analysis, later, earlier), drop_from(analysis, earlier, later)].concat()
    }
}

pub(super) fn propose(analysis: &Analysis) -> Vec<Proposal> {
    let mut first: FxHashMap<&str, &File> = FxHashMap::default();
    let mut pairs: BTreeMap<(&RelPath, &RelPath), (&File, Vec<Span>)> = BTreeMap::new();
    for file in start_files(analysis) {
        for span in long_statements(analysis, file) {
            let kept = *first.entry(span.of(file.text())).or_insert(file);
            if kept.real != file.real {
                pairs.entry((&file.path, &kept.path)).or_insert((file, Vec::new())).1.push(span);
            }
        }
    }
    let proposals = pairs.into_iter().map(|((from, kept), (file, spans))| Proposal {
        span: spans.first().zip(spans.last()).map(|(first, last)| Span::new(first.start, last.end.max(first.end))),
        key: kept.relative_to(&analysis.layout.root),
        evidence: format!("both files load at start, and they share {}", counted(spans.len(), "passage")),
        consequence: "Every client keeps one copy".into(),
        is_plain: true,
        ..Proposal::new(
            Kind::Duplicate,
            file,
            spans.iter().map(|it| it.len()).sum(),
            DropCopies([from.clone(), kept.clone()]),
        )
    });
    proposals.collect()
}

fn drop_from(analysis: &Analysis, file: &File, kept: &File) -> Vec<Fix> {
    let known: FxHashSet<&str> = long_statements(analysis, kept).map(|span| span.of(kept.text())).collect();
    let copies = long_statements(analysis, file).filter(|span| known.contains(span.of(file.text())));
    let edits: Vec<Edit> = cuts(file.text(), analysis.client().body_of(file), copies)
        .into_iter()
        .map(|span| Edit::Replace(file.at(span), String::new()))
        .collect();
    let title =
        format!("Drop from {} what {} says in the same words", analysis.show(&file.path), analysis.show(&kept.path));
    let is_possible = !edits.is_empty() && super::editable(analysis, &file.path).is_some();
    only(analysis, file, is_possible.then_some(Fix { title, edits }))
}

/// Whole lines, with a heading that nothing is left under, and without a doubled gap.
fn cuts(text: &str, body: usize, copies: impl Iterator<Item = Span>) -> Vec<Span> {
    let is_blank = |from: usize, to: usize| from >= to || text[from..to].trim().is_empty();
    let past_line = |at: usize| next_line(text, at);
    let mut cuts: Vec<Span> = Vec::new();
    for copy in copies {
        match cuts.last_mut() {
            Some(last) if is_blank(last.end, copy.start) => last.end = past_line(copy.end),
            _ => cuts.push(Span::new(line_around(text, copy.start).start, past_line(copy.end))),
        }
    }
    let all = sections(text, body);
    for cut in &mut cuts {
        let above = all.iter().rfind(|it| it.heading.end <= cut.start);
        if let Some(it) = above.filter(|it| is_blank(it.heading.end, cut.start) && is_blank(cut.end, it.span.end)) {
            *cut = it.span;
        } else if text[..cut.start].ends_with(&line_ending(text).repeat(2)) && is_blank(cut.end, past_line(cut.end)) {
            cut.end = past_line(cut.end);
        }
    }
    cuts
}

/// Not one that leads into what follows, a numbered step, nor one whose paths count from its own file.
fn long_statements<'a>(analysis: &Analysis, file: &'a File) -> impl Iterator<Item = Span> + use<'a> {
    statements(file.text(), analysis.client().body_of(file)).into_iter().filter(|span| {
        let text = span.of(file.text());
        let is_bound =
            text.ends_with(':') || text.starts_with(char::is_numeric) || text.contains("](") || text.contains('@');
        text.len() >= LONG && !is_bound
    })
}

/// Not the user's: the rest of the team lacks a copy that is kept there.
fn start_files(analysis: &Analysis) -> impl Iterator<Item = &File> {
    let texts = analysis.session().artifacts().filter(|it| it.is_start_text() && !it.path().is_users());
    texts.flat_map(Artifact::files)
}
