//! A dead import or link names the file that it probably means, and its fix uses that file.

use crate::support::{Client, Repo, apply_edit, skill, text};

const NONE: [&str; 0] = [];

/// What the one finding of a repository suggests.
#[track_caller]
fn suggestion(repo: &Repo) -> Option<String> {
    let findings = repo.findings("");
    assert_eq!(findings.len(), 1, "{findings:#?}");
    text(&findings[0]["message"]).split_once(" probably means ").map(|(_, path)| path.to_owned())
}

fn with_files(path: &str, content: &str, others: &[&str]) -> Repo {
    let repo = Repo::new(&[(path, content)]);
    others.iter().for_each(|other| repo.write(other, "Text.\n"));
    repo
}

/// As an import and as a link, and the link again in folders large enough to get an index.
#[track_caller]
fn check(written: &str, files: &[&str], meant: Option<&str>) {
    let import = with_files("CLAUDE.md", &format!("@{written}\n"), files);
    assert_eq!(suggestion(&import).as_deref(), meant, "@{written}");
    let link = with_files("CLAUDE.md", &format!("[it]({written})\n"), files);
    assert_eq!(suggestion(&link).as_deref(), meant, "{written}");
    for index in 0..20 {
        ["", "docs/"].iter().for_each(|folder| link.write(&format!("{folder}other-{index}.md"), ""));
    }
    assert_eq!(suggestion(&link).as_deref(), meant, "{written} among many");
}

#[track_caller]
fn fixed(repo: &Repo, code: &str, title: &str) -> String {
    let mut client = Client::start(repo);
    let fixes = client.fixes("CLAUDE.md", code);
    let fix = fixes
        .iter()
        .find(|it| crate::support::title(it) == title)
        .unwrap_or_else(|| panic!("no {title:?} in {fixes:#?}"));
    apply_edit(repo, &client, &fix["edit"]);
    assert_eq!(repo.codes(""), NONE);
    repo.read("CLAUDE.md")
}

#[test]
fn a_slip_or_another_form_of_the_name_is_recognised() {
    let slips = ["docs/styel.md", "docs/stle.md", "docs/styles.md", "docs/stile.md", "doc/style.md"];
    for written in slips.into_iter().chain(["Docs/STYLE.md", "docs/style.markdown"]) {
        check(written, &["docs/style.md", "old/style.md"], Some("docs/style.md"));
    }
    check("docs/code_style.md", &["docs/code-style.md", "docs/code-styles.md"], Some("docs/code-style.md"));
}

#[test]
fn the_same_name_elsewhere_is_recognised() {
    check("docs/style.md", &["guides/style.md"], Some("guides/style.md"));
    check("api/style.md", &["docs/api/style.md", "docs/web/style.md"], Some("docs/api/style.md"));
    let climbing = with_files("a/b/CLAUDE.md", "[it](../README.md)\n", &["README.md", "c/README.md"]);
    assert_eq!(suggestion(&climbing).as_deref(), Some("README.md"));
}

#[test]
fn a_doubtful_file_is_not_suggested() {
    check("docs/step-2.md", &["docs/step-1.md"], None);
    check("docs/test.md", &["docs/text.md"], None);
    check("docs/stylee.md", &["docs/style.md", "docs/styles.md"], None);
    check("doc/styel.md", &["docs/style.md"], None);
    check("docs/style.md", &["a/style.md", "b/style.md"], None);
    check("docs/README.md", &["web/README.md"], None);
    let ignored = with_files("CLAUDE.md", "[it](docs/style.md)\n", &["mine/style.md"]);
    ignored.write(".gitignore", "style.md\n!docs/style.md\n");
    assert_eq!(suggestion(&ignored), None);
}

