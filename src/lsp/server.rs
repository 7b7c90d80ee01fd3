//! The server's state, and how each notification and disk event changes it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;
use tower_lsp_server::ls_types::{
    DidChangeTextDocumentParams, InitializeParams, InitializeResult, TextDocumentItem, Uri, WorkspaceFoldersChangeEvent,
};

use super::advised::{AdviceCache, PAUSE, Typing, Urgency};
use super::buffer::Buffer;
use super::diagnostics::Published;
use super::editor::Editor;
use super::moves::Offered;
use super::outbox::Outbox;
use super::progress::Progress;
use super::view::{EditorFile, EditorView};
use super::watch::Watch;
use super::workspace::{Folder, Workspace};
use super::{Event, editor, process, uri};
use crate::config::Overrides;
use crate::config::layout::{Layout, is_in_project};
use crate::files::{File, Store};
use crate::project::{Project, analyse};
use crate::report;
use crate::text::RelPath;

/// Disk events are taken in after this much quiet, but no later than `LONGEST_WAIT`.
const QUIET: Duration = Duration::from_millis(10);
const LONGEST_WAIT: Duration = Duration::from_millis(200);
/// Lenses in other files follow an edit after this pause.
const REFRESH_PAUSE: Duration = Duration::from_millis(200);
/// How often an idle server asks where its folders' paths lead.
const LOOK_AROUND: Duration = Duration::from_secs(1);

pub(super) struct Server {
    pub(super) editor: Editor,
    pub(super) outbox: Outbox,
    events: UnboundedSender<Event>,
    /// From the command line, and with the editor's settings over it.
    defaults: Overrides,
    overrides: Overrides,
    /// As the editor spells them.
    folders: Vec<PathBuf>,
    /// The editor named no folder, so each opened file brings its repository.
    is_rootless: bool,
    /// In the order of their first folders. Folders with one project root share a workspace.
    pub(super) workspaces: Vec<Workspace>,
    pub(super) buffers: BTreeMap<PathBuf, Buffer>,
    pub(super) typing: Typing,
    published: Published,
    /// The files of a scan that wait, so that those which the editor has opened meanwhile come first.
    backlog: BTreeSet<PathBuf>,
    /// When the first disk event that waits came, and when to look again.
    disk: Option<(Instant, Instant)>,
    refresh_at: Option<Instant>,
    look_around_at: Option<Instant>,
    /// A rebuild was begun and has not ended.
    is_broken: bool,
}

impl Server {
    pub(super) fn new(outbox: Outbox, events: UnboundedSender<Event>, defaults: Overrides) -> Server {
        let (editor, folders, workspaces, buffers, published) = Default::default();
        let (overrides, disk, refresh_at) = (defaults.clone(), None, None);
        Server {
            editor,
            outbox,
            events,
            defaults,
            overrides,
            folders,
            is_rootless: false,
            workspaces,
            buffers,
            typing: Typing::default(),
            published,
            backlog: BTreeSet::new(),
            disk,
            refresh_at,
            look_around_at: None,
            is_broken: false,
        }
    }

    pub(super) fn initialize(&mut self, params: InitializeParams) -> InitializeResult {
        if let Some(id) = params.process_id {
            process::exit_with(id);
        }
        let options = params.initialization_options.unwrap_or_default();
        self.take_settings(&options);
        self.editor = Editor::new(&params.capabilities, options, params.client_info.map(|it| it.name));
        let folders = params.workspace_folders.unwrap_or_default();
        #[allow(deprecated)]
        let root = params.root_uri.as_ref().and_then(uri::to_path).or(params.root_path.map(PathBuf::from));
        self.folders = if folders.is_empty() {
            root.into_iter().collect()
        } else {
            folders.iter().filter_map(|it| uri::to_path(&it.uri)).collect()
        };
        self.is_rootless = self.folders.is_empty();
        self.is_broken = true;
        self.editor.offer()
    }

