//! Steps through the words and punctuation of a value, counting lines.

use crate::Refusal;
use crate::failure::quoted;

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            rest: text,
            line: 1,
        }
    }

    /// The line that the cursor has reached.
    pub fn line(&self) -> usize {
        self.line
    }

    pub fn is_at(&mut self, symbol: &str) -> bool {
        let rest = self.rest.trim_start();
        // An error at the end belongs to the last line that has something on it.
        if !rest.is_empty() {
            self.line += self.rest[..self.rest.len() - rest.len()]
                .matches('\n')
                .count();
        }
        self.rest = rest;
        rest.starts_with(symbol)
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        let found = self.is_at(symbol);
        if found {
            self.rest = &self.rest[symbol.len()..];
        }
        found
    }

    pub fn expect(&mut self, symbol: &str) -> Result<(), Refusal> {
        if self.eat(symbol) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{symbol}`")))
        }
    }

    pub fn expect_end(&mut self) -> Result<(), Refusal> {
        self.is_at("");
        if self.rest.is_empty() {
            Ok(())
        } else {
            Err(self.expected("nothing more"))
        }
    }

    /// The text up to the next blank or punctuation, without any quotes round it.
    pub fn word(&mut self, wanted: &str) -> Result<&'a str, Refusal> {
        self.is_at("");
        let ends_word = |next: char| next.is_whitespace() || "[](){},:=*".contains(next);
        let (word, rest) = self
            .rest
            .split_at(self.rest.find(ends_word).unwrap_or(self.rest.len()));
        if word.is_empty() {
            return Err(self.expected(wanted));
        }
        self.rest = rest;
        let inside = |quote| word.strip_prefix(quote)?.strip_suffix(quote);
        Ok(inside('"').or_else(|| inside('\'')).unwrap_or(word))
    }

    /// The text between two quotes, with any escapes as they are written.
    pub fn string(&mut self) -> Result<&'a str, Refusal> {
        let quote = ["'", "\""].into_iter().find(|quote| self.eat(quote));
        let split = quote.and_then(|quote| self.rest.split_once(quote));
        let (inside, rest) = split.ok_or_else(|| self.expected("a string"))?;
        self.rest = rest;
        Ok(inside)
    }

    /// Reads items between commas, up to and including `close`. A last comma is allowed.
    pub fn items(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        while !self.eat(close) {
            item(self)?;
            if !self.eat(",") && !self.is_at(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(())
    }

    fn expected(&self, wanted: &str) -> Refusal {
        Refusal::new(match self.rest.lines().next() {
            None => format!("expected {wanted}, but the text ends"),
            Some(line) => format!("expected {wanted}, but found {}", quoted(line)),
        })
    }
}
