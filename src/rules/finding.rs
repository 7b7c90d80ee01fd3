//! What a rule reports.

use super::Rule;
use crate::config::terms::Word;
use crate::edit::Fix;
use crate::files::Place;
use crate::load::{Kind, Severity};
use crate::text::RelPath;

const MOST_RELATED: usize = 20;

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub(crate) rule: &'static Rule,
    /// The word, key or entry at fault.
    pub(crate) place: Place,
    /// The line that the command line reports, which for ai-rulez's sake is not always the place's.
    pub(crate) line: usize,
    pub(crate) message: String,
    /// The part of the message that says what it is about. It has no figure, so an acceptance of it outlives edits.
    pub(crate) subject: String,
    pub(crate) reach: Reach,
    /// Replaces the rule's default.
    pub(crate) severity: Option<Severity>,
    pub(crate) related: Vec<Related>,
    pub(crate) fixes: Vec<Fix>,
    pub(crate) leak: Option<Box<Leak>>,
    /// Other files whose change makes it news to a changed-only run.
    pub(crate) depends_on: Vec<RelPath>,
}

/// What a finding stands for, and so what an acceptance of it covers.
#[derive(Clone, Debug)]
pub(crate) enum Reach {
    Place,
    /// Many faults with one cause. By itself, the first would have this subject.
    Group(String),
    /// A fault of the whole project, which moves from file to file.
    Project,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Related {
    pub(crate) place: Place,
    pub(crate) message: String,
}

/// The facts of an AR9W0 or AR9W1 finding.
#[derive(Clone, Debug)]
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
        let (line, message) = (place.line(), format!("{subject}{rest}"));
        let (related, fixes, depends_on) = Default::default();
        Finding {
            rule,
            place,
            line,
            message,
            subject,
            reach: Reach::Place,
            severity: None,
            related,
            fixes,
            leak: None,
            depends_on,
        }
    }

    pub(crate) fn path(&self) -> &RelPath {
        self.place.path()
    }

    /// Whether nobody could tell the two apart. Fixes and leaks are not compared, so those that have any differ.
    pub(crate) fn repeats(&self, other: &Finding) -> bool {
        [self, other].iter().all(|it| it.fixes.is_empty() && it.leak.is_none())
            && (self.rule.code, self.line, self.severity) == (other.rule.code, other.line, other.severity)
            && (&self.message, &self.subject, &self.depends_on) == (&other.message, &other.subject, &other.depends_on)
            && (&self.place, &self.related) == (&other.place, &other.related)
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
        self.related.extend(places.take(MOST_RELATED).map(|place| Related { place, message: "The same here".into() }));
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

    pub(crate) fn offer(&mut self, fix: Option<Fix>) -> &mut Finding {
        self.fixes.extend(fix);
        self
    }
}
