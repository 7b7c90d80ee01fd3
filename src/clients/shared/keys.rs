//! The frontmatter keys that belong to no one client.

use crate::load::{Key, Role};

pub(crate) const SKILL: &[Role] = &[Role::Skill];
pub(crate) const AGENT: &[Role] = &[Role::Agent];
pub(crate) const RULE: &[Role] = &[Role::Rule];
pub(crate) const FLAG: &[&str] = &["true", "false"];

pub(crate) const NAME: Key =
    Key::new("name", SKILL, "The name of an agent or skill. Claude Code and Cursor name a skill after its folder.");
pub(crate) const DESCRIPTION: Key = Key::new(
    "description",
    SKILL,
    "What it does and when to use it. The model chooses by this text, and every session pays for it.",
)
.if_lost("the model does not learn what it is for", &["desc"])
.takes(|it| it.scalar_text().is_some(), "text");

/// The rest of the Agent Skills specification, on which no client acts.
pub(crate) const SPECIFIED_KEYS: &[Key] = &[
    Key::new("license", SKILL, "The skill's licence, from the Agent Skills specification."),
    Key::new("compatibility", SKILL, "What the skill needs to run, in at most 500 characters."),
    Key::new("metadata", SKILL, "A map for your own tools. Codex drops the skill if it is not a map."),
];
