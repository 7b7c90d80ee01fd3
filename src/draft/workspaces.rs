//! Which folders npm, Yarn, pnpm, Cargo, uv and Go take for the members of a workspace.

use std::collections::{BTreeMap, BTreeSet};

use super::patterns::{Patterns, literal};
use super::sources::Sources;
use crate::files::{File, Files, Folder};
use crate::syntax::{Node, yaml};
use crate::text::RelPath;

/// Braces multiply, so there is a bound on the globs that one pattern gives.
const MAX_ALTERNATIVES: usize = 1024;
/// Each choice is a copy of its pattern, so the braces of a longer one are left as they are.
const MAX_PATTERN_BYTES: usize = 8 * 1024;

pub(super) struct Workspaces {
    /// Each with the manifests of its tool, which also tell the tools apart.
    patterns: Patterns<(Manifests, Effect)>,
    pub(super) lists_members: bool,
}

/// What the workspaces say of a folder. Of two tools, the later variant wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Unlisted,
    /// A pattern fits it, but it lacks that tool's manifest.
    Fitting,
    /// It has the manifest of a tool that leaves it out.
    Excluded,
    Member,
}

/// Of the patterns of one tool that fit a folder, the later variant wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Include,
    Exclude,
    Insist,
}

type Manifests = &'static [&'static str];
type Globs = Vec<(String, Effect)>;

impl Workspaces {
    pub(super) fn read(sources: &mut Sources, root: &RelPath) -> Workspaces {
        let (npm, pnpm) = (npm(sources, root), pnpm(sources, root));
        let tools: [(Manifests, Option<Globs>); 4] = [
            // pnpm does not read the list in `package.json`.
            match pnpm {
                Some(globs) if !globs.is_empty() => (&["package.json", "package.json5", "package.yaml"], Some(globs)),
                _ => (&["package.json"], npm),
            },
            (&["Cargo.toml"], cargo(sources, root)),
            (&["pyproject.toml"], uv(sources, root)),
            (&["go.mod"], go(sources, root)),
        ];
        let mut workspaces = Workspaces { patterns: Patterns::new(), lists_members: false };
        for (manifests, globs) in tools {
            for (glob, effect) in BTreeSet::from_iter(globs.unwrap_or_default()) {
                workspaces.add(&glob, manifests, effect);
            }
        }
        workspaces
    }

    /// The folders of the walk, by their paths from `root`.
    pub(super) fn folders<'a>(&self, files: &'a Files, root: &RelPath) -> Vec<(&'a str, &'a Folder, Standing)> {
        let mut folders = Vec::new();
        self.patterns.walk(files, root, |path, listing, state| {
            let mut by_tool = BTreeMap::new();
            for (manifests, effect) in self.patterns.values(state) {
                let strongest = by_tool.entry(*manifests).or_insert(*effect);
                *strongest = *effect.max(strongest);
            }
            let standings = by_tool.into_iter().map(|(manifests, effect)| {
                match (effect, manifests.iter().any(|name| listing.holds(name))) {
                    (Effect::Exclude, true) => Standing::Excluded,
                    (Effect::Exclude, false) => Standing::Unlisted,
                    (_, true) => Standing::Member,
                    (_, false) => Standing::Fitting,
                }
            });
            let standing = standings.max().unwrap_or(Standing::Unlisted);
            folders.push((path.below(root).unwrap_or_default(), listing, standing));
        });
        folders
    }

    fn add(&mut self, glob: &str, manifests: Manifests, effect: Effect) {
        let adds = effect != Effect::Exclude;
        self.lists_members |= adds;
        // With a manifest of its own, `packages` would hide all that `packages/**` lists.
        let below = if adds && glob.trim_end_matches('/').ends_with("**") { "/*" } else { "" };
        self.patterns.add(&format!("{glob}{below}"), (manifests, effect));
    }
}

/// A negation holds wherever it stands, until a later pattern names something that it covers.
fn npm(sources: &mut Sources, root: &RelPath) -> Option<Globs> {
    let (file, node) = sources.parse(&root.join("package.json"), |file| file.doc.json())?;
    let list = node.get("workspaces")?;
    let list = if list.is_map() { list.get("packages") } else { Some(list) };
    let globs = with_negations(&strings(sources, &file, list));
    let (mut negations, mut lifted) = (Patterns::new(), BTreeSet::new());
    for (index, (glob, effect)) in globs.iter().enumerate() {
        if *effect == Effect::Exclude {
            negations.add(glob, index);
        } else {
            lifted.extend(negations.values(&negations.at(glob.trim_start_matches("./"))).copied());
        }
    }
    Some(globs.into_iter().enumerate().filter(|(index, _)| !lifted.contains(index)).map(|(_, glob)| glob).collect())
}

/// A negation holds wherever it stands.
fn pnpm(sources: &mut Sources, root: &RelPath) -> Option<Globs> {
    let (file, node) = sources.parse(&root.join("pnpm-workspace.yaml"), |file| Ok(yaml::parse(file.text())?.root))?;
    Some(with_negations(&strings(sources, &file, node.get("packages"))))
}

