//! What helps to read a program: hover, inlay hints and symbols.

use std::sync::Arc;

use tgc_ide::{Analysis, Hint, Kind, Symbol};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{
    DocumentSymbol, Hover, HoverContents, InlayHint, InlayHintKind, InlayHintLabel, Range,
    SymbolKind,
};

use super::markdown;
use crate::revision::{Progress, Revision};
use crate::text::Text;

const STILL_RUNNING: &str = "\n\n*The program is still running. Hover again for its values.*";

pub async fn hover(revision: &Arc<Revision>, offset: u32) -> Result<Option<Hover>> {
    let progress = revision.wait_briefly_for_run().await;
    let work = move |revision: &Revision, analysis: &Analysis| {
        let mut hover = analysis.hover(offset, progress.run())?;
        if matches!(progress, Progress::Running) {
            hover.markdown += STILL_RUNNING;
        }
        Some(Hover {
            contents: HoverContents::Markup(markdown(hover.markdown)),
            range: Some(revision.text.range(hover.span)),
        })
    };
    revision.answer(work).await
}

pub async fn hints(revision: &Arc<Revision>, range: Range) -> Result<Vec<InlayHint>> {
    let progress = revision.wait_briefly_for_run().await;
    let work = move |revision: &Revision, analysis: &Analysis| {
        let mut hints = analysis.hints(progress.run());
        let text = &revision.text;
        let wanted = text.offset(range.start)..=text.offset(range.end);
        hints.retain(|hint| wanted.contains(&hint.offset));
        hints.into_iter().map(|found| hint(text, found)).collect()
    };
    revision.answer(work).await
}

fn hint(text: &Text, hint: Hint) -> InlayHint {
    InlayHint {
        position: text.position(hint.offset),
        padding_left: Some(!hint.label.starts_with(':')),
        label: InlayHintLabel::String(hint.label),
        kind: hint.is_type.then_some(InlayHintKind::TYPE),
        text_edits: None,
        tooltip: None,
        padding_right: None,
        data: None,
    }
}

pub fn symbols(revision: &Revision, analysis: &Analysis) -> Vec<DocumentSymbol> {
    if revision.is_python() {
        return Vec::new();
    }
    symbol_tree(&revision.text, analysis.symbols())
}

#[expect(deprecated, reason = "the protocol's type still has the field")]
fn symbol_tree(text: &Text, symbols: Vec<Symbol>) -> Vec<DocumentSymbol> {
    let convert = |symbol: Symbol| DocumentSymbol {
        name: symbol.name,
        detail: symbol.detail,
        kind: match symbol.kind {
            Kind::Function | Kind::Kernel => SymbolKind::FUNCTION,
            Kind::Constant => SymbolKind::CONSTANT,
            Kind::Module => SymbolKind::MODULE,
            Kind::Label => SymbolKind::KEY,
            _ => SymbolKind::VARIABLE,
        },
        tags: None,
        deprecated: None,
        range: text.range(symbol.span.to(symbol.name_span)),
        selection_range: text.range(symbol.name_span),
        children: Some(symbol_tree(text, symbol.children)),
    };
    symbols.into_iter().map(convert).collect()
}
