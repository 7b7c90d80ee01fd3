//! What the settings and the main agent withhold from a session: files, listings and single agents.

use rustc_hash::FxHashMap;

use super::agent::Main;
use super::gate::GATES;
use crate::clients::shared::settings::{EXCLUDES, Settings};
use crate::files::{File, Files, Place};
use crate::syntax::gate::Matcher;
use crate::text::RelPath;

const DENY: &str = "permissions.deny";
const NO_INSTRUCTIONS: &str = "CLAUDE_CODE_DISABLE_CLAUDE_MDS";

/// A reason as a clause, and the text that decides it.
pub(super) type Bar = (&'static str, Place);

pub(super) struct Limits {
    /// The folder from which patterns count.
    start: RelPath,
    /// The `Read` rules, in order, and whether each takes a file out again.
    reads: Vec<(Matcher, bool, Place)>,
    /// What keeps every instruction file out.
    all_reads: Option<Bar>,
    /// What keeps `AGENTS.md` from standing in.
    pub(super) fallback: Option<Bar>,
    /// What takes every skill and command off the listing.
    pub(super) skills: Option<Bar>,
    all_agents: Option<Bar>,
    denied_agents: FxHashMap<String, Place>,
    /// The only agents that the main agent can start.
    only_agents: Option<(Vec<String>, Place)>,
}

impl Limits {
    pub(super) fn new(settings: &Settings, main: Option<&Main>, start: &RelPath, files: &Files) -> Limits {
        let built_in = settings.in_map("enabledPlugins", "agents-md@builtin");
        let mut limits = Limits {
            start: start.clone(),
            reads: Vec::new(),
            all_reads: settings.switch(NO_INSTRUCTIONS).map(|place| (NO_INSTRUCTIONS, place)),
            fallback: built_in.filter(|(on, _)| on.as_bool() == Some(false)).map(|(_, place)| {
                ("enabledPlugins turns off agents-md@builtin, through which AGENTS.md is read", place)
            }),
            skills: None,
            all_agents: None,
            denied_agents: FxHashMap::default(),
            only_agents: None,
        };
        for (rule, place) in settings.denials() {
            match parts(rule) {
                ("Read", None) => limits.all_reads = Some((DENY, place)),
                ("Read", Some(pattern)) => limits.deny_read(pattern, &files.absolute(start), place),
                ("Skill", None) => limits.skills = Some(("permissions.deny takes the Skill tool away", place)),
                ("Agent", None) => limits.all_agents = Some(("permissions.deny takes the Agent tool away", place)),
                ("Agent", Some(name)) => _ = limits.denied_agents.entry(name.to_owned()).or_insert(place),
                _ => {}
            }
        }
        if let Some(main) = main {
            limits.follow(main);
        }
        limits
    }

    /// The setting that keeps an instruction file, rule or import out.
    pub(super) fn on_text(&self, settings: &Settings, files: &Files, file: &File) -> Option<Bar> {
        let names = [&file.path, &file.real];
        let excluded = names.iter().find_map(|path| settings.exclusion(files, path, "!"));
        let denied = names.iter().filter_map(|path| path.below(&self.start)).find_map(|inside| {
            let (_, is_negated, place) = self.reads.iter().rfind(|(pattern, ..)| pattern.matches(inside))?;
            (!is_negated).then(|| (DENY, place.clone()))
        });
        excluded.map(|place| (EXCLUDES, place)).or(denied).or_else(|| self.all_reads.clone())
    }

    pub(super) fn on_agent(&self, name: &str) -> Option<Bar> {
        let denied = self.denied_agents.get(name).map(|place| ("permissions.deny names it", place.clone()));
        let unnamed = self.only_agents.as_ref().filter(|(names, _)| names.iter().all(|it| it != name));
        let unnamed = unnamed.map(|(_, place)| ("the main agent's tools name only other agents", place.clone()));
        denied.or_else(|| self.all_agents.clone()).or(unnamed)
    }

    /// The patterns are those of a gate, but for `./` and for `//`, which means the root of the disk.
    fn deny_read(&mut self, written: &str, absolute_start: &str, place: Place) {
        let pattern = written.trim_start_matches('!');
        let pattern = match pattern.strip_prefix('/').filter(|rest| rest.starts_with('/')) {
            Some(absolute) if absolute.starts_with("/**/") => Some(absolute),
            Some(absolute) => absolute.strip_prefix(absolute_start).filter(|rest| rest.starts_with('/')),
            None => Some(pattern.trim_start_matches("./")),
        };
        let pattern = pattern.map(|pattern| if pattern == "/**" { "**" } else { pattern });
        let matcher = pattern.and_then(|pattern| GATES.gate(vec![pattern.to_owned()])?.compile());
        self.reads.extend(matcher.map(|matcher| (matcher, written.starts_with('!'), place)));
    }

    fn follow(&mut self, main: &Main) {
        let uses = |list: &[String], tool: &str| list.iter().any(|rule| parts(rule).0 == tool);
        let lacks = |tool| uses(&main.denied, tool) || (!main.tools.is_empty() && !uses(&main.tools, tool));
        if lacks("Skill") {
            self.skills = Some(("the main agent lacks the Skill tool", main.tools_at.clone()));
        }
        if lacks("Agent") {
            self.all_agents = Some(("the main agent lacks the Agent tool", main.tools_at.clone()));
        }
        let starts: Option<Vec<&str>> =
            main.tools.iter().map(|rule| parts(rule)).filter(|(tool, _)| *tool == "Agent").map(|it| it.1).collect();
        if let Some(lists) = starts.filter(|lists| !lists.is_empty()) {
            let names = lists.iter().flat_map(|list| list.split(',')).map(|name| name.trim().to_owned());
            self.only_agents = Some((names.collect(), main.tools_at.clone()));
        }
    }
}

/// A rule's tool, by its newer name, and what narrows it.
fn parts(rule: &str) -> (&str, Option<&str>) {
    let (tool, inner) = rule.strip_suffix(')').and_then(|rule| rule.split_once('(')).unwrap_or((rule, ""));
    (if tool == "Task" { "Agent" } else { tool }, Some(inner).filter(|inner| !matches!(*inner, "" | "*")))
}
