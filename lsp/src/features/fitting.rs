//! What does an answer become for an editor that cannot take all of it? The features answer in
//! full, and each answer passes through here last.

use std::fmt::Write as _;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde_json::json;
use tower_lsp::lsp_types::*;

use crate::capabilities::EditorCan;

/// The command through which an editor with no code action literals gets a fix.
pub const APPLY_FIX: &str = "tgc.applyFix";

impl EditorCan {
    pub fn fit_hover(self, mut hover: Hover) -> Hover {
        if let HoverContents::Markup(markup) = &mut hover.contents
            && !self.render_hovers
        {
            markup.kind = MarkupKind::PlainText;
            markup.value = plain_text(&markup.value);
        }
        hover
    }

    pub fn fit_completion(self, mut item: CompletionItem) -> CompletionItem {
        if !self.render_completions {
            make_plain(&mut item.documentation);
        }
        if !self.take_any_completion_kind && item.kind == Some(CompletionItemKind::CONSTANT) {
            item.kind = Some(CompletionItemKind::VALUE);
        }
        item
    }

    pub fn fit_signature(self, mut help: SignatureHelp) -> SignatureHelp {
        for signature in &mut help.signatures {
            if !self.render_signatures {
                make_plain(&mut signature.documentation);
            }
            let units: Vec<u16> = signature.label.encode_utf16().collect();
            for parameter in signature.parameters.iter_mut().flatten() {
                if let ParameterLabel::LabelOffsets([start, end]) = parameter.label
                    && !self.take_label_offsets
                {
                    let text = String::from_utf16_lossy(&units[start as usize..end as usize]);
                    parameter.label = ParameterLabel::Simple(text);
                }
            }
        }
        help
    }

    pub fn fit_symbols(self, uri: &Url, mut tree: Vec<DocumentSymbol>) -> DocumentSymbolResponse {
        if !self.take_any_symbol_kind {
            use_first_kinds(&mut tree);
        }
        if self.nest_symbols {
            return tree.into();
        }
        let mut flat = Vec::new();
        flatten(uri, tree, None, &mut flat);
        flat.into()
    }

    /// Related places that cannot be linked are told in the message.
    pub fn fit_diagnostic(self, uri: &Url, mut found: Diagnostic) -> Diagnostic {
        if !self.fade_diagnostics {
            found.tags = None;
        }
        let unlinked = (found.related_information).take_if(|_| !self.link_related_places);
        for DiagnosticRelatedInformation { location, message } in unlinked.into_iter().flatten() {
            let path = (location.uri.to_file_path().ok()).filter(|_| location.uri != *uri);
            let file = path.as_ref().and_then(|path| path.file_name());
            let file = file.map_or(String::new(), |name| format!("{}, ", name.display()));
            let line = location.range.start.line + 1;
            _ = write!(found.message, "\n{file}line {line}: {message}");
        }
        found
    }

    /// `None` if the editor has no way to apply it. A command holds the version that it is for.
    pub fn fit_action(
        self,
        (uri, version): (&Url, i32),
        mut action: CodeAction,
    ) -> Option<CodeActionOrCommand> {
        if !self.take_action_literals {
            let arguments = vec![json!(uri), json!(version), json!(action.edit)];
            let command = Command::new(action.title, APPLY_FIX.to_owned(), Some(arguments));
            return self.apply_edits.then(|| command.into());
        }
        let fit = |found| self.fit_diagnostic(uri, found);
        action.diagnostics = (action.diagnostics).map(|all| all.into_iter().map(fit).collect());
        action.is_preferred = action.is_preferred.filter(|_| self.prefer_actions);
        Some(action.into())
    }
}

/// The protocol's first version had no kind for a key.
fn use_first_kinds(tree: &mut [DocumentSymbol]) {
    for symbol in tree {
        if symbol.kind == SymbolKind::KEY {
            symbol.kind = SymbolKind::CONSTANT;
        }
        use_first_kinds(symbol.children.as_deref_mut().unwrap_or_default());
    }
}

#[expect(deprecated, reason = "the protocol's type still has the field")]
fn flatten(
    uri: &Url,
    tree: Vec<DocumentSymbol>,
    container: Option<&str>,
    flat: &mut Vec<SymbolInformation>,
) {
    for symbol in tree {
        flat.push(SymbolInformation {
            name: symbol.name.clone(),
            kind: symbol.kind,
            tags: None,
            deprecated: None,
            location: Location::new(uri.clone(), symbol.range),
            container_name: container.map(str::to_owned),
        });
        let children = symbol.children.unwrap_or_default();
        flatten(uri, children, Some(&symbol.name), flat);
    }
}

fn make_plain(documentation: &mut Option<Documentation>) {
    if let Some(Documentation::MarkupContent(markup)) = documentation {
        *documentation = Some(Documentation::String(plain_text(&markup.value)));
    }
}

fn plain_text(markdown: &str) -> String {
    let mut text = String::with_capacity(markdown.len());
    for event in Parser::new(markdown) {
        text += match &event {
            Event::Text(words) | Event::Code(words) => words,
            Event::Html(words) | Event::InlineHtml(words) => words,
            Event::Start(Tag::Item) => "- ",
            Event::End(TagEnd::Paragraph) => "\n\n",
            Event::End(TagEnd::Item | TagEnd::List(_) | TagEnd::CodeBlock) => "\n",
            Event::SoftBreak | Event::HardBreak => "\n",
            _ => "",
        };
    }
    text.trim_end().to_owned()
}
