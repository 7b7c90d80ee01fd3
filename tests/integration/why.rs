//! `why`, on the faults that people report.

use serde_json::json;

use crate::cases::Case;
use crate::support::{AREAS, Repo, assert_holds, items, skill};

#[test]
fn it_names_the_cause_of_each_reported_fault() {
    let rows: [(&str, &str, &[&str]); 17] = [
        (
            "frontmatter-agent-unindented-lines",
            ".claude/agents/schema-checker.md",
            &["Claude Code: never", "does not parse", "checker.md:6)"],
        ),
        (
            "frontmatter-hash-cuts-description",
            ".claude/skills/announce",
            &["Claude Code: at start", "nothing after \"Posts to the\""],
        ),
        ("codex-description-over-1024", ".agents/skills/audit-logs", &["Codex: at start", "1,099 characters"]),
        (
            "skill-in-group-folder",
            ".claude/skills/payments/refund-order",
            &["Claude Code: never", "only one folder deep"],
        ),
        ("skill-flat-file", ".claude/skills/warm-cache.md", &["Claude Code: never", "a folder of its own"]),
        ("skill-lowercase-file-name", ".agents/skills/trim-images/skill.md", &["Codex: never", "in capitals"]),
        (
            "codex-skill-file-is-symlink",
            ".agents/skills/tag-build --model observed",
            &["Codex: never", "only a linked folder", "EX102"],
        ),
        ("symlink-checked-out-as-text", "CLAUDE.md", &["Claude Code: at start", "that path is all that is sent"]),
        (
            "rule-scope-key-of-another-tool",
            ".claude/rules/styles.md",
            &["Claude Code: at start", "Claude Code ignores globs"],
        ),
        ("rule-paths-match-nothing", ".claude/rules/mailer.md", &["its gate matches no file, so it never loads"]),
        (
            "rule-gated-absent-at-start",
            ".claude/rules/handlers.md",
            &["Claude Code: on demand", "2 files: edge/cache.go, gateway/route.go"],
        ),
        (
            "import-relative-to-wrong-folder",
            "guides/testing.md",
            &["Claude Code: only by reference", "the import there does not load it"],
        ),
        (
            "import-followed-by-punctuation",
            "guides/commits.md",
            &["Claude Code: at start", "CLAUDE.md imports it", "~11 tokens"],
        ),
        (
            "codex-import-is-plain-text",
            "guides/secrets.md",
            &["CLAUDE.md imports it through AGENTS.md", "Codex follows no imports"],
        ),
        ("listing-over-budget", ".claude/skills/rollup-triage", &["its description is dropped"]),
        ("codex-chain-cuts-nested-file", "services/mailer/AGENTS.md", &["only 32 of its 65 bytes are sent"]),
        (
            "codex-ignores-manual-only-key",
            ".agents/skills/wipe-staging",
            &["Codex: at start", "only agents/openai.yaml hides it"],
        ),
    ];
    for (case, arguments, says) in rows.into_iter().filter(|row| Case::fits_this_system(&format!("checks/{}", row.0))) {
        assert_holds(
            &Case::named(&format!("checks/{case}")).repo().text(&format!("why {arguments} --tokenizer bytes")),
            says,
        );
    }
}

#[test]
fn it_names_the_owner_of_a_word_that_leaks() {
    let repo = Repo::new(&[("exposure.toml", AREAS), ("CLAUDE.md", "# Acme\n\n## Money\nRound each invoice.\n")]);
    assert_holds(&repo.text("why CLAUDE.md"), &["Claude Code: at start", "line 4: error AR9W0", "area \"billing\""]);
}

