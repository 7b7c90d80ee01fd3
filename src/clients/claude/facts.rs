//! What a Claude Code release can change. `tests/probe` checks the cases that pin these.

use crate::clients::shared::setting_keys::SettingKeys;
use crate::clients::shared::settings::EXCLUDES;
use crate::syntax::Node;
use crate::syntax::requirement::{Requirement, is_flag, is_one_of, is_strings};
use crate::text::RelPath;
use crate::tokens::Tokenizer;

/// The release on which all of this was measured.
pub(super) const VERSION: &str = "2.1.358";

pub(super) const MAX_HOPS: usize = 4;
/// Instruction files, rules and imports.
pub(super) const TEXT_LIMIT: usize = 4 * 1024 * 1024;
pub(super) const SKILL_LIMIT: usize = 1_000_000;
/// Commands, agents and output styles.
pub(super) const PROMPT_LIMIT: usize = 1024 * 1024;

/// In UTF-16 units, for a description and its `when_to_use` together.
pub(super) const DESCRIPTION_CAP: usize = 1536;
/// For a first body line that stands in for a description.
pub(super) const FALLBACK_CAP: usize = 100;
pub(super) const BUDGET_FRACTION: f64 = 0.01;

/// The window in tokens and the characters per token, of the default model and of those in `SMALL_MODELS`.
pub(super) const DEFAULT_MODEL: (usize, usize) = (1_000_000, 3);
pub(super) const SMALL_MODEL: (usize, usize) = (200_000, 4);
pub(super) const SMALL_MODELS: [&str; 5] = ["sonnet-4", "haiku-4", "opus-4-5", "opus-4-6", "claude-3"];

/// The older tokenizer, for a model from 3 to 4.6. An alias such as `opus` stands for a current model.
pub(super) fn tokenizer_of(model: &str) -> Option<Tokenizer> {
    let parts: Vec<&str> = model.split(|char: char| !char.is_ascii_alphanumeric()).chain([""]).collect();
    let is_older = |parts: &[&str]| match parts {
        ["claude" | "opus" | "sonnet" | "haiku", "3", _] => true,
        // What follows the 4 may also be a date.
        ["claude" | "opus" | "sonnet" | "haiku", "4", minor] => !matches!(minor.parse(), Ok(7..100_u32)),
        _ => false,
    };
    parts.windows(3).any(is_older).then_some(Tokenizer::Claude3)
}

/// The width of each line that the client lists for itself and never shortens.
pub(super) const BUNDLED_SKILLS: [(&str, usize); 10] = [
    ("dataviz", 1447),
    ("update-config", 707),
    ("keybindings-help", 248),
    ("code-review", 1075),
    ("simplify", 188),
    ("fewer-permission-prompts", 191),
    ("loop", 344),
    ("claude-api", 1184),
    ("workflow-authoring", 252),
    ("run", 368),
];
/// This one stays under `disableBundledSkills`.
pub(super) const PERMANENT_SKILL: (&str, usize) = ("plugin-authoring", 275);
/// These come last and give way, so only their names take room.
pub(super) const YIELDING_SKILLS: [&str; 2] = ["init", "security-review"];
/// Names that are not listed, and that no alias may take either.
pub(super) const OTHER_COMMANDS: [&str; 2] = ["help", "compact"];
pub(super) const RESERVED_NAME: &str = "claude-api";
pub(super) const RESERVED_FOLDERS: [&str; 2] = ["synced", "anthropic-skills"];
/// The client's own agents, and whether each can start others.
pub(super) const BUILT_IN_AGENTS: [(&str, bool); 3] = [("general-purpose", true), ("Explore", false), ("Plan", false)];
pub(super) const BUILT_IN_STYLES: [&str; 3] = ["default", "Explanatory", "Learning"];
/// How much of an agent's `MEMORY.md` it gets.
pub(super) const MEMORY_LINES: usize = 200;

/// A file with no extension is imported too.
const IMPORTED_EXTENSIONS: &str = "md txt text rst adoc asciidoc org tex latex json yaml yml toml xml csv html htm css \
    scss sass less js ts tsx jsx mjs cjs mts cts py pyi pyw rb erb rake go rs java kt kts scala sbt gradle c cpp cc cxx \
    h hpp hxx cs swift sh bash zsh fish ps1 bat cmd env ini cfg conf config properties sql graphql gql proto vue svelte \
    astro ejs hbs pug jade php pl pm lua r dart ex exs erl hrl clj cljs cljc edn hs lhs elm ml mli f f90 f95 for cmake \
    make makefile lock log diff patch";