    pub(super) fn configure(&mut self, settings: &Value) {
        let before = self.overrides.clone();
        self.take_settings(settings);
        if self.overrides != before {
            self.rebuild();
        }
    }

    pub(super) fn change_folders(&mut self, event: &WorkspaceFoldersChangeEvent) {
        self.folders.retain(|folder| event.removed.iter().all(|gone| uri::to_path(&gone.uri).as_ref() != Some(folder)));
        self.folders.extend(event.added.iter().filter_map(|added| uri::to_path(&added.uri)));
        self.arrange();
    }

    pub(super) fn open(&mut self, document: TextDocumentItem) {
        let Some(path) = uri::to_path(&document.uri) else { return };
        self.published.resend(&document.uri);
        let mut buffer = Buffer::new(document.uri, document.version, &document.text);
        buffer.look_at(&path);
        self.buffers.insert(path.clone(), buffer);
        // Outside any project, the folder could be a whole home.
        if let Some(folder) = path
            .parent()
            .filter(|folder| self.is_rootless && self.workspace_of(&path).is_none() && is_in_project(folder))
        {
            self.folders.push(folder.to_owned());
            self.arrange();
        }
        self.take_buffer(&path);
    }

    pub(super) fn change(&mut self, params: &DidChangeTextDocumentParams) {
        let Some((path, buffer)) =
            uri::to_path(&params.text_document.uri).and_then(|path| Some((path.clone(), self.buffers.get_mut(&path)?)))
        else {
            return;
        };
        buffer.version = params.text_document.version;
        for change in &params.content_changes {
            buffer.apply(change, self.editor.encoding);
        }
        self.take_buffer(&path);
    }

    pub(super) fn close(&mut self, uri: &Uri) {
        if let Some(path) = uri::to_path(uri).filter(|path| self.buffers.remove(path).is_some()) {
            // It may have been saved a moment ago.
            self.hint(uri);
            self.catch_up();
            self.take_buffer(&path);
        }
    }

    /// The editor says that a file changed on the disk, which matters where the watches have run out.
    pub(super) fn hint(&self, uri: &Uri) {
        let Some(path) = uri::to_path(uri) else { return };
        for workspace in &self.workspaces {
            for name in workspace.name_of(&path).into_iter().flat_map(|name| [workspace.real(&name), name]) {
                workspace.watch.mark(name);
            }
        }
    }

    pub(super) fn hear_of_disk(&mut self) {
        let now = Instant::now();
        if self.disk.is_none() {
            self.take_fresh();
            self.disk = Some((now, now + QUIET));
        }
    }

    pub(super) fn next_deadline(&self) -> Option<Instant> {
        self.disk.map(|(_, due)| due).into_iter().chain(self.refresh_at).chain(self.look_around_at).min()
    }

    pub(super) fn do_what_is_due(&mut self) {
        let now = Instant::now();
        if let Some((first, _)) = self.disk.filter(|(_, due)| *due <= now) {
            if self.take_fresh() && now < first + LONGEST_WAIT {
                self.disk = Some((first, now + QUIET));
            } else {
                self.catch_up();
            }
        }
        if self.look_around_at.take_if(|due| *due <= now).is_some() && !self.is_broken {
            self.arrange();
        }
        if self.refresh_at.take_if(|due| *due <= now).is_some() {
            for feature in ["codeLens", "inlayHint"]
                .into_iter()
                .filter(|it| self.editor.can(&format!("/workspace/{it}/refreshSupport")))
            {
                self.outbox.ask(&format!("workspace/{feature}/refresh"), None);
            }
        }
        for workspace in &self.workspaces {
            workspace.watch.follow(workspace.project.analysis.files.take_journal());
        }
    }

