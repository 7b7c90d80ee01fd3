//! What an ai-rulez source would be once generated, worked out from its text alone.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::judge::{Reported, judge};
use crate::analysis::{Analysis, View};
use crate::clients::ai_rulez::sources::Source;
use crate::clients::shared::gates::MANUAL;
use crate::config::ai_rulez::delivery::Delivery;
use crate::files::File;
use crate::load::{Cause, Entry, Harness, Model, Phase, Role, Unit};
use crate::rules::{Context, area_term};
use crate::syntax::frontmatter::Dialect;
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
    harness: Harness,
) -> Option<Result<Preview, String>> {
    let source = Source::of(&file.path)?;
    let delivery = &analysis.config.delivery;
    // A nested root has presets and defaults of its own.
    let unknown = Delivery::default();
    let is_ours = source.root == analysis.layout.root;
    let has_preset = delivery.presets.iter().any(|preset| preset.value.name == harness.to_string());
    if is_ours && !has_preset && !delivery.presets.is_empty() {
        return Some(Err(format!("the {harness} preset is not on")));
    }
    if source.is_served(file, if is_ours { delivery } else { &unknown }) {
        return Some(Err("it is served over MCP, and not listed".into()));
    }
    let inventory = analysis.inventory(View::Load(model, harness));
    let (mut entry, generated) = match source.generated(file, harness, &inventory.session) {
        Ok(generated) => generated,
        Err(why) => return Some(Err(why.into())),
    };
    let is_codex_skill = (entry.role, harness, model) == (Role::Skill, Harness::Codex, Model::Observed);
    if is_codex_skill {
        entry.name = format!("r1/{}/SKILL.md", entry.name).into();
    }
    let mut unit = inventory.preview(&entry, generated, &analysis.files);
    // `generate` turns this key into Codex's policy file.
    if let Some(key) = file
        .doc
        .keys(Dialect::Strict)
        .entry(MANUAL)
        .filter(|key| is_codex_skill && key.node.as_loose_bool() == Some(true))
    {
        unit.candidates
            .iter_mut()
            .for_each(|skill| skill.decide(Phase::Manual, Cause::ManualByPolicy, Some(file.at(key.span()))));
    }
    Some(Ok(Preview { entry, unit }))
}

/// The leaks that the generated file would have. Each names that file, and its span is one of the source.
pub(crate) fn leaks(analysis: &Analysis, file: &File) -> Vec<Reported> {
    let Some(Ok(preview)) = generated(analysis, file, analysis.config.model, analysis.config.exposure.harness) else {
        return Vec::new();
    };
    let mut cx = Context::new(analysis, &area_term::RULE);
    area_term::leaks(&mut cx, analysis.session(), &preview.entry.path, &preview.unit);
    let own = cx.found.into_iter().filter(|finding| *finding.path() == preview.entry.path).map(|mut finding| {
        // Always-on text lands in AGENTS.md, so that is the path which acceptances name.
        if preview.entry.role == Role::Instructions {
            finding.place.file.path = preview.entry.scope.join("AGENTS.md");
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
        let is_joined =
            matches!(source.role, Role::Rule | Role::Instructions) && *generated == source.root.join("AGENTS.md");
        let lands_there = |harness| source.target(file, harness).is_ok_and(|(_, path)| path == *generated);
        // Many sources are joined into one instruction file: the one that holds the same text is meant.
        (is_joined || lands_there(Harness::Claude) || lands_there(Harness::Codex))
            && (generated.split().0 != source.root.as_str() || file.text().contains(text))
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
