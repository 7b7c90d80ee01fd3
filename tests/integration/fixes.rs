//! Applied, each fix removes its finding, adds none, and changes nothing else.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::json;

use crate::cases::Case;
use crate::support::{AI_RULEZ, AREAS, Client, Repo, apply_edit, items, skill, text, title};

const SKILL: &str = ".claude/skills/pay/SKILL.md";
const RULE: &str = ".claude/rules/pay.md";

/// `after` has each file that changes; an empty text means that it is gone. It all runs again with CRLF.
#[track_caller]
fn check(before: &[(&str, &str)], (path, code): (&str, &str), title: &str, after: &[(&str, &str)]) {
    for ending in ["\n", "\r\n"] {
        let repo = Repo::new(&[("services/billing/main.rs", ""), ("src/a.ts", "")]);
        repo.make_claimed_folders("");
        before.iter().for_each(|(path, content)| repo.write(path, content.replace('\n', ending)));
        let snapshot =
            || repo.files().into_iter().map(|path| (path.clone(), repo.read(&path))).collect::<BTreeMap<_, _>>();
        let mut wanted = snapshot();
        for (path, content) in after {
            if content.is_empty() {
                wanted.remove(*path);
            } else {
                wanted.insert((*path).into(), content.replace('\n', ending));
            }
        }

        let mut client = Client::start(&repo);
        let fixes = client.fixes(path, code);
        let fix = fixes.iter().find(|it| text(&it["title"]).starts_with(title));
        apply_edit(&repo, &client, &fix.unwrap_or_else(|| panic!("no {title:?} in {fixes:#?}"))["edit"]);
        assert_eq!(snapshot(), wanted);
        assert_eq!(repo.codes(""), [""; 0]);
    }
}

fn titles(repo: &Repo, path: &str, code: &str) -> Vec<String> {
    Client::start(repo).fixes(path, code).iter().map(title).collect()
}

#[test]
fn a_leaking_rule_is_gated() {
    let before = [("exposure.toml", AREAS), (RULE, "Größe 😀: round each invoice.\n")];
    let after = "---\npaths: [\"services/billing/**\"]\n---\nGröße 😀: round each invoice.\n";
    check(&before, (RULE, "AR9W0"), "Gate", &[(RULE, after)]);
}

#[test]
fn a_leaking_skill_is_gated() {
    let pay = skill("pay", "Pays an invoice.");
    let after = pay.replace("invoice.\n", "invoice.\npaths: [\"services/billing/**\"]\n");
    check(&[("exposure.toml", AREAS), (SKILL, &pay)], (SKILL, "AR9W0"), "Gate", &[(SKILL, &after)]);
}

#[test]
fn a_leaking_skill_moves_with_its_files_and_keeps_its_links() {
    let pay = skill("pay", "Pays an invoice.") + "[own](notes.md) [far](../../../src/a.ts)\n";
    let before = [("exposure.toml", AREAS), (SKILL, &pay), (".claude/skills/pay/notes.md", "Notes\n")];
    let after = [
        (SKILL, ""),
        (".claude/skills/pay/notes.md", ""),
        ("services/billing/.claude/skills/pay/SKILL.md", &*pay.replace("../../../src", "../../../../../src")),
        ("services/billing/.claude/skills/pay/notes.md", "Notes\n"),
    ];
    check(&before, (SKILL, "AR9W0"), "Move", &after);
}

#[test]
fn a_leaking_section_moves() {
    let before =
        [("exposure.toml", AREAS), ("CLAUDE.md", "# Acme\n\n## Money\nRound each invoice.\n\n## Style\nTabs.\n")];
    let after = [
        ("CLAUDE.md", "# Acme\n\n## Style\nTabs.\n"),
        ("services/billing/CLAUDE.md", "## Money\nRound each invoice.\n"),
    ];
    check(&before, ("CLAUDE.md", "AR9W0"), "Move the section", &after);
}

#[test]
fn a_move_never_overwrites() {
    let pay = skill("pay", "Pays an invoice.");
    let repo = Repo::new(&[("exposure.toml", AREAS), (SKILL, &pay), ("services/billing/.claude/skills/pay/a.md", "")]);
    assert_eq!(
        titles(&repo, SKILL, "AR9W0"),
        ["Gate it with the paths of billing", "Accept AR9W0 \"invoice\" in exposure.toml"]
    );
}

#[test]
fn no_fix_guesses_a_gate_that_matches_nothing() {
    let repo = Repo::new(&[("exposure.toml", AREAS), (RULE, "---\nglobs: gone/**\n---\nAn invoice.\n")]);
    repo.remove("services");
    assert_eq!(["AR9W0", "EX201"].map(|code| titles(&repo, RULE, code).len()), [1, 2]);
}

