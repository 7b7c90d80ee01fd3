//! The documented frontmatter keys, and who reads each. The list is open: an unknown key is never a finding.

use crate::load::Role;

pub(crate) struct Key {
    pub(crate) name: &'static str,
    /// The kinds of file in which Claude Code reads it.
    claude: &'static [Role],
    /// Codex reads it in a skill.
    codex: bool,
    /// The other kinds of file in which people write it.
    also: &'static [Role],
    pub(crate) values: &'static [&'static str],
    pub(crate) about: &'static str,
}

impl Key {
    pub(crate) fn named(name: &str) -> Option<&'static Key> {
        KEYS.iter().find(|key| key.name == name)
    }

    pub(crate) fn belongs_in(&self, role: Role) -> bool {
        self.claude.contains(&role) || self.also.contains(&role)
    }

    pub(crate) fn readers(&self, role: Role) -> &'static str {
        match (self.claude.contains(&role), self.codex && role == Role::Skill) {
            (true, true) => "Claude Code and Codex read it.",
            (true, false) if role == Role::Skill => "Claude Code reads it. Codex ignores it.",
            (true, false) => "Claude Code reads it.",
            (false, _) => "Neither Claude Code nor Codex acts on it here.",
        }
    }

    /// The same for an ai-rulez source, whose keys reach a client only through `generate`.
    pub(crate) fn readers_of_source(&self, role: Role) -> &'static str {
        match (self.name, role) {
            ("globs", _) => "Claude Code reads it as `paths`. Codex has no gates.",
            ("delivery", _) => "ai-rulez reads it. No client lists a skill that is only served.",
            ("disable-model-invocation", _) => "Claude Code reads it. For Codex, ai-rulez writes `agents/openai.yaml`.",
            (_, Role::Command) => self.readers(Role::Skill),
            _ => self.readers(role),
        }
    }

    const fn with(self, values: &'static [&'static str]) -> Key {
        Key { values, ..self }
    }
}

const fn read(name: &'static str, claude: &'static [Role], about: &'static str) -> Key {
    Key { name, claude, codex: false, also: &[], values: &[], about }
}

const fn unread(name: &'static str, also: &'static [Role], about: &'static str) -> Key {
    Key { also, ..read(name, &[], about) }
}

const FLAG: &[&str] = &["true", "false"];
const SKILL: &[Role] = &[Role::Skill];
const AGENT: &[Role] = &[Role::Agent];
const PROMPT: &[Role] = &[Role::Skill, Role::Command];
const LISTED: &[Role] = &[Role::Skill, Role::Command, Role::Agent];

/// Keys that only an ai-rulez source may have.
pub(crate) const SOURCE_KEYS: [&str; 2] = ["delivery", "globs"];

pub(crate) static KEYS: [Key; 32] = [
    Key {
        codex: true,
        ..read(
            "name",
            &[Role::Skill, Role::Agent],
            "The name of an agent or a Codex skill. Claude Code names a skill after its folder.",
        )
    },
    Key {
        codex: true,
        ..read(
            "description",
            LISTED,
            "What it does and when to use it. The model chooses by this text, and every session pays for it.",
        )
    },
    read("when_to_use", PROMPT, "Follows the description in the listing, and shares its limit of 1,536 characters."),
    read(
        "paths",
        &[Role::Skill, Role::Rule],
        "Globs, as a list or with commas. The file waits until a matching file is read.",
    ),
    read("disable-model-invocation", PROMPT, "Takes it off the listing, so that only the user can run it.").with(FLAG),
    read("user-invocable", PROMPT, "`false` hides it from the `/` menu. The model still sees it.").with(FLAG),
    read("argument-hint", PROMPT, "Shown to the user after the name in the `/` menu."),
    read("arguments", PROMPT, "Names for the arguments, by position."),
    read("allowed-tools", PROMPT, "Tools that need no approval while it runs."),
    read("disallowed-tools", PROMPT, "Tools that are withheld while it runs."),
    read("model", LISTED, "The model that runs it.").with(&["inherit", "sonnet", "opus", "haiku", "fable"]),
    read("effort", LISTED, "How hard the model thinks.").with(&["low", "medium", "high", "xhigh", "max"]),
    read("context", PROMPT, "`fork` runs it in a context of its own.").with(&["fork"]),
    read("agent", PROMPT, "The type of agent for `context: fork`."),
    read("background", LISTED, "Whether it runs while the session goes on.").with(FLAG),
    read("hooks", LISTED, "Hooks that apply while it runs."),
    read("shell", PROMPT, "The shell for its inline commands.").with(&["bash", "powershell"]),
    read("tools", AGENT, "The tools that the agent has. The listing repeats them."),
    read("disallowedTools", AGENT, "Tools to take away from the agent."),
    read("permissionMode", AGENT, "How the agent asks for approval.").with(&[
        "default",
        "acceptEdits",
        "auto",
        "dontAsk",
        "bypassPermissions",
        "plan",
    ]),
    read("maxTurns", AGENT, "The most turns that the agent may take."),
    read("skills", AGENT, "Skills whose whole text the agent starts with."),
    read("mcpServers", AGENT, "MCP servers for this agent."),
    read("memory", AGENT, "Where the agent keeps notes between sessions.").with(&["user", "project", "local"]),
    read("isolation", AGENT, "`worktree` gives the agent a checkout of its own.").with(&["worktree"]),
    read("color", AGENT, "The agent's colour in the terminal.")
        .with(&["red", "blue", "green", "yellow", "purple", "orange", "pink", "cyan"]),
    read("initialPrompt", AGENT, "The first message when it runs as the main agent."),
    unread("license", SKILL, "The skill's licence, from the Agent Skills specification."),
    unread("compatibility", SKILL, "What the skill needs to run, in at most 500 characters."),
    unread("metadata", SKILL, "A map for your own tools. Codex drops the skill if it is not a map."),
    unread(
        "globs",
        &[Role::Skill, Role::Rule],
        "Cursor's gate. In an ai-rulez source it becomes `paths`; anywhere else it gates nothing.",
    ),
    unread("delivery", SKILL, "ai-rulez only: write the skill as a file, serve it over MCP, or both.")
        .with(&crate::config::ai_rulez::delivery::MODES),
];
