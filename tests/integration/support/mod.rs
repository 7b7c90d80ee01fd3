//! A repository in a temporary folder, and the two ways to ask the program about it.

mod client;
mod edits;
mod repo;
mod system;

pub(crate) use client::{Client, position};
pub(crate) use edits::{apply_edit, edited, splices};
pub(crate) use repo::{Output, Repo};
use serde_json::Value;
pub(crate) use system::{HOME, file_uri, on_terminal, set_read_only, slashed, symlink, typing, uri_path};

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_exposure");

/// An area map for `exposure.toml` or an ai-rulez configuration.
pub(crate) const AREAS: &str = r#"[[exposure.areas]]
name = "billing"
owner = "team-billing"
paths = ["services/billing"]
terms = ["invoice", "ledger"]
ambiguous = ["account"]

[[exposure.areas]]
name = "search"
paths = ["services/search"]
terms = ["reindex"]
ambiguous = ["account"]
"#;

/// The start of an ai-rulez configuration.
pub(crate) const AI_RULEZ: &str = "version = \"5.0\"\nname = \"acme\"\npresets = [\"claude\"]\n";

pub(crate) fn skill(name: &str, description: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\nThe steps.\n")
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}

/// An action's title, without its effect on the start tokens.
pub(crate) fn title(action: &Value) -> String {
    text(&action["title"]).split(" · ").next().unwrap().to_owned()
}

#[track_caller]
pub(crate) fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
