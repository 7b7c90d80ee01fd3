//! Files that lie where a client's artifacts belong, or one slip away from there, and are none.

use rustc_hash::FxHashSet;

use super::{nested_scopes, start_scopes, texts};
use crate::files::{Document, File, Files};
use crate::load::{Entry, Home, Job, Loaded, Part, Role, SKILL_FILE, Session, Shape, Skip, SkipKind};
use crate::syntax::frontmatter::key_lines;
use crate::text::slip::is_slip;
use crate::text::{RelPath, counted, is_kebab};

/// Deep enough to find a skill that was put in group folders.
const SEARCH_DEPTH: usize = 6;
/// A folder with one of these is a whole, and what else it holds is its own business.
const OWNERS: [&str; 2] = ["/SKILL.md", "/.claude-plugin/plugin.json"];

/// A file that is one slip away from a home.
struct Miss {
    role: Role,
    /// From the folder that owns the home.
    to: String,
    why: String,
    is_doubtful: bool,
    /// Its path alone does not show that it is meant as an artifact.
    needs_description: bool,
}

/// Adds the strays of the whole session to a client's entries.
pub(crate) fn add(entries: &mut Vec<Entry>, session: &Session, files: &Files) {
    if session.part != Part::All {
        return;
    }
    let homes = session.client.homes;
    // Elsewhere, `agents.md` is a page about agents. A name in capitals is not.
    let shouted = homes.iter().flat_map(|home| home.slips).filter(|name| name.starts_with(char::is_uppercase));
    let own = homes.iter().filter(|home| !home.is_borrowed && session.client.nests.contains(&home.role));
    let folders = own.filter_map(|home| Some(home.path.split_once('/')?.0));
    let mut marks: Vec<&str> = folders.chain(shouted.copied()).collect();
    marks.dedup();
    let starts = start_scopes(session);
    let taken: FxHashSet<&str> = entries.iter().map(|entry| entry.path.as_str()).collect();
    let mut strays = Vec::new();
    for scope in starts.iter().chain(nested_scopes(session, files, &marks)) {
        strays
            .extend(find(homes, scope, &taken, files).into_iter().map(|path| Entry::new(path, Role::Stray, scope, "")));
    }
    entries.extend(strays);
}

/// The strays around the homes of one folder. `taken` are the paths that have an entry.
pub(crate) fn find(homes: &[Home], base: &RelPath, taken: &FxHashSet<&str>, files: &Files) -> Vec<RelPath> {
    let paths = homes
        .iter()
        .filter(|home| !home.is_borrowed)
        .flat_map(|home| [&home.path].into_iter().chain(home.slips).chain(home.lookalikes));
    let firsts: Vec<&str> = paths.filter_map(|path| path.split('/').next()).collect();
    let Some(real) = files.reader().resolve(base).real() else { return Vec::new() };
    let mut found = Vec::new();
    for (name, _) in files.folder(&real).entries() {
        if firsts.iter().any(|first| name == *first || is_misspelt(name, first)) {
            found.extend(files.expand(&base.join(name), SEARCH_DEPTH));
        }
    }
    let is_home = |folder: &&str| homes.iter().any(|home| base.join(home.path).as_str().starts_with(*folder));
    let owners = found.iter().filter_map(|path| OWNERS.iter().find_map(|tail| path.as_str().strip_suffix(tail)));
    let owners: FxHashSet<&str> = owners.collect();
    let is_owned = |path: &RelPath| {
        let mut above = path.lineage().rev().skip(1 + usize::from(path.name() == SKILL_FILE));
        above.find(|folder| owners.contains(folder)).is_some_and(|folder| !is_home(&folder))
    };
    let is_stray = |path: &&RelPath| {
        let inside = path.below(base).unwrap_or_default();
        may_be_link(homes, inside) || near_miss(homes, inside).is_some_and(|miss| is_alone(path, &miss, files))
    };
    found.iter().filter(|path| !taken.contains(path.as_str()) && !is_owned(path)).filter(is_stray).cloned().collect()
}

