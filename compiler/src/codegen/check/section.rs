//! What does each instruction of a section mean to the checker, and where does control go next?

use std::ops::Range;

use tgc_assembler::{
    Effect, FunctionId, Instruction, Opcode, Operand, OperandKind, Program, print_instruction,
};
use tgc_diagnostics::Span;

use super::{Checked, Work, instruction_span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// An allocator may add and drop these three kinds as it likes.
    Copy,
    Jump,
    Nothing,
    /// It may be inverted, or repeated at the end of its loop.
    Branch,
    /// Any other instruction. Both programs have the same ones, in the same order.
    Operation,
}

/// Where control comes to, once copies and jumps are behind it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Stop {
    /// The address of a branch or an operation.
    At(u32),
    /// It runs off the end of the section.
    End,
    /// It jumps round and round.
    Never,
}

/// The way from one branch or operation to the next.
#[derive(Clone)]
pub(super) struct Route {
    /// Their addresses.
    pub copies: Vec<u32>,
    pub stop: Stop,
    pub reach: Reach,
}

/// A stretch of a section, whose ends are counted in operations so that both programs agree on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Reach {
    first: usize,
    last: usize,
}

impl Reach {
    pub fn with(self, other: Self) -> Self {
        Self {
            first: self.first.min(other.first),
            last: self.last.max(other.last),
        }
    }
}

pub(super) struct Section<'a> {
    pub program: &'a Program,
    pub code: Range<u32>,
    pub name: &'a str,
    /// Their addresses, in order.
    pub operations: Vec<u32>,
}

impl<'a> Section<'a> {
    pub fn new(program: &'a Program, id: FunctionId) -> Self {
        let function = program.function(id);
        let is_operation =
            |&address: &u32| role(&program.code[address as usize]) == Role::Operation;
        Self {
            program,
            code: function.code.clone(),
            name: &function.name,
            operations: function.code.clone().filter(is_operation).collect(),
        }
    }

    pub fn at(&self, address: u32) -> &'a Instruction {
        &self.program.code[address as usize]
    }

    pub fn role(&self, address: u32) -> Role {
        role(self.at(address))
    }

    /// The stretch of just this address.
    pub fn reach(&self, address: u32) -> Reach {
        let first = self.operations.partition_point(|&other| other < address);
        Reach { first, last: first }
    }

    /// An instruction's labels in order, and then the next address if it can go on.
    pub fn successors(&self, address: u32) -> Vec<u32> {
        let instruction = self.at(address);
        let label = |operand: &Operand| match *operand {
            Operand::Label(id) => Some(self.program.label(id).address),
            _ => None,
        };
        let labels = (targets(instruction).filter_map(label))
            // A branch to itself falls through.
            .map(|target| target + u32::from(target == address));
        let goes_on = instruction.specification().effect != Effect::Jump;
        labels.chain(goes_on.then_some(address + 1)).collect()
    }

    pub fn route(&self, mut address: u32, work: &mut Work) -> Checked<Route> {
        let (mut copies, mut reach) = (Vec::new(), self.reach(address));
        let mut jumps = Vec::new();
        let stop = loop {
            work.spend(1 + jumps.len())?;
            if address == self.code.end {
                break Stop::End;
            }
            match self.role(address) {
                Role::Branch | Role::Operation => break Stop::At(address),
                Role::Jump if jumps.contains(&address) => break Stop::Never,
                Role::Jump => {
                    jumps.push(address);
                    address = self.successors(address)[0];
                    reach = reach.with(self.reach(address));
                    continue;
                }
                Role::Copy => copies.push(address),
                Role::Nothing => {}
            }
            address += 1;
        };
        Ok(Route {
            copies,
            stop,
            reach,
        })
    }

    pub fn span(&self, address: u32) -> Option<Span> {
        instruction_span(self.program, address)
    }

    /// Such as "`ADD V2, V0, 1` on line 7".
    pub fn quote(&self, stop: Stop) -> String {
        let address = match stop {
            Stop::At(address) => address,
            Stop::End => return format!("the end of `{}`", self.name),
            Stop::Never => return "an endless loop".to_owned(),
        };
        let text = print_instruction(self.program, address);
        match self.span(address) {
            Some(span) => {
                let line = self.program.sources.start(span).line;
                format!("`{text}` on line {line}")
            }
            None => format!("`{text}`"),
        }
    }
}

fn role(instruction: &Instruction) -> Role {
    match instruction.opcode {
        Opcode::Set | Opcode::Spill | Opcode::Reload => Role::Copy,
        Opcode::Nop => Role::Nothing,
        _ if has_computed_target(instruction) => Role::Operation,
        Opcode::Jump => Role::Jump,
        _ if instruction.specification().effect == Effect::Branch => Role::Branch,
        _ => Role::Operation,
    }
}

pub(super) fn has_computed_target(instruction: &Instruction) -> bool {
    targets(instruction).any(|target| !matches!(target, Operand::Label(_)))
}

fn targets(instruction: &Instruction) -> impl Iterator<Item = &Operand> {
    operands(instruction).filter_map(|(kind, operand)| is_target(kind).then_some(operand))
}

pub(super) fn is_target(kind: OperandKind) -> bool {
    matches!(kind, OperandKind::Target | OperandKind::Labels)
}

pub(super) fn operands(instruction: &Instruction) -> impl Iterator<Item = (OperandKind, &Operand)> {
    let row = instruction.specification();
    let kinds = (0..).map_while(move |index| Some(row.operand(index)?.1));
    kinds.zip(&instruction.operands)
}