#[test]
fn another_skills_or_packages_file_is_not_suggested() {
    let body = skill("pay", "Pays.") + "[it](notes/limits.md)\n";
    let repo = with_files(".claude/skills/pay/SKILL.md", &body, &[".claude/skills/find/notes/limits.md"]);
    repo.write(".claude/skills/find/SKILL.md", skill("find", "Finds."));
    assert_eq!(suggestion(&repo), None);
    repo.write(".claude/skills/pay/limits.md", "");
    assert_eq!(suggestion(&repo).as_deref(), Some(".claude/skills/pay/limits.md"));

    for other in ["packages/b/api/spec.yaml", "tools/templates/api/spec.yaml"] {
        assert_eq!(suggestion(&with_files("packages/a/CLAUDE.md", "[it](api/spec.yaml)\n", &[other])), None);
    }
}

#[test]
fn the_fix_changes_only_the_path() {
    let repo = with_files("CLAUDE.md", "Read @docs/styel.md.\r\n", &["docs/style.md"]);
    assert_eq!(fixed(&repo, "EX301", "Change to @docs/style.md"), "Read @docs/style.md.\r\n");

    let links = "[a](./style.md#tabs \"Tabs\"), [./style.md](<./style.md>) and [c], [c]\r\n\r\n[c]: ./style.md#x\r\n";
    let repo = with_files("CLAUDE.md", links, &["our docs/style.md"]);
    let path = "./our%20docs/style.md";
    assert_eq!(
        fixed(&repo, "EX303", &format!("Change to {path}")),
        format!("[a]({path}#tabs \"Tabs\"), [./style.md](<{path}>) and [c], [c]\r\n\r\n[c]: {path}#x\r\n")
    );
}

fn many_links(folder: &str) -> String {
    (0..7).map(|index| format!("[it]({folder}/part-{index}.md)\n")).collect::<Vec<_>>().concat()
}

#[test]
fn one_fix_corrects_a_group_of_links() {
    let repo = Repo::new(&[("CLAUDE.md", &many_links("old"))]);
    (0..7).for_each(|index| repo.write(&format!("new/part-{index}.md"), ""));
    assert_eq!(suggestion(&repo).as_deref(), Some("new/part-0.md"));
    assert_eq!(fixed(&repo, "EX303", "Correct 7 links"), many_links("new"));
}

#[test]
fn an_acceptance_of_the_message_without_a_suggestion_holds() {
    let dead = "is dead: a model that follows it finds no file";
    for (content, rule, message) in [
        ("@docs/styel.md\n", "EX301", "import \"docs/styel.md\" loads nothing: docs/styel.md does not exist".into()),
        ("[it](docs/styel.md)\n", "EX303", format!("the link to \"docs/styel.md\" {dead}")),
        (&many_links("old"), "EX303", format!("{dead}; the same goes for 6 more links in this file")),
    ] {
        let repo = with_files("CLAUDE.md", content, &["docs/style.md", "new/part-0.md"]);
        assert!(suggestion(&repo).is_some());
        let entry = format!("rule = \"{rule}\"\npath = \"CLAUDE.md\"\nmatch = '{message}'\nreason = \"Known.\"\n");
        repo.write("exposure.toml", format!("[[lint.accept]]\n{entry}"));
        assert_eq!(repo.codes(""), NONE);
    }
}

#[test]
fn the_server_follows_files_as_they_come_and_go() {
    let repo = with_files("CLAUDE.md", "@docs/styel.md\n\n[it](docs/styel.md)\n", &["docs/other.md"]);
    let mut client = Client::start(&repo);
    let mut suggests = |changed: &str, meant: Option<&str>| {
        client.hint(changed);
        client.settle();
        let messages = client.diagnostics["CLAUDE.md"].iter().map(|it| text(&it["message"]));
        let found: Vec<_> = messages.map(|it| it.split_once(" probably means ").map(|(_, path)| path)).collect();
        assert_eq!(found, [meant; 2]);
    };
    suggests("docs", None);
    repo.write("far/away/styel.md", "Text.\n");
    suggests("far", Some("far/away/styel.md"));
    repo.write("docs/style.md", "Text.\n");
    suggests("docs/style.md", Some("docs/style.md"));
    repo.remove("docs/style.md");
    suggests("docs/style.md", Some("far/away/styel.md"));
    repo.write("near/styel.md", "Text.\n");
    suggests("near", None);
}
