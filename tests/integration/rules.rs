//! Each rule that follows the real clients, on a fault and on its nearest healthy neighbour. The AR9W rules have
//! theirs in `tests/cases/ai-rulez`.

use crate::support::{AI_RULEZ, Repo, skill, text};

const GATED: &str = "---\npaths: [\"src/**\"]\n---\nUse tabs.\n";

#[track_caller]
fn fires(repo: &Repo, finding: &str, message: &str) {
    assert_eq!(repo.codes(""), [finding]);
    assert_eq!(text(&repo.findings("--tokenizer bytes")[0]["message"]), message);
}

#[track_caller]
fn is_quiet(files: &[(&str, &str)]) {
    assert_eq!(Repo::new(files).findings(""), [(); 0].map(|()| serde_json::Value::Null));
}

#[test]
fn input_over_limit() {
    let repo = Repo::new(&[]);
    repo.write("CLAUDE.md", b"\xFF\xFEH\0i\0");
    fires(&repo, "CLAUDE.md EX002", "the file cannot be read: the file is UTF-16; save it as UTF-8");
    repo.write("CLAUDE.md", b"\xEF\xBB\xBFCaf\xE9 \r\n");
    assert_eq!(repo.codes(""), [""; 0]);
}

#[test]
fn skill_misplaced() {
    let pay = skill("pay", "Pays.");
    let rows = [
        (".claude/skills/money/pay/SKILL.md", "it looks only one folder deep"),
        (".claude/skills/pay.md", "a skill needs a folder of its own"),
        (".claude/skills/pay/skill.md", "the file must be named SKILL.md, in capitals"),
    ];
    for (path, why) in rows {
        let message =
            format!("Claude Code never loads this skill: {why}. It would load as .claude/skills/pay/SKILL.md");
        fires(&Repo::new(&[(path, &pay)]), &format!("{path} EX101"), &message);
    }
    is_quiet(&[(".claude/skills/pay/SKILL.md", &pay), (".claude/skills/pay/samples/one/SKILL.md", &pay)]);
    is_quiet(&[(".claude/skills/README.md", "# Our skills\n"), (".claude/skills/_archive/pay/SKILL.md", &pay)]);
}

