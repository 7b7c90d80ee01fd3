//! The keys of `exposure.toml` and the areas file. Validation, completion, hovers and the JSON Schemas all read this.

use serde_json::json;
use strum::VariantNames;

use crate::clients;
use crate::load::{Model, PluginMode};
use crate::syntax::Node;
use crate::text::escape::quoted;
use crate::text::{Span, nearest};
use crate::tokens::Tokenizer;

pub(crate) enum Shape {
    Text(Meaning),
    Choice(&'static [&'static str]),
    Count,
    Score,
    Flag,
    List(&'static Shape),
    Table(&'static [Key]),
    /// A table whose keys the user chooses.
    Map(Meaning, &'static Shape),
}

/// What a string names, so that an editor can complete it and jump to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    Free,
    AreaName,
    AreaReference,
    Term,
    TermReference,
    Skill,
    Rule,
    Folder,
    File,
}

pub(crate) struct Key {
    pub(crate) name: &'static str,
    pub(crate) shape: Shape,
    pub(crate) about: &'static str,
}

const fn key(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, about }
}

const TEXT: Shape = Shape::Text(Meaning::Free);
const TEXTS: Shape = Shape::List(&TEXT);
const TERMS: Shape = Shape::List(&Shape::Text(Meaning::Term));
const RULES: Shape = Shape::List(&Shape::Text(Meaning::Rule));
const GLOBS: Shape = Shape::List(&Shape::Text(Meaning::File));

pub(crate) const LEVELS: [&str; 4] = ["error", "warning", "info", "off"];
pub(crate) const THRESHOLDS: [&str; 4] = ["error", "warning", "info", "none"];
pub(crate) const PROFILES: [&str; 3] = ["default", "strict", "permissive"];

pub(crate) static CONFIG: Shape = Shape::Table(&[
    key(
        "model",
        Shape::Choice(Model::VARIANTS),
        "The load model: what ai-rulez reports, or what the real clients send.",
    ),
    key(
        "tokenizer",
        Shape::Choice(Tokenizer::VARIANTS),
        "What counts the tokens. Default: that of each client, or `bytes` under the `ai-rulez` model.",
    ),
    key(
        "clients",
        Shape::List(&Shape::Choice(&clients::IDS)),
        "The clients in use. Default: Claude Code, Codex, and each other one that has a file in the repository.",
    ),
    key("budgets", Shape::Table(&BUDGETS), "The most tokens that each client may start with. Turns AR9W3 on."),
    key("exclude", GLOBS, "Globs of files to leave out of everything, such as templates and fixtures."),
    key("exposure", Shape::Table(EXPOSURE), "The client, the budgets and the area map."),
    key("declined", Shape::List(&Shape::Table(DECLINED)), "The moves that `exposure advise` no longer names."),
    key("mcp", Shape::List(&Shape::Table(MEASUREMENT)), "What `exposure mcp --run --save` measured."),
    key("lint", Shape::Table(LINT), "Severities, ignores and acceptances."),
]);

const DECLINED: &[Key] = &[
    key("id", TEXT, "The move's id."),
    key("summary", TEXT, "What the move was, or why it is declined. It is only for people."),
];

const MEASUREMENT: &[Key] = &[
    key("name", TEXT, "The server's name."),
    key("path", Shape::Text(Meaning::File), "The file that declares it."),
    key("harness", Shape::Choice(&clients::IDS), "The client that the figures are for."),
    key("digest", TEXT, "Of the server's entry. The figures count only while that stays the same."),
    key("tools", Shape::Count, "How many tools the client takes from it."),
    key("start_tokens", COUNTS, "What it adds at start, by tokenizer."),
    key("definition_tokens", COUNTS, "Its instructions and the whole definitions of its tools, by tokenizer."),
];

const COUNTS: Shape = Shape::Map(Meaning::Free, &Shape::Count);

static BUDGETS: [Key; clients::IDS.len()] = {
    let (mut keys, mut index) =
        ([const { key("", Shape::Count, "The most start tokens of this client.") }; clients::IDS.len()], 0);
    while index < keys.len() {
        keys[index].name = clients::IDS[index];
        index += 1;
    }
    keys
};

pub(crate) static AREAS_FILE: Shape = Shape::Table(&[
    key("area", AREAS, "The parts of the repository."),
    SKILL_AREAS,
    key("accept", Shape::List(&Shape::Table(TERM_ACCEPT)), "Known uses of an area's word at session start."),
]);

