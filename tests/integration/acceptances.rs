//! An entry is stale only if its check ran and found nothing, and writing one loses nothing.

use std::process::Stdio;

use crate::support::{AREAS, Repo, assert_holds};

const NONE: [&str; 0] = [];

fn accepted(files: &[(&str, &str)], flags: &str) -> Repo {
    let repo = Repo::committed(files);
    assert_holds(&repo.text(&format!("accept --reason Known. {flags}")), &["Accepted"]);
    repo
}

fn stale(repo: &Repo, flags: &str) -> usize {
    repo.codes(flags).iter().filter(|it| it.ends_with("AR9I0")).count()
}

#[test]
fn another_client_or_model_does_not_make_an_entry_stale() {
    let files = [
        ("exposure.toml", AREAS),
        ("CLAUDE.md", "An invoice.\n"),
        ("AGENTS.md", "A ledger.\n"),
        (".claude/rules/a.md", "---\npaths: *\n\t:\n---\nA\n"),
    ];
    let repo = accepted(&files, "");
    repo.text("accept --reason Known. --harness codex");
    for flags in ["", "--harness codex", "--model ai-rulez", "--model ai-rulez --harness codex"] {
        assert_eq!(stale(&repo, flags), 0, "{flags}");
    }
    repo.write("CLAUDE.md", "Be brief.\n");
    assert_eq!([stale(&repo, ""), stale(&repo, "--harness codex")], [1, 1]);
}

#[test]
fn a_budget_is_stale_only_when_every_client_keeps_its_own() {
    let config = "[exposure]\nstart_budget = 900\ncodex_start_budget = 1\n";
    let repo = accepted(&[("exposure.toml", config), ("AGENTS.md", "Be brief.\n")], "--harness codex");
    assert_eq!(repo.codes(""), NONE);
    repo.remove("AGENTS.md");
    assert_eq!(repo.codes(""), ["exposure.toml AR9I0"]);
}

#[test]
fn an_entry_waits_while_its_check_cannot_run() {
    let repo = accepted(&[("exposure.toml", AREAS), ("CLAUDE.md", "An invoice.\n")], "");
    let config = repo.read("exposure.toml");
    repo.write("exposure.toml", config.replacen("\"billing\"", "\"Billing\"", 1));
    assert_eq!(repo.codes(""), ["exposure.toml AR9W5"]);
    repo.write("exposure.toml", format!("exclude = ['CLAUDE.md']\n{config}"));
    assert_eq!(repo.codes(""), NONE);
    repo.write("exposure.toml", config);
    repo.write("CLAUDE.md", b"\xFF\xFEA\0");
    assert_eq!(repo.codes(""), ["CLAUDE.md EX002"]);
}

#[test]
fn an_entry_for_a_personal_file_is_not_stale_in_a_clone() {
    let repo = accepted(&[(".gitignore", "*.local.md\n"), ("CLAUDE.local.md", "[a](gone.md)\n")], "");
    repo.commit();
    assert_eq!(repo.cloned("").codes(""), NONE);
    repo.write("CLAUDE.local.md", "Mended.\n");
    assert_eq!(repo.codes(""), ["exposure.toml AR9I0"]);
}

#[test]
fn leakage_has_a_stale_entry_even_where_validate_does_not() {
    let repo = accepted(
        &[("exposure.toml", &format!("lint.severity.AR9I0 = 'off'\n{AREAS}")), ("CLAUDE.md", "An invoice.\n")],
        "",
    );
    repo.write("CLAUDE.md", "");
    assert_eq!([repo.run("validate --strict").code, repo.run("leakage").code], [0, 2]);
}

#[test]
fn many_entries_are_matched_as_a_few_are() {
    let links: String = (0..5).map(|index| format!("[a](gone{index}.md) ")).collect::<Vec<_>>().concat();
    let repo = Repo::new(&[]);
    (0..5).for_each(|index| repo.write(&format!("p{index}/CLAUDE.md"), &links));
    let entry =
        |path: &str, by: &str| format!("[[lint.accept]]\nrule = 'EX303'\npath = '{path}'\n{by}\nreason = 'Known.'\n");
    let idle = (0..20).map(|index| entry("**", &format!("match = 'other{index}'")));
    let used = [
        entry("p0/**", "line = 1"),
        entry("p[12]/*.md", "match = 'is dead'"),
        entry("**/CLAUDE.md", "match = 'gone0'"),
    ];
    repo.write("exposure.toml", idle.chain(used).collect::<String>());
    let codes = repo.codes("");
    let count = |wanted: &str| codes.iter().filter(|it| *it == wanted).count();
    assert_eq!(
        [count("exposure.toml AR9I0"), count("p3/CLAUDE.md EX303"), count("p4/CLAUDE.md EX303"), codes.len()],
        [20, 4, 4, 28]
    );
}

#[test]
fn runs_at_once_all_keep_their_entries() {
    let repo = Repo::new(&[]);
    (0..8).for_each(|index| repo.write(&format!("p{index}/CLAUDE.md"), "[a](gone.md)\n"));
    let start =
        |index| repo.command(&format!("accept --reason Known. --path p{index}")).stdout(Stdio::null()).spawn().unwrap();
    let runs: Vec<_> = (0..8).map(start).collect();
    assert!(runs.into_iter().all(|mut run| run.wait().unwrap().success()));
    assert_eq!(repo.codes(""), NONE);
}

#[test]
#[cfg(unix)]
fn accept_leaves_a_file_that_can_be_read_and_that_its_owner_keeps() {
    use std::os::unix::fs::{MetadataExt, chown};

    let full = "#".repeat(4 * 1024 * 1024 - 1);
    let repo = Repo::new(&[("CLAUDE.md", "@./gone.md\n"), ("exposure.toml", &full)]);
    assert_holds(&repo.error("accept --reason Known."), &["nothing was written", "over the read limit"]);
    assert!(repo.read("exposure.toml") == full);

    repo.write("exposure.toml", "");
    // Only root can give a file away.
    _ = chown(repo.place("exposure.toml"), Some(1234), Some(1234));
    let owner = || repo.place("exposure.toml").metadata().map(|it| (it.uid(), it.gid())).unwrap();
    let before = owner();
    repo.text("accept --reason Known.");
    assert_eq!((owner(), repo.codes("").len()), (before, 0));
}
