//! `exposure hook`: tells an agent which findings one of its own tool calls caused.
//!
//! The agent runs it before and after the call. The first run notes the findings, and the second reports the others.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::args::Options;
use crate::clients;
use crate::config::layout::{Fallback, Layout, is_in_project};
use crate::files::Store;
use crate::project::{Project, Reported, analyse};
use crate::text::{escape, slashed, take_chars};

const BEFORE: &str = "PreToolUse";
const EXTENSION: &str = "findings";
/// Each line costs the agent tokens, and a switch of branch can bring hundreds.
const MOST_FINDINGS: usize = 10;
const LONGEST_MESSAGE: usize = 500;
const NOTE_LIFE: Duration = Duration::from_hours(24);

#[derive(Deserialize)]
struct Event {
    hook_event_name: String,
    tool_use_id: String,
    cwd: PathBuf,
    #[serde(default)]
    tool_input: Value,
}

/// A project before a call.
#[derive(Serialize, Deserialize)]
struct Note {
    /// A command may end in another folder than it began in.
    root: PathBuf,
    /// An unusable configuration hides all other findings.
    was_checked: bool,
    /// The paths that have a finding, by its rule and subject.
    known: BTreeMap<String, Vec<String>>,
}

pub(super) fn run(options: &Options, state: &Path) -> anyhow::Result<()> {
    let event: Event = serde_json::from_reader(io::stdin().lock()).context("standard input is no event of a hook")?;
    let file = state.join(hex::encode(Sha256::digest(&event.tool_use_id))).with_extension(EXTENSION);
    if event.hook_event_name == BEFORE {
        drop_old_notes(state);
        before(options, &event, &file)
    } else {
        after(options, &event, &file)
    }
}

fn before(options: &Options, event: &Event, file: &Path) -> anyhow::Result<()> {
    let Some(folder) = project_folder(event) else { return Ok(()) };
    let project = open(options, &folder)?;
    let layout = &project.analysis.layout;
    let mut note = Note {
        root: layout.root.to_native(&layout.top),
        was_checked: project.analysis.config.errors.is_empty(),
        known: BTreeMap::new(),
    };
    for reported in project.findings().into_iter().filter(|it| it.is_open()) {
        note.known.entry(key(reported)).or_default().push(reported.finding.path().to_string());
    }
    let text = serde_json::to_string(&note)?;
    let written = file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(file, text));
    written.with_context(|| format!("cannot write {}", file.display()))
}

fn after(options: &Options, event: &Event, file: &Path) -> anyhow::Result<()> {
    // There is none outside a project.
    let Ok(text) = fs::read_to_string(file) else { return Ok(()) };
    _ = fs::remove_file(file);
    let note: Note = serde_json::from_str(&text).with_context(|| format!("cannot read {}", file.display()))?;
    if !note.root.is_dir() {
        return Ok(());
    }
    let project = open(options, &note.root)?;
    if !note.was_checked && project.analysis.config.errors.is_empty() {
        return Ok(());
    }
    let news = news(project, note.known);
    if news.is_empty() {
        return Ok(());
    }
    let context = describe(project, &news, &event.cwd);
    let answer = json!({ "hookEventName": event.hook_event_name, "additionalContext": context });
    options.print_json(&json!({ "hookSpecificOutput": answer }))
}

/// Where the call works, unless that is no project: a scan of the home folder would hold up every call.
fn project_folder(event: &Event) -> Option<PathBuf> {
    let edited = event.cwd.join(event.tool_input["file_path"].as_str().unwrap_or_default());
    let folder = edited.ancestors().find(|path| path.is_dir())?;
    if is_in_project(folder) {
        return Some(folder.to_owned());
    }
    let mut signs = clients::ALL.iter().flat_map(|client| client.folders.iter().chain([&client.instructions]));
    let has_instructions = signs.any(|name| event.cwd.join(name).exists());
    let is_home = std::env::home_dir().is_some_and(|home| home == event.cwd);
    (has_instructions && !is_home && folder.starts_with(&event.cwd)).then(|| event.cwd.clone())
}

/// Unlike other commands it takes a broken configuration, whose error is then the finding.
fn open(options: &Options, folder: &Path) -> anyhow::Result<&'static Project> {
    let analysis = analyse(Layout::around(folder, Fallback::RepositoryTop), options.overrides()?, Store::Disk);
    Ok(Box::leak(Box::new(Project::new(analysis))))
}

fn key(reported: &Reported) -> String {
    format!("{} {}", reported.finding.rule.code, reported.finding.subject)
}

/// The open findings that are not known, the most severe first.
fn news(project: &Project, mut known: BTreeMap<String, Vec<String>>) -> Vec<&Reported> {
    let mut news = project.findings();
    news.retain(|reported| reported.is_open());
    news.retain(|reported| {
        let Some(paths) = known.get_mut(&key(reported)) else { return true };
        let index = paths.iter().position(|path| path == reported.finding.path().as_str());
        index.map(|index| paths.swap_remove(index)).is_none()
    });
    // One that has gone from a file and come to another moved with its text.
    news.retain(|reported| known.get_mut(&key(reported)).and_then(Vec::pop).is_none());
    news.sort_by_key(|reported| Reverse(reported.severity));
    news
}

fn describe(project: &Project, news: &[&Reported], cwd: &Path) -> String {
    let cwd = dunce::canonicalize(cwd).unwrap_or_default();
    let mut lines = vec!["exposure: this change caused".to_owned()];
    for Reported { finding, severity, .. } in news.iter().take(MOST_FINDINGS) {
        let path = finding.path().to_native(&project.analysis.layout.top);
        let path = slashed(path.strip_prefix(&cwd).unwrap_or(&path));
        let (line, message) = (finding.place.line(), take_chars(&finding.message, LONGEST_MESSAGE));
        lines.push(escape::line(&format!("{path}:{line}: {severity} {}: {message}", finding.rule.code)).into());
    }
    if news.len() > MOST_FINDINGS {
        lines.push(format!("and {} more; `exposure validate` lists all", news.len() - MOST_FINDINGS));
    }
    lines.join("\n")
}

/// A call that the user refuses leaves its note behind.
fn drop_old_notes(state: &Path) {
    let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
    for path in fs::read_dir(state).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.extension().is_some_and(|it| it == EXTENSION) && age(&path).is_some_and(|age| age > NOTE_LIFE) {
            _ = fs::remove_file(path);
        }
    }
}
