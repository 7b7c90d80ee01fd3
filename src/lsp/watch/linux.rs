//! A watcher of single folders. notify's own keeps four copies of each path, which in a large repository is a sixth
//! of the server's memory.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use inotify::{EventMask, Inotify, WatchMask, Watches};
use notify::event::{Flag, ModifyKind};
use notify::{Config, Error, ErrorKind, Event, EventHandler, EventKind, RecursiveMode, Result, Watcher, WatcherKind};
use rustc_hash::FxHashMap;

use super::WatchFolder;
use crate::text::RelPath;

/// By watch descriptor. A folder that moves keeps its descriptor, and gets its new path when it is watched again.
type Folders = Mutex<FxHashMap<i32, (Arc<Path>, RelPath)>>;

pub(super) struct FolderWatcher {
    watches: Watches,
    folders: Arc<Folders>,
}

impl Watcher for FolderWatcher {
    fn new<F: EventHandler>(handler: F, _: Config) -> Result<FolderWatcher> {
        let inotify = Inotify::init()?;
        let watcher = FolderWatcher { watches: inotify.watches(), folders: Arc::default() };
        let folders = Arc::downgrade(&watcher.folders);
        std::thread::Builder::new().spawn(move || listen(inotify, &folders, handler))?;
        Ok(watcher)
    }

    fn watch(&mut self, path: &Path, _: RecursiveMode) -> Result<()> {
        self.watch_folder(&path.into(), &RelPath::default())
    }

    fn unwatch(&mut self, path: &Path) -> Result<()> {
        let descriptor = self.watches.add(path, WatchMask::DELETE_SELF)?;
        Ok(self.watches.remove(descriptor)?)
    }

    fn kind() -> WatcherKind {
        WatcherKind::Inotify
    }
}

impl WatchFolder for FolderWatcher {
    fn watch_folder(&mut self, top: &Arc<Path>, folder: &RelPath) -> Result<()> {
        let names =
            WatchMask::CREATE | WatchMask::DELETE | WatchMask::MOVE | WatchMask::DELETE_SELF | WatchMask::MOVE_SELF;
        let mask = names | WatchMask::MODIFY | WatchMask::ATTRIB | WatchMask::ONLYDIR | WatchMask::DONT_FOLLOW;
        // Locked first, so that no event comes for a descriptor with no path.
        let mut folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        let descriptor = self.watches.add(folder.to_native(top), mask).map_err(|error| match error.kind() {
            io::ErrorKind::StorageFull => Error::new(ErrorKind::MaxFilesWatch),
            _ => Error::io(error),
        })?;
        folders.insert(descriptor.get_watch_descriptor_id(), (top.clone(), folder.clone()));
        Ok(())
    }
}

impl Drop for FolderWatcher {
    fn drop(&mut self) {
        // The end of a watch is an event, which wakes the listener to find its folders gone.
        self.folders = Arc::default();
        _ = self.unwatch(Path::new("/"));
    }
}

fn listen(mut inotify: Inotify, folders: &Weak<Folders>, mut handler: impl EventHandler) {
    let mut buffer = vec![0; 1 << 16];
    loop {
        let events = match inotify.read_events_blocking(&mut buffer) {
            Ok(events) => events,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return handler.handle_event(Err(error.into())),
        };
        let Some(folders) = folders.upgrade() else { return };
        let mut folders = folders.lock().unwrap_or_else(PoisonError::into_inner);
        for event in events {
            let id = event.wd.get_watch_descriptor_id();
            if event.mask.contains(EventMask::Q_OVERFLOW) {
                handler.handle_event(Ok(Event::new(EventKind::Other).set_flag(Flag::Rescan)));
            } else if event.mask.contains(EventMask::IGNORED) {
                folders.remove(&id);
            } else if let Some((top, folder)) = folders.get(&id) {
                let is_write = event.mask.intersects(EventMask::MODIFY | EventMask::ATTRIB);
                let kind = if is_write { EventKind::Modify(ModifyKind::Any) } else { EventKind::Any };
                let mut path = folder.to_native(top);
                path.extend(event.name);
                handler.handle_event(Ok(Event::new(kind).add_path(path)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn it_follows_a_moved_folder_and_its_thread_ends_with_it() {
        let (top, (sender, events)) = (tempfile::tempdir().unwrap(), mpsc::channel::<Result<Event>>());
        let [old, new] = ["old", "new"].map(|name| top.path().join(name));
        let mut watcher = FolderWatcher::new(sender, Config::default()).unwrap();
        std::fs::create_dir(&old).unwrap();
        watcher.watch(&old, RecursiveMode::NonRecursive).unwrap();
        std::fs::rename(&old, &new).unwrap();
        watcher.watch(&new, RecursiveMode::NonRecursive).unwrap();
        std::fs::write(new.join("a"), "").unwrap();

        assert!(events.iter().any(|event| event.unwrap().paths == [new.join("a")]));
        drop(watcher);
        assert!(events.iter().all(|event| event.is_ok()));
    }

    #[test]
    fn an_overflow_asks_for_a_rescan() {
        let (top, (sender, events)) = (tempfile::tempdir().unwrap(), mpsc::channel::<Result<Event>>());
        let room: usize =
            std::fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
        let mut watcher = FolderWatcher::new(sender, Config::default()).unwrap();
        watcher.watch(top.path(), RecursiveMode::NonRecursive).unwrap();
        let files = ["a", "b"].map(|name| std::fs::File::create(top.path().join(name)).unwrap());

        // The listener waits for this lock with one buffer of events in hand. Two alike in a row would be merged.
        let held = watcher.folders.lock().unwrap();
        (0..room + 4096).for_each(|count| files[count % 2].set_len(0).unwrap());
        drop(held);
        assert!(events.iter().any(|event| event.unwrap().need_rescan()));
    }
}
