//! The fast paths of maths functions, such as `exp` and `sin`.

use tgc_assembler::{Element, VectorFunction};

use super::Arithmetic;
use super::fast_arithmetic::{apply, once, opcode_of};
use crate::lanes::{Active, Cpu, FramePlace, Interval, Lane, Mask, Registers, WARP};

/// The path for maths functions, which are too slow to waste on inactive lanes.
pub(super) fn costly<const OPCODE: u8, In: Lane, Out: Lane>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    _: bool,
) -> bool {
    let opcode = const { opcode_of(OPCODE) };
    if once::<In, Out>(opcode, registers, step, active, false).is_some() {
        return true;
    }
    let [a, b, _] = step.inputs;
    match VectorFunction::of(opcode).filter(|_| In::ELEMENT == Element::Float32) {
        Some(function) => map_vectors(function, registers, [a, b], active.mask),
        None => {
            let ((a, b, _), output) = registers.operands::<In, In, Out>([a, b, b]);
            active.mask.for_each(|warp, lane| {
                let (a, b) = (a.warp(warp)[lane], b.warp(warp)[lane]);
                output[warp][lane] =
                    apply(opcode, [a, b, b]).map_or(Out::zeroed(), |result| result.0);
            });
        }
    }
    registers.commit(step.output, Interval::ANY, active);
    true
}

/// Puts results in the spare row, from the first active lane of each warp to its last.
fn map_vectors(
    mut function: VectorFunction,
    registers: &mut Registers,
    [a, b]: [FramePlace; 2],
    mask: &Mask,
) {
    if registers.cpu == Cpu::PORTABLE {
        function = function.portable();
    }
    let ((a, b, _), output) = registers.operands::<f32, f32, f32>([a, b, b]);
    for warp in mask.span().filter(|&warp| mask.warp(warp) != 0) {
        let bits = mask.warp(warp);
        let lanes = bits.trailing_zeros() as usize..WARP - bits.leading_zeros() as usize;
        let inputs = [&a.warp(warp)[lanes.clone()], &b.warp(warp)[lanes.clone()]];
        function.apply(inputs, &mut output[warp][lanes]);
    }
}
