//! On generated repositories, every fix and move keeps its promises: an exact price, no line lost, no new warning.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::advice::{about, shop};
use crate::support::{AREAS, Repo, items, skill, text};

const COPIED: &str =
    "Write the subject of a commit in the imperative, and say in its body why the change was needed.\n";

/// Each is added to the end of its file.
fn pieces() -> Vec<(&'static str, String)> {
    let section =
        |service: &str| format!("\n## The {service} service\n\nSee [the guide](docs/guide.md).\n\n{}", about(service));
    vec![
        ("CLAUDE.md", "@AGENTS.md\n".into()),
        ("CLAUDE.md", "\n@docs/guide.md\n\nWhen you file a ticket, read `.claude/rules/tickets.md`.\n".into()),
        ("CLAUDE.md", format!("\n{COPIED}")),
        ("CLAUDE.md", section("billing") + "\nBefore a refund, read [this](.claude/rules/tickets.md).\n"),
        ("AGENTS.md", format!("# Shop\n\n{COPIED}")),
        ("AGENTS.md", section("search")),
        ("AGENTS.md", format!("\n## Parts\n\nEach has an owner.\n{}", section("stock").replace("## ", "### "))),
        ("services/search/AGENTS.md", "Rank by date, and then by the name of the seller.".into()),
        ("services/billing/CLAUDE.md", "Round each sum to cents before it is stored.\n".into()),
        (".claude/rules/stock.md", about("stock") + "\n" + COPIED),
        (
            ".claude/rules/lost.md",
            "---\nglobs: services/stock/**\n---\nCount twice before you order any more.\n".into(),
        ),
        (".claude/rules/leak.md", "An invoice is never changed after it was sent.\n".into()),
        (".claude/skills/charge/SKILL.md", skill("charge", COPIED.trim()) + &about("billing")),
        (
            ".claude/skills/group/deep/SKILL.md",
            skill("deep", "Digs.") + "See [the guide](../../../../docs/guide.md).\n",
        ),
        (".agents/skills/hot/SKILL.md", skill("hot", "Mends: fast.") + "Explicit invocation only.\n"),
        (".claude/skills/hot/SKILL.md", skill("hot", COPIED.trim()) + "Explicit invocation only.\n"),
        (".github/copilot-instructions.md", COPIED.into()),
        (".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nBe brief.\n".into()),
        ("GEMINI.md", "@AGENTS.md\n".into()),
        ("exposure.toml", AREAS.into()),
    ]
}

fn build(pieces: &[(&str, String)], newline: &str) -> Repo {
    let guide = format!("# Guide\n\n{}\n", "Each step of a release is written down here. ".repeat(60));
    let tickets = "A ticket names its component and its priority. ".repeat(9);
    let repo = shop(&[("docs/guide.md", &guide), (".claude/rules/tickets.md", &tickets)]);
    let mut files: BTreeMap<&str, String> = BTreeMap::new();
    for (path, piece) in pieces {
        *files.entry(path).or_default() += piece;
    }
    files.iter().for_each(|(path, content)| repo.write(path, content.replace('\n', newline)));
    repo
}

/// Those that no move may rewrite: all but headings, keys, and lines with the path of a document.
fn lines(repo: &Repo) -> BTreeSet<String> {
    let texts = repo.snapshot().into_iter().filter(|(path, _)| path.contains(".md"));
    let lines = texts.flat_map(|(_, text)| text.lines().map(str::to_owned).collect::<Vec<_>>());
    lines.filter(|line| !line.is_empty() && !["#", ":", ".md"].iter().any(|mark| line.contains(mark))).collect()
}

fn warnings(repo: &Repo) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for finding in repo.findings("").iter().filter(|it| it["severity"] != "info") {
        *counts.entry(text(&finding["code"]).to_owned()).or_default() += 1;
    }
    counts
}

/// Gives how many moves were made alone.
fn check(pieces: &[(&str, String)], newline: &str) -> usize {
    let repo = build(pieces, newline);
    let (advice, known_lines, known) = (repo.json("advise"), lines(&repo), warnings(&repo));
    let (start, moves) = (advice["start_tokens"].as_u64().unwrap(), items(&advice["moves"]));
    let alone = moves
        .iter()
        .map(|it| (format!("advise --apply {}", text(&it["id"])), Some(start - it["saves"].as_u64().unwrap())));
    let together = [
        ("advise --apply all".into(), advice["start_tokens_after"].as_u64()),
        ("validate --fix".into(), None),
        ("validate --fix --unsafe-fixes".into(), None),
    ];
    for (command, wanted) in alone.chain(together) {
        let repo = build(pieces, newline);
        let output = repo.run(&command);
        assert_ne!(output.code, 1, "{command}: {}", output.stderr);
        assert!(wanted.is_none_or(|wanted| repo.json("")["start_tokens"] == wanted), "{command}: {advice:#}");
        assert_eq!(known_lines.difference(&lines(&repo)).next(), None, "{command}");
        for (code, count) in warnings(&repo) {
            let is_said =
                command.contains("unsafe") && output.stderr.contains(&code) && !matches!(&*code, "EX301" | "EX303");
            assert!(is_said || count <= known.get(&code).copied().unwrap_or(0), "{command} brings {code}");
        }
        for (path, _) in pieces.iter().filter(|(path, _)| newline == "\r\n" && repo.root.join(path).exists()) {
            assert!(
                !repo.read(path).replace("\r\n", "").contains('\n') || !repo.read(path).contains('\r'),
                "{command}: {path}"
            );
        }
    }
    moves.len()
}

#[test]
fn every_fix_and_move_keeps_its_promises() {
    let cases = std::env::var("PROPTEST_CASES").map_or(12, |cases| cases.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 30,
        ..Config::default()
    };
    let made = std::cell::Cell::new(0);
    let outcome = TestRunner::new(config).run(&(subsequence(pieces(), 5..14), any::<bool>()), |(pieces, is_crlf)| {
        made.set(made.get() + check(&pieces, if is_crlf { "\r\n" } else { "\n" }));
        Ok(())
    });
    outcome.unwrap();
    assert!(made.get() >= cases as usize, "only {} moves were made", made.get());
}
