//! What a Codex release can change. `tests/probe` checks the cases that pin these.

/// The release on which all of this was measured.
pub(crate) const VERSION: &str = "0.177.3";

/// For all `AGENTS.md` files from the repository top to the start folder together.
pub(super) const CHAIN_BYTES: usize = 32 * 1024;
/// How many folders below a root a skill may lie.
pub(super) const SKILL_DEPTH: usize = 6;
pub(super) const NAME_CAP: usize = 64;
pub(super) const DESCRIPTION_CAP: usize = 1024;
/// The default of `features.omit_skill_descriptions`.
pub(super) const OMITS_DESCRIPTIONS: bool = true;

pub(super) const DEFAULT_WINDOW: usize = 272_000;
pub(super) const BUDGET_PERCENT: usize = 2;
pub(super) const MAX_BUDGET_TOKENS: usize = 10_000;
pub(super) const BYTES_PER_TOKEN: usize = 4;
/// For each of the client's own skills, the bytes of its line without a description, and that description's length.
pub(super) const BUILT_IN_SKILLS: [(usize, usize); 4] = [(40, 570), (46, 624), (50, 106), (54, 225)];

/// Manifests whose name becomes the prefix of the skills below them.
pub(super) const PLUGIN_MANIFESTS: [&str; 2] = [".codex-plugin/plugin.json", ".claude-plugin/plugin.json"];
