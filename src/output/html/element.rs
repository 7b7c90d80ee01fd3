//! Builds HTML. Names are ours, and every value and text is escaped, so a repository's words cannot become markup.

use std::fmt::{self, Write};

use crate::report::{Line, Style};
use crate::text::escape;

/// How many rows are laid out together. The browser skips the blocks that are out of sight.
const BLOCK: usize = 200;

#[must_use]
pub(super) struct Element {
    name: &'static str,
    attributes: String,
    content: String,
}

/// An element by its name and classes, as in `p.note`.
pub(super) fn tag(selector: &'static str) -> Element {
    let (name, classes) = selector.split_once('.').unwrap_or((selector, ""));
    let element = Element { name, attributes: String::new(), content: String::new() };
    if classes.is_empty() { element } else { element.with("class", classes.replace('.', " ")) }
}

impl Element {
    pub(super) fn with(mut self, name: &'static str, value: impl AsRef<str>) -> Element {
        _ = write!(self.attributes, " {name}=\"{}\"", escape::xml(value.as_ref()));
        self
    }

    pub(super) fn text(mut self, text: impl AsRef<str>) -> Element {
        self.content += &escape::xml(text.as_ref());
        self
    }

    /// A sentence with `code` between backticks.
    pub(super) fn prose(self, text: &str) -> Element {
        Line::new().prose(text).runs.iter().fold(self, |out, (style, piece)| match style {
            Style::Code => out.child(tag("code").text(piece)),
            _ => out.text(piece),
        })
    }

    pub(super) fn child(self, child: Element) -> Element {
        self.children([child])
    }

    pub(super) fn children(mut self, children: impl IntoIterator<Item = Element>) -> Element {
        children.into_iter().for_each(|child| _ = write!(self.content, "{child}"));
        self
    }
}

impl fmt::Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Element { name, attributes, content } = self;
        let end = if matches!(*name, "section" | "div" | "tr" | "li" | "p") { "\n" } else { "" };
        write!(formatter, "<{name}{attributes}>{content}</{name}>{end}")
    }
}

/// The first `shown` rows, and the rest behind a fold. `wrap` makes a list or table of some rows.
pub(super) fn folded(rows: Vec<Element>, shown: usize, wrap: impl Fn(Vec<Element>) -> Element) -> Element {
    // A fold takes as much room as a row or two.
    let shown = if rows.len() <= shown + 2 { rows.len() } else { shown };
    let mut rows = rows.into_iter();
    let first = tag("div").child(wrap(rows.by_ref().take(shown).collect()));
    if rows.len() == 0 {
        return first;
    }
    let mut rest = tag("details.more").child(tag("summary").text(format!("{} more", crate::text::grouped(rows.len()))));
    while rows.len() > 0 {
        rest = rest.child(tag("div.block").child(wrap(rows.by_ref().take(BLOCK).collect())));
    }
    first.child(rest)
}

/// `columns` are its `th` elements.
pub(super) fn table(columns: impl IntoIterator<Item = Element>, rows: Vec<Element>) -> Element {
    let header = tag("tr").children(columns.into_iter().map(|column| column.with("scope", "col")));
    tag("table").child(tag("thead").child(header)).child(tag("tbody").children(rows))
}

/// A share, for the eye only: its figure stands beside it.
pub(super) fn bar(part: usize, whole: usize) -> Element {
    let width = 100.0 * part as f64 / whole.max(1) as f64;
    tag("span.bar").children((part > 0).then(|| tag("i").with("style", format!("width:{:.1}%", width.min(100.0)))))
}
