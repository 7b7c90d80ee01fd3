//! The Markdown of hovers. Every word from the repository is escaped, so it can be no link, image or command.

use std::fmt::Write;

use super::subject;
use crate::analysis::Analysis;
use crate::config::terms::{Hit, WordKind};
use crate::files::File;
use crate::load::{Artifact, Client, Kind, Model};
use crate::project::Project;
use crate::report::usage::AreaUsage;
use crate::report::verdict::{Outcome, Verdict};
use crate::report::words;
use crate::rules::Rule;
use crate::syntax::markdown::sections;
use crate::text::escape::{code, markdown};
use crate::text::{counted, grouped, tokens};

const MOST_LISTED: usize = 5;

/// When the clients load a file, and at what cost. Of several artifacts in it, the one at `offset` is meant.
pub(super) fn file(analysis: &Analysis, file: &File, offset: usize) -> String {
    let clients = subject::clients(analysis, file).into_iter();
    let mut verdicts: Vec<_> =
        clients.map(|client| (client, Verdict::explained(analysis, client, &file.path))).collect();
    // A file is about the client that loads it, whichever is measured.
    verdicts.sort_by_key(|(_, verdict)| verdict.outcome >= Outcome::ByReference);
    let (harness, verdict) = &verdicts[0];
    let pointed = verdict.artifacts.iter().find(|artifact| verdict.artifacts.len() > 1 && artifact.at.touches(offset));
    let artifact = pointed.or(verdict.artifacts.first());

    let title = artifact
        .map_or_else(|| code(&analysis.show(&file.path)), |it| format!("{} {}", words::kind(it), code(&it.name)));
    let mut card = format!("**{title}** in {}\n\n", harness.title);
    match artifact.map_or_else(|| analysis.place_folder(&file.path.parent()), |artifact| analysis.place(artifact)) {
        Some(placement) => {
            let owner = placement.owner().map(|owner| format!(", owned by {}", markdown(owner))).unwrap_or_default();
            _ = writeln!(card, "- **Area:** {}{owner} ({})", placement.name(), markdown(&words::placement(&placement)));
        }
        None => card += "- **Area:** none, as there is no usable area map\n",
    }
    _ = writeln!(card, "- **Phase:** {}", phase(analysis, file, verdict));
    if verdict.outcome < Outcome::ByReference {
        let cost = pointed.map_or(verdict.tokens, Artifact::tokens);
        _ = writeln!(card, "- **Cost:** {}", cost_line(analysis, verdict.outcome, cost, artifact, harness));
    }
    verdict.notes.iter().for_each(|note| _ = writeln!(card, "- **Note:** {}", markdown(note)));
    for (other, verdict) in &verdicts[1..] {
        let cost = if verdict.outcome < Outcome::ByReference {
            format!(" ({})", words::about(verdict.tokens))
        } else {
            String::new()
        };
        _ = writeln!(card, "- **{}:** {}{cost}", other.title, phase(analysis, file, verdict));
        verdict.notes.iter().for_each(|note| _ = writeln!(card, "  - {}", markdown(note)));
    }
    card + &footer(analysis.config.model, harness)
}

fn phase(analysis: &Analysis, file: &File, verdict: &Verdict) -> String {
    let elsewhere = verdict.decided_at.as_ref().filter(|place| place.file.real != file.real);
    let place =
        elsewhere.map(|place| format!(" ({})", code(&format!("{}:{}", analysis.show(place.path()), place.line()))));
    format!("{}; {}{}", verdict.outcome.in_words(), markdown(&verdict.reason), place.unwrap_or_default())
}