/// The verdict on a stray around the client's own homes.
pub(crate) fn load(job: &mut Job<'_>) -> Loaded {
    load_around(job.session.client.homes, &job.entry.scope, job)
}

/// The verdict on a stray of `base`.
pub(crate) fn load_around(homes: &[Home], base: &RelPath, job: &mut Job<'_>) -> Loaded {
    let file = job.open()?;
    // A large or binary file that merely lies there is no fault.
    if file.doc.fault.is_none() || file.doc.size == 0 {
        job.read(Document::MAX_BYTES)?;
    }
    let miss = near_miss(homes, file.path.below(base).unwrap_or_default());
    let Some(miss) = miss.filter(|miss| is_meant(&file, miss, job.session)) else {
        return Skip::err(SkipKind::ByDesign, file.first_line(), "it is not a file that is loaded from there");
    };
    let label = file.doc.keys(job.session.dialect(&file)).get_str("name").filter(|name| is_kebab(name));
    let to = base.join(&miss.to.replace("/SKILL/", &format!("/{}/", label.unwrap_or("skill"))));
    Skip::err(SkipKind::Misplaced { to, is_doubtful: miss.is_doubtful }, file.first_line(), miss.why)
}

/// Whether it stands where a folder belongs, so that it may be a link that dangles or was checked out as text.
fn may_be_link(homes: &[Home], inside: &str) -> bool {
    homes.iter().filter(|home| !home.is_borrowed).any(|home| match (home.shape, below(inside, home.path)) {
        (Shape::Skills(_), Some(rest)) => !rest.contains('/'),
        (Shape::Files { .. }, Some(rest)) => RelPath::new(rest).extension().is_none(),
        (Shape::File, _) => false,
        _ => inside == home.path || below(home.path, inside).is_some(),
    })
}

fn near_miss(homes: &[Home], inside: &str) -> Option<Miss> {
    let at_home = homes.iter().filter(|it| it.shape != Shape::File).find_map(|it| Some((it, below(inside, it.path)?)));
    match at_home {
        Some((home, _)) if home.is_borrowed => None,
        Some((home, rest)) => misnamed(home, &RelPath::new(rest)),
        None if homes.iter().any(|home| home.path == inside) => None,
        None => homes.iter().filter(|home| !home.is_borrowed).find_map(|home| elsewhere(home, inside)),
    }
}

/// A file in the right folder.
fn misnamed(home: &Home, rest: &RelPath) -> Option<Miss> {
    let miss = |to: &str, why: String, needs_description| {
        Some(Miss { role: home.role, to: format!("{}/{to}", home.path), why, is_doubtful: false, needs_description })
    };
    let (name, folder) = (rest.name(), rest.parent());
    let folders = folder.segments().count();
    let is_skill_file = name.eq_ignore_ascii_case(SKILL_FILE);
    match home.shape {
        Shape::Files { ending, depth, .. } if name.ends_with(ending) && folders > depth => {
            miss(name, format!("it does not look in folders inside {}", home.path), false)
        }
        Shape::Files { ending, mistaken, .. } if !name.ends_with(ending) => {
            let stem = mistaken.iter().find_map(|wrong| rest.as_str().strip_suffix(wrong))?;
            miss(&format!("{}{ending}", stem.trim_end_matches(ending)), format!("its name must end in {ending}"), false)
        }
        Shape::Skills(_) if folders == 0 && name.to_lowercase().ends_with(".md") => {
            miss(&format!("{}/{SKILL_FILE}", rest.stem()), "a skill needs a folder of its own".into(), true)
        }
        Shape::Skills(depth) if folders > depth && is_skill_file => {
            let reach = if depth == 1 { "one folder".into() } else { counted(depth, "folder") };
            miss(&format!("{}/{SKILL_FILE}", folder.name()), format!("it looks only {reach} deep"), false)
        }
        Shape::Skills(_) if name != SKILL_FILE && (is_skill_file || (folders == 1 && is_markdown(name))) => miss(
            &format!("{folder}/{SKILL_FILE}"),
            "the file must be named SKILL.md, in capitals".into(),
            !is_skill_file,
        ),
        _ => None,
    }
}

