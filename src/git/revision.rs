//! From what a user types to the commit that a run compares with.

use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};
use gix::ObjectId;

use super::{Commit, Repository};
use crate::text::escape::quoted;

const SHALLOW: &str =
    "this clone is shallow. Fetch its history with `git fetch --unshallow`, or on GitHub Actions with `fetch-depth: 0`";

impl Repository {
    /// Where `HEAD` left a revision, so that later work on the other branch is no change of ours.
    pub(crate) fn base(&self, written: &str) -> anyhow::Result<Commit> {
        let (revision, end) = written.split_once("...").or_else(|| written.split_once("..")).unwrap_or((written, ""));
        let is_shallow = self.inner().is_shallow().unwrap_or(false);
        let find = |name: &str| {
            let hint = if is_shallow { format!("; {SHALLOW}") } else { String::new() };
            self.commit(if name.is_empty() && name != written { "HEAD" } else { name })?
                .with_context(|| format!("unknown Git revision {}{hint}", quoted(name)))
        };
        let (other, head) = (find(revision)?, self.commit("HEAD")?);
        ensure!(
            end.is_empty() || Some(find(end)?) == head,
            "{} does not end at HEAD, and only the working tree can be compared",
            quoted(written)
        );
        let Some(head) = head else { return Ok(Commit(other)) };
        match self.inner().merge_base(other, head) {
            Ok(Some(base)) => Ok(Commit(base.detach())),
            _ if is_shallow => bail!("no merge base of HEAD and {} is known: {SHALLOW}", quoted(revision)),
            // The two have no history in common.
            Ok(None) => Ok(Commit(other)),
            Err(error) => bail!("cannot find the merge base of HEAD and {}: {error}", quoted(revision)),
        }
    }

    /// Whether the branch has no commit yet.
    pub(crate) fn is_unborn(&self) -> anyhow::Result<bool> {
        if self.has_reftable() {
            return Ok(self.commit("HEAD")?.is_none());
        }
        Ok(self.inner().head().is_ok_and(|head| head.is_unborn()))
    }

    pub(super) fn commit(&self, name: &str) -> anyhow::Result<Option<ObjectId>> {
        if name.is_empty() {
            return Ok(None);
        }
        let name = format!("{name}^{{commit}}");
        if self.has_reftable() {
            return self.ask_git(&name);
        }
        Ok(self.inner().rev_parse_single(name.as_str()).ok().map(gix::Id::detach))
    }

    fn has_reftable(&self) -> bool {
        self.inner().config_snapshot().string("extensions.refStorage").is_some_and(|name| name == "reftable")
    }

    /// The library cannot read that kind of reference. Git gets no working tree, no index and no protocol to fetch with.
    fn ask_git(&self, name: &str) -> anyhow::Result<Option<ObjectId>> {
        let folder = self.inner().git_dir().to_owned();
        let mut git = Command::new("git");
        git.args(["--bare", "rev-parse", "--verify", "--quiet", "--end-of-options", name]).stdin(Stdio::null());
        git.env("GIT_DIR", &folder).env("GIT_INDEX_FILE", folder.join("no-index")).env("GIT_ALLOW_PROTOCOL", "");
        let output = git.output().context("the references are in a reftable, and git cannot be run to read them")?;
        Ok(ObjectId::from_hex(output.stdout.trim_ascii()).ok())
    }
}
