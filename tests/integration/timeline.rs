//! `exposure history`: each point is what `exposure` gives on a checkout of its commit.

use std::io::Write;
use std::process::{Command, Stdio};

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::cases::Case;
use crate::support::{AI_RULEZ, Output, PROGRAM, Repo, assert_holds, items, on_terminal, skill, text};

fn git_says(repo: &Repo, arguments: &str) -> String {
    Output::of(repo.isolate(Command::new("git").args(arguments.split(' ')))).stdout
}

fn lines(count: usize) -> String {
    "Name things for what they do.\n".repeat(count)
}

fn column(history: &Value, key: &str) -> Vec<Value> {
    items(&history["points"]).iter().map(|point| point[key].clone()).collect()
}

/// Checks out every commit, and gives the number of points.
#[track_caller]
fn assert_agrees_with_checkouts(repo: &Repo, flags: &str) -> usize {
    let history = repo.json(&format!("history --limit 0 {flags}"));
    let (mut expected, mut last) = (Vec::new(), json!(0));
    for commit in git_says(repo, "rev-list --first-parent --reverse main").lines() {
        repo.git(&format!("checkout -qf {commit}"));
        let output = repo.run(&format!("--format json {flags}"));
        let tokens = match serde_json::from_str::<Value>(&output.stdout) {
            Ok(report) => report["start_tokens"].clone(),
            Err(_) if output.stderr.contains("is not a folder") => json!(0),
            Err(_) => continue,
        };
        if tokens != last {
            expected.push((json!(commit), tokens.clone()));
        }
        last = tokens;
    }
    repo.git("checkout -qf main");
    let found: Vec<_> = column(&history, "commit").into_iter().zip(column(&history, "start_tokens")).collect();
    assert_eq!(found, expected, "with {flags:?}");
    found.len()
}

