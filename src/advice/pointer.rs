//! Turns a heavy import into a line that says when to read the file.

use super::{Kind, Proposal, Step, at_start, editable, is_about_safety, only};
use crate::analysis::Analysis;
use crate::files::{File, Place};
use crate::fix::{Edit, Fix};
use crate::load::Import;
use crate::project::Project;
use crate::syntax::frontmatter::STRICT;
use crate::syntax::markdown::sections;
use crate::text::{RelPath, Span, about};

/// A lighter import is cheaper than the read that would replace it.
const LEAST_TOKENS: usize = 500;

struct Point {
    importer: RelPath,
    written: String,
    target: RelPath,
    topic: String,
}

impl Step for Point {
    fn fixes(&self, Project { analysis, .. }: &Project) -> Vec<Fix> {
        let Some(file) = analysis.files.reader().open(&self.importer) else { return Vec::new() };
        let path = self.target.relative_to(&analysis.layout.root);
        let imports = file.doc.outline().imports.iter().filter(|it| it.span.of(file.text()) == self.written);
        let edits = imports.map(|import| {
            let directive = file.at(Span::new(import.span.start.saturating_sub(1), import.span.end));
            let is_alone = file.line_at(import.span.start).text().trim_matches([' ', '-', '*']) == directive.text();
            let pointer = if is_alone {
                format!("Before work that \"{}\" covers, read `{path}`.", self.topic)
            } else {
                format!("`{path}`")
            };
            Edit::Replace(directive, pointer)
        });
        let title = format!("Point to {} instead of importing it", analysis.show(&self.target));
        only(analysis, &file, Some(Fix { title, edits: edits.collect() }))
    }

    fn leaves_pointer(&self, _: &Fix) -> bool {
        true
    }
}

pub(super) fn propose(analysis: &Analysis, focus: Option<&RelPath>) -> Vec<Proposal> {
    let imports = at_start(analysis, focus).flat_map(|(_, artifact, _)| &artifact.imports);
    imports.filter(|import| import.tokens >= LEAST_TOKENS).filter_map(|it| of(analysis, it, it.chain.last()?)).collect()
}

fn of(analysis: &Analysis, import: &Import, directive: &Place) -> Option<Proposal> {
    let (file, target) = (editable(analysis, directive.path())?, &import.excerpt.file);
    let topic = topic(target);
    // Such an import is the instructions themselves, brought to one more client.
    let is_bridge = analysis.config.clients.iter().any(|client| client.reads_file(target.path.name()))
        || file.text().lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')).count() == 1;
    if is_bridge || is_about_safety(&topic) || is_about_safety(target.path.stem()) {
        return None;
    }
    let written = directive.text().to_owned();
    let step = Point { importer: file.path.clone(), written, target: target.path.clone(), topic };
    Some(Proposal {
        span: Some(directive.span),
        key: target.real.relative_to(&analysis.layout.root),
        evidence: format!("the import brings {} into every session", about(import.tokens)),
        consequence: "The file no longer loads by itself, and the model may not follow the pointer".into(),
        ..Proposal::new(Kind::Pointer, &file, import.excerpt.text().len(), step)
    })
}

/// A document's title, else its name.
fn topic(file: &File) -> String {
    let first = sections(file.text(), file.doc.body(&STRICT))
        .into_iter()
        .next()
        .filter(|it| it.level == 1 && !it.title.contains('@'));
    first.map_or_else(|| file.path.stem().replace(['-', '_'], " "), |section| section.title)
}
