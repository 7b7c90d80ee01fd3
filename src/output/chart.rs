//! A figure over time, in block characters.

use std::fmt::Write;

use anstyle::AnsiColor;

use crate::text::grouped;

const COLUMNS: usize = 64;
const ROWS: usize = 8;
/// A cell that is filled to each eighth.
const CELLS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Each figure of `curve` holds from its place, between 0 and 1, to the next one's. `ends` name those two places.
pub(super) fn draw(curve: &[(f64, usize)], [first, last]: &[String; 2]) -> String {
    let columns: Vec<usize> = (0..COLUMNS).map(|column| figure_of(curve, column)).collect();
    let most = columns.iter().copied().max().unwrap_or(0).max(1);
    let (width, colour) = (grouped(most).len(), AnsiColor::Cyan.on_default());
    let mut out = String::from("\n");
    for row in (0..ROWS).rev() {
        let cell = |figure: &usize| CELLS[(figure * ROWS * 8).div_ceil(most).saturating_sub(row * 8).min(8)];
        let cells: String = columns.iter().map(cell).collect();
        let (label, axis) = if row == ROWS - 1 { (grouped(most), '┤') } else { (String::new(), '│') };
        _ = writeln!(out, "  {label:>width$} {axis}{colour}{}{colour:#}", cells.trim_end());
    }
    _ = writeln!(out, "  {:>width$} └{}", 0, "─".repeat(COLUMNS));
    _ = writeln!(out, "  {:width$}  {first:<half$}{last:>half$}\n", "", half = COLUMNS / 2);
    out
}

/// The figure that holds at the end of a column.
fn figure_of(curve: &[(f64, usize)], column: usize) -> usize {
    let end = (column + 1) as f64 / COLUMNS as f64;
    curve.iter().rfind(|(at, _)| *at < end || column + 1 == COLUMNS).map_or(0, |(_, figure)| *figure)
}
