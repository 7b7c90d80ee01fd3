//! What `init` makes of CODEOWNERS and of workspaces.

use serde_json::{Value, json};

use crate::support::{Repo, assert_holds, items, text};

/// Each folder gets an instruction file, so that `areas` says where the draft puts it.
fn with_folders(files: &[(&str, &str)], folders: &[&str]) -> Repo {
    let repo = Repo::new(files);
    for folder in folders {
        repo.write(&format!("{folder}/CLAUDE.md"), "Be brief.\n");
    }
    repo
}

fn drafted(repo: &Repo) -> Value {
    let output = repo.run("init");
    assert_eq!((output.code, &*output.stderr), (0, ""));
    repo.json("areas")
}

fn claims(report: &Value) -> Value {
    items(&report["areas"]).iter().map(|area| json!([area["name"], area["paths"]])).collect()
}

/// Checks each folder's owner under the drafted map, and gives the map's claims.
#[track_caller]
fn assert_owners(files: &[(&str, &str)], expected: &[(&str, &str)]) -> Value {
    let folders: Vec<&str> = expected.iter().map(|(folder, _)| *folder).collect();
    let report = drafted(&with_folders(files, &folders));
    let owner_of = |folder: &str| {
        let artifact = items(&report["artifacts"]).iter().find(|artifact| artifact["scope"] == folder).unwrap();
        let area = items(&report["areas"]).iter().find(|area| area["name"] == artifact["area"]);
        area.map_or("", |area| text(&area["owner"]))
    };
    assert_eq!(folders.iter().map(|folder| (*folder, owner_of(folder))).collect::<Vec<_>>(), expected, "{files:?}");
    claims(&report)
}

/// `folders` each get `manifest`.
#[track_caller]
fn assert_members(files: &[(&str, &str)], manifest: &str, folders: &[&str], expected: &[&str]) {
    let repo = Repo::new(files);
    for folder in folders {
        repo.write(&format!("{folder}/{manifest}"), "");
    }
    let report = drafted(&repo);
    let paths: Vec<&str> = items(&report["areas"]).iter().map(|area| text(&area["paths"][0])).collect();
    assert_eq!(paths, expected, "{files:?}");
}

#[test]
fn the_last_fitting_rule_wins() {
    let owners = "/api/ @a/old\n* @a/all\n/web/kit/ @a/kit\n/web/ @a/web\n/web/shop/ @a/shop\n";
    assert_owners(&[("CODEOWNERS", owners)], &[("api", ""), ("web/kit", "@a/web"), ("web/shop", "@a/shop")]);
}

#[test]
fn only_the_first_codeowners_counts() {
    let files = [(".github/CODEOWNERS", "# None yet\n"), ("CODEOWNERS", "/api/ @a/old\n")];
    assert_owners(&files, &[("api", "")]);
}

#[test]
fn a_slash_inside_a_pattern_anchors_it_only_on_github() {
    let owners = "pay/ @a/pay\nlib/tax/ @a/tax\n";
    for (place, nested) in [(".github/CODEOWNERS", ""), (".gitlab/CODEOWNERS", "@a/tax")] {
        assert_owners(&[(place, owners)], &[("x/pay/y", "@a/pay"), ("lib/tax", "@a/tax"), ("x/lib/tax", nested)]);
    }
}

#[test]
fn patterns_have_wildcards_and_escapes() {
    let owners = "/a/*/ @a/a\n**/b-? @a/b\n/c/**/* @a/c\n[id]/ @a/d\n/e\\ f @a/e # @a/x\n\\#g @a/g\n*.md @a/docs\n";
    let expected = [
        ("a", ""),
        ("a/x/y", "@a/a"),
        ("x/b-1/y", "@a/b"),
        ("x/b-12", ""),
        ("c/x", "@a/c"),
        ("x/[id]", "@a/d"),
        ("x/i", ""),
        ("e f", "@a/e"),
        ("#g", "@a/g"),
    ];
    assert_owners(&[("CODEOWNERS", owners)], &expected);
}

#[test]
fn a_last_star_stays_on_its_level() {
    let owners = "/svc/pay/ @a/pay\n/svc/* @a/base\n/bare/* @a/base\n";
    let expected = [("svc", "@a/base"), ("svc/pay", "@a/pay"), ("svc/x", ""), ("bare/x", "")];
    let claims = assert_owners(&[("CODEOWNERS", owners)], &expected);
    assert_eq!(claims, json!([["pay", ["svc/pay"]], ["base", ["svc", "!svc/x"]], ["bare", ["bare"]]]));
}

