use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use thin_vec::ThinVec;

use crate::syntax::frontmatter::{Dialect, Frontmatter, Frontmatters, STRICT, may_have_frontmatter};
use crate::syntax::markdown::Outline;
use crate::syntax::{Node, SyntaxError, json, markdown, toml};
use crate::text::{LineIndex, Position, Span, line_around};
use crate::tokens::Tokenizer;

/// What is kept of a file that is too large, since Codex sends the start of any file.
pub(super) const OVERSIZE_PREFIX: usize = 64 * 1024;

const BOM: &[u8] = b"\xEF\xBB\xBF";

/// The text of one file, and what is parsed from that text alone, on first use.
#[derive(Debug, Default)]
pub(crate) struct Document {
    /// Without a byte order mark. Spans point into it.
    pub(crate) text: Box<str>,
    /// The size of the file.
    pub(crate) size: usize,
    pub(crate) has_bom: bool,
    pub(crate) fault: Option<ReadError>,
    /// Where the first byte that is not UTF-8 was replaced. Most clients replace it too.
    bad_byte: Option<u32>,
    /// `text` is only the start of the file.
    is_head: bool,
    /// `None` if it would be all of the text.
    head: OnceLock<Option<Arc<Document>>>,
    lines: OnceLock<Box<LineIndex>>,
    frontmatters: Frontmatters,
    /// `None` if it is empty, as most are.
    outline: OnceLock<Option<Arc<Outline>>>,
    listing: OnceLock<Arc<str>>,
    /// The last part of the text that each tokenizer counted.
    tokens: Mutex<ThinVec<(Tokenizer, Span, usize)>>,
}

/// Why a file that exists has no usable text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ReadError {
    TooLarge { size: usize, limit: usize },
    Utf16,
    NotUtf8,
    NotRegular,
    Outside,
    Io(String),
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ReadError::TooLarge { size, limit } => write!(formatter, "{size} bytes, over the read limit of {limit}"),
            ReadError::Utf16 => formatter.write_str("the file is UTF-16; save it as UTF-8"),
            ReadError::NotUtf8 => formatter.write_str("the file has a byte that is not UTF-8; save it as UTF-8"),
            ReadError::NotRegular => formatter.write_str("not a regular file"),
            ReadError::Outside => formatter.write_str("a symlink to outside the repository root"),
            ReadError::Io(error) => formatter.write_str(error),
        }
    }
}

impl Document {
    /// No file is read past this size.
    pub(crate) const MAX_BYTES: usize = 4 * 1024 * 1024;

