//! `exposure hook`, and the plugin that runs it.

use std::fs::{self, File};
use std::time::SystemTime;

use serde_json::{Value, json};

use crate::support::{Output, Repo, assert_holds, items, skill, text};

const SKILL: &str = ".claude/skills/deploy/SKILL.md";

fn send(repo: &Repo, event: &str) -> Output {
    let file = repo.outside().join("event.json");
    fs::write(&file, event).unwrap();
    let mut command = repo.command("hook --state");
    Output::of(command.arg(repo.outside().join("state")).stdin(File::open(file).unwrap()))
}

fn answer(repo: &Repo, name: &str, input: &Value) -> String {
    let event = json!({ "hook_event_name": name, "tool_use_id": "../a", "cwd": repo.root, "tool_input": input });
    let output = send(repo, &event.to_string());
    assert_eq!((output.code, &*output.stderr), (0, ""));
    output.stdout
}

/// What the agent is told of a tool call, a line at a time and without the heading.
fn told(repo: &Repo, input: &Value, call: impl FnOnce()) -> Vec<String> {
    assert_eq!(answer(repo, "PreToolUse", input), "");
    call();
    let output = answer(repo, "PostToolUse", input);
    if output.is_empty() {
        return Vec::new();
    }
    let output = &serde_json::from_str::<Value>(&output).unwrap()["hookSpecificOutput"];
    assert_eq!(output["hookEventName"], "PostToolUse");
    text(&output["additionalContext"]).lines().skip(1).map(str::to_owned).collect()
}

fn writing(repo: &Repo, path: &str, content: &str) -> Vec<String> {
    told(repo, &json!({ "file_path": repo.root.join(path) }), || repo.write(path, content))
}

fn notes(repo: &Repo) -> Vec<std::path::PathBuf> {
    fs::read_dir(repo.outside().join("state")).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn an_edit_is_told_its_own_findings_and_no_older_ones() {
    let repo = Repo::new(&[("CLAUDE.md", "@docs/old.md\n"), (SKILL, &skill("deploy", "Ship it"))]);
    assert_eq!(writing(&repo, "CLAUDE.md", "Be brief.\n\n@docs/old.md\n"), [""; 0]);
    assert_eq!(writing(&repo, "src/new/a.ts", "export {};\n"), [""; 0]);

    let lines = writing(&repo, "CLAUDE.md", "@docs/new.md\n@docs/old.md\n");
    assert_eq!(lines.len(), 1);
    assert_holds(&lines[0], &["CLAUDE.md:1: warning EX301: ", "docs/new.md"]);

    let lines = writing(&repo, SKILL, "---\nname: deploy\ndescripton: Ship it\n---\nThe steps.\n");
    assert!(!lines.is_empty() && lines.iter().all(|line| line.starts_with(SKILL)), "{lines:?}");
    assert!(notes(&repo).is_empty());
}

#[test]
fn a_command_is_told_what_it_breaks_elsewhere_but_not_what_it_moves() {
    let repo = Repo::new(&[("CLAUDE.md", "@docs/a.md\n"), ("docs/a.md", "Text.\n"), ("web/CLAUDE.md", "@./gone.md\n")]);
    let moving = |from, to| told(&repo, &json!({}), || fs::rename(repo.root.join(from), repo.root.join(to)).unwrap());
    assert_eq!(moving("web", "site"), [""; 0]);
    assert_holds(&moving("docs", "notes").join("\n"), &["CLAUDE.md:1: warning EX301", "docs/a.md"]);
}

#[test]
fn mending_the_configuration_does_not_make_old_findings_new() {
    let repo = Repo::new(&[("CLAUDE.md", "@docs/old.md\n"), ("exposure.toml", "[exposure]\n")]);
    assert_holds(&writing(&repo, "exposure.toml", "[exposure\n").join("\n"), &["exposure.toml:1: error"]);
    assert_eq!(writing(&repo, "README.md", "Text.\n"), [""; 0]);
    assert_eq!(writing(&repo, "exposure.toml", "[exposure]\n"), [""; 0]);
}

#[test]
fn many_findings_are_cut_short() {
    let repo = Repo::new(&[("CLAUDE.md", "Be brief.\n")]);
    let write = |index| repo.write(&format!("part{index}/CLAUDE.md"), format!("@./gone{index}.md\n"));
    let lines = told(&repo, &json!({}), || (0..13).for_each(write));
    assert_eq!((lines.len(), &*lines[10]), (11, "and 3 more; `exposure validate` lists all"));
}

#[test]
fn a_folder_without_git_is_scanned_only_if_it_has_instructions() {
    let repo = Repo::new(&[("README.md", "Text.\n")]);
    repo.remove(".git");
    answer(&repo, "PreToolUse", &json!({}));
    assert!(notes(&repo).is_empty());
    repo.write("CLAUDE.md", "Be brief.\n");
    assert_eq!(writing(&repo, "web/CLAUDE.md", "@./gone.md\n").len(), 1);
}

#[test]
fn the_note_of_a_refused_call_goes_in_time() {
    let repo = Repo::new(&[("CLAUDE.md", "Be brief.\n")]);
    answer(&repo, "PreToolUse", &json!({}));
    let left = notes(&repo)[0].with_file_name("left.findings");
    File::create(&left).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    writing(&repo, "README.md", "Text.\n");
    assert!(notes(&repo).is_empty());
}

#[test]
fn bad_input_never_exits_2_which_would_block_the_call() {
    let output = send(&Repo::new(&[]), "{}");
    assert_eq!((output.code, &*output.stdout), (1, ""));
    assert_holds(&output.stderr, &["standard input is no event of a hook", "hook_event_name"]);
}

#[test]
fn the_marketplace_leads_to_a_plugin_that_runs_the_hook() {
    let read = |path: &str| -> Value {
        serde_json::from_slice(&fs::read(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()).unwrap()
    };
    let plugin = &read(".claude-plugin/marketplace.json")["plugins"][0];
    let manifest = read(&format!("{}/.claude-plugin/plugin.json", text(&plugin["source"])));
    assert_eq!((&manifest["name"], text(&manifest["version"])), (&plugin["name"], env!("CARGO_PKG_VERSION")));
    let hooks = read(&format!("{}/hooks/hooks.json", text(&plugin["source"])));
    for event in ["PreToolUse", "PostToolUse", "PostToolUseFailure"] {
        assert!(text(&items(&hooks["hooks"][event])[0]["hooks"][0]["command"]).starts_with("exposure hook --state "));
    }
}