/// A file under another name, or in a folder with another name.
fn elsewhere(home: &Home, inside: &str) -> Option<Miss> {
    let miss = |written: &str, to: String| {
        let why = if written.eq_ignore_ascii_case(home.path) {
            format!("it looks for {} in that letter case, on Linux at least", home.path)
        } else {
            format!("it looks for {}, not {written}", home.path)
        };
        let needs_description = matches!(home.role, Role::Skill | Role::Agent);
        Miss { role: home.role, to, why, is_doubtful: home.lookalikes.contains(&written), needs_description }
    };
    let is_mistaken = |written: &str| {
        let names = || written.split('/').zip(home.path.split('/'));
        let is_typo = written.matches('/').count() == home.path.matches('/').count()
            && names().all(|(written, right)| written == right || is_misspelt(written, right));
        is_typo || home.slips.contains(&written) || home.lookalikes.contains(&written)
    };
    if home.shape == Shape::File {
        return is_mistaken(inside).then(|| miss(inside, home.path.to_owned()));
    }
    let mut splits = inside.match_indices('/').map(|(at, _)| (&inside[..at], &inside[at + 1..]));
    if let Some((written, rest)) = splits.find(|(written, _)| is_mistaken(written)) {
        let fits = match home.shape {
            Shape::Files { ending, .. } => rest.ends_with(ending),
            _ => rest.ends_with(OWNERS[0]),
        };
        return fits.then(|| miss(written, format!("{}/{rest}", home.path)));
    }
    // The folder `skills` itself was left out.
    let (parent, _) = home.path.rsplit_once('/').filter(|_| home.role == Role::Skill)?;
    let name = below(inside, parent)?.strip_suffix(OWNERS[0]).filter(|name| !name.contains('/'))?;
    (!name.starts_with("template")).then(|| miss(parent, format!("{}/{name}/{SKILL_FILE}", home.path)))
}

fn is_misspelt(written: &str, right: &str) -> bool {
    is_slip(written, right) || written.strip_prefix(right).is_some_and(|added| matches!(added, ".txt" | ".md"))
}

/// A file with any other name stands for a skill only if its folder has no other that could.
fn is_alone(path: &RelPath, miss: &Miss, files: &Files) -> bool {
    let folder = path.parent();
    let is_renamed = miss.role == Role::Skill && miss.to.ends_with(&format!("/{}/{SKILL_FILE}", folder.name()));
    let is_telling = path.name().to_lowercase().starts_with("skill") || path.stem() == folder.name();
    !is_renamed || is_telling || files.expand(&folder, 1).iter().filter(|it| is_markdown(it.name())).count() == 1
}

/// Whether its text is that of an artifact.
fn is_meant(file: &File, miss: &Miss, session: &Session) -> bool {
    let text = file.text();
    let block = texts::block(file, session.dialect(file));
    let is_described = key_lines(text, block).any(|line| line.key.of(text) == "description");
    match miss.role {
        Role::Skill => is_described || !miss.needs_description,
        _ if file.path.stem().eq_ignore_ascii_case("readme") => false,
        Role::Agent if is_markdown(file.path.name()) => is_described,
        Role::Agent => text.lines().any(|line| line.trim_start_matches([' ', '"']).starts_with("description")),
        Role::Servers => text.to_lowercase().contains("servers\""),
        _ => !text.trim().is_empty(),
    }
}

fn is_markdown(name: &str) -> bool {
    name.to_lowercase().split('.').skip(1).any(|part| matches!(part, "md" | "mdx" | "mdc" | "markdown"))
}

fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.strip_prefix(folder)?.strip_prefix('/')
}
