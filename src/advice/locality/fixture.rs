//! Repositories of empty files, for the tests.

use std::fs;
use std::sync::Arc;

use super::Locator;
use crate::files::{ClientFolders, Document, File, Files, Store};
use crate::text::RelPath;

pub(super) struct Repository {
    pub(super) files: Files,
    _folder: tempfile::TempDir,
}

impl Repository {
    /// A `#` stands for ten files, `f0` to `f9`.
    pub(super) fn of(paths: &[&str]) -> Repository {
        let folder = tempfile::tempdir().unwrap();
        for path in paths.iter().flat_map(|path| (0..10).map(|number| path.replace('#', &format!("f{number}")))) {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        let clients = ClientFolders { entered: Vec::new(), skipped: Vec::new() };
        let files = Files::new(folder.path().to_owned(), RelPath::default(), clients, Store::Disk);
        Repository { files, _folder: folder }
    }

    pub(super) fn shop() -> Repository {
        Repository::of(&[
            "services/billing/src/#.ts",
            "services/billing/src/ledger.ts",
            "services/billing/src/retry.ts",
            "services/billing/src/tax-table.ts",
            "services/search/src/#.ts",
            "web/package.json",
            "web/#.tsx",
        ])
    }

    pub(super) fn locator(&self) -> Locator<'_> {
        Locator::new(&self.files, &RelPath::default())
    }
}

pub(super) fn file(text: &str) -> File {
    File { doc: Arc::new(Document::from_text(text.to_owned())), ..File::absent(&RelPath::new("notes.md")) }
}