    /// `bytes` may be only the start of a file of `size` bytes that is too large.
    pub(crate) fn from_bytes(mut bytes: Vec<u8>, size: usize) -> Document {
        // Without its mark, UTF-16 shows as a zero beside each of the first Latin letters.
        if matches!(
            bytes[..],
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..]
        ) {
            return Document { size, ..Document::unread(ReadError::Utf16) };
        }
        let has_bom = bytes.starts_with(BOM);
        if has_bom {
            bytes.drain(..BOM.len());
        }
        let fault = (size > Document::MAX_BYTES).then_some(ReadError::TooLarge { size, limit: Document::MAX_BYTES });
        if fault.is_some() {
            bytes.truncate(OVERSIZE_PREFIX);
        }
        let (text, bad_byte) = match String::from_utf8(bytes) {
            Ok(text) => (text, None),
            Err(error) => {
                (String::from_utf8_lossy(error.as_bytes()).into(), u32::try_from(error.utf8_error().valid_up_to()).ok())
            }
        };
        Document { text: text.into(), size, has_bom, fault, bad_byte, ..Document::default() }
    }

    pub(crate) fn from_text(text: String) -> Document {
        let size = text.len();
        Document::from_bytes(text.into_bytes(), size)
    }

    pub(crate) fn unread(fault: ReadError) -> Document {
        Document { fault: Some(fault), ..Document::default() }
    }

    /// The same text, read as if its frontmatter held `keys`.
    pub(crate) fn with_keys(&self, keys: Node) -> Document {
        let frontmatters = self.frontmatters.with_keys(&self.text, keys);
        Document { text: self.text.clone(), size: self.size, frontmatters, ..Document::default() }
    }

    /// The start of the text, past which no listing or finding points. It is the same whoever asks, and when.
    pub(super) fn head(self: &Arc<Document>) -> Arc<Document> {
        let cut = || {
            let end = self.head_end();
            (!self.text[end..].trim().is_empty()).then(|| {
                Arc::new(Document {
                    text: self.text[..end].into(),
                    size: self.size,
                    has_bom: self.has_bom,
                    fault: self.fault.clone(),
                    bad_byte: self.bad_byte,
                    is_head: true,
                    head: None.into(),
                    frontmatters: self.frontmatters.clone(),
                    outline: self.outline.clone(),
                    ..Document::default()
                })
            })
        };
        self.head.get_or_init(cut).as_ref().unwrap_or(self).clone()
    }

    /// After the frontmatter or opening comment, the line that follows it, and the last link.
    fn head_end(&self) -> usize {
        let text = &*self.text;
        let opening = match self.frontmatter(&STRICT) {
            Some(frontmatter) if frontmatter.keys.is_ok() => frontmatter.body,
            // Each dialect may see its end elsewhere.
            _ if may_have_frontmatter(text) => return text.len(),
            _ if text.starts_with("<!--") => text.find("-->").unwrap_or(text.len()),
            _ => 0,
        };
        let first_line = Span::new(opening, text.len()).trimmed(text).start;
        let last_link = self.outline().links.iter().map(|link| link.span.end).max().unwrap_or(0);
        (line_around(text, first_line.max(last_link)).end + 1).min(text.len())
    }

    /// A file that has not changed is counted once, however often its importer or the settings do.
    pub(crate) fn tokens(&self, span: Span, tokenizer: Tokenizer) -> usize {
        let mut counts = self.tokens.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., tokens)) = counts.iter().find(|(by, part, _)| (*by, *part) == (tokenizer, span)) {
            return *tokens;
        }
        let tokens = tokenizer.count(span.of(&self.text));
        counts.retain(|(by, ..)| *by != tokenizer);
        counts.reserve_exact(1);
        counts.push((tokenizer, span, tokens));
        tokens
    }

    /// What stands before the text in the file.
    pub(crate) fn mark(&self) -> &'static str {
        if self.has_bom { "\u{FEFF}" } else { "" }
    }

    pub(crate) fn is_whole(&self) -> bool {
        !self.is_head
    }

    /// For a client that takes nothing but UTF-8.
    pub(crate) fn require_utf8(&self) -> Result<(), SyntaxError> {
        let Some(at) = self.bad_byte else { return Ok(()) };
        let span = Some(Span::sized(at as usize, '\u{FFFD}'.len_utf8())).filter(|span| span.end <= self.text.len());
        Err(SyntaxError::new(ReadError::NotUtf8.to_string(), span.unwrap_or_default()))
    }

    /// The fault, if a reader that stops at `limit` bytes has one.
    pub(crate) fn fault_within(&self, limit: usize) -> Option<ReadError> {
        (self.size > limit).then_some(ReadError::TooLarge { size: self.size, limit }).or_else(|| self.fault.clone())
    }

    pub(crate) fn frontmatter(&self, dialect: &'static Dialect) -> Option<&Frontmatter> {
        self.frontmatters.get(&self.text, dialect)
    }

    /// The frontmatter's keys as one reader sees them; none if it loses them.
    pub(crate) fn keys(&self, dialect: &'static Dialect) -> &Node {
        static NONE: Node = Node { value: crate::syntax::Value::Null, span: Span { start: 0, end: 0 } };
        self.frontmatter(dialect).and_then(|frontmatter| frontmatter.keys.as_ref().ok()).unwrap_or(&NONE)
    }

    /// Where the text after the frontmatter starts.
    pub(crate) fn body(&self, dialect: &'static Dialect) -> usize {
        self.frontmatter(dialect).map_or(0, |frontmatter| frontmatter.body)
    }

    pub(crate) fn outline(&self) -> &Outline {
        static EMPTY: Outline = Outline { imports: Vec::new(), links: Vec::new(), comments: Vec::new() };
        let parse = || Some(markdown::outline(&self.text, self.body(&STRICT))).filter(|it| *it != EMPTY).map(Arc::new);
        self.outline.get_or_init(parse).as_deref().unwrap_or(&EMPTY)
    }

    /// The outline for a reader whose body may start elsewhere.
    pub(crate) fn outline_in(&self, dialect: &'static Dialect) -> Cow<'_, Outline> {
        match self.body(dialect) {
            body if body == self.body(&STRICT) => Cow::Borrowed(self.outline()),
            body => Cow::Owned(markdown::outline(&self.text, body)),
        }
    }

    /// A line made from this file. The models mostly make the same one, and then share it.
    pub(crate) fn share_listing(&self, line: &str) -> Arc<str> {
        let first = self.listing.get_or_init(|| line.into());
        if **first == *line { first.clone() } else { line.into() }
    }

    pub(crate) fn json(&self) -> Result<Node, SyntaxError> {
        self.json_with(json::Lenience::None)
    }

    pub(crate) fn json_with(&self, lenience: json::Lenience) -> Result<Node, SyntaxError> {
        json::parse(self.readable()?, lenience)
    }

    pub(crate) fn toml(&self) -> Result<Node, SyntaxError> {
        self.readable().and_then(toml::parse)
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        self.lines().position(&self.text, offset)
    }

    /// A one-based line, without its ending.
    pub(crate) fn line(&self, number: usize) -> Option<Span> {
        self.lines().line(&self.text, number.checked_sub(1)?)
    }

    fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| Box::new(LineIndex::new(&self.text)))
    }

    fn readable(&self) -> Result<&str, SyntaxError> {
        match &self.fault {
            Some(fault) => Err(SyntaxError { message: fault.to_string(), span: Span::default(), over_limit: true }),
            None => Ok(&self.text),
        }
    }
}
