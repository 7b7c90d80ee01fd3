//! `exposure explain`.

use anyhow::anyhow;

use super::args::Format;
use super::print;
use crate::output::reference;
use crate::rules::{RULES, Rule};
use crate::text::nearest;

pub(super) fn run(name: Option<&str>, format: Format) -> anyhow::Result<()> {
    match (name.map(named).transpose()?, format) {
        (None, Format::Markdown) => print::text(&reference::markdown()),
        (Some(rule), Format::Markdown) => print::text(&reference::section(rule)),
        (None, _) => print::page(&reference::list()),
        (Some(rule), _) => print::text(&reference::rule_text(rule)),
    }
}

pub(super) fn named(name: &str) -> anyhow::Result<&'static Rule> {
    Rule::named(name).ok_or_else(|| {
        let near = nearest(name, RULES.iter().map(|rule| rule.name)).map(|near| format!(" did you mean {near}?"));
        anyhow!("unknown rule {name};{} `exposure explain` lists the rules", near.unwrap_or_default())
    })
}