#[test]
fn no_fix_edits_a_generated_file() {
    let generated = skill("pay", "Pays an invoice.").replacen('\n', "\n# Content-Hash: blake3:00\n", 1);
    let config = format!("{AI_RULEZ}{AREAS}");
    let repo = Repo::new(&[(".ai-rulez/config.toml", &config), (SKILL, &generated), ("services/billing/a.rs", "")]);
    assert_eq!(titles(&repo, SKILL, "AR9W0"), ["Accept AR9W0 \"invoice\" in config.toml"]);
}

#[test]
fn broken_yaml_is_quoted() {
    let after = skill("pay", "\"Use when: it is \\\"due\\\"\"");
    let strict = ("exposure.toml", "model = 'ai-rulez'\n");
    check(&[(SKILL, &skill("pay", "Use when: it is \"due\"")), strict], (SKILL, "AR306"), "Quote", &[(SKILL, &after)]);
    let after = "---\ndescription: \"Posts to #ops\"\nmetadata:\n  note: \"a: b\"\n  n: 1\n---\n";
    check(&[(SKILL, &after.replace('"', ""))], (SKILL, "AR306"), "Quote", &[(SKILL, after)]);
    let after = "---\npaths:\n  - \"**/*.ts\"\n---\nTabs.\n";
    check(&[(RULE, &after.replace('"', ""))], (RULE, "AR9W4"), "Quote", &[(RULE, after)]);
}

#[test]
fn a_dropped_agent_is_quoted() {
    let path = ".claude/agents/a.md";
    let before = "---\nname: a\ndescription: Reviews.\n<example>\nuser: hi\n</example>\nmodel: opus\n---\n";
    let after = "---\nname: a\ndescription: \"Reviews. <example> user: hi </example>\"\nmodel: opus\n---\n";
    check(&[(path, before)], (path, "EX102"), "Quote", &[(path, after)]);
}

#[test]
fn late_frontmatter_moves_up() {
    let pay = skill("pay", "Pays.");
    check(&[(SKILL, &format!(" \n\n{pay}"))], (SKILL, "AR306"), "Start", &[(SKILL, &pay)]);
}

#[test]
fn a_flag_becomes_true() {
    let with = |value| format!("---\ndescription: Pays.\ndisable-model-invocation: {value}\n---\n");
    check(&[(SKILL, &with("y"))], (SKILL, "AR9W4"), "Write `true`", &[(SKILL, &with("true"))]);
}

#[test]
fn a_misplaced_skill_moves() {
    let pay = skill("pay", "Pays.");
    for path in [".claude/skills/pay.md", ".claude/skills/pay/skill.md"] {
        check(&[(path, &pay)], (path, "EX101"), "Move", &[(path, ""), (SKILL, &pay)]);
    }
    let (path, script) = (".claude/skills/money/pay/SKILL.md", ".claude/skills/money/pay/run.sh");
    let after = [(path, ""), (script, ""), (SKILL, &pay), (".claude/skills/pay/run.sh", "true\n")];
    check(&[(path, &pay), (script, "true\n")], (path, "EX101"), "Move", &after);
}

#[test]
fn a_link_checked_out_as_text_becomes_an_import() {
    let before = [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "Tabs.\n")];
    check(&before, ("CLAUDE.md", "EX103"), "Import", &[("CLAUDE.md", "@AGENTS.md")]);
}

#[test]
fn an_exclude_gets_its_prefix() {
    let (path, after) = (".claude/settings.json", "{\n  \"claudeMdExcludes\": [\"**/é/CLAUDE.md\"]\n}\n");
    check(&[(path, &after.replace("**/", ""))], (path, "EX105"), "Prefix", &[(path, after)]);
}

#[test]
fn an_ignored_gate_gets_the_key_that_works() {
    let after = "---\nglobs: src/*.ts\npaths: [\"src/*.ts\"]\n---\nTabs.\n";
    check(&[(RULE, "---\nglobs: src/*.ts\n---\nTabs.\n")], (RULE, "EX201"), "Add `paths`", &[(RULE, after)]);
    let after = "---\npaths: src/*.ts\n---\nTabs.\n";
    check(&[(RULE, &after.replace("paths", "path"))], (RULE, "EX201"), "Rename", &[(RULE, after)]);
    let (command, after) = (".claude/commands/pay.md", "---\ndescription: Pays.\npaths: src/*.ts\n---\nTabs.\n");
    check(&[(command, after)], (command, "EX201"), "Make it a skill", &[(command, ""), (SKILL, after)]);
}

