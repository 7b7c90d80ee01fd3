//! `exposure mcp`, on servers that are shell scripts.

use std::io::Read;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::{Value, json};

use crate::support::{Client, Output, Repo, assert_holds, items, on_terminal, text};

/// It answers with the files `hello`, `first` and `second`, and runs its argument before it starts.
const SERVER: &str = r#"echo $$ >> pids
eval "$1"
while read -r line; do
  case $line in *'"id":'*) ;; *) continue ;; esac
  id=${line#*'"id":'}
  case $line in *'"initialize"'*) page=hello ;; *discover*) page=modern ;; *'"second"'*) page=second ;; *) page=first ;; esac
  printf '{"jsonrpc":"2.0","id":%s,%s}\n' "${id%%[,\}]*}" "$(cat $page)"
done
"#;

fn repo(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new(files);
    let tool = |name| json!({ "name": name, "description": "Finds tickets. ".repeat(40), "inputSchema": { "type": "object" } });
    repo.write("server.sh", SERVER);
    greet(&repo, "Search before you file.\nThen file.");
    answer(&repo, "first", &json!({ "tools": [tool("find"), tool("file")], "nextCursor": "second" }));
    answer(&repo, "second", &json!({ "tools": [tool("close")] }));
    repo
}

fn answer(repo: &Repo, page: &str, result: &Value) {
    repo.write(page, format!("\"result\":{result}"));
}

fn greet(repo: &Repo, instructions: &str) {
    let (capabilities, info) = (json!({ "tools": {} }), json!({ "name": "tracker", "version": "1" }));
    let result = json!({ "protocolVersion": "2025-06-18", "capabilities": capabilities, "serverInfo": info, "instructions": instructions });
    answer(repo, "hello", &result);
}

fn entry(first: &str) -> Value {
    json!({ "command": "sh", "args": ["server.sh", first] })
}

fn declare(repo: &Repo, path: &str, servers: &Value) {
    repo.write(path, json!({ "mcpServers": servers }).to_string());
}

fn tracker() -> Repo {
    let repo = repo(&[]);
    declare(&repo, ".mcp.json", &json!({ "tracker": entry("") }));
    repo
}

fn measured(repo: &Repo, flags: &str) -> Value {
    repo.json(&format!("mcp --run {flags}"))["servers"][0].clone()
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or_else(|| panic!("{value} is no number")).try_into().unwrap()
}

fn by_size(text: &str) -> usize {
    (text.len() * 10).div_ceil(39)
}

#[track_caller]
fn assert_all_ended(repo: &Repo) {
    let pids = repo.read("pids");
    assert!(!pids.is_empty());
    for pid in pids.lines() {
        assert!(test_kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap()).is_err(), "{pid} still runs");
    }
}

#[test]
fn only_what_is_asked_for_runs() {
    let repo = repo(&[]);
    let remote = json!({ "type": "http", "url": "https://tracker.invalid/mcp" });
    declare(&repo, ".mcp.json", &json!({ "a": entry(">a"), "b": entry(">b"), "far": remote }));
    assert_holds(&repo.text("mcp"), &["a (.mcp.json): not measured\n    sh server.sh >a\n", "far (.mcp.json): remote"]);
    assert_holds(&repo.error("mcp --run a fra"), &["no MCP server \"fra\""]);
    assert_holds(&repo.error("mcp --save"), &["--run"]);
    Client::start(&repo).request("exposure/report", json!({}));
    assert_eq!(repo.read("pids"), "");

    let report = repo.json("mcp --run b far");
    let rows: Vec<_> =
        items(&report["servers"]).iter().map(|it| json!([it["name"], it["tools"], it["error"]])).collect();
    assert_eq!(rows, [json!(["b", 3, null]), json!(["far", null, null])]);
    assert!(repo.root.join("b").exists() && !repo.root.join("a").exists() && !repo.root.join("exposure.toml").exists());
}

