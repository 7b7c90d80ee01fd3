//! The command line. Only this module prints, and only `write` changes a repository.

mod accept;
mod advise;
mod args;
mod explain;
mod help;
mod history;
mod hook;
mod init;
mod mcp;
mod open;
mod print;
mod validate;
mod write;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::{CommandFactory, FromArgMatches};

use self::args::{Cli, Command, Format, Options};
use crate::config::Overrides;
use crate::config::layout::Fallback;
use crate::files::{Comparison, Store};
use crate::git::Repository;
use crate::lsp;
use crate::output::{html, show};
use crate::project::{Project, analyse};
use crate::report::areas::Areas;
use crate::report::bill::Bill;
use crate::report::clients::Clients;
use crate::report::collisions::CollisionsReport;
use crate::report::diff::Diff;
use crate::report::inventory::InventoryReport;
use crate::report::leakage::Leakage;
use crate::report::plugins::PluginCosts;
use crate::report::reads::Reads;
use crate::report::schema::SCHEMAS;
use crate::report::start::Start;
use crate::report::starts::Starts;
use crate::report::why::Why;
use crate::text::escape;

/// How a command that could run ends.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Fine,
    Findings,
}

impl Status {
    fn failing_if(fails: bool) -> Status {
        if fails { Status::Findings } else { Status::Fine }
    }
}

/// Runs the `exposure` program on the process's arguments.
///
/// The exit code is 0 if all is fine, 1 if the command could not run, and 2 for findings.
#[must_use]
pub fn run() -> ExitCode {
    let cli = match help::command().try_get_matches().and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        // clap's own code for a usage error is 2, which here means findings.
        Err(error) => {
            _ = error.print();
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    let outcome = match cli.command {
        Some(Command::Lsp { editor_process, .. }) => cli.options.overrides().map(|it| lsp::serve(it, editor_process)),
        _ => execute(cli.command.as_ref(), &cli.options).map(|status| match status {
            Status::Fine => ExitCode::SUCCESS,
            Status::Findings => ExitCode::from(2),
        }),
    };
    outcome.unwrap_or_else(|error| {
        for line in format!("{error:#}").lines() {
            _ = writeln!(std::io::stderr(), "error: {}", escape::line(line));
        }
        ExitCode::FAILURE
    })
}

fn execute(command: Option<&Command>, options: &Options) -> anyhow::Result<Status> {
    args::check_format(command, options.format)?;
    match command {
        None if options.format == Format::Html => return page(options),
        None => return report(options),
        Some(Command::Inventory { with_text }) => inventory(options, *with_text)?,
        Some(Command::Areas) => options.print_report(&Areas::new(open::analysis(options)?)?)?,
        Some(Command::Collisions { min_score, limit }) => {
            let analysis = open::analysis(options)?;
            let min_score = min_score.unwrap_or(analysis.min_score());
            options.print_report(&CollisionsReport::new(analysis, min_score, or_all(*limit))?)?;
        }
        Some(Command::Leakage) => return leakage(options),
        Some(Command::Validate(arguments)) => return validate::run(options, arguments),
        Some(Command::Advise(arguments)) => advise::run(options, arguments)?,
        Some(Command::Show { read }) => show(options, read)?,
        Some(Command::Clients) => options.print_report(&Clients::new(open::analysis(options)?))?,
        Some(Command::Why { path }) => {
            let project = open::project(open::layout(options, Fallback::RepositoryTop)?, options.overrides()?)?;
            options.print_report(&Why::new(project, &open::locate(&project.analysis, path)?))?;
        }
        Some(Command::Diff { revision, max_growth }) => return diff(options, revision, *max_growth),
        Some(Command::Reads) => options.print_report(&Reads::new(open::analysis(options)?))?,
        Some(Command::Mcp(arguments)) => mcp::run(options, arguments)?,
        Some(Command::Plugins) => options.print_report(&PluginCosts::new(open::analysis(options)?)?)?,
        Some(Command::History { limit }) => history::run(options, or_all(*limit))?,
        Some(Command::Starts) => options.print_report(&Starts::new(open::analysis(options)?))?,
        Some(Command::Init { print }) => {
            init::run(options, if *print { init::Destination::Screen } else { init::Destination::File })?;
        }
        Some(Command::Accept(arguments)) => accept::run(options, arguments)?,
        Some(Command::Explain { rule }) => explain::run(options, rule.as_deref())?,
        Some(Command::Schema { name }) => {
            let (_, generate) = SCHEMAS.iter().find(|(known, _)| known == name).context("unknown schema")?;
            options.print_json(&generate())?;
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "exposure", &mut script);
            options.print(&String::from_utf8_lossy(&script))?;
        }
        Some(Command::Hook { state }) => hook::run(options, state)?,
        Some(Command::Lsp { .. }) => {}
    }
    Ok(Status::Fine)
}

