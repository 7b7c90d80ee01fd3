//! One page for people who will not run the program. It has no script, and loads nothing.

mod clients;
mod element;
mod files;
mod history;
mod squarify;
mod summary;
mod to_do;
mod treemap;

use self::element::{Element, tag};
use crate::analysis::Analysis;
use crate::report::bill::Bill;
use crate::report::history::short;
use crate::report::words;
use crate::text::grouped;

const STYLE: &str = include_str!("page.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
/// Each section's id and title.
const SECTIONS: [(&str, &str); 5] = [
    ("advice", "Advice"),
    ("findings", "Findings"),
    ("clients", "Clients"),
    ("history", "History"),
    ("files", "Files"),
];

/// The address of a line in a file, given the path that reports print. Line 0 is the whole file.
pub(crate) type Link<'a> = &'a dyn Fn(&str, usize) -> Option<String>;

struct Context<'a> {
    bill: &'a Bill,
    analysis: &'a Analysis,
    link: Link<'a>,
    /// The start tokens.
    total: usize,
}

pub(crate) fn page(bill: &Bill, analysis: &Analysis, link: Link<'_>) -> String {
    let cx = &Context { bill, analysis, link, total: analysis.session().start_tokens() };
    let folder = analysis.layout.start.to_native(&analysis.layout.top);
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let contents =
        [to_do::advice(cx), to_do::findings(cx), clients::section(cx), history::section(cx), files::section(cx)];
    let sections = SECTIONS
        .iter()
        .zip(contents)
        .map(|((id, title), content)| tag("section.card").with("id", id).child(tag("h2").text(title)).child(content));
    let body = tag("body")
        .child(header(&name, bill))
        .child(tag("main").child(summary::first_screen(cx)).children(sections))
        .child(tag("footer").text(format!("Made by exposure {}; {}.", env!("CARGO_PKG_VERSION"), bill.clients.footer)));
    let title = tag("title").text(format!("{name}: what agents start with"));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         {title}\n<style>\n{STYLE}</style>\n</head>\n{body}\n</html>\n"
    )
}

fn header(name: &str, bill: &Bill) -> Element {
    let latest = bill.history.as_ref().ok().and_then(|history| history.latest.as_ref());
    let commit = latest.map(|it| tag("span.quiet").text(format!(" last commit {}, {}", short(&it.id), it.date)));
    let links = SECTIONS.iter().map(|(id, title)| tag("a").with("href", format!("#{id}")).text(title));
    tag("header").child(tag("p").child(tag("b").text(name)).children(commit)).child(tag("nav").children(links))
}

impl Context<'_> {
    /// Of the start tokens.
    fn share(&self, tokens: usize) -> String {
        words::short_share(tokens, self.total)
    }

    /// A file's name, which is a link where files can be opened.
    fn file(&self, label: &str, path: &str, line: usize) -> Element {
        match (self.link)(path, line) {
            Some(target) => tag("a.path").with("href", target).text(label),
            None => tag("span.path").text(label),
        }
    }
}

/// `~1,200`.
fn rough(tokens: usize) -> String {
    if tokens == 0 { "0".into() } else { format!("~{}", grouped(tokens)) }
}
