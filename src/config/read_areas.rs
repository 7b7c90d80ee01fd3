//! Reads the area map, inline or from its file, and reports each fault in the words of AR9W5.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::areas::{Area, AreaMap, Assignment, PathClaim, TermAccept, UNCLASSIFIED};
use super::layers::Layers;
use super::layout::Layout;
use super::shape::UnknownKeys;
use super::terms::Matcher;
use super::{Overrides, Placed, Problem, shape, terms};
use crate::files::{File, Reader};
use crate::syntax::Node;
use crate::syntax::glob::{GlobIndex, PathGlob};
use crate::text::escape::quoted;
use crate::text::{RelPath, Span, is_kebab};

/// The map, if one is configured, and its file, if it has one.
pub(super) fn read(
    layers: &Layers,
    layout: &Layout,
    overrides: &Overrides,
    reader: &mut Reader<'_>,
    problems: &mut Vec<Problem>,
) -> (Option<AreaMap>, Option<File>) {
    let absent = Node::default();
    let table = layers.merged.get("exposure").unwrap_or(&absent);
    let is_inline = !table.items_of("areas").is_empty() || !table.entries_of("skill_areas").is_empty();
    let mut inline = MapReader { layers, problems };
    let named = table.entry("areas_file").filter(|entry| entry.node.as_str().is_some_and(|path| !path.is_empty()));
    let path = match (&overrides.areas, named) {
        (Some(path), _) => Some(layout.name_of(path)),
        (None, None) => return (is_inline.then(|| inline.map(table, table.items_of("areas"), &[])).flatten(), None),
        (None, Some(entry)) if is_inline => {
            let message =
                "exposure sets both areas_file and inline areas or skill_areas; keep the area map in one place";
            inline.report(entry.span(), message);
            None
        }
        (None, Some(entry)) => inline.areas_path(&entry.node).map(|path| layout.root.join(path.as_str())),
    };
    let Some(path) = path else { return (None, None) };
    let opened = Layout::open(&path, reader);
    let fault =
        opened.as_ref().map_or(Some("no such file".into()), |file| file.doc.fault.as_ref().map(ToString::to_string));
    let file = opened.unwrap_or_else(|| File::absent(&path));
    let mut refuse =
        |place, message: String| problems.push(Problem::new(place, format!("exposure: areas file {message}")));
    match (fault, file.doc.toml()) {
        (Some(fault), _) => refuse(file.first_line(), format!("cannot be read: {fault}")),
        (_, Err(error)) => refuse(file.at_error(&error), format!("is not valid TOML: {}", error.message)),
        (_, Ok(root)) => {
            for (span, fault) in shape::check(&root, &shape::AREAS_FILE, UnknownKeys::Refuse) {
                let verb = if fault.starts_with("unknown") { "has" } else { "key" };
                refuse(file.at(span), format!("{verb} {fault}"));
            }
            let layers = Layers::single(file.clone(), root);
            let (root, mut reader) = (&layers.merged, MapReader { layers: &layers, problems });
            return (reader.map(root, root.items_of("area"), root.items_of("accept")), Some(file));
        }
    }
    (None, Some(file))
}

struct MapReader<'a> {
    layers: &'a Layers,
    problems: &'a mut Vec<Problem>,
}

