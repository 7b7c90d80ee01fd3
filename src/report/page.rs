//! Plain text in which a repository's words cannot break a line or send an escape code.

use unicode_width::UnicodeWidthStr;

use crate::text::escape;

#[derive(Default)]
pub(crate) struct Page(String);

impl Page {
    pub(crate) fn line(&mut self, line: impl AsRef<str>) {
        self.0 += &escape::line(line.as_ref());
        self.0.push('\n');
    }

    /// A title with indented items, or nothing if there are none.
    pub(crate) fn list(&mut self, title: &str, items: impl IntoIterator<Item = String>) {
        for (index, item) in items.into_iter().enumerate() {
            if index == 0 {
                self.line(title);
            }
            self.line(format!("  {item}"));
        }
    }

    /// Aligned columns after a blank line.
    pub(crate) fn table<R: IntoIterator<Item = String>>(
        &mut self,
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = R>,
    ) {
        let rows = rows.into_iter().map(|row| row.into_iter().map(|cell| escape::line(&cell).into_owned()).collect());
        let rows: Vec<Vec<String>> =
            std::iter::once(header.into_iter().map(Into::into).collect()).chain(rows).collect();
        let widths: Vec<usize> =
            (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0)).collect();
        self.line("");
        for row in rows {
            let cells =
                row.iter().zip(&widths).flat_map(|(cell, width)| [cell.clone(), " ".repeat(width + 2 - cell.width())]);
            self.line(cells.collect::<String>().trim_end());
        }
    }

    pub(crate) fn finish(self) -> String {
        self.0
    }
}
