//! Syntax: what tree does this text spell, and where is it not Python?
//!
//! ```text
//! text ─ lexer ─ brackets ─ layout ─ grammar, actions ─ statements ─ Module
//!        tokens  pairs      indents  an outline of lines  `if` joined to its `else`
//! ```
//! The grammar holds the kernel language and no more. It skips a line that it cannot read;
//! `explain` then says what is wrong with that line, and `salvage` guesses what it was meant to be.
//! So a mistake costs one line and gives one error.

mod actions;
pub(crate) mod ast;
mod brackets;
mod broken_line;
mod dump;
mod explain;
mod globals;
mod layout;
mod lexemes;
mod lexer;
pub mod nesting;
mod numbers;
mod outline;
mod quotes;
mod report;
mod salvage;
mod statements;
mod strings;
#[cfg(test)]
mod tests;
mod token;
mod walk;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/syntax/grammar.rs"
);

use tgc_diagnostics::{Code, Diagnostic, FileId, Span};

use actions::{Actions, Expressions};
use ast::{Module, Name};
pub(crate) use dump::{dump_tokens, dump_tree};
pub use lexemes::{Lexeme, LexemeKind, lexemes, normalised_name};
pub use lexer::comments;
use report::{GaveUp, Report};
use token::Token;

const MAX_SOURCE_BYTES: usize = 4 << 20;
/// How deep brackets, blocks and expressions may each be nested.
const MAX_NESTING: usize = 200;

/// Always gives a tree, with `Error` nodes where it recovered from a mistake. The tree is empty
/// if the text is past a limit, or is so full of errors that it can hardly be a program.
pub(crate) fn parse(file: FileId, text: &str) -> (Module, Vec<Diagnostic>) {
    let mut report = Report::default();
    let module = parse_module(Source { file, text }, &mut report).unwrap_or_default();
    (module, report.finish())
}

fn parse_module(source: Source, report: &mut Report) -> Result<Module, GaveUp> {
    let tokens = tokenize(source, report)?;
    let mut expressions = Expressions::default();
    let outline = Actions::new(source, &tokens, &mut expressions, report).run_grammar()?;
    let body = statements::assemble(outline, report);
    let module = Module {
        body,
        exprs: expressions.arena,
    };
    globals::check(&module, report);
    Ok(module)
}

/// The tokens as the grammar sees them.
fn tokenize(source: Source, report: &mut Report) -> Result<Vec<Token>, GaveUp> {
    if source.text.len() > MAX_SOURCE_BYTES {
        let error = Diagnostic::new(
            Code::Limit,
            source.span(0, 0),
            "this file is larger than 4 MiB",
        );
        return Err(report.give_up(error.help("split it into files that import each other")));
    }
    let mut tokens = lexer::scan(source.text, 0..source.text.len());
    let closers = brackets::pair(source, &mut tokens, report)?;
    layout::lay_out(source, &tokens, &closers, report)
}

/// The file being parsed.
#[derive(Clone, Copy)]
struct Source<'text> {
    file: FileId,
    text: &'text str,
}

impl<'text> Source<'text> {
    fn span(self, start: u32, end: u32) -> Span {
        Span {
            file: self.file,
            start,
            end,
        }
    }

    fn span_of(self, token: Token) -> Span {
        self.span(token.start, token.end)
    }

    fn name(self, span: Span) -> Name {
        let text = normalised_name(&self.text[span.range()]);
        Name { text, span }
    }

    fn text_of(self, token: Token) -> &'text str {
        &self.text[token.range()]
    }
}
