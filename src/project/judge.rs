//! What becomes of a raw finding: it is merged with its twins, given a severity, and then ignored, accepted or left open.

use std::sync::Arc;

use super::counts::{Share, share_out};
use super::fingerprint::fingerprints;
use super::merge::merged;
use crate::analysis::Analysis;
use crate::clients::ai_rulez::sources::joined_file;
use crate::config::Config;
use crate::config::accepts::Accept;
use crate::config::areas::TermAccept;
use crate::config::lint::Severity;
use crate::files::Document;
use crate::load::Model;
use crate::rules::Rule;
use crate::rules::finding::{Finding, Reach};
use crate::syntax::glob::{GlobList, PathGlob};
use crate::text::RelPath;

const INLINE_MARK: &str = "ai-rulez-lint-ignore";

#[derive(Clone)]
pub(crate) struct Reported {
    pub(crate) finding: Arc<Finding>,
    pub(crate) severity: Severity,
    pub(crate) accepted: Option<Acceptance>,
    /// The acceptances that it keeps from going stale.
    pub(super) uses: Vec<usize>,
    /// Set if only entries with a count can cover it.
    pub(super) share: Option<Box<Share>>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Acceptance {
    Entry { reason: String },
    Baseline { reason: String },
}

impl Reported {
    pub(crate) fn is_open(&self) -> bool {
        self.accepted.is_none()
    }

    /// Whether it surely shows as one from an earlier configuration did. What is shown of a count or of a generated
    /// file is looked up in the configuration.
    pub(super) fn reads_as(&self, old: &Reported, config: &Config) -> bool {
        (Arc::ptr_eq(&self.finding, &old.finding) || self.finding == old.finding)
            && (self.severity, &self.accepted) == (old.severity, &old.accepted)
            && self.share.is_none()
            && old.share.is_none()
            && !config.is_generated(&self.finding.place.file)
    }

    pub(crate) fn reason(&self) -> Option<&str> {
        self.accepted.as_ref().map(|(Acceptance::Entry { reason } | Acceptance::Baseline { reason })| reason.as_str())
    }
}

/// The findings of one file, in the order in which they are reported. Counts are spent as if it were the only file.
pub(super) fn judge(analysis: &Analysis, raw: &[Arc<Finding>]) -> Vec<Reported> {
    let config = &analysis.config;
    // Their file's text is searched once, and not for each of them.
    let mut texts: Vec<&Arc<Document>> = raw.iter().map(|finding| &finding.place.file.doc).collect();
    texts.dedup_by_key(|doc| Arc::as_ptr(doc));
    let has_marks = texts.iter().any(|doc| memchr::memmem::find(doc.text.as_bytes(), INLINE_MARK.as_bytes()).is_some());
    let mut reported: Vec<Reported> =
        merged(analysis, raw).into_iter().filter_map(|finding| judge_one(analysis, finding, has_marks)).collect();
    reported.sort_by_key(|reported| (reported.finding.line, reported.finding.rule.code));
    if !config.baseline.is_empty() && config.errors.is_empty() {
        let prints = fingerprints(reported.iter());
        for (reported, print) in reported.iter_mut().zip(prints).filter(|(reported, _)| reported.is_open()) {
            reported.accepted =
                config.baseline.reason(&print).map(|reason| Acceptance::Baseline { reason: reason.to_owned() });
        }
    }
    for reported in reported.iter_mut().filter(|it| it.is_open() && !it.uses.is_empty()) {
        reported.share = Some(Box::new(Share::new(analysis, &reported.finding, &reported.uses)));
    }
    share_out(analysis, reported.iter_mut());
    reported
}

fn judge_one(analysis: &Analysis, finding: Arc<Finding>, has_marks: bool) -> Option<Reported> {
    let (config, rule) = (&analysis.config, finding.rule);
    let lint = &config.lint;
    let mut reported =
        Reported { severity: rule.severity(config)?, finding, accepted: None, uses: Vec::new(), share: None };
    let finding = &*reported.finding;
    if !config.errors.is_empty() {
        return (rule.code == "EX001").then_some(reported);
    }
    if !lint.severities.contains_key(rule.code) {
        reported.severity = finding.severity.unwrap_or(reported.severity);
    }
    // The team can neither mend nor accept what is in one person's files.
    if finding.path().is_users() {
        return None;
    }
    // Another repository's file is not ours to mend, but what it leaks into our sessions is ours to stop.
    let is_foreign = finding.leak.is_none()
        && !matches!(finding.reach, Reach::Project)
        && analysis.files.is_in_other_checkout(&finding.place.file.real);
    if is_foreign || is_ignored(analysis, rule, finding.path()) || (has_marks && is_ignored_inline(analysis, finding)) {
        return None;
    }
    reported.uses = acceptances(analysis, finding);
    reported.accepted = reported.uses.iter().find_map(|place| {
        let entries = &lint.accepts.entries;
        let reason = match entries.get(*place) {
            Some(entry) if entry.count.is_some() => return None,
            Some(entry) => &entry.reason,
            None => &config.map.as_ref()?.accepts[place - entries.len()].reason,
        };
        Some(Acceptance::Entry { reason: reason.value.clone() })
    });
    Some(reported)
}

/// Whether the configuration drops a rule's findings in a file.
pub(super) fn is_ignored(analysis: &Analysis, rule: &Rule, path: &RelPath) -> bool {
    let (exclude, lint) = (&analysis.config.exclude, &analysis.config.lint);
    let is_covered = |globs: &GlobList| globs.near(path.as_str()).any(|glob| covers(analysis, glob, path));
    is_covered(exclude)
        || is_covered(&lint.ignore_paths)
        || lint.ignore_rules.iter().any(|entry| entry.rules.iter().any(|it| rule.fits(it)) && is_covered(&entry.paths))
}

/// The places of the acceptances that cover a finding: those of `[lint]`, and after them the areas file's first.
pub(super) fn acceptances(analysis: &Analysis, finding: &Finding) -> Vec<usize> {
    let all = &analysis.config.lint.accepts;
    let mut places = Vec::new();
    for path in std::iter::once(finding.path()).chain(&finding.aliases) {
        let candidates = match finding.reach {
            Reach::Project => (0..all.entries.len()).collect(),
            _ => all.candidates(path, finding.line, finding.merged.iter().chain([&finding.message])),
        };
        places.extend(candidates.into_iter().filter(|at| accepts(analysis, &all.entries[*at], finding, path)));
    }
    places.sort_unstable();
    places.dedup();
    if let (Some(leak), Some(map)) = (&finding.leak, &analysis.config.map) {
        let covering = map.accepts_near(&leak.term, finding.path()).filter(|at| {
            let TermAccept { area, path, .. } = &map.accepts[*at];
            let in_area = area.as_ref().is_none_or(|area| leak.area.split('/').any(|name| name == area.value));
            in_area && covers(analysis, path, finding.path())
        });
        places.extend(covering.min().map(|at| all.entries.len() + at));
    }
    places
}

fn accepts(analysis: &Analysis, accept: &Accept, finding: &Finding, path: &RelPath) -> bool {
    let literal = accept.path.literal();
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