fn committing(repo: &Repo, edits: &[&dyn Fn()]) {
    for edit in edits {
        edit();
        repo.commit();
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn imports_links_and_renames_count_as_in_a_checkout() {
    let repo = Repo::committed(&[("src/a.rs", "")]);
    let relink = |path, target| {
        repo.remove(path);
        repo.link(path, target);
    };
    committing(
        &repo,
        &[
            &|| repo.write("CLAUDE.md", "See @docs/style/names.md"),
            &|| repo.write("docs/style/names.md", lines(2) + "@../more.md"),
            &|| repo.write("docs/more.md", lines(3)),
            &|| repo.append("docs/more.md", &lines(1)),
            &|| repo.write("src/a.rs", "code"),
            &|| repo.git("mv docs/style docs/old"),
            &|| repo.link("docs/style", "old"),
            &|| repo.write("AGENTS.md", lines(5)),
            // A file and a link with the same blob.
            &|| repo.write("CLAUDE.md", "AGENTS.md"),
            &|| relink("CLAUDE.md", "AGENTS.md"),
            &|| repo.append("AGENTS.md", &lines(1)),
            &|| relink("CLAUDE.md", "docs/more.md"),
            &|| repo.write("tools/skills/ship/SKILL.md", skill("ship", "Ships it.")),
            &|| repo.link(".claude/skills", "../tools/skills"),
            &|| repo.git("mv tools/skills/ship tools/skills/ship-a-new-release"),
            &|| repo.write(".claude/rules/a.md", lines(2)),
            &|| repo.write(".claude/rules/a.md", "---\npaths: [src/**]\n---\nGated."),
            &|| {
                repo.remove("tools");
                repo.write("tools", "A file where a folder was.");
            },
            &|| repo.write("web/.claude/rules/broken.md", "---\npaths: [\n---\nNested."),
            &|| repo.git("rm -rq ."),
        ],
    );
    assert!(assert_agrees_with_checkouts(&repo, "") >= 15);
    for flags in ["--model ai-rulez", "--harness codex", "--harness copilot"] {
        assert!(assert_agrees_with_checkouts(&repo, flags) >= 3);
    }
}

#[test]
fn a_merge_is_one_point() {
    let repo = Repo::committed(&[("CLAUDE.md", &lines(1))]);
    repo.git("checkout -qb topic");
    committing(&repo, &[&|| repo.write("CLAUDE.md", lines(9)), &|| repo.write("CLAUDE.md", lines(4))]);
    repo.git("checkout -q main");
    committing(&repo, &[&|| repo.write(".claude/rules/a.md", lines(1))]);
    repo.git("merge -q --no-ff -m Merge topic");
    assert_eq!(assert_agrees_with_checkouts(&repo, ""), 3);
    assert_eq!(column(&repo.json("history"), "subject"), ["change", "change", "Merge"]);
}

#[test]
fn each_commit_has_its_own_configuration() {
    let repo =
        Repo::committed(&[("CLAUDE.md", &lines(9)), ("AGENTS.md", &lines(2)), (".claude/rules/a.md", &lines(3))]);
    committing(
        &repo,
        &[
            &|| repo.write("exposure.toml", "tokenizer = 'bytes'\n"),
            &|| repo.append("exposure.toml", "exclude = ['.claude/**']\n"),
            &|| repo.write("exposure.toml", "[broken"),
            &|| repo.write("exposure.toml", "[exposure]\nharness = 'codex'\n"),
            &|| repo.remove("exposure.toml"),
            &|| repo.write(".claude/settings.json", r#"{ "claudeMdExcludes": ["**/a.md"] }"#),
            &|| repo.write(".ai-rulez/config.toml", format!("{AI_RULEZ}[exposure]\n")),
        ],
    );
    assert_eq!(assert_agrees_with_checkouts(&repo, ""), 7);
    assert_agrees_with_checkouts(&repo, "--tokenizer o200k --harness claude");
    assert_holds(&repo.text("history"), &["cannot be used: 1 commit", "measures otherwise: Codex"]);
}

#[test]
fn a_project_in_a_subfolder_starts_when_its_folder_does() {
    let repo = Repo::committed(&[("CLAUDE.md", &lines(1)), ("exposure.toml", "tokenizer = 'bytes'\n")]);
    committing(
        &repo,
        &[
            &|| repo.write("apps/web/CLAUDE.md", lines(4)),
            &|| repo.write("apps/web/exposure.toml", ""),
            &|| repo.write("apps/other/CLAUDE.md", lines(4)),
            &|| repo.append("CLAUDE.md", &lines(1)),
            &|| repo.git("mv apps gone"),
            &|| repo.git("mv gone apps"),
        ],
    );
    assert_eq!(assert_agrees_with_checkouts(&repo, "--root apps/web"), 5);
    let inside = Output::of(repo.command("history").current_dir(repo.root.join("apps/web")));
    assert_eq!(inside.stdout, repo.text("history --root apps/web"));
}

#[test]
fn the_latest_point_of_each_case_is_its_start() {
    let differs = |name: &&String| {
        let case = Case::named(name);
        let repo = case.repo();
        // No commit holds the files of another checkout.
        if repo.files().iter().any(|path| path.ends_with(".gitmodules")) {
            return false;
        }
        ["init -q", "add -Af", "commit -q --allow-empty -m all"].into_iter().for_each(|step| repo.git(step));
        let output = repo.run(&format!("--format json{}", case.flags()));
        let Ok(report) = serde_json::from_str::<Value>(&output.stdout) else { return false };
        let tokens = column(&repo.json(&format!("history{}", case.flags())), "start_tokens");
        tokens.last().unwrap_or(&json!(0)) != &report["start_tokens"]
    };
    assert_eq!(Case::names().par_iter().filter(differs).collect::<Vec<_>>(), [""; 0]);
}

/// A commit a day from 1 March 2026, each with a line more.
fn growing(commits: usize) -> Repo {
    let repo = Repo::new(&[]);
    repo.git("init -q -b main");
    let mut git = Command::new("git");
    let mut import = repo.isolate(git.args(["fast-import", "--quiet"])).stdin(Stdio::piped()).spawn().unwrap();
    for day in 0..commits {
        let (seconds, content) = (1_772_323_200 + day * 86_400, lines(day + 1));
        let commit = format!("commit refs/heads/main\ncommitter a <a@example.com> {seconds} +0000\n");
        let files = format!("M 100644 inline CLAUDE.md\ndata <<END\n{content}END\n");
        write!(import.stdin.as_ref().unwrap(), "{commit}data <<END\nDay {day}\x1B[2J\n\nBody\nEND\n{files}").unwrap();
    }
    assert!(import.wait().unwrap().success());
    repo
}

#[test]
fn the_limit_keeps_the_latest_points_and_reads_no_further() {
    let repo = growing(70);
    let (all, some) = (repo.json("history"), repo.json("history --limit 2"));
    assert_eq!((items(&all["points"]).len(), &all["complete"]), (70, &json!(true)));
    assert_eq!(items(&some["points"]), &items(&all["points"])[68..]);
    assert_eq!((&some["commits_read"], &some["complete"]), (&json!(3), &json!(false)));
    let first = &all["points"][0];
    assert_eq!((text(&first["date"]), text(&first["subject"])), ("2026-03-01", "Day 0\x1B[2J"));
    assert_eq!(first["change"], first["start_tokens"]);
}

#[test]
fn the_working_tree_and_the_index_play_no_part() {
    let repo = Repo::committed(&[("CLAUDE.md", "@docs/a.md"), ("docs/a.md", &lines(3))]);
    let committed = repo.json("history");
    repo.git("sparse-checkout set none");
    repo.write("CLAUDE.md", lines(20));
    repo.write("exposure.toml", "[broken");
    let files = repo.snapshot();
    assert_eq!(repo.json("history"), committed);
    assert_eq!(repo.snapshot(), files);
}

#[test]
fn a_clone_that_lacks_the_past_says_so() {
    let repo = growing(4);
    let shallow = repo.cloned("--depth 2").json("history");
    assert_eq!(column(&shallow, "start_tokens"), column(&repo.json("history"), "start_tokens")[2..]);
    assert_eq!((&shallow["points"][0]["change"], &shallow["complete"]), (&Value::Null, &json!(false)));
    assert_holds(text(&shallow["notes"][0]), &["shallow", "git fetch --unshallow"]);
    assert_holds(&repo.cloned("--filter=blob:none").error("history"), &["lacks a version of CLAUDE.md", "--filter"]);
    assert_holds(&repo.cloned("--filter=tree:0").error("history"), &["lacks the folders of", "--filter"]);
}

#[test]
fn a_folder_without_commits_says_so() {
    let repo = Repo::new(&[("CLAUDE.md", "Be brief.")]);
    repo.remove(".git");
    assert_holds(&repo.error("history"), &["is not a Git repository"]);
    repo.git("init -q");
    assert_holds(&repo.text("history"), &["no commit yet"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal")]
fn a_terminal_gets_progress_and_a_chart() {
    let repo = growing(101);
    let shown = on_terminal(repo.isolate(Command::new("sh").args(["-c", "\"$0\" history 2>&1", PROGRAM])));
    assert_holds(&shown, &["Reading the history: 100 commits\r\x1B[K", "█", "2026-06-09", "largest jumps:"]);
    assert!(!shown.contains("\x1B[2J"));
    let piped = repo.run("history");
    assert!(piped.stderr.is_empty() && !piped.stdout.contains(['█', '\x1B']));
}
