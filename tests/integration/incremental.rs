//! After any sequence of changes, a running server is what a new one would be.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::support::{AI_RULEZ, AREAS, Client, Repo, edited, items, position, splices, symlink};

const MARKDOWN: [&str; 36] = [
    "Claude.md",
    ".claude/agent/helper.md",
    ".claude/output-styles/one.md",
    ".codex/skills/pay/SKILL.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "docs/a.md",
    "docs/b.md",
    ".claude/rules/one.md",
    ".claude/rules/two.md",
    ".claude/skills/pay/SKILL.md",
    ".claude/skills/find/SKILL.md",
    ".claude/skills/group/deep/SKILL.md",
    ".claude/commands/pay.md",
    ".claude/agents/helper.md",
    ".agents/skills/pay/SKILL.md",
    ".codex/rules/one.md",
    ".ai-rulez/skills/pay/SKILL.md",
    "plugins/kit/skills/ship/SKILL.md",
    "services/billing/AGENTS.md",
    "services/billing/.claude/skills/pay/SKILL.md",
    ".github/copilot-instructions.md",
    ".github/instructions/one.instructions.md",
    ".github/skills/pay/SKILL.md",
    ".github/agents/helper.agent.md",
    ".cursorrules",
    ".cursor/rules/one.mdc",
    ".cursor/rules/two.md",
    "services/billing/.cursor/rules/one.mdc",
    "GEMINI.md",
    ".gemini/skills/pay/SKILL.md",
    ".gemini/agents/helper.md",
    ".opencode/agents/helper.md",
    ".opencode/skills/find/SKILL.md",
];

const PROSE: [&str; 28] = [
    "",
    "Retry an invoice. 😀\r\nThen reindex.\r\n",
    "@AGENTS.md\n@docs/a.md\n",
    "@b.md and @../CLAUDE.md, see [it](docs/b.md) and .codex/rules/one.md\n",
    "<!-- ledger -->\n## Ledger\nClose the ledger. `src/a.ts`\n",
    "@Docs/A.md and @old/one.md, see [it](service/billing/AGENTS.md) and [that](../b.md)\n",
    "AGENTS.md",
    "---\nname: pay\ndescription: Look up an account by email.\n---\n",
    "---\nname: find\ndescription: Look up an invoice by email #fast\n---\n[gone](../../../docs/a.md)\n",
    "---\nname: helper\ndescription: Use when: the ledger is stuck\ndelivery: served\n---\n",
    "---\ndescription: \"Unclosed invoice\npaths: [\"src/**\"]\n---\nBody\n",
    "---\nname: pay\ndescription: Pays.\ndisable-model-invocation: yes\n---\n",
    "---\npaths: [\"src/**\"]\n---\nAn invoice. @../../docs/a.md\n",
    "---\npaths: [\"services/billing/**\"]\n---\nGated.\n",
    "---\npaths: [\"services/billing/**\", \"docs/*.md\"]\n---\nGated.\n",
    "---\nglobs: \"*.ts\"\n---\nReindex.\n",
    "\u{FEFF}---\nname: pay\ndescription: Marked invoice.\n---\n",
    "An invoice. <!-- ai-rulez-lint-ignore AR9W0 -->\n",
    "---\nname: Helper\ndescription: Helps.\ntools: Read, Agent(x)\nskills: [find, pays]\n---\nLeads.\n",
    "---\npaths: [\"*.ts\", \"!src/**\"]\ndescripton: Types.\n---\nTyped.\n",
    "@.claude/rules/one.md and @services/billing/AGENTS.md, not .claude/agent/helper.md\n",
    "---\napplyTo: src/**\ndescription: Sources.\n---\nAn invoice.\n",
    "---\nglobs: docs/*.md\nalwaysApply: true\n---\nReindex.\n",
    "---\nname: helper\ndescription: Helps.\ncolor: blue\n---\nLeads.\n",
    "One.\nTwo.\nThree.\nFour.\nFive.\nSix.\n",
    "One.\nTwo.\nThree.\nFour.\nFive.\nSeven.\n",
    "Run /pay, then /find or @agent-helper. See `.claude/skills/find/SKILL.md` and [a](docs/a.md).\n",
    "---\nname: find\ndescription: Finds a customer by name. Explicit invocation only.\n---\n`docs/a.md`\n",
];