const EXPOSURE: &[Key] = &[
    key("harness", Shape::Choice(&clients::IDS), "The client whose session is measured. Default: `claude`."),
    key("context_window", Shape::Count, "The model's window in tokens, which sizes the skill listing budget."),
    key(
        "plugins",
        Shape::Choice(PluginMode::VARIANTS),
        "Which of the repository's own plugins load. Default: `enabled`.",
    ),
    key("start_budget", Shape::Count, "The most tokens that a Claude Code session may start with. Turns AR9W3 on."),
    key("codex_start_budget", Shape::Count, "The most tokens that a Codex session may start with. Turns AR9W3 on."),
    key("read_budget", Shape::Count, "The most tokens that reading one source file may bring in. Turns EX410 on."),
    key("mcp_server_tokens", Shape::Count, "Tokens to add for each MCP server's tools, which files cannot tell."),
    key("collision_min_score", Shape::Score, "The overlap of two listings, from 0 to 1, to report. Turns AR9W2 on."),
    key("areas_file", Shape::Text(Meaning::File), "A file that holds the area map, from the project root."),
    key("areas", AREAS, "The parts of the repository, if there is no `areas_file`."),
    SKILL_AREAS,
];

const SKILL_AREAS: Key = key(
    "skill_areas",
    Shape::Map(Meaning::Skill, &Shape::Text(Meaning::AreaReference)),
    "The area of a skill, by its name or `plugin:skill`. It beats claims and terms.",
);

const AREAS: Shape = Shape::List(&Shape::Table(&[
    key("name", Shape::Text(Meaning::AreaName), "Required and unique: lower-case letters, digits and single hyphens."),
    key("owner", TEXT, "Who answers for the area. Shown as written."),
    key("description", TEXT, "What the area is. Shown as written."),
    key(
        "paths",
        Shape::List(&Shape::Text(Meaning::Folder)),
        "The folders that it claims. A final `*` makes a prefix, and a leading `!` an exception.",
    ),
    key("terms", TERMS, "Words that belong to this area alone. At session start, each is a leak."),
    key("ambiguous", TERMS, "Words that other areas use too. They never decide an area."),
    key("exclude", TEXTS, "Longer names that hold one of the area's words without meaning the area."),
    key("shared", Shape::Flag, "The area serves the whole repository, so its terms are no leak."),
    key("declare", Shape::Text(Meaning::Folder), "The folder in which this area's sessions start."),
]));

const TERM_ACCEPT: &[Key] = &[
    key("term", Shape::Text(Meaning::TermReference), "The word to accept."),
    key("path", Shape::Text(Meaning::File), "The file or glob in which it is accepted."),
    key("reason", TEXT, "Why it may stay. Required."),
    key("area", Shape::Text(Meaning::AreaReference), "Accept the word only for this area."),
];

const LINT: &[Key] = &[
    key("fail_on", Shape::Choice(&THRESHOLDS), "The least severity at which `validate` fails. Default: `error`."),
    key("profile", Shape::Choice(&PROFILES), "`strict` makes `validate` fail on warnings."),
    key("analyzers", TEXTS, "Run only the rules of these analyzers."),
    key("ignore", RULES, "Rules to drop everywhere."),
    key("ignore_paths", GLOBS, "Globs of files in which every finding is dropped. Their tokens still count."),
    key("severity", Shape::Map(Meaning::Rule, &Shape::Choice(&LEVELS)), "The severity of a rule, by code or name."),
    key(
        "ratchet",
        Shape::Map(Meaning::Rule, &Shape::Count),
        "How many findings of a rule are tolerated. One more fails `validate`.",
    ),
    key(
        "load_budgets",
        Shape::Map(Meaning::Free, &Shape::Count),
        "`claude-skill-listing-total` replaces AR964's budget, in characters.",
    ),
    key("ignore_rules", Shape::List(&Shape::Table(IGNORE_RULES)), "Rules to drop in some files."),
    key("accept", Shape::List(&Shape::Table(ACCEPT)), "Findings that are known and may stay, each with a reason."),
];

const IGNORE_RULES: &[Key] = &[
    key("rules", RULES, "Codes, names, or code patterns such as `AR9W*`."),
    key("paths", GLOBS, "Globs of the files."),
    key("reason", TEXT, "Why."),
];

