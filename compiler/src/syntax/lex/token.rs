//! The words of the language, and the patterns from which logos generates their scanner.

use std::ops::Range;

use logos::Logos;

use crate::syntax::ast::{BinaryOp, CompareOp};

#[derive(Clone, Copy, Debug)]
pub(in crate::syntax) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn new(kind: Kind, start: u32, end: u32) -> Self {
        Self { kind, start, end }
    }

    /// A token that takes up no text.
    pub fn empty(kind: Kind, at: u32) -> Self {
        Self::new(kind, at, at)
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"[ \t\x0c]+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
#[rustfmt::skip]
pub(in crate::syntax) enum Kind {
    /// The pattern has ASCII only, which keeps the scanner small; `lexer` adds the other letters.
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    #[regex("[0-9](_?[0-9])*|0[xX](_?[0-9a-fA-F])+|0[oO](_?[0-7])+|0[bB](_?[01])+")]
    Int,
    /// `lexer` adds the `j` of an imaginary number.
    #[regex(r"([0-9](_?[0-9])*\.([0-9](_?[0-9])*)?|\.[0-9](_?[0-9])*)([eE][+-]?[0-9](_?[0-9])*)?")]
    #[regex(r"[0-9](_?[0-9])*[eE][+-]?[0-9](_?[0-9])*")]
    Float,
    /// The pattern finds the start, and `quotes` the end.
    #[regex(r#"([rRuUbBfF]|[rR][bBfF]|[bBfF][rR])?["']"#)]
    String,

    #[token("and")] And,
    #[token("as")] As,
    #[token("assert")] Assert,
    #[token("break")] Break,
    #[token("class")] Class,
    #[token("continue")] Continue,
    #[token("def")] Def,
    #[token("elif")] Elif,
    #[token("else")] Else,
    #[token("False")] False,
    #[token("for")] For,
    #[token("from")] From,
    #[token("global")] Global,
    #[token("if")] If,
    #[token("import")] Import,
    /// That of a `for`. `words` makes any other a comparison.
    #[token("in")] In,
    #[token("lambda")] Lambda,
    #[token("None")] None,
    #[token("not")] Not,
    #[token("or")] Or,
    #[token("pass")] Pass,
    #[token("raise")] Raise,
    #[token("return")] Return,
    #[token("True")] True,
    #[token("while")] While,
    /// `match` and `case` are names, until `layout` sees that one starts a statement.
    Match,
    Case,
    /// `_` in a `case`; elsewhere it is a name.
    Wildcard,
    /// A keyword of Python that the kernel language has no use for.
    #[regex("async|await|del|except|finally|nonlocal|try|with|yield", priority = 20)]
    Reserved,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token(";")] Semicolon,
    #[token(".")] Dot,
    #[token("...")] Ellipsis,
    #[token("->")] Arrow,
    #[token("=")] Assign,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("**")] DoubleStar,
    #[token("@")] At,
    #[token("~")] Tilde,
    #[token("&")] Ampersand,
    #[token("|")] Bar,
    #[token("^")] Caret,

    #[token("/", |_| BinaryOp::Divide)]
    #[token("//", |_| BinaryOp::FloorDivide)]
    #[token("%", |_| BinaryOp::Modulo)]
    Division(BinaryOp),

    #[token("<<", |_| BinaryOp::ShiftLeft)]
    #[token(">>", |_| BinaryOp::ShiftRight)]
    Shift(BinaryOp),

    #[token("==", |_| CompareOp::Equal)]
    #[token("!=", |_| CompareOp::NotEqual)]
    #[token("<", |_| CompareOp::Less)]
    #[token("<=", |_| CompareOp::LessEqual)]
    #[token(">", |_| CompareOp::Greater)]
    #[token(">=", |_| CompareOp::GreaterEqual)]
    #[token("is", |_| CompareOp::Is)]
    Compare(CompareOp),

    #[token("+=", |_| BinaryOp::Add)]
    #[token("-=", |_| BinaryOp::Subtract)]
    #[token("*=", |_| BinaryOp::Multiply)]
    #[token("/=", |_| BinaryOp::Divide)]
    #[token("//=", |_| BinaryOp::FloorDivide)]
    #[token("%=", |_| BinaryOp::Modulo)]
    #[token("**=", |_| BinaryOp::Power)]
    #[token("@=", |_| BinaryOp::MatrixMultiply)]
    #[token("<<=", |_| BinaryOp::ShiftLeft)]
    #[token(">>=", |_| BinaryOp::ShiftRight)]
    #[token("&=", |_| BinaryOp::BitAnd)]
    #[token("|=", |_| BinaryOp::BitOr)]
    #[token("^=", |_| BinaryOp::BitXor)]
    Augmented(BinaryOp),

    /// An operator of another language, or of full Python.
    #[regex(r":=|&&|\|\||!|\?")]
    Foreign,
    /// Text that is no token. The grammar accepts it nowhere, so `recover` comes to report it.
    Flawed(Flaw),

    /// Before `layout`, the end of any line; after it, the end of a statement's last line.
    #[token("\n")] Newline,
    Indent,
    Dedent,
    /// This and the next two never reach the grammar.
    #[token("\\\n")] Continuation,
    /// A space from a web page or a word processor.
    OddSpace,
    /// The `}` after a block written as in C, of which `brackets` has reported the `{`.
    BlockEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::syntax) enum Flaw {
    Character,
    Number,
    UnclosedString,
    CurlyQuotes,
    DeepString,
}

impl Kind {
    pub fn is_opener(self) -> bool {
        matches!(self, Self::OpenParen | Self::OpenBracket | Self::OpenBrace)
    }

    /// For a closing bracket, the one that it closes.
    pub fn opener(self) -> Option<Self> {
        match self {
            Self::CloseParen => Some(Self::OpenParen),
            Self::CloseBracket => Some(Self::OpenBracket),
            Self::CloseBrace => Some(Self::OpenBrace),
            _ => Option::None,
        }
    }

    /// Whether this token is a whole value.
    pub fn is_atom(self) -> bool {
        use Kind::*;
        matches!(self, Name | Int | Float | String | True | False | None)
    }

    pub fn ends_value(self) -> bool {
        self.is_atom() || self.opener().is_some()
    }

    /// Whether this is a keyword that cannot stand inside an expression.
    pub fn only_starts_statement(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Assert | Break | Continue | Def | Elif | Global | Import | Pass | Return | While
        )
    }

    pub fn is_layout(self) -> bool {
        matches!(self, Self::Newline | Self::Indent | Self::Dedent)
    }
}