#[test]
fn artifact_dropped() {
    let nameless = "---\ndescription: Reviews.\n---\n";
    fires(
        &Repo::new(&[(".claude/agents/a.md", nameless)]),
        ".claude/agents/a.md EX102",
        "Claude Code discards this agent: it has no name",
    );
    let marked = format!("\u{FEFF}{}", skill("a", "Does."));
    fires(
        &Repo::new(&[(".agents/skills/a/SKILL.md", &marked)]),
        ".agents/skills/a/SKILL.md EX102",
        "Codex discards this skill: it starts with a byte order mark; save it without one",
    );
    is_quiet(&[(".claude/agents/README.md", "# Our agents\n"), (".claude/skills/a/SKILL.md", &marked)]);
    is_quiet(&[(".agents/skills/a/SKILL.md", &skill("a", "Does.")), (".agents/skills/a/sample/SKILL.md", "# Bare\n")]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn link_broken() {
    let repo = Repo::new(&[]);
    repo.link("CLAUDE.md", "AGENTS.md");
    fires(
        &repo,
        "CLAUDE.md EX103",
        "this link dangles, so Claude Code loads nothing: it is a symlink to AGENTS.md, which leads to no \
         file",
    );
    repo.write("AGENTS.md", "Be brief.\n");
    assert_eq!(repo.codes(""), [""; 0]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_fault_that_two_clients_share_is_one_finding_and_either_sentence_accepts_it() {
    let repo = Repo::new(&[]);
    repo.link("AGENTS.md", "gone.md");
    let rest = "loads nothing: it is a symlink to gone.md, which leads to no file";
    fires(&repo, "AGENTS.md EX103", &format!("this link dangles, so Claude Code {rest}; this holds for Codex too"));
    for client in ["Claude Code", "Codex"] {
        let entry =
            format!("rule = 'EX103'\npath = 'AGENTS.md'\nmatch = 'so {client} loads nothing'\nreason = 'Built.'");
        repo.write("exposure.toml", format!("[[lint.accept]]\n{entry}\n"));
        assert_eq!(repo.codes(""), [""; 0], "{client}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn a_folder_of_dangling_links_is_one_finding() {
    let repo = Repo::new(&[]);
    (100..300).for_each(|index| repo.link(&format!(".claude/skills/s{index}"), &format!("../../gone/s{index}")));
    fires(
        &repo,
        ".claude/skills/s100 EX103",
        "this link dangles, so Claude Code loads nothing: it is a symlink to ../../gone/s100, which leads to \
         no file; the same goes for 199 more links in .claude/skills (200 in all)",
    );
}

#[test]
fn artifact_shadowed() {
    let blank = Repo::new(&[("AGENTS.md", "Be brief.\n"), ("AGENTS.override.md", "\n")]);
    fires(
        &blank,
        "AGENTS.override.md EX104",
        "Codex never loads AGENTS.md: the blank AGENTS.override.md beside it takes its place",
    );
    let one = skill("one", "Does.");
    let twins = Repo::new(&[(".claude/skills/one/SKILL.md", &one), (".claude/commands/one.md", "Do it.\n")]);
    fires(
        &twins,
        ".claude/commands/one.md EX104",
        "Claude Code never loads .claude/commands/one.md: .claude/skills/one/SKILL.md has the same name and \
         wins",
    );
    is_quiet(&[("AGENTS.md", "Be brief.\n"), ("AGENTS.override.md", "Be thorough.\n")]);
    is_quiet(&[(".claude/agents/one.md", &one), (".claude/skills/one/SKILL.md", &one)]);
}

#[test]
fn setting_ignored() {
    let path = ".claude/settings.json";
    fires(
        &Repo::new(&[(path, "{} // fine")]),
        &format!("{path} EX105"),
        "Claude Code ignores this whole file: comments are not allowed",
    );
    fires(
        &Repo::new(&[(path, r#"{"claudeMdExcludes": ["a/CLAUDE.md"]}"#)]),
        &format!("{path} EX105"),
        "the pattern \"a/CLAUDE.md\" excludes nothing: Claude Code matches it against absolute paths, so the \
         files still load",
    );
    let marketplace = ".claude-plugin/marketplace.json";
    fires(
        &Repo::new(&[(marketplace, "{,}")]),
        &format!("{marketplace} EX105"),
        "Claude Code loads no plugin through this file: unexpected token in object",
    );
    is_quiet(&[(path, "\u{FEFF}{\"claudeMdExcludes\": [\"**/a/CLAUDE.md\"], \"futureKey\": 1}")]);
}

#[test]
fn gate_ignored() {
    let as_rule = ", so this rule loads in every session, about 3 tokens";
    let as_command = " here, so this command is listed in every session, about 4 tokens";
    for (path, key, rest) in [
        (".claude/rules/a.md", "applyTo", as_rule),
        (".claude/rules/a.md", "path", as_rule),
        (".claude/commands/a.md", "paths", as_command),
    ] {
        let repo = Repo::new(&[(path, &format!("---\n{key}: \"src/**\"\n---\nUse tabs.\n")), ("src/a.rs", "")]);
        fires(&repo, &format!("{path} EX201"), &format!("Claude Code ignores \"{key}\"{rest}"));
    }
    is_quiet(&[(".claude/rules/a.md", "---\nglobs: \"src/**\"\npaths: [\"src/**\"]\n---\nTabs.\n"), ("src/a.rs", "")]);
}

#[test]
fn gate_matches_nothing() {
    let nested = Repo::new(&[("web/.claude/rules/a.md", GATED), ("src/a.rs", "")]);
    fires(
        &nested,
        "web/.claude/rules/a.md EX202",
        "the gate of rule \"a\" matches no file below web, so Claude Code never loads it",
    );
    is_quiet(&[("web/.claude/rules/a.md", GATED), ("web/src/a.rs", "")]);
    is_quiet(&[(".claude/rules/a.md", GATED), (".gitignore", "src/\n")]);
    is_quiet(&[(".claude/rules/a.md", &GATED.replace("src", "src/ai")), ("src/.gitkeep", "")]);
    is_quiet(&[("templates/app/.claude/rules/a.md", GATED)]);
}

#[test]
fn a_gate_is_searched_for_past_the_first_folders() {
    let repo = Repo::new(&[("z/deep/Stories/Button.TSX", "")]);
    (0..600).for_each(|index| repo.write(&format!("a/{index}"), ""));
    for (pattern, is_dead) in
        [("**/stories/*.tsx", false), ("**/st?r[a-z]es/b*n.*", false), ("**/deep/*.tsx", true), ("**/story/**", true)]
    {
        repo.write(".claude/rules/a.md", GATED.replace("src/**", pattern));
        assert_eq!(repo.codes("").len(), usize::from(is_dead), "{pattern}");
    }
}

#[test]
fn many_dead_gates_are_one_finding_and_a_set_by_file_type_is_none() {
    let repo = Repo::new(&[]);
    (0..9).for_each(|index| repo.write(&format!(".claude/rules/r{index}.md"), GATED));
    fires(
        &repo,
        ".claude/rules/r0.md EX202",
        "the gate of rule \"r0\" matches no file, so Claude Code never loads it; the same goes for 8 more \
         beside it (9 in all)",
    );
    (0..9).for_each(|index| {
        repo.write(&format!(".claude/rules/r{index}.md"), GATED.replace("src/**", &format!("**/*.x{index}")));
    });
    assert_eq!(repo.codes(""), [""; 0]);
}

#[test]
fn gated_import() {
    let files = |import| [(".claude/rules/a.md", import), ("src/notes.md", "Notes.\n")];
    let [loose, quoted] = ["@../../src/notes.md\n", "`@../../src/notes.md`\n"].map(|line| format!("{GATED}{line}"));
    fires(
        &Repo::new(&files(&loose)),
        ".claude/rules/a.md EX203",
        "import \"../../src/notes.md\" does not wait for the rule's gate: Claude Code loads it in every \
         session, about 2 tokens",
    );
    is_quiet(&files(&quoted));
}

#[test]
fn import_unresolved() {
    fires(
        &Repo::new(&[("CLAUDE.md", "@docs/file.md\n")]),
        "CLAUDE.md EX301",
        "import \"docs/file.md\" loads nothing: docs/file.md does not exist",
    );
    fires(
        &Repo::new(&[("CLAUDE.md", "@a.mdx\n"), ("a.mdx", "A\n")]),
        "CLAUDE.md EX301",
        "import \"a.mdx\" loads nothing: Claude Code does not import .mdx files",
    );
    let chain = [
        ("CLAUDE.md", "@1.md"),
        ("1.md", "@2.md"),
        ("2.md", "@3.md"),
        ("3.md", "@4.md"),
        ("4.md", "@5.md"),
        ("5.md", "End"),
    ];
    fires(
        &Repo::new(&chain),
        "4.md EX301",
        "import \"5.md\" loads nothing: Claude Code follows only 4 hops from CLAUDE.md",
    );
    is_quiet(&[("CLAUDE.md", "Use @acme/ui, @MX:NOTE, @~/mine.md and @local.md\n"), (".gitignore", "local.md\n")]);
}

#[test]
fn import_not_for_codex() {
    fires(
        &Repo::new(&[("AGENTS.md", "@a.md\n"), ("a.md", "A\n")]),
        "AGENTS.md EX302",
        "import \"a.md\" is plain text to Codex, which misses about 1 token that Claude Code would load",
    );
    is_quiet(&[("CLAUDE.md", "@a.md @AGENTS.md\n"), ("AGENTS.md", "Ask @acme/web.\n"), ("a.md", "A\n")]);
}

#[test]
fn link_dead() {
    fires(
        &Repo::new(&[("CLAUDE.md", "See [it](docs/gone.md#top).\n")]),
        "CLAUDE.md EX303",
        "the link to \"docs/gone.md\" is dead: a model that follows it finds no file",
    );
    let links = "[a](docs/a%20b.md#top) [b](https://example.com/b.md) [c](path/to/c.md) `[d](d.md)` [e](out/e.md)\n";
    is_quiet(&[("CLAUDE.md", links), ("docs/a b.md", ""), (".gitignore", "out/\n")]);
}

#[test]
fn path_dead() {
    let prose = ("CLAUDE.md", "Edit `hooks/load.ts` and `hooks/save.ts`.\n");
    let repo = Repo::committed(&[prose, ("src/hooks/load.ts", ""), ("hooks/save.ts", "")]);
    assert_eq!(repo.codes(""), [""; 0]);
    repo.remove("hooks");
    fires(
        &repo,
        "CLAUDE.md EX304",
        "the path \"hooks/save.ts\" names no file, so a model that looks there finds nothing. The last commit still \
         has it",
    );
}

#[test]
fn rule_unreferenced() {
    let files = |agents| [("AGENTS.md", agents), (".codex/rules/style.md", "Use tabs.\n")];
    fires(
        &Repo::new(&files("Read .codex/rules/other.md.\n")),
        ".codex/rules/style.md EX305",
        "Codex never loads this rule: it reads no Markdown from .codex/rules, and no AGENTS.md names the file \
         or its folder",
    );
    is_quiet(&files("Read .codex/rules/style.md.\n"));
    is_quiet(&files("Read what is in `.codex/rules/`.\n"));
}

#[test]
fn description_cut() {
    let path = ".claude/skills/a/SKILL.md";
    fires(
        &Repo::new(&[(path, &skill("a", "Posts to #ops."))]),
        &format!("{path} EX401"),
        "the description of skill \"a\" is cut here: \" #\" opens a YAML comment, so Claude Code sees nothing \
         after \"Posts to\"",
    );
    is_quiet(&[(path, &skill("a", "\"Posts to #ops.\""))]);
    is_quiet(&[(path, &skill("a", "Writes C# code."))]);
    let long = |length: usize| {
        format!("---\ndescription: {}\nwhen_to_use: {}\n---\n", "x".repeat(1000), "y".repeat(length - 1003))
    };
    is_quiet(&[(path, &long(1536))]);
    fires(
        &Repo::new(&[(path, &long(1537))]),
        &format!("{path} EX401"),
        "the description of skill \"a\" is cut here: Claude Code lists at most 1,536 characters",
    );
}

#[test]
fn description_dropped() {
    let repo = Repo::new(&[]);
    let add = |index| {
        repo.write(&format!(".claude/skills/s{index}/SKILL.md"), skill(&format!("s{index}"), &"x".repeat(1000)));
    };
    (10..33).for_each(add);
    assert_eq!(repo.codes(""), [""; 0]);
    (33..36).for_each(add);
    fires(
        &repo,
        ".claude/skills/s33/SKILL.md EX402",
        "the skill listing is over its budget by 2,522 characters, so Claude Code lists skill \"s33\" and 2 \
         others by name alone",
    );
}

#[test]
fn chain_cut() {
    let root = "Keep each change small.\n".repeat(1365);
    is_quiet(&[("AGENTS.md", &root), ("web/AGENTS.md", "Tabs.\n")]);
    fires(
        &Repo::new(&[("AGENTS.md", &root), ("web/AGENTS.md", "Use tabs.\n")]),
        "web/AGENTS.md EX403",
        "Codex stops reading here in a session started in web, as the files above take 32,760 bytes: its \
         limit is 32,768 bytes, and the last 2 are never sent",
    );
}

#[test]
fn skill_over_spec() {
    let path = ".claude/skills/a/SKILL.md";
    is_quiet(&[(path, &skill("a", &"é".repeat(1024)))]);
    fires(
        &Repo::new(&[(path, &skill("a", &"é".repeat(1025)))]),
        &format!("{path} EX404"),
        "the description is longer than the Agent Skills specification allows: 1,025 characters of at most \
         1,024. It loads here, but a stricter reader refuses the skill",
    );
}

#[test]
fn accept_reason_missing() {
    let accept =
        |reason| format!("[[lint.accept]]\nrule = \"EX301\"\npath = \"CLAUDE.md\"\nline = 1\nreason = \"{reason}\"\n");
    let (open, given) = (accept("TODO: ask"), accept("Built later."));
    fires(
        &Repo::new(&[("CLAUDE.md", "@a.md"), ("exposure.toml", &open)]),
        "exposure.toml EX501",
        "the acceptance of EX301 in CLAUDE.md has no reason yet; say why the finding may stay",
    );
    is_quiet(&[("CLAUDE.md", "@a.md"), ("exposure.toml", &given)]);
}

#[test]
fn delivery() {
    let (config, source) = (".ai-rulez/config.toml", ".ai-rulez/skills/a/SKILL.md");
    let with = |mode: &str| format!("---\nname: a\ndescription: Does.\ndelivery: {mode}\n---\n");
    let server = "[[mcp_servers]]\nname = \"skills\"\ncommand = \"ai-rulez\"\nargs = [\"mcp\", \"--serve-skills\"]\n";
    let serving = format!("{AI_RULEZ}{server}");

    is_quiet(&[(config, &serving), (source, &with("served"))]);
    is_quiet(&[(config, &format!("{AI_RULEZ}[skills]\ndelivery = \"served\"\n")), (source, &with("static"))]);
    let cline = serving.replace("\"claude\"", "\"claude\", \"cline\"");
    fires(
        &Repo::new(&[(config, &cline), (source, &with("served"))]),
        &format!("{config} AR992"),
        "preset \"cline\" cannot call MCP, so it gets 1 served skill as files and lists them in every session",
    );
    fires(
        &Repo::new(&[(config, AI_RULEZ), (source, &with("served"))]),
        &format!("{source} AR993"),
        "no [[mcp_servers]] entry has --serve-skills, so no session gets the 1 served skill",
    );
    fires(
        &Repo::new(&[(config, AI_RULEZ), (source, &with("dynamic"))]),
        &format!("{source} AR994"),
        "delivery \"dynamic\" must be \"static\", \"served\" or \"both\"",
    );
}

#[test]
fn excluded_files_have_no_findings_and_no_cost() {
    let repo =
        Repo::new(&[("exposure.toml", "exclude = [\".claude/rules/de\"]\n"), (".claude/rules/de/a.md", "@gone.md\n")]);
    assert_eq!((repo.codes("").len(), &repo.json("")["start_tokens"]), (0, &0.into()));
    repo.write("CLAUDE.md", "@.claude/rules/de/a.md");
    assert_eq!(repo.text("show"), "==> CLAUDE.md <==\n@.claude/rules/de/a.md\n\n");
}

#[test]
fn frontmatter_that_the_client_takes_for_text() {
    let (path, pay) = (".claude/skills/pay/SKILL.md", skill("pay", "Pays."));
    for content in [format!("\n{pay}"), format!("<!-- Ours.\n-->\n{pay}"), pay.replace('\n', "\r")] {
        fires(
            &Repo::new(&[(path, &content)]),
            &format!("{path} AR306"),
            "skill \"pay\" has frontmatter that cannot be parsed as a YAML mapping or never closes with ---",
        );
    }
    is_quiet(&[(".claude/rules/a.md", "\n---\nNote: a ruled-off line.\n---\n")]);
}
