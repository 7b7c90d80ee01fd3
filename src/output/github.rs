//! Findings as GitHub Actions annotations.

use std::fmt::Write;

use crate::config::lint::Severity;
use crate::report::validate::Validation;
use crate::text::escape;

/// Paths are real and count from the repository top, and the line is the word's own. A job's log shows only the message,
/// so that says where too.
pub(crate) fn annotations(report: &Validation<'_>) -> String {
    let mut out = String::new();
    for item in report.open() {
        let finding = &item.reported.finding;
        let level = match item.reported.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "notice",
        };
        let (path, line) = (finding.place.file.real.as_str(), finding.place.line());
        let title = property(&format!("{} {}", finding.rule.code, finding.rule.name));
        let message = data(&format!("{path}:{line}: {} {}", finding.rule.code, finding.message));
        _ = writeln!(out, "::{level} file={},line={line},title={title}::{message}", property(path));
    }
    out + &super::text::page(&report.summary())
}

fn data(text: &str) -> String {
    escape::line(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
