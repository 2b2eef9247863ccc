//! Two instructions in one dispatch: `acc + a * b` on floats, the heart of most numerical kernels.
//!
//! The multiplication becomes a step that does nothing, and the addition does both. So addresses
//! and instruction counts stay as they were, but the product never reaches its register.

use rustc_hash::FxHashSet;
use tgc_assembler::Opcode;

use super::{DecodedStep, Prepared, Watch};
use crate::engine::Arithmetic;

impl Prepared<'_> {
    /// Only for a run in which nothing looks at the registers between instructions.
    pub fn fuse(&mut self) {
        if self.steps.iter().any(DecodedStep::jumps_anywhere) {
            return;
        }
        let targets: FxHashSet<u32> = self
            .steps
            .iter()
            .flat_map(DecodedStep::edges)
            .map(|edge| edge.target)
            .collect();
        for (number, routine) in (0..).zip(&self.routines) {
            for address in routine.code.start + 1..routine.code.end {
                let second = address as usize;
                if let [DecodedStep::Compute(multiply), DecodedStep::Compute(add)] =
                    &self.steps[second - 1..=second]
                    && !targets.contains(&address)
                    && let Some(fused) = fused(multiply, add, self.live(number, address + 1))
                {
                    self.steps[second - 1] = DecodedStep::Nothing;
                    self.steps[second] = DecodedStep::Compute(fused);
                }
            }
        }
    }
}

fn fused(multiply: &Arithmetic, add: &Arithmetic, live_after: u64) -> Option<Arithmetic> {
    let product = multiply.output;
    let addend = match add.inputs {
        [a, b, _] if a == product.place && b != product.place => b,
        [a, b, _] if b == product.place && a != product.place => a,
        _ => return None,
    };
    let fits = (multiply.opcode, add.opcode) == (Opcode::Multiply, Opcode::Add)
        && add.element.is_float()
        && add.element == multiply.element
        && (add.output == product || product.live_bit & live_after == 0);
    let [a, b, _] = multiply.inputs;
    let mut fused = Arithmetic::fused(add.element, [a, b, addend], add.output);
    fused.watch = (add.watch).filter(|it| matches!(*it, Watch::Total(total) if total == addend));
    fits.then_some(fused)
}
