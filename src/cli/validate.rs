//! `exposure validate`.

use anyhow::bail;

use super::args::{Format, Options, Validate};

use super::{Status, open, print};
use crate::analysis::Analysis;
use crate::config::layout::{AI_RULEZ_FILES, Fallback, Layout};
use crate::config::lint::{Severity, analyzer_slip};
use crate::config::{OWN_FILE, Overrides};
use crate::output::{github, sarif, terminal};
use crate::project::Project;
use crate::report::validate::{Policy, Since, Validation};
use crate::{git, rules};

pub(super) fn run(options: &Options, arguments: &Validate) -> anyhow::Result<Status> {
    if let Some(slip) = arguments.analyzer.iter().find_map(|name| analyzer_slip(name, &rules::names())) {
        bail!(slip);
    }
    let baseline = arguments.baseline.as_deref().map(open::existing_file).transpose()?;
    let overrides = Overrides { analyzers: arguments.analyzer.clone(), baseline, ..options.overrides()? };
    let project = open::project(options, overrides, Fallback::RepositoryTop)?;
    let nested = if arguments.recursive { nested_projects(&project.analysis)? } else { Vec::new() };

    let fail_on = arguments
        .fail_on
        .as_deref()
        .map(|level| level.parse().ok())
        .or(arguments.strict.then_some(Some(Severity::Warning)));
    let mut policy = Policy { fail_on, since: None };
    let top = &project.analysis.layout.top;
    // Before the first commit, everything is a change.
    let revision = arguments.changed.as_ref().or(arguments.since.as_ref());
    if let Some(revision) = revision.filter(|revision| *revision != "HEAD" || !git::is_unborn(top)) {
        let commit = git::merge_base(top, git::commit(top, revision)?);
        let paths = git::changed_since(top, &commit)?.into_iter().collect();
        policy.since = Some(Since { revision, commit, paths });
    }
    let report = Validation::new(project, &nested, &policy)?;
    match options.format {
        Format::Sarif => print::json(&sarif::log(&report))?,
        Format::Github => print::text(&github::annotations(&report))?,
        Format::Text if print::is_terminal() => print::text(&terminal::findings(&report, &project.analysis))?,
        format => print::report(&report, format)?,
    }
    Ok(Status::failing_if(report.fails))
}

fn nested_projects(outer: &Analysis) -> anyhow::Result<Vec<Project>> {
    let mut reader = outer.files.reader();
    let folders = outer.files.walk().iter().filter(|(path, listing)| {
        let mut names = AI_RULEZ_FILES
            .iter()
            .chain(&[OWN_FILE])
            .filter(|name| listing.holds(name.split('/').next().unwrap_or(name)));
        // `.agents/ai-rulez.toml` belongs to the folder above.
        let is_nested = *path != outer.layout.start && path.name() != ".agents";
        is_nested
            && names.any(|name| reader.is_file(&path.join(name)) && !outer.session().session.excludes(&path.join(name)))
    });
    let projects = folders.map(|(path, _)| {
        let layout = Layout { top: outer.layout.top.clone(), root: path.clone(), start: path.clone(), config: None };
        let overrides = Overrides { areas: None, baseline: None, ..outer.overrides.clone() };
        let analysis =
            open::configured(layout, overrides).map_err(|error| error.context(format!("in {}", outer.show(path))))?;
        Ok(Project::new(analysis))
    });
    projects.collect()
}
