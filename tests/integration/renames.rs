//! What names a file, a skill, a command or an agent follows it. In these files, `«old|new»` is text that must change.

use serde_json::{Value, json};

use crate::support::{AREAS, Client, Repo, apply_edit, assert_holds, items, text};

type Marked<'a> = [(&'a str, &'a str)];

fn side(marked: &str, index: usize) -> String {
    let parts = marked.split(['«', '»']).enumerate();
    parts.map(|(at, part)| if at % 2 == 0 { part } else { part.split('|').nth(index).unwrap() }).collect()
}

fn repo_of(files: &Marked<'_>) -> Repo {
    let repo = Repo::new(&[]);
    files.iter().for_each(|(path, content)| repo.write(&side(path, 0), side(content, 0)));
    repo
}

#[track_caller]
fn assert_changed(repo: &Repo, files: &Marked<'_>) {
    for (path, content) in files {
        assert_eq!(repo.read(&side(path, 1)), side(content, 1), "{path}");
    }
}

fn will_rename(client: &mut Client, from: &str, to: &str) -> Value {
    let files = json!([{ "oldUri": client.uri(from), "newUri": client.uri(to) }]);
    client.request("workspace/willRenameFiles", json!({ "files": files }))
}

#[track_caller]
fn check_move(from: &str, to: &str, files: &Marked<'_>) {
    let repo = repo_of(files);
    let mut client = Client::start(&repo);
    let edit = will_rename(&mut client, from, to);
    apply_edit(&repo, &client, &edit);
    std::fs::rename(repo.place(from), repo.place(to)).unwrap();
    assert_changed(&repo, files);
}

fn rename(client: &mut Client, path: &str, cursor: &str, name: &str) -> Value {
    let mut params = client.cursor(path, cursor);
    params["newName"] = name.into();
    client.call("textDocument/rename", params)
}

#[track_caller]
fn check_rename(path: &str, cursor: &str, name: &str, files: &Marked<'_>) {
    let repo = repo_of(files);
    let mut client = Client::start(&repo);
    let response = rename(&mut client, path, cursor, name);
    assert!(response["result"].is_object(), "{response}");
    apply_edit(&repo, &client, &response["result"]);
    assert_changed(&repo, files);
}

/// As VS Code describes itself.
fn with_undo(repo: &Repo) -> Client {
    let edits =
        json!({ "resourceOperations": ["create", "rename", "delete"], "failureHandling": "textOnlyTransactional" });
    Client::with(repo, &json!({ "capabilities": { "workspace": { "workspaceEdit": edits } } }))
}

#[test]
fn paths_in_text_follow_a_folder() {
    let prose = "@«pay|services/billing»/NOTES.md\n\
        See [«pay|services/billing»/api.md](./«pay|services/billing»/api.md#top), `«pay|services/billing»/a.ts:12` and [it][api].\n\
        All is in «pay|services/billing»/. Run `cd «pay|services/billing»/ && make`, and edit `«pay|services/billing»/**/*.ts`.\n\
        ```sh\n./«pay|services/billing»/a.ts --out «pay|services/billing»/new.json\n```\n\
        We pay on time, with `pay`, @pay/sdk, `payroll/b.ts`, `tax/pay/c.ts`, ~/pay/a.ts and https://x.test/pay/a.ts.\n\
        The pay/refund flow calls `/pay/now`.\n\n\
        [api]: «pay|services/billing»/api.md\n";
    let files = [
        ("CLAUDE.md", prose),
        (
            "docs/index.md",
            "\u{FEFF}Start.\r\n[API](../«pay|services/billing»/api.md), <img src=\"/«pay|services/billing»/a.ts\">\r\n",
        ),
        ("CHANGELOG.md", "Added `pay/a.ts`, see [it](«pay|services/billing»/api.md).\n"),
        (
            "«pay|services/billing»/NOTES.md",
            "[Up](«..|../..»/CLAUDE.md), [near](api.md), `a.ts` and `docs/index.md`.\n",
        ),
        ("«pay|services/billing»/api.md", ""),
        ("«pay|services/billing»/a.ts", "// pay/api.md\n"),
        ("payroll/b.ts", ""),
        ("tax/pay/c.ts", ""),
        ("tax/AGENTS.md", "Here `pay/c.ts` is ours.\n"),
    ];
    check_move("pay", "services/billing", &files);
}

