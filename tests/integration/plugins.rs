//! `exposure plugins`.

use serde_json::{Value, json};

use crate::support::{Repo, assert_holds, items, skill};

fn market(plugins: &Value, files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new(files);
    let market = json!({ "name": "shop", "owner": { "name": "Shop" }, "plugins": plugins });
    repo.write(".claude-plugin/marketplace.json", market.to_string());
    repo
}

fn rows(repo: &Repo) -> Vec<Value> {
    items(&repo.json("plugins")["plugins"]).iter().map(|it| json!([it["name"], it["skills"], it["agents"]])).collect()
}

#[test]
fn a_plugin_costs_what_enabling_it_adds() {
    let review = skill("review", "Reviews a change.");
    let repo = market(
        &json!([{ "name": "kit", "source": "./kit" }]),
        &[
            ("kit/skills/review/SKILL.md", &review),
            ("kit/commands/review.md", "---\ndescription: Takes the skill's name.\n---\n"),
            ("kit/skills/ship/SKILL.md", "---\ndescription: Ships.\ndisable-model-invocation: true\n---\n"),
            ("kit/agents/critic.md", &skill("critic", "Finds fault.")),
            ("kit/.mcp.json", r#"{ "db": { "command": "db" } }"#),
            ("kit/hooks/hooks.json", r#"{ "hooks": { "SessionStart": [{ "hooks": [{ "command": "date" }] }] } }"#),
        ],
    );
    assert_eq!(rows(&repo), [json!(["kit", 1, 1])]);
    assert_holds(&repo.text("plugins"), &["MCP server plugin:kit:db", "hook SessionStart: date"]);
    for client in ["claude", "copilot"] {
        let added = &repo.json(&format!("--plugins all --harness {client}"))["start_tokens"];
        assert_eq!(repo.json(&format!("plugins --harness {client}"))["plugins"][0]["start_tokens"], *added);
    }
    assert_holds(&repo.error("plugins --harness codex"), &["Codex has no marketplace plugins"]);
}

#[test]
fn no_plugin_takes_from_another_and_the_settings_take_from_none() {
    let plugins = json!([
        { "name": "one", "source": "./", "skills": ["./skills/a"] },
        { "name": "both", "source": "./", "skills": ["./skills/a", "./skills/b"] },
    ]);
    let repo = market(
        &plugins,
        &[
            ("skills/a/SKILL.md", &skill("a", "Does this.")),
            ("skills/b/SKILL.md", &skill("b", "Does that.")),
            (".claude/settings.json", r#"{ "permissions": { "deny": ["Skill"] } }"#),
        ],
    );
    assert_eq!(rows(&repo), [json!(["one", 1, 0]), json!(["both", 2, 0])]);
}

#[test]
fn what_has_no_figure_is_named() {
    let plugins = json!([
        { "name": "gone", "source": "./gone" },
        { "name": "far", "source": { "source": "github", "repo": "a/b" } },
    ]);
    let repo = market(&plugins, &[]);
    assert_holds(&repo.text("plugins"), &["gone: gone is not a folder", "the outside plugin far"]);
    repo.write(".claude-plugin/marketplace.json", "{");
    assert_holds(&repo.text("plugins"), &["no plugin", "problems:\n  .claude-plugin/marketplace.json: "]);
}
