//! The identity by which a baseline or a SARIF viewer knows a finding.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::Reported;
use crate::text::{hex, squash};

/// ai-rulez's identity for each finding, which a change to other lines leaves alone.
pub(crate) fn fingerprints<'a>(findings: impl Iterator<Item = &'a Reported>) -> Vec<String> {
    let mut earlier: BTreeMap<[u8; 32], usize> = BTreeMap::new();
    let prints = findings.map(|Reported { finding, .. }| {
        let doc = &finding.place.file.doc;
        let line = doc.line(finding.line).filter(|_| !doc.text.is_empty());
        let text = line.map_or_else(|| finding.message.clone(), |line| squash(line.of(&doc.text)));
        let hash = Sha256::new_with_prefix(format!("ar1\0{}\0{}\0{text}\0", finding.rule.code, finding.path()));
        let count = earlier.entry(hash.clone().finalize().into()).and_modify(|count| *count += 1).or_default();
        format!("ar1:{}", hex(&hash.chain_update(count.to_string()).finalize()[..12]))
    });
    prints.collect()
}
