//! Turns findings into edits, and tries them. Nothing here writes.

pub(crate) mod accept;
pub(crate) mod all;
pub(crate) mod bench;
pub(crate) mod draft;
pub(crate) mod effects;
pub(crate) mod frontmatter;
pub(crate) mod leak;
pub(crate) mod relink;
pub(crate) mod rename;
pub(crate) mod section;
mod state;

use crate::analysis::Analysis;
use crate::config::lint::Severity;
use crate::files::{File, Place, Target};
use crate::load::Repair;
use crate::rules::finding::Finding;
use crate::text::RelPath;

#[derive(Clone, Debug)]
pub(crate) struct Fix {
    pub(crate) title: String,
    pub(crate) edits: Vec<Edit>,
}

#[derive(Clone, Debug)]
pub(crate) enum Edit {
    Replace(Place, String),
    /// A file that does not exist yet.
    Create(RelPath, String),
    /// A file, or a folder with all in it.
    Move {
        from: RelPath,
        to: RelPath,
    },
}

impl Fix {
    pub(crate) fn new(title: impl Into<String>, edit: Edit) -> Fix {
        Fix { title: title.into(), edits: vec![edit] }
    }

    pub(crate) fn moves(&self) -> impl Iterator<Item = (&RelPath, &RelPath)> {
        self.edits.iter().filter_map(|edit| if let Edit::Move { from, to } = edit { Some((from, to)) } else { None })
    }

    /// The tool that wrote such a file would take the edit back.
    fn edits_generated_text(&self, analysis: &Analysis) -> bool {
        let forbids_edits = |place: &Place| analysis.files.reader().whole(&place.file).forbids_edits();
        self.edits.iter().any(|edit| matches!(edit, Edit::Replace(place, _) if forbids_edits(place)))
    }

    /// Where a path lies after all the moves.
    fn moved(&self, path: &RelPath) -> RelPath {
        self.moves().fold(path.clone(), |path, (from, to)| path.below(from).map(|rest| to.join(rest)).unwrap_or(path))
    }
}

/// The fixes for a finding, not yet tried.
pub(crate) fn built(analysis: &Analysis, finding: &Finding) -> Vec<Fix> {
    let fixes = finding.repair.iter().flat_map(|repair| build(analysis, finding, repair.clone()));
    fixes.filter_map(|fix| completed(analysis, fix, &finding.place.file)).collect()
}

/// The fix with the edits that keep links working. `None` if it would overwrite a file, edit a generated one, or carry
/// the text of `source` into or out of Git.
pub(crate) fn completed(analysis: &Analysis, fix: Fix, source: &File) -> Option<Fix> {
    is_sound(analysis, &fix, source).then(|| relink::keep_links(analysis, fix))?
}

/// The first fix of a finding, for a report that only names it. A move lacks the edits that follow from it, since
/// finding those reads every document.
fn outlined(analysis: &Analysis, finding: &Finding) -> Option<Fix> {
    let mut fixes = build(analysis, finding, finding.repair.clone()?).into_iter();
    fixes.find(|fix| is_sound(analysis, fix, &finding.place.file) && relink::dangling(analysis, fix).is_none())
}

fn is_sound(analysis: &Analysis, fix: &Fix, source: &File) -> bool {
    !analysis.config.is_generated(source)
        && has_room(analysis, fix)
        && keeps_text_in_git(analysis, fix, source)
        && is_ours(analysis, fix)
}

/// Whether a finding's repair surely does what the author meant, and moves no file.
pub(crate) fn is_plain(finding: &Finding) -> bool {
    match finding.repair {
        Some(Repair::Quote | Repair::RemoveAcceptance) => true,
        None | Some(Repair::Guess(_) | Repair::Confine | Repair::Move { .. } | Repair::Relocate(_)) => false,
        // What a rule doubts, the team may have meant.
        Some(_) => finding.severity != Some(Severity::Info),
    }
}

