//! The `[[mcp]]` tables of `exposure.toml`: what `mcp --save` records, and how it writes that.

use super::Problem;
use super::layers::Layers;
use super::write::insert_tables;
use crate::clients;
use crate::load::server::{Figures, Measurement};
use crate::syntax::{Node, toml};
use crate::text::{Span, edited, escape};
use crate::tokens::{Counts, Tokenizer};

const INCOMPLETE: &str = "this entry of mcp lacks a key or has a wrong value; remove it, and measure the server again";

pub(super) fn read(layers: &Layers, problems: &mut Vec<Problem>) -> Vec<Measurement> {
    let mut all = Vec::new();
    for table in layers.merged.items_of("mcp") {
        match measurement(table) {
            Some(measurement) => all.push(measurement),
            None => problems.push(Problem::new(layers.place(table.span), INCOMPLETE)),
        }
    }
    all
}

fn measurement(table: &Node) -> Option<Measurement> {
    let counts = |key: &str| {
        let count = |tokenizer: Tokenizer| u32::try_from(table.get(key)?.get(&tokenizer.to_string())?.as_count()?).ok();
        let is_whole = Tokenizer::ALL.into_iter().all(|tokenizer| count(tokenizer).is_some());
        is_whole.then(|| Counts::new(|tokenizer| count(tokenizer).unwrap_or_default() as usize))
    };
    Some(Measurement {
        name: table.get_str("name")?.to_owned(),
        path: table.get_str("path")?.to_owned(),
        client: clients::named(table.get_str("harness")?)?,
        digest: table.get_str("digest")?.to_owned(),
        figures: Figures {
            tools: table.get("tools")?.as_count()?,
            start: counts("start_tokens")?,
            definitions: counts("definition_tokens")?,
        },
    })
}

/// `text` with these measurements. One for a server that it has changes only the values, so that comments stay.
pub(crate) fn saving(text: &str, measurements: &[Measurement]) -> String {
    let root = toml::parse(text).unwrap_or_default();
    let known: Vec<_> = root.items_of("mcp").iter().filter_map(|table| Some((table, measurement(table)?))).collect();
    let (mut edits, mut tables): (Vec<(Span, String)>, Vec<Vec<String>>) = Default::default();
    for new in measurements {
        let is_same = |old: &Measurement| (&old.name, &old.path, old.client) == (&new.name, &new.path, new.client);
        match known.iter().find(|(_, old)| is_same(old)) {
            Some((table, _)) => edits.extend(new_values(table, new)),
            None => tables.push(new_table(new)),
        }
    }
    if !tables.is_empty() {
        edits.push(insert_tables(text, "mcp", &tables));
    }
    edited(text, edits)
}

fn new_values(table: &Node, new: &Measurement) -> Vec<(Span, String)> {
    let mut values =
        vec![(table.get("digest"), escape::toml(&new.digest)), (table.get("tools"), new.figures.tools.to_string())];
    for (key, counts) in [("start_tokens", new.figures.start), ("definition_tokens", new.figures.definitions)] {
        for tokenizer in Tokenizer::ALL {
            let node = table.get(key).and_then(|counts| counts.get(&tokenizer.to_string()));
            values.push((node, counts.of(tokenizer).to_string()));
        }
    }
    values.into_iter().filter_map(|(node, value)| Some((node?.span, value))).collect()
}

fn new_table(new: &Measurement) -> Vec<String> {
    let inline = |counts: Counts| Tokenizer::ALL.map(|it| format!("{it} = {}", counts.of(it))).join(", ");
    let texts = [("name", &*new.name), ("path", &new.path), ("harness", new.client.id), ("digest", &new.digest)];
    let mut pairs = texts.map(|(key, value)| format!("{key} = {}", escape::toml(value))).to_vec();
    pairs.push(format!("tools = {}", new.figures.tools));
    pairs.push(format!("start_tokens = {{ {} }}", inline(new.figures.start)));
    pairs.push(format!("definition_tokens = {{ {} }}", inline(new.figures.definitions)));
    pairs
}
