//! The uses of an area, a term, a path or a name.

use std::collections::{BTreeMap, BTreeSet};

use tower_lsp_server::ls_types::{Location, ReferenceContext};

use super::subject;
use crate::analysis::Analysis;
use crate::analysis::setting::Setting;
use crate::config::shape::Meaning;
use crate::files::{File, Place};
use crate::fix::relink::callable::Callables;
use crate::fix::relink::pointer;
use crate::load::Kind;
use crate::lsp::view::EditorFile;
use crate::text::{RelPath, Span};

pub(in crate::lsp) fn find(
    document: &EditorFile<'_>,
    offset: usize,
    context: ReferenceContext,
) -> Option<Vec<Location>> {
    let (analysis, file) = (document.view.analysis, &document.file);
    let places = of_name(analysis, file, offset, context)
        .or_else(|| Some(pointer::places_naming(analysis, &pointer::at(analysis, file, offset)?.target)))
        .or_else(|| of_area_or_term(analysis, file, offset, context))
        .or_else(|| of_file(analysis, file, offset))?;
    Some(places.iter().filter_map(|place| document.view.location(place)).collect())
}

/// Of a skill, command or agent, under each of its names.
fn of_name(analysis: &Analysis, file: &File, offset: usize, context: ReferenceContext) -> Option<Vec<Place>> {
    let all = Callables::new(analysis);
    let (callable, _) = all.at(file, offset)?;
    let copies = callable.copies.iter().filter(|_| context.include_declaration);
    let declarations = copies.map(|copy| copy.label.clone().unwrap_or_else(|| copy.file.first_line()));
    let names: BTreeSet<&str> = callable.names().collect();
    Some(declarations.chain(names.into_iter().flat_map(|name| all.uses(callable, name))).collect())
}

/// A document's first line stands for the document.
fn of_file(analysis: &Analysis, file: &File, offset: usize) -> Option<Vec<Place>> {
    let is_on_top = crate::clients::is_markdown(&file.path) && offset <= file.first_line().span.end;
    is_on_top.then(|| pointer::places_naming(analysis, &file.path)).filter(|places| !places.is_empty())
}

fn of_area_or_term(analysis: &Analysis, file: &File, offset: usize, context: ReferenceContext) -> Option<Vec<Place>> {
    let setting = Setting::at(analysis, file, offset);
    let (name, meanings, uses) = if let Some(area) = setting.as_ref().filter(|setting| setting.names_area()) {
        let artifacts = analysis
            .session()
            .artifacts()
            .filter(|it| it.kind != Kind::Settings && analysis.place(it).is_some_and(|it| it.name() == area.text()));
        (
            area.text().to_owned(),
            [Meaning::AreaName, Meaning::AreaReference],
            artifacts.map(crate::load::Artifact::place).collect(),
        )
    } else {
        if setting.is_none() && subject::role(analysis, file).is_none() {
            return None;
        }
        let word = subject::words_at(analysis, file.text(), offset).first()?.word;
        let term = analysis.config.map.as_ref()?.word(word).value.clone();
        let uses = occurrences(analysis, &term);
        (term, [Meaning::Term, Meaning::TermReference], uses)
    };
    let meanings = &meanings[usize::from(!context.include_declaration)..];
    let in_config =
        Setting::all(analysis).filter(|it| meanings.contains(&it.meaning()) && it.text().trim().to_lowercase() == name);
    Some(in_config.map(|setting| setting.place).chain(uses).collect())
}

/// In all that a session can load by itself, which of a skill or agent is the frontmatter.
fn occurrences(analysis: &Analysis, term: &str) -> Vec<Place> {
    let Some(map) = &analysis.config.map else { return Vec::new() };
    let mut texts: BTreeMap<&RelPath, (&File, usize)> = BTreeMap::new();
    for artifact in analysis.session().artifacts() {
        for file in artifact.files() {
            let header = analysis.client().body_of(file);
            texts.insert(
                &file.real,
                (file, if artifact.is_listed() && header > 0 { header } else { file.text().len() }),
            );
        }
    }
    let mut places = Vec::new();
    for (file, end) in texts.into_values() {
        let hits = map.matcher.find(&file.text()[..end]).into_iter().filter(|hit| map.word(hit.word).value == term);
        let mut spans: Vec<Span> = hits.map(|hit| hit.span).collect();
        spans.dedup();
        places.extend(spans.into_iter().map(|span| file.at(span)));
    }
    places
}
