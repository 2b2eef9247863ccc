//! What are the words of a line of `.mog`? A `logos` lexer, behind a cursor that the parsers share.

use logos::Logos;
use tgc_diagnostics::{Code, FileId, Span};

use super::{Parsed, error};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\u{a0}]+")]
pub enum Token {
    #[regex(r"[A-Za-z_][A-Za-z0-9_.$]*")]
    Name,
    #[regex(r"\.[A-Za-z]+")]
    Directive,
    #[regex(r"[0-9][0-9A-Za-z_.]*|[0-9][0-9_.]*[eE][+-][0-9]+")]
    Number,
    #[token("\"", rest_of_string)]
    String,
    #[regex(r"[-+*/%&|^~!<>=(),:]|<<|>>|<=|>=|==|!=|&&|\|\|")]
    Symbol,
    #[token(";")]
    Comment,
}

fn rest_of_string(lexer: &mut logos::Lexer<Token>) -> bool {
    let mut escaped = false;
    let end = lexer.remainder().find(|character| {
        let closes = character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
        closes
    });
    end.inspect(|end| lexer.bump(end + 1)).is_some()
}

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub token: Token,
    pub text: &'a str,
    pub span: Span,
}

impl Word<'_> {
    pub fn error<T>(self, code: Code, message: impl Into<String>) -> Parsed<T> {
        error(code, self.span, message)
    }
}

pub struct Cursor<'a> {
    /// What is left of the line, with the next word last.
    words: Vec<Word<'a>>,
    /// The span of the word taken last.
    pub previous: Span,
}

impl<'a> Cursor<'a> {
    pub fn new(file: FileId, offset: usize, line: &'a str) -> Parsed<Self> {
        let mut words = Vec::new();
        for (token, range) in Token::lexer(line).spanned() {
            let span = Span::new(file, offset + range.start..offset + range.end);
            let text = line.get(range).unwrap_or_default();
            match token {
                Ok(Token::Comment) => break,
                Ok(token) => words.push(Word { token, text, span }),
                Err(()) if text.starts_with('"') => {
                    return error(Code::Syntax, span, "this string does not end on its line");
                }
                Err(()) => {
                    let message = format!("unexpected `{}`", text.escape_debug());
                    return error(Code::Syntax, span, message);
                }
            }
        }
        words.reverse();
        let previous = Span::new(file, offset..offset);
        Ok(Self { words, previous })
    }

    pub fn peek(&self) -> Option<Word<'a>> {
        self.words.last().copied()
    }

    pub fn second_is(&self, symbol: &str) -> bool {
        self.words
            .iter()
            .nth_back(1)
            .is_some_and(|word| word.text == symbol)
    }

    pub fn take(&mut self) -> Option<Word<'a>> {
        self.words.pop().inspect(|word| self.previous = word.span)
    }

    pub fn take_if(&mut self, token: Token) -> Option<Word<'a>> {
        self.peek().filter(|word| word.token == token)?;
        self.take()
    }

    pub fn skip(&mut self, symbol: &str) -> bool {
        self.peek().is_some_and(|word| word.text == symbol) && self.take().is_some()
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        match self.peek() {
            Some(Word { text, span, .. }) => error(
                Code::Syntax,
                span,
                format!("expected {what}, found `{text}`"),
            ),
            None => self.refuse(&format!("expected {what} after this")),
        }
    }

    /// A syntax error at the word taken last.
    pub fn refuse<T>(&self, message: &str) -> Parsed<T> {
        error(Code::Syntax, self.previous, message)
    }

    pub fn symbol(&mut self, symbol: &str) -> Parsed<()> {
        if self.skip(symbol) {
            Ok(())
        } else {
            self.expected(&format!("`{symbol}`"))
        }
    }

    pub fn name(&mut self) -> Parsed<Word<'a>> {
        self.take_if(Token::Name)
            .map_or_else(|| self.expected("a name"), Ok)
    }

    pub fn string(&mut self) -> Parsed<String> {
        let Some(word) = self.take_if(Token::String) else {
            return self.expected("a string");
        };
        match unescape(&word.text[1..word.text.len() - 1]) {
            Some(text) => Ok(text),
            None => self.refuse(
                r#"this string has an escape other than \n, \t, \r, \0, \", \', \\ and \u{hex}"#,
            ),
        }
    }
}

fn unescape(quoted: &str) -> Option<String> {
    let mut text = String::new();
    let mut characters = quoted.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        text.push(match characters.next()? {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            '0' => '\0',
            'u' => {
                let (digits, rest) = characters.as_str().strip_prefix('{')?.split_once('}')?;
                characters = rest.chars();
                char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
            }
            itself @ ('"' | '\'' | '\\') => itself,
            _ => return None,
        });
    }
    Some(text)
}
