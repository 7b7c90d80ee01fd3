//! What the HTML page says. `editors/vscode/test/page.test.mjs` tries it in a browser.

use serde_json::json;

use crate::support::{AREAS, Client, Repo, assert_holds, items, skill, slashed, text};

fn example() -> Repo {
    let repo = Repo::example();
    repo.git("init -q -b main");
    repo.commit();
    repo.append("docs/conventions.md", "\nWrite the test first.\n");
    repo.commit();
    repo
}

fn section<'a>(page: &'a str, id: &str) -> &'a str {
    page.split(&format!("id=\"{id}\"")).nth(1).and_then(|rest| rest.split("</section>").next()).unwrap()
}

#[test]
fn the_page_says_what_the_reports_do() {
    let repo = example();
    let output = repo.run("--format html");
    let (page, report) = (&output.stdout, repo.json(""));
    assert_eq!(output.code, 2, "the example is over its budget");
    assert_holds(page, &[&format!("~{} tokens</em>", report["start_tokens"]), "over the budget of 300"]);
    assert_holds(section(page, "files"), &["shipping", "@acme/shipping", "docs/conventions.md"]);
    let clients = repo.json("clients");
    for client in items(&clients["clients"]) {
        assert_holds(section(page, "clients"), &[&format!("~{}<", client["start_tokens"])]);
    }
    let (advice, history) = (repo.json("advise"), repo.json("history"));
    assert!(!items(&advice["moves"]).is_empty() && items(&history["points"]).len() == 2);
    for row in items(&advice["moves"]) {
        assert_holds(section(page, "advice"), &[&format!("advise --apply {}", text(&row["id"]))]);
    }
    for finding in repo.findings("") {
        assert_holds(section(page, "findings"), &[text(&finding["code"]), text(&finding["path"])]);
    }
    for point in items(&history["points"]) {
        assert_holds(section(page, "history"), &[&text(&point["commit"])[..10]]);
    }
}

#[test]
fn the_page_is_the_same_in_every_run_and_clone() {
    let repo = example();
    let page = repo.text("--format html");
    assert_eq!(page, repo.text("--format html"));
    assert_eq!(page, repo.cloned("").text("--format html"));
}

#[test]
#[cfg_attr(windows, ignore = "needs a name that Windows forbids")]
fn a_repositorys_text_stays_text() {
    let hostile = "<x-y a=\"b\">";
    let repo = Repo::committed(&[
        (&format!(".claude/rules/{hostile}.md"), &format!("# {hostile}\nMind the invoice {hostile}.")),
        (".claude/agents/a.md", &skill(hostile, "Reviews.")),
        (".mcp.json", &json!({ "mcpServers": { hostile: { "command": "x" } } }).to_string()),
        ("exposure.toml", &AREAS.replace("\"team-billing\"", &format!("'{hostile}'"))),
    ]);
    repo.write("CLAUDE.md", "Be brief.");
    repo.git("add -A");
    repo.git("commit -qm <x-y>");
    let page = repo.text("--format html --mcp-server-tokens 5");
    assert!(!page.contains("<x-y") && !page.contains("a=\"b\""));
    for id in ["findings", "clients", "history", "files"] {
        assert_holds(section(&page, id), &["&lt;x-y"]);
    }
}

#[test]
fn a_page_without_a_history_says_why() {
    let repo = Repo::new(&[]);
    repo.remove(".git");
    let page = repo.text("--format html");
    assert_holds(&page, &["0 tokens", "no history to show: this folder is not a Git repository"]);
    assert!(!page.contains(repo.root.to_str().unwrap()));
    assert_holds(&example().cloned("--filter=blob:none").text("--format html"), &["lacks a version of"]);
    assert_holds(&repo.error("clients --format html"), &["no format html"]);
}

#[test]
fn every_report_can_go_to_a_file() {
    let repo = example();
    let file = repo.outside().join("report");
    let commands = "--format=html, history, validate, advise, why CLAUDE.md, show, clients, inventory, diff HEAD~, \
                    starts, areas, leakage, collisions, explain, schema history, init --print";
    for arguments in commands.split(", ").chain([""]) {
        assert_eq!(repo.text(&format!("{arguments} --output {}", file.display())), "");
        assert_eq!(std::fs::read_to_string(&file).unwrap(), repo.text(arguments), "{arguments}");
    }
}

#[test]
fn the_servers_page_links_to_files_and_changes_nothing() {
    let repo = example();
    let mut client = Client::start(&repo);
    let report = client.request("exposure/report", json!({}));
    let answer = client.request("exposure/page", json!({}));
    let link = format!("href=\"file:///{}/docs/conventions.md#L1\"", slashed(&repo.root).trim_start_matches('/'));
    assert_holds(text(&answer["html"]), &[&link, "advise --apply", "The largest jumps"]);
    assert_eq!(client.request("exposure/report", json!({})), report);
}
