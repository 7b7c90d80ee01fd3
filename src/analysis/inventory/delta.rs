//! What an update did to an inventory, in the terms that decide which checks run again.

use std::collections::BTreeSet;

use crate::load::{Artifact, Unit};
use crate::text::RelPath;

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub(crate) struct Delta {
    /// The entries that were loaded anew, or are gone.
    pub(crate) entries: BTreeSet<RelPath>,
    /// Positions may have moved.
    pub(crate) reordered: bool,
    /// An artifact came, went, or changed its name; or a file that names one changed.
    pub(crate) renamed: bool,
    /// An artifact changed its phase.
    pub(crate) rephased: bool,
    /// One of those entries is or was passed over for a fault, or imports other files now.
    pub(crate) troubled: bool,
    /// One of them is or was start text.
    pub(crate) start_text: bool,
    /// One of them is or was listed.
    pub(crate) listed: bool,
    /// One of them waits for other reads now.
    pub(super) regated: bool,
}

impl Delta {
    pub(super) fn of_all(entries: BTreeSet<RelPath>) -> Delta {
        Delta {
            entries,
            reordered: true,
            renamed: true,
            rephased: true,
            troubled: true,
            start_text: true,
            listed: true,
            regated: true,
        }
    }

    pub(super) fn add(&mut self, path: &RelPath, old: &Unit, new: &Unit) {
        let both = [old, new];
        let [old_kind, new_kind] = both.map(|unit| unit.skip.as_ref().map(|skip| &skip.kind));
        // Only a listed file spells its name; the others point at their first line.
        let [old_names, new_names] = both.map(|unit| {
            unit.candidates.iter().map(|it| (&it.name, it.is_listed().then(|| it.at.of(it.file().text()))))
        });
        let [old_files, new_files] =
            both.map(|unit| unit.artifacts().iter().flat_map(Artifact::files).map(|file| &file.real));
        let [old_gates, new_gates] = both.map(|unit| {
            unit.artifacts().iter().map(|it| it.waits_for_read().then(|| it.gate.as_ref().map(|gate| &gate.patterns)))
        });
        self.rephased |= old.candidates.iter().map(|it| it.when).ne(new.candidates.iter().map(|it| it.when));
        self.regated |= old_gates.ne(new_gates);
        self.renamed |= old_kind != new_kind || old_names.ne(new_names) || both.iter().any(|it| !it.uses.is_empty());
        self.troubled |= old.is_troubled() || new.is_troubled() || old_files.ne(new_files);
        self.start_text |= both.iter().flat_map(|unit| unit.artifacts()).any(Artifact::is_start_text);
        self.listed |= both.iter().flat_map(|unit| unit.artifacts()).any(Artifact::is_listed);
        self.entries.insert(path.clone());
    }
}
