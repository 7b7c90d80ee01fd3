//! YAML 1.2 with spans. The only module that names the parser, whose API still moves.

use granit_parser::{Event, Parser, ScalarStyle, StrInput};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Field, MAX_DEPTH, Node, SyntaxError, Value};
use crate::text::Span;

/// What aliases may add to a document, in nodes plus bytes of text.
const MAX_ALIASED: usize = 256 * 1024;

pub(crate) struct Parsed {
    pub(crate) root: Node,
    /// The first repeated key. Readers disagree on whether that is an error.
    pub(crate) duplicate: Option<SyntaxError>,
}

pub(crate) fn parse(text: &str) -> Result<Parsed, SyntaxError> {
    let parser = Parser::new_from_str(text);
    let mut builder = Builder { text, parser, anchors: FxHashMap::default(), copied: 0, duplicate: None };
    let mut root = None;
    while let Some((event, span)) = builder.next()? {
        if event.is_node() && root.is_none() {
            root = Some(builder.node(event, span, 0)?);
        } else if event.is_node() {
            break;
        }
    }
    Ok(Parsed { root: root.unwrap_or_default(), duplicate: builder.duplicate })
}

struct Builder<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    anchors: FxHashMap<usize, Node>,
    copied: usize,
    duplicate: Option<SyntaxError>,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<Option<(Event<'a>, Span)>, SyntaxError> {
        let offset = |marker: &granit_parser::Marker| self.text.floor_char_boundary(marker.byte_offset().unwrap_or(0));
        match self.parser.next_event() {
            None => Ok(None),
            Some(Ok((event, span))) => Ok(Some((event, Span::new(offset(&span.start), offset(&span.end))))),
            Some(Err(error)) if error.info().contains("recursion limit") => {
                Err(SyntaxError::too_deep(Span::at(offset(error.marker()))))
            }
            Some(Err(error)) => Err(SyntaxError::new(error.info(), Span::at(offset(error.marker())))),
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Node, SyntaxError> {
        let anchor = event.anchor_id().filter(|&id| id != 0);
        let node = match event {
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id, span, depth),
            Event::Scalar { value, style, tag, .. } => {
                let is_text = !matches!(style, ScalarStyle::Plain { .. })
                    || tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                let value = if is_text { Value::String(value.into()) } else { plain(&value) };
                Node { value, span: span.trimmed(self.text) }
            }
            Event::SequenceStart { .. } => {
                let (mut items, span) = self.children(span, depth)?;
                items.shrink_to_fit();
                Node { value: Value::List(items), span }
            }
            _ => {
                let (children, span) = self.children(span, depth)?;
                Node { value: Value::Map(self.pair_up(children)), span }
            }
        };
        if let Some(id) = anchor {
            self.anchors.insert(id, node.clone());
        }
        Ok(node)
    }

    fn children(&mut self, opening: Span, depth: usize) -> Result<(Vec<Node>, Span), SyntaxError> {
        if depth == MAX_DEPTH {
            return Err(SyntaxError::too_deep(opening));
        }
        let mut children: Vec<Node> = Vec::new();
        while let Some((event, span)) = self.next()? {
            if matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
                // A block collection ends at whatever follows it, so its last child marks the end.
                let in_brackets = matches!(span.of(self.text), "]" | "}");
                let end = if in_brackets { span.end } else { children.last().map_or(span.end, |last| last.span.end) };
                return Ok((children, Span::new(opening.start, end)));
            }
            if event.is_node() {
                children.push(self.node(event, span, depth + 1)?);
            }
        }
        Err(SyntaxError::new("the collection never ends", opening))
    }

    fn alias(&mut self, id: usize, span: Span, depth: usize) -> Result<Node, SyntaxError> {
        let target = self.anchors.get(&id).ok_or_else(|| SyntaxError::new("an alias refers to itself", span))?;
        let (size, height) = measure(target);
        self.copied += size;
        if self.copied > MAX_ALIASED {
            return Err(SyntaxError::limit("aliases expand past the limit", span));
        }
        if depth + height > MAX_DEPTH {
            return Err(SyntaxError::too_deep(span));
        }
        Ok(target.clone())
    }

    fn pair_up(&mut self, children: Vec<Node>) -> Vec<Field> {
        let mut entries = Vec::with_capacity(children.len() / 2);
        let mut merged = Vec::new();
        let mut children = children.into_iter();
        while let (Some(key), Some(node)) = (children.next(), children.next()) {
            let name = key.scalar_text().unwrap_or_else(|| key.span.of(self.text).to_owned());
            if name == "<<" && node.one_or_many().iter().all(Node::is_map) {
                merged.extend(node.one_or_many().iter().flat_map(|map| map.entries().iter().cloned()));
            } else {
                entries.push(Field { key: name.into(), key_span: key.span, node });
            }
        }
        let mut seen = FxHashSet::default();
        if let Some(again) = entries.iter().find(|entry| !seen.insert(&entry.key)) {
            let message = format!("the key `{}` appears twice", again.key);
            self.duplicate.get_or_insert(SyntaxError::new(message, again.key_span));
        }
        // Lookups take the last of a key, and merged keys yield to the map's own.
        entries.splice(0..0, merged.into_iter().rev());
        entries
    }
}

/// The core schema's reading of an unquoted scalar.
fn plain(text: &str) -> Value {
    let numeric = text.trim_start_matches(['-', '+', '.']).starts_with(|char: char| char.is_ascii_digit());
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ if numeric => (text.parse().map(Value::Integer).ok())
            .or_else(|| text.parse().map(Value::Float).ok())
            .unwrap_or_else(|| Value::String(text.into())),
        _ => Value::String(text.into()),
    }
}

/// The size and the nesting of a node.
fn measure(node: &Node) -> (usize, usize) {
    let own = (32 + node.as_str().map_or(0, str::len), 0);
    let keyed = node.entries().iter().map(|entry| (entry.key.len(), &entry.node));
    node.items().iter().map(|item| (0, item)).chain(keyed).fold(own, |(size, height), (key, child)| {
        let (child_size, child_height) = measure(child);
        (size + key + child_size, height.max(child_height + 1))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_are_bytes() {
        let text = "é: 1\nname: \"ü\" # note\nlist:\n  - a\n  - b\nflow: [a]\n";
        let root = parse(text).unwrap().root;
        let written = ["name", "list", "flow"].map(|key| root.entry(key).unwrap().span().of(text));
        assert_eq!(written, ["name: \"ü\"", "list:\n  - a\n  - b", "flow: [a]"]);
    }

    #[test]
    fn own_keys_beat_merged_ones() {
        let root = parse("base: &b {name: a, description: d}\nname: own\n<<: *b\n").unwrap().root;
        assert_eq!((root.get_str("name"), root.get_str("description")), (Some("own"), Some("d")));
    }

    #[test]
    fn an_alias_bomb_is_past_a_limit() {
        let levels: Vec<_> = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
        assert!(parse(&format!("a0: &a0 x\n{}", levels.concat())).err().unwrap().over_limit);
    }
}
