//! One finding for one fault.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;
use std::sync::Arc;

use crate::analysis::Analysis;
use crate::load::Model;
use crate::rules::finding::Finding;

/// Two clients, two importers or two names can lead to one fault. The gravest report stands, else the first.
pub(super) fn without_twins(analysis: &Analysis, raw: &[Arc<Finding>]) -> Vec<Arc<Finding>> {
    let mut kept: Vec<Arc<Finding>> = Vec::new();
    let mut places = BTreeMap::new();
    for finding in raw {
        // ai-rulez reports a linked file under each of its names.
        let name = (finding.rule.is_ai_rulez() && analysis.config.model == Model::AiRulez).then(|| finding.path());
        let about = match &finding.leak {
            Some(leak) if leak.is_imported => (leak.term.as_str(), leak.area.as_str(), finding.line),
            Some(leak) => (finding.subject.as_str(), leak.area.as_str(), finding.line),
            None => (finding.subject.as_str(), "", 0),
        };
        let index = *places.entry((finding.rule.code, finding.place.span, name, about)).or_insert(kept.len());
        match kept.get_mut(index) {
            None => kept.push(finding.clone()),
            Some(twin) if precedence(analysis, finding, twin).is_lt() => *twin = finding.clone(),
            Some(_) => {}
        }
    }
    kept
}

fn precedence(analysis: &Analysis, one: &Finding, other: &Finding) -> Ordering {
    let key = |finding: &Finding| {
        let importer = finding.leak.as_ref().and_then(|leak| analysis.session().position(&leak.entry));
        (finding.severity.map(Reverse), importer, finding.path() != &finding.place.file.real)
    };
    key(one).cmp(&key(other))
}
