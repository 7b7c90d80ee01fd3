//! Keeps a repository's text inert in whatever we write it into.

use std::borrow::Cow;
use std::fmt::Write;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// A name in a message, quoted as Go's `%q` does, since acceptances match on that form.
pub(crate) fn quoted(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2) + "\"";
    for char in text.chars() {
        match char {
            '"' | '\\' => out.extend(['\\', char]),
            _ if is_hidden(char) || (char.is_whitespace() && char != ' ') => push_escape(&mut out, char),
            _ => out.push(char),
        }
    }
    out + "\""
}

/// One line for a terminal: no escape codes, line breaks or direction overrides.
pub(crate) fn line(text: &str) -> Cow<'_, str> {
    escape_where(text, is_hidden)
}

/// Several lines for a terminal.
pub(crate) fn lines(text: &str) -> String {
    escape_where(&text.replace("\r\n", "\n"), |char| is_hidden(char) && !matches!(char, '\n' | '\t')).into_owned()
}

/// Inline Markdown with no markup, link, image or HTML of its own.
pub(crate) fn markdown(text: &str) -> String {
    let mut out = String::new();
    // Bare addresses and mentions become links without any markup, so they go into code spans.
    for word in line(text).split_inclusive(' ') {
        if word.contains("://") || word.contains("www.") || word.contains('@') {
            out += &code(word.trim_end());
            out += &word[word.trim_end().len()..];
            continue;
        }
        for (at, char) in word.char_indices() {
            // An underscore inside a word is no markup, and some editors show every backslash.
            let is_inner = char == '_'
                && word[..at].ends_with(char::is_alphanumeric)
                && word[at + 1..].starts_with(char::is_alphanumeric);
            if "\\`*_[]<>|&~$#".contains(char) && !is_inner {
                out.push('\\');
            }
            out.push(char);
        }
    }
    out
}

/// A Markdown code span that the text cannot close.
pub(crate) fn code(text: &str) -> String {
    let text = line(text);
    let longest = text.split(|char| char != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// Text for an XML element or attribute.
pub(crate) fn xml(text: &str) -> String {
    let text = escape_where(text, |char| is_hidden(char) || matches!(char, '\u{FFFE}' | '\u{FFFF}'));
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// The same JSON, with nothing in it that a terminal would act on.
pub(crate) fn json(json: String) -> String {
    let is_raw = |char: char| char >= '\u{7F}' && is_hidden(char);
    if json.bytes().all(|byte| byte < 0x7F) {
        return json;
    }
    let mut out = String::with_capacity(json.len());
    for char in json.chars() {
        if is_raw(char) { _ = write!(out, "\\u{:04x}", u32::from(char)) } else { out.push(char) }
    }
    out
}

/// A relative path as the target of a Markdown link.
pub(crate) fn link(path: &str) -> String {
    let mut out = String::new();
    for char in path.chars() {
        if !char.is_ascii() || char.is_ascii_alphanumeric() || "/.-_+,=".contains(char) {
            out.push(char);
        } else {
            _ = write!(out, "%{:02X}", u32::from(char));
        }
    }
    out
}

/// A glob that matches this path literally. The dialects that we write have classes but no backslash.
pub(crate) fn glob(path: &str) -> String {
    let mut out = String::new();
    for (at, char) in path.char_indices() {
        // A pattern is trimmed before use.
        let at_edge = at == 0 || at + char.len_utf8() == path.len();
        if "*?[{}".contains(char) || (char == ' ' && at_edge) {
            out.extend(['[', char, ']']);
        } else if char.is_whitespace() && at_edge {
            // A class holds only single bytes.
            out.extend(['{', char, '}']);
        } else {
            out.push(char);
        }
    }
    out
}

/// A slash-separated path as a URI has it.
pub(crate) fn uri_path(path: &str) -> String {
    const KEPT: AsciiSet = NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(path, &KEPT).to_string()
}

/// A one-line TOML string.
pub(crate) fn toml(text: &str) -> String {
    if text.contains('"') && !text.contains('\'') && !text.contains(char::is_control) {
        return format!("'{text}'");
    }
    double_quoted(text)
}

/// A string that JSON, TOML and YAML all read as `text`.
pub(crate) fn double_quoted(text: &str) -> String {
    let mut out = String::from('"');
    for char in text.chars() {
        match char {
            '"' | '\\' => out.extend(['\\', char]),
            '\n' => out += "\\n",
            _ if is_hidden(char) => _ = write!(out, "\\u{:04X}", u32::from(char)),
            _ => out.push(char),
        }
    }
    out + "\""
}

fn is_hidden(char: char) -> bool {
    char.is_control() || matches!(char, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}')
}

fn escape_where(text: &str, unsafe_char: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&unsafe_char) {
        return text.into();
    }
    let mut out = String::new();
    for char in text.chars() {
        if unsafe_char(char) { push_escape(&mut out, char) } else { out.push(char) }
    }
    out.into()
}

fn push_escape(out: &mut String, char: char) {
    _ = match char {
        '\n' | '\r' | '\t' => write!(out, "{}", char.escape_default()),
        ..='\x7F' => write!(out, "\\x{:02x}", u32::from(char)),
        _ => write!(out, "\\u{:04x}", u32::from(char)),
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_text_has_no_escape_codes() {
        assert_eq!(line("a\x1b[31m\n\u{9b}é"), "a\\x1b[31m\\n\\u009bé");
        assert_eq!(quoted("a\"\\\t"), r#""a\"\\\t""#);
    }

    #[test]
    fn markdown_has_no_links() {
        assert_eq!(markdown("![x](y) https://a.example <b>"), "!\\[x\\](y) `https://a.example` \\<b\\>");
        assert_eq!(code("a`b"), "`` a`b ``");
    }

    #[test]
    fn toml_strings_read_back() {
        for text in ["plain", "a \"b\"", "it's \"x\"", "two\nlines\\", "\x7f\u{202e}"] {
            let document: toml_edit::DocumentMut = format!("key = {}", toml(text)).parse().unwrap();
            assert_eq!(document["key"].as_str(), Some(text));
        }
    }
}
