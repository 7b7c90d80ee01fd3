//! All that the HTML page says: what is heavy, whose it is, and what to do.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::advice::Advice;
use super::clients::Clients;
use super::diff::parts;
use super::history::{History, USUAL_LIMIT};
use super::not_counted::NotCounted;
use crate::advice;
use crate::analysis::Analysis;
use crate::fix::bench::Bench;
use crate::load::Kind;
use crate::project::timeline::Timeline;
use crate::project::{Project, Reported};

/// A trial of a move takes time for each artifact, so a larger project gets fewer trials.
const TRIALS_TIMES_ARTIFACTS: usize = 100_000;
const LEAST_TRIALS: usize = 10;

pub(crate) struct Bill {
    /// The heaviest is first, and together they are the start tokens.
    pub(crate) groups: Vec<Group>,
    /// The groups are areas. Where no area has start text, they are kinds.
    pub(crate) is_by_area: bool,
    pub(crate) not_counted: Vec<NotCounted>,
    pub(crate) clients: Clients,
    pub(crate) advice: Advice,
    /// How many proposals were tried at most, if `advise` tries more.
    pub(crate) fewer_trials: Option<usize>,
    /// The open ones, in a list for each rule and severity. The gravest are first.
    pub(crate) findings: Vec<Vec<Reported>>,
    pub(crate) accepted: usize,
    /// Or why there is none.
    pub(crate) history: Result<History, String>,
}

#[derive(Default)]
pub(crate) struct Group {
    pub(crate) name: String,
    /// Empty if it has none.
    pub(crate) owner: String,
    pub(crate) tokens: usize,
    /// The heaviest first.
    pub(crate) parts: Vec<Part>,
}

/// An artifact's own text, or a file that it imports.
pub(crate) struct Part {
    pub(crate) name: String,
    pub(crate) path: String,
    pub(crate) kind: &'static str,
    pub(crate) tokens: usize,
}

impl Bill {
    /// `progress` hears how many commits have been read.
    pub(crate) fn new(project: &mut Project, progress: &mut dyn FnMut(usize)) -> Bill {
        let artifacts = project.analysis.session().artifacts().count().max(1);
        let trials = (TRIALS_TIMES_ARTIFACTS / artifacts).clamp(LEAST_TRIALS, advice::MOST_TRIED);
        let advice = advise(&mut Bench::new(project), trials);
        let analysis = &project.analysis;
        let mut parts = parts::of(analysis, analysis);
        parts.retain(|part| part.start_tokens() > 0);
        let (open, accepted): (Vec<_>, Vec<_>) = project.findings().into_iter().partition(|it| it.is_open());
        let mut findings: BTreeMap<_, Vec<Reported>> = BTreeMap::new();
        for reported in open {
            findings
                .entry((Reverse(reported.severity), reported.finding.rule.code))
                .or_default()
                .push(reported.clone());
        }
        Bill {
            groups: groups(analysis, &parts),
            is_by_area: is_by_area(&parts),
            not_counted: NotCounted::all(analysis),
            fewer_trials: (trials < advice::MOST_TRIED).then_some(trials),
            clients: Clients::new(analysis),
            advice,
            findings: findings.into_values().collect(),
            accepted: accepted.len(),
            history: history(analysis, progress),
        }
    }
}

fn advise(bench: &mut Bench<'_>, trials: usize) -> Advice {
    let moves = advice::moves_among(bench, trials);
    Advice::with_total(bench, &moves)
}

fn history(analysis: &Analysis, progress: &mut dyn FnMut(usize)) -> Result<History, String> {
    let Analysis { layout, overrides, .. } = analysis;
    match Timeline::read(layout, overrides, USUAL_LIMIT, progress) {
        Ok(timeline) => Ok(History::new(layout, timeline)),
        // The page is passed on, so it does not say where the repository lies.
        Err(error) => Err(format!("{error:#}").replace(&*layout.top.to_string_lossy(), "this folder")),
    }
}

fn is_by_area(parts: &[parts::Part<'_>]) -> bool {
    parts.iter().any(|part| part.placement.is_some_and(|it| it.area.is_some()))
}

fn groups(analysis: &Analysis, parts: &[parts::Part<'_>]) -> Vec<Group> {
    let is_by_area = is_by_area(parts);
    let mut by_name: BTreeMap<&str, Group> = BTreeMap::new();
    for part in parts {
        let (kind, kinds) = nouns(part.kind);
        let name = part.placement.filter(|_| is_by_area).map_or(kinds, |placement| placement.name());
        let group = by_name.entry(name).or_insert_with(|| Group {
            name: name.to_owned(),
            owner: part.placement.and_then(|it| it.area).map(|(_, area)| area.owner.clone()).unwrap_or_default(),
            ..Group::default()
        });
        let has_name = matches!(part.kind, Kind::Skill | Kind::Agent | Kind::McpServer | Kind::Plugin);
        let name = if has_name { part.name } else { part.path.name() }.to_owned();
        group.tokens += part.start_tokens();
        group.parts.push(Part { name, path: analysis.show(part.path), kind, tokens: part.start_tokens() });
    }
    let mut groups: Vec<Group> = by_name.into_values().collect();
    groups.iter_mut().for_each(|group| group.parts.sort_by_key(|part| Reverse(part.tokens)));
    groups.sort_by_key(|group| Reverse(group.tokens));
    groups
}

/// One of a kind, and the title of all of them.
fn nouns(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Import => ("import", "Imports"),
        Kind::Rule => ("rule", "Rules"),
        Kind::Skill => ("skill listing", "Skill listings"),
        Kind::Agent => ("agent listing", "Agent listings"),
        Kind::McpServer => ("MCP server", "MCP servers"),
        Kind::Plugin => ("plugin", "Plugins"),
        Kind::OutputStyle => ("output style", "Output styles"),
        _ => ("instructions", "Instructions"),
    }
}
