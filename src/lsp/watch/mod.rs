//! Watches what a project has read. An event only marks a path as dirty; the main loop looks at the disk itself.

#[cfg(target_os = "linux")]
mod linux;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};

use dashmap::DashSet;
use notify::event::ModifyKind;
use notify::{Config, ErrorKind, EventKind, EventKindMask, RecursiveMode, Watcher};
use rustc_hash::FxHashSet;
use tokio::sync::mpsc::UnboundedSender;

use super::Event;
use super::outbox::Outbox;
use crate::files::{Dirty, Journal, Stamp};
use crate::text::RelPath;

#[cfg(target_os = "linux")]
type SystemWatcher = linux::FolderWatcher;
#[cfg(not(target_os = "linux"))]
type SystemWatcher = notify::RecommendedWatcher;

/// On Linux a recursive watch would enter `node_modules`. Elsewhere it is one cheap call.
const WATCHES_EACH_FOLDER: bool = !cfg!(any(windows, target_os = "macos"));
/// The coarsest clock of a common file system.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// Lets a watcher share the paths that the project holds already.
trait WatchFolder: Watcher {
    fn watch_folder(&mut self, top: &Arc<Path>, folder: &RelPath) -> notify::Result<()> {
        self.watch(&folder.to_native(top), RecursiveMode::NonRecursive)
    }
}

#[cfg(not(target_os = "linux"))]
impl WatchFolder for SystemWatcher {}

pub(super) struct Watch {
    marks: Arc<Marks>,
    journals: mpsc::Sender<Journal>,
}

/// The dirty paths. As a set, they bound a storm of events.
struct Marks {
    top: Arc<Path>,
    dirty: DashSet<Dirty>,
    /// Git's index and ignore files, which may lie anywhere.
    git_files: DashSet<PathBuf>,
    /// The user's folders that are watched.
    user_folders: DashSet<RelPath>,
    /// Something was marked since the main loop last asked.
    is_fresh: AtomicBool,
    events: UnboundedSender<Event>,
}

impl Watch {
    pub(super) fn start(top: &Path, events: UnboundedSender<Event>, outbox: Outbox) -> Watch {
        let marks = Arc::new(Marks {
            top: top.into(),
            dirty: DashSet::new(),
            git_files: DashSet::new(),
            user_folders: DashSet::new(),
            is_fresh: AtomicBool::new(false),
            events,
        });
        let (journals, received) = mpsc::channel();
        let (for_events, for_thread) = (marks.clone(), marks.clone());
        std::thread::spawn(move || {
            // The default mask would report our own reads.
            let config = Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
            let mut watcher = SystemWatcher::new(move |event| for_events.hear(event), config);
            match &mut watcher {
                Ok(watcher) => {
                    Registrar { watcher, marks: &for_thread, outbox: &outbox, has_warned: false }.run(&received);
                }
                Err(error) => warn(&outbox, &format!("cannot watch files ({error})")),
            }
        });
        Watch { marks, journals }
    }

    pub(super) fn follow(&self, journal: Journal) {
        if !journal.is_empty() {
            _ = self.journals.send(journal);
        }
    }

    /// Whether anything was marked since this was last asked.
    pub(super) fn take_fresh(&self) -> bool {
        self.marks.is_fresh.swap(false, Ordering::AcqRel)
    }

    pub(super) fn mark(&self, path: RelPath) {
        self.marks.mark(Dirty::Path(path));
    }

    pub(super) fn take_dirty(&self) -> Vec<Dirty> {
        let mut taken = Vec::new();
        self.take_fresh();
        self.marks.dirty.retain(|dirty| {
            taken.push(dirty.clone());
            false
        });
        taken
    }
}

impl Marks {
    fn mark(&self, dirty: Dirty) {
        self.dirty.insert(dirty);
        if !self.is_fresh.swap(true, Ordering::AcqRel) {
            _ = self.events.send(Event::Disk);
        }
    }

