//! A `paths:` gate as Claude Code reads it: `.gitignore` patterns with braces, blind to letter case.

use crate::clients::shared::gates::split_patterns;
use crate::syntax::Node;
use crate::syntax::gate::{GateSyntax, Matcher, Pattern, expand_braces};

pub(crate) static GATES: GateSyntax = GateSyntax { name: "claude", compile };

/// The patterns that a `paths` value holds, before braces expand. Empty if it gates nothing.
pub(crate) fn written_patterns(value: &Node) -> Vec<String> {
    let mut patterns = split_patterns(value);
    if patterns.iter().all(|pattern| matches!(without_tail(pattern), "" | "**")) {
        patterns.clear();
    }
    patterns
}

fn compile(written: &[String]) -> Option<Matcher> {
    Some(Matcher::like_git(expand_braces(written)?.iter().map(|text| pattern(text)).collect()))
}

fn pattern(written: &str) -> Pattern {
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

/// The client drops a final `/**`, so `docs/**` also matches `src/docs`.
fn without_tail(pattern: &str) -> &str {
    pattern.strip_suffix("/**").unwrap_or(pattern)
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
            let gate = compile(&patterns.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap();
            assert_eq!(gate.matches(file), expected, "{patterns:?} on {file}");
        }
    }

    #[test]
    fn braces_expand_up_to_the_limit() {
        let digits = "{0,1,2,3,4,5,6,7,8,9}".repeat(3);
        assert!(compile(std::slice::from_ref(&digits)).is_some());
        assert!(compile(&[digits, "one-more".into()]).is_none());
        assert!(compile(&["{a,b}".repeat(10_000)]).is_none());
    }
}