fn cost_line(
    analysis: &Analysis,
    outcome: Outcome,
    cost: usize,
    artifact: Option<&Artifact>,
    client: &Client,
) -> String {
    let mut parts = vec![match outcome {
        Outcome::Manual => "0 tokens at start".to_owned(),
        Outcome::OnDemand => format!("0 tokens at start, {} once it loads", words::about(cost)),
        _ => format!("{} at start", words::about(cost)),
    }];
    if outcome.is_start() && client == analysis.client() {
        parts.push(format!("{} of the start total", words::share_of_start(analysis, cost, artifact)));
        let budget = analysis.config.exposure.budget.as_ref();
        parts.extend(
            budget.map(|it| format!("{} of the budget of {}", words::share(cost, it.value), grouped(it.value))),
        );
    }
    let extra = match artifact {
        Some(artifact) if artifact.kind == Kind::McpServer => Some("its tools cannot be known from files".to_owned()),
        Some(artifact) if !artifact.imports.is_empty() => {
            Some(format!("{} of that are imported", grouped(artifact.import_tokens())))
        }
        _ => artifact
            .and_then(|it| analysis.invoked_tokens(it, client))
            .map(|body| format!("{} when invoked", words::about(body))),
    };
    markdown(&std::iter::once(parts.join(", ")).chain(extra).collect::<Vec<_>>().join("; "))
}

fn footer(model: Model, client: &Client) -> String {
    format!("\n*Estimates. Model: {}.*", words::model(model, &[client]))
}

/// The areas of a word, and in an instruction file the cost of the section around it.
pub(super) fn word(analysis: &Analysis, file: &File, hits: &[Hit]) -> Option<String> {
    let (map, first) = analysis.config.map.as_ref().zip(hits.first())?;
    let lines = hits.iter().map(|hit| {
        let area = &map.areas[hit.word.area];
        let owner = if area.owner.is_empty() { String::new() } else { format!(", owned by {}", markdown(&area.owner)) };
        let (role, effect) = match hit.word.kind {
            WordKind::Ambiguous => ("an ambiguous word", "It decides no area by itself."),
            WordKind::Term if area.shared => ("a term", "The area is shared, so it may stand in the start text."),
            WordKind::Term => ("a term", "In the start text it is a leak."),
        };
        format!(
            "{} is {role} of **{}**{owner}. {effect}",
            code(&area.words(hit.word.kind)[hit.word.index].value),
            area.name.value
        )
    });
    let mut paragraphs: Vec<String> = lines.collect();
    if subject::role(analysis, file) == Some(crate::load::Role::Instructions) {
        let around = sections(file.text(), file.doc.body(analysis.client().dialect))
            .into_iter()
            .rfind(|it| it.span.touches(first.span.start));
        paragraphs.extend(
            around.map(|it| format!("Its section, {}, has {}.", code(&it.title), words::about(tokens(it.span.len())))),
        );
    }
    Some(paragraphs.join("\n\n"))
}

pub(super) fn area(project: &Project, index: usize) -> Option<String> {
    let analysis = &project.analysis;
    let (area, usage) = (analysis.config.map.as_ref()?.areas.get(index)?, AreaUsage::all(project).swap_remove(index));
    let owner = if area.owner.is_empty() { String::new() } else { format!(", owned by {}", markdown(&area.owner)) };
    let mut card = format!("**Area {}**{owner}{}\n\n", area.name.value, if area.shared { " (shared)" } else { "" });
    if !area.description.is_empty() {
        _ = writeln!(card, "{}\n", markdown(&area.description));
    }
    let mut list = |title: String, items: Vec<String>| {
        _ = writeln!(card, "- {title}");
        items.iter().take(MOST_LISTED).for_each(|item| _ = writeln!(card, "  - {item}"));
        if items.len() > MOST_LISTED {
            _ = writeln!(card, "  - and {} more", items.len() - MOST_LISTED);
        }
    };
    let leaks = usage.leaks.iter().map(|it| {
        format!("{} in {}", code(it.place.text()), code(&format!("{}:{}", analysis.show(it.path()), it.place.line())))
    });
    list(format!("**{}** at session start", counted(usage.leaks.len(), "leak")), leaks.collect());
    let artifacts = usage.artifacts.iter().map(|it| {
        format!("{} {}: {}, {}", words::kind(it), code(&it.name), it.phase().in_words(), words::about(it.tokens()))
    });
    let sums = format!("{} at start, {} later", words::about(usage.start_tokens), grouped(usage.later_tokens));
    list(format!("**{}:** {sums}", counted(usage.artifacts.len(), "artifact")), artifacts.collect());
    Some(card + &footer(analysis.config.model, analysis.client()))
}

pub(super) fn rule(rule: &Rule) -> String {
    format!("**{} {}** (default: {})\n\n{} {}", rule.code, rule.name, rule.default_in_words(), rule.summary, rule.why)
}
