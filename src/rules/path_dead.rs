use super::shared::is_placeholder;
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients;
use crate::files::{EntryKind, File};
use crate::load::Role;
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

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let Some(artifact) = slot.unit.artifacts().first().filter(|it| it.kind.is_instruction_file()) else {
        return;
    };
    let imported = artifact
        .imports
        .iter()
        .map(|import| &import.excerpt.file)
        .filter(|file| clients::role_by_name(&file.path) == Some(Role::Instructions));
    for file in std::iter::once(artifact.file()).chain(imported) {
        for code in code_spans(file.text(), file.doc.body(inventory.session.dialect())) {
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
    let direct: Vec<RelPath> =
        file.real.parent().lineage().rev().filter_map(|base| RelPath::new(base).resolve(written)).collect();
    if direct.iter().any(|path| cx.reader.exists(path) || cx.may_be_elsewhere(path, EntryKind::Folder))
        || cx.is_sparse()
    {
        return true;
    }

    let tail = RelPath::new(written.trim_start_matches("../").trim_start_matches("./").trim_end_matches('/'));
    let (folder, name) = tail.split();
    cx.walk().folders.iter().any(|(path, listing)| (folder.is_empty() || path.ends_with(folder)) && listing.holds(name))
}
