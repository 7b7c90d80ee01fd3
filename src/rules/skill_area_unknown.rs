use rustc_hash::FxHashSet;

use super::{Check, Context, Level, Rule, Trigger};
use crate::load::{Kind, Severity, SkipKind};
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
    checks: &[Check::Project(Trigger::Names, check)],
};

fn check(cx: &mut Context<'_>) {
    let Some(map) = cx.config.map.as_ref().filter(|map| !map.skill_areas.is_empty()) else { return };
    let inventories = [cx.analysis.claude(), cx.analysis.session()];
    // ai-rulez looks only among Claude Code's skills, whichever client is in use.
    let inventories = &inventories[..if cx.config.model == crate::load::Model::AiRulez { 1 } else { 2 }];
    let units = inventories.iter().flat_map(|inventory| inventory.slots()).map(|slot| &slot.unit);
    let known = units.filter(|unit| unit.skip.as_ref().is_none_or(|skip| skip.kind != SkipKind::TurnedOff));
    let skills = known.flat_map(|unit| &unit.candidates).filter(|artifact| artifact.kind == Kind::Skill);
    let names: FxHashSet<&str> = skills.flat_map(|skill| [&*skill.name, skill.bare_name()]).collect();
    for (name, entry) in map.skill_areas.iter().filter(|(name, _)| !names.contains(name.as_str())) {
        let (name, area) = (quoted(name), quoted(&map.areas[entry.area].name.value));
        let rest =
            format!(" to {area}, but no skill of the session inventory is named {name}; rename or remove the entry");
        cx.report(entry.key.clone(), format!("skill_areas assigns {name}"), rest);
    }
}
