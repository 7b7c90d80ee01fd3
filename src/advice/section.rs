//! Moves a section that is about one folder into a gated rule, or into that folder's instruction file.

use super::scope::{Scope, Scopes};
use super::{Kind, Proposal, Step, at_start, editable, is_about_safety};
use crate::analysis::Analysis;
use crate::files::File;
use crate::fix::section::{Movable, Trace};
use crate::fix::{self, Edit, Fix};
use crate::load::Role;
use crate::project::Project;
use crate::syntax::markdown::{Section, sections};
use crate::text::RelPath;

struct MoveSection {
    path: RelPath,
    /// The name of the instruction file through which it arrives.
    name: String,
    title: String,
    /// Tells it from other sections of that title.
    opening: String,
    scope: Scope,
}

impl Step for MoveSection {
    fn fixes(&self, Project { analysis, .. }: &Project) -> Vec<Fix> {
        let Some(file) = analysis.files.reader().open(&self.path) else { return Vec::new() };
        let all = sections(file.text(), analysis.client().body_of(&file));
        let section = all.iter().find(|it| it.title == self.title && opening(&file, it) == self.opening);
        let Some(movable) = section.and_then(|section| Movable::new(analysis, &file, section)) else {
            return Vec::new();
        };
        let Scope { folder, patterns, .. } = &self.scope;
        let ways = [movable.to_rule(folder, patterns), movable.to_folder(folder, &self.name, Trace::Pointer)];
        ways.into_iter().flatten().filter_map(|fix| fix::completed(analysis, fix, &file)).collect()
    }

    /// A client that reads no such rule would never get the text back by itself, so only a folder's file will do.
    fn leaves_pointer(&self, fix: &Fix) -> bool {
        let is_in_folder = |edit: &Edit| match edit {
            Edit::Create(path, _) => path.parent() == self.scope.folder,
            Edit::Replace(place, _) => place.path().parent() == self.scope.folder,
            Edit::Move { .. } => false,
        };
        fix.edits.last().is_some_and(is_in_folder)
    }
}

pub(super) fn propose(analysis: &Analysis, scopes: &Scopes<'_>, focus: Option<&RelPath>) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    for (slot, artifact, _) in at_start(analysis, focus).filter(|(slot, ..)| slot.entry.role == Role::Instructions) {
        for file in artifact.files().filter_map(|file| editable(analysis, &file.path)) {
            let all = sections(file.text(), analysis.client().body_of(&file));
            for (section, scope) in local(analysis, scopes, &file, &all) {
                let earlier = all.iter().take_while(|it| it.span.start < section.span.start);
                let namesakes = earlier.filter(|it| it.title == section.title).count();
                let folder = analysis.show(&scope.folder);
                let step = MoveSection {
                    path: file.path.clone(),
                    name: slot.entry.path.name().into(),
                    title: section.title.clone(),
                    opening: opening(&file, section),
                    scope: scope.clone(),
                };
                proposals.push(Proposal {
                    span: Some(section.span.trimmed(file.text())),
                    key: format!("{} {namesakes}", section.title),
                    consequence: format!("The section does not load until a file in {folder} is read"),
                    opening: Some(scopes.opening(&scope)),
                    evidence: scope.evidence,
                    ..Proposal::new(Kind::Scope, &file, section.span.len(), step)
                });
            }
        }
    }
    proposals
}

/// The first words of a section, less those that another move may rewrite.
fn opening(file: &File, section: &Section) -> String {
    let words = section.span.of(file.text()).split_whitespace().filter(|word| word.chars().all(char::is_alphanumeric));
    words.take(12).collect::<Vec<_>>().join(" ")
}

/// The outermost sections that belong to one folder.
fn local<'a>(analysis: &Analysis, scopes: &Scopes<'_>, file: &File, all: &'a [Section]) -> Vec<(&'a Section, Scope)> {
    let mut guesses = scopes.locator.sections(file, analysis.client().body_of(file)).into_iter().peekable();
    let mut found: Vec<(&Section, Scope)> = Vec::new();
    for section in all {
        let guess = guesses.next_if(|guess| guess.span.start <= section.span.start);
        if found.last().is_some_and(|(outer, _)| section.span.start < outer.span.end) {
            continue;
        }
        let may_go = matches!(section.level, 2 | 3) && !is_about_safety(&section.title);
        let by_terms = may_go.then(|| scopes.by_terms(&section.title, section.span.of(file.text()))).flatten();
        found.extend(by_terms.or_else(|| scopes.of_guess(guess?.guess)).map(|scope| (section, scope)));
    }
    found
}
