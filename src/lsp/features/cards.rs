//! The pages of hovers.

use super::subject;
use crate::analysis::Analysis;
use crate::clients;
use crate::clients::ai_rulez::sources::{Source, readers_of_source_key};
use crate::config::terms::{Hit, WordKind};
use crate::files::File;
use crate::load::{Artifact, Client, Key, Kind, Role};
use crate::project::Project;
use crate::report::run::AgentRun;
use crate::report::usage::AreaUsage;
use crate::report::verdict::{Outcome, Verdict};
use crate::report::{Block, Item, Line, Page, words};
use crate::rules::Rule;
use crate::syntax::markdown::sections;
use crate::text::{about, counted, grouped};

const MOST_LISTED: usize = 5;

/// When the clients load a file, and at what cost. Of several artifacts in it, the one at `offset` is meant.
pub(super) fn file(analysis: &Analysis, file: &File, offset: usize) -> Page {
    let clients = subject::clients(analysis, file).into_iter();
    let mut verdicts: Vec<_> =
        clients.map(|client| (client, Verdict::explained(analysis, client, &file.path))).collect();
    // A file is about the client that loads it, whichever is measured.
    verdicts.sort_by_key(|(_, verdict)| verdict.outcome >= Outcome::ByReference);
    let (client, verdict) = &verdicts[0];
    let pointed = verdict.artifacts.iter().find(|artifact| verdict.artifacts.len() > 1 && artifact.at.touches(offset));
    let artifact = pointed.or(verdict.artifacts.first());
    let title = match artifact {
        Some(artifact) => Line::new().strong(words::kind(artifact)).plain(" ").code(&*artifact.name),
        None => Line::new().code(analysis.show(&file.path)),
    };

    let area = match artifact.map_or_else(|| analysis.place_folder(&file.path.parent()), |it| analysis.place(it)) {
        Some(it) => {
            format!("{}{} ({})", it.name(), words::owned_by(it.owner().unwrap_or_default()), words::placement(&it))
        }
        None => "none, as there is no usable area map".into(),
    };
    let mut items = vec![labelled("Area", area), labelled("Phase", phase(analysis, file, verdict))];
    if verdict.outcome < Outcome::ByReference {
        let cost = pointed.map_or(verdict.tokens, Artifact::tokens);
        items.push(labelled("Cost", cost_line(analysis, verdict.outcome, cost, artifact, client)));
    }
    let run = pointed.into_iter().chain(&verdict.artifacts).find_map(|it| AgentRun::of(analysis, client, it));
    items.extend(run.map(|run| run.item(Line::new().strong("A run:").plain(" starts with "))));
    items.extend(verdict.notes.iter().map(|note| labelled("Note", note)));
    for (other, verdict) in &verdicts[1..] {
        let mut line = phase(analysis, file, verdict);
        if verdict.outcome < Outcome::ByReference {
            line = line.plain(format!(" ({})", about(verdict.tokens)));
        }
        items.push(Item { below: verdict.notes.iter().map(Line::from).collect(), ..labelled(&other.label(), line) });
    }
    let title = title.plain(format!(" in {}", client.label()));
    let all: Vec<&Client> = verdicts.iter().map(|(client, _)| *client).collect();
    let blocks = [Block::Line(title)].into_iter().chain(at_a_glance(&verdicts));
    Page { blocks: blocks.chain([Block::List(Line::new(), items), footer(analysis, &all)]).collect() }
}

/// Who loads a file that many clients look at, when, and for how much.
fn at_a_glance(verdicts: &[(&Client, Verdict)]) -> Option<Block> {
    let rows = verdicts.iter().map(|(client, verdict)| {
        let cost = if verdict.outcome < Outcome::Manual { words::tokens(verdict.tokens) } else { String::new() };
        vec![client.title.to_owned(), verdict.outcome.in_words().to_owned(), cost]
    });
    let header = ["Client", "Loads", "Cost"].map(str::to_owned).into();
    (verdicts.len() > 2).then(|| Block::Table(std::iter::once(header).chain(rows).collect()))
}

fn labelled(label: &str, text: impl Into<Line>) -> Item {
    Line::new().strong(format!("{label}:")).plain(" ").then(text.into()).into()
}

fn phase(analysis: &Analysis, file: &File, verdict: &Verdict) -> Line {
    let line = Line::from(format!("{}; {}", verdict.outcome.in_words(), verdict.reason));
    match verdict.decided_at.as_ref().filter(|place| place.file.real != file.real) {
        Some(place) => line.plain(" (").code(format!("{}:{}", analysis.show(place.path()), place.line())).plain(")"),
        None => line,
    }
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
        Outcome::OnDemand => format!("0 tokens at start, {} once it loads", about(cost)),
        _ => format!("{} at start", about(cost)),
    }];
    if outcome.is_start() && client == analysis.client() {
        parts.push(format!("{} of the start total", words::share_of_start(analysis, cost, artifact)));
        let budget = analysis.config.exposure.budget.as_ref();
        parts.extend(
            budget.map(|it| format!("{} of the budget of {}", words::share(cost, it.value), grouped(it.value))),
        );
    }
    let extra = match artifact {
        Some(artifact) if artifact.kind == Kind::McpServer => Some(words::server_cost(artifact)),
        Some(artifact) if !artifact.imports.is_empty() => {
            Some(format!("{} of that are imported", grouped(artifact.import_tokens())))
        }
        _ => artifact
            .and_then(|it| analysis.invoked_tokens(it, client))
            .map(|body| format!("{} when invoked", about(body))),
    };
    std::iter::once(parts.join(", ")).chain(extra).collect::<Vec<_>>().join("; ")
}

