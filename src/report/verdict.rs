//! When one client loads one path, and what decides that. `why` and the hovers both read this.

use schemars::JsonSchema;
use serde::Serialize;

use super::{beyond, words};
use crate::analysis::inventory::{Inventory, Slot};
use crate::analysis::{Analysis, View};
use crate::clients;
use crate::clients::ai_rulez::sources::joined_file;
use crate::files::{EntryKind, File, Place, Target, mention};
use crate::load::{Artifact, Client, Import, Kind, Loss, Model, Phase, Role, SKILL_FILE, Shape, Skip, SkipKind};
use crate::project::preview;
use crate::text::{RelPath, counted, grouped};

const FILES_COUNTED: usize = 1000;
const FILES_NAMED: usize = 3;

/// When a file reaches the model. `by_reference`: only if a text that does load sends the model to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Start,
    Unknown,
    OnDemand,
    Manual,
    ByReference,
    Never,
}

pub(crate) struct Verdict {
    pub(crate) outcome: Outcome,
    /// A clause, such as "it has no description".
    pub(crate) reason: String,
    pub(crate) decided_at: Option<Place>,
    /// What the file gives, if it is an artifact's own.
    pub(crate) artifacts: Vec<Artifact>,
    pub(crate) tokens: usize,
    pub(crate) notes: Vec<String>,
}

impl Outcome {
    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Outcome::Start => "at start",
            Outcome::Unknown => "unknown",
            Outcome::OnDemand => "on demand",
            Outcome::Manual => "manual",
            Outcome::ByReference => "only by reference",
            Outcome::Never => "never",
        }
    }

    pub(crate) fn is_start(self) -> bool {
        self <= Outcome::Unknown
    }
}

impl From<Phase> for Outcome {
    fn from(phase: Phase) -> Outcome {
        match phase {
            Phase::Start => Outcome::Start,
            Phase::Unknown => Outcome::Unknown,
            Phase::OnDemand => Outcome::OnDemand,
            Phase::Manual => Outcome::Manual,
        }
    }
}

impl Verdict {
    /// Under the model in use, with all that is worth knowing beside it.
    pub(crate) fn explained(analysis: &Analysis, client: &Client, path: &RelPath) -> Verdict {
        let model = analysis.config.model;
        let [mut verdict, other] = [model, model.other()].map(|model| Verdict::under(analysis, model, client, path));
        if other.outcome != verdict.outcome {
            let whose = if model == Model::AiRulez {
                "in the real client (the observed model)"
            } else {
                "under the ai-rulez model"
            };
            verdict.notes.push(format!("{whose}: {}; {}", other.outcome.in_words(), other.reason));
        } else if model == Model::AiRulez && verdict.outcome == Outcome::Never {
            // Only the real client's loader says why it passes a file over.
            verdict = other;
        } else if model == Model::AiRulez {
            let news: Vec<&String> = other.notes.iter().filter(|note| !verdict.notes.contains(note)).collect();
            verdict.notes.extend(news.into_iter().map(|note| format!("in the real client, {note}")));
        }
        let note = verdict.artifacts.iter().find_map(|artifact| gate_note(analysis, artifact));
        verdict.notes.splice(0..0, note);
        verdict
    }

    pub(crate) fn under(analysis: &Analysis, model: Model, client: &Client, path: &RelPath) -> Verdict {
        let inventory = analysis.inventory(View::new(model, client));
        let subject = Subject::new(analysis, inventory, path);
        let verdict = subject.as_source().or_else(|| subject.loaded()).or_else(|| subject.passed_over());
        let mut verdict = verdict.unwrap_or_else(|| subject.unlisted());
        subject.add_notes(&mut verdict);
        beyond::add(analysis, inventory, &subject.real, &mut verdict);
        verdict
    }

    fn new(outcome: Outcome, reason: impl Into<String>, decided_at: Option<Place>) -> Verdict {
        Verdict { outcome, reason: reason.into(), decided_at, artifacts: Vec::new(), tokens: 0, notes: Vec::new() }
    }

    /// `artifacts` come from one file, the earliest to load first.
    fn of_artifacts(artifacts: Vec<Artifact>, inventory: &Inventory) -> Option<Verdict> {
        let first = artifacts.first()?;
        let decided_at = first.decided_at.as_deref().cloned().unwrap_or_else(|| first.file().first_line());
        let mut verdict = Verdict::new(first.phase().into(), words::cause(first, &inventory.session), Some(decided_at));
        let (first_part, later): (Vec<&Artifact>, Vec<_>) = artifacts.iter().partition(|it| it.when == first.when);
        verdict.tokens = first_part.iter().map(|artifact| artifact.tokens()).sum();
        let later = later.iter().map(|it| {
            format!("its text ({}) waits: {}", words::tokens(it.tokens()), words::cause(it, &inventory.session))
        });
        verdict.notes.extend(later);
        verdict.notes.extend(words::cut(first, inventory.session.client));
        Some(Verdict { artifacts, ..verdict })
    }

