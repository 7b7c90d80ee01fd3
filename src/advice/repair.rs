//! The safe fixes that cut the start, such as that of a gate which the client ignores.

use std::sync::Arc;

use super::{Kind, Proposal, Step};
use crate::fix::bench::Bench;
use crate::fix::{self, Fix};
use crate::project::Project;
use crate::rules::finding::Finding;

struct Repair(Arc<Finding>);

impl Step for Repair {
    fn fixes(&self, project: &Project) -> Vec<Fix> {
        fix::all::current(project, &self.0).map(|finding| fix::built(&project.analysis, &finding)).unwrap_or_default()
    }
}

pub(super) fn propose(bench: &Bench<'_>) -> Vec<Proposal> {
    let plain = bench.project().findings().into_iter().filter(|it| it.is_open() && fix::is_plain(&it.finding));
    let proposals = plain.filter_map(|reported| {
        let (finding, file) = (&reported.finding, &reported.finding.place.file);
        let readers = bench.analysis().session().readers_of(&file.real);
        let artifact = readers.iter().flat_map(|slot| slot.unit.artifacts()).find(|it| it.is_at_start())?;
        // An instruction file has other moves besides.
        let is_whole = !artifact.kind.is_instruction_file();
        Some(Proposal {
            span: (!is_whole).then_some(finding.place.span),
            key: format!("{} {}", finding.rule.code, finding.subject),
            evidence: format!("{}: {}", finding.rule.code, finding.message),
            consequence: "The text then loads as its author meant it to".into(),
            is_plain: true,
            ..Proposal::new(Kind::Repair, file, usize::MAX, Repair(finding.clone()))
        })
    });
    proposals.collect()
}
