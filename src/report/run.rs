//! What a run of an agent starts with, for `why` and the hover.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Item, Line, words};
use crate::analysis::names::{Named, Names};
use crate::analysis::{Analysis, View};
use crate::load::{Artifact, Client, Kind, Model, Purpose, Role, Use, When};
use crate::text::{RelPath, counted, grouped};

const MOST_LISTED: usize = 12;

/// What an agent starts with when a session hands work to it, beside the task, its tools and any listings.
#[derive(Serialize, JsonSchema)]
pub(crate) struct AgentRun {
    /// The sum of the parts.
    tokens: usize,
    /// Whether it gets the session's instruction files and rules. Null where that is unknown; they are then left out.
    has_instructions: Option<bool>,
    parts: Vec<RunPart>,
}

#[derive(Serialize, JsonSchema)]
struct RunPart {
    kind: RunPartKind,
    path: String,
    tokens: usize,
}

#[derive(Clone, Copy, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum RunPartKind {
    Body,
    Memory,
    Skill,
    Instructions,
}

impl AgentRun {
    /// `None` for any other kind of artifact. It follows the real client, as no other model knows of runs.
    pub(crate) fn of(analysis: &Analysis, client: &Client, agent: &Artifact) -> Option<AgentRun> {
        let inventory = (agent.kind == Kind::Agent).then(|| analysis.inventory(View::new(Model::Observed, client)))?;
        let own = inventory.slot(agent.path())?.unit.artifacts();
        let agent = own.iter().find(|it| it.kind == Kind::Agent && (it.name == agent.name || own.len() == 1))?;
        let run = inventory.loader().run_of(agent, &inventory.session, &mut analysis.files.reader());
        let part = |kind, path: &RelPath, tokens| RunPart { kind, path: analysis.show(path), tokens };

        let mut parts = vec![part(RunPartKind::Body, agent.path(), analysis.count(&run.body, client))];
        let notes = own.iter().filter(|it| it.kind == Kind::Instructions && it.when == When::Invoked);
        parts.extend(notes.map(|it| part(RunPartKind::Memory, it.path(), it.tokens())));
        let names = (!run.skills.is_empty()).then(|| Names::of(inventory));
        let mut seen = BTreeSet::new();
        for name in run.skills.into_iter().filter(|name| seen.insert(name.clone())) {
            let used = Use { role: Role::Skill, name, place: agent.place(), purpose: Purpose::Preload, if_lost: "" };
            let Some(Named::Works(skill)) = names.as_ref().map(|names| names.find(&used)) else { continue };
            parts.push(part(
                RunPartKind::Skill,
                skill.path(),
                analysis.invoked_tokens(skill, client).unwrap_or_default(),
            ));
        }
        if run.has_instructions == Some(true) {
            let slots =
                inventory.slots().iter().filter(|slot| matches!(slot.entry.role, Role::Instructions | Role::Rule));
            let texts = slots.flat_map(|slot| slot.unit.artifacts()).filter(|it| it.is_at_start());
            parts.extend(texts.map(|it| part(RunPartKind::Instructions, it.path(), it.tokens())));
        }
        Some(AgentRun { tokens: parts.iter().map(|it| it.tokens).sum(), has_instructions: run.has_instructions, parts })
    }

    /// `opening` is followed by the total.
    pub(crate) fn item(&self, opening: Line) -> Item {
        let (shown, rest) = self.parts.split_at(self.parts.len().min(MOST_LISTED));
        let each = shown.iter().map(|it| Line::from(format!("~{} {} ", grouped(it.tokens), it.kind)).code(&it.path));
        let mut below: Vec<Line> = each.collect();
        if !rest.is_empty() {
            let tokens = grouped(rest.iter().map(|it| it.tokens).sum());
            below.push(format!("~{tokens} in {}", counted(rest.len(), "more file")).into());
        }
        let instructions = match self.has_instructions {
            Some(true) => "",
            Some(false) => ", and without the instruction files",
            None => ", and perhaps with the instruction files",
        };
        Item { line: opening.plain(format!("{}{instructions}:", words::tokens(self.tokens))), below }
    }
}
