//! Every file of the start text, by group.

use super::element::{Element, bar, folded, table, tag};
use super::{Context, rough, treemap};
use crate::report::bill::Group;
use crate::text::{counted, grouped};

const SHOWN_GROUPS: usize = 12;
const SHOWN_FILES: usize = 12;

pub(super) fn section(cx: &Context<'_>) -> Element {
    let groups = &cx.bill.groups;
    let count = groups.iter().map(|group| group.parts.len()).sum();
    let lead =
        format!("The start text has {}. Of a skill or agent, only its listing is there.", counted(count, "part"));
    let rows = groups.iter().enumerate().map(|(index, group)| of_group(cx, index, group)).collect();
    let unknown = cx.bill.not_counted.iter().map(|it| tag("li").text(it.in_words()));
    tag("div")
        .child(tag("p.lead").text(lead))
        .child(folded(rows, SHOWN_GROUPS, |rows| tag("div").children(rows)))
        .child(tag("h3").with("id", "not-counted").text("Not counted"))
        .child(tag("p.lead").text("A real session also gets these. The repository's files cannot tell their size."))
        .child(folded(unknown.collect(), SHOWN_FILES, |rows| tag("ul.points").children(rows)))
}

pub(super) fn group_id(group: usize) -> String {
    format!("group-{group}")
}

pub(super) fn row_id(group: usize, part: usize) -> String {
    format!("file-{group}-{part}")
}

/// `None` if the group is no area.
pub(super) fn owner(cx: &Context<'_>, group: &Group) -> Option<Element> {
    let owner = if group.owner.is_empty() { "no owner" } else { &group.owner };
    cx.bill.is_by_area.then(|| tag("span.quiet").text(format!(" {owner}")))
}

fn of_group(cx: &Context<'_>, index: usize, group: &Group) -> Element {
    let summary = tag("summary")
        .child(tag("span.who").child(tag("b").text(&group.name)).children(owner(cx, group)))
        .child(bar(group.tokens, cx.total))
        .child(tag("span.number").text(rough(group.tokens)));
    let rows = group.parts.iter().enumerate().map(|(at, part)| {
        // Servers and plugins share a file.
        let name = (!part.path.contains(&part.name)).then(|| tag("span.quiet").text(format!(" {}", part.name)));
        tag("tr")
            .with("id", row_id(index, at))
            .child(tag("td").child(cx.file(&part.path, &part.path, 0)).children(name))
            .child(tag("td.extra").text(part.kind))
            .child(tag("td.number").text(grouped(part.tokens)))
            .child(tag("td.number.extra").text(cx.share(part.tokens)))
    });
    let files = folded(rows.collect(), SHOWN_FILES, |rows| {
        let columns = [("th", "File"), ("th.extra", "Kind"), ("th.number", "Tokens"), ("th.number.extra", "Share")];
        table(columns.map(|(selector, title)| tag(selector).text(title)), rows)
    });
    let details = tag("details.row").with("id", group_id(index)).with("data-colour", treemap::colour(index));
    let details = if index == 0 { details.with("open", "") } else { details };
    details.child(summary).child(files)
}
