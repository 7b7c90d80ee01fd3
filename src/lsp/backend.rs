//! The table of contents: which function serves which method of the protocol.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::{LanguageServer, LspService};

use super::advised::Urgency;
use super::features::{actions, commands, completion, costs, hover, jumps, references, rename, symbols};
use super::server::Server;
use super::view::EditorFile;

#[allow(clippy::wildcard_imports)]
use tower_lsp_server::ls_types::*;

/// The lock is never contended: the trait wants `&self`, and one message runs at a time.
pub(super) struct Backend(Mutex<Server>);

impl Backend {
    pub(super) fn service(server: Server) -> LspService<Backend> {
        LspService::new(|_| Backend(Mutex::new(server))).0
    }

    pub(super) fn server(&self) -> MutexGuard<'_, Server> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_document<T>(
        &self,
        document: &TextDocumentIdentifier,
        answer: impl FnOnce(&EditorFile<'_>) -> T,
    ) -> Option<T> {
        self.server().document(&document.uri).map(|document| answer(&document))
    }

    fn with_cursor<T>(
        &self,
        cursor: &TextDocumentPositionParams,
        answer: impl FnOnce(&EditorFile<'_>, usize) -> Option<T>,
    ) -> Option<T> {
        self.with_document(&cursor.text_document, |document| answer(document, document.offset(cursor.position)))
            .flatten()
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        Ok(self.server().initialize(params))
    }

    async fn initialized(&self, _: InitializedParams) {
        self.server().catch_up();
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.server().open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.server().change(&params);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.server().hint(&params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.server().close(&params.text_document.uri);
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        for change in &params.changes {
            self.server().hint(&change.uri);
        }
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.server().configure(&params.settings);
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.server().change_folders(&params.event);
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        Ok(self.with_cursor(&params.text_document_position_params, hover::hover))
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        Ok(actions::actions(&mut self.server(), &params))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        commands::execute(&mut self.server(), &params).map(|()| None)
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.server().advise(&params.text_document.uri, Urgency::Aside);
        Ok(self.with_document(&params.text_document, costs::lenses))
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        Ok(self.with_document(&params.text_document, |document| costs::hints(document, params.range)))
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        Ok(self.with_cursor(&params.text_document_position, completion::complete).map(CompletionResponse::Array))
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        Ok(self
            .with_cursor(&params.text_document_position_params, jumps::definition)
            .map(GotoDefinitionResponse::Array))
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        Ok(self.with_document(&params.text_document, jumps::links))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        Ok(self.with_cursor(&params.text_document_position, |document, offset| {
            references::find(document, offset, params.context)
        }))
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        Ok(self.with_cursor(&params, rename::prepare).map(PrepareRenameResponse::Range))
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        rename::rename(&self.server(), &params)
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        Ok(rename::before_moves(&self.server(), &params))
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        Ok(self.with_document(&params.text_document, symbols::of_document))
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        Ok(Some(WorkspaceSymbolResponse::Flat(symbols::search(&self.server(), &params.query))))
    }
}
