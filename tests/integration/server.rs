//! The server's life: watching, settings, folders, and what it must survive.

use serde_json::{Value, json};

use crate::support::{AREAS, Client, Repo, assert_holds, position, skill, slashed, symlink, text};

const LEAK: [&str; 1] = ["CLAUDE.md AR9W0"];

fn leaking() -> Repo {
    Repo::new(&[("exposure.toml", AREAS), ("CLAUDE.md", "An invoice.\n")])
}

#[test]
fn a_buffer_overrides_the_disk_until_it_closes() {
    let repo = leaking();
    let mut client = Client::start(&repo);
    client.open_as("CLAUDE.md", "Tabs.\n");
    assert_eq!(client.codes(), [""; 0]);
    client.close("CLAUDE.md");
    assert_eq!(client.codes(), LEAK);
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_file_with_two_names_has_its_findings_under_the_open_one() {
    let repo = Repo::new(&[("exposure.toml", AREAS), ("docs/notes.md", "An invoice.\n"), ("docs/calm.md", "Tabs.\n")]);
    repo.link("CLAUDE.md", "docs/notes.md");
    let mut client = Client::start(&repo);
    assert_eq!(client.codes(), LEAK);
    client.open("docs/notes.md");
    assert_eq!(client.codes(), ["docs/notes.md AR9W0"]);
    repo.remove("CLAUDE.md");
    repo.link("CLAUDE.md", "docs/calm.md");
    client.wait_for_codes(&[]);
}

#[test]
fn a_new_claude_md_turns_agents_md_off() {
    let repo = Repo::new(&[("exposure.toml", AREAS), ("AGENTS.md", "An invoice.\n")]);
    let mut client = Client::start(&repo);
    assert_eq!(client.codes(), ["AGENTS.md AR9W0"]);
    repo.write("CLAUDE.md", "Tabs.\n");
    client.wait_for_codes(&["CLAUDE.md EX110"]);
}

#[test]
fn a_broken_configuration_is_one_diagnostic_until_it_is_mended() {
    let repo = leaking();
    let mut client = Client::start(&repo);
    repo.write("exposure.toml", "[exposure]\nstart_budget = \n");
    client.wait_for_codes(&["exposure.toml EX001"]);
    assert_eq!(client.diagnostics["exposure.toml"][0]["range"]["start"]["line"], 1);
    let status = client.settle();
    assert_eq!(status["text"], "configuration error");
    assert_eq!(status["error"]["range"], client.diagnostics["exposure.toml"][0]["range"]);
    repo.write("exposure.toml", AREAS);
    client.wait_for_codes(&LEAK);
}

#[test]
fn settings_switch_the_client_and_a_bad_one_is_named() {
    let repo = leaking();
    let mut client = Client::start(&repo);
    client.notify(
        "workspace/didChangeConfiguration",
        json!({ "settings": { "exposure": { "harness": "codex", "model": "x" } } }),
    );
    assert_eq!(client.codes(), [""; 0]);
    assert_holds(text(&client.heard[0]["params"]["message"]), &["model", "\"x\" is ignored"]);
}

#[test]
fn each_workspace_folder_is_a_project() {
    let (first, second) = (leaking(), Repo::new(&[("CLAUDE.md", "An invoice. @gone.md\n")]));
    let mut client = Client::start(&first);
    let uri = client.uri(second.root.to_str().unwrap());
    let change = |added: bool| {
        let folders = [json!([{ "uri": uri, "name": "second" }]), json!([])];
        json!({ "event": { "added": folders[usize::from(!added)], "removed": folders[usize::from(added)] } })
    };
    client.notify("workspace/didChangeWorkspaceFolders", change(true));
    let mut both = [format!("{}/CLAUDE.md EX301", slashed(&second.root)), LEAK[0].into()];
    both.sort();
    assert_eq!(client.codes(), both);
    assert_eq!(client.request("exposure/report", json!({ "uri": uri })), second.json(""));
    client.notify("workspace/didChangeWorkspaceFolders", change(false));
    assert_eq!(client.codes(), LEAK);
}

#[test]
fn with_no_folder_an_opened_file_brings_its_repository() {
    let repo = leaking();
    let mut client = Client::with(&repo, &json!({ "rootUri": null }));
    assert_eq!(client.codes(), [""; 0]);
    client.open("exposure.toml");
    assert_eq!(client.codes(), LEAK);
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_root_behind_a_symlink_keeps_the_editors_spelling() {
    let repo = leaking();
    let alias = repo.outside().join("my café");
    symlink(&repo.root, &alias).unwrap();
    let spelled = format!("file://{}/my%20caf%C3%A9", repo.outside().display());
    let mut client = Client::with(&repo, &json!({ "rootUri": format!("{spelled}/") }));
    assert_eq!(client.codes(), [format!("{}/{}", alias.display(), LEAK[0])]);
    let document = json!({ "uri": format!("{}/CLAUDE.md", spelled.replace("%C3%A9", "%c3%a9")), "languageId": "", "version": 1, "text": "" });
    client.notify("textDocument/didOpen", json!({ "textDocument": document }));
    assert_eq!(client.codes(), [""; 0]);
}

#[test]
fn bad_messages_cost_only_themselves() {
    let repo = leaking();
    let mut client = Client::start(&repo);
    for body in
        ["", "{", "[]", "null", r#"{"id": {}}"#, r#"{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": 1}"#]
    {
        client.send(body);
    }
    client.send_bytes(b"Content-Length: many\r\n\r\n\xFF\xFE stray bytes\r\n\r\nContent-Type: x\r\n\r\n");
    client.send(&"[".repeat(100_000));
    client.send(&" ".repeat(64 * 1024 * 1024 + 1));
    assert_eq!(client.call("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!(client.call("textDocument/hover", json!({}))["error"]["code"], -32602);
    assert_eq!(client.codes(), LEAK);
}

#[test]
fn a_lone_surrogate_keeps_its_column() {
    let repo = leaking();
    let mut client = Client::start(&repo);
    let document = json!({ "uri": client.uri("CLAUDE.md"), "languageId": "", "version": 1, "text": "? ledger" });
    let message = json!({ "jsonrpc": "2.0", "method": "textDocument/didOpen", "params": { "textDocument": document } });
    client.send(&message.to_string().replace('?', "\\ud83d"));
    client.settle();
    assert_eq!(client.diagnostics["CLAUDE.md"][0]["range"]["start"], json!({ "line": 0, "character": 2 }));
}

#[test]
fn every_request_is_answered_at_every_position_and_beyond() {
    let repo = Repo::example();
    let mut client = Client::start(&repo);
    let texts = [
        ("CLAUDE.md", "\u{FEFF}---\r\né: 😀\r\n---\r\n@é😀.md\\ [a](b\n# \n@"),
        (".claude/skills/a/SKILL.md", "---\nskills: [é, \"😀\npaths:\n\t- é/😀\n"),
        ("areas.toml", "[[area]]\nname='é\n\"😀\".a=[{b=\"\"\"😀\\\n[[é"),
        ("exposure.toml", "lint.accept=[{rule=\"é😀\",match='area \"'}]\r\n"),
        (".mcp.json", "{\"mcpServers\":{\"é😀\":{}}}"),
    ];
    for (path, content) in texts {
        client.open_as(path, content);
        let inside = (0..=content.len()).filter(|at| content.is_char_boundary(*at)).map(|at| position(content, at));
        let beyond = [(0, u32::MAX), (u32::MAX, 0), (1, 4)]
            .map(|(line, character)| json!({ "line": line, "character": character }));
        for at in inside.chain(beyond) {
            let range = json!({ "start": at, "end": { "line": 0, "character": 1 } });
            let context = json!({ "diagnostics": [], "includeDeclaration": true, "triggerKind": 1 });
            let params = json!({ "textDocument": { "uri": client.uri(path) }, "position": at, "range": range, "context": context });
            for method in "hover completion definition references prepareRename codeAction inlayHint codeLens documentLink documentSymbol".split(' ') {
                client.request(&format!("textDocument/{method}"), params.clone());
            }
        }
        client.close(path);
    }
    for uri in ["untitled:Untitled-1", "git:/a/CLAUDE.md?ref", "file:///nowhere/CLAUDE.md"] {
        let params = json!({ "textDocument": { "uri": uri }, "position": { "line": 0, "character": 0 } });
        assert_eq!(client.request("textDocument/hover", params), Value::Null);
    }
}

#[test]
#[cfg_attr(windows, ignore = "a process keeps its working folder from being deleted")]
fn the_root_can_be_deleted_and_made_again() {
    let repo = leaking();
    let mut client = Client::start(&repo);
    for _ in 0..2 {
        std::fs::remove_dir_all(&repo.root).unwrap();
        client.wait_for_codes(&[]);
        repo.make_claimed_folders("");
        repo.write("exposure.toml", AREAS);
        repo.write("CLAUDE.md", "A ledger.\n");
        client.wait_for_codes(&LEAK);
    }
}

#[test]
fn checkout_and_stash_during_typing() {
    let repo =
        Repo::committed(&[("exposure.toml", AREAS), ("CLAUDE.md", "Tabs.\n"), (".claude/rules/a.md", "Tabs.\n")]);
    repo.git("checkout -q -b work");
    (0..100).for_each(|index| repo.write(&format!(".claude/skills/s{index}/SKILL.md"), skill("s", "An invoice.")));
    repo.commit();
    let mut client = Client::start(&repo);
    client.open("CLAUDE.md");
    std::thread::scope(|scope| {
        let git = scope.spawn(|| {
            repo.write(".claude/rules/a.md", "A ledger.\n");
            ["stash -q", "checkout -q main", "checkout -q work", "checkout -q main", "stash pop -q"]
                .into_iter()
                .for_each(|it| repo.git(it));
        });
        while !git.is_finished() {
            client.replace("CLAUDE.md", "Tabs", "Tabs x");
            client.settle();
        }
    });
    client.replace("CLAUDE.md", "Tabs", "Reindex");
    client.wait_for_codes(&[".claude/rules/a.md AR9W0", LEAK[0]]);
}

#[test]
fn diagnostics_past_a_thousand_are_counted() {
    let repo = leaking();
    let mut client = Client::start(&repo);
    client.open_as("CLAUDE.md", &"invoice\n".repeat(1000));
    assert_eq!(client.codes().len(), 1000);
    client.replace("CLAUDE.md", "invoice", "invoice\ninvoice\ninvoice");
    assert_eq!(client.codes().len(), 1001);
    assert_holds(text(&client.diagnostics["CLAUDE.md"][1000]["message"]), &["2 more findings"]);
}

#[test]
fn it_exits_when_told_and_when_its_client_goes() {
    let repo = leaking();
    let [mut polite, mut abrupt, mut gone] = [(); 3].map(|()| Client::start(&repo));
    polite.request("shutdown", Value::Null);
    polite.notify("exit", Value::Null);
    abrupt.notify("exit", Value::Null);
    gone.process.stdin.take();
    assert_eq!([polite, abrupt, gone].map(|mut it| it.process.wait().unwrap().code()), [Some(0), Some(1), Some(0)]);
}

/// `EDITS=100000 cargo test --release many_edits` is the long form.
#[test]
#[cfg(target_os = "linux")]
fn many_edits_leave_memory_flat_and_the_state_fresh() {
    use proptest::prelude::*;
    use proptest::strategy::ValueTree;

    use crate::support::items;

    let repo = Repo::example();
    let paths = ["CLAUDE.md", "areas.toml", ".claude/skills/whats-new/SKILL.md", ".claude/rules/payments.md"];
    let mut client = Client::start(&repo);
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let edit = (0..paths.len(), any::<prop::sample::Index>(), "[a-z ]{1,9}|chargeback |@[a-z]{5}\\.md |é😀|\n|\"");
    let half = std::env::var("EDITS").map_or(1000, |edits| edits.parse().unwrap()) / 2;
    let [early, late] = [(); 2].map(|()| {
        for count in 0..half {
            if count % 20 == 0 {
                paths.iter().for_each(|path| client.open(path));
                client.settle();
            }
            let (file, at, typed) = edit.new_tree(&mut runner).unwrap().current();
            let buffer = &client.buffers[paths[file]];
            let at = buffer.floor_char_boundary(at.index(buffer.len()));
            client.splice(paths[file], at..at, &typed);
        }
        client.settle();
        let status = std::fs::read_to_string(format!("/proc/{}/status", client.process.id())).unwrap();
        status.split("RssAnon:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<usize>().unwrap()
    });
    assert!(late < early + 1024, "from {early} KiB to {late} KiB");

    let mut fresh = Client::start(&repo);
    paths.iter().for_each(|path| fresh.open_as(path, &client.buffers[*path]));
    let [kept, made] = [&mut client, &mut fresh].map(|it| it.request("exposure/inventory", json!({})));
    assert!(!items(&kept["artifacts"]).is_empty());
    assert_eq!((kept, &client.diagnostics), (made, &fresh.diagnostics));
}
