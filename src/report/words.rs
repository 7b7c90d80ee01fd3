//! How reports and hovers put the model's facts into words.

use super::Line;
use crate::analysis::Analysis;
use crate::analysis::inventory::Inventory;
use crate::clients::ai_rulez::Harness;
use crate::config::areas::{AreaSource, Placement};
use crate::config::lint::Severity;
use crate::load::server::Saved;
use crate::load::{Artifact, Client, Cut, Kind, Loss, Model, Origin, Session, When};
use crate::text::{counted, estimate, grouped, series};
use crate::tokens::Tokenizer;

/// Says what counted the tokens of these clients.
pub(crate) fn estimates(analysis: &Analysis, clients: &[&Client]) -> String {
    let each: Vec<Tokenizer> = clients.iter().map(|client| analysis.of(client).tokenizer()).collect();
    let firsts = each.iter().enumerate().filter(|(at, tokenizer)| !each[..*at].contains(tokenizer));
    let named = firsts.map(|(_, tokenizer)| {
        let users = clients.iter().zip(&each).filter(|(_, used)| *used == tokenizer).map(|(client, _)| client.title);
        format!("{tokenizer} for {}", users.collect::<Vec<_>>().join("/"))
    });
    let how = match each.split_first() {
        Some((first, others)) if others.iter().all(|other| other == first) => first.in_words(),
        _ => format!("tokenizers {}", series(named, "and")),
    };
    let borrowers =
        clients.iter().zip(&each).filter(|(client, used)| client.has_stand_in && client.tokenizer == **used);
    let stand_ins: String = borrowers
        .map(|(client, used)| format!("; {used} is a stand-in for that of {}", client.title))
        .collect::<Vec<_>>()
        .concat();
    format!("token figures are estimates ({how}{stand_ins})")
}

pub(crate) fn model(model: Model, clients: &[&Client]) -> String {
    model_with(model, clients, "by its documentation")
}

/// `unmeasured` follows the name of each client that was not run.
pub(crate) fn model_with(model: Model, clients: &[&Client], unmeasured: &str) -> String {
    let real = clients.iter().filter(|client| model == Model::Observed || Harness::of(client).is_none());
    let (measured, documented): (Vec<&&Client>, Vec<_>) = real.partition(|client| client.version.is_some());
    let mut parts = vec![model.to_string()];
    if !measured.is_empty() {
        let each = measured.iter().map(|client| format!("{} {}", client.title, client.version.unwrap_or_default()));
        parts.push(format!(
            "{}measured on {}",
            if model == Model::Observed { "" } else { "else as " },
            series(each, "and")
        ));
    }
    parts.extend(documented.iter().map(|client| format!("{} {unmeasured}", client.title)));
    parts.join(", ")
}

/// `~1,200 tokens`.
pub(crate) fn tokens(count: usize) -> String {
    estimate("~", count)
}

/// `~438 / 6,000 tokens`: the start tokens, against the budget if there is one.
pub(crate) fn standing(analysis: &Analysis) -> String {
    let start = analysis.session().start_tokens();
    let budget = analysis.config.exposure.budget.as_ref();
    budget.map_or_else(|| tokens(start), |budget| format!("~{} / {} tokens", grouped(start), grouped(budget.value)))
}

pub(crate) fn kind(artifact: &Artifact) -> &'static str {
    match artifact.kind {
        Kind::Skill if artifact.origin == Origin::Command => "command",
        kind if kind.is_instruction_file() => "instructions",
        Kind::McpServer => "MCP server",
        Kind::OutputStyle => "output style",
        other => other.into(),
    }
}

pub(crate) fn owned_by(owner: &str) -> String {
    if owner.is_empty() { String::new() } else { format!(", owned by {owner}") }
}

/// `12%`, and no false zero.
pub(crate) fn share(part: usize, whole: usize) -> String {
    match 100.0 * part as f64 / whole.max(1) as f64 {
        share if part > 0 && share < 1.0 => "under 1%".into(),
        share => format!("{share:.0}%"),
    }
}

/// The same for a narrow column, as in `<1%`.
pub(crate) fn short_share(part: usize, whole: usize) -> String {
    share(part, whole).replace("under ", "<")
}

/// The share of the start total. What a source would generate may not be in that total yet.
pub(crate) fn share_of_start(analysis: &Analysis, tokens: usize, artifact: Option<&Artifact>) -> String {
    let total = analysis.session().start_tokens();
    let held = artifact.filter(|it| it.kind != Kind::Import).map_or(tokens, |artifact| {
        let held = analysis.session().slot(artifact.path()).into_iter().flat_map(|slot| slot.unit.artifacts());
        held.filter(|it| it.is_at_start()).map(Artifact::tokens).sum()
    });
    share(tokens, total + tokens.saturating_sub(held))
}

/// Why an artifact has its phase.
pub(crate) fn cause(artifact: &Artifact, session: &Session) -> String {
    if let Some(reason) = artifact.reason {
        return reason.into();
    }
    let folder = session.show(&artifact.scope);
    match (artifact.when, &artifact.gate, &artifact.plugin) {
        (When::Reading, Some(gate), _) => {
            format!("it loads when a file that matches {} is read", gate.patterns.join(" or "))
        }
        (When::Reading, ..) => format!("it loads when a file in {folder} is read"),
        (When::StartingIn, ..) => format!("only a session started in or below {folder} gets it"),
        (.., Some(plugin)) => format!("the plugin {} is loaded", plugin.name),
        _ if artifact.kind == Kind::Settings => "it shapes the session, and sends no text".into(),
        _ if artifact.path().is_users() => "it is one of the user's own files".into(),
        _ if artifact.is_row() => "a line about it is listed in every session".into(),
        _ if artifact.is_listed() => "it is listed in every session".into(),
        _ if artifact.kind == Kind::Rule => "it has no paths gate, so every session gets it".into(),
        _ if artifact.scope != session.start => "it lies in a folder above the start folder".into(),
        _ => "it belongs to the folder in which the session starts".into(),
    }
}

