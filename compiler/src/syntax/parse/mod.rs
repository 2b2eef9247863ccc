//! Parsing: which tree do the tokens make?
//!
//! The `grammar` and its `actions` read the file as `lines`, which `statements` then joins.

pub(super) mod actions;
mod classes;
mod excerpts;
mod globals;
pub(super) mod lines;
mod numbers;
mod statements;
mod strings;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/syntax/parse/grammar.rs"
);

use super::Source;
use super::ast::{Block, Module};
use super::lex::token::Token;
use super::lex::tokenize;
use super::report::{GaveUp, Report};
use actions::{Actions, Expressions};
pub(super) use excerpts::parse_functions;

pub(super) fn parse_module(source: Source, report: &mut Report) -> Result<Module, GaveUp> {
    let tokens = tokenize(source, report)?;
    let mut expressions = Expressions::default();
    let body = parse_block(source, &tokens, &mut expressions, report)?;
    let module = Module {
        body,
        exprs: expressions.arena,
    };
    globals::check(&module, report);
    Ok(module)
}

fn parse_block(
    source: Source,
    tokens: &[Token],
    expressions: &mut Expressions,
    report: &mut Report,
) -> Result<Block, GaveUp> {
    let lines = Actions::new(source, tokens, expressions, report).run_grammar()?;
    Ok(statements::assemble(lines, &mut expressions.arena, report))
}
