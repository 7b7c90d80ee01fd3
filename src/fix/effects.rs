//! What an edit does to each client in use, from the project before it and after it.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::state::State;
use super::{Edit, Fix};
use crate::analysis::inventory::Inventory;
use crate::analysis::{Analysis, View};
use crate::load::{Artifact, Client, Excerpt};
use crate::rules::finding::Finding;
use crate::text::{RelPath, line_around, series};

/// A project as it was when a trial began.
pub(super) struct Before {
    start_tokens: usize,
    /// The start tokens of each client in use.
    clients: Vec<(View, usize)>,
    /// What the trial has touched since.
    pub(super) touched: State,
}

#[derive(Default)]
pub(crate) struct Effects {
    /// The measured client's start tokens, before and after.
    pub(crate) start_tokens: (usize, usize),
    /// The same for each client in use.
    pub(crate) clients: Vec<(&'static Client, usize, usize)>,
    /// Those that no longer get some text, in any phase.
    pub(crate) losers: Vec<&'static Client>,
    /// The skills whose description has room in the listing again.
    pub(crate) restored: Vec<String>,
    /// One for each rule that has more warnings or errors than before.
    pub(crate) warnings: Vec<Arc<Finding>>,
    gone: Vec<Arc<Finding>>,
}

impl Before {
    pub(super) fn new(analysis: &Analysis) -> Before {
        Before {
            start_tokens: analysis.session().start_tokens(),
            clients: analysis.observed_views().map(|view| (view, analysis.inventory(view).start_tokens())).collect(),
            touched: State::default(),
        }
    }

    /// Whether a client now lacks a listed file, or a line that the fix does not itself rewrite.
    fn loses_text(&self, view: View, now: &Inventory, fix: &Fix) -> bool {
        let Some(shares) = self.touched.shares.get(&view) else { return false };
        let mut lines: FxHashSet<&str> = FxHashSet::default();
        for old in shares.values().flat_map(|share| &share.texts) {
            let new = text_of(now, &fix.moved(&old.file.real));
            if !old.is_verbatim() && new.is_none() {
                return true;
            }
            if old.is_verbatim() && new.is_none_or(|new| !Arc::ptr_eq(&new.file.doc, &old.file.doc)) {
                // What was sent as text may turn out to be frontmatter.
                let header = new.map_or("", |new| &new.file.text()[..now.session.client.body_of(&new.file)]);
                lines.extend(prose(old.text()).filter(|line| !header.contains(line)));
            }
        }
        for edit in &fix.edits {
            if let Edit::Replace(place, new) = edit
                && !place.text().contains('\n')
                && (!new.is_empty() || place.span.len() < line_around(place.file.text(), place.span.start).len())
            {
                lines.remove(place.file.line_at(place.span.start).text().trim());
            }
        }
        // The lines are most likely in what the trial touched, so that is searched first.
        let slots = shares.keys().filter_map(|path| now.slot(path)).chain(now.slots());
        let mut texts = slots.flat_map(|slot| slot.unit.artifacts()).flat_map(Artifact::excerpts);
        while !lines.is_empty() {
            let Some(text) = texts.find(|text| text.is_verbatim()) else { return true };
            prose(text.text()).for_each(|line| _ = lines.remove(line));
        }
        false
    }

    /// The skills whose whole description is listed again.
    fn restored(&self, analysis: &Analysis) -> Vec<String> {
        let shares = self.touched.shares.get(&analysis.session_view()).into_iter().flatten();
        let whole = shares.filter_map(|(path, share)| {
            let (name, now) = (share.shortened.as_ref()?, analysis.session().slot(path)?.unit.artifacts());
            now.iter().any(|it| it.name == *name && it.is_at_start() && !it.is_shortened()).then(|| name.to_string())
        });
        let mut names: Vec<String> = whole.collect();
        names.sort();
        names
    }
}

/// What a client gets of a file; its own text rather than a listing.
fn text_of<'a>(inventory: &'a Inventory, real: &RelPath) -> Option<&'a Excerpt> {
    let artifacts = inventory.readers_of(real).into_iter().flat_map(|slot| slot.unit.artifacts());
    artifacts.flat_map(Artifact::excerpts).filter(|it| it.file.real == *real).max_by_key(|it| it.is_verbatim())
}