/// A `--limit` of 0 is none.
fn or_all(limit: usize) -> usize {
    if limit == 0 { usize::MAX } else { limit }
}

fn report(options: &Options) -> anyhow::Result<Status> {
    let report = Start::new(open::analysis(options)?);
    options.print_report(&report)?;
    if options.format == Format::Text && options.is_for_terminal() {
        advise::hint(options)?;
    }
    Ok(Status::failing_if(report.fails_budget()))
}

fn page(options: &Options) -> anyhow::Result<Status> {
    let project = open::sound_project(open::layout(options, Fallback::Here)?, options.overrides()?)?;
    let bill = history::with_progress(|progress| Bill::new(project, progress));
    options.print(&html::page(&bill, &project.analysis, &|_, _| None))?;
    Ok(Status::failing_if(Start::new(&project.analysis).fails_budget()))
}

fn show(options: &Options, reads: &[PathBuf]) -> anyhow::Result<()> {
    let analysis = open::analysis(options)?;
    let paths: Vec<_> = reads.iter().map(|path| open::locate(analysis, path)).collect::<Result<_, _>>()?;
    if let Some(missing) = paths.iter().find(|path| !analysis.files.reader().is_file(path)) {
        bail!("{} is not a file", analysis.show(missing));
    }
    options.print(&if paths.is_empty() { show::start_text(analysis) } else { show::read_text(analysis, &paths) })
}

fn inventory(options: &Options, with_text: bool) -> anyhow::Result<()> {
    if with_text && options.format != Format::Json {
        bail!("--with-text needs --format json");
    }
    let analysis = open::analysis(options)?;
    let mut report = InventoryReport::new(analysis);
    if with_text {
        report.add_texts(analysis.listed());
    }
    options.print_report(&report)
}

fn leakage(options: &Options) -> anyhow::Result<Status> {
    // `[lint] analyzers` narrows `validate`, not this command.
    let overrides = Overrides { analyzers: vec!["exposure".into(), "config".into()], ..options.overrides()? };
    let report = Leakage::new(open::sound_project(open::layout(options, Fallback::Here)?, overrides)?)?;
    options.print_report(&report)?;
    Ok(Status::failing_if(report.fails()))
}

fn diff(options: &Options, revision: &str, max_growth: Option<u32>) -> anyhow::Result<Status> {
    let today =
        open::configured(open::layout(options, Fallback::RepositoryTop)?.in_own_repository(), options.overrides()?)?;
    let (layout, config) = (&today.layout, &today.config);
    let repository = Repository::open(&layout.top)?;
    let base = repository.base(revision)?;
    let comparison = Comparison::new(repository, base, &today.files)?;
    // Both sides are measured alike, whatever the revision's configuration chose.
    let open = |store, tokenizer| {
        let overrides = Overrides {
            model: Some(config.model),
            client: Some(today.client()),
            tokenizer,
            measurements: config.measurements.to_vec(),
            ..today.overrides.clone()
        };
        Project::new(analyse(layout.clone(), overrides, store))
    };
    let after = open(Store::Snapshot(comparison.after()), config.tokenizer);
    let before = open(Store::Snapshot(comparison.before()), Some(after.analysis.session().tokenizer()));
    let report = Diff::new(&today, [&before, &after], revision, max_growth);
    comparison.require_whole()?;
    options.print_report(&report)?;
    Ok(Status::failing_if(report.fails()))
}
