//! What a CI job gets: formats that put each finding where it is, and no pass on a name that means nothing.

use serde_json::json;

use crate::support::{AI_RULEZ, AREAS, Repo, assert_holds, items, text};

/// An error behind a link, a warning, and an accepted warning.
fn faulty() -> Repo {
    let repo = Repo::new(&[
        ("exposure.toml", AREAS),
        ("AGENTS.md", "Be brief.\nAn invoice.\n"),
        ("a&b/CLAUDE.md", "[a](<gone <1>.md>) [b](lost\".md)\n"),
        ("c/CLAUDE.md", "@./gone.md\n"),
    ]);
    repo.link("CLAUDE.md", "AGENTS.md");
    repo.text("accept --rule EX301 --reason Known.");
    repo
}

#[test]
fn sarif_and_annotations_have_the_open_findings_in_their_real_files() {
    let repo = faulty();
    let log: serde_json::Value = serde_json::from_str(&repo.text("validate --format sarif")).unwrap();
    let files: Vec<_> = items(&log["runs"][0]["results"])
        .iter()
        .map(|it| text(&it["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]))
        .collect();
    assert_eq!(files, ["AGENTS.md", "a%26b/CLAUDE.md"]);
    assert_holds(
        &repo.text("validate --format github"),
        &["::error file=AGENTS.md,line=2,title=AR9W0 exposure-area-term::AGENTS.md:2: AR9W0 "],
    );
}

#[test]
fn junit_fails_what_fails_the_run() {
    let repo = faulty();
    let skipped = r#"<testcase classname="a&amp;b/CLAUDE.md" name="a&amp;b/CLAUDE.md:1 EX303 link-dead"><skipped message="the link to &quot;lost\&quot;.md"#;
    assert_holds(&repo.text("validate --format junit"), &[r#"tests="2" failures="1" errors="0" skipped="1""#, skipped]);
    assert_holds(&repo.text("validate --format junit --strict"), &[r#"failures="2""#]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn output_takes_any_format_keeps_the_exit_code_and_follows_no_link() {
    let repo = faulty();
    repo.write("../mine", "Mine.");
    repo.link("report", "../mine");
    let run = repo.run("validate --format markdown --output report");
    assert_eq!((run.code, &*run.stdout, &*repo.read("../mine")), (2, "", "Mine."));
    assert_holds(&repo.read("report"), &["- `CLAUDE.md:2`: error AR9W0: "]);
    repo.text("inventory --format json --output report");
    assert_eq!(repo.read("report"), repo.text("inventory --format json"));
}

#[test]
fn json_holds_nothing_that_a_terminal_acts_on() {
    let repo = Repo::new(&[("CLAUDE.md", "a\u{9B}31m\u{202E}é")]);
    assert_holds(&repo.text("inventory --with-text --format json"), &[r"a\u009b31m\u202eé"]);
}

#[test]
fn a_name_that_means_nothing_is_not_silent() {
    let repo = faulty();
    assert_holds(&repo.error("validate --analyzer leaks"), &["unknown analyzer leaks; the analyzers are exposure, "]);
    assert_eq!(["security", "EXPOSURE"].map(|name| repo.run(&format!("validate --analyzer {name}")).code), [0, 2]);
    let repo = Repo::new(&[("exposure.toml", "[lint]\nanalyzers = ['leaks']\n")]);
    assert_holds(&repo.error("validate"), &["exposure.toml:2: unknown analyzer leaks"]);

    repo.write("exposure.toml", "[lint]\nignore = ['dead-link']\n");
    assert_eq!(
        repo.findings("")[0]["message"],
        r#"there is no rule "dead-link", so this does nothing; did you mean "link-dead"?"#
    );
    repo.write(".ai-rulez/config.toml", AI_RULEZ);
    assert_eq!(repo.codes(""), [""; 0]);
}

#[test]
fn scopes_and_nested_roots_are_as_ai_rulez_has_them() {
    let config = format!("recursive_exclude = ['tests/*/broken']\n{AI_RULEZ}[exposure]\nstart_budget = 1\n{AREAS}");
    let repo = Repo::new(&[
        (".ai-rulez/config.toml", &config),
        ("CLAUDE.md", "An invoice.\n"),
        (".claude/rules/a.md", "---\na: '\n---\n"),
        ("tests/a/broken/x/exposure.toml", "="),
        ("web/exposure.toml", ""),
    ]);
    let report = repo.json("validate --recursive");
    let scopes: Vec<_> = items(&report["findings"]).iter().map(|it| json!([it["code"], it["scope"]])).collect();
    assert_eq!(
        json!([report["roots"], scopes]),
        json!([[".", "web"], [["AR9W3", "bundle"], ["AR306", "item"], ["AR9W0", "file"]]])
    );
}
