//! The clients side by side.

use super::element::{Element, bar, folded, table, tag};
use super::{Context, rough};

const SHOWN_FILES: usize = 10;

pub(super) fn section(cx: &Context<'_>) -> Element {
    let report = &cx.bill.clients;
    let most = report.clients.iter().map(|it| it.start_tokens).max().unwrap_or(0);
    let totals = report.clients.iter().map(|it| {
        tag("li")
            .child(tag("span").text(it.harness.label()))
            .child(tag("b").text(rough(it.start_tokens)))
            .child(bar(it.start_tokens, most))
            .children(it.stop.as_ref().map(|stop| tag("span.bad").text(stop)))
    });
    let section = tag("div")
        .child(tag("p.lead").text("The clients share files, and each reads them in its own way. Tokens at start:"))
        .child(tag("ul.totals").children(totals));
    if report.files.is_empty() {
        return section;
    }
    let rows = report.files.iter().map(|row| {
        let cells = report.clients.iter().map(|it| tag("td.number").text(row.cell(it.harness)));
        tag("tr").child(tag("td").child(cx.file(&row.path, &row.path, 0))).children(cells)
    });
    let files = folded(rows.collect(), SHOWN_FILES, |rows| {
        let titles = report.clients.iter().map(|it| tag("th.number").text(it.harness.title));
        table(std::iter::once(tag("th").text("File")).chain(titles), rows)
    });
    // It takes the focus, so that the arrow keys can scroll it.
    let scroller = tag("div.wide")
        .with("tabindex", "0")
        .with("role", "group")
        .with("aria-label", "Tokens by file and client")
        .with("style", format!("--columns:{}", report.clients.len()));
    let key = "Tokens at start, (tokens on demand), or - for a file that the client does not load.";
    section.child(scroller.child(files)).child(tag("p.note").text(key))
}
