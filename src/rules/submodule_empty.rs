use super::{Check, Context, Level, Rule};
use crate::config::lint::Severity;
use crate::text::series;

pub(super) static RULE: Rule = Rule {
    code: "EX111",
    name: "submodule-empty",
    analyzer: "exposure",
    level: Level::On(Severity::Info),
    summary: "A submodule in a client's folder that is not checked out.",
    why: "Its skills, rules or agents do not load, and Git shows no change.",
    example: "# .gitmodules\npath = .claude/skills   # and the folder is empty",
    remedy: "Run `git submodule update --init`.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    let Some(file) = cx.reader.submodule_list() else { return };
    for path in cx.reader.empty_submodules().into_iter().filter(|path| path.is_within(&cx.layout.start)) {
        let readers = cx.config().clients.iter().filter(|client| client.has_folder_on(&path));
        let titles: Vec<&str> = readers.map(|client| client.title).collect();
        // An unpacked archive has the files, and no `.git` in them.
        if titles.is_empty() || cx.has_files(&path) {
            continue;
        }
        let written = path.relative_to(&file.path.parent());
        let at = file.text().find(&format!("= {written}")).or_else(|| file.text().find(&written)).unwrap_or(0);
        let subject = format!("the submodule {} is not checked out", cx.show(&path));
        cx.report(file.line_at(at), subject, format!(", so nothing in it reaches {}", series(titles, "or")));
    }
}
