//! Arithmetic and comparisons for all the active threads of a block.
//!
//! [`Arithmetic::lane_by_lane`] is the general path: it asks [`Specification::evaluate`] for each thread, and can
//! name the one at fault. A fast path, from `fast_arithmetic`, does the same for all at once,
//! and declines whenever a thread might be at fault.

use tgc_assembler::arithmetic::Undefined;
use tgc_assembler::{Element, Intrinsic, Number, Opcode, Specification};

use super::fast_arithmetic::{FastPath, fast_path, multiply_add};
use super::formula::formula_path;
use super::narrow_int64::wrap_index;
use crate::decode::Watch;
use crate::lanes::{Active, FramePlace, Output, Registers};

#[derive(Clone, Copy)]
pub(crate) struct Arithmetic {
    pub opcode: Opcode,
    /// With one, `opcode` only carries it.
    pub intrinsic: Option<Intrinsic>,
    pub element: Element,
    /// An instruction with fewer than three repeats its last.
    pub inputs: [FramePlace; 3],
    pub output: Output,
    pub is_fused: bool,
    pub watch: Option<Watch>,
    /// A path that tries a formula and then goes on to `fast`, or else `fast` itself.
    first: FastPath,
    pub(super) fast: FastPath,
}

/// A thread, and the inputs with which it went wrong.
pub(crate) struct Culprit {
    pub lane: usize,
    pub inputs: [Number; 3],
}

impl Arithmetic {
    pub fn new(opcode: Opcode, element: Element, inputs: [FramePlace; 3], output: Output) -> Self {
        let fast = fast_path(opcode, element);
        Self {
            opcode,
            intrinsic: None,
            element,
            inputs,
            output,
            is_fused: false,
            watch: None,
            first: formula_path(opcode, element).unwrap_or(fast),
            fast,
        }
    }

    pub fn of_row(
        row: &Specification,
        element: Element,
        inputs: [FramePlace; 3],
        output: Output,
    ) -> Self {
        let mut step = Self::new(row.opcode, element, inputs, output);
        step.intrinsic = row.intrinsic;
        if row.intrinsic == Some(Intrinsic::WrapIndex) {
            (step.first, step.fast) = (wrap_index, wrap_index);
        }
        step
    }

    pub fn row(&self) -> &'static Specification {
        (self.intrinsic).map_or(self.opcode.specification(), Intrinsic::specification)
    }

    pub fn input_types(&self) -> [Element; 3] {
        let operands = self.row().operands;
        [1, 2, 3].map(|number| {
            let (_, kind) = operands[number.min(operands.len() - 1)];
            kind.value_type(self.element).unwrap_or(self.element)
        })
    }

    /// A float multiplication and the addition of the third input, each with its own rounding.
    pub fn fused(element: Element, inputs: [FramePlace; 3], output: Output) -> Self {
        let fast: FastPath = if element == Element::Float32 {
            multiply_add::<f32>
        } else {
            multiply_add::<f64>
        };
        Self {
            first: fast,
            fast,
            is_fused: true,
            ..Self::new(Opcode::Add, element, inputs, output)
        }
    }

    /// Runs a conversion, which cannot go wrong.
    pub fn convert(
        registers: &mut Registers,
        (input, from): (FramePlace, Element),
        (output, to): (Output, Element),
        active: Active,
    ) {
        let conversion = Self::new(Opcode::conversion_from(from), to, [input; 3], output);
        if !conversion.quickly(registers, active, false) {
            let _ = conversion.lane_by_lane(registers, active);
        }
    }

    #[inline(always)]
    pub fn quickly(&self, registers: &mut Registers, active: Active, watch_overflow: bool) -> bool {
        (self.first)(registers, self, active, watch_overflow)
    }

    /// Gives the first thread whose result wrapped, or the first that has no result.
    pub fn lane_by_lane(
        &self,
        registers: &mut Registers,
        active: Active,
    ) -> Result<Option<Culprit>, (Undefined, Culprit)> {
        let (row, types) = (self.row(), self.input_types());
        let (mut wrapped, mut undefined) = (None, None);
        registers.set_each(self.output, active, |registers, lane| {
            let inputs = std::array::from_fn(|number| {
                registers.number(self.inputs[number], types[number], lane)
            });
            match row.evaluate(self.element, &inputs) {
                Ok(result) => {
                    if result.wrapped {
                        wrapped.get_or_insert(Culprit { lane, inputs });
                    }
                    result.value.bits()
                }
                Err(why) => {
                    undefined.get_or_insert((why, Culprit { lane, inputs }));
                    0
                }
            }
        });
        undefined.map_or(Ok(wrapped), Err)
    }
}
