//! What bears on a file from outside its own unit: hooks, agents that preload it, and a client that does not start.

use super::verdict::{Outcome, Verdict};
use super::words;
use crate::analysis::Analysis;
use crate::analysis::inventory::Inventory;
use crate::analysis::names::{Named, Names};
use crate::clients;
use crate::load::{Hook, Purpose};
use crate::text::{RelPath, series};

const MOST_NAMED: usize = 8;

pub(super) fn add(analysis: &Analysis, inventory: &Inventory, real: &RelPath, verdict: &mut Verdict) {
    if analysis.files.reader().is_file(real) {
        add_hooks(analysis, inventory, real, verdict);
    }
    add_preloads(analysis, inventory, real, verdict);
    if let Some(stop) = inventory.stop().filter(|_| verdict.outcome != Outcome::Never) {
        let reason = format!("{} refuses to start: {}", inventory.session.client.title, stop.why);
        let before = std::mem::replace(&mut verdict.reason, reason);
        verdict.notes.insert(0, format!("once that is mended: {}; {before}", verdict.outcome.in_words()));
        (verdict.outcome, verdict.decided_at) = (Outcome::Never, Some(stop.place.clone()));
    }
}

fn add_hooks(analysis: &Analysis, inventory: &Inventory, real: &RelPath, verdict: &mut Verdict) {
    let hooks = &inventory.overview().hooks;
    let Some(first) = hooks.first() else { return };
    let related = hooks.iter().find_map(|hook| Some((hook, relation(analysis, hook, real)?)));
    match related {
        Some((_, reason)) if verdict.tokens > 0 => verdict.notes.push(reason),
        Some((hook, reason)) => {
            (verdict.reason, verdict.decided_at) = (reason, Some(hook.command.clone()));
            if !verdict.outcome.is_start() {
                verdict.outcome = Outcome::Unknown;
            }
        }
        None if verdict.outcome >= Outcome::ByReference && clients::is_markdown(real) => {
            let holder = analysis.show(first.command.path());
            verdict.notes.push(format!("a {} hook in {holder} could print it; hooks are never run here", first.event));
        }
        None => {}
    }
}

/// How a hook may bring a file's text in.
fn relation(analysis: &Analysis, hook: &Hook, real: &RelPath) -> Option<String> {
    let mut reader = analysis.files.reader();
    let mut holds = |paths: &[RelPath]| paths.iter().any(|path| reader.resolve(path).real().as_ref() == Some(real));
    let (event, mut opening) = (hook.event, "a");
    let what = if hook.command.file.real == *real {
        opening = "its";
        "adds what it prints to the start text".to_owned()
    } else if holds(&hook.printed) {
        "prints it, if it runs".to_owned()
    } else if holds(&hook.named) {
        "names it, and what a hook prints is start text".to_owned()
    } else {
        let scripts: Vec<_> = hook.named.iter().filter_map(|path| analysis.files.reader().open(path)).collect();
        let script = scripts.iter().find(|script| script.text().contains(real.name()))?;
        format!("runs {}, which names it, and what a hook prints is start text", analysis.show(&script.path))
    };
    Some(format!("{opening} {event} hook {what}; hooks are never run here, so that is not counted"))
}

fn add_preloads(analysis: &Analysis, inventory: &Inventory, real: &RelPath, verdict: &mut Verdict) {
    let users = inventory.users();
    if users.is_empty() || !verdict.artifacts.iter().any(crate::load::Artifact::is_listed) {
        return;
    }
    let (names, client) = (Names::of(inventory), inventory.session.client);
    let (mut skills, mut agents) = (Vec::new(), Vec::new());
    for slot in users {
        let Some(agent) = slot.unit.artifacts().first() else { continue };
        for used in slot.unit.uses.iter().filter(|used| used.purpose == Purpose::Preload) {
            let Named::Works(skill) = names.find(used) else { continue };
            if agent.file().real == *real {
                let tokens = analysis.invoked_tokens(skill, client).unwrap_or_default();
                skills.push(format!("{} ({})", skill.name, words::tokens(tokens)));
            } else if skill.file().real == *real {
                agents.push(agent.name.to_string());
            }
        }
    }
    for (mut names, opening) in
        [(skills, "a run of it also starts with the whole text of"), (agents, "its whole text is preloaded by")]
    {
        let more = names.split_off(names.len().min(MOST_NAMED)).len();
        names.extend((more > 0).then(|| format!("{more} more")));
        verdict.notes.extend((!names.is_empty()).then(|| format!("{opening} {}", series(names, "and"))));
    }
}
