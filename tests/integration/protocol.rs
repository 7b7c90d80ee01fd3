//! What the protocol promises to any editor: one that can do little, refuses, dies, or has its own idea of a file.

use std::collections::BTreeMap;
use std::fs;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{AREAS, Client, Repo, apply_edit, assert_holds, items, skill, symlink, text};

const CREATE: &str = "window/workDoneProgress/create";
const SKILL: &str = ".claude/skills/pay/SKILL.md";

fn leaking() -> Repo {
    Repo::new(&[("exposure.toml", AREAS), ("CLAUDE.md", "An invoice.\n\n@docs\n"), ("docs/a.md", "")])
}

/// An editor with none of the usual capabilities for documents.
fn bare(repo: &Repo, workspace: &Value) -> Client {
    let window = json!({ "showDocument": { "support": true } });
    Client::with(repo, &json!({ "capabilities": { "textDocument": null, "workspace": workspace, "window": window } }))
}

fn actions(client: &mut Client, path: &str) -> Vec<Value> {
    let mut params = client.document(path);
    params["range"] = client.diagnostics[path][0]["range"].clone();
    params["context"] = json!({ "diagnostics": [] });
    items(&client.request("textDocument/codeAction", params)).to_vec()
}

fn heard(client: &Client, method: &str) -> Vec<Value> {
    client.heard.iter().filter(|it| it["method"] == method).map(|it| it["params"].clone()).collect()
}

#[test]
fn markdown_goes_only_to_an_editor_that_prefers_it() {
    let repo = leaking();
    let formats =
        [json!(null), json!(["plaintext"]), json!(["plaintext", "markdown"]), json!(["markdown", "plaintext"])];
    for (formats, is_markdown) in formats.iter().zip([false, false, false, true]) {
        let completion = json!({ "completionItem": { "documentationFormat": formats } });
        let features = json!({ "hover": { "contentFormat": formats }, "completion": completion });
        let mut client = Client::with(&repo, &json!({ "capabilities": { "textDocument": features } }));
        let hover = client.request("textDocument/hover", client.cursor("CLAUDE.md", "inv|oice"))["contents"].take();
        assert_eq!(hover["kind"], if is_markdown { "markdown" } else { "plaintext" });
        assert_eq!(text(&hover["value"]).contains("**billing**"), is_markdown);
        assert_holds(text(&hover["value"]), &["billing", "at start"]);
        let choices = client.request("textDocument/completion", client.cursor("CLAUDE.md", "@|docs"));
        assert_eq!(choices[0]["documentation"].is_string(), !is_markdown);
    }
}

#[test]
fn options_and_fields_go_only_with_their_capabilities() {
    let repo = leaking();
    let features = json!({
        "documentSymbol": { "labelSupport": true },
        "completion": { "completionItemKind": { "valueSet": (1..=25).collect::<Value>() } },
    });
    let able = Client::with(&repo, &json!({ "capabilities": { "textDocument": features } }));
    for (mut client, is_able) in [(able, true), (bare(&repo, &json!({})), false)] {
        for provider in ["codeActionProvider", "renameProvider", "documentSymbolProvider"] {
            assert_eq!(client.offer["capabilities"][provider] != true, is_able, "{provider}");
        }
        client.open("CLAUDE.md");
        let published =
            std::iter::repeat_with(|| client.receive()).find(|it| it["params"]["diagnostics"][0].is_object());
        let params = &published.unwrap()["params"];
        assert_eq!(params.get("version").is_some(), is_able);
        assert_eq!(params["diagnostics"][0].get("relatedInformation").is_some(), is_able);
        let choices = client.request("textDocument/completion", client.cursor("CLAUDE.md", "@|docs"));
        assert_eq!(items(&choices).iter().any(|it| it["kind"].as_u64() > Some(18)), is_able);
    }
}

