//! Files that are not UTF-8. Each expected result is what the real client did.

use crate::support::{Repo, assert_holds};

#[track_caller]
fn reports(files: &[(&str, &[u8])], parts: &[&str]) {
    let repo = Repo::new(&[]);
    files.iter().for_each(|(path, bytes)| repo.write(path, bytes));
    assert_holds(&repo.run("validate").stdout, parts);
}

#[test]
fn settings_in_utf16_stop_three_clients() {
    let rows =
        [(".codex/config.toml", "Codex"), (".gemini/settings.json", "Gemini CLI"), ("opencode.json", "OpenCode")];
    for (path, client) in rows {
        reports(&[(path, b"\xFF\xFE{\0}\0")], &[&format!("{client} refuses to start"), "UTF-16"]);
    }
}

#[test]
fn one_bad_byte_stops_codex_or_loses_its_agent() {
    let config = b"model = \"a\"\n# Caf\xE9\n";
    reports(&[(".codex/config.toml", config)], &["config.toml:2: ", "Codex refuses to start", "not UTF-8"]);
    let agent = b"name = \"a\"\ndescription = \"Caf\xE9\"\ndeveloper_instructions = \"Go.\"\n";
    reports(&[(".codex/agents/a.toml", agent)], &["a.toml:2: ", "not UTF-8"]);
}

#[test]
fn copilot_drops_such_an_agent_or_import() {
    let agent = b"---\ndescription: Reviews.\n---\nCaf\xE9\n";
    reports(&[(".github/agents/a.agent.md", agent)], &["a.agent.md:4: ", "Copilot", "not UTF-8"]);
    let files: [(&str, &[u8]); 2] = [(".github/copilot-instructions.md", b"@a.md\n"), (".github/a.md", b"Caf\xE9\n")];
    reports(&files, &["import \"a.md\" cannot be read", "not UTF-8"]);
}

#[test]
fn cursors_servers_do_not_vanish_unsaid() {
    reports(&[(".cursor/mcp.json", br#"{"mcpServers":{"a":{"command":"x"}}"#)], &[".cursor/mcp.json:1: ", "Cursor"]);
}
