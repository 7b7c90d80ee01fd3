//! The findings of one or more project roots, and whether they fail a run.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Block, Page, Report, words};
use crate::analysis::Analysis;
use crate::config::lint::Severity;
use crate::files::{Comparison, Store};
use crate::fix::all::Offers;
use crate::fix::bench::Offer;
use crate::load::Model;
use crate::project::caused::Caused;
use crate::project::changed::Changed;
use crate::project::{Acceptance, Project, Reported, analyse, fingerprints};
use crate::rules::finding::Finding;
use crate::text::{RelPath, Span};

/// The findings, by file, line and code.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Validation<'a> {
    #[schemars(extend("const" = 1))]
    schema_version: u8,
    /// Left out under `ai-rulez`.
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<Model>,
    /// The project roots that were checked. Like every path here, they count from the first.
    roots: Vec<String>,
    /// With those that are accepted.
    pub(crate) findings: Vec<Item<'a>>,
    summary: Summary<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<BaselineUse>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub(crate) ratchet_exceeded: Vec<Ratchet<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changed_only: Option<ChangedOnly<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty", default)]
    analyzers: &'a [String],
    #[serde(skip)]
    pub(crate) fails: bool,
    /// An outer root sees a nested one's files too, and may have reported the same fault.
    #[serde(skip)]
    known: BTreeSet<Identity<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Finding")]
pub(crate) struct Item<'a> {
    code: &'a str,
    name: &'a str,
    severity: Severity,
    /// The same as `path`.
    file: String,
    pub(crate) path: String,
    /// As ai-rulez counts it: 1 for a leak in a listing.
    line: usize,
    message: &'a str,
    root: String,
    /// ai-rulez's identity for a finding, as a baseline holds it.
    pub(crate) fingerprint: String,
    analyzer: &'a str,
    /// `file`; `item` for one about a rule, skill or agent; or `bundle` for one about the whole configuration.
    scope: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not", default)]
    accepted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    accept_reason: Option<&'a str>,
    /// What `--fix` would do. Only the first 200 findings that may have one are looked at.
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<FixNote<'a>>,
    #[serde(skip)]
    pub(crate) offer: Option<&'a Offer>,
    #[serde(skip)]
    pub(crate) fails: bool,
    #[serde(skip)]
    pub(crate) reported: &'a Reported,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Fix")]
struct FixNote<'a> {
    title: &'a str,
    applicability: Applicability,
}

/// An `unsafe` fix needs `--unsafe-fixes`.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Applicability {
    Safe,
    Unsafe,
}

/// Only `accepted` counts accepted findings.
#[derive(Default, Serialize, JsonSchema)]
struct Summary<'a> {
    total: usize,
    errors: usize,
    warnings: usize,
    infos: usize,
    by_code: BTreeMap<&'a str, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct BaselineUse {
    accepted: usize,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Ratchet<'a> {
    pub(crate) code: &'a str,
    pub(crate) count: usize,
    pub(crate) max: usize,
}

#[derive(Serialize, JsonSchema)]
struct ChangedOnly<'a> {
    since: &'a str,
    changed_files: usize,
    /// Findings that the changes have nothing to do with.
    dropped: usize,
}

/// What a command line adds to the configuration.
#[derive(Default)]
pub(crate) struct Policy<'a> {
    /// `Some(None)`: no severity fails the run.
    #[allow(clippy::option_option)]
    pub(crate) fail_on: Option<Option<Severity>>,
    pub(crate) since: Option<Since<'a>>,
    /// For each project root, if the run is about some paths only.
    pub(crate) only: Vec<Caused>,
    pub(crate) offers: Offers,
}

/// What a changed-only run compares with.
pub(crate) struct Since<'a> {
    /// As it was given.
    revision: &'a str,
    comparison: Arc<Comparison>,
    paths: BTreeSet<RelPath>,
    base: OnceCell<Store>,
}

type Identity<'a> = (&'a str, &'a RelPath, Span);
type Kept = FxHashSet<*const Finding>;

