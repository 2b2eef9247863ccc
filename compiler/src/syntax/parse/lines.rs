//! A file as lines and indented blocks, which is what the grammar makes of it.
//!
//! Each line is parsed, but an `else` does not know its `if` yet, nor a header its block.

use tgc_diagnostics::{Diagnostic, Span};

use crate::syntax::ast::{Block, ExprId, Function, Name, Parameter, Pattern, Stmt};
use crate::syntax::report::syntax;

pub(in crate::syntax) enum Item {
    /// A statement that has no block.
    Simple(Stmt),
    Clause(Box<Clause>),
    Indented(Vec<Item>),
}

/// A line that starts a block or goes with one, or a line that could not be read.
pub(in crate::syntax) struct Clause {
    pub header: Header,
    /// The first token.
    pub keyword: Span,
    /// The header, without its colon.
    pub span: Span,
    /// The statements after the colon. For a line that could not be read, one `Error`.
    pub inline: Block,
    /// An error has been reported here, so a block may follow or not.
    pub broken: bool,
}

pub(in crate::syntax) enum Header {
    If(ExprId),
    Elif(ExprId),
    Else,
    While(ExprId),
    For {
        target: ExprId,
        iterable: ExprId,
    },
    Match(ExprId),
    Case(Vec<Pattern>),
    Decorator(ExprId),
    /// Without its decorators and body.
    Def(Box<Function>),
    /// With its `Name(Base)`, unless the line is broken.
    Class(Option<ExprId>),
    /// `except` or `finally`, which is not reported, since its `try` was.
    Handler,
    Unknown,
}

impl Header {
    pub fn def(
        name: Name,
        parameters: Vec<Parameter>,
        returns: Option<ExprId>,
        broken: bool,
    ) -> Self {
        Self::Def(Box::new(Function {
            decorators: Vec::new(),
            name,
            parameters,
            returns,
            body: Vec::new(),
            broken,
        }))
    }

    /// The error for a colon that should stand at `gap`.
    pub fn missing_colon(&self, gap: Span) -> Diagnostic {
        let before = match self {
            Self::If(_) | Self::Elif(_) | Self::While(_) => "the condition",
            Self::Else => "`else`",
            Self::For { .. } => "the range of the loop",
            Self::Match(_) => "the value to match",
            Self::Case(_) => "the case",
            Self::Def(_) => "the parameters",
            Self::Decorator(_) | Self::Class(_) | Self::Handler | Self::Unknown => "this",
        };
        syntax(gap, format!("expected `:` after {before}")).caption("add `:` here")
    }
}
