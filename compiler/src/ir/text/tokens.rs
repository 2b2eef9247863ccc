//! The tokens of IR text, and a cursor over those of one line.

use std::str::FromStr;

use logos::Logos;
use tgc_assembler::{DebugType, Type};
use tgc_diagnostics::{Code, Diagnostic, FileId, Span};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r]+")]
#[logos(skip(r";[^\n]*", allow_greedy = true))]
pub(in crate::ir) enum Token {
    #[regex(r"[A-Za-z_\u{80}-\u{10FFFF}][A-Za-z0-9_.\u{80}-\u{10FFFF}]*")]
    Word,
    #[regex(r"%[A-Za-z0-9_.\[\]\u{80}-\u{10FFFF}]+")]
    Value,
    #[regex(r"-?[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?|-inf")]
    Number,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    Text,
    #[regex(r"[(){}\[\]:,=@]|->")]
    Punctuation,
    #[token("\n")]
    Newline,
    Unknown,
}

/// Whether `%name` is one token.
pub(in crate::ir) fn is_value_name(name: &str) -> bool {
    is_one(Token::Value, &format!("%{name}"))
}

pub(in crate::ir) fn is_one(token: Token, text: &str) -> bool {
    split(text).next() == Some((token, text))
}

pub(in crate::ir) fn split(text: &str) -> impl Iterator<Item = (Token, &str)> {
    let tokens = Token::lexer(text).spanned();
    tokens.map(|(token, range)| (token.unwrap_or(Token::Unknown), &text[range]))
}

pub(in crate::ir) type Parsed<T> = Result<T, Box<Diagnostic>>;

pub(in crate::ir) fn error<T>(code: Code, span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Diagnostic::new(code, span, message)))
}

/// The lines that have any tokens.
pub(in crate::ir) fn lines(file: FileId, text: &str) -> Vec<Line<'_>> {
    let tokens = Token::lexer(text).spanned();
    let tokens: Vec<_> = tokens
        .map(|(token, range)| {
            (
                token.unwrap_or(Token::Unknown),
                Span::new(file, range.clone()),
                &text[range],
            )
        })
        .collect();
    let lines = tokens.split(|&(token, ..)| token == Token::Newline);
    lines
        .filter(|tokens| !tokens.is_empty())
        .map(|tokens| Line {
            tokens: tokens.to_vec(),
            next: 0,
            object: None,
        })
        .collect()
}

pub(in crate::ir) struct Line<'a> {
    tokens: Vec<(Token, Span, &'a str)>,
    next: usize,
    /// The JSON that it stands for.
    object: Option<Span>,
}

impl<'a> Line<'a> {
    pub fn standing_for(object: Span, tokens: Vec<(Token, Span, &'a str)>) -> Self {
        Self {
            tokens,
            next: 0,
            object: Some(object),
        }
    }

    /// The text of the token so many places ahead, or nothing past the end of the line.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.tokens
            .get(self.next + ahead)
            .map_or("", |token| token.2)
    }

    pub fn is_at(&self, token: Token) -> bool {
        self.tokens
            .get(self.next)
            .is_some_and(|next| next.0 == token)
    }

    /// The span of the latest token taken.
    pub fn latest(&self) -> Span {
        self.tokens[self.next.saturating_sub(1)].1
    }

    /// The span of all the tokens taken.
    pub fn so_far(&self) -> Span {
        self.object
            .unwrap_or_else(|| self.tokens[0].1.to(self.latest()))
    }

    /// An error at the latest token taken.
    pub fn refuse<T>(&self, code: Code, message: impl Into<String>) -> Parsed<T> {
        error(code, self.latest(), message)
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        match self.tokens.get(self.next) {
            Some((Token::Unknown, span, _)) if self.peek(0).starts_with('"') => {
                error(Code::Syntax, *span, "this text has no closing `\"`")
            }
            Some(&(_, span, _)) => error(Code::Syntax, span, format!("expected {what} here")),
            None => self.refuse(Code::Syntax, format!("expected {what} after this")),
        }
    }

    /// Takes the next token if it is spelled so.
    pub fn accept(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.accept(text) {
            Ok(())
        } else {
            self.expected(&format!("`{text}`"))
        }
    }

    pub fn take(&mut self, token: Token, what: &str) -> Parsed<&'a str> {
        let found = self.is_at(token).then_some(self.peek(0));
        self.read(what, |_| found)
    }

    /// Takes the next token if `read` makes sense of it.
    pub fn read<T>(&mut self, what: &str, read: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        let Some(value) = read(self.peek(0)) else {
            return self.expected(what);
        };
        self.next += 1;
        Ok(value)
    }

    pub fn number<T: FromStr>(&mut self, what: &str) -> Parsed<T> {
        self.read(what, |text| text.parse().ok())
    }

    /// Reads one or more items with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.accept(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads a list in parentheses, which may be empty or left out.
    pub fn parenthesised<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if !self.accept("(") || self.accept(")") {
            return Ok(Vec::new());
        }
        let items = self.list(item)?;
        self.expect(")")?;
        Ok(items)
    }

    pub fn value_type(&mut self) -> Parsed<Type> {
        let mut text = self.take(Token::Word, "a type")?.to_owned();
        let start = self.latest();
        if self.is_at(Token::Word) && self.peek(0) != "as" {
            text = format!("{text} {}", self.take(Token::Word, "a type")?);
        }
        if self.accept("[") {
            let colons = self.list(|line| line.expect(":").map(|()| ":"))?;
            self.expect("]")?;
            text = format!("{text}[{}]", colons.join(","));
        }
        text.parse()
            .or_else(|message: String| error(Code::Syntax, start.to(self.latest()), message))
    }

    /// Reads `as "complex64"`, if that comes next.
    pub fn debug_type(&mut self) -> Parsed<Option<DebugType>> {
        if !self.accept("as") {
            return Ok(None);
        }
        let read = self.text()?.parse().map(Some);
        read.or_else(|message: String| self.refuse(Code::Syntax, message))
    }

    pub fn text(&mut self) -> Parsed<String> {
        let quoted = self.take(Token::Text, "text in double quotes")?;
        let message = r#"the escapes in text are \n, \r, \t, \0, \", \', \\ and \u{HEX}"#;
        unescape(&quoted[1..quoted.len() - 1])
            .map_or_else(|| self.refuse(Code::Syntax, message), Ok)
    }

    /// Reads the source position, if any, that may end a line. Says whether there was one.
    pub fn finish(&mut self) -> Parsed<bool> {
        let positioned = self.accept("@");
        if positioned {
            if self.is_at(Token::Text) {
                self.text()?;
                self.expect(":")?;
            }
            self.number::<u32>("a line number")?;
            self.expect(":")?;
            self.number::<u32>("a column")?;
        }
        if self.next < self.tokens.len() {
            self.expected("the end of the line")
        } else {
            Ok(positioned)
        }
    }
}

fn unescape(mut rest: &str) -> Option<String> {
    let mut text = String::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        let mut characters = escape.chars();
        let letter = characters.next()?;
        rest = characters.as_str();
        text.push_str(plain);
        text.push(match letter {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            '0' => '\0',
            '"' | '\'' | '\\' => letter,
            'u' => {
                let (digits, after) = rest.strip_prefix('{')?.split_once('}')?;
                rest = after;
                char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
            }
            _ => return None,
        });
    }
    Some(text + rest)
}
