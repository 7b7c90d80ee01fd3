//! The `[lint]` table. Rules are held by code, whichever way they were written.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use strum::{Display, EnumString};

use super::accepts::{Accept, Accepts};
use super::layers::Layers;
use super::shape::{LEVELS, PROFILES, THRESHOLDS};
use super::values::must_be;
use super::{OWN_FILE, Overrides, Placed, Problem};
use crate::files::Place;
use crate::syntax::glob::GlobList;
use crate::syntax::{Field, Node};
use crate::text::escape::quoted;
use crate::text::{Span, is_kebab, series};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Severity {
    Info,
    Warning,
    Error,
}

/// ai-rulez's, of which ours are a part.
const ANALYZERS: [&str; 19] = [
    "exposure",
    "security",
    "references",
    "hooks",
    "mcp",
    "duplicates",
    "descriptions",
    "budgets",
    "metadata",
    "plugin",
    "config",
    "roles",
    "lock",
    "delivery",
    "evals",
    "okf",
    "llmstxt",
    "traps",
    "convert",
];

/// The rules that we implement.
pub(crate) type RuleNames = [RuleName];

pub(crate) struct RuleName {
    pub(crate) code: &'static str,
    pub(crate) name: &'static str,
}

pub(crate) struct Lint {
    /// `None`: no finding fails a run.
    pub(crate) fail_on: Option<Severity>,
    pub(crate) profile: Option<String>,
    /// Empty: all.
    pub(crate) analyzers: Vec<String>,
    pub(crate) ignore: Vec<String>,
    pub(crate) ignore_paths: GlobList,
    /// `None`: off.
    pub(crate) severities: BTreeMap<String, Option<Severity>>,
    pub(crate) ignore_rules: Vec<IgnoreRules>,
    pub(crate) accepts: Accepts,
    /// The rule names that we do not have, and that only ai-rulez could mean.
    pub(crate) foreign_rules: Vec<Placed<String>>,
    pub(crate) ratchet: BTreeMap<String, usize>,
    pub(crate) listing_budget: Option<usize>,
}

pub(crate) struct IgnoreRules {
    /// Codes, which may hold wildcards.
    pub(crate) rules: Vec<String>,
    pub(crate) paths: GlobList,
}

impl Lint {
    pub(super) fn read(layers: &Layers, overrides: &Overrides, rules: &RuleNames, errors: &mut Vec<Problem>) -> Lint {
        let absent = Node::default();
        let table = layers.merged.get("lint").unwrap_or(&absent);
        let mut reader = LintReader { layers, rules, errors, foreign: Vec::new() };
        let profile = table.get("profile").and_then(|node| reader.one_of(node, "lint.profile", &PROFILES));
        let fail_on = table.get("fail_on").and_then(|node| reader.one_of(node, "lint.fail_on", &THRESHOLDS));
        let by_profile = if profile == Some("strict") { Severity::Warning } else { Severity::Error };
        let severities = table.entries_of("severity").iter().filter_map(|entry| {
            let level = reader.one_of(&entry.node, &format!("lint.severity.{}", entry.key), &LEVELS)?;
            Some((reader.code(&entry.key, entry.key_span)?, level.parse().ok()))
        });
        let severities = severities.collect();
        let ratchet = table.entries_of("ratchet").iter().filter_map(|entry| {
            Some((reader.code(&entry.key, entry.key_span)?, reader.count(entry, "lint.ratchet", 0)?))
        });
        let ratchet = ratchet.collect();
        let budgets =
            table.entries_of("load_budgets").iter().map(|it| (&*it.key, reader.count(it, "lint.load_budgets", 1)));
        let budgets: BTreeMap<_, _> = budgets.collect();
        let mut accepts: Vec<Accept> = Vec::new();
        for node in table.items_of("accept") {
            let header = layers.place(node.span);
            let index =
                accepts.last().filter(|last| last.header.path() == header.path()).map_or(0, |last| last.index + 1);
            accepts.extend(reader.accept(node, header, index));
        }
        let configured = table.items_of("analyzers").iter().filter_map(|node| {
            analyzer(node.as_str()?)
                .map_or_else(|message| reader.refuse(node.span, message), |name| Some(name.to_owned()))
        });
        let configured: Vec<String> = configured.collect();
        Lint {
            fail_on: fail_on.map_or(Some(by_profile), |level| level.parse().ok()),
            profile: profile.map(str::to_owned),
            analyzers: if overrides.analyzers.is_empty() { configured } else { overrides.analyzers.clone() },
            ignore: reader.codes(table.items_of("ignore")),
            ignore_paths: GlobList::new(layers.globs(table.items_of("ignore_paths"), reader.errors)),
            severities,
            ignore_rules: table.items_of("ignore_rules").iter().map(|node| reader.ignore_rules(node)).collect(),
            accepts: Accepts::new(accepts),
            foreign_rules: reader.foreign,
            ratchet,
            listing_budget: budgets.get("claude-skill-listing-total").copied().flatten(),
        }
    }
}

