//! Each limit, at it and past it, and files as people save them. On Unix, every run has 2 GiB of memory at most.

use std::process::Command;

use serde_json::Value;

use crate::support::{AREAS, Output, PROGRAM, Repo, assert_holds, skill};

const MIB: usize = 1024 * 1024;
const RULE: &str = ".claude/rules/a.md";

fn capped(repo: &Repo, arguments: &str) -> Output {
    if cfg!(windows) {
        return repo.run(arguments);
    }
    let mut shell = Command::new("sh");
    // One arena, since glibc reserves address space for each thread's.
    shell
        .args(["-c", &format!("ulimit -v 2097152 2>/dev/null; exec \"$0\" {arguments}"), PROGRAM])
        .env("MALLOC_ARENA_MAX", "1");
    Output::of(repo.isolate(&mut shell))
}

/// `write` gets the limit, and then one more. Past it the output has `says`, and the rest is still analysed.
#[track_caller]
fn check(limit: usize, flags: &str, says: &str, write: impl Fn(&Repo, usize)) {
    for size in [limit, limit + 1] {
        let repo = Repo::new(&[("exposure.toml", AREAS), (".claude/rules/leak.md", "An invoice.\n"), ("src/a.ts", "")]);
        write(&repo, size);
        let output = capped(&repo, &format!("validate {flags}"));
        assert_holds(&output.stdout, &["leak.md:1: error AR9W0"]);
        if size == limit {
            assert_holds(&output.stdout, &["1 error(s), 0 warning(s)"]);
        } else {
            assert_holds(&output.stdout, &[says]);
        }
    }
}

fn padded(text: &str, size: usize) -> String {
    text.to_owned() + &" ".repeat(size - text.len())
}

#[test]
fn markdown() {
    check(MIB, "--model ai-rulez", "over the read limit of 1048576", |repo, size| {
        repo.write("CLAUDE.md", padded("A", size));
    });
    check(4 * MIB, "", "Claude Code skips it", |repo, size| repo.write("CLAUDE.md", padded("A", size)));
    check(1_000_000, "", "Claude Code skips it", |repo, size| {
        repo.write(".claude/skills/a/SKILL.md", padded(&skill("a", "A."), size));
    });
}

#[test]
fn json_toml_and_ignore_files() {
    for (path, content) in [(".claude/settings.json", "{}"), (".codex/config.toml", ""), ("src/.gitignore", "")] {
        check(4 * MIB, "", "over the read limit of 4194304", |repo, size| repo.write(path, padded(content, size)));
    }
    let repo = Repo::new(&[("exposure.toml", &padded("", 4 * MIB + 1))]);
    assert_holds(&capped(&repo, "validate").stderr, &["exposure.toml", "over the read limit"]);
}

#[test]
fn frontmatter() {
    check(64 * 1024, "", "EX002", |repo, size| {
        repo.write(RULE, format!("---\n{}\n---\nA\n", padded("a: b", size - 1)));
    });
}

#[test]
fn nesting() {
    let nested = |depth: usize| "[".repeat(depth - 1) + &"]".repeat(depth - 1);
    let says =
        |path: &str, what: &str| format!("{path}:1: warning EX002 input-over-limit: the {what} cannot be read: ");
    let deep = "nested deeper than the limit of 64 levels";
    check(64, "", &(says(RULE, "frontmatter") + deep), |repo, depth| {
        repo.write(RULE, format!("---\na: {}\n---\nA\n", nested(depth)));
    });
    check(64, "", &(says(".claude/settings.json", "file") + deep), |repo, depth| {
        repo.write(".claude/settings.json", format!("{{\"a\": {}}}", nested(depth)));
    });
    check(64, "", &format!("{}it is not valid TOML ({deep})", says(".codex/config.toml", "file")), |repo, depth| {
        repo.write(".codex/config.toml", format!("a = {}", nested(depth)));
    });
}