    /// Takes in every disk event that has come.
    pub(super) fn catch_up(&mut self) {
        self.disk = None;
        if self.workspaces.iter().any(Workspace::is_displaced) {
            self.arrange();
        }
        let changed = self.buffers.iter_mut().filter_map(|(path, buffer)| buffer.look_at(path).then(|| path.clone()));
        for path in changed.collect::<Vec<_>>() {
            self.take_buffer(&path);
        }
        let dirty: Vec<_> = self.workspaces.iter().map(|workspace| workspace.watch.take_dirty()).collect();
        let has_news = dirty.iter().any(|dirty| !dirty.is_empty());
        let mut dirty = dirty.into_iter();
        self.update(None, |workspace, _| workspace.refresh(dirty.next().filter(|dirty| !dirty.is_empty())?));
        // A configuration or a `.git` that came or went moves the project root.
        if has_news || self.is_broken {
            self.arrange();
        }
    }

    pub(super) fn publish_backlog(&mut self) {
        if !self.backlog.is_empty() {
            let files = std::mem::take(&mut self.backlog);
            self.send_diagnostics(None, files);
        }
    }

    pub(super) fn rebuild(&mut self) {
        self.workspaces.clear();
        self.is_broken = true;
        self.arrange();
    }

    /// The workspace of a file or folder: that with the nearest root above it, else one in the same repository.
    pub(super) fn workspace_of(&self, path: &Path) -> Option<(&Workspace, RelPath)> {
        let holding = self.workspaces.iter().rev().filter_map(|workspace| Some((workspace, workspace.name_of(path)?)));
        holding.max_by_key(|(workspace, name)| {
            name.is_within(&workspace.layout().root)
                .then(|| workspace.native(&workspace.layout().root).components().count())
        })
    }

