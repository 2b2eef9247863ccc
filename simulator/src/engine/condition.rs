//! The condition of a branch: which of the active threads take it?

use std::ops::Range;

use tgc_assembler::{Element, Opcode};

use super::fast_arithmetic::{apply, opcode_of};
use crate::lanes::{FramePlace, Lane, Mask, Registers};

#[derive(Clone, Copy)]
pub(crate) struct Test {
    pub inputs: [FramePlace; 2],
    decide: fn(&mut Registers, [FramePlace; 2], &Mask, &mut Mask) -> Option<bool>,
}

impl Test {
    pub fn new(comparison: Opcode, element: Element, inputs: [FramePlace; 2]) -> Self {
        macro_rules! choose {
            ($($name:ident)+) => {
                match (comparison, element) {
                    $((Opcode::$name, Element::Int32) => decide::<{ Opcode::$name as u8 }, i32>,
                    (Opcode::$name, Element::Int64) => decide::<{ Opcode::$name as u8 }, i64>,
                    (Opcode::$name, Element::Float32) => decide::<{ Opcode::$name as u8 }, f32>,
                    (Opcode::$name, Element::Float64) => decide::<{ Opcode::$name as u8 }, f64>,)+
                    _ => unreachable!("{comparison:?} on {element} is no comparison"),
                }
            };
        }
        Self {
            inputs,
            decide: choose!(Equal NotEqual Less LessEqual Greater GreaterEqual),
        }
    }

    /// The answer if the threads of `mask` agree. If not, `holding` gets those for which it is true.
    #[inline(always)]
    pub fn decide(
        &self,
        registers: &mut Registers,
        mask: &Mask,
        holding: &mut Mask,
    ) -> Option<bool> {
        (self.decide)(registers, self.inputs, mask, holding)
    }
}

fn decide<const OPCODE: u8, T: Lane>(
    registers: &mut Registers,
    inputs: [FramePlace; 2],
    mask: &Mask,
    holding: &mut Mask,
) -> Option<bool> {
    #[inline(always)]
    fn holds<const OPCODE: u8, T: Lane>(a: T, b: T) -> bool {
        apply::<T, i32>(const { opcode_of(OPCODE) }, [a, b, b]).is_some_and(|result| result.0 != 0)
    }

    let (a, b) = (registers.summary(inputs[0]), registers.summary(inputs[1]));
    if a.is_uniform() & b.is_uniform() {
        return Some(holds::<OPCODE, T>(
            T::from_bits(a.bits),
            T::from_bits(b.bits),
        ));
    }
    if T::ELEMENT == Element::Int64 && a.is_narrow() & b.is_narrow() {
        return decide::<OPCODE, i32>(registers, inputs, mask, holding);
    }
    if T::ELEMENT == Element::Int32
        && let Some(answer) = a.interval.decide(const { opcode_of(OPCODE) }, b.interval)
    {
        return Some(answer);
    }
    registers.cpu.run_with(
        registers,
        inputs,
        mask,
        holding,
        #[inline(always)]
        |cpu, registers, inputs, mask, holding| {
            if T::ELEMENT == Element::Int32
                && let Some(lanes) = solve(const { opcode_of(OPCODE) }, registers, inputs, mask)
            {
                if lanes.is_empty() || lanes == mask.extent() {
                    return Some(!lanes.is_empty());
                }
                holding.refill_densely(lanes);
                return None;
            }
            registers.test_here(cpu, inputs, (mask, holding), holds::<OPCODE, T>);
            (holding.is_empty() || holding.count() == mask.count()).then_some(!holding.is_empty())
        },
    )
}

/// The fast path for a test such as `t < stride` in consecutive threads: the lanes in which it holds,
/// if they are consecutive too.
#[inline(always)]
fn solve(
    comparison: Opcode,
    registers: &Registers,
    [a, b]: [FramePlace; 2],
    mask: &Mask,
) -> Option<Range<usize>> {
    let (a, b, geometry) = (
        registers.summary(a),
        registers.summary(b),
        &registers.geometry,
    );
    let step = i64::from(a.linear_step(geometry)?) - i64::from(b.linear_step(geometry)?);
    if step == 0 || !mask.is_dense() {
        return None;
    }
    // The two sides are equal in lane `gap / step`, and on either side of it one is the greater.
    let gap = (i64::from(b.start()) - i64::from(a.start())) * step.signum();
    let (lane, remainder) = match step.abs() {
        1 => (gap, 0),
        step => (gap.div_euclid(step), gap.rem_euclid(step)),
    };
    let Range { start, end } = mask.extent();
    let clamp = |lane: i64| lane.max(start as i64).min(end as i64) as usize;
    let equal = clamp(lane + i64::from(remainder != 0))..clamp(lane + 1);
    Some(match (comparison, step > 0) {
        (Opcode::Less, true) | (Opcode::Greater, false) => start..equal.start,
        (Opcode::LessEqual, true) | (Opcode::GreaterEqual, false) => start..equal.end,
        (Opcode::Greater, true) | (Opcode::Less, false) => equal.end..end,
        (Opcode::GreaterEqual, true) | (Opcode::LessEqual, false) => equal.start..end,
        (Opcode::Equal, _) => equal,
        _ if equal.start == start => equal.end..end,
        _ if equal.end == end => start..equal.start,
        _ => return None,
    })
}
