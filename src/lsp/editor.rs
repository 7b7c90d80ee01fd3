//! What the editor can do and has asked for, and what we offer it.

use serde_json::{Value, json};
use strum::VariantNames;
use tower_lsp_server::ls_types::{ClientCapabilities, InitializeResult};

use super::buffer::Encoding;
use super::features::actions::REVEAL;
use crate::clients;
use crate::config::Overrides;
use crate::load::Model;
use crate::text::series;

#[derive(Default)]
pub(super) struct Editor {
    pub(super) encoding: Encoding,
    capabilities: Value,
    options: Value,
}

impl Editor {
    pub(super) fn new(capabilities: &ClientCapabilities, options: Value) -> Editor {
        let mut editor = Editor { encoding: Encoding::Utf16, capabilities: json!(capabilities), options };
        if editor.lists("/general/positionEncodings", "utf-8") {
            editor.encoding = Encoding::Utf8;
        }
        editor
    }

    /// `capability` is a JSON pointer into the client's capabilities.
    pub(super) fn can(&self, capability: &str) -> bool {
        self.capabilities.pointer(capability) == Some(&Value::Bool(true))
    }

    pub(super) fn lists(&self, capability: &str, item: &str) -> bool {
        self.capabilities
            .pointer(capability)
            .and_then(Value::as_array)
            .is_some_and(|items| items.iter().any(|it| it == item))
    }

    /// It implements `exposure.accept`, `exposure.why` and `exposure.report`.
    pub(super) fn has_commands(&self) -> bool {
        self.options["clientCommands"] == true
    }

    pub(super) fn wants_changes(&self) -> bool {
        self.options["notifyChanges"] == true
    }

    pub(super) fn offer(&self) -> InitializeResult {
        let capabilities = json!({
            "positionEncoding": if self.encoding == Encoding::Utf8 { "utf-8" } else { "utf-16" },
            "textDocumentSync": { "openClose": true, "change": 2, "save": true },
            "hoverProvider": true,
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "codeLensProvider": { "resolveProvider": false },
            "inlayHintProvider": true,
            "completionProvider": { "triggerCharacters": ["@", "/", "\"", "["] },
            "definitionProvider": true,
            "documentLinkProvider": { "resolveProvider": false },
            "referencesProvider": true,
            "renameProvider": { "prepareProvider": true },
            "documentSymbolProvider": { "label": "exposure" },
            "workspaceSymbolProvider": true,
            "executeCommandProvider": { "commands": [REVEAL] },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        });
        let server = json!({ "name": "exposure", "version": env!("CARGO_PKG_VERSION") });
        serde_json::from_value(json!({ "capabilities": capabilities, "serverInfo": server })).unwrap_or_default()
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
    problems
}
