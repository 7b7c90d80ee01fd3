//! The placeholders in a server's entry. One that cannot be filled in stays as it is written.

use crate::load::server::Surroundings;

/// `${NAME}` and `${NAME:-default}`.
pub(crate) fn in_braces(text: &str, around: &Surroundings<'_>) -> String {
    fill(text, "${", |inner| {
        let (name, default) = inner.split_once(":-").map_or((inner, None), |(name, default)| (name, Some(default)));
        (around.variable)(name).or(default.map(str::to_owned))
    })
}

/// Those, and `$NAME`.
pub(crate) fn like_a_shell(text: &str, around: &Surroundings<'_>) -> String {
    let mut pieces = text.split('$');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let length = piece.find(|char: char| !char.is_ascii_alphanumeric() && char != '_').unwrap_or(piece.len());
        let (name, rest) = piece.split_at(length);
        filled += &match (around.variable)(name) {
            Some(value) => value + rest,
            None => in_braces(&format!("${piece}"), around),
        };
    }
    filled
}

/// Replaces each run from `opening` to the next `}` with the value of what stands between them.
pub(crate) fn fill(text: &str, opening: &str, value: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = text.split(opening);
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known = piece.split_once('}').and_then(|(inner, rest)| Some(value(inner)? + rest));
        filled += &known.unwrap_or_else(|| format!("{opening}{piece}"));
    }
    filled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_shell_takes_a_bare_name() {
        let around = Surroundings { variable: &|name| (name == "A").then(|| "$A".into()), file: &|_| None };
        let text = "${A}/$A/${B:-b}/${B}/$B/$/${";
        assert_eq!(in_braces(text, &around), "$A/$A/b/${B}/$B/$/${");
        let around = Surroundings { variable: &|name| (name == "A").then(|| "a".into()), ..around };
        assert_eq!(in_braces(text, &around), "a/$A/b/${B}/$B/$/${");
        assert_eq!(like_a_shell(text, &around), "a/a/b/${B}/$B/$/${");
    }
}