#[test]
fn gates_settings_and_the_configuration_follow_a_folder() {
    let config = "exclude = [\"«pay|bill»/old/**\"]\n\
        [[exposure.areas]]\nname = \"pay\"\npaths = [\"«pay|bill»\", \"!«pay|bill»/old\", \"payroll\"]\ndeclare = '«pay|bill»'\nterms = [\"pay\"]\n\
        [[lint.accept]]\nrule = \"AR9W0\"\npath = \"«pay|bill»/CLAUDE.md\"\nmatch = 'claude_md \"«pay|bill»/CLAUDE.md\"'\nreason = \"pay/a.ts\"\n";
    let settings = r#"{"claudeMdExcludes": ["**/«pay|bill»/CLAUDE.md"], "env": {"TEAM": "pay"},
        "permissions": {"deny": ["Read(./«pay|bill»/**)", "Edit(/«pay|bill»/a.ts)"], "additionalDirectories": ["«pay|bill»"]},
        "hooks": {"Stop": [{"hooks": [{"command": "\"$CLAUDE_PROJECT_DIR\"/«pay|bill»/a.ts $HOME/pay/a.ts"}]}]}}"#;
    let files = [
        ("exposure.toml", config),
        (".claude/settings.json", settings),
        (
            ".claude/rules/a.md",
            "---\npaths:\n  - \"«pay|bill»/**/*.ts\"\n  - '!«pay|bill»/a.ts'\n  - \"{payroll,«pay|bill»}/**\"\n---\nA.\n",
        ),
        (
            ".claude/skills/b/SKILL.md",
            "---\npaths: [«pay|bill», \"pay*/x\"]\nallowed-tools: Bash(«pay|bill»/a.ts:*)\n---\n",
        ),
        (".github/instructions/c.instructions.md", "---\napplyTo: \"payroll/**,«pay|bill»/**\"\n---\nC.\n"),
        (".cursor/rules/d.mdc", "---\nglobs: *.md, «pay|bill»/*.ts\n---\nD.\n"),
        (".codex/config.toml", "model_instructions_file = \"../«pay|bill»/CLAUDE.md\"\n"),
        (".claude/hooks/check.sh", "cat \"${CLAUDE_PROJECT_DIR}/«pay|bill»/a.ts\"\n"),
        ("opencode.json", r#"{"instructions": ["«pay|bill»/*.md"]}"#),
        ("«pay|bill»/CLAUDE.md", ""),
        ("«pay|bill»/a.ts", ""),
        ("«pay|bill»/old/a.md", "`pay/a.ts`\n"),
        ("payroll/b.ts", ""),
    ];
    check_move("pay", "bill", &files);
}

#[test]
fn a_moved_file_keeps_its_own_links_and_gate() {
    let moved = "# CLAUDE.md\n@«docs|../docs»/a.md and [b](«./|../»docs/a.md), `docs/a.md`, [dead](gone.md)\n";
    check_move("CLAUDE.md", "sub/CLAUDE.md", &[("«|sub/»CLAUDE.md", moved), ("docs/a.md", "")]);
    let rule = [("«|web/».claude/rules/ui.md", "---\npaths: [\"«web/|»**/*.ts\"]\n---\nUI.\n"), ("web/a.ts", "")];
    check_move(".claude/rules/ui.md", "web/.claude/rules/ui.md", &rule);
}

#[test]
fn each_form_spells_an_odd_name_in_its_own_way() {
    let files = [
        (
            "CLAUDE.md",
            "@«my\\ docs|new\\ (docs)»/a.md [a](«my%20docs|new%20%28docs%29»/a.md) `«my docs|new (docs)»/a.md`\n",
        ),
        ("«my docs|new (docs)»/a.md", ""),
    ];
    check_move("my docs", "new (docs)", &files);
    let files = [
        (".claude/rules/a.md", "---\npaths: [\"app/«\\\\[id\\\\]|[[]slug]»/**\"]\n---\n`app/«[id]|[slug]»/a.ts`\n"),
        ("app/«[id]|[slug]»/a.ts", ""),
    ];
    check_move("app/[id]", "app/[slug]", &files);
}

#[test]
fn an_acceptance_follows_a_renamed_rule() {
    let accept = "[[lint.accept]]\nrule = \"AR9W0\"\npath = \".claude/rules/«a|b».md\"\nmatch = 'rule \"«a|b»\" at'\nreason = \"R\"\n";
    let files = [("exposure.toml", accept), (".claude/rules/«a|b».md", "An invoice.\n")];
    check_move(".claude/rules/a.md", ".claude/rules/b.md", &files);
}

