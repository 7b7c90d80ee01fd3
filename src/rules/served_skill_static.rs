use super::{Check, Context, Level, Rule, Trigger};
use crate::analysis::View;
use crate::clients::ai_rulez::sources::Source;
use crate::files::File;
use crate::load::{Role, Severity};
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
    checks: &[Check::Project(Trigger::Never, check)],
};

fn check(cx: &mut Context<'_>) {
    let presets: Vec<_> = cx.config.delivery.presets.iter().filter(|preset| !preset.value.can_call_mcp()).collect();
    let served = if presets.is_empty() { Vec::new() } else { served_skills(cx) };
    for preset in presets.into_iter().filter(|_| !served.is_empty()) {
        let rest =
            format!(", so it gets {} as files and lists them in every session", counted(served.len(), "served skill"));
        let finding =
            cx.report(preset.place.clone(), format!("preset {} cannot call MCP", quoted(&preset.value.name)), rest);
        finding.relate(served[0].first_line(), "A served skill");
    }
}

/// The sources of this project, as opposed to a nested one, that are served and not written.
pub(super) fn served_skills(cx: &mut Context<'_>) -> Vec<File> {
    if cx.config.ai_rulez.is_none() {
        return Vec::new();
    }
    cx.reader.depend_on_tree();
    let (analysis, delivery) = (cx.analysis, &cx.config.delivery);
    let entries = analysis.inventory(View::Sources).slots().iter().map(|slot| &slot.entry);
    let skills = entries.filter(|entry| entry.role == Role::Skill && entry.scope == analysis.layout.root);
    let files = skills.filter_map(|entry| cx.reader.open_head(&entry.path));
    files.filter(|file| Source::of(&file.path).is_some_and(|source| source.is_served(file, delivery))).collect()
}
