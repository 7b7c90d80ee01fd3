//! What comes after the start: the first read of a file, and the run of an agent.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Client, Repo, assert_holds, items, skill, text};

fn rule(paths: &str, lines: usize) -> String {
    format!("---\npaths: {paths}\n---\n{}", "Use the design tokens for every colour.\n".repeat(lines))
}

fn web() -> Vec<(&'static str, String)> {
    let sources = ["web/a.tsx", "web/b.tsx", "api/c.go"].map(|path| (path, String::new()));
    [&sources[..], &[(".claude/rules/ui.md", rule("web/**", 50)), ("web/CLAUDE.md", "Run pnpm test.\n".into())]]
        .concat()
}

fn repo_of(files: &[(&str, String)]) -> Repo {
    Repo::committed(&files.iter().map(|(path, content)| (*path, content.as_str())).collect::<Vec<_>>())
}

#[test]
fn files_that_bring_in_the_same_are_one_group() {
    let repo = repo_of(&web());
    let report = repo.json("reads");
    let worst = &report["groups"][0];
    assert_eq!((&worst["example"], &worst["files"]), (&json!("web/a.tsx"), &json!(2)));
    assert_eq!(worst["artifacts"], json!([".claude/rules/ui.md", "web/CLAUDE.md"]));
    assert_eq!([&report["max_tokens"], &report["median_tokens"]], [&worst["tokens"]; 2]);
    assert_eq!((&report["files"], &report["groups"][1]["tokens"]), (&json!(3), &json!(0)));
    assert_holds(&repo.text("reads"), &["3 source files", "web/a.tsx and 1 other file", "nothing comes with 1 file"]);
    assert_holds(&repo.text("reads --harness codex"), &["Codex loads nothing on a read"]);
    assert_eq!(Repo::new(&[]).json("reads")["groups"], json!([]));
}

#[test]
fn what_git_ignores_or_exclude_names_is_no_source_file() {
    let repo = repo_of(&web());
    for (path, content) in
        [(".gitignore", "*.log\nweb/a.tsx\n"), ("exposure.toml", "exclude = [\"api/**\"]\n"), ("web/x.log", "")]
    {
        repo.write(path, content);
    }
    let report = repo.json("reads");
    assert_eq!((&report["files"], &report["groups"][0]["files"]), (&json!(4), &json!(2)));
}

#[test]
fn the_groups_agree_with_show_for_every_client() {
    const SOURCES: [&str; 12] = [
        "a.ts",
        "docs/b.md",
        "src/a.ts",
        "src/B.TS",
        "src/docs/c.md",
        "src/gen/d.ts",
        "src/gen/keep.ts",
        "src/x1/e.go",
        "web/[id]/f.tsx",
        "web/src/g.ts",
        "web/src/h.css",
        "web/ΟΔΟΣ.txt",
    ];
    const GATES: [&str; 13] = [
        "*.ts",
        "**/*.ts",
        "src/**",
        "docs/**",
        "src/**/*.ts,!src/gen/d.ts",
        "!**/*.ts",
        "src/*",
        "**/*.{css,go}",
        "src/x[0-9]/*.go",
        "web/\\[id\\]/**",
        "web/src/*.css",
        "**/?.md",
        "**/ΟΔΟΣ*",
    ];
    let repo = Repo::new(&SOURCES.map(|path| (path, "")));
    for scope in ["", "web/"] {
        for (index, gate) in GATES.iter().enumerate() {
            repo.write(&format!("{scope}.claude/rules/r{index}.md"), rule(&format!("'{gate}'"), 1));
            repo.write(&format!("{scope}.cursor/rules/r{index}.mdc"), format!("---\nglobs: {gate}\n---\nText.\n"));
        }
    }
    for path in ["src/AGENTS.md", "src/GEMINI.md", "src/gen/CLAUDE.md", "web/src/GEMINI.md"] {
        repo.write(path, path);
    }
    repo.write(".geminiignore", "keep.ts\n");
    let clients = ["claude", "codex", "copilot", "cursor", "gemini", "opencode"].map(|it| (it, ""));
    for (client, start) in clients.into_iter().chain([("claude", "web"), ("copilot", "src")]) {
        let flags = format!("--harness {client} --root ./{start}");
        let mut wanted: BTreeMap<Vec<String>, u64> = BTreeMap::new();
        for path in SOURCES.iter().chain(&[".geminiignore"]).filter(|path| path.starts_with(start)) {
            let shown = repo.text(&format!("show {flags} --read {path}"));
            let headers = shown.lines().filter_map(|line| line.strip_prefix("==> ")?.strip_suffix(" <=="));
            *wanted.entry(sorted(headers)).or_default() += 1;
        }
        let group = |it: &Value| (sorted(items(&it["artifacts"]).iter().map(text)), it["files"].as_u64().unwrap());
        let found: BTreeMap<_, _> = items(&repo.json(&format!("reads {flags}"))["groups"]).iter().map(group).collect();
        assert_eq!(found, wanted, "{flags}");
        assert!(client == "codex" || found.len() > 2, "{flags}");
    }
}

