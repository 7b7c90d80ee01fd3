//! TOML with spans. A table's span is its header.

use toml_edit::{Document, Item, Key, Table, TableLike};

use super::{Field, MAX_DEPTH, Node, SyntaxError, Value};
use crate::text::{Span, squash};

pub(crate) fn parse(text: &str) -> Result<Node, SyntaxError> {
    let document = Document::parse(text).map_err(|error| {
        let span = error.span().map(Span::from).unwrap_or_default();
        if error.message().contains("recurs") {
            return SyntaxError::too_deep(span);
        }
        SyntaxError::new(squash(error.message()), span)
    })?;
    map(document.as_table(), Span::default(), 0)
}

fn map(table: &dyn TableLike, span: Span, depth: usize) -> Result<Node, SyntaxError> {
    if depth >= MAX_DEPTH {
        return Err(SyntaxError::too_deep(span));
    }
    let entries = table.iter().map(|(key, item)| {
        let key_span = table.key(key).and_then(Key::span).map_or(span, Span::from);
        let headed = |table: &Table| map(table, table.span().map_or(key_span, Span::from), depth + 1);
        let node = match item {
            Item::None => Node::default(),
            Item::Value(inner) => value(inner, key_span, depth + 1)?,
            Item::Table(table) => headed(table)?,
            Item::ArrayOfTables(tables) => {
                Node { value: Value::List(tables.iter().map(headed).collect::<Result<_, _>>()?), span: key_span }
            }
        };
        Ok(Field { key: key.into(), key_span, node })
    });
    Ok(Node { value: Value::Map(entries.collect::<Result<_, _>>()?), span })
}

fn value(source: &toml_edit::Value, fallback: Span, depth: usize) -> Result<Node, SyntaxError> {
    let span = source.span().map_or(fallback, Span::from);
    let value = match source {
        toml_edit::Value::String(text) => Value::String(text.value().as_str().into()),
        toml_edit::Value::Integer(number) => Value::Integer(*number.value()),
        toml_edit::Value::Float(number) => Value::Float(*number.value()),
        toml_edit::Value::Boolean(flag) => Value::Bool(*flag.value()),
        toml_edit::Value::Datetime(date) => Value::String(date.value().to_string().into()),
        toml_edit::Value::Array(_) if depth >= MAX_DEPTH => return Err(SyntaxError::too_deep(span)),
        toml_edit::Value::Array(items) => {
            Value::List(items.iter().map(|item| value(item, span, depth + 1)).collect::<Result<_, _>>()?)
        }
        toml_edit::Value::InlineTable(table) => return map(table, span, depth),
    };
    Ok(Node { value, span })
}
