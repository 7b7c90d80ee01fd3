//! From flags to a repository. What opens here lives until the process ends, as freeing it would only cost time.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::args::Options;
use crate::analysis::Analysis;
use crate::config::Overrides;
use crate::config::layout::{Fallback, Layout, search_upward};
use crate::files::Store;
use crate::load::PluginMode;
use crate::project::{Project, analyse};
use crate::report;
use crate::text::RelPath;

/// For a report, which runs no rule and needs a sound map.
pub(super) fn analysis(options: &Options) -> anyhow::Result<&'static Analysis> {
    let analysis = configured(layout(options, Fallback::Here)?, options.overrides()?)?;
    report::require_sound_map(&analysis)?;
    Ok(Box::leak(Box::new(analysis)))
}

/// For a command that needs the findings, and a sound map.
pub(super) fn sound_project(layout: Layout, overrides: Overrides) -> anyhow::Result<&'static mut Project> {
    let project = project(layout, overrides)?;
    report::require_sound_map(&project.analysis)?;
    Ok(project)
}

pub(super) fn project(layout: Layout, overrides: Overrides) -> anyhow::Result<&'static mut Project> {
    Ok(Box::leak(Box::new(Project::new(configured(layout, overrides)?))))
}

pub(super) fn configured(layout: Layout, overrides: Overrides) -> anyhow::Result<Analysis> {
    let analysis = analyse(layout, overrides, Store::Disk);
    report::require_config(&analysis)?;
    let client = analysis.client();
    if let Some(mode @ (PluginMode::Enabled | PluginMode::All)) = analysis.overrides.plugins
        && !client.has_plugins
    {
        bail!("--plugins {mode} does not apply to {}, which has no marketplace plugins", client.title);
    }
    Ok(analysis)
}

pub(super) fn layout(options: &Options, fallback: Fallback) -> anyhow::Result<Layout> {
    let root = options.root.as_deref();
    if let Some(config) = &options.config {
        return Layout::of_config(config, root);
    }
    let here = std::env::current_dir().context("cannot read the working folder")?;
    if let Some(name) = &options.config_dir {
        let from = here.join(root.unwrap_or(&here));
        let found =
            search_upward(&from, |folder| Some(folder.join(name).join("config.toml")).filter(|file| file.is_file()));
        let config = found.with_context(|| format!("no {name}/config.toml in or above {}", from.display()))?;
        return Layout::of_config(&config, root);
    }
    root.map_or_else(|| Ok(Layout::around(&here, fallback)), Layout::started_in)
}

pub(super) fn existing_file(path: &Path) -> anyhow::Result<PathBuf> {
    dunce::canonicalize(path).with_context(|| format!("cannot read {}", path.display()))
}

/// A path as the shell sees it; or, if nothing is there, as reports print it.
pub(super) fn locate(analysis: &Analysis, path: &Path) -> anyhow::Result<RelPath> {
    let layout = &analysis.layout;
    let here = dunce::canonicalize(".").context("cannot read the working folder")?;
    let of_user = |path: &Path| analysis.files.user_path(path.to_str()?).filter(RelPath::is_users);
    if let Some(found) = of_user(path).filter(|_| path.starts_with("~")) {
        return Ok(found);
    }
    let readings = [here, layout.start.to_native(&layout.top)].map(|base| base.join(path));
    let readings = readings.map(|path| layout.enclose(&path).or_else(|| of_user(&path)));
    let exists = |path: &&RelPath| path.to_native(&layout.top).symlink_metadata().is_ok();
    let found = readings.iter().flatten().find(exists).or(readings.iter().flatten().next());
    found
        .cloned()
        .with_context(|| format!("{} lies outside the repository at {}", path.display(), layout.top.display()))
}
