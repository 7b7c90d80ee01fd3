//! What an ai-rulez source would be once generated, worked out from its text alone.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::judge::{Reported, judge};
use crate::analysis::{Analysis, View};
use crate::clients::ai_rulez::sources::{Source, add_policy, joined_file};
use crate::config::ai_rulez::delivery::Delivery;
use crate::files::File;
use crate::load::{Client, Entry, Model, Role, Unit};
use crate::rules::{Context, area_term};
use crate::text::RelPath;

pub(crate) struct Preview {
    pub(crate) entry: Entry,
    /// Its spans are the source's, though its paths are the generated file's.
    pub(crate) unit: Unit,
}

pub(crate) fn is_source(path: &RelPath) -> bool {
    Source::of(path).is_some()
}

/// `None` if the file is no source. The error says why this client gets no file from it.
pub(crate) fn generated(
    analysis: &Analysis,
    file: &File,
    model: Model,
    client: &Client,
) -> Option<Result<Preview, String>> {
    let source = Source::of(&file.path)?;
    let delivery = &analysis.config.delivery;
    // A nested root has presets and defaults of its own.
    let unknown = Delivery::default();
    let is_ours = source.root == analysis.layout.root;
    let has_preset = delivery.presets.iter().any(|preset| preset.value.name == client.id);
    if is_ours && !has_preset && !delivery.presets.is_empty() {
        return Some(Err(format!("the {} preset is not on", client.id)));
    }
    if if is_ours { delivery } else { &unknown }.serves(&source, file) {
        return Some(Err("it is served over MCP, and not listed".into()));
    }
    let inventory = analysis.inventory(View::new(model, client));
    let (entry, generated) = match source.generated(file, &inventory.session) {
        Ok(generated) => generated,
        Err(why) => return Some(Err(why.into())),
    };
    let mut unit = inventory.preview(&entry, generated, &analysis.files);
    add_policy(file, &entry, &inventory.session, &mut unit);
    Some(Ok(Preview { entry, unit }))
}

/// The leaks that the generated file would have. Each names that file, and its span is one of the source.
pub(crate) fn leaks(analysis: &Analysis, file: &File) -> Vec<Reported> {
    let Some(Ok(preview)) = generated(analysis, file, analysis.config.model, analysis.client()) else {
        return Vec::new();
    };
    let mut cx = Context::new(analysis, &area_term::RULE);
    area_term::leaks(&mut cx, analysis.session(), &preview.entry.path, &preview.unit);
    let own = cx.found.into_iter().filter(|finding| *finding.path() == preview.entry.path).map(|mut finding| {
        // Always-on text is joined into one file, so that is the path which acceptances name.
        if preview.entry.role == Role::Instructions {
            finding.place.file.path = joined_file(&preview.entry.scope);
        }
        Arc::new(finding)
    });
    judge(analysis, &own.collect::<Vec<_>>())
}

/// The source from which a generated file comes, as far as the names tell.
pub(crate) fn source_of(analysis: &Analysis, generated: &RelPath, text: &str) -> Option<File> {
    let sources = analysis.inventory(View::Sources);
    let files = sources
        .slots()
        .iter()
        .filter(|slot| may_come_from(generated, &slot.entry.scope, slot.entry.role, &slot.entry.name))
        .filter_map(|slot| slot.unit.file.as_ref());
    let mut candidates = files.filter(|file| {
        let Some(source) = Source::of(&file.path) else { return false };
        // Many sources are joined into one instruction file: the one that holds the same text is meant.
        source.generates(file, generated) && (generated.split().0 != source.root.as_str() || file.text().contains(text))
    });
    candidates.next().cloned()
}

/// Whether any of `sources` may be the one that a generated file comes from.
pub(super) fn is_among(generated: &RelPath, sources: &BTreeSet<RelPath>) -> bool {
    sources.iter().filter_map(Source::of).any(|source| may_come_from(generated, &source.root, source.role, source.id))
}

/// A quick test: skills and agents keep their names.
fn may_come_from(generated: &RelPath, root: &RelPath, role: Role, id: &str) -> bool {
    let name = if role == Role::Skill { generated.split().0.rsplit('/').next() } else { Some(generated.stem()) };
    (!matches!(role, Role::Skill | Role::Agent) || name == Some(id)) && generated.is_within(root)
}
