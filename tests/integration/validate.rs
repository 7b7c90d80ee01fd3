//! What `validate` prints, and when it fails.

use serde_json::json;

use crate::cases::Case;
use crate::support::{AI_RULEZ, AREAS, Repo, assert_holds, items, on_terminal, skill};

const CONFIG: &str = ".ai-rulez/config.toml";

/// Two warnings, of the analyzer `exposure`.
fn warned(lint: &str) -> Repo {
    Repo::new(&[("CLAUDE.md", "@a.md\n@b.md\n"), ("exposure.toml", &format!("[lint]\n{lint}\n"))])
}

#[test]
fn a_pipe_gets_plain_lines() {
    let repo = Case::named("ai-rulez/acme-before-the-fix").repo();
    repo.make_claimed_folders("");
    repo.write("tools/lint.sh", "");
    let output = repo.run("validate");
    let wanted = r#".claude/skills/account-lookup/SKILL.md:1: warning AR9W1 exposure-area-term-ambiguous: skill "account-lookup" at session start names term "account" of area "billing/search"
.claude/skills/invoice-retry/SKILL.md:1: error AR9W0 exposure-area-term: skill "invoice-retry" at session start names term "invoice" of area "billing"
.claude/skills/invoice-retry/SKILL.md:1: error AR9W0 exposure-area-term: skill "invoice-retry" at session start names term "ledger" of area "billing"

validation: 2 error(s), 1 warning(s), 0 info across 1 root(s)
  AR9W0 exposure-area-term           2
  AR9W1 exposure-area-term-ambiguous 1
"#;
    assert_eq!((output.code, &*output.stdout), (2, wanted));
    assert_eq!(Repo::new(&[]).text("validate"), "validation: no findings in 1 root(s)\n");
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal")]
fn a_terminal_gets_excerpts_bars_and_colour_but_no_escape_code_of_the_repository() {
    let repo = Repo::new(&[
        ("exposure.toml", AREAS),
        ("CLAUDE.md", "An invoice \u{1b}[2J\n"),
        (".claude/rules/\u{1b}[2J.md", "Ledger"),
    ]);
    let coloured = ["validate", "", "show", "inventory"].map(|it| on_terminal(&mut repo.command(it))).concat();
    assert!(coloured.contains("\u{1b}[1m") && !coloured.contains("\u{1b}[2J"), "{coloured:?}");
    let plain = ["validate", ""].map(|it| on_terminal(repo.command(it).env("NO_COLOR", "1"))).concat();
    assert_holds(&plain, &["1 | An invoice", "  |    ^^^^^^^\r\n", "█"]);
    assert!(!plain.contains('\u{1b}'), "{plain:?}");
}

#[test]
fn the_threshold_comes_from_the_flags_then_the_configuration() {
    let rows = [
        ("", "", 0),
        ("", "--strict", 2),
        ("", "--fail-on info", 2),
        ("fail_on = \"warning\"", "", 2),
        ("fail_on = \"warning\"", "--fail-on none", 0),
        ("profile = \"strict\"", "", 2),
        ("profile = \"strict\"\nanalyzers = [\"references\"]", "", 0),
        ("profile = \"strict\"", "--analyzer references", 0),
        ("analyzers = [\"exposur\"]", "", 1),
        ("", "--analyzer exposur", 1),
        ("ignore = [\"AR9WO\"]", "", 1),
        ("ratchet = { EX301 = 2 }", "--strict", 0),
        ("ratchet = { import-unresolved = 1 }", "", 2),
    ];
    for (lint, flags, code) in rows {
        assert_eq!(warned(lint).run(&format!("validate {flags}")).code, code, "{lint} {flags}");
    }
}

#[test]
fn a_baseline_accepts_until_it_expires_and_leakage_ignores_it() {
    let repo = Repo::new(&[(CONFIG, &format!("{AI_RULEZ}{AREAS}")), ("CLAUDE.md", "Moved down.\n\nAn   invoice.\n")]);
    // The first 24 digits of the SHA-256 of "ar1\0AR9W0\0CLAUDE.md\0An invoice.\00".
    let baseline = |expires| json!({ "version": 1, "entries": [{ "fingerprint": "ar1:1ceff238187981d39467aa0f", "expires": expires }] });
    repo.write(".ai-rulez/lint-baseline.json", baseline("2999-01-01").to_string());
    assert_eq!((repo.run("validate").code, repo.run("leakage").code), (0, 2));
    assert_eq!(repo.json("validate")["baseline"]["accepted"], 1);
    repo.write(".ai-rulez/lint-baseline.json", baseline("2001-01-01").to_string());
    assert_eq!(repo.run("validate").code, 2);
}

#[test]
fn recursive_checks_a_nested_root_with_its_own_map() {
    let nested = format!("{AI_RULEZ}{AREAS}");
    let repo =
        Repo::new(&[(CONFIG, AI_RULEZ), ("shop/.ai-rulez/config.toml", &nested), ("shop/CLAUDE.md", "An invoice.\n")]);
    repo.make_claimed_folders("shop");
    assert_eq!(repo.codes(""), [""; 0]);
    assert_eq!(repo.codes("--recursive"), ["shop/CLAUDE.md AR9W0"]);
    assert_eq!(repo.json("validate --recursive")["roots"], json!([".", "shop"]));
}

#[test]
fn lists_of_both_configurations_add_up_and_foreign_rules_are_never_stale() {
    let accept = |rule, part| {
        format!("[[lint.accept]]\nrule = \"{rule}\"\npath = \"CLAUDE.md\"\nmatch = \"{part}\"\nreason = \"Known.\"\n")
    };
    let theirs = format!("{AI_RULEZ}{AREAS}{}{}", accept("AR9W0", "invoice"), accept("AR802", "short"));
    let repo =
        Repo::new(&[(CONFIG, &theirs), ("exposure.toml", &accept("EX301", "a.md")), ("CLAUDE.md", "Invoice @a.md")]);
    assert_eq!(
        repo.json("validate")["summary"],
        json!({ "total": 0, "errors": 0, "warnings": 0, "infos": 0, "by_code": {}, "accepted": 2 })
    );
}

#[test]
fn sarif_has_ranges_and_rules() {
    let accept = "[[lint.accept]]\nrule = \"AR9W0\"\npath = \"*.md\"\nmatch = \"ledger\"\nreason = \"Known.\"\n";
    let repo =
        Repo::new(&[("exposure.toml", &format!("{AREAS}{accept}")), (".claude/rules/a b.md", "😀 invoice\nledger\n")]);
    let log: serde_json::Value = serde_json::from_str(&repo.text("validate --format sarif")).unwrap();
    let run = &log["runs"][0];
    let [open] = items(&run["results"]) else { panic!("{run}") };
    let location = json!({
        "artifactLocation": { "uri": ".claude/rules/a%20b.md", "uriBaseId": "%SRCROOT%" },
        "region": { "startLine": 1, "startColumn": 4, "endLine": 1, "endColumn": 11 },
    });
    assert_eq!((&log["version"], &open["locations"][0]["physicalLocation"]), (&"2.1.0".into(), &location));
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], open["ruleId"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a name that Windows forbids")]
fn an_annotation_is_one_line_whatever_the_file_is_called() {
    let repo =
        Repo::new(&[("exposure.toml", AREAS), (".claude/skills/a,b\n::c%/SKILL.md", &skill("a", "An invoice."))]);
    let output = repo.text("validate --format github");
    let commands: Vec<&str> = output.lines().filter(|line| line.starts_with("::")).collect();
    assert_eq!(commands.len(), 1, "{output}");
    assert_holds(commands[0], &["::error file=.claude/skills/a%2Cb%0A%3A%3Ac%25/SKILL.md,line=3,"]);
}
