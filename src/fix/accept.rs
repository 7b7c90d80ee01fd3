//! The acceptance that covers a finding, and the file that it goes into.

use super::Fix;
use crate::analysis::Analysis;
use crate::config::write::{NewAccept, insert_accepts, remove_accept};
use crate::files::{File, Place};
use crate::fix::Edit;
use crate::rules::Rule;
use crate::rules::finding::Finding;
use crate::text::{RelPath, escape};

pub(crate) fn entry(analysis: &Analysis, finding: &Finding, reason: &str) -> NewAccept {
    let path = finding.path();
    let path = escape::glob(path.below(&analysis.layout.root).unwrap_or(path.as_str()));
    NewAccept { path, code: finding.rule.code, matches: finding.subject.clone(), reason: reason.to_owned() }
}

/// Where acceptances of a rule go. ai-rulez would refuse a code that it does not know.
pub(crate) fn target(analysis: &Analysis, rule: &Rule) -> RelPath {
    let config = &analysis.config;
    let Some(first) = &config.ai_rulez else { return analysis.layout.own_file() };
    if !rule.is_ai_rulez() {
        return analysis.layout.own_file();
    }
    // A later layer's list replaces those before it, so the entry must join the list that is in force.
    let own = analysis.layout.own_file();
    let in_force = config.lint.accepts.entries.iter().map(|accept| accept.header.path()).find(|path| **path != own);
    in_force.unwrap_or(&first.path).clone()
}

/// The one edit that adds `entries` to the configuration at `path`. `None` if that file cannot take them.
pub(crate) fn edit(analysis: &Analysis, path: &RelPath, entries: &[NewAccept]) -> Option<Edit> {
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
