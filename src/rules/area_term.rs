use super::finding::{Finding, Leak};
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients;
use crate::config::areas::AreaMap;
use crate::config::lint::Severity;
use crate::config::terms;
use crate::config::terms::{Hit, WordKind};
use crate::files::Place;
use crate::load::{Artifact, Excerpt, Kind, Model, Repair, Unit};
use crate::text::escape::quoted;
use crate::text::{RelPath, Span, squash, take_chars, wide_lines};

pub(crate) static RULE: Rule = Rule {
    code: "AR9W0",
    name: "exposure-area-term",
    analyzer: "exposure",
    level: Level::On(Severity::Error),
    summary: "A term of one area in the text that every session starts with.",
    why: "Every session reads that text, whatever it works on. One team's words there cost all teams tokens, \
        and draw the model toward code that has nothing to do with the task.",
    example: "# .claude/skills/refund/SKILL.md, where `invoice` is a term of the area `billing`\ndescription: Refund an invoice.",
    remedy: "Gate the rule or skill with the area's paths, or move it into the area's folder. If every session \
        does need it, accept the finding with a reason.",
    checks: &[Check::Unit(Over::Session, check)],
};

const EXCERPT_CHARS: usize = 140;

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    check_unit(cx, inventory, &slot.entry.path, &slot.unit);
}

/// Both rules about terms, for a unit that need not be in the inventory.
pub(crate) fn leaks(cx: &mut Context<'_>, inventory: &Inventory, entry: &RelPath, unit: &Unit) {
    cx.rule = &RULE;
    check_unit(cx, inventory, entry, unit);
    cx.rule = &super::area_term_ambiguous::RULE;
    super::area_term_ambiguous::check_unit(cx, entry, unit);
}

fn check_unit(cx: &mut Context<'_>, inventory: &Inventory, entry: &RelPath, unit: &Unit) {
    let Some(map) = &cx.config().map else { return };
    for artifact in unit.artifacts().iter().filter(|artifact| artifact.is_at_start()) {
        scan(cx, &Text { map, entry, artifact, excerpt: &artifact.excerpt, chain: &[] });
        for import in &artifact.imports {
            let own = inventory.slot(&import.excerpt.file.path).map_or(&[][..], |slot| slot.unit.artifacts());
            if !own.iter().any(|own| own.is_at_start() && matches!(own.kind, Kind::ClaudeMd | Kind::Rule)) {
                scan(cx, &Text { map, entry, artifact, excerpt: &import.excerpt, chain: &import.chain });
            }
        }
    }
}

/// An artifact's own text, or one that it imports through `chain`.
pub(super) struct Text<'a> {
    pub(super) map: &'a AreaMap,
    pub(super) entry: &'a RelPath,
    pub(super) artifact: &'a Artifact,
    pub(super) excerpt: &'a Excerpt,
    pub(super) chain: &'a [Place],
}

/// Each term is reported once for a line and an area.
fn scan(cx: &mut Context<'_>, text: &Text<'_>) {
    let (areas, content) = (&text.map.areas, text.excerpt.text());
    let mut hits = text.map.matcher.find(content);
    hits.retain(|hit| hit.word.kind == WordKind::Term && !areas[hit.word.area].shared);
    let is_one_line = text.artifact.is_listed() || matches!(text.artifact.kind, Kind::McpServer | Kind::Plugin);
    let mut rest = &mut hits[..];
    for (index, line) in wide_lines(content).enumerate() {
        if rest.is_empty() {
            break;
        }
        let line = if is_one_line { Span::new(0, content.len()) } else { line };
        let (here, later) = rest.split_at_mut(rest.partition_point(|hit| hit.span.start < line.end));
        here.sort_by_key(|hit| (&areas[hit.word.area].terms[hit.word.index].value, hit.word.area));
        for same in here.chunk_by(|a, b| a.word == b.word) {
            let model = cx.config().model;
            let finding = text.report(cx, same[0], &areas[same[0].word.area].name.value, line);
            if is_one_line {
                finding.line = 1;
            } else if model == Model::AiRulez {
                finding.line = index + 1 + if text.chain.is_empty() { text.artifact.line_offset } else { 0 };
            }
        }
        rest = later;
    }
}

impl Text<'_> {
    pub(super) fn report<'a>(&self, cx: &'a mut Context<'_>, hit: Hit, area: &str, line: Span) -> &'a mut Finding {
        let owner = &self.map.areas[hit.word.area];
        let term = &owner.words(hit.word.kind)[hit.word.index];
        // A file above the start folder keeps the name that it has from the root, so that one acceptance serves both.
        let Artifact { kind, name, .. } = self.artifact;
        let from_root = if name.starts_with("../") { self.artifact.path().below(&cx.layout.root) } else { None };
        let subject =
            format!("{kind} {} at session start names term {}", quoted(from_root.unwrap_or(name)), quoted(&term.value));
        let finding = cx.report(self.locate(hit, &term.value), subject, format!(" of area {}", quoted(area)));
        let owned = if owner.owner.is_empty() { String::new() } else { format!(", owned by {}", owner.owner) };
        finding.relate(term.place.clone(), format!("A word of the area {}{owned}", owner.name.value));
        let importer = if *kind == Kind::Import { self.artifact.decided_at.as_deref() } else { None };
        for directive in self.chain.iter().chain(importer) {
            finding.relate(directive.clone(), "Imported here");
        }
        // An ambiguous word has no one area to go to.
        finding.repair = (hit.word.kind == WordKind::Term).then_some(Repair::Confine);
        let line = line.of(self.excerpt.text());
        finding.leak = Some(Box::new(Leak {
            term: term.value.clone(),
            area: area.to_owned(),
            word: hit.word,
            kind: self.artifact.kind,
            name: self.artifact.name.to_string(),
            entry: self.entry.clone(),
            scope: self.artifact.scope.clone(),
            is_imported: !self.chain.is_empty(),
            excerpt: take_chars(&squash(take_chars(line.trim_start(), 16 * EXCERPT_CHARS)), EXCERPT_CHARS).to_owned(),
        }));
        finding
    }

    /// The word in the file. A listing is decoded text, so there it must be found again.
    fn locate(&self, hit: Hit, term: &str) -> Place {
        let file = &self.excerpt.file;
        let source = match self.excerpt.locate(hit.span) {
            Ok(span) => return file.at(span),
            Err(source) => source,
        };
        let keys = clients::ALL.iter().map(|client| client.keys_of(file));
        let values = ["description", "when_to_use", "name"]
            .map(|key| keys.clone().find_map(|keys| keys.get(key)).map(|it| it.span));
        let mut regions = values.into_iter().flatten().chain([source, self.artifact.at]);
        let exact = regions.clone().find_map(|region| {
            let again = self.map.matcher.find(region.of(file.text())).into_iter().find(|again| again.word == hit.word);
            Some(again?.span.shifted(region.start))
        });
        let found = exact.or_else(|| {
            regions.find_map(|region| Some(terms::search(term, region.of(file.text()))?.shifted(region.start)))
        });
        // A term of several words may be wrapped, and one from the folder's name is nowhere in the file.
        let is_wrapped = |span: &Span| terms::search(term, &squash(span.of(file.text()))).is_some();
        file.at(found.or(values[0].filter(is_wrapped)).unwrap_or(self.artifact.at))
    }
}
