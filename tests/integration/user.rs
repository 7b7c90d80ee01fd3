//! `--user`, beyond what the cases pin of each client.

use serde_json::{Value, json};

use crate::support::{Client, HOME, Output, Repo, assert_holds, items, skill, slashed, text};

const PASSAGE: &str =
    "Run the whole test suite before each commit, and never push a branch on which one of the tests fails.\n";

fn paths(repo: &Repo, flags: &str) -> Vec<String> {
    items(&repo.json(&format!("inventory {flags}"))["artifacts"]).iter().map(|it| text(&it["path"]).into()).collect()
}

#[test]
fn the_users_files_count_only_on_request_and_a_folder_named_like_home_stays_apart() {
    let repo =
        Repo::new(&[("CLAUDE.md", "Ours.\n"), ("~/.claude/CLAUDE.md", "Committed by accident.\n"), ("web/a.ts", "")]);
    repo.write_home(".claude/CLAUDE.md", "Mine.\n");
    assert!(!repo.text("show").contains("Mine."));
    assert_eq!((items(&repo.json("")["not_counted"]).len(), &repo.json("--user")["not_counted"]), (1, &json!([])));
    assert_eq!(repo.text("show --user"), "==> ~/.claude/CLAUDE.md <==\nMine.\n\n==> CLAUDE.md <==\nOurs.\n\n");
    assert_holds(&repo.text("show --user --root web"), &["==> ~/.claude/CLAUDE.md <=="]);
    for path in [repo.home().join(".claude/CLAUDE.md").to_str().unwrap(), "~/.claude/CLAUDE.md"] {
        assert_holds(&repo.text(&format!("why --user {path}")), &["Claude Code: at start", "Codex: never"]);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_repository_cannot_lead_into_the_home_folder() {
    let repo = Repo::new(&[("CLAUDE.md", "@~/secret.md @../home/secret.md @link.md @\0~/secret.md\n")]);
    repo.write_home("secret.md", "Private.\n");
    repo.link("link.md", "../home/secret.md");
    assert!(!repo.text("show --user").contains("Private."));
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn links_in_the_home_folder_are_followed_wherever_they_lead() {
    let repo = Repo::new(&[(".gitignore", "dotfiles\nskills\n"), ("shared.md", "In the repository.\n")]);
    repo.write_home("dotfiles/skills/save/SKILL.md", &skill("save", "Saves notes."));
    repo.write("../store/rule.md", "From the store.\n");
    repo.link("../home/.claude/skills", "../dotfiles/skills");
    repo.link("../home/.claude/CLAUDE.md", repo.outside().join("store/rule.md").to_str().unwrap());
    repo.link("../home/.claude/rules/shared.md", "../../../repo/shared.md");
    repo.link("../home/.claude/rules/loop.md", "loop.md");
    assert_holds(&repo.text("show --user"), &["Saves notes.", "From the store.", "In the repository."]);
}

#[test]
fn each_clients_variable_moves_its_folder() {
    let rows = [
        ("claude", "CLAUDE_CONFIG_DIR", "CLAUDE.md"),
        ("codex", "CODEX_HOME", "AGENTS.md"),
        ("copilot", "COPILOT_HOME", "copilot-instructions.md"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/GEMINI.md"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/AGENTS.md"),
    ];
    for (client, variable, name) in rows {
        let repo = Repo::new(&[]);
        let outside = repo.root.with_file_name("elsewhere");
        for (folder, shown) in [(repo.home().join("work"), "~/work"), (outside.clone(), &slashed(&outside))] {
            repo.write(folder.join(name).to_str().unwrap(), "Mine.\n");
            let output = Output::of(repo.command(&format!("show --user --harness {client}")).env(variable, folder));
            assert_eq!(output.stdout, format!("==> {shown}/{name} <==\nMine.\n\n"), "{client}");
        }
    }
}

#[test]
fn claude_code_reads_the_folders_between_the_home_folder_and_the_repository() {
    let repo = Repo::new(&[("AGENTS.md", "Ours.\n"), ("../.claude/CLAUDE.md", "Mine.\n")]);
    let show = |home| Output::of(repo.command("show --user").env(HOME, home)).stdout;
    assert_holds(&show(repo.outside()), &["Mine.", "Ours."]);
    repo.write("../CLAUDE.md", "Above.\n");
    assert_eq!(show(repo.outside()), "==> ~/.claude/CLAUDE.md <==\nMine.\n\n==> ~/CLAUDE.md <==\nAbove.\n\n");
    // A repository that is the home folder has each file once.
    repo.write(".claude/CLAUDE.md", "Both.\n");
    assert_eq!(show(&repo.root).matches("Both.").count(), 1);
}

#[test]
fn claude_codes_notes_on_the_project_load_up_to_their_limit() {
    let repo = Repo::new(&[]);
    let slug = slashed(&repo.root).replace(['/', '.', '_', ':'], "-");
    let notes = format!("{}Last. @more.md\nCut.\n", "Note.\n".repeat(199));
    repo.write_home(&format!(".claude/projects/{slug}/memory/MEMORY.md"), &notes);
    repo.write_home(&format!(".claude/projects/{slug}/memory/more.md"), "Imported.\n");
    assert!(repo.text("show --user").ends_with("Last. @more.md\n\n"));
    repo.write(".claude/settings.json", r#"{ "autoMemoryEnabled": false }"#);
    assert_eq!(repo.text("show --user"), "");
}

#[test]
fn the_users_skills_take_their_share_of_the_listing() {
    let settings = r#"{ "env": { "SLASH_COMMAND_TOOL_CHAR_BUDGET": "7000" } }"#;
    let long = |word: &str| format!("{word} ").repeat(100);
    let repo =
        Repo::new(&[(".claude/settings.json", settings), (".claude/skills/a/SKILL.md", &skill("a", &long("ours")))]);
    repo.write_home(".claude/skills/z/SKILL.md", &skill("z", &long("mine")));
    assert_holds(&repo.text("show"), &["- a: ours"]);
    assert_holds(&repo.text("show --user"), &["- z: mine", "- a\n"]);
}

#[test]
fn a_server_is_named_once_and_the_users_can_be_turned_off_for_a_project() {
    let server = json!({ "command": "run", "env": { "KEY": "hunter2" } });
    let repo = Repo::new(&[(".mcp.json", &json!({ "mcpServers": { "both": server, "near": server } }).to_string())]);
    let project = json!({ "mcpServers": { "near": server }, "disabledMcpServers": ["off"] });
    let all = json!({ "both": server, "mine": server, "off": server });
    repo.write_home(
        ".claude.json",
        &json!({ "mcpServers": all, "projects": { slashed(&repo.root): project } }).to_string(),
    );
    assert_eq!(repo.text("show --user"), "- both\n- near\n- mine\n");
    assert_eq!(paths(&repo, "--user"), [".mcp.json", "~/.claude.json", "~/.claude.json"]);
    assert!(!repo.text("inventory --user --with-text --format json").contains("hunter2"));
}

#[test]
fn nothing_is_reported_on_the_users_files_or_written_there() {
    let rule = "---\nglobs: src/**\n---\nUse tabs.\n";
    let repo = Repo::new(&[("CLAUDE.md", PASSAGE), (".claude/rules/a.md", rule), ("src/a.ts", "")]);
    let own = [
        (".claude/rules/b.md", rule),
        (".claude/CLAUDE.md", PASSAGE),
        (".claude/skills/flat.md", &skill("flat", "Flat.")),
    ];
    for (path, content) in own {
        repo.write_home(path, content);
    }
    assert_eq!(repo.codes("--user"), repo.codes(""));
    repo.text("validate --user --fix --unsafe-fixes");
    repo.text("advise --user --apply all");
    assert_holds(&repo.read(".claude/rules/a.md"), &["paths"]);
    assert_eq!(repo.read("CLAUDE.md"), PASSAGE);
    for (path, content) in own {
        assert_eq!(repo.read(&format!("../home/{path}")), content);
    }
}

#[test]
fn both_sides_of_a_comparison_have_the_users_files() {
    let repo = Repo::committed(&[("CLAUDE.md", "Ours.\n"), ("exposure.toml", "[exposure]\nstart_budget = 20\n")]);
    repo.write_home(".claude/CLAUDE.md", PASSAGE);
    assert_eq!((repo.codes("--user").len(), repo.codes("--user --changed").len()), (1, 0));
    repo.append("CLAUDE.md", "More words.\n");
    let (plain, with) = (repo.json("diff HEAD"), repo.json("diff HEAD --user"));
    assert_eq!((&with["token_changes"], &with["ignored_files"]), (&plain["token_changes"], &json!(0)));
    assert_eq!(with["start_tokens_after"], repo.json("--user")["start_tokens"]);
}

#[test]
fn the_server_follows_the_setting_and_the_home_folder() {
    let repo = Repo::new(&[("CLAUDE.md", "Ours.\n")]);
    repo.write_home(".claude/CLAUDE.md", "Mine.\n");
    let mut client = Client::start(&repo);
    let shown = |client: &mut Client| text(&client.request("exposure/show", json!({}))["text"]).to_owned();
    let configure = |client: &mut Client, user: Value| {
        client.notify("workspace/didChangeConfiguration", json!({ "settings": { "exposure": { "user": user } } }));
    };
    assert!(!shown(&mut client).contains("Mine."));
    configure(&mut client, true.into());
    assert_holds(&shown(&mut client), &["Mine."]);
    for (path, word) in [(".claude/CLAUDE.md", "Changed."), (".claude/rules/deep/new.md", "New.")] {
        repo.write_home(path, word);
        client.wait_until(|client| Some(shown(client)).filter(|it| !it.contains(word)).map_or(Ok(()), Err));
    }
    configure(&mut client, Value::Null);
    assert_eq!(shown(&mut client), repo.text("show"));
}
