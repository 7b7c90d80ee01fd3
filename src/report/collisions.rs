//! The ranking of listings that read alike.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Head, Page, Report};
use crate::analysis::collisions::Collisions;
use crate::analysis::{Analysis, listing_at};
use crate::load::{Kind, PluginMode};
use crate::text::counted;

/// Pairs of skills and agents of different areas whose listings at start share words.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Collisions")]
pub(crate) struct CollisionsReport<'a> {
    #[serde(flatten)]
    head: Head,
    plugins: PluginMode,
    min_score: f64,
    artifacts_compared: usize,
    /// The pairs at or over `min_score`, whatever `--limit` is.
    total: usize,
    /// The highest first.
    collisions: Vec<Pair<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Pair<'a> {
    /// The words of both listings over the words of either.
    score: f64,
    shared: Vec<String>,
    first: String,
    first_kind: Kind,
    first_name: &'a str,
    first_area: &'a str,
    second: String,
    second_kind: Kind,
    second_name: &'a str,
    second_area: &'a str,
}

impl CollisionsReport<'_> {
    pub(crate) fn new(analysis: &Analysis, min_score: f64, limit: usize) -> anyhow::Result<CollisionsReport<'_>> {
        let (map, inventory) = (super::require_map(analysis)?, analysis.listed());
        let mut ranked = Collisions::new(min_score, limit, limit);
        analysis.rank(&mut ranked, inventory, &(0..inventory.slots().len()).collect::<Vec<_>>());
        let pairs = ranked.ranking().map(|pair| {
            let [first, second] = [pair.first, pair.second].map(|key| listing_at(inventory, key));
            let [first_area, second_area] = pair.areas.map(|index| map.name_of(index));
            Pair {
                score: pair.score,
                shared: pair.shared.into_iter().map(str::to_owned).collect(),
                first: analysis.show(first.path()),
                first_kind: first.kind,
                first_name: &first.name,
                first_area,
                second: analysis.show(second.path()),
                second_kind: second.kind,
                second_name: &second.name,
                second_area,
            }
        });
        Ok(CollisionsReport {
            head: Head::compatible(analysis),
            plugins: inventory.session.plugins,
            min_score,
            artifacts_compared: ranked.compared(),
            total: ranked.total,
            collisions: pairs.collect(),
        })
    }
}

impl Report for CollisionsReport<'_> {
    fn write(&self, page: &mut Page) {
        page.line(format!(
            "Collisions of {} (plugins {}, min score {:.2}): {} of {} among {}",
            self.head.root,
            self.plugins,
            self.min_score,
            self.collisions.len(),
            counted(self.total, "pair"),
            counted(self.artifacts_compared, "listing")
        ));
        let rows = self.collisions.iter().map(|pair| {
            let first = format!("{} {}", pair.first_kind, pair.first_name);
            let second = format!("{} {}", pair.second_kind, pair.second_name);
            [
                format!("{:.2}", pair.score),
                first,
                pair.first_area.into(),
                second,
                pair.second_area.into(),
                pair.shared.join(", "),
            ]
        });
        if !self.collisions.is_empty() {
            page.table(["SCORE", "FIRST", "AREA", "SECOND", "AREA", "SHARED"], rows);
        }
    }
}
