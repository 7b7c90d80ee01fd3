//! Each feature of the server, on files with CRLF and text outside ASCII before the cursor.

use serde_json::{Value, json};

use crate::support::{AI_RULEZ, Client, Repo, apply_edit, assert_holds, items, skill, text};

const SKILL: &str = ".claude/skills/pay/SKILL.md";
const AREAS: &str = r#"# Größen 😀
[[area]]
name = "billing"
owner = "équipe-😀"
paths = ["services/billing"]
terms = ["größe", "invoice"]

[[area]]
name = "search"
paths = ["services/search"]
terms = ["reindex"]

[skill_areas]
pay = "billing"
"#;

fn workspace() -> (Repo, Client) {
    let files = [
        ("exposure.toml", "# é\n[exposure]\nareas_file = \"areas.toml\"\nstart_budget = 100\n"),
        ("areas.toml", AREAS),
        ("CLAUDE.md", "# Café\n\n😀 Read @docs/é.md first.\n\n## Tests\nRun them.\n"),
        ("docs/é.md", &"x".repeat(39)),
        (SKILL, &skill("pay", "Päys 😀 an invoice.")),
        (".claude/agents/clerk.md", "---\nname: clerk\ndescription: Hélps 😀.\nskills: [pay]\n---\n"),
        ("services/billing/CLAUDE.md", "😀 Each invoice.\n"),
    ];
    let repo = Repo::new(&[]);
    repo.make_claimed_folders("");
    files.iter().for_each(|(path, content)| repo.write(path, content.replace('\n', "\r\n")));
    let symbols = json!({ "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } });
    let options = json!({ "tokenizer": "bytes" });
    let client =
        Client::with(&repo, &json!({ "capabilities": { "textDocument": symbols }, "initializationOptions": options }));
    (repo, client)
}

fn hover(client: &mut Client, path: &str, marked: &str) -> String {
    let hover = client.request("textDocument/hover", client.cursor(path, marked));
    hover["contents"]["value"].as_str().unwrap_or_default().to_owned()
}

fn lenses(client: &mut Client, path: &str) -> Vec<String> {
    let lenses = client.request("textDocument/codeLens", client.document(path));
    items(&lenses).iter().map(|it| text(&it["command"]["title"]).to_owned()).collect()
}

fn located(client: &mut Client, method: &str, path: &str, marked: &str) -> Vec<String> {
    let mut params = client.cursor(path, marked);
    params["context"] = json!({ "includeDeclaration": true });
    let locations = client.request(&format!("textDocument/{method}"), params);
    items(&locations).iter().map(|it| client.located(it)).collect()
}

/// Opens `marked` as the file's text, and gives what each item would make of the word at the cursor.
fn completions(client: &mut Client, path: &str, marked: &str) -> Vec<String> {
    let marked = marked.replace('\n', "\r\n");
    client.open_as(path, &marked.replace('|', ""));
    let found = client.request("textDocument/completion", client.cursor(path, &marked));
    let described =
        |it: &Value| format!("{}>{}", client.covered(path, &it["textEdit"]["range"]), text(&it["textEdit"]["newText"]));
    let found = items(&found).iter().map(described).collect();
    client.close(path);
    found
}

#[test]
fn a_leak_is_underlined_as_it_is_typed_and_points_to_its_term() {
    let (_repo, mut client) = workspace();
    client.open(SKILL);
    client.replace(SKILL, "invoice", "order");
    assert_eq!(client.codes(), [""; 0]);
    client.replace(SKILL, "order", "Größe");
    assert_eq!(client.codes(), [format!("{SKILL} AR9W0")]);
    let leak = &client.diagnostics[SKILL][0];
    assert_eq!((client.covered(SKILL, &leak["range"]), &leak["source"]), ("Größe".into(), &"exposure".into()));
    assert_eq!(client.located(&leak["relatedInformation"][0]["location"]), "areas.toml: größe");
}

#[test]
fn columns_count_bytes_for_a_client_that_offers_that() {
    let (repo, utf16) = workspace();
    let utf8 =
        Client::with(&repo, &json!({ "capabilities": { "general": { "positionEncodings": ["utf-8", "utf-16"] } } }));
    let columns = [&utf16, &utf8].map(|it| {
        json!([it.offer["capabilities"]["positionEncoding"], it.diagnostics[SKILL][0]["range"]["start"]["character"]])
    });
    assert_eq!(json!(columns), json!([["utf-16", 24], ["utf-8", 27]]));
}

#[test]
fn the_hover_of_an_artifact_has_area_phase_and_cost() {
    let (_repo, mut client) = workspace();
    let says = [
        "billing, owned by équipe-😀",
        "at start",
        "about 7 tokens at start",
        "7% of the budget of 100",
        "when invoked",
        "Claude Code 2.",
    ];
    assert_holds(&hover(&mut client, SKILL, "name: p|ay"), &says);
    assert_holds(
        &hover(&mut client, "CLAUDE.md", "@docs/é.|md"),
        &["docs/é.md", "CLAUDE.md imports it", "about 10 tokens"],
    );
    assert_eq!(hover(&mut client, SKILL, "The st|eps"), "");
}

#[test]
fn terms_keys_and_areas_have_hovers() {
    let (_repo, mut client) = workspace();
    assert_holds(&hover(&mut client, SKILL, "an inv|oice"), &["`invoice` is a term of **billing**"]);
    assert_holds(&hover(&mut client, SKILL, "descr|iption"), &["`description`:", "Claude Code", "Codex"]);
    assert_holds(
        &hover(&mut client, "areas.toml", "name = \"bil|ling"),
        &["**Area billing**", "2 artifacts", "1 leak"],
    );
    assert_holds(&hover(&mut client, "exposure.toml", "start_b|udget"), &["AR9W3"]);
}

#[test]
fn the_hover_of_a_stray_file_says_why_it_never_loads() {
    let (_repo, mut client) = workspace();
    let path = ".claude/skills/é/deep/SKILL.md";
    client.open_as(path, &skill("deep", "Dives."));
    assert_holds(&hover(&mut client, path, "de|ep"), &["never", ".claude/skills/deep/SKILL.md"]);
}

#[test]
fn a_hover_never_holds_a_link_or_an_image_of_the_repository() {
    let (_repo, mut client) = workspace();
    client.open_as("areas.toml", &AREAS.replace("équipe-😀", "![a](command:b) <img src=c> https://example.com"));
    let card = hover(&mut client, SKILL, "name: p|ay");
    let events: Vec<_> = pulldown_cmark::Parser::new(&card).map(|event| format!("{event:?}")).collect();
    assert!(
        card.contains("img")
            && !events.iter().any(|it| it.contains("Start(Link") || it.contains("Start(Image") || it.contains("Html(")),
        "{card}"
    );
}

#[test]
fn lenses_and_hints_follow_unsaved_edits() {
    let (_repo, mut client) = workspace();
    assert_eq!(lenses(&mut client, SKILL), ["at start · ~7 tokens · +4 when invoked · billing · 7% of the budget"]);
    assert_eq!(lenses(&mut client, "areas.toml")[0], "2 artifacts · ~7 tokens at start · ~5 tokens later · 1 leak");
    client.open(SKILL);
    client.replace(SKILL, "name: pay", "disable-model-invocation: true");
    assert_holds(&lenses(&mut client, SKILL)[0], &["manual"]);

    client.open_as("areas.toml", &format!("{AREAS}typing = "));
    assert_eq!(lenses(&mut client, "areas.toml"), ["no figures until the configuration is valid"; 2]);

    client.open_as("docs/é.md", &"x".repeat(78));
    let mut params = client.document("CLAUDE.md");
    params["range"] = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9, "character": 0 } });
    let hints = client.request("textDocument/inlayHint", params);
    assert_eq!(
        (&hints[0]["label"], &hints[0]["position"]),
        (&"~20 tokens".into(), &client.cursor("CLAUDE.md", "é.md|")["position"])
    );
}

