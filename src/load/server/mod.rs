//! An MCP server as a client's settings declare it, and what the client makes of its answers. Nothing here runs one.

mod mask;

use std::path::Path;

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::{Client, Session};
use crate::syntax::Node;
use crate::text::RelPath;
use crate::tokens::Counts;

#[derive(Clone, Debug)]
pub(crate) struct Server {
    pub(crate) name: String,
    pub(crate) manner: &'static Manner,
    pub(crate) reach: Reach,
    /// The variables that the client itself sets for it.
    pub(crate) given: Vec<(String, String)>,
    /// A setting has its tools sent whole, by a client that would send only their names.
    pub(crate) is_eager: bool,
    /// Patterns of full tool names, and whether each allows them. The last that fits decides.
    filters: Vec<(String, bool)>,
    pub(crate) saved: Saved,
}

/// How one client treats servers.
#[derive(Debug)]
pub(crate) struct Manner {
    /// Fills in the placeholders of a word or a value.
    pub(crate) expand: fn(&str, &Surroundings<'_>) -> String,
    /// The full name of a tool, given the server's name and its own.
    pub(crate) tool_name: fn(&str, &str) -> String,
    /// The text that it adds at start.
    pub(crate) sent: fn(&Server, &Offer) -> String,
}

/// What placeholders are filled in from.
pub(crate) struct Surroundings<'a> {
    pub(crate) variable: &'a dyn Fn(&str) -> Option<String>,
    /// The text of a file, by its path from the settings.
    pub(crate) file: &'a dyn Fn(&Path) -> Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reach {
    Local(Launch),
    /// Its address, fit to be shown.
    Remote(String),
}

/// As it is written. It may hold secrets, so only [`Launch::shown`] and the names in `env` may be printed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Launch {
    /// The program and its arguments.
    pub(crate) words: Vec<String>,
    pub(crate) env: Vec<(String, String)>,
    /// Where it runs, from the start folder.
    pub(crate) folder: Option<String>,
}

/// What a running server answers.
pub(crate) struct Offer {
    /// Empty if it has none.
    pub(crate) instructions: String,
    pub(crate) tools: Vec<Tool>,
}

#[derive(Clone)]
pub(crate) struct Tool {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) schema: Map<String, Value>,
    /// What it says to particular clients.
    pub(crate) hints: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Figures {
    pub(crate) tools: usize,
    pub(crate) start: Counts,
    /// The instructions and every tool, whole.
    pub(crate) definitions: Counts,
}

/// The figures of one server for one client, as `exposure.toml` keeps them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Measurement {
    pub(crate) name: String,
    /// Of the file that declares it, from the project root.
    pub(crate) path: String,
    pub(crate) client: &'static Client,
    pub(crate) digest: String,
    pub(crate) figures: Figures,
}

#[derive(Clone, Debug)]
pub(crate) enum Saved {
    Never,
    Current(Figures),
    /// They were measured for an entry that has changed since, and do not count.
    Outdated(Figures),
}

impl Server {
    pub(crate) fn new(name: &str, manner: &'static Manner, reach: Reach) -> Server {
        let (given, filters) = (Vec::new(), Vec::new());
        Server { name: name.to_owned(), manner, reach, given, is_eager: false, filters, saved: Saved::Never }
    }

    pub(crate) fn launch(&self) -> Option<&Launch> {
        if let Reach::Local(launch) = &self.reach { Some(launch) } else { None }
    }

    /// Allows or denies the tools whose full names fit a pattern. One that changes nothing stays out of the digest.
    pub(crate) fn filter(&mut self, pattern: &str, is_allowed: bool) {
        let prefix = self.tool_name("");
        let fixed = pattern.split(['*', '?']).next().unwrap_or_default();
        let can_fit = fixed.starts_with(&prefix) || (fixed != pattern && prefix.starts_with(fixed));
        if can_fit && !(is_allowed && self.filters.is_empty()) {
            self.filters.push((pattern.to_owned(), is_allowed));
        }
    }

