//! `exposure validate`.

use std::io::Write;
use std::path::Path;

use anyhow::ensure;

use super::args::{Format, Options, Validate};
use super::{Status, open, write};
use crate::analysis::Analysis;
use crate::config::layout::{AI_RULEZ_FILES, Fallback, Layout};
use crate::config::lint::Severity;
use crate::config::{OWN_FILE, Overrides, lint};
use crate::files::{Comparison, Target};
use crate::fix::all::{Fixes, fix_all};
use crate::fix::bench::Bench;
use crate::fix::draft::Draft;
use crate::git::Repository;
use crate::output::{github, junit, sarif, terminal};
use crate::project::Project;
use crate::project::caused::Caused;
use crate::report::validate::{Policy, Since, Validation};
use crate::rules::finding::Finding;
use crate::text::{RelPath, escape};

pub(super) fn run(options: &Options, arguments: &Validate) -> anyhow::Result<Status> {
    let is_fixing = arguments.fix || arguments.diff;
    ensure!(is_fixing || !arguments.unsafe_fixes, "--unsafe-fixes needs --fix or --diff");
    ensure!(!arguments.diff || options.format == Format::Text, "--diff prints a patch, and has no other format");
    if is_fixing {
        fix(options, arguments)?;
    }
    if arguments.diff {
        return Ok(Status::Fine);
    }
    let Run { projects, mut policy } = Run::open(options, arguments)?;
    if matches!(options.format, Format::Json | Format::Sarif) || options.is_for_terminal() {
        projects.iter_mut().for_each(|project| policy.offers.add(project));
    }
    let report = Validation::new(&projects[0], &projects[1..], &policy)?;
    match options.format {
        Format::Sarif => options.print_json(&sarif::log(&report))?,
        Format::Github => options.print(&github::annotations(&report))?,
        Format::Text if options.is_for_terminal() => {
            options.print(&terminal::findings(&report, &projects[0].analysis))?;
        }
        Format::Junit => options.print(&junit::report(&report))?,
        Format::Markdown => options.print_page(&report.as_comment())?,
        _ => options.print_report(&report)?,
    }
    Ok(Status::failing_if(report.fails))
}

/// Writes the fixes, or prints their patch.
fn fix(options: &Options, arguments: &Validate) -> anyhow::Result<()> {
    let _lock = write::lock(&open::layout(options, Fallback::RepositoryTop)?);
    let Run { projects, policy } = Run::open(options, arguments)?;
    let layout = projects[0].analysis.layout.clone();
    let (mut draft, mut notes) = (Draft::default(), Vec::new());
    for (index, project) in projects.iter_mut().enumerate() {
        let changed = policy.since.as_ref().map(|since| since.subjects(project)).transpose()?;
        let is_chosen = |finding: &Finding| {
            policy.only.get(index).is_none_or(|only| only.holds(finding))
                && changed.as_ref().is_none_or(|changed| changed.contains(&finding.identity()))
        };
        let mut bench = Bench::new(project);
        bench.go_to(draft);
        let fixes = if arguments.unsafe_fixes { Fixes::UnsafeToo } else { Fixes::Safe };
        for (finding, offer) in fix_all(&mut bench, fixes, &is_chosen) {
            let path = finding.path().relative_to(&layout.start);
            notes.push(format!("fixed {path}:{}: {} {}", finding.line, finding.rule.code, offer.fix.title));
        }
        draft = bench.draft().clone();
    }
    if arguments.diff {
        return options.print_patch(&draft);
    }
    write::apply(&layout, &draft)?;
    // Standard output is the report's.
    notes.iter().for_each(|note| _ = writeln!(std::io::stderr(), "{}", escape::line(note)));
    Ok(())
}

struct Run<'a> {
    /// The one in which the run starts, then those inside it.
    projects: &'static mut [Project],
    policy: Policy<'a>,
}

impl<'a> Run<'a> {
    fn open(options: &Options, arguments: &'a Validate) -> anyhow::Result<Run<'a>> {
        let analyzers =
            arguments.analyzer.iter().map(|name| lint::analyzer(name).map(str::to_owned).map_err(anyhow::Error::msg));
        let baseline = arguments.baseline.as_deref().map(open::existing_file).transpose()?;
        let overrides = Overrides { analyzers: analyzers.collect::<Result<_, _>>()?, baseline, ..options.overrides()? };
        let revision = arguments.changed.as_ref().or(arguments.since.as_ref());
        let layout = open::layout(options, Fallback::RepositoryTop)?;
        let layout = if revision.is_some() { layout.in_own_repository() } else { layout };
        let mut projects = vec![Project::new(open::configured(layout, overrides)?)];
        if arguments.recursive {
            projects.extend(nested_projects(&projects[0].analysis)?);
        }
        let outer = &projects[0].analysis;
        let paths: Vec<RelPath> = arguments.paths.iter().map(|path| given(outer, path)).collect::<Result<_, _>>()?;
        let fail_on = arguments.fail_on.as_deref().map(|level| level.parse().ok());
        let mut policy = Policy {
            fail_on: fail_on.or(arguments.strict.then_some(Some(Severity::Warning))),
            since: revision.map(|revision| since(outer, revision)).transpose()?.flatten(),
            ..Policy::default()
        };
        if !paths.is_empty() {
            policy.only = projects.iter_mut().map(|project| Caused::new(project, &paths)).collect();
        }
        Ok(Run { projects: projects.leak(), policy })
    }
}

fn given(analysis: &Analysis, written: &Path) -> anyhow::Result<RelPath> {
    let path = open::locate(analysis, written)?;
    ensure!(analysis.files.reader().resolve(&path) != Target::Missing, "{} does not exist", written.display());
    Ok(path)
}

/// `None` before the first commit, when everything is a change.
fn since<'a>(analysis: &Analysis, revision: &'a str) -> anyhow::Result<Option<Since<'a>>> {
    let repository = Repository::open(&analysis.layout.top)?;
    if revision == "HEAD" && repository.is_unborn()? {
        return Ok(None);
    }
    let base = repository.base(revision)?;
    Ok(Some(Since::new(revision, Comparison::new(repository, base, &analysis.files)?)))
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
