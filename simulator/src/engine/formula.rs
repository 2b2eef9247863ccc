//! Index arithmetic on summaries alone.
//!
//! About half of a kernel's dispatches add or multiply integers that are uniform or affine. These
//! paths come before the others. They call nothing but the next path, so they need no set-up.

use tgc_assembler::{Element, Opcode};

use super::Arithmetic;
use super::fast_arithmetic::{FastPath, opcode_of};
use crate::lanes::{Active, Form, Registers, Summary};

/// Where a formula holds no lane wraps, so the wrapping opcodes share the paths of the others.
pub(super) fn formula_path(opcode: Opcode, element: Element) -> Option<FastPath> {
    use {Element::*, Opcode::*};
    Some(match (opcode, element) {
        (Add | AddWrapping, Int32) => formula::<{ Add as u8 }, false>,
        (Add | AddWrapping, Int64) => formula::<{ Add as u8 }, true>,
        (Subtract | SubtractWrapping, Int32) => formula::<{ Subtract as u8 }, false>,
        (Subtract | SubtractWrapping, Int64) => formula::<{ Subtract as u8 }, true>,
        (Multiply | MultiplyWrapping, Int32) => formula::<{ Multiply as u8 }, false>,
        (Multiply | MultiplyWrapping, Int64) => formula::<{ Multiply as u8 }, true>,
        (MultiplyAddWrapping, Int32) => formula::<{ MultiplyAddWrapping as u8 }, false>,
        (FromInt32, Int64) | (FromInt64, Int32) => formula::<{ FromInt32 as u8 }, false>,
        _ => return None,
    })
}

fn formula<const OPCODE: u8, const IS_INT64: bool>(
    registers: &mut Registers,
    step: &Arithmetic,
    active: Active,
    watch_overflow: bool,
) -> bool {
    // Each case stores its own result, which thus stays in the CPU's registers.
    macro_rules! set {
        ($result:expr) => {
            if let Some(result) = $result {
                registers.set(step.output, result, active);
                return true;
            }
        };
    }
    let [a, b] = [0, 1].map(|input| registers.summary(step.inputs[input]));
    if !active.must_keep(step.output) && (!IS_INT64 || a.is_narrow() && b.is_narrow()) {
        match (const { opcode_of(OPCODE) }, b.is_uniform()) {
            (Opcode::Add, true) => set!(a.shifted(b.start())),
            (Opcode::Add, false) => set!(a.plus(b)),
            (Opcode::Subtract, true) if b.start() != i32::MIN => set!(a.shifted(-b.start())),
            (Opcode::Subtract, _) => set!(a.minus(b)),
            (Opcode::Multiply, true) => set!(a.scaled(b.start())),
            (Opcode::Multiply, false) if a.is_uniform() => set!(b.scaled(a.start())),
            (Opcode::MultiplyAddWrapping, _) if a.is_uniform() && b.is_uniform() => {
                let (product, c) = (
                    a.start().checked_mul(b.start()),
                    registers.summary(step.inputs[2]),
                );
                set!(product.and_then(|product| c.shifted(product)))
            }
            (Opcode::MultiplyAddWrapping, true) => {
                set!(multiply_add(a, b, registers.summary(step.inputs[2])))
            }
            (Opcode::MultiplyAddWrapping, false) if a.is_uniform() => {
                set!(multiply_add(b, a, registers.summary(step.inputs[2])))
            }
            // The low word, with its sign, serves both widths.
            (Opcode::FromInt32, _) if a.form != Form::Lanes => set!(a.shifted(0)),
            _ => {}
        }
    }
    (step.fast)(registers, step, active, watch_overflow)
}

#[inline(always)]
fn multiply_add(varying: &Summary, factor: &Summary, addend: &Summary) -> Option<Summary> {
    varying.scaled(factor.start())?.plus(addend)
}
