//! What a Codex release can change. `tests/probe` checks the cases that pin these.

use crate::clients::shared::setting_keys::SettingKeys;
use crate::syntax::Node;
use crate::syntax::requirement::{Requirement, is_flag, is_one_of, is_strings};

/// The release on which all of this was measured.
pub(super) const VERSION: &str = "0.177.3";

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

/// The keys that an agent's file may have: three of its own, and those of the configuration. Any other drops it.
pub(super) const AGENT_KEYS: &str = "\
    agents allow_login_shell allow_symlinked_codex_home analytics approval_policy approvals_reviewer apps \
    apps_mcp_product_sku audio auto_review background_terminal_max_timeout browser_use chatgpt_base_url \
    check_for_update_on_startup cli_auth_credentials_store cloud code_mode compact_prompt computer_use daybreak \
    default_permissions description desktop developer_instructions disable_paste_burst \
    experimental_compact_prompt_file experimental_realtime_start_instructions \
    experimental_realtime_webrtc_call_base_url experimental_realtime_ws_backend_prompt \
    experimental_realtime_ws_base_url experimental_realtime_ws_model experimental_realtime_ws_startup_context \
    experimental_thread_store experimental_thread_store_endpoint experimental_use_unified_exec_tool features \
    feedback file_opener forced_chatgpt_workspace_id forced_login_method ghost_snapshot goals hide_agent_reasoning \
    history hooks include_apps_instructions include_collaboration_mode_instructions include_environment_context \
    include_environment_context_time include_permissions_instructions instructions js_repl_node_module_dirs \
    js_repl_node_path log_dir marketplaces mcp_enterprise_managed_auth mcp_oauth_callback_port \
    mcp_oauth_callback_url mcp_oauth_credentials_store mcp_optional_startup_grace_ms mcp_servers memories model \
    model_auto_compact_token_limit model_auto_compact_token_limit_scope model_catalog_json model_context_window \
    model_instructions_file model_post_turn_compact_threshold_percent model_provider model_providers \
    model_reasoning_effort model_reasoning_summary model_verbosity name nickname_candidates notice notify \
    openai_base_url orchestrator oss_provider otel permissions personality plan_mode_reasoning_effort plugins \
    profile profiles project_doc_fallback_filenames project_doc_max_bytes project_root_markers projects realtime \
    responses responses_api_metadata review_model rollout_trace sandbox_mode sandbox_workspace_write service_tier \
    shell_environment_policy show_raw_agent_reasoning skills sqlite_home suppress_unstable_features_warning \
    thread_unload_delay_secs tool_output_token_limit tool_suggest tools tui web_search windows";

/// A value that does not fit stops the client, or in an agent's file drops the agent.
pub(super) const VALUES: &[Requirement] = &[
    (
        "compact_prompt default_permissions developer_instructions experimental_compact_prompt_file instructions log_dir \
        model model_catalog_json model_instructions_file model_reasoning_effort oss_provider plan_mode_reasoning_effort \
        review_model service_tier sqlite_home agents.*.description agents.*.config_file mcp_servers.*.command \
        mcp_servers.*.url mcp_servers.*.cwd mcp_servers.*.bearer_token_env_var mcp_servers.*.env.* \
        mcp_servers.*.http_headers.*",
        Node::is_string,
        "a string",
    ),
    (
        "allow_login_shell check_for_update_on_startup disable_paste_burst experimental_use_unified_exec_tool \
        hide_agent_reasoning include_apps_instructions include_environment_context include_permissions_instructions \
        show_raw_agent_reasoning suppress_unstable_features_warning agents.enabled skills.include_instructions \
        skills.bundled.enabled mcp_servers.*.enabled mcp_servers.*.required",
        is_flag,
        "true or false",
    ),
    (
        "background_terminal_max_timeout project_doc_max_bytes tool_output_token_limit agents.max_threads \
        skills.max_context_tokens mcp_servers.*.startup_timeout_ms",
        |it| it.as_count().is_some(),
        "a whole number",
    ),
    ("model_auto_compact_token_limit model_context_window", |it| it.as_integer().is_some(), "a whole number"),
    ("mcp_servers.*.startup_timeout_sec mcp_servers.*.tool_timeout_sec", |it| it.as_number().is_some(), "a number"),
    (
        "agents analytics apps features feedback history hooks marketplaces mcp_servers memories notice permissions \
        plugins projects sandbox_workspace_write shell_environment_policy skills tools tui windows skills.bundled \
        mcp_servers.* mcp_servers.*.env mcp_servers.*.http_headers",
        Node::is_map,
        "a table",
    ),
    (
        "project_doc_fallback_filenames project_root_markers mcp_servers.*.args mcp_servers.*.enabled_tools \
        mcp_servers.*.disabled_tools",
        is_strings,
        "a list of strings",
    ),
    ("skills.config mcp_servers.*.env_vars", Node::is_list, "a list"),
    ("features.*", |it| is_flag(it) || it.is_map(), "true or false"),
    (
        "mcp_servers.*",
        |it| it.get("command").is_some() != it.get("url").is_some(),
        "a table with either command or url",
    ),
    (
        "mcp_servers.*",
        |it| lacks_beside(it, "url", &["args", "env", "env_vars", "cwd"]),
        "without args, env or cwd beside url",
    ),
    (
        "mcp_servers.*",
        |it| lacks_beside(it, "command", &["bearer_token_env_var", "http_headers"]),
        "without bearer_token_env_var or http_headers beside command",
    ),
    (
        "approval_policy",
        |it| it.is_map() || is_one_of(it, &["on-failure", "on-request", "never"]),
        "on-request or never",
    ),
    (
        "sandbox_mode",
        |it| is_one_of(it, &["read-only", "workspace-write", "danger-full-access"]),
        "read-only, workspace-write or danger-full-access",
    ),
    ("web_search", |it| is_one_of(it, &["disabled", "cached", "indexed", "live"]), "disabled, cached, indexed or live"),
    (
        "model_reasoning_summary",
        |it| is_one_of(it, &["auto", "concise", "detailed", "none"]),
        "auto, concise, detailed or none",
    ),
    ("model_verbosity", |it| is_one_of(it, &["low", "medium", "high"]), "low, medium or high"),
    ("personality", |it| is_one_of(it, &["none", "friendly", "pragmatic"]), "none, friendly or pragmatic"),
];

fn lacks_beside(table: &Node, key: &str, others: &[&str]) -> bool {
    table.get(key).is_none() || others.iter().all(|other| table.get(other).is_none())
}

/// The client stops if the file that one of these names is missing or empty.
pub(super) const FILE_KEYS: [&str; 3] =
    ["model_instructions_file", "experimental_compact_prompt_file", "model_catalog_json"];

pub(super) const SETTING_KEYS: SettingKeys = SettingKeys {
    title: "Codex",
    known: &[
        "agents",
        "approval_policy",
        "developer_instructions",
        "features",
        "instructions",
        "mcp_servers",
        "model_context_window",
        "model_instructions_file",
        "model_reasoning_effort",
        "project_doc_fallback_filenames",
        "project_doc_max_bytes",
        "skills",
    ],
    idle: &[
        ("experimental_instructions_file", "the text loads only through model_instructions_file"),
        ("project_root_markers", "it counts only in the user's own configuration"),
    ],
    free: &["profiles", "model_providers", "plugins", "projects", "apps", "agents"],
};

/// The characters of a server's instructions that are sent.
pub(super) const SERVER_INSTRUCTIONS_CAP: usize = 250;
