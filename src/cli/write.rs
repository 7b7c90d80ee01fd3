//! The one place that changes a repository.

use std::hash::BuildHasher;
use std::io::Write;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, bail, ensure};
use rustc_hash::FxBuildHasher;
use tempfile::NamedTempFile;

use crate::config::layout::Layout;
use crate::fix::Fix;
use crate::fix::bench::Bench;
use crate::fix::draft::Draft;
use crate::project::Project;
use crate::report::require_sound_map;
use crate::text::RelPath;

/// Holds other runs that would write here back, for as long as the value lives. Where a folder cannot be locked, the
/// check in [`apply`] still refuses a file that has changed.
pub(super) fn lock(layout: &Layout) -> Option<fs::File> {
    let file = if cfg!(windows) {
        // Only a file can be locked there, and none is left in the repository.
        let name = format!("exposure-{:x}.lock", FxBuildHasher.hash_one(&layout.top));
        fs::File::options().write(true).create(true).truncate(false).open(std::env::temp_dir().join(name))
    } else {
        fs::File::open(&layout.top)
    };
    file.ok().filter(|file| file.lock().is_ok())
}

pub(super) fn require_inside(path: &RelPath) -> anyhow::Result<()> {
    ensure!(!path.is_users(), "{path} is one of the user's own files; nothing was written");
    ensure!(!Path::new(path.as_str()).is_absolute(), "{path} lies outside the repository; nothing was written");
    Ok(())
}

/// Writes a whole draft, or nothing.
pub(super) fn apply(layout: &Layout, draft: &Draft) -> anyhow::Result<()> {
    draft.changed().into_iter().flat_map(|(new, old)| old.into_iter().chain([new])).try_for_each(require_inside)?;
    let mut writer = Writer { layout, done: Vec::new() };
    let Err(error) = writer.write(draft) else {
        for (from, _) in &draft.moves {
            // Only an empty folder can be removed.
            let mut above = from.lineage().rev().skip(1).map(RelPath::new).filter(|it| !layout.start.is_within(it));
            _ = above.try_for_each(|folder| fs::remove_dir(writer.native(&folder)));
        }
        return Ok(());
    };
    match writer.undo() {
        Ok(()) => bail!("{error:#}; nothing was written"),
        Err(stuck) => bail!("{error:#}; and what was written could not be taken back: {stuck:#}"),
    }
}

struct Writer<'a> {
    layout: &'a Layout,
    done: Vec<Done>,
}

enum Done {
    /// With what the file held.
    Replaced(PathBuf, Vec<u8>),
    Moved(PathBuf, PathBuf),
    MadeFile(PathBuf),
    MadeFolder(PathBuf),
}

impl Writer<'_> {
    /// Text is replaced while each file still has its old name, and only once all of it is staged.
    fn write(&mut self, draft: &Draft) -> anyhow::Result<()> {
        let mut staged = Vec::new();
        for (old, text) in draft.texts.values().filter_map(|it| Some((it.old.as_ref()?, &it.text))) {
            let (name, path) = (self.show(&old.real), self.native(&old.real));
            let bytes = fs::read(&path).with_context(|| format!("cannot read {name}"))?;
            let is_same = bytes.strip_prefix(old.doc.mark().as_bytes()) == Some(old.text().as_bytes());
            ensure!(is_same, "{name} is not valid UTF-8, or has just changed");
            staged.push((stage(&path, text.as_bytes())?, path, bytes));
        }
        for (file, path, bytes) in staged {
            file.persist(&path).with_context(|| format!("cannot write {}", path.display()))?;
            self.done.push(Done::Replaced(path, bytes));
        }
        for (from, to) in &draft.moves {
            self.rename(from, to).with_context(|| format!("cannot move {} to {}", self.show(from), self.show(to)))?;
        }
        for (path, new) in draft.texts.iter().filter(|(_, it)| it.old.is_none()) {
            self.create(path, &new.text)?;
        }
        Ok(())
    }

    fn rename(&mut self, from: &RelPath, to: &RelPath) -> anyhow::Result<()> {
        // Where letter case does not count, a name that changes only in case is taken by the file itself.
        let is_respelt = from.as_str().eq_ignore_ascii_case(to.as_str());
        ensure!(is_respelt || self.native(to).symlink_metadata().is_err(), "something is there");
        self.make_folders(&to.parent())?;
        let (from, to) = (self.native(from), self.native(to));
        fs::rename(&from, &to)?;
        self.done.push(Done::Moved(from, to));
        Ok(())
    }

    fn create(&mut self, real: &RelPath, text: &str) -> anyhow::Result<()> {
        let (name, path) = (self.show(real), self.native(real));
        ensure!(path.symlink_metadata().is_err(), "{name} exists, but is not a file that can be read");
        self.make_folders(&real.parent()).with_context(|| format!("cannot write {name}"))?;
        stage(&path, text.as_bytes())?.persist_noclobber(&path).with_context(|| format!("cannot write {name}"))?;
        self.done.push(Done::MadeFile(path));
        Ok(())
    }

    fn make_folders(&mut self, folder: &RelPath) -> io::Result<()> {
        for step in folder.lineage() {
            let path = self.native(&RelPath::new(step));
            if !path.is_dir() {
                fs::create_dir(&path)?;
                self.done.push(Done::MadeFolder(path));
            }
        }
        Ok(())
    }

    fn undo(&mut self) -> anyhow::Result<()> {
        while let Some(done) = self.done.pop() {
            match done {
                Done::Replaced(path, bytes) => drop(stage(&path, &bytes)?.persist(&path)?),
                Done::Moved(from, to) => fs::rename(to, from)?,
                Done::MadeFile(path) => fs::remove_file(path)?,
                Done::MadeFolder(path) => fs::remove_dir(path)?,
            }
        }
        Ok(())
    }

    fn native(&self, path: &RelPath) -> PathBuf {
        path.to_native(&self.layout.top)
    }

    fn show(&self, path: &RelPath) -> String {
        path.relative_to(&self.layout.start)
    }
}

/// Writes an edit of the configuration, unless that would leave it unusable.
pub(super) fn configuration(project: &mut Project, fix: &Fix) -> anyhow::Result<()> {
    let mut bench = Bench::new(project);
    bench.add(fix);
    require_sound_map(bench.analysis()).context("nothing was written, as the configuration would be unusable")?;
    apply(&bench.analysis().layout, bench.draft())
}

/// Writes `bytes` whole to a new file beside `path`, ready to take its place in one step.
fn stage(path: &Path, bytes: &[u8]) -> anyhow::Result<NamedTempFile> {
    let write = || -> io::Result<NamedTempFile> {
        // A temporary file is private by default, which a configuration should not be.
        let create = |path: &Path| fs::File::create_new(path);
        let mut staged = tempfile::Builder::new().prefix(".exposure").make_in(path.parent().unwrap_or(path), create)?;
        if let Ok(old) = path.metadata() {
            if old.permissions().readonly() {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            staged.as_file().set_permissions(old.permissions())?;
        }
        #[cfg(unix)]
        if let Ok(model) = path.metadata().or_else(|_| path.parent().unwrap_or(path).metadata()) {
            // In a container, root writes into a user's checkout. Anyone else may at most keep the group.
            _ = fchown(staged.as_file(), Some(model.uid()), Some(model.gid()))
                .or_else(|_| fchown(staged.as_file(), None, Some(model.gid())));
        }
        staged.write_all(bytes)?;
        staged.as_file().sync_all()?;
        Ok(staged)
    };
    write().map_err(|error| anyhow::anyhow!("cannot write {}: {}", path.display(), error.kind()))
}
