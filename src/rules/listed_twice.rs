use super::shared::{in_floods, named};
use super::{Check, Context, Level, Rule};
use crate::config::lint::Severity;
use crate::files::File;
use crate::load::{Artifact, Kind};
use crate::text::counted;

pub(super) static RULE: Rule = Rule {
    code: "EX406",
    name: "listed-twice",
    analyzer: "exposure",
    level: Level::On(Severity::Info),
    summary: "A skill that one client lists twice.",
    why: "Codex lists a copy in each of its two folders, and Claude Code lists a plugin's skill beside the \
        project's copy. Both lines take room, and the model may pick the one that is out of date.",
    example: ".agents/skills/tidy/SKILL.md\n.codex/skills/tidy/SKILL.md   # a copy",
    remedy: "Remove one. For Codex, a link to the other folder is listed once.",
    checks: &[Check::Project(check)],
};

fn check(cx: &mut Context<'_>) {
    for inventory in cx.names().filter(|inventory| inventory.totals.has_namesakes()) {
        let client = inventory.session.client;
        let mut skills: Vec<&Artifact> = inventory.at_start().filter(|it| it.kind == Kind::Skill).collect();
        // The copy is the project's own, or the one in the client's later folder.
        skills.sort_by_cached_key(|it| (it.bare_name(), it.plugin.is_none(), it.path()));
        let mut copies = Vec::new();
        for alike in skills.chunk_by(|a, b| a.bare_name() == b.bare_name()).filter(|alike| alike.len() > 1) {
            let mut description = |skill: &Artifact| {
                client.keys_of(&cx.reader.open_head(skill.path())?).get("description")?.scalar_text()
            };
            let first = description(alike[0]);
            let is_copy =
                |it: &&&Artifact| it.plugin.is_none() && (it.name == alike[0].name || description(it) == first);
            copies.extend(alike[1..].iter().filter(is_copy).map(|copy| (*copy, alike[0])));
        }
        copies.retain(|(copy, _)| copy.path().is_within(&cx.layout.start));
        cx.client = Some(client);
        for group in in_floods(&copies) {
            let place = |skill: &Artifact| File::absent(skill.path()).first_line();
            let (copy, first) = group[0];
            let subject = format!("{} lists {} twice", client.title, named(copy));
            let rest = format!(": from here, and from {}", cx.show(first.path()));
            let finding = cx.report(place(copy), subject, rest).relate(place(first), "The other one");
            if group.len() > 1 {
                finding
                    .likewise(&counted(group.len() - 1, "more skill"), group[1..].iter().map(|(copy, _)| place(copy)));
            }
        }
    }
}
