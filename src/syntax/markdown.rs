//! What matters in Markdown: `@` imports, block comments, links and sections.

use memchr::memmem;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::text::Span;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Outline {
    pub(crate) imports: Vec<Reference>,
    pub(crate) links: Vec<Reference>,
    /// What the client removes before it sends the text, in order.
    pub(crate) comments: Vec<Span>,
}

/// A path that a text points to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Reference {
    pub(crate) target: String,
    /// Where it is written; for an import, without the `@`.
    pub(crate) span: Span,
}

impl Reference {
    /// The relative path in a link, decoded and without its fragment, query or line number.
    pub(crate) fn local_path(&self) -> Option<String> {
        let path = self.written_path();
        let is_local = !path.is_empty()
            && !path.starts_with(['/', '~'])
            && !path.starts_with("www.")
            && !path.contains([':', '@']);
        is_local.then(|| percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned())
    }

    pub(crate) fn written_path(&self) -> &str {
        let path = self.target.split(['#', '?']).next().unwrap_or_default();
        let numbered = path.split_once(':').filter(|(name, line)| {
            name.contains('.') && line.bytes().all(|byte| byte.is_ascii_digit() || b":-".contains(&byte))
        });
        numbered.map_or(path, |(name, _)| name)
    }
}

/// The outline of `text` from `body` on. Spans count from the start of `text`.
pub(crate) fn outline(text: &str, body: usize) -> Outline {
    let mut outline = Outline::default();
    let holds = |needle: &str| memmem::find(&text.as_bytes()[body..], needle.as_bytes()).is_some();
    if !["@", "<!--", "](", "]:"].into_iter().any(holds) {
        return outline;
    }
    // For each open block, whether text directly inside it belongs to a tight list item.
    let mut tight = Vec::new();
    let mut in_code_block = false;
    let mut run: Option<Span> = None;
    for (event, span) in events(text, body) {
        if matches!(event, Event::Text(_)) && !in_code_block {
            match &mut run {
                Some(run) if run.end == span.start => run.end = span.end,
                _ => outline.find_imports(text, run.replace(span).unwrap_or_default()),
            }
            continue;
        }
        outline.find_imports(text, run.take().unwrap_or_default());
        match event {
            Event::Start(tag) => {
                in_code_block = matches!(tag, Tag::CodeBlock(_));
                let inherited = is_inline(&tag) && tight.last() == Some(&true);
                match &tag {
                    Tag::HtmlBlock => outline.read_html(text, span, tight.len()),
                    Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }
                        if !matches!(link_type, LinkType::Autolink | LinkType::Email) =>
                    {
                        let written = span.of(text).rfind(&**dest_url);
                        let span = written.map_or(span, |at| Span::sized(span.start + at, dest_url.len()));
                        outline.links.push(Reference { target: dest_url.to_string(), span });
                    }
                    _ => {}
                }
                tight.push(inherited || tag == Tag::Item);
            }
            Event::End(_) => {
                in_code_block = false;
                tight.pop();
            }
            // The client scans a tight item's raw text too, where a code span is no protection.
            Event::Code(_) if tight.last() == Some(&true) => outline.find_imports(text, span),
            _ => {}
        }
    }
    outline
}

impl Outline {
    fn read_html(&mut self, text: &str, block: Span, depth: usize) {
        if !block.of(text).trim_start().starts_with("<!--") {
            return;
        }
        let mut comments = Vec::new();
        let mut rest = block;
        let mut has_residue = false;
        while let Some(comment) = first_comment(text, rest) {
            let before = Span::new(rest.start, comment.start);
            has_residue |= !before.of(text).trim().is_empty();
            self.find_imports(text, before);
            comments.push(comment);
            rest.start = comment.end;
        }
        if comments.is_empty() {
            return;
        }
        self.find_imports(text, rest);
        if depth > 0 {
            return;
        }
        if has_residue || !rest.of(text).trim().is_empty() {
            self.comments.extend(comments);
        } else {
            let after = &text[block.end..];
            let blank = after.len() - after.trim_start_matches(['\r', '\n']).len();
            self.comments.push(Span::new(text[..block.start].trim_end_matches(' ').len(), block.end + blank));
        }
    }

    fn find_imports(&mut self, text: &str, run: Span) {
        let raw = run.of(text);
        let mut scanned = 0;
        for at in memchr::memchr_iter(b'@', raw.as_bytes()) {
            let opens = raw[..at].chars().next_back().map_or(!text[..run.start].ends_with('\\'), char::is_whitespace);
            if !opens || at < scanned {
                continue;
            }
            let word = word_at(&raw[at + 1..]);
            scanned = at + 1 + word.len();
            let written = word.split('#').next().unwrap_or_default().trim_end_matches(TRAILING);
            let is_path = written.starts_with(|char: char| char.is_ascii_alphanumeric() || "._-/".contains(char));
            if is_path || written.starts_with("~/") {
                let span = Span::sized(run.start + at + 1, written.len());
                self.imports.push(Reference { target: written.replace("\\ ", " "), span });
            }
        }
    }
}

