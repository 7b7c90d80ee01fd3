use super::{Check, Context, Level, Rule};
use crate::analysis::View;
use crate::clients::ai_rulez::sources::Source;
use crate::config::lint::Severity;
use crate::files::File;
use crate::load::Role;
use crate::text::counted;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "AR992",
    name: "served-skill-static",
    analyzer: "delivery",
    level: Level::On(Severity::Warning),
    summary: "A served skill, and a preset whose client cannot call MCP.",
    why: "That client gets the skill as a file after all, and lists it in every session.",
    example: r#"presets = ["claude", "cline"]

[skills]
delivery = "served""#,
    remedy: "Accept the finding if that is intended, or drop the preset.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    let presets: Vec<_> = cx.config().delivery.presets.iter().filter(|preset| !preset.value.can_call_mcp()).collect();
    let served = if presets.is_empty() { Vec::new() } else { served_skills(cx) };
    let Some(first) = served.first() else { return };
    for preset in presets {
        let rest =
            format!(", so it gets {} as files and lists them in every session", counted(served.len(), "served skill"));
        let finding =
            cx.report(preset.place.clone(), format!("preset {} cannot call MCP", quoted(&preset.value.name)), rest);
        finding.relate(first.first_line(), "A served skill");
    }
}

/// The sources of this project, as opposed to a nested one, that are served and not written.
pub(super) fn served_skills(cx: &mut Context<'_>) -> Vec<File> {
    if cx.config().ai_rulez.is_none() {
        return Vec::new();
    }
    let (root, delivery) = (&cx.layout.root, &cx.config().delivery);
    let entries = cx.entries(View::Sources);
    let skills = entries.filter(|entry| entry.role == Role::Skill && entry.scope == *root);
    let files = skills.filter_map(|entry| cx.reader.open_head(&entry.path));
    files.filter(|file| Source::of(&file.path).is_some_and(|source| delivery.serves(&source, file))).collect()
}
