//! The server's own requests, which `docs/editors.md` describes.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};

use super::actions::accepting;
use crate::analysis::Analysis;
use crate::config::areas::UNCLASSIFIED;
use crate::config::write::NewAccept;
use crate::fix::accept::is_for;
use crate::load::{Artifact, Kind};
use crate::lsp::server::Server;
use crate::lsp::uri;
use crate::lsp::view::EditorView;
use crate::output::{html, show, text};
use crate::project::Project;
use crate::report::bill::Bill;
use crate::report::inventory::InventoryReport;
use crate::report::start::Start;
use crate::report::why::Why;
use crate::report::{Report, words};
use crate::rules::Rule;
use crate::rules::finding::Finding;
use crate::syntax::glob::PathGlob;
use crate::text::{RelPath, about, counted, escape, grouped, series};
use crate::{clients, report};

const MOST_NAMED: usize = 5;

/// The reports stay as they are until they are written: as a `Value`, a large one takes ten times its size.
#[derive(Serialize)]
#[serde(untagged)]
pub(in crate::lsp) enum Answer<'a> {
    Report(Box<Start<'a>>),
    Inventory(Box<InventoryReport<'a>>),
    Other(Value),
}

/// `method` is without its prefix `exposure/`.
pub(in crate::lsp) fn answer<'a>(server: &'a mut Server, method: &str, params: &Value) -> Result<Answer<'a>> {
    if method == "page" {
        return page(server, params).map(Answer::Other);
    }
    let server = &*server;
    let analysis = || target(server, params).map(|(view, _)| view.analysis);
    Ok(Answer::Other(match method {
        "report" => return Ok(Answer::Report(Box::new(Start::new(analysis()?)))),
        "inventory" => return Ok(Answer::Inventory(Box::new(InventoryReport::new(analysis()?)))),
        "summary" => json!({ "text": text::page(&Start::new(analysis()?).for_people().page()) }),
        "show" => json!({ "text": show::start_text(analysis()?) }),
        "why" => why(server, params)?,
        "clients" => clients_known(analysis().ok()),
        "status" => status(server, params),
        "tree" => tree(server, params)?,
        "accept" => accept(server, params)?,

        _ => return Err(Error::method_not_found()),
    }))
}

/// The workspace that holds `uri`, with that path; else the first.
fn target<'a>(server: &'a Server, params: &Value) -> Result<(EditorView<'a>, Option<RelPath>)> {
    let path = params["uri"].as_str().and_then(|text| uri::to_path(&text.parse().ok()?));
    let named = path.and_then(|path| server.workspace_of(&path)).map(|(workspace, name)| (workspace, Some(name)));
    let (workspace, name) =
        named.or(server.workspaces.first().map(|first| (first, None))).ok_or_else(|| failure("no folder is open"))?;
    Ok((EditorView::new(&server.editor, &server.buffers, workspace), name))
}

/// The advice is tried on the project, which ends as it began.
fn page(server: &mut Server, params: &Value) -> Result<Value> {
    let (view, _) = target(server, params)?;
    report::require_sound_map(view.analysis).map_err(|error| failure(error.to_string()))?;
    let index = server.workspaces.iter().position(|it| std::ptr::eq(it, view.workspace)).unwrap_or_default();
    let bill = Bill::new(&mut server.workspaces[index].project, &mut |_| {});
    let (view, _) = target(server, params)?;
    let link = |shown: &str, line: usize| {
        let path = view.analysis.layout.start.resolve(shown).filter(|it| view.analysis.files.reader().is_file(it))?;
        Some(format!("{}#L{}", view.uri_of_name(&path)?.as_str(), line.max(1)))
    };
    Ok(json!({ "html": html::page(&bill, view.analysis, &link) }))
}

fn why(server: &Server, params: &Value) -> Result<Value> {
    let (view, name) = target(server, params)?;
    let name = name.ok_or_else(|| failure("the file lies in no open repository"))?;
    Ok(json!({ "text": text::page(&Why::new(&view.workspace.project, &name).for_people().page()) }))
}

fn status(server: &Server, params: &Value) -> Value {
    let Ok((view, name)) = target(server, params) else {
        let text = "no folder";
        return json!({ "root": "", "model": "", "harness": "", "title": "", "tokenizer": "", "startTokens": 0, "startBudget": 0, "overBudget": false, "text": text, "detail": text });
    };
    let analysis = view.analysis;
    let (config, inventory) = (&analysis.config, analysis.session());
    let (tokens, budget) = (inventory.start_tokens(), config.exposure.budget.as_ref().map_or(0, |budget| budget.value));
    let (text, detail) = if let Err(error) = report::require_config(analysis) {
        ("configuration error".into(), error.to_string())
    } else {
        let (client, model) = (config.exposure.client.title, words::model(config.model, &[config.exposure.client]));
        (
            words::standing(analysis),
            format!(
                "{client} starts with {}.\nModel: {model}; {}.",
                about(tokens),
                words::estimates(analysis, &[analysis.client()])
            ),
        )
    };
    json!({
        "root": analysis.files.absolute(&analysis.layout.start),
        "model": config.model,
        "harness": config.exposure.client,
    "title": config.exposure.client.title,
    "tokenizer": inventory.tokenizer(),
        "startTokens": tokens,
        "startBudget": budget,
        "overBudget": budget > 0 && tokens > budget,
        "text": text,
        "detail": detail,
        "error": config.errors.first().and_then(|problem| view.location(&problem.place)),
        "read": name.and_then(|name| first_read(analysis, &name)),
    })
}

