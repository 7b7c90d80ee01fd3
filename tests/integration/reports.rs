//! The reports' text, flags and exit codes. Their figures are in `tests/cases`.

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use crate::cases::Case;
use crate::support::{AI_RULEZ, AREAS, Repo, assert_holds, items, skill, slashed};

const CONFIG: &str = ".ai-rulez/config.toml";

fn acme(state: &str) -> Repo {
    Case::named(&format!("ai-rulez/acme-{state}")).repo()
}

fn configured(exposure: &str, files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new(files);
    repo.write(CONFIG, format!("{AI_RULEZ}[exposure]\n{exposure}\n{AREAS}"));
    repo.make_claimed_folders("");
    repo
}

#[test]
fn the_start_report() {
    let repo = acme("after-the-fix");
    let head = "start of session: 5 artifacts, ~438 tokens
skill listing: 2 skills, 189 chars of 8000 budget (200000 token window)
start tokens by kind:
  claude_md: 385
  skill: 50
  mcp_server: 3
  settings: 0
artifacts by phase and kind:
  start: skill 2, claude_md 1, mcp_server 1, settings 1
  on_demand: claude_md 1, mcp_server 1, settings 1, skill 1
  manual: none
tokens if loaded, by phase:
  start: 438
  on_demand: 129
heaviest at start:
  ~385 claude_md CLAUDE.md
   ~27 skill .claude/skills/ci-debug/SKILL.md
";
    assert_holds(&repo.text(""), &[head]);
    assert_eq!(repo.text(""), repo.text(""));
    assert_eq!(repo.json("--context-window 100000")["listing"]["budget_chars"], 4000);
}

#[test]
fn the_inventory() {
    let repo = acme("after-the-fix");
    let rows = repo
        .text("inventory")
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n")
        .collect::<String>();
    assert_holds(
        &rows,
        &[
            &format!(
                "Session inventory of {} (claude; plugins enabled, loaded: none)\n\nPHASE KIND NAME TOKENS AREA PATH\n",
                slashed(&repo.root)
            ),
            "\nstart skill account-lookup 23 billing (skill_areas) .claude/skills/account-lookup/SKILL.md\n",
            "\n\n9 artifacts: 5 start (438 tokens, unknown included), 4 on_demand, 0 manual, 0 unknown\n",
        ],
    );
    assert_eq!(repo.json("inventory")["artifacts"][0].get("text"), None);
    assert_eq!(repo.json("inventory --with-text")["artifacts"][0]["text"], "ai-rulez");
    assert_holds(&repo.error("inventory --with-text"), &["--format json"]);
}

#[test]
fn the_areas() {
    let repo = acme("after-the-fix");
    assert_holds(&repo.text("areas"), &[": the [exposure] table (3 areas, 1 skill_areas)\n", "OWNER", "team-billing"]);
    let areas =
        Repo::new(&[("exposure.toml", "[[exposure.areas]]\nname = \"a\"\nterms = [\" Big \"]\ndeclare = \"src\"\n")])
            .json("areas");
    assert_eq!((&areas["areas"][0]["terms"], &areas["areas"][0]["declare"]), (&json!(["big"]), &json!("src")));
}

#[test]
fn collisions_take_a_threshold_and_a_limit() {
    let repo = acme("colliding-lookups");
    assert_holds(
        &repo.text("collisions"),
        &["(plugins enabled, min score 0.30): 1 of 1 pair among 3 listings", "0.60"],
    );
    assert_eq!(repo.json("collisions --min-score 0.61")["total"], 0);

    let many = Case::named("ai-rulez/collisions-past-twenty").repo();
    let shown = |flags| items(&many.json(&format!("collisions {flags}"))["collisions"]).len();
    assert_eq!(
        (shown(""), shown("--limit 3"), shown("--limit 0").into()),
        (20, 3, many.json("collisions")["total"].clone())
    );
    assert_eq!(configured("", &[]).json("collisions")["min_score"], 0.1);
}

#[test]
fn leakage_marks_each_finding_and_fails_on_a_violation() {
    let output = acme("before-the-fix").run("leakage");
    let head = "Leakage at session start: 6 artifacts checked\nviolations: 2 warnings: 1 accepted: 0\nviolations by area:\n  billing: 2\n";
    let row = "\n  violation AR9W0 billing/ledger .claude/skills/invoice-retry/SKILL.md:1: invoice-retry: ";
    assert_holds(&output.stdout, &[head, row, "\n  warning AR9W1 billing/search/account "]);
    assert_eq!(output.code, 2);

    let output = acme("after-the-fix").run("leakage");
    assert_holds(&output.stdout, &["violations: 0 warnings: 0 accepted: 1", "  accepted AR9W1 "]);
    assert_eq!(output.code, 0);
}

