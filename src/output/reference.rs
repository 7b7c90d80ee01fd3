//! The rules' documentation. Its Markdown is the reference page.

use std::fmt::Write;

use crate::report::Page;
use crate::rules::{RULES, Rule};

const WIDTH: usize = 100;

pub(crate) fn rule_text(rule: &Rule) -> String {
    let example = textwrap::indent(rule.example, "    ");
    let [summary, why, remedy] = [rule.summary, rule.why, rule.remedy].map(wrap);
    let title = format!("{} {} (default: {})", rule.code, rule.name, rule.default_in_words());
    format!("{title}\n\n{summary}\n\nWhy it matters:\n{why}\n\nExample:\n{example}\n\nRemedy:\n{remedy}\n")
}

pub(crate) fn list() -> Page {
    let mut page = Page::default();
    page.line("`exposure explain CODE` says more of one rule.");
    let level = |rule: &Rule| rule.default_in_words().split(' ').next().unwrap_or_default().to_owned();
    page.table(
        ["CODE", "NAME", "LEVEL", "REPORTS"],
        RULES.map(|rule| [rule.code.into(), rule.name.into(), level(rule), rule.summary.into()]),
    );
    page
}

pub(crate) fn markdown() -> String {
    let mut out = String::from(
        "# Rules\n\n<!-- Made by `exposure explain --format markdown` from src/rules. -->\n\n\
         The AR rules are ai-rulez's, and follow the [load model](load-models.md) in use. The EX rules follow the real\n\
         clients, whatever the model or client. [Configuration](configuration.md) says how to change a severity or accept\n\
         a finding.\n\n| Code | Name | Default | Analyzer |\n|---|---|---|---|\n",
    );
    for rule in RULES {
        let Rule { code, name, analyzer, .. } = rule;
        _ = writeln!(
            out,
            "| [{code}](#{}-{name}) | `{name}` | {} | `{analyzer}` |",
            code.to_lowercase(),
            rule.default_in_words()
        );
    }
    RULES.iter().fold(out, |out, rule| out + "\n" + &section(rule))
}

pub(crate) fn section(rule: &Rule) -> String {
    format!("## {} {}\n\n{}", rule.code, rule.name, markdown_body(rule))
}

pub(super) fn markdown_body(rule: &Rule) -> String {
    format!(
        "{}\n\n```text\n{}\n```\n\n{}\n",
        wrap(&format!("{} {}", rule.summary, rule.why)),
        rule.example,
        wrap(rule.remedy)
    )
}

fn wrap(text: &str) -> String {
    textwrap::fill(text, textwrap::Options::new(WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation))
}
