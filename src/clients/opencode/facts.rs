//! What an OpenCode release can change. `tests/probe` checks the cases that pin these.

use crate::clients::shared::keys::{AGENT, DESCRIPTION, FLAG, NAME};
use crate::clients::shared::setting_keys::SettingKeys;
use crate::load::{Key, Role};
use crate::syntax::Node;
use crate::syntax::requirement::{Requirement, is_flag, is_one_of, is_strings};

/// The release on which all of this was measured.
pub(super) const VERSION: &str = "1.19.5";

pub(super) const SKILL_DEPTH: usize = 10;
pub(super) const DEFAULT_AGENT: &str = "build";
/// The client's own agents. It lists the last two by itself.
pub(super) const BUILT_IN_AGENTS: [&str; 7] =
    [DEFAULT_AGENT, "plan", "title", "summary", "compaction", "general", "explore"];
pub(super) const NO_DESCRIPTION: &str = "This subagent should only be called manually by the user.";

const MODES: &[&str] = &["subagent", "primary", "all"];
const COLORS: &[&str] = &["primary", "secondary", "accent", "success", "warning", "error", "info"];

/// Claude Code's names for colours.
pub(super) const FOREIGN_COLORS: [(&str, &str); 8] = [
    ("red", "#ff0000"),
    ("blue", "#0000ff"),
    ("green", "#008000"),
    ("yellow", "#ffff00"),
    ("purple", "#800080"),
    ("orange", "#ffa500"),
    ("pink", "#ffc0cb"),
    ("cyan", "#00ffff"),
];

pub(super) const KEYS: &[Key] = &[
    Key { roles: &[Role::Skill, Role::Agent], ..NAME },
    Key { roles: &[Role::Skill, Role::Agent, Role::Command], ..DESCRIPTION },
    Key::new("mode", AGENT, "A `primary` agent is not listed.").with(MODES),
    Key::new("disable", AGENT, "Turns the agent off.").with(FLAG),
    Key::new("hidden", AGENT, "Hides it from the menu. The model still sees it.").with(FLAG),
    Key::new("tools", AGENT, "A map from tools to `true` or `false`. Anything else stops OpenCode."),
    Key::new("permission", AGENT, "For each tool: `allow`, `ask` or `deny`."),
    Key::new("color", AGENT, "`\"#rrggbb\"` or a colour of the theme. Any other name stops OpenCode.").with(COLORS),
    Key::new("model", &[Role::Agent, Role::Command], "The provider and the model that run it."),
    Key::new("temperature", AGENT, "How freely the model chooses its words."),
    Key::new("steps", AGENT, "The most turns that the agent may take."),
    Key::new("agent", &[Role::Command], "The agent that runs the command."),
    Key::new("subtask", &[Role::Command], "Runs the command in a context of its own.").with(FLAG),
];

/// A value that does not fit stops the client, in an agent's file or in the settings.
pub(super) const AGENT_VALUES: &[Requirement] = &[
    ("description prompt model", Node::is_string, "text"),
    ("tools", |it| it.is_map_of(is_flag), "a map from tools to true or false"),
    ("color", is_color, "\"#rrggbb\" or a colour of the theme, such as accent"),
    ("mode", |it| is_one_of(it, MODES), "subagent, primary or all"),
    ("disable hidden", is_flag, "true or false"),
    ("permission", is_permission, "allow, ask or deny for each tool"),
];

pub(super) const COMMAND_VALUES: &[Requirement] = &[("description", Node::is_string, "text")];

pub(super) const SETTINGS: &[Requirement] = &[
    ("instructions skills.paths", is_strings, "a list of strings"),
    ("default_agent model small_model", Node::is_string, "a string"),
    ("agent mcp command provider agent.*", Node::is_map, "an object"),
    ("tools", |it| it.is_map_of(is_flag), "an object of booleans"),
    ("permission", is_permission, "allow, ask or deny for each tool"),
    (
        "mcp.*",
        |it| is_server(it) || it.get("enabled").is_some(),
        "of type local with a list as command, or of type remote with a url",
    ),
];

pub(super) const SETTING_KEYS: SettingKeys = SettingKeys {
    title: "OpenCode",
    known: &["default_agent", "instructions", "mcp", "permission", "skills"],
    idle: &[("mcpServers", "these servers start only from the key mcp")],
    free: &["*"],
};

pub(super) fn is_server(entry: &Node) -> bool {
    match entry.get_str("type") {
        Some("local") => entry.get("command").is_some_and(is_strings),
        Some("remote") => entry.get_str("url").is_some(),
        _ => false,
    }
}

fn is_color(node: &Node) -> bool {
    let digits = node.as_str().and_then(|color| color.strip_prefix('#'));
    is_one_of(node, COLORS) || digits.is_some_and(|it| it.len() == 6 && it.chars().all(|char| char.is_ascii_hexdigit()))
}

fn is_permission(node: &Node) -> bool {
    is_one_of(node, &["allow", "ask", "deny"]) || node.is_map_of(is_permission)
}
