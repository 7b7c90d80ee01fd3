//! One finding for one fault, however many clients, importers or names lead to it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::Arc;

use crate::analysis::Analysis;
use crate::load::Model;
use crate::rules::finding::Finding;
use crate::text::{RelPath, series};

/// The gravest report stands, else the first. It then names the other clients that have the same to say.
pub(super) fn merged(analysis: &Analysis, raw: &[Arc<Finding>]) -> Vec<Arc<Finding>> {
    let mut groups: Vec<Vec<&Arc<Finding>>> = Vec::new();
    let mut places = BTreeMap::new();
    for finding in raw {
        // ai-rulez reports a linked file under each of its names.
        let name = (finding.rule.is_ai_rulez() && analysis.config.model == Model::AiRulez).then(|| finding.path());
        let index =
            *places.entry((finding.rule.code, finding.place.span, name, topic(finding))).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Vec::new());
        }
        groups[index].push(finding);
    }
    let merge = |mut twins: Vec<&Arc<Finding>>| {
        twins.sort_by_key(|finding| {
            let importer = finding.leak.as_ref().and_then(|leak| analysis.session().position(&leak.entry));
            (finding.severity.map(Reverse), importer, finding.path() != &finding.place.file.real)
        });
        naming_all(&twins)
    };
    groups.into_iter().map(merge).collect()
}

/// What two findings at one place must share to be one.
fn topic(finding: &Finding) -> (Cow<'_, str>, &str, usize) {
    match &finding.leak {
        Some(leak) if leak.is_imported => (leak.term.as_str().into(), &leak.area, finding.line),
        Some(leak) => (finding.subject.as_str().into(), &leak.area, finding.line),
        None => (
            finding.client.and_then(|it| finding.subject.strip_prefix(it.title)).unwrap_or(&finding.subject).into(),
            "",
            0,
        ),
    }
}

fn naming_all(twins: &[&Arc<Finding>]) -> Arc<Finding> {
    let first = twins[0];
    // ai-rulez's messages are a format.
    if first.rule.is_ai_rulez() {
        return first.clone();
    }
    let differing = twins.iter().filter(|twin| twin.message != first.message && twin.client != first.client);
    let others: BTreeSet<String> = differing.filter_map(|twin| Some(twin.client?.label())).collect();
    let documented = first.client.filter(|client| client.version.is_none() && first.message.contains(client.title));
    let aliases: BTreeSet<&RelPath> =
        twins.iter().map(|twin| twin.path()).filter(|path| *path != first.path()).collect();
    if documented.is_none() && aliases.is_empty() && twins.iter().all(|twin| twin.message == first.message) {
        return first.clone();
    }
    let mut finding = Finding { merged: twins.iter().map(|twin| twin.message.clone()).collect(), ..(**first).clone() };
    if let Some(client) = documented {
        _ = write!(finding.message, " (by {}'s documentation)", client.title);
    }
    if !others.is_empty() {
        _ = write!(finding.message, "; this holds for {} too", series(others, "and"));
    }
    finding.aliases = aliases.into_iter().cloned().collect();
    finding.repair = twins.iter().find_map(|twin| twin.repair.clone());
    Arc::new(finding)
}