/// What is lost of an artifact that is cut.
pub(crate) fn cut(artifact: &Artifact, client: &Client) -> Option<String> {
    Some(match artifact.cut? {
        Cut::Cap(limit) if artifact.is_listed() => format!("its description is cut at {} characters", grouped(limit)),
        Cut::Cap(limit) => {
            let name = client.instructions;
            let [sent, size, limit] = [artifact.bytes.min(limit), artifact.file().doc.size, limit].map(grouped);
            format!("only {sent} of its {size} bytes are sent, as the {name} files from the top down share {limit}")
        }
        Cut::Shortened => "the skill listing is over its budget, so its description is shortened".into(),
        Cut::NameOnly => {
            "the skill listing is over its budget, so its description is dropped and only its name is listed".into()
        }
    })
}

/// What the figure of an MCP server rests on.
pub(crate) fn server_cost(artifact: &Artifact) -> String {
    match (artifact.server.as_ref().map(|server| &server.saved), artifact.tool_tokens) {
        (Some(Saved::Current(figures)), _) => format!("as measured, with {}", counted(figures.tools, "tool")),
        (Some(Saved::Outdated(_)), 0) => "its entry has changed since its tools were measured".into(),
        (_, 0) => "its tools cannot be known from files".into(),
        (_, tools) => format!("{} of that are the configured estimate for its tools", grouped(tools)),
    }
}

/// Why an import brings nothing in.
pub(crate) fn loss(loss: &Loss, session: &Session) -> String {
    match loss {
        Loss::Missing(path) => format!("{} does not exist", session.show(path)),
        Loss::Folder(_) => "it names a folder".into(),
        Loss::Extension(_) => "files with this extension are skipped".into(),
        Loss::TooDeep(_, hops) => format!("imports stop after {}", counted(*hops, "hop")),
        Loss::Excluded(_, setting) => format!("{setting} covers the file"),
        Loss::NeedsApproval { tokens: count, .. } => {
            format!("the file ({}) lies outside the start folder, so it needs the user's approval", tokens(*count))
        }
        Loss::Skipped { size, limit, .. } => format!("the file has {size} bytes, over the client's limit of {limit}"),
        other => other.unknown_cost().unwrap_or_default(),
    }
}

/// How an artifact got its area.
pub(crate) fn placement(placement: &Placement<'_>) -> String {
    let by = placement.by.map(|place| place.unquoted().text().to_owned()).unwrap_or_default();
    match placement.source {
        AreaSource::SkillAreas => "by its entry in skill_areas".into(),
        AreaSource::Path => format!("by the claim on {by}"),
        AreaSource::Terms => format!("by its terms, such as {by}"),
        AreaSource::None => "no claim or term decides it".into(),
    }
}

/// A finding as an item of a list.
pub(super) fn finding(path: &str, line: usize, severity: Severity, code: &str, message: &str) -> Line {
    Line::new().code(format!("{path}:{line}")).plain(format!(": {severity} {code}: ")).plain(message)
}

/// The last line of a report.
pub(crate) fn footer(analysis: &Analysis, clients: &[&Client]) -> String {
    format!("model: {}; {}", model(analysis.config.model, clients), estimates(analysis, clients))
}

/// Why a client does not start at all, as a predicate.
pub(crate) fn stop(inventory: &Inventory) -> Option<String> {
    let stop = inventory.stop()?;
    Some(format!("refuses to start, for {}:{}", inventory.session.show(stop.place.path()), stop.place.line()))
}

/// An edit's title, with what it does to the start tokens if it changes them.
pub(crate) fn with_effect(title: &str, start_tokens: (usize, usize)) -> String {
    effect(start_tokens).map_or_else(|| title.to_owned(), |effect| format!("{title} · {effect}"))
}

pub(crate) fn effect((before, after): (usize, usize)) -> Option<String> {
    let verb = if after < before { "saves" } else { "adds" };
    (before != after).then(|| format!("{verb} {} at start", tokens(before.abs_diff(after))))
}

/// How a report's text writes kinds, phases and numbers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wording {
    /// As the JSON does. Scripts read the command line's text.
    Fixed,
    /// As the rest of an editor does.
    People,
}

impl Wording {
    pub(crate) fn number(self, number: usize) -> String {
        if self == Wording::Fixed { number.to_string() } else { grouped(number) }
    }

    /// `key` is a kind or a phase as the JSON names it.
    pub(crate) fn name(self, key: impl std::fmt::Display) -> String {
        let key = key.to_string();
        match key.as_str() {
            _ if self == Wording::Fixed => key,
            "mcp_server" => "MCP server".into(),
            "mcp_schemas" => "MCP tools".into(),
            _ if key.ends_with("_md") => key.trim_end_matches("_md").to_uppercase() + ".md",
            _ => key.replace('_', " "),
        }
    }

    /// A file with its kind. For people, the name of an instruction file says that already.
    pub(crate) fn file(self, kind: Kind, path: &str) -> String {
        let is_plain = self == Wording::People && kind.is_instruction_file();
        if is_plain { path.to_owned() } else { format!("{} {path}", self.name(kind)) }
    }
}