#[test]
fn completion_in_the_configuration() {
    let (_repo, mut client) = workspace();
    let rows = [
        ("exposure.toml", "# 😀\n[exposure]\nstart_|", "start_>start_budget"),
        ("exposure.toml", "# 😀\n[exposure]\nharness = \"c|\"", "c>codex"),
        ("exposure.toml", "[lint]\nignore = [\"é😀\", \"gate|\"]", "gate>gate-ignored"),
        ("exposure.toml", "# 😀\n[[lint.|]]", ">accept"),
        ("areas.toml", "[[area]]\npaths = [\"é😀\", \"services/|\"]", "services/>services/billing"),
        ("areas.toml", "[[area]]\nname = \"mail\"\n[skill_areas]\n\"é😀\" = |", ">\"mail\""),
        ("areas.toml", "# 😀\n[skill_areas]\np|", "p>pay"),
    ];
    for (path, marked, wanted) in rows {
        let found = completions(&mut client, path, marked);
        assert!(found.iter().any(|it| it == wanted), "{marked:?} gives {found:?}");
    }
    let found = completions(&mut client, "areas.toml", "[[area]]\nowner = \"é\"\n[[area]]\nname = \"a\"\n|");
    assert!(found.contains(&">owner".into()) && !found.contains(&">name".into()), "{found:?}");
}

