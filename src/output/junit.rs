//! Findings as `JUnit` XML: a test case for each, which fails if the finding fails the run and is skipped if not.

use std::fmt::Write;

use crate::report::validate::{Ratchet, Validation};
use crate::text::escape;

pub(crate) fn report(report: &Validation<'_>) -> String {
    let mut cases: Vec<(bool, String)> = Vec::new();
    for item in report.open() {
        let finding = &item.reported.finding;
        let name = format!("{}:{} {} {}", item.path, finding.place.line(), finding.rule.code, finding.rule.name);
        cases.push((item.fails, case(&item.path, &name, item.fails, &finding.message)));
    }
    // A changed-only run may show none of the findings that a ratchet counts.
    for Ratchet { code, count, max } in
        report.ratchet_exceeded.iter().filter(|it| report.open().all(|item| item.reported.finding.rule.code != it.code))
    {
        cases.push((true, case("ratchet", code, true, &format!("{count} findings, and {max} are tolerated"))));
    }
    let failures = cases.iter().filter(|(fails, _)| *fails).count();
    let counts = format!(
        r#"name="exposure" tests="{}" failures="{failures}" errors="0" skipped="{}""#,
        cases.len(),
        cases.len() - failures
    );
    let mut out =
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts}>\n");
    cases.iter().for_each(|(_, case)| _ = writeln!(out, "    {case}"));
    out + "  </testsuite>\n</testsuites>\n"
}

fn case(class: &str, name: &str, fails: bool, message: &str) -> String {
    let [class, name, message] = [class, name, message].map(escape::xml);
    let tag = if fails { "failure" } else { "skipped" };
    format!(r#"<testcase classname="{class}" name="{name}"><{tag} message="{message}">{message}</{tag}></testcase>"#)
}