    fn of_skip(skip: &Skip, analysis: &Analysis) -> Verdict {
        let reason = match &skip.kind {
            SkipKind::Misplaced { to, .. } if to.name() == SKILL_FILE => {
                format!("{}; it would load as {}", skip.why, analysis.show(to))
            }
            SkipKind::Stops => format!("the client refuses to start with it: {}", skip.why),
            SkipKind::Void => format!("the whole file is discarded: {}", skip.why),
            _ => skip.why.clone(),
        };
        Verdict::new(Outcome::Never, reason, Some(skip.place.clone()))
    }
}

/// A path, and the slots of one inventory that have to do with it.
struct Subject<'a> {
    analysis: &'a Analysis,
    inventory: &'a Inventory,
    path: &'a RelPath,
    target: Target,
    real: RelPath,
    slots: Vec<&'a Slot>,
}

impl<'a> Subject<'a> {
    fn new(analysis: &'a Analysis, inventory: &'a Inventory, path: &'a RelPath) -> Subject<'a> {
        let target = analysis.files.reader().resolve(path);
        let real = target.clone().real().unwrap_or_else(|| path.clone());
        let mut slots: Vec<&Slot> = inventory.slot(path).into_iter().collect();
        slots.extend(inventory.readers_of(&real).into_iter().filter(|slot| slot.entry.path != *path));
        Subject { analysis, inventory, path, target, real, slots }
    }

    /// An ai-rulez source gets the verdict of the file that is generated from it.
    fn as_source(&self) -> Option<Verdict> {
        if !preview::is_source(self.path) {
            return None;
        }
        let (file, session) = (self.analysis.files.reader().open(self.path)?, &self.inventory.session);
        let preview = match preview::generated(self.analysis, &file, session.model, session.client)? {
            Ok(preview) => preview,
            Err(why) => return Some(Verdict::new(Outcome::Never, why, None)),
        };
        let mut verdict = match &preview.unit.skip {
            Some(skip) => Verdict::of_skip(skip, self.analysis),
            None => Verdict::of_artifacts(preview.unit.candidates.into_iter().take(1).collect(), self.inventory)?,
        };
        let own = |place: Place| if *place.path() == preview.entry.path { file.at(place.span) } else { place };
        verdict.decided_at = verdict.decided_at.map(own);
        verdict.notes.push(match preview.entry.role {
            Role::Instructions => {
                format!("it is a source, generated into {}", session.show(&joined_file(&preview.entry.scope)))
            }
            _ => format!("it is a source, generated as {}", session.show(&preview.entry.path)),
        });
        Some(verdict)
    }

    /// The earliest way in: as an artifact under any of its names, or as an import.
    fn loaded(&self) -> Option<Verdict> {
        let all = || self.slots.iter().flat_map(|slot| slot.unit.artifacts());
        let mut own: Vec<&Artifact> = all().filter(|artifact| artifact.file().real == self.real).collect();
        own.sort_by_key(|artifact| (artifact.phase().rank(), artifact.path() != self.path));
        let name = own.first().map(|first| first.path());
        let own = own.iter().filter(|artifact| Some(artifact.path()) == name).map(|artifact| (*artifact).clone());
        let mut as_artifact = Verdict::of_artifacts(own.collect(), self.inventory);
        if let Some((verdict, name)) = as_artifact.as_mut().zip(name).filter(|(_, name)| *name != self.path) {
            verdict.reason = format!("the same file is found as {}, and {}", self.analysis.show(name), verdict.reason);
        }
        let imports = all().flat_map(|artifact| artifact.imports.iter().map(move |import| (artifact, import)));
        let imports = imports.filter(|(_, import)| import.excerpt.file.real == self.real);
        let as_import = imports.map(|(importer, import)| self.as_import(importer, import));
        let mut ways: Vec<Verdict> = as_artifact.into_iter().chain(as_import).collect();
        ways.sort_by_key(|verdict| verdict.outcome);
        let mut ways = ways.into_iter();
        let mut first = ways.next()?;
        let also = ways.filter(|other| other.artifacts.is_empty()).take(FILES_NAMED);
        for Verdict { outcome, tokens, reason, .. } in also {
            let (when, cost) = (outcome.in_words(), words::tokens(tokens));
            first.notes.push(format!("its whole text also loads {when} ({cost}), as {reason}"));
        }
        Some(first)
    }

    fn as_import(&self, importer: &Artifact, import: &Import) -> Verdict {
        let through = import.chain.last().map(Place::path).filter(|last| *last != importer.path());
        let through = through.map(|last| format!(" through {}", self.analysis.show(last))).unwrap_or_default();
        let mut reason = format!("{} imports it{through}", self.analysis.show(importer.path()));
        if !importer.is_at_start() {
            reason = format!("{reason}, and {}", words::cause(importer, &self.inventory.session));
        }
        let mut verdict = Verdict::new(importer.phase().into(), reason, import.chain.last().cloned());
        if self.inventory.overview().asks_for_imports && importer.is_at_start() {
            let note = "a session started in a subfolder that does not hold it gets it only if its user approves";
            verdict.notes.push(note.into());
        }
        Verdict { tokens: import.tokens, ..verdict }
    }

    fn passed_over(&self) -> Option<Verdict> {
        let mut lost = self.slots.iter().flat_map(|slot| &slot.unit.lost_imports);
        if let Some(lost) =
            lost.find(|lost| lost.loss.target().is_some_and(|target| [self.path, &self.real].contains(&target)))
        {
            let importer = self.analysis.show(lost.directive.path());
            let reason = format!("{importer} imports it, but {}", words::loss(&lost.loss, &self.inventory.session));
            return Some(Verdict::new(Outcome::Never, reason, Some(lost.directive.clone())));
        }
        let is_ours = |slot: &&&Slot| {
            slot.entry.path == *self.path || slot.unit.file.as_ref().is_some_and(|file| file.real == self.real)
        };
        // A dangling link above it is the nearest thing to its entry.
        let above = || self.path.lineage().rev().find_map(|step| self.inventory.slot(&RelPath::new(step)));
        let slot = self.slots.iter().find(is_ours).copied().or_else(above)?;
        let Some(skip) = slot.unit.skip.as_deref() else {
            let is_read = slot.entry.path == *self.path;
            return is_read.then(|| Verdict::new(Outcome::Never, "it shapes the session, and sends no text", None));
        };
        let mut verdict = Verdict::of_skip(skip, self.analysis);
        if skip.kind == SkipKind::ByReference {
            verdict.reason += ", and no text that loads names it or its folder";
            return self.referenced(&[&slot.entry.path, &self.real]).or(Some(verdict));
        }
        let is_document = matches!(&skip.kind, SkipKind::Superseded(_) | SkipKind::Misplaced { .. })
            || slot.entry.role == Role::Stray;
        let named = is_document
            .then(|| self.referenced(&[self.path]))
            .flatten()
            .filter(|it| it.decided_at.as_ref().is_some_and(|at| at.text().ends_with(self.path.name())));
        if let Some(mut named) = named {
            named.notes.push(format!("it does not load by itself: {}", verdict.reason));
            return Some(named);
        }
        if slot.entry.path != *self.path {
            verdict.reason = format!("for {}: {}", self.analysis.show(&slot.entry.path), verdict.reason);
        }
        Some(verdict)
    }

    /// The client has no entry for it.
    fn unlisted(&self) -> Verdict {
        let (session, client) = (&self.inventory.session, self.inventory.session.client.title);
        let never = |reason: &str| Verdict::new(Outcome::Never, reason, None);
        match self.target {
            Target::Missing => return never("there is no such file"),
            Target::Dangling => return never("a symlink on the way leads to no file"),
            Target::Outside => return never("it lies outside the repository, behind a symlink, and is not read"),
            Target::Folder(_) => return never("it is a folder"),
            _ if self.path.is_users() => return never(&format!("{client} does not load this file of the user's")),
            _ if session.excludes(self.path) => {
                return never("`exclude` in exposure.toml leaves it out of the analysis");
            }
            _ => {}
        }
        let explained = self.inventory.loader().explain(self.path, session, &mut self.analysis.files.reader());
        if let Some(skip) = explained {
            return Verdict::of_skip(&skip, self.analysis);
        }
        let mut unnested = session.client.homes.iter().filter(|home| !session.client.nests.contains(&home.role));
        if let Some(scope) = unnested.find_map(|home| home.owner_of(self.path)).filter(|it| *it != session.start) {
            return never(&format!("only a session started in {} looks there", self.analysis.show(&scope)));
        }
        let mut skills =
            self.path.lineage().rev().filter_map(|folder| self.inventory.slot(&RelPath::new(folder).join(SKILL_FILE)));
        if let Some(skill) = skills.find_map(|slot| slot.unit.artifacts().first()) {
            let reason = format!("it belongs to the skill {}, and is read if that sends the model to it", skill.name);
            return Verdict::new(Outcome::ByReference, reason, Some(skill.place()));
        }
        if let Some(verdict) = self.referenced(&[self.path, &self.real]) {
            return verdict;
        }
        let is_instructions = clients::role_by_name(self.path) == Some(Role::Instructions);
        let ending = session.client.homes.iter().find_map(|home| match home.shape {
            Shape::Files { ending, .. } if home.holds(self.path) && !self.path.name().ends_with(ending) => Some(ending),
            _ => None,
        });
        match (ending, clients::foreign_part(session.client, self.path)) {
            (Some(ending), _) => never(&format!("its name does not end in {ending}")),
            (_, Some(part)) => never(&format!("{client} does not read {part}")),
            _ if is_instructions && self.analysis.files.is_ignored(&self.path.parent(), EntryKind::Folder) => {
                never("its folder is gitignored, and is left out of the analysis")
            }
            _ => never(&format!("{client} loads nothing from this path by itself, and no text that loads names it")),
        }
    }

    /// Where a text that loads sends the model to it. Naming the folder is enough only for a document.
    fn referenced(&self, names: &[&RelPath]) -> Option<Verdict> {
        let texts = self
            .inventory
            .artifacts()
            .filter(|it| it.kind.is_instruction_file() || matches!(it.kind, Kind::Rule | Kind::Import));
        let texts: Vec<File> = texts.flat_map(Artifact::files).cloned().collect();
        let place = mention(&texts, names)
            .filter(|place| clients::is_markdown(self.path) || place.text().ends_with(self.path.name()))?;
        let is_import = place.file.text()[..place.span.start].trim_end_matches(['.', '/']).ends_with('@');
        let client = self.inventory.session.client;
        let failure = match client.imports {
            _ if !is_import => String::new(),
            Some(_) => "; the import there does not load it".into(),
            None => format!("; {} follows no imports", client.title),
        };
        let reason =
            format!("{} names {}, so the model may read it{failure}", self.analysis.show(place.path()), place.text());
        Some(Verdict::new(Outcome::ByReference, reason, Some(place)))
    }

    fn add_notes(&self, verdict: &mut Verdict) {
        let (session, mut reader) = (&self.inventory.session, self.analysis.files.reader());
        if let Some(slot) = self.inventory.slot(self.path) {
            if let Some(target) = &slot.unit.link_as_text {
                let target = session.show(target);
                verdict.notes.push(format!("it holds only the path of {target}, like a symlink checked out as text, and that path is all that is sent"));
            }
            let is_meant = |loss: &Loss, written: &str| {
                !matches!(loss, Loss::Missing(_) | Loss::Folder(_)) || written.contains('.')
            };
            let lost =
                slot.unit.lost_imports.iter().filter(|lost| is_meant(&lost.loss, &lost.written)).take(FILES_NAMED);
            verdict.notes.extend(
                lost.map(|lost| format!("@{} is not loaded: {}", lost.written, words::loss(&lost.loss, session))),
            );
        }
        let is_source = preview::is_source(self.path);
        let file = reader.open_head(self.path).filter(|file| clients::is_markdown(&file.path) && !is_source);
        let Some(keys) = file.as_ref().map(|file| session.client.keys_of(file)) else { return };
        let is_idle = |key: &&str| keys.get(key).is_some() && session.client.keys.iter().all(|it| it.name != *key);
        let idle: Vec<&str> = ["globs", "alwaysApply", "applyTo"].into_iter().filter(is_idle).collect();
        if !idle.is_empty() && verdict.outcome != Outcome::Never {
            verdict.notes.push(format!("{} ignores {} in its frontmatter", session.client.title, idle.join(" and ")));
        }
    }
}

/// The files that open a gate today.
fn gate_note(analysis: &Analysis, artifact: &Artifact) -> Option<String> {
    let gate = artifact.closed_gate()?.compile()?;
    let found: Vec<RelPath> = analysis.files.matching(&gate, &artifact.scope).take(FILES_COUNTED + 1).collect();
    let named: Vec<String> = found.iter().take(FILES_NAMED).map(|path| analysis.show(path)).collect();
    Some(match found.len() {
        0 => "its gate matches no file, so it never loads".into(),
        count @ ..=FILES_NAMED => format!("its gate matches {}: {}", counted(count, "file"), named.join(", ")),
        count @ ..=FILES_COUNTED => format!("its gate matches {} files, such as {}", grouped(count), named.join(", ")),
        _ => format!("its gate matches over {} files, such as {}", grouped(FILES_COUNTED), named.join(", ")),
    })
}
