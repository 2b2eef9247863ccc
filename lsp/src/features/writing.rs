//! What helps to write a program: completions and signatures.

use tgc_ide::{Analysis, Completion, Edit, Kind};
use tower_lsp::lsp_types::{
    CompletionItem, CompletionItemKind, Documentation, InsertTextFormat, ParameterInformation,
    ParameterLabel, SignatureHelp, SignatureInformation,
};

use super::markdown;
use crate::revision::Revision;
use crate::text::Text;

pub fn completions(
    revision: &Revision,
    analysis: &Analysis,
    offset: u32,
    has_snippets: bool,
) -> Vec<CompletionItem> {
    let mut completions = analysis.completions(offset);
    if !has_snippets {
        completions.retain(|completion| completion.kind != Kind::Snippet);
        completions.iter_mut().for_each(|it| it.snippet = None);
    }
    (completions.into_iter().enumerate())
        .map(|(rank, completion)| item(&revision.text, rank, completion))
        .collect()
}

fn item(text: &Text, rank: usize, completion: Completion) -> CompletionItem {
    let format = (completion.snippet.is_some()).then_some(InsertTextFormat::SNIPPET);
    let edit = Edit {
        span: completion.replaces,
        text: (completion.snippet).unwrap_or_else(|| completion.label.clone()),
    };
    CompletionItem {
        label: completion.label,
        kind: Some(item_kind(completion.kind)),
        detail: completion.detail,
        documentation: completion.documentation.map(documentation),
        sort_text: Some(format!("{rank:06}")),
        insert_text_format: format,
        text_edit: Some(text.edit(&edit).into()),
        ..CompletionItem::default()
    }
}

fn item_kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Variable | Kind::Parameter | Kind::Register => CompletionItemKind::VARIABLE,
        Kind::Constant => CompletionItemKind::CONSTANT,
        Kind::Function | Kind::Kernel => CompletionItemKind::FUNCTION,
        Kind::Module => CompletionItemKind::MODULE,
        Kind::Member => CompletionItemKind::PROPERTY,
        Kind::Type => CompletionItemKind::CLASS,
        Kind::Keyword | Kind::Mnemonic | Kind::Directive => CompletionItemKind::KEYWORD,
        Kind::Snippet => CompletionItemKind::SNIPPET,
        Kind::Label => CompletionItemKind::REFERENCE,
    }
}

pub fn signature(analysis: &Analysis, offset: u32) -> Option<SignatureHelp> {
    let signature = analysis.signature(offset)?;
    let units = |bytes: usize| signature.label[..bytes].encode_utf16().count() as u32;
    let parameters = signature
        .parameters
        .iter()
        .map(|range| ParameterInformation {
            label: ParameterLabel::LabelOffsets([range.start, range.end].map(units)),
            documentation: None,
        });
    // With no index at all, an editor would mark the first parameter.
    let active = signature.active.unwrap_or(signature.parameters.len());
    Some(SignatureHelp {
        signatures: vec![SignatureInformation {
            parameters: Some(parameters.collect()),
            label: signature.label,
            documentation: signature.documentation.map(documentation),
            active_parameter: None,
        }],
        active_signature: Some(0),
        active_parameter: Some(active as u32),
    })
}

fn documentation(text: String) -> Documentation {
    Documentation::MarkupContent(markdown(text))
}
