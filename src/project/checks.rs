//! Runs the rules that a change touches, and keeps each raw finding under the run that made it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::analysis::inventory::{Inventory, map_all};
use crate::analysis::{Analysis, Update, View};
use crate::files::{Changes, Dependents, Reads};
use crate::load::{Client, Model};
use crate::rules::finding::Finding;
use crate::rules::{Check, Context, Interest, Over, RULES, Rule, accept_unused};
use crate::text::RelPath;

#[derive(Default)]
pub(super) struct Checks {
    /// Of the slots' runs, only those that found or read something.
    runs: BTreeMap<Owner, Run>,
    /// Sorted. Most files have one, for which a set would take ten times the room.
    by_file: BTreeMap<RelPath, Vec<Owner>>,
    dependents: Dependents<Owner>,
    plan: Option<Plan>,
}

/// One run of some checks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    /// The unit checks of one slot, apart from those that read the area map.
    Slot(View, RelPath),
    /// Those that do.
    Leaks(View, RelPath),
    /// The project check of a rule, by its place in the table.
    Project(usize),
    Last,
}

#[derive(Default)]
struct Run {
    findings: Box<[Arc<Finding>]>,
    reads: Reads,
    interest: Interest,
    reads_config: bool,
}

/// All of the configuration that unit checks read, but for the area map. While it stays, so do their results.
#[derive(PartialEq)]
struct Plan {
    view: View,
    clients: Vec<&'static Client>,
    /// Which rules are on, by their place in the table.
    enabled: Vec<bool>,
    has_claude_preset: bool,
    generated: Vec<RelPath>,
}

impl Checks {
    /// Gives the real paths whose raw findings may have changed.
    pub(super) fn run(&mut self, analysis: &Analysis, changes: &Changes, update: &Update) -> BTreeSet<RelPath> {
        let mut is_new_plan = changes.everything;
        if update.config {
            let plan = Some(Plan::of(analysis));
            is_new_plan |= plan != self.plan;
            self.plan = plan;
        }
        let mut owners = self.dependents.touched_by(changes);
        if is_new_plan {
            owners.extend(self.runs.keys().filter(|owner| **owner != Owner::Last).cloned());
        }
        for view in View::all(&analysis.shown_clients()) {
            let changed = update.deltas.get(&view).into_iter().flat_map(|delta| &delta.entries);
            let due = |is_all: bool| {
                let all = if is_all { analysis.inventory(view).slots() } else { &[] };
                changed.clone().chain(all.iter().map(|slot| &slot.entry.path)).cloned()
            };
            if analysis.is_in_use(view) && (Over::Model.covers(view, analysis) || Over::Clients.covers(view, analysis))
            {
                owners.extend(due(is_new_plan).map(|path| Owner::Slot(view, path)));
            }
            if Over::Session.covers(view, analysis) {
                owners.extend(due(is_new_plan || update.config).map(|path| Owner::Leaks(view, path)));
            }
        }
        let is_touched = |run: &Run| update.deltas.values().any(|delta| run.interest.is_touched_by(delta));
        let is_due = |owner: &Owner| {
            is_new_plan
                || self.runs.get(owner).is_some_and(|run| is_touched(run) || (update.config && run.reads_config))
        };
        owners.extend((0..RULES.len()).map(Owner::Project).filter(is_due));

        // Project checks may build an inventory, which must not happen inside the thread pool.
        let (of_project, of_slots): (Vec<Owner>, Vec<Owner>) =
            owners.into_iter().partition(|owner| matches!(owner, Owner::Project(_)));
        let mut touched = BTreeSet::new();
        // In batches, since most runs are empty and need not all be held.
        for batch in of_slots.chunks(1024) {
            for (owner, run) in batch.iter().zip(map_all(batch, |owner| self.execute(analysis, owner))) {
                self.store(owner.clone(), run, &mut touched);
            }
        }
        for owner in of_project {
            let run = self.execute(analysis, &owner);
            self.store(owner, run, &mut touched);
        }
        if is_new_plan {
            touched.extend(self.files().cloned());
        }
        touched
    }

    /// Runs the rule that reads what became of the others' findings.
    pub(super) fn run_last(&mut self, analysis: &Analysis, stale: &BTreeSet<usize>) -> BTreeSet<RelPath> {
        let mut cx = Context::new(analysis, &accept_unused::RULE);
        accept_unused::check(&mut cx, stale);
        let mut touched = BTreeSet::new();
        self.store(Owner::Last, Run::of(cx), &mut touched);
        touched
    }

    pub(super) fn found_last(&self) -> impl Iterator<Item = &Finding> {
        self.runs.get(&Owner::Last).into_iter().flat_map(|run| &run.findings).map(Arc::as_ref)
    }

