//! Advice and fix-all in the editor do what the command line does.

use serde_json::{Value, json};

use crate::advice::{about, shop};
use crate::support::{Client, Repo, apply_edit, assert_holds, items, text};

fn repo() -> Repo {
    shop(&[("CLAUDE.md", &format!("# Shop\n\nBe brief.\n\n## Billing\n\n{}\n## Style\n\nTabs.\n", about("billing")))])
}

fn editor(repo: &Repo) -> Client {
    let workspace = json!({ "applyEdit": true, "codeLens": { "refreshSupport": true } });
    Client::with(repo, &json!({ "capabilities": { "workspace": workspace } }))
}

fn lenses(client: &mut Client, path: &str) -> Vec<Value> {
    let lenses = client.request("textDocument/codeLens", client.document(path));
    items(&lenses).iter().filter(|it| it["command"]["command"] == "exposure.move").cloned().collect()
}

fn actions(client: &mut Client, path: &str, cursor: &str, only: &[&str]) -> Vec<Value> {
    let mut params = client.cursor(path, cursor);
    params["range"] = json!({ "start": params["position"], "end": params["position"] });
    params["context"] = json!({ "diagnostics": [], "only": only });
    items(&client.request("textDocument/codeAction", params)).to_vec()
}

#[test]
fn a_section_has_a_lens_a_hover_and_an_action_for_its_move() {
    let (repo, by_command) = (repo(), repo());
    let saving = format!("saves ~{} tokens at start", repo.json("advise")["moves"][0]["saves"]);
    let mut client = editor(&repo);
    let [lens] = <[Value; 1]>::try_from(lenses(&mut client, "CLAUDE.md")).unwrap();
    assert_eq!(client.covered("CLAUDE.md", &lens["range"]), "## Billing");
    let summary = text(&lens["command"]["title"]).strip_prefix(&format!("{saving} · ")).unwrap();
    assert_holds(summary, &["Move the section \"Billing\""]);
    let hover = client.request("textDocument/hover", client.cursor("CLAUDE.md", "## Bil|ling"));
    assert_holds(text(&hover["contents"]["value"]), &["It saves about ", "Evidence: ", "does not load until"]);
    assert!(!text(&hover["contents"]["value"]).contains('\\'), "Neovim shows each backslash");

    assert_eq!(actions(&mut client, "CLAUDE.md", "Ta|bs", &["refactor"]), [Value::Null; 0]);
    assert_eq!(actions(&mut client, "CLAUDE.md", "Step |3", &["quickfix"]), [Value::Null; 0]);
    let [action] = <[Value; 1]>::try_from(actions(&mut client, "CLAUDE.md", "Step |3", &["refactor"])).unwrap();
    assert_eq!((&action["kind"], &action["title"]), (&json!("refactor"), &json!(format!("{summary} · {saving}"))));

    client.request("workspace/executeCommand", lens["command"].clone());
    assert_eq!(client.answer("workspace/applyEdit", json!({ "result": { "applied": true } }))["edit"], action["edit"]);
    apply_edit(&repo, &client, &action["edit"]);
    by_command.text("advise --apply all");
    assert_eq!(repo.snapshot(), by_command.snapshot());
    client.hint("CLAUDE.md");
    assert_eq!(lenses(&mut client, "CLAUDE.md"), [Value::Null; 0]);
    assert_holds(&client.call("workspace/executeCommand", lens["command"].clone()).to_string(), &["no longer holds"]);
}

#[test]
fn a_lens_keeps_its_place_and_an_action_takes_the_unsaved_text() {
    let repo = repo();
    let mut client = editor(&repo);
    client.open("CLAUDE.md");
    lenses(&mut client, "CLAUDE.md");
    client.replace("CLAUDE.md", "Be brief.", "Be\nvery\nbrief.");
    client.replace("CLAUDE.md", "Step 3", "Stage 3");
    let moved = lenses(&mut client, "CLAUDE.md");
    assert_eq!(client.covered("CLAUDE.md", &moved[0]["range"]), "## Billing");
    assert_holds(&actions(&mut client, "CLAUDE.md", "Stage |3", &[])[0]["edit"].to_string(), &["Stage 3"]);
}

#[test]
fn a_listing_has_the_lens_of_its_own_move_and_none_once_that_is_declined() {
    const SKILL: &str = ".claude/skills/cut/SKILL.md";
    let repo = repo();
    repo.write(SKILL, "---\ndescription: Cuts a release. Explicit invocation only.\n---\nGo.\n");
    let mut client = editor(&repo);
    let [lens] = <[Value; 1]>::try_from(lenses(&mut client, SKILL)).unwrap();
    assert_holds(text(&lens["command"]["title"]), &["wait until a user runs it", "saves ~"]);
    repo.text(&format!("advise --decline {}", text(&lens["command"]["arguments"][0]["id"])));
    client.hint("exposure.toml");
    assert_eq!(lenses(&mut client, SKILL), [Value::Null; 0]);
}

#[test]
fn fix_all_leaves_a_file_as_the_command_line_does() {
    const RULE: &str = ".claude/rules/db.md";
    let files = [
        (RULE, "---\r\ndescription: Use: always\r\nglobs: *.sql\r\n---\r\nForward only, see [it](../../DB/a.sql).\r\n"),
        (".claude/rules/other.md", "---\nglobs: \"db/**\"\n---\nOther.\n"),
        ("db/a.sql", ""),
    ];
    let (repo, by_command) = (Repo::new(&files), Repo::new(&files));
    let mut client = editor(&repo);
    for kind in ["source", "source.fixAll", "source.fixAll.exposure"] {
        assert_eq!(actions(&mut client, RULE, "For|ward", &[kind])[0]["kind"], "source.fixAll.exposure");
    }
    assert_eq!(actions(&mut client, RULE, "For|ward", &["source.fixAll.other"]), [Value::Null; 0]);
    let action = actions(&mut client, RULE, "For|ward", &["source.fixAll"]).remove(0);
    assert_holds(text(&action["title"]), &["saves ~"]);
    apply_edit(&repo, &client, &action["edit"]);
    by_command.run(&format!("validate --fix {RULE}"));
    assert_holds(&repo.read(RULE), &["paths"]);
    assert_eq!(repo.snapshot(), by_command.snapshot());
    client.hint(RULE);
    assert_eq!(actions(&mut client, RULE, "For|ward", &["source.fixAll"]), [Value::Null; 0]);
}

#[test]
fn the_report_has_words_for_people_and_a_budget_points_to_advice() {
    let repo = Repo::new(&[
        ("CLAUDE.md", &"x".repeat(39_000)),
        ("web/CLAUDE.md", "Web.\n"),
        ("exposure.toml", "tokenizer = \"bytes\"\n[exposure]\nstart_budget = 2000\n"),
    ]);
    let mut client = editor(&repo);
    let report = client.request("exposure/summary", json!({}));
    assert_holds(text(&report["text"]), &["2,000 tokens, 8,000 over", "on demand: CLAUDE.md 1", "~10,000 CLAUDE.md\n"]);
    assert!(!text(&report["text"]).contains('_'), "{report}");
    assert_holds(&repo.text(""), &["on_demand: claude_md 1", "~10000 claude_md CLAUDE.md\n"]);
    let hover = client.request("textDocument/hover", client.cursor("exposure.toml", "20|00"));
    assert_holds(text(&hover["contents"]["value"]), &["exposure advise"]);
}
