//! What becomes of a raw finding: it is merged with its twins, given a severity, and then ignored, accepted or left open.

use std::sync::Arc;

use super::fingerprint::fingerprints;
use super::merge::merged;
use crate::analysis::Analysis;
use crate::clients::ai_rulez::sources::joined_file;
use crate::config::lint::{Accept, Severity};
use crate::load::Model;
use crate::rules::finding::{Finding, Reach};
use crate::syntax::glob::PathGlob;
use crate::text::RelPath;

const INLINE_MARK: &str = "ai-rulez-lint-ignore";

#[derive(Clone)]
pub(crate) struct Reported {
    pub(crate) finding: Arc<Finding>,
    pub(crate) severity: Severity,
    pub(crate) accepted: Option<Acceptance>,
    /// The acceptances that it keeps from going stale.
    pub(super) uses: Vec<usize>,
}

#[derive(Clone)]
pub(crate) enum Acceptance {
    Entry { reason: String },
    Baseline { reason: String },
}

impl Reported {
    pub(crate) fn is_open(&self) -> bool {
        self.accepted.is_none()
    }

    pub(crate) fn reason(&self) -> Option<&str> {
        self.accepted.as_ref().map(|(Acceptance::Entry { reason } | Acceptance::Baseline { reason })| reason.as_str())
    }
}

/// The findings of one file, in the order in which they are reported.
pub(super) fn judge(analysis: &Analysis, raw: &[Arc<Finding>]) -> Vec<Reported> {
    let config = &analysis.config;
    let mut reported: Vec<Reported> =
        merged(analysis, raw).into_iter().filter_map(|finding| judge_one(analysis, finding)).collect();
    reported.sort_by_key(|reported| (reported.finding.line, reported.finding.rule.code));
    if !config.baseline.is_empty() && config.errors.is_empty() {
        let prints = fingerprints(reported.iter());
        for (reported, print) in reported.iter_mut().zip(prints).filter(|(reported, _)| reported.is_open()) {
            reported.accepted =
                config.baseline.reason(&print).map(|reason| Acceptance::Baseline { reason: reason.to_owned() });
        }
    }
    reported
}

fn judge_one(analysis: &Analysis, finding: Arc<Finding>) -> Option<Reported> {
    let (config, rule) = (&analysis.config, finding.rule);
    let lint = &config.lint;
    let mut reported = Reported { severity: rule.severity(config)?, finding, accepted: None, uses: Vec::new() };
    let finding = &*reported.finding;
    if !config.errors.is_empty() {
        return (rule.code == "EX001").then_some(reported);
    }
    if !lint.severities.contains_key(rule.code) {
        reported.severity = finding.severity.unwrap_or(reported.severity);
    }
    let covers = |glob: &PathGlob| covers(analysis, glob, finding.path());
    let is_ignored = config.exclude.iter().chain(&lint.ignore_paths).any(covers)
        || lint
            .ignore_rules
            .iter()
            .any(|entry| entry.rules.iter().any(|it| rule.fits(it)) && entry.paths.iter().any(covers));
    if is_ignored || is_ignored_inline(analysis, finding) {
        return None;
    }
    let candidates = match finding.reach {
        Reach::Project => (0..lint.accepts.len()).collect(),
        _ => lint.accepts_near(finding.path(), &analysis.layout.root),
    };
    for (index, accept) in candidates.into_iter().map(|index| (index, &lint.accepts[index])) {
        if accepts(analysis, accept, finding) {
            reported.accepted.get_or_insert_with(|| Acceptance::Entry { reason: accept.reason.value.clone() });
            reported.uses.push(index);
        }
    }
    if let Some((leak, map)) = finding.leak.as_ref().zip(config.map.as_ref()) {
        let first = map.accepts.iter().enumerate().find(|(_, accept)| {
            let in_area = accept.area.as_ref().is_none_or(|area| leak.area.split('/').any(|name| name == area.value));
            accept.term.value == leak.term && in_area && covers(&accept.path)
        });
        if let Some((index, accept)) = first {
            reported.accepted.get_or_insert_with(|| Acceptance::Entry { reason: accept.reason.value.clone() });
            reported.uses.push(lint.accepts.len() + index);
        }
    }
    Some(reported)
}

fn accepts(analysis: &Analysis, accept: &Accept, finding: &Finding) -> bool {
    let (path, literal) = (finding.path(), accept.path.literal());
    let wanted = accept.matches.as_ref().map(|text| &text.value);
    let is_meant = || match &finding.reach {
        Reach::Project => true,
        // An entry for one fault must not hide those that come later.
        Reach::Group(alone) if literal.is_some() && wanted == Some(alone) => false,
        // In ai-rulez's dialect `CLAUDE.md` means every file of that name. For our rules it means one.
        _ if literal.is_some_and(|name| name == path.name()) && !finding.rule.is_ai_rulez() => {
            path.parent() == analysis.layout.root || path.parent().is_top()
        }
        _ => covers(analysis, &accept.path, path),
    };
    accept.code == finding.rule.code
        && accept.line.is_none_or(|line| line == finding.line)
        && wanted.is_none_or(|text| finding.merged.iter().chain([&finding.message]).any(|it| it.contains(text)))
        && is_meant()
}

/// A file is tried from the project root and from the repository top.
fn covers(analysis: &Analysis, glob: &PathGlob, path: &RelPath) -> bool {
    let root = &analysis.layout.root;
    glob.matches(path.below(root).unwrap_or(path.as_str()))
        || (glob.as_str().contains('/') && !root.is_top() && glob.matches(path.as_str()))
}

/// A comment on the finding's line or the one above. ai-rulez reads it only in Markdown that it lints as a source.
fn is_ignored_inline(analysis: &Analysis, finding: &Finding) -> bool {
    let (file, rule) = (&finding.place.file, finding.rule);
    let lines = [finding.line, finding.line - 1].map(|number| file.doc.line(number).map(|line| line.of(file.text())));
    let is_named = lines.into_iter().flatten().any(|line| {
        let Some(at) = memchr::memmem::find(line.as_bytes(), INLINE_MARK.as_bytes()) else { return false };
        let list =
            line[at + INLINE_MARK.len()..].split("-->").next().unwrap_or_default().trim_start().trim_start_matches(':');
        let mut names = list.split([',', ' ', '\t']).filter(|name| !name.is_empty()).peekable();
        names.peek().is_none() || names.any(|name| name.eq_ignore_ascii_case(rule.code) || name == rule.name)
    });
    let is_source = || {
        let is_plain_import =
            finding.leak.as_ref().is_some_and(|leak| leak.is_imported) && file.path != joined_file(&file.path.parent());
        file.path.extension() == Some("md") && !is_plain_import && !analysis.config.is_generated(file)
    };
    is_named && (!rule.is_ai_rulez() || analysis.config.model == Model::Observed || is_source())
}
