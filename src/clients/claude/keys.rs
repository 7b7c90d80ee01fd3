//! The frontmatter keys that Claude Code documents.

use crate::clients::shared::keys::{AGENT, DESCRIPTION, FLAG, NAME};
use crate::load::{Key, Role};

const PROMPT: &[Role] = &[Role::Skill, Role::Command];
const LISTED: &[Role] = &[Role::Skill, Role::Command, Role::Agent];

pub(super) const KEYS: &[Key] = &[
    Key { roles: &[Role::Skill, Role::Agent], ..NAME },
    Key { roles: LISTED, ..DESCRIPTION },
    Key::new(
        "when_to_use",
        PROMPT,
        "Follows the description in the listing, and shares its limit of 1,536 characters.",
    )
    .if_lost("the model never sees this text", &[]),
    Key::new(
        "paths",
        &[Role::Skill, Role::Rule],
        "Globs, as a list or with commas. The file waits until a matching file is read.",
    ),
    Key::new("disable-model-invocation", PROMPT, "Takes it off the listing, so that only the user can run it.")
        .with(FLAG),
    Key::new("user-invocable", PROMPT, "`false` hides it from the `/` menu. The model still sees it.").with(FLAG),
    Key::new("argument-hint", PROMPT, "Shown to the user after the name in the `/` menu."),
    Key::new("arguments", PROMPT, "Names for the arguments, by position."),
    Key::new("allowed-tools", PROMPT, "Tools that need no approval while it runs.")
        .if_lost("these tools still need approval", &[]),
    Key::new("disallowed-tools", PROMPT, "Tools that are withheld while it runs."),
    Key::new("model", LISTED, "The model that runs it.").with(&["inherit", "sonnet", "opus", "haiku", "fable"]),
    Key::new("effort", LISTED, "How hard the model thinks.").with(&["low", "medium", "high", "xhigh", "max"]),
    Key::new("context", PROMPT, "`fork` runs it in a context of its own.").with(&["fork"]),
    Key::new("agent", PROMPT, "The type of agent for `context: fork`."),
    Key::new("background", LISTED, "Whether it runs while the session goes on.").with(FLAG),
    Key::new("hooks", LISTED, "Hooks that apply while it runs."),
    Key::new("shell", PROMPT, "The shell for its inline commands.").with(&["bash", "powershell"]),
    Key::new("tools", AGENT, "The tools that the agent has. The listing repeats them.")
        .if_lost("the agent gets every tool", &["allowed-tools", "allowedTools", "allowed_tools"])
        .takes(|it| it.is_string() || !it.items().is_empty(), "a list of tools, or their names with commas"),
    Key::new("disallowedTools", AGENT, "Tools to take away from the agent.")
        .if_lost("the agent keeps these tools", &[]),
    Key::new("permissionMode", AGENT, "How the agent asks for approval.").with(&[
        "default",
        "acceptEdits",
        "auto",
        "dontAsk",
        "bypassPermissions",
        "plan",
    ]),
    Key::new("maxTurns", AGENT, "The most turns that the agent may take."),
    Key::new("skills", AGENT, "Skills whose whole text the agent starts with.")
        .if_lost("the agent starts without these skills", &[]),
    Key::new("mcpServers", AGENT, "MCP servers for this agent."),
    Key::new("memory", AGENT, "Where the agent keeps notes between sessions.").with(&["user", "project", "local"]),
    Key::new("isolation", AGENT, "`worktree` gives the agent a checkout of its own.").with(&["worktree"]),
    Key::new("color", AGENT, "The agent's colour in the terminal.")
        .with(&["red", "blue", "green", "yellow", "purple", "orange", "pink", "cyan"]),
    Key::new("initialPrompt", AGENT, "The first message when it runs as the main agent."),
];
