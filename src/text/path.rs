use std::borrow::Borrow;
use std::fmt;
use std::path::{Component, MAIN_SEPARATOR, MAIN_SEPARATOR_STR, Path, PathBuf, Prefix, is_separator};
use std::sync::LazyLock;

use arcstr::ArcStr;

/// Opens the path of one of the user's files. No name on a disk holds it, so none in a repository can pass for one.
const USER: char = '\0';

static HOME: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let home = std::env::home_dir().filter(|home| home.is_absolute())?;
    Some(dunce::canonicalize(&home).unwrap_or(home))
});

/// A path of this system as output has it on every system.
pub(crate) fn slashed(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Whether a written path starts at the home folder or at the root of a disk.
pub(crate) fn is_rooted(written: &str) -> bool {
    written.starts_with('~') || Path::new(written).has_root()
}

/// One name for all spellings of a root: nothing on Unix, and on Windows a drive or a share. It has no slash.
fn root_name(root: &Path) -> Option<String> {
    let Some(Component::Prefix(prefix)) = root.components().next() else { return Some(String::new()) };
    match prefix.kind() {
        Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => Some(format!("{}:", char::from(letter))),
        Prefix::UNC(host, share) | Prefix::VerbatimUNC(host, share) => {
            Some(format!(r"\\{}\{}", host.to_str()?, share.to_str()?))
        }
        Prefix::Verbatim(_) | Prefix::DeviceNS(_) => None,
    }
}

/// A normalised, slash-separated path below the repository top. The top itself is empty, and prints as `.`.
///
/// The user's files lie below tops of their own: the home folder, which prints as `~`, and the root of the disk.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RelPath(ArcStr);

impl RelPath {
    /// `path` must be normalised already; see [`RelPath::resolve`] for what people write.
    pub(crate) fn new(path: &str) -> RelPath {
        RelPath(path.into())
    }

    /// Names a configuration that the command line takes from outside the repository. It is only ever printed.
    pub(crate) fn outside(path: &Path) -> RelPath {
        RelPath::new(&slashed(path))
    }

    /// `path` as seen from `top`, if it lies there.
    pub(crate) fn from_native(top: &Path, path: &Path) -> Option<RelPath> {
        let mut segments = Vec::new();
        for component in path.strip_prefix(top).ok()?.components() {
            match component {
                Component::Normal(name) => segments.push(name.to_str()?),
                Component::ParentDir => drop(segments.pop()?),
                _ => {}
            }
        }
        Some(RelPath::new(&segments.join("/")))
    }

    /// The name of an absolute path that the user's own files lead to. In the repository it keeps its usual one.
    pub(crate) fn of_user(top: &Path, path: &Path) -> Option<RelPath> {
        let root = path.ancestors().last().filter(|_| path.is_absolute())?;
        let (below, disk) = (RelPath::from_native(root, path)?, root_name(root)?);
        let root = &PathBuf::from(format!("{disk}{MAIN_SEPARATOR}"));
        let path = below.to_native(root);
        let home = HOME.as_deref().filter(|home| path.starts_with(home));
        let (folder, name) = match home {
            _ if path.starts_with(top) && home.is_none_or(|home| top.starts_with(home)) => (top, String::new()),
            Some(home) => (home, format!("{USER}~")),
            None => (&**root, format!("{USER}{disk}")),
        };
        Some(RelPath::new(&name).join(RelPath::from_native(folder, &path)?.as_str()))
    }

    /// Like [`RelPath::resolve`], for a path that may be absolute, begin with `~/`, or climb out of the home folder.
    pub(crate) fn resolve_for_user(&self, top: &Path, written: &str) -> Option<RelPath> {
        let native = match written.strip_prefix('~').and_then(|rest| rest.strip_prefix(is_separator)) {
            Some(rest) => HOME.as_ref()?.join(rest),
            None => self.to_native(top).join(written),
        };
        RelPath::of_user(top, &native)
    }

    /// Whether it is one of the user's, outside the repository.
    pub(crate) fn is_users(&self) -> bool {
        self.0.starts_with(USER)
    }

    /// Whether it is the home folder or the root of the disk.
    pub(crate) fn is_users_top(&self) -> bool {
        self.is_users() && !self.0.contains('/')
    }

    pub(crate) fn to_native(&self, top: &Path) -> PathBuf {
        if let Some(shown) = self.0.strip_prefix(USER) {
            let (first, rest) = shown.split_once('/').unwrap_or((shown, ""));
            let top =
                HOME.clone().filter(|_| first == "~").unwrap_or_else(|| format!("{first}{MAIN_SEPARATOR}").into());
            return RelPath::new(rest).to_native(&top);
        }
        let mut path = PathBuf::with_capacity(top.as_os_str().len() + self.0.len() + 1);
        path.push(top);
        for segment in self.segments() {
            // `PathBuf::push` would start anew at a name such as `C:`.
            let text = path.as_mut_os_string();
            if text.as_encoded_bytes().last().is_some_and(|last| !is_separator(char::from(*last))) {
                text.push(MAIN_SEPARATOR_STR);
            }
            text.push(segment);
        }
        path
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_top(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn segments(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split('/').filter(|segment| !segment.is_empty())
    }

    pub(crate) fn name(&self) -> &str {
        self.split().1
    }

    pub(crate) fn stem(&self) -> &str {
        let name = self.name();
        self.extension().map_or(name, |extension| &name[..name.len() - extension.len() - 1])
    }

    /// A dot file such as `.env` has none.
    pub(crate) fn extension(&self) -> Option<&str> {
        self.name().rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|(_, extension)| extension)
    }

    /// Whether unrelated files often have this name, so that only its folder says which one it is.
    pub(crate) fn has_common_name(&self) -> bool {
        const STEMS: &str = "readme skill agents claude changelog license index main mod lib __init__ page route \
            layout config package cargo types utils";
        STEMS.split(' ').any(|stem| stem.eq_ignore_ascii_case(self.stem()))
    }

    /// The folder and the name.
    pub(crate) fn split(&self) -> (&str, &str) {
        self.0.rsplit_once('/').unwrap_or(("", &self.0))
    }

    /// The top is its own parent.
    pub(crate) fn parent(&self) -> RelPath {
        if self.is_users_top() { self.clone() } else { RelPath::new(self.split().0) }
    }

    /// The top first, this path last.
    pub(crate) fn lineage(&self) -> impl DoubleEndedIterator<Item = &str> {
        let between = self.0.match_indices('/').map(|(end, _)| &self.0[..end]);
        (!self.is_users()).then_some("").into_iter().chain(between).chain((!self.is_top()).then_some(&*self.0))
    }

    pub(crate) fn join(&self, tail: &str) -> RelPath {
        match (self.is_top(), tail.is_empty()) {
            (_, true) => self.clone(),
            (true, _) => RelPath::new(tail),
            _ => RelPath([&self.0, "/", tail].concat().into()),
        }
    }

    /// Follows a written relative path from this folder. `None` if it climbs above the top, or on Windows names a drive.
    pub(crate) fn resolve(&self, written: &str) -> Option<RelPath> {
        if cfg!(windows) && matches!(written.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..]) {
            return None;
        }
        let mut segments: Vec<&str> = self.segments().collect();
        for segment in written.split(is_separator) {
            match segment {
                "" | "." => {}
                ".." => drop(segments.pop().filter(|name| !name.starts_with(USER))?),
                name if name.starts_with(USER) => return None,
                name => segments.push(name),
            }
        }
        Some(RelPath::new(&segments.join("/")))
    }

    /// What is left after `folder`, if this path is that folder or lies below it.
    pub(crate) fn below(&self, folder: &RelPath) -> Option<&str> {
        match self.0.strip_prefix(&*folder.0)? {
            _ if folder.is_top() && self.is_users() => None,
            rest if folder.is_top() || rest.is_empty() => Some(rest),
            rest => rest.strip_prefix('/'),
        }
    }

    pub(crate) fn is_within(&self, folder: &RelPath) -> bool {
        self.below(folder).is_some()
    }

    /// Whether its last segments are these.
    pub(crate) fn ends_with(&self, tail: &str) -> bool {
        self.0.strip_suffix(tail).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    }

    /// How to write this path from `folder`, with `..` where needed.
    pub(crate) fn relative_to(&self, folder: &RelPath) -> String {
        if Path::new(&*self.0).is_absolute() || (self.is_users() && !folder.is_users()) {
            return self.to_string();
        }
        if let Some(rest) = self.below(folder) {
            return if rest.is_empty() { "." } else { rest }.to_owned();
        }
        let common = self.segments().zip(folder.segments()).take_while(|(ours, theirs)| ours == theirs).count();
        let up = folder.segments().skip(common).map(|_| "..");
        up.chain(self.segments().skip(common)).collect::<Vec<_>>().join("/")
    }
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(if self.is_top() { "." } else { self.0.trim_start_matches(USER) })
    }
}

