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
                assert!(!to.exists(), "the move overwrites {}", to.display());
                std::fs::rename(from, to).unwrap();
            }
            Some("delete") => std::fs::remove_dir(repo.root.join(client.path(&change["uri"]))).unwrap(),
            _ => {
                let path = client.path(&change["textDocument"]["uri"]);
                let saved = repo.read(&path);
                // An editor hides a byte order mark.
                let mut content = saved.trim_start_matches('\u{FEFF}').to_owned();
                let mark = &saved[..saved.len() - content.len()];
                let span = |edit: &Value| ["start", "end"].map(|side| offset(&content, &edit["range"][side]));
                let mut edits: Vec<_> =
                    items(&change["edits"]).iter().map(|it| (span(it), text(&it["newText"]))).collect();
                edits.sort_by_key(|(span, _)| *span);
                assert!(edits.is_sorted_by(|a, b| a.0[1] <= b.0[0]), "the edits overlap");
                for ([start, end], new) in edits.into_iter().rev() {
                    content.replace_range(start..end, new);
                }
                repo.write(&path, format!("{mark}{content}"));
            }
        }
    }
}
