//! Turns a rule into a plain document, where the texts that need it already point to it.

use super::gate::is_meant_for_all;
use super::{Kind, Proposal, Step, at_start, has_word, is_about_safety, only};
use crate::analysis::Analysis;
use crate::files::{File, Place};
use crate::fix::{Edit, Fix};
use crate::load::{Entry, Role};
use crate::project::Project;
use crate::syntax::Node;
use crate::text::{RelPath, Span, counted};

/// A line with one of these says when to read what it points to.
const CONDITIONS: [&str; 4] = ["when", "whenever", "before", "if"];

struct MakeDocument(Entry);

impl Step for MakeDocument {
    fn fixes(&self, Project { analysis, .. }: &Project) -> Vec<Fix> {
        let MakeDocument(entry) = self;
        let Some(rule) = analysis.files.reader().open(&entry.path) else { return Vec::new() };
        let home = analysis.client().homes.iter().find(|home| home.role == Role::Rule && home.holds(&entry.path));
        let beside = home.map(|home| entry.scope.join(home.path).parent().join("references"));
        let ways = beside.into_iter().chain([entry.scope.join("docs/agents")]).flat_map(|folder| {
            let to = folder.join(entry.path.name());
            let title = format!("Make this rule a document at {}, and rewrite what points to it", analysis.show(&to));
            let moved = Fix::new(title, Edit::Move { from: entry.path.clone(), to });
            only(analysis, &rule, Some(moved))
        });
        ways.collect()
    }

    fn leaves_pointer(&self, _: &Fix) -> bool {
        true
    }
}

pub(super) fn propose(analysis: &Analysis, focus: Option<&RelPath>) -> Vec<Proposal> {
    let texts = std::cell::LazyCell::new(|| at_start(analysis, None).collect::<Vec<_>>());
    let rules = at_start(analysis, focus).filter(|(slot, _, file)| {
        slot.entry.role == Role::Rule
            && file.real == file.path
            && !is_meant_for_all(analysis, file)
            && !is_about_safety(file.path.stem())
    });
    let proposals = rules.filter_map(|(slot, artifact, rule)| {
        let (mut skills, mut conditions) = (Vec::new(), Vec::new());
        for (user, listed, file) in texts.iter() {
            let places = pointers(analysis, file, &slot.entry);
            match user.entry.role {
                Role::Instructions => conditions.extend(places.into_iter().map(|(place, _)| place).filter(says_when)),
                Role::Skill | Role::Command if !places.is_empty() => skills.push(&*listed.name),
                _ => {}
            }
        }
        Some(Proposal {
            evidence: evidence(analysis, &rule, &skills, conditions.first())?,
            consequence: "The rule no longer loads by itself. The model must follow a pointer to it".into(),
            ..Proposal::new(Kind::Reference, &rule, artifact.text().len(), MakeDocument(slot.entry.clone()))
        })
    });
    proposals.collect()
}

/// Where a file names a rule, and the folder from which the rule's new path must count there.
fn pointers(analysis: &Analysis, file: &File, rule: &Entry) -> Vec<(Place, RelPath)> {
    let (text, name) = (file.text(), rule.path.name());
    let is_in_path = |char: char| char.is_alphanumeric() || "_-./".contains(char);
    let found = text.match_indices(name).filter_map(|(at, _)| {
        let span = Span::new(text[..at].trim_end_matches(is_in_path).len(), at + name.len());
        let written = Some(span.of(text)).filter(|_| !text[span.end..].starts_with(char::is_alphanumeric))?;
        let bases = [rule.scope.clone(), file.real.parent()];
        let base = bases.into_iter().find(|base| base.resolve(written).as_ref() == Some(&rule.path));
        // A part of the path will do, while no other file ends in it.
        let is_tail =
            || rule.path.ends_with(written) && analysis.files.walked().ending_with(&RelPath::new(written)).count() == 1;
        Some((file.at(span), base.or_else(|| is_tail().then(|| rule.scope.clone()))?))
    });
    found.filter(|(place, _)| place.file.real != rule.path).collect()
}

fn says_when(pointer: &Place) -> bool {
    let line = pointer.file.line_at(pointer.span.start);
    has_word(line.text(), &CONDITIONS) && !has_word(line.text(), &["always", "any", "every", "all"])
}

/// That a skill names a rule is not enough, as it may name one that all work follows.
fn evidence(analysis: &Analysis, rule: &File, skills: &[&str], condition: Option<&Place>) -> Option<String> {
    if let Some(place) = condition {
        return Some(format!("{}:{} says when to read it", analysis.show(&place.file.real), place.line()));
    }
    let opening = rule.text().lines().take(10).collect::<String>();
    let waits = analysis.client().keys_of(rule).get("alwaysApply").and_then(Node::as_loose_bool) == Some(false);
    let opens_with = |name: &&str| opening.contains(&format!("/{name}")) || opening.contains(&format!("`{name}`"));
    let is_named_after =
        |name: &&str| name.split('-').any(|word| word.len() > 3 && has_word(rule.path.stem(), &[word]));
    let why = if waits {
        "its frontmatter says that it waits"
    } else if skills.iter().any(opens_with) {
        "it opens by naming one of them"
    } else if skills.iter().any(is_named_after) {
        "it is named after one of them"
    } else {
        return None;
    };
    (!skills.is_empty()).then(|| format!("it is pointed to by {}, and {why}", counted(skills.len(), "skill")))
}
