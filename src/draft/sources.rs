//! Opens the files that a draft is drawn from, and keeps a warning for what it must pass over.

use std::fmt::Display;

use crate::analysis::Analysis;
use crate::files::{File, Target};
use crate::syntax::{Node, SyntaxError};
use crate::text::RelPath;

pub(super) struct Sources<'a> {
    analysis: &'a Analysis,
    pub(super) warnings: Vec<String>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(analysis: &'a Analysis) -> Sources<'a> {
        Sources { analysis, warnings: Vec::new() }
    }

    /// Whether anything but a folder has this name, readable or not.
    pub(super) fn exists(&self, path: &RelPath) -> bool {
        let mut reader = self.analysis.files.reader();
        match reader.resolve(path) {
            Target::Missing | Target::Folder(_) => false,
            Target::File(_) | Target::Special(_) => true,
            // The link at fault may be a folder on the way.
            Target::Dangling | Target::Outside => reader.link_target(path).is_some(),
        }
    }

    pub(super) fn open(&mut self, path: &RelPath) -> Option<File> {
        if !self.exists(path) {
            return None;
        }
        let Some(file) = self.analysis.files.reader().open(path) else {
            self.warn_of_file(path, "a symlink that leads nowhere");
            return None;
        };
        if let Some(fault) = &file.doc.fault {
            self.warn_of_file(path, fault);
            return None;
        }
        Some(file)
    }

    pub(super) fn parse(
        &mut self,
        path: &RelPath,
        parse: impl Fn(&File) -> Result<Node, SyntaxError>,
    ) -> Option<(File, Node)> {
        let file = self.open(path)?;
        match parse(&file) {
            Ok(node) => Some((file, node)),
            Err(error) => {
                self.warn_of_file(path, format!("line {}: {}", file.at_error(&error).line(), error.message));
                None
            }
        }
    }

    pub(super) fn warn_of_line(&mut self, file: &File, line: usize, cause: impl Display) {
        self.warnings.push(format!("line {line} of {} is not used: {cause}", self.analysis.show(&file.path)));
    }

    fn warn_of_file(&mut self, path: &RelPath, cause: impl Display) {
        self.warnings.push(format!("{} is not used: {cause}", self.analysis.show(path)));
    }
}
