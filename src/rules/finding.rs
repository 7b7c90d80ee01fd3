//! What a rule reports.

use std::collections::BTreeSet;

use super::Rule;
use crate::config::lint::Severity;
use crate::config::terms::Word;
use crate::files::Place;
use crate::load::{Client, Kind, Related, Repair};
use crate::text::RelPath;

const MOST_RELATED: usize = 20;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finding {
    pub(crate) rule: &'static Rule,
    /// The word, key or entry at fault.
    pub(crate) place: Place,
    /// The line that the command line reports, which for ai-rulez's sake is not always the place's.
    pub(crate) line: usize,
    pub(crate) message: String,
    /// The part of the message that says what it is about. It has no figure, so an acceptance of it outlives edits.
    pub(crate) subject: String,
    pub(crate) client: Option<&'static Client>,
    /// If it stands for several clients, the message that each would have by itself.
    pub(crate) merged: Vec<String>,
    /// The other names under which its file was found with the same fault.
    pub(crate) aliases: Vec<RelPath>,
    pub(crate) reach: Reach,
    /// Replaces the rule's default.
    pub(crate) severity: Option<Severity>,
    pub(crate) related: Vec<Related>,
    pub(crate) repair: Option<Repair>,
    pub(crate) leak: Option<Box<Leak>>,
}

/// What a finding stands for, and so what an acceptance of it covers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reach {
    Place,
    /// Many faults with one cause. By itself, the first would have this subject.
    Group(String),
    /// The start text as a whole, reported at the setting that limits it.
    Start,
    /// A fault of the whole project, which moves from file to file.
    Project,
}

/// The facts of an AR9W0 or AR9W1 finding.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Leak {
    pub(crate) term: String,
    /// For an ambiguous word, every area that uses it, joined by `/`.
    pub(crate) area: String,
    pub(crate) word: Word,
    pub(crate) kind: Kind,
    pub(crate) name: String,
    /// The entry whose artifact leaks, which for an imported file is its importer.
    pub(crate) entry: RelPath,
    pub(crate) scope: RelPath,
    pub(crate) is_imported: bool,
    pub(crate) excerpt: String,
}

impl Finding {
    /// `rest` follows `subject` in the message.
    pub(crate) fn new(rule: &'static Rule, place: Place, subject: impl Into<String>, rest: &str) -> Finding {
        let subject = subject.into();
        Finding {
            rule,
            line: place.line(),
            place,
            message: format!("{subject}{rest}"),
            subject,
            client: None,
            merged: Vec::new(),
            aliases: Vec::new(),
            reach: Reach::Place,
            severity: None,
            related: Vec::new(),
            repair: None,
            leak: None,
        }
    }

    /// A large group has more than anyone would read.
    pub(crate) fn shown_related(&self) -> &[Related] {
        &self.related[..self.related.len().min(MOST_RELATED)]
    }

    pub(crate) fn path(&self) -> &RelPath {
        self.place.path()
    }

    /// Whether it, or a place that it points to, is at or below one of these paths under any of its names.
    pub(crate) fn lies_within(&self, paths: &BTreeSet<RelPath>) -> bool {
        let places = self.related.iter().map(|related| &related.place).chain([&self.place]);
        let mut names = places.flat_map(|place| [&place.file.path, &place.file.real]);
        names.any(|name| name.lineage().any(|step| paths.contains(step)))
    }

    /// What stays the same while its file is edited.
    pub(crate) fn identity(&self) -> (&'static str, RelPath, String) {
        (self.rule.code, self.path().clone(), self.subject.clone())
    }

    /// Puts text before the subject in the message.
    pub(crate) fn after(&mut self, opening: &str) -> &mut Finding {
        self.message.insert_str(0, opening);
        self
    }

    /// Says that the fault repeats, in place of a finding for each time.
    pub(crate) fn likewise(&mut self, others: &str, places: impl Iterator<Item = Place>) -> &mut Finding {
        const SUBJECT: &str = "the same goes for";
        self.message.extend(["; ", SUBJECT, " ", others]);
        self.reach = Reach::Group(std::mem::replace(&mut self.subject, SUBJECT.into()));
        self.related.extend(places.map(|place| Related { place, message: "The same here".into() }));
        self
    }

    pub(crate) fn on_line(&mut self, line: usize) -> &mut Finding {
        self.line = line;
        self
    }

    pub(crate) fn relate(&mut self, place: Place, message: impl Into<String>) -> &mut Finding {
        self.related.push(Related { place, message: message.into() });
        self
    }

    /// What a team may have meant is only an info.
    pub(crate) fn doubt(&mut self, is_doubtful: bool) -> &mut Finding {
        self.severity = is_doubtful.then_some(Severity::Info);
        self
    }

    /// Like [`Finding::offer`], for a repair that may not be what the author meant.
    pub(crate) fn suggest(&mut self, repair: Option<Repair>) -> &mut Finding {
        self.offer(repair.map(Repair::guessed))
    }

    pub(crate) fn offer(&mut self, repair: Option<Repair>) -> &mut Finding {
        self.repair = repair;
        self
    }
}
