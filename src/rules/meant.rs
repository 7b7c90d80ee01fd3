//! The file that a dead path probably means. A wrong guess is worse than none, so it takes one plain candidate.

use super::Context;
use crate::files::{Difference, EntryKind, File, Target};
use crate::text::RelPath;

/// More files of one name than this are not told apart.
const MOST_NAMESAKES: usize = 16;
/// Only so many of a path's last names are sought elsewhere.
const MOST_SEGMENTS: usize = 8;

/// `written` stands in `file`, and leads nowhere from any of `bases`.
pub(super) fn guess(cx: &mut Context<'_>, file: &File, bases: &[RelPath], written: &str) -> Option<RelPath> {
    let mut wanted: Vec<RelPath> = bases.iter().filter_map(|base| base.resolve(written)).collect();
    wanted.dedup();
    let respelt = wanted.iter().find_map(|path| respelt(cx, path));
    let found = respelt.or_else(|| miscounted(cx, file, written)).or_else(|| elsewhere(cx, file, written))?;
    let is_folder = match cx.reader.resolve(&found) {
        Target::File(real) if real != file.real => false,
        Target::Folder(_) => true,
        _ => return None,
    };
    let is_same_kind = if is_folder { found.extension().is_none() } else { !written.ends_with('/') };
    (is_same_kind && is_shared(cx, file, &found)).then_some(found)
}

/// The path that differs only in letter case, in separators, and by at most one slip.
fn respelt(cx: &mut Context<'_>, wanted: &RelPath) -> Option<RelPath> {
    let (mut path, mut has_slipped) = (RelPath::default(), false);
    for name in wanted.segments() {
        let listing = cx.listing(&path)?;
        if listing.holds(name) {
            path = path.join(name);
            continue;
        }
        let (other, difference) = listing.closest(name)?;
        if difference == Difference::Slip && std::mem::replace(&mut has_slipped, true) {
            return None;
        }
        path = path.join(other);
    }
    Some(path)
}

/// The one path that it gives with more or fewer `../`.
fn miscounted(cx: &mut Context<'_>, file: &File, written: &str) -> Option<RelPath> {
    let rest = written.strip_prefix("../")?.trim_start_matches("../");
    let paths = file.real.lineage().rev().skip(1).filter_map(|above| RelPath::new(above).resolve(rest));
    let mut found = paths.filter(|path| cx.reader.exists(path));
    found.next().filter(|_| found.next().is_none())
}

/// The one path that ends in more of the written names than any other.
pub(super) fn elsewhere(cx: &mut Context<'_>, file: &File, written: &str) -> Option<RelPath> {
    let names: Vec<&str> = written.split('/').filter(|name| !matches!(*name, "" | "." | "..")).collect();
    let walk = cx.walk();
    for start in names.len().saturating_sub(MOST_SEGMENTS)..names.len() {
        let tail = RelPath::new(&names[start..].join("/"));
        if start + 1 == names.len() && (tail.has_common_name() || tail.extension().is_none()) {
            return None;
        }
        let mut found: Vec<RelPath> = walk.ending_with(&tail).take(MOST_NAMESAKES).collect();
        if found.len() == MOST_NAMESAKES {
            return None;
        }
        found.retain(|path| is_shared(cx, file, path) && !is_anothers(cx, file, path, &names));
        if !found.is_empty() {
            return found.pop().filter(|_| found.is_empty());
        }
    }
    None
}

/// Whether `path` lies in a template, or in another skill or package, that `names` do not lead to. Those have
/// files of the same names as ours.
fn is_anothers(cx: &mut Context<'_>, file: &File, path: &RelPath, names: &[&str]) -> bool {
    let home = file.real.parent();
    let has_peers = file.real.has_common_name() && !home.parent().is_top() && !home.name().starts_with('.');
    let is_apart = |folder: &RelPath| !home.is_within(folder) && !folder.is_within(&home);
    let apart: Vec<RelPath> = path.parent().lineage().map(RelPath::new).filter(is_apart).collect();
    apart.iter().filter(|folder| !names.contains(&folder.name())).any(|folder| {
        matches!(folder.name(), "template" | "templates")
            || (has_peers && (folder.parent() == home.parent() || cx.reader.exists(&folder.join(file.real.name()))))
    })
}

/// Whether all who have `file` have `path`.
fn is_shared(cx: &Context<'_>, file: &File, path: &RelPath) -> bool {
    !cx.is_ignored(path, EntryKind::File) || cx.is_ignored(&file.real, EntryKind::File)
}
