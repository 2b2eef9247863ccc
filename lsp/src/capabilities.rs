//! What the server offers, and what the editor can take.

use serde_json::Value;
use tower_lsp::lsp_types::*;

use crate::features::{colours, fitting};

pub(crate) fn of_server(editor_can: EditorCan) -> ServerCapabilities {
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
    // Options may go only to an editor that knows them.
    let actions = match editor_can.take_action_literals {
        true => CodeActionProviderCapability::Options(CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]),
            ..Default::default()
        }),
        false => true.into(),
    };
    let rename = match editor_can.prepare_renames {
        true => OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        }),
        false => OneOf::Left(true),
    };
    let commands = ExecuteCommandOptions {
        commands: vec![fitting::APPLY_FIX.to_owned()],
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
        rename_provider: Some(rename),
        document_symbol_provider: Some(OneOf::Left(true)),
        semantic_tokens_provider: Some(tokens.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(actions),
        execute_command_provider: (!editor_can.take_action_literals).then_some(commands),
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
    /// These three are about Markdown.
    pub render_hovers: bool,
    pub render_completions: bool,
    pub render_signatures: bool,
    pub take_any_completion_kind: bool,
    pub take_label_offsets: bool,
    pub take_any_symbol_kind: bool,
    pub nest_symbols: bool,
    pub link_related_places: bool,
    pub fade_diagnostics: bool,
    pub take_action_literals: bool,
    pub prefer_actions: bool,
    pub apply_edits: bool,
    pub prepare_renames: bool,
}

impl EditorCan {
    pub fn new(editor: &ClientCapabilities) -> Self {
        let all = serde_json::json!(editor);
        let has = |path| all.pointer(path).is_some_and(|value| value == true);
        let in_text = |path: &str| all["textDocument"].pointer(path).unwrap_or(&Value::Null);
        // Formats are listed from the most wanted down.
        let renders = |path| in_text(path)[0] == "markdown";
        Self {
            render_hovers: renders("/hover/contentFormat"),
            render_completions: renders("/completion/completionItem/documentationFormat"),
            render_signatures: renders("/signatureHelp/signatureInformation/documentationFormat"),
            take_any_completion_kind: in_text("/completion/completionItemKind/valueSet").is_array(),
            take_label_offsets: has(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            take_any_symbol_kind: in_text("/documentSymbol/symbolKind/valueSet").is_array(),
            nest_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            link_related_places: has("/textDocument/publishDiagnostics/relatedInformation"),
            fade_diagnostics: in_text("/publishDiagnostics/tagSupport").is_object(),
            take_action_literals: in_text("/codeAction/codeActionLiteralSupport").is_object(),
            prefer_actions: has("/textDocument/codeAction/isPreferredSupport"),
            apply_edits: has("/workspace/applyEdit"),
            prepare_renames: has("/textDocument/rename/prepareSupport"),
            expand_snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            refresh_hints: has("/workspace/inlayHint/refreshSupport"),
            refresh_tokens: has("/workspace/semanticTokens/refreshSupport"),
            watch_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
        }
    }
}

/// Asks to hear of changes to the files that an import may read, and to captures.
pub(crate) fn watched_files() -> Registration {
    Registration {
        id: "imports".to_owned(),
        method: "workspace/didChangeWatchedFiles".to_owned(),
        register_options: Some(
            serde_json::json!({"watchers": [{"globPattern": "**/*.{tk,py}"}, {"globPattern": "**/.tgc/*/capture.*"}]}),
        ),
    }
}
