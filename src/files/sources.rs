//! The files of one folder that belong to the repository, for work on all of them.

use std::cell::OnceCell;

use super::ignore::Rules;
use super::{EntryKind, Files, Folder};
use crate::text::RelPath;

pub(crate) struct Sources<'a> {
    files: &'a Files,
    folder: &'a RelPath,
    /// Sought at the first file that needs them. `None` in a folder that is ignored as a whole.
    rules: OnceCell<Option<Rules>>,
}

impl Files {
    /// `folder` must be one of the walk.
    pub(crate) fn sources_in<'a>(&'a self, folder: &'a RelPath) -> Sources<'a> {
        Sources { files: self, folder, rules: OnceCell::new() }
    }
}

impl Sources<'_> {
    /// The files and links to files that Git tracks, or would.
    pub(crate) fn paths(&self, listing: &Folder) -> impl Iterator<Item = RelPath> {
        listing.entries().filter_map(|(name, kind)| {
            let path = matches!(kind, EntryKind::File | EntryKind::Link).then(|| self.folder.join(name))?;
            let is_file =
                name != super::checkout::GIT && (kind == EntryKind::File || self.files.reader().is_file(&path));
            (is_file && (self.files.is_tracked(&path) || !self.is_ignored(&path))).then_some(path)
        })
    }

    /// As [`Files::is_ignored`], for a file of this folder.
    pub(crate) fn is_ignored(&self, path: &RelPath) -> bool {
        self.rules.get_or_init(|| self.find_rules()).as_ref().is_none_or(|rules| rules.cover(path, EntryKind::File))
    }

    fn find_rules(&self) -> Option<Rules> {
        let mut rules = self.files.checkout.rules();
        for step in self.folder.lineage().map(RelPath::new) {
            if !step.is_top() && rules.cover(&step, EntryKind::Folder) {
                return None;
            }
            rules.add(&step, self.files.folder(&step).ignore());
        }
        Some(rules)
    }
}