/// What reading a source file brings in. `None` for any other path.
fn first_read(analysis: &Analysis, path: &RelPath) -> Option<Value> {
    if clients::is_own_file(path) || !analysis.config.errors.is_empty() || !analysis.files.reader().is_file(path) {
        return None;
    }
    let mut brought = analysis.session().after_reading(std::slice::from_ref(path), &analysis.files);
    brought.retain(|it| it.artifact.waits_for_read());
    brought.sort_by_key(|it| Reverse(it.tokens));
    let tokens = brought.iter().map(|it| it.tokens).sum();
    let each = brought
        .iter()
        .take(MOST_NAMED)
        .map(|it| format!("{} (~{})", analysis.show(it.artifact.path()), grouped(it.tokens)));
    let more = (brought.len() > MOST_NAMED).then(|| format!("{} more", brought.len() - MOST_NAMED));
    let detail = match tokens {
        0 => "Reading this file brings in nothing.".to_owned(),
        _ => format!("Reading this file brings in {}: {}.", about(tokens), series(each.chain(more), "and")),
    };
    Some(json!({
        "tokens": tokens,
        "overBudget": analysis.config.exposure.read_budget.as_ref().is_some_and(|budget| tokens > budget.value),
        "text": if tokens > 0 { format!("+{} on read", grouped(tokens)) } else { String::new() },
        "detail": escape::line(&detail),
    }))
}

fn clients_known(analysis: Option<&Analysis>) -> Value {
    let is_in_use = |client| analysis.is_some_and(|analysis| analysis.config.clients.contains(client));
    let known = clients::ALL.iter().map(|it| {
        let paths = if it.markers.is_empty() { [it.folders, &[it.instructions]].concat() } else { it.markers.into() };
        json!({ "harness": it, "title": it.title, "paths": paths, "inUse": is_in_use(it) })
    });
    json!({ "clients": known.collect::<Value>() })
}

fn tree(server: &Server, params: &Value) -> Result<Value> {
    let (view, _) = target(server, params)?;
    let (analysis, is_by_area) = (view.analysis, params["groupBy"] == "area");
    let area = |artifact: &Artifact| analysis.place(artifact).map_or(UNCLASSIFIED, |placement| placement.name());
    let mut groups: BTreeMap<_, Vec<&Artifact>> = BTreeMap::new();
    for artifact in analysis.session().artifacts().filter(|artifact| artifact.kind != Kind::Settings) {
        let key = if is_by_area {
            (None, area(artifact))
        } else {
            (Some(artifact.phase().rank()), artifact.phase().in_words())
        };
        groups.entry(key).or_default().push(artifact);
    }
    let sum = |artifacts: &[&Artifact]| artifacts.iter().map(|artifact| artifact.tokens()).sum::<usize>();
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|((rank, _), artifacts)| (*rank, Reverse(sum(artifacts))));
    let groups = groups.into_iter().map(|((_, label), mut artifacts)| {
        artifacts.sort_by_key(|artifact| Reverse(artifact.tokens()));
        let items = artifacts.iter().map(|artifact| {
            let other = if is_by_area { artifact.phase().in_words() } else { area(artifact) };
            let cause = words::cause(artifact, &analysis.session().session);
            json!({
                "label": escape::line(&artifact.name),
                "description": if other == UNCLASSIFIED { words::tokens(artifact.tokens()) } else { format!("{} · {other}", words::tokens(artifact.tokens())) },
                "tooltip": escape::lines(&format!("{}\n{}: {cause}", analysis.show(artifact.path()), artifact.phase().in_words())),
                "kind": artifact.kind,
                "phase": artifact.phase(),
                "tokens": artifact.tokens(),
                "uri": view.uri(artifact.file()),
            })
        });
        let description = format!("{} · {}", words::tokens(sum(&artifacts)), counted(artifacts.len(), "artifact"));
        json!({ "label": label, "description": description, "tokens": sum(&artifacts), "items": items.collect::<Value>() })
    });
    Ok(json!({ "groups": groups.collect::<Value>() }))
}

fn accept(server: &Server, params: &Value) -> Result<Value> {
    let text = |key: &str| {
        let value = params[key].as_str().filter(|value| !value.trim().is_empty());
        value.map(str::to_owned).ok_or_else(|| Error::invalid_params(format!("an acceptance needs a {key}")))
    };
    let rule = Rule::named(&text("code")?)
        .filter(|rule| rule.can_be_accepted())
        .ok_or_else(|| Error::invalid_params("this rule cannot be accepted"))?;
    let (path, matches, reason) = (text("path")?, text("match")?, text("reason")?);
    let mut entry = NewAccept { code: rule.code, path, matches, count: None, reason };
    let (view, _) = target(server, params)?;
    entry.count = open_count(&view.workspace.project, &entry);
    let (edit, uri) = accepting(&view, rule, entry).ok_or_else(|| failure("the configuration is not valid TOML"))?;
    Ok(json!({ "edit": edit, "uri": uri }))
}

/// How many open findings an entry is for, if any. It is taken now, as they may have changed since the fix was offered.
fn open_count(project: &Project, entry: &NewAccept) -> Option<usize> {
    let open = project.findings().into_iter().filter(|it| it.is_open() && it.finding.rule.code == entry.code);
    let open: Vec<&Finding> = open.map(|it| &*it.finding).collect();
    let mut count = open.iter().filter(|it| is_for(&project.analysis, entry, it)).count();
    if count == 0 {
        // An editor may send a glob and a match of its own.
        let (glob, root) = (PathGlob::new(&entry.path)?, &project.analysis.layout.root);
        let matching = open.iter().filter(|it| it.message.contains(&entry.matches));
        count = matching.filter(|it| glob.matches(&it.path().relative_to(root))).count();
    }
    (count > 0).then_some(count)
}

/// The protocol's `RequestFailed`.
fn failure(message: impl Into<Cow<'static, str>>) -> Error {
    Error { code: ErrorCode::ServerError(-32803), message: message.into(), data: None }
}
