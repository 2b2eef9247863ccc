//! What is directly inside a node of the tree?
//!
//! Each method goes one level down, in the order of the source. Callers do their own recursion.

use super::ast::{Block, ExprId, ExprKind, FStringPart, StmtKind};

impl ExprKind {
    pub(crate) fn for_each_child(&self, mut visit: impl FnMut(ExprId)) {
        match self {
            Self::Name(_) | Self::Int(_) | Self::Float(_) | Self::Bool(_) | Self::String(_) => {}
            Self::Imaginary(_) | Self::None | Self::Ellipsis | Self::Error => {}
            // Its body belongs to a scope of its own.
            Self::Lambda(function) => function
                .parameters
                .iter()
                .filter_map(|it| it.default)
                .for_each(visit),
            Self::Class(class) => {
                visit(class.base);
                class
                    .members
                    .iter()
                    .filter_map(|it| it.default)
                    .for_each(visit);
            }
            Self::FString(parts) => {
                for part in parts {
                    if let FStringPart::Value { value, .. } = part {
                        visit(*value);
                    }
                }
            }
            Self::Tuple(items)
            | Self::List(items)
            | Self::Logical {
                operands: items, ..
            } => {
                items.iter().copied().for_each(visit);
            }
            Self::Starred(only)
            | Self::Unary { operand: only, .. }
            | Self::Attribute { base: only, .. } => visit(*only),
            Self::Binary { first, rest } => {
                visit(*first);
                rest.iter().for_each(|(_, operand)| visit(*operand));
            }
            Self::Compare { first, rest } => {
                visit(*first);
                rest.iter().for_each(|(_, operand)| visit(*operand));
            }
            Self::Conditional {
                condition,
                then,
                otherwise,
            } => {
                [*then, *condition, *otherwise].into_iter().for_each(visit);
            }
            Self::Call {
                callee,
                arguments,
                keywords,
            } => {
                visit(*callee);
                arguments.iter().copied().for_each(&mut visit);
                keywords.iter().for_each(|keyword| visit(keyword.value));
            }
            Self::Subscript { base, indices } => {
                visit(*base);
                indices.iter().copied().for_each(visit);
            }
            Self::Slice { lower, upper, step } => {
                [*lower, *upper, *step]
                    .into_iter()
                    .flatten()
                    .for_each(visit);
            }
        }
    }
}

impl StmtKind {
    /// Visits the nested blocks, a function's body included.
    pub(crate) fn for_each_block<'tree>(&'tree self, mut visit: impl FnMut(&'tree Block)) {
        match self {
            Self::If { arms, otherwise } => {
                arms.iter().for_each(|arm| visit(&arm.body));
                visit(otherwise);
            }
            Self::While {
                body, otherwise, ..
            }
            | Self::For {
                body, otherwise, ..
            } => {
                visit(body);
                visit(otherwise);
            }
            Self::Error { body, .. } => visit(body),
            Self::Match { cases, .. } => cases.iter().for_each(|case| visit(&case.body)),
            Self::Function(function) => visit(&function.body),
            _ => {}
        }
    }

    /// Visits the statement's own expressions, targets and annotations included, but not those
    /// of its nested blocks.
    pub(crate) fn for_each_expr(&self, mut visit: impl FnMut(ExprId)) {
        match self {
            Self::Expr(only)
            | Self::Raise(only)
            | Self::While {
                condition: only, ..
            }
            | Self::Match { subject: only, .. } => visit(*only),
            Self::Assign { targets, value } => {
                targets.iter().chain([value]).copied().for_each(visit)
            }
            Self::AugmentedAssign { target, value, .. }
            | Self::For {
                target,
                iterable: value,
                ..
            } => {
                visit(*target);
                visit(*value);
            }
            Self::AnnotatedAssign {
                target,
                annotation,
                value,
            } => {
                visit(*target);
                visit(*annotation);
                value.iter().copied().for_each(visit);
            }
            Self::If { arms, .. } => arms.iter().for_each(|arm| visit(arm.condition)),
            Self::Return(value) => value.iter().copied().for_each(visit),
            Self::Assert { condition, message } => {
                [*condition].into_iter().chain(*message).for_each(visit)
            }
            Self::Function(function) => {
                function.decorators.iter().copied().for_each(&mut visit);
                for it in &function.parameters {
                    it.annotation
                        .into_iter()
                        .chain(it.default)
                        .for_each(&mut visit);
                }
                function.returns.into_iter().for_each(visit);
            }
            Self::Break | Self::Continue | Self::Pass | Self::Global(_) => {}
            Self::Import(_) | Self::FromImport(_) | Self::Error { .. } => {}
        }
    }
}