#[test]
fn completion_in_markdown() {
    let (_repo, mut client) = workspace();
    assert!(
        completions(&mut client, SKILL, "---\nname: é😀\ndis|\n---\n")
            .contains(&"dis>disable-model-invocation: ".into())
    );
    assert_eq!(completions(&mut client, SKILL, "---\nname: é😀\nuser-invocable: |\n---\n"), [">true", ">false"]);
    assert_eq!(completions(&mut client, "CLAUDE.md", "é\n😀 @docs/|\n"), ["docs/>docs/é.md"]);
    assert_eq!(completions(&mut client, "CLAUDE.md", "é\n😀 me@|\n"), [""; 0]);

    client.open_as(SKILL, "---\r\n\r\n---\r\n");
    let found = client.request("textDocument/completion", client.cursor(SKILL, "---\r\n|"));
    assert!(!items(&found).is_empty() && items(&found).iter().all(|it| it["documentation"]["value"].is_string()));
}

#[test]
fn definitions_and_links() {
    let (_repo, mut client) = workspace();
    let rows = [
        ("CLAUDE.md", "@docs/|é.md", "docs/é.md: "),
        ("exposure.toml", "\"areas.|toml", "areas.toml: "),
        ("areas.toml", "p|ay = ", ".claude/skills/pay/SKILL.md: "),
        (".claude/agents/clerk.md", "[p|ay]", ".claude/skills/pay/SKILL.md: "),
        ("areas.toml", "pay = \"bil|ling", "areas.toml: billing"),
        (SKILL, "inv|oice", "areas.toml: invoice"),
    ];
    for (path, marked, wanted) in rows {
        assert_eq!(located(&mut client, "definition", path, marked), [wanted]);
    }
    let links = client.request("textDocument/documentLink", client.document("CLAUDE.md"));
    assert_eq!([client.covered("CLAUDE.md", &links[0]["range"]), client.path(&links[0]["target"])], ["docs/é.md"; 2]);
}

#[test]
fn references_of_a_term_and_of_an_area() {
    let (_repo, mut client) = workspace();
    let uses = ["areas.toml: invoice", ".claude/skills/pay/SKILL.md: invoice", "services/billing/CLAUDE.md: invoice"];
    assert_eq!(located(&mut client, "references", "areas.toml", "\"inv|oice"), uses);
    let uses = located(&mut client, "references", "areas.toml", "name = \"bil|ling");
    assert_eq!(uses[..3], ["areas.toml: billing", "areas.toml: billing", ".claude/skills/pay/SKILL.md: pay"]);
}

#[test]
fn renaming_an_area_keeps_its_acceptances_and_leaves_paths_alone() {
    let (repo, mut client) = workspace();
    repo.append(
        "exposure.toml",
        "[[lint.accept]]\nrule = \"AR9W0\"\npath = \"*.md\"\nmatch = 'of area \"billing\"'\nreason = \"é\"\n",
    );
    client.hint("exposure.toml");
    let mut params = client.cursor("areas.toml", "pay = \"bil|ling");
    let range = client.request("textDocument/prepareRename", params.clone());
    assert_eq!(client.covered("areas.toml", &range), "billing");
    for refused in ["Big Name", "search"] {
        params["newName"] = refused.into();
        assert_eq!(client.call("textDocument/rename", params.clone())["error"]["code"], -32602);
    }
    params["newName"] = "money".into();
    let edit = client.request("textDocument/rename", params);
    apply_edit(&repo, &client, &edit);
    assert_eq!(repo.read("areas.toml"), AREAS.replace("\"billing\"", "\"money\"").replace('\n', "\r\n"));
    assert_eq!(repo.codes(""), [""; 0]);
}