const SKILL: [(&str, &str); 10] = [
    (
        "CLAUDE.md",
        "Run /«deploy|ship» or `$«deploy|ship»`. The `«deploy|ship»` skill is in `.claude/skills/«deploy|ship»/`.\n\
         We deploy with `deploy`, /deploy-all, GET /deploy, src/deploy and [this](/deploy).\n",
    ),
    (
        ".claude/skills/«deploy|ship»/SKILL.md",
        "---\nname: «deploy|ship»\ndescription: Deploy it.\n---\nRun scripts/go.sh.\n",
    ),
    (".claude/skills/«deploy|ship»/scripts/go.sh", "cat .claude/skills/«deploy|ship»/SKILL.md\n"),
    (".agents/skills/«deploy|ship»/SKILL.md", "---\nname: \"«deploy|ship»\"\ndescription: Deploy it.\n---\n"),
    (".claude/agents/a.md", "---\nname: a\ndescription: deploy\nskills:\n  - «deploy|ship»\n---\n"),
    (
        ".claude/settings.json",
        r#"{"skillOverrides": {"«deploy|ship»": "on"}, "permissions": {"allow": ["Skill(«deploy|ship» *)", "Bash(deploy)"]}}"#,
    ),
    (".gemini/settings.json", r#"{"skills": {"disabled": ["«deploy|ship»"]}}"#),
    ("exposure.toml", "[exposure.skill_areas]\n«deploy|ship» = \"deploy\"\n[[exposure.areas]]\nname = \"deploy\"\n"),
    ("web/.claude/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Another.\n---\n"),
    ("web/CLAUDE.md", "Here /deploy is our own.\n"),
];

#[test]
fn a_skill_is_renamed_from_any_of_its_uses() {
    check_rename("CLAUDE.md", "Run |/deploy", "ship", &SKILL);
    check_rename(".claude/skills/deploy/SKILL.md", "name: dep|loy", "ship", &SKILL);
    check_rename("exposure.toml", "\n|deploy =", "/ship", &SKILL);
}

#[test]
fn a_name_follows_its_folder_or_file() {
    let files = [
        ("CLAUDE.md", "Run /«deploy|ship».\n"),
        (".claude/skills/«deploy|ship»/SKILL.md", "---\nname: «deploy|ship»\ndescription: D.\n---\n"),
    ];
    check_move(".claude/skills/deploy", ".claude/skills/ship", &files);
    let files = [
        ("CLAUDE.md", "/git:«up|push», not /db:up\n"),
        (".claude/commands/git/«up|push».md", "Go.\n"),
        (".claude/commands/db/up.md", "Go.\n"),
    ];
    check_move(".claude/commands/git/up.md", ".claude/commands/git/push.md", &files);
}

#[test]
fn an_agent_is_renamed_with_its_file() {
    let files = [
        ("CLAUDE.md", "Ask @agent-«judge|critic» or the `«judge|critic»` agent. A judge runs /judge.\n"),
        (".claude/agents/«judge|critic».md", "---\nname: «judge|critic»\ndescription: Judges.\n---\n"),
        (
            ".claude/agents/lead.md",
            "---\nname: lead\ndescription: Leads.\ntools: Read, Agent(lead, «judge|critic»)\n---\n",
        ),
        (".claude/skills/judge/SKILL.md", "---\nname: judge\ndescription: J.\nagent: «judge|critic»\n---\n"),
        (".claude/settings.json", r#"{"agent": "«judge|critic»"}"#),
    ];
    check_rename("CLAUDE.md", "@agent-ju|dge", "critic", &files);
}

#[test]
fn a_path_is_renamed_where_it_is_written() {
    let files = [
        ("CLAUDE.md", "@«docs/style.md|guides/code.md»\n"),
        ("web/AGENTS.md", "[Style](../«docs/style.md|guides/code.md»), `«docs/style.md|guides/code.md»`\n"),
        ("«docs/style.md|guides/code.md»", "[More](«|../docs/»more.md)\n"),
        ("docs/more.md", ""),
    ];
    check_rename("CLAUDE.md", "@docs/st|yle", "guides/code.md", &files);
    check_rename("web/AGENTS.md", "(../do|cs", "../guides/code.md", &files);
}

#[test]
fn references_and_the_range_of_a_rename() {
    let repo = repo_of(&SKILL);
    let mut client = Client::start(&repo);
    let mut found = |cursor: &str| {
        let mut params = client.cursor("CLAUDE.md", cursor);
        let range = client.request("textDocument/prepareRename", params.clone());
        params["context"] = json!({ "includeDeclaration": true });
        let places = client.request("textDocument/references", params);
        let places: Vec<String> = items(&places).iter().map(|it| client.located(it)).collect();
        (range.is_object().then(|| client.covered("CLAUDE.md", &range)), places)
    };
    let (word, places) = found("Run /de|ploy");
    assert_eq!((word.as_deref(), places.len()), (Some("deploy"), 10), "{places:?}");
    let (word, places) = found("`.claude/sk|ills");
    assert_eq!(word.as_deref(), Some(".claude/skills/deploy"));
    assert_eq!(
        places,
        [".claude/skills/deploy/scripts/go.sh: .claude/skills/deploy/SKILL.md", "CLAUDE.md: .claude/skills/deploy"]
    );
    assert_eq!(found("We de|ploy"), (None, Vec::new()));
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_rename_that_would_break_something_says_why() {
    let repo = repo_of(&SKILL);
    repo.write(".claude/commands/other.md", "Go.\n");
    let mut client = Client::start(&repo);
    let mut refusal = |cursor, name| rename(&mut client, "CLAUDE.md", cursor, name)["error"]["message"].to_string();
    assert_holds(&refusal("Run /|deploy", "../Ship"), &["lower-case"]);
    assert_holds(&refusal("Run /|deploy", "other"), &["taken"]);
    assert_holds(&refusal("`.claude/sk|ills", "../out"), &["in the repository"]);
    assert_holds(&refusal("`.claude/sk|ills", "web"), &["no room"]);

    repo.link(".github/skills/deploy", "../../.agents/skills/deploy");
    let response = rename(&mut Client::start(&repo), "CLAUDE.md", "Run /|deploy", "ship");
    assert_holds(text(&response["error"]["message"]), &["symlink .github/skills/deploy"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_path_through_a_linked_folder_keeps_to_it() {
    let files = [
        ("CLAUDE.md", "/«deploy|ship» is `.claude/skills/«deploy|ship»/SKILL.md`.\n"),
        (".agents/skills/«deploy|ship»/SKILL.md", "---\nname: «deploy|ship»\ndescription: D.\n---\n"),
    ];
    let repo = repo_of(&files);
    repo.link(".claude/skills", "../.agents/skills");
    let mut client = Client::start(&repo);
    let edit = rename(&mut client, "CLAUDE.md", "/|deploy", "ship");
    apply_edit(&repo, &client, &edit["result"]);
    assert_changed(&repo, &files);
}

#[test]
fn a_generated_file_is_named_and_left_alone() {
    let repo = repo_of(&[("AGENTS.md", "<!-- AI-RULEZ :: GENERATED FILE -->\n`docs/a.md`\n"), ("docs/a.md", "")]);
    let mut client = Client::start(&repo);
    assert_eq!(will_rename(&mut client, "docs", "guides"), Value::Null);
    assert_holds(&json!(client.heard).to_string(), &["1 place cannot follow", "AGENTS.md:2"]);
}

const LEAKING: [(&str, &str); 6] = [
    ("exposure.toml", AREAS),
    (
        "«|services/billing/».claude/skills/pay/SKILL.md",
        "---\nname: pay\ndescription: Pay an invoice.\nallowed-tools: Bash(«|services/billing/».claude/skills/pay/scripts/go.sh *)\n---\n\
         Run `«|services/billing/».claude/skills/pay/scripts/go.sh`, which is scripts/go.sh or ${CLAUDE_SKILL_DIR}/scripts/go.sh.\n",
    ),
    ("«|services/billing/».claude/skills/pay/scripts/go.sh", "true\n"),
    (
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "$CLAUDE_PROJECT_DIR/«|services/billing/».claude/skills/pay/scripts/go.sh"}]}]}}"#,
    ),
    ("docs/index.md", "[Pay](../«|services/billing/».claude/skills/pay/SKILL.md)\n"),
    ("services/billing/a.ts", ""),
];

