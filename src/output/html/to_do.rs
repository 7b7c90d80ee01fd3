//! The advice and the findings.

use super::Context;
use super::element::{Element, folded, tag};
use crate::config::lint::Severity;
use crate::project::Reported;
use crate::report::advice::{Advice, Row};
use crate::rules::finding::Finding;
use crate::text::{counted, grouped, series};

const SHOWN_MOVES: usize = 8;
const SHOWN_FINDINGS: usize = 5;
/// So many rules have their findings unfolded.
const OPEN_RULES: usize = 1;

pub(super) fn advice(cx: &Context<'_>) -> Element {
    let advice = &cx.bill.advice;
    let fewer = cx.bill.fewer_trials.map(|trials| {
        format!(" In a repository of this size, only the {trials} heaviest proposals are tried. `exposure advise` tries more.")
    });
    let section = tag("div").child(tag("p.lead").text(total(advice)).prose(&fewer.unwrap_or_default()));
    if advice.moves.is_empty() {
        return section;
    }
    let moves = advice.moves.iter().enumerate().map(|(index, row)| one_move(cx, index, row)).collect();
    let caveat = "Each saving is that of the move alone. Only a safe move is sure: read the evidence of the others. \
                  With `--diff`, the command prints the patch and writes nothing.";
    section.child(folded(moves, SHOWN_MOVES, |rows| tag("div").children(rows))).child(tag("p.note").prose(caveat))
}

fn one_move(cx: &Context<'_>, index: usize, row: &Row) -> Element {
    let title = tag("span").prose(&row.summary).children(row.safe.then(|| tag("span.badge.good").text("safe")));
    let what = tag("span.what").child(title).child(tag("span.path").text(row.place()));
    let open = (cx.link)(&row.path, row.first_line).map(|target| tag("a").with("href", target).text("Open the file"));
    let command = tag("code").text(format!("exposure advise --apply {}", row.id));
    let body = tag("div.body")
        .children(row.details().into_iter().map(|sentence| tag("p").prose(&sentence)))
        .child(tag("p.actions").child(command).children(open));
    let details = tag("details.row").with("id", move_id(row));
    let details = if index == 0 { details.with("open", "") } else { details };
    details.child(tag("summary").child(saving(row)).child(what)).child(body)
}

pub(super) fn move_id(row: &Row) -> String {
    format!("move-{}", row.id)
}

pub(super) fn saving(row: &Row) -> Element {
    tag("span.saves").text(if row.saves == 0 { "0".into() } else { format!("−{}", grouped(row.saves)) })
}

pub(super) fn total(advice: &Advice) -> String {
    if advice.moves.is_empty() { "No move was found that cuts the start.".into() } else { advice.total() + "." }
}

/// `2 errors and 1 warning`.
pub(super) fn count_findings(cx: &Context<'_>) -> String {
    let kinds = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Info, "note")];
    let counts = kinds.into_iter().filter_map(|(severity, noun)| {
        let count = cx.bill.findings.iter().flatten().filter(|it| it.severity == severity).count();
        (count > 0).then(|| counted(count, noun))
    });
    if cx.bill.findings.is_empty() { "No open findings".into() } else { series(counts, "and") }
}

pub(super) fn findings(cx: &Context<'_>) -> Element {
    let accepted =
        if cx.bill.accepted > 0 { format!(" {} accepted.", grouped(cx.bill.accepted)) } else { String::new() };
    let rules = cx.bill.findings.iter().enumerate().filter_map(|(index, all)| of_rule(cx, index, all));
    tag("div").child(tag("p.lead").text(format!("{}.{accepted}", count_findings(cx)))).children(rules)
}

fn of_rule(cx: &Context<'_>, index: usize, all: &[Reported]) -> Option<Element> {
    let first = all.first()?;
    let rule = first.finding.rule;
    let name = tag("span.path").text(format!("{} {}", rule.code, rule.name));
    let summary = tag("summary")
        .child(badge(first.severity))
        .child(tag("span.what").child(tag("span").prose(rule.summary)).child(name))
        .child(tag("span.number").text(grouped(all.len())));
    let rows = all
        .iter()
        .map(|Reported { finding, .. }| tag("li").child(place(cx, finding)).child(tag("span").text(&finding.message)));
    let places = folded(rows.collect(), SHOWN_FINDINGS, |rows| tag("ul.places").children(rows));
    let body = tag("div.body").child(tag("p").child(tag("b").text("Remedy: ")).prose(rule.remedy)).child(places);
    let details = if index < OPEN_RULES { tag("details.row").with("open", "") } else { tag("details.row") };
    Some(details.child(summary).child(body))
}

pub(super) fn badge(severity: Severity) -> Element {
    match severity {
        Severity::Error => tag("span.badge.bad").text("error"),
        Severity::Warning => tag("span.badge.warn").text("warning"),
        Severity::Info => tag("span.badge").text("note"),
    }
}

pub(super) fn place(cx: &Context<'_>, finding: &Finding) -> Element {
    let (path, line) = (cx.analysis.show(finding.path()), finding.place.line());
    cx.file(&format!("{path}:{line}"), &path, line)
}
