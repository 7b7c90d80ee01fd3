//! Decides what the cursor is on.

use tower_lsp_server::ls_types::{Hover, HoverContents};

use super::{advice, cards, subject};
use crate::analysis::setting::{Setting, root_shape};
use crate::clients;
use crate::config::shape::Meaning;
use crate::files::File;
use crate::lsp::view::EditorFile;
use crate::report::verdict::Verdict;
use crate::report::{Line, Page};
use crate::rules::Rule;
use crate::syntax::frontmatter::{STRICT, key_lines};
use crate::syntax::toml_words::Part;
use crate::text::{Span, line_around};

pub(in crate::lsp) fn hover(document: &EditorFile<'_>, offset: usize) -> Option<Hover> {
    let is_config = root_shape(document.view.analysis, &document.file).is_some();
    let (span, parts) = if is_config { in_config(document, offset) } else { in_artifact(document, offset)? };
    if parts.is_empty() {
        return None;
    }
    let contents = document.view.editor.render("/textDocument/hover/contentFormat", &Page::joined(parts));
    Some(Hover { contents: HoverContents::Markup(contents), range: Some(document.range(span)) })
}

fn in_artifact(document: &EditorFile<'_>, offset: usize) -> Option<(Span, Vec<Page>)> {
    let (analysis, file, text) = (document.view.analysis, &document.file, document.text());
    let role = subject::role(analysis, file)?;
    let mut directives = subject::directives(analysis, file)
        .into_iter()
        .map(|(span, target)| (Span::new(span.start - 1, span.end), target));
    if let Some((span, target)) = directives.find(|(span, target)| {
        span.touches(offset) && (target.extension().is_some() || analysis.files.reader().is_file(target))
    }) {
        let target = analysis.files.reader().open(&target).unwrap_or_else(|| File::absent(&target));
        return Some((span, vec![cards::file(analysis, &target, 0)]));
    }
    let (mut span, mut parts) = (None, Vec::new());
    let frontmatter = file.doc.frontmatter(&STRICT);
    let keys = frontmatter.into_iter().flat_map(|it| key_lines(text, it.block));
    if let Some(line) = keys.filter(|line| line.key.start == line.line.start).find(|line| line.key.touches(offset))
        && let Some(key) = subject::key(analysis, file, line.key.of(text))
    {
        parts.push(cards::key(analysis, file, key, role));
        span = Some(line.key);
    }
    let hits = subject::words_at(analysis, text, offset);
    parts.extend(cards::word(analysis, file, &hits));
    span = span.or(hits.first().map(|hit| hit.span));

    let first_line = line_around(text, Span::new(0, text.len()).trimmed(text).start);
    let header_end = frontmatter.map_or(first_line.end, |it| line_around(text, it.block.end).end);
    let is_on_name = || {
        let verdicts = subject::clients(analysis, file)
            .into_iter()
            .map(|it| Verdict::under(analysis, analysis.config.model, it, &file.path));
        verdicts.flat_map(|verdict| verdict.artifacts).any(|artifact| artifact.at.touches(offset))
    };
    if offset <= header_end || (!clients::is_markdown(&file.path) && is_on_name()) {
        parts.push(cards::file(analysis, file, offset));
    }
    parts.extend(advice::cards(document, offset));
    Some((span.unwrap_or_else(|| line_around(text, offset)), parts))
}

fn in_config(document: &EditorFile<'_>, offset: usize) -> (Span, Vec<Page>) {
    let (analysis, file, project) = (document.view.analysis, &document.file, &document.view.workspace.project);
    let setting = Setting::at(analysis, file, offset).filter(|setting| !setting.word.span.is_empty());
    let mut parts = Vec::new();
    let mut named = None;
    if let Some(setting) = &setting {
        let key = if setting.word.part == Part::Value { None } else { setting.shape.key(setting.text()) };
        parts.extend(key.map(|key| cards::setting(key.name, key.about)));
        match setting.meaning() {
            Meaning::Rule => parts.extend(Rule::named(setting.text()).map(cards::rule)),
            Meaning::Term => {
                parts.extend(cards::word(analysis, file, &subject::words_at(analysis, file.text(), offset)));
            }
            Meaning::Skill => {
                parts.extend(analysis.skill(setting.text()).map(|skill| cards::file(analysis, skill.file(), 0)));
            }
            Meaning::AreaReference => named = Some(setting.text()),
            _ => {}
        }
    }
    // The finding's message is a format, and names a program that this repository may not use.
    let mut budgets = project.findings_on(&file.real).iter().filter(|it| it.finding.rule.code == "AR9W3");
    if analysis.config.ai_rulez.is_none()
        && budgets.any(|it| line_around(file.text(), offset).touches(it.finding.place.span.start))
    {
        parts.push(
            Line::new()
                .code("exposure advise")
                .plain(" names the moves that cut the start, and what each saves.")
                .into(),
        );
    }
    let mut areas = analysis.config.map.iter().flat_map(|map| &map.areas);
    let index = areas.position(|it| {
        named == Some(&it.name.value) || (it.table.file.real == file.real && it.table.span.touches(offset))
    });
    parts.extend(index.and_then(|index| cards::area(project, index)));
    (setting.as_ref().map_or_else(|| line_around(file.text(), offset), |setting| setting.word.span), parts)
}
