//! The syntax tree: what does the program say, before any name or type is known?
//!
//! Expressions live in one arena, and long runs (`a + b + c`, `elif`) are flat lists. `parse`
//! limits a tree to 200 levels of blocks and 420 of expressions, so later stages may recurse.
//! An `Error` node stands where a mistake has been reported already: say nothing more about it.

use std::ops::Index;

use cranelift_entity::{PrimaryMap, entity_impl};
use num_bigint::BigInt;
use tgc_diagnostics::Span;

/// One source file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Module {
    pub body: Block,
    /// After an error, this may also hold expressions that no statement refers to.
    pub exprs: PrimaryMap<ExprId, Expr>,
}

impl Index<ExprId> for Module {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ExprId(u32);
entity_impl!(ExprId, "e");

/// Statements in order. If a header is broken, its block starts with an `Error` statement that
/// binds the header's names.
pub(crate) type Block = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Stmt {
    pub kind: StmtKind,
    /// From the first token (a decorator, if any) to the last token of the last nested block.
    pub span: Span,
}

/// A *target* is a `Name`, `Subscript`, `Attribute` or `Error`, or a `Tuple` or `List` of targets.
#[derive(Clone, Debug)]
pub(crate) enum StmtKind {
    /// An expression on its own, docstrings included.
    Expr(ExprId),
    /// `a = b = value`, with one target or more. A `class` is the assignment of an [`ExprKind::Class`].
    Assign {
        targets: Vec<ExprId>,
        value: ExprId,
    },
    /// `target += value`; the target is no tuple or list.
    AugmentedAssign {
        target: ExprId,
        operator: Operator<BinaryOp>,
        value: ExprId,
    },
    /// `target: annotation` or `target: annotation = value`; the target is no tuple or list.
    AnnotatedAssign {
        target: ExprId,
        annotation: ExprId,
        value: Option<ExprId>,
    },
    /// The `if` and each `elif`, then the `else` block.
    If {
        arms: Vec<IfArm>,
        otherwise: Block,
    },
    /// `otherwise` is the `else` block, which runs unless a `break` ends the loop.
    While {
        condition: ExprId,
        body: Block,
        otherwise: Block,
    },
    For {
        target: ExprId,
        iterable: ExprId,
        body: Block,
        otherwise: Block,
    },
    Match {
        subject: ExprId,
        cases: Vec<Case>,
    },
    /// Always inside a loop of the same function; a misplaced one becomes `Error`.
    Break,
    /// Always inside a loop of the same function.
    Continue,
    /// Always inside a function.
    Return(Option<ExprId>),
    Raise(ExprId),
    Pass,
    Assert {
        condition: ExprId,
        message: Option<ExprId>,
    },
    Global(Vec<Name>),
    /// `import a.b as c, d`
    Import(Vec<Import>),
    FromImport(FromImport),
    /// A `def`, at any depth.
    Function(Box<Function>),
    /// A broken or unsupported statement. It may have given a value to each name of `binds`,
    /// and may have run `body` or returned.
    Error {
        binds: Vec<Name>,
        body: Block,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct IfArm {
    /// The word `if` or `elif`.
    pub keyword: Span,
    pub condition: ExprId,
    pub body: Block,
}

/// `case 1 | 2:` and its block.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    /// From the word `case` to the end of the patterns.
    pub span: Span,
    /// Empty only after an error.
    pub patterns: Vec<Pattern>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum PatternKind {
    /// An integer literal, with its sign.
    Int(BigInt),
    /// `_`, which is only ever the last pattern of the last case.
    Wildcard,
    Error,
}

/// `a.b` or `a.b as c`. After `from`, the path has one name.
#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub path: Vec<Name>,
    pub alias: Option<Name>,
}

/// `from ..a.b import c as d, e` or `from a import *`.
#[derive(Clone, Debug)]
pub(crate) struct FromImport {
    /// How many dots come before the module.
    pub dots: usize,
    /// Empty only after a dot, as in `from . import a`.
    pub module: Vec<Name>,
    pub names: Vec<Import>,
    /// The `*`, in which case `names` is empty.
    pub star: Option<Span>,
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub decorators: Vec<ExprId>,
    pub name: Name,
    pub parameters: Vec<Parameter>,
    /// The annotation after `->`.
    pub returns: Option<ExprId>,
    pub body: Block,
    /// The header had an error, so `parameters` is a guess: do not check calls against it.
    pub broken: bool,
}

impl Function {
    /// No `def` can have this name, since it is a keyword.
    pub(crate) const LAMBDA: &str = "lambda";

