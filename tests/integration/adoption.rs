//! From a bare repository to a green check: `init`, `accept`, `validate`.

#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{AI_RULEZ, AREAS, Output, Repo, assert_holds, items, set_read_only, skill};

fn drafted(repo: &Repo) -> serde_json::Value {
    repo.text("init");
    items(&repo.json("areas")["areas"]).iter().map(|it| json!([it["name"], it["owner"], it["paths"]])).collect()
}

fn candidates(repo: &Repo) -> Vec<String> {
    repo.read("exposure.toml").lines().filter_map(|line| line.strip_prefix("# Candidates: ")).map(Into::into).collect()
}

#[test]
fn three_commands_end_green() {
    let repo = Repo::new(&[
        ("services/billing/a.rs", ""),
        ("services/parcels/a.rs", ""),
        ("CLAUDE.md", "Billing first. @gone.md\n"),
    ]);
    repo.text("init");
    assert_eq!(repo.codes(""), ["CLAUDE.md EX301"]);
    repo.write("exposure.toml", repo.read("exposure.toml").replace("terms = []\n# Candidates:", "terms ="));
    assert_eq!(repo.run("validate").code, 2);
    assert_holds(&repo.text("accept --reason known"), &["Added 2 acceptances to exposure.toml."]);
    assert_eq!(repo.run("validate --strict").code, 0);
    assert_eq!(repo.text("accept --reason again"), "No finding to accept.\n");
}

