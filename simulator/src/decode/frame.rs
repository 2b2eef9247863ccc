//! Gives a place in a function's frame to each register, spill slot, argument and constant.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tgc_assembler::{ArrayDeclaration, ArrayId, Operand, Register, Slot, Width};

use super::Routine;
use super::liveness::Effects;
use crate::lanes::{FramePlace, Output};

/// Every frame starts with two words that the engine uses in the middle of an instruction.
pub(crate) const INDEX_TEMPORARY: Output = temporary(0);
pub(crate) const VALUE_TEMPORARY: Output = temporary(1);

const fn temporary(place: u32) -> Output {
    Output {
        place: FramePlace(place),
        width: Width::Word,
        live_bit: 0,
    }
}

/// Variables past the 63rd share this bit, so a write to one of them never clears it.
const CROWD: u64 = 1 << 63;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Variable {
    Register(Register),
    Slot(Slot),
    Flags,
    Parameter(u32, Width),
    Result(u32, Width),
}

impl Variable {
    pub fn named_by(operand: &Operand) -> Option<Self> {
        match *operand {
            Operand::Register(register) => Some(Self::Register(register)),
            Operand::Slot(slot) => Some(Self::Slot(slot)),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct FrameBuilder {
    initial: Vec<u64>,
    variables: Vec<(Variable, Output)>,
    outputs: FxHashMap<Variable, Output>,
    constants: FxHashMap<(u64, Width), FramePlace>,
    local_offsets: FxHashMap<ArrayId, u32>,
    local_words: u32,
    /// Of the instruction being decoded.
    effects: Effects,
}

impl FrameBuilder {
    pub fn new() -> Self {
        Self {
            initial: vec![0; 2],
            ..Self::default()
        }
    }

    pub fn declare(&mut self, variable: Variable) -> Output {
        *self.outputs.entry(variable).or_insert_with(|| {
            let width = match variable {
                Variable::Register(Register { width, .. })
                | Variable::Slot(Slot { width, .. })
                | Variable::Parameter(_, width)
                | Variable::Result(_, width) => width,
                Variable::Flags => Width::Word,
            };
            let place = FramePlace(self.initial.len() as u32);
            let output = Output {
                place,
                width,
                live_bit: 1 << self.variables.len().min(63),
            };
            self.initial.push(0);
            self.variables.push((variable, output));
            output
        })
    }

    pub fn read(&mut self, variable: Variable) -> FramePlace {
        let output = self.declare(variable);
        self.effects.reads |= output.live_bit;
        output.place
    }

    pub fn write(&mut self, variable: Variable) -> Output {
        let output = self.declare(variable);
        self.effects.writes |= output.live_bit & !CROWD;
        output
    }

    pub fn constant(&mut self, bits: u64, width: Width) -> FramePlace {
        *self.constants.entry((bits, width)).or_insert_with(|| {
            self.initial.push(bits);
            FramePlace(self.initial.len() as u32 - 1)
        })
    }

    pub fn integer(&mut self, value: i32) -> FramePlace {
        self.constant((value as u32).into(), Width::Word)
    }

    /// Where a local array starts in the call's local memory.
    pub fn local_offset(&mut self, id: ArrayId, array: &ArrayDeclaration) -> u32 {
        *self.local_offsets.entry(id).or_insert_with(|| {
            let offset = self.local_words;
            let words = u32::try_from(array.words()).unwrap_or(u32::MAX);
            self.local_words = offset.saturating_add(words);
            offset
        })
    }

    pub fn take_effects(&mut self) -> Effects {
        std::mem::take(&mut self.effects)
    }

    pub fn finish(self, code: Range<u32>, live_at_entry: u64) -> Routine {
        let mut routine = Routine {
            code,
            initial: self.initial,
            variables: self.variables.iter().map(|&(_, output)| output).collect(),
            zeroed: Vec::new(),
            parameters: Vec::new(),
            results: Vec::new(),
            outputs: self.outputs,
            local_words: self.local_words,
        };
        for (variable, output) in self.variables {
            match variable {
                Variable::Parameter(number, _) => {
                    let number = number as usize;
                    routine
                        .parameters
                        .resize(routine.parameters.len().max(number + 1), None);
                    routine.parameters[number] = Some(output);
                    continue;
                }
                Variable::Result(number, _) => routine.results.push((number, output)),
                _ => {}
            }
            if output.live_bit & live_at_entry != 0 {
                routine.zeroed.push(output);
            }
        }
        routine
    }
}
