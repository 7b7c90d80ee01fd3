//! What the targets in `fuzz/` run. Each function takes any bytes, and panics if a promise breaks.
#![allow(clippy::missing_panics_doc)]

use std::path::Path;

use tower_lsp_server::ls_types::{Position, Range, TextDocumentContentChangeEvent};

use crate::clients;
use crate::config::Overrides;
use crate::config::layout::{Fallback, Layout};
use crate::config::write::{NewAccept, insert_accepts, remove_accept};
use crate::files::{Document, Store};
use crate::fix::Edit;
use crate::load::Model;
use crate::lsp::buffer::{Buffer, Encoding};
use crate::lsp::{frames, uri};
use crate::output::show;
use crate::project::{Project, analyse};
use crate::report::Report;
use crate::report::clients::Clients;
use crate::report::why::Why;
use crate::syntax::frontmatter::{Dialect, STRICT, key_lines};
use crate::syntax::glob::PathGlob;
use crate::syntax::json::Lenience;
use crate::syntax::{Node, SyntaxError, markdown, plain_imports, toml, toml_words};
use crate::text::{LineIndex, RelPath, Span, escape};

/// Markdown, frontmatter, JSON, TOML and patterns: every span lies in the text, and our edits parse.
pub fn syntax(bytes: &[u8]) {
    let doc = Document::from_bytes(bytes.to_vec(), bytes.len());
    let text = &*doc.text;
    let check = |span: Span| assert!(text.get(span.start..span.end).is_some(), "{span:?}");
    let dialects = clients::ALL.iter().flat_map(|it| FILES.iter().map(|name| (it.dialect)(&RelPath::new(name))));
    let mut dialects: Vec<&Dialect> = dialects.chain([&STRICT]).collect();
    dialects.sort_by_key(|dialect| std::ptr::from_ref(*dialect));
    dialects.dedup_by_key(|dialect| std::ptr::from_ref(*dialect));
    for frontmatter in dialects.into_iter().filter_map(|it| doc.frontmatter(it)) {
        check_tree(frontmatter.keys.clone(), &check);
        key_lines(text, frontmatter.block).flat_map(|it| [it.key, it.value, it.line]).for_each(check);
    }
    let (body, outline) = (doc.body(&STRICT), doc.outline());
    let others = [markdown::code_spans(text, body), plain_imports::find(text, body)].concat();
    outline.imports.iter().chain(&outline.links).chain(&others).for_each(|it| check(it.span));
    outline.comments.iter().copied().for_each(check);
    markdown::sections(text, body).iter().flat_map(|it| [it.span, it.heading]).for_each(check);
    toml_words::words(text).iter().for_each(|it| check(it.span));
    for lenience in [Lenience::None, Lenience::Comments, Lenience::CommentsAndCommas] {
        check_tree(doc.json_with(lenience), &check);
    }
    check_tree(doc.toml(), &check);

    let entry = NewAccept { path: "a".into(), code: "AR9W0", matches: text.into(), count: Some(1), reason: "b".into() };
    if let Some((span, addition)) = insert_accepts(text, &[entry]) {
        let mut edited = [&text[..span.start], &addition, &text[span.end..]].concat();
        let root = toml::parse(&edited).unwrap();
        let added = root.get("lint").unwrap().items_of("accept").last().unwrap();
        assert_eq!(added.get_str("match"), Some(text));
        let cut = remove_accept(&edited, added.span).unwrap();
        edited.replace_range(cut.start..cut.end, "");
        assert!(toml::parse(&edited).is_ok());
    }

    let (pattern, path) = text.split_once('\n').unwrap_or((text, "a/b"));
    for syntax in clients::ALL.iter().filter_map(|client| client.gates) {
        _ = (syntax.compile)(&[pattern.to_owned()]).map(|gate| (gate.matches(path), gate.reaches_into(path)));
    }
    _ = PathGlob::new(pattern).map(|glob| glob.matches(path));
    if pattern.len() < 256 && pattern.split('/').all(|name| !matches!(name, "" | "." | "..")) {
        assert!(PathGlob::new(&escape::glob(pattern)).is_some_and(|glob| glob.matches(pattern)));
    }
}

fn check_tree(tree: Result<Node, SyntaxError>, check: &impl Fn(Span)) {
    match tree {
        Ok(mut root) => root.map_spans(&|span| (check(span), span).1),
        Err(error) => check(error.span),
    }
}

