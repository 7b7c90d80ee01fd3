//! The files that the program writes for this project are current, and real output satisfies the schemas.

use std::path::Path;

use serde_json::{Value, json};

use crate::cases::Case;
use crate::support::{Client, Repo, assert_holds, items, text};

const REPORTS: [(&str, &str); 15] = [
    ("report", "--mcp-server-tokens 9"),
    ("inventory", "inventory --with-text"),
    ("areas", "areas"),
    ("collisions", "collisions --min-score 0"),
    ("leakage", "leakage"),
    ("validate", "validate --changed"),
    ("mcp", "mcp"),
    ("plugins", "plugins"),
    ("why", "why CLAUDE.md"),
    ("diff", "diff HEAD"),
    ("history", "history"),
    ("starts", "starts"),
    ("reads", "reads"),
    ("advise", "advise"),
    ("clients", "clients"),
];

fn validator(name: &str) -> jsonschema::Validator {
    jsonschema::validator_for(&serde_json::from_str(&Repo::new(&[]).text(&format!("schema {name}"))).unwrap()).unwrap()
}

#[test]
fn the_schemas_and_the_rule_reference_are_current() {
    let names = REPORTS.map(|(name, _)| name).into_iter().chain(["config", "areas-file"]);
    let schemas = names.map(|name| (format!("schema/{name}.schema.json"), format!("schema {name}")));
    for (path, arguments) in schemas.chain([("docs/rules.md".into(), "explain --format markdown".into())]) {
        let (file, current) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(&path), Repo::new(&[]).text(&arguments));
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            std::fs::write(&file, &current).unwrap();
        }
        assert!(
            std::fs::read_to_string(file).unwrap() == current,
            "{path} is stale: run `UPDATE_GENERATED=1 cargo test`"
        );
    }
}

#[test]
fn real_reports_satisfy_their_schemas() {
    let cases =
        ["acme-after-the-fix", "accept-stale", "budget-cannot-be-verified", "plugins-key-leaks-on-its-settings-file"];
    let mut repos: Vec<Repo> = cases.map(|name| Case::named(&format!("ai-rulez/{name}")).repo()).into();
    repos.push(Repo::example());
    for repo in &repos {
        repo.git("init -q");
        repo.git("commit -q --allow-empty -m empty");
    }
    for (name, arguments) in REPORTS {
        let (validator, mut checked) = (validator(name), 0);
        for flags in ["--model ai-rulez", "--model observed", "--harness codex"] {
            let outputs = repos.iter().map(|repo| repo.run(&format!("{arguments} {flags} --format json")));
            for output in outputs
                .filter(|output| !["area map", "no marketplace"].iter().any(|cause| output.stderr.contains(cause)))
            {
                let report: Value = serde_json::from_str(&output.stdout).unwrap();
                validator
                    .validate(&report)
                    .unwrap_or_else(|error| panic!("{name}: {error} at {}", error.instance_path()));
                checked += 1;
            }
        }
        assert!(checked >= 9 && !validator.is_valid(&json!({})), "{name}");
    }
}

#[test]
fn the_example_satisfies_the_configuration_schemas_and_a_slip_does_not() {
    let repo = Repo::example();
    for (name, path) in [("config", "exposure.toml"), ("areas-file", "areas.toml")] {
        let is_valid = |text: &str| validator(name).is_valid(&toml::from_str::<Value>(text).unwrap());
        assert!(is_valid(&repo.read(path)) && !is_valid(&repo.read(path).replace(" = ", "x = ")), "{name}");
    }
}

#[test]
fn the_readme_shows_what_its_commands_print() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("README.md");
    let (readme, repo) = (std::fs::read_to_string(&file).unwrap(), Repo::example());
    let mut current = readme.clone();
    for shown in readme.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next()) {
        let runs = shown.lines().filter_map(|line| line.strip_prefix("$ exposure"));
        let runs: Vec<String> =
            runs.map(|arguments| format!("$ exposure{arguments}\n{}", repo.text(arguments))).collect();
        assert!(!runs.is_empty());
        current = current.replace(shown, &runs.join("\n"));
    }
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(file, current).unwrap();
    } else {
        assert_eq!(readme, current, "run `UPDATE_GENERATED=1 cargo test`");
    }
}

/// An editor needs these before any server runs.
#[test]
fn the_editors_know_every_client() {
    let read = |path: &str| std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    let manifest: Value = serde_json::from_str(&read("editors/vscode/package.json")).unwrap();
    let (setting, signs) = (
        &manifest["contributes"]["configuration"]["properties"]["exposure.harness"],
        read("editors/nvim/lua/exposure/root.lua"),
    );
    let answer = Client::start(&Repo::new(&[])).request("exposure/clients", json!({}));
    let column = |key: &str| items(&answer["clients"]).iter().map(|client| client[key].clone()).collect::<Vec<_>>();
    assert_eq!(items(&setting["enum"])[1..], column("harness"));
    assert_eq!(items(&setting["enumDescriptions"])[1..], column("title"));
    for path in column("paths").iter().flat_map(items).map(text) {
        assert_holds(&manifest["activationEvents"].to_string(), &[path]);
        assert_holds(&signs, &[&format!("'{path}',")]);
    }
}
