//! The identity by which a baseline or a SARIF viewer knows a finding.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::Reported;
use crate::text::{RelPath, squash};

/// ai-rulez's identity for each finding, which a change to other lines leaves alone.
pub(crate) fn fingerprints<'a>(findings: impl Iterator<Item = &'a Reported>) -> Vec<String> {
    let mut earlier: BTreeMap<[u8; 32], usize> = BTreeMap::new();
    // A line may be huge, and have thousands of findings.
    let mut by_line: BTreeMap<(&str, &RelPath, usize), Sha256> = BTreeMap::new();
    let prints = findings.map(|Reported { finding, .. }| {
        let (code, doc) = (finding.rule.code, &finding.place.file.doc);
        let start = |text: &str| Sha256::new_with_prefix(format!("ar1\0{code}\0{}\0{text}\0", finding.path()));
        let hash = match doc.line(finding.line) {
            Some(line) if !doc.text.is_empty() => by_line
                .entry((code, finding.path(), finding.line))
                .or_insert_with(|| start(&squash(line.of(&doc.text))))
                .clone(),
            _ => start(finding.merged.first().unwrap_or(&finding.message)),
        };
        let count = earlier.entry(hash.clone().finalize().into()).and_modify(|count| *count += 1).or_default();
        format!("ar1:{}", hex::encode(&hash.chain_update(count.to_string()).finalize()[..12]))
    });
    prints.collect()
}
