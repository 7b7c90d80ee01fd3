//! `exposure init`.

use std::io::Write;

use anyhow::ensure;

use super::args::Options;
use super::{open, write};
use crate::config::layout::Fallback;
use crate::draft::Draft;
use crate::files::Store;
use crate::fix;
use crate::project::analyse;
use crate::text::{counted, escape};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Destination {
    File,
    Screen,
}

pub(super) fn run(options: &Options, destination: Destination) -> anyhow::Result<()> {
    let analysis = analyse(open::layout(options, Fallback::RepositoryTop)?, options.overrides()?, Store::Disk);
    let draft = Draft::new(&analysis);
    for warning in &draft.warnings {
        _ = writeln!(std::io::stderr(), "warning: {}", escape::line(warning));
    }
    if destination == Destination::Screen {
        return options.print(&draft.toml());
    }
    let (own, config) = (analysis.layout.own_file(), &analysis.config);
    let (name, path) = (analysis.show(&own), own.to_native(&analysis.layout.top));
    let hint = "nothing was written. `exposure init --print` prints the draft";
    ensure!(path.symlink_metadata().is_err(), "{name} exists; {hint}");
    crate::report::require_sound_map(&analysis)?;
    ensure!(config.map.is_none(), "an area map is configured already; {hint}");
    write::apply(&analysis.layout, &fix::draft::Draft::of_new_file(&own, draft.toml()))?;
    options.print(&format!(
        "Wrote {name}: {} from {}.\n\
         It has no terms yet: give each area the words that no other team needs. Then run `exposure validate`,\n\
         and `exposure accept --reason \"...\"` for the findings that may stay.\n",
        counted(draft.areas.len(), "area"),
        draft.origin
    ))
}