    /// Denies the tools that a list does not name, if there is a list.
    pub(crate) fn keep_only(&mut self, list: Option<&Node>) {
        let Some(list) = list else { return };
        let names: Vec<&str> = list.one_or_many().iter().filter_map(Node::as_str).collect();
        if !names.contains(&"*") {
            self.filter("*", false);
            names.iter().for_each(|name| self.filter(&self.tool_name(name), true));
        }
    }

    pub(crate) fn leave_out(&mut self, names: &[Node]) {
        names.iter().filter_map(Node::as_str).for_each(|name| self.filter(&self.tool_name(name), false));
    }

    pub(crate) fn tool_name(&self, tool: &str) -> String {
        (self.manner.tool_name)(&self.name, tool)
    }

    /// A tool as a request to the model has it.
    pub(crate) fn definition(&self, tool: &Tool) -> String {
        let name = self.tool_name(&tool.name);
        json!({ "name": name, "description": tool.description, "input_schema": tool.schema }).to_string() + "\n"
    }

    pub(crate) fn definitions(&self, offer: &Offer) -> String {
        offer.tools.iter().map(|tool| self.definition(tool)).collect()
    }

    pub(crate) fn price(&self, offer: &Offer) -> Figures {
        let tools = offer.tools.iter().filter(|tool| self.allows(tool)).cloned().collect();
        let taken = Offer { instructions: offer.instructions.clone(), tools };
        let (sent, whole) = ((self.manner.sent)(self, &taken), self.definitions(&taken) + &taken.instructions);
        let start = Counts::new(|tokenizer| tokenizer.count(&sent));
        // A client that sends it all may add words of its own.
        let definitions = Counts::new(|tokenizer| tokenizer.count(&whole).max(start.of(tokenizer)));
        Figures { tools: taken.tools.len(), start, definitions }
    }

    /// Stands for all in the settings that decides its figures. It is committed, so no secret goes into it.
    pub(crate) fn digest(&self) -> String {
        let reach = match &self.reach {
            Reach::Local(launch) => json!([launch.shown(), launch.variable_names(), launch.folder]),
            Reach::Remote(url) => json!(url),
        };
        hex::encode(&Sha256::digest(json!([reach, self.is_eager, self.filters]).to_string())[..6])
    }

    /// `path` is the file that declares it.
    pub(crate) fn find_saved(&self, session: &Session, path: &RelPath) -> Saved {
        let named = || session.measurements.iter().filter(|it| it.client == session.client && it.name == self.name);
        if named().next().is_none() {
            return Saved::Never;
        }
        let (digest, path) = (self.digest(), path.relative_to(&session.root));
        let here = || named().filter(|it| it.path == path);
        match here().find(|it| it.digest == digest) {
            Some(current) => Saved::Current(current.figures),
            None => here().next().map_or(Saved::Never, |old| Saved::Outdated(old.figures)),
        }
    }

    fn allows(&self, tool: &Tool) -> bool {
        let name = self.tool_name(&tool.name);
        let deciding = self.filters.iter().rfind(|(pattern, _)| fast_glob::glob_match(pattern, &name));
        deciding.is_none_or(|(_, is_allowed)| *is_allowed)
    }
}

impl Reach {
    pub(crate) fn remote(url: &str, headers: &[(String, String)]) -> Reach {
        Reach::Remote(mask::address(url, headers))
    }
}

impl Launch {
    /// Its words, without what may be a secret.
    pub(crate) fn shown(&self) -> Vec<String> {
        mask::command(&self.words, &self.env)
    }

    /// Sorted.
    pub(crate) fn variable_names(&self) -> Vec<String> {
        let mut names: Vec<String> = self.env.iter().map(|(name, _)| name.clone()).collect();
        names.sort();
        names
    }
}
