//! The source keeps to the layers that `docs/architecture.md` gives.

use std::path::Path;

use crate::support::slashed;

/// A folder imports only from the rows before its own.
const LAYERS: [&[&str]; 16] = [
    &["text"],
    &["syntax", "git", "tokens"],
    &["files"],
    &["load"],
    &["clients"],
    &["config"],
    &["analysis"],
    &["rules"],
    &["project"],
    &["fix"],
    &["advice"],
    &["report", "draft"],
    &["output"],
    // Side by side, so that the language server cannot start an MCP server.
    &["lsp", "mcp"],
    &["cli"],
    &["fuzz", "lib", "main"],
];

/// Each file's path below `src`, and its code without its unit tests.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = ignore::Walk::new(&root).map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests").next().unwrap().to_owned();
        (slashed(path.strip_prefix(&root).unwrap()), code)
    };
    paths.filter(|path| path.extension().is_some_and(|it| it == "rs")).map(read).collect()
}

/// The modules that follow `prefix` in some code, alone or in braces.
fn named_after<'a>(prefix: &str, code: &'a str) -> Vec<&'a str> {
    let word = |text: &'a str| text.trim().split(|char: char| !char.is_alphanumeric() && char != '_').next().unwrap();
    let modules = |rest: &'a str| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').map(word).collect(),
        None => vec![word(rest)],
    };
    code.split(prefix).skip(1).flat_map(modules).collect()
}

#[test]
fn a_folder_imports_only_from_those_before_it() {
    let layer =
        |name: &str| LAYERS.iter().position(|row| row.contains(&name)).unwrap_or_else(|| panic!("{name} has no layer"));
    for (path, code) in sources() {
        let own = path.split(['/', '.']).next().unwrap();
        for used in named_after("crate::", &code) {
            assert!(used == own || layer(used) < layer(own), "{path} imports {used}");
        }
    }
}

#[test]
fn only_the_table_and_the_ai_rulez_model_reach_into_a_client() {
    let sources = sources();
    let folders = sources.iter().filter_map(|(path, _)| path.strip_prefix("clients/")?.strip_suffix("/mod.rs"));
    let clients: Vec<&str> = folders.filter(|name| !matches!(*name, "shared" | "ai_rulez")).collect();
    assert!(clients.len() >= 2);
    for (path, code) in sources.iter().filter(|(path, _)| !path.starts_with("clients/ai_rulez/")) {
        for used in named_after("clients::", code).into_iter().filter(|used| clients.contains(used)) {
            assert!(path.starts_with(&format!("clients/{used}/")), "{path} imports {used}");
        }
    }
}

#[test]
fn a_rule_reads_files_only_in_ways_that_are_recorded() {
    for (path, code) in sources().iter().filter(|(path, _)| path.starts_with("rules/") && path != "rules/context.rs") {
        assert!(!code.contains(".files.") && !code.contains(".files;"), "{path} reads past its Context");
    }
}
