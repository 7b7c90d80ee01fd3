//! Any checkout gives the right answer or names why it cannot, and nothing in one is run or written.

use serde_json::json;

use crate::support::{AI_RULEZ, AREAS, Client, Repo, assert_holds, items, skill, text};

const DEAD: &str = "See @./gone.md\n";
const NONE: [&str; 0] = [];

fn paths(repo: &Repo, flags: &str) -> Vec<String> {
    items(&repo.json(&format!("inventory {flags}"))["artifacts"])
        .iter()
        .map(|it| text(&it["path"]).to_owned())
        .collect()
}

/// `topic` is checked out, and `main` has gone on without it.
fn diverged(init: &str) -> Repo {
    let repo = Repo::new(&[("CLAUDE.md", &"Be brief.\n".repeat(39)), ("old/CLAUDE.md", DEAD)]);
    repo.git(&format!("init -q -b main {init}"));
    repo.commit();
    repo.git("branch topic");
    repo.write("CLAUDE.md", "");
    repo.commit();
    repo.git("checkout -q topic");
    repo.append("CLAUDE.md", &"x".repeat(39));
    repo.commit();
    repo
}

fn growth(repo: &Repo, revision: &str) -> serde_json::Value {
    repo.json(&format!("diff {revision} --tokenizer bytes"))["growth"].take()
}

#[test]
#[cfg(unix)]
fn nothing_that_a_repository_names_is_run_and_its_index_is_not_written() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use crate::support::Output;

    let repo = Repo::committed(&[("CLAUDE.md", DEAD), (".gitattributes", "* filter=x diff=x\n")]);
    let (trap, mark) = (repo.outside().join("trap"), repo.outside().join("ran"));
    for script in [trap.clone(), repo.place(".git/hooks/post-index-change"), repo.place("git")] {
        fs::write(&script, format!("#!/bin/sh\n: >'{}'\n", mark.display())).unwrap();
        fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
    }
    for key in ["filter.x.clean", "filter.x.process", "diff.x.textconv", "core.fsmonitor", "core.pager"] {
        repo.git(&format!("config {key} {}", trap.display()));
    }
    fs::File::open(repo.place("CLAUDE.md")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let index = fs::read(repo.place(".git/index")).unwrap();
    for arguments in ["validate --changed --strict", "diff HEAD --max-growth 0"] {
        // No program at all is started, not even Git.
        assert_eq!(Output::of(repo.command(arguments).env("PATH", &repo.root)).code, 0, "{arguments}");
    }
    assert!(!mark.exists());
    assert_eq!(fs::read(repo.place(".git/index")).unwrap(), index);
}

#[test]
fn a_comparison_starts_where_the_branch_left() {
    let repo = diverged("");
    for revision in ["main", "main...", "main...HEAD", "main..topic", "HEAD~1"] {
        assert_eq!(growth(&repo, revision), 10, "{revision}");
    }
    assert_holds(&repo.error("diff topic...main"), &["does not end at HEAD"]);
    for format in ["text", "markdown"] {
        assert_holds(
            &repo.text(&format!("diff main --max-growth 7 --format {format}")),
            &["more than the 7 that --max-growth allows"],
        );
    }
}

#[test]
fn every_storage_format_is_read() {
    let version = std::process::Command::new("git").arg("init").arg("-h").output().unwrap();
    let has_reftable = String::from_utf8_lossy(&[version.stdout, version.stderr].concat()).contains("--ref-format");
    for init in ["--object-format=sha256", "--ref-format=reftable"].into_iter().take(1 + usize::from(has_reftable)) {
        let repo = diverged(init);
        assert_eq!((growth(&repo, "main"), repo.codes("--since main")), (json!(10), vec![]), "{init}");
    }
    let repo = diverged("");
    for command in ["gc -q", "update-index --index-version 4", "update-index --split-index"] {
        repo.git(command);
        assert_eq!(
            (growth(&repo, "main"), &repo.json("validate --changed")["changed_only"]["changed_files"]),
            (json!(10), &json!(0)),
            "{command}"
        );
    }
}

