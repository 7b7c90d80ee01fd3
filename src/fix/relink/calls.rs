//! Finds where a text calls a skill, command or agent by name, in a way that a plain word does not.

use super::texts::{Sort, Text};
use crate::clients;
use crate::load::Role;
use crate::syntax::markdown::code_block_at;
use crate::syntax::{Node, unquoted};
use crate::text::{Span, line_around};

/// What stands before a `/name` that is a route or a folder.
const NOT_A_PROMPT: [&str; 3] = ["cd", "route", "endpoint"];
const METHODS: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];
const OF_ROUTES: [&str; 8] = ["route", "routes", "endpoint", "endpoints", "url", "served", "serves", "localhost"];
const OF_PROMPTS: [&str; 7] = ["run", "type", "invoke", "skill", "command", "slash", "prompt"];
/// A block in any other language is a program.
const PROMPT_LANGUAGES: [&str; 10] = ["", "text", "txt", "md", "markdown", "sh", "bash", "shell", "console", "yaml"];

pub(super) struct Call {
    /// With any prefix, as in `plugin:skill`.
    pub(super) span: Span,
    /// `Skill` stands for a command too. `None` if the text does not say.
    pub(super) role: Option<Role>,
}

/// Those whose last part is `name`.
pub(super) fn all_in(text: &Text, name: &str) -> Vec<Call> {
    if name.is_empty() || matches!(text.sort, Sort::History | Sort::Script) {
        return Vec::new();
    }
    let content = text.file.text();
    let mut slots = Vec::new();
    name_slots(&text.data(), &mut Vec::new(), content, &mut slots);
    let words = content.match_indices(name).filter_map(|(at, _)| whole_name(content, Span::sized(at, name.len())));
    let calls = words.filter_map(|span| {
        let slot = slots.iter().find(|(slot, _)| slot.start <= span.start && span.end <= slot.end);
        let role = slot.map(|(_, role)| *role).or_else(|| role_by_marks(text, span));
        (role.is_some() || is_bare_mention(text, span)).then_some(Call { span, role })
    });
    calls.collect()
}

pub(super) fn is_in_name(char: char) -> bool {
    char.is_alphanumeric() || "_-".contains(char)
}

/// The name with its prefixes. `None` if it is a part of a longer word, a path or a file's name.
fn whole_name(text: &str, name: Span) -> Option<Span> {
    let (mut before, after) = (&text[..name.start], &text[name.end..]);
    let goes_on = after.strip_prefix(['.', ':']).unwrap_or(after).starts_with(is_in_name) || after.starts_with('/');
    if goes_on || (before.ends_with(is_in_name) && !before.ends_with("@agent-")) {
        return None;
    }
    while let Some(prefix) = before.strip_suffix(':').filter(|it| it.ends_with(is_in_name)) {
        before = prefix.trim_end_matches(is_in_name);
    }
    Some(Span::new(before.len(), name.end))
}

fn role_of_key(key: &str) -> Option<Role> {
    let key = key.to_lowercase();
    if ["path", "dir", "url"].iter().any(|word| key.contains(word)) {
        return None;
    }
    if key.contains("skill") {
        return Some(Role::Skill);
    }
    (key.contains("agent") || key == "task").then_some(Role::Agent)
}

/// The keys and values of frontmatter or settings that hold names, as the keys above them tell.
fn name_slots<'a>(node: &'a Node, keys: &mut Vec<&'a str>, text: &str, slots: &mut Vec<(Span, Role)>) {
    let role = match keys[..] {
        [.., above, "disabled" | "enabled" | "overrides" | "matcher"] => role_of_key(above),
        // Here the last key is a name itself.
        [.., above, _] if role_of_key(above).is_some() => None,
        [.., key] => role_of_key(key).or((key == "command" && node.is_map()).then_some(Role::Skill)),
        [] => None,
    };
    slots.extend(role.filter(|_| node.is_string()).map(|role| (node.span, role)));
    node.items().iter().for_each(|item| name_slots(item, keys, text, slots));
    for field in node.entries() {
        slots.extend(
            role.filter(|_| !is_setting(field.key.as_ref())).map(|role| (unquoted(field.key_span, text), role)),
        );
        keys.push(&field.key);
        name_slots(&field.node, keys, text, slots);
        keys.pop();
    }
}

