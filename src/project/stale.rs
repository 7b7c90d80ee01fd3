//! Which acceptances are stale. One is only if its check ran on its file, and found nothing for it to cover.

use std::collections::BTreeSet;

use super::judge::{acceptances, is_ignored};
use super::{Analysis, View};
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients;
use crate::config::terms::WordKind;
use crate::files::File;
use crate::load::{Artifact, Client, Loss};
use crate::rules::finding::Finding;
use crate::rules::{Context, Over, Rule, area_term, path_dead};
use crate::syntax::frontmatter::STRICT;
use crate::syntax::glob::{GlobList, PathGlob};

/// Rules of which we have only a part, or our own wording, so that ai-rulez may need an entry that we do not.
const NEVER_STALE: [&str; 5] = ["AR964", "AR992", "AR993", "AR994", "AR9I0"];
const LEAKS: [&str; 2] = ["AR9W0", "AR9W1"];
const NEED_MAP: [&str; 5] = ["AR9W0", "AR9W1", "AR9W2", "AR9W6", "EX503"];

/// `unused` has the places of those that cover no finding: the entries of `[lint]`, then those of the areas file.
pub(super) fn stale(analysis: &Analysis, unused: impl Iterator<Item = usize>) -> BTreeSet<usize> {
    let (mut stale, mut leak_paths, mut prose_paths) = (BTreeSet::new(), Vec::new(), Vec::new());
    for place in unused {
        let Some((rule, path)) = subject(analysis, place) else { continue };
        if has_run(analysis, rule)
            && !is_for_unused_client(analysis, place)
            && has_seen(analysis, rule, path)
            && !is_left_unsaid(analysis, rule, path)
        {
            stale.insert(place);
            leak_paths.extend(LEAKS.contains(&rule.code).then(|| path.clone()));
            prose_paths.extend((rule.code == path_dead::RULE.code).then(|| path.clone()));
        }
    }
    let leaks = (!leak_paths.is_empty()).then(|| other_leaks(analysis, &GlobList::new(leak_paths)));
    let paths = (!prose_paths.is_empty()).then(|| missing_paths(analysis, &GlobList::new(prose_paths)));
    for finding in leaks.iter().chain(&paths).flatten() {
        acceptances(analysis, finding).iter().for_each(|place| _ = stale.remove(place));
    }
    stale
}

/// An entry's rule, if we have it, and its files.
fn subject(analysis: &Analysis, place: usize) -> Option<(&'static Rule, &PathGlob)> {
    let config = &analysis.config;
    let entries = &config.lint.accepts.entries;
    if let Some(entry) = entries.get(place) {
        return Some((Rule::named(&entry.code)?, &entry.path));
    }
    let map = config.map.as_ref()?;
    let entry = &map.accepts[place - entries.len()];
    let is_ambiguous =
        map.matcher.find(&entry.term.value).first().is_some_and(|hit| hit.word.kind == WordKind::Ambiguous);
    Some((Rule::named(LEAKS[usize::from(is_ambiguous)])?, &entry.path))
}

/// Whether an entry names a client for which no rule has run.
fn is_for_unused_client(analysis: &Analysis, place: usize) -> bool {
    let matches = analysis.config.lint.accepts.entries.get(place).and_then(|entry| entry.matches.as_ref());
    let mut unused = clients::ALL.iter().filter(|client| !analysis.config.clients.contains(client));
    matches.is_some_and(|text| unused.any(|client| text.value.contains(client.title)))
}

/// Whether the rule ran as it does in the run that an entry is written for.
fn has_run(analysis: &Analysis, rule: &Rule) -> bool {
    let (config, overrides) = (&analysis.config, &analysis.overrides);
    let lacks_map = !config.map_problems.is_empty() || overrides.areas.is_some();
    if rule.severity(config).is_none()
        || NEVER_STALE.contains(&rule.code)
        || (lacks_map && NEED_MAP.contains(&rule.code))
    {
        return false;
    }
    let is_resized = overrides.context_window.is_some() || overrides.plugins.is_some() || overrides.user;
    let is_recounted = overrides.tokenizer.is_some() || overrides.mcp_server_tokens.is_some();
    let is_usual = (config.model, analysis.client()) == config.usual;
    let is_over = |(client, budget): &(&Client, usize)| analysis.of(client).start_tokens() > *budget;
    match rule.code {
        _ if is_resized => false,
        "EX410" => is_usual && !is_recounted,
        "EX304" => analysis.files.has_history() && !analysis.files.is_sparse(),
        "AR9W3" => is_usual && !is_recounted && !config.exposure.other_budgets.iter().any(is_over),
        // Other sessions are asked about leaks, and our own rules follow no model or client.
        _ => is_usual || LEAKS.contains(&rule.code) || !rule.is_ai_rulez(),
    }
}

