use super::shared::is_placeholder;
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::files::{EntryKind, File};
use crate::load::Kind;
use crate::syntax::frontmatter::Dialect;
use crate::syntax::markdown::code_spans;
use crate::text::RelPath;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "EX304",
    name: "path-dead",
    analyzer: "exposure",
    level: Level::Off,
    summary: "A backticked path in `CLAUDE.md` or `AGENTS.md` with which no file's path ends.",
    why: "Instructions go stale when files move. The rule is off because about half of such paths are \
        examples, outputs or paths in another project.",
    example: "Hooks live in `src/hooks/`.   # now src/lifecycle/",
    remedy: "Correct the path. Turn the rule on with `EX304 = \"warning\"` under `[lint.severity]`.",
    checks: &[Check::Unit(Over::Clients, check)],
};

fn check(cx: &mut Context<'_>, _: &Inventory, slot: &Slot) {
    let Some(artifact) = slot.unit.artifacts().first().filter(|it| matches!(it.kind, Kind::ClaudeMd | Kind::AgentsMd))
    else {
        return;
    };
    let imported =
        artifact.imports.iter().map(|import| &import.excerpt.file).filter(|file| file.path.name() == "AGENTS.md");
    for file in std::iter::once(artifact.file()).chain(imported) {
        for code in code_spans(file.text(), file.doc.body(Dialect::Claude)) {
            if looks_like_path(&code.target) && !exists(cx, file, &code.target) {
                cx.report(
                    file.at(code.span),
                    format!("the path {}", quoted(&code.target)),
                    " names no file, so a model that looks there finds nothing",
                );
            }
        }
    }
}

fn looks_like_path(text: &str) -> bool {
    let has_extension =
        RelPath::new(text).extension().is_some_and(|it| it.len() <= 5 && it.starts_with(char::is_alphabetic));
    text.contains('/')
        && (has_extension || text.ends_with('/'))
        && text.chars().all(|char| char.is_alphanumeric() || "._-/".contains(char))
        && !text.starts_with(['/', '-'])
        && !is_placeholder(text)
}

fn exists(cx: &mut Context<'_>, file: &File, written: &str) -> bool {
    let files = &cx.analysis.files;
    let direct: Vec<RelPath> =
        file.real.parent().lineage().rev().filter_map(|base| RelPath::new(base).resolve(written)).collect();
    if direct.iter().any(|path| cx.reader.exists(path) || files.is_ignored(path, EntryKind::Folder)) {
        return true;
    }
    cx.reader.depend_on_tree();
    let tail = RelPath::new(written.trim_start_matches("../").trim_start_matches("./").trim_end_matches('/'));
    let (folder, name) = tail.split();
    let ends_so = |path: &RelPath| {
        path.as_str()
            .strip_suffix(folder)
            .is_some_and(|rest| folder.is_empty() || rest.is_empty() || rest.ends_with('/'))
    };
    files.walk().iter().any(|(path, listing)| ends_so(path) && listing.holds(name))
}
