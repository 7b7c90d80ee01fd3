//! What the first read of a source file costs, over all of them.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Block, Head, Item, Line, Page, Report, words};
use crate::analysis::Analysis;
use crate::analysis::reads::FirstRead;
use crate::load::{Client, When};
use crate::text::{counted, grouped};
use crate::tokens::Tokenizer;

const MOST_GROUPS: usize = 10;
const MOST_ARTIFACTS: usize = 8;

/// What reading each source file adds to a session that has read nothing yet.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Reads<'a> {
    #[serde(flatten)]
    head: Head,
    harness: &'static Client,
    tokenizer: Tokenizer,
    /// How many source files there are: all but what Git ignores, what `exclude` names, and the clients' own files.
    files: usize,
    /// Over those files. Of two in the middle, the lighter.
    median_tokens: usize,
    max_tokens: usize,
    /// 0 if there is none.
    read_budget: usize,
    /// Every source file is in one. The heaviest comes first.
    groups: Vec<ReadGroup>,
    #[serde(skip)]
    analysis: &'a Analysis,
}

/// The files that bring in the same artifacts.
#[derive(Serialize, JsonSchema)]
pub(super) struct ReadGroup {
    /// What reading one of them brings in, imports included.
    pub(super) tokens: usize,
    files: usize,
    example: String,
    /// Their paths, the heaviest first.
    artifacts: Vec<String>,
    /// The tokens of each, in the same order.
    artifact_tokens: Vec<usize>,
}

impl Reads<'_> {
    pub(crate) fn new(analysis: &Analysis) -> Reads<'_> {
        let groups: Vec<ReadGroup> = analysis.first_reads().iter().map(|it| ReadGroup::new(analysis, it)).collect();
        let files = groups.iter().map(|group| group.files).sum();
        Reads {
            head: Head::new(analysis),
            harness: analysis.client(),
            tokenizer: analysis.session().tokenizer(),
            files,
            median_tokens: median(&groups, files),
            max_tokens: groups.first().map_or(0, |group| group.tokens),
            read_budget: analysis.config.exposure.read_budget.as_ref().map_or(0, |budget| budget.value),
            groups,
            analysis,
        }
    }

    fn budget_line(&self) -> Block {
        let over = self.groups.iter().filter(|group| group.tokens > self.read_budget);
        let opening = format!("read budget: {}", counted(self.read_budget, "token"));
        match over.map(|group| group.files).sum() {
            0 => Block::Line(format!("{opening}, no file over").into()),
            files => Block::Alert(format!("{opening}, {} over", counted(files, "file")).into()),
        }
    }
}

fn median(groups: &[ReadGroup], files: usize) -> usize {
    let mut seen = 0;
    for group in groups {
        seen += group.files;
        if seen > files / 2 {
            return group.tokens;
        }
    }
    0
}

impl ReadGroup {
    pub(super) fn new(analysis: &Analysis, read: &FirstRead<'_>) -> ReadGroup {
        let (artifacts, artifact_tokens) =
            read.brought.iter().map(|it| (analysis.show(it.artifact.path()), it.tokens)).unzip();
        ReadGroup {
            tokens: read.tokens,
            files: read.files,
            example: analysis.show(read.example),
            artifacts,
            artifact_tokens,
        }
    }

    /// `a.ts and 40 other files`.
    pub(super) fn members(&self) -> Line {
        let line = Line::new().code(&self.example);
        if self.files > 1 { line.plain(format!(" and {}", counted(self.files - 1, "other file"))) } else { line }
    }

    fn item(&self) -> Item {
        let each = self.artifacts.iter().zip(&self.artifact_tokens).take(MOST_ARTIFACTS);
        let mut below: Vec<Line> =
            each.map(|(path, tokens)| Line::from(format!("~{} ", grouped(*tokens))).code(path)).collect();
        if self.artifacts.len() > MOST_ARTIFACTS {
            below.push(format!("and {} more", self.artifacts.len() - MOST_ARTIFACTS).into());
        }
        Item { line: Line::new().strong(words::tokens(self.tokens)).plain(": ").then(self.members()), below }
    }
}

impl Report for Reads<'_> {
    fn write(&self, page: &mut Page) {
        let (title, files) = (self.harness.title, counted(self.files, "source file"));
        let [median, most] = [self.median_tokens, self.max_tokens].map(words::tokens);
        page.heading(format!("first read of {files}: median {median}, at most {most}"));
        page.line(format!("{title} starts with {}", words::tokens(self.analysis.session().start_tokens())));
        if self.harness.nested == When::StartingIn {
            page.line(format!("{title} loads nothing on a read; `exposure starts` has what each start folder adds"));
        }
        if self.read_budget > 0 {
            page.push(self.budget_line());
        }
        let (costly, free) = self.groups.split_at(self.groups.partition_point(|group| group.tokens > 0));
        let (shown, rest) = costly.split_at(costly.len().min(MOST_GROUPS));
        let count = |groups: &[ReadGroup]| counted(groups.iter().map(|group| group.files).sum(), "file");
        page.list("heaviest reads:", shown.iter().map(ReadGroup::item));
        if !rest.is_empty() {
            page.line(format!(
                "lighter: {} in {}, which --format json lists",
                count(rest),
                counted(rest.len(), "group")
            ));
        }
        if !free.is_empty() && !costly.is_empty() {
            page.line(format!("nothing comes with {}", count(free)));
        }
        page.note(words::footer(self.analysis, &[self.harness]));
    }
}
