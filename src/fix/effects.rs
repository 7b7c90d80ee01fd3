//! What an edit does to each client in use, from the project before it and after it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Edit, Fix};
use crate::analysis::inventory::Inventory;
use crate::config::lint::Severity;
use crate::load::{Artifact, Client, Cut, Excerpt};
use crate::project::Project;
use crate::rules::finding::Finding;
use crate::text::{RelPath, line_around, series};

pub(super) struct State {
    start_tokens: usize,
    /// The skills that the measured client lists with less than their whole description.
    shortened: BTreeSet<Box<str>>,
    /// All skills that it lists.
    listed: BTreeSet<Box<str>>,
    clients: Vec<Reach>,
    /// The open ones, and whether each is more than an info.
    findings: Vec<(Arc<Finding>, bool)>,
}

/// All that one client can get.
struct Reach {
    client: &'static Client,
    start_tokens: usize,
    /// By real path.
    texts: BTreeMap<RelPath, Excerpt>,
}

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

impl State {
    pub(super) fn of(project: &Project) -> State {
        let session = project.analysis.session();
        let skills = || session.at_start().filter(|artifact| artifact.is_listed());
        let shortened = skills().filter(|it| matches!(it.cut, Some(Cut::Shortened | Cut::NameOnly)));
        let open = project.files_with_findings().flat_map(|real| project.findings_on(real)).filter(|it| it.is_open());
        State {
            start_tokens: session.totals.tokens,
            shortened: shortened.map(|it| it.name.clone()).collect(),
            listed: skills().map(|it| it.name.clone()).collect(),
            clients: project.analysis.observed().map(Reach::of).collect(),
            findings: open.map(|it| (it.finding.clone(), it.severity > Severity::Info)).collect(),
        }
    }

    /// Its findings that `other` lacks.
    fn beyond(&self, other: &State) -> Vec<&(Arc<Finding>, bool)> {
        let mut known: BTreeMap<_, usize> = BTreeMap::new();
        other.findings.iter().for_each(|(finding, _)| *known.entry(identity(finding)).or_default() += 1);
        let mut is_known = |finding| known.get_mut(&identity(finding)).filter(|it| **it > 0).map(|it| *it -= 1);
        self.findings.iter().filter(|(finding, _)| is_known(finding).is_none()).collect()
    }

    fn warnings(&self, code: &str) -> usize {
        self.findings.iter().filter(|(finding, is_warning)| *is_warning && finding.rule.code == code).count()
    }
}

/// An edit shifts lines, so they are no part of it.
fn identity(finding: &Finding) -> (&str, &RelPath, &str) {
    (finding.rule.code, &finding.place.file.real, &finding.message)
}

impl Reach {
    fn of(inventory: &Inventory) -> Reach {
        let mut texts = BTreeMap::new();
        for excerpt in inventory.artifacts().flat_map(Artifact::excerpts) {
            if excerpt.is_verbatim() || !texts.contains_key(&excerpt.file.real) {
                texts.insert(excerpt.file.real.clone(), excerpt.clone());
            }
        }
        Reach { client: inventory.session.client, start_tokens: inventory.totals.tokens, texts }
    }

    /// Whether `after` lacks a listed file, or a line that the fix does not itself rewrite.
    fn loses_text(&self, after: &Reach, fix: &Fix) -> bool {
        let mut lines: FxHashSet<&str> = FxHashSet::default();
        for (real, old) in &self.texts {
            let new = after.texts.get(&fix.moved(real));
            if !old.is_verbatim() && new.is_none() {
                return true;
            }
            if old.is_verbatim() && new.is_none_or(|new| !Arc::ptr_eq(&new.file.doc, &old.file.doc)) {
                // What was sent as text may turn out to be frontmatter.
                let header = new.map_or("", |new| &new.file.text()[..self.client.body_of(&new.file)]);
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
        for text in after.texts.values().filter(|text| text.is_verbatim()) {
            if !lines.is_empty() {
                prose(text.text()).for_each(|line| _ = lines.remove(line));
            }
        }
        !lines.is_empty()
    }
}

/// The lines that stay as they are wherever their text goes: all but headings, and those with a path to rewrite.
fn prose(text: &str) -> impl Iterator<Item = &str> {
    let is_stable = |line: &&str| !line.starts_with('#') && !["](", "]:", "@"].iter().any(|mark| line.contains(mark));
    text.split(['\n', '\r']).map(str::trim).filter(|line| line.contains(char::is_alphanumeric)).filter(is_stable)
}

impl Effects {
    pub(super) fn between(before: &State, after: &State, fix: &Fix) -> Effects {
        let pairs = || {
            before
                .clients
                .iter()
                .filter_map(|old| Some((old, after.clients.iter().find(|it| it.client == old.client)?)))
        };
        let mut warnings: BTreeMap<&str, &Arc<Finding>> = BTreeMap::new();
        for (finding, _) in after.beyond(before).into_iter().filter(|(_, is_warning)| *is_warning) {
            warnings.entry(finding.rule.code).or_insert(finding);
        }
        warnings.retain(|code, _| after.warnings(code) > before.warnings(code));
        let restored = before.shortened.difference(&after.shortened).filter(|name| after.listed.contains(*name));
        Effects {
            start_tokens: (before.start_tokens, after.start_tokens),
            clients: pairs().map(|(old, new)| (old.client, old.start_tokens, new.start_tokens)).collect(),
            losers: pairs().filter(|(old, new)| old.loses_text(new, fix)).map(|(old, _)| old.client).collect(),
            restored: restored.map(ToString::to_string).collect(),
            warnings: warnings.into_values().cloned().collect(),
            gone: before.beyond(after).into_iter().map(|(finding, _)| finding.clone()).collect(),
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
