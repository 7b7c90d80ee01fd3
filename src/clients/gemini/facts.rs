//! What a Gemini CLI release can change. `tests/probe` checks the cases that pin these.

use crate::clients::shared::keys::{AGENT, DESCRIPTION, NAME};
use crate::clients::shared::setting_keys::SettingKeys;
use crate::load::{Key, Role};
use crate::syntax::Node;
use crate::syntax::requirement::{Requirement, is_string_or_strings};

/// The release on which all of this was measured.
pub(super) const VERSION: &str = "0.72.0";

pub(super) const MAX_HOPS: usize = 5;
pub(super) const BUILT_IN_AGENTS: [&str; 3] = ["codebase_investigator", "cli_help", "generalist"];

/// Any other key drops an agent.
pub(super) const KEYS: &[Key] = &[
    Key { roles: &[Role::Skill, Role::Agent], ..NAME },
    Key { roles: &[Role::Skill, Role::Agent], ..DESCRIPTION },
    Key::new("kind", AGENT, "Whether the agent runs here or elsewhere.").with(&["local", "remote"]),
    Key::new("display_name", AGENT, "Shown to the user in place of the name."),
    Key::new("tools", AGENT, "A list of Gemini CLI's own tools. A name that it does not know drops the agent.")
        .with(TOOLS),
    Key::new("mcp_servers", AGENT, "MCP servers for this agent."),
    Key::new("model", AGENT, "The model that runs it.").with(&["inherit"]),
    Key::new("temperature", AGENT, "How freely the model chooses its words."),
    Key::new("max_turns", AGENT, "The most turns that the agent may take."),
    Key::new("timeout_mins", AGENT, "The most minutes that the agent may take."),
    Key::new("agent_card_url", AGENT, "Where a remote agent describes itself."),
    Key::new("agent_card_json", AGENT, "A remote agent's description of itself."),
    Key::new("auth", AGENT, "How to sign in to a remote agent."),
];

const TOOLS: &[&str] = &[
    "glob",
    "grep_search",
    "search_file_content",
    "list_directory",
    "read_file",
    "read_many_files",
    "write_file",
    "replace",
    "run_shell_command",
    "google_web_search",
    "web_fetch",
    "write_todos",
    "activate_skill",
    "ask_user",
    "invoke_agent",
    "get_internal_docs",
    "enter_plan_mode",
    "exit_plan_mode",
    "update_topic",
    "complete_task",
    "read_mcp_resource",
    "list_mcp_resources",
    "*",
];

/// Claude Code's names for the same tools.
pub(super) const FOREIGN_TOOLS: [(&str, &str); 9] = [
    ("Read", "read_file"),
    ("Write", "write_file"),
    ("Edit", "replace"),
    ("Grep", "grep_search"),
    ("Glob", "glob"),
    ("Bash", "run_shell_command"),
    ("WebFetch", "web_fetch"),
    ("WebSearch", "google_web_search"),
    ("TodoWrite", "write_todos"),
];

pub(super) fn is_tool(name: &str) -> bool {
    let is_of_server = name.starts_with("mcp_") && !name.starts_with("mcp__");
    TOOLS.contains(&name) || is_of_server || name.starts_with("tracker_") || name.starts_with("discovered_tool_")
}

pub(super) const AGENT_VALUES: &[Requirement] = &[
    ("name", is_slug, "lower-case letters, digits, - and _"),
    ("description", |it| it.as_str().is_some_and(|text| !text.is_empty()), "text"),
    (
        "tools",
        |it| it.is_list_of(|tool| tool.as_str().is_some_and(is_tool)),
        "a list of its own tools, such as read_file",
    ),
    ("model display_name", Node::is_string, "text"),
    ("max_turns timeout_mins", |it| it.as_count().is_some_and(|count| count > 0), "a whole number from 1"),
];

fn is_slug(node: &Node) -> bool {
    let is_plain = |char: char| char.is_ascii_lowercase() || char.is_ascii_digit() || "-_".contains(char);
    node.as_str().is_some_and(|name| !name.is_empty() && name.chars().all(is_plain))
}

/// A value that does not fit stops the client. Most others only cost a warning.
pub(super) const SETTINGS: &[Requirement] = &[("context.fileName", is_string_or_strings, "a name or a list of names")];

pub(super) const SETTING_KEYS: SettingKeys = SettingKeys {
    title: "Gemini CLI",
    known: &[
        "context.fileName",
        "context.importFormat",
        "context.includeDirectories",
        "mcp.allowed",
        "mcp.excluded",
        "mcpServers",
        "skills.disabled",
    ],
    idle: &[],
    free: &["mcpServers", "agents", "hooks", "modelConfigs"],
};