impl Since<'_> {
    pub(crate) fn new(revision: &str, comparison: Arc<Comparison>) -> Since<'_> {
        Since { revision, paths: comparison.changed_paths(), comparison, base: OnceCell::new() }
    }

    /// The rule, file and subject of each finding that a changed-only run keeps.
    pub(crate) fn subjects(&self, project: &Project) -> anyhow::Result<BTreeSet<(&'static str, RelPath, String)>> {
        let kept = self.kept(project)?;
        let findings = project.findings().into_iter().filter(|it| kept.contains(&Arc::as_ptr(&it.finding)));
        Ok(findings.map(|it| it.finding.identity()).collect())
    }

    fn kept(&self, project: &Project) -> anyhow::Result<Kept> {
        let Analysis { layout, overrides, .. } = &project.analysis;
        let base = || {
            let store = self.base.get_or_init(|| Store::Base(self.comparison.before())).clone();
            let base = Project::new(analyse(layout.clone(), overrides.clone(), store));
            self.comparison.require_whole().map(|()| base)
        };
        Ok(Changed::new(project, &self.paths).kept(base)?.iter().map(|it| Arc::as_ptr(&it.finding)).collect())
    }
}

impl<'a> Validation<'a> {
    /// `outer` is the project in which the run starts, and `nested` are further roots inside it.
    pub(crate) fn new(
        outer: &'a Project,
        nested: &'a [Project],
        policy: &'a Policy<'a>,
    ) -> anyhow::Result<Validation<'a>> {
        let config = &outer.analysis.config;
        let mut report = Validation {
            schema_version: 1,
            model: Some(config.model).filter(|model| *model == Model::Observed),
            roots: Vec::new(),
            findings: Vec::new(),
            summary: Summary::default(),
            baseline: (!config.baseline.is_empty()).then_some(BaselineUse { accepted: 0 }),
            ratchet_exceeded: Vec::new(),
            changed_only: policy.since.as_ref().map(|since| ChangedOnly {
                since: since.revision,
                changed_files: since.paths.len(),
                dropped: 0,
            }),
            profile: config.lint.profile.as_deref(),
            analyzers: &config.lint.analyzers,
            fails: false,
            known: BTreeSet::new(),
        };
        for project in std::iter::once(outer).chain(nested) {
            let kept = policy.since.as_ref().map(|since| since.kept(project)).transpose()?;
            report.add_root(outer, project, policy, kept.as_ref());
        }
        report.findings.sort_by(|a, b| (&a.path, a.line, a.code).cmp(&(&b.path, b.line, b.code)));
        report.add_up();
        Ok(report)
    }

    pub(crate) fn open(&self) -> impl Iterator<Item = &Item<'a>> {
        self.findings.iter().filter(|item| !item.accepted)
    }

    /// The findings as a list under the totals.
    pub(crate) fn as_comment(&self) -> Page {
        let mut page = self.summary();
        let line = |it: &Item<'_>| it.reported.finding.place.line();
        let lines = self.open().map(|it| words::finding(&it.path, line(it), it.severity, it.code, it.message));
        page.list("findings:", lines);
        page
    }

    pub(crate) fn summary(&self) -> Page {
        let mut page = Page::default();
        let Summary { total, errors, warnings, infos, accepted, .. } = self.summary;
        let roots = self.roots.len();
        let names: BTreeMap<&str, &str> = self.open().map(|item| (item.code, item.name)).collect();
        let counts = self.summary.by_code.iter().map(|(code, count)| format!("{code} {:<28} {count}", names[code]));
        page.list(
            &format!("validation: {errors} error(s), {warnings} warning(s), {infos} info across {roots} root(s)"),
            counts,
        );
        if total == 0 {
            page.line(format!("validation: no findings in {roots} root(s)"));
        }
        for Ratchet { code, count, max } in &self.ratchet_exceeded {
            page.line(format!("ratchet exceeded: {code} has {count} finding(s), and {max} are tolerated"));
        }
        if let Some(accepted) = accepted {
            page.line(format!("{accepted} accepted finding(s) not shown"));
        }
        if let Some(ChangedOnly { since, dropped: dropped @ 1.., .. }) = self.changed_only {
            page.line(format!("{dropped} finding(s) not shown, as nothing that they depend on changed since {since}"));
        }
        page
    }

    fn add_root(&mut self, outer: &Project, project: &'a Project, policy: &'a Policy<'a>, kept: Option<&Kept>) {
        let (analysis, all) = (&project.analysis, project.findings());
        let identity =
            |reported: &'a Reported| (reported.finding.rule.code, reported.finding.path(), reported.finding.place.span);
        let mut known = std::mem::take(&mut self.known);
        let (first, only) = (self.findings.len(), policy.only.get(self.roots.len()));
        for (reported, fingerprint) in
            all.iter().zip(fingerprints(all.iter().copied())).filter(|(it, _)| !known.contains(&identity(it)))
        {
            let finding = &*reported.finding;
            if let Some(only) = &mut self.changed_only
                && kept.is_some_and(|kept| !kept.contains(&std::ptr::from_ref(finding)))
            {
                only.dropped += 1;
                continue;
            }
            if only.is_some_and(|only| !only.holds(finding)) {
                continue;
            }
            self.findings.push(Item::new(&outer.analysis, analysis, reported, fingerprint, &policy.offers));
        }
        known.extend(self.findings[first..].iter().map(|item| identity(item.reported)));
        self.known = known;
        self.roots.push(outer.analysis.show(&analysis.layout.start));

        let lint = &analysis.config.lint;
        let threshold = policy.fail_on.unwrap_or(lint.fail_on);

        // A ratchet is about the whole repository, so it counts what a changed-only run drops.
        for (code, &max) in &lint.ratchet {
            let count = all.iter().filter(|reported| reported.is_open() && reported.finding.rule.code == code).count();
            let is_concerned = only.is_none() || self.findings[first..].iter().any(|item| item.code == code);
            if count > max && is_concerned {
                self.ratchet_exceeded.push(Ratchet { code, count, max });
                self.fails = true;
            }
        }
        for item in &mut self.findings[first..] {
            let counts = if lint.ratchet.contains_key(item.code) {
                self.ratchet_exceeded.iter().any(|it| it.code == item.code)
            } else {
                threshold.is_some_and(|least| item.severity >= least)
            };
            item.fails = counts && !item.accepted;
            self.fails |= item.fails;
        }
    }

    fn add_up(&mut self) {
        let summary = &mut self.summary;
        for item in &self.findings {
            if let (Some(baseline), Some(Acceptance::Baseline { .. })) = (&mut self.baseline, &item.reported.accepted) {
                baseline.accepted += 1;
            }
            if item.accepted {
                *summary.accepted.get_or_insert(0) += 1;
                continue;
            }
            summary.total += 1;
            *summary.by_code.entry(item.code).or_default() += 1;
            *match item.severity {
                Severity::Error => &mut summary.errors,
                Severity::Warning => &mut summary.warnings,
                Severity::Info => &mut summary.infos,
            } += 1;
        }
    }
}

