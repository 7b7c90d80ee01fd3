use super::shared::is_folder_gone;
use super::{Check, Context, Level, Rule};
use crate::config::lint::Severity;
use crate::syntax::Node;
use crate::text::RelPath;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "EX504",
    name: "glob-dead",
    analyzer: "exposure",
    level: Level::On(Severity::Info),
    summary: "A glob in `exclude`, `ignore_paths` or `ignore_rules` of `exposure.toml` whose folder does not exist.",
    why: "It covers nothing, so files that have moved are no longer left out. A glob for any depth, and a folder that \
        Git ignores or that this checkout leaves out, are left alone.",
    example: "exclude = [\"tools/starter/**\"]   # now templates/starter",
    remedy: "Correct or remove the glob.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    let own = cx.layout.own_file();
    let Some(file) = cx.config().layers.iter().find(|file| file.path == own) else { return };
    let Ok(root) = file.doc.toml() else { return };
    for (key, node) in globs(&root) {
        let Some(written) = node.as_str() else { continue };
        let Some(lost) = lost_path(cx, written) else { continue };
        let rest = format!(" names {}, which does not exist, so it covers nothing", cx.show(&lost));
        cx.report(file.at(node.span).unquoted(), format!("the glob {} in {key}", quoted(written)), rest);
    }
}

fn globs(root: &Node) -> impl Iterator<Item = (&'static str, &Node)> {
    let of_lint = |key| root.get("lint").map_or(&[][..], |lint| lint.items_of(key));
    let of_rules = of_lint("ignore_rules").iter().map(|entry| ("ignore_rules", entry.items_of("paths")));
    let lists = [("exclude", root.items_of("exclude")), ("ignore_paths", of_lint("ignore_paths"))];
    lists.into_iter().chain(of_rules).flat_map(|(key, nodes)| nodes.iter().map(move |node| (key, node)))
}

/// What a glob names before its first wildcard, if that is missing.
fn lost_path(cx: &mut Context<'_>, written: &str) -> Option<RelPath> {
    let glob = written.trim().trim_start_matches("./").trim_start_matches('/');
    let plain = match glob.find(['*', '?', '[', '{']) {
        Some(wildcard) => glob[..wildcard].rsplit_once('/')?.0,
        None => Some(glob).filter(|glob| glob.contains('/'))?,
    };
    let path = cx.layout.root.resolve(plain)?;
    // A glob is also tried from the repository's top.
    let from_top = RelPath::default().resolve(plain)?;
    (is_folder_gone(cx, &path) && is_folder_gone(cx, &from_top)).then_some(path)
}
