//! Git's ignore rules.

use std::sync::Arc;

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};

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
    pub(super) fn cover(&self, path: &RelPath, is_folder: bool) -> bool {
        let mut fitting = self.files.iter().rev().filter_map(|(base, file)| {
            let path = path.below(base)?;
            let name = path.rfind('/').map(|slash| slash + 1);
            let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            file.0.iter().rfind(|it| it.matches_repo_relative_path(path.into(), name, Some(is_folder), self.case, mode))
        });
        fitting.next().is_some_and(|pattern| !pattern.is_negative())
    }
}

/// Whether a file in Git's format covers a path, or a folder above it.
pub(crate) fn ignore_file_covers(text: &str, path: &RelPath) -> bool {
    let rules = Rules::new(&RelPath::default(), &Arc::new(IgnoreFile::parse(text)), false);
    path.lineage().skip(1).any(|step| rules.cover(&RelPath::new(step), step != path.as_str()))
}
