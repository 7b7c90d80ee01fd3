use super::served_skill_static::served_skills;
use super::{Check, Context, Level, Rule};
use crate::clients::ai_rulez::sources::Source;
use crate::config::lint::Severity;
use crate::syntax::frontmatter::STRICT;
use crate::text::counted;

pub(super) static RULE: Rule = Rule {
    code: "AR993",
    name: "served-skills-no-server",
    analyzer: "delivery",
    level: Level::On(Severity::Warning),
    summary: "A served skill, and no MCP server that serves it.",
    why: "A served skill is written to no client's folder. Without the server it reaches no session at all.",
    example: "delivery: served   # and no [[mcp_servers]] entry has --serve-skills",
    remedy: "Add an `[[mcp_servers]]` entry that runs `ai-rulez mcp --serve-skills`, or make the skill `static`.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    let delivery = &cx.config().delivery;
    let served = if delivery.has_server { Vec::new() } else { served_skills(cx) };
    let Some(first) = served.first() else { return };
    let own = first.doc.keys(&STRICT).entry("delivery").map(|entry| first.at(entry.span()));
    let inherited = || Some(delivery.inherited(Source::of(&first.path)?.domain)?.place.clone());
    let rest = format!(", so no session gets the {}", counted(served.len(), "served skill"));
    let finding = cx.report(
        own.or_else(inherited).unwrap_or_else(|| first.first_line()),
        "no [[mcp_servers]] entry has --serve-skills",
        rest,
    );
    for file in &served {
        finding.relate(file.first_line(), "A served skill");
    }
}
