//! The text that a session gets from a file.

use std::sync::Arc;

use crate::files::File;
use crate::text::Span;
use crate::tokens::Tokenizer;

/// The text that a session gets from a file, and the way back from that text to the file.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub(crate) file: File,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Slice(Span),
    Pieces(Box<Pieces>),
    /// Built from decoded values that stand somewhere in `source`.
    Composed {
        text: Arc<str>,
        source: Span,
    },
}

#[derive(Clone, Debug)]
struct Pieces {
    text: String,
    /// Where each piece begins in `text`, and in the file.
    starts: Vec<(usize, usize)>,
}

impl Excerpt {
    pub(crate) fn slice(file: &File, span: Span) -> Excerpt {
        Excerpt { file: file.clone(), content: Content::Slice(span) }
    }

    pub(crate) fn pieces(file: &File, pieces: &[Span], between: &str) -> Excerpt {
        let mut merged: Vec<Span> = Vec::new();
        for piece in pieces {
            match merged.last_mut() {
                Some(last) if Span::new(last.end, piece.start).of(file.text()) == between => last.end = piece.end,
                _ => merged.push(*piece),
            }
        }
        if merged.len() <= 1 {
            return Excerpt::slice(file, merged.pop().unwrap_or_default());
        }
        let (mut text, mut starts) = (String::new(), Vec::new());
        for piece in merged {
            text += if starts.is_empty() { "" } else { between };
            starts.push((text.len(), piece.start));
            text += piece.of(file.text());
        }
        Excerpt { file: file.clone(), content: Content::Pieces(Box::new(Pieces { text, starts })) }
    }

    pub(crate) fn composed(file: &File, text: impl AsRef<str>, source: Span) -> Excerpt {
        Excerpt {
            file: file.clone(),
            content: Content::Composed { text: file.doc.share_listing(text.as_ref()), source },
        }
    }

    pub(crate) fn text(&self) -> &str {
        match &self.content {
            Content::Slice(span) => span.of(self.file.text()),
            Content::Pieces(pieces) => &pieces.text,
            Content::Composed { text, .. } => text,
        }
    }

    pub(crate) fn tokens(&self, tokenizer: Tokenizer) -> usize {
        match self.content {
            Content::Slice(span) => self.file.doc.tokens(span, tokenizer),
            _ => tokenizer.count(self.text()),
        }
    }

    /// Whether it is the file's own text, and not made of its values.
    pub(crate) fn is_verbatim(&self) -> bool {
        !matches!(self.content, Content::Composed { .. })
    }

    /// Where a span of the text stands in the file, or for composed text the part of the file to search.
    pub(crate) fn locate(&self, span: Span) -> Result<Span, Span> {
        match &self.content {
            Content::Slice(whole) => Ok(span.shifted(whole.start)),
            Content::Pieces(pieces) => {
                let starts = &pieces.starts;
                let back = |offset: usize, before: usize| {
                    let (ours, theirs) = starts[starts.partition_point(|(start, _)| *start < before).saturating_sub(1)];
                    theirs + offset.saturating_sub(ours)
                };
                Ok(Span::new(back(span.start, span.start + 1), back(span.end, span.end)))
            }
            Content::Composed { source, .. } => Err(*source),
        }
    }
}
