//! Which words are comparisons? `in`, `not in`, `is` and `is not` each become one token, so that
//! the grammar reads them as it does `<`.

use super::token::{Kind, Token};
use crate::syntax::ast::CompareOp;

/// Takes the tokens of one statement.
pub(in crate::syntax) fn mark_comparisons(tokens: &mut Vec<Token>) {
    let mut is_in_target = false;
    for token in tokens.iter_mut() {
        match token.kind {
            Kind::For => is_in_target = true,
            Kind::In if is_in_target => is_in_target = false,
            Kind::In => token.kind = Kind::Compare(CompareOp::In),
            _ => {}
        }
    }
    tokens.dedup_by(|second, first| {
        let joined = match (first.kind, second.kind) {
            (Kind::Not, Kind::Compare(CompareOp::In)) => CompareOp::NotIn,
            (Kind::Compare(CompareOp::Is), Kind::Not) => CompareOp::IsNot,
            _ => return false,
        };
        *first = Token::new(Kind::Compare(joined), first.start, second.end);
        true
    });
}