type Open<'a> = &'a (Arc<Finding>, bool);

/// The findings that `others` lack.
fn beyond<'a>(findings: &[Open<'a>], others: &[Open<'_>]) -> Vec<Open<'a>> {
    let mut known: BTreeMap<_, usize> = BTreeMap::new();
    others.iter().for_each(|(finding, _)| *known.entry(identity(finding)).or_default() += 1);
    let mut is_known = |finding| known.get_mut(&identity(finding)).filter(|it| **it > 0).map(|it| *it -= 1);
    findings.iter().copied().filter(|(finding, _)| is_known(finding).is_none()).collect()
}

fn count_warnings(findings: &[Open<'_>], code: &str) -> usize {
    findings.iter().filter(|(finding, is_warning)| *is_warning && finding.rule.code == code).count()
}

/// An edit shifts lines, so they are no part of it.
fn identity(finding: &Finding) -> (&str, &RelPath, &str) {
    (finding.rule.code, &finding.place.file.real, &finding.message)
}

/// The lines that stay as they are wherever their text goes: all but headings, and those with a path to rewrite.
fn prose(text: &str) -> impl Iterator<Item = &str> {
    let is_stable = |line: &&str| !line.starts_with('#') && !["](", "]:", "@"].iter().any(|mark| line.contains(mark));
    text.split(['\n', '\r']).map(str::trim).filter(|line| line.contains(char::is_alphanumeric)).filter(is_stable)
}

impl Effects {
    pub(super) fn since(before: &Before, now: &State, analysis: &Analysis, fix: &Fix) -> Effects {
        let old: Vec<Open<'_>> = before.touched.findings.values().flatten().collect();
        let new: Vec<Open<'_>> =
            before.touched.findings.keys().filter_map(|real| now.findings.get(real)).flatten().collect();
        let mut warnings: BTreeMap<&str, &Arc<Finding>> = BTreeMap::new();
        for (finding, _) in beyond(&new, &old).into_iter().filter(|(_, is_warning)| *is_warning) {
            warnings.entry(finding.rule.code).or_insert(finding);
        }
        warnings.retain(|code, _| count_warnings(&new, code) > count_warnings(&old, code));
        let in_use = || before.clients.iter().filter(|(view, _)| analysis.is_in_use(*view)).copied();
        let losers = in_use().filter(|(view, _)| before.loses_text(*view, analysis.inventory(*view), fix));
        Effects {
            start_tokens: (before.start_tokens, analysis.session().start_tokens()),
            clients: in_use()
                .map(|(view, old)| (view.parts().1, old, analysis.inventory(view).start_tokens()))
                .collect(),
            losers: losers.map(|(view, _)| view.parts().1).collect(),
            restored: before.restored(analysis),
            warnings: warnings.into_values().cloned().collect(),
            gone: beyond(&old, &new).into_iter().map(|(finding, _)| finding.clone()).collect(),
        }
    }

    pub(super) fn removes(&self, finding: &Finding) -> bool {
        self.gone.iter().any(|gone| identity(gone) == identity(finding))
    }

    /// An edit's title, with its caveats.
    pub(crate) fn titled(&self, title: &str) -> String {
        let caveats = self.caveats();
        if caveats.is_empty() { title.to_owned() } else { format!("{title} (then {})", caveats.join("; ")) }
    }

    /// What a user must know before taking the edit, as clauses.
    pub(crate) fn caveats(&self) -> Vec<String> {
        let losers = series(self.losers.iter().map(|client| client.title), "and");
        let loss = (!self.losers.is_empty()).then(|| format!("some text no longer reaches {losers}"));
        loss.into_iter().chain(self.warnings.iter().map(|it| format!("{} {}", it.rule.code, it.rule.name))).collect()
    }
}