#[test]
fn leakage_fails_on_a_stale_acceptance_but_not_under_another_root() {
    assert_eq!(Case::named("ai-rulez/accept-stale").repo().run("leakage").code, 2);
    let repo = Case::named("ai-rulez/accept-stale-in-the-areas-file").repo();
    repo.write("sub/CLAUDE.md", "Tabs.\n");
    assert_eq!((repo.run("leakage").code, repo.run("leakage --root sub").code), (2, 0));
}

#[test]
fn leakage_names_importers_and_unread_files() {
    let repo = configured(
        "",
        &[("CLAUDE.md", "@a.md\n"), (".claude/rules/r.md", "@../../a.md\n"), ("a.md", "\nAn invoice.\n")],
    );
    repo.write(".claude/rules/big.md", "x".repeat(1024 * 1024 + 1));
    let report = repo.json("leakage");
    let [leak] = items(&report["findings"]) else { panic!("{report}") };
    let facts = ["path", "line", "kind", "imported_by"].map(|key| leak[key].clone());
    assert_eq!(json!(facts), json!(["a.md", 2, "claude_md", ["CLAUDE.md", ".claude/rules/r.md"]]));
    assert_eq!(report["unchecked"][0]["path"], ".claude/rules/big.md");
}

#[test]
fn a_budget_fails_the_report_of_its_own_client() {
    let repo = configured(
        "start_budget = 1\ncodex_start_budget = 9",
        &[("CLAUDE.md", "Use tabs."), ("AGENTS.md", "Use tabs.")],
    );
    assert_eq!((repo.run("").code, repo.run("--harness codex").code), (2, 0));
    let repo = configured("harness = \"codex\"\nstart_budget = 1", &[("AGENTS.md", "Use tabs.")]);
    assert_eq!((repo.run("").code, repo.run("validate").code), (0, 0));
}

#[test]
fn the_configured_client_moves_leakage_but_not_the_inventory() {
    let repo = configured("harness = \"codex\"", &[("CLAUDE.md", "A ledger."), ("AGENTS.md", "An invoice.")]);
    assert_eq!(repo.json("leakage")["findings"][0]["kind"], "agents_md");
    assert_eq!(repo.json("leakage --harness claude")["findings"][0]["term"], "ledger");
    assert_eq!(repo.json("inventory")["artifacts"][0]["path"], "CLAUDE.md");
    assert_eq!(repo.json("inventory --harness codex")["artifacts"][0]["path"], "AGENTS.md");
    assert_holds(&repo.error("--plugins all"), &["Codex"]);
    assert_eq!(repo.run("--plugins none").code, 0);
}

#[test]
fn the_plugins_flag_beats_the_configuration() {
    let repo = Case::named("ai-rulez/plugins-enabled").repo();
    let [none, enabled, all] =
        ["none", "enabled", "all"].map(|mode| repo.json(&format!("--plugins {mode}"))["start_tokens"].as_u64());
    assert!(none < enabled && enabled < all, "{none:?} {enabled:?} {all:?}");
}

