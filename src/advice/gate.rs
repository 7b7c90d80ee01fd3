//! Gives a gate to a rule or skill that is about one folder, or to a rule that is about one type of file.
//!
//! Agents and commands take no gate.

use super::scope::{Scope, Scopes, count_files};
use super::{Kind, Opening, Proposal, Step, at_start, has_word, is_about_safety, only};
use crate::analysis::Analysis;
use crate::config::areas::AreaSource;
use crate::files::File;
use crate::fix::{Fix, leak};
use crate::load::{Artifact, Entry, Role};
use crate::project::Project;
use crate::text::{RelPath, series};

/// The words that name a language, and the endings of its files.
const LANGUAGES: [(&[&str], &[&str]); 14] = [
    (&["python"], &["py", "pyi"]),
    (&["rust"], &["rs"]),
    (&["go", "golang"], &["go"]),
    (&["typescript"], &["ts", "tsx", "mts", "cts"]),
    (&["javascript"], &["js", "jsx", "mjs", "cjs"]),
    (&["java"], &["java"]),
    (&["kotlin"], &["kt", "kts"]),
    (&["swift"], &["swift"]),
    (&["ruby"], &["rb"]),
    (&["php"], &["php"]),
    (&["csharp"], &["cs"]),
    (&["css", "scss"], &["css", "scss"]),
    (&["sql"], &["sql"]),
    (&["terraform"], &["tf", "tfvars"]),
];

/// With a language's name, these make the name of a rule on how to write it.
const STYLE_WORDS: [&str; 12] = [
    "style",
    "conventions",
    "standards",
    "rules",
    "guide",
    "guidelines",
    "code",
    "coding",
    "patterns",
    "idioms",
    "best",
    "practices",
];

struct AddGate {
    entry: Entry,
    patterns: Vec<String>,
}

impl Step for AddGate {
    fn fixes(&self, Project { analysis, .. }: &Project) -> Vec<Fix> {
        let Some(file) = analysis.files.reader().open(&self.entry.path) else { return Vec::new() };
        let title = format!("Gate this {} with {}", self.entry.role.noun(), series(&self.patterns, "and"));
        only(analysis, &file, leak::add_gate(analysis, &self.entry, &file, self.patterns.clone(), &title))
    }
}

pub(super) fn propose(analysis: &Analysis, scopes: &Scopes<'_>, focus: Option<&RelPath>) -> Vec<Proposal> {
    let gatable = at_start(analysis, focus).filter(|(slot, artifact, file)| {
        matches!(slot.entry.role, Role::Rule | Role::Skill)
            && slot.entry.scope == analysis.layout.root
            && artifact.gate.is_none()
            && !is_meant_for_all(analysis, file)
    });
    let proposals = gatable.filter_map(|(slot, artifact, file)| {
        let entry = &slot.entry;
        by_folder(analysis, scopes, entry, artifact, &file).or_else(|| by_type(analysis, scopes, entry, &file))
    });
    proposals.collect()
}

/// Whether its author says that it loads in every session on purpose.
pub(super) fn is_meant_for_all(analysis: &Analysis, file: &File) -> bool {
    let opening = file.text().lines().take(12).collect::<Vec<_>>().join(" ").to_lowercase().replace('-', " ");
    analysis.client().keys_of(file).switched_on("alwaysApply").is_some() || opening.contains("always loaded")
}

fn by_folder(
    analysis: &Analysis,
    scopes: &Scopes<'_>,
    entry: &Entry,
    artifact: &Artifact,
    file: &File,
) -> Option<Proposal> {
    let is_skill = entry.role == Role::Skill;
    let scope = if is_skill { of_skill(analysis, scopes, artifact, file) } else { of_rule(analysis, scopes, file) }?;
    let hidden = if is_skill { "The skill is not listed" } else { "The rule does not load" };
    let step = AddGate { entry: entry.clone(), patterns: scope.patterns.clone() };
    Some(Proposal {
        consequence: format!("{hidden} until a file in {} is read", analysis.show(&scope.folder)),
        opening: Some(scopes.opening(&scope)),
        evidence: scope.evidence,
        ..Proposal::new(Kind::Scope, file, artifact.text().len(), step)
    })
}

fn of_skill(analysis: &Analysis, scopes: &Scopes<'_>, skill: &Artifact, file: &File) -> Option<Scope> {
    if let Some(placement) = analysis.place(skill).filter(|it| it.source == AreaSource::SkillAreas) {
        return scopes.of_area(placement.area?.1, None, format!("skill_areas gives it to {}", placement.name()));
    }
    let description = analysis.client().keys_of(file).get_str("description").unwrap_or_default();
    let by_terms = scopes.by_terms(&format!("{} {description}", skill.name), "");
    by_terms.or_else(|| scopes.of_guess(scopes.locator.skill(file, &skill.name, description)?))
}

fn of_rule(analysis: &Analysis, scopes: &Scopes<'_>, file: &File) -> Option<Scope> {
    let body = analysis.client().body_of(file);
    let by_terms =
        scopes.by_terms(file.path.stem(), &file.text()[body..]).filter(|_| !is_about_safety(file.path.stem()));
    by_terms.or_else(|| scopes.of_guess(scopes.locator.rule(file, body)?))
}

fn by_type(analysis: &Analysis, scopes: &Scopes<'_>, entry: &Entry, file: &File) -> Option<Proposal> {
    let stem = Some(file.path.stem()).filter(|_| entry.role == Role::Rule)?;
    let (names, endings) = LANGUAGES.iter().find(|(names, _)| has_word(stem, names))?;
    if !stem.split(['-', '_', ' ']).all(|word| has_word(word, names) || has_word(word, &STYLE_WORDS)) {
        return None;
    }
    let count = |ending: &str| {
        count_files(analysis, &analysis.layout.root, |name| name.rsplit_once('.').is_some_and(|(_, it)| it == ending))
    };
    let found: Vec<(&str, usize)> = endings.iter().map(|it| (*it, count(it))).filter(|(_, files)| *files > 0).collect();
    let step = AddGate { entry: entry.clone(), patterns: found.iter().map(|(it, _)| format!("**/*.{it}")).collect() };
    let types = series(found.iter().map(|(ending, _)| format!(".{ending}")), "or");
    Some(Proposal {
        evidence: "its name is that of one language".into(),
        consequence: format!("The rule does not load until a {types} file is read"),
        opening: Some(Opening { folder: None, owner: None, share: scopes.share(found.iter().map(|it| it.1).sum()) }),
        ..Proposal::new(Kind::FileType, file, file.text().len(), step)
    })
}