const LINKS: [(&str, &str); 13] = [
    ("CLAUDE.md", "AGENTS.md"),
    ("AGENTS.md", "CLAUDE.md"),
    ("AGENTS.md", "docs/a.md"),
    (".claude/skills/pay", "../../.agents/skills/pay"),
    (".claude/skills/find", "../../services/billing/.claude/skills/pay"),
    (".claude/skills", "../.agents/skills"),
    (".agents/skills", "../.claude/skills"),
    (".claude/rules/one.md", "../../docs/b.md"),
    (".claude/rules", "../docs"),
    ("docs", "services/billing"),
    ("GEMINI.md", "AGENTS.md"),
    (".cursorrules", "AGENTS.md"),
    (".gemini/skills", "../.claude/skills"),
];

const FOLDERS: [&str; 12] = [
    ".claude",
    ".claude/skills/pay",
    ".claude/skills/find",
    ".agents",
    "docs",
    "services",
    "services/billing",
    "src",
    ".github",
    ".cursor",
    ".gemini",
    ".opencode",
];

const HARNESSES: [&str; 6] = ["claude", "codex", "copilot", "cursor", "gemini", "opencode"];

fn other_files() -> Vec<(&'static str, String)> {
    let accept = "[[lint.accept]]\nrule = \"AR9W0\"\npath = \"**/*.md\"\nmatch = \"invoice\"\nreason = \"TODO\"\n";
    let marketplace =
        r#"{"name": "own", "owner": {"name": "O"}, "plugins": [{"name": "kit", "source": "./plugins/kit"}]}"#;
    let source = r#""extraKnownMarketplaces": {"own": {"source": {"source": "directory", "path": "."}}}"#;
    let files = [
        ("exposure.toml", AREAS.into()),
        ("exposure.toml", format!("[exposure]\nstart_budget = 20\ncollision_min_score = 0.1\n{AREAS}{accept}")),
        ("exposure.toml", "[exposure]\nareas_file = \"areas.toml\"\ncontext_window = 1000\n".into()),
        ("exposure.toml", format!("exclude = [\"docs/**\"]\n[lint.severity]\nEX304 = \"info\"\n{AREAS}")),
        ("exposure.toml", format!("lint.ignore_paths = [\"src/**\"]\n{AREAS}{accept}count = 1\n")),
        ("exposure.toml", "[exposure".into()),
        ("exposure.toml", "tokenizer = \"o200k\"\n[exposure]\nmcp_server_tokens = 9\n".into()),
        (".claude/settings.json", r#"{"model": "claude-haiku-4-5"}"#.into()),
        ("areas.toml", "[[area]]\nname = \"mail\"\nterms = [\"email\"]\n[skill_areas]\npay = \"mail\"\n".into()),
        (".ai-rulez/config.toml", format!("{AI_RULEZ}[exposure]\ncodex_start_budget = 5\n{accept}")),
        (".claude/settings.json", r#"{"skillOverrides": {"pay": "off"}, "claudeMdExcludes": ["**/CLAUDE.md"]}"#.into()),
        (".claude/settings.json", format!(r#"{{"enabledPlugins": {{"kit@own": true}}, {source}}}"#)),
        (".claude/settings.local.json", r#"{"skillListingBudgetFraction": 0.00216}"#.into()),
        (".claude/settings.local.json", "{,}".into()),
        (
            ".claude/settings.json",
            r#"{"agent": "helper", "outputStyle": "one", "skillOverrides": {"find": "off"}}"#.into(),
        ),
        (".claude/settings.local.json", r#"{"permissions": {"deny": ["Read(docs/**)", "Skill"]}}"#.into()),
        (".codex/config.toml", "model_instructions_file = \"../docs/a.md\"\n".into()),
        ("plugins/kit/.claude-plugin/plugin.json", r#"{"name": "kit", "version": 1}"#.into()),
        (".claude-plugin/marketplace.json", marketplace.into()),
        (".mcp.json", r#"{"mcpServers": {"ledger": {"command": "x"}}}"#.into()),
        (".codex/config.toml", "project_doc_max_bytes = 20\n[features]\nomit_skill_descriptions = false\n".into()),
        (".agents/skills/pay/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n".into()),
        (".gitignore", "services/\ndocs/a.md\n".into()),
        (".gitignore", "src\n.claude\n".into()),
        ("src/a.ts", String::new()),
        ("exposure.toml", "clients = [\"cursor\", \"gemini\"]\n[budgets]\ngemini = 5\ncopilot = 5\n".into()),
        (".github/mcp.json", r#"{"mcpServers": {"ledger": {"command": "x"}}}"#.into()),
        (".github/copilot/settings.json", r#"{"disabledMcpServers": ["ledger"]}"#.into()),
        (".cursor/mcp.json", r#"{"mcpServers": {"ledger": {"command": "x"}}}"#.into()),
        (".gemini/settings.json", r#"{"context": {"fileName": "AGENTS.md"}, "skills": {"disabled": ["pay"]}}"#.into()),
        (".gemini/settings.json", r#"{"context": {"includeDirectories": ["services/billing"]}}"#.into()),
        (".gemini/.env", "GEMINI_SYSTEM_MD=docs/b.md\n".into()),
        ("opencode.json", r#"{"instructions": ["docs/*.md", "**/one.md"], "default_agent": "helper"}"#.into()),
        ("opencode.json", r#"{"agent": {"helper": {"description": "{file:docs/b.md}"}}}"#.into()),
        (".opencode/opencode.json", r#"{"skills": {"paths": ["plugins"]}, "permission": {"skill": "deny"}}"#.into()),
        (".rulesync/a.md", String::new()),
    ];
    files.into()
}

#[derive(Clone, Debug)]
enum Step {
    Write(&'static str, String),
    Link(&'static str, &'static str),
    Remove(&'static str),
    Rename(&'static str, &'static str),
    Open(&'static str, String),
    /// Of the open buffers.
    Type(Index, Index, &'static str),
    Save(Index),
    Close(Index),
    Configure(&'static str, &'static str),
    /// Opens one of the files that there are, as it is saved.
    Visit(Index),
    /// The editor moves one of those files or its folder, and asks first.
    Move(Index, bool, &'static str),
    /// One of the names or paths in a file gets a new one.
    RenameWord(Index, Index, &'static str),
    /// Takes one of a file's code actions.
    Act(Index, Index),
}

fn file() -> impl Strategy<Value = (&'static str, String)> {
    let markdown = (select(&MARKDOWN[..]), select(&PROSE[..])).prop_map(|(path, text)| (path, text.to_owned()));
    prop_oneof![2 => markdown, 1 => select(other_files())]
}

fn step() -> impl Strategy<Value = Step> {
    let path = || prop_oneof![file().prop_map(|(path, _)| path), select(&FOLDERS[..])];
    let typed = select(&["", " invoice ", "é😀", "\n", ": ", "\"", " @docs/b.md ", "x"][..]);
    prop_oneof![
        5 => file().prop_map(|(path, text)| Step::Write(path, text)),
        2 => select(&LINKS[..]).prop_map(|(path, target)| Step::Link(path, target)),
        2 => path().prop_map(Step::Remove),
        2 => (path(), path()).prop_map(|(from, to)| Step::Rename(from, to)),
        3 => file().prop_map(|(path, text)| Step::Open(path, text)),
        4 => (any::<Index>(), any::<Index>(), typed).prop_map(|(buffer, at, text)| Step::Type(buffer, at, text)),
        1 => any::<Index>().prop_map(Step::Save),
        1 => any::<Index>().prop_map(Step::Close),
        2 => any::<Index>().prop_map(Step::Visit),
        2 => (any::<Index>(), any::<bool>(), path()).prop_map(|(file, is_folder, to)| Step::Move(file, is_folder, to)),
        3 => (any::<Index>(), any::<Index>(), select(&["pay", "ship", "docs/c.md"][..]))
            .prop_map(|(file, word, name)| Step::RenameWord(file, word, name)),
        2 => (any::<Index>(), any::<Index>()).prop_map(|(file, action)| Step::Act(file, action)),
        1 => (select(&["auto", "observed", "ai-rulez"][..]), select(&HARNESSES[..]))
            .prop_map(|(model, harness)| Step::Configure(model, harness)),
    ]
}

struct Session {
    repo: Repo,
    client: Client,
    settings: Value,
    /// The open files, the last edited last: of two names for one file, that one's text counts.
    open: Vec<&'static str>,
    /// Those of them that have been on the disk, and those that have gone since and so do not count.
    saved: BTreeSet<&'static str>,
    orphaned: BTreeSet<&'static str>,
}

impl Session {
    fn new(files: &[(&str, String)], settings: Value) -> Session {
        // Each of these depends on another file, so that most steps have something to outdate.
        let repo = Repo::new(&[
            ("exposure.toml", AREAS),
            ("CLAUDE.md", PROSE[2]),
            ("docs/a.md", PROSE[3]),
            (".claude/rules/one.md", PROSE[11]),
            (".claude/rules/two.md", PROSE[12]),
            (".claude/skills/find/SKILL.md", PROSE[7]),
        ]);
        files.iter().for_each(|(path, text)| repo.write(path, text));
        let client = Client::with(&repo, &json!({ "initializationOptions": settings }));
        Session { repo, client, settings, open: Vec::new(), saved: BTreeSet::new(), orphaned: BTreeSet::new() }
    }

    /// A step that the disk refuses is a step too.
    fn take(&mut self, step: Step) {
        let root = self.repo.root.clone();
        let chosen = |index: Index| (!self.open.is_empty()).then(|| *index.get(&self.open));
        match step {
            Step::Write(path, text) => self.on_disk(&[path], || fs::write(root.join(path), text)),
            Step::Link(..) if cfg!(windows) => {}
            Step::Link(path, target) => {
                // The server may see the gap between the two, so the model must too.
                self.take(Step::Remove(path));
                self.on_disk(&[path], || symlink(target, root.join(path)));
            }
            Step::Remove(path) => {
                self.on_disk(&[path], || {
                    fs::remove_file(root.join(path)).or_else(|_| fs::remove_dir_all(root.join(path)))
                });
            }
            Step::Rename(from, to) => self.on_disk(&[from, to], || fs::rename(root.join(from), root.join(to))),
            Step::Open(path, text) => {
                self.client.open_as(path, &text);
                self.forget(path);
                self.touch(path);
                self.look_at_buffers();
            }
            Step::Type(buffer, at, typed) => {
                let Some(path) = chosen(buffer) else { return };
                let text = &self.client.buffers[path];
                let is_place = |at: &usize| text.is_char_boundary(*at) && !text[..*at].ends_with('\r');
                let places: Vec<usize> = (0..=text.len()).filter(is_place).collect();
                let start = at.index(places.len());
                let end = if typed.is_empty() { places.len().min(start + 9) - 1 } else { start };
                self.client.splice(path, places[start]..places[end], typed);
                self.touch(path);
            }
            Step::Save(buffer) => {
                let Some(path) = chosen(buffer) else { return };
                self.take(Step::Write(path, self.client.buffers[path].clone()));
            }
            Step::Close(buffer) => {
                let Some(path) = chosen(buffer) else { return };
                self.client.close(path);
                self.forget(path);
            }
            Step::Configure(model, harness) => {
                self.settings = json!({ "model": model, "harness": harness });
                self.client.notify("workspace/didChangeConfiguration", json!({ "settings": self.settings }));
            }
            Step::Visit(file) => {
                let Some(path) = self.file(file) else { return };
                self.take(Step::Open(path, self.repo.read(path)));
            }
            Step::Move(file, is_folder, to) => self.move_file(file, is_folder, to),
            Step::RenameWord(file, word, name) => self.rename_word(file, word, name),
            Step::Act(file, action) => self.act(file, action),
        }
    }

    /// `None` while a file is open under two names, as an edit then fits only one of their texts.
    fn file(&self, index: Index) -> Option<&'static str> {
        let real = |path: &&str| {
            let native = self.repo.root.join(path);
            native.ancestors().find_map(|it| Some(it.canonicalize().ok()?.join(native.strip_prefix(it).ok()?)))
        };
        let is_plain = self.open.iter().map(real).collect::<BTreeSet<_>>().len() == self.open.len();
        let mut files = self.repo.files();
        files.retain(|path| self.repo.root.join(path).is_file());
        (is_plain && !files.is_empty()).then(|| &*index.get(&files).clone().leak())
    }

    fn text(&self, path: &str) -> String {
        self.client.buffers.get(path).cloned().unwrap_or_else(|| self.repo.read(path))
    }

    fn move_file(&mut self, file: Index, is_folder: bool, to: &'static str) {
        let Some(path) = self.file(file) else { return };
        let from = path.rsplit_once('/').filter(|_| is_folder).map_or(path, |(folder, _)| folder);
        let files = json!([{ "oldUri": self.client.uri(from), "newUri": self.client.uri(to) }]);
        let edit = self.client.request("workspace/willRenameFiles", json!({ "files": files }));
        self.apply(&edit);
        self.take(Step::Rename(from, to));
    }

    fn rename_word(&mut self, file: Index, word: Index, name: &str) {
        let Some(path) = self.file(file) else { return };
        let text = self.text(path);
        let words = ["pay", "find", "helper", ".md"].iter().flat_map(|word| text.match_indices(word));
        let places: Vec<usize> = words.map(|(at, _)| at).chain([0]).collect();
        let mut params = self.client.document(path);
        (params["position"], params["newName"]) = (position(&text, *word.get(&places)), name.into());
        let response = self.client.call("textDocument/rename", params);
        assert!(response["error"].is_null() || response["error"]["code"] == -32602, "{response}");
        self.apply(&response["result"]);
    }

    fn act(&mut self, file: Index, action: Index) {
        let Some(path) = self.file(file) else { return };
        let (text, mut params) = (self.text(path), self.client.document(path));
        self.client.request("textDocument/codeLens", params.clone());
        params["range"] = json!({ "start": position(&text, 0), "end": position(&text, text.len()) });
        params["context"] = json!({ "diagnostics": [] });
        let actions = self.client.request("textDocument/codeAction", params);
        if !items(&actions).is_empty() {
            self.apply(&action.get(items(&actions))["edit"]);
        }
    }

    /// An open file changes in its buffer, which stays behind when the file moves.
    fn apply(&mut self, edit: &Value) {
        for change in items(&edit["documentChanges"]) {
            let path = |uri: &Value| &*self.client.path(uri).leak();
            match change["kind"].as_str() {
                Some("create") => self.take(Step::Write(path(&change["uri"]), String::new())),
                Some("rename") => self.take(Step::Rename(path(&change["oldUri"]), path(&change["newUri"]))),
                _ => self.edit_text(path(&change["textDocument"]["uri"]), &change["edits"]),
            }
        }
    }

    fn edit_text(&mut self, path: &'static str, edits: &Value) {
        let Some(text) = self.client.buffers.get(path) else {
            let saved = fs::read_to_string(self.repo.root.join(path)).unwrap_or_default();
            return self.take(Step::Write(path, edited(&saved, edits)));
        };
        for (bytes, new) in splices(text, edits) {
            self.client.splice(path, bytes, new);
        }
        self.touch(path);
    }

    fn forget(&mut self, path: &str) {
        self.open.retain(|open| *open != path);
        self.saved.remove(path);
        self.orphaned.remove(path);
    }

    /// A buffer whose file comes back is taken in anew, and so is the last edited.
    fn look_at_buffers(&mut self) {
        let mut open = self.open.clone();
        open.sort_by_key(|path| Path::new(*path));
        for path in open {
            if self.repo.root.join(path).is_file() {
                self.saved.insert(path);
                if self.orphaned.remove(path) {
                    self.touch(path);
                }
            } else if self.saved.contains(path) {
                self.orphaned.insert(path);
            }
        }
    }

    fn touch(&mut self, path: &'static str) {
        self.open.retain(|open| *open != path);
        self.open.push(path);
    }

    /// The watcher hears of it too, but a hint spares the wait.
    fn on_disk(&mut self, paths: &[&str], change: impl FnOnce() -> std::io::Result<()>) {
        let natives: Vec<_> = paths.iter().map(|path| self.repo.root.join(path)).collect();
        // The server must not resolve a buffer's name while the links under it move.
        self.client.settle();
        natives.iter().for_each(|native| _ = fs::create_dir_all(native.parent().unwrap()));
        let in_real_folder = |it: &std::path::PathBuf| Some(it.parent()?.canonicalize().ok()?.join(it.file_name()?));
        let mut touched: Vec<_> = natives.iter().filter_map(in_real_folder).collect();
        _ = change();
        touched.extend(natives.iter().filter_map(|native| native.canonicalize().ok()));
        for path in touched.iter().chain(&natives) {
            self.client.hint(path.to_str().unwrap());
        }
        self.client.settle();
        self.look_at_buffers();
    }

    fn assert_fresh(&mut self) {
        let mut fresh = Client::with(&self.repo, &json!({ "initializationOptions": self.settings }));
        for path in self.open.iter().filter(|path| !self.orphaned.contains(*path)) {
            fresh.open_as(path, &self.client.buffers[*path]);
        }
        for method in ["exposure/inventory", "exposure/report", "exposure/show", "exposure/tree"] {
            assert_eq!(self.client.request(method, json!({})), fresh.request(method, json!({})), "{method}");
        }
        assert_eq!(self.client.diagnostics, fresh.diagnostics);
    }
}

fn runner(seed: u64) -> TestRunner {
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(32);
    TestRunner::new(Config { cases, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() })
}

fn holds(model: &str, harness: &str, seed: u64) {
    let input = (prop::collection::vec(file(), 0..25), prop::collection::vec(step(), 1..24));
    let outcome = runner(seed).run(&input, |(files, steps)| {
        let mut session = Session::new(&files, json!({ "model": model, "harness": harness }));
        for some in steps.chunks(3) {
            some.iter().for_each(|step| session.take(step.clone()));
            session.assert_fresh();
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn for_claude_code_as_observed() {
    holds("observed", "claude", 1);
}

#[test]
fn for_codex_as_observed() {
    holds("observed", "codex", 2);
}

#[test]
fn for_claude_code_as_ai_rulez_has_it() {
    holds("ai-rulez", "claude", 3);
}

#[test]
fn for_codex_as_ai_rulez_has_it() {
    holds("ai-rulez", "codex", 4);
}

#[test]
fn for_copilot() {
    holds("observed", "copilot", 6);
}

#[test]
fn for_cursor() {
    holds("observed", "cursor", 7);
}

#[test]
fn for_gemini() {
    holds("observed", "gemini", 8);
}

#[test]
fn for_opencode() {
    holds("observed", "opencode", 9);
}

/// Files of which one loader wants only the head, and another all.
fn read_in_two_ways() -> Vec<(&'static str, String)> {
    let generated = "<!--\nAI-RULEZ :: GENERATED FILE\n-->\n---\nname: made\ndescription: Made.\n---\nText.\n";
    vec![
        (".claude/skills/INDEX.txt", "find/SKILL.md\nreview/SKILL.md\n".into()),
        (".claude/skills/made/SKILL.md", generated.into()),
        (".claude/rules/index.md", "The skills: @../skills/INDEX.txt @../skills/find/SKILL.md\n".into()),
    ]
}

#[test]
fn opening_an_unchanged_file_changes_nothing() {
    let outcome = runner(5).run(&(prop::collection::vec(file(), 0..25), 0..=3_usize), |(mut files, count)| {
        files.extend(read_in_two_ways().into_iter().take(count));
        let Session { repo, mut client, .. } = Session::new(&files, json!({}));
        let state = |client: &mut Client| (client.request("exposure/inventory", json!({})), client.codes());
        let closed = state(&mut client);
        // An open source also shows what it would leak.
        for path in repo.files().iter().filter(|path| !path.starts_with(".ai-rulez/skills")) {
            client.open_as(path, repo.read(path).trim_start_matches('\u{FEFF}'));
        }
        assert_eq!(state(&mut client), closed);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn one_thread_finds_what_many_do() {
    let repo = Session::new(&read_in_two_ways(), json!({})).repo;
    // Enough entries that they load in parallel.
    for index in 0..200 {
        let folder = ["rules", "commands", "agents"][index % 3];
        repo.write(&format!(".claude/{folder}/n{index}.md"), PROSE[index % PROSE.len()]);
    }
    for arguments in ["validate --format json", "inventory --format json"] {
        let with = |threads: &str| repo.command(arguments).env("RAYON_NUM_THREADS", threads).output().unwrap().stdout;
        let alone = with("1");
        assert!(alone.len() > 1000 && (0..8).all(|_| with("8") == alone), "{arguments}");
    }
}
