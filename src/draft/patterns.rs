//! Many globs, matched at once on the way down a tree.
//!
//! They share one trie, so the work for a folder depends on the globs that can still fit it, and not on their number.

use std::str::Chars;

use rustc_hash::FxHashMap;

use crate::files::{Files, Folder};
use crate::text::RelPath;

/// Knows `*`, `?`, `**`, `[a-z]` and `\`. Each glob starts at the same folder, and stands for a value.
pub(super) struct Patterns<T> {
    nodes: Vec<Node<T>>,
    edges: FxHashMap<(usize, Step), usize>,
}

/// The nodes that a path has reached.
pub(super) struct State(Vec<usize>);

struct Node<T> {
    reached_by: Step,
    /// Each as written, with the node that it leads to.
    classes: Vec<(String, usize)>,
    /// Those of the globs that end here.
    values: Vec<T>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Char(char),
    AnyChar,
    AnyChars,
    EndOfName,
    AnyFolders,
}

impl<T> Patterns<T> {
    pub(super) fn new() -> Patterns<T> {
        let mut patterns = Patterns { nodes: Vec::new(), edges: FxHashMap::default() };
        patterns.add_node(Step::EndOfName);
        patterns
    }

    pub(super) fn add(&mut self, glob: &str, value: T) {
        let mut node = 0;
        for name in glob.split('/').filter(|name| !matches!(*name, "" | ".")) {
            node = if name == "**" { self.add_step(node, Step::AnyFolders) } else { self.add_name(node, name) };
        }
        self.nodes[node].values.push(value);
    }

    /// The values of the globs that fit the path.
    pub(super) fn values<'a>(&'a self, state: &'a State) -> impl Iterator<Item = &'a T> {
        state.0.iter().flat_map(|node| &self.nodes[*node].values)
    }

    pub(super) fn at(&self, path: &str) -> State {
        let start = State(self.with_empty(vec![0], Step::AnyFolders));
        path.split('/').filter(|name| !name.is_empty()).fold(start, |state, name| self.enter(&state, name))
    }

    pub(super) fn enter(&self, state: &State, name: &str) -> State {
        let mut nodes = self.with_empty(state.0.clone(), Step::AnyChars);
        for char in name.chars() {
            let next = nodes.iter().flat_map(|node| self.after(*node, char));
            nodes = self.with_empty(next.collect(), Step::AnyChars);
        }
        let ended = nodes.iter().filter_map(|node| self.follow(*node, Step::EndOfName));
        let staying = state.0.iter().copied().filter(|node| self.nodes[*node].reached_by == Step::AnyFolders);
        State(self.with_empty(ended.chain(staying).collect(), Step::AnyFolders))
    }

    /// Visits the folders of the walk in its order. The globs start at `base`, which holds them all.
    pub(super) fn walk<'a>(
        &self,
        files: &'a Files,
        base: &RelPath,
        mut visit: impl FnMut(&'a RelPath, &'a Folder, &State),
    ) {
        let mut above: Vec<(&RelPath, State)> = Vec::new();
        for (path, listing) in files.walk() {
            while above.pop_if(|(folder, _)| !path.is_within(folder)).is_some() {}
            let state = match above.last() {
                Some((_, parent)) => self.enter(parent, path.name()),
                None => self.at(path.below(base).unwrap_or_default()),
            };
            visit(path, listing, &state);
            above.push((path, state));
        }
    }

    fn after(&self, node: usize, char: char) -> impl Iterator<Item = usize> {
        let staying = (self.nodes[node].reached_by == Step::AnyChars).then_some(node);
        let classes = self.nodes[node].classes.iter();
        let classes = classes.filter(move |(class, _)| is_in_class(class, char)).map(|(_, next)| *next);
        [self.follow(node, Step::Char(char)), self.follow(node, Step::AnyChar), staying]
            .into_iter()
            .flatten()
            .chain(classes)
    }

    /// Adds the nodes that `wildcard` leads to when it stands for nothing.
    fn with_empty(&self, mut nodes: Vec<usize>, wildcard: Step) -> Vec<usize> {
        for index in 0..nodes.len() {
            nodes.extend(self.follow(nodes[index], wildcard));
        }
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    fn follow(&self, node: usize, step: Step) -> Option<usize> {
        self.edges.get(&(node, step)).copied()
    }

    fn add_name(&mut self, mut node: usize, name: &str) -> usize {
        let mut chars = name.chars();
        while let Some(char) = chars.next() {
            node = match char {
                '*' => self.add_step(node, Step::AnyChars),
                '?' => self.add_step(node, Step::AnyChar),
                '\\' => self.add_step(node, Step::Char(chars.next().unwrap_or(char))),
                '[' => self.add_class(node, &mut chars),
                _ => self.add_step(node, Step::Char(char)),
            };
        }
        self.add_step(node, Step::EndOfName)
    }

    /// `chars` stands after the opening bracket.
    fn add_class(&mut self, node: usize, chars: &mut Chars) -> usize {
        let Some((class, rest)) = chars.as_str().split_once(']') else {
            return self.add_step(node, Step::Char('['));
        };
        *chars = rest.chars();
        if let Some((_, next)) = self.nodes[node].classes.iter().find(|(other, _)| other == class) {
            return *next;
        }
        let next = self.add_node(Step::AnyChar);
        self.nodes[node].classes.push((class.to_owned(), next));
        next
    }

    fn add_step(&mut self, node: usize, step: Step) -> usize {
        // Two of these in a row say no more than one.
        if matches!(step, Step::AnyChars | Step::AnyFolders) && self.nodes[node].reached_by == step {
            return node;
        }
        self.follow(node, step).unwrap_or_else(|| {
            let next = self.add_node(step);
            self.edges.insert((node, step), next);
            next
        })
    }

    fn add_node(&mut self, reached_by: Step) -> usize {
        self.nodes.push(Node { reached_by, classes: Vec::new(), values: Vec::new() });
        self.nodes.len() - 1
    }
}

/// The glob that fits only this path.
pub(super) fn literal(path: &str) -> String {
    path.replace('\\', "\\\\").replace('*', "\\*").replace('?', "\\?").replace('[', "\\[")
}

fn is_in_class(class: &str, char: char) -> bool {
    let negated = class.strip_prefix(['!', '^']);
    let listed: Vec<char> = negated.unwrap_or(class).chars().collect();
    let mut rest = &listed[..];
    loop {
        let range;
        (range, rest) = match rest {
            [first, '-', last, rest @ ..] => (*first..=*last, rest),
            [only, rest @ ..] => (*only..=*only, rest),
            [] => return negated.is_some(),
        };
        if range.contains(&char) {
            return negated.is_none();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_fit_whole_paths() {
        let rows = [
            ("./a/b/", "a/b", true),
            ("a", "a/b", false),
            ("a/*", "a", false),
            ("a/*", "a/b/c", false),
            ("a/**", "a", true),
            ("a/**/**/c", "a/x/y/c", true),
            ("**/c", "abc", false),
            ("*-a**b?", "x-a-abé", true),
            ("[a-cx]1", "b1", true),
            ("[!a-c]1", "b1", false),
            ("[a", "[a", true),
            (&literal("[a]*"), "[a]*", true),
            (&literal("[a]*"), "ab", false),
        ];
        for (glob, path, expected) in rows {
            let mut patterns = Patterns::new();
            patterns.add(glob, ());
            assert_eq!(patterns.values(&patterns.at(path)).count(), usize::from(expected), "{glob} on {path}");
        }
    }
}
