//! `validate --changed` and `diff`, on real Git repositories.

use serde_json::json;

use crate::support::{AI_RULEZ, AREAS, Repo, assert_holds, skill};

const CONFIG: &str = ".ai-rulez/config.toml";
const AREAS_FILE: &str = "[[area]]\nname = \"billing\"\nterms = [\"invoice\"]\n\n[[accept]]\nterm = \"invoice\"\npath = \"gone.md\"\nreason = \"Old.\"\n\n[skill_areas]\none = \"billing\"\n";

/// One finding of each kind that has a rule of its own for changed-only runs.
fn faulty() -> Repo {
    let exposure = "[exposure]\nareas_file = \"areas.toml\"\nstart_budget = 1\ncollision_min_score = 0.3\n[lint.load_budgets]\nclaude-skill-listing-total = 9\n";
    Repo::committed(&[
        (CONFIG, &format!("{AI_RULEZ}{exposure}")),
        ("areas.toml", AREAS_FILE),
        ("CLAUDE.md", "@docs/a.md\n"),
        ("docs/a.md", "@b.md\n"),
        ("docs/b.md", "An invoice.\n"),
        (".claude/skills/one/SKILL.md", &skill("one", "Finds lost parcels quickly.")),
        (".claude/skills/two/SKILL.md", &skill("two", "Finds lost parcels quickly.")),
        ("web/CLAUDE.md", "Tabs.\n"),
    ])
}

