//! `exposure validate`.

use super::args::{Format, Options, Validate};
use super::{Status, open};
use crate::analysis::Analysis;
use crate::config::layout::{AI_RULEZ_FILES, Fallback, Layout};
use crate::config::lint::Severity;
use crate::config::{OWN_FILE, Overrides, lint};
use crate::files::Comparison;
use crate::git::Repository;
use crate::output::{github, junit, sarif, terminal};
use crate::project::Project;
use crate::report::validate::{Policy, Since, Validation};
use crate::text::RelPath;

pub(super) fn run(options: &Options, arguments: &Validate) -> anyhow::Result<Status> {
    let analyzers =
        arguments.analyzer.iter().map(|name| lint::analyzer(name).map(str::to_owned).map_err(anyhow::Error::msg));
    let baseline = arguments.baseline.as_deref().map(open::existing_file).transpose()?;
    let overrides = Overrides { analyzers: analyzers.collect::<Result<_, _>>()?, baseline, ..options.overrides()? };
    let revision = arguments.changed.as_ref().or(arguments.since.as_ref());
    let layout = open::layout(options, Fallback::RepositoryTop)?;
    let project = open::project_at(if revision.is_some() { layout.in_own_repository() } else { layout }, overrides)?;
    let nested = if arguments.recursive { nested_projects(&project.analysis)? } else { Vec::new() };

    let fail_on = arguments
        .fail_on
        .as_deref()
        .map(|level| level.parse().ok())
        .or(arguments.strict.then_some(Some(Severity::Warning)));
    let mut policy = Policy { fail_on, since: None };
    if let Some(revision) = revision {
        let repository = Repository::open(&project.analysis.layout.top)?;
        // Before the first commit, everything is a change.
        if revision != "HEAD" || !repository.is_unborn()? {
            let base = repository.base(revision)?;
            policy.since = Some(Since::new(revision, Comparison::new(repository, base, &project.analysis.files)?));
        }
    }
    let report = Validation::new(project, &nested, &policy)?;
    match options.format {
        Format::Sarif => options.print_json(&sarif::log(&report))?,
        Format::Github => options.print(&github::annotations(&report))?,
        Format::Text if options.is_for_terminal() => options.print(&terminal::findings(&report, &project.analysis))?,
        Format::Junit => options.print(&junit::report(&report))?,
        Format::Markdown => options.print_page(&report.as_comment())?,
        _ => options.print_report(&report)?,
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
        let is_nested = *path != outer.layout.start && !is_skipped(outer, path) && path.name() != ".agents";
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

/// Whether `recursive_exclude` names the folder, or one above it.
fn is_skipped(outer: &Analysis, folder: &RelPath) -> bool {
    let folder = RelPath::new(folder.below(&outer.layout.root).unwrap_or_default());
    let mut patterns = outer.config.recursive_exclude.iter().map(|it| it.trim_start_matches("./").trim_matches('/'));
    patterns.any(|pattern| folder.lineage().skip(1).any(|step| fast_glob::glob_match(pattern, step)))
}
