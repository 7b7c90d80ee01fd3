//! Finds the paths and names in a text, and the part that each leads to.

use std::collections::BTreeMap;

use super::Locator;
use super::tally::{Clue, Kind, Tally};
use super::words::{key, lists};
use crate::text::RelPath;

/// These start a glob or a placeholder.
const VARIABLE: [char; 4] = ['*', '{', '<', '$'];
const LONGEST_WORD: usize = 300;
/// Enough to see that a name is common.
const MATCHES_TRIED: usize = 50;

/// A run of the characters that paths and names are made of.
struct Word<'t> {
    text: &'t str,
    /// The word before it, which may be a command or a flag.
    after: &'t str,
    is_code: bool,
}

impl Locator<'_> {
    pub(super) fn tally(&self, text: &str) -> Tally {
        let mut clues: BTreeMap<String, Clue> = BTreeMap::new();
        for (subject, clue) in split(text).filter_map(|word| self.clue(&word)) {
            // Saying a thing again proves no more.
            if clues.get(&subject).is_none_or(|known| known.kind != Kind::Path && clue.kind == Kind::Path) {
                clues.insert(subject, clue);
            }
        }
        Tally::new(clues.into_values().collect())
    }

    fn clue(&self, word: &Word<'_>) -> Option<(String, Clue)> {
        let text = word.text;
        let (part, kind) = if let Some(scoped) = text.strip_prefix('@').filter(|rest| !rest.starts_with('/')) {
            (self.names.part(scoped.split('/').nth(1)?)?, Kind::Package)
        } else if text.contains('/') || lists("cd -C", word.after) || has_extension(text) {
            return self.path_clue(word);
        } else if text.contains(VARIABLE) {
            return None;
        } else if is_compound(text) && word.is_code && self.names.part(text).is_none() {
            (self.names.definer(text)?, Kind::Name)
        } else if let Some(part) = self.names.speaker(text) {
            (part, Kind::Name)
        } else if word.is_code || lists("--filter -p", word.after) || lists("frontend backend", &key(text)) {
            (self.names.part(text)?, Kind::Package)
        } else {
            return None;
        };
        Some((text.to_ascii_lowercase(), Clue { part: Some(part.clone()), kind, written: text.to_owned() }))
    }

    fn path_clue(&self, word: &Word<'_>) -> Option<(String, Clue)> {
        let text = word.text;
        let slashes = text.matches('/').count();
        // With one slash, it may be a route, a command or "either/or".
        let is_prose = slashes == 1 && !word.is_code && !text.contains('.') && !text.ends_with('/');
        if slashes == 1 && text.starts_with('/') {
            return None;
        }
        let found = self.resolve(text, is_prose);
        let path = self.typical(&found)?;
        let part = self.parts.of(path).cloned();
        let is_document = path.extension().is_some_and(|extension| lists("md mdc mdx", extension));
        if part.is_none() && (is_document || path.segments().any(|name| name.starts_with('.'))) {
            return None;
        }
        let is_tool = part.is_none() && self.parts.is_aside(path) && path.extension().is_some();
        let kind = match slashes > 0 || lists("cd -C", word.after) {
            _ if is_document || is_tool => Kind::Name,
            true => Kind::Path,
            false => Kind::File,
        };
        Some((path.to_string(), Clue { part, kind, written: text.split(VARIABLE).next()?.to_owned() }))
    }

    /// One of the paths, if nearly all are in the same part as it.
    fn typical<'p>(&self, paths: &'p [RelPath]) -> Option<&'p RelPath> {
        let parts: Vec<_> = paths.iter().map(|path| self.parts.of(path)).collect();
        let is_typical = |part| parts.iter().filter(|other| **other == part).count() * 10 >= parts.len() * 9;
        paths.iter().zip(&parts).find(|(_, part)| is_typical(**part)).map(|(path, _)| path)
    }

    /// What a written path may mean. Of a file that is yet to be made, the folder is enough.
    fn resolve(&self, written: &str, only_from_root: bool) -> Vec<RelPath> {
        let segments = written.split('/').skip_while(|segment| matches!(*segment, "" | "." | ".." | "@" | "~"));
        let is_literal = |segment: &&str| !segment.trim_matches('.').is_empty() && !segment.contains(VARIABLE);
        let segments: Vec<&str> = segments.take_while(is_literal).collect();
        let lengths = (segments.len().clamp(1, 2)..=segments.len()).rev();
        let mut meanings = lengths.map(|length| self.meanings(&segments[..length].join("/"), only_from_root));
        meanings.find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn meanings(&self, tail: &str, only_from_root: bool) -> Vec<RelPath> {
        let root = self.parts.root();
        let path = root.join(tail);
        let parent = path.parent();
        if self.files.walk_below(&parent).first().is_some_and(|(at, it)| *at == parent && it.holds(path.name())) {
            return vec![path];
        }
        if only_from_root {
            return Vec::new();
        }
        // An import leaves out its extension.
        let endings: &[&str] = if tail.contains('/') { &["", ".ts", ".tsx", ".js"] } else { &[""] };
        let mut found = Vec::new();
        for tail in endings.iter().map(|ending| RelPath::new(&format!("{tail}{ending}"))) {
            found.extend(self.files.walked().ending_with(&tail).filter(|it| it.is_within(root)).take(MATCHES_TRIED));
        }
        found
    }
}

fn split(text: &str) -> impl Iterator<Item = Word<'_>> {
    let is_border = |char: char| !char.is_ascii_alphanumeric() && !"_@./*{}<>$~:[]-".contains(char);
    let (mut after, mut follows_tick) = ("", false);
    text.split_inclusive(is_border).filter_map(move |piece| {
        let is_code = std::mem::replace(&mut follows_tick, piece.ends_with('`')) || piece.ends_with(['(', '`']);
        let run = piece.trim_end_matches(is_border);
        let text = run.split(':').next()?.trim_matches(['*', '[', ']']).trim_end_matches(['.', '*']);
        let is_word = !text.is_empty() && text.len() <= LONGEST_WORD && !run.contains("://");
        is_word.then(|| Word { text, after: std::mem::replace(&mut after, text), is_code })
    })
}

fn has_extension(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty() && extension.len() <= 6 && extension.bytes().all(|byte| byte.is_ascii_lowercase())
    })
}

/// Whether it is several words in one, as only code has them.
fn is_compound(word: &str) -> bool {
    word.as_bytes().windows(2).any(|pair| matches!(pair, [b'a'..=b'z', b'A'..=b'Z' | b'_']))
}

#[cfg(test)]
mod tests {
    use super::super::fixture::Repository;

    fn leader(text: &str) -> Option<String> {
        Repository::shop().locator().tally(text).leader().map(ToString::to_string)
    }

    #[test]
    fn a_part_is_found_however_it_is_written() {
        let texts = [
            "See [it](../services/billing/src/ledger.ts).",
            "`@/src/ledger`",
            "**ledger.ts:12**",
            "`services/billing/src/<name>.ts`",
            "services/billing/new/file.ts",
            "cd services/billing && make",
            "`TaxTable`",
            "`@shop/billing`",
        ];
        for text in texts {
            assert_eq!(leader(text).as_deref(), Some("services/billing"), "{text}");
        }
    }

    #[test]
    fn prose_addresses_and_common_names_lead_nowhere() {
        for text in ["billing", "https://example.com/src/ledger.ts", "`src/f1.ts`", "/billing", "../.. é/ `/` @ cd ."]
        {
            assert_eq!(leader(text), None, "{text}");
        }
    }
}