#[test]
fn what_a_clone_lacks_is_named() {
    let origin = diverged("");
    let shallow = origin.cloned("--depth 1 --no-single-branch");
    for arguments in ["diff origin/main", "validate --since origin/main", "diff HEAD~1"] {
        assert_holds(&shallow.error(arguments), &["shallow", "fetch-depth"]);
    }
    let partial = origin.cloned("--filter=blob:none");
    for arguments in ["diff HEAD~1", "validate --since HEAD~1"] {
        assert_holds(&partial.error(arguments), &["lacks a version of CLAUDE.md"]);
    }
    assert_eq!(growth(&partial, "HEAD"), 0);
    assert_holds(&origin.cloned("--filter=tree:0").error("diff HEAD~1"), &["lacks the folders"]);
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_neither_deleted_nor_dead() {
    for flag in ["--no-sparse-index", "--sparse-index"] {
        let gated = "---\npaths: [\"docs/**\"]\n---\nWrap.\n";
        let repo = Repo::committed(&[
            ("CLAUDE.md", "@docs/a.md [b](docs/a.md) [c](docs/gone.md)\n"),
            ("docs/a.md", "A"),
            (".claude/rules/a.md", gated),
        ]);
        repo.append("docs/a.md", &"x".repeat(39));
        repo.commit();
        repo.git(&format!("sparse-checkout set {flag} .claude"));
        assert_eq!([growth(&repo, "HEAD"), growth(&repo, "HEAD~1")], [0, 10], "{flag}");
        assert_eq!(repo.codes(""), ["CLAUDE.md EX303"]);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn another_checkout_is_not_ours_but_what_we_load_from_it_counts() {
    let library = Repo::committed(&[
        ("CLAUDE.md", DEAD),
        ("a.md", "An invoice. [a](gone.md)\n"),
        ("SKILL.md", &(skill("kit", "Does.") + "[a](gone.md)\n")),
    ]);
    let repo = Repo::committed(&[
        ("CLAUDE.md", "@lib/a.md [a](lib/a.md)\n"),
        (".claude/rules/a.md", "---\npaths: [\"lib/**\"]\n---\nA\n"),
    ]);
    for path in ["lib", ".claude/skills/kit"] {
        repo.git(&format!("-c protocol.file.allow=always submodule add -q {} {path}", library.root.display()));
    }
    repo.link("AGENTS.md", "lib/a.md");
    repo.commit();
    repo.git("worktree add -q other");
    assert_eq!(repo.codes(""), NONE);
    assert_eq!(paths(&repo, "--model ai-rulez"), ["CLAUDE.md", ".claude/rules/a.md"]);
    assert_holds(&repo.text("show"), &["An invoice.", "- kit: Does."]);
    assert_eq!(repo.cloned("").codes(""), [".gitmodules EX111"]);
    repo.write("exposure.toml", AREAS);
    repo.make_claimed_folders("");
    assert_eq!(repo.codes(""), ["lib/a.md AR9W0"]);
}

#[test]
fn each_start_is_what_a_session_there_has() {
    let repo = Repo::new(&[
        ("AGENTS.md", "Be brief. @docs/a.md\n"),
        ("docs/a.md", "More.\n"),
        ("a/b/AGENTS.md", "Tabs.\n"),
        ("a/AGENTS.md", "Wrap.\n"),
        ("c/AGENTS.md", "Test.\n"),
        (".claude/settings.json", r#"{"skillOverrides": {"top": "off"}}"#),
        (".mcp.json", r#"{"mcpServers": {"db": {}}}"#),
    ]);
    for path in [".claude/skills/top", ".agents/skills/top", "a/.claude/skills/inner", "a/.agents/skills/inner"] {
        repo.write(&format!("{path}/SKILL.md"), skill(path.rsplit('/').next().unwrap(), "Does a thing."));
    }
    repo.write("lib/.git/HEAD", "");
    repo.write(
        "exposure.toml",
        ["a", "a/b", "c", "docs", "lib"]
            .map(|it| format!("[[exposure.areas]]\nname = '{}'\npaths = ['{it}']\n", it.replace('/', "-")))
            .concat(),
    );
    for model in ["observed", "ai-rulez"] {
        for row in items(&repo.json(&format!("starts --model {model}"))["starts"]) {
            // A root there would be the top for Claude Code too, though that reads on above it.
            for client in items(&row["clients"]).iter().filter(|it| row["folder"] != "lib" || it["harness"] == "codex")
            {
                let flags =
                    format!("--root {} --harness {} --model {model}", text(&row["folder"]), text(&client["harness"]));
                assert_eq!(client["start_tokens"], repo.json(&flags)["start_tokens"], "{flags}");
            }
        }
    }
}

#[test]
fn folders_are_ignored_as_git_ignores_them() {
    let repo = Repo::committed(&[(".gitignore", "{a,b}/\n{{c}}/\nlib/\n[[:digit:]]/\n")]);
    for folder in ["a", "{{c}}", "7", "local", "global", "lib/kept", "lib/other"] {
        repo.write(&format!("{folder}/CLAUDE.md"), "Tabs.\n");
    }
    repo.write(".git/info/exclude", "local/\n");
    repo.write_home(".config/git/ignore", "global/\n");
    repo.git("add -f lib/kept");
    for model in ["observed", "ai-rulez"] {
        assert_eq!(paths(&repo, &format!("--model {model}")), ["a/CLAUDE.md", "lib/kept/CLAUDE.md"]);
    }
    repo.write(".git/index", "broken");
    assert_eq!(repo.codes(""), [".git EX002"]);
}

#[test]
fn the_server_follows_gits_own_files_in_a_linked_worktree() {
    let main =
        Repo::committed(&[(".ai-rulez/config.toml", &format!("{AI_RULEZ}{AREAS}")), (".gitignore", ".mcp.json\n")]);
    let linked = Repo::new(&[]);
    linked.remove("");
    main.git(&format!("worktree add -q {}", linked.root.display()));
    linked.make_claimed_folders("");
    linked.write(".mcp.json", r#"{"mcpServers": {"invoice": {"command": "x"}}}"#);
    linked.write("scratch/CLAUDE.md", DEAD);
    let mut client = Client::start(&linked);
    linked.git("add -f .mcp.json");
    client.wait_for_codes(&[".mcp.json AR9W0", "scratch/CLAUDE.md EX301"]);
    main.write(".git/info/exclude", "scratch/\n");
    client.wait_for_codes(&[".mcp.json AR9W0"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_configuration_that_is_meant_to_be_there_must_be() {
    for path in ["exposure.toml", ".ai-rulez", ".ai-rulez/config.toml", "ai-rulez.toml"] {
        let repo = Repo::new(&[]);
        repo.link(path, "gone");
        assert_holds(&repo.error("validate"), &[path, "a symlink leads to no file"]);
    }
    let repo = Repo::new(&[]);
    repo.link(".config", "gone");
    assert_eq!(repo.codes(""), NONE);
}
