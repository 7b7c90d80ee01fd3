//! Patterns that hold a text back until a file that they match is read.

use std::borrow::Cow;

use crate::text::RelPath;

pub(crate) const MAX_PATTERNS: usize = 1000;
const MAX_BYTES: usize = 4 * 1024 * 1024;

#[derive(Clone, Debug)]
pub(crate) struct Gate {
    /// As they are written.
    pub(crate) patterns: Box<[String]>,
    pub(crate) syntax: &'static GateSyntax,
    /// Its folder's path from where the patterns start, if that is higher up.
    pub(crate) prefix: RelPath,
}

/// What one client makes of the patterns.
#[derive(Debug)]
pub(crate) struct GateSyntax {
    pub(crate) name: &'static str,
    pub(crate) compile: fn(&[String]) -> Option<Matcher>,
}

pub(crate) struct Matcher {
    pub(crate) patterns: Vec<Pattern>,
    /// The globs are then in lower case.
    pub(crate) ignores_case: bool,
    /// Any one pattern must fit the file itself, and a negated one fits all others. Else they work as in Git.
    pub(crate) is_plain: bool,
    prefix: RelPath,
}

pub(crate) struct Pattern {
    pub(crate) glob: String,
    pub(crate) negated: bool,
    /// It starts at the gate's folder, and not at any depth.
    pub(crate) anchored: bool,
    pub(crate) folders_only: bool,
}

impl GateSyntax {
    /// Without a pattern there is no gate.
    pub(crate) fn gate(&'static self, patterns: Vec<String>) -> Option<Gate> {
        (!patterns.is_empty()).then(|| Gate { patterns: patterns.into(), syntax: self, prefix: RelPath::default() })
    }
}

impl Gate {
    /// `None` past [`MAX_PATTERNS`]. It is not kept, as a short gate can expand to megabytes.
    pub(crate) fn compile(&self) -> Option<Matcher> {
        Some(Matcher { prefix: self.prefix.clone(), ..(self.syntax.compile)(&self.patterns)? })
    }

    /// A gate in the same place with other patterns.
    pub(crate) fn with(&self, patterns: Vec<String>) -> Option<Gate> {
        Some(Gate { prefix: self.prefix.clone(), ..self.syntax.gate(patterns)? })
    }
}

impl Matcher {
    pub(crate) fn like_git(patterns: Vec<Pattern>) -> Matcher {
        Matcher { patterns, ignores_case: true, is_plain: false, prefix: RelPath::default() }
    }

    pub(crate) fn plain(patterns: Vec<Pattern>) -> Matcher {
        Matcher { patterns, ignores_case: false, is_plain: true, prefix: RelPath::default() }
    }

    /// Whether a file that it lets in may have none of the names in its patterns.
    pub(crate) fn is_open_ended(&self) -> bool {
        !self.prefix.is_top() || self.opens_by_default()
    }

    /// Whether reading this file opens the gate. A matching folder lets in all below it.
    pub(crate) fn matches(&self, file: &str) -> bool {
        file.match_indices('/').any(|(end, _)| self.names(&file[..end], PathKind::Folder))
            || self.names(file, PathKind::File)
    }

    /// Whether the last pattern that fits this very path lets it in.
    pub(crate) fn names(&self, path: &str, kind: PathKind) -> bool {
        let path = self.folded(path);
        let fits = |pattern: &&Pattern| pattern.fits(&path, kind);
        if self.is_plain {
            return kind == PathKind::File && self.patterns.iter().any(|pattern| fits(&pattern) != pattern.negated);
        }
        self.patterns.iter().rfind(fits).is_some_and(|pattern| !pattern.negated)
    }

    /// Whether one of its patterns fits this very path, negated or not.
    pub(crate) fn fits(&self, pattern: &Pattern, path: &str, kind: PathKind) -> bool {
        !(self.is_plain && kind == PathKind::Folder) && pattern.fits(&self.folded(path), kind)
    }

    /// Whether it lets in a file that none of its patterns fits.
    pub(crate) fn opens_by_default(&self) -> bool {
        self.is_plain && self.patterns.iter().any(|pattern| pattern.negated)
    }

    /// Whether a pattern can match below this folder.
    pub(crate) fn reaches_into(&self, folder: &str) -> bool {
        let folder = self.folded(folder);
        self.patterns.iter().filter(|pattern| self.is_plain || !pattern.negated).any(|pattern| {
            let mut parts = pattern.glob.split('/');
            let mut unbounded = !pattern.anchored || pattern.negated;
            folder.split('/').all(|name| {
                let part = parts.next();
                unbounded |= part == Some("**");
                unbounded || part.is_some_and(|part| fast_glob::glob_match(part, name))
            })
        })
    }

