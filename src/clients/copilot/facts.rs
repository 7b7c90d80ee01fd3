//! What a release of Copilot's command line can change. `tests/probe` checks the cases that pin these.

use crate::clients::shared::keys::{AGENT, DESCRIPTION, FLAG, NAME, RULE};
use crate::load::{Key, Role};
use crate::syntax::Node;
use crate::syntax::requirement::{Requirement, is_flag};
use crate::text::utf16_len;

/// The release on which all of this was measured.
pub(super) const VERSION: &str = "1.0.102";

pub(super) const MAX_HOPS: usize = 8;
/// For all imports of one instruction file together.
pub(super) const IMPORT_BYTES: usize = 512 * 1024;
/// Skills, commands and agents.
pub(super) const PROMPT_LIMIT: usize = 1024 * 1024;
pub(super) const SKILL_DEPTH: usize = 10;
/// In UTF-16 units.
pub(super) const DESCRIPTION_LIMIT: usize = 1024;
pub(super) const NAME_LIMIT: usize = 64;
/// In characters, and what the client's own skills take of that, between the project's skills and its commands.
pub(super) const LISTING_BUDGET: usize = 15_000;
pub(super) const OWN_SKILLS: usize = 769;
pub(super) const OVERFLOW: &str = "Additional skills available (invoke by name): ";

/// What drops a skill or command.
pub(super) const SKILL: &[Requirement] = &[
    ("name description argument-hint", Node::is_string, "text"),
    ("description", |it| it.as_str().is_some_and(|it| utf16_len(it) <= DESCRIPTION_LIMIT), "at most 1,024 characters"),
    ("allowed-tools", |it| !it.is_null(), "text or a list"),
    ("disable-model-invocation user-invocable", is_flag, "true or false"),
];

/// What drops an agent.
pub(super) const AGENT_VALUES: &[Requirement] = &[
    ("tools", |it| !it.is_map() && !it.is_null(), "text or a list"),
    ("skills", |it| !it.is_string(), "a list"),
    ("disable-model-invocation user-invocable infer", is_flag, "true or false"),
];

const LISTED: &[Role] = &[Role::Skill, Role::Command, Role::Agent];

pub(super) const KEYS: &[Key] = &[
    Key { roles: LISTED, ..NAME },
    Key { roles: LISTED, ..DESCRIPTION },
    Key::new("description", RULE, "Stands in the row that a gated file has in every session."),
    Key::new("applyTo", RULE, "Globs from the top of the repository. The text waits until a matching file is read."),
    Key::new("paths", RULE, "Works as `applyTo` does, where that is absent."),
    Key::new("excludeAgent", RULE, "`coding-agent` also keeps it from the command line.")
        .with(&["coding-agent", "code-review"]),
    Key::new("disable-model-invocation", LISTED, "Takes it off the listing, so that only the user can run it.")
        .with(FLAG),
    Key::new("user-invocable", LISTED, "`false` hides it from the menu. The model still sees it.").with(FLAG),
    Key::new("argument-hint", &[Role::Skill, Role::Command], "Shown after the name in the menu. Brackets need quotes."),
    Key::new("allowed-tools", &[Role::Skill, Role::Command], "Tools that need no approval while it runs."),
    Key::new("tools", AGENT, "The tools that the agent has."),
    Key::new("model", AGENT, "The model that runs it."),
    Key::new("target", AGENT, "Where the agent is offered.").with(&["vscode", "github-copilot"]),
    Key::new("mcp-servers", AGENT, "MCP servers for this agent."),
];
