//! Standard output.

use std::io;
use std::io::{BufWriter, IsTerminal, Write};

use anyhow::Context;
use serde::Serialize;

use super::args::Format;
use crate::output;
use crate::report::{Page, Report};

pub(super) fn is_terminal() -> bool {
    io::stdout().is_terminal()
}

/// Colour is dropped where `NO_COLOR` or the terminal asks for that.
pub(super) fn text(text: &str) -> anyhow::Result<()> {
    let mut stdout = anstream::stdout().lock();
    finish(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

pub(super) fn page(page: &Page) -> anyhow::Result<()> {
    text(&if is_terminal() { output::terminal::page(page) } else { output::text::page(page) })
}

pub(super) fn report(report: &impl Report, format: Format) -> anyhow::Result<()> {
    match format {
        Format::Json => json(report),
        Format::Markdown => text(&output::markdown::comment(&report.page())),
        _ => page(&report.page()),
    }
}

pub(super) fn json(value: &impl Serialize) -> anyhow::Result<()> {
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
