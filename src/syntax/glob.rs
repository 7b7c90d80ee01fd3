//! The glob dialect of `[lint]`, `exclude` and acceptances.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// A pattern without a slash matches at any depth, and every pattern covers all below what it names.
#[derive(Clone, Debug)]
pub(crate) struct PathGlob {
    written: String,
    matcher: Matcher,
}

#[derive(Clone, Debug)]
enum Matcher {
    /// Most patterns are plain paths, and thousands of acceptances should not cost thousands of automata.
    Literal {
        path: String,
        anchored: bool,
    },
    Wild(GlobSet),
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
            let mut set = GlobSetBuilder::new();
            for glob in [format!("{stem}/**"), stem] {
                let mut builder = GlobBuilder::new(&glob);
                set.add(builder.literal_separator(true).backslash_escape(false).empty_alternates(true).build().ok()?);
            }
            Matcher::Wild(set.build().ok()?)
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

    pub(crate) fn matches(&self, candidate: &str) -> bool {
        match &self.matcher {
            Matcher::Wild(set) => set.is_match(candidate),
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
            ("[!x].md", "x.md", false),
            ("docs/a", "docs/ab", false),
        ];
        for (pattern, path, expected) in rows {
            assert_eq!(PathGlob::new(pattern).unwrap().matches(path), expected, "{pattern} on {path}");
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
