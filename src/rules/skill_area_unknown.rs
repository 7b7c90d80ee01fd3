use super::{Check, Context, Level, Rule};
use crate::clients;
use crate::config::lint::Severity;
use crate::load::Model;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "AR9W6",
    name: "exposure-skill-area-unknown",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A `skill_areas` key that names no skill.",
    why: "The skill was renamed or removed. If it was renamed, it has lost its area.",
    example: r#"[exposure.skill_areas]
refnud = "billing""#,
    remedy: "Rename or remove the entry.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    let Some(map) = cx.config().map.as_ref().filter(|map| !map.skill_areas.is_empty()) else { return };
    let mut names = cx.skill_names(cx.config().exposure.client);
    // ai-rulez looks only among the skills of the client that is measured.
    if cx.config().model == Model::Observed {
        names.extend(cx.skill_names(clients::DEFAULT));
    }
    for (name, entry) in map.skill_areas.iter().filter(|(name, _)| !names.contains(name.as_str())) {
        let (name, area) = (quoted(name), quoted(&map.areas[entry.area].name.value));
        let rest =
            format!(" to {area}, but no skill of the session inventory is named {name}; rename or remove the entry");
        cx.report(entry.key.clone(), format!("skill_areas assigns {name}"), rest);
    }
}
