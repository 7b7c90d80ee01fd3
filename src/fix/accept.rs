//! The acceptance that covers a finding, and the file that it goes into.

use std::collections::BTreeMap;

use super::{Edit, Fix};
use crate::analysis::Analysis;
use crate::config::Placed;
use crate::config::write::{NewAccept, insert_accepts, remove_accept};
use crate::files::{File, Place};
use crate::project::accepted_path;
use crate::rules::Rule;
use crate::rules::finding::Finding;
use crate::text::RelPath;

/// What a configuration must gain for some entries.
pub(crate) struct Additions {
    pub(crate) edits: Vec<Edit>,
    /// How many of the entries it has already, with the same reason, so that only their counts rise.
    pub(crate) raised: usize,
}

/// It has no count yet.
pub(crate) fn entry(analysis: &Analysis, finding: &Finding, reason: &str) -> NewAccept {
    let (path, matches) = (accepted_path(analysis, finding), finding.subject.clone());
    NewAccept { path, code: finding.rule.code, matches, count: None, reason: reason.to_owned() }
}

/// Whether `entry` is what would be written for this finding.
pub(crate) fn is_for(analysis: &Analysis, entry: &NewAccept, finding: &Finding) -> bool {
    entry.code == finding.rule.code
        && entry.matches == finding.subject
        && entry.path == accepted_path(analysis, finding)
}

/// Where acceptances of a rule go. ai-rulez would refuse a code that it does not know.
pub(crate) fn target(analysis: &Analysis, rule: &Rule) -> RelPath {
    let (config, own) = (&analysis.config, analysis.layout.own_file());
    let Some(first) = config.ai_rulez.as_ref().filter(|_| rule.is_ai_rulez()) else { return own };
    // A later layer's list replaces those before it, so the entry must join the list that is in force.
    let in_force = config.lint.accepts.entries.iter().map(|accept| accept.header.path()).find(|path| **path != own);
    in_force.unwrap_or(&first.path).clone()
}

/// Each entry's count is that of the open findings that it is for. `None` if the file at `path` cannot take them.
pub(crate) fn additions(analysis: &Analysis, path: &RelPath, entries: Vec<NewAccept>) -> Option<Additions> {
    // ai-rulez would refuse a count.
    let takes_counts = *path == analysis.layout.own_file();
    let counts = if takes_counts { written_counts(analysis) } else { BTreeMap::new() };
    let (mut edits, mut fresh) = (Vec::new(), Vec::new());
    for entry in entries {
        let more = entry.count.filter(|_| takes_counts);
        match counts.get(&[entry.code, &*entry.path, &*entry.matches, &*entry.reason]).zip(more) {
            Some((old, more)) => {
                edits.push(Edit::Replace(old.place.clone(), old.value.saturating_add(more).to_string()));
            }
            None => fresh.push(NewAccept { count: more, ..entry }),
        }
    }
    let raised = edits.len();
    if !fresh.is_empty() {
        edits.push(insertion(analysis, path, &fresh)?);
    }
    Some(Additions { edits, raised })
}

/// By rule, path, match and reason.
fn written_counts(analysis: &Analysis) -> BTreeMap<[&str; 4], &Placed<usize>> {
    let on_any_line = analysis.config.lint.accepts.entries.iter().filter(|it| it.line.is_none());
    let counts = on_any_line.filter_map(|it| {
        Some(([&*it.code, it.path.as_str(), &it.matches.as_ref()?.value, &it.reason.value], it.count.as_ref()?))
    });
    counts.collect()
}

fn insertion(analysis: &Analysis, path: &RelPath, entries: &[NewAccept]) -> Option<Edit> {
    let existing: Option<&File> = analysis.config.layers.iter().find(|file| file.path == *path);
    let (span, text) = insert_accepts(existing.map_or("", File::text), entries)?;
    Some(match existing {
        Some(file) => Edit::Replace(file.at(span), text),
        None => Edit::Create(path.clone(), text),
    })
}

pub(super) fn removal(header: &Place) -> Option<Fix> {
    let span = remove_accept(header.file.text(), header.span)?;
    Some(Fix::new("Remove the stale acceptance", Edit::Replace(header.file.at(span), String::new())))
}