#[test]
fn a_changed_only_run_keeps_what_the_change_has_to_do_with() {
    let all = "AR964 AR9I0 AR9W0 AR9W2 AR9W3";
    let rows = [
        ("README.md", "\n", ""),
        ("web/CLAUDE.md", "\n", ""),
        ("docs/b.md", "\n", "AR964 AR9W0 AR9W3"),
        ("docs/a.md", "\n", "AR964 AR9W0 AR9W3"),
        ("CLAUDE.md", "\n", "AR964 AR9W0 AR9W3"),
        (".claude/skills/one/SKILL.md", "\n", "AR964 AR9W2 AR9W3"),
        (".claude/skills/two/SKILL.md", "\n", "AR964 AR9W2 AR9W3"),
        (CONFIG, "\n", all),
        ("areas.toml", "\n", all),
        (".claude/settings.json", "{}", all),
        (".claude/settings.local.json", "{}", all),
        (".claude-plugin/marketplace.json", r#"{"name": "a", "owner": {"name": "A"}, "plugins": []}"#, all),
    ];
    for (path, added, kept) in rows {
        let repo = faulty();
        repo.append(path, added);
        let report = repo.json("validate --changed");
        let codes: Vec<&str> = report["summary"]["by_code"].as_object().unwrap().keys().map(String::as_str).collect();
        assert_eq!(codes.join(" "), kept, "after a change to {path}");
    }
}

#[test]
fn a_changed_only_run_keeps_what_the_last_commit_lacks() {
    let policy = ".agents/skills/a/agents/openai.yaml";
    let repo = Repo::committed(&[
        (".agents/skills/a/SKILL.md", &skill("a", "Does.\ndisable-model-invocation: true")),
        (policy, "policy:\n  allow_implicit_invocation: false\n"),
        ("CLAUDE.md", "See [one](docs/one.md) and [two](docs/two.md).\n"),
        ("docs/one.md", ""),
        (".gitignore", "CLAUDE.local.md\n"),
        ("CLAUDE.local.md", "@gone.md\n"),
    ]);
    assert_eq!(repo.codes("--changed"), [""; 0]);
    repo.remove(policy);
    assert_eq!(repo.codes("--changed"), [".agents/skills/a/SKILL.md EX201"]);
    repo.commit();
    repo.remove("docs");
    let findings = repo.findings("--changed");
    let messages: Vec<_> = findings.iter().map(|it| &it["message"]).collect();
    assert_eq!(messages, ["the link to \"docs/one.md\" is dead: a model that follows it finds no file"]);
}

#[test]
fn since_counts_from_where_the_branch_left() {
    let repo =
        Repo::committed(&[("exposure.toml", AREAS), ("CLAUDE.md", "An invoice.\n"), (".claude/rules/a.md", "Tabs.\n")]);
    repo.git("branch work");
    repo.append("CLAUDE.md", "More.\n");
    repo.commit();
    repo.git("checkout -q work");
    repo.write(".claude/rules/a.md", "A ledger.\n");
    repo.commit();
    assert_eq!((repo.run("validate --changed").code, repo.run("validate").code), (0, 2));
    assert_eq!(repo.codes("--since main"), [".claude/rules/a.md AR9W0"]);
    assert_eq!(repo.codes("--changed=main"), [".claude/rules/a.md AR9W0"]);
}

#[test]
fn a_deleted_target_makes_its_import_news() {
    let repo = Repo::committed(&[("CLAUDE.md", "@a.md\n"), ("a.md", "A\n")]);
    repo.remove("a.md");
    assert_eq!(repo.codes("--changed"), ["CLAUDE.md EX301"]);
}

#[test]
fn git_trouble_is_one_line() {
    let repo = Repo::committed(&[]);
    assert_eq!(repo.error("validate --since nope"), "error: unknown Git revision \"nope\"\n");
    assert_eq!(repo.error("diff -- --output=x"), "error: unknown Git revision \"--output=x\"\n");

    assert_eq!(Repo::new(&[]).error("validate --changed").lines().count(), 1);
}

#[test]
fn an_ignored_artifact_counts_for_ai_rulez_only_if_git_tracks_it() {
    let repo = Repo::committed(&[(".gitignore", "CLAUDE.md\n"), ("a/CLAUDE.md", "A\n"), ("b/CLAUDE.md", "B\n")]);
    repo.git("add -f a/CLAUDE.md");
    let listed = repo.text("inventory --model ai-rulez");
    assert!(listed.contains("a/CLAUDE.md") && !listed.contains("b/CLAUDE.md"), "{listed}");
}

#[test]
fn diff_puts_phase_changes_first_and_names_owners() {
    let (path, body) = (".claude/rules/billing.md", "Round each invoice to whole cents now.\n");
    let gated = format!("---\npaths: [\"services/billing/**\"]\n---\n{body}");
    let repo = Repo::committed(&[
        ("exposure.toml", AREAS),
        (path, &gated),
        ("services/billing/a.rs", ""),
        ("CLAUDE.md", "Tabs."),
    ]);
    repo.write(path, body);
    repo.write("CLAUDE.md", "Tabs, always.");

    let markdown = repo.text("diff HEAD --format markdown --tokenizer bytes");
    let parts = [
        "### Session start: +12 tokens",
        "- +10 tokens: `.claude/rules/billing.md` went from on demand to start, team-billing",
        "- +2 tokens: `CLAUDE.md` grew",
        "- +10 tokens: billing, team-billing",
        "error AR9W0",
    ];
    assert_holds(&markdown, &parts);
    assert!(parts.map(|part| markdown.find(part)).is_sorted(), "{markdown}");
    assert_eq!(
        ["11", "12"].map(|most| repo.run(&format!("diff HEAD --tokenizer bytes --max-growth {most}")).code),
        [2, 0]
    );
}

#[test]
fn diff_bills_the_root_file_and_its_imports_to_no_team_for_a_term() {
    let rows = [
        ("CLAUDE.md", "unclassified"),
        ("docs/guide.md", "unclassified"),
        ("services/billing/notes.md", "billing"),
        (".claude/rules/pay.md", "billing"),
    ];
    let repo = Repo::new(&[("exposure.toml", AREAS)]);
    rows.iter().for_each(|(path, _)| repo.write(path, "An invoice.\n"));
    repo.append("CLAUDE.md", "@docs/guide.md @services/billing/notes.md\n");
    repo.git("init -q");
    for (path, area) in rows {
        repo.commit();
        repo.append(path, "Keep each change small.\n");
        let areas = repo.json("diff HEAD")["areas"].take();
        assert_eq!(json!([areas[0]["area"], areas[1]]), json!([area, null]), "{path}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn diff_reads_links_and_imports_from_the_revision() {
    let repo =
        Repo::new(&[("AGENTS.md", "@docs/a.md"), ("docs/a.md", &"x".repeat(390)), (".gitignore", "CLAUDE.local.md\n")]);
    repo.link("CLAUDE.md", "AGENTS.md");
    repo.git("init -q");
    repo.commit();
    repo.write("CLAUDE.local.md", "Mine alone.");
    assert_eq!(repo.json("diff HEAD")["growth"], 0);
    repo.remove("docs");
    let diff = repo.json("diff HEAD --tokenizer bytes");
    assert_eq!(
        json!([diff["growth"], diff["token_changes"][0]["path"], diff["new_findings"][0]["code"]]),
        json!([-100, "docs/a.md", "EX301"])
    );
}

#[test]
fn a_change_to_agents_md_makes_what_it_causes_elsewhere_news() {
    let repo = Repo::committed(&[
        ("AGENTS.md", "See .codex/rules."),
        ("p/AGENTS.md", "Use tabs."),
        (".codex/rules/a.md", "A"),
    ]);
    repo.write("AGENTS.md", "x".repeat(32_766));
    assert_eq!(repo.codes("--changed"), [".codex/rules/a.md EX305", "p/AGENTS.md EX403"]);
}

#[test]
fn before_the_first_commit_everything_is_a_change() {
    let repo = Repo::new(&[("CLAUDE.md", "@a.md")]);
    repo.git("init -q");
    assert_eq!(repo.codes("--changed"), ["CLAUDE.md EX301"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_clean_tree_has_no_diff_whatever_git_leaves_out() {
    let pay = skill("pay", "Pays.");
    let repo = Repo::new(&[
        ("AGENTS.md", "Use tabs."),
        (".gitignore", "made/\n"),
        ("made/SKILL.md", &pay),
        (".claude/skills/sub/SKILL.md", &pay),
    ]);
    repo.link(".claude/skills/made", "../../made");
    repo.git("init -q");
    ["init -q", "add -A", "commit -q -m own"].iter().for_each(|it| repo.git(&format!("-C .claude/skills/sub {it}")));
    repo.commit();
    repo.write(".git/info/exclude", "CLAUDE.local.md\n");
    repo.write("CLAUDE.local.md", "Mine alone.");
    let diff = repo.json("diff HEAD");
    assert_eq!(json!([diff["token_changes"], diff["new_findings"], diff["ignored_files"]]), json!([[], [], 3]));
}

#[test]
fn line_ends_that_git_converts_and_a_new_way_in_are_no_change() {
    let repo = Repo::committed(&[(".gitattributes", "* text eol=crlf\n"), ("AGENTS.md", &"Tabs.\n".repeat(99))]);
    repo.remove("AGENTS.md");
    repo.git("checkout -q AGENTS.md");
    repo.write("CLAUDE.md", "@AGENTS.md");
    let diff = repo.json("diff HEAD --tokenizer bytes");
    assert!(repo.read("AGENTS.md").contains('\r'));
    assert_eq!(
        json!([diff["growth"], diff["token_changes"][0]["path"], diff["token_changes"][1]]),
        json!([3, "CLAUDE.md", null])
    );
}