fn build(analysis: &Analysis, finding: &Finding, repair: Repair) -> Vec<Fix> {
    let file = &finding.place.file;
    let fix = match repair {
        Repair::Guess(repair) => return build(analysis, finding, *repair),
        Repair::Confine => return leak::fixes(analysis, finding),
        Repair::Quote => frontmatter::quote_values(file),
        Repair::Gate(patterns) => frontmatter::set_paths(file, &patterns, "Add `paths` with the same patterns"),
        Repair::Replace { title, place, text } => Some(Fix::new(title, Edit::Replace(place, text))),
        Repair::Rewrite { title, edits } => {
            Some(Fix { title, edits: edits.into_iter().map(|(place, text)| Edit::Replace(place, text)).collect() })
        }
        Repair::Create { title, files } => {
            Some(Fix { title, edits: files.into_iter().map(|(path, text)| Edit::Create(path, text)).collect() })
        }
        Repair::Move { title, moves } => {
            Some(Fix { title, edits: moves.into_iter().map(|(from, to)| Edit::Move { from, to }).collect() })
        }
        Repair::Relocate(skills) => Some(relocate(analysis, &skills)),
        Repair::RemoveAcceptance => accept::removal(&finding.place),
    };
    fix.into_iter().collect()
}

/// A skill with a folder of its own takes that folder along.
fn relocate(analysis: &Analysis, skills: &[(RelPath, RelPath)]) -> Fix {
    let title = match skills {
        [(_, to)] => format!("Move to {}", analysis.show(to)),
        _ => format!("Move all {} skills to where they load", skills.len()),
    };
    let mut edits = Vec::new();
    for (from, to) in skills {
        let (old, new) = (from.parent(), to.parent());
        let mut moves = Vec::new();
        if old.is_within(&new) && old != new {
            // A folder cannot take its parent's place.
            let listing = analysis.files.reader().resolve(&old).real().map(|real| analysis.files.folder(&real));
            moves.extend(listing.unwrap_or_default().entries().map(|(name, _)| (old.join(name), new.join(name))));
        } else if !new.is_within(&old) {
            moves.push((old, new.clone()));
        }
        moves.push((if moves.is_empty() { from.clone() } else { new.join(from.name()) }, to.clone()));
        edits.extend(moves.into_iter().filter(|(from, to)| from != to).map(|(from, to)| Edit::Move { from, to }));
    }
    Fix { title, edits }
}

fn has_room(analysis: &Analysis, fix: &Fix) -> bool {
    let mut reader = analysis.files.reader();
    let mut taken: Vec<&RelPath> = Vec::new();
    fix.edits.iter().all(|edit| {
        let (from, to) = match edit {
            Edit::Replace(place, _) => {
                return !analysis.config.is_generated(&place.file) && place.file.doc.fault.is_none();
            }
            Edit::Create(path, _) => (None, path),
            Edit::Move { from, to } => (Some(from), to),
        };
        let is_blocked =
            |step: &str| !matches!(reader.resolve(&RelPath::new(step)), Target::Folder(_) | Target::Missing);
        let is_free = !to.lineage().any(is_blocked) && reader.resolve(to) == Target::Missing && !taken.contains(&to);
        taken.push(to);
        // A relative symlink would lead elsewhere from its new place.
        is_free && from.is_none_or(|from| reader.link_target(from).is_none())
    })
}

/// Text that the team shares must not go where no commit would hold it, nor a person's own text where one would.
fn keeps_text_in_git(analysis: &Analysis, fix: &Fix, source: &File) -> bool {
    let is_personal = |path: &RelPath| analysis.files.is_ignored_and_untracked(path);
    let mut moved = fix.moves().flat_map(|(from, _)| analysis.files.expand(from, usize::MAX));
    let mut written = fix.edits.iter().filter_map(|edit| match edit {
        Edit::Replace(place, _) => Some(&place.file.real),
        Edit::Create(path, _) => Some(path),
        Edit::Move { .. } => None,
    });
    moved.all(|path| is_personal(&path) == is_personal(&fix.moved(&path)))
        && written.all(|path| is_personal(path) == is_personal(&source.real))
}

/// Another repository's files are not ours to change, and moving a submodule takes Git.
fn is_ours(analysis: &Analysis, fix: &Fix) -> bool {
    let is_foreign = |path: &RelPath| analysis.files.is_in_other_checkout(path);
    fix.edits.iter().all(|edit| match edit {
        Edit::Replace(place, _) => !is_foreign(&place.file.real),
        Edit::Create(path, _) => !is_foreign(path),
        Edit::Move { from, to } => !is_foreign(&from.join("inside")) && !is_foreign(to),
    })
}
