//! The few questions that we ask Git. None of them runs a program that the repository names.

use std::io;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, anyhow, bail};

use crate::text::RelPath;
use crate::text::escape::quoted;

/// A commit that is known to exist, so that what a user typed never reaches another argument list.
pub(crate) struct Commit(String);

pub(crate) fn commit(top: &Path, revision: &str) -> anyhow::Result<Commit> {
    run(top, &["rev-parse", "--git-dir"])?;
    let name = format!("{revision}^{{commit}}");
    let id = run(top, &["rev-parse", "--verify", "--quiet", "--end-of-options", &name])
        .map_err(|_| anyhow!("unknown Git revision {}", quoted(revision)))?;
    Ok(Commit(id.trim().to_owned()))
}

/// Whether this is a repository with no commit on its branch yet.
pub(crate) fn is_unborn(top: &Path) -> bool {
    run(top, &["symbolic-ref", "--quiet", "HEAD"]).is_ok() && commit(top, "HEAD").is_err()
}

/// Where `HEAD` left `commit`, so that later work on the other branch is no change of ours.
pub(crate) fn merge_base(top: &Path, commit: Commit) -> Commit {
    run(top, &["merge-base", &commit.0, "HEAD"]).map_or(commit, |id| Commit(id.trim().to_owned()))
}

/// The files that differ from `commit`, staged or not, and the untracked ones.
pub(crate) fn changed_since(top: &Path, commit: &Commit) -> anyhow::Result<Vec<RelPath>> {
    // Comparing the working tree would otherwise run the clean filters of the repository's configuration.
    let filters = run(top, &["config", "-z", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process|required)$"]);
    let mut diff = command(top);
    let keys: Vec<&str> = filters.as_deref().unwrap_or_default().split_terminator('\0').collect();
    diff.env("GIT_CONFIG_COUNT", keys.len().to_string());
    for (index, key) in keys.iter().enumerate() {
        diff.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), "");
    }
    let flags = ["--name-only", "-z", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"];
    let changed = output(diff.arg("diff").args(flags).args([&commit.0, "--"]))?;
    Ok(paths(&(changed + &run(top, &["ls-files", "-z", "--others", "--exclude-standard"])?)))
}

/// The files that Git tracks although a `.gitignore` covers them.
pub(crate) fn tracked_but_ignored(top: &Path) -> anyhow::Result<Vec<RelPath>> {
    Ok(paths(&run(top, &["ls-files", "-z", "--cached", "--ignored", "--exclude-per-directory=.gitignore"])?))
}

/// The files of the working tree that a commit could hold: those tracked, and those not ignored.
pub(crate) fn visible(top: &Path) -> anyhow::Result<Vec<RelPath>> {
    Ok(paths(&run(top, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?))
}

pub(crate) struct TreeEntry {
    pub(crate) path: RelPath,
    pub(crate) mode: String,
    pub(crate) object: String,
}

/// Every file and folder of a commit.
pub(crate) fn tree(top: &Path, commit: &Commit) -> anyhow::Result<Vec<TreeEntry>> {
    let listing = run(top, &["ls-tree", "-r", "-t", "-z", "--full-tree", &commit.0])?;
    let entries = listing.split_terminator('\0').filter_map(|record| {
        let (facts, path) = record.split_once('\t')?;
        let mut facts = facts.split(' ').map(str::to_owned);
        Some(TreeEntry { path: RelPath::new(path), mode: facts.next()?, object: facts.nth(1)? })
    });
    Ok(entries.collect())
}

/// One long-lived process that reads blobs.
pub(crate) struct Blobs(Child);

impl Blobs {
    pub(crate) fn start(top: &Path) -> anyhow::Result<Blobs> {
        let mut command = command(top);
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        Ok(Blobs(command.spawn().context("cannot run git")?))
    }

    /// The blob's size, and as many of its first bytes as `wanted` asks for a blob of that size.
    pub(crate) fn read(&mut self, object: &str, wanted: impl Fn(u64) -> u64) -> io::Result<(u64, Vec<u8>)> {
        let missing = || io::Error::other("Git does not have its content");
        writeln!(self.0.stdin.as_mut().ok_or_else(missing)?, "{object}")?;
        let mut answer = BufReader::new(self.0.stdout.as_mut().ok_or_else(missing)?);
        let mut header = String::new();
        answer.read_line(&mut header)?;
        let size: u64 = header.split_whitespace().nth(2).and_then(|size| size.parse().ok()).ok_or_else(missing)?;
        let mut bytes = Vec::new();
        let taken = answer.by_ref().take(wanted(size).min(size)).read_to_end(&mut bytes)? as u64;
        io::copy(&mut answer.take(size - taken + 1), &mut io::sink())?;
        Ok((size, bytes))
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        _ = self.0.wait();
    }
}

fn command(top: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(top).args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).stdin(Stdio::null());
    // A partial clone must not fetch, and a folder with an unusable `.git` must not borrow its parent's.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_CEILING_DIRECTORIES", top.parent().unwrap_or(top));
    command
}

fn run(top: &Path, arguments: &[&str]) -> anyhow::Result<String> {
    output(command(top).args(arguments))
}

fn output(command: &mut Command) -> anyhow::Result<String> {
    let output = command.output().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => anyhow!("git is not installed or not on PATH"),
        _ => anyhow!("cannot run git: {error}"),
    })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        bail!("git: {}", said.lines().next().unwrap_or("failed").trim_start_matches("fatal: "));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn paths(listing: &str) -> Vec<RelPath> {
    listing.split_terminator('\0').map(RelPath::new).collect()
}
