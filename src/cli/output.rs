//! Standard output, and the replacing of files.

use std::io;
use std::io::{BufWriter, IsTerminal, Write};
use std::path::Path;

use anyhow::Context;
use serde::Serialize;
use tempfile::NamedTempFile;

use super::args::Format;
use crate::report::Report;

pub(super) fn is_terminal() -> bool {
    io::stdout().is_terminal()
}

/// Colour is dropped where `NO_COLOR` or the terminal asks for that.
pub(super) fn print(text: &str) -> anyhow::Result<()> {
    let mut stdout = anstream::stdout().lock();
    finish(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

pub(super) fn print_report(report: &impl Report, format: Format) -> anyhow::Result<()> {
    if format == Format::Json { print_json(report) } else { print(&report.text()) }
}

pub(super) fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = serde_json::to_writer_pretty(&mut stdout, value).map_err(io::Error::from);
    finish(written.and_then(|()| writeln!(stdout)).and_then(|()| stdout.flush()))
}

/// A reader that has seen enough is no error, and leaves the exit code alone.
fn finish(result: io::Result<()>) -> anyhow::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write the output"),
    }
}

/// Writes `bytes` whole to a new file beside `path`, ready to take its place in one step.
pub(super) fn stage(path: &Path, bytes: &[u8]) -> anyhow::Result<NamedTempFile> {
    let write = || -> io::Result<NamedTempFile> {
        // A temporary file is private by default, which a configuration should not be.
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut staged = tempfile::Builder::new().prefix(".exposure").make_in(path.parent().unwrap_or(path), create)?;
        if let Ok(old) = path.metadata() {
            if old.permissions().readonly() {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            staged.as_file().set_permissions(old.permissions())?;
        }
        staged.write_all(bytes)?;
        staged.as_file().sync_all()?;
        Ok(staged)
    };
    write().map_err(|error| anyhow::anyhow!("cannot write {}: {}", path.display(), error.kind()))
}