#[test]
fn a_manual_codex_skill_gets_its_policy() {
    let (path, policy) = (".agents/skills/pay/SKILL.md", ".agents/skills/pay/agents/openai.yaml");
    let manual = "---\nname: pay\ndescription: Pays.\ndisable-model-invocation: true\n---\n";
    let hidden = "policy:\n  allow_implicit_invocation: false\n";
    check(&[(path, manual)], (path, "EX201"), "Hide", &[(policy, hidden)]);
    check(&[(path, manual), (policy, "a: 1\n")], (path, "EX201"), "Hide", &[(policy, &format!("a: 1\n{hidden}"))]);
}

#[test]
fn an_import_gets_the_right_path() {
    let path = ".claude/CLAUDE.md";
    let before = [(path, "😀 @docs/a.md, then test.\n"), ("docs/a.md", "A\n")];
    check(&before, (path, "EX301"), "Change", &[(path, "😀 @../docs/a.md, then test.\n")]);
}

#[test]
fn a_cut_description_is_quoted() {
    let after = skill("pay", "\"Posts to #ops.\"");
    check(&[(SKILL, &after.replace('"', ""))], (SKILL, "EX401"), "Quote", &[(SKILL, &after)]);
}

#[test]
fn a_stale_acceptance_is_removed() {
    let entry = "\n[[lint.accept]]\nrule = \"EX301\"\npath = \"a.md\"\nline = 1\nreason = \"Old.\"\n";
    let before = format!("# é\n{entry}\n# Stays.\n");
    check(
        &[("exposure.toml", &before)],
        ("exposure.toml", "AR9I0"),
        "Remove",
        &[("exposure.toml", "# é\n\n# Stays.\n")],
    );
}

#[test]
fn an_acceptance_is_one_insertion_into_the_unsaved_buffer_and_outlives_edits() {
    let config = format!("{AI_RULEZ}{AREAS}").replace('\n', "\r\n");
    let repo = Repo::new(&[(".ai-rulez/config.toml", &config), (SKILL, &skill("pay", "Pays an invoice."))]);
    let mut client = Client::start(&repo);
    let unsaved = format!("{config}# é\r\n");
    client.open_as(".ai-rulez/config.toml", &unsaved);
    let fix = client.fixes(SKILL, "AR9W0").pop().unwrap();

    repo.write(".ai-rulez/config.toml", &unsaved);
    apply_edit(&repo, &client, &fix["edit"]);
    let entry = r#"
[[lint.accept]]
rule = "AR9W0"
path = ".claude/skills/pay/SKILL.md"
match = 'skill "pay" at session start names term "invoice"'
reason = "TODO"
"#;
    assert_eq!(repo.read(".ai-rulez/config.toml"), unsaved + &entry.replace('\n', "\r\n"));
    repo.write(SKILL, skill("pay", "Now it refunds the invoice, from the ledger."));
    assert_eq!(repo.codes(""), [".ai-rulez/config.toml EX501".to_owned(), format!("{SKILL} AR9W0")]);
}

#[test]
fn a_client_that_asks_for_the_reason_gets_a_command_and_then_the_edit() {
    let path = ".claude/rules/[a]{b}.md";
    let repo = Repo::new(&[(".ai-rulez/config.toml", AI_RULEZ), (path, "@gone.md\n")]);
    let mut client = Client::with(&repo, &json!({ "initializationOptions": { "clientCommands": true } }));
    let command = client.fixes(path, "EX301").pop().unwrap()["command"].take();
    assert_eq!(command["command"], "exposure.accept");
    let mut params = command["arguments"][0].clone();
    params["reason"] = "It's \"made\"\nlater.".into();
    let answer = client.request("exposure/accept", params);

    assert_eq!(client.path(&answer["uri"]), "exposure.toml");
    apply_edit(&repo, &client, &answer["edit"]);
    let finding = &repo.json("validate")["findings"][0];
    assert_eq!((&finding["accepted"], text(&finding["accept_reason"])), (&true.into(), "It's \"made\"\nlater."));
}

