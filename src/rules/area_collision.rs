use super::shared::{description_line, named};
use super::{Check, Context, Level, Rule};
use crate::analysis::listing_at;
use crate::config::lint::Severity;
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "AR9W2",
    name: "exposure-area-collision",
    analyzer: "exposure",
    level: Level::When(
        Severity::Warning,
        |config| config.exposure.collision_min_score.is_some(),
        "with `collision_min_score`",
    ),
    summary: "Two listings of different areas that share most of their words.",
    why: "The model picks a skill or agent by its listing. Two that read alike compete for the same requests.",
    example: "description: Look up a customer by email.   # billing\ndescription: Look up a document by email.   # search",
    remedy: "Open each description with the nouns of its own area. `exposure collisions` ranks all pairs.",
    checks: &[Check::Project(check)],
};

/// How many pairs get a finding of their own.
pub(crate) const SHOWN: usize = 20;

fn check(cx: &mut Context<'_>) {
    let Some(((collisions, inventory), map)) = cx.collisions().zip(cx.config().map.as_ref()) else { return };
    let least = format!("{:.2}", collisions.min_score);
    for pair in collisions.ranking() {
        let [first, second] = [pair.first, pair.second].map(|key| listing_at(inventory, key));
        let [first_area, second_area] = pair.areas.map(|index| quoted(map.name_of(index)));
        let subject = format!("{} of area {first_area} and {} of area {second_area}", named(first), named(second));
        let rest = format!(
            " list overlapping words at session start (score {:.2}, at least {least}): {}",
            pair.score,
            pair.shared.join(", ")
        );
        let finding = cx.report(description_line(first.file()), subject, rest);
        finding.relate(description_line(second.file()), "The other listing");
    }
    let more = collisions.total.saturating_sub(SHOWN);
    let key = cx.config().exposure.collision_min_score.as_ref().map(|score| &score.place);
    if more > 0
        && let Some(place) = key.or(cx.config().exposure.table.as_ref())
    {
        let rest =
            format!(" at or over {least}, past the {SHOWN} reported one by one; see `ai-rulez exposure collisions`");
        let opening = format!("and {more} more {} ", if more == 1 { "pair" } else { "pairs" });
        cx.report(place.clone(), "of start-of-session listings of different areas overlap", rest).after(&opening);
    }
}
