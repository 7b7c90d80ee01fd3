//! The start report names what it cannot count.

use crate::support::{Repo, assert_holds, items, text};

fn named(repo: &Repo, flags: &str) -> Vec<String> {
    let report = repo.json(flags);
    items(&report["not_counted"]).iter().map(|it| format!("{} {}", text(&it["kind"]), text(&it["name"]))).collect()
}

#[test]
fn servers_start_hooks_and_outside_plugins_are_named_and_not_run() {
    let settings = r#"{
        "enabledPlugins": { "review@elsewhere": true, "off@elsewhere": false },
        "disabledMcpjsonServers": ["off"],
        "hooks": {
            "SessionStart": [{ "hooks": [{ "command": "touch ran" }, { "command": "KEY=hunter2 sh hooks/hello.sh" }] }],
            "Stop": [{ "hooks": [{ "command": "true" }] }]
        }
    }"#;
    let servers =
        r#"{ "mcpServers": { "tracker": { "command": "touch", "args": ["ran"] }, "off": { "command": "x" } } }"#;
    let repo = Repo::new(&[(".claude/settings.json", settings), (".mcp.json", servers), ("hooks/hello.sh", "")]);
    let expected = [
        "mcp_server tracker",
        "hook SessionStart: touch",
        "hook SessionStart: hooks/hello.sh",
        "plugin review@elsewhere",
        "user_files ~",
    ];
    assert_eq!(named(&repo, ""), expected);
    assert_holds(&repo.text(""), &["not counted:", "MCP server tracker (.mcp.json:1)", "the user's own files"]);
    assert!(!repo.root.join("ran").exists());
    assert_eq!(named(&repo, "--harness codex"), ["user_files ~"]);
    assert!(repo.json("--model ai-rulez").get("not_counted").is_none(), "ai-rulez's schema is closed");
}

#[test]
fn a_plugin_is_outside_when_its_files_are() {
    let market = r#"{ "name": "shop", "owner": { "name": "Shop" }, "plugins": [
        { "name": "here", "source": "./here" }, { "name": "far", "source": { "source": "github", "repo": "a/b" } }] }"#;
    let settings = r#"{ "extraKnownMarketplaces": { "shop": { "source": { "source": "directory", "path": "." } } },
        "enabledPlugins": { "here@shop": true, "far@shop": true, "none@shop": true, "here@elsewhere": true } }"#;
    let repo = Repo::new(&[
        (".claude-plugin/marketplace.json", market),
        (".claude/settings.json", settings),
        ("here/README.md", ""),
        ("opencode.json", r#"{ "plugin": ["wakatime", ["notify", {}]] }"#),
    ]);
    assert_eq!(named(&repo, ""), ["plugin far@shop", "plugin here@elsewhere", "user_files ~"]);
    assert_eq!(named(&repo, "--harness opencode"), ["plugin wakatime", "plugin notify", "user_files ~"]);
}
