//! The start tokens over time.

use std::fmt::Write;

use super::Context;
use super::element::{Element, folded, table, tag};
use crate::report::history::{History, Point};
use crate::text::grouped;

pub(super) fn section(cx: &Context<'_>) -> Element {
    let history = match &cx.bill.history {
        Ok(history) => history,
        Err(cause) => return tag("p.lead").text(format!("There is no history to show: {cause}.")),
    };
    let mut section = tag("div").child(tag("p.lead").text(history.summary()));
    if history.points.len() > 1 {
        // The largest first, and behind the fold the rest by date.
        let jumps = history.largest_jumps();
        let others = history.points.iter().rev().filter(|point| rank(&jumps, point).is_none());
        let rows = jumps.iter().copied().chain(others).map(|point| row(point, rank(&jumps, point))).collect();
        let changes = folded(rows, jumps.len(), |rows| {
            let columns = [("th.change", "Change"), ("th", "Commit"), ("th.number.extra", "Tokens")];
            table(columns.map(|(selector, title)| tag(selector).text(title)), rows)
        });
        section = section.child(chart(history, &jumps)).child(tag("h3").text("The largest jumps")).child(changes);
    }
    let committed = history.points.last().map_or(0, |point| point.start_tokens);
    let differs = (committed != cx.total).then(|| {
        let today = grouped(cx.total);
        tag("p.note").text(format!("With the changes and files that no commit holds, the start is ~{today} tokens."))
    });
    section.children(history.notes.iter().map(|note| tag("p.note").prose(note))).children(differs)
}

/// From 1, if it is among the largest jumps.
fn rank(jumps: &[&Point], point: &Point) -> Option<usize> {
    jumps.iter().position(|jump| std::ptr::eq(*jump, point)).map(|index| index + 1)
}

fn row(point: &Point, rank: Option<usize>) -> Element {
    let change = if point.change.is_some_and(isize::is_negative) { tag("b.good") } else { tag("b") };
    let change = tag("td")
        .children(rank.map(|rank| tag("span.mark").text(rank.to_string())))
        .child(change.text(point.change_in_words().replace('-', "−")));
    let id = tag("span.path").text(format!("{} {}", point.date, point.short_id()));
    let commit = tag("span.what").child(tag("span").text(&point.subject)).child(id);
    tag("tr")
        .child(change)
        .child(tag("td").child(commit))
        .child(tag("td.number.extra").text(grouped(point.start_tokens)))
}

/// Only the line is drawn in SVG, so that the labels keep their size at any width.
fn chart(history: &History, jumps: &[&Point]) -> Element {
    let curve = history.curve();
    let top = round_up(curve.iter().map(|(_, tokens)| *tokens).max().unwrap_or(0));
    let places: Vec<(f64, f64)> =
        curve.iter().map(|(at, tokens)| (100.0 * at, 100.0 - 100.0 * *tokens as f64 / top as f64)).collect();
    let mut line = format!("M0 {:.2}", places.first().map_or(100.0, |(_, y)| *y));
    places.iter().for_each(|(x, y)| _ = write!(line, "H{x:.2}V{y:.2}"));
    let drawing = tag("svg")
        .with("viewBox", "0 0 100 100")
        .with("preserveAspectRatio", "none")
        .child(tag("path.area").with("d", format!("{line}H100V100H0Z")))
        .child(tag("path.line").with("d", format!("{line}H100")));
    let marks = history.points.iter().zip(&places).filter_map(|(point, (x, y))| {
        let mark = tag("span.mark").with("style", format!("left:{x:.2}%;top:{y:.2}%"));
        Some(mark.text(rank(jumps, point)?.to_string()))
    });
    let dates = [history.points.first().map(|it| &it.date), history.latest.as_ref().map(|it| &it.date)];
    tag("div.chart")
        .with("role", "img")
        .with("aria-label", history.summary())
        .child(tag("div.scale").children([top, top / 2, 0].map(|tokens| tag("span").text(grouped(tokens)))))
        .child(tag("div.plot").child(drawing).children(marks))
        .child(tag("div.dates").children(dates.into_iter().flatten().map(|date| tag("span").text(date))))
}

/// A round top for the scale, whose half is round too.
fn round_up(most: usize) -> usize {
    let unit = 10_usize.pow(most.max(1).ilog10());
    most.max(1).next_multiple_of(if most < 4 * unit { unit / 5 } else { unit }.max(2))
}