pub(super) fn is_imported(path: &RelPath) -> bool {
    path.extension().is_none_or(|found| IMPORTED_EXTENSIONS.split(' ').any(|known| found.eq_ignore_ascii_case(known)))
}

/// The values that were seen to void a settings file. The client checks more keys than these.
pub(super) const SETTINGS: &[Requirement] = &[
    ("$schema model outputStyle language", Node::is_string, "a string"),
    ("agent plansDirectory attribution.commit attribution.pr", Node::is_string, "a string"),
    ("autoMemoryEnabled spinnerTipsEnabled sandbox.enabled", is_flag, "true or false"),
    ("env attribution sandbox", Node::is_map, "an object"),
    ("includeCoAuthoredBy disableBundledSkills enableAllProjectMcpServers", is_flag, "true or false"),
    ("alwaysThinkingEnabled disableAllHooks respectGitignore", is_flag, "true or false"),
    ("cleanupPeriodDays skillListingMaxDescChars", is_positive, "a whole number from 1"),
    ("skillListingBudgetFraction", |it| it.as_number().is_some_and(|x| x > 0.0 && x <= 1.0), "above 0 and at most 1"),
    (EXCLUDES, is_strings, "a list of strings"),
    ("enabledMcpjsonServers", |it| !is_flag(it), "a list of strings"),
    ("statusLine", |it| it.get("type").is_some(), "an object with a type"),
    ("enabledPlugins", |it| it.is_map_of(|on| is_flag(on) || is_strings(on)), "an object of booleans"),
    ("skillOverrides", |it| it.is_map_of(is_override), "an object of on, off, name-only or user-invocable-only"),
    ("permissions", are_permissions, "an object with lists for allow and deny, and a known defaultMode"),
    ("hooks", are_guards_sound, "an object whose PreToolUse entries each have a list of hooks of a known type"),
    ("permissions.ask", Node::is_list, "a list"),
];

pub(super) const SETTING_KEYS: SettingKeys = SettingKeys {
    title: "Claude Code",
    known: &[
        "agent",
        "attribution",
        EXCLUDES,
        "disableBundledSkills",
        "disabledMcpjsonServers",
        "enabledMcpjsonServers",
        "allowedMcpServers",
        "deniedMcpServers",
        "enableAllProjectMcpServers",
        "enabledPlugins",
        "extraKnownMarketplaces",
        "hooks",
        "outputStyle",
        "permissions",
        "permissions.allow",
        "permissions.deny",
        "skillListingBudgetFraction",
        "skillListingMaxDescChars",
        "skillOverrides",
    ],
    idle: &[
        ("mcpServers", "these servers start only from .mcp.json"),
        ("plugins", "a plugin loads only through enabledPlugins"),
        ("disabledSkills", "the skills stay listed unless skillOverrides turns them off"),
        ("disabledMcpServers", "the servers start unless disabledMcpjsonServers names them"),
        ("instructionFiles", "CLAUDE.md must import any other file"),
    ],
    free: &["env", "enabledPlugins", "extraKnownMarketplaces", "skillOverrides", "pluginConfigs", "agents"],
};

fn is_positive(node: &Node) -> bool {
    node.as_number().is_some_and(|number| number >= 1.0 && number.fract() == 0.0)
}

fn is_override(node: &Node) -> bool {
    is_one_of(node, &["on", "off", "name-only", "user-invocable-only"])
}

fn are_permissions(node: &Node) -> bool {
    const MODES: [&str; 7] = ["acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "plan", "manual"];
    let is_list = |key: &&str| node.get(key).is_none_or(Node::is_list);

    node.is_map()
        && ["allow", "deny", "additionalDirectories"].iter().all(is_list)
        && node.get("defaultMode").is_none_or(|mode| is_one_of(mode, &MODES))
}

/// A broken hook is dropped by itself, unless it guards tool calls.
fn are_guards_sound(node: &Node) -> bool {
    let is_hook =
        |hook: &Node| matches!(hook.get_str("type"), Some("command" | "prompt" | "agent" | "http" | "mcp_tool"));
    let is_entry = |entry: &Node| entry.get("hooks").is_some_and(|hooks| hooks.is_list_of(is_hook));
    node.get("PreToolUse").is_none_or(|entries| entries.is_list_of(is_entry))
}

/// The characters of a server's instructions that are sent.
pub(super) const SERVER_INSTRUCTIONS_CAP: usize = 4096;