    /// The only names that can lead to a match at this depth, whatever their letter case. `None` if any name can.
    pub(crate) fn only_names_at(&self, depth: usize) -> Option<Vec<&str>> {
        let depth = depth + self.prefix.segments().count();
        let mut names = Vec::new();
        for pattern in self.patterns.iter().filter(|pattern| self.is_plain || !pattern.negated) {
            let plain = pattern.glob.split(['*', '?', '[', '{', '\\', '!']).next().unwrap_or_default();
            let whole = if plain == pattern.glob { plain } else { plain.rsplit_once('/')?.0 };
            let name = whole.split('/').nth(depth).filter(|name| name.is_ascii())?;
            names.push(Some(name).filter(|_| pattern.anchored && !pattern.negated)?);
        }
        Some(names)
    }

    /// Whether a pattern can match at any depth.
    pub(crate) fn floats(&self) -> bool {
        self.patterns.iter().any(|it| !it.anchored || it.glob.trim_end_matches("/**").contains("**"))
    }

    fn folded<'a>(&self, path: &'a str) -> Cow<'a, str> {
        let path: Cow<'_, str> =
            if self.prefix.is_top() { path.into() } else { [self.prefix.as_str(), "/", path].concat().into() };
        let may_differ = self.ignores_case && path.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii());
        if may_differ { path.to_lowercase().into() } else { path }
    }
}

impl Pattern {
    fn fits(&self, folded: &str, kind: PathKind) -> bool {
        let path = if self.anchored { folded } else { folded.rsplit('/').next().unwrap_or_default() };
        (kind == PathKind::Folder || !self.folders_only) && fast_glob::glob_match(&self.glob, path)
    }

    /// The texts that a path which fits must hold, once it has a slash at each end. The first stands at the glob's start.
    pub(crate) fn literal_runs(&self) -> Vec<String> {
        // Nothing is sure inside a class, a choice or an escape, nor in a glob that is negated as a whole.
        let head = self.glob.find(['[', '\\', '{']).map(|at| &self.glob[..at]);
        let tail = self.glob.rfind([']', '\\', '}']).filter(|at| !self.glob[*at..].starts_with('\\'));
        let plain = match head {
            _ if self.glob.starts_with('!') => "*".to_owned(),
            Some(head) => format!("{head}*{}", tail.map_or("", |at| &self.glob[at + 1..])),
            None => self.glob.clone(),
        };
        format!("/{plain}/").split(['*', '?']).filter(|run| !run.is_empty()).map(str::to_owned).collect()
    }

    /// The texts that some name on a matching path must hold, with a slash where they touch that name's end.
    pub(crate) fn literal_parts(&self) -> Vec<String> {
        // A class or an escape may hold anything, a slash too.
        let plain = self.glob.find(['[', '\\', '{']).map_or(self.glob.clone(), |at| format!("{}*", &self.glob[..at]));
        let names = plain.split('/').map(|name| format!("/{name}/"));
        names.flat_map(|name| name.split(['*', '?']).map(str::to_owned).collect::<Vec<_>>()).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PathKind {
    File,
    Folder,
}

/// One pattern for each choice in braces. `None` past [`MAX_PATTERNS`].
pub(crate) fn expand_braces(written: &[String]) -> Option<Vec<String>> {
    let mut pending: Vec<String> = written.iter().rev().cloned().collect();
    let (mut patterns, mut bytes) = (Vec::new(), 0);
    while let Some(text) = pending.pop() {
        match first_braces(&text) {
            Some((open, close)) => {
                for choice in split_outside_braces(&text[open + 1..close]).into_iter().rev() {
                    bytes += text.len() - (close - open) + choice.len();
                    if bytes > MAX_BYTES {
                        return None;
                    }
                    pending.push([&text[..open], choice.trim(), &text[close + 1..]].concat());
                }
            }
            None => patterns.push(text),
        }
        if patterns.len() + pending.len() > MAX_PATTERNS {
            return None;
        }
    }
    Some(patterns)
}

fn first_braces(text: &str) -> Option<(usize, usize)> {
    let open = text.find('{')?;
    let mut depth = 0_usize;
    let close = text.bytes().skip(open).position(|byte| {
        depth = (depth + usize::from(byte == b'{')) - usize::from(byte == b'}');
        depth == 0
    })?;
    Some((open, open + close))
}

pub(crate) fn split_outside_braces(text: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let parts = text.split(|char| {
        depth = (depth + usize::from(char == '{')).saturating_sub(usize::from(char == '}'));
        char == ',' && depth == 0
    });
    parts.collect()
}