#[test]
fn without_action_literals_a_fix_is_a_command_that_applies_its_edit() {
    let repo = Repo::new(&[("exposure.toml", AREAS), (SKILL, &skill("pay", "An invoice."))]);
    repo.write("services/billing/a.py", "");
    assert_eq!(actions(&mut bare(&repo, &json!({})), SKILL), [Value::Null; 0]);

    let mut client = bare(&repo, &json!({ "applyEdit": true }));
    let commands = actions(&mut client, SKILL);
    let titles = |all: &[Value]| all.iter().map(|it| it["title"].clone()).collect::<Vec<_>>();
    assert_eq!(titles(&commands), titles(&actions(&mut Client::start(&repo), SKILL)));
    let accept = commands.last().unwrap();
    assert!(items(&client.offer["capabilities"]["executeCommandProvider"]["commands"]).contains(&accept["command"]));

    for is_applied in [false, true] {
        client.request("workspace/executeCommand", accept.clone());
        client.answer("workspace/applyEdit", json!({ "result": { "applied": is_applied } }));
        assert_eq!(heard(&client, "window/showDocument").len(), usize::from(is_applied));
    }
    apply_edit(&repo, &client, &heard(&client, "workspace/applyEdit")[0]["edit"]);
    client.wait_until(|it| if it.diagnostics.contains_key(SKILL) { Err("the leak stays".into()) } else { Ok(()) });
    let stale = client.call("workspace/executeCommand", commands[0].clone());
    assert_holds(text(&stale["error"]["message"]), &["has changed"]);
}

#[test]
fn text_moves_to_a_new_file_only_in_an_editor_that_can_make_one() {
    let text = "# Shop\n\nTabs.\n\n## Billing\n\nRetry an invoice.\n";
    let repo = Repo::new(&[("exposure.toml", AREAS), ("CLAUDE.md", text), ("services/billing/a.py", "")]);
    let unable = json!({ "capabilities": { "workspace": { "workspaceEdit": null } } });
    for (mut client, is_able) in [(Client::start(&repo), true), (Client::with(&repo, &unable), false)] {
        let offered = json!(actions(&mut client, "CLAUDE.md")).to_string();
        assert_eq!(offered.contains("/repo/services/billing/CLAUDE.md"), is_able);
    }
}

#[test]
fn progress_waits_for_its_token_and_the_scan_does_not() {
    let repo = leaking();
    assert!(Client::start(&repo).heard.is_empty());
    let mut client = Client::with(&repo, &json!({ "capabilities": { "window": { "workDoneProgress": true } } }));
    assert!(client.diagnostics.contains_key("CLAUDE.md"));
    let refused = client.answer(CREATE, json!({ "error": { "code": -32603, "message": "no" } }));
    assert!(heard(&client, "$/progress").is_empty());

    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "harness": "codex" } }));
    client.settle();
    let granted = client.answer(CREATE, json!({ "result": null }));
    let steps: Value =
        heard(&client, "$/progress").iter().map(|it| json!([it["token"], it["value"]["kind"]])).collect();
    assert_eq!(steps, json!([[granted["token"], "begin"], [granted["token"], "end"]]));
    assert_ne!(granted, refused);
}

/// It lives until its input is dropped.
fn editor_process() -> Child {
    Command::new("cat").stdin(Stdio::piped()).spawn().unwrap()
}

#[test]
#[cfg_attr(windows, ignore = "the editor's process is not watched there")]
fn it_ends_with_its_editors_process_if_it_ever_saw_that() {
    let (repo, mut editor, mut unseen) = (leaking(), editor_process(), editor_process());
    unseen.wait().unwrap();
    let mut contained = Client::with(&repo, &json!({ "processId": unseen.id() }));
    let mut clients = [
        Client::with(&repo, &json!({ "processId": editor.id() })),
        Client::launch(&repo, &format!("--clientProcessId={}", editor.id()), &json!({})),
    ];
    editor.wait().unwrap();
    assert_eq!(clients.each_mut().map(Client::wait_for_exit), [Some(0); 2]);
    contained.settle();
}

#[test]
#[cfg(target_os = "linux")]
fn it_ends_with_an_editor_that_nobody_has_collected() {
    let (repo, mut editor) = (leaking(), editor_process());
    let mut client = Client::with(&repo, &json!({ "processId": editor.id() }));
    editor.kill().unwrap();
    assert_eq!(client.wait_for_exit(), Some(0));
    editor.wait().unwrap();
}

/// Like Neovim, it has one buffer for all names of a file, in which the last list stands.
#[derive(Default)]
struct OneBuffer(BTreeMap<std::path::PathBuf, usize>);

