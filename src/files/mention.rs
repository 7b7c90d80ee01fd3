//! Finds where prose names a file.

use rustc_hash::FxHashSet;

use super::{File, Place};
use crate::text::{RelPath, Span};

/// Where one of the texts names one of a file's paths, or else its folder, as a whole path.
pub(crate) fn mention(texts: &[File], names: &[&RelPath]) -> Option<Place> {
    let folders = names.iter().map(|name| name.parent());
    names.iter().map(|name| (*name).clone()).chain(folders).filter(|target| !target.is_top()).find_map(|target| {
        texts.iter().find_map(|file| {
            let forms = [target.to_string(), target.relative_to(&file.path.parent())];
            forms
                .iter()
                .filter(|form| *form != ".")
                .find_map(|form| whole_path(file.text(), form))
                .map(|span| file.at(span))
        })
    })
}

fn whole_path(text: &str, path: &str) -> Option<Span> {
    let is_name = |char: char| char.is_alphanumeric() || "_-".contains(char);
    let mut places = text.match_indices(path).map(|(start, _)| Span::sized(start, path.len()));
    places.find(|span| {
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let before = before
            .strip_suffix("./")
            .or(before.strip_suffix('/').filter(|it| !it.ends_with(is_name)))
            .unwrap_or(before);
        // A bare word such as "docs" is a path only with its slash.
        let is_path = path.contains(['/', '.']) || after.starts_with('/');
        let goes_on =
            after.starts_with(is_name) || after.strip_prefix(['/', '.']).is_some_and(|rest| rest.starts_with(is_name));
        is_path && !goes_on && !before.ends_with(|char| is_name(char) || "/.".contains(char))
    })
}

/// Answers [`mention`] for many files, with one pass over the texts.
pub(crate) struct Mentions {
    texts: Vec<File>,
    paths: FxHashSet<RelPath>,
}

impl Mentions {
    pub(crate) fn new(texts: Vec<File>) -> Mentions {
        let mut paths = FxHashSet::default();
        for file in &texts {
            for word in file.text().split(|char| !is_in_path(char)).filter(|word| word.contains(['/', '.'])) {
                let written = word.trim_end_matches('.');
                paths.extend([RelPath::default(), file.path.parent()].iter().filter_map(|base| base.resolve(written)));
            }
        }
        Mentions { texts, paths }
    }

    /// Whether the file itself is named, and not only its folder.
    pub(crate) fn has_path(&self, path: &RelPath) -> bool {
        self.paths.contains(path)
    }

    pub(crate) fn has(&self, names: &[&RelPath]) -> bool {
        if names.iter().any(|name| !name.as_str().chars().all(is_in_path)) {
            return mention(&self.texts, names).is_some();
        }
        names
            .iter()
            .flat_map(|name| [(*name).clone(), name.parent()])
            .any(|path| !path.is_top() && self.paths.contains(&path))
    }
}

fn is_in_path(char: char) -> bool {
    char.is_alphanumeric() || "_-./".contains(char)
}
