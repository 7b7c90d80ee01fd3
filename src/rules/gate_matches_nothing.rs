use super::shared::{FLOOD, flood, is_held_open, is_in_template, named, names_ignored_files};
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::files::Place;
use crate::load::{Artifact, Repair};
use crate::syntax::gate::Gate;
use crate::text::{RelPath, Span};

pub(super) static RULE: Rule = Rule {
    code: "EX202",
    name: "gate-matches-nothing",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A `paths` gate none of whose patterns matches a file.",
    why: "The rule or skill never loads. Most often a folder has moved. Patterns count from the folder that \
        holds `.claude`, and one that starts with `./` matches nothing. Templates, gates into a folder \
          that a `.gitkeep` holds open, and a folder with a rule for each of many file types are left alone.",
    example: "paths: [\"apps/mailer/**\"]   # now services/mailer",
    remedy: "Correct the pattern, or accept the finding if the files are still to come.",
    checks: &[Check::Unit(Over::Clients, check)],
};

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let Some((artifact, gate)) = gated(slot) else { return };
    let Some(place) = artifact.decided_at.as_deref() else { return };
    if is_in_template(cx, slot) || !is_dead(cx, inventory, slot) {
        return;
    }
    let Some(others) = flood(cx, inventory, slot, |cx, other| is_dead(cx, inventory, other).then_some(other)) else {
        return;
    };
    let mut meant = others.iter().copied().chain([slot]).filter_map(gated);
    if meant.any(|(artifact, gate)| awaits_code(cx, gate, &artifact.scope)) {
        return;
    }
    let is_nested = artifact.scope != cx.layout.start;
    let folder = if is_nested { format!(" below {}", cx.show(&artifact.scope)) } else { String::new() };
    let (hint, repair) = likely_cause(cx, artifact, gate, place);
    let rest = format!(" matches no file{folder}, so {} never loads it{hint}", inventory.session.client.title);
    let finding = cx.report(place.clone(), format!("the gate of {}", named(artifact)), rest).offer(repair);
    if !others.is_empty() {
        let places = others.iter().filter_map(|other| gated(other)?.0.decided_at.as_deref().cloned());
        finding.likewise(&format!("{} more beside it ({} in all)", others.len(), others.len() + 1), places);
    }
}

type Rewrite<'a> = &'a dyn Fn(&str) -> String;

/// A way to write the patterns that the client would match, as the end of the message and as a repair.
fn likely_cause(
    cx: &mut Context<'_>,
    artifact: &Artifact,
    gate: &Gate,
    place: &Place,
) -> (&'static str, Option<Repair>) {
    let from_top = |pattern: &str| gate.prefix.join(pattern).to_string();
    let slips: [(&str, Rewrite<'_>); 4] = [
        ("; a pattern must not start with ./", &|it| it.trim_start_matches("./").to_owned()),
        ("; a pattern must not start with /", &|it| it.trim_start_matches('/').to_owned()),
        ("; a folder needs /** after it", &|it| format!("{}/**", it.trim_end_matches('/'))),
        ("; its patterns start at the top of the repository", &from_top),
    ];
    let mut working = |rewrite: Rewrite<'_>| {
        let right: Vec<String> = gate.patterns.iter().map(|pattern| rewrite(pattern)).collect();
        let opens = *right != *gate.patterns
            && gate.with(right.clone()).is_some_and(|it| cx.reader.opens(&it, &artifact.scope));
        opens.then_some(right)
    };
    for (hint, rewrite) in slips {
        if let Some(right) = working(rewrite) {
            return (hint, correction(place, &gate.patterns, right));
        }
    }
    if gate.patterns.iter().all(|pattern| !pattern.contains('/'))
        && let Some(right) = working(&|it| format!("**/{it}"))
    {
        let repair = correction(place, &gate.patterns, right).map(Repair::guessed);
        return ("; without **/ a pattern does not look in folders", repair);
    }
    let is_dotted = gate.patterns.iter().any(|pattern| pattern.starts_with("./"));
    let is_cause = is_dotted && !gate.compile().is_some_and(|it| it.is_plain);
    (if is_cause { slips[0].0 } else { "" }, None)
}

/// Replaces each pattern where it stands, so quotes and comments stay.
fn correction(field: &Place, written: &[String], right: Vec<String>) -> Option<Repair> {
    let mut from = field.text().find(':').unwrap_or(0);
    let mut edits = Vec::with_capacity(written.len());
    for (written, right) in written.iter().zip(right) {
        let start = from + field.text()[from..].find(written.as_str())?;
        from = start + written.len();
        edits.push((field.file.at(Span::sized(field.span.start + start, written.len())), right));
    }
    Some(Repair::Rewrite { title: "Correct the patterns".into(), edits })
}

fn gated(slot: &Slot) -> Option<(&Artifact, &Gate)> {
    let artifact = slot.unit.artifacts().first()?;
    Some((artifact, artifact.closed_gate()?))
}

fn is_dead(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) -> bool {
    let Some((artifact, gate)) = gated(slot) else { return false };
    // The search comes second, as one that finds nothing covers the whole tree.
    !is_one_of_a_set(cx, inventory, slot)
        && !cx.reader.opens(gate, &artifact.scope)
        && gate.compile().is_some()
        && !gate.patterns.iter().any(|it| !it.starts_with("./") && names_ignored_files(cx, &artifact.scope, it))
        && !may_match_elsewhere(cx, gate, &artifact.scope)
}

/// A folder with a rule for each of many file types is meant to have some that wait.
fn is_one_of_a_set(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) -> bool {
    let is_by_type = |slot: &Slot| {
        gated(slot).is_some_and(|(_, gate)| {
            gate.patterns.iter().all(|pattern| !pattern.trim_start_matches("**/").contains('/'))
        })
    };
    if !is_by_type(slot) {
        return false;
    }
    let (before, after) = inventory.siblings(slot);
    let beside =
        before.chain([slot]).chain(after).filter(|other| other.entry.path.split().0 == slot.entry.path.split().0);
    let mut set = beside.inspect(|other| cx.reader.depend_on_all(&other.reads)).filter(|other| is_by_type(other));
    set.nth(FLOOD - 1).inspect(|_| cx.reader.depend_on_tree()).is_some()
}

/// A starter project has its rules before its code, and holds the folders open with a marker.
fn awaits_code(cx: &mut Context<'_>, gate: &Gate, scope: &RelPath) -> bool {
    gate.patterns.iter().filter_map(|pattern| scope.resolve(pattern)).any(|path| {
        let nearest = path.lineage().rev().map(RelPath::new).find(|folder| cx.reader.exists(folder));
        let nearest = nearest.filter(|folder| folder != scope);
        nearest.is_some_and(|folder| is_held_open(cx, &folder))
    })
}

/// This checkout may lack the very files that open it.
fn may_match_elsewhere(cx: &mut Context<'_>, gate: &Gate, scope: &RelPath) -> bool {
    let Some(matcher) = gate.compile() else { return false };
    let submodules = cx.reader.empty_submodules();
    cx.is_sparse()
        || submodules.iter().filter_map(|folder| folder.below(scope)).any(|folder| matcher.reaches_into(folder))
}