/// Frames, URIs and positions: an edit at any range lands where the offsets say, and positions come back the same.
pub fn protocol(bytes: &[u8]) {
    let mut input = bytes;
    while frames::read(&mut input).is_some() {}

    let Some((numbers, rest)) = bytes.split_first_chunk::<4>() else { return };
    let text = String::from_utf8_lossy(rest).replace('\u{FEFF}', "");
    _ = uri::strict(&text).parse().map(|uri| uri::to_path(&uri));
    let path =
        Path::new(if cfg!(windows) { r"C:\a" } else { "/a" }).join(format!("file{}", text.replace(['\0', '/'], "")));
    let named = uri::of_path(&path).unwrap();
    assert_eq!(uri::to_path(&named), Some(path));

    let [start, end] = [0, 2].map(|at| Position::new(u32::from(numbers[at] % 8), numbers[at + 1].into()));
    for encoding in [Encoding::Utf8, Encoding::Utf16] {
        let mut buffer = Buffer::new(named.clone(), 0, &text);
        let [from, to] = [start, end].map(|position| buffer.offset(position, encoding));
        assert_eq!(buffer.offset(encoding.position(LineIndex::new(&text).position(&text, from)), encoding), from);
        let range = Some(Range { start, end });
        buffer.apply(&TextDocumentContentChangeEvent { range, range_length: None, text: "é".into() }, encoding);
        assert_eq!(buffer.text(), [&text[..from.min(to)], "é", &text[from.max(to)..]].concat());
    }
}

/// Each kind of file that a client parses. `FOUND` counts on the order, so add to the end.
const FILES: &[&str] = &[
    "CLAUDE.md",
    "AGENTS.md",
    ".claude/rules/a.md",
    ".claude/skills/a/SKILL.md",
    ".claude/agents/a.md",
    ".agents/skills/a/SKILL.md",
    ".ai-rulez/skills/a/SKILL.md",
    "exposure.toml",
    "areas.toml",
    ".ai-rulez/config.toml",
    ".claude/settings.json",
    ".mcp.json",
    ".codex/config.toml",
    ".gitignore",
    "src/a.rs",
    ".claude/commands/a.md",
    ".claude-plugin/marketplace.json",
    ".claude-plugin/plugin.json",
    ".codex/agents/a.toml",
    ".github/copilot-instructions.md",
    ".github/instructions/a.instructions.md",
    ".github/agents/a.agent.md",
    ".github/skills/a/SKILL.md",
    ".github/copilot/settings.json",
    ".github/mcp.json",
    ".github/hooks/a.json",
    ".cursorrules",
    ".cursor/rules/a.mdc",
    ".cursor/agents/a.md",
    ".cursor/skills/a/SKILL.md",
    ".cursor/mcp.json",
    "GEMINI.md",
    ".gemini/settings.json",
    ".gemini/agents/a.md",
    ".gemini/skills/a/SKILL.md",
    ".gemini/commands/a.toml",
    ".gemini/system.md",
    ".gemini/.env",
    ".geminiignore",
    "opencode.jsonc",
    ".opencode/agents/a.md",
    ".opencode/commands/a.md",
    ".opencode/skills/a/SKILL.md",
    "src/AGENTS.md",
];

/// A whole project, of files parted by NUL whose first letters pick their names: each finding, fix and report works.
pub fn project(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let overrides = Overrides {
        model: Some([Model::Observed, Model::AiRulez][bytes.len() % 2]),
        client: Some(clients::ALL[bytes.len() / 2 % clients::ALL.len()]),
        ..Overrides::default()
    };
    let layout = Layout::around(Path::new("/nonexistent"), Fallback::Here);
    let mut project = Project::new(analyse(layout, overrides, Store::Disk));
    let map = "[[exposure.areas]]\nname = \"a\"\npaths = [\".claude\"]\nterms = [\"the\", \"k\", \"é b\", \"a.b\"]\n";
    project.set_buffer(&RelPath::new("exposure.toml"), Some(format!("clients = {:?}\n{map}", clients::IDS)));
    for mut part in text.split('\0').map(str::chars) {
        let Some(letter) = part.next() else { continue };
        let path = RelPath::new(FILES[letter as usize % FILES.len()]);
        project.set_buffer(&path, Some(part.collect()));
        crate::output::text::page(&Why::new(&project, &path).page());
    }
    show::start_text(&project.analysis);
    show::read_text(&project.analysis, &[RelPath::new("src/a.rs")]);
    crate::output::text::page(&Clients::new(&project.analysis).page());
    for finding in project.findings().into_iter().take(20).map(|reported| &reported.finding) {
        _ = (finding.place.text(), finding.place.end());
        for edit in crate::fix::built(&project.analysis, finding).into_iter().flat_map(|fix| fix.edits) {
            if let Edit::Replace(place, _) = edit {
                place.text();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    /// Inputs that once broke a promise.
    const FOUND: &[&str] = &["\r\n", "\u{3}---\ndescription\u{A0}: a: b\n---\n"];

    fn run(text: &str) {
        [super::syntax, super::protocol, super::project].iter().for_each(|target| target(text.as_bytes()));
    }

    #[test]
    fn earlier_findings_stay_mended() {
        FOUND.iter().for_each(|text| run(text));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(200) })]

        #[test]
        fn any_text_keeps_the_promises(text in r#"(.?---\n|description: |paths:|the|@a\.md|<!--|\r\n|[-\x00\n\t aé😀:=#`"'\[\]{}(),*/\\]){0,40}"#) {
            run(&text);
        }
    }
}
