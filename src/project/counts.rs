//! Shares out the acceptances that have a `count` among the findings that they match.

use rustc_hash::FxHashMap;

use super::judge::{Acceptance, Reported};
use crate::analysis::Analysis;
use crate::load::Related;
use crate::rules::finding::Finding;
use crate::text::{counted, escape};

/// The entries on which a finding depends, when none without a count covers it.
#[derive(Clone)]
pub(super) struct Share {
    /// Those that name just its file and subject, as `accept` writes them.
    own: Vec<usize>,
    wider: Vec<usize>,
    /// The one that covers it now.
    given: Option<usize>,
}

impl Share {
    pub(super) fn new(analysis: &Analysis, finding: &Finding, places: &[usize]) -> Share {
        let path = accepted_path(analysis, finding);
        let (own, wider) = places.iter().partition(|place| {
            let entry = &analysis.config.lint.accepts.entries[**place];
            entry.path.as_str() == path && entry.matches.as_ref().is_some_and(|text| text.value == finding.subject)
        });
        Share { own, wider, given: None }
    }
}

impl Reported {
    /// The count that it is beyond. The last findings are those left over, so it need not be the newest.
    pub(crate) fn spent_count(&self, analysis: &Analysis) -> Option<Related> {
        let share = self.share.as_ref().filter(|share| share.given.is_none())?;
        let place = share.own.first().or(share.wider.first())?;
        let count = analysis.config.lint.accepts.entries.get(*place)?.count.as_ref()?;
        let message = format!("An acceptance covers only {} like this", counted(count.value, "finding"));
        Some(Related { place: count.place.clone(), message })
    }
}

/// The `path` of an entry that is written for this finding.
pub(crate) fn accepted_path(analysis: &Analysis, finding: &Finding) -> String {
    let path = finding.path();
    escape::glob(path.below(&analysis.layout.root).unwrap_or(path.as_str()))
}

/// Each entry covers the first findings that it has room for. Gives those that have changed hands.
pub(super) fn share_out<'a>(
    analysis: &Analysis,
    findings: impl Iterator<Item = &'a mut Reported>,
) -> Vec<&'a Reported> {
    let entries = &analysis.config.lint.accepts.entries;
    let mut spent: FxHashMap<usize, usize> = FxHashMap::default();
    let mut take = |places: &[usize]| {
        let has_room = |place: &usize| {
            entries[*place].count.as_ref().is_none_or(|count| spent.get(place).unwrap_or(&0) < &count.value)
        };
        let place = places.iter().copied().find(has_room)?;
        *spent.entry(place).or_default() += 1;
        Some(place)
    };
    // Own entries go first, or a finding with a like message could use one up.
    let firsts: Vec<_> = findings.filter_map(|it| Some((take(&it.share.as_ref()?.own), it))).collect();
    let mut changed = Vec::new();
    for (first, reported) in firsts {
        let Some(share) = &mut reported.share else { continue };
        let given = first.or_else(|| take(&share.wider));
        if given != share.given {
            share.given = given;
            reported.accepted = given.map(|place| Acceptance::Entry { reason: entries[place].reason.value.clone() });
            changed.push(&*reported);
        }
    }
    changed
}
