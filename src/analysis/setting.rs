//! What a word in a configuration file means.

use crate::analysis::Analysis;
use crate::config::OWN_FILE;
use crate::config::shape::{AREAS_FILE, CONFIG, Meaning, Shape};
use crate::files::{File, Place};
use crate::syntax::toml_words;
use crate::syntax::toml_words::{Part, Word};

/// A key or a value. It is found without parsing, since a file is often broken while someone types in it.
pub(crate) struct Setting {
    pub(crate) word: Word,
    pub(crate) place: Place,
    /// For a key, the table that holds it; for a value, what it must be.
    pub(crate) shape: &'static Shape,
    /// What the nearest known key above it is for.
    pub(crate) about: &'static str,
}

impl Setting {
    pub(crate) fn at(analysis: &Analysis, file: &File, offset: usize) -> Option<Setting> {
        Setting::new(root_shape(analysis, file)?, file, toml_words::word_at(file.text(), offset)?)
    }

    pub(crate) fn all_in(analysis: &Analysis, file: &File) -> Vec<Setting> {
        let Some(root) = root_shape(analysis, file) else { return Vec::new() };
        toml_words::words(file.text()).into_iter().filter_map(|word| Setting::new(root, file, word)).collect()
    }

    /// In every file of the configuration.
    pub(crate) fn all(analysis: &Analysis) -> impl Iterator<Item = Setting> {
        analysis.config.files().flat_map(|file| Setting::all_in(analysis, file))
    }

    /// The other keys under the same header. Those of inline tables share a path, so they have none.
    pub(crate) fn siblings(&self, analysis: &Analysis) -> Vec<Setting> {
        let file = &self.place.file;
        let begins_line =
            |word: &Word| word.part == Part::Key && file.line_at(word.span.start).span.start >= word.span.start;
        let mut all = if begins_line(&self.word) { Setting::all_in(analysis, file) } else { Vec::new() };
        all.retain(|it| it.word != self.word && it.word.path == self.word.path && begins_line(&it.word));
        all
    }

    pub(crate) fn text(&self) -> &str {
        self.place.text()
    }

    /// The key of which it is the value.
    pub(crate) fn key(&self) -> &str {
        self.word.path.last().map_or("", |key| key.of(self.place.file.text()))
    }

    pub(crate) fn meaning(&self) -> Meaning {
        match (self.word.part, self.shape.element()) {
            (Part::Value, Shape::Text(meaning)) | (Part::Key, Shape::Map(meaning, _)) => *meaning,
            _ => Meaning::Free,
        }
    }

    pub(crate) fn names_area(&self) -> bool {
        matches!(self.meaning(), Meaning::AreaName | Meaning::AreaReference)
    }

    fn new(root: &'static Shape, file: &File, word: Word) -> Option<Setting> {
        let mut keys = word.path.iter().map(|key| key.of(file.text()));
        let (shape, about) = keys.try_fold((root, ""), |(shape, about), key| {
            Some((shape.child(key)?, shape.key(key).map_or(about, |key| key.about)))
        })?;
        Some(Setting { place: file.at(word.span), word, shape, about })
    }
}

pub(crate) fn root_shape(analysis: &Analysis, file: &File) -> Option<&'static Shape> {
    let (config, is_it) = (&analysis.config, |other: &File| other.real == file.real);
    match file.path.name() {
        _ if config.areas_file.as_ref().is_some_and(is_it) => Some(&AREAS_FILE),
        name if name == OWN_FILE || config.layers.iter().any(is_it) => Some(&CONFIG),
        // While the configuration is broken, it names no areas file.
        "areas.toml" if config.areas_file.is_none() => Some(&AREAS_FILE),
        _ => None,
    }
}