#[test]
fn a_move_takes_its_paths_along_and_leaves_no_empty_folder() {
    let repo = repo_of(&LEAKING);
    let mut client = with_undo(&repo);
    let fixes = client.fixes(".claude/skills/pay/SKILL.md", "AR9W0");
    let edit = &fixes.iter().find(|it| text(&it["title"]).starts_with("Move it")).unwrap()["edit"];
    let renames = items(&edit["documentChanges"]).iter().filter(|it| it["kind"] == "rename");
    let moved: Vec<String> = renames.map(|it| client.path(&it["oldUri"])).collect();
    assert_eq!(moved, [".claude/skills/pay/SKILL.md", ".claude/skills/pay/scripts/go.sh"]);
    apply_edit(&repo, &client, edit);
    assert_changed(&repo, &LEAKING);
    assert!(!repo.root.join(".claude/skills").exists());
}

#[test]
fn our_own_renames_are_not_followed_twice() {
    let repo =
        repo_of(&[("CLAUDE.md", "@docs/a.md\n"), ("docs/a.md", "[Top](../CLAUDE.md) [b](b.md)\n"), ("docs/b.md", "")]);
    let mut client = with_undo(&repo);
    client.open("CLAUDE.md");
    rename(&mut client, "CLAUDE.md", "@do|cs", "a.md");
    // The user may drop the offer and move the file by hand.
    assert!(will_rename(&mut client, "docs/a.md", "a.md").is_object());
    client.replace("CLAUDE.md", "docs/a.md", "a.md");
    assert_eq!(will_rename(&mut client, "docs/a.md", "a.md"), Value::Null);
}

