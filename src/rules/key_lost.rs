use super::{Check, Context, Level, Over, Rule};
use crate::analysis::inventory::{Inventory, Slot};
use crate::clients;
use crate::config::lint::Severity;
use crate::load::{Artifact, Repair};
use crate::text::escape::quoted;

pub(super) static RULE: Rule = Rule {
    code: "EX108",
    name: "key-lost",
    analyzer: "exposure",
    level: Level::On(Severity::Warning),
    summary: "A frontmatter key that is one slip away from one that works, or has a value that the client cannot \
        use.",
    why: "The client goes on without it: a skill is listed by its heading, or an agent gets every tool. A key \
        that resembles none of the client's is left alone.",
    example: "# .claude/agents/auditor.md\nallowed-tools: Read, Grep   # an agent's key is tools",
    remedy: "Rename the key, or write the value as the message says.",
    checks: &[Check::Unit(Over::Clients, check)],
};

fn check(cx: &mut Context<'_>, inventory: &Inventory, slot: &Slot) {
    let Some(file) = slot.unit.checked().first().map(Artifact::file) else { return };
    let (client, role) = (inventory.session.client, slot.entry.role);
    if !clients::is_markdown(&file.path) {
        return;
    }
    let keys = client.keys_of(file);
    for (field, key) in client.misspelt_keys(keys, role) {
        let (place, subject) = (file.at(field.key_span), format!("{} ignores {}", client.title, quoted(&field.key)));
        let rest = format!(" (it reads {}), so {}", key.name, key.if_lost.unwrap_or_default());
        cx.report(place.clone(), subject, rest).offer(Some(Repair::rename(&place, key.name)));
    }
    for key in client.keys.iter().filter(|key| key.roles.contains(&role)) {
        let Some(((fits, wanted), field)) = key.takes.zip(keys.entry(key.name)) else { continue };
        if !field.node.is_null() && !fits(&field.node) && !inventory.overview().omits_descriptions {
            let subject = format!("{} ignores this value of {}", client.title, quoted(key.name));
            cx.report(
                file.at(field.key_span),
                subject,
                format!(", so {}: it takes {wanted}", key.if_lost.unwrap_or_default()),
            );
        }
    }
}
