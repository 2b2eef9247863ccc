//! Semantic tokens: each name's kind and modifiers, placed relative to the name before it.

use tgc_ide::{Analysis, Kind, Token};
use tower_lsp::lsp_types::{Position, SemanticToken, SemanticTokens, SemanticTokensLegend};

use crate::revision::Revision;

const TYPES: [(&str, &[Kind]); 9] = [
    (
        "variable",
        &[Kind::Variable, Kind::Constant, Kind::Register],
    ),
    ("parameter", &[Kind::Parameter]),
    ("function", &[Kind::Function, Kind::Kernel]),
    ("namespace", &[Kind::Module]),
    ("property", &[Kind::Member]),
    ("type", &[Kind::Type]),
    ("keyword", &[Kind::Keyword, Kind::Mnemonic]),
    ("macro", &[Kind::Directive]),
    ("label", &[Kind::Label]),
];

type Applies = fn(&Token) -> bool;

const MODIFIERS: [(&str, Applies); 4] = [
    ("declaration", |token| token.is_definition),
    ("readonly", |token| token.kind == Kind::Constant),
    ("defaultLibrary", |token| token.is_built_in),
    ("divergent", |token| token.is_divergent),
];

pub fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.map(|(name, _)| name.into()).to_vec(),
        token_modifiers: MODIFIERS.map(|(name, _)| name.into()).to_vec(),
    }
}

pub fn tokens(revision: &Revision, analysis: &Analysis) -> SemanticTokens {
    let mut tokens = analysis.tokens(revision.progress().run());
    tokens.sort_by_key(|token| token.span);
    let mut previous = Position::default();
    let encode = |token: &Token| {
        let token_type = TYPES
            .iter()
            .position(|(_, kinds)| kinds.contains(&token.kind))?;
        let range = revision.text.range(token.span);
        let before = std::mem::replace(&mut previous, range.start);
        let delta_line = range.start.line - before.line;
        let margin = if delta_line == 0 { before.character } else { 0 };
        let bits = MODIFIERS.iter().enumerate();
        Some(SemanticToken {
            delta_line,
            delta_start: range.start.character - margin,
            length: range.end.character.saturating_sub(range.start.character),
            token_type: token_type as u32,
            token_modifiers_bitset: bits
                .map(|(bit, (_, applies))| u32::from(applies(token)) << bit)
                .sum(),
        })
    };
    SemanticTokens {
        result_id: None,
        data: tokens.iter().filter_map(encode).collect(),
    }
}