impl OneBuffer {
    fn count(&mut self, client: &mut Client, name: &str) -> usize {
        client.settle();
        for (path, count) in std::mem::take(&mut client.lists) {
            self.0.insert(client.root.join(path).canonicalize().unwrap(), count);
        }
        self.0[&client.root.join(name).canonicalize().unwrap()]
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_file_keeps_its_diagnostics_however_its_names_are_opened_and_closed() {
    let names = ["AGENTS.md", "CLAUDE.md", "notes.md"];
    let repo = Repo::new(&[("exposure.toml", AREAS), ("notes.md", "An invoice.\n")]);
    repo.link("AGENTS.md", "notes.md");
    repo.link("CLAUDE.md", "AGENTS.md");
    let (mut client, mut editor) = (Client::start(&repo), OneBuffer::default());
    // Every order of four steps, each of which opens or closes one name.
    for order in 0..81 {
        for name in [1, 3, 9, 27].map(|place| names[order / place % 3]) {
            if client.buffers.contains_key(name) {
                client.close(name);
            } else {
                client.open(name);
            }
            assert_eq!(editor.count(&mut client, name), 1, "{:?} after {name}", client.buffers.keys());
            assert!(client.buffers.is_empty() || client.diagnostics.keys().eq(client.buffers.keys()));
        }
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_name_that_passes_to_an_open_file_does_not_wipe_its_diagnostics() {
    let repo = Repo::new(&[("exposure.toml", AREAS), ("z.md", "A ledger.\n"), (".claude/rules/a.md", "An invoice.\n")]);
    repo.link("CLAUDE.md", "z.md");
    let (mut client, mut editor) = (Client::start(&repo), OneBuffer::default());
    client.open(".claude/rules/a.md");
    assert_eq!(editor.count(&mut client, ".claude/rules/a.md"), 1);
    symlink(".claude/rules/a.md", repo.root.join("next")).unwrap();
    fs::rename(repo.root.join("next"), repo.root.join("CLAUDE.md")).unwrap();
    client.hint("CLAUDE.md");
    assert_eq!(editor.count(&mut client, ".claude/rules/a.md"), 1);
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_file_that_is_open_through_a_linked_folder_too_outlives_one_close() {
    let repo = Repo::new(&[("exposure.toml", AREAS), ("CLAUDE.md", "Tabs.\n")]);
    symlink(&repo.root, repo.outside().join("alias")).unwrap();
    let (mut client, alias) = (Client::start(&repo), format!("{}/alias/CLAUDE.md", repo.outside().display()));
    client.open_as("CLAUDE.md", "An invoice.\n");
    client.open_as(&alias, "An invoice.\n");
    assert_eq!(client.codes().len(), 2);
    client.close(&alias);
    assert_eq!(client.codes(), ["CLAUDE.md AR9W0"]);
}

/// Asks nothing, so the server must notice by itself.
fn wait_to_hear(client: &mut Client, word: &str) {
    while !json!(client.diagnostics).to_string().contains(word) {
        client.receive();
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_folders_path_is_followed_when_a_link_or_a_folder_on_it_is_replaced() {
    let repo = Repo::new(&[]);
    for name in ["one", "two", "three"] {
        repo.write(&format!("{name}/team/shop/.git/HEAD"), "");
        repo.write(&format!("{name}/team/shop/CLAUDE.md"), format!("See @./{name}.md\n"));
    }
    repo.link("current", "one");
    let root = format!("file://{}/current/team/shop", repo.root.display());
    let mut client = Client::with(&repo, &json!({ "rootUri": root }));
    let rename = |from: &str, to: &str| fs::rename(repo.root.join(from), repo.root.join(to)).unwrap();

    repo.link("next", "two");
    rename("next", "current");
    assert_eq!(client.codes(), ["current/team/shop/CLAUDE.md EX301"]);
    assert_holds(&json!(client.diagnostics).to_string(), &["two.md"]);

    rename("two", "before");
    rename("three", "two");
    wait_to_hear(&mut client, "three.md");
    repo.write("two/team/shop/CLAUDE.md", "See @./four.md\n");
    wait_to_hear(&mut client, "four.md");
}
