//! Frontmatter as ai-rulez reads it: strictly, and all or nothing.

use super::READ_LIMIT;
use crate::clients::claude::gate::GATES;
use crate::clients::shared::gates::{MANUAL, PATHS, gate_keys};
use crate::clients::shared::texts;
use crate::files::{File, ReadError, Target};
use crate::load::{Artifact, Excerpt, Job, Kind, Phase, When};
use crate::syntax::frontmatter::STRICT;
use crate::syntax::{Field, Node, unquoted};
use crate::text::{Span, squash, wide_lines};

pub(super) struct Header<'a> {
    file: &'a File,
    /// `None` if the header is void.
    keys: Option<&'a Node>,
    error: Option<String>,
    unread: Option<ReadError>,
}

impl<'a> Header<'a> {
    pub(super) fn read(file: &'a File, job: &mut Job<'_>) -> Header<'a> {
        let unread = unread(file, job);
        let keys = file.doc.keys(&STRICT);
        let is_text = |key: &&str| keys.get(key).is_none_or(|value| value.is_string() || value.is_null());
        let error = match (&unread, file.doc.frontmatter(&STRICT).map(|it| &it.keys)) {
            (Some(fault), _) => Some(format!("not read: {fault}")),
            (_, Some(Err(error))) => Some(error.message.clone()),
            _ => (["name", "description", "when_to_use"].into_iter().find(|key| !is_text(key)))
                .or_else(|| mistyped_gates(keys).next().map(|entry| &*entry.key))
                .map(|key| format!("{key} has a value of the wrong type")),
        };
        job.unit.problem = unread.as_ref().map(|fault| fault.to_string().into());
        Header { file, keys: error.is_none().then_some(keys), error, unread }
    }

    pub(super) fn entry(&self, key: &str) -> Option<&'a Field> {
        self.keys?.entry(key)
    }

    /// A value with its white space squashed; empty if there is none.
    pub(super) fn text(&self, key: &str) -> String {
        squash(self.keys.and_then(|keys| keys.get_str(key)).unwrap_or_default())
    }

    pub(super) fn name(&self, default: &'a str) -> &'a str {
        self.keys
            .and_then(|keys| keys.get_str("name"))
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .unwrap_or(default)
    }

    /// The lines after a closed block, joined by LF; else the file as it is.
    pub(super) fn body(&self) -> Excerpt {
        let text = self.file.text();
        match self.file.doc.body(&STRICT) {
            _ if self.unread.is_some() => Excerpt::slice(self.file, Span::default()),
            0 => texts::verbatim(self.file),
            body => {
                let lines: Vec<Span> = wide_lines(&text[body..]).map(|line| line.shifted(body)).collect();
                Excerpt::pieces(self.file, &lines, "\n")
            }
        }
    }

    pub(super) fn listing(&self, text: String) -> Excerpt {
        Excerpt::composed(self.file, text, texts::block(self.file, &STRICT))
    }

    /// An artifact with what the header says of every kind.
    pub(super) fn artifact(&self, job: &Job<'_>, kind: Kind, name: &str, excerpt: Excerpt) -> Artifact {
        let mut artifact = job.artifact(kind, name, excerpt);
        artifact.header = Some(self.error.as_deref().map_or(Ok(()), |error| Err(error.into())));
        if let Some(name) = self.entry("name").filter(|name| name.node.is_string()) {
            artifact.at = unquoted(name.node.span, self.file.text());
        }
        match &self.unread {
            Some(fault) => {
                artifact.unread = Some(Box::new(fault.clone()));
                artifact.bytes = self.file.doc.size;
            }
            None if artifact.is_listed() => {}
            None => artifact.line_offset = wide_lines(&self.file.text()[..self.file.doc.body(&STRICT)]).count(),
        }
        artifact
    }

    /// Applies `paths`, or the doubt about it, to a rule or skill.
    pub(super) fn gate(&self, artifact: &mut Artifact) {
        if let Some(paths) = self.entry(PATHS) {
            let patterns = paths.node.one_or_many().iter().filter_map(Node::as_str).filter(|it| !it.is_empty());
            artifact.hold_back(GATES.gate(patterns.map(str::to_owned).collect()), self.file.at(paths.span()));
        } else if artifact.phase() == Phase::Start && self.unread.is_some() {
            artifact.decide(When::Unknown, "it was not read, so it counts as start", None);
        } else if artifact.phase() == Phase::Start
            && self.error.is_some()
            && let Some(key) = gate_keys(self.file, &STRICT).first()
        {
            artifact.decide(When::Unknown, "its gate cannot be read, so it counts as start", Some(self.file.at(*key)));
        }
    }
}

/// Why ai-rulez would not read a file.
pub(super) fn unread(file: &File, job: &mut Job<'_>) -> Option<ReadError> {
    let leaves_root =
        matches!(job.reader.resolve(&file.path), Target::File(real) if !real.is_within(&job.session.start));
    leaves_root.then_some(ReadError::Outside).or_else(|| file.doc.fault_within(READ_LIMIT))
}

pub(crate) fn mistyped_gates(keys: &Node) -> impl Iterator<Item = &Field> {
    keys.entries().iter().filter(|entry| match &*entry.key {
        PATHS => !entry.node.is_string() && !entry.node.is_list_of(Node::is_string),
        MANUAL => entry.node.as_bool().is_none(),
        _ => false,
    })
}
