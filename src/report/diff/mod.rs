//! What changed at session start between two states of a repository.

pub(super) mod parts;
mod render;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use self::parts::{Pair, Part};
use super::reads::ReadGroup;
use super::{Head, words};
use crate::analysis::Analysis;
use crate::config::lint::Severity;
use crate::load::{Client, Kind, Phase};
use crate::project::{Project, Reported};
use crate::tokens::Tokenizer;

/// The working tree against the commit at which it left a Git revision. Files that Git ignores are left out, as no revision has them.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Diff<'a> {
    #[serde(flatten)]
    head: Head,
    harness: &'static Client,
    /// Today's, for both sides.
    tokenizer: Tokenizer,
    /// As it was given.
    revision: &'a str,
    start_tokens_before: usize,
    start_tokens_after: usize,
    /// After less before.
    growth: i64,
    /// The most growth that `--max-growth` allows.
    #[serde(skip_serializing_if = "Option::is_none")]
    max_growth: Option<u32>,
    /// 0 if there is none.
    start_budget: usize,
    /// Artifacts that load at another time now, the largest effect first.
    phase_changes: Vec<Change<'a>>,
    /// Artifacts and imports at start that came, went or changed their size, the largest effect first.
    token_changes: Vec<Change<'a>>,
    /// The growth of each area that has any. Empty without an area map.
    areas: Vec<AreaGrowth<'a>>,
    /// The most that reading one source file brings in.
    max_read_tokens_before: usize,
    max_read_tokens_after: usize,
    /// After less before.
    read_growth: i64,
    /// The files that bring in that much now. Absent if no read brings in anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    worst_read: Option<ReadGroup>,
    /// Each other client in use.
    other_clients: Vec<OtherClient>,
    new_findings: Vec<NewFinding<'a>>,
    /// How many files at start are left out because Git ignores them.
    ignored_files: usize,
    #[serde(skip)]
    footer: String,
}

#[derive(Serialize, JsonSchema)]
struct Change<'a> {
    kind: Kind,
    name: &'a str,
    path: String,
    /// Its earlier path, if it moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_from: Option<String>,
    /// Absent if it is new.
    #[serde(skip_serializing_if = "Option::is_none")]
    phase_before: Option<Phase>,
    /// Absent if it is gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    phase_after: Option<Phase>,
    /// In start tokens.
    growth: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    area: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct OtherClient {
    harness: &'static Client,
    start_tokens_before: usize,
    start_tokens_after: usize,
    growth: i64,
}

#[derive(Serialize, JsonSchema)]
struct AreaGrowth<'a> {
    area: &'a str,
    /// Null for what is billed to no team.
    owner: Option<&'a str>,
    growth: i64,
}

#[derive(Serialize, JsonSchema)]
struct NewFinding<'a> {
    code: &'a str,
    severity: Severity,
    path: String,
    line: usize,
    message: &'a str,
}