#[test]
fn nor_are_they_if_the_editor_does_not_tell_of_the_script_that_it_changed() {
    const SKILL: &str = ".claude/skills/pay/SKILL.md";
    let repo = repo_of(&[
        (SKILL, "---\ndescription: Pays\n---\nGo.\n"),
        (".claude/hooks/go.sh", "cat .claude/skills/pay/SKILL.md\n"),
        ("CLAUDE.md", "Run /pay.\n"),
    ]);
    let mut client = with_undo(&repo);
    client.open("CLAUDE.md");
    assert_holds(&rename(&mut client, "CLAUDE.md", "/p|ay", "settle").to_string(), &["go.sh"]);
    client.replace("CLAUDE.md", "/pay", "/settle");
    assert_eq!(will_rename(&mut client, SKILL, ".claude/skills/settle/SKILL.md"), Value::Null);
}

#[test]
fn the_buffer_of_a_file_that_has_gone_counts_again_once_it_is_saved() {
    const OLD: &str = ".claude/skills/a/SKILL.md";
    let repo = repo_of(&[(OLD, "---\ndescription: A.\n---\n")]);
    let mut client = Client::start(&repo);
    let skills = |client: &mut Client| {
        client.hint(".claude");
        client.request("exposure/show", json!({}))["text"].to_string().matches(": A.").count()
    };
    client.open(OLD);
    assert_eq!(skills(&mut client), 1);
    std::fs::rename(repo.place(".claude/skills/a"), repo.place(".claude/skills/b")).unwrap();
    assert_eq!(skills(&mut client), 1);
    repo.remove(".claude/skills/b");
    client.replace(OLD, "A.", "A. More.");
    assert_eq!(skills(&mut client), 0);
    repo.write(OLD, "");
    assert_eq!(skills(&mut client), 1);
}

#[test]
fn a_route_is_not_the_command_of_the_same_name() {
    let readme = "Run `/«docs|write»` first.\nThe UI is served at `/docs`.\n\n| `/docs` | POST |\n\n~~~js\nfetch('/docs')\n~~~\n";
    let files = [
        ("CLAUDE.md", "Use /«docs|write» for that.\n"),
        (".claude/commands/«docs|write».md", "Write them.\n"),
        (".claude/tool.json", "{ \"basePath\": \"/docs\" }"),
        ("README.md", readme),
    ];
    check_rename("CLAUDE.md", "/do|cs", "write", &files);
}

#[test]
fn a_command_that_changes_its_folder_changes_its_name() {
    let files = [(".claude/commands/«git|vcs»/push.md", "Push.\n"), ("CLAUDE.md", "Run /«git|vcs»:push last.\n")];
    check_move(".claude/commands/git", ".claude/commands/vcs", &files);
    let files = [(".claude/commands/«review|git/check».md", "Look.\n"), ("CLAUDE.md", "Run /«review|git:check».\n")];
    check_move(".claude/commands/review.md", ".claude/commands/git/check.md", &files);
}

#[test]
fn a_gate_without_quotes_stays_yaml() {
    let rule = "---\npaths: [«src/pay|?acme/?id?»/**]\n---\nCents.\n";
    check_move("src/pay", "@acme/[id]", &[("«src/pay|@acme/[id]»/a.ts", ""), (".claude/rules/pay.md", rule)]);
}

#[test]
fn an_acceptance_follows_the_import_that_it_quotes() {
    let accept = "[[lint.accept]]\ncode = 'EX203'\npath = '.claude/rules/ui.md'\nmatch = 'import \"../../«docs|d2»/a.md\"'\nreason = 'Short'\n";
    let rule = "---\npaths: [\"web/**\"]\n---\n@../../«docs|d2»/a.md\n";
    check_move("docs", "d2", &[("«docs|d2»/a.md", "A.\n"), (".claude/rules/ui.md", rule), ("exposure.toml", accept)]);
}
