//! `exposure advise`.

use std::io::{self, IsTerminal};

use anyhow::{Context, bail, ensure};

use super::args::{Advise, Format, Options};
use super::{open, write};
use crate::advice::{self, Move};
use crate::analysis::Analysis;
use crate::config::layout::Fallback;
use crate::config::write::declining;
use crate::fix::bench::Bench;
use crate::fix::{Edit, Fix};
use crate::report::advice::{Advice, Row};
use crate::report::{self, Page, words};
use crate::text::{counted, escape, grouped};

pub(super) fn run(options: &Options, arguments: &Advise) -> anyhow::Result<()> {
    let is_report = arguments.apply.is_none() && arguments.decline.is_empty() && !arguments.diff;
    ensure!(!arguments.diff || options.format == Format::Text, "--diff prints a patch, and has no other format");
    let layout = open::layout(options, Fallback::Here)?;
    let _lock = (!is_report).then(|| write::lock(&layout));
    let mut bench = Bench::new(open::sound_project(layout.clone(), options.overrides()?)?);
    let moves = advice::moves(&mut bench);
    if is_report {
        return options.print_report(&Advice::with_total(&mut bench, &moves));
    }
    let before = bench.analysis().session().start_tokens();
    let (made, declined) = match arguments.apply.as_deref() {
        Some([]) if !arguments.diff => ask(options, &mut bench, &moves)?,
        None if !arguments.diff => (Vec::new(), named(&moves, &arguments.decline)?),
        None | Some([]) => (make(&mut bench, &moves, &["all".into()])?, Vec::new()),
        Some(choices) => (make(&mut bench, &moves, choices)?, Vec::new()),
    };
    if arguments.diff {
        return options.print_patch(bench.draft());
    }
    if !declined.is_empty() {
        write::require_inside(&layout.own_file())?;
        bench.add(&decline(bench.analysis(), &declined));
        report::require_config(bench.analysis())
            .context("nothing was written, as the configuration would be unusable")?;
    }
    write::apply(&layout, bench.draft())?;
    let after = bench.analysis().session().start_tokens();
    if options.format == Format::Json {
        return options.print_report(&Advice::new(bench.analysis(), made, (before, after)));
    }
    let mut page = Page::default();
    let lines = made.iter().map(|it| format!("{}: {}", Row::new(bench.analysis(), it).place(), it.summary));
    page.list(&format!("Made {}:", counted(made.len(), "move")), lines);
    if !declined.is_empty() {
        let file = bench.analysis().show(&layout.own_file());
        page.line(format!("Declined {} in {file}.", counted(declined.len(), "move")));
    }
    page.line(if made.is_empty() {
        "No move was made.".into()
    } else {
        format!("The start went from ~{} to {}.", grouped(before), words::tokens(after))
    });
    options.print_page(&page)
}

/// The best few moves, after the start report.
pub(super) fn hint(options: &Options) -> anyhow::Result<()> {
    let mut bench = Bench::new(open::sound_project(open::layout(options, Fallback::Here)?, options.overrides()?)?);
    let moves = advice::moves(&mut bench);
    options.print_page(&Advice::with_total(&mut bench, &moves).hint())
}

fn named<'a>(moves: &'a [Move], ids: &[String]) -> anyhow::Result<Vec<&'a Move>> {
    if let Some(unknown) = ids.iter().find(|id| !moves.iter().any(|it| it.id == **id)) {
        bail!("no move has the id {}; `exposure advise` lists today's", escape::quoted(unknown));
    }
    Ok(moves.iter().filter(|it| ids.contains(&it.id)).collect())
}

/// Adds the chosen moves to the bench. Of `all` and `safe`, one that an earlier move has overtaken is left out.
fn make<'a>(bench: &mut Bench<'_>, moves: &'a [Move], choices: &[String]) -> anyhow::Result<Vec<&'a Move>> {
    let has = |word: &str| choices.iter().any(|choice| choice == word);
    named(moves, &choices.iter().filter(|it| *it != "all" && *it != "safe").cloned().collect::<Vec<_>>())?;
    let mut made = Vec::new();
    for chosen in moves.iter().filter(|it| has("all") || (has("safe") && it.is_safe()) || has(&it.id)) {
        if chosen.add_to(bench) {
            made.push(chosen);
        } else if has(&chosen.id) {
            bail!("move {} cannot be made together with the others; nothing was written", chosen.id);
        }
    }
    Ok(made)
}

/// Shows each move with its patch. Gives those that were taken, which are on the bench, and those declined.
fn ask<'a>(
    options: &Options,
    bench: &mut Bench<'_>,
    moves: &'a [Move],
) -> anyhow::Result<(Vec<&'a Move>, Vec<&'a Move>)> {
    ensure!(
        options.is_for_terminal() && io::stdin().is_terminal(),
        "--apply needs an id, `safe` or `all`, or a terminal"
    );
    let (mut made, mut declined) = (Vec::new(), Vec::new());
    for found in moves {
        let taken = bench.draft().clone();
        if !found.add_to(bench) {
            continue;
        }
        let mut page = Page::default();
        Row::new(bench.analysis(), found).write(&mut page);
        options.print_page(&page)?;
        options.print_patch(&found.alone)?;
        options.print("Make this move? [y]es, [n]o, [d]ecline for good, [q]uit: ")?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).context("cannot read the answer")?;
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => made.push(found),
            other => {
                bench.go_to(taken);
                declined.extend(matches!(other, "d" | "decline").then_some(found));
                if answer.is_empty() || other.starts_with('q') {
                    break;
                }
            }
        }
    }
    Ok((made, declined))
}

fn decline(analysis: &Analysis, moves: &[&Move]) -> Fix {
    let path = analysis.layout.own_file();
    let summary = |it: &Move| format!("{}: {}", it.proposal.file.path.relative_to(&analysis.layout.root), it.summary);
    let entries: Vec<(&str, String)> = moves.iter().map(|it| (&*it.id, summary(it))).collect();
    let edit = match analysis.files.reader().open(&path) {
        Some(file) => {
            let (span, addition) = declining(file.text(), &entries);
            Edit::Replace(file.at(span), addition)
        }
        None => Edit::Create(path, declining("", &entries).1),
    };
    Fix::new("Decline", edit)
}
