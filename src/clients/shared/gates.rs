//! The frontmatter keys that decide when a text loads.

use crate::files::File;
use crate::load::{Artifact, Client, Entry, Fault, FaultKind, Repair, Role, When};
use crate::syntax::frontmatter::{Dialect, key_lines};
use crate::syntax::gate::split_outside_braces;
use crate::syntax::requirement::is_one_of;
use crate::syntax::{Field, Node};
use crate::text::escape::quoted;
use crate::text::slip::is_slip;
use crate::text::{Span, line_ending};

pub(crate) const PATHS: &str = "paths";
pub(crate) const MANUAL: &str = "disable-model-invocation";
pub(crate) const IN_MENU: &str = "user-invocable";
pub(crate) const MANUAL_BY_KEY: &str = "disable-model-invocation leaves it to the user";
pub(crate) const MANUAL_AS_COMMAND: &str = "a command waits until the user runs it";
pub(crate) const SCOPE_KEYS: [&str; 4] = [PATHS, "globs", "applyTo", "fileMatchPattern"];
const GATE_KEYS: [&str; 3] = [PATHS, MANUAL, IN_MENU];

/// The gate keys that a block names at any indent, once each, whether or not it parses.
pub(crate) fn gate_keys(file: &File, dialect: &'static Dialect) -> Vec<Span> {
    let text = file.text();
    let mut keys: Vec<Span> = Vec::new();
    for line in file.doc.frontmatter(dialect).into_iter().flat_map(|it| key_lines(text, it.block)) {
        let key = line.key.of(text);
        if GATE_KEYS.contains(&key) && keys.iter().all(|seen| seen.of(text) != key) {
            keys.push(line.key);
        }
    }
    keys
}

/// Whether a client makes nothing of a gate's value that is not what the documentation asks for.
pub(crate) fn is_lost(field: &Field) -> bool {
    match &*field.key {
        _ if field.node.is_null() => false,
        MANUAL => field.node.as_loose_bool().is_none(),
        _ => !field.node.items().iter().any(Node::is_string),
    }
}

/// The fields that hold patterns in some tool's way, or in a slip of `own`, also inside `metadata`.
pub(crate) fn scope_fields<'a>(keys: &'a Node, own: &'static str) -> impl Iterator<Item = &'a Field> {
    let is_scope = move |field: &&Field| SCOPE_KEYS.contains(&&*field.key) || is_slip(&field.key, own);
    keys.entries().iter().filter(is_scope).chain(keys.get("metadata").and_then(|inner| inner.entry(own)))
}

/// Another tool's way to say that a rule waits until it is asked for.
pub(crate) fn foreign_wait(client: &Client, entry: &Entry, artifact: &Artifact) -> Option<Fault> {
    let says_wait = |field: &&Field| match &*field.key {
        "alwaysApply" => field.node.as_loose_bool() == Some(false),
        "inclusion" => is_one_of(&field.node, &["manual", "fileMatch", "auto"]),
        "trigger" => is_one_of(&field.node, &["manual", "model_decision", "glob"]),
        _ => false,
    };
    let keys = client.keys_of(artifact.file());
    // Patterns that match all say that it is meant to load always.
    let has_patterns = scope_fields(keys, PATHS)
        .any(|it| it.node.one_or_many().iter().any(|it| it.as_str().is_some_and(|it| !it.is_empty())));
    let is_open = entry.role == Role::Rule && artifact.gate.is_none() && !has_patterns;
    let field = keys.entries().iter().find(says_wait).filter(|_| is_open)?;
    let rest = format!(", so this rule {}; as a skill it would wait until it is needed", artifact.ungated_cost());
    Some(ignored(client, artifact, field, rest))
}

/// The keys that were meant to hide a skill or command from the model, or from the menu.
pub(crate) fn ignored_flags(client: &Client, entry: &Entry, artifact: &Artifact) -> Vec<Fault> {
    let (file, noun) = (artifact.file(), entry.role.noun());
    let keys = client.keys_of(file);
    let mut faults = Vec::new();
    for (key, meant) in [(MANUAL, true), (IN_MENU, false)] {
        if !client.reads_key(key, entry.role) || keys.get(key).is_some() || (meant && artifact.when == When::Invoked) {
            continue;
        }
        let effect = if meant {
            format!("the model can still run this {noun}")
        } else {
            format!("this {noun} stays in the / menu")
        };
        let says = |field: &&Field, value: bool| field.node.as_loose_bool() == Some(value);
        let line = format!("{key}: {meant}");
        let title = format!("Write `{line}` at the top level");
        let misspelt = keys.entries().iter().find(|it| is_slip(&it.key, key) && says(it, meant));
        let nested = keys.entry("metadata").and_then(|it| Some((it, it.node.entry(key).filter(|it| says(it, meant))?)));
        let (field, repair) = if let Some(field) = misspelt {
            (field, Repair::rename(&file.at(field.key_span), key))
        } else if let Some(field) = keys.entry("enabled").filter(|it| meant && says(it, false)) {
            (field, Repair::replace(title, file.at(field.span()), line))
        } else if let Some((outer, field)) = nested {
            (field, Repair::replace(title, file.at(Span::at(outer.key_span.start)), line + line_ending(file.text())))
        } else {
            continue;
        };
        let reads = if &*field.key == key { " inside metadata".to_owned() } else { format!(" (it reads {key})") };
        faults.push(ignored(client, artifact, field, format!("{reads}, so {effect}")).with(Some(repair)));
    }
    faults
}

pub(crate) fn ignored(client: &Client, artifact: &Artifact, field: &Field, rest: String) -> Fault {
    let subject = format!("{} ignores {}", client.title, quoted(&field.key));
    Fault::new(FaultKind::KeyIgnored, artifact.file().at(field.key_span), subject, rest)
}

/// The patterns of a string with commas, or of a list of such.
pub(crate) fn split_patterns(value: &Node) -> Vec<String> {
    let parts = split_outside_braces(value.as_str().unwrap_or_default()).into_iter().map(str::trim);
    let own = parts.filter(|part| !part.is_empty()).map(str::to_owned);
    own.chain(value.items().iter().flat_map(split_patterns)).collect()
}

/// The gates of other clients in a skill that this one lists all the same. `remedy` says what would hide it.
pub(crate) fn foreign_gates(client: &Client, skill: &Artifact, remedy: &str) -> Vec<Fault> {
    let keys = client.keys_of(skill.file());
    // In another client's folder the keys are meant for that one, and a `paths` gate has no counterpart here.
    let is_borrowed = client.homes.iter().any(|home| home.is_borrowed && home.holds(skill.path()));
    let manual = keys.switched_on(MANUAL).filter(|_| !client.reads_key(MANUAL, Role::Skill));
    let paths = keys
        .entry(PATHS)
        .filter(|it| !is_borrowed && skill.file().real == *skill.path() && !split_patterns(&it.node).is_empty());
    let manual =
        manual.map(|field| ignored(client, skill, field, format!(", so the model can run this skill; {remedy}")));
    let paths = paths.map(|field| ignored(client, skill, field, format!(", so this skill {}", skill.ungated_cost())));
    let faults = manual.into_iter().chain(paths).filter(|_| skill.is_at_start());
    faults.map(|fault| Fault { is_doubtful: is_borrowed, ..fault.flooding() }).collect()
}