fn sorted<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut names: Vec<String> = names.map(str::to_owned).collect();
    names.sort();
    names
}

#[test]
fn a_group_above_the_budget_is_a_finding_that_follows_each_edit() {
    let repo = repo_of(&web());
    assert_eq!(repo.codes(""), [""; 0]);
    repo.write("exposure.toml", "[exposure]\nread_budget = 100\n");
    assert_eq!(repo.run("validate").code, 2);
    assert_holds(text(&repo.findings("")[0]["message"]), &[".claude/rules/ui.md and web/CLAUDE.md", "web/a.tsx"]);
    let mut client = Client::start(&repo);
    client.open(".claude/rules/ui.md");
    client.replace(".claude/rules/ui.md", "web/**", "'**/*.{go,tsx}'");
    assert_eq!(client.codes(), ["exposure.toml EX410"; 2]);
    repo.remove("api/c.go");
    client.wait_for_codes(&["exposure.toml EX410"]);
    client.replace(".claude/rules/ui.md", &"Use the design tokens for every colour.\n".repeat(49), "");
    assert_eq!(client.codes(), [""; 0]);
}

#[test]
fn past_twenty_groups_the_rest_are_one_finding() {
    let repo = Repo::new(&[("exposure.toml", "[exposure]\nread_budget = 1\n")]);
    for index in 0..23 {
        repo.write(&format!("p{index}/CLAUDE.md"), "Run the tests of this package.\n");
        repo.write(&format!("p{index}/a.ts"), "");
    }
    let findings = repo.findings("");
    assert_eq!(findings.len(), 21);
    assert!(findings.iter().any(|it| text(&it["message"]).contains("3 files in 3 groups")));
}

#[test]
fn diff_shows_cost_that_a_gate_has_moved_to_the_first_read() {
    let repo = Repo::committed(&[("web/a.tsx", ""), (".claude/rules/ui.md", &rule("", 50))]);
    assert!(!repo.text("diff HEAD").contains("first read"));
    repo.write(".claude/rules/ui.md", rule("web/**", 50));
    let diff = repo.json("diff HEAD");
    assert_eq!(diff["read_growth"].as_i64(), diff["growth"].as_i64().map(|growth| -growth));
    assert_eq!((&diff["max_read_tokens_before"], &diff["worst_read"]), (&json!(0), &repo.json("reads")["groups"][0]));
    assert_holds(&repo.text("diff HEAD"), &["heaviest first read: +", "for web/a.tsx"]);
}

#[test]
fn the_status_of_a_source_file_has_its_first_read() {
    let repo = repo_of(&web());
    let mut client = Client::start(&repo);
    let mut read = |path: &str| client.request("exposure/status", json!({ "uri": client.uri(path) }))["read"].take();
    let tokens = &repo.json("reads")["max_tokens"];
    assert_eq!(
        (&read("web/a.tsx")["tokens"], &read("web/a.tsx")["text"]),
        (tokens, &json!(format!("+{tokens} on read")))
    );
    assert_holds(text(&read("web/a.tsx")["detail"]), &[".claude/rules/ui.md", "web/CLAUDE.md"]);
    assert_eq!((&read("api/c.go")["text"], read("web/CLAUDE.md")), (&json!(""), Value::Null));
}

