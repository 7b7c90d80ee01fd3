//! Which clients count, and what is said of several at once. The cases pin what each one loads.

use serde_json::{Value, json};

use crate::support::{Client, Repo, apply_edit, assert_holds, items, skill, text};

const ALWAYS: &str = "---\nalwaysApply: true\n---\nPrefer short functions.\n";
const STEPS: &str = "Parse the input.\nCheck the caller.\nOpen a transaction.\nWrite the row.\nCommit it.\n";

fn in_use(repo: &Repo, flags: &str) -> String {
    let report = repo.json(&format!("clients {flags}"));
    items(&report["clients"]).iter().map(|it| text(&it["harness"])).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn only_finding(repo: &Repo) -> Value {
    let mut findings = repo.findings("");
    assert_eq!(findings.len(), 1, "{findings:#?}");
    findings.remove(0)
}

#[test]
fn a_file_that_only_one_client_reads_puts_it_in_use() {
    let rows = [
        ("AGENTS.md", ""),
        (".agents/skills/pay/SKILL.md", ""),
        (".github/workflows/ci.yml", ""),
        ("examples/demo/GEMINI.md", ""),
        (".github/copilot-instructions.md", " copilot"),
        (".cursorrules", " cursor"),
        ("web/.cursor/rules/style.mdc", " cursor"),
        ("GEMINI.md", " gemini"),
        ("opencode.json", " opencode"),
    ];
    for (path, more) in rows {
        assert_eq!(in_use(&Repo::new(&[(path, "{}")]), ""), format!("claude codex{more}"), "{path}");
    }
    let repo = Repo::new(&[("old/GEMINI.md", "Use tabs."), ("exposure.toml", "exclude = [\"old/**\"]\n")]);
    assert_eq!(in_use(&repo, ""), "claude codex");
    assert_eq!(in_use(&repo, "--harness cursor"), "claude codex cursor");
}

#[test]
fn the_start_report_ends_with_each_other_client() {
    for path in [".cursorrules", ".cursor/rules/style.mdc"] {
        let report = Repo::new(&[(path, ALWAYS)]).text("");
        assert!(report.lines().last().unwrap().starts_with("  Cursor (by its documentation): ~"), "{report}");
    }
}

#[test]
fn the_key_clients_replaces_the_choice() {
    let repo = Repo::new(&[(".cursor/rules/style.md", ALWAYS), ("GEMINI.md", "Use tabs.")]);
    assert_eq!(repo.codes(""), [".cursor/rules/style.md EX106"]);
    repo.write("exposure.toml", "clients = [\"opencode\", \"gemini\"]\n");
    assert_eq!((in_use(&repo, ""), repo.codes("")), ("gemini opencode".into(), vec![]));
    assert_eq!(repo.json("")["harness"], "gemini");
}

#[test]
fn each_client_can_have_a_budget() {
    let repo = Repo::new(&[("GEMINI.md", STEPS), ("exposure.toml", "[budgets]\nclaude = 5\ngemini = 5\n")]);
    let finding = only_finding(&repo);
    assert_eq!((&finding["code"], &finding["line"]), (&json!("AR9W3"), &json!(3)));
    assert_holds(text(&finding["message"]), &["Gemini CLI", "[budgets] gemini of 5"]);
    assert_eq!((repo.run("").code, repo.run("--harness gemini").code), (0, 2));
    repo.write("exposure.toml", "[budgets]\ngemini = 500\n");
    assert_eq!(repo.codes(""), [""; 0]);
}

#[test]
fn a_bad_client_or_budget_is_named() {
    let rows = [
        ("clients = [\"pilot\"]", "clients \"pilot\" must be \"claude\", \"codex\", \"copilot\""),
        ("clients = []", "clients must name at least one client"),
        ("clients = \"cursor\"", "clients must be a list of strings"),
        ("budgets = 5", "budgets must be a table"),
        ("budgets.cursor = -1", "budgets.cursor must not be negative"),
        ("budgets.cursor = \"few\"", "budgets.cursor must be"),
        ("budgets.curser = 5", "curser"),
        ("exposure.harness = \"pilot\"", "must be \"claude\" or \"codex\", or else \"copilot\", \"cursor\""),
    ];
    for (config, message) in rows {
        let output = Repo::new(&[("exposure.toml", config)]).run("validate");
        assert_ne!(output.code, 0, "{config}");
        assert_holds(&(output.stdout + &output.stderr), &[message]);
    }
}

#[test]
fn a_shared_fault_is_one_finding_that_names_the_clients() {
    let config = "clients = [\"copilot\", \"gemini\", \"opencode\"]\n";
    let repo = Repo::new(&[("exposure.toml", config), (".agents/skills/pay/SKILL.md", "The steps.\n")]);
    assert_holds(text(&only_finding(&repo)["message"]), &["Copilot", "Gemini CLI", "OpenCode"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn an_acceptance_holds_under_either_name_of_a_file() {
    let repo = Repo::new(&[("AGENTS.md", "See [the guide](docs/guide.md).\n")]);
    repo.link("CLAUDE.md", "AGENTS.md");
    assert_eq!(repo.codes(""), ["AGENTS.md EX303"]);
    for path in ["CLAUDE.md", "AGENTS.md"] {
        let entry = format!("rule = \"EX303\"\npath = \"{path}\"\nmatch = \"guide\"\nreason = \"It is planned.\"\n");
        repo.write("exposure.toml", format!("[[lint.accept]]\n{entry}"));
        assert_eq!(repo.codes(""), [""; 0], "{path}");
    }
}

#[test]
fn links_are_checked_whatever_the_file_name_ends_in() {
    for path in [".cursorrules", ".cursor/rules/style.mdc"] {
        let repo = Repo::new(&[(path, &format!("{ALWAYS}See [the guide](docs/guide.md).\n"))]);
        assert_eq!(repo.codes(""), [format!("{path} EX303")]);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_link_that_repeats_a_file_is_reported_on_the_link() {
    let repo = Repo::new(&[("AGENTS.md", STEPS)]);
    repo.link(".cursorrules", "AGENTS.md");
    assert_eq!(repo.codes(""), [".cursorrules EX405"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn an_open_link_shows_its_own_finding_beside_those_of_its_target() {
    let repo = Repo::new(&[("AGENTS.md", "See [the guide](docs/guide.md).\n")]);
    repo.link(".cursorrules", "AGENTS.md");
    let mut client = Client::start(&repo);
    client.open(".cursorrules");
    assert_eq!(client.codes(), [".cursorrules EX405", ".cursorrules EX303"]);
    client.replace(".cursorrules", "(docs/guide.md)", "");
    assert_eq!(client.codes(), [".cursorrules EX405"]);
}

#[test]
fn only_a_client_that_lists_the_body_is_said_to() {
    let repo = Repo::new(&[(".claude/skills/pay/SKILL.md", STEPS), (".cursor/rules/style.mdc", ALWAYS)]);
    assert!(text(&only_finding(&repo)["message"]).ends_with("Claude Code lists it by the start of its body"));
}

#[test]
fn a_generated_index_of_rules_is_no_broken_import() {
    const INDEX: &str = ".github/copilot-instructions.md";
    let repo = Repo::new(&[
        (INDEX, "- @.github/instructions/web.instructions.md\n"),
        (".github/instructions/web.instructions.md", "---\napplyTo: web/**\n---\nUse hooks.\n"),
        ("web/app.ts", ""),
    ]);
    assert_eq!(repo.codes(""), [format!("{INDEX} EX301")]);
    repo.append(INDEX, "\nGenerated by a script.\n");
    assert_eq!(repo.codes(""), [""; 0]);
}

#[test]
fn copies_are_reported_once_they_drift() {
    const COPY: &str = ".cursor/rules/handlers.mdc";
    let copy = format!("---\nalwaysApply: true\n---\n{STEPS}");
    let repo = Repo::new(&[(".claude/rules/handlers.md", STEPS), (COPY, &copy)]);
    assert_eq!(repo.codes(""), [""; 0]);

    let drifted = copy.replace("Write the row", "Write two rows");
    repo.write(COPY, &drifted);
    let finding = only_finding(&repo);
    assert_eq!((&finding["code"], &finding["line"]), (&json!("EX409"), &json!(4)));
    assert_holds(text(&finding["message"]), &[COPY, "differ in 1 line", "its line 7"]);

    repo.write(COPY, drifted.replace("Parse", "<!-- Generated by a script. -->\nParse"));
    assert_eq!(repo.codes(""), [""; 0]);
    repo.write(COPY, ALWAYS);
    assert_eq!(repo.codes(""), [""; 0], "another text of that name is no copy");
}

fn mixed() -> Repo {
    Repo::new(&[
        ("AGENTS.md", "Build with make.\n"),
        ("CLAUDE.md", "@AGENTS.md\n"),
        (".github/instructions/web.instructions.md", "---\napplyTo: web/**\n---\nUse hooks.\n"),
        (".cursor/rules/web.mdc", "---\nglobs: **/*.ts\n---\nAvoid casts.\n"),
        (".gemini/skills/pay/SKILL.md", &skill("pay", "Pays a bill.")),
        ("web/GEMINI.md", "Keep pages light.\n"),
        ("web/app.ts", ""),
    ])
}

#[test]
fn the_table_agrees_with_each_client_s_own_report() {
    let repo = mixed();
    let report = repo.json("clients");
    for column in items(&report["clients"]) {
        let own = repo.json(&format!("--harness {}", text(&column["harness"])));
        assert_eq!(column["start_tokens"], own["start_tokens"], "{column}");
        assert_eq!(column["measured"], column["harness"] != "cursor");
    }
    let loads = |path: &str| &items(&report["files"]).iter().find(|it| it["path"] == path).unwrap()["loads"];
    let shared = loads("AGENTS.md");
    assert!(shared["copilot"]["tokens"].as_u64() > shared["cursor"]["tokens"].as_u64(), "{shared}");
    assert_eq!((&shared["codex"]["phase"], shared.get("gemini")), (&json!("start"), None));
    assert_eq!(loads(".cursor/rules/web.mdc")["cursor"]["phase"], "on_demand");
    assert_eq!(repo.text("clients").matches("document").count(), 1);
}

#[test]
fn show_prints_what_a_read_adds() {
    let repo = mixed();
    let rows = [("copilot", "Use hooks."), ("cursor", "Avoid casts."), ("gemini", "Keep pages light.")];
    for (harness, added) in rows {
        let show = |flags: &str| repo.text(&format!("show --harness {harness} {flags}"));
        let read = show("--read web/app.ts");
        assert!(read.contains(added) && !read.contains("Build with make."), "{harness}: {read}");
        assert!(!show("").contains(added) && !show("--read AGENTS.md").contains(added), "{harness}");
    }
}

#[test]
fn the_hover_of_a_shared_file_has_a_row_for_each_client() {
    let repo = mixed();
    let mut client = Client::start(&repo);
    client.open("AGENTS.md");
    let hover = client.request("textDocument/hover", client.cursor("AGENTS.md", "|Build"));
    let hover = text(&hover["contents"]["value"]);
    for title in ["Claude Code", "Codex", "Copilot", "Cursor"] {
        assert_holds(hover, &[&format!("| {title} | at start | ")]);
    }
    assert_holds(hover, &["Cursor as documented"]);
}

#[test]
fn a_file_is_offered_the_keys_of_its_own_client() {
    let repo = mixed();
    let mut client = Client::start(&repo);
    let rows = [
        (".cursor/rules/new.mdc", "alwaysApply", "applyTo"),
        (".github/instructions/new.instructions.md", "applyTo", "alwaysApply"),
        (".gemini/agents/new.md", "max_turns", "color"),
        (".opencode/agents/new.md", "mode", "max_turns"),
    ];
    for (path, own, foreign) in rows {
        repo.write(path, "---\n\n---\n");
        client.hint(path);
        client.open(path);
        let found = client.request("textDocument/completion", client.cursor(path, "---\n|"));
        let labels: Vec<&str> = items(&found).iter().map(|it| text(&it["label"])).collect();
        assert!(labels.contains(&own) && !labels.contains(&foreign), "{path}: {labels:?}");
    }
}

#[test]
fn globs_are_left_bare() {
    const RULE: &str = ".cursor/rules/web.mdc";
    let bare = "---\ndescription: Use when: types change\nglobs: **/*.ts,web/**\n---\nAvoid casts.\n";
    let repo = Repo::new(&[(RULE, bare), ("web/app.ts", "")]);
    assert_eq!(repo.codes(""), [""; 0]);
    for written in [" \"**/*.ts,web/**\"", " [\"**/*.ts\", \"web/**\"]", "\n  - \"**/*.ts\"\n  - web/**"] {
        repo.write(RULE, bare.replace(" **/*.ts,web/**", written));
        let mut client = Client::start(&repo);
        let fixes = client.fixes(RULE, "EX201");
        apply_edit(&repo, &client, &fixes[0]["edit"]);
        assert_eq!(repo.read(RULE), bare, "{written}");
    }
}
