//! `file:` URIs, in any editor's spelling. Each system's rules are plain string work, so any system can test them.

use std::path::{Path, PathBuf};

use percent_encoding::{percent_decode_str, percent_encode_byte};
use tower_lsp_server::ls_types::Uri;

use crate::text::escape;

#[derive(Clone, Copy, PartialEq)]
enum System {
    Unix,
    Windows,
}

const HERE: System = if cfg!(windows) { System::Windows } else { System::Unix };

/// `None` for another scheme, or a file on another machine.
pub(crate) fn to_path(uri: &Uri) -> Option<PathBuf> {
    decode(uri.as_str(), HERE).map(PathBuf::from)
}

pub(crate) fn of_path(path: &Path) -> Option<Uri> {
    encode(&path.to_string_lossy(), HERE).parse().ok()
}

/// Encodes what some editors leave raw, such as spaces and brackets.
pub(crate) fn strict(uri: &str) -> String {
    let mut strict = String::with_capacity(uri.len());
    for (at, byte) in uri.bytes().enumerate() {
        let is_escape = byte == b'%'
            && uri.as_bytes().get(at + 1..at + 3).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
        if is_escape || byte.is_ascii_alphanumeric() || b"-._~:/@!$&'()*+,;=".contains(&byte) {
            strict.push(byte.into());
        } else {
            strict += percent_encode_byte(byte);
        }
    }
    strict
}

fn decode(uri: &str, system: System) -> Option<String> {
    let (_, rest) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let (host, path) =
        rest.strip_prefix("//").map_or(("", rest), |rest| rest.split_at(rest.find('/').unwrap_or(rest.len())));
    let [host, path] = [host, path].map(|part| percent_decode_str(part).decode_utf8().ok());
    let (host, path) = (host?, path?);
    let is_local = host.is_empty() || host.eq_ignore_ascii_case("localhost");
    if system == System::Unix {
        return (is_local && path.starts_with('/')).then(|| path.into_owned());
    }
    let whole = if is_local { path.trim_start_matches('/').to_owned() } else { format!("{host}{path}") };
    let mut whole = whole.replace('/', "\\");
    if has_drive(&whole) {
        whole[..1].make_ascii_uppercase();
        return Some(whole);
    }
    (!is_local).then(|| format!("\\\\{whole}"))
}

fn encode(path: &str, system: System) -> String {
    if system == System::Unix {
        return format!("file://{}", escape::uri_path(path));
    }
    let path = path.replace('\\', "/");
    let path = path.strip_prefix("//?/UNC/").or(path.strip_prefix("//?/")).unwrap_or(path.trim_start_matches('/'));
    if has_drive(path) {
        format!("file:///{}{}", &path[..2], escape::uri_path(&path[2..]))
    } else {
        format!("file://{}", escape::uri_path(path))
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_editor_names_the_same_file() {
        for name in ["a%20b%2B%C3%A9%40%5Bx%5D%25", "a%20b+%c3%a9@%5bx%5d%25", "a%20b+%C3%A9@[x]%25", "a b+é@[x]%"] {
            for start in ["file:///r/", "file:/r/", "FILE://localhost/r/"] {
                let uri: Uri = strict(&format!("{start}{name}")).parse().unwrap();
                assert_eq!(decode(uri.as_str(), System::Unix).as_deref(), Some("/r/a b+é@[x]%"), "{uri:?}");
            }
        }
    }

    #[test]
    fn other_schemes_and_machines_have_no_path() {
        for uri in ["untitled:Untitled-1", "git:/r/CLAUDE.md", "file://server/r", "file:r", "file:///%FF"] {
            assert_eq!(decode(uri, System::Unix), None, "{uri}");
        }
    }

    #[test]
    fn windows_has_drives_and_shares() {
        for uri in [
            "file:///c%3A/My%20repo/a.md",
            "file:///C:/My%20repo/a.md",
            "file://C:/My%20repo/a.md",
            "file:///c:%5CMy%20repo%5Ca.md",
        ] {
            assert_eq!(decode(uri, System::Windows).as_deref(), Some(r"C:\My repo\a.md"), "{uri}");
        }
        assert_eq!(decode("file://server/share/a.md", System::Windows).as_deref(), Some(r"\\server\share\a.md"));
        let rows = [
            (r"C:\My repo\a.md", "file:///C:/My%20repo/a.md"),
            (r"\\?\C:\a", "file:///C:/a"),
            (r"\\server\share\a", "file://server/share/a"),
            (r"\\?\UNC\server\share\a", "file://server/share/a"),
        ];
        for (path, uri) in rows {
            assert_eq!(encode(path, System::Windows), uri);
        }
    }

    #[test]
    fn a_backslash_is_part_of_a_unix_name() {
        let path = r"/private/var/a\b #1?.md";
        assert_eq!(decode(&encode(path, System::Unix), System::Unix).as_deref(), Some(path));
    }
}
