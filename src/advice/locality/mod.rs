//! Guesses whether a piece of instruction text belongs to one folder, with no area map.
//!
//! The repository is divided into `parts`. The paths and `names` in a text are `clues` that lead to them, and `judge`
//! holds their `tally` against the title. Only the names of files are used, never their content.

mod clues;
#[cfg(test)]
mod fixture;
mod judge;
mod names;
mod parts;
mod sections;
mod tally;
mod words;

use crate::files::{File, Files};
use crate::syntax::markdown;
use crate::text::{RelPath, Span};

use names::Names;
use parts::Parts;

pub(crate) struct Locator<'a> {
    files: &'a Files,
    parts: Parts,
    names: Names,
}

pub(crate) struct Guess {
    /// From the repository top, and strictly below the root.
    pub(crate) folder: RelPath,
    /// One clause for users.
    pub(crate) evidence: String,
}

pub(crate) struct LocalSection {
    /// From the heading on.
    pub(crate) span: Span,
    pub(crate) guess: Guess,
}

impl<'a> Locator<'a> {
    pub(crate) fn new(files: &'a Files, root: &RelPath) -> Locator<'a> {
        let folders = files.walk_below(root);
        let parts = Parts::new(root, folders);
        Locator { files, names: Names::new(&parts, folders), parts }
    }

    /// For a whole rule file, whose name and main heading are its title.
    pub(crate) fn rule(&self, file: &File, body: usize) -> Option<Guess> {
        let text = file.text().get(body..)?;
        let heading = markdown::sections(text, 0).into_iter().find(|section| section.level == 1);
        let title = format!("{} {}", file.path.stem(), heading.map(|section| section.title).unwrap_or_default());
        self.judge(&title, text, judge::RULE_WEIGHT)
    }

    /// `file` must be whole, and not only its head.
    pub(crate) fn skill(&self, file: &File, name: &str, description: &str) -> Option<Guess> {
        self.judge_skill(name, description, file.text())
    }
}

#[cfg(test)]
mod tests {
    use super::fixture::{Repository, file};
    use super::*;

    #[test]
    fn paths_count_from_the_root_and_the_folder_from_the_top() {
        let repository = Repository::of(&["shop/web/#.ts", "shop/server/#.go", "other/web/#.ts"]);
        let locator = Locator::new(&repository.files, &RelPath::new("shop"));
        let guess = locator.rule(&file("`web/f1.ts`, `web/f2.ts`, `web/f3.ts`"), 0);
        assert_eq!(guess.unwrap().folder, RelPath::new("shop/web"));
    }
}