impl fmt::Debug for RelPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn written_paths_resolve_and_never_leave_the_top() {
        let folder = RelPath::new("a/b");
        assert_eq!(folder.resolve("./../c//d.md"), Some(RelPath::new("a/c/d.md")));
        assert_eq!(folder.resolve("../../../a"), None);
    }

    #[test]
    fn a_longer_name_is_not_below() {
        assert_eq!(RelPath::new("a/b2/c").below(&RelPath::new("a/b")), None);
        assert_eq!(RelPath::new("a/b/c").below(&RelPath::new("a/b")), Some("c"));
    }

    #[test]
    fn relative_paths_climb() {
        let from = RelPath::new("a/b");
        let shown = ["a/b", "a/b/c", "a/x", ""].map(|path| RelPath::new(path).relative_to(&from));
        assert_eq!(shown, [".", "c", "../x", "../.."]);
    }

    #[test]
    fn the_users_paths_stay_apart_from_the_repositorys() {
        let (top, repository) = (&*std::path::absolute("/nowhere/repo").unwrap(), RelPath::default());
        let path = repository.resolve_for_user(top, "~/a/../b.md").unwrap();
        assert_eq!(path.relative_to(&RelPath::new("web")), "~/b.md");
        assert!(!path.is_within(&repository) && path != RelPath::new("~/b.md"));
        assert_eq!(path.parent().resolve("../b.md"), None);
        assert_eq!(repository.resolve(path.as_str()), None);
        assert_eq!(path.resolve_for_user(top, &slashed(top.join("a.md"))), Some(RelPath::new("a.md")));
    }

    #[test]
    fn backslashes_and_drives_count_only_on_windows() {
        let resolved = [r"..\c\d.md", r"..\..\..\x", "C:/x"].map(|written| RelPath::new("a/b").resolve(written));
        if cfg!(windows) {
            assert_eq!(resolved, [Some(RelPath::new("a/c/d.md")), None, None]);
        } else {
            assert!(resolved.iter().all(|path| path.as_ref().unwrap().is_within(&RelPath::new("a/b"))));
        }
        assert_eq!([r"C:\x", "C:/x", r"\\host\share\x"].map(is_rooted), [cfg!(windows); 3]);
    }

    #[test]
    fn no_name_leads_away_from_the_top() {
        let top = std::env::temp_dir();
        assert!(RelPath::new("a/Q:/b").to_native(&top).starts_with(top.join("a")));
    }

    #[test]
    #[cfg(windows)]
    fn each_spelling_of_a_root_gives_one_name() {
        let name = |path| RelPath::of_user(Path::new(r"Q:\repo"), Path::new(path)).unwrap();
        for path in [r"Q:\a\b", "q:/a/b", r"\\?\Q:\a\b"] {
            assert_eq!(name(path).to_string(), "Q:/a/b");
        }
        for path in [r"\\host\share\a", "//host/share/a", r"\\?\UNC\host\share\a"] {
            assert_eq!(name(path).to_native(Path::new("")), Path::new(r"\\host\share\a"));
        }
        assert_eq!(name(r"\\?\q:\repo\a"), RelPath::new("a"));
    }

    #[test]
    fn native_paths_round_trip() {
        let top = std::env::temp_dir();
        let path = RelPath::new("a b/é.md");
        assert_eq!(RelPath::from_native(&top, &path.to_native(&top)), Some(path));
        assert_eq!(RelPath::from_native(&top, &top.join("..").join("x")), None);
    }
}