#[test]
fn symbols() {
    let (_repo, mut client) = workspace();
    let names = |symbols: &Value| items(symbols).iter().map(|it| text(&it["name"]).to_owned()).collect::<Vec<_>>();
    let areas = client.request("textDocument/documentSymbol", client.document("areas.toml"));
    assert_eq!([names(&areas), names(&areas[0]["children"])], [["billing", "search"], ["größe", "invoice"]]);
    assert_eq!(client.covered("areas.toml", &areas[0]["children"][1]["range"]), "invoice");
    let sections = client.request("textDocument/documentSymbol", client.document("CLAUDE.md"));
    assert_eq!(names(&sections[0]["children"]), ["Café", "Tests"]);
    let found = client.request("workspace/symbol", json!({ "query": "CLK" }));
    assert_eq!(
        (names(&found), client.located(&found[0]["location"])),
        (vec!["clerk".into()], ".claude/agents/clerk.md: clerk".into())
    );
}

#[test]
fn our_own_requests_give_what_the_command_line_does() {
    let (repo, mut client) = workspace();
    assert_eq!(client.request("exposure/report", json!({})), repo.json("--tokenizer bytes"));
    assert_eq!(client.request("exposure/inventory", json!({})), repo.json("inventory --tokenizer bytes"));
    for (method, arguments) in [("show", "show"), ("why", "why docs/é.md")] {
        let answer = client.request(&format!("exposure/{method}"), json!({ "uri": client.uri("docs/é.md") }));
        assert_eq!(text(&answer["text"]), repo.text(&format!("{arguments} --tokenizer bytes")));
    }
    let status = client.settle();
    assert_eq!(
        (&status["startTokens"], &status["startBudget"]),
        (&repo.json("--tokenizer bytes")["start_tokens"], &100.into())
    );
    let tree = client.request("exposure/tree", json!({ "groupBy": "phase" }));
    assert_eq!(
        (&tree["groups"][0]["tokens"], &tree["groups"][0]["items"][0]["label"]),
        (&status["startTokens"], &"CLAUDE.md".into())
    );
    assert_eq!(client.request("exposure/tree", json!({ "groupBy": "area" }))["groups"][1]["label"], "billing");
}

fn sources() -> (Repo, Client) {
    let config = format!("{}{}", AI_RULEZ.replace("\"claude\"", "\"claude\", \"codex\""), crate::support::AREAS);
    let repo = Repo::new(&[(".ai-rulez/config.toml", &config), ("src/a.ts", "")]);
    let client = Client::start(&repo);
    (repo, client)
}

#[test]
fn an_open_source_has_the_leaks_and_hover_of_what_it_will_generate() {
    let (_repo, mut client) = sources();
    let path = ".ai-rulez/skills/pay/SKILL.md";
    client.open_as(path, &skill("pay", "Päys 😀 an invoice.").replace('\n', "\r\n"));
    assert_eq!(client.codes(), [format!("{path} AR9W0")]);
    assert_eq!(client.covered(path, &client.diagnostics[path][0]["range"]), "invoice");
    assert_holds(
        &hover(&mut client, path, "name: p|ay"),
        &["at start, 100% of the start total", "generated as .claude/skills/pay/SKILL.md"],
    );
    assert_holds(&client.fixes(path, "AR9W0")[0].to_string(), &[r#"path = \".claude/skills/pay/SKILL.md\""#]);

    client.replace(path, "name: pay", "name: pay\r\ndelivery: served");
    assert_eq!(client.codes(), [format!("{path} AR993")]);
    assert_holds(&hover(&mut client, path, "name: p|ay"), &["served over MCP"]);
}

#[test]
fn the_globs_of_a_source_gate_it() {
    let (_repo, mut client) = sources();
    let path = ".ai-rulez/rules/money.md";
    client.open_as(path, "---\r\nglobs: [\"src/**\"]\r\n---\r\n😀 An invoice.\r\n");
    assert_eq!(client.codes(), [""; 0]);
    assert_holds(&hover(&mut client, path, "sr|c"), &["on demand"]);
    client.replace(path, "globs", "title");
    assert_eq!(client.codes(), [format!("{path} AR9W0")]);
}

#[test]
fn a_finding_on_a_generated_file_links_to_its_source() {
    let (repo, mut client) = sources();
    let pay = skill("pay", "Päys 😀 an invoice.");
    repo.write(".ai-rulez/skills/pay/SKILL.md", &pay);
    repo.write(SKILL, pay.replacen('\n', "\n# Content-Hash: blake3:00\n", 1));
    client.hint("");
    client.settle();
    assert_eq!(
        client.located(&client.diagnostics[SKILL][0]["relatedInformation"][1]["location"]),
        ".ai-rulez/skills/pay/SKILL.md: invoice"
    );
}
