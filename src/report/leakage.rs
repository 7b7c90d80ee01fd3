//! The areas' words in the start text.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use super::{Head, Page, Report};
use crate::analysis::Analysis;
use crate::clients;
use crate::config::lint::Severity;
use crate::load::{Kind, Loss, PluginMode, SkipKind};
use crate::project::{Acceptance, Project, Reported};
use crate::rules::finding::Leak;
use crate::text::counted;

/// The findings of AR9W0 and AR9W1. A baseline accepts none of them here.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Leakage<'a> {
    #[serde(flatten)]
    head: Head,
    plugins: PluginMode,
    /// Empty for an inline map.
    areas_file: String,
    artifacts_checked: usize,
    findings: Vec<Item<'a>>,
    /// Files at start that could not be read, so that a leak in them goes unseen.
    unchecked: Vec<Unchecked<'a>>,
    /// The AR9I0 message of each acceptance of these rules that covers nothing.
    stale_acceptances: Vec<&'a str>,
}

/// A violation is an open finding of severity `error`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Standing {
    Violation,
    Warning,
    Accepted,
}

#[derive(Serialize, JsonSchema)]
struct Item<'a> {
    severity: Standing,
    code: &'a str,
    /// For an ambiguous word, all its areas, joined by `/`.
    area: &'a str,
    term: &'a str,
    kind: Kind,
    name: &'a str,
    path: String,
    scope: String,
    line: usize,
    excerpt: &'a str,
    /// Empty unless it is accepted.
    reason: &'a str,
    /// For an imported file, the artifacts at start that import it.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    imported_by: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Unchecked<'a> {
    path: String,
    kind: Kind,
    name: &'a str,
    reason: String,
}

impl Leakage<'_> {
    pub(crate) fn new(project: &Project) -> anyhow::Result<Leakage<'_>> {
        let analysis = &project.analysis;
        super::require_map(analysis)?;
        let (inventory, all) = (analysis.session(), project.findings());
        let mut leaks: Vec<(&Reported, &Leak)> =
            all.iter().filter_map(|it| Some((*it, it.finding.leak.as_deref()?))).collect();
        leaks.sort_by_key(|(reported, leak)| {
            (inventory.position(&leak.entry), leak.is_imported, reported.finding.rule.code)
        });
        let of_other_rules =
            analysis.config.lint.accepts.entries.iter().filter(|it| !matches!(it.code.as_str(), "AR9W0" | "AR9W1"));
        let others: BTreeSet<_> = of_other_rules.map(|accept| (accept.header.path(), accept.header.span)).collect();
        let stale =
            project.stale_acceptances().filter(|finding| !others.contains(&(finding.path(), finding.place.span)));
        Ok(Leakage {
            head: Head::compatible(analysis),
            plugins: inventory.session.plugins,
            areas_file: super::areas_file(analysis),
            artifacts_checked: inventory.totals.artifacts,
            findings: leaks.into_iter().map(|(reported, leak)| Item::new(analysis, reported, leak)).collect(),
            unchecked: unchecked(analysis),
            stale_acceptances: stale.map(|finding| finding.message.as_str()).collect(),
        })
    }

    pub(crate) fn fails(&self) -> bool {
        self.of(Standing::Violation).next().is_some() || !self.stale_acceptances.is_empty()
    }

    fn of(&self, standing: Standing) -> impl Iterator<Item = &Item<'_>> {
        self.findings.iter().filter(move |item| item.severity == standing)
    }
}

impl<'a> Item<'a> {
    fn new(analysis: &Analysis, reported: &'a Reported, leak: &'a Leak) -> Item<'a> {
        let finding = &*reported.finding;
        let (severity, reason) = match &reported.accepted {
            Some(Acceptance::Entry { reason }) => (Standing::Accepted, reason.as_str()),
            _ if reported.severity == Severity::Error => (Standing::Violation, ""),
            _ => (Standing::Warning, ""),
        };
        let readers = if leak.is_imported { analysis.session().readers_of(finding.path()) } else { Vec::new() };
        let importers = readers.iter().flat_map(|slot| slot.unit.artifacts()).filter(|artifact| {
            artifact.is_at_start() && artifact.imports.iter().any(|import| import.excerpt.file.path == *finding.path())
        });
        Item {
            severity,
            code: finding.rule.code,
            area: &leak.area,
            term: &leak.term,
            kind: leak.kind,
            name: &leak.name,
            path: analysis.show(finding.path()),
            scope: analysis.show(&leak.scope),
            line: finding.line,
            excerpt: &leak.excerpt,
            reason,
            imported_by: importers.map(|artifact| analysis.show(artifact.path())).collect(),
        }
    }
}

fn unchecked(analysis: &Analysis) -> Vec<Unchecked<'_>> {
    let inventory = analysis.session();
    let mut unchecked = Vec::new();
    for slot in inventory.slots() {
        let mut add =
            |path, kind, name, reason| unchecked.push(Unchecked { path: analysis.show(path), kind, name, reason });
        // The client may read what we must not, such as a link to outside the repository.
        if let Some(skip) = slot.unit.skip.as_ref().filter(|skip| skip.kind == SkipKind::Unreadable)
            && inventory.session.starts_within(&slot.entry.scope)
            && let Some(kind) = clients::kind_of(&slot.entry)
        {
            add(&slot.entry.path, kind, &*slot.entry.name, skip.why.clone());
        }
        let Some(artifact) = slot.unit.artifacts().first().filter(|artifact| artifact.is_at_start()) else {
            continue;
        };
        if let Some(fault) = &artifact.unread {
            add(artifact.path(), artifact.kind, &artifact.name, fault.to_string());
        }
        for lost in &slot.unit.lost_imports {
            if let Loss::Unreadable(path, fault) = &lost.loss {
                add(path, artifact.kind, &artifact.name, fault.to_string());
            }
        }
    }
    unchecked
}

impl Report for Leakage<'_> {
    fn write(&self, page: &mut Page) {
        page.line(format!("Leakage at session start: {} checked", counted(self.artifacts_checked, "artifact")));
        let [violations, warnings, accepted] =
            [Standing::Violation, Standing::Warning, Standing::Accepted].map(|it| self.of(it).count());
        page.line(format!("violations: {violations} warnings: {warnings} accepted: {accepted}"));
        let mut tally = |title: &str, key: for<'a> fn(&'a Item<'a>) -> &'a str| {
            let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
            self.of(Standing::Violation).for_each(|item| *counts.entry(key(item)).or_default() += 1);
            page.list(title, counts.iter().map(|(key, count)| format!("{key}: {count}")));
        };
        tally("violations by area:", |item| item.area);
        tally("violations by file:", |item| &item.path);
        let findings =
            self.findings.iter().map(|Item { severity, code, area, term, path, line, excerpt, reason, .. }| {
                let reason = if reason.is_empty() { String::new() } else { format!(" (accepted: {reason})") };
                format!("{severity} {code} {area}/{term} {path}:{line}: {excerpt}{reason}")
            });
        page.list("findings:", findings);
        page.list("unchecked:", self.unchecked.iter().map(|it| format!("{}: {}", it.path, it.reason)));
        page.list("stale acceptances:", self.stale_acceptances.iter().map(|message| (*message).to_owned()));
    }
}
