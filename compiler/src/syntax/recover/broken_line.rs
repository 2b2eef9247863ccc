//! A line that the grammar could not read, and the questions that recovery asks of it.

use tgc_diagnostics::Span;

use crate::syntax::Source;
use crate::syntax::ast::Name;
use crate::syntax::lex::token::{Kind, Token};

pub(in crate::syntax) struct BrokenLine<'a> {
    source: Source<'a>,
    /// One token at least, and then `Newline`.
    tokens: &'a [Token],
    /// For each token, the index of the innermost bracket that is open before it.
    enclosing: Vec<Option<usize>>,
    /// The index of the first token that the grammar could not take.
    pub at: usize,
}

impl<'a> BrokenLine<'a> {
    /// The line on which the grammar stopped, at the byte `offset`.
    pub fn around(source: Source<'a>, all: &'a [Token], offset: u32) -> Self {
        let first = all.partition_point(|token| token.start < offset);
        // Indentation takes no room, so it shares its offset with the token after it.
        let is_indentation = |token: &&Token| {
            token.start == offset && matches!(token.kind, Kind::Indent | Kind::Dedent)
        };
        let at = first + all[first..].iter().take_while(is_indentation).count();
        let before = all[..at]
            .iter()
            .rev()
            .take_while(|token| !token.kind.is_layout())
            .count();
        let after = all[at..]
            .iter()
            .take_while(|token| !token.kind.is_layout())
            .count();
        let tokens = &all[at - before..=at + after];
        let mut open = Vec::new();
        let mut enclosing = Vec::with_capacity(tokens.len());
        for (index, token) in tokens.iter().enumerate() {
            enclosing.push(open.last().copied());
            if token.kind.is_opener() {
                open.push(index);
            } else if token.kind.opener().is_some() {
                open.pop();
            }
        }
        Self {
            source,
            tokens,
            enclosing,
            at: before,
        }
    }

    /// The index of the final `Newline`.
    pub fn end(&self) -> usize {
        self.tokens.len() - 1
    }

    /// Any index outside the line gives the final `Newline`, whose text is empty.
    fn token(&self, index: usize) -> Token {
        self.tokens[index.min(self.end())]
    }

    pub fn kind(&self, index: usize) -> Kind {
        self.token(index).kind
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.source.text_of(self.token(index))
    }

    pub fn span(&self, index: usize) -> Span {
        self.source.span_of(self.token(index))
    }

    pub fn name(&self, index: usize) -> Name {
        self.source.name(self.span(index))
    }

    pub fn kind_before(&self, index: usize) -> Kind {
        self.kind(index.wrapping_sub(1))
    }

    pub fn text_before(&self, index: usize) -> &'a str {
        self.text(index.wrapping_sub(1))
    }

    pub fn enclosing(&self, index: usize) -> Option<usize> {
        self.enclosing[index]
    }

    /// The first token of this kind outside all brackets.
    pub fn find_outside_brackets(&self, kind: Kind) -> Option<usize> {
        (0..self.end()).find(|&index| self.kind(index) == kind && self.enclosing(index).is_none())
    }

    pub fn has_after(&self, index: usize, kind: Kind) -> bool {
        self.tokens[index + 1..]
            .iter()
            .any(|token| token.kind == kind)
    }

    /// Whether the tokens from `index` on spell `text`, with no space between them.
    pub fn spells(&self, index: usize, text: &str) -> bool {
        self.source.text[self.token(index).start as usize..].starts_with(text)
    }

    /// Whether the token is a word with which C declares a variable or a function.
    pub fn is_c_type(&self, index: usize) -> bool {
        const WORDS: [&str; 19] = [
            "int",
            "float",
            "double",
            "long",
            "short",
            "char",
            "bool",
            "void",
            "unsigned",
            "const",
            "auto",
            "size_t",
            "int32",
            "float32",
            "let",
            "var",
            "__global__",
            "__device__",
            "__shared__",
        ];
        WORDS.contains(&self.text(index)) && matches!(self.kind(index + 1), Kind::Name | Kind::Star)
    }
}