/// The name as rules have it. One that neither we nor ai-rulez have would turn every rule off.
pub(crate) fn analyzer(written: &str) -> Result<&'static str, String> {
    ANALYZERS.into_iter().find(|name| name.eq_ignore_ascii_case(written.trim())).ok_or_else(|| {
        let near = ANALYZERS.into_iter().find(|name| strsim::damerau_levenshtein(name, written) <= 2);
        let hint = near.map_or_else(
            || format!("the analyzers are {}", series(ANALYZERS, "and")),
            |near| format!("did you mean {near}?"),
        );
        format!("unknown analyzer {written}; {hint}")
    })
}

struct LintReader<'a> {
    layers: &'a Layers,
    rules: &'a RuleNames,
    errors: &'a mut Vec<Problem>,
    foreign: Vec<Placed<String>>,
}

impl LintReader<'_> {
    fn refuse<T>(&mut self, span: Span, message: String) -> Option<T> {
        self.errors.push(Problem::new(self.layers.place(span), message));
        None
    }

    fn one_of(&mut self, node: &Node, key: &str, names: &[&'static str]) -> Option<&'static str> {
        let value = node.as_str()?;
        names.iter().copied().find(|name| *name == value).or_else(|| self.refuse(node.span, must_be(key, value, names)))
    }

    fn count(&mut self, entry: &Field, table: &str, least: usize) -> Option<usize> {
        entry.node.as_integer()?;
        let count = entry.node.as_count().filter(|count| *count >= least);
        count.or_else(|| self.refuse(entry.span(), format!("{table}.{} must be at least {least}", entry.key)))
    }

    /// ai-rulez has many rules that we lack, so anything shaped like one of its codes or names is valid.
    fn code(&mut self, written: &str, span: Span) -> Option<String> {
        let written = written.trim();
        let known = self.rules.iter().find(|rule| rule.code.eq_ignore_ascii_case(written) || rule.name == written);
        if let Some(RuleName { code, .. }) = known {
            return Some((*code).to_owned());
        }
        let upper = written.to_ascii_uppercase();
        let is_code =
            upper.len() == 5 && upper.starts_with("AR") && upper.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_name = written.contains('-') && is_kebab(written);
        let slip = self.rules.iter().find(|rule| strsim::damerau_levenshtein(rule.name, written) <= 2);
        match slip {
            Some(RuleName { name, .. }) => {
                self.refuse(span, format!("unknown rule {}; did you mean {}?", quoted(written), quoted(name)))
            }
            None if self.rules.iter().any(|rule| rule.code == upper.replace('O', "0")) => {
                self.refuse(span, format!("unknown rule {}; write a zero for the letter O", quoted(written)))
            }
            None if is_code || is_name => {
                self.foreign.push(Placed { value: written.to_owned(), place: self.layers.place(span) });
                Some(written.to_owned())
            }
            None => self.refuse(span, format!("unknown rule {}; `exposure explain` lists the rules", quoted(written))),
        }
    }

    fn codes(&mut self, items: &[Node]) -> Vec<String> {
        let read = |item: &Node| match item.as_str()? {
            pattern if pattern.contains(['*', '?']) => Some(pattern.trim().to_ascii_uppercase()),
            rule => self.code(rule, item.span),
        };
        items.iter().filter_map(read).collect()
    }

    fn ignore_rules(&mut self, node: &Node) -> IgnoreRules {
        if node.items_of("rules").is_empty() || node.items_of("paths").is_empty() {
            self.refuse::<()>(node.span, "an entry of lint.ignore_rules needs both rules and paths".into());
        }
        IgnoreRules {
            rules: self.codes(node.items_of("rules")),
            paths: GlobList::new(self.layers.globs(node.items_of("paths"), self.errors)),
        }
    }

    fn accept(&mut self, node: &Node, header: Place, index: usize) -> Option<Accept> {
        let layers = self.layers;
        let text = |key: &str| {
            let value = node.get(key).filter(|value| value.as_str().is_some_and(|text| !text.trim().is_empty()))?;
            Some(Placed { value: value.as_str()?.to_owned(), place: layers.place(value.span) })
        };
        let mut required = |key: &str| {
            let span = node.get(key).map_or(node.span, |value| value.span);
            text(key).or_else(|| self.refuse(span, format!("lint.accept[{index}] needs a {key}")))
        };
        let (rule, _, reason) = (required("rule")?, required("path")?, required("reason")?);
        let line = node.get("line").and_then(Node::as_count).filter(|line| *line > 0);
        if line.is_none() && text("match").is_none() {
            return self.refuse(node.span, format!("lint.accept[{index}] needs a match, a line or both"));
        }
        let code = self.code(&rule.value, node.get("rule")?.span)?;
        let path = layers.globs(node.get("path")?.one_or_many(), self.errors).pop()?;
        // The key is ours, so in ai-rulez's file it means nothing.
        let count = node.entry("count").filter(|_| header.path().name() == OWN_FILE).and_then(|entry| {
            let value = self.count(entry, &format!("lint.accept[{index}]"), 1)?;
            Some(Placed { value, place: layers.place(entry.node.span) })
        });
        let matches = text("match");
        Some(Accept { header, index, code, written_rule: rule.value, path, matches, line, count, reason })
    }
}
