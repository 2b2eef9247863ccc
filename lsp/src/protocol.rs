//! Which feature answers which message? tower-lsp starts its handlers in the order of the messages,
//! so each one reads or changes the workspace before it first waits.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::Value;
use tgc_ide::Analysis;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use crate::capabilities::{self, EditorCan};
use crate::checking::Checker;
use crate::features::navigation::{self, Names};
use crate::features::{actions, colours, custom, fitting, reading, writing};
use crate::revision::{Revision, refusal};
use crate::workspace::Workspace;

pub(crate) struct Backend {
    client: Client,
    checker: Arc<Checker>,
    workspace: Arc<Mutex<Workspace>>,
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        _ = self
            .checker
            .editor_can
            .set(EditorCan::new(&params.capabilities));
        Ok(InitializeResult {
            capabilities: capabilities::of_server(self.editor_can()),
            server_info: Some(ServerInfo {
                name: "tgc".to_owned(),
                version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        tokio::spawn(self.checker.clone().refresh(self.editor_can()));
        tokio::spawn(look_for_captures(self.workspace.clone()));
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
        self.workspace().notice_captures();
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let place = params.text_document_position_params;
        let revision = self.revision(&place.text_document)?;
        let hover = reading::hover(&revision, revision.text.offset(place.position)).await?;
        Ok(hover.map(|hover| self.editor_can().fit_hover(hover)))
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let revision = self.revision(&params.text_document)?;
        reading::hints(&revision, params.range).await.map(Some)
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let editor_can = self.editor_can();
        let work = move |revision: &_, analysis: &_, offset| {
            let items =
                writing::completions(revision, analysis, offset, editor_can.expand_snippets);
            let items = items
                .into_iter()
                .map(|item| editor_can.fit_completion(item));
            Some(CompletionResponse::Array(items.collect()))
        };
        self.at(params.text_document_position, work).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        let work = |_: &_, analysis: &_, offset| writing::signature(analysis, offset);
        let help = self.at(params.text_document_position_params, work).await?;
        Ok(help.map(|help| self.editor_can().fit_signature(help)))
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        let place = params.text_document_position_params;
        self.workspace().reread_imports(&place.text_document.uri);
        let found = self.at(place, navigation::definition);
        Ok(found.await?.map(GotoDefinitionResponse::Scalar))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let mentions = self
            .mentions(params.text_document_position, Names::All)
            .await?;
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
        if self.revision(&place.text_document)?.is_python() {
            return Ok(None);
        }
        self.workspace().reread_imports(&place.text_document.uri);
        let range = self.at(place, navigation::renameable).await??;
        Ok(Some(PrepareRenameResponse::Range(range)))
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        if (self.revision(&params.text_document_position.text_document)?).is_python() {
            return Ok(None);
        }
        let mentions = self
            .mentions(params.text_document_position, Names::OnlyThisOne)
            .await?;
        navigation::rename(mentions, params.new_name)
            .await
            .map(Some)
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        let revision = self.revision(&params.text_document)?;
        let tree = revision.answer(reading::symbols).await?;
        Ok(Some(
            self.editor_can().fit_symbols(&revision.text.uri, tree),
        ))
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
        let fixes = revision.answer(work).await?.into_iter();
        let document = (&revision.text.uri, revision.version);
        let fit = |action| self.editor_can().fit_action(document, action);
        Ok(Some(fixes.filter_map(fit).collect()))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let fix = serde_json::from_value(params.arguments.into()).ok();
        let (uri, version, edit): (Url, i32, WorkspaceEdit) = fix
            .filter(|_| params.command == fitting::APPLY_FIX)
            .ok_or_else(|| Error::invalid_params("this is not a fix that tgc offered"))?;
        if self.revision(&TextDocumentIdentifier { uri })?.version != version {
            return Err(refusal("the file has changed since this fix was offered"));
        }
        self.client.apply_edit(edit).await.map(|_| None)
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let revision = self.revision(&params.text_document)?;
        revision.answer(actions::lenses).await.map(Some)
    }
}

/// Not every editor can watch files.
async fn look_for_captures(workspace: Arc<Mutex<Workspace>>) {
    loop {
        tokio::time::sleep(Duration::from_millis(500)).await;
        let mut workspace = workspace.lock().unwrap_or_else(PoisonError::into_inner);
        workspace.notice_captures();
    }
}

impl Backend {
    pub fn new(client: Client) -> Self {
        let checker = Arc::new(Checker::new(client.clone()));
        Self {
            client,
            workspace: Arc::new(Mutex::new(Workspace::new(checker.clone()))),
            checker,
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
        wanted: Names,
    ) -> Result<Vec<navigation::Mention>> {
        self.workspace().reread_imports(&place.text_document.uri);
        let revision = self.revision(&place.text_document)?;
        let offset = revision.text.offset(place.position);
        let open = self.workspace().open_files();
        navigation::mentions(revision, offset, wanted, open).await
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
        self.checker.editor_can.get().copied().unwrap_or_default()
    }
}
