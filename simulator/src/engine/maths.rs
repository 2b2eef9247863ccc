//! The fast paths of maths functions, such as `exp` and `sin`.

use super::Arithmetic;
use super::fast_arithmetic::{apply, once, opcode_of};
use crate::lanes::{Active, Interval, Lane, Registers};

/// The path for maths functions, which are too slow to waste on inactive lanes.
pub(super) fn costly<const OPCODE: u8, In: Lane, Out: Lane>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    _: bool,
) -> bool {
    let opcode = const { opcode_of(OPCODE) };
    if once::<In, Out>(opcode, registers, step, active, false).is_none() {
        let [a, b, _] = step.inputs;
        let ((a, b, _), output) = registers.operands::<In, In, Out>([a, b, b]);
        active.mask.for_each(|warp, lane| {
            let (a, b) = (a.warp(warp)[lane], b.warp(warp)[lane]);
            output[warp][lane] = apply(opcode, [a, b, b]).map_or(Out::zeroed(), |result| result.0);
        });
        registers.commit(step.output, Interval::ANY, active);
    }
    true
}
