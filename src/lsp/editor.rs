//! What the editor can do and has asked for, and what we offer it.

use serde_json::{Value, json};
use strum::VariantNames;

use super::buffer::Encoding;
use super::edits::OPERATIONS;
use crate::clients;
use crate::config::Overrides;
use crate::load::Model;
use crate::output::{markdown, text};
use crate::report::Page;
use crate::text::series;
use crate::tokens::Tokenizer;
#[allow(clippy::wildcard_imports)]
use tower_lsp_server::ls_types::*;

/// The command that shows the file that an acceptance went into, which the editor has not saved.
pub(super) const REVEAL: &str = "exposure.reveal";
/// The command that stands for a quick fix where the editor takes no code action literals.
pub(super) const APPLY: &str = "exposure.apply";
/// The command of a lens with advice, which makes that move.
pub(super) const MOVE: &str = "exposure.move";
pub(super) const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.exposure");

const QUIET: WorkDoneProgressOptions = WorkDoneProgressOptions { work_done_progress: None };

#[derive(Default)]
pub(super) struct Editor {
    pub(super) encoding: Encoding,
    capabilities: Value,
    options: Value,
    name: Option<String>,
}

impl Editor {
    pub(super) fn new(capabilities: &ClientCapabilities, options: Value, name: Option<String>) -> Editor {
        let mut editor = Editor { encoding: Encoding::Utf16, capabilities: json!(capabilities), options, name };
        if editor.lists("/general/positionEncodings", "utf-8") {
            editor.encoding = Encoding::Utf8;
        }
        editor
    }

    /// `capability` is a JSON pointer into the client's capabilities.
    pub(super) fn can(&self, capability: &str) -> bool {
        // `Value::pointer` allocates for each step, and this is asked for every diagnostic.
        capability.split('/').skip(1).fold(&self.capabilities, |value, key| &value[key]) == true
    }

    pub(super) fn lists(&self, capability: &str, item: &str) -> bool {
        self.capabilities
            .pointer(capability)
            .and_then(Value::as_array)
            .is_some_and(|items| items.iter().any(|it| it == item))
    }

    pub(super) fn states(&self, capability: &str) -> bool {
        self.capabilities.pointer(capability).is_some_and(|value| !value.is_null())
    }

    pub(super) fn takes_action_literals(&self) -> bool {
        self.states("/textDocument/codeAction/codeActionLiteralSupport")
    }

    pub(super) fn shows_documents(&self) -> bool {
        self.can("/window/showDocument/support")
    }

    pub(super) fn applies_edits(&self) -> bool {
        self.can("/workspace/applyEdit")
    }

    /// Neovim fails on an empty folder unless it may delete all that lies in it, which we never allow.
    pub(super) fn removes_folders(&self) -> bool {
        self.lists(OPERATIONS, "delete") && !self.is("Neovim")
    }

    /// An editor that can take an edit back, as VS Code can, does so from the files that the edit names. It saves only
    /// those, too. Helix leaves the buffers of a moved folder at their old paths.
    pub(super) fn moves_file_by_file(&self) -> bool {
        let on_failure = self.capabilities.pointer("/workspace/workspaceEdit/failureHandling");
        let can_undo = on_failure.and_then(Value::as_str).is_some_and(|it| it != "abort");
        self.removes_folders() && (can_undo || self.is("helix"))
    }

    /// Helix makes a missing folder for a new file, but not for a moved one.
    pub(super) fn moves_only_into_folders(&self) -> bool {
        self.is("helix")
    }

    fn is(&self, name: &str) -> bool {
        self.name.as_deref() == Some(name)
    }

    /// A page in the format that the editor puts first in the list at `formats`. All take plain text.
    pub(super) fn render(&self, formats: &str, page: &Page) -> MarkupContent {
        if self.capabilities.pointer(formats).is_some_and(|formats| formats[0] == "markdown") {
            return MarkupContent { kind: MarkupKind::Markdown, value: markdown::hover(page) };
        }
        MarkupContent { kind: MarkupKind::PlainText, value: text::page(page).trim_end().to_owned() }
    }

    /// It implements `exposure.accept`, `exposure.why` and `exposure.report`.
    pub(super) fn has_commands(&self) -> bool {
        self.options["clientCommands"] == true
    }

