use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::ignore::IgnoreFile;
use super::spelling::Spellings;
use super::{Files, ReadError};
use crate::text::RelPath;

pub(super) const IGNORE_FILE: &str = ".gitignore";

/// One folder's names in byte order, packed, since a large repository has hundreds of thousands.
#[derive(Default)]
pub(crate) struct Folder {
    names: Box<str>,
    /// Where each name ends, above two bits for its kind.
    ends: Box<[u32]>,
    pub(super) rare: Option<Box<Rare>>,
    pub(super) spellings: OnceLock<Box<Spellings>>,
}

/// What most folders lack.
#[derive(Default)]
pub(super) struct Rare {
    pub(super) links: BTreeMap<String, PathBuf>,
    pub(super) ignore: Option<Arc<IgnoreFile>>,
    /// The name at fault (empty for the folder itself), and why.
    pub(super) fault: Option<(&'static str, ReadError)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    File,
    Folder,
    Link,
    /// A pipe, socket or device.
    Other,
}

impl Folder {
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, EntryKind)> {
        (0..self.ends.len()).map(|index| (self.name(index), self.kind_at(index)))
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn kind(&self, name: &str) -> Option<EntryKind> {
        let (mut low, mut high) = (0, self.ends.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.name(middle).cmp(name) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
                std::cmp::Ordering::Equal => return Some(self.kind_at(middle)),
            }
        }
        None
    }

    pub(crate) fn holds(&self, name: &str) -> bool {
        self.kind(name).is_some()
    }

    pub(crate) fn link(&self, name: &str) -> Option<&PathBuf> {
        self.rare.as_ref()?.links.get(name)
    }

    pub(super) fn ignore(&self) -> Option<&Arc<IgnoreFile>> {
        self.rare.as_ref()?.ignore.as_ref()
    }

    pub(super) fn fault(&self) -> Option<&(&'static str, ReadError)> {
        self.rare.as_ref()?.fault.as_ref()
    }

    fn kind_at(&self, index: usize) -> EntryKind {
        [EntryKind::File, EntryKind::Folder, EntryKind::Link, EntryKind::Other][self.ends[index] as usize & 3]
    }

    pub(super) fn name(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before] >> 2);
        &self.names[start as usize..(self.ends[index] >> 2) as usize]
    }
}

impl Files {
    /// Reads a folder anew, and adds the buffers that have no file yet.
    pub(super) fn list(&self, path: &RelPath) -> Folder {
        let mut folder = Folder::default();
        let mut entries = self.store_of(path).list(&self.top, path).unwrap_or_else(|fault| {
            folder.rare.get_or_insert_default().fault = Some(("", fault));
            Vec::new()
        });
        if !self.trial.is_empty() {
            entries.retain(|(name, _)| !matches!(self.trial.get(&path.join(name)), Some(None)));
        }
        for rest in self.overlay.keys().filter_map(|buffer| buffer.below(path)).filter(|rest| !rest.is_empty()) {
            let (name, kind) =
                rest.split_once('/').map_or((rest, EntryKind::File), |(name, _)| (name, EntryKind::Folder));
            entries.retain(|(other, _)| other != name);
            entries.push((name.to_owned(), kind));
        }
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));

        let mut names = String::with_capacity(entries.iter().map(|(name, _)| name.len()).sum());
        let mut ends = Vec::with_capacity(entries.len());
        for (name, kind) in &entries {
            names += name;
            ends.push(u32::try_from(names.len() << 2).unwrap_or(u32::MAX) | *kind as u32);
            if *kind == EntryKind::Link {
                let target = self.store_of(path).read_link(&self.top, &path.join(name));
                folder.rare.get_or_insert_default().links.insert(name.clone(), target);
            } else if name == IGNORE_FILE && *kind == EntryKind::File {
                match self.ignore_file(&path.join(name)) {
                    Ok(rules) => folder.rare.get_or_insert_default().ignore = Some(rules),
                    Err(fault) => folder.rare.get_or_insert_default().fault = Some((IGNORE_FILE, fault)),
                }
            }
        }
        Folder { names: names.into(), ends: ends.into(), ..folder }
    }

    fn ignore_file(&self, path: &RelPath) -> Result<Arc<IgnoreFile>, ReadError> {
        let document = self.overlay.get(path).cloned().unwrap_or_else(|| Arc::new(self.read(path)));
        if let Some(fault) = &document.fault {
            return Err(fault.clone());
        }
        Ok(self
            .ignore_rules
            .entry(document.text.clone())
            .or_insert_with(|| Arc::new(IgnoreFile::parse(&document.text)))
            .clone())
    }
}