const ACCEPT: &[Key] = &[
    key("rule", Shape::Text(Meaning::Rule), "The code or name of one rule."),
    key("path", Shape::Text(Meaning::File), "The file of the finding, or a glob."),
    key("match", TEXT, "Text that the message must hold, in the same letter case. Give this, `line` or both."),
    key("line", Shape::Count, "The line that `validate` reports."),
    key("count", Shape::Count, "The most findings that it covers. Default: any number. Only in `exposure.toml`."),
    key("reason", TEXT, "Why the finding may stay. Required."),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum UnknownKeys {
    Ignore,
    Refuse,
    /// Refuse, and name the nearest known key.
    Suggest,
}

/// The unknown keys and the values of a wrong type. Whether a value makes sense is for its reader to say.
pub(super) fn check(root: &Node, shape: &Shape, unknown: UnknownKeys) -> Vec<(Span, String)> {
    let mut faults = Vec::new();
    shape.check(root, "", unknown, &mut faults);
    faults
}

impl Shape {
    /// The shape of what lies under a key. Lists are transparent.
    pub(crate) fn child(&self, name: &str) -> Option<&Shape> {
        match self.element() {
            Shape::Map(_, value) => Some(value),
            _ => self.key(name).map(|key| &key.shape),
        }
    }

    pub(crate) fn key(&self, name: &str) -> Option<&'static Key> {
        self.keys().iter().find(|key| key.name == name)
    }

    pub(crate) fn keys(&self) -> &'static [Key] {
        if let Shape::Table(keys) = self.element() { keys } else { &[] }
    }

    /// A list's item, or else the shape itself.
    pub(crate) fn element(&self) -> &Shape {
        if let Shape::List(item) = self { item } else { self }
    }

    pub(crate) fn json_schema(&self) -> serde_json::Value {
        match self {
            Shape::Text(_) => json!({ "type": "string" }),
            Shape::Choice(names) => json!({ "enum": names }),
            Shape::Count => json!({ "type": "integer", "minimum": 0 }),
            Shape::Score => json!({ "type": "number", "minimum": 0, "maximum": 1 }),
            Shape::Flag => json!({ "type": "boolean" }),
            Shape::List(item) => json!({ "type": "array", "items": item.json_schema() }),
            Shape::Map(_, value) => json!({ "type": "object", "additionalProperties": value.json_schema() }),
            Shape::Table(keys) => {
                let mut schema = json!({ "type": "object", "additionalProperties": false, "properties": {} });
                for key in *keys {
                    schema["properties"][key.name] = key.shape.json_schema();
                    schema["properties"][key.name]["description"] = key.about.into();
                }
                schema
            }
        }
    }

    fn check(&self, node: &Node, path: &str, unknown: UnknownKeys, faults: &mut Vec<(Span, String)>) {
        let (fits, wanted) = match self {
            Shape::Text(_) | Shape::Choice(_) => (node.is_string(), "a string"),
            Shape::Count => (node.as_integer().is_some(), "a whole number"),
            Shape::Score => (node.as_number().is_some(), "a number"),
            Shape::Flag => (node.as_bool().is_some(), "true or false"),
            Shape::List(Shape::Table(_)) => {
                (node.is_list_of(Node::is_map), "a list of tables, each under a [[header]]")
            }
            Shape::List(_) => (node.is_list_of(Node::is_string), "a list of strings"),
            Shape::Table(_) | Shape::Map(..) => (node.is_map(), "a table"),
        };
        if !fits {
            return faults.push((node.span, format!("{path} must be {wanted}")));
        }
        node.items().iter().for_each(|item| self.element().check(item, path, unknown, faults));
        for entry in node.entries() {
            let path = format!("{path}{}{}", if path.is_empty() { "" } else { "." }, entry.key);
            match self.child(&entry.key) {
                Some(shape) => shape.check(&entry.node, &path, unknown, faults),
                None if unknown == UnknownKeys::Ignore => {}
                None => {
                    let hint = match (unknown, nearest(&entry.key, self.keys().iter().map(|key| key.name))) {
                        (UnknownKeys::Suggest, Some(near)) => format!("; did you mean {}?", quoted(near)),
                        _ => String::new(),
                    };
                    faults.push((entry.key_span, format!("unknown key {}{hint}", quoted(&path))));
                }
            }
        }
    }
}