#[test]
fn claims_stand_only_where_the_owner_changes() {
    let owners = "/a/ @a/t\n/a/b/ @bob @a/t\n/docs/* @a/t\n";
    let expected = [("a/b", "@a/t"), ("docs", "@a/t"), ("docs/x", ""), ("docs/y", "")];
    assert_eq!(assert_owners(&[("CODEOWNERS", owners)], &expected), json!([["t", ["a", "docs", "!docs/*"]]]));
}

#[test]
fn a_folder_without_an_owner_falls_to_no_area_above_it() {
    let owners = "/a/ @a/one\n/a/b/ @a/two\n/a/b/c/\n";
    assert_owners(&[("CODEOWNERS", owners)], &[("a", "@a/one"), ("a/b", "@a/two"), ("a/b/c", "")]);
}

#[test]
fn a_folder_is_owned_again_below_one_without_an_owner() {
    for owner in ["@a/core", "@bob"] {
        let owners = format!("/a/ {owner}\n/a/generated/\n/a/generated/c/ {owner}\n/a/generated/c/d/\n");
        let expected = [("a", owner), ("a/generated", ""), ("a/generated/c", owner), ("a/generated/c/d", "")];
        let claims = assert_owners(&[("CODEOWNERS", &owners)], &expected);
        assert_eq!(claims[1], json!(["unowned", ["a/generated"]]));
    }
}

#[test]
fn each_gitlab_section_decides_alone_and_the_narrowest_rule_wins() {
    let owners = "[Api][2] @a/api\n/srv/api/\n!/srv/api/old/\n[Back end] @a/core\n/srv/\n\
                  ^[Hints]\n/srv/db/ @a/hints\n/web/ @a/hints\n[All]\n* @a/all\n[API]\n/srv/api/old/ @a/late\n";
    let expected =
        [("srv/api", "@a/api"), ("srv/api/old", "@a/core"), ("srv/db", "@a/core"), ("web", "@a/hints"), ("x", "")];
    assert_owners(&[("CODEOWNERS", owners)], &expected);
}

#[test]
fn a_project_in_a_subfolder_follows_the_file_of_its_repository() {
    let repo = with_folders(&[("CODEOWNERS", "/app/ @a/app\n/app/pay/ @a/pay\n")], &["app/pay", "app/web"]);
    repo.write("app/exposure.toml", "");
    let draft = repo.text("init --print --root app");
    assert!(draft.contains("paths = [\"pay\"]") && !draft.contains("@a/app"), "{draft}");
}

#[test]
fn namesakes_take_their_path_and_then_a_number() {
    let owners = "/a/api/ @ann\n/é/api/ @bob\n/ü/api/ @cy\n";
    let report = drafted(&with_folders(&[("CODEOWNERS", owners)], &["a/api", "é/api", "ü/api"]));
    assert_eq!(claims(&report), json!([["a-api", ["a/api"]], ["api", ["é/api"]], ["api-2", ["ü/api"]]]));
}

#[test]
fn a_list_of_people_is_one_area() {
    let owners = "/a/ @ann @bob\n/b/ @Bob @ann\n/c/ @ann\n";
    let report = drafted(&with_folders(&[("CODEOWNERS", owners)], &["a", "b", "c"]));
    assert_eq!(claims(&report), json!([["ann-bob", ["a", "b"]], ["c", ["c"]]]));
}

#[test]
fn members_without_an_owner_stand_beside_the_teams() {
    let files =
        [("CODEOWNERS", "/js/web/kit/ @a/design\n/js/api/ @a/api\n"), ("pnpm-workspace.yaml", "packages: [js/*]")];
    let repo = with_folders(&files, &["js/web/kit"]);
    ["api", "jobs", "web"].iter().for_each(|name| repo.write(&format!("js/{name}/package.json"), "{}"));
    let expected = json!([["design", ["js/web/kit"]], ["api", ["js/api"]], ["jobs", ["js/jobs"]], ["web", ["js/web"]]]);
    assert_eq!(claims(&drafted(&repo)), expected);
}

#[test]
fn a_draft_has_no_terms_however_many_it_proposes() {
    let repo = with_folders(&[("CODEOWNERS", "/shipping-*/ @a/ship\n"), ("CLAUDE.md", "See shipping-zone-1.\n")], &[]);
    (0..20).for_each(|index| repo.write(&format!("shipping-zone-{index}/a.rs"), ""));
    assert_eq!(drafted(&repo)["areas"][0]["terms"], json!([]));
    assert_holds(&repo.read("exposure.toml"), &["# Candidates: [\n#   \"shipping-zone-0\",\n"]);
    assert_eq!(repo.codes(""), [""; 0]);
}