    pub(super) fn wants_changes(&self) -> bool {
        self.options["notifyChanges"] == true
    }

    pub(super) fn offer(&self) -> InitializeResult {
        let is_utf8 = self.encoding == Encoding::Utf8;
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(true.into()),
            ..Default::default()
        };
        let folders =
            WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
        let capabilities = ServerCapabilities {
            position_encoding: Some(if is_utf8 { PositionEncodingKind::UTF8 } else { PositionEncodingKind::UTF16 }),
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            code_action_provider: Some(self.action_offer()),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
            inlay_hint_provider: Some(OneOf::Left(true)),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(["@", "/", "\"", "["].map(String::from).into()),
                ..Default::default()
            }),
            definition_provider: Some(OneOf::Left(true)),
            document_link_provider: Some(DocumentLinkOptions {
                resolve_provider: Some(false),
                work_done_progress_options: QUIET,
            }),
            references_provider: Some(OneOf::Left(true)),
            rename_provider: Some(self.rename_offer()),
            document_symbol_provider: Some(self.symbol_offer()),
            workspace_symbol_provider: Some(OneOf::Left(true)),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: vec![REVEAL.into(), APPLY.into(), MOVE.into()],
                ..Default::default()
            }),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(folders),
                file_operations: self.move_offer(),
            }),
            ..Default::default()
        };
        let server = ServerInfo { name: "exposure".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        InitializeResult { capabilities, server_info: Some(server), ..Default::default() }
    }

    fn action_offer(&self) -> CodeActionProviderCapability {
        if !self.takes_action_literals() {
            return true.into();
        }
        let kinds = vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR, FIX_ALL];
        CodeActionOptions { code_action_kinds: Some(kinds), ..Default::default() }.into()
    }

    fn rename_offer(&self) -> OneOf<bool, RenameOptions> {
        if !self.can("/textDocument/rename/prepareSupport") {
            return OneOf::Left(true);
        }
        OneOf::Right(RenameOptions { prepare_provider: Some(true), work_done_progress_options: QUIET })
    }

    /// Instructions may name any file or folder.
    fn move_offer(&self) -> Option<WorkspaceFileOperationsServerCapabilities> {
        let offer = json!({ "willRename": { "filters": [{ "scheme": "file", "pattern": { "glob": "**/*" } }] } });
        self.can("/workspace/fileOperations/willRename").then(|| serde_json::from_value(offer).ok())?
    }

    fn symbol_offer(&self) -> OneOf<bool, DocumentSymbolOptions> {
        if !self.can("/textDocument/documentSymbol/labelSupport") {
            return OneOf::Left(true);
        }
        OneOf::Right(DocumentSymbolOptions { label: Some("exposure".into()), work_done_progress_options: QUIET })
    }
}

/// Applies the settings that are given, flat or under `exposure`, and says which it could not use.
pub(super) fn apply_settings(settings: &Value, defaults: &Overrides, overrides: &mut Overrides) -> Vec<String> {
    let settings = settings.get("exposure").unwrap_or(settings);
    let mut problems = Vec::new();
    // `auto` and a wrong value give a name that parses as nothing, and so the default.
    let mut given = |key: &str, names: &[&str]| {
        let value = settings.get(key)?;
        let name = value.as_str().unwrap_or_default();
        if !(names.contains(&name) || value.is_null() || value == "" || value == "auto") {
            problems.push(format!(
                "the setting {key} must be {}; {value} is ignored",
                series([&["auto"], names].concat(), "or")
            ));
        }
        Some(name)
    };
    if let Some(name) = given("model", Model::VARIANTS) {
        overrides.model = name.parse().ok().or(defaults.model);
    }
    if let Some(name) = given("harness", &clients::IDS) {
        overrides.client = clients::named(name).or(defaults.client);
    }
    if let Some(name) = given("tokenizer", Tokenizer::VARIANTS) {
        overrides.tokenizer = name.parse().ok().or(defaults.tokenizer);
    }
    if let Some(value) = settings.get("user") {
        if !(value.is_boolean() || value.is_null()) {
            problems.push(format!("the setting user must be true or false; {value} is ignored"));
        }
        overrides.user = value.as_bool().unwrap_or(defaults.user);
    }
    problems
}