impl<'a> Item<'a> {
    /// `own` is the project that has the finding. Paths count from `outer`.
    fn new(
        outer: &Analysis,
        own: &Analysis,
        reported: &'a Reported,
        fingerprint: String,
        offers: &'a Offers,
    ) -> Item<'a> {
        let finding = &*reported.finding;
        let offer = offers.of(finding).filter(|_| reported.is_open());
        let path = outer.show(finding.path());
        Item {
            code: finding.rule.code,
            name: finding.rule.name,
            severity: reported.severity,
            file: path.clone(),
            path,
            line: finding.line,
            message: &finding.message,
            root: outer.show(&own.layout.start),
            fingerprint,
            analyzer: finding.rule.analyzer,
            scope: scope(own, finding),
            accepted: !reported.is_open(),
            accept_reason: reported.reason(),
            fix: offer.map(|Offer { fix, is_safe, .. }| FixNote {
                title: &fix.title,
                applicability: if *is_safe { Applicability::Safe } else { Applicability::Unsafe },
            }),
            offer,
            fails: false,
            reported,
        }
    }
}

/// In ai-rulez's words, which go by the rule.
fn scope(analysis: &Analysis, finding: &Finding) -> &'static str {
    match finding.rule.code {
        "AR306" | "AR964" | "AR9W4" => "item",
        "AR9W2" | "AR9W3" | "AR9W5" | "AR9W6" => "bundle",
        _ if analysis.config.files().any(|file| file.path == *finding.path()) => "bundle",
        _ => "file",
    }
}

impl Report for Validation<'_> {
    fn write(&self, page: &mut Page) {
        for Item { path, line, severity, code, name, message, .. } in self.open() {
            page.line(format!("{path}:{line}: {severity} {code} {name}: {message}"));
        }
        if self.summary.total > 0 {
            page.push(Block::Gap);
        }
        page.blocks.extend(self.summary().blocks);
    }
}
