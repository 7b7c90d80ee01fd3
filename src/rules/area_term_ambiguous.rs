use super::area_term::Text;
use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::config::lint::Severity;
use crate::config::terms::{Hit, WordKind};
use crate::load::Unit;
use crate::text::{RelPath, Span};

pub(super) static RULE: Rule = Rule {
    code: "AR9W1",
    name: "exposure-area-term-ambiguous",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A skill or agent listed at start that names an ambiguous word and no term.",
    why: "The model cannot tell which area such a listing is for, so it may pick it for another area's work.",
    example: "# `account` is ambiguous in both `billing` and `search`\ndescription: Look up an account.",
    remedy: "Say which area's account is meant and move the skill there, or accept the finding if it serves them \
        all.",
    checks: &[Check::Unit(Over::Session, check)],
};

fn check(cx: &mut Context<'_>, _: &Inventory, slot: &Slot) {
    check_unit(cx, &slot.entry.path, &slot.unit);
}

pub(super) fn check_unit(cx: &mut Context<'_>, entry: &RelPath, unit: &Unit) {
    let Some(map) = &cx.config().map else { return };
    for artifact in unit.artifacts().iter().filter(|artifact| artifact.is_at_start() && artifact.is_listed()) {
        let mut hits = map.matcher.find(artifact.text());
        if hits.iter().any(|hit| hit.word.kind == WordKind::Term) {
            continue;
        }
        let word = |hit: &Hit| &map.areas[hit.word.area].ambiguous[hit.word.index].value;
        let area = |hit: &Hit| map.areas[hit.word.area].name.value.as_str();
        hits.sort_by_key(|hit| (word(hit), area(hit)));
        hits.dedup_by_key(|hit| hit.word);
        let text = Text { map, entry, artifact, excerpt: &artifact.excerpt, chain: &[] };
        for same in hits.chunk_by(|a, b| word(a) == word(b)) {
            let areas: Vec<&str> = same.iter().map(area).collect();
            text.report(cx, same[0], &areas.join("/"), Span::new(0, artifact.text().len())).on_line(1);
        }
    }
}
