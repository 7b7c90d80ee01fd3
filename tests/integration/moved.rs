//! Claims, gate patterns and globs whose folder is gone.

use crate::support::{Client, Repo, text};

const RULE: &str = ".claude/rules/ui.md";
const NONE: [&str; 0] = [];

fn area(claims: &str) -> String {
    format!("[[exposure.areas]]\nname = 'pay'\npaths = [{claims}]\n")
}

fn gated(patterns: &str) -> String {
    format!("---\npaths: [{patterns}]\n---\nUse tabs.\n")
}

fn messages(repo: &Repo) -> Vec<String> {
    repo.findings("").iter().map(|it| text(&it["message"]).to_owned()).collect()
}

#[test]
fn a_dead_claim_is_reported_among_live_ones() {
    let claims = "'libs/tax', 'libs/ledgre', 'libs/t*', 'libs/u*', 'libs/*', 'apps/*', '!libs/old'";
    let repo = Repo::new(&[("exposure.toml", &area(claims)), ("libs/tax/a.rs", ""), ("libs/util.rs", "")]);
    let expected = ["libs/ledgre", "libs/u*", "apps/*"]
        .map(|claim| format!("the claim \"{claim}\" of area \"pay\" names no folder, so the area owns nothing there"));
    let mut found = messages(&repo);
    found.sort_by_key(|message| expected.iter().position(|it| it == message));
    assert_eq!(found, expected);
}

#[test]
fn a_claim_on_what_another_checkout_may_have_is_not_dead() {
    let repo = Repo::committed(&[
        ("exposure.toml", &area("'gen', 'out', 'gen/v*', 'libs/tax', 'libs/t*'")),
        (".gitignore", "gen/\nout/*\n"),
        ("libs/tax/a.rs", ""),
    ]);
    assert_eq!(repo.codes(""), NONE);
    assert_eq!(repo.cloned("--sparse").codes(""), NONE);
}

#[test]
fn an_accepted_claim_is_not_stale_while_the_map_is_unusable() {
    let repo = Repo::new(&[("exposure.toml", &area("'soon'")), ("web/a.ts", "")]);
    repo.text("accept --reason Planned.");
    assert_eq!(repo.codes(""), NONE);
    repo.write("exposure.toml", repo.read("exposure.toml").replace("'pay'", "'Pay'"));
    assert_eq!(repo.codes(""), ["exposure.toml AR9W5"]);
}

#[test]
fn a_dead_pattern_is_reported_among_live_ones() {
    for pattern in ["web/kit/**", "web/kit/*.css", "web/kit/a.css", "web/kit/", "web/kit", "web/{kit,shop}/**"] {
        let repo = Repo::new(&[(RULE, &gated(&format!("'web/*.ts', '{pattern}'"))), ("web/a.ts", "")]);
        let message = format!(
            "the pattern \"{pattern}\" of rule \"ui\" names web/kit, which does not exist, so Claude Code does not load it \
             for those files"
        );
        assert_eq!(messages(&repo), [message]);
    }
}

#[test]
fn a_spare_pattern_is_no_fault() {
    let spares = ["web/**/*.jsx", "web/Makefile", "web/b.ts", "**/kit/**", "!web/old/**", "web/gen/**", "WEB/*.ts"];
    for pattern in spares.into_iter().chain(["next/app/**", ".tool/runs/**"]) {
        let rule = gated(&format!("'web/*.ts', '{pattern}'"));
        let repo = Repo::new(&[(RULE, &rule), ("web/a.ts", ""), (".gitignore", "gen/\n"), ("next/.gitkeep", "")]);
        assert_eq!(repo.codes(""), NONE, "{pattern}");
    }
}

#[test]
fn a_gate_that_is_dead_as_a_whole_has_one_finding() {
    assert_eq!(Repo::new(&[(RULE, &gated("'a/b/**', 'c/d/**'"))]).codes(""), [format!("{RULE} EX202")]);
}

#[test]
fn a_dead_glob_of_the_configuration_is_an_info() {
    let config = "exclude = ['old/**', 'web/**', 'fixtures', '**/x/**', 'gen/**']\n[lint]\n\
                  ignore_paths = ['web/a.md']\n[[lint.ignore_rules]]\nrules = ['EX303']\npaths = ['web/kit/*.md']\n";
    let repo = Repo::new(&[("exposure.toml", config), ("web/a.ts", ""), (".gitignore", "gen/\n")]);
    let expected = [
        "the glob \"old/**\" in exclude names old, which does not exist, so it covers nothing",
        "the glob \"web/a.md\" in ignore_paths names web/a.md, which does not exist, so it covers nothing",
        "the glob \"web/kit/*.md\" in ignore_rules names web/kit, which does not exist, so it covers nothing",
    ];
    assert_eq!(messages(&repo), expected);
    assert_eq!(repo.run("validate --strict").code, 0);
}

#[test]
fn the_server_follows_a_folder_that_goes_and_returns() {
    let repo = Repo::new(&[
        ("exposure.toml", &format!("lint.ignore_paths = ['web/kit/**']\n{}", area("'web/kit', 'web/k*'"))),
        (RULE, &gated("'web/*.ts', 'web/kit/**'")),
        ("web/a.ts", ""),
        ("web/kit/a.css", ""),
    ]);
    let mut client = Client::start(&repo);
    assert_eq!(client.codes(), NONE);
    repo.remove("web/kit");
    let claim = "exposure.toml EX503";
    client.wait_for_codes(&[&format!("{RULE} EX204"), "exposure.toml EX504", claim, claim]);
    repo.write("web/kit/a.css", "");
    client.wait_for_codes(&[]);
}
