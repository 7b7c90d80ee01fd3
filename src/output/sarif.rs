//! Findings as SARIF 2.1.0.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::config::lint::Severity;
use crate::files::Place;
use crate::fix::{Edit, Fix};
use crate::report::validate::{Item, Validation};
use crate::rules::{Level, RULES, Rule};
use crate::text::{RelPath, escape};

/// Code scanning opens an alert for every result, suppressed or not, and cannot show one behind a symlink.
pub(crate) fn log(report: &Validation<'_>) -> Value {
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "exposure", "version": env!("CARGO_PKG_VERSION"), "rules": RULES.map(rule).as_slice() } },
            "columnKind": "utf16CodeUnits",
            "results": report.open().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn rule(rule: &Rule) -> Value {
    let (Level::On(severity) | Level::When(severity, ..)) = rule.level;
    let default = json!({ "level": level(severity) });
    json!({
        "id": rule.code,
        "name": rule.name,
        "shortDescription": { "text": rule.summary },
        "fullDescription": { "text": rule.why },
        "help": { "text": rule.remedy, "markdown": super::reference::markdown_body(rule) },
        "defaultConfiguration": default,
    })
}

fn result(item: &Item<'_>) -> Value {
    let finding = &item.reported.finding;
    let mut result = json!({
        "ruleId": finding.rule.code,
        "ruleIndex": RULES.iter().position(|rule| rule.code == finding.rule.code),
        "level": level(item.reported.severity),
        "message": message(&finding.message),
        "locations": [{ "physicalLocation": location(&finding.place) }],
        "partialFingerprints": { "aiRulezFingerprint/v1": item.fingerprint },
    });
    if !finding.related.is_empty() {
        let related = finding.shown_related().iter().enumerate();
        let related = related.map(
            |(id, it)| json!({ "id": id, "physicalLocation": location(&it.place), "message": message(&it.message) }),
        );
        result["relatedLocations"] = related.collect();
    }

    if let Some(fix) = item.offer.and_then(|offer| fix(&offer.fix)) {
        result["fixes"] = json!([fix]);
    }
    result
}

/// SARIF has no way to make or move a file.
fn fix(fix: &Fix) -> Option<Value> {
    let mut changes: BTreeMap<&RelPath, (Value, Vec<Value>)> = BTreeMap::new();
    for edit in &fix.edits {
        let Edit::Replace(place, text) = edit else { return None };
        if place.file.may_hold_secrets() {
            return None;
        }
        let mut location = location(place);
        let (_, all) = changes.entry(&place.file.real).or_insert((location["artifactLocation"].take(), Vec::new()));
        all.push(json!({ "deletedRegion": location["region"], "insertedContent": { "text": text } }));
    }
    let changes = changes.into_values().map(|(file, all)| json!({ "artifactLocation": file, "replacements": all }));
    Some(json!({ "description": message(&fix.title), "artifactChanges": changes.collect::<Vec<_>>() }))
}

/// Even plain text has links in SARIF, written `[text](target)`.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "\\](") })
}

fn location(place: &Place) -> Value {
    let (start, end) = (place.start(), place.end());
    json!({
        "artifactLocation": { "uri": escape::uri_path(place.file.real.as_str()), "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": start.line + 1, "startColumn": start.utf16 + 1, "endLine": end.line + 1, "endColumn": end.utf16 + 1 },
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}