#[test]
fn every_fix_in_the_cases_removes_its_finding_and_adds_none_unsaid() {
    let try_all = |name: &String| {
        let case = Case::named(name);
        let findings = case.repo().findings(&case.flags_as_client());
        let mut subjects: Vec<(&str, &str)> =
            findings.iter().map(|it| (text(&it["path"]), text(&it["code"]))).collect();
        subjects.dedup();
        let count = |all: &[serde_json::Value], code: &str| all.iter().filter(|it| it["code"] == code).count();
        let mut outcomes = Vec::new();
        for (path, code) in subjects.into_iter().take(3) {
            for index in 0.. {
                let repo = case.repo();
                let mut client = case.client(&repo);
                let fixes = json!(client.fixes(path, code));
                let Some(fix) = items(&fixes).get(index) else { break };
                apply_edit(&repo, &client, &fix["edit"]);
                let after = repo.findings(&case.flags_as_client());
                // A gate that was lost may turn out to match nothing, and a file that was never found to have faults.
                let was_unread = matches!(code, "AR306" | "AR9W4" | "EX201");
                let was_unfound = matches!(code, "EX101" | "EX106");
                let is_expected = |code: &str| {
                    code == "EX501"
                        || (code == "EX202" && was_unread)
                        || (matches!(code, "AR9W0" | "EX407") && was_unfound)
                };
                let is_said = |code: &str| text(&fix["title"]).contains(code);
                let mut codes = after.iter().map(|it| text(&it["code"])).filter(|it| !is_expected(it) && !is_said(it));
                let is_sound = count(&after, code) < count(&findings, code)
                    && codes.all(|code| count(&after, code) <= count(&findings, code));
                outcomes.push((is_sound, format!("{name}: {} on {path} leaves {}", fix["title"], json!(after))));
            }
        }
        outcomes
    };
    let (sound, faulty): (Vec<_>, Vec<_>) =
        Case::names().par_iter().flat_map(try_all).partition(|(is_sound, _)| *is_sound);
    assert!(sound.len() > 100 && faulty.is_empty(), "{faulty:#?}");
}

