//! Definitions and links: from an import, a path, a skill's name, an area's name or a term.

use tower_lsp_server::ls_types::{DocumentLink, Location};

use super::subject;
use crate::analysis::setting::Setting;
use crate::clients;
use crate::config::shape::Meaning;
use crate::config::terms::Word;
use crate::files::Place;
use crate::fix::relink::callable::Callables;
use crate::fix::relink::pointer;
use crate::lsp::view::EditorFile;
use crate::syntax::unquoted;
use crate::text::{RelPath, Span};

const MOST_LINKS: usize = 1000;

pub(in crate::lsp) fn definition(document: &EditorFile<'_>, offset: usize) -> Option<Vec<Location>> {
    let analysis = document.view.analysis;
    let mut places: Vec<Place> =
        jumps(document).into_iter().filter(|(span, _)| span.touches(offset)).map(|(_, place)| place).collect();
    if let Some(setting) = Setting::at(analysis, &document.file, offset).filter(Setting::names_area) {
        let names =
            Setting::all(analysis).filter(|it| it.meaning() == Meaning::AreaName && it.text() == setting.text());
        places.extend(names.map(|name| name.place));
    }
    let is_ours =
        subject::role(analysis, &document.file).is_some() || Setting::at(analysis, &document.file, offset).is_some();
    if places.is_empty() && is_ours {
        places = named_at(document, offset);
    }
    if places.is_empty() && is_ours {
        places.extend(
            subject::words_at(analysis, document.text(), offset).iter().filter_map(|hit| in_map(document, hit.word)),
        );
    }
    Some(places.iter().filter_map(|place| document.view.location(place)).collect::<Vec<_>>())
        .filter(|found| !found.is_empty())
}

/// The skill, command or agent that a name calls, or the file that a path leads to.
fn named_at(document: &EditorFile<'_>, offset: usize) -> Vec<Place> {
    let (analysis, file) = (document.view.analysis, &document.file);
    if let Some((callable, _)) = Callables::new(analysis).at(file, offset) {
        return callable.copies.iter().map(|copy| copy.file.at(Span::default())).collect();
    }
    let target = pointer::at(analysis, file, offset).map(|pointer| pointer.target);
    target.and_then(|path| top_of(document, &path)).into_iter().collect()
}

fn top_of(document: &EditorFile<'_>, path: &RelPath) -> Option<Place> {
    let real = document.view.analysis.files.reader().is_file(path).then(|| document.view.workspace.real(path))?;
    Some(crate::files::File { real, ..crate::files::File::absent(path) }.first_line())
}

pub(in crate::lsp) fn links(document: &EditorFile<'_>) -> Vec<DocumentLink> {
    let findings = document.view.findings(&document.file.real);
    let leaks = findings
        .iter()
        .filter_map(|it| Some((it.finding.place.span, in_map(document, it.finding.leak.as_ref()?.word)?)));
    let links = jumps(document).into_iter().chain(leaks).take(MOST_LINKS).filter_map(|(span, place)| {
        let uri = document.view.uri(&place.file)?;
        let target =
            if place.span.start == 0 { uri } else { format!("{}#L{}", uri.as_str(), place.line()).parse().ok()? };
        Some(DocumentLink { range: document.range(span), target: Some(target), tooltip: None, data: None })
    });
    links.collect()
}

/// Each text that names a file, and where it leads.
fn jumps(document: &EditorFile<'_>) -> Vec<(Span, Place)> {
    let (analysis, file) = (document.view.analysis, &document.file);
    let skill = |name: &str| Some(analysis.skill(name)?.file().at(Span::default()));
    let imports = subject::directives(analysis, file)
        .into_iter()
        .filter_map(|(span, target)| Some((span, top_of(document, &target)?)));
    let preloaded = subject::role(analysis, file).and_then(|_| clients::DEFAULT.keys_of(file).get("skills"));
    let preloaded = preloaded
        .into_iter()
        .flat_map(crate::syntax::Node::one_or_many)
        .filter_map(|name| Some((unquoted(name.span, file.text()), skill(name.as_str()?)?)));
    let settings = Setting::all_in(analysis, file).into_iter().filter_map(|setting| {
        let place = match setting.meaning() {
            Meaning::File => top_of(document, &analysis.layout.root.resolve(setting.text())?),
            Meaning::Skill => skill(setting.text()),
            _ => None,
        };
        Some((setting.word.span, place?))
    });
    imports.chain(preloaded).chain(settings).collect()
}

fn in_map(document: &EditorFile<'_>, word: Word) -> Option<Place> {
    Some(document.view.analysis.config.map.as_ref()?.word(word).place.clone())
}
