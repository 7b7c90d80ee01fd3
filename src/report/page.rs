//! What a report or a hover says, before any format. Text in it is raw: only `output` escapes.

#[derive(Default)]
pub(crate) struct Page {
    pub(crate) blocks: Vec<Block>,
}

pub(crate) enum Block {
    Heading(Line),
    Line(Line),
    /// A line that says why the run fails.
    Alert(Line),
    /// Small print.
    Note(Line),
    Gap,
    Divider,
    /// The title may be empty.
    List(Line, Vec<Item>),
    /// The first row is the header.
    Table(Vec<Vec<String>>),
    /// A list in which each line has a share of a total.
    Bars {
        title: Line,
        total: usize,
        rows: Vec<(Line, usize)>,
    },
    /// A figure over time: each value from its place between 0 and 1 on, and the names of those two ends.
    /// Only a terminal draws it.
    Chart {
        curve: Vec<(f64, usize)>,
        ends: [String; 2],
    },
}

pub(crate) struct Item {
    pub(crate) line: Line,
    pub(crate) below: Vec<Line>,
}

#[derive(Clone, Default)]
pub(crate) struct Line {
    pub(crate) runs: Vec<(Style, String)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    Plain,
    /// A name or a path.
    Code,
    Strong,
    /// Markdown of our own, never a repository's.
    Markup,
}

impl Page {
    pub(crate) fn push(&mut self, block: Block) {
        self.blocks.push(block);
    }

    pub(crate) fn line(&mut self, line: impl Into<Line>) {
        self.push(Block::Line(line.into()));
    }

    pub(crate) fn heading(&mut self, line: impl Into<Line>) {
        self.push(Block::Heading(line.into()));
    }

    pub(crate) fn alert(&mut self, line: impl Into<Line>) {
        self.push(Block::Alert(line.into()));
    }

    pub(crate) fn note(&mut self, line: impl Into<Line>) {
        self.push(Block::Note(line.into()));
    }

    /// Nothing if there are no items.
    pub(crate) fn list(&mut self, title: &str, items: impl IntoIterator<Item = impl Into<Item>>) {
        let items: Vec<Item> = items.into_iter().map(Into::into).collect();
        if !items.is_empty() {
            self.push(Block::List(title.into(), items));
        }
    }

    pub(crate) fn table<R: IntoIterator<Item = String>>(
        &mut self,
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = R>,
    ) {
        let header = header.into_iter().map(Into::into).collect();
        self.push(Block::Table(std::iter::once(header).chain(rows.into_iter().map(Vec::from_iter)).collect()));
    }

    /// Pages one after another, with a divider between each two.
    pub(crate) fn joined(pages: Vec<Page>) -> Page {
        let blocks = pages.into_iter().flat_map(|page| std::iter::once(Block::Divider).chain(page.blocks));
        Page { blocks: blocks.skip(1).collect() }
    }
}

impl Line {
    pub(crate) fn new() -> Line {
        Line::default()
    }

    pub(crate) fn plain(self, text: impl Into<String>) -> Line {
        self.with(Style::Plain, text.into())
    }

    pub(crate) fn code(self, text: impl Into<String>) -> Line {
        self.with(Style::Code, text.into())
    }

    /// What stands between backticks is code.
    pub(crate) fn prose(self, text: &str) -> Line {
        if text.matches('`').count() % 2 == 1 {
            return self.plain(text);
        }
        let pieces = text.split('`').enumerate();
        pieces.fold(self, |line, (at, piece)| if at % 2 == 0 { line.plain(piece) } else { line.code(piece) })
    }

    pub(crate) fn strong(self, text: impl Into<String>) -> Line {
        self.with(Style::Strong, text.into())
    }

    pub(crate) fn markup(self, text: impl Into<String>) -> Line {
        self.with(Style::Markup, text.into())
    }

    pub(crate) fn then(mut self, rest: Line) -> Line {
        self.runs.extend(rest.runs);
        self
    }

    fn with(mut self, style: Style, text: String) -> Line {
        self.runs.push((style, text));
        self
    }
}

impl<T: Into<String>> From<T> for Line {
    fn from(text: T) -> Line {
        Line::new().plain(text)
    }
}

impl From<Line> for Item {
    fn from(line: Line) -> Item {
        Item { line, below: Vec::new() }
    }
}

impl From<String> for Item {
    fn from(text: String) -> Item {
        Line::from(text).into()
    }
}

impl From<Line> for Page {
    fn from(line: Line) -> Page {
        Page { blocks: vec![Block::Line(line)] }
    }
}
