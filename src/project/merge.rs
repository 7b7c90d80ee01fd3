//! One finding for one fault, however many clients, importers or names lead to it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::Arc;

use crate::analysis::Analysis;
use crate::load::Model;
use crate::rules::finding::Finding;
use crate::text::series;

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
        None if finding.client.is_some_and(|it| finding.subject.starts_with(it.title)) => {
            (cause(finding).into(), "", 0)
        }
        None => (finding.subject.as_str().into(), "", 0),
    }
}

/// The message without its client.
fn cause(finding: &Finding) -> String {
    finding.client.map_or_else(|| finding.message.clone(), |client| finding.message.replace(client.title, ""))
}

fn naming_all(twins: &[&Arc<Finding>]) -> Arc<Finding> {
    let first = twins[0];
    // ai-rulez's messages are a format.
    if first.rule.is_ai_rulez() || twins.iter().all(|twin| twin.message == first.message) {
        return first.clone();
    }
    let alike = twins.iter().filter(|twin| twin.message != first.message && cause(twin) == cause(first));
    let others: BTreeSet<&str> = alike.filter_map(|twin| Some(twin.client?.title)).collect();
    let mut finding = Finding { merged: twins.iter().map(|twin| twin.message.clone()).collect(), ..(**first).clone() };
    if !others.is_empty() {
        _ = write!(finding.message, "; this holds for {} too", series(others, "and"));
    }
    Arc::new(finding)
}