#[test]
fn imports() {
    check(1000, "", "only the first 1000 imports", |repo, count| {
        (0..count).for_each(|index| repo.write(&format!("d/{index}.md"), "A"));
        repo.write("CLAUDE.md", (0..count).map(|index| format!("@d/{index}.md")).collect::<Vec<_>>().join("\n"));
    });
}

#[test]
fn globs() {
    check(1000, "", "more than 1000 patterns", |repo, count| {
        let others: Vec<String> = (1..count).map(|index| index.to_string()).collect();
        repo.write(RULE, format!("---\npaths: [\"src/*.{{ts,{}}}\"]\n---\nA\n", others.join(",")));
    });
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn symlink_hops() {
    check(40, "", "EX103", |repo, hops| {
        repo.link("CLAUDE.md", "1");
        (1..hops).for_each(|hop| repo.link(&hop.to_string(), &(hop + 1).to_string()));
        repo.write(&hops.to_string(), "Use tabs.");
    });
}

#[test]
fn folder_depth() {
    check(128, "", "deeper than the limit of 128", |repo, depth| repo.write(&("d/".repeat(depth) + "CLAUDE.md"), "A"));
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn input_that_multiplies_stays_small() {
    let aliases: Vec<String> = (1..30).map(|it| format!("k{it}: &k{it} [*k{0}, *k{0}, *k{0}]", it - 1)).collect();
    let repo = Repo::new(&[
        (".claude/rules/aliases.md", &format!("---\nk0: &k0 x\n{}\n---\nA\n", aliases.join("\n"))),
        (".claude/rules/braces.md", &format!("---\npaths: [\"{}\"]\n---\nA\n", "{a,b}".repeat(60))),
        (".claude/settings.json", &"[".repeat(MIB)),
        ("AGENTS.md", &">".repeat(30_000)),
    ]);
    std::fs::File::create(repo.place("CLAUDE.md")).unwrap().set_len(8 << 30).unwrap();
    (0..30).for_each(|index| repo.link(&format!(".agents/skills/{index}"), "."));
    assert_holds(
        &capped(&repo, "validate").stdout,
        &["aliases.md:1: warning EX002", "braces.md:2: warning EX002", "settings.json:1", "CLAUDE.md:1: warning EX002"],
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a symlink")]
fn nothing_is_read_from_outside_or_from_a_pipe() {
    let repo = Repo::new(&[(".claude/rules/a.md", "@../../../secret.md @/etc/passwd\n")]);
    std::fs::write(repo.outside().join("secret.md"), "SECRET").unwrap();
    repo.link("CLAUDE.md", "../secret.md");
    repo.link(".claude/commands", repo.outside().to_str().unwrap());
    assert!(Command::new("mkfifo").arg(repo.place("AGENTS.md")).status().unwrap().success());
    for flags in ["--model observed", "--model ai-rulez", "--harness codex"] {
        let start = repo.text(&format!("show {flags}"));
        assert!(!start.contains("SECRET") && !start.contains("root:"), "{start}");
    }
    assert_holds(&repo.text("validate"), &["not a regular file", "outside the repository"]);
}

#[test]
fn files_as_people_save_them_give_the_same_findings() {
    let summary = |repo: &Repo| {
        repo.findings("").iter().map(|it| [&it["path"], &it["line"], &it["code"]].map(Value::clone)).collect::<Vec<_>>()
    };
    let clean = summary(&Repo::example());
    let forms: [fn(&str) -> String; 4] = [
        |text| format!("\u{FEFF}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', " \t\n"),
        |text| text.trim_end().to_owned(),
    ];
    for form in forms {
        let repo = Repo::example();
        // Codex itself discards a skill with a byte order mark.
        for path in repo.files().iter().filter(|path| !path.starts_with(".agents")) {
            repo.write(path, form(&repo.read(path)));
        }
        assert_eq!(summary(&repo), clean);
    }
}
