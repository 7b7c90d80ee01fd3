//! A diff in words, for a terminal or a pull request.

use std::fmt::Write;

use super::{Change, Diff};
use crate::load::Kind;
use crate::report::{Page, Report, words};
use crate::text::{counted, escape, estimate, grouped, take_chars};

/// These keep a comment well within GitHub's 65,536 characters.
const MOST_ROWS: usize = 25;
const MOST_CHARS: usize = 240;

/// How a repository's names and its free text are written.
struct Quoting {
    name: fn(&str) -> String,
    prose: fn(&str) -> String,
}

impl Diff<'_> {
    pub(crate) fn markdown(&self) -> String {
        let quoting = Quoting {
            name: |it| escape::code(take_chars(it, MOST_CHARS)),
            prose: |it| escape::markdown(take_chars(it, MOST_CHARS)),
        };
        let mut out = format!("### Session start: {}\n\n{}.\n", signed(self.growth), self.totals(&quoting));
        for (title, rows) in self.sections(&quoting).into_iter().filter(|(_, rows)| !rows.is_empty()) {
            _ = writeln!(out, "\n**{title}**\n");
            rows.iter().take(MOST_ROWS).for_each(|row| _ = writeln!(out, "- {row}"));
            if rows.len() > MOST_ROWS {
                _ = writeln!(out, "- and {} more", rows.len() - MOST_ROWS);
            }
        }
        _ = writeln!(out, "\n<sub>{}</sub>", self.footer());
        out
    }

    fn totals(&self, quoting: &Quoting) -> String {
        let (before, after) = (grouped(self.start_tokens_before), grouped(self.start_tokens_after));
        let budget = match self.start_budget {
            0 => String::new(),
            budget => {
                format!(", {} of the budget of {}", words::share(self.start_tokens_after, budget), grouped(budget))
            }
        };
        let revision = (quoting.name)(self.revision);
        format!("{} starts with about {after} tokens{budget}; at {revision} it had {before}", self.harness.title)
    }

    fn sections(&self, quoting: &Quoting) -> [(&'static str, Vec<String>); 4] {
        let areas = self.areas.iter().map(|it| {
            let owner = it.owner.map(|owner| format!(", {}", (quoting.prose)(owner))).unwrap_or_default();
            format!("{}: {}{owner}", signed(it.growth), it.area)
        });
        let findings = self.new_findings.iter().map(|it| {
            format!(
                "{}: {} {}: {}",
                (quoting.name)(&format!("{}:{}", it.path, it.line)),
                it.severity,
                it.code,
                (quoting.prose)(it.message)
            )
        });
        [
            ("Phase changes", self.phase_changes.iter().map(|change| change.sentence(quoting)).collect()),
            ("By artifact", self.token_changes.iter().map(|change| change.sentence(quoting)).collect()),
            ("By owner", areas.collect()),
            ("New findings", findings.collect()),
        ]
    }

    fn footer(&self) -> String {
        let ignored = match self.ignored_files {
            0 => String::new(),
            count => format!("; {} at start left out", counted(count, "gitignored file")),
        };
        format!("{}{ignored}", self.footer)
    }
}

impl Report for Diff<'_> {
    fn write(&self, page: &mut Page) {
        let quoting = Quoting { name: str::to_owned, prose: str::to_owned };
        page.line(format!("session start: {}", signed(self.growth)));
        page.line(self.totals(&quoting));
        for (title, rows) in self.sections(&quoting) {
            page.list(&format!("{}:", title.to_lowercase()), rows);
        }
        page.line(self.footer());
    }
}

impl Change<'_> {
    fn sentence(&self, quoting: &Quoting) -> String {
        let subject = match self.kind {
            Kind::McpServer | Kind::Plugin => {
                format!("{} in {}", (quoting.name)(self.name), (quoting.name)(&self.path))
            }
            _ => (quoting.name)(&self.path),
        };
        let event = match (self.phase_before, self.phase_after) {
            (Some(before), Some(after)) if before != after => {
                format!("went from {} to {}", before.in_words(), after.in_words())
            }
            (None, _) if self.kind == Kind::Import => "is now imported at start".into(),
            (_, None) if self.kind == Kind::Import => "is no longer imported".into(),
            (None, _) => "is new at start".into(),
            (_, None) => "no longer loads".into(),
            _ if self.growth > 0 => "grew".into(),
            _ => "shrank".into(),
        };
        let moved =
            self.moved_from.as_ref().map(|from| format!(" (moved from {})", (quoting.name)(from))).unwrap_or_default();
        let area = self.area.filter(|area| *area != crate::config::areas::UNCLASSIFIED);
        let owner = self.owner.or(area).map(|owner| format!(", {}", (quoting.prose)(owner))).unwrap_or_default();
        format!("{}: {subject} {event}{moved}{owner}", signed(self.growth))
    }
}

/// `+894 tokens`.
fn signed(growth: i64) -> String {
    let size = usize::try_from(growth.unsigned_abs()).unwrap_or(usize::MAX);
    match growth {
        0 => "no change in tokens".into(),
        1.. => estimate("+", size),
        _ => estimate("-", size),
    }
}
