//! Git's ignore rules.

use std::sync::Arc;

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};

use super::EntryKind;
use super::File;
use crate::text::RelPath;

/// The patterns of one file.
#[derive(Default, PartialEq)]
pub(super) struct IgnoreFile(Vec<Pattern>);

/// The ignore files that apply in a folder, each with the folder that it counts from, the strongest last.
#[derive(Clone)]
pub(super) struct Rules {
    files: Vec<(RelPath, Arc<IgnoreFile>)>,
    /// The top of the checkout, at which the rules of a repository around it end.
    base: RelPath,
    case: Case,
}

impl IgnoreFile {
    pub(super) fn parse(text: &str) -> IgnoreFile {
        IgnoreFile(gix_ignore::parse(text.as_bytes(), false).map(|(pattern, ..)| pattern).collect())
    }
}

impl Rules {
    pub(super) fn new(base: &RelPath, outside: &Arc<IgnoreFile>, ignores_case: bool) -> Rules {
        Rules {
            files: vec![(base.clone(), outside.clone())],
            base: base.clone(),
            case: if ignores_case { Case::Fold } else { Case::Sensitive },
        }
    }

    pub(super) fn add(&mut self, folder: &RelPath, file: Option<&Arc<IgnoreFile>>) {
        self.files.extend(file.filter(|_| folder.is_within(&self.base)).map(|file| (folder.clone(), file.clone())));
    }

    /// Whether the last pattern that fits this very path ignores it.
    pub(super) fn cover(&self, path: &RelPath, kind: EntryKind) -> bool {
        let is_folder = kind == EntryKind::Folder;
        let mut fitting = self.files.iter().rev().filter_map(|(base, file)| {
            let path = path.below(base)?;
            let name = path.rfind('/').map(|slash| slash + 1);
            let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            file.0.iter().rfind(|it| it.matches_repo_relative_path(path.into(), name, Some(is_folder), self.case, mode))
        });
        fitting.next().is_some_and(|pattern| !pattern.is_negative())
    }
}

/// A client's own file in Git's format.
pub(crate) struct IgnoreList(Rules);

impl IgnoreList {
    pub(crate) fn new(file: &File) -> IgnoreList {
        IgnoreList(Rules::new(&file.path.parent(), &Arc::new(IgnoreFile::parse(file.text())), false))
    }

    /// Whether it covers a file, or a folder above it.
    pub(crate) fn covers(&self, path: &RelPath) -> bool {
        let mut steps = path.lineage().filter(|step| step.len() > self.0.base.as_str().len());
        steps.any(|step| {
            self.0.cover(&RelPath::new(step), if step == path.as_str() { EntryKind::File } else { EntryKind::Folder })
        })
    }
}
