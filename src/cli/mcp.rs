//! `exposure mcp`.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::bail;

use super::args::{Mcp, Options};
use super::{open, write};
use crate::analysis::Analysis;
use crate::config::layout::Fallback;
use crate::config::measurements::saving;
use crate::fix::{Edit, Fix};
use crate::load::server::{Measurement, Offer, Server};
use crate::load::{Artifact, Model};
use crate::mcp::{self, Answer, Start};
use crate::report::servers::{self, Servers};
use crate::text::escape::quoted;
use crate::text::{Span, counted, nearest};

type Declared<'a> = (&'a Artifact, &'a Server);

pub(super) fn run(options: &Options, arguments: &Mcp) -> anyhow::Result<()> {
    let layout = open::layout(options, Fallback::Here)?;
    let _lock = arguments.save.then(|| write::lock(&layout));
    let project = open::sound_project(layout, options.overrides()?)?;
    let analysis = &project.analysis;
    let chosen = choose(analysis, &arguments.names)?;
    let mut answers = Vec::new();
    if arguments.run {
        answers = ask(analysis, &chosen, Duration::from_secs(arguments.timeout.into()))?;
    }
    answers.resize_with(chosen.len(), || None);

    let rows = chosen.iter().zip(&answers).map(|(&(artifact, server), answer)| {
        let outcome = answer.as_ref().map(|it| it.as_ref().map(|offer| server.price(offer)).map_err(String::clone));
        (artifact, server, outcome)
    });
    let mut report = Servers::new(analysis, rows);
    if arguments.save {
        let offers: Vec<(&Server, &Offer)> = chosen
            .iter()
            .zip(&answers)
            .filter(|(it, _)| !it.0.path().is_users())
            .filter_map(|(it, answer)| Some((it.1, answer.as_ref()?.as_ref().ok()?)))
            .collect();
        let measurements = measurements(analysis, &offers);
        report.notes.push(what_is_saved(analysis, offers.len()));
        if chosen.iter().any(|(artifact, _)| artifact.path().is_users()) {
            report.notes.push("the figures of your own servers are not saved, as the team shares that file".into());
        }
        if !measurements.is_empty() {
            let fix = save(analysis, &measurements);
            write::configuration(project, &fix)?;
        }
    }
    options.print_report(&report)
}

/// The servers with these names; with none, all.
fn choose<'a>(analysis: &'a Analysis, names: &[String]) -> anyhow::Result<Vec<Declared<'a>>> {
    let mut all = servers::of(analysis, analysis.client());
    let known = || all.iter().map(|(_, server)| &*server.name);
    if let Some(name) = names.iter().find(|name| known().all(|known| known != *name)) {
        let hint = nearest(name, known()).map(|near| format!("; did you mean {}?", quoted(near))).unwrap_or_default();
        bail!("{} has no MCP server {}{hint}", analysis.client().title, quoted(name));
    }
    all.retain(|(_, server)| names.is_empty() || names.contains(&server.name));
    Ok(all)
}

/// One answer for each server, but for the remote ones.
fn ask(analysis: &Analysis, chosen: &[Declared<'_>], patience: Duration) -> anyhow::Result<Vec<Option<Answer>>> {
    let top = &analysis.layout.top;
    let folder = analysis.layout.start.to_native(top);
    let starts: Vec<Start> = chosen
        .iter()
        .filter_map(|(artifact, server)| Start::new(server, &folder, &artifact.path().parent().to_native(top)))
        .collect();
    if io::stderr().is_terminal() && !starts.is_empty() {
        _ = writeln!(io::stderr(), "starting {}", counted(starts.len(), "server"));
    }
    let mut answers = mcp::ask_all(starts, patience)?.into_iter();
    Ok(chosen.iter().map(|(_, server)| server.launch().and_then(|_| answers.next())).collect())
}

/// For the selected client, and for each other one in use that starts the same program in the same way.
fn measurements(analysis: &Analysis, offers: &[(&Server, &Offer)]) -> Vec<Measurement> {
    let mut all = Vec::new();
    for client in analysis.shown_clients() {
        for (artifact, server) in servers::of(analysis, client).into_iter().filter(|it| !it.0.path().is_users()) {
            if let Some((_, offer)) =
                offers.iter().find(|(run, _)| run.name == server.name && run.reach == server.reach)
            {
                all.push(Measurement {
                    name: server.name.clone(),
                    path: artifact.path().relative_to(&analysis.layout.root),
                    client,
                    digest: server.digest(),
                    figures: server.price(offer),
                });
            }
        }
    }
    all
}

fn save(analysis: &Analysis, measurements: &[Measurement]) -> Fix {
    let path = analysis.layout.own_file();
    let edit = match analysis.files.reader().open(&path) {
        Some(file) => Edit::Replace(file.at(Span::new(0, file.text().len())), saving(file.text(), measurements)),
        None => Edit::Create(path, saving("", measurements)),
    };
    Fix::new("Save the figures", edit)
}

fn what_is_saved(analysis: &Analysis, count: usize) -> String {
    if count == 0 {
        return "no server of the project was measured, so nothing was saved".into();
    }
    let file = analysis.show(&analysis.layout.own_file());
    let limit = if analysis.config.model == Model::AiRulez { "; they count only under --model observed" } else { "" };
    format!("saved the figures of {} in {file}{limit}", counted(count, "server"))
}