#[test]
fn negations_hold_in_any_order() {
    let folders = ["js/a", "js/b", "js/old"];
    for file in [
        ("pnpm-workspace.yaml", "packages: ['!**/old/**', './js/*/']"),
        ("package.json", r#"{"workspaces": ["!js/old", "js/*"]}"#),
        ("package.json", r#"{"workspaces": {"packages": ["js/{a,{b,old}}", "!js/o*"]}}"#),
        ("package.json", r#"{"workspaces": ["!js/b", "js/[ab]", "js/b"]}"#),
    ] {
        assert_members(&[file], "package.json", &folders, &["js/a", "js/b"]);
    }
}

#[test]
fn cargo_excludes_all_below_a_path_but_a_member_named_in_full() {
    let manifest = "[workspace]\nmembers = ['crates/*', 'x/*/*', 'x/old/b']\nexclude = ['crates/old', 'x/old', 'fuzz']";
    let folders = ["crates/a", "crates/old", "fuzz", "x/old/a", "x/old/b"];
    assert_members(&[("Cargo.toml", manifest)], "Cargo.toml", &folders, &["crates/a", "x/old/b"]);
}

#[test]
fn uv_excludes_by_glob() {
    let manifest = "[tool.uv.workspace]\nmembers = ['py/*']\nexclude = ['py/old-*']";
    assert_members(&[("pyproject.toml", manifest)], "pyproject.toml", &["py/a", "py/old-b"], &["py/a"]);
}

#[test]
fn one_tool_does_not_exclude_the_member_of_another() {
    let files = [("Cargo.toml", "[workspace]\nexclude = ['js']"), ("package.json", r#"{"workspaces": ["js/*"]}"#)];
    assert_members(&files, "package.json", &["js/a"], &["js/a"]);
}

#[test]
fn an_excluded_top_folder_that_is_no_package_keeps_its_area() {
    assert_members(&[("Cargo.toml", "[workspace]\nexclude = ['scripts']")], "run.sh", &["scripts"], &["scripts"]);
}

#[test]
fn go_members_are_the_paths_of_use() {
    let work = "use go/a// one\nuse(\n\t\"./go/b c\"\n\t`./go/d`\n\t// ./go/old\n)\nreplace (\n\tx => ./go/fork\n)\n";
    let folders = ["go/a", "go/b c", "go/d", "go/fork", "go/old"];
    assert_members(&[("go.work", work)], "go.mod", &folders, &["go/a", "go/b c", "go/d"]);
}

#[test]
fn a_folder_without_a_manifest_is_no_member_and_hides_none() {
    for patterns in ["[packages/*, packages/ui/*]", "[packages/**]", "[packages/ui/*]"] {
        let workspace = format!("packages: {patterns}");
        let files = [("pnpm-workspace.yaml", &*workspace), ("packages/notes/a.md", ""), ("packages/py/go.mod", "")];
        let expected = ["packages/py", "packages/ui/a", "packages/ui/b"];
        assert_members(&files, "package.json", &["packages/ui/a", "packages/ui/b"], &expected);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn what_cannot_be_used_is_named_with_its_cause() {
    let rows: [(&str, &[u8], &str); 9] = [
        ("CODEOWNERS", b"\xFF\xFE/\0", "CODEOWNERS is not used: the file is UTF-16"),
        ("CODEOWNERS", b"\r\n/api/ team", "line 2 of CODEOWNERS is not used: an owner must be"),
        (".github/CODEOWNERS", b"!/api/", "line 1 of .github/CODEOWNERS is not used: GitHub has no"),
        ("package.json", b"{", "package.json is not used: line 1: "),
        ("pnpm-workspace.yaml", b"packages: api", "line 1 of pnpm-workspace.yaml is not used: a workspace takes"),
        ("Cargo.toml", b"\n[workspace", "Cargo.toml is not used: line 2: "),
        ("pyproject.toml", b"\xFF\xFE[\0", "pyproject.toml is not used: the file is UTF-16"),
        ("go.work", b"use \"./api", "line 1 of go.work is not used: a quote is not closed"),
        ("go.work", b"use (\n./api", "line 1 of go.work is not used: its block is not closed"),
    ];
    for (path, content, warning) in rows {
        let repo = with_folders(&[], &["api"]);
        repo.write(path, content);
        let output = repo.run("init --print");
        assert_holds(&output.stderr, &[&format!("warning: {warning}")]);
        assert_holds(&output.stdout, &["paths = [\"api\"]"]);
    }
    let repo = with_folders(&[("docs/CODEOWNERS", "/api/ @a/old")], &["api"]);
    repo.link("CODEOWNERS", "gone");
    let output = repo.run("init");
    assert_holds(&output.stderr, &["CODEOWNERS is not used: a symlink that leads nowhere"]);
    assert_holds(&output.stdout, &["from the top folders"]);
}