impl<'a> Diff<'a> {
    /// `analysis` is of the disk as it is. Its map names the owners on both sides.
    pub(crate) fn new(
        analysis: &'a Analysis,
        [before, after]: [&'a Project; 2],
        revision: &'a str,
        max_growth: Option<u32>,
    ) -> Diff<'a> {
        let [old, new] = [before, after].map(|side| parts::of(&side.analysis, analysis));
        let is_ignored = |part: &&Part<'_>| part.start_tokens() > 0 && !after.analysis.files.reader().exists(part.path);
        let ignored_files = parts::of(analysis, analysis).iter().filter(is_ignored).count();
        let [start_tokens_before, start_tokens_after] =
            [&old, &new].map(|parts| parts.iter().map(Part::start_tokens).sum());

        let pairs = parts::pair(old, new);
        let mut changes: Vec<Change<'_>> = pairs.iter().filter_map(|pair| Change::new(analysis, pair)).collect();
        changes.retain(|change| change.growth != 0 || change.is_of_phase());
        changes.sort_by_cached_key(|change| (Reverse(change.growth.abs()), change.path.clone()));
        let new_findings =
            after.findings_beyond(before).into_iter().map(|Reported { finding, severity, .. }| NewFinding {
                code: finding.rule.code,
                severity: *severity,
                path: analysis.show(finding.path()),
                line: finding.line,
                message: &finding.message,
            });
        let others = analysis.config.clients.iter().filter(|client| **client != analysis.client());
        let [old_read, worst_read] = [before, after].map(|side| {
            let worst = side.analysis.first_reads().into_iter().next().filter(|group| group.tokens > 0);
            worst.map(|group| ReadGroup::new(analysis, &group))
        });
        let [max_read_tokens_before, max_read_tokens_after] =
            [&old_read, &worst_read].map(|worst| worst.as_ref().map_or(0, |group| group.tokens));
        let areas = by_area(&changes);
        let (phase_changes, token_changes) = changes.into_iter().partition(Change::is_of_phase);
        Diff {
            head: Head::new(analysis),
            harness: analysis.client(),
            tokenizer: after.analysis.session().tokenizer(),
            revision,
            start_tokens_before,
            start_tokens_after,
            growth: difference(start_tokens_before, start_tokens_after),
            max_growth,
            start_budget: analysis.config.exposure.budget.as_ref().map_or(0, |budget| budget.value),
            phase_changes,
            token_changes,
            areas,
            max_read_tokens_before,
            max_read_tokens_after,
            read_growth: difference(max_read_tokens_before, max_read_tokens_after),
            worst_read,
            other_clients: others.map(|client| OtherClient::new(client, [before, after])).collect(),
            new_findings: new_findings.collect(),
            footer: words::footer(&after.analysis, &[analysis.client()]),
            ignored_files,
        }
    }
    pub(crate) fn fails(&self) -> bool {
        self.max_growth.is_some_and(|most| self.growth > most.into())
    }
}

impl OtherClient {
    fn new(harness: &'static Client, sides: [&Project; 2]) -> OtherClient {
        // The earlier side counts with the tokenizer of the client that is measured.
        let tokenizer = sides[1].analysis.of(harness).tokenizer();
        let [before, after] = sides.map(|side| side.analysis.counted_by(harness, tokenizer).start_tokens());
        OtherClient {
            harness,
            start_tokens_before: before,
            start_tokens_after: after,
            growth: difference(before, after),
        }
    }
}

impl<'a> Change<'a> {
    fn new(analysis: &Analysis, (old, new): &Pair<'a>) -> Option<Change<'a>> {
        let (old, new) = (old.as_ref(), new.as_ref());
        let part = new.or(old)?;
        Some(Change {
            kind: part.kind,
            name: part.name,
            path: analysis.show(part.path),
            moved_from: old.filter(|old| old.path != part.path).map(|old| analysis.show(old.path)),
            phase_before: old.map(|old| old.phase),
            phase_after: new.map(|new| new.phase),
            growth: difference(old.map_or(0, Part::start_tokens), new.map_or(0, Part::start_tokens)),
            area: part.placement.map(|placement| placement.name()),
            owner: part.placement.and_then(|placement| placement.owner()),
        })
    }
    fn is_of_phase(&self) -> bool {
        self.phase_before.zip(self.phase_after).is_some_and(|(before, after)| before != after)
    }
}

fn by_area<'a>(changes: &[Change<'a>]) -> Vec<AreaGrowth<'a>> {
    let mut sums: BTreeMap<(&str, Option<&str>), i64> = BTreeMap::new();
    for change in changes {
        if let Some(area) = change.area {
            let sum = sums.entry((area, change.owner)).or_default();
            *sum = sum.saturating_add(change.growth);
        }
    }
    let mut areas: Vec<_> =
        sums.into_iter().map(|((area, owner), growth)| AreaGrowth { area, owner, growth }).collect();
    areas.retain(|area| area.growth != 0);
    areas.sort_by_key(|area| Reverse(area.growth));
    areas
}

fn difference(before: usize, after: usize) -> i64 {
    let signed = |count: usize| i64::try_from(count).unwrap_or(i64::MAX);
    signed(after) - signed(before)
}
