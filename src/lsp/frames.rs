//! Reads the client's messages, and mends what editors are known to get wrong. No frame ends the server.

use std::io;
use std::io::{BufRead, Read};

use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};

use super::uri;

const MAX_MESSAGE: u64 = 64 * 1024 * 1024;
const LENGTH_HEADER: &str = "content-length:";
const MAX_HEADER_LINE: usize = 1024;

pub(crate) enum Frame {
    /// A request or a notification.
    Call(Request),
    /// The client's response to one of our requests: its id, and the result unless it is an error.
    Answer(Option<u64>, Option<Value>),
    Refused(Response),
}

/// `None` at the end of the input.
pub(crate) fn read(input: &mut impl BufRead) -> Option<Frame> {
    Some(match read_body(input)? {
        Ok(body) => decode(&body),
        Err(error) => Frame::Refused(Response::from_error(Id::Null, error)),
    })
}

pub(super) fn read_body(input: &mut impl BufRead) -> Option<Result<Vec<u8>, Error>> {
    let mut length = None;
    let length = loop {
        let line = header_line(input)?;
        // After a frame with a wrong length, the next header follows the rest of its body on one line.
        if let Some((_, digits)) = line.rsplit_once(LENGTH_HEADER) {
            length = digits.trim().parse::<u64>().ok();
        } else if line.trim().is_empty()
            && let Some(length) = length
        {
            break length;
        }
    };
    if length > MAX_MESSAGE {
        io::copy(&mut input.take(length), &mut io::sink()).ok()?;
        let message = format!("a message of {length} bytes is over the limit of {MAX_MESSAGE}").into();
        return Some(Err(Error { message, ..Error::invalid_request() }));
    }
    let mut body = Vec::with_capacity(length.try_into().ok()?);
    (input.take(length).read_to_end(&mut body).ok()? as u64 == length).then_some(Ok(body))
}

/// The end of a line, in lower case, however long the line is.
fn header_line(input: &mut impl BufRead) -> Option<String> {
    let mut line = Vec::new();
    while line.last() != Some(&b'\n') {
        line.drain(..line.len().saturating_sub(MAX_HEADER_LINE));
        input.take(MAX_HEADER_LINE as u64).read_until(b'\n', &mut line).ok().filter(|count| *count > 0)?;
    }
    Some(String::from_utf8_lossy(&line).to_ascii_lowercase())
}

fn decode(body: &[u8]) -> Frame {
    let parsed = serde_json::from_slice(body)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(body))));
    let Ok::<Value, _>(mut message) = parsed else {
        return Frame::Refused(Response::from_error(Id::Null, Error::parse_error()));
    };
    let id: Option<Id> = message.get("id").and_then(|id| serde_json::from_value(id.clone()).ok());
    let Some(method) = message.get("method").and_then(Value::as_str).map(str::to_owned) else {
        if message.get("result").or(message.get("error")).is_none() {
            return Frame::Refused(Response::from_error(id.unwrap_or(Id::Null), Error::invalid_request()));
        }
        return Frame::Answer(message["id"].as_u64(), message["error"].is_null().then(|| message["result"].take()));
    };
    let mut params = Some(message["params"].take())
        .filter(|params| !params.is_null() && *params != json!([]))
        .unwrap_or_else(|| json!({}));
    normalize(&mut params);
    if method == "initialize"
        && let Some(params) = params.as_object_mut()
    {
        params.entry("capabilities").or_insert_with(|| json!({}));
    }
    // The router refuses parameters where a method takes none.
    let call = if method == "shutdown" { Request::build(method) } else { Request::build(method).params(params) };
    Frame::Call(if let Some(id) = id { call.id(id) } else { call }.finish())
}

/// The router would drop a whole notification for one loose URI or one position that is no `u32`.
fn normalize(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(normalize),
        Value::Object(entries) => {
            for (key, value) in entries {
                match (key.as_str(), &mut *value) {
                    ("uri" | "rootUri", Value::String(text)) => *text = uri::strict(text),
                    ("line" | "character", Value::Number(number))
                        if number.as_u64().is_none_or(|number| number > u32::MAX.into()) =>
                    {
                        *value = json!(if number.as_f64().is_some_and(|number| number < 0.0) { 0 } else { u32::MAX });
                    }
                    _ => normalize(value),
                }
            }
        }
        _ => {}
    }
}

/// U+FFFD takes one UTF-16 unit too, so later positions stay right.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        mended += &rest[..at];
        rest = &rest[at..];
        let (kept, length) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (&rest[..12], 12),
            (Some(0xD800..=0xDFFF), _) => ("\\uFFFD", 6),
            _ if rest.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        mended += kept;
        rest = &rest[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let mended = without_lone_surrogates(r#""\ud83d\ude00 \ud83d \ude00\ud83d \\ud83d""#);
        assert_eq!(serde_json::from_str::<String>(&mended).unwrap(), "😀 \u{FFFD} \u{FFFD}\u{FFFD} \\ud83d");
    }

    #[test]
    fn a_message_may_reach_the_limit_and_not_pass_it() {
        for (length, fits) in [(MAX_MESSAGE, true), (MAX_MESSAGE + 1, false)] {
            let frame =
                io::Cursor::new(format!("Content-Length: {length}\r\n\r\n")).chain(io::repeat(b' ').take(length));
            let mut input = io::BufReader::new(frame.chain(&b"Content-Length: 2\r\n\r\n{}"[..]));
            assert_eq!(read_body(&mut input).unwrap().is_ok(), fits);
            assert_eq!(read_body(&mut input).unwrap().unwrap(), b"{}");
        }
    }
}
