//! An acceptance with a `count` covers that many findings, and no more.

use serde_json::json;

use crate::support::{AI_RULEZ, Client, Repo, apply_edit, assert_holds, items};

const AREA: &str = "[[exposure.areas]]\nname = 'billing'\nterms = ['invoice']\n";
const LEAK: &str = "CLAUDE.md AR9W0";
const NONE: [&str; 0] = [];

fn uses(count: usize) -> String {
    "Mind the invoice.\n".repeat(count)
}

fn entry(path: &str, count: &str) -> String {
    format!("[[lint.accept]]\nrule = 'AR9W0'\npath = '{path}'\nmatch = 'invoice'\n{count}\nreason = 'Known.'\n")
}

fn with_entry(path: &str, count: &str) -> Repo {
    Repo::new(&[("exposure.toml", &format!("{AREA}{}", entry(path, count))), ("CLAUDE.md", &uses(3))])
}

fn written_counts(repo: &Repo) -> Vec<String> {
    repo.read("exposure.toml").lines().filter_map(|line| line.strip_prefix("count = ")).map(Into::into).collect()
}

#[test]
fn a_count_is_a_ceiling_and_without_one_there_is_none() {
    for (count, open) in [("", 0), ("count = 4", 0), ("count = 3", 0), ("count = 2", 1), ("count = 1", 2)] {
        assert_eq!(with_entry("CLAUDE.md", count).codes(""), vec![LEAK; open], "{count}");
    }
}

#[test]
fn a_count_must_be_a_positive_number() {
    for count in ["count = 0", "count = -1", "count = '2'"] {
        let output = with_entry("CLAUDE.md", count).run("validate");
        assert_holds(&(output.stdout + &output.stderr), &["count must be"]);
    }
}

#[test]
fn accept_covers_the_uses_of_today_on_any_line() {
    let repo = Repo::new(&[("exposure.toml", AREA), ("CLAUDE.md", &uses(2))]);
    repo.text("accept --reason Known.");
    repo.write("CLAUDE.md", format!("# Guide\n\n{}", uses(2)));
    assert_eq!(repo.codes(""), NONE);
    repo.append("CLAUDE.md", &uses(1));
    assert_eq!(repo.codes(""), [LEAK]);
    assert_eq!(repo.run("leakage").code, 2);
}

#[test]
fn the_same_reason_raises_a_count_and_another_gets_its_own_entry() {
    let repo = Repo::new(&[("exposure.toml", AREA)]);
    for (total, reason, counts) in [(2, "Old.", &["2"][..]), (3, "Old.", &["3"]), (5, "New.", &["3", "2"])] {
        repo.write("CLAUDE.md", uses(total));
        repo.text(&format!("accept --reason {reason}"));
        assert_eq!(written_counts(&repo), counts);
        assert_eq!(repo.codes(""), NONE);
    }
}

#[test]
fn a_finding_with_a_like_message_does_not_use_up_the_entry_of_another() {
    let repo = Repo::new(&[("CLAUDE.md", "@docs/a.md.md\n@docs/a.md\n")]);
    assert_holds(&repo.text("accept --reason Known."), &["Accepted 2 findings."]);
    assert_eq!(repo.codes(""), NONE);
}

#[test]
fn ai_rulez_gets_no_count_and_one_in_its_file_means_nothing() {
    let config = ".ai-rulez/config.toml";
    let repo = Repo::new(&[(config, &format!("{AI_RULEZ}{AREA}")), ("CLAUDE.md", &uses(2))]);
    repo.text("accept --reason Known.");
    assert!(!repo.read(config).contains("count"));
    repo.append(config, "count = 1\n");
    assert_eq!(repo.codes(""), NONE);
}

#[test]
fn files_share_a_count_as_they_are_typed_in() {
    let repo = with_entry("*.md", "count = 3");
    repo.write(".claude/rules/a.md", "Be brief.\n");
    let mut client = Client::start(&repo);
    client.open(".claude/rules/a.md");
    client.replace(".claude/rules/a.md", "brief", "an invoice");
    assert_eq!(client.codes(), [LEAK]);
    let fixes = client.fixes("CLAUDE.md", "AR9W0");
    let notes = items(&fixes[0]["diagnostics"][0]["relatedInformation"]);
    assert_eq!(notes.last().unwrap()["message"], "An acceptance covers only 3 findings like this");
    client.replace(".claude/rules/a.md", "an invoice", "brief");
    assert_eq!(client.codes(), NONE);
}

#[test]
fn the_quick_fix_writes_a_count() {
    let repo = Repo::new(&[("exposure.toml", AREA), ("CLAUDE.md", &uses(2))]);
    let mut client = Client::start(&repo);
    let fix = client.fixes("CLAUDE.md", "AR9W0").pop().unwrap();
    apply_edit(&repo, &client, &fix["edit"]);
    assert_eq!(written_counts(&repo), ["2"]);
}

#[test]
fn an_editor_that_asks_for_the_reason_gets_the_count_of_that_moment() {
    let repo = Repo::new(&[("exposure.toml", AREA), ("CLAUDE.md", &uses(2))]);
    let mut client = Client::with(&repo, &json!({ "initializationOptions": { "clientCommands": true } }));
    let mut params = client.fixes("CLAUDE.md", "AR9W0").pop().unwrap()["command"]["arguments"][0].take();
    params["reason"] = "Known.".into();
    client.open_as("CLAUDE.md", &uses(3));
    let answer = client.request("exposure/accept", params);
    apply_edit(&repo, &client, &answer["edit"]);
    assert_eq!(written_counts(&repo), ["3"]);
}