    pub(crate) fn is_lambda(&self) -> bool {
        self.name.text == Self::LAMBDA
    }
}

/// A named tuple or an enum. The parser reports any other class as `unsupported`.
#[derive(Clone, Debug)]
pub(crate) struct Class {
    pub name: Name,
    pub base: ExprId,
    /// Each `name: annotation = default` of its block. The annotations are never looked at.
    pub members: Vec<Parameter>,
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: Name,
    pub annotation: Option<ExprId>,
    pub default: Option<ExprId>,
    /// `*name`, which takes the remaining arguments as a tuple. Only the last can.
    pub is_rest: bool,
}

impl Parameter {
    /// Its name, after any `*`.
    pub(crate) fn spelling(&self) -> String {
        let star = if self.is_rest { "*" } else { "" };
        format!("{star}{}", self.name.text)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    /// Parentheses around an expression leave no node and are outside its span, but for a tuple's.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Name(String),
    /// Never negative: `-1` is a `Unary`.
    Int(BigInt),
    Float(f64),
    /// `2j`
    Imaginary(f64),
    Bool(bool),
    None,
    Ellipsis,
    /// With its escapes decoded and its neighbours joined.
    String(String),
    FString(Vec<FStringPart>),
    Tuple(Vec<ExprId>),
    List(Vec<ExprId>),
    /// The operator is the first token of the expression's span.
    Unary {
        op: UnaryOp,
        operand: ExprId,
    },
    /// Operators of one precedence, applied from the left: `a - b + c`. `rest` is never empty.
    /// `**` groups from the right, so it always has exactly one entry.
    Binary {
        first: ExprId,
        rest: Vec<(Operator<BinaryOp>, ExprId)>,
    },
    /// `a < b <= c`. `rest` is never empty.
    Compare {
        first: ExprId,
        rest: Vec<(Operator<CompareOp>, ExprId)>,
    },
    /// `a and b and c`, with two operands or more.
    Logical {
        op: LogicalOp,
        operands: Vec<ExprId>,
    },
    /// `then if condition else otherwise`
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Call {
        callee: ExprId,
        arguments: Vec<ExprId>,
        keywords: Vec<Keyword>,
    },
    /// `*items`; only ever one of a `Call`'s arguments.
    Starred(ExprId),
    /// `a[i, j]` has two indices, and so has `a[(i, j)]`, as in Python. `k[(2, 2), 8]` has a
    /// tuple and a number.
    Subscript {
        base: ExprId,
        indices: Vec<ExprId>,
    },
    /// `lower:upper:step`; only ever one of a `Subscript`'s indices.
    Slice {
        lower: Option<ExprId>,
        upper: Option<ExprId>,
        step: Option<ExprId>,
    },
    Attribute {
        base: ExprId,
        name: Name,
    },
    /// Its body is one `return`.
    Lambda(Box<Function>),
    Class(Box<Class>),
    Error,
}

/// `name=value` in a call.
#[derive(Clone, Debug)]
pub(crate) struct Keyword {
    pub name: Name,
    pub value: ExprId,
}

#[derive(Clone, Debug)]
pub(crate) enum FStringPart {
    Text(String),
    /// `{value!r:format}`. The parser spells `{x=}` as the text `x=` and then this.
    Value {
        value: ExprId,
        conversion: Option<Conversion>,
        /// What follows the colon, such as `8.3f`; never empty.
        format: Option<Format>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Conversion {
    /// `!s`
    Str,
    /// `!r` or `!a`, and `{x=}` with no format.
    Repr,
}

#[derive(Clone, Debug)]
pub(crate) struct Format {
    pub text: String,
    pub span: Span,
}

/// An operator and where it is written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operator<Op> {
    pub op: Op,
    pub span: Span,
}

/// Declares an enum of operators, and how each is written.
macro_rules! operators {
    ($name:ident { $($variant:ident = $symbol:literal),* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum $name { $($variant),* }

        impl $name {
            pub(crate) fn symbol(self) -> &'static str {
                match self { $(Self::$variant => $symbol),* }
            }
        }
    };
}

operators!(UnaryOp { Negate = "-", Plus = "+", Invert = "~", Not = "not" });
operators!(LogicalOp { And = "and", Or = "or" });
operators!(CompareOp {
    Equal = "==", NotEqual = "!=", Less = "<", LessEqual = "<=", Greater = ">", GreaterEqual = ">=",
    In = "in", NotIn = "not in", Is = "is", IsNot = "is not"
});
operators!(BinaryOp {
    Add = "+", Subtract = "-", Multiply = "*", Divide = "/", FloorDivide = "//", Modulo = "%",
    Power = "**", MatrixMultiply = "@", ShiftLeft = "<<", ShiftRight = ">>",
    BitAnd = "&", BitOr = "|", BitXor = "^"
});

impl CompareOp {
    /// Whether it is one of `in`, `not in`, `is` and `is not`.
    pub(crate) fn is_word(self) -> bool {
        matches!(self, Self::In | Self::NotIn | Self::Is | Self::IsNot)
    }
}
