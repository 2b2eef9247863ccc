//! Range analysis: which checks can never fail?
//!
//! A [`Sweep`] works out what each integer can be. It meets a loop's parameters before the edge that
//! comes back to them, so it guesses that they stay as they start. A wrong guess is widened and the
//! sweep runs again (Cousot and Cousot, "Abstract interpretation", 1977). Only a sweep in which every
//! guess held proves anything.

mod arithmetic;
mod facts;
mod narrow;
mod sweep;

use cranelift_entity::SecondaryMap;
use tgc_assembler::{Element, Number, Opcode};

use self::sweep::Sweep;
use crate::interval::Interval;
use crate::ir::{Arrays, Cfg, Dominators, Function, Instruction, Operation, ValueId};

/// After this many, one more sweep guesses nothing, which keeps the time linear.
const MOST_SWEEPS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Proof {
    /// A `bound` cannot fail.
    Passes,
    /// Arithmetic cannot overflow.
    Fits,
    /// The result is the first operand.
    GivesFirst,
    /// A comparison has this result.
    Always(bool),
}

#[derive(Default)]
struct Proved {
    /// Of each instruction, in layout order.
    proofs: Vec<Option<Proof>>,
    /// The results that an `int32` can always hold.
    fits_int32: SecondaryMap<ValueId, bool>,
}

/// What the parameters of loops may be, besides what they start as.
#[derive(Default)]
struct Guesses {
    intervals: SecondaryMap<ValueId, Option<Interval>>,
    given_up: bool,
}

impl Guesses {
    fn at_header(&self, parameter: ValueId, start: Interval, limit: Interval) -> Interval {
        match self.intervals[parameter] {
            _ if self.given_up => limit,
            Some(guess) => guess.union(start),
            None => start,
        }
    }
}

pub(super) fn apply_ranges(function: &mut Function, arrays: &Arrays, checks: bool) {
    let Proved { proofs, fits_int32 } = prove(function, arrays);
    let mut proofs = proofs.into_iter();
    for &id in &function.layout {
        function.blocks[id].instructions.retain_mut(|instruction| {
            let proof = proofs.next().flatten();
            let is_integer = |&result: &ValueId| !function.values[result].element().is_float();
            match proof {
                Some(Proof::Passes) => return false,
                Some(Proof::Always(truth)) => {
                    instruction.operation =
                        Operation::Constant(Number::from_bits(Element::Bool, truth.into()));
                    instruction.operands.clear();
                }
                Some(Proof::GivesFirst) => {
                    instruction.operation = Operation::Compute(Opcode::Set);
                    instruction.operands.truncate(1);
                }
                Some(Proof::Fits) => make_wrapping(instruction),
                None if !checks && instruction.results.iter().all(is_integer) => {
                    make_wrapping(instruction)
                }
                None => {}
            }
            true
        });
    }
    narrow::narrow(function, &fits_int32);
}

fn prove(function: &Function, arrays: &Arrays) -> Proved {
    let cfg = Cfg::of(function);
    let dominators = Dominators::new(&cfg);
    let mut guesses = Guesses::default();
    (0..=MOST_SWEEPS)
        .find_map(|sweep| {
            guesses.given_up = sweep == MOST_SWEEPS;
            Sweep::new(function, arrays, &cfg, &dominators).run(&mut guesses)
        })
        .expect("every value is within the limits of its type")
}

fn make_wrapping(instruction: &mut Instruction) {
    if let Operation::Compute(opcode) = &mut instruction.operation {
        *opcode = match *opcode {
            Opcode::Add => Opcode::AddWrapping,
            Opcode::Subtract => Opcode::SubtractWrapping,
            Opcode::Multiply => Opcode::MultiplyWrapping,
            other => other,
        };
    }
}
