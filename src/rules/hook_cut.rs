use super::{Check, Context, Level, Rule};
use crate::config::lint::Severity;
use crate::text::grouped;

pub(super) static RULE: Rule = Rule {
    code: "EX408",
    name: "hook-cut",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A start hook that prints a file of which the model gets only the beginning.",
    why: "Past 10,000 characters, Claude Code sends the first 2 KB of a hook's output and the path of a file \
        with the rest. Hooks are never run here, so only a plain `cat` is followed.",
    example: "\"command\": \"cat docs/handbook.md\"   // 14,000 characters",
    remedy: "Import the file from `CLAUDE.md`, or shorten it.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    for inventory in cx.verdicts() {
        let client = inventory.session.client;
        cx.client = Some(client);
        for hook in &inventory.overview().hooks {
            let files = hook.printed.iter().filter_map(|path| cx.reader.open(path));
            let length: usize = files.map(|file| file.text().chars().count()).sum();
            if length > hook.cap {
                let subject = format!("{} cuts the output of this {} hook", client.title, hook.event);
                let [length, cap] = [length, hook.cap].map(grouped);
                let rest = format!(": it prints {length} characters, and past {cap} the model gets only a preview");
                cx.report(hook.command.clone(), subject, rest);
            }
        }
    }
}
