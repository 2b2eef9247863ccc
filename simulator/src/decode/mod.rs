//! Turns a [`Program`] into the form that the engine runs: one [`DecodedStep`] for each instruction, with
//! operands resolved to places in a frame and a fast path chosen in advance.

mod atomics;
mod choices;
mod conflicts;
mod decoder;
mod exits;
mod flow;
mod frame;
mod fuse;
mod liveness;
mod loops;
mod plan;
mod step;
mod watch;

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use tgc_assembler::{Operand, Program, Register, Width};

use crate::lanes::Output;
pub(crate) use conflicts::Conflicts;
pub(crate) use decoder::landing;
use frame::Variable;
pub(crate) use frame::{INDEX_TEMPORARY, VALUE_TEMPORARY};
pub(crate) use loops::{Counted, Loop};
pub(crate) use plan::KernelPlan;
pub(crate) use step::*;
pub(crate) use watch::Watch;

pub(crate) struct Prepared<'a> {
    pub program: &'a Program,
    pub steps: Vec<DecodedStep>,
    /// One for each function; a bare program is a single one.
    pub routines: Vec<Routine>,
    pub loops: Vec<Loop>,
    /// Whether registers keep their values even when no instruction will read them.
    pub keeps_registers: bool,
    /// Before each instruction, the live bits of the registers that may yet be read.
    live: Vec<u64>,
    conflicts: OnceLock<Conflicts>,
}

/// A function, and the frame of registers that each of its calls gets.
pub(crate) struct Routine {
    pub code: Range<u32>,
    /// The bits that each place starts with: its constant, or 0.
    pub initial: Vec<u64>,
    /// Everything that instructions write.
    pub variables: Vec<Output>,
    /// Those that may be read before they are written, so must be 0 at the start of each call.
    pub zeroed: Vec<Output>,
    /// Where each argument goes, if anything reads it.
    pub parameters: Vec<Option<Output>>,
    /// Where the numbered results of a call go.
    pub results: Vec<(u32, Output)>,
    outputs: FxHashMap<Variable, Output>,
    pub local_words: u32,
}

impl Routine {
    pub fn result(&self, number: usize, width: Width) -> Option<Output> {
        let wanted =
            |&&(known, output): &&(u32, Output)| known as usize == number && output.width == width;
        self.results.iter().find(wanted).map(|&(_, output)| output)
    }

    /// An `R` register, if the code names it.
    pub fn register(&self, index: u32) -> Option<Output> {
        self.outputs
            .get(&Variable::Register(Register {
                width: Width::Word,
                index,
            }))
            .copied()
    }

    /// All the registers, and then all the spill slots, that the code names.
    pub fn named(&self) -> Vec<Operand> {
        let (mut registers, mut slots) = (Vec::new(), Vec::new());
        for variable in self.outputs.keys() {
            match *variable {
                Variable::Register(register) => registers.push(register),
                Variable::Slot(slot) => slots.push(slot),
                _ => {}
            }
        }
        registers.sort();
        slots.sort();
        let registers = registers.into_iter().map(Operand::Register);
        registers
            .chain(slots.into_iter().map(Operand::Slot))
            .collect()
    }

    /// A register or spill slot that the code names.
    pub fn input(&self, operand: &Operand) -> Option<Input> {
        let Output { place, width, .. } = *self.outputs.get(&Variable::named_by(operand)?)?;
        Some(Input { place, width })
    }
}

impl<'a> Prepared<'a> {
    pub fn new(program: &'a Program, keeps_registers: bool) -> Self {
        let mut prepared = Self {
            program,
            steps: Vec::with_capacity(program.code.len()),
            routines: Vec::new(),
            loops: Vec::new(),
            keeps_registers,
            live: Vec::with_capacity(program.code.len()),
            conflicts: OnceLock::new(),
        };
        let whole = program.is_bare().then_some(0..program.code.len() as u32);
        for code in program
            .functions
            .iter()
            .map(|function| function.code.clone())
            .chain(whole)
        {
            prepared.add_routine(code);
        }
        prepared.study_loops();
        prepared.choose_watches();
        prepared
    }

    fn add_routine(&mut self, code: Range<u32>) {
        let mut decoder = decoder::Decoder::new(self.program, code.clone(), &mut self.loops);
        if self.program.is_bare() {
            decoder.declare_indices();
        }
        let mut effects = Vec::with_capacity(code.len());
        for address in code.clone() {
            self.steps.push(decoder.decode(address));
            effects.push(decoder.frame.take_effects());
        }
        let live = if self.keeps_registers {
            vec![u64::MAX; code.len()]
        } else {
            liveness::solve(&self.steps[code.start as usize..], &effects, code.start)
        };
        self.routines.push(
            decoder
                .frame
                .finish(code, live.first().copied().unwrap_or(u64::MAX)),
        );
        self.live.extend(live);
    }

    /// Only the checks need them, so they are worked out when first asked for.
    pub fn conflicts(&self) -> &Conflicts {
        self.conflicts.get_or_init(|| Conflicts::find(self))
    }

    fn steps_of(&self, routine: &Routine) -> &[DecodedStep] {
        &self.steps[routine.code.start as usize..routine.code.end as usize]
    }

    /// The registers that a thread of `routine` at `address` may yet read.
    #[inline(always)]
    pub fn live(&self, routine: u32, address: u32) -> u64 {
        if address < self.routines[routine as usize].code.end {
            self.live[address as usize]
        } else {
            0
        }
    }
}
