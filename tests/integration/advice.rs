//! `exposure advise`: each kind of move, and those that would do harm.

use serde_json::{Value, json};

use crate::support::{AREAS, Repo, assert_holds, items, on_terminal, skill, text, typing};

const LONG: &str = "Write the subject of a commit in the imperative, and say in its body why the change was needed.";

/// Three services, of which none is most of the repository.
pub(crate) fn shop(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new(files);
    for service in ["billing", "search", "stock"] {
        repo.write(&format!("services/{service}/package.json"), "{}");
        (0..10).for_each(|n| repo.write(&format!("services/{service}/src/{service}{n}.ts"), ""));
    }
    repo
}

pub(crate) fn about(service: &str) -> String {
    let line =
        |n| format!("- Step {n} of the work on {service} is done in `services/{service}/src/{service}{n}.ts`.\n");
    (0..6).map(line).collect()
}

fn root() -> String {
    format!(
        "# Shop\n\n## Commits\n\n{LONG}\n\n## Billing\n\nSee [the code](services/billing/src/).\n\n{}",
        about("billing")
    )
}

fn moves(repo: &Repo) -> Vec<Value> {
    items(&repo.json("advise")["moves"]).to_vec()
}

/// Makes the one move that there is, checks its price, and gives it.
#[track_caller]
fn make(repo: &Repo, kind: &str) -> Value {
    let (before, [found]) =
        (repo.json("")["start_tokens"].as_u64().unwrap(), <[Value; 1]>::try_from(moves(repo)).unwrap());
    assert_eq!(found["kind"], kind);
    repo.text(&format!("advise --apply {}", text(&found["id"])));
    assert_eq!(repo.json("")["start_tokens"], before - found["saves"].as_u64().unwrap());
    assert_eq!(repo.codes(""), [""; 0]);
    assert_eq!(moves(repo), [Value::Null; 0]);
    found
}

#[test]
fn a_section_of_one_client_becomes_a_gated_rule() {
    let repo = shop(&[("CLAUDE.md", &root())]);
    let found = make(&repo, "scope");
    assert_eq!(
        json!([found["folder"], found["first_line"], found["last_line"], found["safe"]]),
        json!(["services/billing", 7, 16, false])
    );
    assert_eq!(found["share_of_files"], 0.324);
    let head =
        "---\npaths: [\"services/billing/**\"]\n---\n\n# Billing\n\nSee [the code](../../services/billing/src/).\n\n";
    assert_eq!(repo.read(".claude/rules/billing.md"), head.to_owned() + &about("billing"));
    assert_eq!(repo.read("CLAUDE.md"), format!("# Shop\n\n## Commits\n\n{LONG}\n"));
}

#[test]
fn a_shared_section_goes_to_the_folder_where_both_clients_find_it() {
    let repo = shop(&[("AGENTS.md", &root()), ("CLAUDE.md", "@AGENTS.md\n")]);
    make(&repo, "scope");
    assert_eq!(repo.read("services/billing/CLAUDE.md"), "@AGENTS.md\n");
    assert_holds(&repo.read("services/billing/AGENTS.md"), &["## Billing\n\nSee [the code](src/)."]);
    assert!(
        repo.read("AGENTS.md")
            .ends_with("## Billing\n\nFor work in `services/billing`, read `services/billing/AGENTS.md`.\n")
    );
    for flags in ["--read services/billing/src/billing1.ts", "--harness codex --root services/billing"] {
        assert_holds(&repo.text(&format!("show {flags}")), &["Step 5"]);
    }
}

#[test]
fn a_rule_and_a_skill_are_gated_but_never_an_agent_or_command() {
    let text =
        skill("charge", "Changes how a charge is made, and how it is retried after a failure.") + &about("billing");
    for path in [".claude/rules/billing.md", ".claude/skills/charge/SKILL.md"] {
        let repo = shop(&[(path, &text)]);
        make(&repo, "scope");
        assert_holds(&repo.read(path), &["paths: [\"services/billing/**\"]\n"]);
    }
    assert_eq!(
        moves(&shop(&[(".claude/agents/charge.md", &text), (".claude/commands/pay.md", &text)])),
        [Value::Null; 0]
    );
}

#[test]
fn a_rule_on_one_language_waits_for_its_files() {
    let repo = shop(&[(".claude/rules/python-style.md", LONG), ("tools/a.py", "")]);
    make(&repo, "file_type");
    assert_holds(&repo.read(".claude/rules/python-style.md"), &["paths: [\"**/*.py\"]"]);
}

