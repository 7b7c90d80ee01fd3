//! What each area has in a session.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::analysis::Analysis;
use crate::config::areas::Placement;
use crate::load::{Artifact, Kind};
use crate::project::Project;
use crate::rules::finding::Finding;

#[derive(Default)]
pub(crate) struct AreaUsage<'a> {
    /// Those at start first, and the heaviest first.
    pub(crate) artifacts: Vec<&'a Artifact>,
    pub(crate) start_tokens: usize,
    /// If all the others loaded.
    pub(crate) later_tokens: usize,
    /// The open findings about its words.
    pub(crate) leaks: Vec<&'a Finding>,
}

/// The area that answers for an artifact's tokens.
pub(super) fn payer<'a>(analysis: &'a Analysis, artifact: &Artifact) -> Option<Placement<'a>> {
    let placement = analysis.place(artifact)?;
    Some(if is_everyones(analysis, artifact) { placement.unless_by_terms() } else { placement })
}

/// Whether it is an instruction file of the project root, or of a folder above.
pub(super) fn is_everyones(analysis: &Analysis, artifact: &Artifact) -> bool {
    let is_instructions = artifact.kind.is_instruction_file() || artifact.kind == Kind::Instructions;
    is_instructions && artifact.gate.is_none() && analysis.claimable(&artifact.scope).is_empty()
}

impl AreaUsage<'_> {
    /// In the map's order.
    pub(crate) fn all(project: &Project) -> Vec<AreaUsage<'_>> {
        let analysis = &project.analysis;
        let areas = analysis.config.map.as_ref().map_or(&[][..], |map| &map.areas);
        let mut all: Vec<AreaUsage<'_>> = areas.iter().map(|_| AreaUsage::default()).collect();
        for artifact in analysis.session().artifacts().filter(|artifact| artifact.kind != Kind::Settings) {
            if let Some((index, _)) = payer(analysis, artifact).and_then(|placement| placement.area) {
                let usage = &mut all[index];
                usage.artifacts.push(artifact);
                *if artifact.is_at_start() { &mut usage.start_tokens } else { &mut usage.later_tokens } +=
                    artifact.tokens();
            }
        }
        let indexes: BTreeMap<&str, usize> =
            areas.iter().enumerate().map(|(index, area)| (area.name.value.as_str(), index)).collect();
        for finding in
            project.findings().into_iter().filter(|reported| reported.is_open()).map(|reported| &*reported.finding)
        {
            for index in finding.leak.iter().flat_map(|leak| leak.area.split('/')).filter_map(|name| indexes.get(name))
            {
                all[*index].leaks.push(finding);
            }
        }
        for usage in &mut all {
            usage.artifacts.sort_by_key(|artifact| (artifact.phase().rank(), Reverse(artifact.tokens())));
        }
        all
    }
}