    fn hear(&self, event: notify::Result<notify::Event>) {
        // After an overflow or a failure, anything may have changed.
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            self.user_folders.iter().for_each(|folder| self.mark(Dirty::Path(folder.clone())));
            return self.mark(Dirty::Path(RelPath::default()));
        };
        let keeps_its_name = matches!(event.kind, EventKind::Modify(kind) if !matches!(kind, ModifyKind::Name(_)));
        for native in &event.paths {
            if self.git_files.iter().any(|file| *file == *native || (!keeps_its_name && file.starts_with(native))) {
                self.mark(Dirty::Git);
            }
            let own = RelPath::from_native(&self.top, native).filter(|path| !path.as_str().starts_with(".git/"));
            for path in own.into_iter().chain(self.of_user(native)) {
                self.mark(if keeps_its_name && native.is_dir() { Dirty::Listing(path) } else { Dirty::Path(path) });
            }
        }
    }

    fn of_user(&self, native: &Path) -> Option<RelPath> {
        let path = (!self.user_folders.is_empty()).then(|| RelPath::of_user(&self.top, native))?;
        path.filter(|path| self.user_folders.contains(&path.parent()))
    }
}

/// Adds watches off the main thread, and then looks for the writes that came before them.
struct Registrar<'a> {
    watcher: &'a mut dyn WatchFolder,
    marks: &'a Marks,
    outbox: &'a Outbox,
    has_warned: bool,
}

impl Registrar<'_> {
    fn run(&mut self, journals: &mpsc::Receiver<Journal>) {
        for journal in journals {
            self.register(journal);
        }
    }

    fn register(&mut self, mut journal: Journal) {
        let top = &self.marks.top;
        if journal.listed.iter().any(RelPath::is_top) {
            // A folder that some process is in gets no event for its own removal.
            if let Some(parent) = top.parent() {
                _ = self.watcher.watch(parent, RecursiveMode::NonRecursive);
            }
            if WATCHES_EACH_FOLDER {
                _ = self.watcher.watch(&top.join(".git"), RecursiveMode::NonRecursive);
            } else {
                let outcome = self.watcher.watch(top, RecursiveMode::Recursive);
                self.has_room(outcome);
            }
        }
        for folder in journal.listed.iter().filter(|folder| folder.is_users()) {
            self.marks.user_folders.insert(folder.clone());
            if !WATCHES_EACH_FOLDER {
                _ = self.watcher.watch_folder(top, folder);
            }
        }
        if WATCHES_EACH_FOLDER {
            // If the watches run out, the folders that hold inputs have theirs.
            let holding: FxHashSet<&str> = journal.read.iter().flat_map(|(path, _)| path.lineage()).collect();
            journal.listed.sort_by_key(|folder| !holding.contains(folder.as_str()));
            for folder in &journal.listed {
                let outcome = self.watcher.watch_folder(top, folder);
                if !self.has_room(outcome) {
                    break;
                }
            }
        }
        for file in &journal.git_files {
            let Some(folder) = file.parent() else { continue };
            let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
            self.marks.git_files.insert(folder.join(file.file_name().unwrap_or_default()));
            if WATCHES_EACH_FOLDER || !folder.starts_with(&self.marks.top) {
                _ = self.watcher.watch(&folder, RecursiveMode::NonRecursive);
            }
        }
        self.find_missed(&journal);
    }

    /// A folder that is gone or unreadable fails by itself, and its parent's watch tells of any change.
    fn has_room(&mut self, outcome: notify::Result<()>) -> bool {
        let is_full = outcome.is_err_and(|error| matches!(error.kind, ErrorKind::MaxFilesWatch));
        if is_full && !std::mem::replace(&mut self.has_warned, true) {
            warn(self.outbox, "the system is out of file watches; raise fs.inotify.max_user_watches");
        }
        !is_full
    }

    fn find_missed(&self, journal: &Journal) {
        let metadata = |path: &RelPath| path.to_native(&self.marks.top).symlink_metadata().ok();
        let since = journal.since.and_then(|since| since.checked_sub(CLOCK_STEP)).unwrap_or(SystemTime::UNIX_EPOCH);
        let is_recent = |metadata: &std::fs::Metadata| metadata.modified().is_ok_and(|time| time >= since);
        for folder in journal.listed.iter().filter(|folder| metadata(folder).is_none_or(|it| is_recent(&it))) {
            self.marks.mark(Dirty::Listing(folder.clone()));
        }
        if journal.since.is_some()
            && journal.git_files.iter().any(|file| file.metadata().is_ok_and(|it| is_recent(&it)))
        {
            self.marks.mark(Dirty::Git);
        }
        // A second write within one step of the clock leaves the stamp alone, so a new file is read once more.
        let new: FxHashSet<&str> = journal.listed.iter().map(RelPath::as_str).collect();
        for (path, stamp) in &journal.read {
            if metadata(path)
                .is_none_or(|now| Stamp::of(&now) != *stamp || (is_recent(&now) && new.contains(path.split().0)))
            {
                self.marks.mark(Dirty::Path(path.clone()));
            }
        }
    }
}