#[test]
fn each_client_sends_its_own_part() {
    let repo = tracker();
    repo.write(".codex/config.toml", "[mcp_servers.my-tracker]\ncommand = 'sh'\nargs = ['server.sh']\n");
    repo.write("opencode.json", r#"{ "mcp": { "tracker": { "type": "local", "command": ["sh", "server.sh"] } } }"#);
    for path in [".gemini/settings.json", ".cursor/mcp.json"] {
        declare(&repo, path, &json!({ "tracker": entry("") }));
    }
    let start = |client| number(&measured(&repo, &format!("--tokenizer bytes --harness {client}"))["start_tokens"]);
    let names = "mcp__tracker__find\nmcp__tracker__file\nmcp__tracker__close\n";
    assert_eq!(start("claude"), by_size(&format!("{names}## tracker\nSearch before you file.\nThen file.\n")));
    assert_eq!(start("codex"), by_size("- mcp__my_tracker: Search before you file.\n"));
    assert_eq!(start("cursor"), by_size("tracker: find, file, close\n"));
    let short = ["copilot", "gemini", "opencode"].map(start);
    assert!(short.iter().all(|tokens| *tokens > by_size(&"Finds tickets. ".repeat(120))), "{short:?}");

    greet(&repo, &"x".repeat(39_000));
    assert_eq!(start("claude"), by_size(&format!("{names}## tracker\n{}… [truncated]\n", "x".repeat(4096))));
    assert_eq!(start("codex"), by_size(&format!("- mcp__my_tracker: {}\n", "x".repeat(250))));
    assert_eq!(start("copilot"), short[0]);
    assert!(start("gemini") > short[1] + 9900 && start("opencode") > short[2] + 9900);
}

#[test]
fn settings_decide_which_tools_are_sent_and_how() {
    let repo = tracker();
    let settings = |value: Value| repo.write(".claude/settings.json", value.to_string());
    let usual = number(&measured(&repo, "")["start_tokens"]);
    settings(json!({ "env": { "ENABLE_TOOL_SEARCH": "false" } }));
    let whole = measured(&repo, "");
    assert!(number(&whole["start_tokens"]) > 5 * usual);
    settings(json!({ "permissions": { "deny": ["mcp__tracker__close", "mcp__track"] } }));
    assert_eq!(measured(&repo, "")["tools"], 2);
    settings(json!({ "permissions": { "deny": ["mcp__tracker"] } }));
    let denied = measured(&repo, "");
    assert!(denied["tools"] == 0 && number(&denied["start_tokens"]) > 0, "its instructions stay");

    settings(json!({}));
    let mut server = entry("");
    (server["alwaysLoad"], server["tools"]) = (json!(true), json!(["find"]));
    (server["includeTools"], server["excludeTools"]) = (json!(["find", "file", "close"]), json!(["file"]));
    for path in [".mcp.json", ".gemini/settings.json"] {
        declare(&repo, path, &json!({ "tracker": server }));
    }
    let local = json!({ "tracker": { "type": "local", "command": ["sh", "server.sh"] } });
    repo.write("opencode.json", json!({ "mcp": local, "tools": { "tracker_fi*": false } }).to_string());
    assert_eq!(measured(&repo, "")["start_tokens"], whole["start_tokens"]);
    let tools =
        ["copilot", "gemini", "opencode"].map(|id| measured(&repo, &format!("--harness {id}"))["tools"].clone());
    assert_eq!(tools, [1, 2, 1]);
}

#[test]
fn a_bad_server_costs_one_row_and_leaves_no_process() {
    let repo = repo(&[]);
    let child = "sleep 600 & echo $! >> pids";
    let servers = json!({
        "dies": entry("exit 3"),
        "leaves": entry(&format!("{child}; exit 4")),
        "floods": entry("tr -d x < /dev/zero"),
        "missing": { "command": "no-such-program" },
        "chatty": entry(&format!("echo Ready; {child}")),
    });
    declare(&repo, ".mcp.json", &servers);
    let report = repo.json("mcp --run --timeout 600");
    let rows = items(&report["servers"]);
    for (row, cause) in rows.iter().zip(["exit status: 3", "exit status: 4", "more than 8 MiB", "not found"]) {
        assert_holds(text(&row["error"]), &[cause]);
    }
    assert_eq!(rows[4]["tools"], 3);
    declare(&repo, ".mcp.json", &json!({ "hangs": entry(&format!("trap '' TERM; {child}; wait")) }));
    assert_holds(text(&measured(&repo, "--timeout 1")["error"]), &["did not answer in 1 s"]);
    declare(&repo, ".mcp.json", &json!({ "circles": entry("") }));
    answer(&repo, "second", &json!({ "tools": [], "nextCursor": "second" }));
    assert!(measured(&repo, "")["error"].is_string());
    assert_all_ended(&repo);
}

#[cfg(target_os = "linux")]
#[test]
fn a_daemon_of_a_server_is_ended_too() {
    let repo = repo(&[]);
    let daemon = "mkfifo up; setsid sh -c 'echo $$ >> pids; echo > up; exec sleep 600' & cat up";
    declare(&repo, ".mcp.json", &json!({ "tracker": entry(daemon) }));
    assert_eq!(measured(&repo, "")["tools"], 3);
    assert_all_ended(&repo);
}

#[test]
fn an_interruption_stops_the_servers_and_saves_nothing() {
    let repo = repo(&[]);
    declare(&repo, ".mcp.json", &json!({ "hangs": entry("echo > up; exec sleep 600") }));
    assert!(std::process::Command::new("mkfifo").arg(repo.place("up")).status().unwrap().success());
    let mut run = repo.command("mcp --run --save --timeout 600").stderr(Stdio::null()).spawn().unwrap();
    std::fs::File::open(repo.place("up")).unwrap().read_exact(&mut [0]).unwrap();
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(1));
    assert_all_ended(&repo);
    assert!(!repo.root.join("exposure.toml").exists());
}

