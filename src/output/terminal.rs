//! What a terminal gets beyond the plain text: colour, source excerpts and bars.

use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::text;
use crate::analysis::Analysis;
use crate::config::lint::Severity;
use crate::files::Place;
use crate::project::Reported;
use crate::report::validate::Validation;
use crate::report::{Block, Line, Page, words};
use crate::text::{Span, escape, line_around};

const BAR_CELLS: usize = 20;
const FULL: &str = "█";
const EMPTY: &str = "░";
/// How much of a long line is kept on each side of the fault.
const CONTEXT_BYTES: usize = 60;
const MOST_RELATED: usize = 3;
const BOLD: Style = Style::new().bold();

pub(crate) fn page(page: &Page) -> String {
    let styled = |style: Style, line: &Line| format!("{style}{}{style:#}\n", text::line(line));
    let blocks = page.blocks.iter().map(|block| match block {
        Block::Heading(line) => styled(BOLD, line),
        Block::Alert(line) => styled(AnsiColor::Red.on_default().bold(), line),
        Block::List(title, items) => styled(BOLD, title) + &text::items(items),
        Block::Bars { title, total, rows } => {
            rows.iter().fold(styled(BOLD, title), |out, (line, part)| out + &bar(line, *part, *total))
        }
        Block::Chart { curve, ends } => super::chart::draw(curve, ends),
        other => text::block(other),
    });
    blocks.collect()
}

fn bar(line: &Line, part: usize, total: usize) -> String {
    let cells = part.saturating_mul(BAR_CELLS).div_ceil(total.max(1)).min(BAR_CELLS);
    let share = words::short_share(part, total);
    let colour = AnsiColor::Cyan.on_default();
    format!(
        "  {colour}{}{colour:#}{} {share:>4}  {}\n",
        FULL.repeat(cells),
        EMPTY.repeat(BAR_CELLS - cells),
        text::line(line)
    )
}

pub(crate) fn patch(patch: &str) -> String {
    let coloured = patch.lines().map(|line| {
        let style = match line.as_bytes().first() {
            Some(b'+') => AnsiColor::Green.on_default(),
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b' ') => Style::new(),
            _ => BOLD,
        };
        [style.to_string(), escape::lines(line), format!("{style:#}\n")].concat()
    });
    coloured.collect()
}

pub(crate) fn findings(report: &Validation<'_>, analysis: &Analysis) -> String {
    let mut out = String::new();
    for item in report.open() {
        _ = writeln!(out, "{}\n", Renderer::styled().render(&[excerpt(item.reported, analysis)]));
    }
    out += &text::page(&report.summary());
    let safe = report.open().filter(|item| item.offer.is_some_and(|offer| offer.is_safe)).count();
    if safe > 0 {
        _ = writeln!(out, "{BOLD}exposure validate --fix{BOLD:#} repairs {safe} of them.");
    }
    if report.open().next().is_some() {
        _ = writeln!(out, "{BOLD}exposure explain CODE{BOLD:#} says why a rule matters, and what to do.");
    }
    out
}

fn excerpt(reported: &Reported, analysis: &Analysis) -> Group<'static> {
    let finding = &reported.finding;
    let level = match reported.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let title = level.primary_title(escape::line(&finding.message).into_owned()).id(finding.rule.code);
    let (place, path) = (&finding.place, escape::line(&analysis.show(finding.path())).into_owned());
    let mut group = match quote(place).filter(|_| !place.file.may_hold_secrets()) {
        Some((source, span)) => {
            let snippet = Snippet::source(source).path(path).line_start(place.line());
            title.element(snippet.annotation(AnnotationKind::Primary.span(span.start..span.end)))
        }
        None if place.file.text().is_empty() => title.element(Origin::path(path)),
        None => title.element(Origin::path(path).line(place.line())),
    };
    for related in finding.related.iter().take(MOST_RELATED).chain(&reported.spent_count(analysis)) {
        let note = format!("{} ({}:{})", related.message, analysis.show(related.place.path()), related.place.line());
        group = group.element(Level::NOTE.message(escape::line(&note).into_owned()));
    }
    group
}

/// The first line of a place, made safe to print, and the place within it.
fn quote(place: &Place) -> Option<(String, Span)> {
    let text = place.file.text();
    let line = line_around(text, place.span.start);
    let start = place.span.start.min(line.end);
    let end = text.floor_char_boundary(place.span.end.min(line.end).min(start + 4 * CONTEXT_BYTES));
    // The renderer shortens a long line itself, and keeps the column right. This only bounds its work.
    let from = text.floor_char_boundary(start.saturating_sub(64 * CONTEXT_BYTES).max(line.start));
    let to = text.floor_char_boundary((end + 2 * CONTEXT_BYTES).min(line.end));
    let [before, fault, after] =
        [(from, start), (start, end), (end, to)].map(|(from, to)| escape::lines(Span::new(from, to).of(text)));
    (!line.is_empty()).then(|| (format!("{before}{fault}{after}"), Span::sized(before.len(), fault.len())))
}
