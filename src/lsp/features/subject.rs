//! What a file is to the clients, and what stands at a place in it.

use crate::analysis::inventory::{Inventory, Slot};
use crate::analysis::{Analysis, View};
use crate::clients::ai_rulez::sources::Source;
use crate::clients::claude::memory::import_path;
use crate::config::terms::Hit;
use crate::files::File;
use crate::load::{Artifact, Harness, Named, Role};
use crate::text::{RelPath, Span, line_around};

/// The kind of file that it is or was meant to be. `None` for one that is no business of ours, such as a README.
pub(super) fn role(analysis: &Analysis, file: &File) -> Option<Role> {
    if analysis.session().session.excludes(&file.path) {
        return None;
    }
    let mut inventories =
        std::iter::once(analysis.session()).chain(Harness::ALL.iter().map(|harness| analysis.observed(*harness)));
    let found = inventories.find_map(|inventory| {
        let mut slots = slots(inventory, file).into_iter();
        slots.find_map(|slot| {
            if is_entry(slot, file) { Some(slot.entry.role) } else { imports(slot, file).then_some(Role::Instructions) }
        })
    });
    let (name, folder) = (file.path.name().to_ascii_lowercase(), |name: &str| file.path.as_str().contains(name));
    let by_name = match name.as_str() {
        "skill.md" => Some(Role::Skill),
        "claude.md" | "claude.local.md" | "agents.md" | "agents.override.md" => Some(Role::Instructions),
        _ if !matches!(file.path.extension(), Some("md" | "mdc")) => None,
        _ if folder(".claude/rules/") || folder(".cursor/rules/") || folder(".agents/rules/") => Some(Role::Rule),
        _ if folder(".claude/agents/") => Some(Role::Agent),
        _ if folder(".claude/commands/") => Some(Role::Command),
        _ => None,
    };
    let source = Source::of(&file.path).map(|source| source.role);
    source.or(found.filter(|role| *role != Role::Stray)).or(by_name).or(found)
}

/// The client in use, then the other if it looks at the file too.
pub(super) fn clients(analysis: &Analysis, file: &File) -> Vec<Harness> {
    let in_use = analysis.config.exposure.harness;
    let looks = |harness: &Harness| {
        let inventories =
            [analysis.inventory(View::Load(analysis.config.model, *harness)), analysis.observed(*harness)];
        let mut slots = inventories.into_iter().flat_map(|inventory| slots(inventory, file));
        Source::of(&file.path).is_some() || slots.any(|slot| is_entry(slot, file) || imports(slot, file))
    };
    std::iter::once(in_use)
        .chain(Harness::ALL.iter().copied().filter(|harness| *harness != in_use).filter(looks))
        .collect()
}

/// The `@path` directives of a file whose imports Claude Code follows, each with the file that it names.
pub(super) fn directives(analysis: &Analysis, file: &File) -> Vec<(Span, RelPath)> {
    let imports = file.doc.outline().imports.iter().take(crate::load::MAX_IMPORTS).filter(|_| file.doc.fault.is_none());
    let named =
        imports.filter_map(|import| Some((import.span, import_path(file, &import.target, analysis.files.top())?)));
    if matches!(role(analysis, file), Some(Role::Instructions | Role::Rule)) { named.collect() } else { Vec::new() }
}

/// The word of the area map at an offset, once for each area that has it.
pub(super) fn words_at(analysis: &Analysis, text: &str, offset: usize) -> Vec<Hit> {
    let line = line_around(text, offset);
    let hits = analysis.config.map.iter().flat_map(|map| map.matcher.find(line.of(text)));
    hits.map(|hit| Hit { span: hit.span.shifted(line.start), ..hit }).filter(|hit| hit.span.touches(offset)).collect()
}

/// The artifacts of a file that are worth a lens or a symbol each: one for Markdown, one for each server or plugin.
pub(super) fn named_parts(artifacts: &[Artifact]) -> impl Iterator<Item = &Artifact> {
    artifacts.iter().filter(|artifact| artifact.kind != crate::load::Kind::Settings)
}

fn slots<'a>(inventory: &'a Inventory, file: &File) -> Vec<&'a Slot> {
    inventory.slot(&file.path).into_iter().chain(inventory.readers_of(&file.real)).collect()
}

fn is_entry(slot: &Slot, file: &File) -> bool {
    slot.entry.path == file.path || slot.unit.file.as_ref().is_some_and(|own| own.real == file.real)
}

fn imports(slot: &Slot, file: &File) -> bool {
    slot.unit.candidates.iter().flat_map(Artifact::files).any(|it| it.real == file.real)
}
