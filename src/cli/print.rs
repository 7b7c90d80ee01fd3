//! Where a command's result goes: standard output, or the file that `--output` names.

use std::io::{IsTerminal, Write};
use std::{fs, io};

use anyhow::Context;
use serde::Serialize;

use super::args::{Format, Options};
use crate::fix::draft::Draft;
use crate::output::{markdown, patch, terminal, text};
use crate::report::{Page, Report};
use crate::text::escape;

impl Options {
    pub(super) fn is_for_terminal(&self) -> bool {
        self.output.is_none() && io::stdout().is_terminal()
    }

    /// Colour is dropped where `NO_COLOR` or the terminal asks for that.
    pub(super) fn print(&self, text: &str) -> anyhow::Result<()> {
        if let Some(path) = &self.output {
            // A stranger's checkout may have a link there, to any file of the machine.
            if path.is_relative() && path.is_symlink() {
                fs::remove_file(path).with_context(|| format!("cannot replace {}", path.display()))?;
            }
            return fs::write(path, text).with_context(|| format!("cannot write {}", path.display()));
        }
        let written = if self.is_for_terminal() {
            anstream::stdout().write_all(text.as_bytes())
        } else {
            io::stdout().write_all(text.as_bytes())
        };
        match written.and_then(|()| io::stdout().flush()) {
            // A reader that has seen enough is no error, and leaves the exit code alone.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            other => other.context("cannot write the output"),
        }
    }

    pub(super) fn print_page(&self, page: &Page) -> anyhow::Result<()> {
        self.print(&match self.format {
            Format::Markdown => markdown::comment(page),
            _ if self.is_for_terminal() => terminal::page(page),
            _ => text::page(page),
        })
    }

    pub(super) fn print_patch(&self, draft: &Draft) -> anyhow::Result<()> {
        let patch = patch::patch(draft);
        self.print(&if self.is_for_terminal() { terminal::patch(&patch) } else { patch })
    }

    pub(super) fn print_report(&self, report: &impl Report) -> anyhow::Result<()> {
        if self.format == Format::Json { self.print_json(report) } else { self.print_page(&report.page()) }
    }

    pub(super) fn print_json(&self, value: &impl Serialize) -> anyhow::Result<()> {
        self.print(&escape::json(serde_json::to_string_pretty(value)? + "\n"))
    }
}
