//! The glob dialect of `[lint]`, `exclude` and acceptances.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};
use rustc_hash::FxHashMap;

/// A pattern without a slash matches at any depth, and every pattern covers all below what it names.
#[derive(Clone, Debug)]
pub(crate) struct PathGlob {
    written: String,
    matcher: Matcher,
}

#[derive(Clone, Debug)]
enum Matcher {
    /// Most patterns are plain paths, and thousands of acceptances should not cost thousands of automata.
    Literal { path: String, anchored: bool },
    /// Compiled on first use, since most are never tried.
    Wild([Glob; 2], OnceLock<GlobSet>),
}

impl PathGlob {
    /// `None` if the pattern is malformed.
    pub(crate) fn new(written: &str) -> Option<PathGlob> {
        let pattern = written.trim();
        let pattern = pattern.strip_prefix("./").unwrap_or(pattern);
        let pattern = pattern.strip_prefix('/').unwrap_or(pattern);
        let anchored = pattern.contains('/');
        let matcher = if pattern.contains(['*', '?', '[', '{', '}']) {
            let stem = format!("{}{}", if anchored { "" } else { "**/" }, pattern.trim_end_matches('/'));
            let build = |glob: &str| {
                GlobBuilder::new(glob)
                    .literal_separator(true)
                    .backslash_escape(false)
                    .empty_alternates(true)
                    .build()
                    .ok()
            };
            Matcher::Wild([build(&format!("{stem}/**"))?, build(&stem)?], OnceLock::new())
        } else {
            Matcher::Literal { path: pattern.trim_end_matches('/').to_owned(), anchored }
        };
        Some(PathGlob { written: written.to_owned(), matcher })
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.written
    }

    /// The path, if it has no wildcard.
    pub(crate) fn literal(&self) -> Option<&str> {
        if let Matcher::Literal { path, .. } = &self.matcher { Some(path) } else { None }
    }

    /// The names that every matching path has.
    fn plain_names(&self) -> impl Iterator<Item = &str> {
        // A choice or a class may hold slashes of its own.
        let pattern = self.written.trim();
        let (head, tail) = match (pattern.find(['{', '[']), pattern.rfind(['}', ']'])) {
            (Some(open), Some(close)) if open < close => (&pattern[..=open], &pattern[close..]),
            _ => (pattern, ""),
        };
        head.split('/')
            .chain(tail.split('/'))
            .filter(|name| !matches!(*name, "" | ".") && !name.contains(['*', '?', '[', ']', '{', '}']))
    }

    pub(crate) fn matches(&self, candidate: &str) -> bool {
        match &self.matcher {
            Matcher::Wild(globs, set) => {
                set.get_or_init(|| GlobSet::new(globs).unwrap_or_default()).is_match(candidate)
            }
            Matcher::Literal { path, anchored: false } => candidate.split('/').any(|segment| segment == path),
            Matcher::Literal { path, anchored: true } => {
                candidate.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            }
        }
    }
}

impl PartialEq for PathGlob {
    fn eq(&self, other: &PathGlob) -> bool {
        self.written == other.written
    }
}

/// Finds the few globs of a long list that may match a path.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GlobIndex {
    /// Places in the list, under the rarest name that each needs. Those that need none are under the empty one.
    by_name: BTreeMap<String, Vec<usize>>,
}

impl GlobIndex {
    pub(crate) fn new<'a>(globs: impl Iterator<Item = &'a PathGlob> + Clone) -> GlobIndex {
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        globs.clone().flat_map(PathGlob::plain_names).for_each(|name| *counts.entry(name).or_default() += 1);
        let mut index = GlobIndex::default();
        for (place, glob) in globs.enumerate() {
            let rarest = glob.plain_names().min_by_key(|name| counts[name]).unwrap_or_default();
            index.by_name.entry(rarest.to_owned()).or_default().push(place);
        }
        index
    }

    /// In groups, which lets a caller count them without going through them.
    pub(crate) fn near<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a [usize]> {
        path.split('/').chain([""]).filter_map(|name| self.by_name.get(name).map(Vec::as_slice))
    }
}

/// Globs, any of which may cover a path.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GlobList {
    globs: Vec<PathGlob>,
    index: GlobIndex,
}

impl GlobList {
    pub(crate) fn new(globs: Vec<PathGlob>) -> GlobList {
        GlobList { index: GlobIndex::new(globs.iter()), globs }
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        self.near(path).any(|glob| glob.matches(path))
    }

    pub(crate) fn near<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a PathGlob> {
        self.index.near(path).flatten().map(|place| &self.globs[*place])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::escape;

    #[test]
    fn patterns_follow_the_documented_dialect() {
        let rows = [
            ("CLAUDE.md", "sub/CLAUDE.md", true),
            ("/CLAUDE.md", "sub/CLAUDE.md", true),
            ("./docs/", "docs/a/b.md", true),
            ("docs/", "x/docs/b.md", false),
            ("docs/*.md", "docs/a/b.md", false),
            ("docs/**/b.md", "docs/b.md", true),
            ("{a,{b,c}}/x", "c/x/y", true),
            ("a/{b/c/d,e}/f", "a/e/f", true),
            ("[!x].md", "x.md", false),
            ("docs/a", "docs/ab", false),
        ];
        for (pattern, path, expected) in rows {
            let list = GlobList::new(vec![PathGlob::new(pattern).unwrap()]);
            assert_eq!(list.near(path).any(|glob| glob.matches(path)), expected, "{pattern} on {path}");
        }
        assert!(["{a", "a}", "[a"].iter().all(|pattern| PathGlob::new(pattern).is_none()));
    }

    #[test]
    fn an_escaped_path_matches_only_itself() {
        let glob = PathGlob::new(&escape::glob("app/[id]/{a,b}*.md")).unwrap();
        assert!(glob.matches("app/[id]/{a,b}*.md"));
        assert!(!glob.matches("app/i/a.md"));
    }
}