impl MapReader<'_> {
    fn report(&mut self, span: Span, message: impl std::fmt::Display) {
        self.problems.push(Problem::new(self.layers.place(span), format!("exposure: {message}")));
    }

    fn areas_path(&mut self, node: &Node) -> Option<RelPath> {
        let written = node.as_str()?;
        let fault = match RelPath::default().resolve(written) {
            _ if is_foreign(written) => "must be a forward-slash path relative to the project root",
            None => "must stay inside the project root",
            inside => return inside,
        };
        self.report(node.span, format!("exposure.areas_file {} {fault}", quoted(written)));
        None
    }

    fn map(&mut self, table: &Node, written: &[Node], accepts: &[Node]) -> Option<AreaMap> {
        let mut areas = Vec::new();
        let mut indexes = FxHashMap::default();
        let mut by_stem: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (index, node) in written.iter().enumerate() {
            let area = self.area(node);
            let name = &area.name.value;
            let at = node.get("name").map_or(node.span, |name| name.span);
            if name.trim().is_empty() {
                self.report(at, format!("area {} has no name", index + 1));
            } else if name == UNCLASSIFIED {
                self.report(at, format!("area name {} is reserved", quoted(name)));
            } else if !is_area_name(name) {
                self.report(
                    at,
                    format!("area name {} must be lower-kebab (a-z, 0-9 and single hyphens)", quoted(name)),
                );
            } else if indexes.contains_key(name) {
                self.report(at, format!("duplicate area name {}", quoted(name)));
            }
            indexes.entry(name.clone()).or_insert(index);
            for claim in area.own_claims() {
                by_stem.entry(claim.stem().to_owned()).or_default().push(index);
            }
            areas.push(area);
        }
        let skill_areas = self.skill_areas(table, &indexes);
        let accepts = accepts.iter().enumerate().filter_map(|(index, node)| self.accept(index + 1, node, &indexes));
        let accepts: Vec<TermAccept> = accepts.collect();
        let mut by_term: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        accepts
            .iter()
            .enumerate()
            .for_each(|(at, accept)| by_term.entry(accept.term.value.clone()).or_default().push(at));
        let indexed = by_term.into_iter().map(|(term, places)| {
            let index = GlobIndex::new(places.iter().map(|at| &accepts[*at].path));
            (term, (places, index))
        });
        let accepts_by_term = indexed.collect();
        let matcher = Matcher::new(&areas);
        if matcher.is_none() {
            self.report(table.span, "the map has more terms than can be matched");
        }
        Some(AreaMap { areas, skill_areas, accepts, accepts_by_term, by_stem, matcher: matcher? })
    }

    fn area(&mut self, node: &Node) -> Area {
        let text = |key| node.get_str(key).unwrap_or_default().to_owned();
        let name = self.string(node, "name");
        let of_area = format!("area {}", quoted(&name.value));
        let mut claims = Vec::new();
        for item in node.items_of("paths") {
            let claim = PathClaim { written: item.as_str().unwrap_or_default().to_owned() };
            if let Some(fault) = claim.fault() {
                self.report(item.span, format!("{of_area} path {} {fault}", quoted(&claim.written)));
            }
            claims.push(Placed { value: claim, place: self.layers.place(item.span) });
        }
        let declare = text("declare");
        if let Some(node) = node.get("declare")
            && (is_foreign(&declare) || RelPath::default().resolve(&declare).is_none())
        {
            let fault = "must be a repository-relative path inside the repository";
            self.report(node.span, format!("{of_area} declare {} {fault}", quoted(&declare)));
        }
        let terms = self.words(node, "terms");
        let mut ambiguous = self.words(node, "ambiguous");
        ambiguous.retain(|word| terms.binary_search_by(|term| term.value.cmp(&word.value)).is_err());
        let exclude = self.words(node, "exclude");
        for compound in &exclude {
            let mut words = terms.iter().chain(&ambiguous).map(|word| &word.value);
            let fault = if words.clone().any(|word| *word == compound.value) {
                "is one of the area's own words and would disable it"
            } else if !words.any(|word| terms::occurs_in(word, &compound.value)) {
                "contains none of the terms or ambiguous words of the area as a whole word"
            } else {
                continue;
            };
            let message = format!("exposure: {of_area} exclude {} {fault}", quoted(&compound.value));
            self.problems.push(Problem::new(compound.place.clone(), message));
        }
        let end = node.entries().iter().map(|entry| entry.node.span.end).max().unwrap_or(node.span.end);
        Area {
            name,
            table: self.layers.place(Span::new(node.span.start, end.max(node.span.end))),
            owner: text("owner"),
            description: text("description"),
            declare,
            shared: node.get("shared").and_then(Node::as_bool).unwrap_or(false),
            claims,
            terms,
            ambiguous,
            exclude,
        }
    }

    fn skill_areas(&mut self, table: &Node, indexes: &FxHashMap<String, usize>) -> BTreeMap<String, Assignment> {
        let mut assignments = BTreeMap::new();
        for entry in table.entries_of("skill_areas") {
            let Some(name) = entry.node.as_str() else { continue };
            if entry.key.trim().is_empty() {
                self.report(entry.key_span, "skill_areas has an empty skill name");
            } else if let Some(&area) = indexes.get(name) {
                let key = self.layers.place(entry.key_span).unquoted();
                assignments.insert(entry.key.to_string(), Assignment { key, area });
            } else {
                let message =
                    format!("skill_areas assigns {} to {}, which names no area", quoted(&entry.key), quoted(name));
                self.report(entry.node.span, message);
            }
        }
        assignments
    }

    fn accept(&mut self, number: usize, node: &Node, indexes: &FxHashMap<String, usize>) -> Option<TermAccept> {
        let [mut term, path, reason, area] = ["term", "path", "reason", "area"].map(|key| self.string(node, key));
        term.value = term.value.trim().to_lowercase();
        let glob = PathGlob::new(&path.value);
        let mut refuse = |key: &str, fault: &str| {
            self.report(node.get(key).map_or(node.span, |value| value.span), format!("accept {number}: {fault}"));
        };
        if term.value.is_empty() {
            refuse("term", "term is empty; name the word the acceptance covers");
        }
        if reason.value.trim().is_empty() {
            refuse("reason", "reason is required; say why the occurrence is acceptable");
        }
        if path.value.trim().is_empty() {
            refuse("path", "path is empty; name the file the acceptance covers");
        } else if path.value.split('/').any(|segment| segment == "..") {
            refuse("path", &format!("path {} must be repository-relative; it leaves the root", quoted(&path.value)));
        } else if glob.is_none() {
            refuse("path", &format!("path glob {} is malformed", quoted(&path.value)));
        }
        let area = Some(area).filter(|area| !area.value.is_empty());
        if let Some(area) = area.as_ref().filter(|area| !indexes.contains_key(&area.value)) {
            refuse("area", &format!("area {} names no area", quoted(&area.value)));
        }
        Some(TermAccept { header: self.layers.place(node.span), term, path: glob?, area, reason })
    }

    /// A missing key reads as empty, and sits on the table's header.
    fn string(&self, table: &Node, key: &str) -> Placed<String> {
        let place = self.layers.place(table.get(key).map_or(table.span, |node| node.span)).unquoted();
        Placed { value: table.get_str(key).unwrap_or_default().to_owned(), place }
    }

    fn words(&self, table: &Node, key: &str) -> Vec<Placed<String>> {
        let words = table.items_of(key).iter().filter_map(|item| {
            let value = Some(item.as_str()?.trim().to_lowercase()).filter(|word| !word.is_empty())?;
            Some(Placed { value, place: self.layers.place(item.span).unquoted() })
        });
        let mut words: Vec<_> = words.collect();
        words.sort_by(|a, b| a.value.cmp(&b.value));
        words.dedup_by(|a, b| a.value == b.value);
        words
    }
}

pub(crate) fn is_area_name(name: &str) -> bool {
    name != UNCLASSIFIED && is_kebab(name)
}

/// Absolute on some system, or written with backslashes.
fn is_foreign(path: &str) -> bool {
    path.starts_with('/') || path.contains('\\') || path.as_bytes().get(1) == Some(&b':')
}