/// `exclude` takes paths, not globs, and all below them. It does not hold against a member that is named in full.
fn cargo(sources: &mut Sources, root: &RelPath) -> Option<Globs> {
    let (file, node) = sources.parse(&root.join("Cargo.toml"), |file| file.doc.toml())?;
    let workspace = node.get("workspace")?;
    let members = strings(sources, &file, workspace.get("members")).into_iter();
    let members = members.map(|it| (it.to_owned(), if literal(it) == it { Effect::Insist } else { Effect::Include }));
    let excluded = strings(sources, &file, workspace.get("exclude")).into_iter();
    Some(members.chain(excluded.map(|path| (format!("{}/**", literal(path)), Effect::Exclude))).collect())
}

fn uv(sources: &mut Sources, root: &RelPath) -> Option<Globs> {
    let (file, node) = sources.parse(&root.join("pyproject.toml"), |file| file.doc.toml())?;
    let workspace = node.get("tool")?.get("uv")?.get("workspace")?;
    let mut globs = Vec::new();
    for (key, effect) in [("members", Effect::Include), ("exclude", Effect::Exclude)] {
        globs.extend(strings(sources, &file, workspace.get(key)).into_iter().map(|glob| (glob.to_owned(), effect)));
    }
    Some(globs)
}

/// Only `use` names members: `replace` has paths too.
fn go(sources: &mut Sources, root: &RelPath) -> Option<Globs> {
    let file = sources.open(&root.join("go.work"))?;
    let (mut globs, mut block) = (Vec::new(), None);
    for (number, line) in (1..).zip(file.text().lines()) {
        match (block, go_words(line).as_deref()) {
            (_, Some([")"])) => block = None,
            (None, Some(&[verb, "("])) => block = Some((verb, number)),
            (None, Some(["use", path] | ["use", "(", path, ")"])) | (Some(("use", _)), Some([path])) => {
                globs.push((literal(path), Effect::Include));
            }
            (_, None) => sources.warn_of_line(&file, number, "a quote is not closed"),
            (_, Some([] | [_, "(", ")"])) => {}
            (None, Some(["use", ..])) | (Some(("use", _)), _) => {
                sources.warn_of_line(&file, number, "`use` takes one path on a line");
            }
            _ => {}
        }
    }
    if let Some((_, number)) = block {
        sources.warn_of_line(&file, number, "its block is not closed");
        return None;
    }
    Some(globs)
}

/// Without quotes and the comment. `None` if a quote is not closed.
fn go_words(line: &str) -> Option<Vec<&str>> {
    let mut words = Vec::new();
    let mut rest = line.trim_start();
    while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
        let (word, after) = match first {
            '"' | '`' => rest[1..].split_once(first)?,
            '(' | ')' => rest.split_at(1),
            _ => {
                let word = rest.split(|char: char| char.is_whitespace() || "()".contains(char)).next()?;
                rest.split_at(word.find("//").unwrap_or(word.len()))
            }
        };
        words.push(word);
        rest = after.trim_start();
    }
    Some(words)
}

fn strings<'a>(sources: &mut Sources, file: &File, list: Option<&'a Node>) -> Vec<&'a str> {
    let Some(list) = list.filter(|list| !list.is_null()) else { return Vec::new() };
    if !list.is_list_of(Node::is_string) {
        sources.warn_of_line(file, file.at(list.span).line(), "a workspace takes a list of strings");
        return Vec::new();
    }
    list.items().iter().filter_map(Node::as_str).collect()
}

fn with_negations(patterns: &[&str]) -> Globs {
    let globs = patterns.iter().flat_map(|pattern| alternatives(pattern));
    let with_effect = |glob: String| match glob.strip_prefix('!') {
        Some(negated) => (negated.to_owned(), Effect::Exclude),
        None => (glob, Effect::Include),
    };
    globs.map(with_effect).collect()
}

/// Spells out `{a,b}`, the innermost first.
fn alternatives(pattern: &str) -> Vec<String> {
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    while done.len() < MAX_ALTERNATIVES
        && let Some(glob) = pending.pop()
    {
        let braces = glob.split_once('}').and_then(|(start, after)| Some((start.rsplit_once('{')?, after)));
        match braces.filter(|_| glob.len() <= MAX_PATTERN_BYTES) {
            Some(((before, inner), after)) => pending.extend(inner.split(',').map(|it| format!("{before}{it}{after}"))),
            None => done.push(glob),
        }
    }
    done
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_expand_within_bounds() {
        assert_eq!(alternatives("{a,b}/*"), ["b/*", "a/*"]);
        assert_eq!(alternatives(&"{a,b}".repeat(100)).len(), MAX_ALTERNATIVES);
        assert_eq!(alternatives(&"{,}".repeat(60_000)).len(), 1);
    }
}