#[test]
fn quoting_leaves_comments_and_keys_out_of_the_value() {
    let [before, after] = [r#""a" or "b""#, r#""\"a\" or \"b\"""#]
        .map(|it| format!("---\ndescription: {it}\n# Ask first.\nmodel: opus\n---\n"));
    check(&[(SKILL, &before)], (SKILL, "AR306"), "Quote", &[(SKILL, &after)]);
    let repo = Repo::new(&[(SKILL, "---\ndescription: Pays.\n  disable-model-invocation: true\n---\n")]);
    assert_eq!(titles(&repo, SKILL, "AR306"), ["Accept AR306 frontmatter-malformed in exposure.toml"]);
}

#[test]
fn a_move_mends_paths_deep_in_a_closed_skill_and_in_its_other_files() {
    let other = skill("pay", "Pays.") + "\nMore.\n\nRead @../../rules/pay.md\n";
    let moved = "services/billing/.claude/rules/pay.md";
    let after =
        [(RULE, ""), (moved, "An invoice.\n"), (SKILL, &other.replace("rules/", "../services/billing/.claude/rules/"))];
    check(&[("exposure.toml", AREAS), (RULE, "An invoice.\n"), (SKILL, &other)], (RULE, "AR9W0"), "Move", &after);

    let (pay, notes) = (skill("pay", "Pays."), ".claude/skills/pay/notes.md");
    for (folder, name) in [("pay/pay", "SKILL.md"), ("money/pay", "skill.md")] {
        let [path, old_notes] = [name, "notes.md"].map(|name| format!(".claude/skills/{folder}/{name}"));
        let after = [(&*path, ""), (&old_notes, ""), (SKILL, &pay), (notes, "[a](../../../src/a.ts)")];
        check(&[(&path, &pay), (&old_notes, "[a](../../../../src/a.ts)")], (&path, "EX101"), "Move", &after);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn no_move_leaves_a_symlink_dangling() {
    let repo =
        Repo::new(&[("exposure.toml", AREAS), (SKILL, &skill("pay", "An invoice.")), ("services/billing/a.rs", "")]);
    repo.link(".agents/skills/pay", "../../.claude/skills/pay");
    assert!(titles(&repo, SKILL, "AR9W0").iter().all(|title| !title.starts_with("Move")));
}

#[test]
fn a_moved_section_still_reaches_both_clients() {
    let (agents, section) = ("# Acme\n## Money\nAn invoice.\n", "## Money\nAn invoice.\n");
    let moved = [
        ("AGENTS.md", "# Acme\n"),
        ("services/billing/AGENTS.md", section),
        ("services/billing/CLAUDE.md", "@AGENTS.md\n"),
    ];
    check(&[("exposure.toml", AREAS), ("AGENTS.md", agents)], ("AGENTS.md", "AR9W0"), "Move", &moved[..2]);
    check(
        &[("exposure.toml", AREAS), ("AGENTS.md", agents), ("CLAUDE.md", "@AGENTS.md")],
        ("AGENTS.md", "AR9W0"),
        "Move",
        &moved,
    );
}

#[test]
fn a_comment_stays_out_of_a_quoted_pattern() {
    for after in ["---\npaths:\n  - \"**/*.ts\"  # Web\n---\nTabs.\n", "---\npaths: \"**/*.ts\" # Web\n---\nTabs.\n"] {
        check(&[(RULE, &after.replace('"', ""))], (RULE, "AR306"), "Quote", &[(RULE, after)]);
    }
}

#[test]
fn a_rule_that_is_imported_too_can_only_be_accepted() {
    let repo = Repo::new(&[
        ("exposure.toml", AREAS),
        (RULE, "An invoice."),
        ("CLAUDE.md", "@.claude/rules/pay.md"),
        ("services/billing/a.rs", ""),
    ]);
    assert_eq!(titles(&repo, RULE, "AR9W0"), ["Accept AR9W0 \"invoice\" in exposure.toml"]);
}

#[test]
fn a_leaking_source_is_gated() {
    let (path, config) = (".ai-rulez/rules/pay.md", format!("{AI_RULEZ}{AREAS}"));
    let repo = Repo::new(&[(".ai-rulez/config.toml", &config), (path, "An invoice.\n"), ("services/billing/a.rs", "")]);
    let mut client = Client::start(&repo);
    client.open(path);
    let fix = client.fixes(path, "AR9W0").remove(0);
    apply_edit(&repo, &client, &fix["edit"]);
    client.open(path);
    assert_eq!(
        (&*repo.read(path), client.codes().len()),
        ("---\npaths: [\"services/billing/**\"]\n---\nAn invoice.\n", 0)
    );
}

/// A repository in which `billing` claims a folder of this name.
fn with_area_in(folder: &str, files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new(files);
    repo.write(
        "exposure.toml",
        format!("[[exposure.areas]]\nname = 'billing'\npaths = ['{folder}']\nterms = ['invoice']\n"),
    );
    repo.write(&format!("{folder}/a.rs"), "");
    repo
}

#[test]
fn what_a_fix_writes_works_whatever_a_folder_is_called() {
    for folder in ["tax,fees", "C# tools", "{a}", "50% (old)", if cfg!(windows) { "a;b" } else { "a:b" }] {
        let files = [(RULE, "An invoice.\n"), (".claude/rules/index.md", "See [it](pay.md).\n")];
        for index in 0..2 {
            let repo = with_area_in(folder, &files);
            let mut client = Client::start(&repo);
            let fix = client.fixes(RULE, "AR9W0").swap_remove(index);
            apply_edit(&repo, &client, &fix["edit"]);
            assert_eq!(
                (repo.codes(""), repo.read("exposure.toml").contains("accept")),
                (vec![], false),
                "{}",
                fix["title"]
            );
        }
    }
}

#[test]
fn no_fix_takes_text_into_or_out_of_what_git_ignores() {
    let section = "## Pay\nAn invoice.\n";
    let rows = [("CLAUDE.md", "*/CLAUDE.md"), ("CLAUDE.local.md", "/CLAUDE.local.md"), (RULE, "*/.claude/")];
    for (path, ignored) in rows {
        let moves = |repo: &Repo| titles(repo, path, "AR9W0").iter().filter(|title| title.starts_with("Move")).count();
        let repo = with_area_in("pay", &[(path, section)]);
        assert_eq!(moves(&repo), 1);
        repo.write(".gitignore", ignored);
        assert_eq!(moves(&repo), 0, "{path}");
    }
}

#[test]
fn a_section_moves_only_with_all_that_it_needs_and_nothing_of_its_neighbours() {
    let stuck = [
        "[a][g]\n\n## Pay\nAn invoice.\n\n[g]: https://example.com\n",
        "## Pay\nAn [invoice][g].\n## Links\n\n[g]: https://example.com\n",
        "<!-- BEGIN:kit -->\n\n## Pay\nAn invoice.\n\n<!-- END:kit -->\n",
    ];
    for text in stuck {
        assert_eq!(titles(&with_area_in("pay", &[("CLAUDE.md", text)]), "CLAUDE.md", "AR9W0").len(), 1, "{text}");
    }
    let (section, block) = ("## Pay\nAn invoice.\n", "<!-- BEGIN:kit -->\n\n# Kit\n\n<!-- END:kit -->\n");
    let repo = with_area_in("pay", &[("CLAUDE.md", &format!("{section}\n{block}"))]);
    let mut client = Client::start(&repo);
    let fix = client.fixes("CLAUDE.md", "AR9W0").swap_remove(0);
    apply_edit(&repo, &client, &fix["edit"]);
    assert_eq!([repo.read("CLAUDE.md"), repo.read("pay/CLAUDE.md")], [block, section]);
}
