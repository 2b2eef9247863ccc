//! Which feature answers which message? tower-lsp starts its handlers in the order of the messages,
//! so each one reads or changes the workspace before it first waits.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use serde_json::Value;
use tgc_ide::Analysis;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use crate::capabilities::{self, EditorCan};
use crate::checking::Checker;
use crate::features::{actions, colours, custom, navigation, reading, writing};
use crate::revision::{Revision, refusal};
use crate::workspace::Workspace;

pub(crate) struct Backend {
    client: Client,
    checker: Arc<Checker>,
    workspace: Mutex<Workspace>,
    editor_can: OnceLock<EditorCan>,
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        _ = self.editor_can.set(EditorCan::new(&params.capabilities));
        Ok(InitializeResult {
            capabilities: capabilities::of_server(),
            server_info: Some(ServerInfo {
                name: "tgc".to_owned(),
                version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        tokio::spawn(self.checker.clone().refresh(self.editor_can()));
        if self.editor_can().watch_files {
            let (client, wanted) = (self.client.clone(), vec![capabilities::watched_files()]);
            tokio::spawn(async move { client.register_capability(wanted).await });
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.workspace().close_all();
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.workspace().open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.workspace().edit(params);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let uri = params.text_document.uri;
        self.workspace().close(&uri);
        self.client.publish_diagnostics(uri, Vec::new(), None).await;
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        for change in params.changes {
            self.workspace().changed_on_disk(&change.uri);
        }
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let place = params.text_document_position_params;
        let revision = self.revision(&place.text_document)?;
        reading::hover(&revision, revision.text.offset(place.position)).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let revision = self.revision(&params.text_document)?;
        reading::hints(&revision, params.range).await.map(Some)
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let has_snippets = self.editor_can().expand_snippets;
        let work = move |revision: &_, analysis: &_, offset| {
            Some(writing::completions(revision, analysis, offset, has_snippets).into())
        };
        self.at(params.text_document_position, work).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        let work = |_: &_, analysis: &_, offset| writing::signature(analysis, offset);
        self.at(params.text_document_position_params, work).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        let found = self.at(params.text_document_position_params, navigation::definition);
        Ok(found.await?.map(GotoDefinitionResponse::Scalar))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let mentions = self.mentions(params.text_document_position).await?;
        let with_definition = params.context.include_declaration;
        navigation::references(mentions, with_definition)
            .await
            .map(Some)
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        let place = params.text_document_position_params;
        self.at(place, navigation::highlights).await.map(Some)
    }

    async fn prepare_rename(
        &self,
        place: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        let range = self.at(place, navigation::renameable).await??;
        Ok(Some(PrepareRenameResponse::Range(range)))
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let mentions = self.mentions(params.text_document_position).await?;
        navigation::rename(mentions, params.new_name)
            .await
            .map(Some)
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        let revision = self.revision(&params.text_document)?;
        Ok(Some(revision.answer(reading::symbols).await?.into()))
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        let revision = self.revision(&params.text_document)?;
        Ok(Some(revision.answer(colours::tokens).await?.into()))
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let revision = self.revision(&params.text_document)?;
        let work = move |revision: &_, analysis: &_| actions::fixes(revision, analysis, &params);
        revision.answer(work).await.map(Some)
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let revision = self.revision(&params.text_document)?;
        revision.answer(actions::lenses).await.map(Some)
    }
}

impl Backend {
    pub fn new(client: Client) -> Self {
        let checker = Arc::new(Checker::new(client.clone()));
        Self {
            client,
            workspace: Mutex::new(Workspace::new(checker.clone())),
            checker,
            editor_can: OnceLock::new(),
        }
    }

    pub async fn assembly(&self, params: custom::AssemblyParams) -> Result<Value> {
        let revision = self.revision(&params.text_document)?;
        let optimise = params.optimise.unwrap_or(true);
        let work = move |revision: &_, analysis: &_| custom::assembly(revision, analysis, optimise);
        revision.answer(work).await?
    }

    /// If an edit cancels the run, the answer comes from the next one.
    pub async fn launches(&self, params: custom::LaunchesParams) -> Result<Value> {
        loop {
            let revision = self.revision(&params.text_document)?;
            let progress = revision.wait_for_run().await;
            if progress.run().is_some() || !revision.is_cancelled() {
                return Ok(custom::launches(progress.run(), revision.focus));
            }
        }
    }

    pub async fn focus(&self, params: custom::FocusParams) -> Result<()> {
        self.revision(&params.text_document)?;
        self.workspace()
            .set_focus(&params.text_document.uri, params.focus());
        Ok(())
    }

    pub async fn unreadable(&self) -> Result<()> {
        Err(Error::parse_error())
    }

    async fn at<T: Send + 'static>(
        &self,
        place: TextDocumentPositionParams,
        work: impl FnOnce(&Revision, &Analysis, u32) -> T + Send + 'static,
    ) -> Result<T> {
        let revision = self.revision(&place.text_document)?;
        let offset = revision.text.offset(place.position);
        (revision.answer(move |revision, analysis| work(revision, analysis, offset))).await
    }

    async fn mentions(
        &self,
        place: TextDocumentPositionParams,
    ) -> Result<Vec<navigation::Mention>> {
        let revision = self.revision(&place.text_document)?;
        let offset = revision.text.offset(place.position);
        let open = self.workspace().revisions();
        navigation::mentions(revision, offset, open).await
    }

    fn revision(&self, document: &TextDocumentIdentifier) -> Result<Arc<Revision>> {
        let revision = self.workspace().revision(&document.uri);
        revision.ok_or_else(|| refusal(format!("{} is not open", document.uri)))
    }

    fn workspace(&self) -> MutexGuard<'_, Workspace> {
        self.workspace
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn editor_can(&self) -> EditorCan {
        self.editor_can.get().copied().unwrap_or_default()
    }
}
