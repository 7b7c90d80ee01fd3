//! `exposure accept`.

use std::collections::BTreeMap;

use anyhow::{Context, ensure};

use super::args::{Accept, Options};
use super::{explain, open, write};
use crate::config::layout::Fallback;
use crate::config::write::NewAccept;
use crate::fix::accept::Additions;
use crate::fix::{Fix, accept};
use crate::project::Reported;
use crate::report::Page;
use crate::syntax::glob::PathGlob;
use crate::text::{RelPath, counted, slashed};

pub(super) fn run(options: &Options, arguments: &Accept) -> anyhow::Result<()> {
    let reason = arguments.reason.trim();
    ensure!(!reason.is_empty(), "--reason must say why the findings may stay");
    let rules = arguments.rule.iter().map(|name| Ok(explain::named(name)?.code)).collect::<anyhow::Result<Vec<_>>>()?;
    let globs = arguments
        .path
        .iter()
        .map(|glob| PathGlob::new(&slashed(glob)).with_context(|| format!("the glob {glob} is malformed")));
    let globs = globs.collect::<anyhow::Result<Vec<_>>>()?;
    let layout = open::layout(options, Fallback::RepositoryTop)?;
    let _lock = write::lock(&layout);
    // While the map is unusable, today's leaks are not known.
    let project = open::sound_project(layout, options.overrides()?)?;
    let analysis = &project.analysis;

    let is_chosen = |reported: &&Reported| {
        let path = reported.finding.path().relative_to(&analysis.layout.root);
        let in_path = globs.is_empty() || globs.iter().any(|glob| glob.matches(&path) || glob.as_str() == path);
        reported.is_open() && in_path && (rules.is_empty() || rules.contains(&reported.finding.rule.code))
    };
    let (chosen, left): (Vec<&Reported>, Vec<_>) =
        project.findings().into_iter().filter(is_chosen).partition(|it| it.finding.rule.can_be_accepted());
    let mut by_target: BTreeMap<RelPath, BTreeMap<NewAccept, usize>> = BTreeMap::new();
    for Reported { finding, .. } in &chosen {
        let entries = by_target.entry(accept::target(analysis, finding.rule)).or_default();
        *entries.entry(accept::entry(analysis, finding, reason)).or_default() += 1;
    }

    let mut page = Page::default();
    let mut fix = Fix { title: "Accept".into(), edits: Vec::new() };
    for (target, entries) in by_target {
        write::require_inside(&target)?;
        let (name, total) = (analysis.show(&target), entries.len());
        let entries = entries.into_iter().map(|(entry, count)| NewAccept { count: Some(count), ..entry });
        let Additions { edits, raised } = accept::additions(analysis, &target, entries.collect())
            .with_context(|| format!("{name} cannot take an entry of lint.accept; nothing was written"))?;
        fix.edits.extend(edits);
        if total > raised {
            page.line(format!("Added {} to {name}.", counted(total - raised, "acceptance")));
        }
        if raised > 0 {
            page.line(format!("Raised the count of {} in {name}.", counted(raised, "acceptance")));
        }
        if target.name() == "config.local.toml" {
            page.line("Its list replaces the shared one here, but CI will not see it. For CI, accept with --no-local.");
        }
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

    write::configuration(project, &fix)?;
    options.print_page(&page)
}
