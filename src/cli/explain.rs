//! `exposure explain`. Its Markdown is the reference page.

use std::fmt::Write;

use anyhow::anyhow;

use super::args::Format;
use crate::report::Page;
use crate::rules::{RULES, Rule};
use crate::text::nearest;

const WIDTH: usize = 100;

pub(super) fn text(name: Option<&str>, format: Format) -> anyhow::Result<String> {
    let rule = name.map(named).transpose()?;
    Ok(match (rule, format) {
        (None, Format::Markdown) => reference(),
        (Some(rule), Format::Markdown) => section(rule),
        (None, _) => list(),
        (Some(rule), _) => {
            let example: Vec<String> = rule.example.lines().map(|line| format!("    {line}")).collect();
            let [summary, why, remedy] = [rule.summary, rule.why, rule.remedy].map(wrap);
            let title = format!("{} {} (default: {})", rule.code, rule.name, rule.default_in_words());
            format!(
                "{title}\n\n{summary}\n\nWhy it matters:\n{why}\n\nExample:\n{}\n\nRemedy:\n{remedy}\n",
                example.join("\n")
            )
        }
    })
}

pub(super) fn named(name: &str) -> anyhow::Result<&'static Rule> {
    Rule::named(name).ok_or_else(|| {
        let near = nearest(name, RULES.iter().map(|rule| rule.name)).map(|near| format!(" did you mean {near}?"));
        anyhow!("unknown rule {name};{} `exposure explain` lists the rules", near.unwrap_or_default())
    })
}

pub(super) fn markdown_body(rule: &Rule) -> String {
    format!(
        "{}\n\n```text\n{}\n```\n\n{}\n",
        wrap(&format!("{} {}", rule.summary, rule.why)),
        rule.example,
        wrap(rule.remedy)
    )
}

fn list() -> String {
    let mut page = Page::default();
    page.line("`exposure explain CODE` says more of one rule.");
    let level = |rule: &Rule| rule.default_in_words().split(' ').next().unwrap_or_default().to_owned();
    page.table(
        ["CODE", "NAME", "LEVEL", "REPORTS"],
        RULES.map(|rule| [rule.code.into(), rule.name.into(), level(rule), rule.summary.into()]),
    );
    page.finish()
}

fn reference() -> String {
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

fn section(rule: &Rule) -> String {
    format!("## {} {}\n\n{}", rule.code, rule.name, markdown_body(rule))
}

fn wrap(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}
