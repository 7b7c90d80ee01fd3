//! The first screen: what is heavy, whose it is, and what to do.

use std::collections::BTreeMap;

use super::element::{Element, bar, tag};
use super::{Context, files, to_do, treemap};
use crate::report::not_counted::Source;
use crate::report::words;
use crate::text::{counted, grouped, series};

const MOST_GROUPS: usize = 5;
/// Findings take the places that moves leave.
const MOST_STEPS: usize = 3;

pub(super) fn first_screen(cx: &Context<'_>) -> Element {
    let heavy = if cx.bill.groups.is_empty() {
        tag("p.quiet").text("No file of this repository is in the start text.")
    } else {
        treemap::treemap(cx)
    };
    let cards = tag("div.answers")
        .child(tag("section.card.heavy").child(tag("h2").text("What is heavy")).child(heavy))
        .child(owners(cx))
        .child(next_steps(cx));
    tag("div").child(headline(cx)).child(cards)
}

fn headline(cx: &Context<'_>) -> Element {
    let client = cx.analysis.client();
    let title = tag("h1")
        .text(format!("Every {} session starts with ", client.title))
        .child(tag("em").text(words::tokens(cx.total)));
    let stop = words::stop(cx.analysis.session()).map(|stop| format!("{} {stop}", client.title));
    let unmeasured = client.version.is_none().then(|| tag("li").text("by its documentation"));
    let others = cx.bill.clients.clients.iter().filter(|it| it.harness != client).map(|it| {
        let figure = if it.stop.is_some() { "refuses to start".into() } else { words::tokens(it.start_tokens) };
        tag("li").text(format!("{} ", it.harness.label())).child(tag("b").text(figure))
    });
    let facts = tag("ul.facts")
        .children(unmeasured)
        .children(stop.map(|stop| tag("li.bad").text(stop)))
        .children(budget(cx))
        .children(others)
        .children(not_counted(cx));
    tag("div.headline").child(title).child(facts)
}

/// The user's own files are always left out, which is no news.
fn not_counted(cx: &Context<'_>) -> Option<Element> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for unknown in &cx.bill.not_counted {
        let noun = match unknown.kind {
            Source::McpServer => "MCP server",
            Source::Hook => "hook",
            Source::Plugin => "plugin",
            Source::UserFiles => continue,
        };
        *counts.entry(noun).or_default() += 1;
    }
    let text = format!("{} not counted", series(counts.iter().map(|(noun, count)| counted(*count, noun)), "and"));
    (!counts.is_empty()).then(|| tag("li").child(tag("a").with("href", "#not-counted").text(text)))
}

fn budget(cx: &Context<'_>) -> Option<Element> {
    let budget = cx.analysis.config.exposure.budget.as_ref()?.value;
    let of = format!("the budget of {}", grouped(budget));
    Some(if cx.total > budget {
        tag("li.bad").text(format!("{} over {of}", grouped(cx.total - budget)))
    } else if cx.analysis.session().unverifiable().is_empty() {
        tag("li.good").text(format!("{} left of {of}", grouped(budget - cx.total)))
    } else {
        tag("li.bad").text(format!("An import leaves {of} unverified"))
    })
}

fn owners(cx: &Context<'_>) -> Element {
    let groups = &cx.bill.groups;
    let rows = groups.iter().enumerate().take(MOST_GROUPS).map(|(index, group)| {
        let name = tag("a").with("href", format!("#{}", files::group_id(index))).text(&group.name);
        tag("li")
            .with("data-colour", treemap::colour(index))
            .child(tag("span.who").child(name).children(files::owner(cx, group)))
            .child(bar(group.tokens, cx.total))
            .child(tag("span.number").text(cx.share(group.tokens)))
    });
    let more = (groups.len() > MOST_GROUPS).then(|| {
        let rest = counted(groups.len() - MOST_GROUPS, if cx.bill.is_by_area { "more area" } else { "more kind" });
        tag("p.note").child(tag("a").with("href", "#files").text(rest))
    });
    let hint = match cx.analysis.config.map {
        Some(_) => "No area has start text of its own, so this is by kind.",
        None => "There is no area map, so this is by kind. `exposure init` drafts one with each team's folders.",
    };
    tag("section.card")
        .child(tag("h2").text("Whose it is"))
        .child(tag("ul.shares").children(rows))
        .children(more)
        .children((!cx.bill.is_by_area).then(|| tag("p.note").prose(hint)))
}

fn next_steps(cx: &Context<'_>) -> Element {
    let advice = &cx.bill.advice;
    let moves = advice.moves.iter().take(MOST_STEPS).map(|row| {
        let summary = tag("a").with("href", format!("#{}", to_do::move_id(row))).prose(&row.summary);
        let what = tag("span.what").child(summary).child(cx.file(&row.place(), &row.path, row.first_line));
        tag("li").child(to_do::saving(row)).child(what)
    });
    let gravest = cx.bill.findings.iter().filter_map(|all| all.first());
    let mends = gravest.take(MOST_STEPS.saturating_sub(advice.moves.len())).map(|reported| {
        let message = tag("a").with("href", "#findings").text(&reported.finding.message);
        let what = tag("span.what").child(message).child(to_do::place(cx, &reported.finding));
        tag("li").child(to_do::badge(reported.severity)).child(what)
    });
    let findings = tag("a").with("href", "#findings").text(to_do::count_findings(cx));
    tag("section.card")
        .child(tag("h2").text("What to do"))
        .child(tag("p").text(to_do::total(advice)))
        .child(tag("ol.steps").children(moves).children(mends))
        .child(tag("p.note").child(findings))
}