fn warn(outbox: &Outbox, cause: &str) {
    outbox.warn(&format!("{cause}. Changes made outside the editor may go unseen"));
    outbox.flush();
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marks(top: &Path) -> Marks {
        Marks {
            top: top.into(),
            dirty: DashSet::new(),
            git_files: DashSet::new(),
            user_folders: DashSet::new(),
            is_fresh: AtomicBool::new(false),
            events: tokio::sync::mpsc::unbounded_channel().0,
        }
    }

    #[test]
    fn an_overflow_marks_everything() {
        let marks = marks(Path::new("/r"));
        marks.hear(Ok(notify::Event::new(EventKind::Other).set_flag(notify::event::Flag::Rescan)));
        assert!(marks.dirty.contains(&Dirty::Path(RelPath::default())));
    }

    /// Has room for one watch.
    #[cfg(target_os = "linux")]
    struct Scarce(Vec<PathBuf>);

    #[cfg(target_os = "linux")]
    impl WatchFolder for Scarce {}

    #[cfg(target_os = "linux")]
    impl Watcher for Scarce {
        fn new<F: notify::EventHandler>(_: F, _: Config) -> notify::Result<Scarce> {
            Ok(Scarce(Vec::new()))
        }

        fn watch(&mut self, path: &Path, _: RecursiveMode) -> notify::Result<()> {
            self.0.is_empty().then(|| self.0.push(path.to_owned())).ok_or(notify::Error::new(ErrorKind::MaxFilesWatch))
        }

        fn unwatch(&mut self, _: &Path) -> notify::Result<()> {
            Ok(())
        }

        fn kind() -> notify::WatcherKind {
            notify::WatcherKind::NullWatcher
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn when_watches_run_out_the_inputs_have_theirs_and_the_user_hears_once() {
        use std::io::Read;

        let top = tempfile::tempdir().unwrap();
        let (mut watcher, (mut said, writer)) = (Scarce(Vec::new()), std::io::pipe().unwrap());
        let outbox = Outbox::new(writer);
        let mut registrar =
            Registrar { watcher: &mut watcher, marks: &marks(top.path()), outbox: &outbox, has_warned: false };
        for _ in 0..2 {
            let read = vec![(RelPath::new("b/CLAUDE.md"), Stamp::of(&top.path().metadata().unwrap()))];
            registrar.register(Journal {
                listed: ["a", "b", "c"].map(RelPath::new).into(),
                read,
                ..Journal::default()
            });
        }
        drop(outbox);
        let mut text = String::new();
        said.read_to_string(&mut text).unwrap();
        assert_eq!(watcher.0, [top.path().join("b")]);
        assert_eq!(text.matches("out of file watches").count(), 1);
    }
}
