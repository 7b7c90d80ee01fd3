//! Text in, values and problems out. Nothing here knows of files.

pub(crate) mod frontmatter;
pub(crate) mod gate;
pub(crate) mod glob;
pub(crate) mod json;
pub(crate) mod markdown;
pub(crate) mod plain_imports;
pub(crate) mod requirement;
pub(crate) mod toml;
pub(crate) mod toml_words;
pub(crate) mod yaml;

use compact_str::CompactString;

use crate::text::Span;

/// How deep YAML, JSON and TOML may nest.
const MAX_DEPTH: usize = 64;

/// A value of any of the three data formats, with its place in the text.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Node {
    pub(crate) value: Value,
    pub(crate) span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Value {
    #[default]
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    String(Box<str>),
    List(Vec<Node>),
    Map(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    pub(crate) key: CompactString,
    pub(crate) key_span: Span,
    pub(crate) node: Node,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SyntaxError {
    pub(crate) message: String,
    pub(crate) span: Span,
    /// The text may well be valid, but is past one of our limits.
    pub(crate) over_limit: bool,
}

impl SyntaxError {
    pub(crate) fn new(message: impl Into<String>, span: Span) -> SyntaxError {
        SyntaxError { message: message.into(), span, over_limit: false }
    }

    fn limit(message: impl Into<String>, span: Span) -> SyntaxError {
        SyntaxError { message: message.into(), span, over_limit: true }
    }

    fn too_deep(span: Span) -> SyntaxError {
        SyntaxError::limit(format!("nested deeper than the limit of {MAX_DEPTH} levels"), span)
    }
}

impl Node {
    pub(crate) fn empty_map() -> Node {
        Node { value: Value::Map(Vec::new()), span: Span::default() }
    }

    /// Of a repeated key, the last.
    pub(crate) fn entry(&self, key: &str) -> Option<&Field> {
        self.entries().iter().rfind(|entry| &*entry.key == key)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    pub(crate) fn get_str(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub(crate) fn get_bool(&self, key: &str) -> Option<bool> {
        self.get(key)?.as_bool()
    }

    /// The field under `key`, if it says yes in any spelling of [`Node::as_loose_bool`].
    pub(crate) fn switched_on(&self, key: &str) -> Option<&Field> {
        self.entry(key).filter(|field| field.node.as_loose_bool() == Some(true))
    }

    /// The field whose key stands at this very span.
    pub(crate) fn entry_at(&self, key_span: Span) -> Option<&Field> {
        self.entries().iter().find(|field| field.key_span == key_span)
    }

    /// The entries of the map under `key`; none if there is no such map.
    pub(crate) fn entries_of(&self, key: &str) -> &[Field] {
        self.get(key).map_or(&[], Node::entries)
    }

    /// The items of the list under `key`; none if there is no such list.
    pub(crate) fn items_of(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    /// The items of the list under `key`, or else that one value.
    pub(crate) fn values_of(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::one_or_many)
    }

    pub(crate) fn entries(&self) -> &[Field] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    pub(crate) fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// A list's items, or else the value itself.
    pub(crate) fn one_or_many(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    pub(crate) fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(value) = self.value { Some(value) } else { None }
    }

    pub(crate) fn as_integer(&self) -> Option<i64> {
        if let Value::Integer(value) = self.value { Some(value) } else { None }
    }

    pub(crate) fn as_count(&self) -> Option<usize> {
        self.as_integer()?.try_into().ok()
    }

    pub(crate) fn as_number(&self) -> Option<f64> {
        match self.value {
            Value::Integer(value) => Some(value as f64),
            Value::Float(value) => Some(value),
            _ => None,
        }
    }

    /// A string, number or boolean as text.
    pub(crate) fn scalar_text(&self) -> Option<String> {
        match &self.value {
            Value::String(text) => Some(text.to_string()),
            Value::Bool(value) => Some(value.to_string()),
            Value::Integer(value) => Some(value.to_string()),
            Value::Float(value) => Some(value.to_string()),
            _ => None,
        }
    }

    /// A boolean in any spelling that Claude Code and `ai-rulez generate` take.
    pub(crate) fn as_loose_bool(&self) -> Option<bool> {
        match self.scalar_text()?.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub(crate) fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub(crate) fn is_null(&self) -> bool {
        self.value == Value::Null
    }

    pub(crate) fn is_list_of(&self, fits: impl Fn(&Node) -> bool) -> bool {
        matches!(&self.value, Value::List(items) if items.iter().all(fits))
    }

    pub(crate) fn is_map_of(&self, fits: impl Fn(&Node) -> bool) -> bool {
        matches!(&self.value, Value::Map(entries) if entries.iter().all(|entry| fits(&entry.node)))
    }

    pub(crate) fn is_string(&self) -> bool {
        self.as_str().is_some()
    }

    /// Rewrites every span in the tree.
    pub(crate) fn map_spans(&mut self, map: &impl Fn(Span) -> Span) {
        self.span = map(self.span);
        match &mut self.value {
            Value::List(items) => items.iter_mut().for_each(|item| item.map_spans(map)),
            Value::Map(entries) => {
                for entry in entries {
                    entry.key_span = map(entry.key_span);
                    entry.node.map_spans(map);
                }
            }
            _ => {}
        }
    }
}

impl Field {
    /// Where a YAML value would start. Blanks may stand before the colon.
    pub(crate) fn after_colon(&self, text: &str) -> usize {
        let end = self.key_span.end;
        Span::new(end, text.len()).of(text).find(':').map_or(end, |colon| end + colon + 1)
    }

    /// From the key to the end of the value.
    pub(crate) fn span(&self) -> Span {
        Span::new(self.key_span.start, self.node.span.end.max(self.key_span.end))
    }
}

/// The span of a string literal without its quotes.
pub(crate) fn unquoted(span: Span, text: &str) -> Span {
    let written = span.of(text);
    let quote = ["\"\"\"", "'''", "\"", "'"]
        .into_iter()
        .find(|quote| written.len() >= 2 * quote.len() && written.starts_with(quote) && written.ends_with(quote));
    quote.map_or(span, |quote| Span::new(span.start + quote.len(), span.end - quote.len()))
}
