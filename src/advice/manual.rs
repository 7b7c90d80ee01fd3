//! Takes a skill that only a user should run out of the listing.

use std::cell::LazyCell;

use super::{Kind, Proposal, Step, at_start, has_word, only};
use crate::analysis::Analysis;
use crate::clients::shared::gates::MANUAL;
use crate::files::File;
use crate::fix::Fix;
use crate::fix::bench::Bench;
use crate::fix::frontmatter::set_key;
use crate::load::{Artifact, Role};
use crate::project::Project;
use crate::text::RelPath;
use crate::text::escape::quoted;

/// How a skill says it of itself.
const SAYINGS: [&str; 6] = [
    "explicit invocation only",
    "manual invocation only",
    "this skill as manual only",
    "this skill is manual only",
    "do not auto invoke",
    "never auto invoke",
];

const RELEASE_WORDS: [&str; 5] = ["release", "publish", "deploy", "ship", "push"];
const RELEASE_COMMANDS: [&str; 7] =
    ["git push", "npm publish", "cargo publish", "gh release create", "twine upload", "uv publish", "docker push"];

struct MakeManual(RelPath);

impl Step for MakeManual {
    fn fixes(&self, Project { analysis, .. }: &Project) -> Vec<Fix> {
        let Some(file) = analysis.files.reader().open(&self.0) else { return Vec::new() };
        only(analysis, &file, set_key(&file, MANUAL, "true", "Make this skill wait until a user runs it"))
    }

    /// A client that ignores the key has a finding on it, whose fix says the same in its own way.
    fn follow_up(&self, bench: &mut Bench<'_>) {
        let Some(real) = bench.analysis().files.reader().resolve(&self.0).real() else { return };
        let on_key = bench.project().findings_on(&real).iter().filter(|it| it.finding.place.text() == MANUAL);
        for finding in on_key.map(|it| it.finding.clone()).collect::<Vec<_>>() {
            if let Some(offer) = bench.offers(&finding).pop() {
                bench.add(&offer.fix);
            }
        }
    }
}

pub(super) fn propose(analysis: &Analysis, focus: Option<&RelPath>) -> Vec<Proposal> {
    let texts = LazyCell::new(|| {
        let files = analysis.session().artifacts().flat_map(Artifact::files);
        files.filter_map(|file| analysis.files.reader().open(&file.path)).collect::<Vec<File>>()
    });
    let skills = at_start(analysis, focus).filter(|(slot, ..)| {
        matches!(slot.entry.role, Role::Skill | Role::Command) && analysis.client().reads_key(MANUAL, slot.entry.role)
    });
    let proposals = skills.filter_map(|(_, skill, file)| {
        let (evidence, is_plain) = evidence(&skill.name, &file)?;
        let is_used = analysis.session().users().iter().flat_map(|it| &it.unit.uses).any(|it| *it.name == *skill.name);
        if is_used || texts.iter().any(|other| other.real != file.real && runs(other.text(), &skill.name)) {
            return None;
        }
        Some(Proposal {
            evidence,
            consequence: format!("The model no longer sees the skill. A user still runs it with /{}", skill.name),
            is_plain,
            ..Proposal::new(Kind::Manual, &file, skill.text().len(), MakeManual(file.path.clone()))
        })
    });
    proposals.collect()
}

/// Also whether the author has said so.
fn evidence(name: &str, file: &File) -> Option<(String, bool)> {
    let text = file.text().to_lowercase().replace('-', " ");
    if let Some(saying) = SAYINGS.iter().find(|saying| text.contains(**saying)) {
        return Some((format!("it says {}", quoted(saying)), true));
    }
    let command = RELEASE_COMMANDS.iter().find(|it| has_word(name, &RELEASE_WORDS) && text.contains(**it))?;
    Some((format!("it publishes work, with `{command}`"), false))
}

/// Whether a text may have the model run a skill, which it could then no longer do.
fn runs(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let is_in_name = |char: char| char.is_alphanumeric() || "-_/".contains(char);
        let is_called = before.strip_suffix(['/', '$', '`', '"', '(']).is_some_and(|rest| !rest.ends_with(is_in_name));
        !after.starts_with(is_in_name) && (is_called || after.starts_with(" skill") || before.ends_with("skill "))
    })
}
