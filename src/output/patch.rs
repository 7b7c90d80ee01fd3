//! A draft as a patch that `git apply` takes.

use similar::TextDiff;

use crate::fix::draft::Draft;
use crate::text::{RelPath, escape};

/// Paths count from the top of the repository.
pub(crate) fn patch(draft: &Draft) -> String {
    draft.changed().into_iter().map(|(path, origin)| file(draft, origin, path)).collect()
}

fn file(draft: &Draft, origin: Option<&RelPath>, path: &RelPath) -> String {
    let (old_name, new_name) = (name("a/", origin.unwrap_or(path)), name("b/", path));
    let kind = match origin {
        None => "new file mode 100644\n".to_owned(),
        Some(origin) if origin != path => format!("rename from {}\nrename to {}\n", name("", origin), name("", path)),
        Some(_) => String::new(),
    };
    let hunks = draft.texts.get(path).map(|rewrite| {
        let old = rewrite.old.as_ref().map(|old| old.doc.mark().to_owned() + old.text()).unwrap_or_default();
        let source = if origin.is_some() { &old_name } else { "/dev/null" };
        match hunks(&old, &rewrite.text) {
            hunks if hunks.is_empty() => hunks,
            hunks => format!("--- {source}\n+++ {new_name}\n{hunks}"),
        }
    });
    format!("diff --git {old_name} {new_name}\n{kind}{}", hunks.unwrap_or_default())
}

/// The library's own writer takes a lone CR for the end of a line, and Git does not.
fn hunks(old: &str, new: &str) -> String {
    let [old, new]: [Vec<&str>; 2] = [old, new].map(|text| text.split_inclusive('\n').collect());
    let diff = TextDiff::configure().diff_slices(&old, &new);
    let mut lines = Vec::new();
    for hunk in diff.unified_diff().iter_hunks() {
        lines.push(format!("{}\n", hunk.header()));
        for change in hunk.iter_changes() {
            let line = change.value();
            let end = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            lines.push(format!("{}{line}{end}", change.tag()));
        }
    }
    lines.concat()
}

/// Git takes an odd name in quotes, with the escapes of C.
fn name(side: &str, path: &RelPath) -> String {
    let plain = format!("{side}{path}");
    if escape::line(&plain) == plain && !plain.contains(['"', '\\']) {
        return plain;
    }
    let byte = |byte: u8| match byte {
        b' ' | b'!' | b'#'..=b'[' | b']'..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", plain.bytes().map(byte).collect::<String>())
}
