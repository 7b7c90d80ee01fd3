//! A path in prose is dead if Git's history had it (EX304).

use crate::support::{Client, Repo, apply_edit, assert_holds, text};

const NONE: [&str; 0] = [];
const FOUND: [&str; 1] = ["CLAUDE.md EX304"];
const PROSE: &str = "Edit `src/hooks/save.ts`.\n";

fn project(prose: &str) -> Repo {
    Repo::committed(&[("CLAUDE.md", prose), ("src/hooks/save.ts", "save\n"), ("src/hooks/load.ts", "load\n")])
}

fn with_hooks_removed(prose: &str) -> Repo {
    let repo = project(prose);
    repo.remove("src/hooks");
    repo.commit();
    repo
}

#[track_caller]
fn message(repo: &Repo) -> String {
    assert_eq!(repo.codes(""), FOUND);
    text(&repo.findings("")[0]["message"]).to_owned()
}

fn accept(repo: &Repo, path: &str) {
    let words = format!("the path \"{path}\" names no file, so a model that looks there finds nothing");
    let entry = format!("rule = \"EX304\"\npath = \"CLAUDE.md\"\nmatch = '{words}'\nreason = \"Known.\"\n");
    repo.write("exposure.toml", format!("[lint.severity]\nEX304 = \"warning\"\n[[lint.accept]]\n{entry}"));
}

#[test]
fn a_removed_path_names_its_commit() {
    let repo = with_hooks_removed(PROSE);
    let commit = repo.read(".git/refs/heads/main");
    repo.commit();
    assert_holds(&message(&repo), &[&format!("Commit {} removed it", &commit[..10])]);
}

#[test]
fn a_file_or_folder_is_followed_through_its_moves() {
    for (written, now) in [("src/hooks/save.ts", "src/life/store.ts"), ("src/hooks/", "src/life/")] {
        let repo = project(&format!("Edit `{written}`.\n"));
        repo.git("mv src/hooks src/life");
        repo.append("src/life/save.ts", "more\n");
        repo.commit();
        repo.git("mv src/life/save.ts src/life/store.ts");
        repo.commit();
        assert_holds(&message(&repo), &[&format!("it is now {}", now.trim_end_matches('/'))]);

        let mut client = Client::start(&repo);
        let fix = client.fixes("CLAUDE.md", "EX304").remove(0);
        apply_edit(&repo, &client, &fix["edit"]);
        assert_eq!(repo.read("CLAUDE.md"), format!("Edit `{now}`.\n"));
        assert_eq!(repo.codes(""), NONE);
    }
}

#[test]
fn a_path_that_no_commit_had_or_that_is_known_to_be_gone_is_left_alone() {
    for prose in [
        "Write `src/hooks/draft.ts`.\n",
        "We deleted the hooks,\nand `src/hooks/` with them.\n",
        "- `src/hooks/` is no\n  longer here.\n",
    ] {
        assert_eq!(with_hooks_removed(prose).codes(""), NONE, "{prose}");
    }
    let beside = with_hooks_removed("- The cache was removed.\n- Edit `src/hooks/`.\n- The queue was removed.\n");
    assert_eq!(beside.codes(""), FOUND);
    beside.write(".gitignore", "hooks/\n");
    assert_eq!(beside.codes(""), NONE);
}

#[test]
fn without_history_it_is_silent_and_its_acceptances_are_not_stale() {
    let repo = with_hooks_removed(PROSE);
    assert_eq!(repo.cloned("--filter=blob:none").codes(""), FOUND);
    assert_eq!(repo.cloned("--filter=tree:0").codes(""), NONE);
    repo.commit();
    for other in [repo.cloned("--depth 1"), repo.cloned("--depth 2"), Repo::new(&[("CLAUDE.md", PROSE)])] {
        assert_eq!(other.codes(""), NONE);
        accept(&other, "src/hooks/load.ts");
        assert_eq!(other.codes(""), NONE);
    }
}

#[test]
fn an_acceptance_is_stale_only_once_its_path_is_mended() {
    for path in ["src/hooks/save.ts", "never/there.ts"] {
        let repo = with_hooks_removed(&format!("Edit `{path}`.\n"));
        accept(&repo, path);
        assert_eq!(repo.codes(""), NONE);
        repo.write(path, "");
        assert_eq!(repo.codes(""), ["exposure.toml AR9I0"]);
    }
}

#[test]
fn a_changed_only_run_reports_the_move_that_it_holds() {
    let repo = project(PROSE);
    repo.git("mv src/hooks src/life");
    repo.commit();
    repo.write("other.txt", "");
    assert_eq!(repo.codes("--changed"), NONE);
    assert_eq!(repo.codes("--since HEAD~1"), FOUND);
}

#[test]
fn the_server_follows_a_move_and_then_its_commit() {
    let repo = project(PROSE);
    let mut client = Client::start(&repo);
    let mut wait_for = |words: &str| {
        client.wait_until(|it| {
            let said = format!("{:?}", it.diagnostics);
            if said.contains(words) { Ok(()) } else { Err(said) }
        });
    };
    repo.git("mv src/hooks src/life");
    wait_for("it is probably src/life/save.ts now");
    repo.commit();
    wait_for("it is now src/life/save.ts");
    repo.git("checkout -q HEAD~1");
    client.wait_for_codes(&NONE);
}
