//! Turns what a client's loader knows to be wrong into findings.

use super::Context;
use super::finding::Finding;
use super::shared::FLOOD;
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
        let mut alike = Vec::new();
        for sibling in if fault.floods { inventory.siblings(slot) } else { &[] } {
            self.reader.depend_on_all(&sibling.reads);
            let faults = inventory.loader().faults(&sibling.entry, &sibling.unit, &inventory.session, &mut self.reader);
            alike.extend(faults.into_iter().find(|other| other.floods && other.subject == fault.subject));
            // The first of many speaks for all.
            if alike.len() == FLOOD && alike[0].place != fault.place {
                return self.reader.depend_on_tree();
            }
        }
        if fault.floods {
            self.reader.depend_on_tree();
        }
        let finding = self.report_fault(fault);
        if alike.len() >= FLOOD {
            let places = alike[1..].iter().map(|other| other.place.clone());
            finding.likewise(&format!("{} beside it", counted(alike.len() - 1, "more file")), places);
            finding.repair = repair_all(&alike).or(finding.repair.take());
        }
    }

    fn report_fault(&mut self, fault: &Fault) -> &mut Finding {
        let finding = self.report(fault.place.clone(), &fault.subject, &fault.rest).offer(fault.repair.clone());
        finding.doubt(fault.is_doubtful).related.clone_from(&fault.related);
        finding
    }
}

fn repair_all(faults: &[Fault]) -> Option<Repair> {
    let edit = |fault: &Fault| match &fault.repair {
        Some(Repair::Replace { place, text, .. }) => Some((place.clone(), text.clone())),
        _ => None,
    };
    let Some(Repair::Replace { title, .. }) = &faults.first()?.repair else { return None };
    let edits: Vec<_> = faults.iter().filter_map(edit).collect();
    Some(Repair::Rewrite { title: format!("{title}, in {}", counted(edits.len(), "file")), edits })
}
