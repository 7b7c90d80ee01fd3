//! The rules, one to a file. A rule only finds: severities, ignores and acceptances apply later, in one place.

pub(crate) mod accept_unused;
pub(crate) mod area_term;
pub(crate) mod finding;

mod accept_reason_missing;
mod area_collision;
mod area_term_ambiguous;
mod artifact_dropped;
mod artifact_shadowed;
mod chain_cut;
mod config_invalid;
mod delivery_invalid;
mod description_cut;
mod description_dropped;
mod frontmatter_malformed;
mod gate_ignored;
mod gate_matches_nothing;
mod gate_unreadable;
mod gated_import;
mod import_not_for_codex;
mod import_unresolved;
mod input_over_limit;
mod link_broken;
mod link_dead;
mod load_budget_exceeded;
mod map_invalid;
mod passed;
mod path_dead;
mod rule_unreferenced;
mod served_skill_static;
mod served_skills_no_server;
mod setting_ignored;
mod shared;
mod skill_area_unknown;
mod skill_misplaced;
mod skill_over_spec;
mod start_budget;

pub(crate) use area_collision::SHOWN as SHOWN_COLLISIONS;

use self::finding::Finding;
use crate::analysis::inventory::{Inventory, Slot};
use crate::analysis::{Analysis, View};
use crate::config::Config;
use crate::config::lint::{RuleName, RuleNames};
use crate::files::{Place, Reader};
use crate::load::{Harness, Model, Severity};

pub(crate) static RULES: [&Rule; 33] = [
    &area_term::RULE,
    &area_term_ambiguous::RULE,
    &area_collision::RULE,
    &start_budget::RULE,
    &gate_unreadable::RULE,
    &map_invalid::RULE,
    &skill_area_unknown::RULE,
    &accept_unused::RULE,
    &frontmatter_malformed::RULE,
    &load_budget_exceeded::RULE,
    &served_skill_static::RULE,
    &served_skills_no_server::RULE,
    &delivery_invalid::RULE,
    &config_invalid::RULE,
    &input_over_limit::RULE,
    &skill_misplaced::RULE,
    &artifact_dropped::RULE,
    &link_broken::RULE,
    &artifact_shadowed::RULE,
    &setting_ignored::RULE,
    &gate_ignored::RULE,
    &gate_matches_nothing::RULE,
    &gated_import::RULE,
    &import_unresolved::RULE,
    &import_not_for_codex::RULE,
    &link_dead::RULE,
    &path_dead::RULE,
    &rule_unreferenced::RULE,
    &description_cut::RULE,
    &description_dropped::RULE,
    &chain_cut::RULE,
    &skill_over_spec::RULE,
    &accept_reason_missing::RULE,
];

/// What the configuration needs to know of them.
pub(crate) fn names() -> Box<RuleNames> {
    RULES.map(|&Rule { code, name, analyzer, .. }| RuleName { code, name, analyzer }).into()
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) code: &'static str,
    pub(crate) name: &'static str,
    pub(crate) analyzer: &'static str,
    pub(crate) level: Level,
    /// What it reports, in one sentence. This and the next three feed `explain`, SARIF and the reference page.
    pub(crate) summary: &'static str,
    pub(crate) why: &'static str,
    pub(crate) example: &'static str,
    pub(crate) remedy: &'static str,
    pub(crate) checks: &'static [Check],
}

/// A rule's severity where the configuration sets none.
#[derive(Debug)]
pub(crate) enum Level {
    On(Severity),
    Off,
    /// On when the configuration meets a condition, which the text names.
    When(Severity, fn(&Config) -> bool, &'static str),
}

#[derive(Debug)]
pub(crate) enum Check {
    /// Runs for each slot of some inventories, and again when the slot or something that the check read changes.
    Unit(Over, fn(&mut Context<'_>, &Inventory, &Slot)),
    /// Runs once, and again on its trigger, on a new configuration, or when something that it read changes.
    Project(Trigger, fn(&mut Context<'_>)),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Over {
    /// The model and client in use. Only these checks may read the area map.
    Session,
    /// Both clients under the model in use, and the ai-rulez sources.
    Model,
    /// A real client, whatever is in use.
    Client(Harness),
    Clients,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trigger {
    Never,
    /// Any unit changed. Such a check may read only running totals.
    Totals,
    Names,
    Verdicts,
}

impl Over {
    pub(crate) fn covers(self, view: View, analysis: &Analysis) -> bool {
        match (self, view) {
            (Over::Session, _) => view == analysis.view(),
            (Over::Model, View::Load(model, _)) => model == analysis.config.model,
            (Over::Client(wanted), View::Load(Model::Observed, harness)) => wanted == harness,
            (Over::Model, View::Sources) | (Over::Clients, View::Load(Model::Observed, _)) => true,
            _ => false,
        }
    }
}

impl Rule {
    /// By code, in any letter case, or by name.
    pub(crate) fn named(name: &str) -> Option<&'static Rule> {
        RULES.into_iter().find(|rule| rule.code.eq_ignore_ascii_case(name) || rule.name == name)
    }

    /// `None` if the rule does not run.
    pub(crate) fn severity(&self, config: &Config) -> Option<Severity> {
        let lint = &config.lint;
        if self.code == config_invalid::RULE.code {
            return Some(Severity::Error);
        }
        let is_analyzed = lint.analyzers.is_empty() || lint.analyzers.iter().any(|analyzer| analyzer == self.analyzer);
        if !is_analyzed || lint.ignore.iter().any(|pattern| self.fits(pattern)) {
            return None;
        }
        lint.severities.get(self.code).copied().unwrap_or(match self.level {
            Level::On(severity) => Some(severity),
            Level::When(severity, applies, _) if applies(config) => Some(severity),
            Level::Off | Level::When(..) => None,
        })
    }

    /// Whether a code, which may hold wildcards, names this rule.
    pub(crate) fn fits(&self, pattern: &str) -> bool {
        fast_glob::glob_match(pattern, self.code)
    }

    /// A fault of the configuration itself is mended, not accepted.
    pub(crate) fn can_be_accepted(&self) -> bool {
        self.analyzer != "config" && self.code != map_invalid::RULE.code
    }

    /// ai-rulez has the rule too, and reads acceptances for it from its own configuration.
    pub(crate) fn is_ai_rulez(&self) -> bool {
        self.code.starts_with("AR")
    }

    pub(crate) fn default_in_words(&self) -> String {
        match self.level {
            Level::On(severity) => severity.to_string(),
            Level::Off => "off".into(),
            Level::When(severity, _, condition) => format!("{severity} {condition}"),
        }
    }
}

/// What a check reads from and reports to.
pub(crate) struct Context<'a> {
    pub(crate) analysis: &'a Analysis,
    pub(crate) config: &'a Config,
    /// Whatever a check reads beyond its slot or trigger must go through this.
    pub(crate) reader: Reader<'a>,
    pub(crate) rule: &'static Rule,
    pub(crate) found: Vec<Finding>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(analysis: &'a Analysis, rule: &'static Rule) -> Context<'a> {
        Context { analysis, config: &analysis.config, reader: analysis.files.reader(), rule, found: Vec::new() }
    }

    /// `rest` follows `subject` in the message.
    fn report(&mut self, place: Place, subject: impl Into<String>, rest: impl AsRef<str>) -> &mut Finding {
        let index = self.found.len();
        self.found.push(Finding::new(self.rule, place, subject, rest.as_ref()));
        &mut self.found[index]
    }

    fn show(&self, path: &crate::text::RelPath) -> String {
        self.analysis.show(path)
    }
}