#[test]
fn an_import_is_lost_from_a_subfolder() {
    let repo = Repo::new(&[("CLAUDE.md", "@AGENTS.md\n"), ("AGENTS.md", "Use tabs.\n"), ("web/a.ts", "")]);
    assert_holds(&repo.text("why AGENTS.md"), &["Claude Code: at start\n  why: CLAUDE.md imports it (CLAUDE.md:1)"]);
    assert_holds(
        &repo.text("why AGENTS.md --root web"),
        &["Claude Code: never", "outside the start folder", "Codex: at start"],
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_codex_rule_loads_only_by_reference() {
    let repo = Repo::new(&[
        ("AGENTS.md", "Read .codex/rules/a.md.\n"),
        (".claude/rules/a.md", "---\nglobs: \"*.rs\"\n---\nTabs.\n"),
    ]);
    repo.link(".codex/rules/a.md", "../../.claude/rules/a.md");
    repo.link(".codex/rules/b.md", "gone.md");
    let says =
        ["link: live, to .claude/rules/a.md", "Codex: only by reference", "(AGENTS.md:1)", "Codex ignores globs"];
    assert_holds(&repo.text("why .codex/rules/a.md"), &says);
    assert_holds(&repo.text("why .codex/rules/b.md"), &["Codex: never", "gone.md"]);
}

#[test]
fn a_source_file_brings_in_what_it_opens() {
    let repo = Repo::new(&[
        ("exposure.toml", AREAS),
        (".claude/rules/rust.md", "---\npaths: [\"**/*.rs\"]\n---\nTabs.\n"),
        (".claude/rules/web.md", "---\npaths: [\"**/*.ts\"]\n---\nSpaces.\n"),
        ("services/billing/CLAUDE.md", "Cents.\n"),
        ("services/billing/a.rs", ""),
        ("web/a.ts", ""),
    ]);
    let why = repo.json("why services/billing/a.rs");
    let brought: Vec<_> = items(&why["clients"][0]["brings_in"]).iter().map(|it| &it["path"]).collect();
    assert_eq!(json!(brought), json!([".claude/rules/rust.md", "services/billing/CLAUDE.md"]));
    assert_eq!(json!([why["area"]["owner"], why["area"]["source"]]), json!(["team-billing", "path"]));
}

#[test]
fn it_says_where_the_models_differ() {
    let repo = Repo::new(&[(".codex/skills/pay/SKILL.md", &skill("pay", "Pays."))]);
    assert_holds(&repo.text("why .codex/skills/pay"), &["Codex: at start", "under the ai-rulez model: never"]);
    assert_holds(
        &repo.text("why .codex/skills/pay --model ai-rulez"),
        &["Codex: never", "(the observed model): at start"],
    );
}

#[test]
fn it_answers_for_any_path() {
    let repo = Repo::new(&[("src/a.rs", "")]);
    assert_holds(&repo.text("why gone.md"), &["there is no such file"]);
    assert_holds(&repo.text("why src"), &["it is a folder"]);
    assert_holds(&repo.error("why ../elsewhere.md"), &["outside the repository"]);
}

#[test]
fn a_plugins_skill_waits_for_the_settings() {
    let marketplace = r#"{"name": "own", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./kit"}]}"#;
    let repo =
        Repo::new(&[(".claude-plugin/marketplace.json", marketplace), ("kit/skills/a/SKILL.md", &skill("a", "Does."))]);
    assert_holds(&repo.text("why kit/skills/a"), &["enabledPlugins has no kit@own"]);
    repo.write(".claude/settings.json", r#"{"enabledPlugins": {"kit@own": true}}"#);
    assert_holds(&repo.text("why kit/skills/a"), &["not in extraKnownMarketplaces", "(.claude/settings.json:1)"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_doubled_folder_behind_a_link_is_still_known_by_its_real_path() {
    let repo = Repo::new(&[("shared/pay/pay/SKILL.md", &skill("pay", "Pays."))]);
    repo.link(".claude/skills", "../shared");
    assert_holds(&repo.text("why .claude/skills/pay/pay"), &["link: live, to shared/pay/pay/SKILL.md", "EX101"]);
}
