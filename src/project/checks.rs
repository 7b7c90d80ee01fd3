//! Runs the rules that a change touches, and keeps each raw finding under the run that made it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::analysis::inventory::{Delta, map_all};
use crate::analysis::{Analysis, Update, View};
use crate::files::{Changes, Dependents, Reads};
use crate::load::Model;
use crate::rules::finding::Finding;
use crate::rules::{Check, Context, Over, RULES, Rule, Trigger, accept_unused};
use crate::text::RelPath;

#[derive(Default)]
pub(super) struct Checks {
    /// Only the runs that found or read something.
    runs: BTreeMap<Owner, Run>,
    by_file: BTreeMap<RelPath, BTreeSet<Owner>>,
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
    findings: Vec<Arc<Finding>>,
    reads: Reads,
}

/// All of the configuration that unit checks read, but for the area map. While it stays, so do their results.
#[derive(PartialEq)]
struct Plan {
    view: View,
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
        let is_checked = |view: &View| [Over::Model, Over::Clients].iter().any(|over| over.covers(*view, analysis));
        for view in View::ALL.into_iter().filter(is_checked) {
            let changed = &update.deltas[view.index()].entries;
            let all = || analysis.inventory(view).slots().iter().map(|slot| &slot.entry.path);
            owners.extend(
                changed.iter().chain(all().take_while(|_| is_new_plan)).map(|path| Owner::Slot(view, path.clone())),
            );
            if view == analysis.view() {
                let leaks = changed.iter().chain(all().take_while(|_| update.config || is_new_plan));
                owners.extend(leaks.map(|path| Owner::Leaks(view, path.clone())));
            }
        }
        let any = |flag: fn(&Delta) -> bool| update.deltas.iter().any(flag);
        let is_due = |check: &Check| match check {
            Check::Project(..) if update.config || is_new_plan => true,
            Check::Unit(..) | Check::Project(Trigger::Never, _) => false,
            Check::Project(Trigger::Totals, _) => any(|delta| !delta.entries.is_empty() || delta.reordered),
            Check::Project(Trigger::Names, _) => any(|delta| delta.renamed),
            Check::Project(Trigger::Verdicts, _) => any(|delta| delta.troubled || delta.reordered),
        };
        owners.extend((0..RULES.len()).filter(|index| RULES[*index].checks.iter().any(is_due)).map(Owner::Project));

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
        touched
    }

    /// Runs the rule that reads what became of the others' findings.
    pub(super) fn run_last(&mut self, analysis: &Analysis, unused: &[usize]) -> BTreeSet<RelPath> {
        let mut cx = Context::new(analysis, &accept_unused::RULE);
        accept_unused::check(&mut cx, unused);
        let mut touched = BTreeSet::new();
        self.store(Owner::Last, Run::of(cx), &mut touched);
        touched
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
        let is_on = |index: &usize| self.plan.as_ref().is_some_and(|plan| plan.enabled[*index]);
        let checks_of = |rule: &'static Rule| rule.checks.iter().map(move |check| (rule, check));
        match owner {
            Owner::Project(index) => {
                for (rule, check) in checks_of(RULES[*index]).filter(|_| is_on(index)) {
                    if let Check::Project(_, run) = check {
                        cx.rule = rule;
                        run(&mut cx);
                    }
                }
            }
            Owner::Slot(view, path) | Owner::Leaks(view, path) => {
                let is_leaks = matches!(owner, Owner::Leaks(..));
                let inventory = analysis.inventory(*view);
                // What lies above the start folder leaks into the session, but is another project's to mend.
                let slot = inventory.slot(path).filter(|_| is_leaks || path.is_within(&analysis.layout.start));
                for (rule, check) in (0..RULES.len()).filter(is_on).flat_map(|index| checks_of(RULES[index])) {
                    if let (Check::Unit(over, run), Some(slot)) = (check, slot)
                        && (*over == Over::Session) == is_leaks
                        && over.covers(*view, analysis)
                    {
                        cx.rule = rule;
                        run(&mut cx, inventory, slot);
                    }
                }
            }
            Owner::Last => {}
        }
        Run::of(cx)
    }

    fn store(&mut self, owner: Owner, new: Run, touched: &mut BTreeSet<RelPath>) {
        let old = self.runs.remove(&owner).unwrap_or_default();
        self.dependents.replace(&owner, &old.reads, &new.reads);
        let [before, after] = [&old, &new].map(Run::by_file);
        for &real in before.keys() {
            if self.by_file.get_mut(real).is_some_and(|owners| owners.remove(&owner) && owners.is_empty()) {
                self.by_file.remove(real);
            }
        }
        for &real in after.keys() {
            self.by_file.entry(real.clone()).or_default().insert(owner.clone());
        }
        // A project check runs on most keystrokes, and mostly finds the same again.
        let is_same = |real: &&RelPath| {
            let both = before.get(real).zip(after.get(real));
            both.is_some_and(|(old, new)| {
                old.len() == new.len() && old.iter().zip(new).all(|(old, new)| old.repeats(new))
            })
        };
        touched.extend(before.keys().chain(after.keys()).filter(|real| !is_same(real)).map(|real| (*real).clone()));
        if !new.findings.is_empty() || !new.reads.is_empty() {
            self.runs.insert(owner, new);
        }
    }
}

impl Run {
    fn of(cx: Context<'_>) -> Run {
        Run { findings: cx.found.into_iter().map(Arc::new).collect(), reads: cx.reader.finish() }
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
            view: analysis.view(),
            enabled: RULES.iter().map(|rule| rule.severity(config).is_some()).collect(),
            has_claude_preset: config.claude_preset.is_some(),
            generated: config.generated.iter().cloned().collect(),
        }
    }
}
