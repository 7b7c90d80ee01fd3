//! Turns what a client's loader knows to be wrong into findings.

use super::Context;
use super::finding::Finding;
use super::shared::flood;
use crate::analysis::inventory::{Inventory, Slot};
use crate::load::{Fault, FaultKind, Repair};
use crate::text::counted;

impl Context<'_> {
    /// Reports the faults of one kind that belong to no unit.
    pub(crate) fn report_session_faults(&mut self, kind: FaultKind) {
        for inventory in self.verdicts() {
            self.client = Some(inventory.session.client);
            for fault in inventory.overview().faults.iter().filter(|fault| fault.kind == kind) {
                self.report_fault(fault);
            }
        }
    }

    pub(crate) fn report_unit_fault(&mut self, inventory: &Inventory, slot: &Slot, fault: &Fault) {
        let alike = |cx: &mut Context<'_>, other: &Slot| {
            let faults = inventory.loader().faults(&other.entry, &other.unit, &inventory.session, &mut cx.reader);
            faults.into_iter().find(|it| it.floods && it.subject == fault.subject)
        };
        let Some(others) = (if fault.floods { flood(self, inventory, slot, alike) } else { Some(Vec::new()) }) else {
            return;
        };
        let finding = self.report_fault(fault);
        if !others.is_empty() {
            let places = others.iter().map(|other| other.place.clone());
            finding.likewise(&format!("{} beside it", counted(others.len(), "more file")), places);
            finding.repair = repair_all(fault, &others).or(finding.repair.take());
        }
    }

    fn report_fault(&mut self, fault: &Fault) -> &mut Finding {
        let finding = self.report(fault.place.clone(), &fault.subject, &fault.rest).offer(fault.repair.clone());
        finding.doubt(fault.is_doubtful).related.clone_from(&fault.related);
        finding
    }
}

fn repair_all(first: &Fault, others: &[Fault]) -> Option<Repair> {
    let edit = |fault: &Fault| match &fault.repair {
        Some(Repair::Replace { place, text, .. }) => Some((place.clone(), text.clone())),
        _ => None,
    };
    let Some(Repair::Replace { title, .. }) = &first.repair else { return None };
    let edits: Vec<_> = std::iter::once(first).chain(others).filter_map(edit).collect();
    Some(Repair::Rewrite { title: format!("{title}, in {}", counted(edits.len(), "file")), edits })
}
