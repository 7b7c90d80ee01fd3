//! Plain text in which a repository's words cannot break a line or send an escape code.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use crate::report::{Block, Item, Line, Page};
use crate::text::escape;

pub(crate) fn page(page: &Page) -> String {
    page.blocks.iter().map(block).collect()
}

pub(super) fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) | Block::Line(text) | Block::Alert(text) | Block::Note(text) => line(text) + "\n",
        Block::Gap | Block::Divider => "\n".into(),
        Block::List(title, all) if title.runs.is_empty() => items(all),
        Block::List(title, all) => format!("{}\n{}", line(title), items(all)),
        Block::Table(rows) => table(rows),
        Block::Chart { .. } => String::new(),
        Block::Bars { title, rows, .. } => {
            rows.iter().fold(line(title) + "\n", |out, (row, _)| out + "  " + &line(row) + "\n")
        }
    }
}

pub(super) fn line(line: &Line) -> String {
    line.runs.iter().map(|(_, text)| escape::line(text)).collect()
}

pub(super) fn items(items: &[Item]) -> String {
    let mut out = String::new();
    for item in items {
        _ = writeln!(out, "  {}", line(&item.line));
        item.below.iter().for_each(|below| _ = writeln!(out, "    {}", line(below)));
    }
    out
}

/// Aligned columns after a blank line.
fn table(rows: &[Vec<String>]) -> String {
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(|cell| escape::line(cell)).collect()).collect();
    let widths: Vec<usize> =
        (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0)).collect();
    let mut out = String::from("\n");
    for row in rows {
        let cells =
            row.iter().zip(&widths).flat_map(|(cell, width)| [cell.to_string(), " ".repeat(width + 2 - cell.width())]);
        _ = writeln!(out, "{}", cells.collect::<String>().trim_end());
    }
    out
}
