use super::{Check, Context, Level, RULES, Rule};
use crate::config::lint::Severity;
use crate::text::escape::quoted;
use crate::text::nearest;

pub(super) static RULE: Rule = Rule {
    code: "EX502",
    name: "rule-unknown",
    analyzer: "config",
    level: Level::On(Severity::Warning),
    summary: "A name under `[lint]` that is no rule's.",
    why: "The setting then does nothing. Where there is an ai-rulez configuration the name may be one of that program's \
          rules, and is left alone.",
    example: "[lint]\nignore = [\"dead-link\"]   # the rule is link-dead",
    remedy: "Correct the name. `exposure explain` lists the rules.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    if cx.config().ai_rulez.is_some() {
        return;
    }
    for name in &cx.config().lint.foreign_rules {
        let words: Vec<&str> = name.value.split('-').collect();
        let has_same_words = |known: &&str| known.split('-').all(|word| words.contains(&word));
        let names = || RULES.iter().map(|rule| rule.name);
        let near = names().find(has_same_words).or_else(|| nearest(&name.value, names()));
        let hint = near.map(|near| format!("; did you mean {}?", quoted(near))).unwrap_or_default();
        cx.report(
            name.place.unquoted(),
            format!("there is no rule {}", quoted(&name.value)),
            format!(", so this does nothing{hint}"),
        );
    }
}