/// Whether this run could have had a finding on the entry's files.
fn has_seen(analysis: &Analysis, rule: &Rule, glob: &PathGlob) -> bool {
    let (layout, files) = (&analysis.layout, &analysis.files);
    let Some(path) = layout.root.resolve(glob.literal().unwrap_or(glob.as_str())) else {
        return layout.start == layout.root;
    };
    if !path.is_within(&layout.start) || is_ignored(analysis, rule, &path) {
        return false;
    }
    let mut reader = files.reader();
    let is_unread = |inventory: &Inventory| {
        inventory.slot(&path).is_some_and(|slot| slot.unit.problem.is_some()) || inventory.readers_of(&path).iter().flat_map(|slot| &slot.unit.lost_imports).any(|lost| matches!(&lost.loss, Loss::Unreadable(target, _) | Loss::Skipped { path: target, .. } if *target == path))
    };
    if reader.exists(&path) {
        return !analysis.observed().chain([analysis.session()]).any(is_unread);
    }
    // A personal or generated file is there on another machine.
    !files.is_ignored_and_untracked(&path) && !reader.is_left_out(&path)
}

/// Whether the fault is still there, and only not worth a finding.
fn is_left_unsaid(analysis: &Analysis, rule: &Rule, glob: &PathGlob) -> bool {
    let is_unsaid = |slot: &Slot| match (rule.code, &slot.unit.file) {
        ("AR306", Some(file)) => file.doc.frontmatter(&STRICT).is_some_and(|it| it.keys.is_err()),
        _ => slot.unit.artifacts().iter().any(|it| it.kind.is_instruction_file() && it.cut.is_some()),
    };
    let root = &analysis.layout.root;
    let is_meant = |slot: &&Slot| glob.matches(slot.entry.path.below(root).unwrap_or_default());
    matches!(rule.code, "AR306" | "EX403")
        && analysis.observed().any(|inventory| match glob.literal().filter(|path| path.contains('/')) {
            Some(path) => inventory.slot(&root.join(path)).is_some_and(is_unsaid),
            None => inventory.slots().iter().filter(is_meant).any(is_unsaid),
        })
}

/// The leaks in these files that another client has, or that the configured model has.
fn other_leaks(analysis: &Analysis, globs: &GlobList) -> Vec<Finding> {
    let config = &analysis.config;
    let views =
        config.clients.iter().flat_map(|client| [config.model, config.usual.0].map(|model| View::new(model, client)));
    let views: BTreeSet<View> = views.filter(|view| !Over::Session.covers(*view, analysis)).collect();
    let mut cx = Context::new(analysis, &area_term::RULE);
    for inventory in views.into_iter().map(|view| analysis.inventory(view)) {
        for slot in slots_near(inventory, globs) {
            area_term::leaks(&mut cx, inventory, &slot.entry.path, &slot.unit);
        }
    }
    cx.found
}

/// The paths in these files that name nothing. Only part of the history is read, so its silence proves nothing.
fn missing_paths(analysis: &Analysis, globs: &GlobList) -> Vec<Finding> {
    let mut cx = Context::new(analysis, &path_dead::RULE);
    for inventory in analysis.observed() {
        slots_near(inventory, globs).for_each(|slot| path_dead::report_all_missing(&mut cx, inventory, slot));
    }
    cx.found
}

fn slots_near<'a>(inventory: &'a Inventory, globs: &'a GlobList) -> impl Iterator<Item = &'a Slot> {
    let is_meant = move |file: &File| globs.near(file.path.as_str()).next().is_some();
    inventory.slots().iter().filter(move |it| it.unit.artifacts().iter().flat_map(Artifact::files).any(is_meant))
}