#[test]
fn a_rule_about_a_task_or_meant_for_all_stays() {
    let always = format!("---\nalwaysApply: true\n---\n{}", about("billing"));
    let repo = shop(&[(".claude/rules/commits.md", &about("billing")), (".claude/rules/billing.md", &always)]);
    assert_eq!(moves(&repo), [Value::Null; 0]);
}

#[test]
fn the_area_map_decides_the_folder_and_names_the_owner() {
    let config = format!("{AREAS}\n[exposure.skill_areas]\ncharge = 'search'\n");
    let text =
        skill("charge", "Changes how a charge is made, and how it is retried after a failure.") + &about("billing");
    let found = make(&shop(&[("exposure.toml", &config), (".claude/skills/charge/SKILL.md", &text)]), "scope");
    assert_eq!(found["folder"], "services/search");
    let config =
        "[[exposure.areas]]\nname = 'pay'\nowner = '@shop/pay'\npaths = ['services/billing']\nterms = ['invoice']\n";
    let found = make(&shop(&[("exposure.toml", config), (".claude/rules/invoice.md", LONG)]), "scope");
    assert_eq!(json!([found["folder"], found["owner"]]), json!(["services/billing", "@shop/pay"]));
}

#[test]
fn a_rule_that_texts_point_to_becomes_a_document() {
    let (rule, user) = (LONG.repeat(3), skill("triage", "Sorts.") + "Follow `.claude/rules/tickets.md`.\n");
    let repo = shop(&[
        (".claude/rules/tickets.md", &rule),
        (".claude/skills/triage/SKILL.md", &user),
        ("docs/a.md", "[It](../.claude/rules/tickets.md#top)\n"),
    ]);
    assert_eq!(moves(&repo), [Value::Null; 0], "a skill may name a rule that all work follows");
    repo.write("CLAUDE.md", "When you file a ticket, read `tickets.md`.\n");
    make(&repo, "reference");
    assert_eq!(repo.read(".claude/references/tickets.md"), rule);
    assert_eq!(repo.read("CLAUDE.md"), "When you file a ticket, read `.claude/references/tickets.md`.\n");
    assert_eq!(repo.read("docs/a.md"), "[It](../.claude/references/tickets.md#top)\n");
    assert_holds(&repo.read(".claude/skills/triage/SKILL.md"), &["`.claude/references/tickets.md`"]);
}