fn footer(analysis: &Analysis, clients: &[&Client]) -> Block {
    let tokenizer = analysis.of(clients[0]).tokenizer().in_words();
    let model = words::model_with(analysis.config.model, clients, "as documented");
    Block::Note(format!("Estimates ({tokenizer}). Model: {model}.").into())
}

/// The areas of a word, and in an instruction file the cost of the section around it.
pub(super) fn word(analysis: &Analysis, file: &File, hits: &[Hit]) -> Option<Page> {
    let (map, first) = analysis.config.map.as_ref().zip(hits.first())?;
    let mut page = Page::default();
    for hit in hits {
        let area = &map.areas[hit.word.area];
        let (role, effect) = match hit.word.kind {
            WordKind::Ambiguous => ("an ambiguous word", "It decides no area by itself."),
            WordKind::Term if area.shared => ("a term", "The area is shared, so it may stand in the start text."),
            WordKind::Term => ("a term", "In the start text it is a leak."),
        };
        let line =
            Line::new().code(&map.word(hit.word).value).plain(format!(" is {role} of ")).strong(&area.name.value);
        page.line(line.plain(words::owned_by(&area.owner)).plain(format!(". {effect}")));
    }
    if subject::role(analysis, file) == Some(Role::Instructions) {
        let all = sections(file.text(), analysis.client().body_of(file));
        if let Some(section) = all.into_iter().rfind(|it| it.span.touches(first.span.start)) {
            let cost = about(analysis.count(section.span.of(file.text()), analysis.client()));
            page.line(Line::from("Its section, ").code(section.title).plain(format!(", has {cost}.")));
        }
    }
    Some(page)
}

pub(super) fn area(project: &Project, index: usize) -> Option<Page> {
    let analysis = &project.analysis;
    let area = analysis.config.map.as_ref()?.areas.get(index)?;
    let usage = AreaUsage::all(project).swap_remove(index);
    let title = Line::new().strong(format!("Area {}", area.name.value)).plain(words::owned_by(&area.owner));
    let mut page = Page::from(title.plain(if area.shared { " (shared)" } else { "" }));
    page.line(&area.description);
    let leaks = usage.leaks.iter().map(|it| {
        Line::new().code(it.place.text()).plain(" in ").code(format!(
            "{}:{}",
            analysis.show(it.path()),
            it.place.line()
        ))
    });
    let artifacts = usage.artifacts.iter().map(|it| {
        let cost = format!(": {}, {}", it.phase().in_words(), about(it.tokens()));
        Line::from(format!("{} ", words::kind(it))).code(&*it.name).plain(cost)
    });
    let sums = format!("{} at start, {} later", about(usage.start_tokens), grouped(usage.later_tokens));
    let items = vec![
        Item {
            line: Line::new().strong(counted(usage.leaks.len(), "leak")).plain(" at session start"),
            below: first_few(leaks),
        },
        Item { below: first_few(artifacts), ..labelled(&counted(usage.artifacts.len(), "artifact"), sums) },
    ];
    page.blocks.extend([Block::List(Line::new(), items), footer(analysis, &[analysis.client()])]);
    Some(page)
}

fn first_few(lines: impl ExactSizeIterator<Item = Line>) -> Vec<Line> {
    let more = (lines.len() > MOST_LISTED).then(|| format!("and {} more", lines.len() - MOST_LISTED).into());
    lines.take(MOST_LISTED).chain(more).collect()
}

pub(super) fn rule(rule: &Rule) -> Page {
    let title = Line::new().strong(format!("{} {}", rule.code, rule.name));
    let mut page = Page::from(title.markup(format!(" (default: {})", rule.default_in_words())));
    page.line(Line::new().markup(format!("{} {}", rule.summary, rule.why)));
    page
}

/// A frontmatter key, and who acts on it in this file.
pub(super) fn key(analysis: &Analysis, file: &File, key: &Key, role: Role) -> Page {
    let readers = if Source::of(&file.path).is_some() { readers_of_source_key } else { clients::readers_of_key };
    let mut page = setting(key.name, key.about);
    page.line(Line::new().markup(readers(&analysis.config.clients, key.name, role)));
    page
}

pub(super) fn setting(name: &str, about: &'static str) -> Page {
    Line::new().code(name).plain(": ").markup(about).into()
}