#[test]
fn init_prefers_codeowners() {
    let owners = "# Teams\r\n* @acme/all\r\n/pay/ @acme/billing-team\r\n/libs/tax/** @acme/billing-team\r\n*.md @acme/docs\r\n/gone/ @acme/x\r\n";
    let repo = Repo::new(&[
        (".github/CODEOWNERS", owners),
        ("pay/package.json", r#"{"name": "@acme/pay"}"#),
        ("libs/tax/a.rs", ""),
    ]);
    assert_eq!(drafted(&repo), json!([["billing", "@acme/billing-team", ["pay", "libs/tax"]]]));
    assert_eq!(candidates(&repo), [r#"["@acme/pay"]"#]);
}

#[test]
fn init_falls_back_to_workspace_members() {
    let repo = Repo::new(&[
        ("pnpm-workspace.yaml", "packages:\n  - 'parts/*'\n  - '!parts/old'\n"),
        ("parts/checkout/package.json", "{}"),
        ("parts/utils/package.json", r#"{"name": "@acme/utils"}"#),
        ("parts/old/package.json", "{}"),
    ]);
    assert_eq!(drafted(&repo), json!([["checkout", "", ["parts/checkout"]], ["utils", "", ["parts/utils"]]]));
    assert_eq!(candidates(&repo), [r#"["checkout"]"#]);
}

#[test]
fn init_gives_the_main_program_an_area_beside_its_members_and_tests_none() {
    let repo = Repo::new(&[("src/addons/mailer/pyproject.toml", ""), ("src/core/a.py", ""), ("load_tests/a.py", "")]);
    assert_eq!(drafted(&repo), json!([["mailer", "", ["src/addons/mailer"]], ["core", "", ["src/core"]]]));
}

#[test]
fn init_never_overwrites() {
    let repo = Repo::new(&[("exposure.toml", "# Mine\n"), ("services/billing/a.rs", "")]);
    assert_holds(&repo.error("init"), &["exposure.toml exists"]);
    assert_holds(&repo.text("init --print"), &["name = \"billing\""]);
    assert_eq!(repo.read("exposure.toml"), "# Mine\n");
}

#[test]
fn accept_takes_rules_and_paths_and_keeps_each_code_in_its_file() {
    let theirs = format!("\u{FEFF}# é\n{AI_RULEZ}{AREAS}").replace('\n', "\r\n");
    let files = [
        (".ai-rulez/config.toml", &*theirs),
        ("CLAUDE.md", "An invoice. @a.md\n"),
        (".claude/rules/r.md", "A ledger.\n"),
    ];
    let repo = Repo::new(&files);
    #[cfg(unix)]
    std::fs::set_permissions(repo.place(files[0].0), PermissionsExt::from_mode(0o640)).unwrap();

    repo.text("accept --reason one --rule exposure-area-term --path .claude/rules");
    assert_eq!(repo.codes(""), ["CLAUDE.md AR9W0", "CLAUDE.md EX301"]);
    repo.text("accept --reason two");
    let added = repo.read(".ai-rulez/config.toml").strip_prefix(&theirs).unwrap().to_owned();
    assert!(added.matches("AR9W0").count() == 2 && !added.replace("\r\n", "").contains('\n'), "{added:?}");
    assert_holds(&repo.read("exposure.toml"), &["rule = \"EX301\""]);
    #[cfg(unix)]
    assert_eq!(repo.place(files[0].0).metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn accept_writes_all_or_nothing() {
    let theirs = format!("{AI_RULEZ}{AREAS}");
    let repo =
        Repo::new(&[(".ai-rulez/config.toml", &theirs), ("exposure.toml", ""), ("CLAUDE.md", "An invoice. @a.md\n")]);
    let files = repo.files();
    set_read_only(&repo.place("exposure.toml"));
    assert_holds(&repo.error("accept --reason known"), &["cannot write", "exposure.toml"]);
    assert_eq!(Output::of(repo.command("accept --reason").arg(" ")).code, 1);
    assert_eq!((repo.read(".ai-rulez/config.toml"), repo.files()), (theirs, files));
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn an_acceptance_does_not_hide_later_faults() {
    let repo = Repo::new(&[("CLAUDE.md", "[it](a/b.md)\n")]);
    repo.link(".claude/skills/a", "gone");
    repo.text("accept --reason known");
    repo.link(".claude/skills/b", "gone");
    repo.write("web/CLAUDE.md", "[it](a/b.md)\n");
    assert_eq!(repo.codes(""), [".claude/skills/a EX103", "exposure.toml AR9I0", "web/CLAUDE.md EX303"]);
    repo.text("accept --reason all");
    assert_eq!(repo.codes(""), ["exposure.toml AR9I0"]);
}

#[test]
fn an_accepted_full_listing_stays_accepted_when_another_skill_is_the_first_to_lose() {
    let repo = Repo::new(&[]);
    let add = |index| repo.write(&format!(".claude/skills/s{index}/SKILL.md"), skill("s", &"x".repeat(1000)));
    (11..40).for_each(add);
    assert_holds(&repo.text("accept --reason known"), &["Accepted 1 finding."]);
    add(10);
    assert_eq!(repo.codes(""), [""; 0]);
}

#[test]
fn an_acceptance_holds_for_a_session_in_a_subfolder() {
    let repo = Repo::new(&[("exposure.toml", AREAS), ("CLAUDE.md", "An invoice."), ("web/a.ts", "")]);
    assert_eq!(repo.codes("--root web"), ["../CLAUDE.md AR9W0"]);
    repo.text("accept --reason known");
    assert_eq!(repo.codes("--root web"), [""; 0]);
}

#[test]
fn accept_says_when_it_writes_the_local_layer() {
    let local = "[[lint.accept]]\nrule = \"AR802\"\npath = \"a\"\nline = 1\nreason = \"Mine.\"\n";
    let shared = format!("{AI_RULEZ}{AREAS}");
    let repo = Repo::new(&[
        (".ai-rulez/config.toml", &shared),
        (".ai-rulez/config.local.toml", local),
        ("CLAUDE.md", "An invoice."),
    ]);
    assert_holds(&repo.text("accept --reason known"), &["CI will not see it"]);
    repo.text("accept --reason known --no-local");
    assert_eq!(["validate", "validate --no-local"].map(|it| repo.run(it).code), [0, 0]);
}
