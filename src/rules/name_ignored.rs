use super::{Check, Context, Level, Rule};
use crate::analysis::inventory::Inventory;
use crate::analysis::names::{Named, Names, listed_name};
use crate::config::lint::Severity;
use crate::load::{Purpose, Repair, Use, When};
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "EX109",
    name: "name-ignored",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A setting or an agent that names a skill, agent or style in a way that does not work.",
    why: "The file's name, the frontmatter's and a path are easy to take for each other, and only one counts. A \
        name that resembles nothing in the repository may be the user's own, and is left alone.",
    example: "{ \"agent\": \"lead\" }   // lead.md has name: team-lead",
    remedy: "Use the name that the message gives.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    for inventory in cx.names() {
        let mut users = inventory.users();
        users.retain(|slot| slot.unit.skip.is_none() && slot.entry.path.is_within(&cx.layout.start));
        if !users.is_empty() {
            cx.client = Some(inventory.session.client);
            let names = Names::of(inventory);
            users.iter().flat_map(|slot| &slot.unit.uses).for_each(|used| check_use(cx, inventory, &names, used));
        }
    }
}

fn check_use(cx: &mut Context<'_>, inventory: &Inventory, names: &Names<'_>, used: &Use) {
    let (why, repair) = match names.find(used) {
        Named::Works(_) | Named::Unknown => return,
        Named::Meant(meant) => {
            let right = listed_name(meant, inventory);
            let is_plain = right.chars().all(|char| char.is_alphanumeric() || "-_:. ".contains(char));
            let repair = Repair::replace(format!("Change to {right}"), used.place.clone(), &*right);
            (format!("it calls {} {}", cx.show(meant.path()), quoted(&right)), is_plain.then_some(repair))
        }
        Named::Unreached(_) if used.purpose == Purpose::Hide => ("this setting does not reach a plugin".into(), None),
        Named::Unreached(skill) if skill.when == When::Invoked => ("only the user can run that skill".into(), None),
        Named::Unreached(_) => ("that skill waits until one of its files is read".into(), None),
    };
    let subject = format!("{} ignores the {} {}", inventory.session.client.title, used.role.noun(), quoted(&used.name));
    cx.report(used.place.clone(), subject, format!(" here, so {}: {why}", used.if_lost)).suggest(repair);
}
