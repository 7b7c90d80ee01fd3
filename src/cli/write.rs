//! The one place that changes a repository.

use std::io::Write;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, ensure};
use tempfile::NamedTempFile;

use crate::analysis::Analysis;
use crate::config::layout::Layout;
use crate::fix::Fix;
use crate::fix::apply::{Rewrite, rewrites};
use crate::text::RelPath;

/// Holds other runs that would write here back, for as long as the value lives. Where a folder cannot be locked, the
/// check in [`apply`] still refuses a file that has changed.
pub(super) fn lock(layout: &Layout) -> Option<fs::File> {
    fs::File::open(&layout.top).ok().filter(|folder| folder.lock().is_ok())
}

/// Every text is staged before the first takes its place, so one that cannot be written leaves the others alone.
pub(super) fn apply(analysis: &Analysis, fix: &Fix) -> anyhow::Result<()> {
    let native = |path: &RelPath| path.to_native(&analysis.layout.top);
    let mut staged = Vec::new();
    for Rewrite { real, old, text } in rewrites(fix) {
        let (name, path) = (analysis.show(&real), native(&real));
        if let Some(old) = &old {
            let bytes = fs::read(&path).with_context(|| format!("cannot read {name}"))?;
            let is_same = bytes.strip_prefix(old.doc.mark().as_bytes()) == Some(old.text().as_bytes());
            ensure!(is_same, "{name} is not valid UTF-8, or has just changed; nothing was written");
        } else {
            ensure!(path.symlink_metadata().is_err(), "{name} exists, but is not a file that can be read");
        }
        staged.push((stage(&path, text.as_bytes())?, path, old.is_some()));
    }
    for (file, path, replaces) in staged {
        let written = if replaces { file.persist(&path) } else { file.persist_noclobber(&path) };
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    for (from, to) in fix.moves() {
        let moved = fs::create_dir_all(native(&to.parent())).and_then(|()| fs::rename(native(from), native(to)));
        moved.with_context(|| format!("cannot move {} to {}", analysis.show(from), analysis.show(to)))?;
    }
    Ok(())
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
