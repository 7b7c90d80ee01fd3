//! The area map as loaded, and where it places each artifact.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::inventory::Identity;
use super::{FileProblem, Head, Page, Report};
use crate::analysis::Analysis;
use crate::config::Placed;
use crate::config::areas::{AreaSource, UNCLASSIFIED};
use crate::load::PluginMode;
use crate::text::{RelPath, counted};

/// The area map, and the area of every artifact.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Areas<'a> {
    #[serde(flatten)]
    head: Head,
    /// Empty for an inline map.
    areas_file: String,
    plugins: PluginMode,
    #[serde(rename = "areas")]
    definitions: Vec<Area<'a>>,
    skill_areas: BTreeMap<&'a str, &'a str>,
    artifacts: Vec<Item<'a>>,
    /// Artifacts by area, with `unclassified`.
    counts: BTreeMap<&'a str, usize>,
    problems: Vec<FileProblem<'a>>,
}

/// Its words are trimmed, in lower case, sorted and unique.
#[derive(Serialize, JsonSchema)]
struct Area<'a> {
    name: &'a str,
    description: &'a str,
    owner: &'a str,
    paths: Vec<&'a str>,
    terms: Vec<&'a str>,
    ambiguous: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    exclude: Vec<&'a str>,
    shared: bool,
    declare: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Item<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    /// The folder on which the claims were tried, from the project root.
    area_scope: String,
    area: &'a str,
    area_source: AreaSource,
}

impl Areas<'_> {
    pub(crate) fn new(analysis: &Analysis) -> anyhow::Result<Areas<'_>> {
        fn values(words: &[Placed<String>]) -> Vec<&str> {
            words.iter().map(|word| word.value.as_str()).collect()
        }
        let (map, inventory) = (super::require_map(analysis)?, analysis.listed());
        let artifacts = inventory.artifacts().filter_map(|artifact| {
            let placement = analysis.place(artifact)?;
            let area_scope = RelPath::new(analysis.claimable(artifact.area_scope())).to_string();
            Some(Item {
                identity: Identity::new(analysis, artifact),
                area_scope,
                area: placement.name(),
                area_source: placement.source,
            })
        });
        let artifacts: Vec<Item<'_>> = artifacts.collect();
        let names = map.areas.iter().map(|area| area.name.value.as_str());
        let mut counts: BTreeMap<&str, usize> = names.chain([UNCLASSIFIED]).map(|name| (name, 0)).collect();
        for item in &artifacts {
            *counts.entry(item.area).or_default() += 1;
        }
        let definitions = map.areas.iter().map(|area| Area {
            name: &area.name.value,
            description: &area.description,
            owner: &area.owner,
            paths: area.claims.iter().map(|claim| claim.value.written.as_str()).collect(),
            terms: values(&area.terms),
            ambiguous: values(&area.ambiguous),
            exclude: values(&area.exclude),
            shared: area.shared,
            declare: &area.declare,
        });
        Ok(Areas {
            head: Head::compatible(analysis),
            areas_file: super::areas_file(analysis),
            plugins: inventory.session.plugins,
            definitions: definitions.collect(),
            skill_areas: map
                .skill_areas
                .iter()
                .map(|(skill, it)| (skill.as_str(), map.areas[it.area].name.value.as_str()))
                .collect(),
            artifacts,
            counts,
            problems: FileProblem::all(inventory),
        })
    }
}

impl Report for Areas<'_> {
    fn write(&self, page: &mut Page) {
        let source = if self.areas_file.is_empty() { "the [exposure] table" } else { &self.areas_file };
        let sizes = format!("{}, {} skill_areas", counted(self.definitions.len(), "area"), self.skill_areas.len());
        page.line(format!("Area map of {}: {source} ({sizes})", self.head.root));
        let count = |name| self.counts.get(name).copied().unwrap_or(0).to_string();
        let rows = self.definitions.iter().map(|area| {
            let shared = if area.shared { "yes" } else { "no" };
            [area.name.into(), area.owner.into(), shared.into(), count(area.name), area.paths.join(", ")]
        });
        let rest = [UNCLASSIFIED.into(), String::new(), String::new(), count(UNCLASSIFIED), String::new()];
        page.table(["AREA", "OWNER", "SHARED", "ARTIFACTS", "PATHS"], rows.chain([rest]));
        let rows = self.artifacts.iter().map(|Item { identity, area, area_source, .. }| {
            let Identity { phase, kind, qualified_name, path, .. } = identity;
            [
                (*area).into(),
                area_source.to_string(),
                phase.to_string(),
                kind.to_string(),
                (*qualified_name).into(),
                path.clone(),
            ]
        });
        page.table(["AREA", "SOURCE", "PHASE", "KIND", "NAME", "PATH"], rows);
        FileProblem::write_all(&self.problems, page);
    }
}
