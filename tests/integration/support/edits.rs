use serde_json::Value;

use super::client::offset;
use super::{Client, Repo, items, text};

/// Applies a workspace edit to the disk, as an editor that saves at once would.
pub(crate) fn apply_edit(repo: &Repo, client: &Client, edit: &Value) {
    for change in items(&edit["documentChanges"]) {
        match change["kind"].as_str() {
            Some("create") => {
                assert_eq!(change["options"]["ignoreIfExists"], true);
                std::fs::File::create_new(repo.place(&client.path(&change["uri"]))).unwrap();
            }
            Some("rename") => {
                let [from, to] = ["oldUri", "newUri"].map(|key| repo.place(&client.path(&change[key])));
                // Where letter case does not count, a file that is respelt finds itself there.
                let is_taken = to.exists() && to.canonicalize().ok() != from.canonicalize().ok();
                assert!(!is_taken, "the move overwrites {}", to.display());
                // In two steps, as Wine 8 drops a change of letter case alone.
                let between = repo.outside().join("moving");
                std::fs::rename(from, &between).and_then(|()| std::fs::rename(between, to)).unwrap();
            }
            Some("delete") => std::fs::remove_dir(repo.root.join(client.path(&change["uri"]))).unwrap(),
            _ => {
                let path = client.path(&change["textDocument"]["uri"]);
                repo.write(&path, edited(&repo.read(&path), &change["edits"]));
            }
        }
    }
}

/// A saved file after some text edits. An editor hides its byte order mark.
pub(crate) fn edited(saved: &str, edits: &Value) -> String {
    let mut content = saved.trim_start_matches('\u{FEFF}').to_owned();
    let mark = &saved[..saved.len() - content.len()];
    for (bytes, new) in splices(&content, edits) {
        content.replace_range(bytes, new);
    }
    format!("{mark}{content}")
}

/// Text edits by their bytes, the last first.
pub(crate) fn splices<'a>(content: &str, edits: &'a Value) -> Vec<(std::ops::Range<usize>, &'a str)> {
    let span = |edit: &Value| ["start", "end"].map(|side| offset(content, &edit["range"][side]));
    let mut edits: Vec<_> = items(edits).iter().map(|it| (span(it), text(&it["newText"]))).collect();
    edits.sort_by_key(|(span, _)| *span);
    assert!(edits.is_sorted_by(|a, b| a.0[1] <= b.0[0]), "the edits overlap");
    edits.into_iter().rev().map(|([start, end], new)| (start..end, new)).collect()
}
