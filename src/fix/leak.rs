//! The two ways to take an area's text out of the start of every session: gate it, or move it.

use super::frontmatter::set_paths;
use crate::analysis::Analysis;
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients::ai_rulez::sources::Source;
use crate::clients::shared::gates::{PATHS, scope_fields};
use crate::config::areas::Area;
use crate::files::{File, Target};
use crate::fix::{Edit, Fix};
use crate::load::{Artifact, Entry, Repair, Role, Route};
use crate::rules::finding::{Finding, Leak};
use crate::syntax::markdown;
use crate::syntax::markdown::sections;
use crate::text::{RelPath, Span, line_ending};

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
    Some((leak, &analysis.config.map.as_ref()?.areas[leak.word.area]))
}

fn gate(analysis: &Analysis, area: &Area, entry: &Entry, file: &File) -> Option<Fix> {
    let syntax = analysis.client().gates?;
    // What a gated rule imports would still load at start.
    let has_own_key = scope_fields(analysis.client().keys_of(file), PATHS)
        .any(|it| &*it.key != PATHS && analysis.client().reads_key(&it.key, entry.role));
    let has_imports = entry.role == Role::Rule && !file.doc.outline().imports.is_empty();
    if has_imports || has_own_key || !analysis.client().reads_key(PATHS, entry.role) {
        return None;
    }
    let base = analysis.layout.root.below(&entry.scope)?;
    let patterns = area.own_claims().map(|claim| {
        let stem = claim.stem().replace('[', "\\[").replace('?', "\\?");
        let tail = match (claim.is_prefix(), stem.ends_with('/')) {
            (true, false) => "*/**",
            (true, true) => "**",
            (false, _) => "/**",
        };
        // The client would split or expand a pattern at these, and has no escape for them.
        format!("{}{tail}", RelPath::new(base).join(&stem)).replace([',', '{', '}'], "?")
    });
    let gate = syntax.gate(patterns.collect()).filter(|gate| analysis.files.reader().opens(gate, &entry.scope))?;
    set_paths(file, &gate.patterns, &format!("Gate it with the paths of {}", area.name.value))
}

fn move_artifact(analysis: &Analysis, area: &Area, entry: &Entry, file: &File) -> Option<Fix> {
    let from = match entry.role {
        Role::Skill => entry.path.parent(),
        Role::Rule | Role::Command | Role::Agent => entry.path.clone(),
        _ => return None,
    };
    if file.real != file.path || !analysis.client().nests.contains(&entry.role) {
        return None;
    }
    let to = home(analysis, area)?.join(from.below(&entry.scope)?);
    Some(Fix { title: format!("Move it to {}", analysis.show(&to)), edits: vec![Edit::Move { from, to }] })
}

/// Moves the section around a term to the instruction file of the area's folder.
fn move_section(analysis: &Analysis, area: &Area, entry: &Entry, file: &File, term: Span) -> Option<Fix> {
    let text = file.text();
    let body = analysis.client().body_of(file);
    let section = sections(text, body).into_iter().rfind(|it| it.level > 1 && it.span.touches(term.end - 1))?;
    let span = movable_part(file, body, section.span).filter(|span| span.touches(term.end))?;
    let (to, bridges) = destination(analysis, &home(analysis, area)?, entry, file)?;
    let mut reader = analysis.files.reader();
    if reader.resolve(&to).real().as_ref() == Some(&file.real) {
        return None;
    }
    let mut append = |path: &RelPath, added: &str| {
        let added = added.replace("\r\n", "\n") + "\n";
        let Some(target) = reader.open(path) else {
            return Edit::Create(path.clone(), added.replace('\n', line_ending(text)));
        };
        let gap = if target.text().ends_with('\n') { "\n" } else { "\n\n" };
        let added = format!("{gap}{added}").replace('\n', line_ending(target.text()));
        Edit::Replace(target.at(Span::at(target.text().len())), added)
    };
    let mut edits = vec![Edit::Replace(file.at(span), String::new())];
    edits.extend(bridges.iter().map(|(path, line)| append(path, line)));
    edits.push(append(&to, span.of(text).trim_end()));
    Some(Fix { title: format!("Move the section \"{}\" to {}", section.title, analysis.show(&to)), edits })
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
    // Its relative paths would count from another folder.
    let mut paths = outline.links.iter().filter(|link| link.local_path().is_some()).chain(&outline.imports);
    let has_paths = paths.any(|path| span.touches(path.span.start));
    // A reference link and its definition must stay in one file.
    let targets = |text: &str| markdown::outline(text, 0).links.into_iter().map(|link| link.target);
    let rest = [&text[body..span.start], &text[span.end..]].concat();
    let [mut apart, mut together]: [Vec<String>; 2] =
        [targets(&rest).chain(targets(span.of(text))).collect(), targets(&text[body..]).collect()];
    apart.sort();
    together.sort();
    (!is_in_block && !has_paths && apart == together).then_some(span)
}

/// The instruction file in `home` from which every client that has the text of `file` today would get it, and the
/// lines that other files need for that.
fn destination(
    analysis: &Analysis,
    home: &RelPath,
    entry: &Entry,
    file: &File,
) -> Option<(RelPath, Vec<(RelPath, &'static str)>)> {
    let readers = analysis.observed().filter_map(|inventory| {
        let artifact = inventory.at_start().find(|it| it.files().any(|loaded| loaded.real == file.real))?;
        Some((inventory, artifact.path().name()))
    });
    let readers: Vec<(&Inventory, &str)> = readers.collect();
    let usual = readers.iter().map(|(inventory, _)| inventory.session.client.instructions);
    std::iter::once(entry.path.name()).chain(usual).find_map(|name| {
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

/// The folder for an area's own files.
fn home(analysis: &Analysis, area: &Area) -> Option<RelPath> {
    let claims = area.own_claims().filter(|claim| !claim.is_prefix()).map(crate::config::areas::PathClaim::stem);
    let mut folders = claims.chain([area.declare.as_str()]).filter_map(|written| analysis.layout.root.resolve(written));
    let layout = &analysis.layout;
    folders.find(|folder| {
        !layout.start.is_within(folder) && analysis.files.reader().resolve(folder) == Target::Folder(folder.clone())
    })
}
