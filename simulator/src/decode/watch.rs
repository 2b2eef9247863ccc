//! Which arithmetic do the notes about values look at? Chosen before the run, so the rest pays nothing.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use tgc_assembler::{Element, Opcode};

use super::{AccessKind, DecodedStep, Prepared};
use crate::engine::Arithmetic;
use crate::lanes::FramePlace;

/// The search for totals is quadratic, so it leaves out longer loops.
const LONGEST_LOOP: usize = 512;

#[derive(Clone, Copy)]
pub(crate) enum Watch {
    /// A conversion that the store at this address makes without being asked.
    Stored(u32),
    /// A `float32` sum that comes round a loop, and back into this input.
    Total(FramePlace),
}

impl Prepared<'_> {
    pub(super) fn choose_watches(&mut self) {
        let mut watches = self.stored_conversions();
        let loops = self.loops.iter().map(|it| &it.code);
        for code in loops.filter(|code| code.len() <= LONGEST_LOOP) {
            let total = |address| Some((address, Watch::Total(self.total_at(address, code)?)));
            watches.extend(code.clone().filter_map(total));
        }
        for (address, watch) in watches {
            if let DecodedStep::Compute(arithmetic) = &mut self.steps[address as usize] {
                arithmetic.watch = Some(watch);
            }
        }
    }

    /// The compiler marks them by their span, which is the whole assignment.
    fn stored_conversions(&self) -> Vec<(u32, Watch)> {
        let code = || (0..).zip(&self.program.code);
        let stores: FxHashMap<_, _> = code()
            .filter(|(_, it)| it.opcode == Opcode::Store && !it.element.is_float())
            .filter_map(|(address, it)| {
                let span = it.span?;
                Some(((span.file, span.start, it.element), (address, span)))
            })
            .collect();
        code()
            .filter(|(_, it)| is_conversion(it.opcode) && it.element != Element::Bool)
            .filter_map(|(address, it)| {
                let span = it.span?;
                let &(store, target) = stores.get(&(span.file, span.start, it.element))?;
                (span.extends(target)).then_some((address, Watch::Stored(store)))
            })
            .collect()
    }

    /// Follows a sum once round its loop, through copies and memory, and ignoring branches.
    fn total_at(&self, address: u32, code: &Range<u32>) -> Option<FramePlace> {
        let sum = self.float32_sum(address)?;
        let mut holders: SmallVec<[FramePlace; 4]> = smallvec![sum.output.place];
        let mut arrays: SmallVec<[FramePlace; 2]> = SmallVec::new();
        for later in (address + 1..code.end).chain(code.start..address) {
            let step = &self.steps[later as usize];
            let holds = |place: &FramePlace| holders.contains(place);
            let passes_on = match step {
                DecodedStep::Copy { input, .. } => holds(input),
                DecodedStep::Compute(other) if other.inputs.iter().any(holds) => {
                    match other.opcode {
                        // Kahan's sum and a running mean both correct themselves in this way.
                        Opcode::Subtract => return None,
                        Opcode::Add | Opcode::Select => true,
                        opcode => is_conversion(opcode),
                    }
                }
                DecodedStep::Access(access) => match access.kind {
                    AccessKind::Store(value) if holds(&value) => {
                        arrays.push(access.base);
                        false
                    }
                    _ => arrays.contains(&access.base),
                },
                _ => false,
            };
            if let Some(output) = step.output() {
                holders.retain(|place| *place != output.place);
                holders.extend(passes_on.then_some(output.place));
            }
            if holders.is_empty() && arrays.is_empty() {
                return None;
            }
        }
        let sides = if sum.opcode == Opcode::Add { 2 } else { 1 };
        let mut inputs = sum.inputs.into_iter().take(sides);
        inputs.find(|input| holders.contains(input))
    }

    /// An addition or a subtraction that gives a `float32`, or is rounded to one at once.
    fn float32_sum(&self, address: u32) -> Option<&Arithmetic> {
        let DecodedStep::Compute(sum) = &self.steps[address as usize] else {
            return None;
        };
        let is_rounded = matches!(
            self.steps.get(address as usize + 1),
            Some(DecodedStep::Compute(next))
                if (next.opcode, next.element) == (Opcode::FromFloat64, Element::Float32)
                    && next.inputs[0] == sum.output.place
        );
        let is_float32 =
            sum.element == Element::Float32 || (sum.element == Element::Float64 && is_rounded);
        (matches!(sum.opcode, Opcode::Add | Opcode::Subtract) && is_float32).then_some(sum)
    }
}

fn is_conversion(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, FromInt32 | FromInt64 | FromFloat32 | FromFloat64)
}