/// What to write after an `@` to import a path. `None` if nothing would be read as that path.
pub(crate) fn import_of(path: &str) -> Option<String> {
    let reads_back = |written: &String| {
        outline(&format!("@{written}"), 0).imports.first().is_some_and(|it| it.target.trim_start_matches("./") == path)
    };
    [path.to_owned(), format!("./{path}")].map(|path| path.replace(' ', "\\ ")).into_iter().find(reads_back)
}

const TRAILING: [char; 10] = ['.', ',', ':', ';', '!', '?', ')', ']', '}', '/'];

/// Up to white space or a backslash; a backslash and a space stand for a space.
fn word_at(text: &str) -> &str {
    let mut chars = text.char_indices();
    while let Some((at, char)) = chars.next() {
        if text[at..].starts_with("\\ ") {
            chars.next();
        } else if char.is_whitespace() || char == '\\' {
            return &text[..at];
        }
    }
    text
}

fn first_comment(text: &str, within: Span) -> Option<Span> {
    let start = within.start + within.of(text).find("<!--")?;
    let length = text[start + 4..within.end].find("-->")?;
    Some(Span::sized(start, length + 7))
}

fn is_inline(tag: &Tag<'_>) -> bool {
    matches!(tag, Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. })
}

fn events(text: &str, body: usize) -> impl Iterator<Item = (Event<'_>, Span)> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let parser = Parser::new_ext(&text[body..], options).into_offset_iter();
    parser.map(move |(event, range)| (event, Span::from(range).shifted(body)))
}

/// The language of the fenced block that holds an offset; empty if it names none.
pub(crate) fn code_block_at(text: &str, offset: usize) -> Option<String> {
    events(text, 0).find_map(|(event, span)| match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if span.touches(offset) => {
            Some(info.split_whitespace().next().unwrap_or_default().to_lowercase())
        }
        _ => None,
    })
}

/// The contents of the code spans from `body` on.
pub(crate) fn code_spans(text: &str, body: usize) -> Vec<Reference> {
    let spans = events(text, body).filter_map(|(event, span)| match event {
        Event::Code(code) => Some(Reference { target: code.to_string(), span }),
        _ => None,
    });
    spans.collect()
}

/// The paragraphs outside lists and quotes, and the outermost list items.
pub(crate) fn statements(text: &str, body: usize) -> Vec<Span> {
    let (mut found, mut end) = (Vec::new(), 0);
    for (event, span) in events(text, body) {
        if span.start >= end && matches!(event, Event::Start(Tag::Paragraph | Tag::Item | Tag::BlockQuote(_))) {
            end = span.end;
            found.extend((!matches!(event, Event::Start(Tag::BlockQuote(_)))).then(|| span.trimmed(text)));
        }
    }
    found
}

/// A heading and everything up to the next one of its level or above.
pub(crate) struct Section {
    pub(crate) title: String,
    pub(crate) level: usize,
    pub(crate) heading: Span,
    pub(crate) span: Span,
}

pub(crate) fn sections(text: &str, body: usize) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut in_heading = false;
    for (event, span) in events(text, body) {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                let level = level as usize;
                while let Some(closed) = open.pop_if(|index| sections[*index].level >= level) {
                    sections[closed].span.end = span.start;
                }
                open.push(sections.len());
                let (heading, span) = (span.trimmed(text), Span::new(span.start, text.len()));
                sections.push(Section { title: String::new(), level, heading, span });
                in_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Text(part) | Event::Code(part) if in_heading => {
                sections.last_mut().into_iter().for_each(|section| section.title += &part);
            }
            _ => {}
        }
    }
    sections
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_survives_the_splitting_of_text() {
        let text = "See @a_b[1].md#top, **@c.md** and @my\\ notes.md. \\@no.md";
        let imports = outline(text, 0).imports;
        let targets: Vec<_> = imports.iter().map(|import| import.target.as_str()).collect();
        assert_eq!(targets, ["a_b[1].md", "c.md", "my notes.md"]);
        assert_eq!(imports[2].span.of(text), "my\\ notes.md");
    }

    #[test]
    fn a_section_holds_its_subsections() {
        let text = "# A\n## B\nb\n### C\nc\n## D\n";
        assert_eq!(sections(text, 0)[1].span.of(text), "## B\nb\n### C\nc\n");
    }
}
