//! Markdown in which a repository's words can be no link, image, mention or command.

use std::fmt::Write;

use crate::report::{Block, Item, Line, Page, Style};
use crate::text::{escape, take_chars};

/// Where the Markdown goes.
struct Target {
    most_items: usize,
    most_chars: usize,
    /// What stands around small print.
    small: [&'static str; 2],
}

/// For a pull request. The limits keep it well within GitHub's 65,536 characters.
pub(crate) fn comment(page: &Page) -> String {
    Target { most_items: 25, most_chars: 240, small: ["<sub>", "</sub>"] }.page(page) + "\n"
}

/// For an editor, which shows no HTML.
pub(crate) fn hover(page: &Page) -> String {
    Target { most_items: usize::MAX, most_chars: usize::MAX, small: ["*", "*"] }.page(page)
}

impl Target {
    fn page(&self, page: &Page) -> String {
        let blocks = page.blocks.iter().map(|block| match block {
            Block::Heading(line) => format!("### {}", self.title(line)),
            Block::Line(line) => self.line(line),
            Block::Alert(line) => format!("**{}**", self.line(line)),
            Block::Note(line) => format!("{}{}{}", self.small[0], self.line(line), self.small[1]),
            Block::Gap | Block::Chart { .. } => String::new(),
            Block::Divider => "---".into(),
            Block::List(title, items) => self.list(title, items),
            Block::Bars { title, rows, .. } => {
                self.list(title, &rows.iter().map(|(row, _)| row.clone().into()).collect::<Vec<_>>())
            }
            Block::Table(rows) => table(rows),
        });
        blocks.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    fn list(&self, title: &Line, items: &[Item]) -> String {
        let title = self.title(title);
        let mut out = if title.is_empty() { title } else { format!("**{title}**\n\n") };
        for item in items.iter().take(self.most_items) {
            _ = writeln!(out, "- {}", self.line(&item.line));
            item.below.iter().for_each(|below| _ = writeln!(out, "  - {}", self.line(below)));
        }
        if items.len() > self.most_items {
            _ = writeln!(out, "- and {} more", items.len() - self.most_items);
        }
        out.trim_end().to_owned()
    }

    fn title(&self, line: &Line) -> String {
        let text = self.line(line);
        let mut chars = text.trim_end_matches(':').chars();
        chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
    }

    fn line(&self, line: &Line) -> String {
        let runs = line.runs.iter().map(|(style, text)| {
            let text = take_chars(text, self.most_chars);
            match style {
                Style::Plain => escape::markdown(text),
                Style::Code => escape::code(text),
                Style::Strong => format!("**{}**", escape::markdown(text)),
                Style::Markup => text.to_owned(),
            }
        });
        runs.collect()
    }
}

fn table(rows: &[Vec<String>]) -> String {
    let row = |cells: &Vec<String>| {
        format!("| {} |", cells.iter().map(|it| escape::markdown(it)).collect::<Vec<_>>().join(" | "))
    };
    let mut lines: Vec<String> = rows.iter().map(row).collect();
    lines.insert(1, "|---".repeat(rows[0].len()) + "|");
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_block_lets_a_repositorys_markup_through() {
        let (mut page, link) = (Page::default(), "[a](b)|");
        page.push(Block::Heading(link.into()));
        page.push(Block::Alert(link.into()));
        page.push(Block::Bars { title: link.into(), total: 1, rows: vec![(Line::new().strong(link).code("`"), 1)] });
        page.table([link], [[link.to_owned()]]);
        let expected = "### X\n\n**X**\n\n**X**\n\n- **X**`` ` ``\n\n| X |\n|---|\n| X |";
        assert_eq!(hover(&page), expected.replace('X', r"\[a\](b)\|"));
    }
}
