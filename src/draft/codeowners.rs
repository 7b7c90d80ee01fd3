//! Who owns each folder, by the rules of GitHub or GitLab.

use std::collections::{BTreeMap, BTreeSet};

use super::patterns::Patterns;
use super::sources::Sources;
use crate::files::{EntryKind, File, Files};
use crate::text::RelPath;

/// Each host reads only the first of its places that exists, and this order agrees with both.
const PLACES: [&str; 4] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];
/// A folder's owner is that of a file in it that no rule singles out.
const ANY_FILE: &str = "\0\0\0\0";

pub(super) struct Codeowners {
    pub(super) place: &'static str,
    /// Where its patterns start.
    base: RelPath,
    host: Host,
    rules: Vec<Rule>,
}

pub(super) struct Rule {
    pub(super) line: usize,
    pub(super) owners: Vec<String>,
    pattern: String,
    is_exclusion: bool,
    /// In lower case, since sections of one name are one.
    section: String,
    is_optional: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Host {
    GitHub,
    GitLab,
}

#[derive(Default)]
struct Section {
    name: String,
    is_optional: bool,
    /// For the rules that name none.
    owners: Vec<String>,
}

impl Codeowners {
    /// The repository's file, or else one at the project root.
    pub(super) fn find(sources: &mut Sources, root: &RelPath) -> Option<Codeowners> {
        let bases = [RelPath::default(), root.clone()];
        let mut places = bases.iter().flat_map(|base| PLACES.map(|place| (base, place)));
        let (base, place) = places.find(|(base, place)| sources.exists(&base.join(place)))?;
        let file = sources.open(&base.join(place))?;
        let host = Host::of(place, file.text());
        Some(Codeowners { place, base: base.clone(), host, rules: parse(&file, host, sources) })
    }

    /// Each folder of the walk, with the rule that gives it owners. One that covers the whole project sets no part of
    /// it apart, and so counts as none.
    pub(super) fn folders<'a>(&'a self, files: &'a Files) -> Vec<(&'a RelPath, Option<&'a Rule>)> {
        let patterns = self.patterns();
        let mut folders = Vec::new();
        let mut of_root = None;
        patterns.walk(files, &self.base, |path, listing, state| {
            let has_files = listing.entries().any(|(_, kind)| kind != EntryKind::Folder);
            let state = patterns.enter(state, ANY_FILE);
            let rule = decide(patterns.values(&state).copied().filter(|rule| has_files || !rule.is_shallow()));
            let of_root = *of_root.get_or_insert(rule.map(|rule| rule.line));
            folders.push((path, rule.filter(|rule| !rule.is_catch_all() && Some(rule.line) != of_root)));
        });
        folders
    }

    fn patterns(&self) -> Patterns<&Rule> {
        let mut patterns = Patterns::new();
        let mut seen = BTreeSet::new();
        // Of repeated rules only the last can win.
        for rule in
            self.rules.iter().rev().filter(|rule| seen.insert((&rule.section, &rule.pattern, rule.is_exclusion)))
        {
            patterns.add(&rule.glob(self.host), rule);
        }
        patterns
    }
}

impl Rule {
    /// Fits the files that the rule owns by their folder.
    fn glob(&self, host: Host) -> String {
        let (is_anchored, pattern) = match host {
            Host::GitHub => (self.pattern.trim_end_matches('/').contains('/'), plain_brackets(&self.pattern)),
            Host::GitLab => (self.pattern.starts_with('/'), self.pattern.clone()),
        };
        let above = if is_anchored { "" } else { "**/" };
        let below = if self.is_shallow() || self.pattern == "*" { "" } else { "/**/*" };
        format!("{above}{pattern}{below}")
    }

    /// `docs/*` owns only the files that lie directly in `docs`.
    fn is_shallow(&self) -> bool {
        self.pattern.strip_suffix("/*").is_some_and(|folder| !folder.ends_with("**"))
    }

    fn is_catch_all(&self) -> bool {
        self.depth() == 0
    }

    fn depth(&self) -> usize {
        self.pattern.split('/').filter(|name| !name.trim_matches('*').is_empty()).count()
    }
}

impl Host {
    /// Both hosts read the top and `docs`, so there GitLab shows only by its own syntax.
    fn of(place: &str, text: &str) -> Host {
        let is_exclusion = |line: &str| line.starts_with('!') && !place.starts_with(".github");
        if place.starts_with(".gitlab") || lines(text).any(|(_, line)| is_exclusion(line) || section(line).is_some()) {
            Host::GitLab
        } else {
            Host::GitHub
        }
    }
}

/// In each section the last rule wins, unless an exclusion fits. GitLab then asks every section's owners, but a folder
/// has one area: that of the narrowest rule, from a required section if there is one.
fn decide<'a>(fitting: impl Iterator<Item = &'a Rule>) -> Option<&'a Rule> {
    let mut by_section: BTreeMap<&str, &Rule> = BTreeMap::new();
    for rule in fitting {
        let winner = by_section.entry(&rule.section).or_insert(rule);
        if (rule.is_exclusion, rule.line) > (winner.is_exclusion, winner.line) {
            *winner = rule;
        }
    }
    let owning = by_section.into_values().filter(|rule| !rule.is_exclusion && !rule.owners.is_empty());
    owning.max_by_key(|rule| (!rule.is_catch_all(), !rule.is_optional, rule.depth(), rule.line))
}

fn parse(file: &File, host: Host, sources: &mut Sources) -> Vec<Rule> {
    let mut rules = Vec::new();
    let mut current = Section::default();
    for (line, text) in lines(file.text()) {
        if let Some(next) = section(text) {
            current = next;
            continue;
        }
        let (pattern, rest) = split_pattern(text);
        let owners = owners(rest);
        if host == Host::GitHub && pattern.starts_with('!') {
            sources.warn_of_line(file, line, "GitHub has no `!` patterns");
        } else if host == Host::GitHub && owners.is_empty() && words(rest).next().is_some() {
            sources.warn_of_line(file, line, "an owner must be a @name or an email address");
        } else {
            rules.push(Rule {
                line,
                owners: if owners.is_empty() { current.owners.clone() } else { owners },
                pattern: pattern.strip_prefix('!').unwrap_or(pattern).to_owned(),
                is_exclusion: pattern.starts_with('!'),
                section: current.name.clone(),
                is_optional: current.is_optional,
            });
        }
    }
    rules
}

/// Those that say something, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
    (1..).zip(lines).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// A header such as `^[Name][2] @owner`. A pattern such as `[id]/` is none.
fn section(line: &str) -> Option<Section> {
    let (name, mut rest) = line.strip_prefix('^').unwrap_or(line).strip_prefix('[')?.split_once(']')?;
    if rest.starts_with('[') {
        rest = rest.split_once(']')?.1;
    }
    let is_header = rest.chars().next().is_none_or(char::is_whitespace);
    is_header.then(|| Section { name: name.to_lowercase(), is_optional: line.starts_with('^'), owners: owners(rest) })
}

/// At the first blank that no backslash escapes.
fn split_pattern(line: &str) -> (&str, &str) {
    let mut blanks = line.match_indices([' ', '\t']).map(|(index, _)| index);
    line.split_at(blanks.find(|index| !line[..*index].ends_with('\\')).unwrap_or(line.len()))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().take_while(|word| !word.starts_with('#'))
}

fn owners(text: &str) -> Vec<String> {
    words(text).filter(|word| word.contains('@')).map(str::to_owned).collect()
}

/// GitHub has no character classes.
fn plain_brackets(pattern: &str) -> String {
    pattern.replace("\\[", "[").replace('[', "\\[")
}
