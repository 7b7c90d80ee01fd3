//! What a repository holds after a fix, worked out in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Edit, Fix};
use crate::files::{Document, File, Place, Trial};
use crate::project::Project;
use crate::text::RelPath;

/// One file's text before and after a fix's edits, under the name that it has before any move.
pub(crate) struct Rewrite {
    pub(crate) real: RelPath,
    /// `None` for a new file.
    pub(crate) old: Option<File>,
    /// With the byte order mark, if the old file has one.
    pub(crate) text: String,
}

pub(crate) fn rewrites(fix: &Fix) -> Vec<Rewrite> {
    let mut rewrites = Vec::new();
    let mut by_file: BTreeMap<&RelPath, Vec<(&Place, &str)>> = BTreeMap::new();
    for edit in &fix.edits {
        match edit {
            Edit::Replace(place, text) => by_file.entry(&place.file.real).or_default().push((place, text)),
            Edit::Create(path, text) => rewrites.push(Rewrite { real: path.clone(), old: None, text: text.clone() }),
            Edit::Move { .. } => {}
        }
    }
    for (real, mut edits) in by_file {
        let old = edits[0].0.file.clone();
        let mut text = old.text().to_owned();
        edits.sort_by_key(|(place, _)| place.span);
        for (place, new) in edits.into_iter().rev() {
            text.replace_range(place.span.start..place.span.end, new);
        }
        rewrites.push(Rewrite { real: real.clone(), text: old.doc.mark().to_owned() + &text, old: Some(old) });
    }
    rewrites
}

/// Reads the project as the fix would leave it. Nothing is written, and the project ends as it began.
pub(crate) fn try_out<T>(project: &mut Project, fix: &Fix, read: impl FnOnce(&Project) -> T) -> T {
    let files = &project.analysis.files;
    let mut trial = Trial::new();
    for (from, _) in fix.moves() {
        let inside = files.expand(from, usize::MAX).into_iter().filter_map(|path| files.reader().open(&path));
        trial.extend(inside.map(|file| (fix.moved(&file.path), Some(file.doc))));
        trial.entry(from.clone()).or_insert(None);
    }
    for Rewrite { real, text, .. } in rewrites(fix) {
        trial.insert(fix.moved(&real), Some(Arc::new(Document::from_text(text))));
    }
    project.trying(trial, read)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Overrides;
    use crate::config::layout::{Fallback, Layout};
    use crate::files::Store;
    use crate::fix::offered;
    use crate::project::analyse;

    const FILES: [(&str, &str); 9] = [
        ("exposure.toml", "[[exposure.areas]]\nname = 'pay'\npaths = ['pay']\nterms = ['invoice']\n"),
        ("pay/a.rs", ""),
        ("CLAUDE.md", "# All\n## Pay\nAn invoice.\n"),
        (".claude/rules/leak.md", "\u{FEFF}An invoice, as in [the code](../../pay/a.rs).\r\n"),
        (".claude/rules/globs.md", "---\nglobs: 'pay/**'\n---\nTabs.\n"),
        (".claude/skills/bill/SKILL.md", "---\ndescription: Sends an invoice.\n---\n[More](more.md)\n"),
        (".claude/skills/bill/more.md", "More.\n"),
        (".claude/skills/group/deep/skill.md", "---\ndescription: Does.\n---\n"),
        (".agents/skills/a/SKILL.md", "---\ndescription: Does.\ndisable-model-invocation: true\n---\n"),
    ];

    #[test]
    fn each_tried_fix_removes_its_finding_and_is_lifted_again() {
        let top = tempfile::tempdir().unwrap();
        for (path, text) in FILES {
            std::fs::create_dir_all(top.path().join(path).parent().unwrap()).unwrap();
            std::fs::write(top.path().join(path), text).unwrap();
        }
        let mut project =
            Project::new(analyse(Layout::around(top.path(), Fallback::Here), Overrides::default(), Store::Disk));
        let findings = |project: &Project| project.findings().iter().map(|it| it.finding.clone()).collect::<Vec<_>>();
        let (before, mut tried) = (findings(&project), 0);
        for finding in &before {
            for fix in offered(&project.analysis, finding) {
                let others: Vec<_> = before.iter().filter(|other| *other != finding).cloned().collect();
                assert_eq!(try_out(&mut project, &fix, findings), others, "{}", fix.title);
                assert_eq!(findings(&project), before, "after {}", fix.title);
                tried += 1;
            }
        }
        assert_eq!(tried, 8);
    }
}