#[test]
fn a_server_without_the_older_handshake_is_asked_in_the_newer_way() {
    let repo = tracker();
    repo.write("hello", r#""error":{"code":-32601,"message":"no such method"}"#);
    let versions = json!(["2026-07-28"]);
    let found = json!({ "resultType": "complete", "supportedVersions": versions, "capabilities": { "tools": {} }, "ttlMs": 0, "cacheScope": "private" });
    answer(&repo, "modern", &found);
    assert_eq!(measured(&repo, "")["tools"], 3);
}

#[test]
fn a_secret_reaches_its_server_and_nothing_else() {
    let repo = repo(&[]);
    let env = json!({ "KEY": "hunter2", "PASSED": "${OUTER}" });
    let servers = json!({
        "sound": { "command": "sh", "args": ["server.sh", "echo $KEY $PASSED | tee got >&2", "--as=hunter2"], "env": env },
        "tells": { "command": "sh", "args": ["server.sh", "cd failing"], "env": env },
        "named": { "command": "${OUTER}" },
        "far": { "type": "http", "url": "https://a.invalid/?key=hunter2", "headers": { "Authorization": "Bearer hunter2" } },
    });
    declare(&repo, ".mcp.json", &servers);
    repo.write("failing/hello", r#""error":{"code":1,"message":"bad key hunter2"}"#);
    repo.write("failing/modern", r#""error":{"code":1,"message":"bad key hunter2"}"#);
    for arguments in ["mcp", "mcp --run --format json", "mcp --run --save"] {
        let output = Output::of(repo.command(arguments).env("OUTER", "hunter3"));
        let all = [output.stdout, output.stderr, repo.read("exposure.toml")].concat();
        assert!(output.code == 0 && all.contains("KEY") && !all.contains("hunter"), "{all}");
    }
    assert_eq!(repo.read("got"), "hunter2 hunter3\n");
}

#[test]
fn saved_figures_count_everywhere_until_the_entry_changes() {
    let repo = tracker();
    repo.write(".github/copilot-instructions.md", "");
    let mut editor = Client::start(&repo);
    let row = measured(&repo, "--save");
    let report = repo.json("--mcp-server-tokens 5000");
    assert_eq!((&report["start_tokens"], &report["items"][0]["tokens"]), (&row["start_tokens"], &row["start_tokens"]));
    assert_eq!(items(&report["not_counted"]).len(), 1);
    for flags in ["--tokenizer o200k", "--harness copilot"] {
        assert_eq!(repo.json(flags)["start_tokens"], measured(&repo, flags)["start_tokens"], "{flags}");
    }
    editor.open_as("exposure.toml", &repo.read("exposure.toml"));
    assert_eq!(editor.request("exposure/report", json!({}))["start_tokens"], row["start_tokens"]);
    assert!(number(&repo.json("--model ai-rulez")["start_tokens"]) < 5);

    declare(&repo, ".mcp.json", &json!({ "tracker": entry(": newer") }));
    let report = repo.json("");
    assert!(number(&report["start_tokens"]) < 5 && report["not_counted"][0]["name"] == "tracker");
    assert_eq!(repo.codes(""), [".mcp.json EX505"]);
    assert_eq!(repo.json("mcp")["servers"][0]["status"], "outdated");
    measured(&repo, "--save");
    assert_eq!((repo.codes("").len(), &repo.json("")["start_tokens"]), (0, &row["start_tokens"]));
}

#[test]
fn saving_again_changes_only_the_figures() {
    let repo = tracker();
    repo.write("exposure.toml", "\u{feff}# Ours\r\n[budgets]\r\nclaude = 900\r\n");
    measured(&repo, "--save");
    let first = repo.read("exposure.toml").replace("tools = 3", "tools = 3 # few") + "\r\n[lint]\r\nignore = []\r\n";
    assert!(first.starts_with("\u{feff}# Ours\r\n") && !first.replace("\r\n", "").contains('\n'));
    repo.write("exposure.toml", first.replace("tools = 3", "tools = 17"));
    measured(&repo, "--save");
    assert_eq!(repo.read("exposure.toml"), first);
    repo.write("server.sh", "exit 1");
    measured(&repo, "--save");
    assert_eq!(repo.read("exposure.toml"), first, "a failure keeps what was known");
    repo.write("exposure.toml", first.replace("tools = 3", ""));
    assert_holds(&repo.error(""), &["exposure.toml:5", "lacks a key"]);
}

#[test]
fn the_first_save_is_no_growth() {
    let repo = tracker();
    repo.git("init -q");
    repo.commit();
    measured(&repo, "--save");
    assert_eq!(repo.run("diff HEAD --max-growth 0").code, 0);
    repo.commit();
    greet(&repo, &"Search first. ".repeat(50));
    measured(&repo, "--save");
    assert_eq!(repo.run("diff HEAD --max-growth 0").code, 2);
}

#[test]
fn an_empty_cursor_ends_the_list_and_a_malformed_tool_is_left_out() {
    let repo = tracker();
    let tools = json!([{ "name": "bare" }, { "name": "close", "inputSchema": { "type": "object" } }]);
    answer(&repo, "second", &json!({ "tools": tools, "nextCursor": "" }));
    assert_eq!(measured(&repo, "")["tools"], 3);
}

#[test]
fn the_users_servers_stay_out_of_the_teams_file() {
    let repo = tracker();
    repo.write_home(".claude.json", &json!({ "mcpServers": { "diary": entry("") } }).to_string());
    assert_holds(&repo.text("mcp --run --save --user"), &["diary", "your own servers are not saved"]);
    let saved = repo.read("exposure.toml");
    assert!(saved.contains("tracker") && !saved.contains("diary"), "{saved}");
}

#[test]
fn a_finding_never_quotes_the_value_of_a_variable() {
    let repo = Repo::new(&[]);
    declare(&repo, ".mcp.json", &json!({ "a": { "command": "a", "env": { "PIN": 987_654_321 } } }));
    for output in [on_terminal(&mut repo.command("validate")), repo.run("validate --format sarif").stdout] {
        assert!(output.contains(".mcp.json") && !output.contains("987654321"), "{output}");
    }
}

#[test]
fn saving_figures_is_no_step_in_the_history() {
    let repo = tracker();
    repo.git("init");
    repo.commit();
    repo.text("mcp --run --save");
    repo.commit();
    assert_eq!(items(&repo.json("history")["points"]).len(), 1);
}
