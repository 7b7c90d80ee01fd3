//! Instruction files: one name for the start folder and those above it, and the globs of the settings.

use super::config::Config;
use super::folders::Folders;
use crate::clients::shared::{SELECTED, texts};
use crate::files::{Document, EntryKind, File, Files, Reader};
use crate::load::{Fault, FaultKind, Job, Kind, Loaded, Repair, Skip, SkipKind};
use crate::syntax::Node;
use crate::syntax::gate::expand_braces;
use crate::text::escape::{double_quoted, quoted};
use crate::text::{RelPath, is_rooted};

/// The first that exists wins.
pub(super) const NAMES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"];

/// The user's own file, and its fallback.
pub(super) fn of_user(folders: &Folders) -> impl Iterator<Item = RelPath> {
    let fallback = folders.home.iter().map(|home| home.join(".claude/CLAUDE.md"));
    folders.user.iter().map(|user| user.join(NAMES[0])).chain(fallback)
}

/// The files that one entry of `instructions` names, from each folder of the chain.
pub(super) fn matches(chain: &[RelPath], written: &str, files: &Files) -> Vec<RelPath> {
    let mut found = Vec::new();
    for glob in globs(chain, written, files) {
        let fixed = glob.lineage().take_while(|step| !step.contains(['*', '?', '['])).last().unwrap_or_default();
        let depth = if glob.as_str().contains("**") {
            usize::MAX
        } else {
            glob.segments().count() - RelPath::new(fixed).segments().count()
        };
        found.extend(files.expand(&RelPath::new(fixed), depth).into_iter().filter(|path| fits(&glob, path)));
    }
    found
}

fn globs(chain: &[RelPath], written: &str, files: &Files) -> Vec<RelPath> {
    // Outside the project, only the last name may hold a wildcard.
    if is_rooted(written) {
        let patterns = expand_braces(&[written.to_owned()]).unwrap_or_default();
        let globs = patterns.iter().filter_map(|pattern| files.user_path(&pattern.replace("**", "*")));
        return globs.filter(|glob| !glob.split().0.contains(['*', '?'])).collect();
    }
    let patterns = expand_braces(&[written.to_owned()]).filter(|_| is_local(written)).unwrap_or_default();
    chain.iter().rev().flat_map(|scope| patterns.iter().filter_map(|pattern| scope.resolve(pattern))).collect()
}

fn fits(glob: &RelPath, path: &RelPath) -> bool {
    path == glob || (fast_glob::validate(glob.as_str()).is_ok() && fast_glob::glob_match(glob.as_str(), path.as_str()))
}

fn is_local(written: &str) -> bool {
    !is_rooted(written) && !written.contains("://") && !written.contains("{env:")
}

/// A file that the settings name loads whatever lies beside it.
pub(super) fn load(folders: &Folders, config: &Config, job: &mut Job<'_>) -> Loaded {
    let (entry, file) = (job.entry, job.read(Document::MAX_BYTES)?);
    let mut named = config.instructions().flat_map(|written| globs(&folders.chain, written, job.reader.files));
    let is_named = named.any(|glob| fits(&glob, &entry.path));
    let scopes = if job.at_start() { &folders.chain } else { std::slice::from_ref(&entry.scope) };
    let stronger: Vec<RelPath> = if entry.is_users() {
        of_user(folders).take_while(|path| *path != file.path).collect()
    } else {
        let names = NAMES.iter().take_while(|name| **name != file.path.name());
        names.flat_map(|name| scopes.iter().map(|scope| scope.join(name))).collect()
    };
    if let Some(winner) = stronger.iter().filter(|_| !is_named).find_map(|it| job.reader.open(it)) {
        let name = job.session.show(&winner.path);
        if texts::is_blank(&winner) && !texts::is_blank(&file) {
            let why = format!("the blank {name} takes its place");
            return Skip::err(SkipKind::Shadowed(winner.path.clone()), winner.first_line(), why);
        }
        return Skip::err(SkipKind::ByDesign, winner.first_line(), format!("{name} takes its place"));
    }
    let is_usual = NAMES.contains(&file.path.name()) && (file.path.parent() == entry.scope || entry.is_users());
    let mut artifact =
        texts::whole(job, if is_usual { texts::kind_of(&file.path) } else { Kind::Instructions }, &file)?;
    artifact.reason = is_named.then_some(SELECTED);
    job.unit.candidates.push(artifact);
    Ok(())
}

/// An entry of `instructions` that adds nothing.
pub(super) fn fault(chain: &[RelPath], file: &File, item: &Node, reader: &mut Reader<'_>) -> Option<Fault> {
    let written = item.as_str().filter(|written| is_local(written))?;
    reader.depend_on_tree();
    let files = reader.files;
    let works = |written: &str| !matches(chain, written, files).is_empty();
    let own = chain.last()?.resolve(&written.replace('*', "x"))?;
    if works(written) || files.is_ignored(&own, EntryKind::File) || reader.is_left_out(&own) {
        return None;
    }
    let inside = format!("{}/**/*.md", written.trim_end_matches('/'));
    let beside = format!(".opencode/{}", written.trim_start_matches("./"));
    let (why, right) = if written.starts_with('!') {
        ("a negation takes nothing away", None)
    } else if works(&inside) {
        ("it names a folder", Some(inside))
    } else if works(&beside) {
        ("it counts from the project's folder, not from this file", Some(beside))
    } else {
        ("it matches no file", None)
    };
    let place = file.at(item.span);
    let repair = right.map(|right| Repair::replace(format!("Change to {right}"), place.clone(), double_quoted(&right)));
    let subject = format!("OpenCode loads nothing for {}", quoted(written));
    Some(Fault::new(FaultKind::SettingIgnored, place, subject, format!(": {why}")).with(repair))
}
