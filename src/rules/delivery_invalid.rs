use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients::ai_rulez::sources::{DELIVERY_MODES, Source};
use crate::config::lint::Severity;
use crate::files::Place;
use crate::load::Role;
use crate::syntax::frontmatter::STRICT;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "AR994",
    name: "delivery-invalid",
    analyzer: "delivery",
    level: Level::On(Severity::Error),
    summary: "A `delivery` other than `static`, `served` or `both`.",
    why: "It is then unknown whether the skill is written to the clients' folders or served over MCP.",
    example: "delivery: dynamic",
    remedy: "Write one of the three. A skill's own value wins, then its domain's, then that of `[skills]`.",
    checks: &[Check::Project(check_config), Check::Unit(Over::Model, check_skill)],
};

fn check_config(cx: &mut Context<'_>) {
    let delivery = &cx.config().delivery;
    for mode in delivery.default.iter().chain(delivery.domains.values()) {
        check_mode(cx, &mode.value, mode.place.clone());
    }
}

fn check_skill(cx: &mut Context<'_>, _: &Inventory, slot: &Slot) {
    let file =
        slot.unit.file.as_ref().filter(|file| slot.entry.role == Role::Skill && Source::of(&file.path).is_some());
    let Some((file, mode)) = file.and_then(|file| Some((file, file.doc.keys(&STRICT).get("delivery")?))) else {
        return;
    };
    if !mode.is_null() {
        check_mode(cx, mode.as_str().unwrap_or(mode.span.of(file.text())), file.at(mode.span));
    }
}

fn check_mode(cx: &mut Context<'_>, mode: &str, place: Place) {
    if !DELIVERY_MODES.contains(&mode) {
        cx.report(place, format!("delivery {}", quoted(mode)), " must be \"static\", \"served\" or \"both\"");
    }
}
