//! The two ways to take an area's text out of the start of every session: gate it, or move it.

use super::frontmatter::set_paths;
use super::section::{Movable, Trace};
use crate::analysis::Analysis;
use crate::analysis::inventory::Slot;
use crate::clients::ai_rulez::sources::Source;
use crate::clients::shared::gates::{PATHS, scope_fields};
use crate::config::areas::{Area, PathClaim};
use crate::files::{File, Target};
use crate::fix::{Edit, Fix};
use crate::load::{Artifact, Entry, Kind, Repair, Role};
use crate::rules::finding::{Finding, Leak};
use crate::syntax::markdown::sections;
use crate::text::{RelPath, Span};

pub(super) fn fixes(analysis: &Analysis, finding: &Finding) -> Vec<Fix> {
    let Some((leak, area)) = leaked_term(analysis, finding) else { return Vec::new() };
    let Some(Slot { entry: entry @ Entry { plugin: None, .. }, .. }) = analysis.session().slot(&leak.entry) else {
        return Vec::new();
    };
    let Some(file) = analysis.files.reader().open(finding.path()) else { return Vec::new() };
    if leak.kind.is_instruction_file() {
        return move_section(analysis, area, entry, &file, finding.place.span).into_iter().collect();
    }
    // What another file imports loads at start wherever it lies.
    let imports_it = |slot: &&Slot| {
        slot.entry != *entry
            && matches!(slot.entry.role, Role::Instructions | Role::Rule)
            && slot.unit.artifacts().iter().any(Artifact::is_at_start)
    };
    if file.path != entry.path || analysis.session().readers_of(&file.real).iter().any(imports_it) {
        return Vec::new();
    }
    gate(analysis, area, entry, &file).into_iter().chain(move_artifact(analysis, area, entry, &file)).collect()
}

/// For the leak of an ai-rulez source, which names the generated file.
pub(crate) fn gate_source(analysis: &Analysis, finding: &Finding, file: &File) -> Option<Fix> {
    let ((_, area), source) = (leaked_term(analysis, finding)?, Source::of(&file.path)?);
    gate(analysis, area, &Entry::new(file.path.clone(), source.role, &source.root, source.id), file)
}

fn leaked_term<'a>(analysis: &'a Analysis, finding: &'a Finding) -> Option<(&'a Leak, &'a Area)> {
    let leak = finding.leak.as_deref()?;
    if finding.repair != Some(Repair::Confine) {
        return None;
    }
    let map = analysis.config.map.as_ref()?;
    // A skill that the map gives to an area goes there, whoever's word it uses.
    let names = [&*leak.name, leak.name.rsplit(':').next().unwrap_or_default()];
    let assigned = names.iter().find_map(|name| map.skill_areas.get(*name)).filter(|_| leak.kind == Kind::Skill);
    let area = &map.areas[assigned.map_or(leak.word.area, |it| it.area)];
    (assigned.is_none() || !area.shared).then_some((leak, area))
}

fn gate(analysis: &Analysis, area: &Area, entry: &Entry, file: &File) -> Option<Fix> {
    let title = format!("Gate it with the paths of {}", area.name.value);
    add_gate(analysis, entry, file, patterns(analysis, area, &entry.scope)?, &title)
}

/// `None` if the client would not hold the text back, or no file would bring it in.
pub(crate) fn add_gate(
    analysis: &Analysis,
    entry: &Entry,
    file: &File,
    patterns: Vec<String>,
    title: &str,
) -> Option<Fix> {
    let syntax = analysis.client().gates?;
    let has_own_key = scope_fields(analysis.client().keys_of(file), PATHS)
        .any(|it| &*it.key != PATHS && analysis.client().reads_key(&it.key, entry.role));
    // What a gated rule imports would still load at start.
    let has_imports = entry.role == Role::Rule && !file.doc.outline().imports.is_empty();
    if has_imports || has_own_key || !analysis.client().reads_key(PATHS, entry.role) {
        return None;
    }
    let gate = syntax.gate(patterns).filter(|gate| analysis.files.reader().opens(gate, &entry.scope))?;
    set_paths(file, &gate.patterns, title)
}

/// The patterns, from `scope`, for all that an area claims.
pub(crate) fn patterns(analysis: &Analysis, area: &Area, scope: &RelPath) -> Option<Vec<String>> {
    let base = RelPath::new(analysis.layout.root.below(scope)?);
    let patterns = area.own_claims().map(|claim| {
        let tail = match (claim.is_prefix(), claim.stem().ends_with('/')) {
            (true, false) => "*/**",
            (true, true) => "**",
            (false, _) => "/**",
        };
        literal(base.join(claim.stem()).as_str()) + tail
    });
    Some(patterns.collect())
}

/// A path as a pattern. A client would split or expand it at a comma or brace, and has no escape for those.
pub(crate) fn literal(path: &str) -> String {
    path.replace('[', "\\[").replace('?', "\\?").replace([',', '{', '}'], "?")
}

fn move_artifact(analysis: &Analysis, area: &Area, entry: &Entry, file: &File) -> Option<Fix> {
    let from = match entry.role {
        Role::Skill => entry.path.parent(),
        Role::Rule => entry.path.clone(),
        _ => return None,
    };
    if file.real != file.path || !analysis.client().nests.contains(&entry.role) {
        return None;
    }
    let to = home(analysis, area)?.join(from.below(&entry.scope)?);
    Some(Fix::new(format!("Move it to {}", analysis.show(&to)), Edit::Move { from, to }))
}

/// Moves the section around a term to the instruction file of the area's folder.
fn move_section(analysis: &Analysis, area: &Area, entry: &Entry, file: &File, term: Span) -> Option<Fix> {
    let all = sections(file.text(), analysis.client().body_of(file));
    let section = all.iter().rfind(|it| it.level > 1 && it.span.touches(term.end - 1))?;
    let movable = Movable::new(analysis, file, section).filter(|it| it.span.touches(term.end))?;
    movable.to_folder(&home(analysis, area)?, entry.path.name(), Trace::None)
}

/// The folder for an area's own files.
pub(crate) fn home(analysis: &Analysis, area: &Area) -> Option<RelPath> {
    let claims = area.own_claims().filter(|claim| !claim.is_prefix()).map(PathClaim::stem);
    let mut folders = claims.chain([area.declare.as_str()]).filter_map(|written| analysis.layout.root.resolve(written));
    let layout = &analysis.layout;
    folders.find(|folder| {
        !layout.start.is_within(folder) && analysis.files.reader().resolve(folder) == Target::Folder(folder.clone())
    })
}
