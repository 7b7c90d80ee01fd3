//! `validate --fix`, and `validate PATH`.

#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{AREAS, Client, Repo, assert_holds, items, set_read_only, skill, text, title};

const RULE: &str = ".claude/rules/db.md";
const GROUPED: &str = ".claude/skills/group/deploy/SKILL.md";

fn faulty() -> Repo {
    let rule = "\u{FEFF}---\r\nglobs: \"db/**\"\r\n---\r\nForward only.\r\n";
    let root = "Read @docs/styel.md\n";
    Repo::committed(&[
        ("db/a.sql", ""),
        (RULE, rule),
        (GROUPED, &skill("deploy", "Deploys.")),
        ("CLAUDE.md", root),
        ("docs/style.md", "Tabs.\n"),
    ])
}

#[test]
fn a_safe_fix_changes_only_its_bytes_and_keeps_the_mode() {
    let repo = faulty();
    #[cfg(unix)]
    std::fs::set_permissions(repo.root.join(RULE), PermissionsExt::from_mode(0o750)).unwrap();
    let mut wanted = repo.snapshot();
    wanted.insert(RULE.into(), repo.read(RULE).replace("\r\n---", "\r\npaths: [\"db/**\"]\r\n---"));
    let output = repo.run("validate --fix");
    assert_eq!(repo.snapshot(), wanted);
    #[cfg(unix)]
    assert_eq!(repo.root.join(RULE).metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_holds(&output.stderr, &["fixed .claude/rules/db.md:2: EX201"]);
    assert!(output.stdout.contains("EX301") && !output.stdout.contains("EX201"), "{}", output.stdout);
}

#[test]
fn unsafe_fixes_guess_and_move_and_leave_no_empty_folder() {
    let repo = faulty();
    assert_eq!(repo.run("validate --fix --unsafe-fixes --strict").code, 0);
    assert_eq!(repo.read("CLAUDE.md"), "Read @docs/style.md\n");
    assert!(
        repo.root.join(".claude/skills/deploy/SKILL.md").exists() && !repo.root.join(".claude/skills/group").exists()
    );
    assert_holds(&repo.error("validate --unsafe-fixes"), &["--fix"]);
}

#[test]
fn the_patch_does_what_the_fix_does() {
    let (patched, fixed) = (faulty(), faulty());
    let before = patched.snapshot();
    std::fs::write(patched.outside().join("patch"), patched.text("validate --fix --unsafe-fixes --diff")).unwrap();
    assert_eq!(patched.snapshot(), before);
    patched.git("apply ../patch");
    fixed.text("validate --fix --unsafe-fixes");
    assert_eq!(patched.snapshot(), fixed.snapshot());
}

#[test]
fn one_file_that_cannot_be_written_leaves_all_alone() {
    let repo = faulty();
    set_read_only(&repo.root.join("CLAUDE.md"));
    let before = repo.snapshot();
    assert_holds(&repo.error("validate --fix --unsafe-fixes"), &["CLAUDE.md", "nothing was written"]);
    assert_eq!(repo.snapshot(), before);
}

#[test]
fn json_and_sarif_name_the_fixes() {
    let repo = faulty();
    let kinds: Vec<_> = repo.findings("").iter().map(|it| json!([it["code"], it["fix"]["applicability"]])).collect();
    assert_eq!(json!(kinds), json!([["EX201", "safe"], ["EX101", "unsafe"], ["EX301", "unsafe"]]));
    let log: serde_json::Value = serde_json::from_str(&repo.text("validate --format sarif")).unwrap();
    let results = items(&log["runs"][0]["results"]);
    let change = &results[0]["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["artifactLocation"]["uri"], RULE);
    assert_eq!(change["replacements"][0]["insertedContent"]["text"], "paths: [\"db/**\"]\r\n");
    assert_eq!(results[1].get("fixes"), None);
}

#[test]
fn a_fix_that_sends_text_twice_says_so() {
    let repo = Repo::new(&[
        ("CLAUDE.md", "Be brief.\n"),
        ("AGENTS.md", "Use tabs.\n"),
        (".github/copilot-instructions.md", "Hi.\n"),
    ]);
    assert_eq!(title(&Client::start(&repo).fixes("CLAUDE.md", "EX110")[0]), "Import AGENTS.md (then EX405 sent-twice)");
}

#[test]
fn a_fix_that_takes_text_from_another_client_says_so() {
    let config = format!("clients = ['claude', 'copilot']\n{AREAS}");
    let path = ".claude/skills/pay/SKILL.md";
    let repo = Repo::new(&[
        ("exposure.toml", &config),
        (path, &skill("pay", "Pays an invoice.")),
        ("services/billing/a.rs", ""),
    ]);
    let fixes = Client::start(&repo).fixes(path, "AR9W0");
    assert_holds(text(&fixes[1]["title"]), &["Move it to services/billing", "no longer reaches Copilot"]);
}

#[test]
fn a_skill_goes_to_the_area_that_the_map_gives_it() {
    let config = format!("{AREAS}\n[exposure.skill_areas]\nfind = 'search'\n");
    let (path, agent) = (".claude/skills/find/SKILL.md", ".claude/agents/pay.md");
    let repo = Repo::new(&[
        ("exposure.toml", &config),
        (path, &skill("find", "Finds an invoice.")),
        (agent, &skill("pay", "Pays an invoice.")),
    ]);
    repo.write("services/search/a.rs", "");
    let mut client = Client::start(&repo);
    let titles: Vec<_> = client.fixes(path, "AR9W0").iter().take(2).map(title).collect();
    assert_eq!(titles, ["Gate it with the paths of search", "Move it to services/search/.claude/skills/find"]);
    assert!(client.fixes(agent, "AR9W0").iter().all(|it| text(&it["title"]).starts_with("Accept")));
}

#[test]
fn paths_keep_their_findings_and_those_that_they_cause() {
    let repo = faulty();
    repo.write("CLAUDE.md", "@docs/a.md\n");
    repo.write("docs/a.md", "@gone.md\n");
    assert_eq!(repo.codes(".claude/rules"), [format!("{RULE} EX201")]);
    assert_eq!(repo.codes("CLAUDE.md"), ["docs/a.md EX301"]);
    assert_eq!(repo.codes("docs/style.md"), [""; 0]);
    assert_eq!(repo.codes(".").len(), 3);
    assert_holds(&repo.error("validate nothing.md"), &["nothing.md does not exist"]);
    let before = repo.snapshot();
    repo.text("validate --fix CLAUDE.md");
    assert_eq!(repo.snapshot(), before);
}

const GLOBS: &str = "---\nglobs: \"db/**\"\n---\n";

#[test]
fn a_gate_is_added_to_frontmatter_that_only_the_client_can_parse() {
    let repo = Repo::new(&[("db/a.sql", ""), (RULE, "---\nglobs: *.sql\n---\nForward only.\n")]);
    repo.run("validate --fix");
    assert_eq!(repo.read(RULE), "---\nglobs: \"*.sql\"\npaths: [\"*.sql\"]\n---\nForward only.\n");
}

#[test]
fn a_file_that_another_tool_wrote_has_no_safe_fix() {
    let rule = format!("{GLOBS}<!-- Generated by a script. Do not edit. -->\nForward only.\n");
    let repo = Repo::new(&[("db/a.sql", ""), (RULE, &rule)]);
    assert_holds(&repo.run("validate --fix").stdout, &["EX201"]);
    assert_eq!(repo.read(RULE), rule);
}

#[test]
fn a_fix_sees_the_whole_body_of_a_skill() {
    const SKILL: &str = ".claude/skills/a/SKILL.md";
    let head = "---\nname: a\ndescription: Does it.\ndisable-model-invocaton: true\n---\n# A\n\n";
    for (body, is_fixed) in [("Go.\n", true), ("<!-- Generated by make. DO NOT EDIT. -->\n", false)] {
        let repo = Repo::new(&[(SKILL, &format!("{head}{body}"))]);
        repo.run("validate --fix");
        assert_eq!(repo.read(SKILL).contains("invocation"), is_fixed);
    }
    let repo = Repo::new(&[
        ("docs/guide.md", ""),
        (SKILL, &format!("{}See [it][g].\n\n[g]: ../../../docs/Guide.md\n", skill("a", "A."))),
    ]);
    assert_holds(&repo.run("validate --diff --unsafe-fixes").stdout, &["+[g]: ../../../docs/guide.md"]);
}

#[test]
fn a_patch_applies_whatever_bytes_its_lines_hold() {
    for body in ["One\rtwo\n", "\x1B[1mBold\n", "No ending", "Ends in CR\r"] {
        let files = [("db/a.sql", ""), (RULE, &format!("{GLOBS}{body}"))];
        let (patched, fixed) = (Repo::committed(&files), Repo::committed(&files));
        patched.write("../patch", patched.run("validate --fix --diff").stdout);
        patched.git("apply ../patch");
        fixed.run("validate --fix");
        assert_eq!(patched.read(RULE), fixed.read(RULE));
    }
}

#[test]
fn a_configuration_outside_the_repository_is_not_written() {
    let repo = faulty();
    repo.write("../other/exposure.toml", "");
    let output = repo.run("accept --reason Later --root . --config ../other/exposure.toml");
    assert_holds(&output.stderr, &["outside the repository; nothing was written"]);
}
