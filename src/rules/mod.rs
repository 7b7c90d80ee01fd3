//! The rules, one to a file. A rule only finds: severities, ignores and acceptances apply later, in one place.

pub(crate) mod accept_unused;
pub(crate) mod area_term;
mod context;
mod faults;
pub(crate) mod finding;

mod accept_reason_missing;
mod area_collision;
mod area_term_ambiguous;
mod artifact_dropped;
mod artifact_shadowed;
mod chain_cut;
mod claim_dead;
mod config_invalid;
mod copies_drifted;
mod delivery_invalid;
mod description_cut;
mod description_dropped;
mod description_missing;
mod entry_dropped;
mod file_misplaced;
mod frontmatter_malformed;
mod gate_ignored;
mod gate_matches_nothing;
mod gate_pattern_dead;
mod gate_unreadable;
mod gated_import;
mod glob_dead;
mod hook_cut;
mod import_not_followed;
mod import_unresolved;
mod input_over_limit;
mod instructions_hidden;
mod key_lost;
mod link_broken;
mod link_dead;
mod listed_twice;
mod load_budget_exceeded;
mod map_invalid;
mod meant;
mod measurement_outdated;
mod name_ignored;
mod negation_ignored;
mod passed;
pub(crate) mod path_dead;
mod read_budget;
mod readme_loaded;
mod rule_unknown;
mod rule_unreferenced;
mod sent_twice;
mod served_skill_static;
mod served_skills_no_server;
mod setting_ignored;
mod shared;
mod skill_area_unknown;
mod skill_misplaced;
mod skill_over_spec;
mod start_budget;
mod submodule_empty;

pub(crate) use area_collision::SHOWN as SHOWN_COLLISIONS;
pub(crate) use context::{Context, Interest};

use crate::analysis::inventory::{Inventory, Slot};
use crate::analysis::{Analysis, View};
use crate::config::Config;
use crate::config::lint::{RuleName, RuleNames, Severity};
use crate::load::{FaultKind, Model};

pub(crate) static RULES: [&Rule; 52] = [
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
    &file_misplaced::RULE,
    &entry_dropped::RULE,
    &key_lost::RULE,
    &name_ignored::RULE,
    &instructions_hidden::RULE,
    &submodule_empty::RULE,
    &gate_ignored::RULE,
    &gate_matches_nothing::RULE,
    &gated_import::RULE,
    &gate_pattern_dead::RULE,
    &negation_ignored::RULE,
    &readme_loaded::RULE,
    &import_unresolved::RULE,
    &import_not_followed::RULE,
    &link_dead::RULE,
    &path_dead::RULE,
    &rule_unreferenced::RULE,
    &description_cut::RULE,
    &description_dropped::RULE,
    &chain_cut::RULE,
    &skill_over_spec::RULE,
    &sent_twice::RULE,
    &listed_twice::RULE,
    &description_missing::RULE,
    &hook_cut::RULE,
    &copies_drifted::RULE,
    &read_budget::RULE,
    &accept_reason_missing::RULE,
    &rule_unknown::RULE,
    &claim_dead::RULE,
    &glob_dead::RULE,
    &measurement_outdated::RULE,
];

/// What the configuration needs to know of them.
pub(crate) fn names() -> Box<RuleNames> {
    RULES.map(|&Rule { code, name, .. }| RuleName { code, name }).into()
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
    /// On when the configuration meets a condition, which the text names.
    When(Severity, fn(&Config) -> bool, &'static str),
}

#[derive(Debug)]
pub(crate) enum Check {
    /// Runs for each slot of some inventories, and again when the slot or something that the check read changes.
    Unit(Over, fn(&mut Context<'_>, &Inventory, &Slot)),
    /// Reports each fault of this kind that a real client's loader finds, in a unit or in the session.
    Faults(FaultKind),
    /// Runs once, and again on a new configuration or when something that it read changes.
    Project(fn(&mut Context<'_>)),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Over {
    /// The model and client in use. Only these checks may read the area map.
    Session,
    /// Every client under the model in use, and the ai-rulez sources.
    Model,
    /// The real clients, whatever the model.
    Clients,
}

impl Over {
    pub(crate) fn covers(self, view: View, analysis: &Analysis) -> bool {
        let config = &analysis.config;
        let (model, _) = view.parts();
        match self {
            Over::Session => view == analysis.session_view(),
            Over::Model => view == View::Sources || model == config.model,
            Over::Clients => model == Model::Observed,
        }
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Rule) -> bool {
        self.code == other.code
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
            Level::When(..) => None,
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
            Level::When(severity, _, condition) => format!("{severity} {condition}"),
        }
    }
}
