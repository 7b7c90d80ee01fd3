//! A diff in words.

use super::{Change, Diff};
use crate::config::areas::UNCLASSIFIED;
use crate::load::Kind;
use crate::report::{Line, Page, Report, words};
use crate::text::{counted, estimate, grouped};

impl Report for Diff<'_> {
    fn write(&self, page: &mut Page) {
        page.heading(format!("session start: {}", signed(self.growth)));
        page.line(self.totals());
        if let Some(most) = self.max_growth
            && self.fails()
        {
            page.alert(format!("That is more than the {most} that --max-growth allows"));
        }
        if self.read_growth != 0 {
            page.line(self.reads());
        }
        page.list("phase changes:", self.phase_changes.iter().map(Change::sentence));
        page.list("by artifact:", self.token_changes.iter().map(Change::sentence));
        page.list(
            "by owner:",
            self.areas.iter().map(|it| format!("{}: {}{}", signed(it.growth), it.area, after_comma(it.owner))),
        );
        let others = self.other_clients.iter().filter(|other| other.growth != 0);
        page.list("other clients:", others.map(|it| format!("{}: {}", signed(it.growth), it.harness.label())));
        let findings =
            self.new_findings.iter().map(|it| words::finding(&it.path, it.line, it.severity, it.code, it.message));
        page.list("new findings:", findings);
        let ignored = match self.ignored_files {
            0 => String::new(),
            count => format!("; {} at start left out", counted(count, "gitignored file")),
        };
        page.note(format!("{}{ignored}", self.footer));
    }
}

impl Diff<'_> {
    fn reads(&self) -> Line {
        let [before, after] = [self.max_read_tokens_before, self.max_read_tokens_after].map(grouped);
        let line = Line::from(format!("heaviest first read: {}, from {before} to {after}", signed(self.read_growth)));
        match &self.worst_read {
            Some(group) => line.plain(", for ").then(group.members()),
            None => line,
        }
    }

    fn totals(&self) -> Line {
        let [before, after] = [self.start_tokens_before, self.start_tokens_after].map(grouped);
        let budget = match self.start_budget {
            0 => String::new(),
            budget => {
                format!(", {} of the budget of {}", words::share(self.start_tokens_after, budget), grouped(budget))
            }
        };
        let today = format!("{} starts with about {after} tokens{budget}; at ", self.harness.title);
        Line::from(today).code(self.revision).plain(format!(" it had {before}"))
    }
}

impl Change<'_> {
    fn sentence(&self) -> Line {
        let mut line = Line::from(format!("{}: ", signed(self.growth)));
        if matches!(self.kind, Kind::McpServer | Kind::Plugin) {
            line = line.code(self.name).plain(" in ");
        }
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
        line = line.code(&self.path).plain(format!(" {event}"));
        if let Some(from) = &self.moved_from {
            line = line.plain(" (moved from ").code(from).plain(")");
        }
        line.plain(after_comma(self.owner.or(self.area.filter(|area| *area != UNCLASSIFIED))))
    }
}

fn after_comma(text: Option<&str>) -> String {
    text.map(|text| format!(", {text}")).unwrap_or_default()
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
