//! What the server offers, and what the editor can take.

use tower_lsp::lsp_types::*;

use crate::features::colours;

pub(crate) fn of_server() -> ServerCapabilities {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        ..Default::default()
    };
    let tokens = SemanticTokensOptions {
        legend: colours::legend(),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]),
        ..Default::default()
    };
    ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: characters(".%@"),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: characters("(,"),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        document_symbol_provider: Some(OneOf::Left(true)),
        semantic_tokens_provider: Some(tokens.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(actions.into()),
        code_lens_provider: Some(CodeLensOptions {
            resolve_provider: Some(false),
        }),
        ..Default::default()
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct EditorCan {
    pub expand_snippets: bool,
    pub refresh_hints: bool,
    pub refresh_tokens: bool,
    pub watch_files: bool,
}

impl EditorCan {
    pub fn new(editor: &ClientCapabilities) -> Self {
        let all = serde_json::json!(editor);
        let has = |path| all.pointer(path).is_some_and(|value| value == true);
        Self {
            expand_snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            refresh_hints: has("/workspace/inlayHint/refreshSupport"),
            refresh_tokens: has("/workspace/semanticTokens/refreshSupport"),
            watch_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
        }
    }
}

/// Asks to hear of changes to the files that an import may read.
pub(crate) fn watched_files() -> Registration {
    Registration {
        id: "imports".to_owned(),
        method: "workspace/didChangeWatchedFiles".to_owned(),
        register_options: Some(serde_json::json!({"watchers": [{"globPattern": "**/*.{tk,py}"}]})),
    }
}
