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