    pub(super) fn findings_on(&self, real: &RelPath) -> Vec<Arc<Finding>> {
        let runs = self.by_file.get(real).into_iter().flatten().map(|owner| &self.runs[owner]);
        runs.flat_map(|run| &run.findings).filter(|finding| finding.place.file.real == *real).cloned().collect()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &RelPath> {
        self.by_file.keys()
    }

    /// The model of the last run.
    pub(super) fn model(&self) -> Option<Model> {
        if let View::Load(model, _) = self.plan.as_ref()?.view { Some(model) } else { None }
    }

    fn execute(&self, analysis: &Analysis, owner: &Owner) -> Run {
        let mut cx = Context::new(analysis, RULES[0]);
        let enabled = self.plan.as_ref().map_or(&[][..], |plan| &plan.enabled);
        let rules = RULES.into_iter().zip(enabled).filter(|(_, is_on)| **is_on).map(|(rule, _)| rule);
        match owner {
            Owner::Project(index) if enabled[*index] => {
                cx.rule = RULES[*index];
                for check in cx.rule.checks {
                    match check {
                        Check::Project(run) => run(&mut cx),
                        Check::Faults(kind) => cx.report_session_faults(*kind),
                        Check::Unit(..) => {}
                    }
                }
            }
            // What lies above the start folder leaks into the session, but is another project's to mend.
            Owner::Slot(view, path) if path.is_within(&analysis.layout.start) && analysis.is_in_use(*view) => {
                check_slot(&mut cx, analysis.inventory(*view), path, rules, |over| {
                    over != Over::Session && over.covers(*view, analysis)
                });
            }
            Owner::Leaks(view, path) if Over::Session.covers(*view, analysis) => {
                check_slot(&mut cx, analysis.inventory(*view), path, rules, |over| over == Over::Session);
            }
            _ => {}
        }
        Run::of(cx)
    }

    fn store(&mut self, owner: Owner, new: Run, touched: &mut BTreeSet<RelPath>) {
        let old = self.runs.remove(&owner).unwrap_or_default();
        self.dependents.replace(&owner, &old.reads, &new.reads);
        let [before, after] = [&old, &new].map(Run::by_file);
        for &real in before.keys().filter(|real| !after.contains_key(*real)) {
            let Some(owners) = self.by_file.get_mut(real) else { continue };
            if let Ok(at) = owners.binary_search(&owner) {
                owners.remove(at);
            }
            if owners.is_empty() {
                self.by_file.remove(real);
            }
        }
        for &real in after.keys() {
            let owners = self.by_file.entry(real.clone()).or_insert_with(|| Vec::with_capacity(1));
            if let Err(at) = owners.binary_search(&owner) {
                owners.insert(at, owner.clone());
            }
        }
        // A project check runs on most keystrokes, and mostly finds the same again.
        let is_same = |real: &&RelPath| before.get(real) == after.get(real);
        touched.extend(before.keys().chain(after.keys()).filter(|real| !is_same(real)).map(|real| (*real).clone()));
        let is_of_project = matches!(owner, Owner::Project(_));
        if is_of_project || !new.findings.is_empty() || !new.reads.is_empty() || new.interest != Interest::default() {
            self.runs.insert(owner, new);
        }
    }
}

fn check_slot(
    cx: &mut Context<'_>,
    inventory: &Inventory,
    path: &RelPath,
    rules: impl Iterator<Item = &'static Rule>,
    applies: impl Fn(Over) -> bool,
) {
    let Some(slot) = inventory.slot(path) else { return };
    cx.client = Some(inventory.session.client);
    let mut faults = Vec::new();
    if applies(Over::Clients) {
        faults = inventory.loader().faults(&slot.entry, &slot.unit, &inventory.session, &mut cx.reader);
    }
    for rule in rules {
        cx.rule = rule;
        for check in rule.checks {
            match check {
                Check::Unit(over, run) if applies(*over) => run(cx, inventory, slot),
                Check::Faults(kind) => {
                    faults
                        .iter()
                        .filter(|it| it.kind == *kind)
                        .for_each(|it| cx.report_unit_fault(inventory, slot, it));
                }
                _ => {}
            }
        }
    }
}

impl Run {
    fn of(cx: Context<'_>) -> Run {
        Run {
            findings: cx.found.into_iter().map(Arc::new).collect(),
            reads: cx.reader.finish_briefly(),
            interest: cx.interest,
            reads_config: cx.has_read_config.get(),
        }
    }

    fn by_file(&self) -> BTreeMap<&RelPath, Vec<&Finding>> {
        let mut by_file: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
        for finding in &self.findings {
            by_file.entry(&finding.place.file.real).or_default().push(finding);
        }
        by_file
    }
}

impl Plan {
    fn of(analysis: &Analysis) -> Plan {
        let config = &analysis.config;
        Plan {
            view: analysis.session_view(),
            clients: config.clients.clone(),
            enabled: RULES.iter().map(|rule| rule.severity(config).is_some()).collect(),
            has_claude_preset: config.claude_preset.is_some(),
            generated: config.generated.iter().cloned().collect(),
        }
    }
}
