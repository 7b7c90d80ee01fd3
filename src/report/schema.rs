//! The JSON Schemas of the configuration files and the reports.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::{
    advice, areas, clients, collisions, diff, history, inventory, leakage, plugins, reads, servers, start, starts,
    validate, why,
};
use crate::config::shape::{AREAS_FILE, CONFIG, Shape};

pub(crate) type Generate = fn() -> Value;

pub(crate) static SCHEMAS: [(&str, Generate); 17] = [
    ("config", || of_file("exposure.toml", &CONFIG)),
    ("areas-file", || of_file("An exposure areas file", &AREAS_FILE)),
    ("report", of_report::<start::Start<'_>>),
    ("inventory", of_report::<inventory::InventoryReport<'_>>),
    ("areas", of_report::<areas::Areas<'_>>),
    ("collisions", of_report::<collisions::CollisionsReport<'_>>),
    ("leakage", of_report::<leakage::Leakage<'_>>),
    ("validate", of_report::<validate::Validation<'_>>),
    ("mcp", of_report::<servers::Servers>),
    ("plugins", of_report::<plugins::PluginCosts>),
    ("history", of_report::<history::History>),
    ("why", of_report::<why::Why<'_>>),
    ("diff", of_report::<diff::Diff<'_>>),
    ("clients", of_report::<clients::Clients>),
    ("advise", of_report::<advice::Advice>),
    ("reads", of_report::<reads::Reads<'_>>),
    ("starts", of_report::<starts::Starts<'_>>),
];

fn of_report<T: JsonSchema>() -> Value {
    SchemaSettings::draft07().for_serialize().into_generator().into_root_schema_for::<T>().to_value()
}

fn of_file(title: &str, shape: &Shape) -> Value {
    let mut schema = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": title });
    for (key, value) in shape.json_schema().as_object().into_iter().flatten() {
        schema[key] = value.clone();
    }
    schema
}
