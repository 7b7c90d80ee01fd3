//! `exposure accept`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};

use super::args::{Accept, Options};
use super::{explain, open, output};
use crate::analysis::Analysis;
use crate::config::layout::Fallback;
use crate::config::write::NewAccept;
use crate::fix::Edit;
use crate::fix::accept;
use crate::project::Reported;
use crate::report;
use crate::report::Page;
use crate::syntax::glob::PathGlob;
use crate::text::{RelPath, counted};

pub(super) fn run(options: &Options, arguments: &Accept) -> anyhow::Result<()> {
    let reason = arguments.reason.trim();
    ensure!(!reason.is_empty(), "--reason must say why the findings may stay");
    let rules = arguments.rule.iter().map(|name| Ok(explain::named(name)?.code)).collect::<anyhow::Result<Vec<_>>>()?;
    let globs =
        arguments.path.iter().map(|glob| PathGlob::new(glob).with_context(|| format!("the glob {glob} is malformed")));
    let globs = globs.collect::<anyhow::Result<Vec<_>>>()?;
    let project = open::project(options, options.overrides()?, Fallback::RepositoryTop)?;
    let analysis = &project.analysis;
    // While the map is unusable, today's leaks are not known.
    report::require_sound_map(analysis)?;

    let is_chosen = |reported: &&Reported| {
        let path = reported.finding.path().relative_to(&analysis.layout.root);
        let in_path = globs.is_empty() || globs.iter().any(|glob| glob.matches(&path) || glob.as_str() == path);
        reported.is_open() && in_path && (rules.is_empty() || rules.contains(&reported.finding.rule.code))
    };
    let (chosen, left): (Vec<&Reported>, Vec<_>) =
        project.findings().into_iter().filter(is_chosen).partition(|it| it.finding.rule.can_be_accepted());
    let mut by_target: BTreeMap<RelPath, BTreeSet<NewAccept>> = BTreeMap::new();
    for Reported { finding, .. } in &chosen {
        by_target
            .entry(accept::target(analysis, finding.rule))
            .or_default()
            .insert(accept::entry(analysis, finding, reason));
    }

    let mut page = Page::default();
    let mut staged = Vec::new();
    for (target, entries) in by_target {
        let (path, bytes) = edited(analysis, &target, &entries.iter().cloned().collect::<Vec<_>>())?;
        staged.push((output::stage(&path, &bytes)?, path));
        page.line(format!("Added {} to {}.", counted(entries.len(), "acceptance"), analysis.show(&target)));
        if target.name() == "config.local.toml" {
            page.line("Its list replaces the shared one here, but CI will not see it. For CI, accept with --no-local.");
        }
    }
    // Only now, so that a file that cannot be written leaves the other as it was.
    for (file, path) in staged {
        file.persist(&path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    page.line(if chosen.is_empty() {
        "No finding to accept.".into()
    } else {
        format!("Accepted {}.", counted(chosen.len(), "finding"))
    });
    let left = left.iter().map(|Reported { finding, .. }| {
        format!("{}: {} {}", analysis.show(finding.path()), finding.rule.code, finding.message)
    });
    page.list("These cannot be accepted, only mended:", left);
    output::print(&page.finish())
}

/// The real file, and its bytes with the entries added.
fn edited(analysis: &Analysis, target: &RelPath, entries: &[NewAccept]) -> anyhow::Result<(PathBuf, Vec<u8>)> {
    let (name, top) = (analysis.show(target), &analysis.layout.top);
    match accept::edit(analysis, target, entries) {
        Some(Edit::Create(path, text)) => {
            let path = path.to_native(top);
            ensure!(path.symlink_metadata().is_err(), "{name} exists, but is not a file that can be read");
            Ok((path, text.into_bytes()))
        }
        Some(Edit::Replace(place, text)) => {
            let path = place.file.real.to_native(top);
            let mut bytes = std::fs::read(&path).with_context(|| format!("cannot read {name}"))?;
            let mark = if place.file.doc.has_bom { 3 } else { 0 };
            ensure!(
                bytes.get(mark..) == Some(place.file.text().as_bytes()),
                "{name} is not valid UTF-8, or has just changed; nothing was written"
            );
            bytes.splice(mark + place.span.start..mark + place.span.end, text.into_bytes());
            Ok((path, bytes))
        }
        _ => bail!("{name} cannot take an entry of lint.accept; nothing was written"),
    }
}