    pub(super) fn document(&self, uri: &Uri) -> Option<EditorFile<'_>> {
        let (workspace, name) = self.workspace_of(&uri::to_path(uri)?)?;
        let view = EditorView::new(&self.editor, &self.buffers, workspace);
        let file = view.analysis.files.reader().open(&name).unwrap_or_else(|| File::absent(&name));
        Some(EditorFile { view, file, uri: uri.clone() })
    }

    /// For trying an edit, which must be lifted again.
    pub(super) fn project_mut(&mut self, uri: &Uri) -> Option<&mut Project> {
        Some(&mut self.workspace_mut(uri)?.0.project)
    }

    /// Finds the moves of a file, unless they are known. If they must wait, the editor is told later to ask again.
    pub(super) fn advise(&mut self, uri: &Uri, urgency: Urgency) {
        let typing = self.typing.clone();
        let Some((workspace, name)) = self.workspace_mut(uri) else { return };
        let (real, is_sound) = (workspace.real(&name), report::require_sound_map(&workspace.project.analysis).is_ok());
        if is_sound && !workspace.advice.update(&mut workspace.project, &real, &typing, urgency) {
            self.refresh_at = Some(Instant::now() + PAUSE);
        }
    }

    fn workspace_mut(&mut self, uri: &Uri) -> Option<(&mut Workspace, RelPath)> {
        let (found, name) = self.workspace_of(&uri::to_path(uri)?)?;
        let index = self.workspaces.iter().position(|workspace| std::ptr::eq(workspace, found))?;
        Some((&mut self.workspaces[index], name))
    }

    pub(super) fn views(&self) -> impl Iterator<Item = EditorView<'_>> {
        self.workspaces.iter().map(|workspace| EditorView::new(&self.editor, &self.buffers, workspace))
    }

    fn take_settings(&mut self, settings: &Value) {
        for problem in editor::apply_settings(settings, &self.defaults, &mut self.overrides) {
            self.outbox.warn(&problem);
        }
    }

    fn take_fresh(&self) -> bool {
        self.workspaces.iter().filter(|workspace| workspace.watch.take_fresh()).count() > 0
    }

    fn take_buffer(&mut self, path: &Path) {
        if self.is_broken {
            self.arrange();
        }
        self.update(Some(path), |workspace, buffers| workspace.take_buffer(path, buffers));
    }

    /// Changes each workspace, and publishes what follows, for the edited file first.
    fn update(
        &mut self,
        edited: Option<&Path>,
        mut change: impl FnMut(&mut Workspace, &BTreeMap<PathBuf, Buffer>) -> Option<BTreeSet<RelPath>>,
    ) {
        let mut touched: Option<BTreeSet<PathBuf>> = None;
        for workspace in &mut self.workspaces {
            if let Some(reals) = change(workspace, &self.buffers) {
                touched.get_or_insert_default().extend(reals.iter().map(|real| workspace.native(real)));
            }
        }
        if let Some(touched) = touched {
            self.publish(edited, touched);
        }
    }

    fn publish(&mut self, edited: Option<&Path>, touched: BTreeSet<PathBuf>) {
        let first = edited
            .and_then(|path| self.workspace_of(path))
            .map(|(workspace, name)| workspace.native(&workspace.real(&name)));
        self.send_diagnostics(first.as_ref(), touched);
        if self.editor.wants_changes() {
            self.outbox.notify("exposure/changed", json!({}));
        }
        self.refresh_at = Some(Instant::now() + REFRESH_PAUSE);
    }

    fn send_diagnostics(&mut self, first: Option<&PathBuf>, touched: BTreeSet<PathBuf>) {
        let views: Vec<EditorView<'_>> =
            self.workspaces.iter().map(|workspace| EditorView::new(&self.editor, &self.buffers, workspace)).collect();
        self.published.update(&views, first, touched, &self.outbox);
    }

    /// Makes the workspaces follow the folders, and scans those that are new.
    fn arrange(&mut self) {
        self.look_around_at = Some(Instant::now() + LOOK_AROUND);
        let mut wanted: Vec<(Layout, Vec<Folder>)> = Vec::new();
        for (folder, layout) in self.folders.iter().map(|folder| Folder::find(folder)) {
            match wanted.iter_mut().find(|(known, _)| *known == layout) {
                Some((_, folders)) => folders.push(folder),
                None => wanted.push((layout, vec![folder])),
            }
        }
        if !self.is_broken
            && wanted
                .iter()
                .map(|(layout, folders)| (layout, folders))
                .eq(self.workspaces.iter().map(|it| (it.layout(), &it.folders)))
        {
            return;
        }
        self.is_broken = true;
        let mut old = std::mem::take(&mut self.workspaces);
        old.retain(|workspace| wanted.iter().any(|(layout, folders)| workspace.serves(layout, folders)));
        for (layout, folders) in wanted {
            let kept =
                old.iter().position(|workspace| *workspace.layout() == layout).map(|index| old.swap_remove(index));
            let mut workspace = Workspace { folders, ..kept.unwrap_or_else(|| self.scan(layout)) };
            for path in self.buffers.keys() {
                workspace.take_buffer(path, &self.buffers);
            }
            self.workspaces.push(workspace);
        }
        let found = self.workspaces.iter().flat_map(|it| it.project.files_with_findings().map(|real| it.native(real)));
        self.backlog.extend(found.chain(self.published.files()));
        self.publish(None, BTreeSet::new());
        self.is_broken = false;
    }

    fn scan(&self, layout: Layout) -> Workspace {
        let shows_progress = self.editor.can("/window/workDoneProgress");
        let _progress = shows_progress.then(|| Progress::start(&self.outbox, "Reading the repository"));
        let (began, watch) = (Instant::now(), Watch::start(&layout.top, self.events.clone(), self.outbox.clone()));
        let project = Project::new(analyse(layout, self.overrides.clone(), Store::Disk));
        tracing::info!(top = %project.analysis.layout.top.display(), elapsed = ?began.elapsed(), "scanned");
        Workspace {
            project,
            watch,
            folders: Vec::new(),
            open: BTreeMap::new(),
            offered: Offered::default(),
            advice: AdviceCache::default(),
        }
    }
}