fn is_setting(key: &str) -> bool {
    matches!(key, "disabled" | "enabled" | "overrides" | "paths" | "config" | "hooks" | "matcher")
}

/// By a sign such as `/name`, a call such as `Skill(name)`, or a noun beside a name in quotes.
fn role_by_marks(text: &Text, name: Span) -> Option<Role> {
    let content = text.file.text();
    let line = line_around(content, name.start);
    let (before, after) = (&content[line.start..name.start], Span::new(name.end, line.end).of(content));
    if let Some(role) = role_by_call(before) {
        return Some(role);
    }
    let signed = |sign: &str| {
        let opens = |it: char| it.is_whitespace() || "`\"'“‘([*|".contains(it);
        before.strip_suffix(sign).filter(|it| it.chars().next_back().is_none_or(opens) && !it.ends_with("]("))
    };
    if let Some(before) = signed("/") {
        return (!is_route(text, name, before)).then_some(Role::Skill);
    }
    let is_prose = || text.sort == Sort::Markdown && code_block_at(content, name.start).is_none();
    if signed("$").is_some() {
        return is_prose().then_some(Role::Skill);
    }
    if signed("@agent-").is_some() || (signed("@").is_some() && is_instructions(text) && is_prose()) {
        return Some(Role::Agent);
    }
    let is_quoted = before.ends_with(['`', '"', '\'', '*']) && after.starts_with(['`', '"', '\'', '*', '\\']);
    let next = after.trim_start_matches(['`', '"', '\'', '*', '\\', ' ']).split(|it| !is_in_name(it)).next();
    let nouns = [last_word(before), next.unwrap_or_default()];
    nouns.into_iter().filter(|_| is_quoted || nouns[0] == "subagent_type").find_map(|noun| {
        match &*noun.to_lowercase() {
            "skill" => Some(Role::Skill),
            "agent" | "subagent" | "sub-agent" | "subagent_type" => Some(Role::Agent),
            _ => None,
        }
    })
}

/// Inside the brackets of a tool's name, as permissions have it.
fn role_by_call(before: &str) -> Option<Role> {
    let (tool, names) = before.rsplit_once('(')?;
    let is_list = names.split(',').all(|name| name.trim().trim_matches(['"', '/']).chars().all(is_in_name));
    match tool.rsplit(|char| !is_in_name(char)).next().filter(|_| is_list)? {
        "Skill" | "SlashCommand" => Some(Role::Skill),
        "Agent" | "Task" => Some(Role::Agent),
        _ => None,
    }
}

fn last_word(before: &str) -> &str {
    let words = before.trim_end_matches(['`', '"', '\'', '*', '\\', ' ', ':', '=']);
    &words[words.trim_end_matches(is_in_name).len()..]
}

/// Whether a `/name` is an address or a folder, by what stands around it. `before` ends ahead of the slash.
fn is_route(text: &Text, name: Span, before: &str) -> bool {
    let content = text.file.text();
    let mut words = line_around(content, name.start).of(content).split(|char| !is_in_name(char));
    let speaks_of = |wanted: &[&str]| words.clone().any(|word| wanted.contains(&&*word.to_lowercase()));
    let key = last_word(before).to_lowercase();
    let is_marked = NOT_A_PROMPT.iter().chain(&METHODS).any(|word| *word == last_word(before))
        || ["=\"", "]: "].iter().any(|mark| before.ends_with(mark))
        || (before.contains(':') && ["path", "url", "dir"].iter().any(|word| key.ends_with(word)));
    if is_marked || name.of(content).contains(['-', ':']) || speaks_of(&OF_PROMPTS) {
        return is_marked;
    }
    let is_code = || code_block_at(content, name.start).is_some_and(|language| !PROMPT_LANGUAGES.contains(&&*language));
    speaks_of(&OF_ROUTES) || words.any(|word| METHODS.contains(&word)) || (text.sort == Sort::Markdown && is_code())
}

fn is_instructions(text: &Text) -> bool {
    clients::role_by_name(&text.file.real).is_some()
}

/// A name of several words, alone in a code span of an instruction file, is hardly anything else.
fn is_bare_mention(text: &Text, name: Span) -> bool {
    let content = text.file.text();
    let is_code = content[..name.start].ends_with('`') && content[name.end..].starts_with('`');
    is_code && name.of(content).contains(['-', ':']) && is_instructions(text)
}
