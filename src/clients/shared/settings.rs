//! Settings files in Claude Code's format, merged. Their readers differ in which files apply and what voids one.

use super::texts::is_blank;
use crate::files::{File, Files, Place, Reader};
use crate::load::Overview;
use crate::syntax::requirement::{self, Requirement};
use crate::syntax::{Field, Node, SyntaxError};
use crate::text::RelPath;

pub(crate) const SHARED: &str = ".claude/settings.json";
pub(crate) const LOCAL: &str = ".claude/settings.local.json";
pub(crate) const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
pub(crate) const EXCLUDES: &str = "claudeMdExcludes";

pub(crate) const MANUAL_BY_SETTING: &str = "skillOverrides leaves it to the user";
pub(crate) const EXCLUDED: &str = "claudeMdExcludes covers it";

/// The valid files, weakest first.
pub(crate) struct Settings(Vec<(File, Node)>);

impl Settings {
    pub(crate) fn read(paths: &[RelPath], requirements: &[Requirement], reader: &mut Reader<'_>) -> Settings {
        let files = paths.iter().filter_map(|path| reader.open(path));
        Settings(files.filter_map(|file| parse(&file, requirements).ok().map(|root| (file, root))).collect())
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.0.iter().rev().find_map(|(_, root)| root.get(key))
    }

    pub(crate) fn get_bool(&self, key: &str) -> Option<bool> {
        self.get(key)?.as_bool()
    }

    /// In lower case; empty for the client's default. `of_agent` is that of the agent that is the session.
    pub(crate) fn model(&self, of_agent: Option<&str>) -> String {
        let chosen = self.variable("ANTHROPIC_MODEL").or_else(|| self.get("model")?.scalar_text());
        let model = of_agent.map(str::to_owned).or(chosen).unwrap_or_default().to_lowercase();
        let (alias, window) = model.split_at(model.find('[').unwrap_or(model.len()));
        match self.variable(&format!("ANTHROPIC_DEFAULT_{}_MODEL", alias.to_uppercase())) {
            Some(meant) => meant.to_lowercase() + window,
            None => model,
        }
    }

    /// A value under `env`.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        self.in_map("env", name)?.0.scalar_text()
    }

    /// Where a variable under `env` is switched on.
    pub(crate) fn switch(&self, name: &str) -> Option<Place> {
        self.in_map("env", name).filter(|(node, _)| node.as_loose_bool() == Some(true)).map(|(_, place)| place)
    }

    pub(crate) fn files(&self) -> impl DoubleEndedIterator<Item = (&File, &Node)> {
        self.0.iter().map(|(file, root)| (file, root))
    }

    /// A top-level string from the strongest file that has it.
    pub(crate) fn text(&self, key: &str) -> Option<(&str, Place)> {
        self.files().rev().find_map(|(file, root)| Some((root.get_str(key)?, file.at(root.get(key)?.span))))
    }

    /// One key of a map, from the strongest file that has it.
    pub(crate) fn in_map(&self, map: &str, key: &str) -> Option<(&Node, Place)> {
        self.0.iter().rev().find_map(|(file, root)| root.get(map)?.entry(key).map(|it| (&it.node, file.at(it.span()))))
    }

    /// The entries of a map in all files.
    pub(crate) fn entries(&self, map: &str) -> impl Iterator<Item = (&File, &Field)> {
        self.0.iter().flat_map(move |(file, root)| root.entries_of(map).iter().map(move |entry| (file, entry)))
    }

    /// The strings of a list in all files.
    pub(crate) fn strings(&self, list: &str) -> impl Iterator<Item = (&str, Place)> {
        self.0.iter().flat_map(move |(file, root)| {
            root.items_of(list).iter().filter_map(move |item| Some((item.as_str()?, file.at(item.span))))
        })
    }

    /// The `enabledPlugins` keys that end up on, each where it is first turned on.
    pub(crate) fn enabled_plugins(&self) -> Vec<(&File, &Field)> {
        let is_on = |node: &Node| node.as_bool().unwrap_or(!node.is_null());
        let mut seen = std::collections::BTreeSet::new();
        let turned_on =
            self.entries("enabledPlugins").filter(|(_, entry)| is_on(&entry.node) && seen.insert(&entry.key));
        turned_on
            .filter(|(_, it)| self.in_map("enabledPlugins", &it.key).is_some_and(|(last, _)| is_on(last)))
            .collect()
    }

    /// The `skillOverrides` value for a name.
    pub(crate) fn skill_override(&self, name: &str) -> Option<(&str, Place)> {
        self.in_map("skillOverrides", name).and_then(|(node, place)| Some((node.as_str()?, place)))
    }

    /// The rules of `permissions.deny` in all files.
    pub(crate) fn denials(&self) -> impl Iterator<Item = (&str, Place)> {
        self.files().flat_map(|(file, root)| {
            let rules = root.get("permissions").map_or(&[][..], |it| it.items_of("deny"));
            rules.iter().filter_map(|rule| Some((rule.as_str()?, file.at(rule.span))))
        })
    }

    /// The `claudeMdExcludes` pattern that covers a file. `literal` lists the characters without a meaning in it.
    pub(crate) fn exclusion(&self, files: &Files, path: &RelPath, literal: &str) -> Option<Place> {
        let mut patterns = self.strings(EXCLUDES).peekable();
        patterns.peek()?;
        let absolute = files.absolute(path);
        let escaped = |pattern: &str| -> String {
            pattern.chars().flat_map(|char| literal.contains(char).then_some('\\').into_iter().chain([char])).collect()
        };
        let covers = |glob: String| fast_glob::validate(&glob).is_ok() && fast_glob::glob_match(&glob, &absolute);
        patterns.find(|(pattern, _)| covers(escaped(pattern))).map(|(_, place)| place)
    }

    pub(crate) fn overview(&self) -> Overview {
        let overrides = self.entries("skillOverrides");
        let mut enabled_keys: Vec<String> = self.enabled_plugins().iter().map(|(_, it)| it.key.to_string()).collect();
        enabled_keys.sort();
        Overview {
            skill_overrides: overrides
                .filter_map(|(_, it)| Some((it.key.to_string(), it.node.as_str()?.into())))
                .collect(),
            excludes: self.strings(EXCLUDES).map(|(pattern, _)| pattern.to_owned()).collect(),
            enabled_keys,
            ..Overview::default()
        }
    }
}

pub(crate) fn parse(file: &File, requirements: &[Requirement]) -> Result<Node, SyntaxError> {
    let root = if is_blank(file) { Node::empty_map() } else { file.doc.json()? };
    if !root.is_map() {
        return Err(SyntaxError::new("it is not a JSON object", root.span));
    }
    requirement::check(&root, requirements)?;
    Ok(root)
}
