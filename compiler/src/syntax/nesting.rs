//! Which statements hold this place, and what are their pieces?
//!
//! This is as much of the tree as a tool needs to rewrite a statement or to put another beside it.

use std::ops::Range;

use tgc_diagnostics::FileId;

use super::ast::{BinaryOp, Block, ExprId, ExprKind, Module, Stmt, StmtKind};

/// A parsed text, which may have errors.
pub struct Nesting<'text> {
    text: &'text str,
    module: Module,
}

/// Every range is of bytes in the text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statement {
    /// With its nested blocks.
    pub range: Range<usize>,
    /// From the first to the last statement of the block that it is in.
    pub block: Range<usize>,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    Loop,
    /// An `if` with no `elif` or `else`.
    Guard {
        condition: Range<usize>,
    },
    /// `target = value` or `target += value`, where the target is an element.
    Store {
        target: Range<usize>,
        value: Range<usize>,
        update: Option<Update>,
    },
    Other,
}

/// A store that combines an element's old value with an operand: `a[i] += x`, `a[i] = x + a[i]` or
/// `a[i] = max(a[i], x)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Update {
    pub array: Range<usize>,
    /// How many indices stand in the brackets.
    pub indices: usize,
    /// An operator such as `+`, or `min` or `max`.
    pub operation: &'static str,
    pub operand: Range<usize>,
}

impl<'text> Nesting<'text> {
    pub fn new(text: &'text str) -> Self {
        let (module, _) = super::parse(FileId::default(), text);
        Self { text, module }
    }

    /// The statements around an offset, from the outermost in.
    pub fn at(&self, offset: usize) -> Vec<Statement> {
        let holds = |statement: &Stmt| statement.span.range().contains(&offset);
        let mut statements = Vec::new();
        let mut next: Option<&Block> = Some(&self.module.body);
        while let Some(block) = next.take() {
            let Some(statement) = block.iter().find(|it| holds(it)) else {
                break;
            };
            statements.push(Statement {
                range: statement.span.range(),
                block: block[0].span.to(block[block.len() - 1].span).range(),
                form: self.form(&statement.kind),
            });
            statement.kind.for_each_block(|inner| {
                if inner.iter().any(holds) {
                    next = Some(inner);
                }
            });
        }
        statements
    }

    fn form(&self, kind: &StmtKind) -> Form {
        match kind {
            StmtKind::While { .. } | StmtKind::For { .. } => Form::Loop,
            StmtKind::If { arms, otherwise } if arms.len() == 1 && otherwise.is_empty() => {
                let condition = self.range(arms[0].condition);
                Form::Guard { condition }
            }
            StmtKind::AugmentedAssign {
                target,
                operator,
                value,
            } => {
                let update = (operator.op.symbol(), self.range(*value));
                self.store(*target, *value, Some(update))
            }
            StmtKind::Assign { targets, value } if targets.len() == 1 => {
                self.store(targets[0], *value, self.spelt_out(targets[0], *value))
            }
            _ => Form::Other,
        }
    }

    fn store(
        &self,
        target: ExprId,
        value: ExprId,
        update: Option<(&'static str, Range<usize>)>,
    ) -> Form {
        let ExprKind::Subscript { base, indices } = &self.module[target].kind else {
            return Form::Other;
        };
        Form::Store {
            target: self.range(target),
            value: self.range(value),
            update: update.map(|(operation, operand)| Update {
                array: self.range(*base),
                indices: indices.len(),
                operation,
                operand,
            }),
        }
    }

    /// The operation and the other operand, if `value` has `target` as an operand of its own.
    fn spelt_out(&self, target: ExprId, value: ExprId) -> Option<(&'static str, Range<usize>)> {
        let letters = |id| self.text[self.range(id)].chars().filter(|it| *it != ' ');
        let is_target = |id| letters(id).eq(letters(target));
        let whole = self.range(value);
        match &self.module[value].kind {
            ExprKind::Binary { first, rest } => {
                let (&(opening, _), &(closing, last)) = (rest.first()?, rest.last()?);
                // `a[i] - x + y` does not take `x + y` away.
                if is_target(*first) && (rest.len() == 1 || commutes(opening.op)) {
                    Some((opening.op.symbol(), opening.span.end as usize..whole.end))
                } else if is_target(last) && commutes(closing.op) {
                    Some((
                        closing.op.symbol(),
                        whole.start..closing.span.start as usize,
                    ))
                } else {
                    None
                }
            }
            ExprKind::Call {
                callee,
                arguments,
                keywords,
            } if keywords.is_empty() => {
                let name = &self.text[self.range(*callee)];
                let operation = ["min", "max"].into_iter().find(|it| *it == name)?;
                match arguments[..] {
                    [old, other] | [other, old] if is_target(old) => {
                        Some((operation, self.range(other)))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn range(&self, id: ExprId) -> Range<usize> {
        self.module[id].span.range()
    }
}

fn commutes(op: BinaryOp) -> bool {
    use BinaryOp::{Add, BitAnd, BitOr, BitXor};
    matches!(op, Add | BitAnd | BitOr | BitXor)
}
