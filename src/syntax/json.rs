//! JSON, as the clients read it.

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};

use super::{Field, MAX_DEPTH, Node, SyntaxError, Value};
use crate::text::Span;

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// What a reader allows beyond the standard.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lenience {
    None,
    Comments,
    CommentsAndCommas,
}

pub(crate) fn parse(text: &str, lenience: Lenience) -> Result<Node, SyntaxError> {
    let options = ParseOptions {
        allow_comments: lenience >= Lenience::Comments,
        allow_trailing_commas: lenience == Lenience::CommentsAndCommas,
        ..STRICT
    };
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).map_err(|error| {
        let span = Span::new(error.range().start, error.range().end);
        match error.kind() {
            jsonc_parser::errors::ParseErrorKind::NestingDepthExceeded => SyntaxError::too_deep(span),
            kind => SyntaxError::new(kind.to_string().to_lowercase(), span),
        }
    })?;
    convert(&parsed.value.ok_or_else(|| SyntaxError::new("the file is empty", Span::default()))?, 0)
}

fn convert(value: &ast::Value<'_>, depth: usize) -> Result<Node, SyntaxError> {
    let span = span_of(value);
    let value = match value {
        ast::Value::Array(_) | ast::Value::Object(_) if depth == MAX_DEPTH => return Err(SyntaxError::too_deep(span)),
        ast::Value::StringLit(literal) => Value::String(literal.value.as_ref().into()),
        ast::Value::NumberLit(literal) => match literal.value.parse() {
            Ok(integer) => Value::Integer(integer),
            Err(_) => Value::Float(literal.value.parse().unwrap_or(f64::NAN)),
        },
        ast::Value::BooleanLit(literal) => Value::Bool(literal.value),
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::Array(array) => {
            Value::List(array.elements.iter().map(|item| convert(item, depth + 1)).collect::<Result<_, _>>()?)
        }
        ast::Value::Object(object) => {
            let entries = object.properties.iter().map(|property| {
                let node = convert(&property.value, depth + 1)?;
                Ok(Field { key: property.name.as_str().into(), key_span: span_of(&property.name), node })
            });
            Value::Map(entries.collect::<Result<_, _>>()?)
        }
    };
    Ok(Node { value, span })
}

fn span_of(part: &impl Ranged) -> Span {
    Span::new(part.start(), part.end())
}
