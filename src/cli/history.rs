//! `exposure history`.

use std::io::{self, IsTerminal, Write};

use super::args::Options;
use super::open;
use crate::config::layout::Fallback;
use crate::project::timeline::Timeline;
use crate::report::history::History;
use crate::text::grouped;

/// How many commits pass between two signs of life.
const EVERY: usize = 100;
const CLEAR_LINE: &str = "\r\x1B[K";

pub(super) fn run(options: &Options, limit: usize) -> anyhow::Result<()> {
    let (layout, overrides) = (open::layout(options, Fallback::Here)?, options.overrides()?);
    let timeline = with_progress(|progress| Timeline::read(&layout, &overrides, limit, progress))?;
    options.print_report(&History::new(&layout, timeline))
}

/// Counts the commits on one line of the terminal while `work` reads them, and then takes the line away.
pub(super) fn with_progress<T>(work: impl FnOnce(&mut dyn FnMut(usize)) -> T) -> T {
    let can_redraw = io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
    let mut is_shown = false;
    let result = work(&mut |commits| {
        if can_redraw && commits % EVERY == 0 {
            is_shown = true;
            _ = write!(io::stderr(), "{CLEAR_LINE}Reading the history: {} commits", grouped(commits));
        }
    });
    if is_shown {
        _ = write!(io::stderr(), "{CLEAR_LINE}");
    }
    result
}
