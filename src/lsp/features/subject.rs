//! What a file is to the clients, and what stands at a place in it.

use crate::analysis::Analysis;
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients;
use crate::clients::ai_rulez::sources::Source;
use crate::config::terms::Hit;
use crate::files::File;
use crate::load::{Artifact, Client, Key, MAX_IMPORTS, Role};
use crate::text::{RelPath, Span, line_around};

/// The kind of file that it is or was meant to be. `None` for one that is no business of ours, such as a README.
pub(super) fn role(analysis: &Analysis, file: &File) -> Option<Role> {
    if analysis.session().session.excludes(&file.path) {
        return None;
    }
    let mut inventories = std::iter::once(analysis.session()).chain(analysis.observed());
    let found = inventories.find_map(|inventory| {
        let mut slots = slots(inventory, file).into_iter();
        slots.find_map(|slot| {
            if is_entry(slot, file) { Some(slot.entry.role) } else { imports(slot, file).then_some(Role::Instructions) }
        })
    });
    let source = Source::of(&file.path).map(|source| source.role);
    source.or(found.filter(|role| *role != Role::Stray)).or_else(|| clients::role_by_name(&file.path)).or(found)
}

/// The client that is measured, then the others that look at the file too.
pub(super) fn clients(analysis: &Analysis, file: &File) -> Vec<&'static Client> {
    let looks = |real: &&Inventory| {
        let mut slots =
            [analysis.of(real.session.client), real].into_iter().flat_map(|inventory| slots(inventory, file));
        Source::of(&file.path).is_some() || slots.any(|slot| is_entry(slot, file) || imports(slot, file))
    };
    let others = analysis.observed().filter(looks).map(|inventory| inventory.session.client);
    std::iter::once(analysis.client()).chain(others.filter(|client| *client != analysis.client())).collect()
}

/// The clients in use that would read a file in this place; all of them if none would.
pub(super) fn readers(analysis: &Analysis, file: &File) -> Vec<&'static Client> {
    let mut found = analysis.shown_clients();
    let reads = |client: &&Client| client.homes.iter().any(|home| home.holds(&file.path));
    if found.iter().any(reads) {
        found.retain(reads);
    }
    found
}

/// A frontmatter key, as the first of those clients that has it documents it.
pub(super) fn key(analysis: &Analysis, file: &File, name: &str) -> Option<&'static Key> {
    let mut own = readers(analysis, file).into_iter().flat_map(|client| client.keys).filter(|key| key.name == name);
    let role = role(analysis, file);
    own.find(|key| role.is_some_and(|role| key.roles.contains(&role))).or_else(|| clients::key(name))
}

/// The `@path` directives of a file whose imports a client follows, each with the file that it names.
pub(super) fn directives(analysis: &Analysis, file: &File) -> Vec<(Span, RelPath)> {
    let Some((_, imports)) = analysis.config.importer() else {
        return Vec::new();
    };
    if file.doc.fault.is_some() || !matches!(role(analysis, file), Some(Role::Instructions | Role::Rule)) {
        return Vec::new();
    }
    let written = file.doc.outline().imports.iter().take(MAX_IMPORTS);
    written.filter_map(|it| Some((it.span, (imports.path)(file, &it.target, analysis.files.top())?))).collect()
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
