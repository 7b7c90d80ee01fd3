//! Paths as this system's users write them. On Windows they have backslashes and a drive.

use std::path::MAIN_SEPARATOR_STR;

use serde_json::json;

use crate::support::{AREAS, Client, Output, Repo, assert_holds, slashed};

const RULE: &str = ".claude/rules/a.md";

fn native(path: &str) -> String {
    path.replace('/', MAIN_SEPARATOR_STR)
}

fn leaking() -> Repo {
    Repo::new(&[("exposure.toml", AREAS), (RULE, "An invoice.\n")])
}

#[test]
fn an_argument_names_its_file_in_each_spelling() {
    let repo = leaking();
    let whole = repo.root.join(native(RULE));
    // On Windows the canonical form is verbatim.
    for path in
        [native(RULE).into(), native("./.claude/../.claude/rules/a.md").into(), whole.canonicalize().unwrap(), whole]
    {
        for command in ["why", "validate"] {
            assert_eq!(Output::of(repo.command(command).arg(&path)).stdout, repo.text(&format!("{command} {RULE}")));
        }
    }
    let from_outside =
        Output::of(repo.command("validate --root").arg(repo.root.canonicalize().unwrap()).current_dir(repo.outside()));
    assert_holds(&from_outside.stdout, &[".claude/rules/a.md:1"]);
    repo.text(&native("accept --reason Known. --path .claude/rules"));
    assert_eq!(repo.codes(""), [""; 0]);
    assert_holds(&repo.read("exposure.toml"), &[RULE]);

    repo.write_home(".claude/CLAUDE.md", "Mine.\n");
    assert_holds(&repo.text(&native("why --user ~/.claude/CLAUDE.md")), &["Claude Code: at start"]);
}

#[test]
fn a_setting_names_its_file_by_a_relative_or_an_absolute_path() {
    let repo = Repo::new(&[("docs/base.md", "Near.\n")]);
    repo.write_home("base.md", "Far.\n");
    let far = repo.home().join("base.md");
    for (path, text) in
        [(native("../docs/base.md"), "Near."), (native(&slashed(&far)), "Far."), (slashed(&far), "Far.")]
    {
        repo.write(".codex/config.toml", format!("model_instructions_file = '{path}'\n"));
        assert_holds(&repo.text("show --user --harness codex"), &[text]);
        assert_eq!(repo.codes(""), [""; 0], "{path}");
    }
    repo.write("opencode.json", json!({ "instructions": [slashed(&far)] }).to_string());
    assert_holds(&repo.text("show --user --harness opencode"), &["Far."]);
    assert_eq!(repo.codes(""), [""; 0]);
}

#[test]
fn an_absolute_import_of_the_repositorys_own_file_loads() {
    let repo = Repo::new(&[("docs/a.md", "Imported.\n")]);
    for (name, client) in [("CLAUDE.md", "claude"), ("GEMINI.md", "gemini")] {
        repo.write(name, format!("@{}/docs/a.md\n", slashed(&repo.root)));
        assert_holds(&repo.text(&format!("show --harness {client}")), &["Imported."]);
    }
}

#[test]
fn a_rename_cannot_leave_the_repository() {
    let repo = Repo::new(&[("CLAUDE.md", "See [it](a.md).\n"), ("a.md", "")]);
    let mut client = Client::start(&repo);
    for path in [native("../b.md"), native(&slashed(&repo.home().join("b.md")))] {
        let mut params = client.cursor("CLAUDE.md", "a|.md");
        params["newName"] = path.into();
        assert_holds(&client.call("textDocument/rename", params)["error"].to_string(), &["must lie in the repository"]);
    }
}

#[test]
fn each_spelling_of_a_uri_names_one_file() {
    let repo = leaking();
    let mut client = Client::start(&repo);
    let plain = format!("file:///{}/{RULE}", slashed(&repo.root).trim_start_matches('/'));
    for uri in [client.uri(RULE), plain] {
        let document = json!({ "textDocument": { "uri": uri, "languageId": "", "version": 1, "text": "Tabs.\r\n" } });
        client.notify("textDocument/didOpen", document.clone());
        assert_eq!(client.codes(), [""; 0], "{uri}");
        client.notify("textDocument/didClose", document);
        assert_eq!(client.codes(), [format!("{RULE} AR9W0")], "{uri}");
    }
}