/// Each part as `kind path`.
fn run_of(repo: &Repo, path: &str, client: &str) -> Vec<String> {
    let why = repo.json(&format!("why {path} --harness {client}"));
    let run = &items(&why["clients"]).iter().find(|it| it["harness"] == client).unwrap()["run"];
    let tokens = items(&run["parts"]).iter().map(|it| it["tokens"].as_u64().unwrap());
    assert!(tokens.clone().all(|tokens| tokens > 0) && run["tokens"] == tokens.sum::<u64>(), "{run}");
    items(&run["parts"]).iter().map(|it| format!("{} {}", text(&it["kind"]), text(&it["path"]))).collect()
}

#[test]
fn a_run_of_an_agent_starts_with_its_body_its_skills_and_the_instructions() {
    let (path, lint) = (".claude/agents/a.md", "skill .claude/skills/lint/SKILL.md");
    let agent =
        |keys: &str| format!("---\nname: a\ndescription: Reviews.\nskills: [lint, gone]\n{keys}---\nReview it.\n");
    let repo = Repo::new(&[
        ("AGENTS.md", "Be brief.\n"),
        ("web/AGENTS.md", "Later.\n"),
        (".claude/skills/lint/SKILL.md", &skill("lint", "Lints.")),
        (".claude/agent-memory/a/MEMORY.md", "Seen before.\n"),
        (path, &agent("")),
    ]);
    let (body, instructions) = ("body .claude/agents/a.md", "instructions AGENTS.md");
    assert_eq!(run_of(&repo, path, "claude"), [body, lint, instructions]);
    assert_eq!(run_of(&repo, path, "copilot"), [body, lint]);
    assert_eq!(run_of(&repo, path, "cursor"), [body]);
    assert_holds(&repo.text(&format!("why {path}")), &["a run of it starts with ~", instructions]);
    let mut client = Client::start(&repo);
    let hover = client.request("textDocument/hover", client.cursor(path, "name: |a"));
    assert_holds(text(&hover["contents"]["value"]), &["**A run:** starts with", "instructions `AGENTS.md`"]);

    repo.write(path, agent("omitClaudeMd: true\nmemory: project\ninclude-custom-instructions: true\n"));
    assert_eq!(run_of(&repo, path, "claude"), [body, "memory .claude/agent-memory/a/MEMORY.md", lint]);
    assert_eq!(run_of(&repo, path, "copilot"), [body, lint, instructions]);
}

#[test]
fn an_agent_in_a_settings_file_has_a_body_too() {
    let repo = Repo::new(&[
        ("AGENTS.md", "Be brief.\n"),
        (".codex/agents/a.toml", "name = \"a\"\ndescription = \"Reviews.\"\ndeveloper_instructions = \"Review it.\"\n"),
        ("opencode.json", r#"{ "agent": { "a": { "description": "Reviews.", "prompt": "{file:AGENTS.md}" } } }"#),
    ]);
    for (path, client) in [(".codex/agents/a.toml", "codex"), ("opencode.json", "opencode")] {
        assert_eq!(run_of(&repo, path, client), [&format!("body {path}"), "instructions AGENTS.md"]);
    }
}

#[test]
fn a_file_that_the_session_has_is_not_brought_in_again() {
    let repo = Repo::new(&[
        ("CLAUDE.md", "@docs/start.md"),
        ("docs/start.md", "At the start."),
        ("docs/shared.md", "Shared by both."),
        ("web/CLAUDE.md", "@../docs/shared.md @../docs/start.md"),
        ("web/in/CLAUDE.md", "@../../docs/shared.md"),
        ("web/in/a.ts", ""),
    ]);
    let added = repo.text("show --read web/in/a.ts");
    assert_eq!(["Shared by both.", "At the start."].map(|part| added.matches(part).count()), [1, 0]);
    let sent = ["web/CLAUDE.md", "docs/shared.md", "web/in/CLAUDE.md"];
    let tokens: usize = sent.iter().map(|path| (repo.read(path).len() * 10).div_ceil(39)).sum();
    assert_eq!(repo.json("reads --tokenizer bytes")["max_tokens"], tokens);
}
