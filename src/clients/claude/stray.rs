//! The verdict on a file that lies among the artifacts and is not one.

use super::dialect::DIALECT;
use super::entries::SKILL_FILE;
use super::facts;
use crate::load::{Job, Loaded, Skip, SkipKind};
use crate::syntax::frontmatter::key_lines;
use crate::text::is_kebab;

pub(super) fn load(job: &mut Job<'_>) -> Loaded {
    let file = match job.read(facts::SKILL_LIMIT) {
        // A large or binary file that merely lies there is no fault.
        Err(skip) if skip.kind == SkipKind::Unreadable && job.unit.file.as_ref().is_some_and(|it| it.doc.size > 0) => {
            job.unit.problem = None;
            return Skip::err(SkipKind::ByDesign, skip.place, "it is not an artifact");
        }
        other => other?,
    };
    let skills = job.entry.scope.join(".claude/skills");
    let is_markdown = file.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"));
    let (true, Some(inside)) = (is_markdown, file.path.below(&skills)) else {
        return Skip::err(SkipKind::ByDesign, file.first_line(), "its name does not end in .md");
    };
    let folder = file.path.parent();
    let block = file.doc.frontmatter(&DIALECT).map(|it| it.block).unwrap_or_default();
    let is_described = key_lines(file.text(), block).any(|line| line.key.of(file.text()) == "description");
    let (name, why) = match inside.matches('/').count() {
        0 if !is_described => return Skip::err(SkipKind::ByDesign, file.first_line(), "it is not in a skill's folder"),
        0 if file.path.name() == SKILL_FILE => {
            let named = file.doc.keys(&DIALECT).get_str("name").filter(|name| is_kebab(name));
            (named.unwrap_or("skill"), "a skill needs a folder of its own")
        }
        0 => (file.path.stem(), "a skill needs a folder of its own"),
        1 => (folder.name(), "the file must be named SKILL.md, in capitals"),
        _ => (folder.name(), "it looks only one folder deep"),
    };
    Skip::err(SkipKind::Misplaced(skills.join(name).join(SKILL_FILE)), file.first_line(), why)
}
