//! The renames that a user asks for: of a path, and of a skill, command or agent. An error says why not, for that user.

use std::collections::BTreeSet;

use super::relink::callable::{Callable, Callables, name_of};
use super::relink::pointer::Pointer;
use super::relink::{self, Followed, in_real_folder};
use super::{Edit, Fix, has_room, is_ours};
use crate::analysis::Analysis;
use crate::files::File;
use crate::load::{Role, SKILL_FILE};
use crate::syntax::yaml;
use crate::text::{RelPath, is_kebab};

/// The Agent Skills specification's limit.
const LONGEST_NAME: usize = 64;

/// `written` takes the place of the pointer's text, so it counts from the same folder.
pub(crate) fn path(analysis: &Analysis, pointer: &Pointer, written: &str) -> Result<Followed, String> {
    let is_relative = !written.is_empty() && !written.starts_with(['/', '~']) && !written.contains(char::is_control);
    let to = pointer.meaning(written).filter(|_| is_relative).ok_or("the new path must lie in the repository")?;
    let [from, to] = [&pointer.target, &to].map(|path| in_real_folder(analysis, path));
    if analysis.layout.start.is_within(&from) || (to != from && to.is_within(&from)) {
        return Err(format!("{} cannot move into itself or out of the project", analysis.show(&from)));
    }
    checked(analysis, Vec::from_iter((from != to).then_some(Edit::Move { from, to })))
}

/// `old` is the one of its names that the user chose.
pub(crate) fn callable(
    analysis: &Analysis,
    all: &Callables<'_>,
    callable: &Callable,
    (old, new): (&str, &str),
) -> Result<Followed, String> {
    let new = new.trim_start_matches(['/', '$', '@']);
    check_name(callable, new)?;
    if all.is_taken(callable, new) {
        return Err(format!("the name {new} is taken"));
    }
    let copies: Vec<_> = callable.copies.iter().filter(|copy| !analysis.config.is_generated(&copy.file)).collect();
    if copies.is_empty() {
        return Err(format!("{old} is generated: rename its source"));
    }
    let (mut edits, mut names) = (Vec::new(), BTreeSet::from([old]));
    for copy in copies {
        let label = copy.label.clone().filter(|label| label.text() == old && old != new);
        edits.extend(label.map(|label| Edit::Replace(label, new.into())));
        // An agent's file need not be named after it.
        if (callable.role == Role::Skill || name_of(&copy.home) == old) && name_of(&copy.home) != new {
            names.insert(name_of(&copy.home));
            edits.push(Edit::Move { from: copy.home.clone(), to: copy.home_as(new) });
        }
    }
    let uses = names.into_iter().filter(|name| *name != new).flat_map(|name| all.uses(callable, name));
    edits.extend(uses.map(|place| Edit::Replace(place, new.into())));
    checked(analysis, edits)
}

/// The edits that must go with moves which the editor itself is about to make.
pub(crate) fn before_moves(analysis: &Analysis, moves: &[(RelPath, RelPath)]) -> Followed {
    let moves = moves.iter().map(|(from, to)| [from, to].map(|path| in_real_folder(analysis, path)));
    let edits =
        moves.filter(|[from, _]| !analysis.layout.start.is_within(from)).map(|[from, to]| Edit::Move { from, to });
    let mut followed = relink::follow(analysis, Fix { title: String::new(), edits: edits.collect() });
    followed.stuck.extend(relink::dangling(analysis, &followed.fix).map(|link| File::absent(&link).first_line()));
    followed.fix.edits.retain(|edit| matches!(edit, Edit::Replace(..)));
    followed
}

fn check_name(callable: &Callable, name: &str) -> Result<(), String> {
    let is_skill = callable.copies.iter().any(|copy| copy.file.real.name() == SKILL_FILE);
    if is_skill && !(is_kebab(name) && name.len() <= LONGEST_NAME) {
        return Err(format!("a skill's name has up to {LONGEST_NAME} lower-case letters, digits and single hyphens"));
    }
    if !is_kebab(&name.to_lowercase().replace('_', "-")) {
        return Err("a name has letters, digits, and single hyphens or underscores".into());
    }
    if !yaml::parse(&format!("name: {name}")).is_ok_and(|parsed| parsed.root.get_str("name") == Some(name)) {
        return Err(format!("YAML would not read {name} as a name"));
    }
    Ok(())
}

fn checked(analysis: &Analysis, edits: Vec<Edit>) -> Result<Followed, String> {
    for edit in &edits {
        let Edit::Move { from, to } = edit else { continue };
        let (alone, shown) = (Fix::new("", edit.clone()), analysis.show(from));
        if analysis.files.reader().link_target(from).is_some() {
            return Err(format!("{shown} is a symlink, which may lead elsewhere from another place"));
        }
        if !has_room(analysis, &alone) {
            return Err(format!("there is no room at {}: a file or folder is in the way", analysis.show(to)));
        }
        if to.segments().any(|name| name == ".git") {
            return Err("that folder is Git's own".into());
        }
        if !is_ours(analysis, &alone) {
            return Err(format!("moving {shown} there would change another repository"));
        }
    }
    let fix = Fix { title: String::new(), edits };
    if let Some(link) = relink::dangling(analysis, &fix) {
        return Err(format!("the symlink {} would lead nowhere, and an editor cannot change it", analysis.show(&link)));
    }
    Ok(relink::follow(analysis, fix))
}
