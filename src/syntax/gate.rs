//! A `paths:` gate as Claude Code reads it: `.gitignore` patterns with braces, blind to letter case.

use super::Node;

pub(crate) const MAX_PATTERNS: usize = 1000;
const MAX_BYTES: usize = 4 * 1024 * 1024;

/// The patterns that a `paths` value holds, before braces expand. Empty if it gates nothing.
pub(crate) fn written_patterns(value: &Node) -> Vec<String> {
    let mut patterns = Vec::new();
    collect(value, &mut patterns);
    if patterns.iter().all(|pattern| matches!(without_tail(pattern), "" | "**")) {
        patterns.clear();
    }
    patterns
}

fn collect(value: &Node, patterns: &mut Vec<String>) {
    let parts = split_outside_braces(value.as_str().unwrap_or_default()).into_iter().map(str::trim);
    patterns.extend(parts.filter(|part| !part.is_empty()).map(str::to_owned));
    value.items().iter().for_each(|item| collect(item, patterns));
}

pub(crate) struct Gate(Vec<Pattern>);

struct Pattern {
    glob: String,
    negated: bool,
    /// It holds a slash, so it starts at the gate's folder and not at any depth.
    anchored: bool,
    folders_only: bool,
}

impl Gate {
    /// `None` past [`MAX_PATTERNS`].
    pub(crate) fn new(written: &[String]) -> Option<Gate> {
        let mut pending: Vec<String> = written.iter().rev().cloned().collect();
        let (mut patterns, mut bytes) = (Vec::new(), 0);
        while let Some(text) = pending.pop() {
            match first_braces(&text) {
                Some((open, close)) => {
                    for choice in split_outside_braces(&text[open + 1..close]).into_iter().rev() {
                        bytes += text.len() - (close - open) + choice.len();
                        (bytes <= MAX_BYTES).then_some(())?;
                        pending.push([&text[..open], choice.trim(), &text[close + 1..]].concat());
                    }
                }
                None => patterns.push(Pattern::new(&text)),
            }
            (patterns.len() + pending.len() <= MAX_PATTERNS).then_some(())?;
        }
        Some(Gate(patterns))
    }

    /// Whether reading this file opens the gate. A matching folder lets in all below it.
    pub(crate) fn matches(&self, file: &str) -> bool {
        file.match_indices('/').any(|(end, _)| self.names(&file[..end], Target::Folder))
            || self.names(file, Target::File)
    }

    /// Whether the last pattern that fits this very path lets it in.
    pub(crate) fn names(&self, path: &str, target: Target) -> bool {
        let path = path.to_lowercase();
        let name = path.rsplit('/').next().unwrap_or_default();
        let fits = |pattern: &&Pattern| {
            (target == Target::Folder || !pattern.folders_only)
                && fast_glob::glob_match(&pattern.glob, if pattern.anchored { &path } else { name })
        };
        self.0.iter().rfind(fits).is_some_and(|pattern| !pattern.negated)
    }

    /// Whether a pattern can match below this folder.
    pub(crate) fn reaches_into(&self, folder: &str) -> bool {
        let folder = folder.to_lowercase();
        self.0.iter().filter(|pattern| !pattern.negated).any(|pattern| {
            let mut parts = pattern.glob.split('/');
            let mut unbounded = !pattern.anchored;
            folder.split('/').all(|name| {
                let part = parts.next();
                unbounded |= part == Some("**");
                unbounded || part.is_some_and(|part| fast_glob::glob_match(part, name))
            })
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    File,
    Folder,
}

impl Pattern {
    fn new(written: &str) -> Pattern {
        let body = without_tail(written.strip_prefix('!').unwrap_or(written));
        let glob = body.strip_suffix('/').unwrap_or(body);
        let mut pattern = glob.strip_prefix('/').unwrap_or(glob).to_lowercase().replace('{', "\\{").replace('}', "\\}");
        // A comment, and a pattern with an open bracket, match nothing.
        if pattern.starts_with(['#', '!']) || fast_glob::validate(&pattern).is_err() {
            pattern.clear();
        }
        Pattern {
            glob: pattern,
            negated: written.starts_with('!'),
            anchored: glob.contains('/'),
            folders_only: glob != body,
        }
    }
}

/// The client drops a final `/**`, so `docs/**` also matches `src/docs`.
fn without_tail(pattern: &str) -> &str {
    pattern.strip_suffix("/**").unwrap_or(pattern)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_the_client_does() {
        let rows: [(&[&str], &str, bool); 11] = [
            (&["*.ts"], "src/a.ts", true),
            (&["SRC/**"], "src/a.ts", true),
            (&["deep/**"], "src/deep/b.ts", true),
            (&["deep/*"], "src/deep/b.ts", false),
            (&["src/*"], "src/deep/b.ts", true),
            (&["./src/**"], "src/a.ts", false),
            (&["src/*.{js,{ts,tsx}}"], "src/a.tsx", true),
            (&["src/**", "!src/a.ts"], "src/a.ts", true),
            (&["src/**/*.ts", "!src/a.ts"], "src/a.ts", false),
            (&["app/(shop)/**"], "app/(shop)/a.ts", true),
            (&["src/[a"], "src/[a", false),
        ];
        for (patterns, file, expected) in rows {
            let gate = Gate::new(&patterns.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap();
            assert_eq!(gate.matches(file), expected, "{patterns:?} on {file}");
        }
    }

    #[test]
    fn braces_expand_up_to_the_limit() {
        let digits = "{0,1,2,3,4,5,6,7,8,9}".repeat(3);
        assert!(Gate::new(std::slice::from_ref(&digits)).is_some());
        assert!(Gate::new(&[digits, "one-more".into()]).is_none());
        assert!(Gate::new(&["{a,b}".repeat(10_000)]).is_none());
    }
}
