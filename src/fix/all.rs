//! The fixes of a whole project: which there are, and all of them applied.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::bench::{Bench, Offer};
use crate::project::Project;
use crate::rules::finding::Finding;
use crate::text::{RelPath, Span};

/// Each trial looks at the whole project, so a report names the fixes of only this many findings.
const MOST_NAMED: usize = 200;

/// A fix can uncover a fault that has a fix of its own.
const MOST_ROUNDS: usize = 10;

/// The first fix of some findings.
#[derive(Default)]
pub(crate) struct Offers(BTreeMap<(&'static str, RelPath, Span, String), Offer>);

impl Offers {
    pub(crate) fn add(&mut self, project: &mut Project) {
        let mut bench = Bench::new(project);
        for finding in repairable(bench.project(), &|_| true).into_iter().take(MOST_NAMED) {
            // No trial could make a guess safe.
            let offer = if super::is_plain(&finding) {
                bench.offers(&finding).into_iter().next()
            } else {
                super::outlined(bench.analysis(), &finding).map(Offer::untried)
            };
            self.0.extend(offer.map(|offer| (key(&finding), offer)));
        }
    }

    pub(crate) fn of(&self, finding: &Finding) -> Option<&Offer> {
        finding.repair.as_ref().and_then(|_| self.0.get(&key(finding)))
    }
}

fn key(finding: &Finding) -> (&'static str, RelPath, Span, String) {
    (finding.rule.code, finding.path().clone(), finding.place.span, finding.message.clone())
}

fn repairable(project: &Project, is_chosen: &dyn Fn(&Finding) -> bool) -> Vec<Arc<Finding>> {
    let open = project.findings().into_iter().filter(|it| it.is_open() && it.finding.repair.is_some());
    open.filter(|it| is_chosen(&it.finding)).map(|it| it.finding.clone()).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fixes {
    Safe,
    UnsafeToo,
}

/// Adds fixes to the bench until none is left, and gives each with its finding.
pub(crate) fn fix_all(
    bench: &mut Bench<'_>,
    fixes: Fixes,
    is_chosen: &dyn Fn(&Finding) -> bool,
) -> Vec<(Arc<Finding>, Offer)> {
    let takes_unsafe = fixes == Fixes::UnsafeToo;
    let mut applied: Vec<(Arc<Finding>, Offer)> = Vec::new();
    // Two clients can want opposite things of one line, so a finding that comes back is left alone.
    let mut settled = BTreeSet::new();
    for _ in 0..MOST_ROUNDS {
        let (done, mut tried) = (applied.len(), BTreeSet::new());
        for found in repairable(bench.project(), is_chosen) {
            let identity = (found.rule.code, found.place.file.real.clone(), found.message.clone());
            if settled.contains(&identity) || !(takes_unsafe || super::is_plain(&found)) {
                continue;
            }
            let Some(finding) = current(bench.project(), &found) else { continue };
            if let Some(offer) = bench.offers(&finding).into_iter().find(|offer| takes_unsafe || offer.is_safe) {
                bench.add(&offer.fix);
                applied.push((finding, offer));
                tried.insert(identity);
            }
        }
        settled.extend(tried);
        if applied.len() == done {
            break;
        }
    }
    applied
}

/// The same finding, where the fixes so far have left it.
pub(crate) fn current(project: &Project, found: &Finding) -> Option<Arc<Finding>> {
    let mut open = project.findings_on(&found.place.file.real).iter().filter(|it| it.is_open()).map(|it| &it.finding);
    open.find(|it| it.rule == found.rule && it.subject == found.subject && it.repair.is_some()).cloned()
}