#[test]
fn an_estimate_for_mcp_tools_counts_everywhere() {
    let repo = configured(
        "mcp_server_tokens = 400\nstart_budget = 500",
        &[(".mcp.json", r#"{"mcpServers": {"a": {"command": "a"}, "b": {"command": "b"}}}"#)],
    );
    let report = repo.json("");
    assert_eq!(report["mcp_schemas"], json!({ "servers": 2, "tokens_per_server": 400, "tokens": 800 }));
    let sums =
        [&report["start_tokens"], &report["tokens_by_phase"]["start"], &report["start_tokens_by_kind"]["mcp_schemas"]];
    assert_eq!(json!(sums), json!([802, 802, 800]));
    assert_holds(
        &repo.text(""),
        &["mcp tool schemas (estimated): 2 servers x 400 = 800 tokens, included in the start tokens"],
    );
    assert_eq!(repo.codes(""), [format!("{CONFIG} AR9W3")]);
    let off = repo.json("--mcp-server-tokens 0");
    assert_eq!((off.get("mcp_schemas"), &off["start_tokens"]), (None, &2.into()));
}

#[test]
fn another_root_has_its_own_paths_and_configuration() {
    let repo = acme("after-the-fix");
    assert_holds(
        &repo.text("inventory --root services/billing -C .ai-rulez"),
        &["4 start", " .claude/skills/invoice-retry/SKILL.md"],
    );
    assert_holds(&repo.error("areas --root services/billing"), &["area map"]);
    assert_eq!(items(&repo.json("areas --root services/billing -C .ai-rulez")["areas"]).len(), 3);
    assert_holds(&repo.error("--root nowhere"), &["nowhere is not a folder"]);
}

#[test]
fn an_areas_flag_tries_a_map_from_anywhere() {
    let repo = configured("", &[("CLAUDE.md", "An invoice for a parcel.")]);
    std::fs::write(repo.outside().join("try.toml"), "[[area]]\nname = \"post\"\nterms = [\"parcel\"]\n").unwrap();
    let findings = repo.json("leakage --areas ../try.toml")["findings"].take();
    assert_eq!((items(&findings).len(), &findings[0]["area"]), (1, &"post".into()));
}

#[test]
fn the_model_follows_the_configuration_and_the_flag() {
    let repo = Repo::new(&[("AGENTS.md", "Use tabs.")]);
    assert_eq!(
        (&repo.json("")["model"], &repo.json("--tokenizer bytes")["start_tokens"]),
        (&"observed".into(), &3.into())
    );
    let report = repo.text("");
    let (own, others) = report.split_once("\nother clients at start:\n").unwrap();
    assert!(own.lines().last().unwrap().starts_with("model: observed, measured on Claude Code "));
    assert!(others.starts_with("  Codex: ~") && others.lines().count() == 1, "{others}");
    repo.write(CONFIG, AI_RULEZ);
    assert_eq!(repo.json("")["model"], "observed");
    repo.append(CONFIG, "[exposure]\n");
    assert_eq!((repo.json("").get("model"), &repo.json("")["start_tokens"]), (None, &0.into()));
    repo.write("exposure.toml", "model = \"observed\"\n");
    assert_eq!(
        (&repo.json("--tokenizer bytes")["start_tokens"], &repo.json("--model ai-rulez")["start_tokens"]),
        (&3.into(), &0.into())
    );
}

#[test]
fn what_cannot_run_exits_with_one() {
    let bare = Repo::new(&[]);
    for arguments in [
        "--nope",
        "nope",
        "--format sarif",
        "collisions --min-score 2",
        "areas",
        "collisions",
        "leakage",
        "explain AR1",
    ] {
        assert!(bare.error(arguments).starts_with("error: "), "{arguments}");
    }
    assert_holds(&configured("plugins = \"some\"", &[]).error(""), &[CONFIG, "plugins"]);
    let slip = Repo::new(&[("exposure.toml", "[exposure]\nstart_budgte = 1\n")]);
    assert_holds(&slip.error("validate"), &["exposure.toml:2", "did you mean \"start_budget\""]);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let repo = Repo::new(&[("CLAUDE.md", &"Use tabs.\n".repeat(100_000))]);
    for arguments in ["show", "inventory --with-text --format json"] {
        let mut process = repo.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        process.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = process.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn the_start_report_says_what_each_import_costs() {
    let repo = Repo::new(&[
        ("CLAUDE.md", "@docs/a.md"),
        ("docs/a.md", &format!("@b.md {}", "x".repeat(33))),
        ("docs/b.md", &"x".repeat(390)),
        ("web/CLAUDE.md", "@later.md"),
        ("web/later.md", "Tabs."),
    ]);
    let rows = "importers:\n  ~100 docs/b.md (in docs/a.md)\n   ~10 docs/a.md (in CLAUDE.md)\nnot counted";
    assert_holds(&repo.text("--tokenizer bytes"), &[rows]);
    let imports = json!([
        { "path": "docs/a.md", "imported_by": "CLAUDE.md", "tokens": 10 },
        { "path": "docs/b.md", "imported_by": "docs/a.md", "tokens": 100 },
    ]);
    assert_eq!(repo.json("--tokenizer bytes")["items"][0]["imports"], imports);
    assert_eq!(repo.json("--model ai-rulez")["items"][0].get("imports"), None);
}

#[test]
fn show_has_files_under_their_paths_and_a_line_for_each_listing() {
    let repo = Repo::new(&[("CLAUDE.md", "Use tabs.\n"), (".claude/skills/pay/SKILL.md", &skill("pay", "Pays."))]);
    assert_holds(&repo.text("show"), &["==> CLAUDE.md <==\nUse tabs.\n", "\n- pay: Pays.\n"]);
}

#[test]
fn starts_has_a_row_for_each_area() {
    let root = "Keep each change small.\n".repeat(1365);
    let files = [
        ("exposure.toml", AREAS),
        ("CLAUDE.md", "@AGENTS.md"),
        ("AGENTS.md", &root),
        ("services/billing/AGENTS.md", "Round to cents."),
    ];
    let text = Repo::new(&files).text("starts");
    let row = text.lines().find(|line| line.starts_with("billing")).unwrap();
    assert_holds(row, &["services/billing", "1 import lost", "cut"]);
}

#[test]
fn explain_and_completions_need_no_repository() {
    let repo = Repo::new(&[("exposure.toml", "[")]);
    assert_eq!(repo.text("explain ex201"), repo.text("explain gate-ignored"));
    assert_holds(&repo.text("explain EX201"), &["Why it matters:", "Example:", "Remedy:"]);
    assert_holds(&repo.text("completions bash"), &["--max-growth"]);
}
