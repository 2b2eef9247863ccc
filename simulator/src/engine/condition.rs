//! The condition of a branch: which of the active threads take it?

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
            registers.test_here(cpu, inputs, (mask, holding), holds::<OPCODE, T>);
            (holding.is_empty() || holding.count() == mask.count()).then_some(!holding.is_empty())
        },
    )
}
