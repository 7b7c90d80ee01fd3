//! What each area has in a session.

use std::cmp::Reverse;
use std::collections::BTreeMap;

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

impl AreaUsage<'_> {
    /// In the map's order.
    pub(crate) fn all(project: &Project) -> Vec<AreaUsage<'_>> {
        let analysis = &project.analysis;
        let areas = analysis.config.map.as_ref().map_or(&[][..], |map| &map.areas);
        let mut all: Vec<AreaUsage<'_>> = areas.iter().map(|_| AreaUsage::default()).collect();
        for artifact in analysis.session().artifacts().filter(|artifact| artifact.kind != Kind::Settings) {
            if let Some((index, _)) = analysis.place(artifact).and_then(|placement| placement.area) {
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
