//! Which register holds a variable or an element?
//!
//! Probes change which registers a program uses, so the answer comes from the program that
//! `tgc build` makes. That is the assembly which the editor shows.

use tgc_assembler::{Function, Instruction, Opcode, Operand, Program, Variable};
use tgc_diagnostics::Span;

use super::{Source, is_in_word};
use crate::run::RecordedBlock;

/// `probe` is the address of the probe that watched `span`.
pub(super) fn describe(
    source: &Source,
    block: &RecordedBlock<'_>,
    probe: u32,
    span: Span,
    is_written: bool,
) -> Option<String> {
    let (program, function) = block.built_function(probe)?;
    let code = Code { program, function };
    let text = source.text_of(span);
    if text.ends_with(']') {
        return code.element(span, is_written);
    }
    let is_variable = text.chars().all(is_in_word);
    let mut statements = source.own_statements().rev();
    let statement = statements.find(|it| is_variable && it.header.contains(span))?;
    code.variable(text, span, statement.header, is_written)
}

struct Code<'a> {
    program: &'a Program,
    function: &'a Function,
}

impl<'a> Code<'a> {
    fn element(&self, span: Span, is_written: bool) -> Option<String> {
        let mut own = self.instructions(move |it| it == span).map(|it| it.1);
        Some(if is_written {
            let store = own.find(|it| it.opcode == Opcode::Store)?;
            format!("Stored from {}.", name(store.operands.last()?)?)
        } else {
            let load = own.find(|it| it.opcode == Opcode::Load)?;
            format!("Loaded into {}.", name(load.operands.first()?)?)
        })
    }

    fn variable(
        &self,
        variable: &str,
        span: Span,
        statement: Span,
        is_written: bool,
    ) -> Option<String> {
        let is_own =
            |it: &&Variable| it.name == variable && self.function.code.contains(&it.code.start);
        let homes: Vec<&Variable> = self.program.variables.iter().filter(is_own).collect();
        let home_at = |(address, _): (u32, _)| homes.iter().find(|it| it.code.contains(&address));
        let home_after =
            |(address, _): (u32, _)| homes.iter().find(|it| it.code.start == address + 1);
        let in_statement = || self.instructions(move |it| statement.contains(it));
        let here = if is_written {
            // A register that is given its next value starts no new entry.
            let last = in_statement().last().map(|(address, it)| (address + 1, it));
            in_statement()
                .find_map(home_after)
                .or_else(|| home_at(last?))
        } else {
            let mut users = self
                .instructions(move |it| it.contains(span))
                .chain(in_statement());
            users.find_map(home_at)
        };
        // A copy or a constant has no instruction of its own.
        let is_later = move |it: Span| it.file == span.file && it.start >= statement.end;
        let home = here.or_else(|| home_at(self.instructions(is_later).next()?));
        Some(match home.and_then(|it| name(it.parts.first()?)) {
            Some(register) => format!("In {register}."),
            None => "It needs no register here.".to_owned(),
        })
    }

    fn instructions(
        &self,
        is_wanted: impl Fn(Span) -> bool,
    ) -> impl Iterator<Item = (u32, &'a Instruction)> {
        let program = self.program;
        let addresses = self.function.code.clone();
        let all = addresses.map(move |address| (address, &program.code[address as usize]));
        all.filter(move |(_, instruction)| instruction.span.is_some_and(&is_wanted))
    }
}

fn name(operand: &Operand) -> Option<String> {
    match operand {
        Operand::Register(register) => Some(format!("register `{register}`")),
        Operand::Slot(slot) => Some(format!("spill slot `{slot}`")),
        _ => None,
    }
}
