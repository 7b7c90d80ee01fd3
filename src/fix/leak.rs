//! The two ways to take an area's text out of the start of every session: gate it, or move it.

use crate::analysis::Analysis;
use crate::analysis::inventory::Slot;
use crate::clients::ai_rulez::sources::Source;
use crate::config::areas::Area;
use crate::config::terms;
use crate::edit::yaml::set_paths;
use crate::edit::{Edit, Fix};
use crate::files::{File, Target};
use crate::load::{Artifact, Entry, Harness, Kind, Role};
use crate::rules::finding::{Finding, Leak};
use crate::syntax::frontmatter::Dialect;
use crate::syntax::markdown::sections;
use crate::text::{RelPath, Span, line_ending};

pub(super) fn fixes(analysis: &Analysis, finding: &Finding) -> Vec<Fix> {
    let fixes = || {
        let (leak, area) = leaked_term(analysis, finding)?;
        let entry = &analysis.session().slot(&leak.entry)?.entry;
        let file = analysis.files.reader().open(finding.path()).filter(|_| entry.plugin.is_none())?;
        if matches!(leak.kind, Kind::ClaudeMd | Kind::AgentsMd) {
            return Some([None, move_section(analysis, area, entry, &file, finding.place.span)]);
        }
        // What another file imports loads at start wherever it lies.
        let imports_it = |slot: &&Slot| {
            slot.entry != *entry
                && matches!(slot.entry.role, Role::Instructions | Role::Rule)
                && slot.unit.artifacts().iter().any(|it| it.phase.is_start())
        };
        (file.path == entry.path && !analysis.session().readers_of(&file.real).iter().any(imports_it))
            .then(|| [gate(analysis, area, entry, &file), move_artifact(analysis, area, entry, &file)])
    };
    fixes().into_iter().flatten().flatten().collect()
}

/// For the leak of an ai-rulez source, which names the generated file.
pub(crate) fn gate_source(analysis: &Analysis, finding: &Finding, file: &File) -> Option<Fix> {
    let ((_, area), source) = (leaked_term(analysis, finding)?, Source::of(&file.path)?);
    gate(analysis, area, &Entry::new(file.path.clone(), source.role, &source.root, source.id), file)
}

/// An ambiguous word has no one area to go to.
fn leaked_term<'a>(analysis: &'a Analysis, finding: &'a Finding) -> Option<(&'a Leak, &'a Area)> {
    let leak = finding.leak.as_deref().filter(|leak| leak.word.kind == terms::WordKind::Term)?;
    Some((leak, &analysis.config.map.as_ref()?.areas[leak.word.area]))
}

fn gate(analysis: &Analysis, area: &Area, entry: &Entry, file: &File) -> Option<Fix> {
    let is_gateable =
        matches!(entry.role, Role::Rule | Role::Skill) && analysis.config.exposure.harness == Harness::Claude;
    // What a gated rule imports would still load at start.
    let imports = entry.role == Role::Rule && !file.doc.outline().imports.is_empty();
    let base = analysis.layout.root.below(&entry.scope).filter(|_| is_gateable && !imports)?;
    let patterns = area.own_claims().map(|claim| {
        let stem = claim.stem().replace('[', "\\[").replace('?', "\\?");
        let tail = match (claim.is_prefix(), stem.ends_with('/')) {
            (true, false) => "*/**",
            (true, true) => "**",
            (false, _) => "/**",
        };
        format!("{}{tail}", RelPath::new(base).join(&stem))
    });
    let patterns: Vec<String> = patterns.collect();
    set_paths(file, &patterns, &format!("Gate it with the paths of {}", area.name.value))
        .filter(|_| analysis.files.reader().opens(&patterns, &entry.scope))
}

fn move_artifact(analysis: &Analysis, area: &Area, entry: &Entry, file: &File) -> Option<Fix> {
    let from = match entry.role {
        Role::Skill => entry.path.parent(),
        Role::Rule | Role::Command | Role::Agent => entry.path.clone(),
        _ => return None,
    };
    let to = home(analysis, area)?.join(from.below(&entry.scope).filter(|_| file.real == file.path)?);
    Some(Fix { title: format!("Move it to {}", analysis.show(&to)), edits: vec![Edit::Move { from, to }] })
}

/// Moves the section around a term to the instruction file of the area's folder.
fn move_section(analysis: &Analysis, area: &Area, entry: &Entry, file: &File, term: Span) -> Option<Fix> {
    let text = file.text();
    let section = sections(text, file.doc.body(Dialect::Claude))
        .into_iter()
        .rfind(|it| it.level > 1 && it.span.touches(term.end - 1))?;
    // Its relative paths would count from another folder.
    let outline = file.doc.outline();
    let mut paths = outline.links.iter().filter(|link| link.local_path().is_some()).chain(&outline.imports);
    if paths.any(|path| section.span.touches(path.span.start)) {
        return None;
    }
    let home = home(analysis, area)?;
    let [for_claude, for_codex] = [Harness::Claude, Harness::Codex].map(|harness| {
        let loads_it = |it: &&Artifact| it.phase.is_start() && it.files().any(|loaded| loaded.real == file.real);
        analysis.observed(harness).artifacts().find(loads_it).map(|it| it.path().name())
    });
    let to = home.join(if for_codex.is_some() { "AGENTS.md" } else { entry.path.name() });
    let mut reader = analysis.files.reader();
    let target = reader.open(&to);
    if target.as_ref().is_some_and(|it| it.real == file.real) || reader.exists(&home.join("AGENTS.override.md")) {
        return None;
    }
    let append = |target: Option<File>, path: &RelPath, added: &str| {
        let added = added.replace("\r\n", "\n") + "\n";
        let Some(target) = target else { return Edit::Create(path.clone(), added.replace('\n', line_ending(text))) };
        let gap = if target.text().ends_with('\n') { "\n" } else { "\n\n" };
        Edit::Replace(
            target.at(Span::at(target.text().len())),
            format!("{gap}{added}").replace('\n', line_ending(target.text())),
        )
    };
    let mut edits = vec![Edit::Replace(file.at(section.span), String::new())];
    // Where a CLAUDE.md turns AGENTS.md off, Claude Code needs an import to go on getting the text.
    if let Some(name) = for_claude.filter(|_| to.name() == "AGENTS.md") {
        let (path, real) = (home.join("CLAUDE.md"), target.as_ref().map_or(&to, |target| &target.real));
        let beside = reader.open(&path);
        let imports_it = |it: &File| {
            it.doc.outline().imports.iter().any(|import| home.resolve(&import.target).as_ref() == Some(&to))
        };
        if !beside.as_ref().map_or(name == "AGENTS.md", |beside| beside.real == *real || imports_it(beside)) {
            edits.push(append(beside, &path, "@AGENTS.md"));
        }
    }
    edits.push(append(target, &to, section.span.of(text).trim_end()));
    Some(Fix { title: format!("Move the section \"{}\" to {}", section.title, analysis.show(&to)), edits })
}

/// The folder for an area's own files.
fn home(analysis: &Analysis, area: &Area) -> Option<RelPath> {
    let claims = area.own_claims().filter(|claim| !claim.is_prefix()).map(crate::config::areas::PathClaim::stem);
    let mut folders = claims.chain([area.declare.as_str()]).filter_map(|written| analysis.layout.root.resolve(written));
    let layout = &analysis.layout;
    folders.find(|folder| {
        !layout.start.is_within(folder) && analysis.files.reader().resolve(folder) == Target::Folder(folder.clone())
    })
}
