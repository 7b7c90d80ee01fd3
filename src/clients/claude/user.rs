//! What Claude Code keeps in the user's home folder.

use super::memory::sent_text;
use super::{Claude, facts};
use crate::clients::shared::settings::Settings;
use crate::files::{Files, Place};
use crate::load::{Excerpt, Job, Kind, Loaded, Skip, SkipKind};
use crate::syntax::Node;
use crate::text::{RelPath, Span};

const VARIABLE: &str = "CLAUDE_CONFIG_DIR";

pub(super) struct User {
    /// It holds what a project's `.claude` does.
    pub(super) folder: RelPath,
    /// The folders from the home folder down to the one that holds the repository. Their instructions load too.
    pub(super) above: Vec<RelPath>,
    /// The file with the user's MCP servers.
    pub(super) state: RelPath,
    /// The absolute path under which the client knows the project.
    pub(super) project: String,
    /// The client's own notes on the project.
    pub(super) notes: RelPath,
}

impl User {
    /// `top` is that of the checkout.
    pub(super) fn find(top: &RelPath, files: &Files) -> Option<User> {
        let folder = files.user_folder(VARIABLE, "", "~/.claude")?;
        let state = files.user_folder(VARIABLE, ".claude.json", "~/.claude.json")?;
        let project = files.absolute(top);
        let slug = project.replace(|char: char| !char.is_ascii_alphanumeric(), "-");
        let holder = files.top().parent().and_then(|holder| files.user_path(holder.to_str()?));
        let holder = holder.filter(|holder| files.user_path("~/").is_some_and(|home| holder.is_within(&home)));
        let above = holder.iter().flat_map(RelPath::lineage).map(RelPath::new).collect();
        Some(User { above, notes: folder.join(&format!("projects/{slug}/memory/MEMORY.md")), folder, state, project })
    }

    pub(super) fn settings(&self) -> RelPath {
        self.folder.join("settings.json")
    }
}

/// The user's choice between `CLAUDE.md` and `AGENTS.md`. In a project's settings it does nothing.
pub(super) fn instruction_files(settings: &Settings) -> Option<(&str, Place)> {
    let (file, root) = settings.files().find(|(file, _)| file.path.is_users())?;
    let node =
        ["pluginConfigs", "agents-md@builtin", "options", "instructionFiles"].into_iter().try_fold(root, Node::get)?;
    Some((node.as_str()?, file.at(node.span)))
}

/// The notes follow no imports.
pub(super) fn load_notes(claude: &Claude, job: &mut Job<'_>) -> Loaded {
    let (settings, file) = (&claude.settings, job.read(facts::TEXT_LIMIT)?);
    let is_off = settings.get_bool("autoMemoryEnabled") == Some(false)
        || settings.switch("CLAUDE_CODE_DISABLE_AUTO_MEMORY").is_some();
    if is_off {
        return Skip::err(SkipKind::TurnedOff, file.first_line(), "the settings turn the client's notes off");
    }
    let whole = sent_text(&file);
    let kept: String = whole.text().split_inclusive('\n').take(facts::MEMORY_LINES).collect();
    let is_cut = kept.len() < whole.text().len();
    let text = if is_cut { Excerpt::composed(&file, kept, Span::new(0, file.text().len())) } else { whole };
    let mut notes = job.artifact(Kind::Instructions, &job.entry.name, text);
    notes.reason = Some("it holds the client's own notes on this project, of which 200 lines are sent");
    job.unit.candidates.push(notes);
    Ok(())
}
