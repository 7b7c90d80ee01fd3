//! The general rules, on other instances than those of `tests/cases/reports`. A fix must leave the repository quiet.

use rayon::prelude::*;

use crate::support::{Client, Repo, apply_edit, assert_holds, skill, text, title};

type Files<'a> = &'a [(&'a str, &'a str)];

const SKILL: &str = "---\nname: ship\ndescription: Ships.\n---\nBody.\n";
const AGENT: &str = "---\nname: fixer\ndescription: Fixes.\n---\nBody.\n";
const SERVERS: &str = r#"{"mcpServers": {"a": {"command": "x"}}}"#;
const SETTINGS: &str = ".claude/settings.json";
const CONFIG: &str = ".codex/config.toml";
const MARKET: (&str, &str) = (
    ".claude-plugin/marketplace.json",
    r#"{"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "kit", "source": "./kit"}]}"#,
);
const KIT: (&str, &str) = ("kit/skills/ship/SKILL.md", SKILL);
const MANIFEST: &str = "kit/.claude-plugin/plugin.json";

/// The first file has the one finding, and its first fix mends it.
fn are_mended(code: &str, rows: &[Files<'_>]) {
    // Where letter case does not count, a move into the folder's other spelling changes nothing.
    let can_move = |path: &str| cfg!(unix) || !(path.starts_with(".Claude/") || path.contains("/Skills/"));
    rows.par_iter().filter(|files| can_move(files[0].0)).for_each(|files| {
        for ending in ["\n", "\r\n"] {
            let repo = Repo::new(&[]);
            files.iter().for_each(|(path, content)| repo.write(path, content.replace('\n', ending)));
            assert_eq!(repo.codes(""), [format!("{} {code}", files[0].0)], "{files:?}");
            let mut client = Client::start(&repo);
            let fix = client.fixes(files[0].0, code).swap_remove(0);
            assert!(!text(&fix["title"]).starts_with("Accept"), "no fix for {files:?}");
            apply_edit(&repo, &client, &fix["edit"]);
            assert_eq!(repo.codes(""), [""; 0], "after {} on {files:?}", fix["title"]);
        }
    });
}

fn are_quiet(rows: &[Files<'_>]) {
    rows.par_iter().for_each(|files| assert_eq!(Repo::new(files).codes(""), [""; 0], "{files:?}"));
}

#[test]
fn a_file_one_slip_from_its_place_moves_there() {
    are_mended(
        "EX106",
        &[
            &[("agents.md", "Be brief.\n")],
            &[("api/AGENT.md", "Be brief.\n")],
            &[("CLAUDE.md.txt", "Be brief.\n")],
            &[(".claude/subagents/team/fixer.md", AGENT)],
            &[(".claude/agents/fixer.MD", AGENT)],
            &[(".Claude/rules/style.md", "Tabs.\n")],
            &[(".claude/mcp.json", SERVERS)],
            &[(".claude/setting.json", "{}")],
            &[("kit/.claude-plugin/agents/fixer.md", AGENT), MARKET],
        ],
    );
    are_mended(
        "EX101",
        &[
            &[(".claude/Skills/ship/SKILL.md", SKILL), (".claude/Skills/ship/notes.md", "Notes.\n")],
            &[(".agents/ship/SKILL.md", SKILL)],
            &[(".agent/skills/ship/SKILL.md", SKILL)],
            &[(".claude/skills/ship/guide.md", SKILL)],
            &[("kit/skills/group/ship/SKILL.md", SKILL), MARKET],
        ],
    );
    are_quiet(&[
        &[(".claude/roles/lead.md", "Leads.\n"), (".claude/_rules/old.md", "Old.\n"), ("docs/Agents.md", "A page.\n")],
        &[(".claude/rule/style.md", "Tabs.\n"), ("CLAUDE.md", "@.claude/rule/style.md\n")],
        &[(".claude/rule/style.md", "Tabs.\n"), ("CLAUDE.md", "Read what is in .claude/rule first.\n")],
        &[(".agent/skills/ship/SKILL.md", SKILL), (".agents/skills/ship/SKILL.md", SKILL)],
        &[(".claude/agents/words.txt", "one\ntwo\n"), (".claude/agent/README.md", "# Notes\n")],
        &[("mcp.json", SERVERS), (".mcp.json", SERVERS)],
    ]);
}

#[test]
fn a_setting_one_slip_from_one_that_works_is_rewritten() {
    are_mended(
        "EX105",
        &[
            &[(SETTINGS, r#"{"skill_overrides": {}}"#)],
            &[(SETTINGS, "{\n  \"permissions\": {\n    \"allow\": [],\n    \"enabledPlugins\": {}\n  }\n}\n")],
            &[(SETTINGS, r#"{"deny": ["Bash"], "permissions": {"allow": []}}"#)],
            &[(SETTINGS, r#"{"deny": ["Bash"]}"#)],
            &[(SETTINGS, r#"{"claudeMdExcludes": ["**/old/"]}"#), ("old/CLAUDE.md", "Old.\n")],
            &[(SETTINGS, r#"{"enabledPlugins": {"kit": true}}"#), MARKET, KIT],
            &[(".mcp.json", r#"{"a": {"command": "x"}}"#)],
            &[(CONFIG, "[mcpServers.a]\ncommand = \"x\"\n")],
            &[(CONFIG, "# Ours\n[tui]\nproject_doc_max_bytes = 9000 # small\n")],
            &[(CONFIG, "[features]\nmodel = \"small\"")],
            &[(CONFIG, "project_doc_fallback_filenames = \"TEAM.md\"\n")],
            &[(CONFIG, "model_instructions_file = \"./base.md\"\n"), ("base.md", "Be brief.\n")],
            &[(MANIFEST, r#"{"name": "kit", "version": 1.0}"#), MARKET, KIT],
            &[(MANIFEST, r#"{"name": "kit", "skills": "skills"}"#), MARKET, KIT],
        ],
    );
    are_quiet(&[
        &[(SETTINGS, r#"{"futureKey": 1, "env": {"agent": "x"}, "mcpServers": {}, "sandbox": {"allow": ["a"]}}"#)],
        &[(CONFIG, "[profiles.fast]\nmodel_reasoning_effort = \"low\"\n[agents]\nmax_threads = 2\n")],
        &[("kit/.mcp.json", r#"{"a": {"command": "x"}}"#), (MANIFEST, r#"{"name": "kit"}"#)],
    ]);
}

#[test]
fn a_dropped_entry_is_rewritten() {
    let market = |entry: &str| MARKET.1.replace(r#""source": "./kit""#, entry);
    are_mended(
        "EX107",
        &[
            &[(".mcp.json", r#"{"mcpServers": {"a": {"serverUrl": "https://example.com/sse"}}}"#)],
            &[(".mcp.json", r#"{"mcpServers": {"a": {"transport": "http", "url": "https://example.com"}}}"#)],
            &[(".mcp.json", r#"{"mcpServers": {"a": {"type": "local", "command": "x", "env": {"PORT": 80}}}}"#)],
            &[("kit/.mcp.json", r#"{"a": {"url": "https://example.com"}}"#), MARKET],
            &[(MARKET.0, &market(r#""source": {"type": "local", "path": "kit"}"#)), KIT],
            &[(MARKET.0, &market(r#""source": "./kit", "author": "Acme""#)), KIT],
        ],
    );
    are_quiet(&[&[(MARKET.0, &market(r#""source": {"source": "github", "repo": "acme/kit"}"#))]]);
}

#[test]
fn a_key_or_name_one_slip_from_one_that_works_is_rewritten() {
    let with = |file: &str, line: &str| file.replacen("\n---", &format!("\n{line}\n---"), 1);
    let (ship, fixer) = (".claude/skills/ship/SKILL.md", ".claude/agents/a.md");
    are_mended(
        "EX108",
        &[
            &[(ship, &with(SKILL, "whenToUse: At a release."))],
            &[(ship, &SKILL.replace("description", "Description"))],
            &[(fixer, &with(AGENT, "disallowed-tools: Edit"))],
            &[("kit/agents/a.md", &with(AGENT, "tool: Read")), MARKET],
        ],
    );
    are_mended("EX102", &[&[(fixer, &AGENT.replace("description", "descriptoin"))]]);
    are_mended(
        "EX201",
        &[
            &[(ship, &with(SKILL, "enabled: false"))],
            &[(ship, &with(SKILL, "metadata:\n  disable-model-invocation: true"))],
            &[(".claude/rules/a.md", "---\nglobs: ./src/*.ts\n---\nTabs.\n"), ("src/a.ts", "")],
        ],
    );
    are_mended(
        "EX109",
        &[
            &[(SETTINGS, r#"{"agent": "Fixer"}"#), (fixer, AGENT)],
            &[
                (fixer, &with(AGENT, "skills: other, relase-notes")),
                (".claude/skills/release-notes/SKILL.md", &skill("release-notes", "Writes.")),
            ],
        ],
    );
    are_quiet(&[
        &[
            (SETTINGS, r#"{"agent": "mine", "outputStyle": "Mine", "skillOverrides": {"mine": "off"}}"#),
            (fixer, AGENT),
            (ship, SKILL),
        ],
        &[(ship, &with(SKILL, "triggers: [ship]\ntools: Read\nalwaysApply: false"))],
    ]);
}

#[test]
fn hidden_instructions_are_imported() {
    let team = ("AGENTS.md", "Run the tests.\n");
    are_mended(
        "EX110",
        &[
            &[("CLAUDE.md", "---\ntitle: Ours\n---\nBe brief.\n"), team],
            &[(".claude/CLAUDE.md", "Be brief.\n"), team],
            &[("api/AGENTS.md", "Check input.\n"), ("CLAUDE.md", "Be brief.\n")],
        ],
    );
    are_quiet(&[
        &[("CLAUDE.md", "# Ours\nRun the tests.\nBe brief.\n"), team],
        &[("CLAUDE.md", "Be brief.\n"), ("AGENTS.md", "Read CLAUDE.md.\n")],
        &[("CLAUDE.md", "@docs/all.md\n"), ("docs/all.md", "@../AGENTS.md\n"), team],
        &[("CLAUDE.md", "Be brief.\n"), ("docs/fr/AGENTS.md", "Soyez bref.\n"), ("templates/app/AGENTS.md", "Ours.\n")],
    ]);
    let severity = |own: &str| Repo::new(&[("CLAUDE.md", own), team]).findings("")[0]["severity"].clone();
    assert_eq!([severity("Be brief.\n"), severity("See AGENTS.md.\n")], ["warning", "info"]);
}

#[test]
fn a_gate_that_is_undone_is_restored() {
    let rule = |paths: &str| format!("---\npaths: [{paths}]\n---\nTabs.\n");
    let (path, sources) = (".claude/rules/a.md", [("src/a.ts", ""), ("src/gen/b.ts", "")]);
    are_mended("EX205", &[&[(path, &rule(r#""*.ts", "!src/gen/""#)), sources[0], sources[1]]]);
    are_mended(
        "EX203",
        &[&[("all.md", "@.claude/rules/a.md\n"), ("CLAUDE.md", "@all.md\n"), (path, &rule("src/**")), sources[0]]],
    );
    are_quiet(&[&[(path, &rule(r#""**/*.ts", "!src/gen/*.ts", "src/gen/b.ts""#)), sources[0], sources[1]]]);

    let waiting = Repo::new(&[(path, "---\nglobs: lib/**\n---\nTabs.\n")]);
    assert_holds(text(&waiting.findings("")[0]["message"]), &["no file matches its patterns yet"]);
    assert_eq!(
        title(&Client::start(&waiting).fixes(path, "EX201")[0]),
        "Add `paths` with the same patterns (then EX202 gate-matches-nothing)"
    );
}

#[test]
fn a_repeated_passage_is_reported_on_its_second_file() {
    let passage = "Name each class after its purpose, and never after its looks.\n".repeat(4);
    let repo = Repo::new(&[
        ("CLAUDE.md", &format!("# Ours\n{passage}")),
        (".claude/rules/a.md", &format!("Tabs.\n\n{passage}")),
    ]);
    let found = repo.findings("");
    assert_eq!((found.len(), &found[0]["line"], &found[0]["severity"]), (1, &3.into(), &"info".into()));
    assert_holds(text(&found[0]["message"]), &["CLAUDE.md already holds 4 lines"]);
}

#[test]
fn an_acceptance_of_what_is_left_unsaid_is_not_stale() {
    let accept = |code: &str, path: &str| {
        format!("[[lint.accept]]\nrule = \"{code}\"\npath = \"{path}\"\nline = 1\nreason = \"Known.\"\n")
    };
    let (ship, sample) = (".claude/skills/ship/SKILL.md", ".claude/skills/ship/sample/AGENTS.md");
    let config = accept("AR306", ship) + &accept("EX403", sample);
    let repo = Repo::new(&[
        ("exposure.toml", &config),
        (ship, &skill("ship", "Use when: late.")),
        (sample, &"Line.\n".repeat(6000)),
    ]);
    assert_eq!(repo.findings("").len(), 0);
    repo.write(ship, SKILL);
    repo.write(sample, "Line.\n");
    assert_eq!(repo.codes(""), ["exposure.toml AR9I0"; 2]);
}

#[test]
fn why_does_not_deny_what_a_script_of_a_hook_may_print() {
    let hook = r#"{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "sh hooks/start.sh"}]}]}}"#;
    let repo =
        Repo::new(&[(SETTINGS, hook), ("hooks/start.sh", "cat notes.md\n"), ("notes.md", "A\n"), ("other.md", "B\n")]);
    assert_holds(&repo.text("why notes.md"), &["Claude Code: unknown", "runs hooks/start.sh"]);
    assert_holds(&repo.text("why other.md"), &["Claude Code: never", "could print it"]);
}

#[test]
fn a_submodule_keeps_its_own_history_and_ignore_rules() {
    let outer = Repo::committed(&[("CLAUDE.md", "OUTER @gone.md\n"), (".gitignore", "api/\n")]);
    let inner = Repo::committed(&[("api/CLAUDE.md", "[a](b.md)\n")]);
    outer.git(&format!("-c protocol.file.allow=always submodule add {} lib", inner.place("").display()));
    outer.write("lib/web/api/CLAUDE.md", "[a](c.md)\n");
    assert_holds(&outer.text("show --root lib"), &["OUTER"]);
    assert_eq!(outer.codes("--root lib"), ["api/CLAUDE.md EX303", "web/api/CLAUDE.md EX303"]);
    assert_eq!(outer.codes("--root lib --changed"), ["web/api/CLAUDE.md EX303"]);
}