#[test]
fn a_heavy_import_becomes_a_pointer_but_a_bridge_stays() {
    let guide = format!("# Release steps\n\n{}", LONG.repeat(40));
    let repo = shop(&[
        ("CLAUDE.md", "@AGENTS.md\n\n@docs/guide.md\n"),
        ("AGENTS.md", &"Be brief. ".repeat(400)),
        ("docs/guide.md", &guide),
    ]);
    make(&repo, "pointer");
    assert_eq!(
        repo.read("CLAUDE.md"),
        "@AGENTS.md\n\nBefore work that \"Release steps\" covers, read `docs/guide.md`.\n"
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_skill_becomes_manual_for_every_client_unless_another_runs_it() {
    let repo = shop(&[(".agents/skills/hotfix/SKILL.md", &(skill("hotfix", LONG) + "Explicit invocation only.\n"))]);
    repo.link(".claude/skills", "../.agents/skills");
    repo.write(".agents/skills/watch/SKILL.md", skill("watch", "Watches.") + "Then run /hotfix.\n");
    assert_eq!(moves(&repo), [Value::Null; 0]);
    repo.remove(".agents/skills/watch/SKILL.md");
    assert_eq!(make(&repo, "manual")["safe"], true);
    assert_eq!(repo.json("--harness codex")["start_tokens"], 0);
    assert_eq!(
        make(&shop(&[(".claude/skills/ship/SKILL.md", &(skill("ship", LONG) + "Run `git push`.\n"))]), "manual")["safe"],
        false
    );
}

#[test]
fn a_lost_gate_is_repaired() {
    let repo = shop(&[(".claude/rules/a.md", &format!("---\nglobs: services/stock/**\n---\n{LONG}\n"))]);
    assert_eq!(make(&repo, "repair")["safe"], true);
}

#[test]
fn a_duplicate_goes_only_where_every_client_keeps_a_copy() {
    let (shared, rule) =
        (format!("# All\n\n{LONG}\n"), format!("# Git\n\n## Commits\n\n{LONG}\n\n## Tags\n\nSign them.\n"));
    let repo = shop(&[("AGENTS.md", &shared), ("CLAUDE.md", "@AGENTS.md\n"), (".claude/rules/git.md", &rule)]);
    assert_eq!(make(&repo, "duplicate")["safe"], true);
    assert_eq!(
        (repo.read("AGENTS.md"), &*repo.read(".claude/rules/git.md")),
        (shared.clone(), "# Git\n\n## Tags\n\nSign them.\n")
    );

    let repo = shop(&[("CLAUDE.md", &format!("@AGENTS.md\n\n{LONG}\n\nBe brief.\n")), ("AGENTS.md", &shared)]);
    make(&repo, "duplicate");
    assert_eq!((repo.read("AGENTS.md"), &*repo.read("CLAUDE.md")), (shared.clone(), "@AGENTS.md\n\nBe brief.\n"));
    assert_eq!(
        moves(&shop(&[("CLAUDE.md", &shared), (".claude/rules/git.md", &rule.replace("why", "when"))])),
        [Value::Null; 0]
    );
}

#[test]
fn a_move_says_which_descriptions_it_brings_back() {
    let repo = shop(&[(".claude/skills/charge/SKILL.md", &(skill("charge", &LONG.repeat(9)) + &about("billing")))]);
    (0..30).for_each(|n| {
        repo.write(&format!(".claude/skills/s{n:02}/SKILL.md"), skill(&format!("s{n:02}"), &LONG.repeat(9)));
    });
    assert!(!items(&moves(&repo)[0]["restores"]).is_empty(), "{:#?}", moves(&repo));
}

#[test]
fn a_gate_that_most_files_open_ranks_down() {
    let repo =
        shop(&[(".claude/rules/billing.md", &(about("billing") + LONG)), (".claude/rules/stock.md", &about("stock"))]);
    assert_eq!(moves(&repo)[0]["folder"], "services/billing");
    (0..40).for_each(|n| repo.write(&format!("services/billing/data/{n}.json"), ""));
    assert_eq!(moves(&repo)[0]["folder"], "services/stock");
}

#[test]
fn a_declined_move_stays_away_while_its_lines_shift() {
    let repo = shop(&[("CLAUDE.md", &root()), ("exposure.toml", "# Ours.\r\n[lint]\r\n")]);
    let id = text(&moves(&repo)[0]["id"]).to_owned();
    repo.text(&format!("advise --decline {id}"));
    assert!(
        repo.read("exposure.toml").starts_with(&format!("# Ours.\r\n[lint]\r\n\r\n[[declined]]\r\nid = \"{id}\"\r\n"))
    );
    repo.write("CLAUDE.md", format!("Hello.\n\n{}", root()));
    assert_eq!(moves(&repo), [Value::Null; 0]);
    assert_holds(&repo.error(&format!("advise --apply {id}")), &["no move has the id"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal")]
fn a_terminal_is_shown_the_way_and_asked_about_each_move() {
    let repo =
        shop(&[(".claude/rules/billing.md", &(about("billing") + LONG)), (".claude/rules/stock.md", &about("stock"))]);
    assert_holds(&on_terminal(&mut repo.command("")), &["2 moves would cut the start", "exposure advise"]);
    assert!(!repo.text("").contains("advise"));
    assert_holds(&repo.error("advise --apply"), &["terminal"]);
    assert_holds(&repo.text("advise --apply safe"), &["No move was made"]);

    assert_holds(
        &typing("d\ny\n", &mut repo.command("advise --apply")),
        &["+paths: [\"services/billing/**\"]", "Made 1 move"],
    );
    assert!(
        repo.read(".claude/rules/stock.md").contains("paths")
            && !repo.read(".claude/rules/billing.md").contains("paths")
    );
    assert_eq!(moves(&repo), [Value::Null; 0]);
}

#[test]
fn a_copy_is_dropped_alike_under_every_line_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        let rule = format!("# Git\n\nRebase.\n\n{LONG}\n\nSign.\n").replace('\n', ending);
        let repo = Repo::new(&[("CLAUDE.md", &format!("{LONG}\n")), (".claude/rules/git.md", &rule)]);
        repo.text("advise --apply safe");
        assert_eq!(repo.read(".claude/rules/git.md"), "# Git\n\nRebase.\n\nSign.\n".replace('\n', ending));
    }
}
