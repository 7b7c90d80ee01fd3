//! Which tokenizer counts, and that a text has one figure everywhere.

use serde_json::{Value, json};

use crate::support::{AI_RULEZ, Client, Repo, assert_holds, items, text};

const LINE: &str = "Run the migrations before you start the server.\n";

fn counted(report: &Value) -> (&str, u64) {
    (text(&report["tokenizer"]), report["start_tokens"].as_u64().unwrap())
}

#[test]
fn the_flag_beats_the_configuration_and_that_beats_the_client() {
    let repo = Repo::new(&[("AGENTS.md", &LINE.repeat(40)), ("CLAUDE.md", &LINE.repeat(40))]);
    let [claude, codex, bytes] = ["", "--harness codex", "--model ai-rulez"].map(|flags| repo.json(flags));
    // Within 3% of the references' counts.
    assert!(matches!(counted(&claude), ("claude", 504..=534)), "{claude}");
    assert!(matches!(counted(&codex), ("o200k", 350..=370)), "{codex}");
    assert_eq!(counted(&bytes), ("bytes", 493));
    assert_holds(&repo.text(""), &["estimates (tokenizer claude)"]);
    assert_holds(&repo.text("why AGENTS.md"), &["(tokenizers claude for Claude Code and o200k for Codex)"]);

    repo.write("exposure.toml", "tokenizer = \"bytes\"\n");
    assert_eq!(counted(&repo.json("--harness codex")), ("bytes", 493));
    assert_eq!(counted(&repo.json("--harness codex --tokenizer o200k")), counted(&codex));
    let mut server = Client::with(&repo, &json!({ "initializationOptions": { "tokenizer": "claude" } }));
    assert_eq!(counted(&server.request("exposure/report", json!({}))), counted(&claude));
    server.notify("workspace/didChangeConfiguration", json!({ "settings": { "tokenizer": "auto" } }));
    assert_eq!(server.request("exposure/status", json!({}))["tokenizer"], "bytes");

    repo.write("exposure.toml", "tokenizer = \"cloud\"\n");
    assert_holds(
        &repo.error(""),
        &[r#"exposure.toml:1: tokenizer "cloud" must be "claude", "claude-3", "o200k" or "bytes""#],
    );
}

#[test]
fn a_model_in_the_settings_brings_its_tokenizer() {
    let older = [
        "claude-3-5-haiku-latest",
        "claude-opus-4-20250514",
        "claude-sonnet-4-6[1m]",
        "us.anthropic.claude-haiku-4-5-v1:0",
    ];
    let current =
        ["opus", "claude-opus-4-7", "claude-opus-4-10", "claude-sonnet-5", "arn:aws:bedrock:eu-west-3:1:profile/a"];
    for (models, tokenizer) in [(&older[..], "claude-3"), (&current[..], "claude")] {
        for model in models {
            let repo = Repo::new(&[(".claude/settings.json", &json!({ "model": model }).to_string())]);
            assert_eq!(repo.json("")["tokenizer"], tokenizer, "{model}");
        }
    }
}

#[test]
fn under_ai_rulez_our_own_messages_count_as_it_does() {
    let config = format!("tokenizer = \"claude\"\n{AI_RULEZ}[exposure]\n");
    let repo = Repo::new(&[(".ai-rulez/config.toml", &config), ("AGENTS.md", "@a.md\n"), ("a.md", &"x".repeat(390))]);
    assert_holds(text(&repo.findings("")[0]["message"]), &["misses about 100 tokens"]);
    assert_eq!(repo.json("inventory").get("tokenizer"), None);
}

#[test]
fn a_text_has_one_figure_everywhere() {
    let body = format!("# Setup\n\n{}", LINE.repeat(7).trim_end());
    let repo = Repo::committed(&[("exposure.toml", "")]);
    repo.write("AGENTS.md", "@a.md\n");
    repo.write("a.md", &body);
    repo.write(".claude/rules/a.md", &body);
    let inventory = repo.json("inventory");
    let tokens = &items(&inventory["artifacts"])[1]["tokens"];
    assert_eq!(&inventory["artifacts"][0]["imports"][0]["tokens"], tokens);
    for path in ["a.md", ".claude/rules/a.md"] {
        assert_eq!(&repo.json(&format!("why {path}"))["clients"][0]["tokens"], tokens);
    }
    assert_eq!(&repo.json("diff HEAD")["token_changes"][0]["growth"], tokens);
    assert_holds(text(&repo.findings("")[0]["message"]), &[&format!("about {tokens} tokens")]);

    let mut server = Client::start(&repo);
    let document = server.document(".claude/rules/a.md");
    let hover = server.cursor(".claude/rules/a.md", "|# Setup");
    for (method, params) in [
        ("textDocument/hover", hover),
        ("textDocument/codeLens", document.clone()),
        ("textDocument/documentSymbol", document),
        ("exposure/tree", json!({})),
    ] {
        assert_holds(&server.request(method, params).to_string(), &[&format!("{tokens} tokens")]);
    }
}

#[test]
fn the_estimate_for_a_servers_tools_is_in_every_total() {
    let repo = Repo::committed(&[("exposure.toml", "tokenizer = \"bytes\"\n[exposure]\nmcp_server_tokens = 700\n")]);
    repo.write(".mcp.json", r#"{"mcpServers": {"db": {"command": "db"}}}"#);
    let (report, mut server) = (repo.json(""), Client::start(&repo));
    let totals = [
        &report["start_tokens"],
        &repo.json("why .mcp.json")["clients"][0]["tokens"],
        &repo.json("diff HEAD")["growth"],
        &server.request("exposure/status", json!({}))["startTokens"],
        &server.request("exposure/tree", json!({}))["groups"][0]["tokens"],
    ];
    assert_eq!(totals, [701; 5]);
    assert_eq!(report["items"][0]["tokens"], 1);
}

#[test]
fn a_change_of_tokenizer_is_no_growth() {
    let repo = Repo::committed(&[("exposure.toml", "tokenizer = \"bytes\"\n"), ("CLAUDE.md", &LINE.repeat(40))]);
    repo.write("exposure.toml", "");
    let diff = repo.json("diff HEAD");
    assert_eq!((&diff["tokenizer"], &diff["growth"]), (&json!("claude"), &json!(0)));
}
