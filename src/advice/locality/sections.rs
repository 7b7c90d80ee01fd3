//! Picks the sections of an instruction file that can leave it whole.

use super::judge::SECTION_WEIGHT;
use super::words::{is_general, is_task};
use super::{Guess, LocalSection, Locator};
use crate::files::File;
use crate::syntax::markdown::{self, Section};
use crate::text::RelPath;

impl Locator<'_> {
    /// In order, and none inside another: an H2 if all of it belongs to one folder, else those of its H3s that do.
    pub(crate) fn sections(&self, file: &File, body: usize) -> Vec<LocalSection> {
        let text = file.text();
        if !text.is_char_boundary(body) {
            return Vec::new();
        }
        let mut all = markdown::sections(text, body);
        all.retain(|section| matches!(section.level, 2 | 3));
        let mut local = Vec::new();
        let mut settled = 0;
        for (index, section) in all.iter().enumerate() {
            if section.span.start < settled {
                continue;
            }
            let inner = all[index + 1..].iter().take_while(|inner| inner.span.start < section.span.end);
            let guess = self.whole(section, inner, text);
            // The steps of a task belong to the task.
            if guess.is_some() || is_task(&section.title) {
                settled = section.span.end;
            }
            local.extend(guess.map(|guess| LocalSection { span: section.span, guess }));
        }
        local
    }

    fn whole<'s>(&self, section: &Section, mut inner: impl Iterator<Item = &'s Section>, text: &str) -> Option<Guess> {
        let guess = self.judge(&section.title, section.span.of(text), SECTION_WEIGHT)?;
        let is_named = !self.named_by(&section.title).is_empty();
        inner.all(|inner| self.goes_along(inner, text, &guess.folder, is_named)).then_some(guess)
    }

    /// Whether nothing in a subsection speaks against the part. Below a title that names it, "Testing" means its tests.
    fn goes_along(&self, section: &Section, text: &str, part: &RelPath, is_named: bool) -> bool {
        let (title, text) = (&section.title, section.span.of(text));
        let tally = self.tally(text);
        if self.named_by(title).iter().any(|named| named != part && (is_named || tally.weight(named) > 0)) {
            return false;
        }
        if is_named {
            return tally.weight(part) * 2 + 2 >= tally.total();
        }
        match self.judge(title, text, SECTION_WEIGHT) {
            Some(guess) => guess.folder == *part,
            None => !is_general(title) && tally.gives(part, 50),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixture::{Repository, file};

    fn found(text: &str) -> Vec<(&str, String)> {
        let sections = Repository::shop().locator().sections(&file(text), 0);
        sections.iter().map(|section| (section.span.of(text), section.guess.folder.to_string())).collect()
    }

    #[test]
    fn a_named_section_takes_its_subsections() {
        let billing = "## Billing\nSee `src/ledger.ts`.\n### Testing\nUse the fake bank.\n";
        let text = format!("# Shop\n## Commits\nBe brief.\n{billing}## Tone\nBe kind.\n");
        assert_eq!(found(&text), [(billing, "services/billing".to_owned())]);
    }

    #[test]
    fn a_mixed_section_gives_up_only_its_local_subsections() {
        let (billing, web) = ("### Billing\n`src/ledger.ts`\n", "### Frontend\nUse React.\n");
        let text = format!("## Notes\n{billing}### Tone\nBe kind.\n{web}");
        assert_eq!(found(&text), [(billing, "services/billing".to_owned()), (web, "web".to_owned())]);
    }

    #[test]
    fn the_steps_of_a_task_stay() {
        assert_eq!(found("## Releases\n### Billing\n`src/ledger.ts`\n"), []);
    }

    #[test]
    fn a_body_past_the_end_has_no_sections() {
        assert!(Repository::shop().locator().sections(&file("é"), 9).is_empty());
    }
}
