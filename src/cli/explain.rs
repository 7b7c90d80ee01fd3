//! `exposure explain`.

use anyhow::anyhow;

use super::Options;
use super::args::Format;
use crate::output::reference;
use crate::rules::{RULES, Rule};
use crate::text::nearest;

pub(super) fn run(options: &Options, name: Option<&str>) -> anyhow::Result<()> {
    match (name.map(named).transpose()?, options.format) {
        (None, Format::Markdown) => options.print(&reference::markdown()),
        (Some(rule), Format::Markdown) => options.print(&reference::section(rule)),
        (None, _) => options.print_page(&reference::list()),
        (Some(rule), _) => options.print(&reference::rule_text(rule)),
    }
}

pub(super) fn named(name: &str) -> anyhow::Result<&'static Rule> {
    Rule::named(name).ok_or_else(|| {
        let near = nearest(name, RULES.iter().map(|rule| rule.name)).map(|near| format!(" did you mean {near}?"));
        anyhow!("unknown rule {name};{} `exposure explain` lists the rules", near.unwrap_or_default())
    })
}
